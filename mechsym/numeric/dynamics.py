"""A smooth model, traced: its rates, its unknown forces and the projection onto its constraints."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
import sympy
from sympy import Basic, Symbol

from mechsym.errors import MechsymError
from mechsym.model.model import Model
from mechsym.model.traversal import subexpressions
from mechsym.notation.symbols import TIME, dot
from mechsym.numeric import linear
from mechsym.numeric.graph import Graph, Number, Routine, apply, largest, sqrt, vector, where
from mechsym.numeric.methods import Flow, Method
from mechsym.numeric.sensitivity import jacobian
from mechsym.numeric.tracing import Tracer

type Normalise = bool | Literal["exponential"]
"""What is done to rotors after a step: scale them to unit size, nothing, or turn them exactly."""

_NEWTON_PASSES = 10


def parameters_of(model: Model, formulas: Iterable[Basic] = ()) -> tuple[Symbol, ...]:
    """The model's parameters, then any others that the formulas hold."""
    known = {*model.variables, *model.parameters, *map(dot, model.positions)}
    others = {part for part in subexpressions(*formulas) if part.is_Symbol and part not in known}
    return (*model.parameters, *sorted(others, key=lambda name: name.name))


def equation_parts(model: Model) -> frozenset[Basic]:
    """Every subexpression of the equations that give the accelerations."""
    if equation_parts not in model.memo:
        matrix, right = model.linear_system
        model.memo[equation_parts] = frozenset(
            subexpressions(*right, *(entry for row in matrix for entry in row))
        )
    return model.memo[equation_parts]


def is_positional(model: Model) -> bool:
    return model.is_second_order and equation_parts(model).isdisjoint(model.speeds)


