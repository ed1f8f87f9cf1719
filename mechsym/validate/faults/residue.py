"""The size and character of what is left when nothing reproduces a log, as with an adaptive solver's."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mechsym.validate.replay.log import Log
from mechsym.validate.replay.physics import Array
from mechsym.validate.replay.schemes import EXACT, engine_schemes
from mechsym.validate.replay.search import Trials
from mechsym.validate.replay.shadow import Fit, Hypothesis, shadow


def _with_slack(log: Log, fraction: float) -> Log:
    """Velocities that were not logged are whatever the positions make them, so those get no slack."""
    share = np.where(np.arange(len(log.y)) < log.positions, 1.0 if log.observed.all() else 1e-4, 1.0)
    return replace(log, slack=fraction * share * log.usual_rate)


def row_by_row(log: Log, hypothesis: Hypothesis) -> Fit:
    """With so much slack that each link answers for itself."""
    return shadow(_with_slack(log, 1.0), hypothesis)


def _size(values: Array) -> float:
    return math.sqrt(np.square(values).mean())


@dataclass(frozen=True)
class Residue:
    trials: Trials

    @property
    def fit(self) -> Fit:
        """The nearest that the stated physics comes."""
        return self.trials.best

    @cached_property
    def size(self) -> float:
        """The least error in the rates, as a fraction of them, that would let the fit reproduce the log."""
        low, high = -13.0, 3.0
        for _ in range(7):
            middle = (low + high) / 2
            fit = shadow(_with_slack(self.fit.log, 10**middle), self.fit.hypothesis, self.fit.states)
            low, high = (low, middle) if fit.reproduces else (middle, high)
        return 10**high

    @cached_property
    def local(self) -> Fit:
        return row_by_row(self.fit.log, self.fit.hypothesis)

    @cached_property
    def _slip(self) -> float:
        """How badly the positions follow from the logged velocities, against how badly those do from the force.

        A method's own error spoils both alike, and a wrong force only the second. NaN if the log does not tell.
        """
        log, model = self.fit.log, self.fit.hypothesis.physics.model
        if not (model.is_second_order and log.observed.all() and self.local.misfit < math.inf):
            return math.nan
        slips, kicks = np.split(self.local.defects, 2)
        carried = kicks * log.spans
        share = np.clip((slips * carried).sum() / (np.square(carried).sum() + 1e-300), 0, 1)
        stands_out = _size(kicks) > 4 * (log.noise.mean(axis=1) + log.leeway)[log.positions :].max()
        return self._fastest_rate * _size(slips - share * carried) / _size(kicks) if stands_out else math.nan

    @property
    def is_in_the_force(self) -> bool:
        return self._slip < (0.02 if self.may_be_adaptive else 0.08)

    @property
    def may_be_adaptive(self) -> bool:
        """An adaptive solver's error is ragged, and no fixed step accounts for most of it.

        Frames of varying length between the rows look the same.
        """
        is_fixed = self.fit.log.is_even and self.fit.misfit < 0.3 * self.trials.exact.misfit
        return not (self.is_smooth or is_fixed)

    @property
    def is_near_a_method(self) -> bool:
        return self.fit.misfit < 0.1 * self.trials.exact.misfit and self.size < 1e-3

    @property
    def is_an_unlisted_method(self) -> bool:
        """A listed method has nearly all of its error, or the positions have their full share of it."""
        return (self.is_near_a_method or (self.is_smooth and self._slip > 0.7)) and self.is_within_step_error

    @property
    def steady_size(self) -> float:
        """The error in the force, as a fraction of it, over a radian of the motion: a solver's mostly cancels."""
        log = self.fit.log
        fit = shadow(_with_slack(log, self.size), self.fit.hypothesis, self.fit.states)
        width = int(np.clip(1 / (log.pace * log.span), 1, len(log.links) / 8 + 1))
        totals = np.cumsum(fit.defects / log.usual_rate[:, None], axis=1)[log.positions :]
        return max(map(_size, totals[:, width:] - totals[:, :-width])) / (width * log.span)

    @property
    def is_within_step_error(self) -> bool:
        """Whether a variant of the nearest method that we do not list could be this far from it."""
        log, hypothesis = self.fit.log, self.fit.hypothesis
        turn = log.pace * self.fit.step if hypothesis.scheme is not EXACT else log.pace * log.span
        if hypothesis.scheme.order > 1:
            return self.size < turn**2 / 3
        # One coordinate under a force of position alone leaves Euler's method no room for variants.
        return self.size < turn / 3 and bool(log.positions > 1 or engine_schemes(hypothesis.physics.model))

    @property
    def _fastest_rate(self) -> float:
        """That of the quickest mode, which in a stiff system does not show in the motion."""
        log, flow = self.fit.log, self.fit.hypothesis.physics.flow()
        rows = log.links[:: max(1, len(log.links) // 10)]
        t, y = log.t[rows], log.y[:, rows]
        slopes = [
            (flow.rate(t, y + nudge[:, None]) - flow.rate(t, y)) / nudge.sum()
            for nudge in np.diag(1e-6 * log.scale)
        ]
        return max(log.pace, float(np.median(np.abs(np.linalg.eigvals(np.nan_to_num(slopes).T)).max(axis=1))))

    @cached_property
    def is_smooth(self) -> bool:
        """An adaptive solver's error breaks at each of its steps. That of a force, or of a fixed step, does not."""
        log = self.fit.log
        # The links at the ends of a stretch are left out: an unlogged velocity absorbs their error.
        inner = log.links[12:] - log.links[:-12] == 12
        if inner.sum() <= 6:
            return False
        slips, kicks = np.split(self.local.defects, [log.positions])
        if log.positions and _size(kicks) * log.span < 1e-6 * _size(slips):
            kicks = slips  # The velocities are exact, so only the positions have an error to judge.
        sixth, eighth = (np.diff(kicks, 12 - 2 * cut)[:, cut:-cut][:, inner] for cut in (3, 2))
        has_spikes = np.median(np.linalg.norm(sixth, axis=0)) < 0.01 * _size(sixth)
        is_faint = _size(sixth) < (1e-3 if has_spikes else 0.1) * _size(kicks)
        # A break, like noise, grows at least 3.4 times with two more differences.
        return is_faint or _size(eighth) < 3 * _size(sixth)

    def share_left_by(self, edited: Fit) -> float:
        """The fraction of the residue, in root mean square, that an edit leaves."""
        log = _with_slack(self.fit.log, self.size / 3)
        before, after = (
            np.linalg.norm(shadow(log, fit.hypothesis, fit.states).residual[len(log.y) :])
            for fit in (self.fit, edited)
        )
        return float(after / before) if 0 < before < math.inf else 0.0
