"""A problem's values and answers as amounts: given values exactly as written, answers rounded."""

import math
from functools import cache, lru_cache

from sympy import Expr, Symbol

from mechsym.model.setup import Setup
from mechsym.notation import units
from mechsym.notation.dimension import ANGLE, Dimension
from mechsym.notation.printing import latex
from mechsym.sheets.amounts import DEGREES, in_full, rounded
from mechsym.sheets.document import Amount

_DEGREE_NAMES = ("deg", "degree", "degrees", DEGREES)


@cache
def unit_size(written: str) -> Expr | int:
    """One of the unit, in SI."""
    return units.unit(written).value if written else 1


@cache
def _is_si(written: str) -> bool:
    return unit_size(written) == 1


def in_degrees(setup: Setup, name: Symbol) -> bool:
    return setup.written_units.get(name) in _DEGREE_NAMES


def as_given(setup: Setup, name: Symbol) -> Amount:
    """In the unit it was written in, with no figure lost."""
    if name in setup.written_units:
        return in_unit(setup.values[name], setup.written_units[name])
    return Amount(in_unit(setup.values[name], "").number, si_unit(setup.dimensions.get(name)))


@lru_cache(4096)
def in_unit(value: Expr, written: str) -> Amount:
    number = value / unit_size(written)
    is_decimal = number.is_Float or (number.is_Rational and 10**400 % number.q == 0)
    return Amount(
        in_full(float(number)) if is_decimal else latex(number),
        DEGREES if written in _DEGREE_NAMES else written,
    )


def in_si(setup: Setup, name: Symbol, digits: int) -> Amount:
    """As it goes into a formula."""
    if _is_si(setup.written_units.get(name, "")):
        return as_given(setup, name)
    return _converted(setup.values[name], setup.written_units[name], digits)


@lru_cache(4096)
def _converted(value: Expr, written: str, digits: int) -> Amount:
    return in_between(float(value), si_unit(units.unit(written).dimension), digits)


def in_between(value: float, unit: str, digits: int) -> Amount:
    """Exact if that is short; else with two spare figures, so that redoing the arithmetic gives the answer."""
    spare = measured(value, unit, digits + 2)
    return Amount(min(in_full(value), spare.number, key=len), unit) if math.isfinite(value) else spare


def si_unit(dimension: Dimension | None) -> str:
    return str(dimension or "")


def is_angle(dimension: Dimension | None) -> bool:
    return dimension is not None and dimension == ANGLE and dimension.angular


def measured(value: float, unit: str, digits: int) -> Amount:
    """`value` is in SI, and `unit` is its SI unit or degrees."""
    if math.isinf(value):
        return Amount("-" * (value < 0) + r"\infty")
    return Amount(rounded(math.degrees(value) if unit == DEGREES else value, digits), unit)
