"""The size and character of what is left when nothing reproduces a log, as with an adaptive solver's."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mechsym.validate.replay.log import Log
from mechsym.validate.replay.physics import Array
from mechsym.validate.replay.schemes import EXACT, engine_schemes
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
    fit: Fit
    """The nearest that the stated physics comes."""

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
    def is_in_the_force(self) -> bool:
        """Whether the positions follow from the logged velocities far better than those do from the force.

        A solver's own error spoils both alike.
        """
        log, model = self.fit.log, self.fit.hypothesis.physics.model
        if not (model.is_second_order and log.observed.all() and self.local.misfit < math.inf):
            return False
        slips, kicks = np.split(self.local.defects, 2)
        carried = kicks * log.spans
        share = np.clip((slips * carried).sum() / (np.square(carried).sum() + 1e-300), 0, 1)
        stands_out = _size(kicks) > 4 * (log.noise.mean(axis=1) + log.leeway)[log.positions :].max()
        return bool(stands_out and self._fastest_rate * _size(slips - share * carried) < 0.08 * _size(kicks))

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
        kicks = self.local.defects[log.positions :]
        sixth, eighth = (_size(np.diff(kicks, 12 - 2 * cut)[:, cut:-cut][:, inner]) for cut in (3, 2))
        # A break, like noise, grows at least 3.4 times with two more differences.
        return sixth < 0.04 * _size(kicks) or eighth < 3 * sixth

    def share_left_by(self, edited: Fit) -> float:
        """The fraction of the residue, in root mean square, that an edit leaves."""
        log = _with_slack(self.fit.log, self.size / 3)
        before, after = (
            np.linalg.norm(shadow(log, fit.hypothesis, fit.states).residual[len(log.y) :])
            for fit in (self.fit, edited)
        )
        return float(after / before) if 0 < before < math.inf else 0.0
