"""From partial fractions back to time: what each root of the characteristic polynomial adds to the motion."""

from collections.abc import Mapping, Sequence

import sympy
from sympy import Expr, S, Symbol

from mechsym.notation.symbols import TIME
from mechsym.solve.laplace import Polynomial
from mechsym.solve.oscillation import Oscillation
from mechsym.solve.spectrum import Part
from mechsym.solve.working import Unsolved, Working


def contributions(
    work: Working, parts: Sequence[Part], numerators: Mapping[tuple[Symbol, int], Polynomial]
) -> list[tuple[Symbol, Expr]]:
    """The terms that one factor, split into these parts, gives each variable."""
    if len(parts) == 1:
        return [
            (name, _in_time(parts[0], numerator, power)) for (name, power), numerator in numerators.items()
        ]
    if any(power > 1 for _, power in numerators):
        raise Unsolved
    polynomials = list(map(_polynomial, parts))
    written_out = [tuple(map(work.inline, polynomial)) for polynomial in polynomials]
    if any(coefficient.is_Float for coefficient in written_out[0]):
        polynomials = written_out
    terms = []
    for place, (part, modulus) in enumerate(zip(parts, polynomials, strict=True)):
        weight = _reciprocal(polynomials[:place] + polynomials[place + 1 :], modulus)
        for (name, _), numerator in numerators.items():
            terms.append((name, _in_time(part, _times(_remainder(numerator, modulus), weight, modulus), 1)))
    return terms


def _in_time(part: Part, numerator: Sequence[Expr], power: int) -> Expr:
    """The inverse Laplace transform of the numerator over the part's polynomial to this power."""
    if not isinstance(part, Oscillation):
        return numerator[0] * TIME ** (power - 1) * sympy.exp(part * TIME) / sympy.factorial(power - 1)
    constant, slope = numerator
    if power == 1:
        return part.free(slope, constant - 2 * part.decay * slope)
    kernel = part.repeated(power)
    return constant * kernel + slope * kernel.diff(TIME)


def _polynomial(part: Part) -> Polynomial:
    return (part.stiffness, 2 * part.decay, S.One) if isinstance(part, Oscillation) else (-part, S.One)


def _reciprocal(factors: Sequence[Polynomial], modulus: Polynomial) -> list[Expr]:
    """One over their product, modulo a polynomial of first or second degree."""
    total = _remainder([S.One], modulus)
    for factor in (_remainder(factor, modulus) for factor in factors):
        if len(factor) == 1 or factor[1] == 0:
            total = [coefficient / factor[0] for coefficient in total]
        else:
            (a, b), (q, p, _) = factor, modulus
            norm = a**2 - p * a * b + q * b**2
            total = [coefficient / norm for coefficient in _times(total, (a - p * b, -b), modulus)]
    return total


def _times(a: Sequence[Expr], b: Sequence[Expr], modulus: Polynomial) -> list[Expr]:
    if len(a) == 1:
        return [a[0] * b[0]]
    return _remainder((a[0] * b[0], a[0] * b[1] + a[1] * b[0], a[1] * b[1]), modulus)


def _remainder(polynomial: Sequence[Expr], modulus: Polynomial) -> list[Expr]:
    remainder = [S.Zero] * (len(modulus) - 1)
    for coefficient in reversed(polynomial):
        top = remainder[-1]
        remainder = [low - top * m for low, m in zip([coefficient, *remainder[:-1]], modulus, strict=False)]
    return remainder
