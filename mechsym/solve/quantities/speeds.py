"""Speeds that have names, and coming to rest."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from mechsym.errors import MechsymError, NoClosedForm, NoEvent
from mechsym.model.explicit import solved
from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.model.steps import step
from mechsym.notation.symbols import TIME, equation, fresh
from mechsym.numeric.failures import Breakdown
from mechsym.numeric.simulate import run
from mechsym.solve import limits, stepped
from mechsym.solve.course import course, likely_course
from mechsym.solve.events.first import first_zero
from mechsym.solve.joined import JoinedCase
from mechsym.solve.ledger import Ledger
from mechsym.solve.measuring import at_moment
from mechsym.solve.numbers import value_of
from mechsym.solve.quantities.stated import fact
from mechsym.solve.regimes import combined, in_each_regime
from mechsym.solve.samples import sample
from mechsym.solve.sought import Sought, output_names, sought

_LOOK_AHEAD = 6


def _speed(setup: Setup) -> Sought:
    if output := output_names(setup).get("speed"):
        return sought(setup, output.name)
    speeds = setup.model.speeds
    size = sympy.sqrt(sum(speed**2 for speed in speeds))
    return replace(sought(setup, speeds[0].name), expr=size, label=fresh(("v", "u"), setup.symbols))


def terminal_speed(setup: Setup) -> Result:
    """The speed at which drag balances the steady force, or else that which the motion tends to."""
    model = setup.model
    rates = (
        {}
        if model.walls or model.frictions
        else dict(zip(model.speeds, solved(model).values(), strict=False))
    )
    still = dict.fromkeys(model.speeds, S.Zero)
    driven = [speed for speed, rate in rates.items() if rate.xreplace(still) != 0]
    found = []
    if len(driven) == 1 and not any(rate.has(TIME, *model.positions) for rate in rates.values()):
        outcomes = in_each_regime(setup, (), partial(_balancing_speed, setup, rates, driven[0]))
        found = [outcome for outcome in outcomes if outcome]
    if result := combined(found, setup) if found else fact(setup, "terminal speed"):
        return result
    if len(model.speeds) == 1 and model.is_second_order:
        with suppress(MechsymError):
            result = _in_the_long_run(setup, _speed(setup))
            if result.form != 0 and not result.form.has(sympy.oo):
                return replace(result, meaning="terminal speed")
    raise MechsymError(
        'The speed does not level off at one value here, so there is no terminal speed. Try "top speed".'
    )


def _balancing_speed(
    setup: Setup, rates: dict[Symbol, Expr], driven: Symbol, witness: Setup
) -> tuple[Result | None, Ledger]:
    ledger, still = Ledger(setup, witness.values), dict.fromkeys(rates, S.Zero)
    size, label = sympy.Dummy(positive=True), fresh(("v_t", "v_T"), setup.symbols)
    push = rates[driven].xreplace(still)
    # A constant power gives no finite force at rest, and pushes the way the body goes.
    along = {
        **still,
        driven: ledger.sign(setup.start[driven] if push.has(S.ComplexInfinity, S.NaN) else push) * size,
    }
    left = {speed: rate.xreplace(along) for speed, rate in rates.items()}
    balance = left.pop(driven)
    crossing = None if any(left.values()) else first_zero(balance.xreplace({size: TIME}), ledger)
    if crossing is None:
        return None, ledger
    form = ledger.tidy(crossing.time)
    shown = [equation(balance.xreplace({size: label}), S.Zero), equation(label, form)]
    steps = step("At the terminal speed the acceleration is zero.", show=shown)
    return ledger.result(label, form, steps, setup.dimensions.get(driven), "terminal speed"), ledger


def at_top_speed(setup: Setup, quantity: Sought) -> Result:
    """At the first peak of the speed, or at a faster start, provided that no higher one soon follows."""
    speed = _speed(setup)
    growth = sympy.factor_terms(setup.model.derivative(speed.expr**2))
    slowing = sympy.Lt(growth.as_independent(*setup.model.variables)[1] * growth.as_coeff_Mul()[0], 0)
    if not setup.missing():
        peak, time = (
            value_of(at_moment(setup, each, slowing), setup) or 0
            for each in (speed, sought(setup, TIME.name))
        )
        try:
            later = run(setup, _LOOK_AHEAD * time)
        except Breakdown as end:
            later = run(setup, 0.99 * end.t)
        speeds = later.along([speed.expr])
        if np.argmax(speeds) == 0 and np.max(speeds) > peak * (1 + 1e-7):
            at_start = at_moment(setup, quantity, equation(TIME, S.Zero))
            return replace(at_start, conditions=(*at_start.conditions, *stepped.ties(setup)))
        if np.max(speeds) > peak * (1 + 1e-7):
            raise MechsymError(
                "The first peak of the speed is not its highest. Use .simulate(until) and look at the run."
            )
    return at_moment(setup, quantity, slowing)


def top_speed(setup: Setup) -> Result:
    try:
        return replace(at_top_speed(setup, _speed(setup)), meaning="top speed")
    except NoEvent:
        raise NoEvent(
            'The speed has no peak after the start. If it levels off, ask for the "terminal speed".'
        ) from None


def _at_final_stop(setup: Setup, quantity: Sought) -> Result | None:
    """At the moment from which nothing moves, if there is one."""
    try:
        solution = likely_course(setup)
    except NoClosedForm:
        read = partial(stepped.at_rest, setup, quantity.expr)
        return quantity.found_by(
            lambda expr, label: stepped.by_stepper(setup, label, read, "until the motion stops")
        )
    stops = [case.comes_to_rest() for case in solution.cases if isinstance(case, JoinedCase)]
    if not any(stops):
        return None
    return quantity.found_by(lambda *asked: combined([stop.result(*asked) for stop in stops if stop], setup))


def at_rest(setup: Setup, quantity: Sought) -> Result:
    """When the motion has stopped for good; where it only dies away, in the long run."""
    if final := _at_final_stop(setup, quantity):
        return final
    try:
        is_dying = all(
            _in_the_long_run(setup, sought(setup, speed.name)).form == 0 for speed in setup.model.speeds
        )
    except MechsymError:
        is_dying = False
    if not is_dying:
        raise NoEvent("The motion never comes to rest.")
    return _in_the_long_run(setup, quantity)


def _in_the_long_run(setup: Setup, quantity: Sought) -> Result:
    return limits.limit(setup, quantity.found_by(course(setup).formula), TIME, "oo", None)[1]


def _at_first_stop(setup: Setup, quantity: Sought) -> Result:
    if len(setup.model.speeds) > 1:
        return at_rest(setup, quantity)
    try:
        return at_moment(setup, quantity, equation(setup.model.speeds[0], S.Zero))
    except NoEvent:
        return at_rest(setup, quantity)


def _first_stop_is_a_turn(setup: Setup) -> bool:
    """Whether the speed's first zero is not the stop that is meant: rest comes later, or it swings from rest."""
    model = setup.model
    from_rest = setup.sign(setup.start[model.speeds[0]]) == 0
    if len(model.speeds) > 1 or (model.is_smooth and not from_rest):
        return False
    witnesses = [sample(setup)]
    if setup.missing() and not model.is_smooth:
        witnesses = [case.itinerary.witness for case in course(setup).cases if isinstance(case, JoinedCase)]
    for witness in filter(None, witnesses):
        first, final = (_time_of(at_stop, witness) for at_stop in (_at_first_stop, _at_final_stop))
        if final > first * (1 + stepped.AGREEMENT) and (from_rest or final < math.inf):
            return True
    return False


