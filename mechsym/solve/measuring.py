"""A quantity as a function of time, at a moment, or along a path: by the shortest route that gives it."""

from dataclasses import replace
from functools import partial

import sympy
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError, NoClosedForm
from mechsym.model.explicit import TooCoupled
from mechsym.model.phases import Phases
from mechsym.model.result import Result, inline
from mechsym.model.setup import Setup
from mechsym.model.steps import sequence, step
from mechsym.notation.symbols import TIME, equation, fresh
from mechsym.solve.chronicle import renamed
from mechsym.solve.conserving import by_conservation, without_values
from mechsym.solve.course import course, likely_course
from mechsym.solve.deadline import OutOfTime, within
from mechsym.solve.holding import while_held
from mechsym.solve.joined import JoinedCase
from mechsym.solve.ledger import Ledger
from mechsym.solve.moments import in_state
from mechsym.solve.patterns import note_why_it_begins
from mechsym.solve.regimes import combined, in_each_regime
from mechsym.solve.revising import substituted
from mechsym.solve.sought import Sought
from mechsym.solve.stages import after_jumps
from mechsym.solve.stepped import run_until, stepped_until, ties
from mechsym.solve.tidy import shorten

_SECONDS_FOR_ALGEBRA = 1.5


def in_general(setup: Setup, quantity: Sought) -> Result:
    """With no moment named: a constant, a force or acceleration in the state, or else a function of time."""
    model, expr = setup.model, quantity.expr
    if not expr.free_symbols & model.variables:
        return quantity.found_by(partial(_as_it_stands, setup))
    is_force = expr.has(*model.accelerations, *model.reactions) or quantity.meaning in (
        "normal force",
        "tension",
    )
    if is_force and _has_one_phase(setup):
        return quantity.found_by(partial(_in_first_phase, setup, at_start=False))
    if model.is_smooth and expr not in model.state and _never_changes(expr, setup):
        result = quantity.found_by(partial(_in_first_phase, setup, at_start=True))
        why = step("Its rate of change is zero along the motion, so it keeps its value at the start.")
        return replace(result, derivation=sequence(why, result.derivation))
    try:
        result = quantity.found_by(course(setup).formula)
    except NoClosedForm:
        if quantity.label == expr and not is_force:
            raise
        in_the_state = partial(_in_first_phase, at_start=False) if is_force else _as_it_stands
        return quantity.found_by(partial(in_the_state, setup))
    # No time is negative, so |a t| is |a| t.
    bars = {part: abs(part.args[0] / TIME) * TIME for part in result.form.atoms(sympy.Abs)}
    form = result.form.xreplace(bars) if result.formula.has(TIME) else result.form
    if not bars or any(inline(part, result.definitions).has(TIME) for part in form.atoms(sympy.Abs)):
        return result
    ledger = Ledger(setup, setup.values, result.definitions, result.conditions)
    form = form.replace(sympy.Abs, lambda a: ledger.tidy(abs(a))) if form.has(TIME) else ledger.tidy(form)
    derivation = sequence(*renamed([result.derivation], {result.form: form}))
    return replace(result, form=form, conditions=tuple(ledger.conditions), derivation=derivation)


def _has_one_phase(setup: Setup) -> bool:
    try:
        cases = () if setup.model.is_smooth else course(setup).cases
    except NoClosedForm:
        return False
    return not any(isinstance(case, JoinedCase) and case.itinerary.has(1) for case in cases)


def _never_changes(expr: Expr, setup: Setup) -> bool:
    try:
        return bool(shorten(in_state(setup.model.derivative(expr), setup.model)) == 0)
    except TooCoupled:
        return False


def _as_it_stands(setup: Setup, expr: Expr, label: Expr) -> Result:
    ledger = Ledger(setup, setup.values)
    form = ledger.tidy(expr) if expr.has(sympy.Abs) and not setup.missing(expr) else shorten(expr)
    steps = sequence() if form == expr else step("That is,", show=[equation(label, form)])
    return ledger.result(label, form, steps)


def at_moment(setup: Setup, quantity: Sought, when: Boolean) -> Result:
    return replace(_at_moment(setup, quantity, when), measures=(quantity.expr, when))


def _at_moment(setup: Setup, quantity: Sought, when: Boolean) -> Result:
    """From the start, from the closed form, or failing that from the stepper."""
    if when in (equation(TIME, S.Zero), equation(S.Zero, TIME)):
        return quantity.found_by(partial(_in_first_phase, setup, at_start=True))
    try:
        return quantity.found_by(likely_course(setup).when(when, setup).result)
    except NoClosedForm:
        return quantity.found_by(partial(_without_closed_form, setup, when))


