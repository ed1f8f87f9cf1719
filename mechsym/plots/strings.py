"""Strings and their pulleys. A model says only which way a string pulls each body, so the picture lays it out."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import sympy
from sympy import Expr

from mechsym.model.scene import Arrow, Body, Link, Marker, Scene, Vector
from mechsym.model.setup import Setup
from mechsym.plots import outlines
from mechsym.plots.scene import PULLEY, Values, numeric_vectors

_WHEEL = 0.2
"""A pulley's radius, as a part of the string's free length."""


class End(NamedTuple):
    body: Body
    place: np.ndarray
    pull: np.ndarray
    """A unit vector."""
    strands: float


def strings(setup: Setup, scene: Scene) -> Iterator[dict[str, Vector]]:
    """For each string in a plane scene, its two bodies with their pulls per unit of tension."""
    for tension in (constraint.multiplier for constraint in setup.model.constraints):
        pulls = {
            arrow.body: tuple(part.diff(tension) for part in arrow.vector)
            for arrow in scene.arrows
            if arrow.label == tension and len(arrow.vector) == 2
        }
        if len(pulls) == 2 and not sympy.Tuple(*pulls.values()).has(*setup.model.variables):
            yield pulls


def strung(setup: Setup, scene: Scene, start: Values, length: float, lift: float = 0.0) -> Scene:
    """The scene with its strings, and each free body moved to where its string hangs.

    `length` is the string between a body and its pulley at the start. A body on a surface is drawn `lift` above it.
    """
    resting = {arrow.body for arrow in scene.arrows if arrow.name == "normal force"}
    held = {end for link in scene.links for end in link.ends}
    placed = resting | {body.name for body in scene.bodies if body.position in held}
    for string in strings(setup, scene):
        first, second = sorted(_ends(scene, string, start), key=lambda end: end.body.name not in placed)
        rise = lift * outlines.normal(first.pull * np.sign(first.pull[0])) * (first.body.name in resting)
        is_free = second.body.name not in placed
        if first.pull @ second.pull < -0.999:
            position = _plus(second.body.position, rise)
            if is_free and (second.place - first.place) @ first.pull <= 0:
                scene, position = _moved(scene, second, first.place + rise + length * first.pull)
            scene = replace(
                scene, links=(*scene.links, Link("rod", (_plus(first.body.position, rise), position)))
            )
        elif is_free and {first.strands, second.strands} <= {1, 2}:
            scene = _over_a_pulley(scene, first, second, length, rise)
        placed |= {first.body.name, second.body.name}
    return scene


def _ends(scene: Scene, string: dict[str, Vector], start: Values) -> Iterator[End]:
    pulls = dict(zip(string, numeric_vectors(list(string.values()))(start), strict=True))
    weakest = min(map(np.linalg.norm, pulls.values()))
    for body in (body for body in scene.bodies if body.name in string):
        place, pull = numeric_vectors([body.position])(start)[0], pulls[body.name]
        yield End(body, place, outlines.unit(pull), round(float(np.linalg.norm(pull) / weakest), 6))


def _over_a_pulley(scene: Scene, first: End, second: End, length: float, rise: np.ndarray) -> Scene:
    radius, turn = _WHEEL * length, np.linalg.det([first.pull, second.pull])
    top = first.place + rise + length * first.pull
    # The string bends to the right unless the second pull says otherwise.
    side = 1 if turn < -1e-6 else -1
    inward, outward = side * outlines.normal(first.pull), side * outlines.normal(second.pull)
    arrives = top + radius * inward * (first.strands > 1)
    centre = arrives + radius * inward
    leaves = centre + radius * outward
    other_top = leaves + radius * outward * (second.strands > 1)
    level = length + (first.place - second.place) @ first.pull * (abs(turn) < 1e-6)
    scene, position = _moved(scene, second, other_top - max(level, length / 2) * second.pull)
    pieces = [
        _pulley(_plus((0, 0), centre), radius),
        Marker("pivot", _plus((0, 0), centre)),
        *_strands(first, _plus(first.body.position, rise), top, arrives - top),
        *_strands(second, position, other_top, leaves - other_top),
    ]
    return replace(
        scene,
        bodies=(*scene.bodies, *(piece for piece in pieces if isinstance(piece, Body))),
        links=(*scene.links, *(piece for piece in pieces if isinstance(piece, Link))),
        markers=(*scene.markers, *(piece for piece in pieces if isinstance(piece, Marker))),
    )


def _strands(
    end: End, position: Vector, top: np.ndarray, aside: np.ndarray
) -> Iterator[Body | Link | Marker]:
    """Straight to the body; or, for a double pull, round a pulley on the body and back to a fixed point."""
    if not aside.any():
        yield Link("rod", (position, _plus((0, 0), top)))
        return
    radius = float(np.linalg.norm(aside))
    axle = _plus(position, 2.2 * radius * end.pull)
    yield from (
        Link("rod", (position, axle)),
        _pulley(axle, radius),
        Marker("pivot", _plus((0, 0), top - aside)),
    )
    yield from (Link("rod", (_plus(axle, shift), _plus((0, 0), top + shift))) for shift in (aside, -aside))


def _pulley(position: Vector, radius: float) -> Body:
    return Body(PULLEY, position, sympy.S.Zero, "disc", (sympy.Float(radius),))


def _plus(vector: tuple[Expr | int, ...], shift: np.ndarray) -> Vector:
    return tuple(sympy.S(part) + (float(by) or 0) for part, by in zip(vector, shift, strict=True))


def _moved(scene: Scene, end: End, place: np.ndarray) -> tuple[Scene, Vector]:
    shift, name = place - end.place, end.body.name

    def carried(arrow: Arrow) -> Arrow:
        return replace(arrow, point=_plus(arrow.point, shift)) if arrow.body == name else arrow

    body = replace(end.body, position=_plus(end.body.position, shift))
    bodies = tuple(body if other.name == name else other for other in scene.bodies)
    return replace(scene, bodies=bodies, arrows=tuple(map(carried, scene.arrows))), body.position
