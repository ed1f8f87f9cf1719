"""The value of a formula at exact parameter values, right to the last digit of a float.

Each formula is worked out at two precisions. What does not agree between them is rounding, so a
true zero is told from a small number, and cancellation (a drag of 1e-12) costs nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import mpmath
import sympy
from sympy import Basic, Expr, Symbol
from sympy.core.logic import fuzzy_and, fuzzy_not, fuzzy_or
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from mechsym.model.result import Result
from mechsym.model.setup import Setup

DIGITS = (30, 60, 120)
KEPT_DIGITS = DIGITS[1]

_ELEMENTARY = "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp log"
_OPERATIONS: dict[type, Callable[..., Any]] = {
    sympy.Add: lambda *terms: mpmath.fsum(terms),
    sympy.Mul: lambda *factors: mpmath.fprod(factors),
    sympy.Pow: mpmath.power,
    sympy.Abs: abs,
    sympy.LambertW: lambda z, branch=0: mpmath.lambertw(z, int(branch)),
    # A whole number that rounding left just short is still that number.
    sympy.floor: lambda x: mpmath.floor(mpmath.re(x) + mpmath.sqrt(mpmath.eps)),
    **{getattr(sympy, name): getattr(mpmath, name) for name in _ELEMENTARY.split()},
}


class Numbers:
    """Formulas evaluated at one set of values. Shared parts and named constants are worked out once."""

    def __init__(self, values: Mapping[Symbol, Expr], definitions: Iterable[tuple[Symbol, Expr]] = ()) -> None:
        self._meanings = {**dict(definitions), **values}
        rounded = any(value.is_Float for value in values.values())
        self._known: dict[int, dict[Basic, Any]] = {digits: {} for digits in DIGITS[: 2 if rounded else 3]}

    def at(self, values: Mapping[Symbol, Expr]) -> Numbers:
        """The same with more values, such as a time."""
        return Numbers({**self._meanings, **values})

    def __call__(self, expr: Basic) -> mpmath.mpf | None:
        """None if the formula lacks a value, or has no real one."""
        coarse = fine = None
        for digits in self._known:
            with mpmath.workdps(digits):
                coarse, fine = fine, self._attempt(expr, digits)
            if coarse and fine and (coarse == fine or abs(fine - coarse) <= 1e-20 * abs(fine)):
                break
        if coarse is None or fine is None:
            return None
        real, imaginary = _settled(coarse.real, fine.real), _settled(coarse.imag, fine.imag)
        return real if imaginary == 0 else None

    def precise(self, expr: Expr) -> Expr:
        """The value as a SymPy number to go on working with; nan if there is none."""
        if expr.is_Rational:
            return expr
        value = self(expr)
        if value is None:
            return sympy.nan
        return sympy.Float(value, KEPT_DIGITS) if value else sympy.S.Zero

    def sign(self, expr: Expr) -> int | None:
        value = self(expr)
        return None if value is None else int(mpmath.sign(value))

    def holds(self, condition: Boolean) -> bool | None:
        if isinstance(condition, Relational):
            sign = self.sign(sympy.Add(condition.lhs, -condition.rhs, evaluate=False))
            return None if sign is None else bool(condition.func(sign, 0))
        if isinstance(condition, sympy.And | sympy.Or):
            combine = fuzzy_and if isinstance(condition, sympy.And) else fuzzy_or
            return combine(map(self.holds, condition.args))
        if isinstance(condition, sympy.Not):
            return fuzzy_not(self.holds(condition.args[0]))
        return bool(condition)

    def _attempt(self, expr: Basic, digits: int) -> Any:
        try:
            value = self._value(expr, digits)
        except (ArithmeticError, ValueError):
            return None
        return None if mpmath.isnan(value) else value

    def _value(self, node: Basic, digits: int) -> Any:
        known = self._known[digits]
        if node not in known:
            known[node] = self._worked_out(node, digits)
        return known[node]

    def _worked_out(self, node: Basic, digits: int) -> Any:
        if node.is_Symbol:
            return self._value(self._meanings[node], digits) if node in self._meanings else mpmath.nan
        if isinstance(node, sympy.Piecewise):
            chosen = next((arm for arm, condition in node.args if self.holds(condition)), sympy.nan)
            return self._value(chosen, digits)
        if operation := _OPERATIONS.get(type(node)):
            return operation(*(self._value(part, digits) for part in node.args))
        is_function = node.is_Function and all(isinstance(part, Expr) for part in node.args)
        parts = {part: self._value(part, digits) for part in (node.args if is_function else node.free_symbols)}
        if any(map(mpmath.isnan, parts.values())):
            return mpmath.nan
        inexact = {part: _as_sympy(value, digits) for part, value in parts.items() if not part.is_Integer}
        return node.xreplace(inexact)._to_mpmath(mpmath.mp.prec, allow_ints=False)


def _as_sympy(value: Any, digits: int) -> Expr:
    real = sympy.Float(value.real, digits)
    is_rounding = abs(value.imag) <= mpmath.cbrt(mpmath.eps) * abs(value.real)
    return real if is_rounding else real + sympy.I * sympy.Float(value.imag, digits)


def _settled(coarse: mpmath.mpf, fine: mpmath.mpf) -> mpmath.mpf | None:
    if coarse == fine or abs(fine - coarse) <= 1e-10 * abs(fine):
        return fine
    return mpmath.mpf(0) if not coarse or abs(fine) <= 1e-5 * abs(coarse) else None


def value_of(result: Result, setup: Setup) -> float | None:
    """The result at the setup's values; None if one is missing, or if they leave its regime."""
    numbers = Numbers(setup.values, result.definitions)
    value = numbers(result.form)
    if value is None or any(numbers.holds(condition) is False for condition in result.conditions):
        return None
    return float(value)
