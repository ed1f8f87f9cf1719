"""Guards, watched by shortening steps.

Over a trial step a guard is modelled by the cubic through its values and slopes at both ends. If that may
reach zero, the step is refused and a shorter one is aimed at the root or the turning point. So a run lands
on its event with the full accuracy of the method, and nothing inside a step is passed over.
"""

import math
import operator
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from sympy import Expr

from mechsym.numeric.dynamics import Dynamics
from mechsym.numeric.graph import (
    EPSILON,
    Number,
    Routine,
    apply,
    is_finite,
    largest,
    negation,
    sign,
    smallest,
    sqrt,
    where,
)
from mechsym.numeric.hazards import PROBE
from mechsym.numeric.sensitivity import derivatives, spreads

AT_LAUNCH = 64 * EPSILON
"""A run that goes on from an event starts within this part of the time from it."""
_EDGE = 1000
"""How near, in instants, a step comes to the edge of a guard's domain before it crosses."""
_BAND = 20
"""Within this many tolerances of zero, a guard cannot be told from zero."""


class Reading(NamedTuple):
    """A guard at one moment, with the rounding and the integration error of its value and slope."""

    value: Number
    slope: Number
    noise: Number
    slope_noise: Number
    band: Number
    slope_band: Number


class Watch(NamedTuple):
    """What a run remembers of a guard."""

    value: Number
    slope: Number
    noise: Number
    slope_noise: Number
    side: Number
    """The sign that the guard has while the run lasts; 0 until it has left zero, if either will do."""
    floor: Number
    """Its start value if that was below zero, until it has risen above."""
    highest: Number
    """Once it has been clear of zero, coming back counts as a touch."""


class Verdict(NamedTuple):
    fires: Number
    """Whether the event is at the start of the trial step."""
    touches: Number
    fraction: Number
    """How much of the step to try instead; infinite if the guard has no objection."""


class Reader:
    """Reads all the guards of a run."""

    def __init__(self, dynamics: Dynamics, guards: Sequence[Expr], tolerance: Number) -> None:
        self._dynamics, self._guards, self._tolerance = dynamics, guards, tolerance
        self._readings = Routine(dynamics.graph, 1 + 2 * dynamics.size, self._read)

    def __call__(self, t: Number, y: np.ndarray, peaks: np.ndarray) -> list[Reading]:
        return [Reading(*row) for row in self._readings([t, *y, *peaks]).reshape(-1, len(Reading._fields))]

    def _read(self, inputs: np.ndarray) -> list[Number]:
        if not self._guards:
            return []
        t, (y, peaks) = inputs[0], np.split(inputs[1:], 2)
        values = self._dynamics.formulas(self._guards, t, y)
        rates = {t: 1.0, **dict(zip(y, self._dynamics.open_rate(t, y), strict=True))}
        both = [*values, *derivatives(values, rates)]
        noises = [4 * EPSILON * size for size in spreads(both, {})]
        bands = [_BAND * self._tolerance * size for size in spreads(both, dict(zip(y, peaks, strict=True)))]
        columns = np.array([both, noises, bands], dtype=object).reshape(len(Reading._fields), -1)
        columns[1:] = [[where(is_finite(x), x, 0.0) for x in column] for column in columns[1:]]
        return list(columns.T.flat)


def cubic(start: Number, first: Number, last: Number, change: Number, x: Number) -> Number:
    """At x, the cubic on [0, 1] with the given start, end slopes and change."""
    return start + x * (first + x * ((3 * change - 2 * first - last) + x * (first + last - 2 * change)))


def _cubic_slope(first: Number, last: Number, change: Number, x: Number) -> Number:
    return first + x * (2 * (3 * change - 2 * first - last) + 3 * x * (first + last - 2 * change))


def first_watch(reading: Reading, t: Number, side: Number) -> Watch:
    side = _chosen_side(side, reading, reading.noise + where(t > 0, AT_LAUNCH * t * abs(reading.slope), 0.0))
    value = side * reading.value
    return Watch(*reading[:4], side, smallest(value, 0.0), value)


def next_watch(watch: Watch, reading: Reading) -> Watch:
    side = _chosen_side(watch.side, reading, reading.band)
    value = side * reading.value

    return Watch(*reading[:4], side, where(value > 0, 0.0, watch.floor), largest(watch.highest, value))


def passed(watch: Watch, verdict: Verdict) -> Watch:
    """The watch after an event that is let go by."""
    side = where(verdict.touches, watch.side, -watch.side)
    return watch._replace(side=side, floor=smallest(side * watch.value, 0.0), highest=0.0)


def _chosen_side(side: Number, reading: Reading, margin: Number) -> Number:
    heading = where(abs(reading.slope) > reading.slope_band, sign(reading.slope), 0.0)
    return where(
        apply("eq", side, 0.0), where(abs(reading.value) > margin, sign(reading.value), heading), side
    )


