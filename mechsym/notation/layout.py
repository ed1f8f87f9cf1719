"""The order in which a book writes factors and terms, for both text and LaTeX."""

from collections.abc import Callable
from decimal import Decimal
from functools import cache
from math import gcd
from typing import NamedTuple

import sympy
from sympy import Expr, Symbol

from mechsym.notation.names import parts
from mechsym.notation.symbols import TIME

# Coefficients, masses and charges, fields, lengths, rates, then what usually varies.
_CUSTOM = (
    "mu eta epsilon zeta beta gamma kappa lambda rho C G M m I J k c b q Q e E B F f N T g A l L R a d h H "
    "Omega omega r u v w p s x y z alpha theta phi psi"
)
_RANK = {stem: rank for rank, stem in enumerate(_CUSTOM.split())}
_FUNCTIONS = {"exp": 0, "sin": 1, "cos": 2, "tan": 3}


class Fractional(NamedTuple):
    negative: bool
    above: list[Expr]
    below: list[Expr]


@cache
def _symbol_rank(name: str) -> tuple:
    stem, digits, index, primes = parts(name)
    group = 5 if stem == "t" and not primes else 4 if primes and not name.endswith("_0") else 2
    return group, primes, _RANK.get(stem, _RANK["A"]), stem, len(digits + index), digits + index


def _factor_rank(factor: Expr) -> tuple:
    base = factor.base if factor.is_Pow else factor
    if base.is_Symbol and not (factor.is_Pow and not factor.exp.is_Integer):
        return _symbol_rank(base.name)
    if base.is_Atom and not factor.free_symbols:
        return (0 if factor.is_Number else 1,)
    names = sorted(map(_symbol_rank, (name.name for name in base.free_symbols)))
    if base.is_Function and not (factor.is_Pow and factor.exp == sympy.S.Half):
        return 7, TIME in base.free_symbols, _FUNCTIONS.get(type(base).__name__, 9), names
    if (
        base.is_Add
        and all(_leads(term) for term in base.args)
        and (not factor.is_Pow or factor.exp.is_Integer)
    ):
        # (m1 + m2) stands where m would.
        return (*names[0][:3], "~")
    varies = TIME in base.free_symbols or any(rank[0] == 4 for rank in names)
    if base.is_Add and not varies and not (factor.is_Pow and not factor.exp.is_Integer):
        return 3, 1, 0, names
    return (
        (8 if base.is_Add and varies and not factor.is_Pow else 6 if varies or base.is_Add else 3),
        0,
        0,
        names,
    )


def _leads(term: Expr) -> bool:
    """Whether a term is a plain mass or stiffness."""
    name = term.as_coeff_Mul()[1]
    return name.is_Symbol and parts(name.name).stem in ("M", "m", "I", "J", "k")


def fractional(expr: Expr) -> Fractional:
    """A product as sign, numerator and denominator, in order, with its square roots gathered into one."""
    negative, above, below, radicands = False, [], [], []
    for factor in sympy.Mul.make_args(expr):
        if factor.is_Number and factor.is_extended_negative:
            negative, factor = not negative, -factor
        base, power = factor.args if factor.is_Pow else (factor, sympy.S.One)
        if abs(power) == sympy.S.Half:
            radicands.append(base if power > 0 else 1 / base)
        elif factor.is_Rational and decimal_form(factor) is None:
            above.append(sympy.Integer(factor.p))
            below.append(sympy.Integer(factor.q))
        elif power.is_Number and power < 0:
            below.append(base if power == -1 else sympy.Pow(base, -power, evaluate=False))
        else:
            above.append(factor)
    if radicands:
        _place_root(radicands, above, below)
    above, below = ([factor for factor in side if factor != 1] for side in (above, below))
    return Fractional(negative, sorted(above, key=_factor_rank), sorted(below, key=_factor_rank))


def _place_root(radicands: list[Expr], above: list[Expr], below: list[Expr]) -> None:
    radicand = sympy.Mul(*radicands)
    whole = radicand.as_coeff_Mul()[0]
    if whole.is_Integer and radicand != whole and below and below[0].is_Integer:
        # SymPy keeps sqrt(x/2) as sqrt(2) sqrt(x)/2.
        shared = gcd(int(whole), int(below[0]))
        radicand, below[0] = radicand / shared**2, below[0] / shared
    inverted = all(factor.is_Pow and factor.exp.is_negative for factor in sympy.Mul.make_args(radicand))
    (below if inverted else above).append(
        sympy.Pow(1 / radicand if inverted else radicand, sympy.S.Half, evaluate=False)
    )


def is_negative(term: Expr) -> bool:
    numbers = (factor for factor in sympy.Mul.make_args(term) if factor.is_Number)
    return sum(bool(number.is_extended_negative) for number in numbers) % 2 == 1


def _term_rank(term: Expr) -> tuple:
    names: set[Symbol] = term.free_symbols
    derivative = max((len(n.name) - len(n.name.rstrip("'")) for n in names), default=0)
    degree = term.as_powers_dict().get(TIME, 0) if TIME in names else -1
    factors = [factor for factor in sympy.Mul.make_args(term) if not factor.is_Number]
    functions = sorted(-_FUNCTIONS.get(type(factor).__name__, 0) for factor in factors if factor.is_Function)
    ranks = sorted((_symbol_rank(name.name) for name in names), reverse=True)
    return (
        term.is_Order,
        -derivative,
        float(degree) if degree == -1 or sympy.S(degree).is_Number else 0,
        is_negative(term),
        len(factors) if functions else 0,
        functions,
        ranks,
    )


def ordered_terms(expr: Expr) -> list[Expr]:
    """Accelerations first, rising powers of t, and no leading minus if it can be helped."""
    terms = sorted(sympy.Add.make_args(expr), key=_term_rank)
    first = next((index for index, term in enumerate(terms) if not is_negative(term)), 0)
    return [terms[first], *terms[:first], *terms[first + 1 :]]


def written_sum(expr: Expr, write: Callable[[Expr], str]) -> str:
    first, *rest = map(write, ordered_terms(expr))
    return first + "".join(f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in rest)


def decimal_form(number: sympy.Rational) -> tuple[str, int] | None:
    """Digits and a power of ten for a number that was typed as a decimal, such as 981/100."""
    if number.q == 1 and (abs(number.p) < 10**7 or number.p % 1000):
        return None
    terminates = 10 ** number.q.bit_length() % number.q == 0
    if number.q > 1 and not (terminates and number.q > 5 and number.q % 5 == 0) and number.q < 10**6:
        return None
    digits = 17 if terminates else 8
    return scientific(Decimal(number.p) / Decimal(number.q), digits)


def scientific(value: Decimal | float, digits: int) -> tuple[str, int]:
    """`value` to at most so many significant digits, with a power of ten if it is very large or small."""
    mantissa, _, power = f"{value:.{digits - 1}e}".partition("e")
    if not power:
        return mantissa, 0
    if 4 <= digits <= int(power) < 6:
        # 10847, where 10850 would show a zero that is not there.
        return f"{value:.0f}", 0
    if -4 < int(power) < 6 or not value:
        return f"{Decimal(f'{mantissa}e{power}').normalize():f}", 0
    return f"{Decimal(mantissa).normalize():f}", int(power)
