"""A share of a sweep: plain data that can be run here, in a thread, or on another machine."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import sympy
from sympy import Expr, Symbol

from mechsym.errors import MechsymError
from mechsym.model.model import Model
from mechsym.model.one_sided import is_steady
from mechsym.model.setup import Setup
from mechsym.model.traversal import subexpressions
from mechsym.numeric import stiff
from mechsym.numeric.control import (
    ATTEMPTS,
    FINISHED,
    FIRED,
    NEXT_STEP,
    NOW,
    PAUSED,
    STALLED,
    STATE,
    STATUS,
    Scheme,
)
from mechsym.numeric.drift import uncancelled
from mechsym.numeric.endings import Ending
from mechsym.numeric.evaluate import Values, evaluator
from mechsym.numeric.kernel import Stepping, kernel
from mechsym.numeric.lanes import Herd, lanes_for
from mechsym.numeric.one_sided import ROUNDING
from mechsym.numeric.simulate import Run, run

type Arrays = Mapping[Symbol, np.ndarray]

_FEWEST_STEPS = 2
_PATIENCE = 20_000
"""Attempts after which a run is examined for stiffness."""


class Finals(NamedTuple):
    table: np.ndarray
    """A row for t and one for each variable; a column for each run. A run that failed is NaN."""
    ok: np.ndarray


def fits_in_lanes(model: Model) -> bool:
    """Whether the forces are continuous, as v |v| is, so that error control alone can cope."""
    if (
        model.walls
        or model.frictions
        or model.resets
        or not all(isinstance(k, sympy.Abs) for k in model.kinks)
    ):
        return False
    parts = subexpressions(*model.force, *model.rates) if model.kinks else ()
    return not any(part.is_Pow and part.exp.is_negative and part.base.has(sympy.Abs) for part in parts)


@dataclass(frozen=True, eq=False)
class Batch:
    """What all the runs of a sweep share. The arrays that differ give values to parameters."""

    setup: Setup
    end: float
    endings: tuple[Ending, ...]
    stepping: Stepping
    size: int
    """The number of runs in the whole sweep."""

    @property
    def _scheme(self) -> Scheme:
        varying = tuple(margin for margin, steady in self._margins if not steady)
        return Scheme(self.stepping.method, varying, self.endings, self.stepping.normalise)

    @cached_property
    def _margins(self) -> list[tuple[Expr, bool]]:
        """What stays positive while no slope pulls and no string pushes, and whether it is constant."""
        setup = self.setup
        limits = (limit for limit in setup.model.one_sided if not setup.missing(limit.force, limit.scale))
        return [(limit.force + ROUNDING * limit.scale, is_steady(limit, setup.model)) for limit in limits]

    @property
    def _lanes(self) -> int:
        return lanes_for(self.setup.model, self.stepping.method, self.size)

    def compile(self) -> None:
        """Do the compiling now, rather than in every thread at once."""
        if fits_in_lanes(self.setup.model):
            kernel(self.setup.model, self._scheme, self._lanes)

    def finals(self, arrays: Arrays, cancelled: threading.Event | None = None) -> Finals:
        model, cancelled = self.setup.model, cancelled or threading.Event()
        count = len(next(iter(arrays.values())))
        finals = Finals(np.full((1 + len(model.state), count), np.nan), np.zeros(count, dtype=bool))
        starts = self._starts(arrays, count)
        waiting: np.ndarray = np.flatnonzero(self._is_admissible(arrays, starts))
        if fits_in_lanes(model) and self._margins:
            margins = self._evaluate([margin for margin, _ in self._margins], arrays, starts)
            waiting = waiting[(margins[waiting] >= 0).all(axis=1)]
        if fits_in_lanes(model) and waiting.size:
            waiting = self._in_lanes(arrays, starts, waiting, finals, cancelled)
        for index in waiting:
            if cancelled.is_set():
                break
            try:
                _, motion = self._run(
                    {name: float(array[index]) for name, array in arrays.items()}, starts[index]
                )
            except MechsymError:
                continue
            if motion.stopped or not self.endings:
                finals.table[:, index], finals.ok[index] = (motion.t[-1], *motion.states[-1]), True
        return finals

    def single(self, values: Mapping[Symbol, float]) -> tuple[Setup, Run]:
        """One run in full with its setup, or the error that stopped it."""
        arrays = {name: np.array([value]) for name, value in values.items()}
        starts = self._starts(arrays, 1)
        if not self._is_admissible(arrays, starts)[0]:
            raise MechsymError("Its values are not all real and finite, or its start breaks a constraint.")
        return self._run(values, starts[0])

    def _run(self, values: Mapping[Symbol, float], start: np.ndarray) -> tuple[Setup, Run]:
        setup = self.setup.with_values({name: sympy.Rational(float(x)) for name, x in values.items()})
        return setup, run(setup, self.end, self.endings, self.stepping, 0.0, start)

    def _evaluate(self, formulas: Sequence[Expr], arrays: Arrays, states: np.ndarray) -> np.ndarray:
        return evaluator(self.setup.model, formulas)({**self.setup.floats, **arrays}, 0.0, states)

    def _starts(self, arrays: Arrays, count: int) -> np.ndarray:
        """A row for each run."""
        formulas = [self.setup.start[name] for name in self.setup.model.state]
        values: dict[Any, Any] = {**self.setup.floats, **arrays}
        starts = np.empty((count, len(formulas)), order="F")
        if not all(formula.is_Number or formula in values for formula in formulas):
            return self._evaluate(formulas, arrays, starts)
        for i, formula in enumerate(formulas):
            starts[:, i] = values[formula] if formula in values else float(formula)
        return starts

    def _is_admissible(self, arrays: Arrays, starts: np.ndarray) -> np.ndarray:
        model = self.setup.model
        admissible = np.logical_and.reduce([np.isfinite(column) for column in (*arrays.values(), *starts.T)])
        zeros = [form for c in model.constraints for form in (c.expr, model.velocity_form(c.expr))]
        zeros += [sum(part**2 for part in group) - 1 for group in model.unit_norms]
        if zeros:
            table = self._evaluate([*zeros, *map(uncancelled, zeros)], arrays, starts)
            admissible &= (np.abs(table[:, : len(zeros)]) <= 1e-10 * table[:, len(zeros) :]).all(axis=1)
        return admissible

    def _in_lanes(
        self, arrays: Arrays, starts: np.ndarray, runs: np.ndarray, finals: Finals, cancelled: threading.Event
    ) -> np.ndarray:
        """Fill in these runs, and return those that are stiff."""
        model, stepping = self.setup.model, self.stepping
        settings, lanes = stepping.settings(0.0, self.end, _FEWEST_STEPS), self._lanes
        rounds = [(self._scheme, stepping.most_steps)]
        if stepping.is_adaptive:
            rounds = [(self._scheme, _PATIENCE), (replace(self._scheme, noisy=True), stepping.most_steps)]
        stiff_runs: list[int] = []
        for scheme, attempts in rounds:
            chosen = runs if len(runs) < len(starts) else slice(None)
            values = {**self.setup.floats, **{name: array[chosen] for name, array in arrays.items()}}
            herd = Herd(
                model,
                scheme,
                settings._replace(attempts=attempts),
                values,
                list(starts[chosen].T),
                len(runs),
                lanes,
            )
            herd.finish(cancelled)
            records = herd.results()
            status = records[STATUS]
            ended = status >= FIRED + len(scheme.guards) if self.endings else status == FINISHED
            finals.table[:, chosen], finals.ok[chosen] = np.where(ended, records[NOW:], np.nan), ended
            again = (status == STALLED) & (records[ATTEMPTS] > 0)
            for i in np.flatnonzero(status == PAUSED) if attempts == _PATIENCE else ():
                own = {**values, **{name: array[runs[i]] for name, array in arrays.items()}}
                if self._is_stiff(own, records[:, i]):
                    stiff_runs.append(runs[i])
                else:
                    again[i] = True
            if not (runs := runs[again]).size or cancelled.is_set():
                break
        return np.array(stiff_runs, dtype=int)

    def _is_stiff(self, values: Values, record: np.ndarray) -> bool:
        exponents = stiff.exponents(self.setup.model, values, record[NOW], record[STATE:])
        return stiff.is_worthwhile(exponents, record[NEXT_STEP], self.end - record[NOW])
