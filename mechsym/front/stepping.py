"""Steps for the user's own loop or solver, and the study of a method's error."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy

from mechsym.errors import MechsymError, NoClosedForm
from mechsym.front.plotting import plot_convergence
from mechsym.model.model import Model
from mechsym.model.setup import Setup
from mechsym.notation.dimension import DURATION
from mechsym.notation.display import Displayed, Line, line
from mechsym.notation.symbols import fresh
from mechsym.numeric.arrays import step_function
from mechsym.numeric.dynamics import Normalise
from mechsym.numeric.evaluate import rate_evaluator
from mechsym.numeric.failures import Breakdown
from mechsym.numeric.kernel import END_OF_TIME, Stepping
from mechsym.numeric.leg import require_room
from mechsym.numeric.methods import Method, method_named
from mechsym.numeric.options import duration, numbers, read_damping, read_normalise
from mechsym.numeric.simulate import run, start_state
lazy from mechsym.derive.hamilton import legendre
lazy from mechsym.front.solution import solve

_ROUNDING = 1e-11
"""Errors below this part of the motion's size are mostly rounding, and say nothing of the order."""
_ASYMPTOTIC = 0.05
_HALVINGS = 6
_MOST_FOLLOWED = 10_000
_MOST_STEPS = 1 << 20


def stepper(
    setup: Setup,
    method: str | Method,
    momentum: bool = False,
    damping: Any = None,
    normalise: Normalise = True,
) -> Callable[..., Any]:
    """step(t, state, dt) gives the next state. `step.names` lists its entries: positions, then velocities."""
    chosen, factor = method_named(method), read_damping(setup, damping)
    normalise = read_normalise(normalise)
    _require_parameters(setup, "A stepper")
    model = _in_momenta(setup.model) if momentum else setup.model
    names = tuple(name.name for name in model.state)
    if _has_events(model):
        advance = _step_through_events(setup, Stepping(chosen, END_OF_TIME, normalise=normalise))
    else:
        advance = step_function(model, chosen, setup.floats, normalise)

    def step(t: float, state: Any, dt: float) -> Any:
        if isinstance(state, Mapping) and all(name in state for name in names):
            return dict(zip(names, step(t, [state[name] for name in names], dt), strict=True))
        y = _state_array(state, names)
        new = np.empty_like(y)
        for i, value in enumerate(advance(np.float64(t), np.float64(dt), *y)):
            new[i] = value
        if factor != 1:
            new[len(model.positions) :] *= factor
        return new

    step.names = names  # type: ignore[attr-defined]
    step.__doc__ = f"One step of {chosen.name}: the state ({', '.join(names)}) at t + dt, from that at t."
    return step


def _require_parameters(setup: Setup, purpose: str) -> None:
    if setup.model.parameters:
        setup.require(purpose, *setup.model.parameters)


def _has_events(model: Model) -> bool:
    return bool(model.walls or model.frictions or model.resets)


def _state_array(state: Any, names: tuple[str, ...]) -> np.ndarray:
    try:
        y = np.array(state, dtype=float, ndmin=1, copy=None)
    except TypeError, ValueError:
        y = np.empty(0)
    if len(y) != len(names):
        raise MechsymError(f"The state is {len(names)} numbers, ({', '.join(names)}); not {state!r:.80}.")
    return y


def _step_through_events(setup: Setup, stepping: Stepping) -> Callable[..., Any]:
    """Walls and friction cannot be put in a formula: the step is split at each event within it."""

    phases: dict[tuple[float, ...], Any] = {}
    """Of the latest states returned, so that an event on the boundary of two steps happens just once."""

    def advance(t: float, dt: float, *state: float) -> np.ndarray:
        if dt < 0 or np.ndim(state) > 1:
            raise MechsymError(
                "With walls, friction or resets, a stepper takes one state at a time, forwards."
            )
        motion = run(setup, t + dt, (), stepping, t, state, phase=phases.pop((np.float32(t), *state), None))
        if len(phases) > _MOST_FOLLOWED:
            phases.clear()
        phases[np.float32(t + dt), *motion.states[-1]] = motion.pieces[-1].phase
        return motion.states[-1]

    return advance


