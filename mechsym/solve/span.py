"""How much of a closed form is worth showing."""

import numpy as np
import sympy
from sympy import Expr

from mechsym.notation.symbols import TIME
from mechsym.solve.course import Course
from mechsym.solve.events.search import time_scales
from mechsym.solve.joined import JoinedCase
from mechsym.solve.moments import Stretch
from mechsym.solve.numbers import Numbers

_PERIODS = 2
_SLOWEST_SCALES = 5
_FASTEST_SCALES = 100
_STAGES = 10


def worth_showing(course: Course) -> float:
    """A couple of periods, a flight, a few decay times, or the first several phases."""
    setup, case = course.setup, course.only
    if isinstance(case, JoinedCase):
        case.values(setup.model.state, np.zeros(1))
        stages = case.itinerary.stages[:_STAGES]
        last = stages[-1]
        if last.ends.is_finite:
            repeats = case.itinerary.repeats_from is not None
            return float(last.ends) * (_PERIODS if repeats else 1 if last.pattern.final else 0.95)
        if hops := last.pattern.hops:
            return float(last.begins + _STAGES * last.numbers.rounded(hops.duration))
        is_at_rest = not any(formula.has(TIME) for formula in last.pattern.stretch.state.values())
        own = _of_stretch(last.pattern.stretch, last.numbers)
        return float(last.begins) + (float(last.begins) * (0.2 if is_at_rest else 1.2) or own)
    stretch = Stretch(case.motion, setup.model)
    numbers = Numbers(setup.values, stretch.constants)
    setup.require("A span of time", *numbers.lacking(sympy.Tuple(*stretch.state.values())), TIME)
    return _of_stretch(stretch, numbers)


def _of_stretch(stretch: Stretch, numbers: Numbers) -> float:
    motion = stretch.motion
    last = 0.95 * float(numbers.rounded(motion.ends)) if motion.ends is not None else np.inf
    if motion.period and (period := numbers(motion.period.formula)):
        return min(_PERIODS * float(period), last)
    if scales := time_scales(sympy.Tuple(*stretch.state.values()), numbers):
        return min(_SLOWEST_SCALES * max(scales), _FASTEST_SCALES * min(scales), last)
    roots = np.concatenate([_roots(formula, numbers) for formula in stretch.state.values()])
    ahead = roots.real[(roots.real > 0) & (roots.imag == 0)]
    return min(float(ahead.max() if ahead.size else 2 * abs(roots).max(initial=0)) or 1.0, last)


def _roots(formula: Expr, numbers: Numbers) -> np.ndarray:
    polynomial = formula.as_poly(TIME)
    return np.roots(numbers.array(polynomial.all_coeffs()) if polynomial else [])
