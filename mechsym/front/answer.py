"""A formula with its value, its unit, its conditions and the steps that led to it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from operator import methodcaller
from typing import Any

import sympy
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError, suggestion
from mechsym.model.result import Result, inline
from mechsym.model.setup import Setup
from mechsym.model.steps import Step, sequence, step
from mechsym.notation.dimension import Dimension
from mechsym.notation.display import Displayed
from mechsym.notation.symbols import TIME, equation
from mechsym.solve.numbers import Numbers


@dataclass(frozen=True, eq=False, repr=False)
class Answer(Displayed):
    """One result. `.expr` is its formula, `float()` its value and `.derivation` its steps."""

    result: Result
    setup: Setup
    again: Callable[[Setup], Answer] | None = None
    """Asks the same question of other values, for when they leave this formula's regime."""
    at_start: bool = False
    """The formula is in the state but never changes, so the start gives its value."""

    @cached_property
    def expr(self) -> Expr:
        return self.setup.outward(self.result.formula)

    @property
    def derivation(self) -> Step:
        return self.result.derivation

    def __float__(self) -> float:
        values = {**self.setup.start, **self.setup.values} if self.at_start else self.setup.values
        return float(Numbers(values, self.result.definitions)(self.result.form))
