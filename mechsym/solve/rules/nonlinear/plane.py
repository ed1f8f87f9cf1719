"""Motion about a centre of force, in its own plane and apart from the coordinates it was stated in."""

from dataclasses import dataclass

from sympy import Expr, Symbol


@dataclass(frozen=True)
class Radial:
    """r'' = acceleration, which includes the centrifugal term; the angle grows at the rate h/r²."""

    r: Symbol
    rate: Symbol
    acceleration: Expr
    r0: Expr
    rate0: Expr
    h: Expr
    """The angular momentum per unit mass; never negative."""
    speed_squared: Expr
    """At the start."""
    angle: Expr
    """The angle turned through since the start, in the user's own terms where there are any."""


@dataclass(frozen=True)
class Axes:
    """The position along and across some fixed direction, and the cosine and sine of the start from it."""

    along: Expr
    across: Expr
    cosine: Expr
    sine: Expr


@dataclass(frozen=True)
class Path:
    regime: str
    radius: Expr
    sweep: Expr
    """The angle turned through since the start."""
    axes: Axes | None = None
    period: Expr | None = None
    ends: Expr | None = None