def _in_momenta(model: Model) -> Model:
    """With p = m v in place of v; or Hamilton's equations, where the masses are not plain constants."""
    if _has_events(model) or model.constraints or not model.is_second_order:
        raise MechsymError(
            "The momentum form needs equations of second order, with no constraints, walls or friction."
        )
    mass = sympy.Matrix(model.mass)
    if not mass.is_diagonal() or mass.free_symbols & model.variables:
        return legendre(model)
    momenta = tuple(
        fresh(f"p_{q.name.replace('_', '')}", {*model.variables, *model.parameters}) for q in model.positions
    )
    speeds = {v: p / m for v, p, m in zip(model.speeds, momenta, mass.diagonal(), strict=True)}
    unit = tuple(map(tuple, sympy.eye(mass.rows).tolist()))
    force = tuple(f.xreplace(speeds) for f in model.force)
    return Model(
        model.positions, momenta, tuple(speeds.values()), unit, force, (), unit_norms=model.unit_norms
    )


def right_hand_side(setup: Setup) -> Callable[..., Any]:
    """f(t, state) in machine code. `f.names` lists the state, and `f.start()` gives it at t = 0."""
    model = setup.model
    if _has_events(model):
        raise MechsymError(
            "One right-hand side cannot hold this system's walls, friction or resets. Use simulate."
        )
    _require_parameters(setup, "A right-hand side")
    names, rates = tuple(name.name for name in model.state), rate_evaluator(model)
    constants = rates.constants(setup.floats)

    def rate(t: float, state: Any) -> np.ndarray:
        return rates.at(constants, t, _state_array(state, names).T).T

    rate.names, rate.start = names, lambda: start_state(setup)  # type: ignore[attr-defined]
    return rate


@dataclass(frozen=True, eq=False, repr=False)
class Convergence(Displayed):
    """`errors` holds, for each step in `dt`, the largest distance from the reference over the motion's size."""

    method: Method
    dt: np.ndarray
    errors: np.ndarray
    reference: str
    time_unit: str

    @property
    def order(self) -> float:
        """The slope of log error against log step, from the three finest steps above rounding; else NaN."""
        usable = np.flatnonzero(np.isfinite(self.errors) & (self.errors > _ROUNDING))[-3:]
        if len(usable) < 2:
            return float("nan")
        return float(np.polyfit(np.log(self.dt[usable]), np.log(self.errors[usable]), 1)[0])

    plot = plot_convergence

    def lines(self) -> Iterator[Line]:
        found = (
            "too few errors above rounding to show an order"
            if np.isnan(self.order)
            else f"order {self.order:.2f}"
        )
        yield line(f"{self.method.name} against {self.reference}: {found} (in general {self.method.order})")
        for dt, error in zip(self.dt, self.errors, strict=True):
            yield line(f"dt = {dt:<10.4g} error {error:.2e}", indent=1)


def convergence(setup: Setup, method: str | Method, until: Any, dt: Any = None) -> Convergence:
    """Runs with the steps in `dt`, or else with steps that halve until the order shows."""
    chosen, end, model = (
        replace(method_named(method), estimate=None),
        duration(setup, until, "until"),
        setup.model,
    )
    start_state(setup)
    reference, exact = _reference(setup, end)
    compared = slice(len(model.positions) or None)
    size = np.ptp(exact(np.linspace(0, end, 200))[:, compared], axis=0).max() or 1.0

    def error(step: float) -> float:
        require_room(end / step, model, stepping := Stepping(chosen, step))
        try:
            motion = run(setup, end, (), stepping)
        except Breakdown:
            return np.inf
        rows = np.unique(np.linspace(0, len(motion.t) - 1, 257).astype(int))
        return float(np.abs(motion.states[rows] - exact(motion.t[rows]))[:, compared].max() / size)

    if dt is None:
        errors = _halving(error, end)
    else:
        steps = sorted(
            {duration(setup, x, "dt") for x in numbers(setup, dt, DURATION, "dt").ravel()}, reverse=True
        )
        errors = {step: error(step) for step in steps}
    unit = str(DURATION) if setup.dimensions else ""
    return Convergence(chosen, np.array(list(errors)), np.array(list(errors.values())), reference, unit)


def _halving(error: Callable[[float], float], end: float) -> dict[float, float]:
    errors, count = {}, 4
    while count <= _MOST_STEPS:
        errors[end / count] = latest = error(end / count)
        settled = sum(x < _ASYMPTOTIC for x in list(errors.values())[-_HALVINGS:])
        if settled == _HALVINGS or (latest < _ROUNDING and len(errors) > 2):
            break
        count *= 2
    return dict(list(errors.items())[-_HALVINGS:])


def _reference(setup: Setup, end: float) -> tuple[str, Callable[[np.ndarray], np.ndarray]]:
    try:
        solution = solve(setup)
    except NoClosedForm:
        return "a tight integration", run(setup, end, (), Stepping(tol=1e-15)).at

    def exact(times: np.ndarray) -> np.ndarray:
        sample = solution.at(times)
        return np.column_stack([sample[name.name] for name in setup.model.state])

    return "the closed form", exact
