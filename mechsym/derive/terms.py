"""A sum held as a table of terms, and the quick way from there to a SymPy expression.

SymPy's constructors spend most of their time finding that there is nothing to simplify. Where that is
known beforehand we only put the arguments in SymPy's order, which gives an equal tree.
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm

import sympy
from sympy import Add, Expr, Mul, Pow, Rational, Symbol

from mechsym.notation.renaming import SYMPY_ORDER

type Number = int | Fraction
type Monomial = frozenset[tuple[Expr, Number]]
"""Distinct bases, each with its power."""
type Terms = dict[Monomial, Number]

_INERT = (Symbol, Add, sympy.sin, sympy.cos)
"""Bases whose powers SymPy neither rewrites nor merges with those of another base."""


def as_number(rational: Rational) -> Number:
    return int(rational.p) if rational.q == 1 else Fraction(int(rational.p), int(rational.q))


def without_zeros(terms: Terms) -> Terms:
    return {monomial: number for monomial, number in terms.items() if number}


def multiplied(monomial: Monomial, *factors: tuple[Expr, Number]) -> Monomial:
    powers = dict(monomial)
    for base, power in factors:
        powers[base] = powers.get(base, 0) + power
    return frozenset(factor for factor in powers.items() if factor[1] and factor[0] is not sympy.S.One)


def common_factor(terms: Mapping[Monomial, Number]) -> tuple[Number, Monomial, Terms]:
    """The number and the monomial that every term holds, and the terms without them."""
    numbers = terms.values()
    shared = Fraction(gcd(*(n.numerator for n in numbers)), lcm(*(n.denominator for n in numbers)))
    if all(number < 0 for number in numbers):
        shared = -shared
    tables = [dict(monomial) for monomial in terms]
    powers = {base: [table.get(base, 0) for table in tables] for base in tables[0]}
    common = frozenset(
        (base, min(p) if p[0] > 0 else max(p)) for base, p in powers.items() if min(p) > 0 or max(p) < 0
    )
    inverse = [(base, -power) for base, power in common]
    return (
        shared,
        common,
        {multiplied(monomial, *inverse): number / shared for monomial, number in terms.items()},
    )


def sum_of(terms: Mapping[Monomial, Number]) -> Expr:
    built = [_product(monomial, number) for monomial, number in terms.items()]
    if all(is_inert for _, is_inert in built):
        return sum_of_distinct(term for term, _ in built)
    return Add(*(term for term, _ in built))


def sum_of_distinct(parts: Iterable[Expr]) -> Expr:
    """The sum of parts that share no like terms."""
    terms = [term for part in parts for term in Add.make_args(part) if term is not sympy.S.Zero]
    numbers = [term for term in terms if term.is_Number]
    return Add._from_args([*numbers, *sorted((t for t in terms if not t.is_Number), key=SYMPY_ORDER)], True)


def product_of(expr: Expr, name: Symbol) -> Expr:
    """The product with a symbol that `expr` does not hold."""
    number, factors = expr.as_coeff_mul(rational=False)
    ordered = sorted([*factors, name], key=SYMPY_ORDER)
    return Mul._from_args(ordered if number is sympy.S.One else [number, *ordered], True)


@lru_cache(maxsize=65536)
def _product(monomial: Monomial, number: Number) -> tuple[Expr, bool]:
    """One term, and whether it is sure to stay a term apart in any sum."""
    coefficient = _rational(number)
    spreads = len(monomial) == 1 and any(base.is_Add and power == 1 for base, power in monomial)
    if spreads or not all(_is_inert(base) for base, _ in monomial):
        return Mul(coefficient, Mul(*(base ** _rational(power) for base, power in monomial))), False
    factors = sorted((_power(base, power) for base, power in monomial), key=SYMPY_ORDER)
    return Mul._from_args(factors if number == 1 else [coefficient, *factors], True), True


def _is_inert(base: Expr) -> bool:
    return isinstance(base, _INERT) and not base.is_number


@lru_cache(maxsize=65536)
def _power(base: Expr, power: Number) -> Expr:
    return base if power == 1 else Pow(base, _rational(power), evaluate=False)


@lru_cache(maxsize=1024)
def _rational(number: Number) -> Rational:
    return Rational(number.numerator, number.denominator)
