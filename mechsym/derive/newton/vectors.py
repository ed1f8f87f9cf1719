"""Vectors of three formulas. A line uses the first component and a plane the first two."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import sympy
from sympy import Expr, S, Symbol

from mechsym.derive.algebra import tidy


@dataclass(frozen=True)
class Vec:
    x: Expr = S.Zero
    y: Expr = S.Zero
    z: Expr = S.Zero

    def __iter__(self) -> Iterator[Expr]:
        return iter((self.x, self.y, self.z))

    def __bool__(self) -> bool:
        return any(part != 0 for part in self)

    def __add__(self, other: Vec) -> Vec:
        return total([self, other])

    def __sub__(self, other: Vec) -> Vec:
        return self + -other

    def __neg__(self) -> Vec:
        return self.map(lambda part: -part)

    def __mul__(self, factor: Expr) -> Vec:
        # The factor stays whole, so that the minus of -k (x - l) is not multiplied into the bracket.
        return self.map(lambda part: sympy.Mul(factor, part))

    def __truediv__(self, divisor: Expr) -> Vec:
        return self * divisor**-1

    def map(self, function: Callable[[Expr], Expr]) -> Vec:
        """Apply a function that keeps zero at zero."""
        return Vec(*(part if part is S.Zero else function(part) for part in self))

    def dot(self, other: Vec) -> Expr:
        pairs = zip(self, other, strict=True)
        return sympy.Add(*(a * b for a, b in pairs if a is not S.Zero and b is not S.Zero))

    def cross(self, other: Vec) -> Vec:
        return Vec(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )

    def diff(self, variable: Symbol) -> Vec:
        return self.map(lambda part: part.diff(variable))

    def square(self) -> Expr:
        return without_trig_identities(self.dot(self))

    def norm(self) -> Expr:
        return sympy.sqrt(self.square())

    @property
    def free_symbols(self) -> set[Symbol]:
        return set().union(*(part.free_symbols for part in self))


type Axes = tuple[Vec, Vec, Vec]

ZERO = Vec()
E_X, E_Y, E_Z = Vec(x=S.One), Vec(y=S.One), Vec(z=S.One)
FIXED_AXES: Axes = (E_X, E_Y, E_Z)


def total(vectors: Iterable[Vec]) -> Vec:
    return Vec(*(sympy.Add(*parts) for parts in zip(*vectors, strict=True)))


def combine(axes: Axes, components: Vec) -> Vec:
    """The vector that has these components along `axes`."""
    return total(axis * component for axis, component in zip(axes, components, strict=True))


def resolve(vector: Vec, axes: Axes) -> Vec:
    return Vec(*(vector.dot(axis) for axis in axes))


def without_trig_identities(expr: Expr) -> Expr:
    """Tidy only where there are angles: a Cartesian formula is best left as it was built."""
    return tidy(expr) if expr.has(sympy.sin, sympy.cos) else expr
