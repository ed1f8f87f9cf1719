"""Values, signs and conditions at one set of exact parameter values."""

from collections.abc import Iterable, Mapping

import mpmath
import numpy as np
import sympy
from sympy import Basic, Expr, Symbol
from sympy.core.logic import fuzzy_and, fuzzy_not, fuzzy_or
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.notation.special.precise import COMPARISONS, Precise, real_part

_KEPT_BITS = 150


class Numbers:
    """Shared parts and named constants are worked out once, and a true zero comes out as zero."""

    def __init__(
        self, values: Mapping[Symbol, Expr], definitions: Iterable[tuple[Symbol, Expr]] = ()
    ) -> None:
        self.meanings = {**dict(definitions), **values}
        self._precise = Precise(self.meanings, *values.values())

    def __call__(self, expr: Basic, bits: int = 56) -> mpmath.mpf | None:
        """None if the formula lacks a value, or has no real one."""
        if self.lacking(expr):
            return None
        value = real_part(self._precise.value(expr, bits))
        return None if mpmath.isnan(value) else value

    def lacking(self, expr: Basic) -> set[Basic]:
        """The symbols and unknown functions that stand between the formula and its value."""
        seen: set[Basic] = set()
        pending = [expr]
        while pending:
            formula = pending.pop()
            found = (formula.free_symbols | formula.atoms(sympy.core.function.AppliedUndef)) - seen
            seen |= found
            pending += [self.meanings[name] for name in found if name in self.meanings]
        return seen - self.meanings.keys()

    def rounded(self, expr: Expr) -> Expr:
        """The value as a long SymPy number, to go on working with; nan if there is none."""
        if expr.is_Rational:
            return expr
        value = self(expr, _KEPT_BITS)
        if value is None:
            return sympy.nan
        return sympy.Float(value, precision=_KEPT_BITS) if value else sympy.S.Zero

    def array(self, formulas: Iterable[Expr]) -> np.ndarray:
        return np.array([float(self.rounded(formula)) for formula in formulas])

    def sign(self, expr: Expr) -> int | None:
        value = self(expr)
        return None if value is None else int(mpmath.sign(value))

    def holds(self, condition: Boolean) -> bool | None:
        if isinstance(condition, Relational):
            sign = self.sign(condition.lhs - condition.rhs)
            return None if sign is None else COMPARISONS[condition.func](sign, 0)
        if isinstance(condition, sympy.And | sympy.Or):
            combine = fuzzy_and if isinstance(condition, sympy.And) else fuzzy_or
            return combine(map(self.holds, condition.args))
        if isinstance(condition, sympy.Not):
            return fuzzy_not(self.holds(condition.args[0]))
        return bool(condition)


def value_of(result: Result, setup: Setup) -> float | None:
    """The result at the setup's values; None if one is missing, or if they leave its regime."""
    numbers = Numbers(setup.values, result.definitions)
    if any(numbers.holds(condition) is False for condition in result.conditions):
        return None
    value = numbers(result.form)
    return None if value is None else float(value)
