"""Nonlinear problems from the standard courses, each with its accelerations written apart for SciPy."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy import cos, cosh, exp, sin, sinh, tan

import mechsym as ms


class Problem(NamedTuple):
    system: object
    start: dict
    """Positions, then their velocities."""
    accelerations: Callable
    regime: str = ""
    until: float = 6


def line(equation, given, x, v, acceleration, regime="", until=6):
    system = ms.equations(equation).given(given)
    return Problem(system, {"x": x, "x'": v}, lambda x, v: [acceleration(x)], regime, until)


def pendulum(x, v, regime):
    return line("l x'' = -g sin(x)", {"g": 8, "l": 2}, x, v, lambda x: -4 * sin(x), regime, 3)


def spring(a, b, x, v, regime, until=6):
    return line("x'' + a x + b x^3 = 0", {"a": a, "b": b}, x, v, lambda x: -a * x - b * x**3, regime, until)


def well(force, x, v, regime, until=6):
    given = {name: size for name, size in zip("abcd", force, strict=False) if size}
    terms = " + ".join(f"{name} x^{'abcd'.index(name)}" for name in given)
    return line(f"x'' = {terms}", given, x, v, lambda x: np.polyval(force[::-1], x), regime, until)


def radial(k, x, v, regime, until=6):
    return line("x'' = -k/x^2", {"k": k}, x, v, lambda x: -k / x**2, regime, until)


def morse(x, v, regime):
    system = ms.lagrange(T="m x'^2/2", U="D (1 - exp(-a (x - b)))^2").given(m=2, D=4, a=1.5, b=1)
    force = lambda x, v: [-6 * (1 - exp(1.5 - 1.5 * x)) * exp(1.5 - 1.5 * x)]  # noqa: E731
    return Problem(system, {"x": x, "x'": v}, force, regime)


def start_of(names, numbers):
    return dict(zip([*names, *(name + "'" for name in names)], numbers, strict=True))


def orbit(k, start, regime, until=6):
    axes = "xyz"[: len(start) // 2]
    squares = " + ".join(f"{x}^2" for x in axes)
    system = ms.equations(*(f"{x}'' = -k {x}/({squares})^(3/2)" for x in axes)).given(k=k)

    def pull(*state):
        place = np.array(state[: len(axes)])
        return -k * place / np.linalg.norm(place) ** 3

    return Problem(system, start_of(axes, start), pull, regime, until)


def polar(potential, given, start, force, regime, until=6):
    system = ms.lagrange(T="(r'^2 + r^2 phi'^2)/2", U=potential).given(given)
    return Problem(
        system,
        start_of(["r", "phi"], start),
        lambda r, phi, v, w: [r * w**2 + force(r), -2 * v * w / r],
        regime,
        until,
    )


def kepler(k, start, regime):
    return polar("-k/r", {"k": k}, start, lambda r: -k / r**2, regime)


def stars(start, regime, field=0):
    system = ms.lagrange(
        T="M (X'^2 + Y'^2)/2 + m (x'^2 + y'^2)/2", U="g (M Y + m y) - G M m/sqrt((X - x)^2 + (Y - y)^2)"
    )

    def pull(X, Y, x, y, *_):
        gap = np.array([X - x, Y - y]) / np.hypot(X - x, Y - y) ** 3
        return np.concatenate([-1 * gap, 3 * gap]) - [0, field, 0, field]

    return Problem(system.given(G=1, M=3, m=1, g=field), start_of("XYxy", start), pull, regime)


def rod(constraint, start, regime, wind=0):
    system = ms.lagrange(T="(x'^2 + y'^2)/2", U=f"g y - {wind} x", constraints=[constraint]).given(g=10, l=5)

    def pull(x, y, u, v):
        tension = (u * u + v * v + wind * x - 10 * y) / 25
        return [wind - tension * x, -10 - tension * y]

    return Problem(system, start_of("xy", start), pull, regime, 3)


def top(start, regime, moments=(3, 1, 2.5)):
    system = ms.equations("A p' = (B - C) q r", "B q' = (C - A) r p", "C r' = (A - B) p q")
    A, B, C = moments
    return Problem(
        system.given(A=A, B=B, C=C),
        dict(zip("pqr", start, strict=True)),
        lambda p, q, r: [(B - C) * q * r / A, (C - A) * r * p / B, (A - B) * p * q / C],
        regime,
    )


def turning(start, regime):
    system = ms.equations(*(f"{x}'' = -(x'^2 + y'^2 + z'^2) {x}/(x^2 + y^2 + z^2)" for x in "xyz"))

    def pull(*state):
        place, velocity = np.reshape(state, (2, 3))
        return -(velocity @ velocity) * place / (place @ place)

    return Problem(system, start_of("xyz", start), pull, regime)


def hoop(spin, x, v, regime):
    force = lambda x: sin(x) * (spin**2 * cos(x) - 4)  # noqa: E731
    return line("x'' = sin(x) (W^2 cos(x) - g)", {"W": spin, "g": 4}, x, v, force, regime)


def spinning(weight, start):
    system = ms.lagrange(T="A (a'^2 + b'^2 sin(a)^2)/2 + C (c' + b' cos(a))^2/2", U="W cos(a)")

    def pull(a, b, c, u, v, w):
        momentum = 0.5 * (w + v * cos(a))
        precessing = u * (momentum - 2 * v * cos(a)) / sin(a)
        return [
            (v * v * cos(a) - momentum * v + weight / 2) * sin(a),
            precessing,
            u * v * sin(a) - precessing * cos(a),
        ]

    return Problem(system.given(A=2, C=1, W=weight), start_of("abc", start), pull, "precessing")


def tumbling(moments, start):
    body = {
        "mass": 1,
        "position": [0, 0, 0],
        "inertia": moments,
        "quaternion": list("sijk"),
        "spin": list("pqr"),
    }
    A, B, C = ({"A": 2, "C": 3}[moment] for moment in moments)

    def rates(s, i, j, k, p, q, r):
        attitude = np.array([[0, -p, -q, -r], [p, 0, r, -q], [q, -r, 0, p], [r, q, -p, 0]]) @ [s, i, j, k] / 2
        return [*attitude, (B - C) * q * r / A, (C - A) * r * p / B, (A - B) * p * q / C]

    system = ms.newton(bodies={"top": body}).given(A=2, C=3)
    return Problem(system, dict(zip("sijkpqr", start, strict=True)), rates, "precessing")


NONLINEAR = {
    "pendulum pushed from the bottom": pendulum(0, -1.5, "swinging"),
    "pendulum moving away": pendulum(-1, -2, "swinging"),
    "pendulum moving back": pendulum(2, -1, "swinging"),
    "pendulum released beyond pi": pendulum(4, 0, "swinging"),
    "pendulum two turns on": pendulum(-13, 1, "swinging"),
    "pendulum going round": pendulum(7, -5, "rotating"),
    "pendulum creeping backwards": pendulum("2*pi/3", -2, "separatrix"),
    "inverted pendulum": line("x'' = k sin(x)", {"k": 3}, 0.2, 0, lambda x: 3 * sin(x), "swinging"),
    "ladder angle": line("x'' = -k cos(x)", {"k": 3}, 1, 0.3, lambda x: -3 * cos(x), "swinging"),
    "pendulum in a lorry": line(
        "x'' = -g sin(x) - a cos(x)", {"g": 4, "a": 3}, 0, 0, lambda x: -4 * sin(x) - 3 * cos(x), "swinging"
    ),
    "rod in a field": line(
        "x'' = -k sin(x) cos(x)", {"k": 3}, 2, 0.5, lambda x: -1.5 * sin(2 * x), "swinging"
    ),
    "hardening spring": spring(2, 1.5, -0.7, 1.1, "oscillating"),
    "softening spring released": spring(2, -1, -1, 0, "oscillating"),
    "softening spring pushed": spring(2, -1, 0.5, -0.6, "oscillating"),
    "softening spring to the hump": spring(2, -1, 1, "-sqrt(1/2)", "separatrix", 4),
    "softening spring over the hump": spring(2, -1, 0.3, -3, "escaping"),
    "softening spring outside": spring(2, -1, 2, -0.5, "escaping"),
    "over a single hill": spring(-1.5, -1, -0.5, 1, "escaping"),
    "pure quartic hill": well([0, 0, 0, 1], 1, 0, "escaping"),
    "pure quartic well": well([0, 0, 0, -2], 0, 1, "oscillating"),
    "double well, both": spring(-2, 1, 0.5, -1.5, "both"),
    "double well, one": spring(-2, 1, -1, 0.4, "one well"),
    "double well, inner turning point": spring(-2, 1, 0.6, 0, "one well"),
    "double well to the hump": spring(-2, 1, -2, 0, "separatrix", 4),
    "cubic well released": well([0, -2, 1], 1, 0, "oscillating"),
    "cubic well pushed": well([0.2, -2, -1], 0.3, -0.7, "oscillating"),
    "cubic well to the hump": well([0, -2, 1], -1, 0, "separatrix", 4),
    "cubic well left behind": well([0, -2, 1], 3, -0.5, "escaping"),
    "cubic well overflown": well([0, -2, -1], 0, 3, "escaping"),
    "cubic with zero energy": well([0, 0, 6], 1, 2, "zero energy"),
    "hanging hardening spring": well([-3, -1, 0, -1], 0, 0, "oscillating"),
    "over a tilted quartic hill": well([-1, -2, 0.5, 1], 0.4, -3, "escaping"),
    "bead going round the spinning hoop": hoop(3, 0.3, -6, "rotating"),
    "bead on the hoop, measured from the top": line(
        "x'' = sin(x) (9 cos(x) + g)", {"g": 3}, -1, 1.5, lambda x: sin(x) * (9 * cos(x) + 3), "oscillating"
    ),
    "tilted double well, left": well([0.3, 2, 0, -1], -1.2, 0.2, "oscillating"),
    "tilted double well, right": well([0.3, 2, 0, -1], 1.8, 0, "oscillating"),
    "tilted double well, both": well([0.3, 2, 0.2, -1], 0, -2, "oscillating"),
    "tilted softening spring": well([0.2, -2, 0, 1], 0.2, -0.4, "oscillating"),
    "tilted softening spring, outside": well([0.2, -2, 0, 1], -2.5, 0.4, "escaping"),
    "Morse, bound": morse(1.2, -0.8, "oscillating"),
    "Morse, just free": morse(1, 2, "unbound"),
    "Morse, free": morse(3, -1.5, "unbound"),
    "exponential wall": line("x'' = a exp(-x/b)", {"a": 2, "b": 0.5}, 1, -2, lambda x: 2 * exp(-2 * x)),
    "exponential pit": line("x'' = a exp(x)", {"a": 2}, 0, -1, lambda x: 2 * exp(x), "singularity"),
    "sinh spring": line("x'' = -a sinh(x)", {"a": 2}, 1, 0.5, lambda x: -2 * sinh(x), "oscillating"),
    "well in 1/cosh²": line(
        "x'' = -a sinh(x)/cosh(x)^3", {"a": 2}, 0.5, 0.4, lambda x: -2 * sinh(x) / cosh(x) ** 3, "oscillating"
    ),
    "well in tan²": line(
        "x'' = -a tan(x)/cos(x)^2", {"a": 2}, 0.5, 1, lambda x: -2 * tan(x) / cos(x) ** 2, "oscillating"
    ),
    "cycloid": Problem(
        ms.lagrange(T="a^2 (1 + cos(x)) x'^2", U="g a (1 - cos(x))").given(a=1, g=8),
        {"x": 2, "x'": 0},
        lambda x, v: [sin(x) * (v * v - 8) / (2 + 2 * cos(x))],
        "oscillating",
    ),
    "fast hoop, one side": hoop(3, 1.3, 0, "oscillating"),
    "slow hoop": hoop(1, 0.3, 1, "oscillating"),
    "inverse cube, repelled": line("x'' = k/x^3", {"k": 2}, -2, 1, lambda x: 2 / x**3, "passing"),
    "inverse cube, attracted": line("x'' = -k/x^3", {"k": 2}, 2, 0, lambda x: -2 / x**3, "falling"),
    "inverse cube on a spring": line(
        "x'' = k/x^3 - x", {"k": 2}, 2, 1, lambda x: 2 / x**3 - x, "oscillating"
    ),
    "thrown up from a planet": line(
        "x'' = -g R^2/(R + x)^2", {"g": 2, "R": 3}, 0, 2, lambda x: -18 / (3 + x) ** 2, "falling back"
    ),
    "thrown down": radial(2, 3, -0.5, "falling back"),
    "thrown down fast": radial(2, 3, -2, "falling in"),
    "escaping straight up": radial(2, 1, 3, "escaping"),
    "at the escape speed": radial(2, 1, 2, "escape speed"),
    "head-on repulsion": radial(-2, 3, -1, "repelled"),
    "circle": orbit(4, [0, -1, 2, 0], "circle"),
    "ellipse from the apoapsis, clockwise": orbit(4, [-2, 0, 0, 1], "ellipse"),
    "tilted ellipse": orbit(4, [1, 0.5, -0.7, -0.6, 1.2, 0.4], "ellipse"),
    "parabola coming in": orbit(5, [3, 4, -1, -1], "parabola", 12),
    "tilted hyperbola": orbit(1, [3, 1, 2, -1, 0.3, -1], "hyperbola"),
    "Rutherford scattering": orbit(-2, [-5, 1, 2, 0], "repelled"),
    "slanting fall": orbit(2, [3, 4, 0, 0], "falling back"),
    "polar circle": kepler(4, [1, 1, 0, -2], "circle"),
    "polar ellipse, clockwise": kepler(4, [1, 2, -0.5, -1.7], "ellipse"),
    "polar parabola": kepler(1, [1, 0, -1, 1], "parabola"),
    "polar hyperbola": kepler(1, [2, 0, -1, 0.4], "hyperbola"),
    "polar repulsion": kepler(-1, [2, 0, 0, 0.4], "repelled"),
    "precessing ellipse": polar(
        "-k/r + b/r^2", {"k": 4, "b": 0.2}, [1, 0, 0.3, 1.6], lambda r: -4 / r**2 + 0.4 / r**3, "precessing"
    ),
    "polar oscillator": polar("k r^2/2", {"k": 4}, [1, 0.5, -1, 0.7], lambda r: -4 * r, "oscillating"),
    "polar free particle": polar("0", {}, [1, 0.5, -1, 0.7], lambda r: 0, "passing"),
    "Cotes's spiral": polar("-k/r^2", {"k": 1}, [1, 0, 0.2, 1], lambda r: -2 / r**3, "falling"),
    "circle under a constant pull": polar("k r", {"k": 8}, [2, 0, 0, 2], lambda r: -8, "circle"),
    "steered round a circle": turning([1, 2, 2, 2, 1, -2], "circle"),
    "steered along a spiral": turning([1, 2, 2, 2, 1, 1], ""),
    "binary star": stars([0, 0, 2, 0.5, 0.1, -0.3, -0.2, 0.9], "ellipse"),
    "falling flyby": stars([0, 0, -5, 1, 0, 0, 2, 0], "hyperbola", field=2),
    "rod going round": rod("x^2 + y^2 = l^2", [3, 4, -8, 6], "rotating"),
    "rod in a wind": rod("sqrt(x^2 + y^2) - l", [-3, -4, 0.8, -0.6], "swinging", wind=2),
    "conical pendulum": Problem(
        ms.lagrange(T="(a'^2 + sin(a)^2 b'^2)/2", U="-g cos(a)").given(g=2),
        start_of("ab", ["pi/3", 0, 0, 2]),
        lambda a, b, v, w: [sin(a) * (cos(a) * w * w - 2), -2 * v * w / tan(a)],
    ),
    "top about the largest moment": top([-2, 0.3, -1], "axis of p"),
    "top about the least moment": top([0.4, -2, 1], "axis of q"),
    "top on the separatrix": top([1, -3, 0.5], "separatrix", (6, 2, 3)),
    "free top in Euler's angles": spinning(0, [0.5, 1, 2, 0.3, 1, 2]),
    "heavy top released": spinning(3, [1, 0, 0, 0, 0, 8]),
    "heavy top pushed": spinning(3, [2, 1, 0, -0.7, -1, 4]),
    "spherical pendulum": Problem(
        ms.lagrange(T="(a'^2 + sin(a)^2 b'^2)/2", U="-g cos(a)").given(g=2),
        start_of("ab", [1, 0, 0.4, -1]),
        lambda a, b, v, w: [sin(a) * (cos(a) * w * w - 2), -2 * v * w / tan(a)],
        "precessing",
    ),
    "attitude of a free top": tumbling(["A", "A", "C"], [0.5, 0.5, -0.5, 0.5, 1, 0.4, -2]),
    "attitude of a top on its side": tumbling(["C", "A", "A"], [1, 0, 0, 0, 1, 0, 2]),
    "symmetric top": top([1, -1, 0.5], "", (2, 2, 3)),
}
