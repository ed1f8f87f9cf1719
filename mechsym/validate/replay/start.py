"""Whether a log begins where the stated start says it should."""

import math
from dataclasses import dataclass, replace

import numpy as np

from mechsym.model.setup import Setup
from mechsym.notation.printing import number_text
from mechsym.notation.symbols import TIME
from mechsym.validate.finding import Finding, amount, digits_to_tell, step_text
from mechsym.validate.replay.log import Log
from mechsym.validate.replay.physics import Array
from mechsym.validate.replay.schemes import EXACT
from mechsym.validate.replay.search import exact_flow, is_favourite
from mechsym.validate.replay.shadow import Fit, Hypothesis, shadow, start_leeway

_LONGEST_LEAD = 400
_HALF_KICKS = {"semi-implicit-euler": -0.5, "semi-implicit-euler-position-first": 0.5}


def stated_start(setup: Setup) -> Array:
    """The state at t = 0, with NaN for whatever the user left open."""
    values = [setup.start[name].xreplace(setup.values) for name in setup.model.state]
    return np.array([float(value) if value.is_number and value.is_real else math.nan for value in values])


def begins_with(log: Log, state: Array) -> bool:
    """Whether the first row agrees with `state`, in the variables that both have."""
    allowed = (4.5 if log.is_scattered else 1.8) * log.noise[:, 0] + 2 * start_leeway(log, state)
    return not (np.abs(log.y[:, 0] - state) > allowed)[log.observed].any()


def _passes_through(fit: Fit, first: Array) -> bool:
    log, state = fit.log, first[: len(fit.log.y)]
    is_there = (
        len(first) == len(state) and not (np.abs(fit.states[:, 0] - state) > start_leeway(log, state)).any()
    )
    return begins_with(log, state) and (
        log.is_precise or is_there or shadow(log, fit.hypothesis, fit.states, first).reproduces
    )


def _drift_at_most(fit: Fit, lead: float) -> Array:
    """How far a solver may stray in the time `lead`, going by its worst link, and half a kick if it shows one."""
    log, count = fit.log, fit.log.positions
    ends = exact_flow(log, fit.hypothesis.physics).advance(log, log.y[:, log.links])
    worst = np.abs(ends - log.y[:, log.links + 1]).max(axis=1)
    drift = 3 * (1 + lead / log.span) * (1 + log.pace * lead) * (worst / log.scale).max() * log.scale
    drift[count:] += 2 * worst[:count].max(initial=0) / log.span
    return drift


