"""Formulas of a smooth model, compiled for arrays of states."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from sympy import Expr, Symbol

from mechsym.errors import MechsymError
from mechsym.model.model import Model
from mechsym.numeric.assembly import Function
from mechsym.numeric.dynamics import Dynamics, parameters_of
from mechsym.numeric.graph import Graph
from mechsym.numeric.machine import Program

type Values = Mapping[Symbol, Any]
"""Parameter values as floats, such as `Setup.floats`."""


def listed(values: Values, parameters: Iterable[Symbol]) -> list[Any]:
    try:
        return [values[name] for name in parameters]
    except KeyError as error:
        name = error.args[0]
        raise MechsymError(f"{name} has no value. Give it one, as in .given({name}=...).") from None


def columns(*parts: Any, rows: int) -> np.ndarray:
    """A table whose columns are the parts, each a number or an array of `rows` numbers."""
    table = np.empty((rows, len(parts)))
    for i, part in enumerate(parts):
        table[:, i] = part
    return table


class Evaluator:
    """Formulas in t, the state, its derivatives, the multipliers and any parameters."""

    def __init__(self, model: Model, formulas: Sequence[Expr]) -> None:
        self.parameters = parameters_of(model, formulas)
        graph = Graph()
        dynamics = Dynamics(model, graph, self.parameters)
        inputs = graph.inputs(1 + dynamics.size)
        outputs = dynamics.formulas(formulas, inputs[0], inputs[1:])
        self._width = len(inputs)
        self._program = Program(graph, {"evaluate": Function(inputs, outputs)})

    def __call__(self, values: Values, t: Any, states: Any) -> np.ndarray:
        """One column for each formula and one row for each row of `states`; or, for one state, one row."""
        return self.at(self.constants(values), t, states)

    def constants(self, values: Values) -> np.ndarray:
        """A value may also be an array, with an entry for each row of the states to come."""
        given = listed(values, self.parameters)
        rows = max((len(x) for x in given if isinstance(x, np.ndarray)), default=0)
        return self._program.constants(columns(*given, rows=rows) if rows else given)

    def at(self, constants: np.ndarray, t: Any, states: Any) -> np.ndarray:
        single = np.ndim(states) == 1
        rows = np.empty((1 if single else len(states), self._width))
        rows[:, 0], rows[:, 1:] = t, states
        if len(constants) not in (1, len(rows)):
            raise ValueError("Arrays of parameter values need an entry for each state.")
        results = self._program.map("evaluate", rows, constants)
        return results[0] if single else results


def evaluator(model: Model, formulas: Iterable[Expr]) -> Evaluator:
    key = (Evaluator, tuple(formulas))
    if key not in model.memo:
        model.memo[key] = Evaluator(model, key[1])
    return model.memo[key]


def rate_evaluator(model: Model) -> Evaluator:
    """The derivative of the whole state."""
    return evaluator(model, model.rates + model.accelerations)
