"""A motion as something to draw, whether it is a closed form or a run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sympy import Expr

from mechsym.model.setup import Setup
from mechsym.numeric.simulate import Run

_FIRST_POINTS = 400
_MOST_POINTS = 200_000
_ROUNDS = 16
_SPLIT = 0.4142
"""Off centre, so that a period equal to the spacing cannot hide."""
_SMOOTH = 5e-4
"""How far a chord may stray from the curve, as a part of the curve's range."""


@dataclass(frozen=True)
class Track:
    setup: Setup
    span: tuple[float, float]
    at: Callable[[np.ndarray, Sequence[Expr]], np.ndarray]
    """A row for each time, and a column for each formula."""
    name: str
    run: Run | None = None
    is_polygon: bool = False
    """A fixed-step run is drawn as its steps: smoothing it would hide what the method does."""

    @staticmethod
    def of_run(setup: Setup, run: Run, name: str = "") -> Track:
        stepping = run.pieces[0].leg.stepping
        name = name or stepping.method.name + ("" if stepping.is_adaptive else f", dt = {stepping.dt:.4g}")
        return Track(setup, (run.t[0], run.t[-1]), run.at, name, run, not stepping.is_adaptive)

    def rows(self, formulas: Sequence[Expr]) -> tuple[np.ndarray, np.ndarray]:
        """Times and values at the steps of a run, or else evenly spaced."""
        start, end = self.span
        if self.run is None:
            t = np.linspace(start, end, _FIRST_POINTS)
            return t, self.at(t, formulas)
        t, table = self.run.t, self.run.along(formulas)
        if end < t[-1]:
            count = np.searchsorted(t, end)
            return np.append(t[:count], end), np.vstack([table[:count], self.at(np.array([end]), formulas)])
        return t, table

    def curve(self, formulas: Sequence[Expr]) -> tuple[np.ndarray, np.ndarray]:
        """Times and values, close enough together that straight lines between them look smooth."""
        t, table = self.rows(formulas)
        rough = np.flatnonzero(np.diff(t) > 0)
        for _ in range(0 if self.is_polygon else _ROUNDS):
            if not len(rough) or len(t) + len(rough) > _MOST_POINTS:
                break
            between = t[rough] + _SPLIT * (t[rough + 1] - t[rough])
            found = self.at(between, formulas)
            chords = table[rough] + _SPLIT * (table[rough + 1] - table[rough])
            t, table = np.insert(t, rough + 1, between), np.insert(table, rough + 1, found, axis=0)
            strays = (abs(found - chords) > _SMOOTH * ranges(table)).any(axis=1)
            firsts = (rough + np.arange(len(rough)))[strays]
            rough = np.column_stack([firsts, firsts + 1]).ravel()
        return t, table


def ranges(table: np.ndarray) -> np.ndarray:
    """How far each column varies, but never so little that rounding would count."""
    high, low = np.fmax.reduce(table, axis=0), np.fmin.reduce(table, axis=0)
    return np.nan_to_num(np.maximum(high - low, 1e-9 * np.maximum(abs(high), abs(low)))) + 1e-300


def broken_at_jumps(t: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With a row of nan, which lifts the pen, wherever the points move far in no time."""
    sudden = np.flatnonzero(np.diff(t) <= 1e-3 * np.diff(t).max(initial=0))
    jumps = 1 + sudden[(abs(points[sudden + 1] - points[sudden]) > 0.2 * ranges(points)).any(axis=1)]
    return np.insert(t, jumps, t[jumps]), np.insert(points, jumps, np.nan, axis=0)
