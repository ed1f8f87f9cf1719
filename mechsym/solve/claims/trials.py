"""Ways to put a claim to the test, each at many values of the parameters."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import mpmath
import sympy
from sympy import Expr, S, Symbol
lazy import numpy as np

from mechsym.derive.sampling import (
    Point,
    any_values,
    drawn,
    is_negligible,
    jacobian,
    root_near,
    state_constraints,
    states,
)
from mechsym.errors import MechsymError
from mechsym.model.explicit import solved
from mechsym.model.model import KINKS
from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME, dot, equation, time_derivative
from mechsym.solve.claims.reading import Claim
lazy from mechsym.numeric.kernel import BY_DEFAULT
lazy from mechsym.numeric.simulate import run

_BRANCHED = (sympy.floor, sympy.ceiling, sympy.Mod, sympy.atan, sympy.atan2, sympy.asin, sympy.acos)
_SEEDS = 12
_RUNS = 6
_STEPS_PER_RUN = 60
_LONGEST_RUN = 1e9


class Failure(NamedTuple):
    words: tuple[Any, ...]
    point: Point


type Trial = Callable[[Expr, Expr], Failure | None]
"""Takes the two sides in the model's own names."""


class Untestable(MechsymError):
    """The claim has no real value at any of the points."""


def parameter_sets(claim: Claim) -> Iterator[Point]:
    """Values far from the given ones and near them, in turn, within the regime that the claim is about."""
    setup, written = claim.setup, claim.left.free_symbols | claim.right.free_symbols
    fixed = {label: setup.values[label] for label in setup.labels - written}
    at_start = [tie.xreplace({**setup.start, TIME: S.Zero}) for tie in state_constraints(setup.model)]
    adjustable = sorted({name for tie in at_start for name in tie.free_symbols} - fixed.keys(), key=str)
    ties = [tie for tie in at_start if tie.has(*adjustable)] if adjustable else []
    slopes = jacobian(ties, adjustable)
    for seed in range(_SEEDS):
        chance, far = random.Random(seed), any_values(setup, seed)
        near = {name: mpmath.mpf(value * chance.uniform(0.75, 1.25)) for name, value in setup.floats.items()}
        for point in (far, far.also(near))[: 2 if near else 1]:
            feasible = root_near(point.also(fixed), ties, slopes, adjustable)
            if feasible and all(map(feasible.holds, claim.conditions)):
                yield feasible


def differs(left: Expr, right: Expr, point: Point, tolerance: float = 1e-25) -> bool | None:
    """None where either side has no real value."""
    if point.real(left) is None or point.real(right) is None:
        return None
    gap = abs(point(left) - point(right))
    return not is_negligible(gap) and gap > tolerance * _scale(left, right, point)


def _scale(left: Expr, right: Expr, point: Point) -> Any:
    return mpmath.fsum(abs(point(term)) for side in (left, right) for term in sympy.Add.make_args(side))


def _first_failure(left: Expr, right: Expr, points: Iterable[Point], *words: Any) -> Failure | None:
    tolerance = 1e-11 if left.has(sympy.Float) else 1e-25
    outcomes = [(point, differs(left, right, point, tolerance)) for point in points]
    if all(outcome is None for _, outcome in outcomes):
        raise Untestable("The claim cannot be tested: it has no real value for any values that were tried.")
    return next((Failure(words, point) for point, outcome in outcomes if outcome), None)


def as_identity(setup: Setup, parameters: Sequence[Point]) -> Trial:
    """The claim holds in every state, whatever the start."""
    model = setup.model
    points = states(model, (Point(p.values, p.seed) for p in parameters), 12 if model.kinks else 6)
    return lambda left, right: _first_failure(
        left, right, points, "It does not follow from the equations of motion."
    )


def between_constants(parameters: Sequence[Point]) -> Trial:
    return lambda left, right: _first_failure(left, right, parameters, "The two sides are not equal.")


def can_substitute(setup: Setup, left: Expr, right: Expr) -> bool:
    """Whether the claim gives a variable as a function of time, and that variable's equation stands alone."""
    model = setup.model
    if left not in model.state or right.free_symbols & model.variables - {TIME}:
        return False
    # A formula that jumps from branch to branch may satisfy the equation on each, and still be wrong.
    if right.has(*KINKS, *_BRANCHED) and not model.functions:
        return False
    if model.reactions or model.resets or any(isinstance(kink, sympy.sign) for kink in model.kinks):
        return False
    chain = _chain(setup, left)
    is_plain = chain[-1] in model.speeds and sum(entry != 0 for row in model.mass for entry in row) == len(
        model.mass
    )
    return is_plain and solved(model)[dot(chain[-1])].free_symbols & set(model.state) <= set(chain)


def _chain(setup: Setup, variable: Symbol) -> list[Symbol]:
    return [variable, dot(variable)] if dot(variable) in setup.model.state else [variable]


