"""Equations that are linear in some unknowns, as a matrix and a right-hand side."""

from collections.abc import Sequence

import sympy
from sympy import Expr, Symbol

from mechsym.errors import MechsymError
from mechsym.notation.printing import text


def split(
    residuals: Sequence[Expr], unknowns: Sequence[Symbol]
) -> tuple[tuple[tuple[Expr, ...], ...], tuple[Expr, ...]]:
    """M and f such that the residuals are M·unknowns - f."""
    wanted = frozenset(unknowns)
    rows = [_linear_form(residual, wanted) for residual in residuals]
    zero = sympy.S.Zero
    matrix = tuple(tuple(row.get(unknown, zero) for unknown in unknowns) for row in rows)
    return matrix, tuple(-row.get(None, zero) for row in rows)


def _linear_form(expr: Expr, unknowns: frozenset[Symbol]) -> dict[Symbol | None, Expr]:
    """The coefficient of each unknown, and the rest under None. Nothing is expanded that need not be."""
    if expr in unknowns:
        return {expr: sympy.S.One}
    if not expr.has_xfree(set(unknowns)):
        return {None: expr}
    if expr.is_Add:
        gathered: dict[Symbol | None, list[Expr]] = {}
        for term in expr.args:
            for unknown, coefficient in _linear_form(term, unknowns).items():
                gathered.setdefault(unknown, []).append(coefficient)
        return {unknown: sympy.Add(*terms) for unknown, terms in gathered.items()}
    carriers = [factor for factor in expr.args if factor.has_xfree(set(unknowns))]
    if not expr.is_Mul or len(carriers) > 1:
        raise MechsymError(
            f"The highest derivatives must enter linearly, but they do not in {text(expr)}. Solve for them first."
        )
    scale = sympy.Mul(*(factor for factor in expr.args if factor is not carriers[0]))
    return {
        unknown: scale * coefficient for unknown, coefficient in _linear_form(carriers[0], unknowns).items()
    }
