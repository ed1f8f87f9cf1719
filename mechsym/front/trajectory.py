"""A simulated motion, which answers the same questions as a closed form."""

import csv
import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Symbol

from mechsym.errors import MechsymError, NoEvent, suggestion
from mechsym.files import replacing
from mechsym.front.plotting import Plottable, run_track
from mechsym.front.progress import Progress
from mechsym.front.samples import Sample, formula_in
from mechsym.model.binding import by_name
from mechsym.model.reading import likely_dimension
from mechsym.model.setup import Setup
from mechsym.notation.dimension import DURATION
from mechsym.notation.display import Displayed, Line, line
from mechsym.notation.symbols import TIME, symbol
from mechsym.numeric.drift import drifts
from mechsym.numeric.dynamics import Normalise
from mechsym.numeric.failures import OutOfSteps
from mechsym.numeric.kernel import END_OF_TIME, Stepping
from mechsym.numeric.leg import require_room
from mechsym.numeric.methods import Method
from mechsym.numeric.options import Until, is_condition, number, numbers, read_stepping, read_until
from mechsym.numeric.simulate import Run, run, start_state

_SLACK = 1e-9
"""How far past its end, as a part of its length, a trajectory may be asked about: the end has been rounded."""
_MOST_SHOWN = 12
_ROWS_AT_ONCE = 10_000


def simulate(
    setup: Setup,
    until: Any,
    method: str | Method | None = None,
    dt: Any = None,
    tol: float | None = None,
    limit: Any = None,
    damping: Any = None,
    normalise: Normalise = True,
) -> Trajectory:
    state = start_state(setup)
    goal = read_until(setup, until, limit)
    return _simulated(goal, until, read_stepping(goal, method, dt, tol, damping, normalise), 0.0, state)


def _simulated(
    goal: Until, until: Any, stepping: Stepping, t0: float, state: np.ndarray, phase: Any = None
) -> Trajectory:
    if stepping.dt and not goal.endings:
        require_room((goal.end - t0) / stepping.dt, goal.setup.model, stepping)
    motion = _run(goal, until, stepping, t0, state, phase)
    return Trajectory(
        goal.setup,
        motion.resampled(stepping.dt) if stepping.is_adaptive and stepping.dt else motion,
        stepping,
    )


def _run(goal: Until, until: Any, stepping: Stepping, t0: float, state: np.ndarray, phase: Any) -> Run:
    try:
        with Progress("Simulating", goal.end if goal.end < math.inf else None) as report:
            motion = run(goal.setup, goal.end, goal.endings, stepping, t0, state, report, phase)
    except OutOfSteps as error:
        if goal.end < math.inf:
            raise
        raise NoEvent(
            f"{until} has not happened by t = {error.t:.6g}. To look further, give a later limit=."
        ) from None
    if goal.endings and not motion.stopped:
        never = goal.end >= END_OF_TIME
        raise NoEvent(
            f"{until} never happens, to within the accuracy of the run."
            if never
            else f"{until} does not happen by t = {goal.end:.6g}, where the run ends."
        )
    return motion