class Dynamics(Flow):
    """The flow of a model on traced values. `parameters` are the graph's first parameters, in order."""

    def __init__(self, model: Model, graph: Graph, parameters: Sequence[Symbol]) -> None:
        super().__init__(self._rate, len(model.positions))
        self.model, self.graph = model, graph
        self.size = len(model.state)
        self.parameters = {name: graph.parameter() for name in parameters}
        self.is_positional = is_positional(model)
        self._angles = {
            part.args[0] for part in equation_parts(model) if isinstance(part, sympy.sin | sympy.cos)
        } & set(model.state)
        self._known_rates: dict[tuple[Number, ...], np.ndarray] = {}

    def remember(self, t: Number, y: np.ndarray, rate: np.ndarray) -> None:
        """Use a rate that an earlier step computed."""
        self._known_rates[t, *y] = rate

    def _rate(self, t: Number, y: np.ndarray) -> np.ndarray:
        known = self._known_rates.get((t, *y))
        return self._equations([t, *y]) if known is None else known

    @cached_property
    def _equations(self) -> Routine:
        return Routine(self.graph, 1 + self.size, lambda x: self.open_rate(x[0], x[1:]))

    def open_rate(self, t: Number, y: np.ndarray) -> list[Number]:
        """The rate with its arithmetic in view, which differentiating it needs."""
        return self.formulas((*self.model.rates, *self.model.accelerations), t, y)

    def formulas(self, formulas: Sequence[Basic], t: Number, y: np.ndarray) -> list[Number]:
        """Formulas in t, the state, its derivatives, the multipliers and the parameters."""
        model = self.model
        trace = Tracer({TIME: t, **dict(zip(model.state, y, strict=True)), **self.parameters}, self._angles)
        needed = set(subexpressions(*formulas))
        unknowns = (*model.accelerations, *(constraint.multiplier for constraint in model.constraints))
        if needed.intersection(unknowns):
            matrix, right = model.linear_system
            rows = [list(map(trace, row)) for row in matrix]
            solved = linear.solve(rows, list(map(trace, right)), self._safe_pivots)
            trace.known.update(zip(unknowns, solved, strict=True))
        for position, rate in zip(model.positions, model.rates, strict=True):
            if dot(position) in needed:
                trace.known[dot(position)] = trace(rate)
        return list(map(trace, formulas))

    @cached_property
    def _safe_pivots(self) -> int:
        """A kinetic energy makes the mass matrix positive, and with it that of ideal constraints."""
        model = self.model
        if model.lagrangian is None or any(row[i] == 0 for i, row in enumerate(model.mass)):
            return 0
        ideal = all(constraint.direction is None for constraint in model.constraints)
        return len(model.speeds) + (len(model.constraints) if ideal else 0)

    def implicit(self, t: Number, y: np.ndarray, h: Number) -> np.ndarray:
        """By Newton's method, which a stiff system needs. NaN if that has not converged."""
        z = previous = y
        for _ in range(_NEWTON_PASSES):
            previous, z = z, self._newton_pass([t, h, *y, *z])
        converged = largest(*abs(z - previous)) <= 1e-9 * largest(*abs(z), *abs(y))
        return where(converged, z, vector([math.nan] * self.size))

    @cached_property
    def _newton_pass(self) -> Routine:
        def improved(x: np.ndarray) -> np.ndarray:
            t, h, y, z = x[0], x[1], x[2 : 2 + self.size], x[2 + self.size :]
            residual = z - y - h * vector(self.open_rate(t, z))
            return z - vector(linear.solve(jacobian(residual, z), residual))

        return Routine(self.graph, 2 + 2 * self.size, improved)

    def step(
        self, method: Method, t: Number, y: np.ndarray, h: Number, normalise: Normalise = True
    ) -> np.ndarray:
        """One step of any length, ending on the constraints."""
        if method.split and not self.positions:
            raise MechsymError(
                f"{method.name} steps positions and velocities in turn, and these equations are of first "
                "order. Use explicit-euler, midpoint, heun or rk4."
            )
        new = method.step(self, t, y, h)
        if normalise == "exponential":
            new = self._turned(method, y, new)
        return self.project(t + h, new, passes=4, normalise=normalise)

    def _turned(self, method: Method, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        """Each rotor turned by the whole angle of its straight step: exact while the spin is steady."""
        if method.order > 1 or method.implicit:
            raise MechsymError(
                f"The exponential update mends the straight step of an explicit method of order 1; {method.name} "
                "is not one."
            )
        for places in self._rotors:
            rotor, change = old[places], new[places] - old[places]
            angle = sqrt(sum(change * change))
            new[places] = (
                apply("cos", angle) * rotor + where(angle > 0, apply("sin", angle) / angle, 1.0) * change
            )
        return new

    @property
    def _rotors(self) -> list[list[int]]:
        return [list(map(self.model.state.index, components)) for components in self.model.unit_norms]

    def project(self, t: Number, y: np.ndarray, passes: int = 1, normalise: Normalise = True) -> np.ndarray:
        """The nearest state on the constraints, with rotors of unit size. Each pass squares the error."""
        for _ in range(passes if self.model.constraints else 0):
            y = self._projection_pass([t, *y])
        y = y.copy()
        for places in self._rotors if normalise else ():
            y[places] = y[places] * (1 / sqrt(sum(y[places] * y[places])))
        return y

    @cached_property
    def _projection_pass(self) -> Routine:
        model, split = self.model, self.positions
        expressions = [constraint.expr for constraint in model.constraints]
        holonomic = [expr for expr in expressions if not expr.has(*model.speeds)]

        def projected(x: np.ndarray) -> np.ndarray:
            t, q, v = x[0], x[1 : 1 + split], x[1 + split :]
            q = _nearest(q, self.formulas(holonomic, t, x[1:]))
            in_speeds = [model.velocity_form(expr) for expr in expressions]
            return np.concatenate([q, _nearest(v, self.formulas(in_speeds, t, np.concatenate([q, v])))])

        return Routine(self.graph, 1 + self.size, projected)


def _nearest(x: np.ndarray, residuals: list[Number]) -> np.ndarray:
    """The smallest change of x that cancels the residuals, to first order."""
    if not residuals:
        return x
    rows = [vector(row) for row in jacobian(residuals, x)]
    weights = linear.solve([[sum(a * b) for b in rows] for a in rows], residuals, definite=len(rows))
    return x - sum(row * weight for row, weight in zip(rows, weights, strict=True))
