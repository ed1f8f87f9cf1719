"""The stepper's side: answers where there is no closed form, and comparisons where there is one."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import sympy
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError, NoEvent
from mechsym.model.reading import read_condition
from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.model.steps import step
from mechsym.notation.printing import number_text, text
from mechsym.notation.symbols import TIME, equation
from mechsym.numeric.endings import endings
from mechsym.numeric.failures import OutOfSteps
from mechsym.numeric.kernel import BY_DEFAULT, TOLERANCE, Stepping
from mechsym.numeric.options import read_until
from mechsym.numeric.simulate import Run, run, start_state

MOST_STEPS = 200_000
AGREEMENT = 1e-6
_SAMPLES = 200
_MOST_RETURNS = 24
STEPPING = replace(BY_DEFAULT, most_steps=MOST_STEPS)
BRIEFLY = replace(BY_DEFAULT, most_steps=2000)
_COARSER = replace(STEPPING, tol=30 * TOLERANCE)

type Reading = Callable[[Stepping], tuple[float, float]]
"""Gives a value, and the size against which its error is judged."""


def difference(
    setup: Setup, values: Callable[[tuple[Expr, ...], np.ndarray], list[np.ndarray]], until: Any
) -> float:
    goal = read_until(setup, until, None)
    end = run_until(goal.setup, read_condition(setup, until)[1]).t[-1] if goal.endings else goal.end
    # Irregular times, so that none falls on a jump.
    times = end * np.sort((np.arange(1, _SAMPLES) * (math.sqrt(5) - 1) / 2) % 1)
    return difference_at(setup, times, values(setup.model.state, times))


def difference_at(setup: Setup, times: np.ndarray, exact: Sequence[np.ndarray]) -> float:
    """The largest over the state, each variable against its own size."""
    motion = run(setup, float(times.max()))
    sizes, count = abs(motion.states).max(axis=0), len(setup.model.positions)
    for group in (sizes[:count], sizes[count:]):
        # What stays at zero is judged against its fellows.
        group[group <= 1e-9 * group.max(initial=0)] = group.max(initial=0) or 1
    return float((abs(motion.at(times) - np.transpose(exact)) / sizes).max())


def run_until(setup: Setup, when: Boolean, stepping: Stepping = STEPPING) -> Run:
    setup.require("With no closed form, an answer", *setup.model.parameters, *setup.start.values(), when)
    if isinstance(when, sympy.Eq) and when.lhs == TIME and not when.rhs.free_symbols & setup.model.variables:
        end = float(when.rhs.xreplace(setup.values))
        if end >= 0:
            return run(setup, end, (), replace(stepping, most_steps=BY_DEFAULT.most_steps))
    try:
        motion = run(setup, math.inf, endings(when), stepping)
        if motion.stopped and motion.t[-1] == 0:
            motion = _when_next(setup, when, stepping)
    except OutOfSteps as limit:
        raise NoEvent(
            f"{text(setup.outward(when))} has not happened by t = {number_text(limit.t)}."
        ) from None
    if not motion.stopped:
        raise NoEvent(f"{text(setup.outward(when))} never happens after t = 0.")
    return motion


def _when_next(setup: Setup, when: Boolean, stepping: Stepping) -> Run:
    """What holds from the start must cease to before it can come true."""
    ceasing = run(setup, math.inf, endings(~when), stepping)
    if not ceasing.stopped:
        return ceasing
    past = run(setup, ceasing.t[-1] * (1 + 1e-9), (), stepping)
    time, state, phase = past.t[-1], past.states[-1], past.pieces[-1].phase
    return run(setup, math.inf, endings(when), stepping, time, state, phase=phase)


def simulated(
    setup: Setup, formula: Expr, when: Boolean, stepping: Stepping = STEPPING
) -> tuple[float, float]:
    """A formula's value at the first such moment, and the largest that it has been."""
    history = run_until(setup, when, stepping).along([formula])[:, 0]
    return float(history[-1]), float(np.nanmax(abs(history)))


def at_rest(setup: Setup, formula: Expr, stepping: Stepping) -> tuple[float, float]:
    """The same for the moment from which nothing moves."""
    try:
        motion = run(setup, math.inf, (), stepping)
    except OutOfSteps as limit:
        raise NoEvent(f"The motion has not come to rest by t = {number_text(limit.t)}.") from None
    last = motion.pieces[-1].leg
    if abs(last.states[:, len(setup.model.positions) :]).max() > 1e-9 * abs(motion.states).max():
        raise NoEvent("The motion never comes to rest.")
    history = motion.along([formula])[motion.t <= last.t[0], 0]
    return float(history[-1]), float(abs(history).max())


def recurrence(setup: Setup, stepping: Stepping) -> tuple[float, float]:
    """The time after which the whole state is back at its start."""
    model, start = setup.model, start_state(setup)
    first = run(setup, 0.0, (), stepping)
    rates = first.along([*model.rates, *model.accelerations])[0]
    if not rates.any():
        raise NoEvent("The system stays at rest, so it has no period.")
    index = int(np.flatnonzero(rates)[0])
    name, rate = model.state[index], [*model.rates, *model.accelerations][index]
    returns = endings(equation(name, setup.start[name]) & (int(np.sign(rates[index])) * rate > 0))
    time, state, sizes = 0.0, start, abs(start)
    for _ in range(_MOST_RETURNS):
        try:
            lap = run(setup, math.inf, returns, replace(stepping, most_steps=MOST_STEPS // 10), time, state)
        except OutOfSteps:
            break
        time, state, sizes = lap.t[-1], lap.states[-1].copy(), np.maximum(sizes, abs(lap.states).max(axis=0))
        if not lap.stopped:
            break
        if (abs(state - start) <= 1e-8 * sizes).all():
            return time, time
        state[index] = start[index]
    raise NoEvent("The motion does not repeat, so it has no period. Ask for a mode frequency, or use when=.")


def by_stepper(setup: Setup, label: Expr, read: Reading, *what: str | Basic) -> Result:
    """A number from the stepper, refused unless a run at another tolerance gives it too."""
    (value, size), (other, _) = read(STEPPING), read(_COARSER)
    if not abs(value - other) <= AGREEMENT * size:
        raise MechsymError(
            f"{text(label)} has no closed form, and runs at two tolerances give {number_text(value, 7)} and "
            f"{number_text(other, 7)}: the motion is too sensitive by then. Ask about an earlier moment."
        )
    words = (
        "There is no closed form, so step the equations numerically ",
        *what,
        ". A second run, at another tolerance, agrees.",
    )
    return as_number(setup, label, 0.0 if abs(value) <= 1e-13 * size else value, *words)


def stepped_until(setup: Setup, when: Boolean, expr: Expr, label: Expr) -> Result:
    return by_stepper(setup, label, partial(simulated, setup, expr, when), "until ", when)


def ties(setup: Setup) -> list[sympy.Eq]:
    return [equation(*pair) for pair in setup.values.items()]


def as_number(setup: Setup, label: Expr, value: float, *words: str | Basic) -> Result:
    """A result that holds for the setup's own values only."""
    number = sympy.Float(value, 15)
    tied = tuple(tie for tie in ties(setup) if tie.lhs != label)
    return Result(label, number, (), tied, step(*words, show=[equation(label, number)]))
