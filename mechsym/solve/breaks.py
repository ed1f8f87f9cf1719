"""Conditions with a pole, a jump or a limited domain, where algebra may take a break for a root or miss one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import sympy
from sympy import Expr
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError, NoEvent
from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME
from mechsym.numeric.endings import endings, has_breaks
from mechsym.numeric.simulate import run
from mechsym.solve.numbers import Numbers
from mechsym.solve.stepped import AGREEMENT, STEPPING, run_until, stepped_until
from mechsym.solve.working import Unsolved


class FirstMoment(Protocol):
    def result(self, expr: Expr, label: Expr) -> Result: ...


@dataclass(frozen=True)
class _Stepped:
    setup: Setup
    when: Boolean

    def result(self, expr: Expr, label: Expr) -> Result:
        return stepped_until(self.setup, self.when, expr, label)


def confirmed(setup: Setup, when: Boolean, by_algebra: Callable[[], FirstMoment]) -> FirstMoment:
    """The moment from the closed form, unless the stepper finds another."""
    sides = (side for test in when.atoms(sympy.Rel) for side in test.args)
    is_doubtful = any(has_breaks(side, setup.model.variables) for side in sides)
    can_step = not (setup.missing() or setup.missing(when) or setup.model.functions)
    try:
        found = by_algebra()
        if not (is_doubtful and can_step) or _is_met_then(setup, when, found.result(TIME, TIME)):
            return found
    except NoEvent:
        if not (is_doubtful and can_step):
            raise
    except Unsolved:
        pass
    run_until(setup, when)  # NoEvent is due now, not when an answer is read.
    return _Stepped(setup, when)


def _is_met_then(setup: Setup, when: Boolean, moment: Result) -> bool:
    """True as well if the stepper cannot say."""
    time = float(Numbers(setup.values, moment.definitions)(moment.form) or 0)
    try:
        motion = run(setup, time * (1 + AGREEMENT), endings(when), STEPPING)
    except MechsymError:
        return True
    return motion.stopped and not 0 < motion.t[-1] < time * (1 - AGREEMENT)
