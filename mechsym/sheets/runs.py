"""Stepping a problem for its checks and pictures: told once when to stop, then run for each form."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from mechsym.model.reading import read_value
from mechsym.model.setup import Setup
from mechsym.notation.dimension import DURATION
from mechsym.notation.symbols import TIME, equation
from mechsym.numeric.kernel import BY_DEFAULT
from mechsym.numeric.options import is_condition
from mechsym.numeric.simulate import Run
from mechsym.solve.sought import read_moment
from mechsym.solve.stepped import MOST_STEPS, run_until

Runner = Callable[[Setup], Run]

# Not the default tolerance, so that even an answer that was found by stepping meets other steps.
STEPPING = replace(BY_DEFAULT, tol=1e-11, most_steps=MOST_STEPS)


def runner(setup: Setup, until: Any) -> Runner:
    """Runs `setup`, with any other values, to a time or a condition."""
    if is_condition(until):
        labelled, when = read_moment(setup, until)
    else:
        labelled, when = setup, equation(TIME, read_value(setup, until, DURATION))
    return lambda other: run_until(
        other if labelled is setup else labelled.with_values(other.values), when, STEPPING
    )
