"""Turning an answer round: the value of a parameter that gives a wanted result, or the best one."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise

import numpy as np
import sympy
from sympy import Expr, S, Symbol
lazy from scipy.optimize import brentq, minimize_scalar

from mechsym.errors import MechsymError
from mechsym.model.result import Result, inline
from mechsym.model.setup import Setup
from mechsym.model.steps import Step, sequence, step
from mechsym.notation.dimension import ANGLE, Dimension
from mechsym.notation.printing import number_text, text
from mechsym.notation.symbols import TIME, equation
from mechsym.solve.deadline import OutOfTime, within
from mechsym.solve.events.algebra import earliest
from mechsym.solve.ledger import Ledger
from mechsym.solve.numbers import Numbers, value_of
from mechsym.solve.regimes import combined, in_each_regime
from mechsym.solve.revising import Again, Found, opened, substituted
from mechsym.solve.stepped import as_number
from mechsym.solve.tidy import shorten
from mechsym.solve.working import Unsolved

SECONDS_FOR_ALGEBRA = 2.0
SECONDS_FOR_NUMBERS = 20.0
_FACTORS = 2.0 ** np.array([0, 0.5, 1, 2, 3, 5, 8, 12, 20])
_ANGLES = np.radians([1, *range(10, 90, 10), 89])

type Response = Callable[[float], float]


def solved_for(setup: Setup, result: Result, unknown: Symbol, target: Expr, again: Again | None) -> Found:
    """The smallest such value that has the parameter's sign; by search, the one nearest its present value."""
    _require_dependence(result, unknown, setup)
    opening = step("Set ", equation(result.label, target), " and solve for ", unknown, ".")
    found = _by_algebra(
        setup, result, unknown, lambda form: form - target, opening, lambda witness, root: True
    )
    if found is None:
        setup.require(f"A search for {unknown}", *(target.free_symbols - {unknown}), S.Zero)
        response = _response(setup, result, unknown, again)
        wanted = lambda x: float(Numbers({**setup.values, unknown: sympy.Rational(x)}).rounded(target))  # noqa: E731
        root = _in_time(
            _root, lambda x: response(x) - wanted(x), _trials(setup, unknown), setup.floats.get(unknown, 1.0)
        )
        if root is None:
            raise MechsymError(
                f"No value of {unknown} was found that makes {text(result.label)} = {text(setup.outward(target))}. "
                f"Check that it can be reached; a given value of {unknown} near the answer guides the search."
            )
        words = (
            f"No formula gives {unknown}, so search for the value that makes ",
            equation(result.label, target),
            ".",
        )
        found = _after(result, as_number(setup, unknown, root, *words))
    return setup, replace(found, dimension=_dimension(result, unknown, setup))


def best(setup: Setup, result: Result, unknown: Symbol, sense: int, again: Again) -> Found:
    """The value that makes the result largest, or for a sense of -1 smallest."""
    _require_dependence(result, unknown, setup)
    most = "largest" if sense > 0 else "smallest"

    def is_best(witness: Setup, root: float) -> bool:
        response = _response(witness, result, unknown, None)
        peak = sense * response(root)
        return not any(
            sense * response(x) > peak + 1e-12 * abs(peak)
            for x in (*_trials(witness, unknown), 0.99 * root, 1.01 * root)
        )

    opening = step(
        "Where ", result.label, f" is {most}, its derivative with respect to ", unknown, " is zero."
    )
    found = _by_algebra(setup, result, unknown, lambda form: shorten(form.diff(unknown)), opening, is_best)
    if found is None:
        response = _response(setup, result, unknown, again)
        peak = _in_time(_peak, lambda x: sense * response(x), _trials(setup, unknown))
        if peak is None:
            low, *_, high = map(number_text, _trials(setup, unknown))
            raise MechsymError(
                f"{text(result.label)} has no {most} value for {unknown} between {low} and {high}."
            )
        words = f"No formula gives {unknown}, so search for the value that makes ", result.label, f" {most}."
        found = _after(result, as_number(setup, unknown, peak, *words))
    return setup, replace(found, dimension=_dimension(result, unknown, setup))


