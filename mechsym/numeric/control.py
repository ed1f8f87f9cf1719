"""One attempt at a step, as a function from the record of a run to its next record.

It is the same for one run and for a vector of them: error control, the end of the run, and the guards.
"""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
import sympy
from sympy import Expr

from mechsym.model.model import Model
from mechsym.model.typed_friction import directions
from mechsym.numeric.assembly import Function
from mechsym.numeric.dynamics import Dynamics, Normalise
from mechsym.numeric.elementary import rough_power
from mechsym.numeric.endings import Ending, has_breaks
from mechsym.numeric.graph import (
    EPSILON,
    Number,
    apply,
    is_finite,
    largest,
    negation,
    smallest,
    sqrt,
    vector,
    where,
)
from mechsym.numeric.hazards import (
    NUDGE,
    PROBE,
    bumps,
    is_on_a_pole,
    leaps_a_bump,
    leaps_a_spike,
    overruns_a_stop,
    phase_angles,
    skips_a_swing,
    spikes,
)
from mechsym.numeric.methods import Method
from mechsym.numeric.sensitivity import spreads
from mechsym.numeric.watch import (
    Reader,
    Watch,
    cubic,
    first_watch,
    is_a_root,
    is_imminent,
    judge,
    judge_near_breaks,
    next_watch,
    passed,
)

RUNNING, FINISHED, STALLED, PAUSED, FIRED = 0.0, 1.0, 2.0, 3.0, 4.0
"""The status of a run. Guard number i gives FIRED + i; of guards that fire together, the last counts."""

STATUS, STEPS, ATTEMPTS, NEXT_STEP, CUT, NOW, STATE = range(7)
"""The slots of a record. The state is followed by its rate, its peaks and the watches."""


_LOOSEST_WATCHED = 1e-9
"""With a looser tolerance, one step could hold a whole swing of a guard."""
_SAFETY = 0.75
"""How much of the step that its error would allow is tried. More gains less than the refusals cost."""


class Settings(NamedTuple):
    """Parameters of the compiled code, after the model's own."""

    start: Number
    end: Number
    tolerance: Number
    step: Number
    """The fixed step; or, for an adaptive method, the longest."""
    damping: Number
    """A factor on the speeds at every whole fixed step."""
    attempts: Number = math.inf
    """After so many, the run is paused."""


@dataclass(frozen=True)
class Scheme:
    """All that decides what is compiled, besides the model."""

    method: Method | None
    """None where another solver supplies each trial state, as inputs after the record."""
    guards: tuple[Expr, ...] = ()
    endings: tuple[Ending, ...] = ()
    """Numbered after the guards."""
    normalise: Normalise = True
    noisy: bool = False
    """Whether to work out the rounding in the rates at each step, and not to chase errors below it."""

    @property
    def watched(self) -> tuple[Expr, ...]:
        return self.guards + tuple(ending.expr for ending in self.endings)


class Record(NamedTuple):
    status: Number
    steps: Number
    attempts: Number
    next_step: Number
    cut: Number
    """A shorter step that a guard asked for; else infinite."""
    t: Number
    y: np.ndarray
    rate: np.ndarray
    peaks: np.ndarray
    watches: Sequence[Watch]

    def slots(self) -> list[Number]:
        return [
            *self[:STATE],
            *self.y,
            *self.rate,
            *self.peaks,
            *(x for watch in self.watches for x in watch),
        ]


class Trial(NamedTuple):
    y: np.ndarray
    accurate: Number
    next_step: Number


def _coupled_speeds(model: Model) -> list[int]:
    rows = model.linear_system[0][: len(model.speeds)]
    return [i for i, row in enumerate(rows) if sum(entry != 0 for entry in row) > 1]


