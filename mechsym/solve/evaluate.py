"""Numbers from closed forms, to 1e-12, in whatever shape the formula is written.

Doubles come first, with a running bound on their error. The times at which that bound is too large are
worked out again in higher precision: one by one if they are few, and else through Chebyshev interpolants.
"""

import math
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence

import mpmath
import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike
from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef

from mechsym.errors import MechsymError
from mechsym.model.model import subexpressions
from mechsym.model.result import Definitions
from mechsym.model.setup import Setup
from mechsym.notation.printing import text
from mechsym.notation.special.precise import Number, Precise, real_part
from mechsym.notation.symbols import TIME
from mechsym.solve.kernels import EPSILON
from mechsym.solve.rounded import Operation, Pass, Planner

TOLERANCE = 5e-13
_NEGLIGIBLE = 1e-280
_CHUNK = 16384
_DEGREE = 24
_FEW = 2 * _DEGREE


def value(expr: Expr, definitions: Definitions, setup: Setup) -> float:
    """A formula without t, correctly rounded."""
    meanings = _meanings([expr], definitions, setup, frozenset())
    number = float(real_part(Precise(meanings, expr).value(expr)))
    if math.isnan(number):
        raise MechsymError(f"{_brief(expr)} is not a real number for these values. Check its conditions.")
    return number


def evaluator(
    formulas: Iterable[Expr], definitions: Definitions, setup: Setup, strict: bool = True
) -> Callable[[ArrayLike], list[np.ndarray]]:
    """A function from times to one array for each formula.

    Where a formula is not real it raises, or gives nan if not `strict`.
    """
    formulas = tuple(formulas)
    meanings = _meanings(formulas, definitions, setup, frozenset({TIME}))
    precise = Precise(meanings, *formulas)
    planner = Planner((TIME,), meanings, precise)
    curves = [_Curve(formula, planner.plan(formula), precise, strict) for formula in formulas]

    def evaluate(times: ArrayLike) -> list[np.ndarray]:
        flat = np.asarray(times, float).ravel()
        if not np.isfinite(flat).all():
            raise MechsymError("Times must be finite numbers. For the long run, ask for the limit t -> oo.")
        with np.errstate(all="ignore"):
            rough = _rough([curve.operation for curve in curves], flat)
            return [
                curve.mended(flat, *pair).reshape(np.shape(times))
                for curve, pair in zip(curves, rough, strict=True)
            ]

    return evaluate


def vectorised(
    formulas: Iterable[Expr], definitions: Definitions, arguments: Sequence[Symbol]
) -> Callable[..., list[np.ndarray]]:
    """A function from one array for each argument, which broadcast, to one for each formula.

    It gives nan where a formula is not real. Every symbol must be an argument or be defined.
    """
    formulas, meanings = tuple(formulas), dict(definitions)
    precise = Precise(meanings, *formulas)
    operations = list(map(Planner(tuple(arguments), meanings, precise).plan, formulas))

    def evaluate(*arrays: ArrayLike) -> list[np.ndarray]:
        shape = np.broadcast_shapes(*map(np.shape, arrays))
        inputs = np.empty((len(arrays), math.prod(shape)))
        for row, array in zip(inputs, arrays, strict=True):
            row[:] = np.broadcast_to(array, shape).ravel()
        with np.errstate(all="ignore"):
            rough = _rough(operations, inputs)
            for formula, (values, errors) in zip(formulas, rough, strict=True):
                for index in (i for i in _doubtful(values, errors) if np.isfinite(inputs[:, i]).all()):
                    at = dict(zip(arguments, map(mpmath.mpf, inputs[:, index]), strict=True))
                    values[index] = real_part(precise.value(formula, at=at))
        return [values.reshape(shape) for values, _ in rough]

    return evaluate


def _meanings(
    formulas: Iterable[Expr], definitions: Definitions, setup: Setup, free: frozenset[Symbol]
) -> Mapping[Symbol, Expr]:
    """What each symbol stands for; a refusal if one of those needed stands for nothing."""
    needed = {name for formula in formulas for name in formula.free_symbols}
    used = list(formulas)
    for name, meaning in reversed(definitions):
        if name in needed:
            needed = (needed - {name}) | meaning.free_symbols
            used.append(meaning)
    absent = needed - free - setup.values.keys()
    if absent:
        setup.require("A number", *absent)
    unknown = sorted(map(str, absent | {p for p in subexpressions(*used) if isinstance(p, AppliedUndef)}))
    if unknown:
        raise MechsymError(f"A number needs a value for {', '.join(unknown)}, which the formula depends on.")
    return {**setup.values, **dict(definitions)}