def _require_dependence(result: Result, unknown: Symbol, setup: Setup) -> None:
    formula, label = result.formula, text(result.label)
    if varying := formula.free_symbols & setup.model.variables - {unknown}:
        raise MechsymError(
            f"{label} changes with {min(map(str, varying))}. Name a moment, with when= or .subs(t=...)."
        )
    if not any(
        part.has(unknown) for part in (formula, *(c for c in result.conditions if isinstance(c, sympy.Eq)))
    ):
        raise MechsymError(f"{label} does not depend on {unknown}.")


def _dimension(result: Result, unknown: Symbol, setup: Setup) -> Dimension | None:
    is_angle = any(
        part.args[0] in (unknown, 2 * unknown) for part in result.formula.atoms(sympy.sin, sympy.cos)
    )
    return setup.dimensions.get(unknown) or (ANGLE if is_angle else None)


def _after(result: Result, found: Result) -> Result:
    return replace(found, derivation=sequence(result.derivation, found.derivation))


def _by_algebra(
    setup: Setup,
    result: Result,
    unknown: Symbol,
    zero_of: Callable[[Expr], Expr],
    opening: Step,
    accepts: Callable[[Setup, float], bool],
) -> Result | None:
    def work(arm: Result, witness: Setup) -> tuple[Result | None, Ledger]:
        # The unknown plays the part of the time, so that the first root is its smallest value.
        zero, side = zero_of(arm.form), -1 if setup.sign(unknown) == -1 else 1
        ledger = Ledger(
            setup, {name: v for name, v in witness.values.items() if name != unknown}, arm.definitions
        )
        crossing = earliest(zero.xreplace({unknown: side * TIME}), ledger)
        if crossing is None:
            return None, ledger
        root = ledger.tidy(side * crossing.time)
        conditions = substituted(arm, {unknown: root}).conditions
        if ledger.numbers(zero.xreplace({unknown: root})) != 0 or not all(
            map(ledger.numbers.holds, conditions)
        ):
            return None, ledger
        for condition in conditions:
            ledger.require(condition, simplify=True)
        steps = sequence(
            result.derivation, replace(opening, formulas=(equation(zero, S.Zero), equation(unknown, root)))
        )
        return ledger.result(unknown, root, steps) if accepts(
            witness, float(ledger.numbers.rounded(root))
        ) else None, ledger

    def search() -> list[Result]:
        arms = [opened(arm, unknown) for arm in _arms(result)]
        outcomes = (
            outcome
            for arm in arms
            for outcome in in_each_regime(
                setup, _bounds(arm, unknown, zero_of(arm.form), setup), partial(work, arm)
            )
        )
        return [outcome for outcome in outcomes if outcome is not None]

    try:
        found = [] if result.formula.has(sympy.Float) else within(SECONDS_FOR_ALGEBRA, search)
    except Unsolved, OutOfTime:
        return None
    return combined(found, setup) if found else None


def _arms(result: Result) -> Iterator[Result]:
    if not isinstance(result.form, sympy.Piecewise):
        yield result
        return
    passed: list[sympy.Basic] = []
    for form, condition in result.form.args:
        yield replace(result, form=form, conditions=(*result.conditions, *passed, condition))
        passed.append(~condition)


def _bounds(arm: Result, unknown: Symbol, zero: Expr, setup: Setup) -> list[sympy.Basic]:
    conditions = (inline(condition, arm.definitions) for condition in arm.conditions)
    positive = [name > 0 for name in setup.assumed_positive([inline(zero, arm.definitions)])]
    return [*positive, *(condition for condition in conditions if not condition.has(unknown))]


