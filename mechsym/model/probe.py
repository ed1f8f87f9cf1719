"""The numbers at one moment of a run in phases, and what counts as zero among them."""

import math

import numpy as np
from sympy import Expr, Symbol

from mechsym.errors import MechsymError
from mechsym.model.gauges import gauge, solution
from mechsym.model.phase import Phase
from mechsym.model.setup import Setup
from mechsym.notation.printing import number_text, text
from mechsym.notation.symbols import TIME

ROUNDING = 1e-12
AT_REST = 1e-9
"""A speed below this share of the largest so far is no longer followed."""


class Probe:
    """It remembers how large each variable has been, since rounding is relative to that."""

    def __init__(self, setup: Setup) -> None:
        self.model = setup.model
        self.known: dict[Symbol, float] = {**setup.floats, **dict.fromkeys(self.model.variables, 0.0)}
        self._sizes = np.zeros(len(self.model.state))

    def move_to(self, t: float, state: np.ndarray) -> None:
        self.known.update(zip((TIME, *self.model.state), (t, *state), strict=True))
        self._sizes = np.maximum(self._sizes, np.abs(state))

    @property
    def state(self) -> np.ndarray:
        return np.array([self.known[name] for name in self.model.state])

    @property
    def fastest(self) -> float:
        return float(self._sizes[len(self.model.positions) :].max())

    def __call__(self, *formulas: Expr) -> np.ndarray:
        return gauge(*formulas)(self.known)

    def with_slopes(self, expr: Expr) -> tuple[float, float, np.ndarray]:
        """The value of `expr`, and its derivatives by time and by the state."""
        key = (Probe, expr)
        if key not in self.model.memo:
            self.model.memo[key] = gauge(expr, *(expr.diff(name) for name in (TIME, *self.model.state)))
        numbers = self.model.memo[key](self.known)
        slopes = numbers[1:]
        slopes[~np.isfinite(slopes)] = 0
        return numbers[0], slopes[0], slopes[1:]

    def side(self, expr: Expr, share: float = ROUNDING) -> int:
        """The sign of `expr`, which is 0 within `share` of how much the motion has moved it."""
        value, by_time, by_state = self.with_slopes(expr)
        if math.isnan(value):
            raise self.refusal(f"{text(expr)} has no real value.")
        noise = share * np.abs(by_state) @ self._sizes + 1e-15 * abs(by_time * self.known[TIME])
        return 0 if abs(value) <= noise else 1 if value > 0 else -1

    def snap(self, level: Expr, to: float = 0.0) -> None:
        """Remove what rounding has left of a level that is zero."""
        value, _, by_state = self.with_slopes(level)
        if norm := by_state @ by_state:
            self.known.update(zip(self.model.state, self.state - (value - to) * by_state / norm, strict=True))

    def solve_forces(self, phase: Phase) -> bool:
        """Work out the accelerations and reactions in `phase`, if it determines them."""
        model = phase.steppable
        found = solution(*model.linear_system, self.known)
        if found is not None:
            self.known.update(zip((*model.accelerations, *model.reactions), found, strict=True))
        return found is not None

    def refusal(self, why: str) -> MechsymError:
        return MechsymError(f"At t = {number_text(self.known[TIME], 7)}, {why}")
