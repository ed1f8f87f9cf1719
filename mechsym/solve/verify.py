"""No closed form leaves unchecked: it is substituted into the equations, and compared with the stepper."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import mpmath
import numpy as np
import sympy
from sympy import Expr, S, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError, NoClosedForm
from mechsym.model.result import Definitions, inline
from mechsym.model.setup import Setup
from mechsym.model.traversal import subexpressions
from mechsym.notation.special.precise import Round, real_part
from mechsym.notation.symbols import TIME, equation
from mechsym.solve.evaluate import evaluator, value, vectorised
from mechsym.solve.integrals import integral
from mechsym.solve.motion import Block, Motion
from mechsym.solve.samples import sample
from mechsym.solve.standard import explicit_rates
from mechsym.solve.tidy import like_terms, rate_of
from mechsym.solve.working import Unsolved, Working, needed_definitions, varying_definitions
lazy from mechsym.numeric.leg import advance

SUBSTITUTION_TOLERANCE = 1e-9
STEPPER_TOLERANCE = 1e-7
_FRACTIONS = np.array([0.13, 0.41, 0.74, 1.0])
_TIME_SCALES = 4
_LONGEST_RUN = 1e18
_FEW_VARIABLES = 8


class _Failed(MechsymError):
    pass


def checked(motions: Sequence[Motion], setup: Setup) -> tuple[Motion, ...]:
    """The regimes that some values can reach. If one of them is wrong, the whole is refused."""
    reachable = []
    for motion in motions:
        trial = sample(setup, _requirements(motion, setup))
        if trial is None:
            continue
        try:
            check(*_with_sample_forces(motion, trial))
        except MechsymError as failure:
            raise NoClosedForm(
                f"A formula was found but is withheld, because it failed its check: {failure} "
                "Use .simulate(until) for the motion in numbers."
            ) from None
        reachable.append(motion)
    if not reachable:
        raise NoClosedForm(
            "No values were found at which to check the formula. Give values to the parameters."
        )
    return tuple(reachable)


def _requirements(motion: Motion, setup: Setup) -> list[Boolean]:
    """The regime's conditions, and that the start meets the constraints."""
    model = setup.model
    forms = [form for c in model.constraints for form in (c.expr, model.velocity_form(c.expr))]
    at_start = [equation(form.xreplace({**setup.start, TIME: S.Zero}), S.Zero) for form in forms]
    return [*(inline(c, needed_definitions(motion.definitions, c)) for c in motion.conditions), *at_start]


def _with_sample_forces(motion: Motion, setup: Setup) -> tuple[Motion, Setup]:
    """A force that was left as a(t) is checked with one that is not."""
    model = setup.model
    parts = subexpressions(*model.force, *model.rates, *(entry for row in model.mass for entry in row))
    forces = sorted((part for part in parts if isinstance(part, AppliedUndef)), key=str)
    if not forces:
        return motion, setup
    examples = {
        force.func: sympy.Lambda(TIME, 1 + TIME / n + TIME**2 / 7) for n, force in enumerate(forces, 2)
    }

    def definite(expr: Expr) -> Expr:
        expr = expr.replace(lambda part: part.func in examples, lambda part: examples[part.func](*part.args))
        return expr.replace(lambda part: isinstance(part, sympy.Derivative), lambda part: part.doit())

    model = replace(
        model,
        rates=tuple(map(definite, model.rates)),
        mass=tuple(tuple(map(definite, row)) for row in model.mass),
        force=tuple(map(definite, model.force)),
    )
    work = Working(Block({}, {}, setup, definitions=motion.definitions))
    state = {
        name: definite(formula).replace(sympy.Integral, partial(_integrated, work))
        for name, formula in motion.state.items()
    }
    return replace(motion, state=state), replace(setup, model=model)


def _integrated(work: Working, integrand: Expr, *limits: tuple[Symbol, Expr, Expr]) -> Expr:
    """An integral from 0 in closed form, where the table has one: quadrature at every check is slow."""
    now = sympy.Dummy(real=True)
    for variable, _, end in limits:
        try:
            done = integral(work, integrand.xreplace({TIME: now, variable: TIME}))
            integrand = done.xreplace({TIME: end, now: TIME})
        except Unsolved:
            integrand = sympy.Integral(integrand, (variable, 0, end))
    return integrand


def check(motion: Motion, setup: Setup) -> None:
    """Raise unless the formulas start rightly, satisfy the equations and agree with the stepper."""
    model = setup.model
    varying = varying_definitions(motion.definitions)
    formulas = [inline(motion.state[name], varying) for name in model.state]
    start = np.array([value(setup.start[name], (), setup) for name in model.state])
    short, long = _horizons(motion, formulas, start, setup)
    times = np.concatenate([short * _FRACTIONS, long * _FRACTIONS[1:] * (long > short)])
    times = times[times > 0]
    meanings = (*motion.definitions, *zip(model.state, formulas, strict=True))
    columns = [*formulas, *map(rate_of, formulas), *explicit_rates(setup).values()]
    states, slopes, wanted = np.split(_table(columns, meanings, times, setup), 3)
    early = states[:, : len(_FRACTIONS)]
    size = _sizes(early, start, short, setup)
    allowed = SUBSTITUTION_TOLERANCE * (abs(wanted) + 1e-3 * size[:, None] / short)
    _compare(slopes, wanted, allowed, model.state, "does not satisfy its equation")
    if np.isfinite(_rates_at(start[:, None], setup)).all():
        _against_stepper(np.column_stack([start, early]), np.append(0, short * _FRACTIONS), size, setup)
        return
    # No stepper can leave a singular start, such as a drop of no mass, so it joins a little later.
    first = np.array(evaluator(formulas, motion.definitions, setup)(0.0))
    _compare(first, start, SUBSTITUTION_TOLERANCE * size, model.state, "does not begin at its start value")
    _against_stepper(early, short * _FRACTIONS, size, setup)


