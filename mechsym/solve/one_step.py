"""Questions about a method: what one step does to a quantity, exactly, and the method's order."""

import re
from typing import Any

import numpy as np
import sympy
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError
from mechsym.model.explicit import solve_linear, solved
from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.model.steps import sequence, step
from mechsym.notation.dimension import DURATION, NUMBER
from mechsym.notation.symbols import TIME, equation, fresh
from mechsym.numeric.kernel import Stepping
from mechsym.numeric.methods import Method
from mechsym.numeric.methods.analysis import STEP, local_errors
from mechsym.numeric.methods.method import Flow
from mechsym.solve.deadline import OutOfTime, within
from mechsym.solve.ledger import Ledger
from mechsym.solve.moments import in_state
from mechsym.solve.revising import Found, read_labelled
from mechsym.solve.samples import sample
from mechsym.solve.sought import Sought
from mechsym.solve.stepped import as_number, simulated

SECONDS = 4.0


def _in_words(method: Method) -> str:
    words = method.name.replace("-", " ").replace("semi ", "semi-")
    return re.sub(r"euler|heun|verlet|yoshida|bulirsch|stoer", lambda name: name[0].capitalize(), words)


def order_of(method: Method, setup: Setup) -> Result:
    """From the lowest power of the step in the error of one step."""
    power = min(
        powers[0] for error in local_errors(method) if error != 0 for powers in error.as_poly(STEP).monoms()
    )
    label = fresh(("p", "n"), setup.symbols)
    steps = sequence(
        step(f"One step of the {_in_words(method)} method is", show=method.update_rule),
        step(
            "Compare it with the Taylor series of the true motion. What is left begins with",
            show=method.error_term,
        ),
        step(
            "A fixed time takes ",
            1 / STEP,
            " steps, so the error over it has one power fewer.",
            show=[equation(label, S(power - 1))],
        ),
    )
    return Result(label, S(power - 1), derivation=steps, dimension=NUMBER, meaning="order")


class _ExactFlow(Flow):
    def implicit(self, t: Expr, y: np.ndarray, h: Expr) -> np.ndarray:
        unknowns = [sympy.Dummy(real=True) for _ in y]
        residuals = sympy.Matrix(np.array(unknowns) - y - h * self.rate(t, np.array(unknowns)))
        matrix = residuals.jacobian(unknowns)
        if matrix.has(*unknowns):
            raise MechsymError(
                "An implicit step has a formula only for linear equations. Add when= for a number."
            )
        right = -residuals.xreplace(dict.fromkeys(unknowns, S.Zero))
        return np.array(list(solve_linear(matrix.tolist(), list(right), unknowns).values()))


def by_method(setup: Setup, quantity: Sought, method: Method, length: Any, when: Boolean | None) -> Found:
    """After one step from the start, as a formula; or at a moment in a run of such steps, as a number."""
    if length is None:
        raise MechsymError(f'A question about {method.name} needs the length of its step, such as step="h".')
    setup, h = read_labelled(setup, length, Symbol("h"), DURATION)
    if when is None and setup.model.is_smooth and not setup.model.constraints:
        try:
            return setup, quantity.found_by(
                lambda expr, label: within(SECONDS, _one_step, setup, expr, label, method, h)
            )
        except OutOfTime:
            pass
    setup.require("A run of this method", h)
    moment = equation(TIME, h) if when is None else when
    stepping = Stepping(method, float(h.xreplace(setup.values)), normalise=False)
    value, _ = simulated(setup, quantity.expr, moment, stepping)
    words = f"Run the {_in_words(method)} method with the step ", h, " until ", moment, "."
    return setup, quantity.found_by(lambda expr, label: as_number(setup, label, value, *words))


def _one_step(setup: Setup, expr: Expr, label: Expr, method: Method, h: Expr) -> Result:
    model = setup.model
    if method.split and not model.positions:
        raise MechsymError(
            f"{method.name} treats positions and velocities apart, so it needs equations of second order."
        )
    rates = [*model.rates, *(solved(model)[name] for name in model.accelerations)]
    witness = sample(setup, [name > 0 for name in setup.assumed_positive([h, expr])]) or setup
    ledger = Ledger(setup, witness.values)

    def rate(t: Expr, y: np.ndarray) -> np.ndarray:
        place = {TIME: t, **dict(zip(model.state, y, strict=True))}
        return np.array([ledger.tidy(formula.xreplace(place)) for formula in rates])

    start = np.array(list(setup.start.values()))
    stepped = method.step(_ExactFlow(rate, len(model.positions)), S.Zero, start, h)
    state = dict(zip(model.state, map(ledger.tidy, stepped), strict=True))
    form = ledger.tidy(in_state(expr, model).xreplace({**state, TIME: h}))
    steps = [
        step(f"One step of the {_in_words(method)} method is", show=method.update_rule),
        step("From the start, that gives", show=[equation(*pair) for pair in state.items()]),
    ]
    steps += [step("Put these into ", label, ".", show=[equation(label, form)])] if expr not in state else []
    return ledger.result(label, form, sequence(*steps))
