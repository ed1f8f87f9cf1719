"""Several runs at different steps: the order that they show, and the answer that they point to."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mechsym.errors import MechsymError
from mechsym.model.setup import Setup
from mechsym.numeric.simulate import start_state
from mechsym.validate.judgement import Judgement

MOST_CALLS = 1_000_000


@dataclass(frozen=True)
class Refinement:
    order: float | None
    """None if the errors are down at rounding, where they show no order."""
    time: float
    """The last time that the runs share."""
    extrapolated: dict[str, float]
    exact: dict[str, float]


def step_of(judgement: Judgement) -> float:
    """The step that replay found, or else the time between rows."""
    matches = judgement.outcome.matches
    return matches[0].step if matches else float(np.median(np.diff(judgement.accuracy.record.t)))


def refinement(runs: Sequence[Judgement]) -> Refinement | None:
    """From the finest runs, at the times they share. None if their steps are all the same."""
    by_step = {float(f"{step_of(run):.6g}"): run for run in runs if len(run.accuracy.t) > 2}
    if len(by_step) < 2:
        return None
    (fine_step, fine), (coarse_step, coarse) = (
        (step, by_step[step].accuracy) for step in sorted(by_step)[:2]
    )
    nearest = np.searchsorted(fine.t, coarse.t - 1e-6 * fine_step).clip(max=len(fine.t) - 1)
    shared = np.flatnonzero(np.abs(fine.t[nearest] - coarse.t) <= 1e-6 * fine_step)
    names = [name for name in fine.deviations if name in coarse.deviations]
    end = min(fine.t[-1], coarse.t[-1]) + 1e-6 * fine_step
    errors = [
        max(np.abs(run.deviations[name][run.t <= end]).max(initial=0) for name in run.judged)
        for run in (fine, coarse)
    ]
    ratio = step_of(by_step[coarse_step]) / step_of(by_step[fine_step])
    order = math.log(errors[1] / errors[0]) / math.log(ratio) if min(errors) > 1e-12 * fine.size else None
    # Where the runs share no late row, the coarse run's error is taken between its rows: it varies slowly.
    row = (
        int(nearest[shared[-1]])
        if len(shared) and coarse.t[shared[-1]] > 0.9 * end
        else int(np.searchsorted(fine.t, end) - 1)
    )
    gain = ratio ** round(order) - 1 if order and order > 0.5 else math.inf
    exact = {name: float(fine.exact[fine.setup.model.state.index(name), row]) for name in names}
    extrapolated = {}
    for name in names:
        difference = fine.deviations[name][row] - np.interp(fine.t[row], coarse.t, coarse.deviations[name])
        extrapolated[name.name] = float(fine.logged[name][row] + difference / gain)
    return Refinement(
        order, float(fine.t[row]), extrapolated, {name.name: value for name, value in exact.items()}
    )


def logs_of_step(
    setup: Setup, step: Callable[..., Any], dt: float, until: float
) -> list[dict[str, np.ndarray]]:
    """A step function `step(t, state, dt)`, run at dt, dt/2 and dt/4."""
    count, names = round(until / dt), [name.name for name in setup.model.state]
    if not 4 <= count <= MOST_CALLS // 7:
        raise MechsymError(
            f"until is {count:,} steps of dt. It needs at least 4, and at most {MOST_CALLS // 7:,}."
        )
    logs = []
    for parts in (1, 2, 4):
        times, states = np.arange(count * parts + 1) * (dt / parts), [start_state(setup)]
        with np.errstate(all="ignore"):
            for t in times[:-1]:
                states.append(_checked(step(float(t), states[-1].copy(), dt / parts), names))
        logs.append({"t": times, **dict(zip(names, np.array(states).T, strict=True))})
    return logs


def _checked(result: Any, names: Sequence[str]) -> np.ndarray:
    try:
        state = np.array(() if result is None else result, dtype=float).ravel()
    except TypeError, ValueError:
        state = np.zeros(0)
    if len(state) != len(names):
        raise MechsymError(
            f"A step function returns the new state, [{', '.join(names)}], not {result!r:.80}."
        )
    return state