class Controller:
    def __init__(self, dynamics: Dynamics, scheme: Scheme) -> None:
        self.dynamics, self.scheme, self.graph = dynamics, scheme, dynamics.graph
        self.settings = Settings(*(self.graph.parameter() for _ in Settings._fields))
        if scheme.watched:
            self.settings = self.settings._replace(
                tolerance=smallest(self.settings.tolerance, _LOOSEST_WATCHED)
            )
        self.read = Reader(dynamics, scheme.watched, self.settings.tolerance)
        self.is_fixed = scheme.method is not None and scheme.method.estimate is None

    def begin(self) -> Function:
        """From a state to the first record."""
        given, t = self.graph.inputs(self.dynamics.size), self.settings.start
        y = self.dynamics.project(t, given, normalise=self.scheme.normalise)
        rate, peaks = self.dynamics.rate(t, y), abs(y)
        readings, guards = self.read(t, y, peaks), len(self.scheme.guards)
        sides = [1.0] * guards + [0.0 if ending.either_side else 1.0 for ending in self.scheme.endings]
        watches = [first_watch(reading, t, side) for reading, side in zip(readings, sides, strict=True)]
        status = where(t < self.settings.end, where(is_finite(*y, *rate), RUNNING, STALLED), FINISHED)
        for i in range(guards, len(watches)):
            if sides[i]:
                status = where(watches[i].floor < -readings[i].band, FIRED + i, status)
        record = Record(status, 0.0, 0.0, self._first_step(y, rate), math.inf, t, y, rate, peaks, watches)
        return Function(given, record.slots())

    def _first_step(self, y: np.ndarray, rate: np.ndarray) -> Number:
        """A small part of the time in which the acceleration matters."""
        split = self.dynamics.positions
        position, speed, acceleration = (
            largest(0.0, *abs(part)) for part in (y[:split], y[split:], rate[split:])
        )
        slowness = apply("div", 1.0, acceleration)
        time = largest(speed * slowness, sqrt(position * slowness))
        longest = self._longest_step(self.settings.start)
        return smallest(where(time > 0, time / 4, longest / 4), longest)

    def _longest_step(self, t: Number) -> Number:
        """Free flight allows any step, but one too long could pass over a brief force or a narrow hill."""
        settings = self.settings
        return where(settings.step < math.inf, settings.step, (t - settings.start) / 8 + 1 / 64)

    def attempt(self) -> Function:
        graph, size, settings = self.graph, self.dynamics.size, self.settings
        watches = [Watch(*graph.inputs(len(Watch._fields))) for _ in self.scheme.watched]
        old = Record(*graph.inputs(STATE), *(graph.inputs(size) for _ in range(3)), watches)  # type: ignore[call-arg]
        supplied = graph.inputs(0 if self.scheme.method else size)
        self.dynamics.remember(old.t, old.y, old.rate)

        goal = smallest(self._next_grid_time(old.t) if self.is_fixed else old.t + old.next_step, settings.end)
        is_cut = old.cut < goal - old.t if watches else False
        h, t = where(is_cut, old.cut, goal - old.t), where(is_cut, old.t + old.cut, goal)
        trial = self._trial(old, h, is_cut) if self.scheme.method else Trial(supplied, True, old.next_step)
        new = self._outcome(old, trial, t, h)
        return Function([*old.slots(), *supplied], new.slots(), stop=new.status > RUNNING)

    def _next_grid_time(self, t: Number) -> Number:
        """Fixed steps end on multiples of the step, also after an event."""
        step, end = self.settings.step, self.settings.end
        goal = (apply("floor", t / step + 1e-6) + 1) * step
        return where(goal > end - 1e-6 * step, end, goal)

    def _trial(self, old: Record, h: Number, is_cut: Number) -> Trial:
        dynamics, method, normalise = self.dynamics, self.scheme.method, self.scheme.normalise
        assert method is not None
        if method.estimate is None:
            y = dynamics.step(method, old.t, old.y, h, normalise)
            y[dynamics.positions :] *= apply("pow", self.settings.damping, h / self.settings.step)
            return Trial(y, is_finite(*y), 0.0)
        weights = 1 / self._allowed_errors(old, h)
        y, square_error = method.estimate(
            dynamics, old.t, old.y, h, lambda x: sum((x * weights) * (x * weights))
        )
        growth = largest(smallest(_SAFETY / rough_power(square_error, 0.5 / method.estimate_order), 8.0), 0.1)
        accurate = square_error <= 1
        next_step = where(accurate & is_cut, old.next_step, h * growth)
        return Trial(
            dynamics.project(old.t + h, y, normalise=normalise),
            accurate,
            smallest(next_step, self._longest_step(old.t)),
        )

    def _allowed_errors(self, old: Record, h: Number) -> np.ndarray:
        """Each variable is held to its own size, so that no choice of units matters."""
        model, split, tolerance = self.dynamics.model, self.dynamics.positions, self.settings.tolerance
        changes = abs(h * old.rate)
        sizes = abs(old.y) + changes
        # Speeds that are solved for together share their rounding, and so are held to one size.
        coupled = [split + i for i in _coupled_speeds(model)]
        sizes[coupled] = largest(0.0, *sizes[coupled])
        # Floors: a thousandth of the variable's peak; for one that has not yet moved, rounding in the others.
        allowed = tolerance * sizes + largest(tolerance / 1000, EPSILON) * old.peaks
        for group in (slice(split), slice(split, None)):
            allowed[group] += 2 * EPSILON * largest(0.0, *changes[group]) + 1e-100
        if self.scheme.noisy:
            allowed += vector(spreads(self.dynamics.open_rate(old.t, old.y), {})) * (4 * EPSILON * h)
            # A speed leaving zero under a force such as √|v| would need steps finer than the clock.
            allowed += smallest(EPSILON * abs(old.t), 1e-6 * h) * abs(old.rate)
        if model.is_second_order:
            allowed[:split] += h * allowed[split:]
        return allowed

    def _is_safe(self, *moments: tuple[Number, np.ndarray]) -> Number:
        """Given the start, probe and end of an adaptive step: whether it is clear of what its error cannot show."""
        if self.is_fixed or not self.scheme.method:
            return True
        dynamics, model = self.dynamics, self.dynamics.model
        exponents = bumps(model, (*model.rates, *model.force, *self.scheme.watched))
        hazard = leaps_a_bump(*(dynamics.formulas(exponents, *moment) for moment in moments))
        bases, angles = spikes(model), phase_angles(model, self.scheme.watched)
        hazard |= leaps_a_spike(*(dynamics.formulas(bases, *moment) for moment in moments))
        hazard |= skips_a_swing(*(dynamics.formulas(angles, *moment) for moment in moments[::2]))
        if squares := list(directions(model)):
            (t, y), nudge = moments[0], NUDGE * (moments[-1][0] - moments[0][0])
            nudged = dynamics.formulas(squares, t + nudge, y + nudge * dynamics.rate(t, y))
            hazard = hazard | overruns_a_stop(dynamics.formulas(squares, t, y), nudged)
        if self.scheme.noisy:
            hazard = hazard | is_on_a_pole(dynamics.open_rate(*moments[-1]))
        return is_finite(*dynamics.rate(*moments[-1])) & negation(hazard)

    def _outcome(self, old: Record, trial: Trial, t: Number, h: Number) -> Record:
        """The record after a trial step, which its error or a guard may refuse."""
        settings, rate = self.settings, self.dynamics.rate(t, trial.y)
        probe = (old.t + PROBE * h, cubic(old.y, h * old.rate, h * rate, trial.y - old.y, PROBE))
        valid = trial.accurate & self._is_safe((old.t, old.y), probe, (t, trial.y))
        peaks = where(valid, vector(map(largest, old.peaks, abs(trial.y), strict=True)), old.peaks)
        instant = 2 * EPSILON * abs(old.t) + 1e-150
        next_step = where(valid, trial.next_step, smallest(trial.next_step, h / 2))
        status = where(negation(valid) & (next_step <= instant), STALLED, RUNNING)

        readings = self.read(t, trial.y, peaks)
        insides = self.dynamics.formulas(self.scheme.watched, *probe)
        broken = [False] * len(self.scheme.guards) + [
            has_breaks(ending.expr, self.dynamics.model.variables) for ending in self.scheme.endings
        ]
        verdicts = [
            (judge_near_breaks if is_broken else judge)(watch, reading, inside, h, instant)
            for is_broken, watch, reading, inside in zip(broken, old.watches, readings, insides, strict=True)
        ]
        soon = 10 * settings.tolerance * (old.t - settings.start) + 64 * instant
        provisos = [sympy.true] * len(self.scheme.guards) + [
            ending.provided for ending in self.scheme.endings
        ]
        kept = []
        for i, allowed in enumerate(self.dynamics.formulas(provisos, old.t, old.y)):
            watch, verdict = old.watches[i], verdicts[i]
            if broken[i] and self.scheme.endings[i - len(self.scheme.guards)].either_side:
                allowed = allowed & is_a_root(watch)
            fires = (valid & verdict.fires) | (negation(valid) & is_imminent(watch, soon))
            status = where(fires & allowed, FIRED + i, status)
            kept.append(where(fires & negation(allowed), vector(passed(watch, verdict)), watch))
        fraction = smallest(math.inf, *(verdict.fraction for verdict in verdicts))

        running = apply("eq", old.status, RUNNING)
        objections = reduce(operator.or_, (verdict.fires for verdict in verdicts), fraction < math.inf)
        taken = running & valid & negation(objections)
        watches = [
            Watch(*where(taken, vector(next_watch(watch, reading)), otherwise))
            for watch, reading, otherwise in zip(old.watches, readings, kept, strict=True)
        ]
        status = where((status <= RUNNING) & (old.attempts >= settings.attempts), PAUSED, status)
        return Record(
            where(running, where(taken & (t >= settings.end), FINISHED, status), old.status),
            old.steps + where(taken, 1.0, 0.0),
            old.attempts + 1,
            next_step,
            where(valid, fraction * h, math.inf) if watches else math.inf,
            where(taken, t, old.t),
            where(taken, trial.y, old.y),
            where(taken, rate, old.rate),
            peaks,
            watches,
        )
