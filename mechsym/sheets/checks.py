"""The check under each worked solution: the same quantity from the stepper, which knows no formula.

It is made for every form, so a draw for which the formula picks the wrong root never reaches a student.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from mechsym.errors import MechsymError
from mechsym.model.reading import read_condition
from mechsym.model.setup import Setup
from mechsym.notation import parse
from mechsym.notation.dimension import DURATION
from mechsym.numeric.simulate import run
from mechsym.sheets.amounts import in_full
from mechsym.sheets.document import Amount, Block, Math, Paragraph, Strong, Text, slot
from mechsym.sheets.formulas import tex
from mechsym.sheets.posed import Instance, OutOfRegime, Posed, instance
from mechsym.sheets.quantities import si_unit
from mechsym.sheets.runs import STEPPING, Runner, runner
from mechsym.sheets.working import amount
from mechsym.solve.numbers import Numbers
from mechsym.solve.sought import sought, spelling
from mechsym.solve.stepped import run_until

Check = Callable[[Instance], Text]

_AGREEMENT = 1e-6
_DIGITS = 5
_STEPPED = "Stepping the equations of motion numerically"


class Disagreement(OutOfRegime):
    """The formula and the stepper give different numbers."""


class Checker:
    def __init__(self, posed: Posed, until: Any) -> None:
        self._check = _by_stepping(posed, until) if posed.result and not posed.setup.missing() else None

    def check(self, instance: Instance) -> tuple[Block, ...]:
        try:
            words = self._check(instance) if self._check else _units(instance)
        except OutOfRegime:
            raise
        except MechsymError as error:
            raise OutOfRegime(str(error)) from None
        return (Paragraph((Strong("Check."), " ", *words)),) if words else ()


def _by_stepping(posed: Posed, until: Any) -> Check | None:
    """None where the stepper has no way to the quantity, as for a limit or an escape speed."""
    asked = posed.part.question
    when = None if posed.kind == "sketch" else asked.when
    if asked.limit or asked.small or asked.method or posed.is_equations:
        return None
    try:
        if spelling(asked.find) == "period" and posed.is_number:
            check = _returns
        elif asked.such_that or asked.maximise or asked.minimise:
            check = (
                _with_the_answer_put_in(posed, runner(posed.setup, when))
                if when and posed.is_number
                else None
            )
        elif when or posed.result.measures:
            check = _at_the_moment if posed.is_number and posed.result.measures else None
        else:
            check = _on_the_way(posed, runner(posed.setup, until or 1))
        if check:
            check(instance(posed, posed.setup, {}))
    except Disagreement as disagreement:
        raise MechsymError(
            f"{disagreement} No key is written that might be wrong. Please report this problem."
        ) from None
    except MechsymError:
        return None
    return check


def _stepped_quantity(posed: Posed, source: str) -> Expr:
    formula = sought(posed.setup, source).expr
    if not formula.free_symbols & posed.setup.model.variables:
        raise MechsymError(f"{source} is no quantity of the motion.")
    return formula


def _compare(instance: Instance, expected: float, stepped: float, values_on_the_way: np.ndarray) -> None:
    size = float(np.abs(values_on_the_way[np.isfinite(values_on_the_way)]).max(initial=0))
    if not abs(expected - stepped) <= _AGREEMENT * max(abs(expected), size / 100) + 1e-12 * (expected == 0):
        find = instance.posed.part.question.find
        raise Disagreement(f"For {find} the formula gives {expected:.8g}, but stepping gives {stepped:.8g}.")


def _equals(instance: Instance, value: float) -> Math:
    return Math(f"{tex(instance.posed.result.label)} = {slot(0)}", (amount(instance, value, _DIGITS),))


def _at_the_moment(instance: Instance) -> Text:
    formula, when = instance.posed.result.measures
    values = run_until(instance.setup, when, STEPPING).along([formula])[:, 0]
    _compare(instance, instance.value, values[-1], values)
    return (f"{_STEPPED} gives ", _equals(instance, values[-1] if instance.value else 0), ".")


def _on_the_way(posed: Posed, stepper: Runner) -> Check:
    """A constant, or a formula in time or in the state, at a round time in the first phase."""
    formula, result = _stepped_quantity(posed, posed.part.question.find), posed.result
    varying = sorted(posed.inputs & posed.setup.model.variables, key=str)

    def check(instance: Instance) -> Text:
        motion = stepper(instance.setup)
        time = float(f"{0.4 * motion.pieces[0].leg.t[-1]:.0e}")
        stepped, *state = motion.at(np.array([time]), [formula, *varying])[0]
        expected = instance.value
        if expected is None:
            values = {**instance.setup.values, **dict(zip(varying, map(sympy.Rational, state), strict=True))}
            expected = Numbers(values, result.definitions)(result.form)
        if expected is None:
            raise OutOfRegime("The formula has no value on the way.")
        _compare(instance, float(expected), stepped, motion.along([formula]))
        at = Math(
            f"t = {slot(0)}", (Amount(in_full(time), si_unit(DURATION) * bool(instance.setup.dimensions)),)
        )
        same = ", as the formula does." if instance.value is None else "."
        return (f"{_STEPPED} to ", at, " gives ", _equals(instance, stepped if expected else 0), same)

    return check


def _returns(instance: Instance) -> Text:
    states = run(instance.setup, instance.value).states
    if (abs(states[-1] - states[0]) > _AGREEMENT * np.ptp(states, axis=0)).any():
        raise OutOfRegime("After one period the motion is not back at its start.")
    return (f"{_STEPPED} for ", _equals(instance, instance.value), " brings the motion back to its start.")


def _with_the_answer_put_in(posed: Posed, stepper: Runner) -> Check:
    asked = posed.part.question
    parameter = parse.name(asked.find)

    def stepped(setup: Setup, value: float, formula: Expr) -> np.ndarray:
        return stepper(setup.with_values({parameter: sympy.Rational(value)})).along([formula])[:, 0]

    def meets(instance: Instance) -> Text:
        setup = labelled.with_values(instance.setup.values)
        gaps = stepped(setup, instance.value, condition.lhs - condition.rhs)
        if abs(gaps[-1]) > _AGREEMENT * abs(gaps).max():
            raise OutOfRegime(f"With that {parameter}, stepping does not give {asked.such_that}.")
        return (f"{_STEPPED} with ", _equals(instance, instance.value), " meets the condition.")

    def is_best(instance: Instance) -> Text:
        nearby = [stepped(instance.setup, instance.value * factor, aim)[-1] for factor in (1, 0.999, 1.001)]
        if nearby[0] != (max if asked.maximise else min)(nearby):
            raise OutOfRegime(f"Stepping finds a better {parameter} nearby.")
        worse = "smaller" if asked.maximise else "larger"
        return (
            f"{_STEPPED} with ",
            Math(tex(parameter)),
            f" 0.1% above or below this gives a {worse} result.",
        )

    if asked.such_that:
        labelled, condition = read_condition(posed.setup, asked.such_that)
        return meets
    aim = _stepped_quantity(posed, asked.maximise or asked.minimise)
    return is_best


def _units(instance: Instance) -> Text:
    posed = instance.posed
    if not (instance.setup.dimensions and posed.inputs) or posed.is_equations or not posed.formula_dimension:
        return ()
    unit = si_unit(posed.formula_dimension)
    if not unit:
        return ("The units in the formula cancel, as they should.",)
    return ("The units in the formula reduce to ", Math(slot(0), (Amount("", unit),)), ", as they should.")
