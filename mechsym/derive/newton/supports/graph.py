"""The geometry of a height y = f(x) or z = h(x, y), which tracks and the ground share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import sympy
from sympy import Expr, Symbol

from mechsym.derive.newton.parts import Direction
from mechsym.derive.newton.table import Table
from mechsym.derive.newton.vectors import Vec
from mechsym.derive.newton.world import World
from mechsym.model.scene import Surface
from mechsym.notation.dimension import ANGLE, SPEED
from mechsym.notation.symbols import dot

LAUNCH_KEYS = ("speed", "heading")


@dataclass(frozen=True)
class Graph:
    level: Sequence[Symbol]
    """The horizontal coordinates."""
    height: Expr

    @cached_property
    def slopes(self) -> list[Expr]:
        return [self.height.diff(coordinate) for coordinate in self.level]

    @cached_property
    def normal(self) -> Direction:
        vector = Vec(*(-slope for slope in self.slopes), sympy.S.One)
        return Direction("normal to the surface", "n", vector, sympy.sqrt(vector.dot(vector)))

    @cached_property
    def tangents(self) -> tuple[Direction, ...]:
        """Orthonormal; the first lies in the vertical plane through the x axis."""
        one, zero = sympy.S.One, sympy.S.Zero
        length = sympy.sqrt(1 + self.slopes[0] ** 2)
        if len(self.level) == 1:
            return (Direction("along the surface", "t", Vec(one, self.slopes[0]), length),)
        first = Vec(one, zero, self.slopes[0])
        second = self.normal.vector.cross(first)
        return (
            Direction("along the surface toward x", "t", first, length),
            Direction("along the surface across that", "b", second, length * self.normal.length),
        )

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


def start_speeds(coordinates: Sequence[Symbol], velocity: Vec | None) -> dict[Symbol, Expr]:
    return {} if velocity is None else dict(zip(map(dot, coordinates), velocity, strict=False))


def check_height(on: Table, key: str, height: Expr, level: Sequence[Symbol], world: World) -> None:
    if not world.is_constant(height.xreplace({coordinate: sympy.Dummy() for coordinate in level})):
        names = " and ".join(coordinate.name for coordinate in level)
        raise on.refusal(f"the height may depend on {names} and on parameters, and on nothing else.", key)