@dataclass(frozen=True, eq=False, repr=False)
class Trajectory(Displayed, Plottable):
    """`.t` holds the times of the steps, and `["x"]` any variable, output or formula at those times."""

    setup: Setup
    run: Run
    stepping: Stepping

    @property
    def t(self) -> np.ndarray:
        return self.run.t.copy()

    @property
    def span(self) -> tuple[float, float]:
        return float(self.run.t[0]), float(self.run.t[-1])

    _track = run_track

    def keys(self) -> list[str]:
        return [name.name for name in (TIME, *self.setup.model.state)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __getitem__(self, name: Any) -> np.ndarray:
        formula, state = formula_in(self.setup, name), self.setup.model.state
        if formula in state:
            return self.run.states[:, state.index(formula)].copy()
        return self.t if formula == TIME else self.run.along([formula])[:, 0]

    def at(self, t: Any) -> Sample:
        """The motion at a time, or at an array of times, as accurate between steps as on them."""
        times = self._times(t)
        flat = times.ravel()

        def others(formula: Expr) -> np.ndarray:
            return self.run.at(flat, [formula]).reshape(times.shape)

        return Sample(
            self.setup, times, self.run.at(flat).T.reshape(len(self.setup.model.state), *times.shape), others
        )

    def _times(self, t: Any) -> np.ndarray:
        times = numbers(self.setup, t, DURATION, "t")
        start, end = self.span
        slack = _SLACK * (end - start)
        outside = times[~((times >= start - slack) & (times <= end + slack))]
        if outside.size:
            raise MechsymError(
                f"t = {outside[0]:.8g} is outside this run, which goes from {start:.8g} to {end:.8g}. Simulate for "
                "longer."
            )
        return times

    def when(self, condition: Any) -> Sample:
        """The first moment after the start at which the condition comes true."""
        if not is_condition(condition):
            raise MechsymError(
                f'when takes a condition, such as "y = 0", not {condition!r}. For a time, use at.'
            )
        start, end = self.span
        goal = read_until(self.setup, condition, end + _SLACK * (end - start) + 1e-300)
        motion = _run(goal, condition, self.stepping, start, self.run.states[0], self.run.pieces[0].phase)
        return Sample(
            goal.setup, motion.t[-1], motion.states[-1], lambda formula: motion.along([formula])[-1, 0]
        )

    @property
    def end(self) -> Sample:
        return self.at(self.span[1])

    def continued(
        self,
        until: Any,
        at: Any = None,
        state: Mapping[Any, Any] | None = None,
        given: Mapping[Any, Any] | None = None,
    ) -> Trajectory:
        """A new run from this one's end, or from the time `at`, with changes to the state or the parameters."""
        t0 = self.span[1] if at is None else float(self._times(at))
        start, variables = self.run.at(np.array([t0]))[0], self.setup.model.state
        for name, value in self._changes(state, variables, "variable").items():
            start[variables.index(name)] = value
        values = self._changes(given, self.setup.values, "parameter with a value")
        setup = (
            self.setup.with_values({name: sympy.Rational(x) for name, x in values.items()})
            if values
            else self.setup
        )
        phase = self.run.pieces[-1].phase if at is None and not (state or given) else None
        return _simulated(read_until(setup, until, None, t0), until, self.stepping, t0, start, phase)

    def _changes(self, mapping: Mapping[Any, Any] | None, known: Any, kind: str) -> dict[Symbol, float]:
        changes = {}
        for name, value in by_name(mapping or {}).items():
            if symbol(name) not in known:
                raise MechsymError(f"{name} is not a {kind} here. {suggestion(name, map(str, known))}")
            dimension = None if isinstance(value, float) else likely_dimension(self.setup, symbol(name))
            changes[symbol(name)] = number(self.setup, value, dimension, name)
        return changes

    @cached_property
    def drift(self) -> dict[str, float]:
        """How far each conserved quantity and constraint has strayed, as a part of the size of its terms."""
        return drifts(self.setup, self.run)

    def save(self, path: str | os.PathLike[str], *extra: str) -> None:
        """Write t, the state and any `extra` outputs or formulas as CSV, to full precision."""
        if Path(path).suffix.lower() != ".csv":
            raise MechsymError(f"A trajectory is saved as a .csv file, not as {Path(path).name}.")
        names = [*self.keys(), *extra]
        table = np.column_stack([self.run.t, self.run.states, *map(self.__getitem__, extra)])
        with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(names)
            for first in range(0, len(table), _ROWS_AT_ONCE):
                writer.writerows(table[first : first + _ROWS_AT_ONCE].tolist())

    def lines(self) -> Iterator[Line]:
        stepping, pieces = self.stepping, self.run.pieces
        how = f"tolerance {stepping.tol:g}" if stepping.is_adaptive else f"dt = {stepping.dt:.6g}"
        if any(piece.leg.stiff_part for piece in pieces):
            how += ", then LSODA because the system is stiff"
        phases = f" in {len(pieces)} phases" if len(pieces) > 1 else ""
        yield line(
            f"Trajectory of {len(self.run.t):,} rows{phases} ({stepping.method.name}, {how}). It ends at"
        )
        yield from (Line(words, 1) for words, _ in self.end.lines())
        if len(self.setup.model.state) <= _MOST_SHOWN and self.drift:
            yield line("Drift: " + ", ".join(f"{name} {size:.1e}" for name, size in self.drift.items()))