def _response(setup: Setup, result: Result, unknown: Symbol, again: Again | None) -> Response:
    """The result as a function of the unknown; nan where it has no value. Other regimes are derived as needed."""
    needed = (result.formula.free_symbols - {unknown}) or [S.Zero]
    setup.require(f"A search for {unknown}", *needed)
    known = [(setup, result)]

    def response(x: float) -> float:
        value = {unknown: sympy.Rational(repr(float(x)))}
        for labelled, each in known:
            if (found := value_of(each, labelled.with_values(value))) is not None:
                return found
        try:
            if again is None or unknown == TIME:
                return math.nan
            known[2:] = [again(setup.with_values(value))]
        except MechsymError:
            return math.nan
        found = value_of(known[-1][1], known[-1][0])
        return math.nan if found is None else found

    return response


def _trials(setup: Setup, unknown: Symbol) -> list[float]:
    """Ascending values to try: a quarter turn for an angle, and else many sizes about the present one."""
    present = setup.floats.get(unknown) or 1.0
    formulas = (*setup.start.values(), *setup.model.force)
    if any(part.args[0] == unknown for formula in formulas for part in formula.atoms(sympy.sin, sympy.cos)):
        return sorted(math.copysign(1, present) * _ANGLES)
    return sorted({*(present * _FACTORS), *(present / _FACTORS)})


def _in_time(search: Callable[..., float | None], *arguments: object) -> float | None:
    try:
        return within(SECONDS_FOR_NUMBERS, search, *arguments)
    except OutOfTime:
        raise MechsymError(
            f"The search took more than {SECONDS_FOR_NUMBERS:g} s. "
            "Give the parameter a value near the answer, or use .sweep(...)."
        ) from None


def _root(function: Response, trials: list[float], present: float) -> float | None:
    function = cache(function)
    for low, high in sorted(
        pairwise(trials), key=lambda pair: abs(math.log(abs(sum(pair) / (2 * present or 1))))
    ):
        if math.isnan(function(low)) != math.isnan(function(high)):
            low, high = _up_to_edge(function, *sorted((low, high), key=lambda x: math.isnan(function(x))))
        if function(low) * function(high) <= 0:
            root = brentq(function, low, high, xtol=1e-300, rtol=1e-14, disp=False)
            # A jump between two regimes changes the sign too.
            if abs(function(root)) <= 1e-7 * max(abs(function(low)), abs(function(high))):
                return root
    return None


def _up_to_edge(function: Response, inside: float, outside: float) -> tuple[float, float]:
    """From a value that has an answer to one just short of where there is none."""
    edge = inside
    for _ in range(8):
        middle = (edge + outside) / 2
        edge, outside = (edge, middle) if math.isnan(function(middle)) else (middle, outside)
        if function(edge) * function(inside) <= 0:
            break
    return inside, edge


def _peak(function: Response, trials: list[float]) -> float | None:
    heights = np.nan_to_num([function(x) for x in trials], nan=-np.inf)
    index = int(heights.argmax())
    if index in (0, len(trials) - 1) or not heights[index] > max(heights[index - 1], heights[index + 1]):
        return None
    bounds = trials[index - 1], trials[index + 1]
    peak = minimize_scalar(
        lambda x: -np.nan_to_num(function(x), nan=heights[index] - abs(heights[index])),
        bounds=bounds,
        method="bounded",
        options={"xatol": 1e-7 * abs(trials[index])},
    ).x

    # The top is flat, so its slope places it better than its height does.
    def slope(x: float) -> float:
        return sum(
            weight * function(x * (1 + k * 1e-3)) for k, weight in ((-2, 1), (-1, -8), (1, 8), (2, -1))
        )

    low, high = peak * (1 - 1e-4), peak * (1 + 1e-4)
    return float(brentq(slope, low, high, xtol=1e-11 * abs(peak)) if slope(low) * slope(high) < 0 else peak)
