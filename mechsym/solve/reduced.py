"""A motion brought down to one coordinate by its conservation laws, and the period that follows."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import sympy
from sympy import Add, Expr, Integral, Symbol

from mechsym.derive.conservation import conserved
from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.model.steps import sequence, step
from mechsym.notation.dimension import DURATION
from mechsym.notation.special import root_between
from mechsym.notation.symbols import TIME, dot, equation, fresh
from mechsym.solve.evaluate import value, vectorised
from mechsym.solve.rules.nonlinear.common import ZERO, identical, straight
from mechsym.solve.tidy import coefficients, like_terms, shorten

_STEPS_OUT = np.concatenate([np.geomspace(1e-12, 1e-2, 120, endpoint=False), np.geomspace(1e-2, 1e9, 2500)])
_ZOOMS = 5
_MOST_DIPS = 20


@dataclass(frozen=True)
class Reduced:
    """x'² = speed_squared, a formula in x and the parameters."""

    x: Symbol
    speed_squared: Expr
    x0: Expr
    at_rest: bool
    alone: bool
    """Whether the whole motion repeats when x does."""

    def at(self, place: Expr) -> Expr:
        return self.speed_squared.xreplace({self.x: place})

    def has_values(self, setup: Setup) -> bool:
        return (self.speed_squared.free_symbols | self.x0.free_symbols) <= {self.x, *setup.values}


def reduced(setup: Setup) -> Reduced | None:
    model = setup.model
    if (
        not model.is_second_order
        or model.walls
        or model.frictions
        or model.resets
        or len(model.positions) > 3
    ):
        return None
    laws = {key: law.formula for key, law in conserved(setup).items() if not law.formula.has(TIME)}
    key = next((key for key in ("energy", "jacobi") if key in laws), None)
    if key is None:
        return None
    energy, free = laws.pop(key), list(model.positions)
    balance = energy - energy.xreplace(setup.start)
    if not model.constraints and len(free) > 1 and (central := _about_the_origin(setup, energy)):
        return central
    places: dict[Symbol, Expr] = {}
    for constraint in (c.expr.xreplace(places) for c in model.constraints):
        lines = ((x, straight(constraint, x)) for x in reversed(free))
        x, line = next(
            ((x, line) for x, line in lines if line and not line[0].has(*model.state)), (None, None)
        )
        if x is None or line is None or constraint.has(TIME, *model.speeds):
            return None
        free.remove(x)
        change = {x: -line[1] / line[0], dot(x): model.derivative(-line[1] / line[0])}
        places = {name: place.xreplace(change) for name, place in places.items()} | change
    balance, alone = balance.xreplace(places), len(free) == 1
    momenta = [(law - law.xreplace(setup.start)).xreplace(places) for law in laws.values()]
    for x in [x for x in free if not balance.has(x)][: len(free) - 1]:
        line = next((line for law in momenta if not law.has(x) and (line := straight(law, dot(x)))), None)
        if line:
            change = {dot(x): -line[1] / line[0]}
            momenta = [shorten(law.xreplace(change)) for law in momenta]
            balance = balance.xreplace(change)
            free.remove(x)
    if len(free) > 1:
        return None
    return _solved_for_speed(setup, balance, free[0], setup.start[free[0]], setup.start[dot(free[0])], alone)


