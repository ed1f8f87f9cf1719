"""A factor of a characteristic polynomial, split into named real roots and pairs of roots."""

from collections.abc import Iterator

import mpmath
import sympy
from sympy import Expr, S

from mechsym.notation.special.polynomial import PolynomialRoot, roots
from mechsym.notation.special.precise import Round
from mechsym.notation.symbols import equation
from mechsym.solve.laplace import Polynomial
from mechsym.solve.oscillation import Oscillation, oscillation
from mechsym.solve.samples import sample
from mechsym.solve.tidy import shorten
from mechsym.solve.working import Unsolved, Working

_BITS = 140
type Part = Oscillation | Expr
"""A pair of roots, or one real root."""


def parts(work: Working, factor: Polynomial, only: bool) -> list[Part]:
    """`only` says that no other factor oscillates, so that the frequency needs no number."""
    if len(factor) == 2:
        root = shorten(-factor[0])
        sign = work.known_sign(root) or 1
        return [sign * work.name(_numbered("lambda"), sign * root)]
    if len(factor) == 3:
        return [
            oscillation(work, shorten(factor[1]), shorten(factor[0]), None if only else _numbered("omega"))
        ]
    squares = None if any(odd != 0 for odd in factor[1::2]) else _real_squares(work, factor[::2])
    if squares is not None:
        return [_undamped(work, square, kind) for square, kind in squares]
    found: list[Part] = []
    for root, number in _roots(work, factor):
        if number.imag == 0:
            found.append(work.name(_numbered("lambda"), root))
        else:
            decay = work.name(_numbered("gamma"), -sympy.re(root, evaluate=root.is_number))
            spread = work.name(_numbered("omega"), sympy.im(root, evaluate=root.is_number))
            found.append(Oscillation(decay, spread, -1, decay**2 + spread**2))
    return found


def _numbered(stem: str) -> list[str]:
    return [f"{stem}_{number}" for number in range(1, 200)]


def _undamped(work: Working, square: Expr, kind: int) -> Oscillation:
    spread = work.name(_numbered("omega" if kind < 0 else "kappa"), sympy.sqrt(kind * square))
    return Oscillation(S.Zero, spread, kind, -kind * spread**2)


def _real_squares(work: Working, polynomial: Polynomial) -> list[tuple[Expr, int]] | None:
    """The values of s² with their signs, if they are all real."""
    if len(polynomial) > 3:
        found = list(_roots(work, polynomial))
        if any(number.imag for _, number in found):
            return None
        for root, number in found:
            if not root.is_number:
                work.require((sympy.Lt if number < 0 else sympy.Gt)(root, 0, evaluate=False))
        return [(root, int(mpmath.sign(number))) for root, number in found]
    product, middle = polynomial[0], shorten(-polynomial[1] / 2)
    gap = shorten(middle**2 - product)
    if work.sign(gap) <= 0:
        return None
    signs = (1, -1) if work.sign(product) < 0 else (work.sign(middle),) * 2
    return [(middle + side * work.sqrt(gap), sign) for side, sign in zip((1, -1), signs, strict=True)]


def _roots(work: Working, polynomial: Polynomial) -> Iterator[tuple[Expr, mpmath.mpf | mpmath.mpc]]:
    """The real roots and one of each complex pair, arranged as the values, or typical ones, arrange them."""
    trial = sample(work.block.setup, (*work.block.assumed, *work.conditions))
    if trial is None:
        raise Unsolved
    coefficients = [shorten(coefficient) for coefficient in reversed(polynomial)]
    bits = _BITS + 6 * len(coefficients)
    with mpmath.workprec(bits):
        found = roots(tuple(map(Round(trial.values), coefficients)), bits)
    if any(map(mpmath.isnan, found)) or len(set(found)) < len(found):
        raise Unsolved
    real_count = sum(number.imag == 0 for number in found)
    in_numbers = all(coefficient.is_number for coefficient in coefficients)
    for index, number in enumerate(found[: (len(found) + real_count) // 2], 1):
        root = Expr._from_mpmath(number, bits) if in_numbers else PolynomialRoot(index, *coefficients)
        if not in_numbers and index in (real_count, real_count + 1):
            height = sympy.im(root, evaluate=False)
            work.require(sympy.Gt(height, 0, evaluate=False) if number.imag else equation(height, S.Zero))
        yield root, number