def _table(columns: Sequence[Expr], meanings: Definitions, times: np.ndarray, setup: Setup) -> np.ndarray:
    """A row for each formula. The far end of a long chain barely moves, and needs no digits of its own."""
    if len(setup.model.state) <= _FEW_VARIABLES:
        return np.array(evaluator(columns, meanings, setup)(times))
    with mpmath.workdps(60):
        constants = Round({**setup.values, **dict(meanings)})
        rounds = [constants.at(TIME, mpmath.mpf(time)) for time in times]
        return np.array([[real_part(now(column)) for now in rounds] for column in columns], float)


def _sizes(states: np.ndarray, start: np.ndarray, span: float, setup: Setup) -> np.ndarray:
    """Each variable's size, or a share of its fellows' where it stays near zero."""
    size = np.maximum(abs(states).max(axis=1), abs(start))
    count = len(setup.model.positions)
    largest = max(size[:count].max(initial=0), size[count:].max(initial=0) * span)
    return size + 1e-4 * np.repeat([largest, largest / span], [count, len(size) - count]) + 1e-300


def _compare(
    found: np.ndarray, wanted: np.ndarray, allowed: np.ndarray, names: Sequence[Symbol], fault: str
) -> None:
    with np.errstate(invalid="ignore"):
        agrees = (abs(found - wanted) <= allowed) | (np.isinf(found) & (found == wanted))
    for name, row in zip(names, agrees, strict=True):
        if not row.all():
            raise _Failed(f"{name} {fault}.")


def _against_stepper(states: np.ndarray, times: np.ndarray, size: np.ndarray, setup: Setup) -> None:
    """The stepper sets out from the first column."""
    stepped = _stepped(states[:, 0], times, setup)
    allowed = STEPPER_TOLERANCE * size[:, None]
    if (abs(states - stepped) > allowed).any():
        # Near an unstable balance, the last digits of the start decide the motion.
        allowed = allowed + abs(_stepped(states[:, 0] * (1 + 1e-14), times, setup) - stepped)
    _compare(states, stepped, allowed, setup.model.state, "disagrees with the stepper")


def _stepped(start: np.ndarray, times: np.ndarray, setup: Setup) -> np.ndarray:
    states = [start]
    for begin, end in pairwise(times):
        states.append(advance(setup.model, setup.floats, begin, states[-1], end).states[-1])
    return np.transpose(states)


def _rates_at(states: np.ndarray, setup: Setup) -> np.ndarray:
    """At t = 0, with a column for each state."""
    rates = vectorised(
        explicit_rates(setup).values(), tuple(setup.values.items()), (TIME, *setup.model.state)
    )
    return np.array(rates(0.0, *states))


def _horizons(
    motion: Motion, formulas: Sequence[Expr], start: np.ndarray, setup: Setup
) -> tuple[float, float]:
    """A few of the shortest time scales, for the stepper, and of the longest."""
    scales = [scale for formula in _clocks(formulas) for scale in _scales(*formula, motion, setup)]
    fastest = _fastest_rate(start, setup)
    shortest = min([*scales, 1 / fastest] if fastest else scales, default=1.0)
    longest = min(max(scales, default=shortest), 1e6 * shortest)
    last = np.inf if motion.ends is None else value(motion.ends, motion.definitions, setup)
    if last <= 0:
        raise _Failed("it holds for no time at all.")
    return min(_TIME_SCALES * shortest, 0.8 * last, _LONGEST_RUN), min(_TIME_SCALES * longest, 0.95 * last)


def _clocks(formulas: Sequence[Expr]) -> set[tuple[Expr, bool]]:
    """Arguments of functions and powers, each with whether only its relative change matters."""
    parts = (part for part in subexpressions(*formulas) if part.is_Function or part.is_Pow)
    return {
        (argument, part.is_Pow or isinstance(part, sympy.log))
        for part in parts
        for argument in part.args
        if isinstance(argument, Expr) and argument.free_symbols >= {TIME}
    }


def _scales(argument: Expr, is_relative: bool, motion: Motion, setup: Setup) -> list[float]:
    terms = like_terms(argument, TIME)
    constant = terms.pop(S.One, S.Zero) if is_relative else S.One
    scales = []
    for shape, factor in terms.items():
        base, power = shape.as_base_exp()
        if base == TIME and power.is_Rational:
            unit, pace = (abs(value(part, motion.definitions, setup)) for part in (constant, factor))
            scales += [(unit / pace) ** float(1 / power)] if unit and pace else []
    return scales


def _fastest_rate(start: np.ndarray, setup: Setup) -> float:
    """The largest eigenvalue of the equations linearised at the start; 0 if they are singular there."""
    steps = 1e-6 * np.where(start, abs(start), 1e-3 * (abs(start).max() or 1))
    points = start[:, None] + np.hstack([np.zeros((len(start), 1)), np.diag(steps)])
    found = _rates_at(points, setup)
    if not np.isfinite(found).all():
        return 0.0
    return float(abs(np.linalg.eigvals((found[:, 1:] - found[:, :1]) / steps)).max())
