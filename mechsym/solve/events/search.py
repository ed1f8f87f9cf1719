"""The first root of a formula in t, by a search that steps over neither a graze nor a double crossing.

Time is cut into windows on which a Chebyshev series resolves the formula. The series' turning points cut
each window into monotonic pieces, so the signs at their ends show every root.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import mpmath
import numpy as np
import sympy
from numpy.polynomial import chebyshev
from sympy import Basic, Expr, Symbol

from mechsym.notation.special import Root, root_between
from mechsym.notation.special.precise import Number, Round, real_part
from mechsym.notation.symbols import TIME
from mechsym.solve.evaluate import vectorised
from mechsym.solve.events.enclosure import Enclosure
from mechsym.solve.numbers import Numbers

MOST_WINDOWS = 500
NEGLIGIBLE = 1e-28
"""A fraction of a formula's size that only the rounding of long numbers leaves."""
_NUDGE = sympy.Rational(1, 10**24)
_DEGREE = 40
_NODES = chebyshev.chebpts2(_DEGREE + 1)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, _DEGREE))
_NEAR_LAUNCH = 100.0 ** np.arange(-9, -1)
_FOREVER = 1e25


class Search:
    """`root` is the first zero after t = 0, or None. `reached` is inf if there is certainly no other."""

    def __init__(
        self, expr: Expr, numbers: Numbers, until: float = math.inf, windows: int = MOST_WINDOWS
    ) -> None:
        self._expr, self._numbers = launched(expr, numbers), numbers
        self._heights = vectorised([self._expr], tuple(numbers.meanings.items()), [TIME])
        self._enclosure = Enclosure(self._expr, numbers)
        self._last: tuple[float, float] | None = None
        self.reached = math.inf
        found = (self._root_in(*window) for window in self._windows(until, windows))
        self.root = next((root for root in found if root is not None), None)

    def _windows(self, until: float, most: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        start, width = 0.0, min(*time_scales(self._expr, self._numbers) or [1.0], until)
        until, first_width = min(until, _FOREVER * width), width
        size = math.inf
        for _ in range(most):
            start = self._leap(start, width, until)
            if start >= until:
                return
            end = min(start + width, until)
            times = start + (end - start) * (_NODES + 1) / 2
            [heights] = self._heights(times)
            is_resolved = _is_resolved(heights, end / (end - start))
            if not is_resolved and end - start > 1e-10 * max(start, 1e-9 * first_width):
                width = (end - start) / 4
                continue
            if not 1e-250 < abs(heights).max() < math.inf:
                return  # The formula has died away, or ceased to be real.
            if not is_resolved and abs(heights).min() > 1e3 * size:
                self._last = None  # A pole changes the sign, but is no root.
            else:
                yield times, heights
                size = min(size, abs(heights).max()) if start else abs(heights).max()
            start, width = end, 2 * width
        self.reached = start

    def _leap(self, start: float, width: float, until: float) -> float:
        reach = 64 * start
        while reach > width and start < until:
            if self._enclosure.excludes_zero(start, min(start + reach, until)):
                start, reach = start + reach, 4 * reach
                self._last = self._last and (min(start, until), self._last[1])
            else:
                reach /= 8
        return start

    def _root_in(self, times: np.ndarray, heights: np.ndarray) -> Root | None:
        start, width, size = times[0], times[-1] - times[0], abs(heights).max()
        turns = start + width * (_turning_points(heights / size) + 1) / 2
        extra = np.concatenate([turns, width * _NEAR_LAUNCH]) if start == 0 else turns
        points = [*zip(times, heights, strict=True), *zip(extra, self._heights(extra)[0], strict=True)]
        for time, height in sorted(points):
            is_close = self._last and abs(height) < 1e-9 * size and time > 1e-6 * width
            if is_close and (touch := self._touch(time, width, size)) is not None:
                return touch
            if self._last and np.sign(height) != self._last[1]:
                return root_between(self._expr, TIME, self._last[0], time)
            if height:
                self._last = (time, np.sign(height))
        return None

    def _touch(self, time: float, width: float, size: float) -> Root | None:
        """The root at or just before a turning point that lies too near zero for doubles to judge."""
        assert self._last
        turn = root_between(self._expr.diff(TIME), TIME, time - 1e-7 * width, time + 1e-7 * width)
        when = self._numbers.rounded(turn)
        height = None if when is sympy.nan else self._numbers(self._expr.xreplace({TIME: when}))
        if height is None:
            return None
        if abs(height) <= NEGLIGIBLE * size:
            return turn
        return root_between(self._expr, TIME, self._last[0], when) if height * self._last[1] < 0 else None


def _is_resolved(heights: np.ndarray, lateness: float) -> bool:
    """In a narrow window late in the motion, the rounding of the times themselves sets a floor."""
    if not np.isfinite(heights).all():
        return False
    halves = [abs(half).max() for half in np.array_split(heights, 2)]
    tail = abs((_TO_SERIES @ heights)[-4:]).max()
    return bool(tail <= max(1e-11, 1e-15 * lateness) * max(halves) and min(halves) >= 1e-6 * max(halves))


def _turning_points(heights: np.ndarray) -> np.ndarray:
    series = chebyshev.chebtrim(_TO_SERIES @ heights, 1e-14)
    if abs(series[0]) > 1.001 * abs(series[1:]).sum() or len(series) < 3:
        return np.empty(0)
    roots = chebyshev.chebroots(chebyshev.chebder(series))
    return roots.real[(abs(roots.imag) < 1e-4) & (abs(roots.real) < 1)]


def time_scales(expr: Basic, numbers: Numbers) -> list[float]:
    """The times in which the arguments of the formula's functions change by 1."""
    arguments = {part.args[0] for part in expr.atoms(sympy.Function) if isinstance(part.args[0], Expr)}
    rates = [numbers(argument.diff(TIME).xreplace({TIME: sympy.S.Zero})) for argument in arguments]
    return [float(1 / abs(rate)) for rate in rates if rate and mpmath.isfinite(rate)]


def is_negligible(expr: Expr, numbers: Numbers) -> bool:
    """Whether a formula without t is zero, up to the rounding of the long numbers among its values."""
    value = numbers(expr)
    if not value:
        return value is not None
    rounded = [name for name, number in numbers.meanings.items() if number.is_Float]
    if not rounded or abs(value) > 1e-10:
        return False
    # Rounding is all that it is, if a nudge in the last digits changes it by far more than its size.
    nudged = {
        name: numbers.meanings[name] * (1 + _NUDGE / sympy.prime(n)) for n, name in enumerate(rounded, 1)
    }
    other = Numbers({**numbers.meanings, **nudged})(expr)
    return other is not None and abs(other) > 1e6 * abs(value)


def launched(expr: Expr, numbers: Numbers) -> Expr:
    """The formula, made exactly zero at t = 0 if only rounding keeps it from that."""
    start = expr.xreplace({TIME: sympy.S.Zero})
    return expr - start if numbers(start) and is_negligible(start, numbers) else expr


class FirstRoot(Root):
    """FirstRoot(Lambda(t, f)): the first t > 0 at which f is zero. New values start a new search."""

    @classmethod
    def of(cls, expr: Expr) -> FirstRoot:
        bound = sympy.Dummy("t", real=True)
        return cls(sympy.Lambda(bound, expr.xreplace({TIME: bound})))

    def work_out(self, work: Round) -> Number:
        values = {name: real_part(work(name)) for name in sorted(self.free_symbols, key=str)}
        if not all(map(mpmath.isfinite, values.values())):
            return mpmath.nan
        long = tuple((name, sympy.Float(value, 34)) for name, value in values.items())
        bracketed = _bracketed(self.args[0](TIME), long)
        return mpmath.nan if bracketed is None else _refined(bracketed, tuple(values.items()), mpmath.mp.prec)

    def _sympystr(self, printer: Any) -> str:
        return f"first root of ({printer._print(self.args[0](TIME))} = 0)"

    def _latex(self, printer: Any) -> str:
        return rf"\operatorname{{first\,root}}\left({printer._print(self.args[0](TIME))} = 0\right)"


@lru_cache(maxsize=1024)
def _refined(root: Root, values: tuple[tuple[Symbol, Number], ...], bits: int) -> Number:
    return Round({name: sympy.Float(value, precision=bits) for name, value in values})(root)


@lru_cache(maxsize=256)
def _bracketed(expr: Expr, values: tuple[tuple[Symbol, Expr], ...]) -> Root | None:
    return Search(expr, Numbers(dict(values))).root