def _brief(formula: Expr) -> str:
    return textwrap.shorten(text(formula), 120, placeholder="…")


def _rough(operations: list[Operation], inputs: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Values and error bounds, in chunks that stay in the processor's cache."""
    rows = np.atleast_2d(inputs)
    results = [(np.empty(rows.shape[1]), np.empty(rows.shape[1])) for _ in operations]
    for first in range(0, rows.shape[1], _CHUNK):
        chunk = slice(first, first + _CHUNK)
        run = Pass(rows[:, chunk])
        for operation, (values, errors) in zip(operations, results, strict=True):
            values[chunk], errors[chunk] = run[operation]
    return results


def _doubtful(values: np.ndarray, errors: np.ndarray) -> np.ndarray:
    return np.flatnonzero(~(errors - TOLERANCE * abs(values) <= _NEGLIGIBLE))


class _Curve:
    """One formula, and the means to put right what doubles got wrong."""

    def __init__(self, formula: Expr, operation: Operation, precise: Precise, strict: bool) -> None:
        self.operation = operation
        self._formula, self._precise, self._strict = formula, precise, strict
        self._at_start: float | None = None

    def mended(self, times: np.ndarray, values: np.ndarray, errors: np.ndarray) -> np.ndarray:
        doubtful = _doubtful(values, errors)
        if doubtful.size:
            doubtful = doubtful[~self._at_a_crossing(times[doubtful], errors[doubtful])]
        if doubtful.size > 20 * _FEW:
            doubtful = doubtful[~self._as_sure_as_time(times[doubtful], values[doubtful], errors[doubtful])]
        if doubtful.size:
            distinct, places = np.unique(times[doubtful], return_inverse=True)
            values[doubtful] = self._exactly(distinct)[places]
        return values

    def _at_a_crossing(self, times: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """Where a curve passes through zero, its error is measured against its size on either side."""
        [(near, near_errors)] = _rough([self.operation], np.concatenate([times * 0.97, times * 1.03]))
        return errors <= TOLERANCE * (abs(near) - near_errors).reshape(2, -1).min(axis=0)

    def _as_sure_as_time(self, times: np.ndarray, values: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """Whether the last digits of t itself move the value as far as its error does."""
        [(later, later_errors)] = _rough([self.operation], times * (1 + 2.0**-30))
        return errors + later_errors <= abs(later - values) * 2.0**-14

    def _at(self, time: Number) -> float:
        if time == 0 and self._at_start is not None:
            return self._at_start
        found = float(real_part(self._precise.value(self._formula, at={TIME: time})))
        if time == 0:
            self._at_start = found
        return found

    def _exactly(self, times: np.ndarray) -> np.ndarray:
        """The values at ascending times."""
        if times.size <= _FEW:
            values = np.array([self._at(mpmath.mpf(time)) for time in times])
        else:
            values, trusted = self._interpolated(times)
            for half in np.array_split(np.flatnonzero(~trusted), 2):
                values[half] = self._exactly(times[half])
        if self._strict and np.isnan(values).any():
            raise MechsymError(
                f"{_brief(self._formula)} is not a real number at t = {times[np.isnan(values)][0]:.6g}: "
                "that time lies outside the motion that the formula describes."
            )
        return values

    def _interpolated(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A Chebyshev interpolant through exact values, and the times at which it is good enough."""
        middle, radius = (times[0] + times[-1]) / 2, (times[-1] - times[0]) / 2
        nodes = chebyshev.chebpts2(_DEGREE + 1)
        heights = np.array([self._at(mpmath.fadd(middle, radius * node, exact=True)) for node in nodes])
        if not np.isfinite(heights).all():
            alike = np.array_equal(heights, np.full_like(heights, heights[0]), equal_nan=True)
            return np.full_like(times, heights[0]), np.full(times.shape, alike)
        coefficients = chebyshev.chebfit(nodes, heights, _DEGREE)
        error = 2 * abs(coefficients[-3:]).sum() + 8 * EPSILON * abs(heights).max()
        if error > TOLERANCE * abs(heights).max() + _NEGLIGIBLE:
            return np.empty_like(times), np.zeros(times.shape, bool)
        values = chebyshev.chebval((times - middle) / radius, chebyshev.chebtrim(coefficients, error / 16))
        return values, error <= TOLERANCE * abs(values) + _NEGLIGIBLE
