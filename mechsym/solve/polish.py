"""Last touches that give a value a book's shape: which angles it is written in, and where its signs stand."""

from collections.abc import Callable, Iterator
from itertools import permutations

import sympy
from sympy import Expr, Mul, S, cos, log, sin
from sympy.simplify.fu import TR10i

from mechsym.notation.symbols import TIME
from mechsym.solve.tidy import like_terms, shorten, size

INVERSES = (sympy.asin, sympy.acos, sympy.atan, sympy.atan2, sympy.asinh, sympy.acosh, sympy.atanh)


def has_inverse_inside(expr: Expr) -> bool:
    """Whether it holds the like of sin(2 acos u), which the addition formulas undo."""
    return any(part.args[0].has(*INVERSES) for part in expr.atoms(sin, cos, sympy.sinh, sympy.cosh))


def in_other_angles(expr: Expr) -> Iterator[Expr]:
    """With tangents opened; with double angles opened; and then with the squares of half angles closed."""
    if tangents := [part for part in expr.atoms(sympy.tan) if not part.has(TIME)]:
        expr = expr.xreplace({part: sin(*part.args) / cos(*part.args) for part in tangents})
        yield expr
    angles = _angles(expr)
    if any(angle.is_Add for angle in angles) and not expr.has(TIME):
        yield sympy.expand_trig(expr)
    if halves := [angle / 2 for angle in angles if angle / 2 in angles]:
        expr = expr.xreplace({sin(2 * half): 2 * sin(half) * cos(half) for half in halves})
        expr = expr.xreplace({cos(2 * half): 1 - 2 * sin(half) ** 2 for half in halves})
        yield expr
    halves = [angle for angle in _angles(expr) if sympy.denom(angle) == 2]
    squares = {
        kind(half) ** 2: (1 + side * cos(2 * half)) / 2
        for half in halves
        for kind, side in ((cos, 1), (sin, -1))
    }
    if (closed := expr.xreplace(squares)) != expr:
        yield closed


def _angles(expr: Expr) -> set[Expr]:
    return {part.args[0] for part in expr.atoms(sin, cos)}


def with_angles_summed(expr: Expr) -> Expr:
    """cos α cos β + sin α sin β as cos(α - β)."""
    return min(expr, TR10i(expr), key=size) if len(_angles(expr)) == 2 else expr


def rationalised(expr: Expr) -> Expr:
    """(a + b)/√(1 + b/a) as a √(1 + b/a), also in a sum."""
    for below in (part for part in expr.atoms(sympy.Pow) if part.exp == -S.Half and part.base.is_Add):
        terms = like_terms(expr, below)
        if terms.keys() - {S.One} == {below}:
            return min(expr, terms.get(S.One, S.Zero) + shorten(terms[below] / below.base) / below, key=size)
    return expr


def under_the_root(expr: Expr, is_positive: Callable[[Expr], bool]) -> Expr:
    """g √(2d/g) as √(2 g d), and √(k m)/m as √(k/m)."""

    def merged(product: Expr) -> Expr:
        for root in (factor for factor in product.args if factor.is_Pow and factor.exp == S.Half):
            inside = root.base.args if root.base.is_Mul else ()
            opposed = (f for f in product.args if 1 / f in inside and not f.is_Number)
            if (shared := Mul(*filter(is_positive, opposed))) != 1:
                return product / shared / root * sympy.Pow(root.base * shared**2, S.Half)
        return product

    return expr.replace(lambda part: part.is_Mul, merged)


def fewer_logarithms(expr: Expr) -> Expr:
    """exp(a ln u) as uᵃ, and ln a - ln b as ln(a/b) where that is shorter."""

    def rewritten(part: Expr) -> Expr:
        if isinstance(part, sympy.exp):
            logs = [factor for factor in Mul.make_args(part.exp) if isinstance(factor, log)]
            return logs[0].args[0] ** shorten(part.exp / logs[0]) if len(logs) == 1 else part
        for first, second in permutations(part.args if part.is_Add else (), 2):
            if isinstance(first, log) and isinstance(-second, log):
                joined = log(shorten(first.args[0] / (-second).args[0]))
                return min(part, part - first - second + joined, key=size)
        return part

    return sympy.bottom_up(expr, rewritten) if expr.has(log) else expr


def without_minus(expr: Expr) -> Expr:
    """-(a - b)/k as (b - a)/k, -ln(a/(a + b)) as ln(1 + b/a), and ln √a as (ln a)/2."""
    return sympy.bottom_up(expr, _without_minus)


def _without_minus(expr: Expr) -> Expr:
    if isinstance(expr, log) and expr.args[0].is_Pow and expr.args[0].exp == S.Half:
        return log(expr.args[0].base) / 2
    if not (expr.is_Mul and expr.as_coeff_Mul()[0] < 0):
        return expr
    for factor in expr.args:
        base, power = factor.as_base_exp()
        others = -Mul(*(other for other in expr.args if other != factor))
        if base.is_Add and power.is_odd and any(term.could_extract_minus_sign() for term in base.args):
            return others * (-base) ** power
        if isinstance(factor, log) and sympy.denom(factor.args[0]).is_Add:
            return others * log(shorten(1 / factor.args[0]))
    return expr
