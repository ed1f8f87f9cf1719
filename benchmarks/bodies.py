"""From bodies and forces to equations, with the working left unread."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import sympy
from sympy.core.cache import clear_cache
from sympy.physics import mechanics

import mechsym as ms
from benchmarks.measure import Row, best_time


def _chain(links: int, route: str) -> dict[str, Any]:
    bodies = {
        f"bob{n}": {"mass": f"m_{n}", "on": {"rod": f"l_{n}", "pivot": f"bob{n - 1}" if n else [0, 0]}}
        for n in range(links)
    }
    return {"bodies": bodies, "forces": [{"gravity": "g"}], "route": route}


def _cluster(stars: int) -> dict[str, Any]:
    bodies = {str(n): {"mass": f"m_{n}", "coordinates": [f"{q}_{n}" for q in "xyz"]} for n in range(stars)}
    return {"bodies": bodies, "forces": [{"gravitation": "G"}]}


def _springs(masses: int) -> dict[str, Any]:
    springs = [
        {"spring": "k", "length": "l", "on": str(n), "to": str(n - 1) if n else [0, 0]} for n in range(masses)
    ]
    return {"bodies": {str(n): {"mass": "m"} for n in range(masses)}, "forces": [{"gravity": "g"}, *springs]}


def _ours(vocabulary: dict[str, Any]) -> None:
    clear_cache()
    assert ms.newton(**vocabulary).equations


def _kane(links: int) -> None:
    clear_cache()
    frame, point = mechanics.ReferenceFrame("N"), mechanics.Point("O")
    point.set_vel(frame, 0)
    angles, speeds = mechanics.dynamicsymbols(f"q:{links}"), mechanics.dynamicsymbols(f"u:{links}")
    bobs, weights = [], []
    for n, (angle, speed) in enumerate(zip(angles, speeds, strict=True)):
        mass, length, g = sympy.symbols(f"m{n} l{n} g")
        rod = frame.orientnew(f"A{n}", "Axis", [angle, frame.z])
        rod.set_ang_vel(frame, speed * frame.z)
        pivot, point = point, point.locatenew(f"P{n}", -length * rod.y)
        point.v2pt_theory(pivot, frame, rod)
        bobs.append(mechanics.Particle(f"B{n}", point, mass))
        weights.append((point, -mass * g * frame.y))
    rates = [angle.diff() - speed for angle, speed in zip(angles, speeds, strict=True)]
    mechanics.KanesMethod(frame, angles, speeds, rates).kanes_equations(bobs, weights)


def rows() -> Iterator[Row]:
    for links in (2, 20):
        peer = best_time(partial(_kane, links), repeat=1 if links > 10 else 3)
        for route in ("newton", "lagrange"):
            ours = best_time(partial(_ours, _chain(links, route)))
            yield Row(f"rods, route {route}", f"{links} links", ours, "KanesMethod, unsimplified", peer)
    for count in (5, 50):
        yield Row(
            "gravitating bodies in space", f"{count} bodies", best_time(partial(_ours, _cluster(count)))
        )
        yield Row("a chain of springs", f"{count} bodies", best_time(partial(_ours, _springs(count))))
