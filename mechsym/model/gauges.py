"""The few numbers that choosing a phase needs, from formulas, without compiling to machine code."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
import sympy
from sympy import Expr, Symbol

from mechsym.model.traversal import subexpressions


class Gauge:
    """Evaluates fixed formulas at values given by symbol."""

    def __init__(self, formulas: Sequence[Expr]) -> None:
        self._names = [part for part in subexpressions(*formulas) if part.is_Symbol]
        safe = {name: sympy.Symbol(f"a{index}") for index, name in enumerate(self._names)}
        renamed = [formula.xreplace(safe) for formula in formulas]
        self._function = sympy.lambdify(list(safe.values()), renamed, "numpy")

    def __call__(self, known: Mapping[Symbol, float]) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.array(self._function(*(np.float64(known[name]) for name in self._names)), dtype=float)


@lru_cache(maxsize=2048)
def gauge(*formulas: Expr) -> Gauge:
    return Gauge(formulas)


def solution(
    matrix: Sequence[Sequence[Expr]], right: Sequence[Expr], known: Mapping[Symbol, float]
) -> np.ndarray | None:
    """z with matrix·z = right, or None if there is no single one."""
    size = len(right)
    numbers = gauge(*(entry for row in matrix for entry in row), *right)(known)
    try:
        found = np.linalg.solve(numbers[:-size].reshape(size, size), numbers[-size:])
    except np.linalg.LinAlgError:
        return None
    return found if np.isfinite(found).all() else None
