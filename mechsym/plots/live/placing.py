"""States that keep the constraints: after a parameter has changed, or with a body put under the mouse."""

from collections.abc import Callable, Sequence

import numpy as np
from sympy import Expr

from mechsym.model.setup import Setup
from mechsym.numeric.evaluate import evaluator
from mechsym.plots import schematic
from mechsym.plots.scene import on_page

type Function = Callable[[np.ndarray], np.ndarray]
"""From a row for each state to a row for each state."""

_ITERATIONS = 40
_HALVINGS = 12


class Placer:
    def __init__(self, setup: Setup, t: float) -> None:
        self.setup, self.t = setup, t
        model = setup.model
        self._count = len(schematic.coordinates_of(setup))
        self._positions, self._speeds = np.split(np.arange(len(model.state)), [self._count])
        kept = [constraint.expr for constraint in model.constraints]
        gaps = [wall.gap for wall in model.walls if setup.holds(wall.active)]
        norms = [sum(part**2 for part in group) - 1 for group in model.unit_norms]
        self._of_positions = self._faults(
            [*(expr for expr in kept if self._is_placed(expr)), *norms], list(filter(self._is_placed, gaps))
        )
        self._of_speeds = self._faults(
            list(map(model.velocity_form, kept)), [gap for gap in gaps if not self._is_placed(gap)]
        )

    def _is_placed(self, expr: Expr) -> bool:
        return not expr.has(*self.setup.model.state[self._count :])

    def _function(self, formulas: Sequence[Expr]) -> Function:
        if not formulas:
            return lambda states: states[:, :0]
        compiled = evaluator(self.setup.model, formulas)
        return lambda states: compiled(self.setup.floats, self.t, states)

    def _faults(self, zeros: list[Expr], gaps: list[Expr]) -> tuple[Function, int]:
        """Formulas to be kept at zero and then ones to be kept above it, with the number of the former."""
        return self._function([*zeros, *gaps]), len(zeros)

    def settled(self, state: np.ndarray) -> np.ndarray:
        """The nearest state that keeps every constraint, and is behind no wall."""
        state = _projected(state, self._positions, *self._of_positions)
        return _projected(state, self._speeds, *self._of_speeds)

    def dragged(self, state: np.ndarray, position: Sequence[Expr], target: np.ndarray) -> np.ndarray:
        """With the point `position` as near to `target`, on the page, as the constraints allow."""
        place, (faults, zeros) = self._function(position), self._of_positions

        def miss(states: np.ndarray) -> np.ndarray:
            return on_page(place(states)) - target

        for _ in range(_ITERATIONS):
            off, slopes = _linearised(miss, state, self._positions)
            normals = _linearised(faults, state, self._positions)[1][:zeros]
            free = np.eye(self._count) - np.linalg.pinv(normals) @ normals
            step = free @ np.linalg.pinv(slopes @ free, rcond=1e-6) @ -off
            for halving in range(_HALVINGS):
                trial = state.copy()
                trial[self._positions] += step / 2**halving / _excess(self.setup, step)
                trial = _projected(trial, self._positions, faults, zeros)
                if np.linalg.norm(miss(trial[None])) < (1 - 1e-9) * np.linalg.norm(off):
                    state = trial
                    break
            else:
                break
        return state

    def thrown(self, state: np.ndarray, position: Sequence[Expr], velocity: np.ndarray) -> np.ndarray:
        """With the coordinates that `position` depends on changing at `velocity`, or as nearly as they may."""
        model = self.setup.model
        moved = [i for i, name in enumerate(model.positions) if any(part.has(name) for part in position)]
        rates = self._function([model.rates[i] for i in moved])
        state = _projected(state, self._speeds, lambda states: rates(states) - velocity[moved], len(moved))
        return self.settled(state)


def _excess(setup: Setup, step: np.ndarray) -> float:
    """An angle turns at most half a radian at a time, so that it gains no whole turns."""
    names = schematic.coordinates_of(setup)
    return max([1.0, *(2 * abs(step[names.index(angle)]) for angle in schematic.angles_of(setup))])


def _linearised(function: Function, state: np.ndarray, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The value, and its derivatives by the free entries of the state."""
    step = 1e-6 * (abs(state[free]).max() or 1.0)
    nudges = step * np.eye(len(state))[free]
    table = function(np.vstack([state, state + nudges, state - nudges]))
    ahead, behind = np.split(table[1:], 2)
    return table[0], np.nan_to_num((ahead - behind).T / (2 * step))


def _projected(state: np.ndarray, free: np.ndarray, faults: Function, zeros: int) -> np.ndarray:
    """By Newton's method, with the smallest change at each step."""
    state = state.copy()
    for _ in range(_ITERATIONS if len(free) else 0):
        values, slopes = _linearised(faults, state, free)
        broken = (np.arange(len(values)) < zeros) | (values < 0)
        change = np.linalg.pinv(slopes[broken]) @ np.nan_to_num(values[broken])
        state[free] -= change
        if abs(change).max() <= 1e-15 * abs(state[free]).max():
            break
    return state
