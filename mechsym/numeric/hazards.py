"""What a step's error estimate cannot see: a narrow bump, a guard's swing, a direction that flips, a lost pole."""

import operator
from collections.abc import Iterable, Sequence
from functools import reduce

import sympy
from sympy import Basic, Expr

from mechsym.model.model import Model
from mechsym.model.traversal import subexpressions
from mechsym.numeric.graph import EPSILON, Number, ancestry, largest, smallest, varies
from mechsym.numeric.sensitivity import spreads

PROBE = 0.382
"""Where in a step its ends are checked against its inside: a fraction that no period is likely to divide."""
NUDGE = 1e-3
"""The part of a step over which the trend of a speed is measured."""
_MOST_SPIKES = 50
_SUDDEN = (sympy.tanh, sympy.cosh, sympy.sech, sympy.erf, sympy.erfc)


def bumps(model: Model, formulas: Iterable[Basic]) -> list[Expr]:
    """Exponents u such that the formulas have a feature like exp(u), which may be invisible from a distance."""
    found = set()
    for part in subexpressions(*formulas):
        if isinstance(part, (sympy.exp, *_SUDDEN)) and part.free_symbols & model.variables:
            u = part.args[0]
            if isinstance(part, _SUDDEN):
                found.add(-(u**2))
            elif any(
                u.diff(name).free_symbols & model.variables for name in u.free_symbols & model.variables
            ):
                found.add(u)
    return sorted(found, key=sympy.default_sort_key)


def leaps_a_bump(first: Sequence[Number], inside: Sequence[Number], last: Sequence[Number]) -> Number:
    """Given the exponents at a step's start, its probe and its end: whether one rises steeply within it."""
    leaps = False
    for a, middle, b in zip(first, inside, last, strict=True):
        bulge = middle - (a + PROBE * (b - a))
        leaps = leaps | ((bulge > 1) & (largest(a, b) + 2 * bulge > -40))
    return leaps


def spikes(model: Model) -> list[Expr]:
    """The bases of steep inverse powers, whose tails are too faint to warn a step of them."""
    powers = (
        part for part in subexpressions(*model.force) if part.is_Pow and part.base.has(*model.positions)
    )
    steep = {power.base for power in powers if power.base.is_Add and power.exp.is_number and power.exp <= -2}
    return sorted(steep, key=sympy.default_sort_key)[:_MOST_SPIKES]


def leaps_a_spike(first: Sequence[Number], inside: Sequence[Number], last: Sequence[Number]) -> Number:
    """Whether the parabola through a base's three values dips far below both ends."""
    leaps = False
    for a, middle, b in zip(first, inside, last, strict=True):
        curvature = (a + PROBE * (b - a) - middle) / (PROBE * (1 - PROBE))
        fall = curvature - (b - a)
        dips = (abs(b - a) < curvature) & (4 * curvature * (a - smallest(a, b) / 4) < fall * fall)
        leaps = leaps | (dips & (smallest(a, b) > 0))
    return leaps


def phase_angles(model: Model, guards: Iterable[Basic]) -> list[Expr]:
    waves = (part for part in subexpressions(*guards) if isinstance(part, sympy.sin | sympy.cos | sympy.tan))
    return sorted({w.args[0] for w in waves if w.free_symbols & model.variables}, key=sympy.default_sort_key)


def skips_a_swing(first: Sequence[Number], last: Sequence[Number]) -> Number:
    """A guard is seen at three points of a step, which whole swings between them could fool."""
    return reduce(operator.or_, (abs(b - a) > 3 for a, b in zip(first, last, strict=True)), False)


def overruns_a_stop(squares: Sequence[Number], nudged: Sequence[Number]) -> Number:
    """Whether a speed that gives a force its direction would reach zero within the step.

    There the force flips back and forth, and the stages of a step can agree on a wrong mean.
    """
    stops = (later < now * (1 - NUDGE) ** 2 for now, later in zip(squares, nudged, strict=True))
    return reduce(operator.or_, stops, False)


def is_on_a_pole(rates: Sequence[Number]) -> Number:
    """Whether the rates divide by something that has all but cancelled to zero."""
    divisors = [node.args[-1] for node in ancestry(rates, varies) if node.op in ("div", "rsqrt")]
    divisors = list(filter(varies, divisors))
    lost = (abs(x) < 1e4 * EPSILON * size for x, size in zip(divisors, spreads(divisors, {}), strict=True))
    return reduce(operator.or_, lost, False)