def _about_the_origin(setup: Setup, energy: Expr) -> Reduced | None:
    """The distance, where the energy depends on that and the speed alone, and the motion keeps to a plane."""
    model = setup.model
    r = fresh(("r", "rho"), setup.symbols)
    distance, speed = sympy.Dummy(positive=True), sympy.Dummy(positive=True)
    on_axis = energy.xreplace(
        dict.fromkeys(model.state, ZERO) | {model.positions[0]: distance, model.speeds[0]: speed}
    )
    r2, v2, outward = (
        Add(*(a * b for a, b in zip(first, second, strict=True)))
        for first, second in ((model.positions,) * 2, (model.speeds,) * 2, (model.positions, model.speeds))
    )
    everywhere = on_axis.xreplace({distance: sympy.sqrt(r2), speed: sympy.sqrt(v2)})
    if not {"L", "L_z"} & conserved(setup).keys() or not identical([(energy, everywhere)], model.state):
        return None
    h2 = shorten((r2 * v2 - outward**2).xreplace(setup.start))
    radial = on_axis.xreplace({distance: r, speed: sympy.sqrt(dot(r) ** 2 + h2 / r**2)})
    r0 = shorten(sympy.sqrt(r2.xreplace(setup.start)), setup)
    return _solved_for_speed(
        setup, radial - energy.xreplace(setup.start), r, r0, outward.xreplace(setup.start), False
    )


def _solved_for_speed(
    setup: Setup, balance: Expr, x: Symbol, x0: Expr, v0: Expr, alone: bool
) -> Reduced | None:
    terms = coefficients(balance, dot(x), 2)
    if not terms or terms[2] == 0 or shorten(terms[1]) != 0:
        return None
    speed_squared = shorten(-terms[0]) / shorten(terms[2])
    others = set(setup.model.state) - {x}
    return None if speed_squared.has(*others) else Reduced(x, speed_squared, x0, setup.sign(v0) == 0, alone)


def period_of(motion: Reduced, setup: Setup) -> Result | None:
    """Twice the time from one turning point to the other, or the time for one turn of an angle."""
    x, x0 = motion.x, motion.x0
    low, high = _turning_points(motion, setup)
    is_even = identical([(motion.speed_squared, motion.at(-x))])
    slowness = 1 / sympy.sqrt(motion.speed_squared)
    definitions: list[tuple[Symbol, Expr]] = []

    def named(suffix: str, end: Expr) -> Expr:
        if end in (x0, -x0):
            return end
        definitions.append((fresh(f"{x.name.replace('_', '')}_{suffix}", setup.symbols), end))
        return definitions[-1][0]

    if low is None or high is None:
        goes_round = (
            low is high
            and motion.has_values(setup)
            and identical([(slowness, slowness.subs(x, x + 2 * sympy.pi))])
        )
        if not goes_round:
            return None
        words, form = "It never turns back. One turn takes", Integral(slowness, (x, -sympy.pi, sympy.pi))
    elif is_even and (low == -high or _sign(low, setup) == -_sign(high, setup)):
        words = (
            "It swings between opposite turning points. That is four times from the middle to one of them."
        )
        reach = named("max", -low if low == x0 else high)
        form = 4 * (_quarter_in_power_well(motion, reach, setup) or Integral(slowness, (x, 0, reach)))
    else:
        words = "It goes from one turning point to the other and back."
        kinks = [k for k in _kinks(motion) if _sign(k - low, setup) == 1 == _sign(high - k, setup)]
        stops = [named("min", low), *sorted(kinks, key=lambda k: value(k, (), setup)), named("max", high)]
        form = 2 * Add(*(Integral(slowness, (x, a, b)) for a, b in pairwise(stops)))
    label = fresh(("T", "tau"), setup.symbols)
    derivation = sequence(
        step(
            "The conservation laws give the speed at each place.",
            show=[equation(dot(x) ** 2, motion.speed_squared)],
        ),
        step(words, show=[equation(label, form), *(equation(*pair) for pair in definitions)]),
    )
    meaning = "period" if motion.alone else f"period of {x.name}"
    return Result(label, form, tuple(definitions), (), derivation, DURATION, meaning)


def _quarter_in_power_well(motion: Reduced, reach: Expr, setup: Setup) -> Expr | None:
    """Where x'² = a - b xⁿ, the integral is Euler's beta function."""
    outwards = sympy.Dummy(positive=True)
    terms = like_terms(motion.at(outwards), outwards)
    top = terms.pop(sympy.S.One, None)
    base, n = next(iter(terms)).as_base_exp() if len(terms) == 1 else (None, ZERO)
    if top is None or base != outwards or n.has(outwards) or setup.sign(n) != 1:
        return None
    ratio = sympy.gamma(1 + 1 / n, evaluate=False) / sympy.gamma(1 / n + sympy.S.Half, evaluate=False)
    return shorten(reach * sympy.sqrt(sympy.pi / top), setup) * ratio


