"""One smooth stretch of a run: from a state until a time, or until a guard reaches zero."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sympy import Expr

from mechsym.errors import MechsymError
from mechsym.model.model import Model
from mechsym.numeric import failures, stiff
from mechsym.numeric.control import (
    ATTEMPTS,
    FIRED,
    NEXT_STEP,
    NOW,
    RUNNING,
    STALLED,
    STATE,
    STATUS,
    STEPS,
    Scheme,
)
from mechsym.numeric.endings import Ending
from mechsym.numeric.evaluate import Values, listed
from mechsym.numeric.kernel import BY_DEFAULT, END_OF_TIME, Stepping, kernel
from mechsym.numeric.replay import replayer

_FEWEST_STEPS = 50
_FIRST_ROWS = 512
_MOST_NUMBERS_AT_ONCE = 1 << 17
_MOST_NUMBERS_KEPT = 100_000_000
_FIRST_REVIEW = 2000
_HOPELESS = 500_000
"""Attempts after which a run that would take far too many is given up."""


@dataclass(frozen=True, eq=False)
class Leg:
    model: Model
    values: Values
    stepping: Stepping
    t: np.ndarray
    """The start, and the end of every step."""
    states: np.ndarray
    """A row for each time, in the order of `model.state`."""
    fired: int | None
    """The guard that ended the leg, if one did."""
    stiff_part: stiff.Part | None = None
    source: Leg | None = None
    """The leg whose rows are the steps, if this one has been resampled."""

    def at(self, times: Any) -> np.ndarray:
        """States at any times within the leg, each by a part step of the method from the row before it."""
        if self.source:
            return self.source.at(times)
        wanted = np.atleast_1d(np.asarray(times, dtype=float))
        rows = np.maximum(np.searchsorted(self.t, wanted, side="right") - 1, 0)
        states, steps = self.states[rows], wanted - self.t[rows]
        implicit = wanted > (self.stiff_part.t[0] if self.stiff_part else math.inf)
        if (between := (steps != 0) & ~implicit).any():
            method = replayer(self.model, self.stepping.method, self.stepping.normalise)
            states[between] = method(self.values, self.t[rows[between]], states[between], steps[between])
            states[between, len(self.model.positions) :] *= self.stepping.damping_over(steps[between, None])
        if self.stiff_part and (between := (steps != 0) & implicit).any():
            states[between] = self.stiff_part.at(wanted[between])
        return states if np.ndim(times) else states[0]

    def resampled(self, spacing: float) -> Leg:
        """The same leg with rows at its ends and at the multiples of `spacing` between them."""
        first, last = self.t[0] / spacing, self.t[-1] / spacing
        require_room(last - first, self.model, self.stepping)
        grid = spacing * np.arange(math.floor(first + 1e-6) + 1, math.ceil(last - 1e-6))
        t = np.concatenate([self.t[:1], grid, self.t[1:][-1:]])
        states = np.concatenate([self.states[:1], self.at(grid), self.states[1:][-1:]])
        return replace(self, t=t, states=states, source=self)


def _most_rows(model: Model, stepping: Stepping) -> int:
    return min(stepping.most_steps, _MOST_NUMBERS_KEPT // (1 + len(model.state)))


def require_room(rows: float, model: Model, stepping: Stepping) -> None:
    if rows > (most := _most_rows(model, stepping)):
        raise MechsymError(
            f"That dt asks for {rows:.3g} steps, and the limit for this system is {most:,}. "
            "Take a longer step or a shorter run."
        )


def advance(
    model: Model,
    values: Values,
    t0: float,
    state: Any,
    t_end: float,
    guards: Sequence[Expr] = (),
    stepping: Stepping = BY_DEFAULT,
    endings: Sequence[Ending] = (),
    report: Callable[[float], None] | None = None,
) -> Leg:
    """Step a smooth model, or one with its kinks taken literally. `t_end` may be infinite.

    Guards are positive while the leg lasts. One that starts at or below zero fires at once if it falls, and
    otherwise not until it comes back. `endings` are numbered after the guards.
    `report` is told the time reached, every few milliseconds.
    """
    scheme = Scheme(stepping.method, tuple(guards), tuple(endings), stepping.normalise)
    march = _March(model, values, scheme, stepping, t0, state, t_end)
    while march.record[STATUS] == RUNNING and not march.is_stiff:
        march.proceed()
        if report:
            report(march.record[NOW])
    table = np.concatenate(march.tables) if len(march.tables) > 1 else march.tables[0]
    t, states, status = table[:, 0], table[:, 1:], march.record[STATUS]
    part = None
    if march.is_stiff:
        part = stiff.finish(model, values, scheme, march.settings, march.record)
        t, states, status = np.append(t, part.t[1:]), np.vstack([states, part.states[1:]]), part.status
    leg = Leg(model, values, stepping, t, states, int(status - FIRED) if status >= FIRED else None, part)
    if status == STALLED:
        raise failures.breakdown(model, values, stepping, t, states)
    return leg


class _March:
    """Runs the compiled attempts in batches, and between batches looks at how the run is going."""

    def __init__(
        self,
        model: Model,
        values: Values,
        scheme: Scheme,
        stepping: Stepping,
        t0: float,
        state: Any,
        t_end: float,
    ) -> None:
        self.model, self.values, self.stepping = model, values, stepping
        self.settings = stepping.settings(t0, t_end, _FEWEST_STEPS)
        self.kept = slice(NOW, STATE + len(model.state))
        self.start = np.array(state, dtype=float).reshape(1, len(model.state))
        self.is_stiff = False
        self._begin(scheme)
        if self.record[STATUS] == STALLED:
            raise failures.breakdown(model, values, stepping, np.array([t0]), self.start)

    def _begin(self, scheme: Scheme) -> None:
        self.scheme, self.kernel = scheme, kernel(self.model, scheme)
        self.constants = self.kernel.constants([*listed(self.values, self.kernel.parameters), *self.settings])
        self.record = self.kernel.map("begin", self.start, self.constants)[0]
        self.tables = [self.record[None, self.kept]]
        self.rows, self.next_review = _FIRST_ROWS, _FIRST_REVIEW

    def proceed(self) -> None:
        width = len(self.record)
        records = np.empty((min(self.rows, max(_MOST_NUMBERS_AT_ONCE // width, 16)), width))
        records[0] = self.record
        count = self.kernel.repeat("attempt", records, records[1:], self.constants)
        taken = records[1 : count + 1, STEPS] > records[:count, STEPS]
        self.tables.append(records[1 : count + 1, self.kept][taken])
        self.record, self.rows = records[count], 2 * len(records)
        if self.record[STATUS] == STALLED:
            self._heed_noise()
        elif self.record[STATUS] == RUNNING and self.record[ATTEMPTS] >= self.next_review:
            self._review()

    def _heed_noise(self) -> None:
        """Start again with the code that knows its own rounding, unless that has been tried."""
        if self.stepping.is_adaptive and not self.scheme.noisy:
            self._begin(replace(self.scheme, noisy=True))

    def _review(self) -> None:
        t, attempts, end = self.record[NOW], self.record[ATTEMPTS], self.settings.end
        recent = self.tables[-1][:, 0]
        step = (recent[-1] - recent[0]) / len(recent) if len(recent) > 1 else self.record[NEXT_STEP]
        most = _most_rows(self.model, self.stepping)
        is_hopeless = attempts > _HOPELESS and end < END_OF_TIME and 20 * most * step < end - t
        if attempts >= most or is_hopeless:
            raise failures.OutOfSteps(t, int(attempts), end)
        self.next_review = min(2 * attempts, most)
        if self.stepping.is_adaptive and end - t > attempts * step:
            exponents = stiff.exponents(self.model, self.values, t, self.record[STATE : self.kept.stop])
            self.is_stiff = stiff.is_worthwhile(exponents, step, end - t)
            # Steps far shorter than any motion of the system are chasing rounding.
            if step * np.abs(exponents).max(initial=0) < 0.02:
                self._heed_noise()
