"""The geometry of a height y = f(x) or z = h(x, y), which tracks and the ground share."""

from collections.abc import Sequence
from dataclasses import replace

import sympy
from sympy import Expr, Symbol

from mechsym.derive.newton.attitude import plane_axes
from mechsym.derive.newton.parts import Direction
from mechsym.derive.newton.table import Table
from mechsym.derive.newton.vectors import FIXED_AXES, Vec
from mechsym.derive.newton.world import World
from mechsym.model.scene import Surface
from mechsym.model.steps import Step, step
from mechsym.notation.dimension import ANGLE, LENGTH, SPEED
from mechsym.notation.symbols import dot, equation

LAUNCH_KEYS = ("speed", "heading")


class Graph:
    """`level` are the horizontal coordinates; `number` tells one face of the ground from another."""

    def __init__(
        self, level: Sequence[Symbol], height: Expr, body: str, world: World, number: str = ""
    ) -> None:
        self.level, self.height = level, height
        slopes = [height.diff(coordinate) for coordinate in level]
        exact = _frame(slopes)
        self.shorthand: tuple[Step, ...] = ()
        if not all(slope.is_Atom for slope in slopes):
            brief, definition = _shorthand(slopes, body, world, number)
            exact = [replace(full, brief=short) for full, short in zip(exact, brief, strict=True)]
            self.shorthand = (definition,)
        *self.tangents, self.normal = exact

    def drawn(self, rough: bool) -> Surface:
        parameters = tuple(sympy.Dummy(coordinate.name, real=True) for coordinate in self.level)
        height = self.height.xreplace(dict(zip(self.level, parameters, strict=True)))
        return Surface(
            "curve" if len(parameters) == 1 else "surface", parameters, (*parameters, height), rough=rough
        )

    def launch(self, on: Table, world: World) -> Vec | None:
        """The start velocity, if a speed is given: in space, its heading projected on the tangent plane."""
        on.needs("heading", "speed")
        if "speed" not in on:
            return None
        speed = world.scalar(on, "speed", SPEED)
        if len(self.level) == 1:
            if "heading" in on:
                raise on.refusal("in the plane the sign of the speed gives the direction.", "heading")
            return self.tangents[0].unit * speed
        angle = world.scalar(on, "heading", ANGLE)
        heading, normal = Vec(sympy.cos(angle), sympy.sin(angle)), self.normal
        across = heading.dot(normal.vector)
        projected = heading - normal.vector * (across / normal.length**2)
        return projected * (speed / sympy.sqrt(1 - across**2 / normal.length**2))


def _frame(slopes: Sequence[Expr]) -> list[Direction]:
    """Orthogonal tangents, the first in the vertical plane through the x axis; then the normal."""
    one = sympy.S.One
    out = FIXED_AXES[len(slopes)] - Vec(*slopes)
    normal = Direction("normal to the surface", "n", out, sympy.sqrt(out.dot(out)))
    length = sympy.sqrt(1 + slopes[0] ** 2)
    if len(slopes) == 1:
        return [Direction("along the surface", "t", Vec(one, slopes[0]), length), normal]
    first = Vec(x=one, z=slopes[0])
    return [
        Direction("along the first tangent", "t", first, length),
        Direction("along the second tangent", "b", out.cross(first), length * normal.length),
        normal,
    ]


def _shorthand(slopes: Sequence[Expr], body: str, world: World, number: str) -> tuple[list[Direction], Step]:
    if len(slopes) == 2:
        names = [world.label(f"h_{number}{axis}", body) for axis in "xy"]
        says = "Take one tangent over the x axis, and a second square to it. The slopes along x and y are"
        return _frame(names), step(says, show=map(equation, names, slopes, strict=True))
    angle = world.label(f"phi_{number}" if number else "phi", body)
    axes = plane_axes(sympy.cos(angle), sympy.sin(angle))
    brief = [
        replace(full, vector=axis, length=sympy.S.One)
        for full, axis in zip(_frame(slopes), axes, strict=False)
    ]
    which = f"Face {number}" if number else "The surface"
    return brief, step(
        f"{which} rises at the angle ", angle, ".", show=[equation(sympy.tan(angle), slopes[0])]
    )


def start_speeds(coordinates: Sequence[Symbol], velocity: Vec | None) -> dict[Symbol, Expr]:
    return {} if velocity is None else dict(zip(map(dot, coordinates), velocity, strict=False))


def read_height(on: Table, key: str, level: Sequence[Symbol], world: World) -> Expr:
    height = world.scalar(on, key, LENGTH)
    if not world.is_constant(height.xreplace({coordinate: sympy.Dummy() for coordinate in level})):
        names = " and ".join(coordinate.name for coordinate in level)
        raise on.refusal(f"the height may depend on {names} and on parameters, and on nothing else.", key)
    return height
