"""Whether a log begins where the stated start says it should."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mechsym.model.setup import Setup
from mechsym.notation.printing import number_text
from mechsym.notation.symbols import TIME
from mechsym.validate.finding import Finding, amount, digits_to_tell, step_text
from mechsym.validate.replay.log import Log
from mechsym.validate.replay.physics import Array
from mechsym.validate.replay.schemes import EXACT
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
        lead, log = self.log.t[0], self.log
        if not self.is_known:
            return None
        if lead == 0 or hypothesis.scheme is EXACT:
            return self.arrival if lead == 0 or self.is_clear else None
        steps = lead * hypothesis.count / log.span
        if not (
            log.is_even and self.is_clear and abs(steps - round(steps)) < 1e-6 and 0.5 < steps < _LONGEST_LEAD
        ):
            return None
        state = hypothesis.whole_state(0.0, self.stated[:, None])
        return hypothesis.march()(np.zeros(1), state, np.array([lead / round(steps)]), round(steps))[
            : len(log.y), 0
        ]

    def admits(self, fit: Fit) -> bool:
        """Whether a fit that reproduces the log can also have come from the stated start."""
        pin = self.pin(fit.hypothesis)
        if pin is None:
            return not self._missed(fit).any()
        return begins_with(fit.log, pin) and (
            fit.log.is_precise or shadow(fit.log, fit.hypothesis, fit.states, pin).reproduces
        )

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
            turn = log.pace * (
                fit.step if fit.reproduces and fit.hypothesis.scheme is not EXACT else log.span
            )
            drift = turn ** (fit.hypothesis.scheme.order if fit.reproduces and self.is_clear else 1)
            doubt = 10 * (log.noise.max(axis=1) / log.scale).max() / min(1, log.pace * log.span) ** 0.5
            loose = max(drift, 0 if fit.reproduces else 0.01) * (0.5 + log.pace * lead) + doubt
            allowed = allowed + np.where(log.observed & (lead == 0), 0, loose * log.scale)
        # A fit that misses the log bends what was not logged, so the first rows themselves must agree with it.
        estimates = [self._first(fit), *([] if fit.reproduces else [fit.log.y[:, 0]])]
        return (np.abs(estimates - self.arrival) > allowed).all(axis=0)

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
        return max(accounts, key=lambda findings: any(finding.kind == "timing" for finding in findings))

    def findings(self, fit: Fit, certain: bool) -> list[Finding]:
        """`certain` says that `admits` has ruled the stated start out."""
        pin = self.pin(fit.hypothesis) if fit.reproduces else None
        expected = self.arrival if pin is None else pin
        offset = np.nan_to_num(self._first(fit) - expected)
        sizes = np.abs(offset) / self.log.usual_rate
        wrong = sizes > 0.05 * sizes.max() if certain else self._missed(fit)
        if not wrong.any():
            return []
        return [*self._timing(fit, expected, offset), *self._values(expected, self._first(fit), wrong)]

    def _timing(self, fit: Fit, expected: Array, offset: Array) -> Iterator[Finding]:
        """A state that lies a step along the motion was logged at the wrong point of the loop."""
        log, flow = self.log, fit.hypothesis.physics.flow()
        state = np.where(np.isnan(expected), fit.states[:, 0], expected)
        # A velocity that was not logged depends on the method by half a step's change, so it counts for little.
        known = ~np.isnan(expected) * np.where(log.observed, 1, 0.04) / log.scale
        rate = flow.rate(log.t[0], state + offset / 2) * known
        shift = float(rate @ (offset * known) / (rate @ rate + 1e-300))
        steps = {fit.step, log.span} if fit.hypothesis.scheme is not EXACT else {log.span}
        if fit.hypothesis.scheme is EXACT or fit.hypothesis.scheme.order > 2:
            steps.add(log.span / min(50, max(1, round(log.span / (abs(shift) + 1e-300)))))
        step = min(steps, key=lambda step: abs(abs(shift) - step))
        rest = np.linalg.norm(offset * known - shift * rate) / np.linalg.norm(offset * known)
        if abs(abs(shift) / step - 1) < 0.1 + log.pace * step and rest < 0.1 + log.pace * step:
            how = (
                "after the step, with the time from before it"
                if shift > 0
                else "before the step, with the time from after it"
            )
            yield Finding(
                "timing",
                f"Every row is one step ({step_text(self.setup, step)}) {'ahead of' if shift > 0 else 'behind'} its "
                f"time: is the state logged {how}?",
            )

    def _values(self, expected: Array, found: Array, wrong: Array) -> Iterator[Finding]:
        setup, lead, names = self.setup, self.log.t[0], self.setup.model.state
        parts = []
        for index in np.flatnonzero(wrong)[:6]:
            digits = digits_to_tell(found[index], expected[index])
            values = (amount(setup, names[index], value[index], digits) for value in (found, expected))
            parts.append(f"{names[index]} is {{}}, not {{}}".format(*values))
        where = f"At the first row, t = {amount(setup, TIME, lead)}," if lead else "At the start,"
        yield Finding("initial-state", f"{where} {'; '.join(parts)}{_hint(expected[wrong], found[wrong])}")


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
