"""Steps of given lengths, in machine code. A run that blows up gives inf or NaN, and never raises."""

from typing import Any

import numpy as np

from mechsym.model.model import Model
from mechsym.numeric.assembly import Function
from mechsym.numeric.dynamics import Dynamics, Normalise
from mechsym.numeric.evaluate import Values, listed
from mechsym.numeric.graph import Graph
from mechsym.numeric.machine import Program
from mechsym.numeric.methods import Method

_ROWS_AT_ONCE = 1 << 15


class Replayer:
    """One method on one model, with kinks taken literally. Parameter values are arguments."""

    def __init__(self, model: Model, method: Method, normalise: Normalise = True) -> None:
        self._parameters, self._size = model.parameters, len(model.state)
        graph = Graph()
        dynamics = Dynamics(model, graph, model.parameters)
        y, t, h = graph.inputs(self._size), graph.input(), graph.input()
        stepped = dynamics.step(method, t, y, h, normalise)
        self._program = Program(graph, {"step": Function([*y, t, h], stepped)})

    def __call__(self, values: Values, t: Any, states: np.ndarray, steps: Any) -> np.ndarray:
        """Every row of `states`, advanced from its own time by its own step."""
        rows = np.empty((len(states), self._size + 2))
        rows[:, :-2], rows[:, -2], rows[:, -1] = states, t, steps
        constants = self._program.constants(listed(values, self._parameters))
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            part = rows[first : first + _ROWS_AT_ONCE]
            self._program.repeat("step", part, part, constants)
        return rows[:, :-2]


def replayer(model: Model, method: Method, normalise: Normalise = True) -> Replayer:
    key = (Replayer, method, normalise)
    if key not in model.memo:
        model.memo[key] = Replayer(model, method, normalise)
    return model.memo[key]