def _time_of(at_stop: Callable[[Setup, Sought], Result | None], setup: Setup) -> float:
    with suppress(NoEvent):
        if stop := at_stop(setup, sought(setup, TIME.name)):
            return value_of(stop, setup) or 0.0
    return math.inf


def stopping_time(setup: Setup) -> Result:
    at_stop = at_rest if _first_stop_is_a_turn(setup) else _at_first_stop
    return replace(at_stop(setup, sought(setup, TIME.name)), meaning="stopping time")


def stopping_distance(setup: Setup) -> Result:
    """In a straight line from the start."""
    model = setup.model
    if not model.positions:
        raise MechsymError("A distance needs a position: write the equation with x'' rather than v'.")
    if _first_stop_is_a_turn(setup):
        raise MechsymError(
            "It does not simply slow down to rest, so there is no one stopping distance. Ask for "
            f'{model.positions[0]} with when="rest", or with when="{model.speeds[0]} = 0" for the first turn.'
        )
    distance = sympy.sqrt(sum((name - setup.start[name]) ** 2 for name in model.positions))
    label = fresh(("d", "D"), setup.symbols)
    return _at_first_stop(
        setup,
        replace(
            sought(setup, model.positions[0].name), expr=distance, label=label, meaning="stopping distance"
        ),
    )
