"""A body's mass and inertia: given outright, from a uniform shape, or from point masses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr, Rational, S

from mechsym.derive.newton.parts import Build
from mechsym.derive.newton.table import Table
from mechsym.derive.newton.vectors import FIXED_AXES, Axes, Vec, total
from mechsym.derive.newton.world import World
from mechsym.notation.dimension import LENGTH, MASS

INERTIA = MASS * LENGTH**2


@dataclass(frozen=True)
class Shape:
    lengths: int | None
    """How many lengths its size has; None for one in each dimension."""
    spread: Callable[..., Sequence[Expr]] | None
    """The mean square distance of its mass along each of its own axes."""


SHAPES = {
    "point": Shape(0, None),
    "ship": Shape(1, None),
    "box": Shape(None, lambda *sides: [side**2 / 12 for side in sides]),
    "rod": Shape(1, lambda length: [length**2 / 12]),
    "disc": Shape(1, lambda radius: [radius**2 / 4] * 2),
    "cylinder": Shape(1, lambda radius: [radius**2 / 4] * 2),
    "ring": Shape(1, lambda radius: [radius**2 / 2] * 2),
    "sphere": Shape(1, lambda radius: [radius**2 * Rational(1, 5)] * 3),
    "shell": Shape(1, lambda radius: [radius**2 / 3] * 3),
}


def read_build(table: Table, world: World, radius: Expr | None = None) -> Build:
    """`radius` stands in for a size that was not given."""
    for other in ("mass", "inertia", "shape", "size"):
        table.one_of(("parts", other))
    if "parts" in table:
        return _of_parts(table, world)
    mass = _mass(table, world)
    name = table.choice("shape", SHAPES, "point")
    size = _size(table, world, name) if "size" in table else (radius,) if radius and name != "box" else ()
    spread = SHAPES[name].spread
    inertia = None
    if "inertia" in table:
        inertia = _diagonal(_moments(table, world))
    elif name == "cylinder" and world.dimensions == 3:
        raise table.refusal(
            "a cylinder is seen end on, in the plane. In space, give its three moments as inertia.", "shape"
        )
    elif spread and size:
        x, y, z = Vec(*spread(*size))
        inertia = _diagonal([sympy.factor_terms(mass * (a + b)) for a, b in ((y, z), (z, x), (x, y))])
    return Build(mass, inertia, shape=name, size=size)


def _mass(table: Table, world: World) -> Expr:
    mass = world.scalar(table, "mass", MASS)
    if mass.is_negative:
        raise table.refusal(f"a mass cannot be negative, but got {mass}.", "mass")
    return mass


def _size(table: Table, world: World, shape: str) -> tuple[Expr, ...]:
    table.needs("size", "shape")
    size, lengths = world.scalars(table, "size", LENGTH), SHAPES[shape].lengths
    expected = max(world.dimensions, 2) if lengths is None else lengths
    if len(size) != expected:
        raise table.refusal(f"a {shape} has {expected} lengths here, but got {len(size)}.", "size")
    return tuple(size)


def _moments(table: Table, world: World) -> list[Expr]:
    moments = world.scalars(table, "inertia", INERTIA)
    if world.dimensions < 3 and len(moments) == 1:
        return [S.Zero, S.Zero, *moments]
    if world.dimensions == 3 and len(moments) in (1, 3):
        return moments * (3 // len(moments))
    raise table.refusal("expected one moment of inertia, or in space the three principal ones.", "inertia")


def _diagonal(moments: Sequence[Expr]) -> Axes:
    first, second, third = (axis * moment for axis, moment in zip(FIXED_AXES, moments, strict=True))
    return first, second, third


def _of_parts(table: Table, world: World) -> Build:
    placed = []
    for part in table.tables("parts"):
        part.allow("mass", "at")
        placed.append((_mass(part, world), world.vector(part, "at", LENGTH)))
    mass = sympy.Add(*(part_mass for part_mass, _ in placed))
    if mass == 0:
        raise table.refusal("expected at least one part with a mass.", "parts")
    centre = (total(at * part_mass for part_mass, at in placed) / mass).map(sympy.factor)
    parts = tuple((part_mass, (at - centre).map(sympy.factor)) for part_mass, at in placed)
    first, second, third = (
        total(arm.cross(axis.cross(arm)) * part_mass for part_mass, arm in parts).map(sympy.factor)
        for axis in FIXED_AXES
    )
    return Build(mass, (first, second, third), centre, parts=parts)
