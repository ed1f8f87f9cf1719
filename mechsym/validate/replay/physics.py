"""A model with numbers, as something that a method can step on arrays."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Symbol

from mechsym.model.building import split
from mechsym.model.model import Constraint, Friction, Model, Wall
from mechsym.notation.symbols import TIME
from mechsym.numeric.arrays import field, lambdified
from mechsym.numeric.dynamics import Dynamics
from mechsym.numeric.graph import Graph
from mechsym.numeric.methods import Flow
from mechsym.solve.evaluate import vectorised

type Array = np.ndarray
type March = Callable[[Array, Array, Array, Any], Array]
"""(t, states, h, how many steps) -> states. The first axis of the states runs over the variables."""
type Distortion = Callable[[March, Any], March]
"""A fault of the loop rather than of the force, with the value of its knob."""


@dataclass(frozen=True)
class Knob:
    """A number left for the data to decide. `scale` is the size of change that would matter."""

    symbol: Symbol
    scale: float


class ModelFlow(Flow):
    def __init__(self, physics: Physics, values: Mapping[Symbol, Any]) -> None:
        self.physics, self.values = physics, values
        rate, parameters = physics.field, [values[name] for name in physics.model.parameters]
        super().__init__(lambda t, y: rate(t, y, parameters), len(physics.model.positions))

    def velocity(self, t: Any, q: Array, v: Array) -> Array:
        return v if self.physics.model.is_second_order else super().velocity(t, q, v)

    def project(self, t: Any, y: Array) -> Array:
        """Back onto the constraints, with rotors of unit size."""
        model = self.physics.stated
        parameters = [np.asarray(self.values[name]) for name in model.parameters]
        for _ in range(3 if model.constraints else 1):
            y = np.array(np.broadcast_arrays(*_projection(model)(t, *y, *parameters)))
        return y


def _projection(model: Model) -> Callable[..., list[Any]]:
    if _projection not in model.memo:
        graph = Graph(inline_below=math.inf)
        dynamics = Dynamics(model, graph, model.parameters)
        t, y = graph.input(), graph.inputs(dynamics.size)
        model.memo[_projection] = lambdified([t, *y, *graph.parameters], list(dynamics.project(t, y)))
    return model.memo[_projection]


@dataclass(frozen=True, eq=False)
class Physics:
    """`model` is `stated`, or an edit of it. The knobs start from their entries in `values`."""

    stated: Model
    model: Model
    values: Mapping[Symbol, float]
    knobs: tuple[Knob, ...] = ()
    distortion: Distortion | None = None

    @cached_property
    def field(self) -> Callable[..., Array]:
        return field(self.model)

    @property
    def settings(self) -> Array:
        return np.array([self.values[knob.symbol] for knob in self.knobs], dtype=float)

    def with_settings(self, settings: Sequence[float] | Array) -> Physics:
        return replace(self, values=self._values(settings)) if self.knobs else self

    def _values(self, settings: Sequence[Any] | Array) -> dict[Symbol, Any]:
        return {
            **self.values,
            **{knob.symbol: value for knob, value in zip(self.knobs, settings, strict=True)},
        }

    def flow(self, settings: Sequence[Any] | Array | None = None) -> ModelFlow:
        return ModelFlow(self, self.values if settings is None else self._values(settings))

    def formulas(self, formulas: Sequence[Expr]) -> Callable[[Array, Array], Array]:
        """Formulas in the time, the state and the parameters, as a function of the first two."""
        state = self.model.state
        others = sorted(sympy.Tuple(*formulas).free_symbols - {TIME, *state}, key=str)
        function = vectorised(formulas, (), (TIME, *state, *others))
        return lambda t, y: np.array(function(t, *y, *(self.values[name] for name in others)))


def sliding(model: Model, resting_on: Wall | None = None) -> Model:
    """The motion between events: every friction slips, and no wall is touched unless it is slid along."""
    if not (model.walls or model.frictions or model.resets):
        return model
    constraints, frictions = list(model.constraints), list(model.frictions)
    if resting_on:
        constraints.append(Constraint(resting_on.gap, resting_on.multiplier))
        frictions += [resting_on.friction] if resting_on.friction else []
    smooth = replace(model, walls=(), frictions=(), resets=(), constraints=tuple(constraints))
    if not frictions:
        return smooth
    idle = {wall.multiplier: sympy.S.Zero for wall in model.walls if wall is not resting_on}
    resistances = [_resistance(model, friction) for friction in frictions]
    forces = [sympy.Add(*column).xreplace(idle) for column in zip(*resistances, strict=True)]
    shares, rest = split(
        forces, (*model.accelerations, *(constraint.multiplier for constraint in constraints))
    )
    for index, constraint in enumerate(constraints):
        direction = constraint.direction or model.gradient(constraint.expr)
        tilted = (entry + row[len(forces) + index] for entry, row in zip(direction, shares, strict=True))
        constraints[index] = replace(constraint, direction=tuple(tilted))
    return replace(
        smooth,
        constraints=tuple(constraints),
        mass=tuple(
            tuple(m - share for m, share in zip(*rows, strict=False))
            for rows in zip(model.mass, shares, strict=True)
        ),
        force=tuple(force - part for force, part in zip(model.force, rest, strict=True)),
        lagrangian=None,
    )


def _resistance(model: Model, friction: Friction) -> list[Expr]:
    """The generalised force of kinetic friction."""
    size = sympy.sqrt(sympy.Add(*(slip**2 for slip in friction.slip)))
    heading = (
        [slip / size for slip in friction.slip] if len(friction.slip) > 1 else [sympy.sign(friction.slip[0])]
    )
    return [
        -friction.kinetic
        * sympy.Add(*(unit * slip.diff(speed) for unit, slip in zip(heading, friction.slip, strict=True)))
        for speed in model.speeds
    ]
