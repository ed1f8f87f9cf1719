"""The scene of a mechanism: its bodies, what holds them, and an arrow for each force."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import sympy
from sympy import Expr

from mechsym.derive.newton.freebody import FreeBody
from mechsym.derive.newton.mechanism import Mechanism
from mechsym.derive.newton.parts import Body
from mechsym.derive.newton.vectors import E_Z, Vec, combine
from mechsym.model import scene

type Flat = Callable[[Vec], scene.Vector]
_DRAWN_AS: dict[str, Any] = {"ring": "disc", "cylinder": "disc", "shell": "sphere"}


def draw(mechanism: Mechanism) -> scene.Scene:
    world = mechanism.world
    values = {name: value for free in mechanism.free_bodies for name, value in free.contact_values.items()}
    pieces: list[Any] = list(world.drawn)
    for free in mechanism.free_bodies:
        pieces += (
            *free.body.support.drawn,
            *_bodies(free.body, world.flat),
            *_arrows(free, values, world.flat),
        )

    def only(kind: type) -> tuple[Any, ...]:
        return tuple(piece for piece in pieces if isinstance(piece, kind))

    markers = tuple(dict.fromkeys(only(scene.Marker)))
    return scene.Scene(only(scene.Body), only(scene.Link), only(scene.Surface), only(scene.Arrow), markers)


def _bodies(body: Body, flat: Flat) -> Iterator[scene.Body | scene.Link]:
    build = body.build
    shape = "box" if build.shape == "point" and body.support.drawn_axes and not build.parts else build.shape
    centre = flat(body.position)
    axes = tuple(map(flat, _axes(body, len(centre))[: len(centre)]))
    yield scene.Body(body.name, centre, body.mass, _DRAWN_AS.get(shape, shape), build.size, axes)
    if body.attitude:
        places = [flat(body.position + combine(body.attitude.axes, arm)) for _, arm in build.parts]
        yield from (scene.Link("rod", ends) for ends in pairwise(places))
        for number, ((mass, _), place) in enumerate(zip(build.parts, places, strict=True), 1):
            yield scene.Body(f"{body.name} {number}", place, mass, part_of=body.name)


def _axes(body: Body, dimensions: int) -> tuple[Vec, ...]:
    """With no attitude and no support to sit on, a box or a ship in the plane points along its velocity."""
    if body.attitude:
        return body.attitude.axes
    velocity = body.velocity
    if (
        body.support.drawn_axes
        or body.build.shape not in ("box", "ship")
        or dimensions != 2
        or velocity.y == 0
    ):
        return body.support.drawn_axes
    heading = sympy.Piecewise((sympy.atan2(velocity.y, velocity.x), velocity.square() > 0), (0, True))
    forward = Vec(sympy.cos(heading), sympy.sin(heading))
    return forward, E_Z.cross(forward)


def _arrows(free: FreeBody, values: dict[sympy.Symbol, Expr], flat: Flat) -> Iterator[scene.Arrow]:
    for load in free.loads:
        vector = load.vector
        if load.label in values:
            vector = vector.map(lambda part: part.xreplace(values))
        point = flat(load.point)
        drawn = (vector.z,) if load.torque and len(point) == 2 else flat(vector)
        yield scene.Arrow(load.body, load.name, load.label, drawn, point, load.torque)
