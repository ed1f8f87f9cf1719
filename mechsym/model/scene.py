"""What to draw. Every point and vector is a formula in the state, the parameters and the outputs."""

from dataclasses import dataclass
from typing import Literal

from sympy import Expr, Symbol

type Vector = tuple[Expr, ...]


@dataclass(frozen=True)
class Body:
    name: str
    position: Vector
    mass: Expr
    shape: Literal["point", "box", "disc", "sphere", "rod", "ship"] = "point"
    size: Vector = ()
    """Side lengths, radius or length; empty to let the picture choose."""
    axes: tuple[Vector, ...] = ()
    """The body's own unit vectors, if it has an attitude."""
    part_of: str = ""
    """The rigid body that this is a piece of."""


@dataclass(frozen=True)
class Link:
    kind: Literal["rod", "spring", "damper"]
    ends: tuple[Vector, Vector]
    label: Expr | None = None


@dataclass(frozen=True)
class Surface:
    """The points `position` as `parameters` vary: one for a line or curve, two for a surface."""

    kind: Literal["incline", "curve", "surface"]
    parameters: tuple[Symbol, ...]
    position: Vector
    angle: Expr | None = None
    rough: bool = False


@dataclass(frozen=True)
class Arrow:
    """One force of a free-body diagram, or a torque (with one component in the plane)."""

    body: str
    name: str
    label: Expr
    vector: Vector
    point: Vector
    torque: bool = False


@dataclass(frozen=True)
class Marker:
    """A point with no mass: a pivot, a centre of force or a target."""

    kind: Literal["pivot", "centre", "target"]
    position: Vector


@dataclass(frozen=True)
class Scene:
    """Two axes (x right, y up) or three (z up)."""

    bodies: tuple[Body, ...]
    links: tuple[Link, ...] = ()
    surfaces: tuple[Surface, ...] = ()
    arrows: tuple[Arrow, ...] = ()
    markers: tuple[Marker, ...] = ()
