"""The exact motion, the log's distance from it, and the step that would bring that to 1%."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import sympy
from sympy import Symbol

from mechsym.errors import MechsymError
from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME
from mechsym.numeric.failures import Breakdown
from mechsym.numeric.kernel import Stepping
from mechsym.numeric.simulate import run
from mechsym.solve.course import SmoothCase, course
from mechsym.solve.deadline import OutOfTime, within
from mechsym.solve.engine import unchecked
from mechsym.validate.reading.record import Record
from mechsym.validate.replay.physics import Array
from mechsym.validate.replay.schemes import Scheme

GOAL = 0.01
_SECONDS_FOR_A_FORMULA = 1.0
_MOST_TRIAL_STEPS = 2_000_000
_MOST_CHECKED_ROWS = 2000
_MOST_COMPARED_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Accuracy:
    setup: Setup
    record: Record
    origin: tuple[float, Array]
    """The time and state from which the exact motion runs."""
    rows: Array
    """The rows that are compared. They stop short of the log if the exact motion comes to an end."""
    exact: Array
    """A row for each variable."""
    source: str = "tight integration"
    ending: str = ""

    @cached_property
    def t(self) -> Array:
        return self.record.t[self.rows]

    @cached_property
    def logged(self) -> dict[Symbol, Array]:
        return {name: values[self.rows] for name, values in self.record.values.items()}

    @cached_property
    def deviations(self) -> dict[Symbol, Array]:
        """Logged minus exact."""
        pairs = zip(self.setup.model.state, self.exact, strict=True)
        found = {name: self.logged[name] - row for name, row in pairs if name in self.logged}
        if not self.setup.model.is_smooth:
            # A row written at the instant of a jump may be from either side of it.
            twins = np.flatnonzero(np.diff(self.t) == 0)
            for name, deviation in found.items():
                jumps = twins[np.diff(self.logged[name])[twins] != 0]
                deviation[jumps] = deviation[jumps + 1] = 0
        for name, period in _periods(self.setup).items():
            if name in found:
                found[name] -= period * np.round(found[name] / period)
        return found

    @cached_property
    def judged(self) -> list[Symbol]:
        """The positions; or the speeds, if the log or the system has none."""
        return [name for name in self.setup.model.positions if name in self.deviations] or list(
            self.deviations
        )

    @cached_property
    def size(self) -> float:
        """The largest range that one of them covers in the exact motion, or in the log if that stands still."""
        exact = self.exact[[self.setup.model.state.index(name) for name in self.judged]]
        extent, magnitude = float(np.ptp(exact, axis=1).max()), float(np.abs(exact).max())
        logged = max(float(np.ptp(self.logged[name])) for name in self.judged)
        return extent if extent > 1e-9 * magnitude else magnitude or logged or 1.0

    @cached_property
    def errors(self) -> dict[Symbol, float]:
        return {name: float(np.abs(deviation).max()) for name, deviation in self.deviations.items()}

    @cached_property
    def worst(self) -> Symbol:
        return max(self.judged, key=self.errors.__getitem__)

    @property
    def error(self) -> float:
        return self.errors[self.worst] / self.size

    def is_within(self, fraction: float) -> bool:
        """Whether every logged variable, speeds included, stays this close to the exact motion."""
        model = self.setup.model
        speeds = float(np.abs(self.exact[len(model.positions) :]).max()) or self.size / float(np.ptp(self.t))
        return self.error <= fraction and all(
            self.errors[name] <= 10 * fraction * speeds for name in self.errors if name not in self.judged
        )


def _periods(setup: Setup) -> dict[Symbol, float]:
    """The coordinates that wrap round, for which one edge is no distance from the other."""
    shifts = {
        name: (value - name).xreplace(setup.values)
        for reset in setup.model.resets
        if setup.holds(reset.active)
        for name, value in reset.assignments.items()
        if name in setup.model.positions
    }
    return {name: abs(float(shift)) for name, shift in shifts.items() if shift.is_number and shift != 0}


def _compared_rows(record: Record) -> Array:
    """Of a very long log, an even sample, and the rows that stand furthest out from their neighbours."""
    count = len(record.t)
    if count <= 2 * _MOST_COMPARED_ROWS:
        return np.arange(count)
    sharpest = [np.abs(np.diff(values, 2)).argmax() + np.arange(3) for values in record.values.values()]
    return np.union1d(np.linspace(0, count - 1, _MOST_COMPARED_ROWS, dtype=int), sharpest)


def compare(setup: Setup, record: Record, t0: float, state: Array) -> Accuracy:
    rows, ending = _compared_rows(record), ""
    try:
        motion = run(setup, max(record.t[-1], t0), t0=t0, state=state)
    except Breakdown as breakdown:
        end, ending = t0 + 0.999 * (breakdown.t - t0), str(breakdown)
        rows = rows[record.t[rows] <= end]
        if len(rows) < 2:
            raise
        motion = run(setup, end, t0=t0, state=state)
    return Accuracy(setup, record, (t0, state), rows, motion.at(record.t[rows]).T, ending=ending)


def from_closed_form(accuracy: Accuracy, stated: bool) -> Accuracy:
    """The same comparison against formulas, where there are some and they are quick to find."""
    setup, (t0, state) = accuracy.setup, accuracy.origin
    model = setup.model
    if not stated:
        if t0 and sympy.Tuple(*model.equations, *(wall.gap for wall in model.walls)).has(TIME):
            return accuracy
        start = {name: sympy.Rational(repr(float(x))) for name, x in zip(model.state, state, strict=True)}
        setup = replace(setup, start=start, unstated=frozenset())

    def evaluated() -> Array:
        case = SmoothCase(unchecked(setup)[0], setup) if model.is_smooth else course(setup).only
        return np.array(case.values(model.state, accuracy.t - t0))

    try:
        exact = within(_SECONDS_FOR_A_FORMULA, evaluated)
    except MechsymError, OutOfTime:
        return accuracy
    # The integration is the formulas' check, at the very times that matter.
    rows = [model.state.index(name) for name in accuracy.judged]
    agrees = np.abs(exact[rows] - accuracy.exact[rows]).max() <= 1e-6 * accuracy.size
    return replace(accuracy, exact=exact, source="closed form") if agrees else accuracy


def step_for_goal(accuracy: Accuracy, scheme: Scheme, step: float) -> float | None:
    """Estimated from the order and, where the error is too large for that to hold, found by running the method."""
    error, (t0, _) = accuracy.error, accuracy.origin
    if error <= GOAL or scheme.habits or not accuracy.setup.model.is_smooth:
        return (
            _rounded_down(step * (GOAL / error) ** (1 / scheme.order))
            if GOAL / 30 < error < 20 * GOAL
            else None
        )
    fitting = None
    for _ in range(8):
        step = _rounded_down(step * max(0.1, (0.98 * GOAL / error) ** (1 / scheme.order)))
        if (accuracy.t[-1] - t0) / step > _MOST_TRIAL_STEPS or (fitting and step <= fitting):
            break
        error = _trial_error(accuracy, Stepping(scheme.method, step))
        if error <= GOAL:
            fitting = step
            if error > GOAL / 2:
                break
    return fitting


def _trial_error(accuracy: Accuracy, stepping: Stepping) -> float:
    (t0, state), model = accuracy.origin, accuracy.setup.model
    rows = np.unique(np.linspace(0, len(accuracy.t) - 1, _MOST_CHECKED_ROWS, dtype=int))
    try:
        states = (
            run(accuracy.setup, accuracy.t[-1], stepping=stepping, t0=t0, state=state).at(accuracy.t[rows]).T
        )
    except MechsymError:
        return math.inf
    judged = [model.state.index(name) for name in accuracy.judged]
    return float(np.abs(states - accuracy.exact[:, rows])[judged].max() / accuracy.size) + 1e-12


def _rounded_down(step: float) -> float:
    place = 10.0 ** (math.floor(math.log10(step)) - 1)
    return float(f"{math.floor(step / place) * place:.2g}")