@dataclass(frozen=True)
class Start:
    setup: Setup
    log: Log
    stated: Array
    arrival: Array
    """Where the exact motion is at the first row's time. All NaN if nothing can be said of that."""
    is_clear: bool
    """Whether no contact comes between the start and the first row."""

    @property
    def is_known(self) -> bool:
        return not np.isnan(self.arrival).all()

    def pin(self, hypothesis: Hypothesis) -> Array | None:
        """Where the hypothesis is at the first row, if that can be worked out."""
        lead = self.log.t[0]
        if not self.is_known:
            return None
        if lead == 0:
            # Left free, the acceleration that a loop carries could stand in for any start speed.
            return hypothesis.whole_state(0.0, self.arrival[:, None])[:, 0]
        if hypothesis.scheme is EXACT:
            return self.arrival if self.is_clear else None
        return self._marched(hypothesis, lead) if lead > self.log.span / hypothesis.count / 2 else None

    def _marched(self, hypothesis: Hypothesis, time: float) -> Array | None:
        """Where the hypothesis takes the stated start in the `time` up to the first row, if that is whole steps."""
        log, step = self.log, self.log.span / hypothesis.count
        steps = round(time / step)
        if not (
            log.is_even and self.is_clear and abs(time / step - steps) < 1e-6 and 0 <= steps < _LONGEST_LEAD
        ):
            return None
        origin = log.t[:1] - time
        state = hypothesis.whole_state(origin, self.stated[:, None])
        return hypothesis.march()(origin, state, np.array([step]), steps)[: len(log.y), 0]

    def admits(self, fit: Fit) -> bool:
        """Whether a fit that reproduces the log can also have come from the stated start."""
        pin = self.pin(fit.hypothesis)
        if pin is None:
            return not self._missed(fit).any()
        if len(pin) > len(self.stated) and _passes_through(
            fit, pin * (np.arange(len(pin)) < len(self.stated))
        ):
            # Many loops start with no acceleration.
            return True
        return _passes_through(fit, pin)

    def may_have_drifted(self, fit: Fit) -> bool:
        """Step error too small to show in the log may still have added up before a late first row."""
        return bool(self.log.t[0] and fit.reproduces and not self._missed(fit).any())

    def as_logged(self, factors: Array | float) -> Start:
        """In a log whose variables are these multiples of the true ones."""
        return replace(self, stated=self.stated * factors, arrival=self.arrival * factors)

    def is_staggered(self, fit: Fit) -> bool:
        """Whether the first velocity is half a kick from the stated one, as a leapfrog loop logs it."""
        half = _HALF_KICKS.get(fit.hypothesis.scheme.method.name)
        if half is None or self.log.t[0] != 0:
            return False
        state = np.where(np.isnan(self.stated), fit.states[:, 0], self.stated)
        kick = half * fit.step * fit.hypothesis.physics.flow().rate(0.0, state)
        kick[: self.log.positions] = 0
        return replace(self, arrival=self.arrival + kick).admits(fit)

    def _missed(self, fit: Fit) -> Array:
        """The variables that are further from the exact motion than step error before the first row explains."""
        log, lead = fit.log, self.log.t[0]
        allowed = 5 * log.noise[:, 0] + 2 * start_leeway(log, self.arrival)
        if lead or not log.observed.all():
            doubt = 10 * (log.noise.max(axis=1) / log.scale).max() / min(1, log.pace * log.span) ** 0.5
            loose = self._step_error(fit) + doubt * ~log.observed * log.scale
            allowed = allowed + np.where(log.observed & (lead == 0), 0, loose)
        # A fit that misses the log bends what was not logged, so the first rows themselves must agree with it.
        estimates = [self._first(fit), *([] if fit.reproduces else [fit.log.y[:, 0]])]
        return (np.abs(estimates - self.arrival) > allowed).all(axis=0)

    def _step_error(self, fit: Fit) -> Array:
        """The most that an honest loop could be off at the first row: the least of the bounds that hold."""
        log, lead, scheme = fit.log, self.log.t[0], fit.hypothesis.scheme
        is_named = fit.reproduces and scheme is not EXACT
        rates = np.abs(fit.hypothesis.physics.flow().rate(log.t, log.y))
        # A log that is mostly at rest has a slow pace, however briskly it starts.
        pace = np.fmax(log.pace, 2 * (rates[:, 0] / log.scale).max())
        step, swept = fit.step if is_named else log.span, pace * lead
        turn, least = pace * step, 0 if fit.reproduces else 0.01
        drift = turn ** (scheme.order if fit.reproduces and self.is_clear else 1)
        # Methods with the same positions differ by half a kick, but steps of varying length tell them apart.
        half_kick = min(0.5, swept) if is_named and self.is_clear and not log.interval else 0.5
        bound = max(drift, least) * (half_kick + swept) * log.scale
        if log.positions and self.is_clear:
            # Schemes that tie on the positions differ by up to a whole kick.
            by_force = (1.1 + swept) * (step * rates.max(axis=1) + (turn**2 + least) / 2 * log.scale)
            bound[log.positions :] = np.fmin(bound, by_force)[log.positions :]
        if lead and self.is_clear and log.observed.all() and len(log.links) >= 10:
            bound = np.fmin(bound, _drift_at_most(fit, lead))
        return bound

    def _first(self, fit: Fit) -> Array:
        return np.where(
            fit.log.observed & (not (fit.log.is_scattered and fit.reproduces)),
            fit.log.y[:, 0],
            fit.states[:, 0],
        )

    def refutation(self, fits: list[Fit]) -> list[Finding]:
        """For fits that `admits` has ruled out. Those with the same positions differ in their velocities and steps."""
        nearest_first = sorted(
            fits, key=lambda fit: np.nansum(np.abs(self._first(fit) - self.arrival) / self.log.scale)
        )
        accounts = [self.findings(fit, certain=True) for fit in nearest_first]
        return max(accounts, key=lambda findings: any(first.kind == "timing" for first in findings[:1]))

    def findings(self, fit: Fit, certain: bool) -> list[Finding]:
        """`certain` says that `admits` has ruled the stated start out."""
        pin = self.pin(fit.hypothesis) if fit.reproduces else None
        expected = self.arrival if pin is None else pin[: len(self.arrival)]
        offset = np.nan_to_num(self._first(fit) - expected)
        sizes = np.abs(offset) / self.log.usual_rate
        wrong = sizes > 0.05 * sizes.max() if certain else self._missed(fit)
        if not wrong.any():
            return []
        values, shift = self._values(expected, self._first(fit), wrong), self._shift(fit, expected, offset)
        for step in (shift, fit.step, -fit.step) if certain else ():
            if step and self._is_shifted(fit, step):
                return [self._timing(step), values]
        if not shift:
            return [values]
        return (
            [values, self._timing(shift)]
            if self._is_shifted(fit, shift) is False
            else [self._timing(shift), values]
        )

    def _is_shifted(self, fit: Fit, shift: float) -> bool | None:
        """Whether replay from the stated start meets the first row this much after its time. None if it cannot tell."""
        time = self.log.t[0] + shift
        if time < -abs(shift) / 2:
            return False
        is_replayed = (
            fit.reproduces and fit.hypothesis.scheme is not EXACT and not np.isnan(self.stated).any()
        )
        state = self._marched(fit.hypothesis, time) if is_replayed else None
        return None if state is None else _passes_through(fit, state)

    def _shift(self, fit: Fit, expected: Array, offset: Array) -> float:
        """The step, with its sign, by which the first row lies along the motion; or 0 if it does not."""
        log, flow = self.log, fit.hypothesis.physics.flow()
        state = np.where(np.isnan(expected), fit.states[:, 0], expected)
        # A velocity that was not logged depends on the method by half a step's change, so it counts for little.
        known = ~np.isnan(expected) * np.where(log.observed, 1, 0.04) / log.scale
        rate = flow.rate(log.t[0], state + offset / 2) * known
        shift = float(rate @ (offset * known) / (rate @ rate + 1e-300))
        steps = {fit.step, log.span} if fit.hypothesis.scheme is not EXACT else {log.span}
        if fit.hypothesis.scheme is EXACT or fit.hypothesis.scheme.order > 2:
            steps |= set(filter(is_favourite, (log.span / count for count in range(2, 51))))
        step = min(steps, key=lambda step: abs(abs(shift) - step))
        rest = np.linalg.norm(offset * known - shift * rate) / np.linalg.norm(offset * known)
        is_a_step = max(abs(abs(shift) / step - 1), rest) < 0.1 + log.pace * step
        return math.copysign(step, shift) if is_a_step else 0.0

    def _timing(self, shift: float) -> Finding:
        side, logged, timed = ("ahead of", "after", "before") if shift > 0 else ("behind", "before", "after")
        return Finding(
            "timing",
            f"Every row is one step ({step_text(self.setup, abs(shift))}) {side} its time: "
            f"is the state logged {logged} the step, with the time from {timed} it?",
        )

    def _values(self, expected: Array, found: Array, wrong: Array) -> Finding:
        setup, lead, names = self.setup, self.log.t[0], self.setup.model.state
        parts = []
        for index in np.flatnonzero(wrong)[:6]:
            digits = digits_to_tell(found[index], expected[index])
            values = (amount(setup, names[index], value[index], digits) for value in (found, expected))
            parts.append(f"{names[index]} is {{}}, not {{}}".format(*values))
        where = f"At the first row, t = {amount(setup, TIME, lead)}," if lead else "At the start,"
        return Finding("initial-state", f"{where} {'; '.join(parts)}{_hint(expected[wrong], found[wrong])}")


def _hint(expected: Array, found: Array) -> str:
    if len(found) == 2 and np.allclose(found, expected[::-1], rtol=1e-2):
        return ": are they swapped, or the sine and cosine of the launch angle?"
    for factor, hint in (
        (-1, "is a sign wrong"),
        (180 / math.pi, "are degrees taken for radians"),
        (math.pi / 180, "is it converted to radians twice"),
        (3.6, "is km/h taken for m/s"),
    ):
        if np.allclose(found, factor * expected, rtol=1e-2, atol=0):
            return f": {hint}?"
    turned = len(found) == 2 and not np.allclose(found, expected, rtol=1e-2)
    if turned and math.isclose(math.hypot(*found), math.hypot(*expected), rel_tol=1e-3):
        stated, actual = (math.degrees(math.atan2(y, x)) for x, y in (expected, found))
        in_radians = abs(math.remainder(math.degrees(stated) - actual, 360)) < 0.5
        return f": the size is right but the angle is {number_text(actual)}°, not {number_text(stated)}°" + (
            ". Are degrees taken for radians?" if in_radians else "."
        )
    return "."