def _without_closed_form(setup: Setup, when: Boolean, expr: Expr, label: Expr) -> Result:
    found = _from_conservation(setup, when, expr, label)
    return found or stepped_until(setup, when, expr, label)


def _from_conservation(setup: Setup, when: Boolean, expr: Expr, label: Expr) -> Result | None:
    if setup.missing() or setup.missing(when):
        find = partial(without_values, setup, expr, label, when)
    else:
        ledger = Ledger(setup, setup.values, conditions=ties(setup))
        find = partial(by_conservation, setup, expr, label, when, run_until(setup, when), ledger)
    try:
        return within(_SECONDS_FOR_ALGEBRA, find)
    except OutOfTime, TooCoupled:
        return None


def _in_first_phase(setup: Setup, expr: Expr, label: Expr, at_start: bool) -> Result:
    def work(witness: Setup) -> tuple[Result, Ledger]:
        ledger, start = Ledger(setup, witness.values), {**setup.start, TIME: S.Zero}
        model, formula, steps = setup.model, expr, []
        if not model.is_smooth and (not at_start or expr.has(*model.accelerations, *model.reactions)):
            transition = Phases(witness).begin(0.0, ledger.numbers.array(setup.start.values()))
            phase, start = transition.phase, {**after_jumps(setup.start, transition), TIME: S.Zero}
            model, formula = phase.model, phase.substitute(expr)
            note_why_it_begins(phase, start, ledger)
            for guard in phase.guards:
                ledger.sign(in_state(guard.expr, model).xreplace(start))
            steps.append(step(f"The motion begins in this phase: {phase.description}.", show=model.equations))
        if (explicit := in_state(formula, model)) != formula:
            shown = [equation(label, ledger.tidy(explicit))]
            steps.append(step("Solve the equations of motion for ", label, ".", show=shown))
        form = ledger.tidy(explicit.xreplace(start) if at_start else explicit)
        if at_start:
            steps.append(
                step("Put in the state at ", equation(TIME, S.Zero), ".", show=[equation(label, form)])
            )
        return ledger.result(label, form, sequence(*steps)), ledger

    results = list(in_each_regime(setup, (), work))
    return while_held(combined(results, setup), setup, Result(TIME, S.Zero))


def along_path(setup: Setup, quantity: Sought, coordinate: Sought) -> Result:
    """The quantity as a function of another: eliminate the time, on the first pass through each value."""
    variable = coordinate.label
    if not isinstance(variable, Symbol) or not coordinate.expr.free_symbols & setup.model.variables:
        raise MechsymError(
            f"against needs a coordinate or an output that changes with the motion, not {variable}."
        )
    value = fresh(f"{variable.name}_path", setup.symbols)
    free, there = replace(setup, unstated=setup.unstated | {value}), equation(coordinate.expr, value)
    try:
        solved = course(setup)
    except NoClosedForm:
        if (found := _from_conservation(free, there, quantity.expr, quantity.label)) is None:
            raise
        steps = sequence(*renamed([found.derivation], {value: variable}))
        return quantity.found_by(lambda *_: replace(substituted(found, {value: variable}), derivation=steps))
    orbit = solved.fact(lambda motion: motion.facts.get("orbit"))
    if orbit is not None and orbit.label == quantity.label and orbit.formula.has(variable):
        return orbit
    result = quantity.found_by(solved.when(there, free).result)
    # The path includes its first point.
    closed = (_closed(condition, value) for condition in result.conditions)
    result = substituted(replace(result, conditions=tuple(closed)), {value: variable})
    form = result.form
    if (polynomial := form.as_poly(variable)) is not None:
        form = sympy.Add(*(shorten(size) * variable**power for (power,), size in polynomial.terms()))
    case = solved.cases[0]
    times = (
        equation(each.label, case.formula(each.expr, each.label).form) for each in (coordinate, quantity)
    )
    steps = sequence(
        *case.motion.steps,
        step("In terms of the time,", show=times),
        step(
            "Solve the first for ",
            TIME,
            ", and put that into the second.",
            show=[equation(quantity.label, form)],
        ),
    )
    return replace(result, form=form, derivation=steps)


def _closed(condition: Boolean, value: Symbol) -> Boolean:
    strict = [part for part in condition.atoms(sympy.Lt, sympy.Gt) if part.has(value) and 0 in part.args]
    return condition.xreplace({part: part.weak for part in strict})
