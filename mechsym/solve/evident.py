"""The signs that a formula can take, read off its shape. SymPy's assumptions say the same, far more slowly."""

from collections.abc import Callable, Mapping
from itertools import product
from math import prod

import sympy
from sympy import Add, Expr, S, Symbol, pi

from mechsym.solve.tidy import coefficients
from mechsym.solve.working import Signs

ANY = frozenset({-1, 0, 1})
_POSITIVE, _NOT_NEGATIVE = frozenset({1}), frozenset({0, 1})
_ALWAYS_POSITIVE = (sympy.exp, sympy.cosh, sympy.elliptic_k)
_ODD = (sympy.asin, sympy.atan, sympy.sinh, sympy.tanh, sympy.asinh, sympy.atanh, sympy.elliptic_f)
SAME_SIGN: dict[type, Callable[[Expr], Expr]] = {
    sympy.log: lambda u: u - 1,
    sympy.acos: lambda u: 1 - u,
    sympy.acosh: lambda u: u - 1,
    **dict.fromkeys(_ODD, lambda u: u),
}
"""For each function of u, something simpler that has its sign wherever it is real."""
_RANGES = {
    sympy.acos: (S.Zero, pi),
    sympy.asin: (-pi / 2, pi / 2),
    sympy.atan: (-pi / 2, pi / 2),
    sympy.atan2: (-pi, pi),
    sympy.sin: (-S.One, S.One),
    sympy.cos: (-S.One, S.One),
}


def possible_signs(expr: Expr, signs: Mapping[Symbol, int]) -> Signs:
    """Wherever the formula is real and the symbols have these signs."""
    found = _by_shape(expr, signs)
    bounded = [part for part in expr.atoms(sympy.Function) if part.func in _RANGES]
    if len(found) == 1 or not 0 < len(bounded) < 3 or not all(_is_linear_in(expr, part) for part in bounded):
        return found
    # Linear in each bounded function, it lies between its values at the ends of their ranges.
    ends = product(*(_RANGES[part.func] for part in bounded))
    corners = {
        sign for end in ends for sign in _by_shape(expr.xreplace(dict(zip(bounded, end, strict=True))), signs)
    }
    return found if corners >= {-1, 1} else found & corners


def _is_linear_in(expr: Expr, part: Expr) -> bool:
    stand_in = sympy.Dummy()
    return coefficients(expr.xreplace({part: stand_in}), stand_in, 1) is not None


def _by_shape(expr: Expr, signs: Mapping[Symbol, int]) -> Signs:
    if expr.is_Symbol:
        return frozenset({signs[expr]}) if expr in signs else ANY
    if expr.is_Number or expr.is_NumberSymbol:
        return frozenset({int(sympy.sign(expr))}) if expr.is_comparable else ANY
    if expr.is_Mul:
        found = _POSITIVE
        for factor in expr.args:
            found = frozenset(map(prod, product(found, _by_shape(factor, signs))))
        return found
    if expr.is_Add:
        return _of_sum(expr, signs)
    if expr.is_Pow:
        base = _by_shape(expr.base, signs)
        if not expr.exp.is_Rational:
            return base if base == _POSITIVE else ANY
        return base if expr.exp.is_odd else frozenset(map(abs, base))
    if expr.func in (sympy.acos, sympy.acosh):
        return _NOT_NEGATIVE & _by_shape(SAME_SIGN[expr.func](expr.args[0]), signs) or _NOT_NEGATIVE
    if expr.func in SAME_SIGN:
        return _by_shape(SAME_SIGN[expr.func](expr.args[0]), signs)
    if expr.func == sympy.Abs:
        return frozenset(map(abs, _by_shape(expr.args[0], signs)))
    return _POSITIVE if expr.func in _ALWAYS_POSITIVE else ANY


def _of_sum(expr: Expr, signs: Mapping[Symbol, int]) -> Signs:
    constant = Add(*(term for term in expr.args if term.is_number))
    terms = [_by_shape(term, signs) for term in expr.args if not term.is_number]
    terms.append(frozenset({int(sympy.sign(constant.evalf(30)))}) if constant.is_comparable else ANY)
    every = frozenset().union(*terms)
    if every >= {-1, 1}:
        return ANY
    return every if all(0 in term for term in terms) else every - {0}
