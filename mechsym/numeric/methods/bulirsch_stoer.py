"""The default: cross the step with several numbers of sub-steps, and extrapolate to infinitely many.

The sub-steps are time-symmetric, so each further crossing gains two orders. They are Gragg's smoothed
midpoint steps, for order 12; or Verlet steps, for order 14 at less cost, if no force depends on velocity.
The crossings are independent and taken side by side, which keeps a processor busier than Runge-Kutta
stages can. They sum changes rather than states, because extrapolation magnifies rounding.
"""

import math
from collections.abc import Callable

import numpy as np

from mechsym.numeric.methods.method import Array, Flow, Method, Number

type Crossings = dict[int, Array]
"""The change of state over the step, by number of sub-steps."""


def _midpoint_crossings(flow: Flow, t: Number, y: Array, h: Number) -> Crossings:
    slope = flow.rate(t, y)
    changes = {n: (0 * slope, h / n * slope) for n in (12, 10, 8, 6, 4, 2)}
    crossings = {}
    for i in range(1, 13):
        for n, (before, now) in changes.items():
            if i < n:
                changes[n] = now, before + h * 2 / n * flow.rate(t + h * (i / n), y + now)
            elif i == n:
                crossings[n] = (before + now + h / n * flow.rate(t + h, y + now)) / 2
    return crossings


def _verlet_crossings(flow: Flow, t: Number, y: Array, h: Number) -> Crossings:
    q, v = y[: flow.positions], y[flow.positions :]
    a = flow.acceleration(t, q, v)
    changes = {n: (0 * a, h / (2 * n) * a) for n in (7, 6, 5, 4, 3, 2, 1)}
    for i in range(1, 8):
        for n, (dq, dv) in changes.items():
            if i <= n:
                dq = dq + h / n * (v + dv)
                kick = h / n if i < n else h / (2 * n)
                changes[n] = dq, dv + kick * flow.acceleration(t + h * (i / n), q + dq, v)
    return {n: np.concatenate(changes[n]) for n in sorted(changes)}


def _correction(crossings: Crossings, counts: list[int]) -> Array:
    """From the finest crossing to the value at 1/n² = 0 of the polynomial through those in `counts`."""
    *coarser, finest = counts
    total = 0 * crossings[finest]
    for n in coarser:
        denominator = math.prod(n * n - m * m for m in counts if m != n)
        total = total + (crossings[n] - crossings[finest]) * n ** (2 * len(coarser)) / denominator
    return total


def _extrapolated(flow: Flow, t: Number, y: Array, h: Number) -> tuple[Array, Array]:
    """The new state, and how far it is from what all but the coarsest crossing would give."""
    crossings = (_verlet_crossings if flow.is_positional else _midpoint_crossings)(flow, t, y, h)
    counts = list(crossings)
    correction = _correction(crossings, counts)
    return y + (crossings[counts[-1]] + correction), correction - _correction(crossings, counts[1:])


def update(flow: Flow, t: Number, y: Array, h: Number) -> Array:
    return _extrapolated(flow, t, y, h)[0]


def estimate(
    flow: Flow, t: Number, y: Array, h: Number, square_norm: Callable[[Array], Number]
) -> tuple[Array, Number]:
    new, error = _extrapolated(flow, t, y, h)
    return new, square_norm(error)


METHOD = Method(
    "bulirsch-stoer",
    12,
    "sub-steps extrapolated to zero length, with the step chosen to meet a tolerance",
    update,
    estimate=estimate,
    estimate_order=12,
    aliases=("extrapolation",),
)
