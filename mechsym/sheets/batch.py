"""One setup with many sets of values. A formula is worked out for all of them when the first needs it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Symbol
from sympy.core.logic import fuzzy_and, fuzzy_not, fuzzy_or
from sympy.logic.boolalg import Boolean

from mechsym.errors import NoEvent
from mechsym.model.reading import read_value
from mechsym.model.result import Definitions
from mechsym.model.setup import Setup
from mechsym.model.traversal import rewritten
from mechsym.notation.dimension import DURATION
from mechsym.notation.special.precise import COMPARISONS
from mechsym.notation.symbols import TIME, equation
from mechsym.numeric.endings import Ending, endings
from mechsym.numeric.kernel import BY_DEFAULT
from mechsym.numeric.options import is_condition
from mechsym.numeric.simulate import Run, run
from mechsym.solve.evaluate import vectorised
from mechsym.solve.numbers import Numbers
from mechsym.solve.sought import read_moment
from mechsym.solve.stepped import MOST_STEPS

# Not the default tolerance, so that even an answer that was found by stepping meets other steps.
_STEPPING = replace(BY_DEFAULT, tol=1e-11, most_steps=MOST_STEPS)
_NUDGE, _STEADY = 1e-14, 1e-8


class Batch:
    def __init__(self, setup: Setup, draws: Sequence[Mapping[Symbol, Expr]]) -> None:
        self.setup, self.draws = setup, draws
        self.rows = [Row(self, index) for index in range(len(draws))]
        self._columns: dict[tuple[Expr, Definitions], np.ndarray | None] = {}

    @cached_property
    def _inputs(self) -> np.ndarray:
        """For each parameter its values, and beside them the same with their last digits disturbed."""
        floats = {
            value: float(value)
            for value in {v for draw in (self.setup.values, *self.draws) for v in draw.values()}
        }
        table = [
            [floats[draw.get(name, usual)] for draw in self.draws]
            for name, usual in self.setup.values.items()
        ]
        nudges = 1 + _NUDGE * np.sqrt(np.arange(2, 2 + len(table)))
        return np.array([(row, np.multiply(row, nudge)) for row, nudge in zip(table, nudges, strict=True)])

    def column(self, formula: Expr, definitions: Definitions) -> np.ndarray | None:
        """None if a value is missing; nan where doubles cannot tell, as for cos 90° or tan 45° - 1."""
        key = (formula, definitions)
        if key not in self._columns:
            if Numbers(self.setup.values, definitions).lacking(formula):
                self._columns[key] = None
            elif len(self.draws) == 1 or not self.setup.values:
                self._columns[key] = np.full(len(self.draws), np.nan)
            else:
                [(values, nudged)] = vectorised([formula], definitions, list(self.setup.values))(
                    *self._inputs
                )
                with np.errstate(invalid="ignore"):
                    self._columns[key] = np.where(
                        abs(nudged - values) <= _STEADY * abs(values), values, np.nan
                    )
        return self._columns[key]


@dataclass(frozen=True, eq=False)
class Row:
    """One set of values."""

    batch: Batch
    index: int
    _runs: dict[tuple[Boolean, Definitions], Run] = field(default_factory=dict)

    @staticmethod
    def of(setup: Setup) -> Row:
        return Batch(setup, [{}]).rows[0]

    @cached_property
    def setup(self) -> Setup:
        return self.batch.setup.with_values(self.batch.draws[self.index])

    def value(self, formula: Expr, definitions: Definitions = ()) -> float | None:
        """None if the formula lacks a value, or has no real one."""
        column = self.batch.column(formula, definitions)
        if column is None:
            return None
        if not math.isnan(value := float(column[self.index])):
            return value
        exact = Numbers(self.setup.values, definitions)(formula)
        return None if exact is None else float(exact)

    def holds(self, condition: Boolean, definitions: Definitions = ()) -> bool | None:
        if condition.is_Relational:
            gap = self.value(condition.lhs - condition.rhs, definitions)
            return None if gap is None else COMPARISONS[condition.func](gap, 0)
        parts = (self.holds(part, definitions) for part in condition.args)
        if isinstance(condition, sympy.Not):
            return fuzzy_not(next(parts))
        if isinstance(condition, sympy.And | sympy.Or):
            return fuzzy_and(parts) if isinstance(condition, sympy.And) else fuzzy_or(parts)
        return bool(condition)

    def run_until(self, when: Boolean, changed: Definitions = ()) -> Run:
        """`changed` gives some parameters other values, as formulas in this row's."""
        if (when, changed) not in self._runs:
            other = {name: sympy.Float(self.value(formula)) for name, formula in changed}
            setup = self.setup.with_values(other) if other else self.setup
            end, guards, start = _course(self.batch.setup, when, changed)
            state = [self.value(formula) for formula in start]
            motion = run(
                setup,
                math.inf if guards else self.value(end) or 0.0,
                guards,
                _STEPPING,
                state=None if None in state else state,
            )
            if guards and not motion.stopped:
                raise NoEvent("The stepped motion never gets there.")
            self._runs[when, changed] = motion
        return self._runs[when, changed]


@lru_cache(256)
def _course(setup: Setup, when: Boolean, changed: Definitions) -> tuple[Expr, tuple[Ending, ...], list[Expr]]:
    """The time of the end or else its guards, and the start state."""
    setup.require("Stepping", when, *setup.model.parameters, *setup.start.values())
    start = [setup.start[name].xreplace(dict(changed)) for name in setup.model.state]
    if isinstance(when, sympy.Eq) and when.lhs == TIME and not when.rhs.free_symbols & setup.model.variables:
        return when.rhs.xreplace(dict(changed)), (), start
    return sympy.oo, endings(when), start


def moment(setup: Setup, until: Any) -> Boolean:
    """A time or a condition, as a condition that needs no value beyond the setup's own."""
    if not is_condition(until):
        return equation(TIME, read_value(setup, until, DURATION))
    labelled, when = read_moment(setup, until)
    return rewritten(
        when, lambda side: side.xreplace({n: labelled.values[n] for n in labelled.labels - setup.labels})
    )
