"""The check under each worked solution: the same quantity from the stepper, which knows no formula.

It is made for every form, so a draw for which the formula picks the wrong root never reaches a student.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError
from mechsym.notation import parse
from mechsym.notation.symbols import TIME
from mechsym.numeric.simulate import Run, run
from mechsym.sheets.amounts import in_full
from mechsym.sheets.batch import Row, moment
from mechsym.sheets.document import Amount, Block, Math, Paragraph, Strong, Text, slot
from mechsym.sheets.formulas import tex
from mechsym.sheets.instances import Instance, OutOfRegime, instance
from mechsym.sheets.posed import Posed
from mechsym.sheets.quantities import si_unit
from mechsym.sheets.working import amount
from mechsym.solve.evaluate import vectorised
from mechsym.solve.sought import sought, spelling

type Check = Callable[[Instance], Text]

_AGREEMENT = 1e-6
_DIGITS = 5
_NEARBY = tuple(sympy.Rational(n, 1000) for n in (1000, 999, 1001))
_STEPPED = "Stepping the equations of motion numerically"


class Disagreement(OutOfRegime):
    """The formula and the stepper give different numbers."""


class Checker:
    def __init__(self, posed: Posed, until: Any) -> None:
        can_step = posed.kind != "sketch" and not posed.setup.missing()
        self._check = _by_stepping(posed, until) if can_step else None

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
    try:
        check = _suitable(posed, until)
        if check:
            check(instance(posed, Row.of(posed.setup), posed.setup))
    except Disagreement as disagreement:
        raise MechsymError(f"{disagreement} No key is written that might be wrong.") from None
    except MechsymError:
        if posed.is_tied and posed.result.measures:
            raise
        return None
    return check


def _suitable(posed: Posed, until: Any) -> Check | None:
    asked = posed.part.question
    if asked.limit or asked.small or asked.method or posed.is_equations:
        return None
    if not posed.is_plain:
        return _with_the_answer_put_in(posed) if asked.when and posed.is_number else None
    if posed.result.measures:
        return partial(_at_the_moment, *posed.result.measures) if posed.is_number else None
    if spelling(asked.find) == "period":
        return _in_the_same_phase if posed.result.meaning == "damped period" else _returns
    return None if asked.when else _on_the_way(posed, moment(posed.setup, until or 1))


def _stepped_quantity(posed: Posed, source: Any) -> Expr:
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


def _at_the_moment(formula: Expr, when: Boolean, instance: Instance) -> Text:
    values = instance.row.run_until(when).along([formula])[:, 0]
    _compare(instance, instance.value, values[-1], values)
    return (f"{_STEPPED} gives ", _equals(instance, values[-1] if instance.value else 0), ".")


def _on_the_way(posed: Posed, end: Boolean) -> Check:
    """A constant, or a formula in time or in the state, at a round time in the first phase."""
    formula = _stepped_quantity(posed, posed.part.question.find)
    across = sought(posed.setup, posed.part.question.against or "t").expr
    varying = sorted(posed.inputs - posed.setup.values.keys(), key=str)
    meanings = [sought(posed.setup, name).expr for name in varying]

    def check(instance: Instance) -> Text:
        motion = instance.row.run_until(end)
        time = float(f"{0.4 * min(motion.pieces[0].leg.t[-1], _first_turn(motion, across)):.0e}")
        stepped, *state = motion.at(np.array([time]), [formula, *meanings])[0]
        expected = instance.value
        if not posed.is_number:
            values = instance.setup.floats
            expected = float(_function(posed, (*values, *varying))(*values.values(), *state)[0])
        if np.isnan(expected):
            raise OutOfRegime("The formula has no value on the way.")
        _compare(instance, expected, stepped, motion.along([formula]))
        at = Math(f"t = {slot(0)}", (Amount(in_full(time), "s" * bool(instance.setup.dimensions)),))
        same = ", as the formula does." if not instance.posed.is_number else "."
        return (f"{_STEPPED} to ", at, " gives ", _equals(instance, stepped if expected else 0), same)

    return check


def _first_turn(motion: Run, quantity: Expr) -> float:
    """A path such as y(x) describes the motion only until x turns back."""
    if quantity == TIME:
        return motion.t[-1]
    changes = np.diff(motion.along([quantity])[:, 0])
    turned = changes * changes[np.argmax(changes != 0)] < 0
    return motion.t[np.argmax(turned) if turned.any() else -1]


@lru_cache(256)
def _function(posed: Posed, arguments: tuple[Symbol, ...]) -> Callable[..., list[np.ndarray]]:
    return vectorised([posed.result.form], posed.result.definitions, arguments)


def _returns(instance: Instance) -> Text:
    states = run(instance.setup, instance.value).states
    if (abs(states[-1] - states[0]) > _AGREEMENT * np.ptp(states, axis=0)).any():
        raise OutOfRegime("After one period the motion is not back at its start.")
    return (f"{_STEPPED} for ", _equals(instance, instance.value), " brings the motion back to its start.")


def _in_the_same_phase(instance: Instance) -> Text:
    """A damped period shrinks every speed and acceleration by one factor."""
    model = instance.setup.model
    rates = run(instance.setup, instance.value).along([*model.speeds, *model.accelerations])
    factor = rates[-1] @ rates[0] / (rates[0] @ rates[0])
    if factor <= 0 or (abs(rates[-1] - factor * rates[0]) > _AGREEMENT * np.ptp(rates, axis=0)).any():
        raise OutOfRegime("After one period the motion is not in the phase of its start.")
    return (
        f"{_STEPPED} for ",
        _equals(instance, instance.value),
        " brings the swing back to the same phase.",
    )


def _with_the_answer_put_in(posed: Posed) -> Check:
    asked = posed.part.question
    parameter, when = parse.name(asked.find), moment(posed.setup, asked.when)

    def stepped(instance: Instance, formula: Expr, factor: Expr = sympy.S.One) -> np.ndarray:
        changed = ((parameter, factor * instance.posed.result.formula),)
        return instance.row.run_until(when, changed).along([formula])[:, 0]

    def meets(instance: Instance) -> Text:
        gaps = stepped(instance, condition.lhs - condition.rhs)
        if abs(gaps[-1]) > _AGREEMENT * abs(gaps).max():
            raise Disagreement(f"With that {parameter}, stepping does not give {asked.such_that}.")
        return (f"{_STEPPED} with ", _equals(instance, instance.value), " meets the condition.")

    def is_best(instance: Instance) -> Text:
        nearby = [stepped(instance, aim, factor)[-1] for factor in _NEARBY]
        if nearby[0] != (max if asked.maximise else min)(nearby):
            raise OutOfRegime(f"Stepping finds a better {parameter} nearby.")
        worse = "smaller" if asked.maximise else "larger"
        return (
            f"{_STEPPED} with ",
            Math(tex(parameter)),
            f" 0.1% above or below this gives a {worse} result.",
        )

    if asked.such_that:
        condition = moment(posed.setup, asked.such_that)
        return meets
    aim = _stepped_quantity(posed, asked.maximise or asked.minimise)
    return is_best


def _units(instance: Instance) -> Text:
    posed = instance.posed
    if not (posed.setup.dimensions and posed.inputs) or posed.is_equations or not posed.formula_dimension:
        return ()
    unit = si_unit(posed.formula_dimension)
    if not unit:
        return ("The units in the formula cancel, as they should.",)
    return ("The units in the formula reduce to ", Math(slot(0), (Amount("", unit),)), ", as they should.")
