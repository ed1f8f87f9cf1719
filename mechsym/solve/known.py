"""What can be said of a motion that has no closed form."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import takewhile
from math import factorial

import sympy
from sympy import Expr, Integral

from mechsym.derive.conservation import conserved
from mechsym.errors import MechsymError
from mechsym.model.explicit import solved
from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.model.steps import step
from mechsym.notation.dimension import DURATION
from mechsym.notation.symbols import TIME, dot, equation, time_derivative
from mechsym.solve.conserving import speed_by_place
from mechsym.solve.deadline import OutOfTime, within
from mechsym.solve.evaluate import value
from mechsym.solve.reduced import period_of, reduced
from mechsym.solve.tidy import shorten, size

_SECONDS_EACH = 0.5
_HIGHEST_POWER = 4
_MOST_SERIES = 4
_LONGEST_DERIVATIVE = 400
_LONGEST_COEFFICIENT = 20
_UNDEFINED = (sympy.nan, sympy.zoo, sympy.DiracDelta, sympy.Derivative)


def known_instead(setup: Setup) -> list[Result]:
    """Conserved quantities, the quadrature, the period and a series: each as far as it comes quickly."""
    known: list[Result] = []

    def gather(source: Callable[[Setup], Iterator[Result]]) -> None:
        known.extend(source(setup))

    for source in (_conserved, _quadrature, _period, _series):
        with suppress(OutOfTime, MechsymError):
            within(_SECONDS_EACH, gather, source)
    return known


def period_integral(setup: Setup) -> Result | None:
    """The period as an integral between turning points, where conservation laws leave one coordinate."""
    motion = reduced(setup)
    found = period_of(motion, setup) if motion else None
    if found and motion and motion.has_values(setup):
        try:
            value(found.form, found.definitions, setup)
        except MechsymError:
            return None  # It creeps up to a hump for ever, and the integral diverges.
    return found


def _conserved(setup: Setup) -> Iterator[Result]:
    yield from conserved(setup).values()


def _quadrature(setup: Setup) -> Iterator[Result]:
    model = setup.model
    if motion := reduced(setup):
        x, x0, speed_squared = motion.x, motion.x0, motion.speed_squared
        why = "The conservation laws give the speed at each place."
    elif model.is_smooth and (speed_squared := speed_by_place(setup, model, 1)) is not None:
        x, x0 = model.positions[0], setup.start[model.positions[0]]
        why = "Against the position, the squared velocity obeys a linear equation. Solve it."
    else:
        return
    law = step(why, show=[equation(dot(x) ** 2, speed_squared)])
    yield Result(dot(x) ** 2, speed_squared, derivation=law, meaning="speed at each place")
    passed = sympy.Dummy("u", real=True)
    slowness = 1 / sympy.sqrt(speed_squared.xreplace({x: passed}))
    time = sympy.Abs(Integral(slowness, (passed, x0, x)), evaluate=False)
    separated = step("Separate the variables.", show=[equation(TIME, time)], work=[law])
    yield Result(
        TIME, time, derivation=separated, dimension=DURATION, meaning="time, until it first turns back"
    )


def _period(setup: Setup) -> Iterator[Result]:
    if period := period_integral(setup):
        yield period


def _series(setup: Setup) -> Iterator[Result]:
    """Taylor's series about the start, from the equations differentiated again and again."""
    model = setup.model
    coordinates = model.positions or model.speeds
    if not model.is_smooth or len(coordinates) > _MOST_SERIES:
        return
    explicit = solved(model)
    rates = dict(zip(model.state, (*model.rates, *(explicit[a] for a in model.accelerations)), strict=True))
    start = {**setup.start, TIME: sympy.S.Zero}
    for x in coordinates:
        derivatives: list[Expr] = [x]
        while len(derivatives) <= _HIGHEST_POWER and size(derivatives[-1]) <= _LONGEST_DERIVATIVE:
            derivatives.append(time_derivative(derivatives[-1], rates))
        exact = (d.xreplace(start) / factorial(power) for power, d in enumerate(derivatives))
        terms = _readable(list(takewhile(lambda term: not term.has(*_UNDEFINED), exact)), setup)
        if len(terms) > 1:
            series = sympy.Add(
                *(term * TIME**power for power, term in enumerate(terms)), sympy.Order(TIME ** len(terms))
            )
            how = step(
                "Differentiate the equations repeatedly, and put in the start.", show=[equation(x, series)]
            )
            yield Result(x, series, derivation=how, meaning="series for short times")


def _readable(terms: list[Expr], setup: Setup) -> list[Expr]:
    """The coefficients as formulas if they are short; else as numbers, or as many as are short."""
    short = [shorten(term) if size(term) < 4 * _LONGEST_COEFFICIENT else term for term in terms]
    brief = list(takewhile(lambda term: size(term) <= _LONGEST_COEFFICIENT, short))
    if len(brief) == len(terms) or setup.missing(*terms):
        return brief
    return [term if term.is_Rational else sympy.Float(value(term, (), setup)) for term in short]
