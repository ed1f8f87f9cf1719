"""Refuses a run in which a string would push, or a slope would pull."""

from collections.abc import Callable, Sequence

import numpy as np
from sympy import Expr

from mechsym.model.one_sided import undecided
from mechsym.model.setup import Setup
from mechsym.numeric.failures import Breakdown

type Sampler = Callable[[np.ndarray, Sequence[Expr]], np.ndarray]

ROUNDING = 1e-9
_SAMPLES = 4097
"""Besides the steps, which need not resolve a force that only presses on the support."""


def require_along(setup: Setup, steps: np.ndarray, sample: Sampler) -> None:
    """`sample` gives a row of the formulas for each time, from the first of `steps` to the last."""
    limits = undecided(setup)
    if not limits:
        return
    formulas = [*(limit.force for limit in limits), *(limit.scale for limit in limits)]
    times = np.union1d(steps, np.linspace(steps[0], steps[-1], _SAMPLES))
    found = None
    # Each further pass looks only at the interval in which the sign changed.
    for _ in range(3):
        forces, scales = np.hsplit(sample(times, formulas), 2)
        broken = np.argwhere(forces < -ROUNDING * scales)
        if not len(broken):
            break
        row, column = broken[0]
        found = Breakdown(float(times[row]), limits[column].reason)
        times = np.linspace(times[max(row - 1, 0)], times[row], _SAMPLES)
    if found:
        raise found
