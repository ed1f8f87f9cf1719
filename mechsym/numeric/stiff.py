"""Stiff motion, handed to SciPy's LSODA with our compiled rates. Guards are watched as in any other run."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
lazy from scipy.integrate import LSODA, OdeSolution

from mechsym.model.model import Model
from mechsym.numeric.assembly import Function
from mechsym.numeric.control import (
    CUT,
    FINISHED,
    NEXT_STEP,
    NOW,
    RUNNING,
    STALLED,
    STATE,
    STATUS,
    Scheme,
    Settings,
)
from mechsym.numeric.dynamics import Dynamics
from mechsym.numeric.evaluate import Values, listed, rate_evaluator
from mechsym.numeric.failures import OutOfSteps
from mechsym.numeric.graph import Graph
from mechsym.numeric.kernel import kernel
from mechsym.numeric.machine import Program

_WORTH_HANDING_OVER = 100_000
"""Explicit steps still to go. Fewer than these take less time than loading SciPy."""
_MOST_STEPS = 200_000


def exponents(model: Model, values: Values, t: float, y: np.ndarray) -> np.ndarray:
    """The λ of the motions exp(λ t) near this state; none if the rates have no slope there."""
    nudges = 1e-7 * np.where(y == 0, np.abs(y).max() + 1e-100, np.abs(y))
    rates = rate_evaluator(model)(values, t, np.vstack([y, y + np.diag(nudges)]))
    with np.errstate(all="ignore"):
        slopes = (rates[1:] - rates[0]) / nudges[:, None]
    return np.linalg.eigvals(slopes) if np.isfinite(slopes).all() else np.empty(0)


def is_worthwhile(exponents: np.ndarray, step: float, time_left: float) -> bool:
    """Whether the step is held back by a motion that has long died away, and many such steps remain."""
    holds_back = (step * exponents.real < -0.3) & (step * np.abs(exponents) > 2)
    return time_left > _WORTH_HANDING_OVER * step and bool(holds_back.any())


@dataclass(frozen=True)
class Part:
    model: Model
    values: Values
    t: np.ndarray
    states: np.ndarray
    status: float
    interpolant: Callable[[np.ndarray], np.ndarray]

    def at(self, times: np.ndarray) -> np.ndarray:
        return _projected(self.model, self.values, times, self.interpolant(times).T)


def finish(model: Model, values: Values, scheme: Scheme, settings: Settings, record: np.ndarray) -> Part:
    """The rest of a run, from the record at which the explicit method gave it up."""
    size = len(model.state)
    solver = _solver(model, values, settings, record)
    follower = _Follower(model, values, scheme, settings, record) if scheme.watched else None
    times, states, pieces, status = [solver.t], [solver.y.copy()], [], RUNNING
    while status == RUNNING:
        if len(times) > _MOST_STEPS:
            raise OutOfSteps(solver.t, len(times), settings.end)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            solver.step()
        if solver.status == "failed" or solver.t <= times[-1] or not np.isfinite(solver.y).all():
            status = STALLED
            break
        piece, t, y = solver.dense_output(), solver.t, solver.y.copy()
        status = FINISHED if t >= settings.end else RUNNING
        if follower and (ended := follower.follow(piece, t)) is not None:
            status, t, y = ended[STATUS], ended[NOW], ended[STATE : STATE + size]
        if t > times[-1]:
            times.append(t)
            states.append(y)
            pieces.append(piece)
    t = np.array(times)
    return Part(
        model, values, t, _projected(model, values, t, np.array(states)), status, OdeSolution(t, pieces)
    )


def _solver(model: Model, values: Values, settings: Settings, record: np.ndarray) -> Any:
    y, _, peaks = record[STATE : STATE + 3 * len(model.state)].reshape(3, -1)
    rates = rate_evaluator(model)
    constants, tolerance = rates.constants(values), max(settings.tolerance, 1e-12)
    floors = tolerance / 1000 * np.maximum(peaks, 1e-6 * peaks.max() + 1e-100)
    return LSODA(
        lambda t, y: rates.at(constants, t, y),
        record[NOW],
        y.copy(),
        settings.end,
        first_step=min(record[NEXT_STEP] / 16, settings.end - record[NOW]),
        max_step=settings.step,
        rtol=tolerance,
        atol=floors,
    )


class _Follower:
    """Takes the compiled watch along SciPy's interpolant."""

    def __init__(
        self, model: Model, values: Values, scheme: Scheme, settings: Settings, record: np.ndarray
    ) -> None:
        self.kernel = kernel(model, replace(scheme, method=None, noisy=False))
        settings = settings._replace(tolerance=max(settings.tolerance, 1e-11))
        self.constants = self.kernel.constants([*listed(values, self.kernel.parameters), *settings])
        self.record = record.copy()

    def follow(self, piece: Callable[[float], np.ndarray], end: float) -> np.ndarray | None:
        """Go on to `end`, and return the last record if the run ends on the way."""
        record, length = self.record, end - self.record[NOW]
        while record[STATUS] == RUNNING and end - record[NOW] > 1e-9 * length:
            record[NEXT_STEP] = end - record[NOW]
            trial = piece(record[NOW] + min(record[NEXT_STEP], record[CUT]))
            record = self.kernel.map("attempt", np.concatenate([record, trial])[None], self.constants)[0]
        self.record = record
        return None if record[STATUS] == RUNNING else record


def _projected(model: Model, values: Values, t: np.ndarray, states: np.ndarray) -> np.ndarray:
    if not (model.constraints or model.unit_norms):
        return states
    if _projected not in model.memo:
        graph = Graph()
        dynamics = Dynamics(model, graph, model.parameters)
        inputs = graph.inputs(1 + dynamics.size)
        projection = Function(inputs, dynamics.project(inputs[0], inputs[1:], passes=2))
        model.memo[_projected] = Program(graph, {"project": projection})
    program = model.memo[_projected]
    rows = np.ascontiguousarray(np.column_stack([t, states]))
    return program.map("project", rows, program.constants(listed(values, model.parameters)))