def is_imminent(watch: Watch, within: Number) -> Number:
    """Whether the guard is due to reach zero in so short a time. The motion may not exist beyond it."""
    height, fall = watch.side * watch.value, -watch.side * watch.slope * within
    return (watch.highest > 0) & (abs(height) + watch.noise < fall)


def judge(watch: Watch, end: Reading, inside: Number, h: Number, instant: Number) -> Verdict:
    """What a guard says to a trial step. `instant` is the shortest time that can be told from none."""
    side, band = watch.side, end.band
    height = side * watch.value - watch.floor
    at_zero = height <= watch.noise
    start = where(at_zero, 0.0, height)
    first, last = h * side * watch.slope, h * side * end.slope
    steep, rounding = h * end.slope_band, h * (watch.slope_noise + end.slope_noise)

    # A hop too low to show in the guard's value still shows in its slopes.
    measured, integrated = side * (end.value - watch.value), (first + last) / 2
    by_slopes = at_zero & (abs(measured - integrated) <= watch.noise + end.noise)
    change = where(by_slopes, integrated, measured)
    finish = where(height < 0, height, start) + change
    noise = where(by_slopes, rounding, watch.noise + end.noise) + 4 * EPSILON * abs(first)

    mismatch = abs(side * (inside - watch.value) - cubic(0.0, first, last, change, PROBE))
    doubt = 8 * largest(mismatch - band, 0.0)
    lowest = smallest(start + first / 3, finish - last / 3, finish) - doubt
    grazing = (last > first) & (last * last <= 2 * (last - first) * (finish + band))
    crosses = (finish < -noise) & ((finish < -band) | ((last < -steep) & negation(grazing)))
    turn = _turning_point(first, last, change)
    dips = (first < -steep) & (last > steep) & (lowest <= 4 * band) & (turn > 1e-10)

    # From rest on zero, close in before firing: the guard may rise a little first.
    rising = first > h * watch.slope_noise + 1e-100
    sinking = at_zero & negation(rising)
    fraction = where(crosses, where(sinking, 0.25, _root(start, first, last, change)), where(dips, turn, 0.5))
    fraction = where(10 * doubt > abs(first) + abs(last) + abs(change), 0.3, fraction)
    objects = crosses | dips | (lowest < -band)
    cornered = (fraction * h <= instant) & negation(at_zero & rising)

    returned = (watch.highest > 8 * band) & (height <= 4 * band)
    sinks = crosses & sinking & ((first < -steep) | (finish > -1e4 * band))
    touches = returned & (last > largest(4 * steep, band)) & (first >= -1e-10 * last - steep)
    fires = sinks | touches | (objects & cornered & (crosses | returned))
    return Verdict(fires, touches, where(objects & negation(cornered), fraction, math.inf))


def judge_near_breaks(watch: Watch, end: Reading, inside: Number, h: Number, instant: Number) -> Verdict:
    """For a guard that may lack a value. A step closes in on the edge of its domain, lest it pass a root there."""
    verdict = judge(watch, end, inside, h, instant)
    defined = [is_finite(value) for value in (watch.value, inside, end.value)]
    on_an_edge = reduce(operator.or_, defined) & negation(reduce(operator.and_, defined))
    is_far = h > _EDGE * instant
    ends_at_zero = (watch.highest > 0) & is_a_root(watch)
    begins_beyond = negation(defined[0]) & (watch.side * end.value < 0)
    at_the_edge = on_an_edge & negation(is_far) & (ends_at_zero | begins_beyond)
    fires = at_the_edge | (negation(on_an_edge) & verdict.fires)
    fraction = where(on_an_edge, where(is_far, 0.5, math.inf), verdict.fraction)
    return Verdict(fires, verdict.touches & negation(on_an_edge), fraction)


def is_a_root(watch: Watch) -> Number:
    """Whether a change of sign passes through zero, and not through a pole or a jump."""
    return abs(watch.value) < where(watch.highest > 0, 1e-4 * watch.highest, 1e4 * watch.noise + 1e-300)


def _falling_root(a: Number, b: Number, c: Number) -> Number:
    """The root at which a + b x + c x² falls through zero, without cancellation."""
    width = sqrt(largest(b * b - 4 * a * c, 0.0))
    return where(b > 0, apply("div", b + width, -2 * c), apply("div", 2 * a, width - b))


def _root(start: Number, first: Number, last: Number, change: Number) -> Number:
    """From the parabola through both ends, then one Newton step on the cubic."""
    rough = _falling_root(start, first, change - first)
    better = rough - cubic(start, first, last, change, rough) / _cubic_slope(first, last, change, rough)
    trusted = (better > rough / 2) & (better < smallest(2 * rough, 1.0))
    return smallest(where(trusted, better, rough), 1 - 4 * EPSILON)


def _turning_point(first: Number, last: Number, change: Number) -> Number:
    turn = _falling_root(-first, 2 * (2 * first + last - 3 * change), 3 * (2 * change - first - last))
    return smallest(turn, 1 - 1e-11)
