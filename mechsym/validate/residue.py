"""The size and character of what is left when nothing reproduces a log, as with an adaptive solver's."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mechsym.validate.log import Log
from mechsym.validate.shadow import Fit, shadow


def _with_slack(log: Log, fraction: float, in_positions: float = 1.0) -> Log:
    share = np.where(np.arange(len(log.y)) < log.positions, in_positions if log.observed.all() else 1e-3, 1.0)
    return replace(log, slack=fraction * share * log.usual_rate)


def _needed_slack(fit: Fit, in_positions: float = 1.0) -> float:
    """The least error in the rates, as a fraction of them, that would let the fit reproduce the log."""
    low, high = -13.0, 3.0
    for _ in range(7):
        middle = (low + high) / 2
        enough = shadow(_with_slack(fit.log, 10**middle, in_positions), fit.hypothesis, fit.states).reproduces
        low, high = (low, middle) if enough else (middle, high)
    return 10**high


@dataclass(frozen=True)
class Residue:
    fit: Fit
    """The nearest that the stated physics comes."""

    @cached_property
    def size(self) -> float:
        return _needed_slack(self.fit)

    @cached_property
    def is_in_the_force(self) -> bool:
        """Whether the positions follow from the logged velocities far better than those do from the force.

        A solver's own error spoils both alike.
        """
        log = self.fit.log
        if not (log.positions and log.observed.all()):
            return False
        rounding = float((log.noise.mean(axis=1) / log.scale).max()) / min(1, log.pace * log.span)
        share = max(0.02, log.pace * log.span / 2)
        return (
            share < 0.2 and rounding < share * self.size and _needed_slack(self.fit, share) < 1.4 * self.size
        )

    def share_left_by(self, edited: Fit) -> float:
        """The fraction of the residue, in root mean square, that an edit leaves."""
        log = _with_slack(self.fit.log, self.size / 3)
        before, after = (
            np.linalg.norm(shadow(log, fit.hypothesis, fit.states).residual[len(log.y) :])
            for fit in (self.fit, edited)
        )
        return float(after / before) if 0 < before < math.inf else 0.0