def _sign(expr: Expr, setup: Setup) -> int:
    return 0 if setup.missing(expr) else int(np.sign(value(expr, (), setup)))


def _kinks(motion: Reduced) -> set[Expr]:
    parts = motion.speed_squared.atoms(sympy.Abs, sympy.sign, sympy.Heaviside, sympy.Min, sympy.Max)
    arguments = [p.args[0] - p.args[1] if isinstance(p, sympy.Min | sympy.Max) else p.args[0] for p in parts]
    arguments += [part.lhs - part.rhs for part in motion.speed_squared.atoms(sympy.Rel)]
    return {-line[1] / line[0] for argument in arguments if (line := straight(argument, motion.x))}


def _turning_points(motion: Reduced, setup: Setup) -> tuple[Expr | None, Expr | None]:
    """The nearest places below and above the start at which the speed vanishes."""
    x, x0 = motion.x, motion.x0
    if not motion.has_values(setup):
        reach = way * x0 if (way := setup.sign(x0)) else abs(x0)
        return (-reach, reach) if motion.at_rest and _is_one_even_well(motion, setup) else (None, None)
    heights = vectorised([motion.speed_squared], tuple(setup.values.items()), [x])
    start = value(x0, (), setup)
    ends: list[Expr | None] = []
    for way in (-1, 1):
        places = start + way * (abs(start) or 1) * _STEPS_OUT
        bracket = _first_crossing(lambda points: heights(points)[0], places)
        if bracket is None:
            ends.append(None)
        elif bracket[0] == places[0] and motion.at_rest:
            ends.append(x0)
        else:
            ends.append(root_between(motion.speed_squared, x, *bracket))
    low, high = ends
    return (None, ZERO) if low == high == x0 else (low, high)


def _is_one_even_well(motion: Reduced, setup: Setup) -> bool:
    """Whether, for any positive values, the speed is the same at ±x and falls steadily outwards."""
    outwards = sympy.Dummy(positive=True)
    falls = setup.sign(sympy.factor_terms(shorten(motion.at(outwards).diff(outwards)))) == -1
    return falls and identical([(motion.speed_squared, motion.at(-motion.x))])


def _first_crossing(
    heights: Callable[[np.ndarray], np.ndarray], places: np.ndarray
) -> tuple[float, float] | None:
    """Two places between which the heights first fall through zero, looking into each dip on the way."""
    found = np.full_like(places, np.nan)
    # In stretches, because far beyond a turning point the formula may be slow to evaluate, or not real.
    for stretch in np.array_split(np.arange(places.size), 40):
        found[stretch] = heights(places[stretch])
        if not (found[stretch] > 0).all() or np.isinf(found[stretch]).any():
            break
    stop = int(np.argmin(np.append((found > 0) & np.isfinite(found), False)))
    seen = found[:stop]
    for dip in np.flatnonzero((seen[1:-1] < seen[:-2] * (1 - 1e-9)) & (seen[1:-1] <= seen[2:]))[:_MOST_DIPS]:
        near = places[dip : dip + 3]
        for _ in range(_ZOOMS):
            grid = np.linspace(near[0], near[-1], 41)
            closer = heights(grid)
            if closer.min() < 0:
                return places[dip], grid[closer.argmin()]
            near = grid[max(closer.argmin() - 1, 0) : closer.argmin() + 2]
    through_a_pole = stop > 2 and found[stop - 1] > found[stop - 2] > found[stop - 3]
    if stop == places.size or not found[stop] <= 0 or through_a_pole:
        return None
    return places[max(stop - 1, 0)], places[stop]
