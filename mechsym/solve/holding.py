"""A slope cannot pull and a string cannot push, so a closed form holds only until one of them would have to."""

import math
from dataclasses import replace

import sympy

from mechsym.model.one_sided import undecided
from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME
from mechsym.numeric.failures import Breakdown, OutOfSteps
from mechsym.numeric.kernel import BY_DEFAULT
from mechsym.numeric.simulate import run
from mechsym.solve.numbers import value_of
from mechsym.solve.stepped import ties

_STEPS_TO_LOOK_AHEAD = 5000


def require_held(setup: Setup, until: float) -> None:
    """The stepper watches those forces, and says when and why one fails."""
    if undecided(setup) and not setup.missing() and math.isfinite(until):
        run(setup, until)


def while_held(result: Result, setup: Setup, moment: Result | None = None) -> Result:
    """With the conditions that those forces set. `moment` is the time that the result is for, if it has one."""
    steady = [
        limit.force for limit in setup.model.one_sided if not limit.force.free_symbols & setup.model.variables
    ]
    conditions = [force >= 0 for force in steady]
    if undecided(setup) and not setup.missing():
        conditions += ties(setup)
        if moment is not None:
            require_held(setup, value_of(moment, setup) or 0.0)
        else:
            conditions += _until_let_go(setup)
    return replace(result, conditions=(*result.conditions, *conditions))


def _until_let_go(setup: Setup) -> list[sympy.Basic]:
    try:
        run(setup, math.inf, (), replace(BY_DEFAULT, most_steps=_STEPS_TO_LOOK_AHEAD))
    except Breakdown as end:
        return [sympy.Le(TIME, sympy.Float(end.t))]
    except OutOfSteps:
        pass
    return []