def by_substitution(setup: Setup, parameters: Sequence[Point]) -> Trial:
    """A formula that starts rightly and satisfies the equation is the motion."""

    # Just after the start, since a formula may be 0/0 at t = 0 itself.
    soon = [point.also({TIME: mpmath.mpf("1e-45")}) for point in parameters]

    def trial(variable: Expr, formula: Expr) -> Failure | None:
        formulas = {}
        for name in _chain(setup, variable):
            formulas[name], formula = formula, time_derivative(formula, {})
        law = solved(setup.model)[dot(name)]
        times = [
            p.also({TIME: drawn(TIME, p.seed) * stretch}) for p in parameters for stretch in (0.01, 1, 5)
        ]
        words = ("It does not satisfy the equation of motion ", equation(dot(name), law), ".")
        failure = _first_failure(formula, law.xreplace(formulas), times, *words)
        for name, value in formulas.items():
            wrong_start = (
                "It does not start rightly: at t = 0 it must give ",
                equation(name, setup.start[name]),
                ".",
            )
            failure = failure or _first_failure(value + 1, setup.start[name] + 1, soon, *wrong_start)
        return failure

    return trial


class _Moment(NamedTuple):
    point: Point
    rough: Point
    """The same moment from a looser integration, which shows how far `point` can be trusted."""
    errors: dict[Symbol, float]
    """The least error to allow in each variable."""
    words: tuple[Any, ...]


def along_the_motion(setup: Setup, parameters: Sequence[Point]) -> Trial:
    """The claim holds at every moment of the stepped motion. Given values choose the phase it begins in."""
    opening = None if setup.model.is_smooth or setup.missing() else _opening_phase(setup)
    setups = (_with_numbers(setup, point) for point in parameters)
    fitting = (
        pair for pair in zip(setups, parameters, strict=True) if opening in (None, _opening_phase(pair[0]))
    )
    runs = list(islice(filter(None, (_moments(*pair) for pair in fitting)), _RUNS))

    def trial(left: Expr, right: Expr) -> Failure | None:
        excesses = (list(_excesses(left - right, moments)) for moments in runs)
        tested = False
        for found in filter(None, excesses):
            tested = True
            if failures := [pair for pair in found if pair[0] > 1]:
                return Failure(failures[0][1].words, max(failures, key=lambda pair: pair[0])[1].point)
        if not tested:
            raise Untestable(
                "The claim cannot be tested: the motion could not be followed with other values."
            )
        return None

    return trial


def _excesses(residual: Expr, moments: Sequence[_Moment]) -> Iterator[tuple[Any, _Moment]]:
    """The residual at each moment, as a multiple of what the error of stepping could explain."""
    for moment in moments:
        point = moment.point
        gap, loose = point.real(residual), moment.rough.real(residual)
        if gap is not None and loose is not None:
            names = residual.free_symbols & moment.errors.keys()
            shifts = (abs(point.also({x: point(x) + moment.errors[x]})(residual) - gap) for x in names)
            allowed = mpmath.fsum(shifts) + 10 * abs(gap - loose)
            yield (0 if is_negligible(gap) else abs(gap) / allowed if allowed else mpmath.inf), moment


def _with_numbers(setup: Setup, point: Point) -> Setup:
    names = {*setup.values, *setup.missing()}
    return setup.with_values({name: sympy.Rational(float(point(name))) for name in names})


def _opening_phase(setup: Setup) -> str | None:
    try:
        return None if setup.model.is_smooth else str(run(setup, 1e-9).pieces[0].phase.description)
    except MechsymError:
        return ""


def _moments(setup: Setup, parameters: Point) -> list[_Moment]:
    """Along a run that is lengthened until much has happened, since nothing says what its time scale is."""
    model, runs, end = setup.model, None, 1e-6
    while end < _LONGEST_RUN and (runs is None or len(runs[1].t) < _STEPS_PER_RUN):
        try:
            runs = [run(setup, end, stepping=replace(BY_DEFAULT, tol=tol)) for tol in (1e-13, 1e-11)]
        except MechsymError:
            break
        end *= 5
    if runs is None:
        return []
    last, names = runs[0].t[-1], [*model.state, *model.accelerations, *model.reactions]
    times = np.unique([0.0, *np.geomspace(1e-7, 0.97 * last, 24), *np.linspace(0, last, 11)[1:] * 0.93])
    tables = [followed.at(times, names).tolist() for followed in runs]
    change = runs[0].pieces[1] if len(runs[0].pieces) > 1 else None
    sizes = np.maximum.accumulate(np.abs(tables[0]))
    # A variable that should stay zero carries the rounding of the others.
    errors = 1e-9 * sizes + 1e-14 * sizes.max(axis=1, keepdims=True)
    moments = []
    for time, error, *rows in zip(times.tolist(), errors.tolist(), *tables, strict=True):
        point, rough = (
            parameters.also(dict(zip([TIME, *names], map(mpmath.mpf, [time, *row]), strict=True)))
            for row in rows
        )
        words = "It does not satisfy the equations of motion." if time else "It does not hold at the start."
        if change and time > change.leg.t[0]:
            words = (
                f"It holds at first, but not in the next phase of the motion ({change.phase.description})."
            )
        moments.append(_Moment(point, rough, dict(zip(names, error, strict=True)), (words,)))
    return moments
