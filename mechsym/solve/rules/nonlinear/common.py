"""What the nonlinear rules share: recognising a shape, and taking a regime from the values."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import mpmath
import sympy
from sympy import Expr, Symbol
from sympy.core.relational import Relational

from mechsym.derive.sampling import Point, drawn
from mechsym.errors import MechsymError
from mechsym.model.result import Result
from mechsym.notation.special.kepler import Anomaly
from mechsym.notation.symbols import TIME, fresh
from mechsym.solve.evaluate import value
from mechsym.solve.motion import Block, Motion
from mechsym.solve.samples import settled_sign
from mechsym.solve.tidy import coefficients, shorten, size
from mechsym.solve.working import Unsolved, Working

ZERO, ONE = sympy.S.Zero, sympy.S.One
_LONGEST_FOR_SIGN = 30


class Particle(NamedTuple):
    """One equation x'' = acceleration that does not hold the time, with its start."""

    x: Symbol
    v: Symbol
    acceleration: Expr
    x0: Expr
    v0: Expr


def particle(block: Block) -> Particle | None:
    if block.second_order is None:
        return None
    x, v = block.second_order
    return (
        None if block.rates[v].has(TIME) else Particle(x, v, block.rates[v], block.start[x], block.start[v])
    )


def in_a_potential(block: Block) -> Particle | None:
    """The particle, if its acceleration depends on its position alone."""
    found = particle(block)
    return (
        found if found and found.acceleration.has(found.x) and not found.acceleration.has(found.v) else None
    )


def accelerations(block: Block) -> dict[Symbol, Expr]:
    """Each position's acceleration; empty unless every equation is of second order and free of the time."""
    velocities = block.velocities
    if len({*velocities, *velocities.values()}) != len(block.rates) or 2 * len(velocities) != len(
        block.rates
    ):
        return {}
    found = {position: block.rates[velocity] for position, velocity in velocities.items()}
    return {} if any(acceleration.has(TIME) for acceleration in found.values()) else found


def straight(expr: Expr, x: Symbol) -> tuple[Expr, Expr] | None:
    """The slope and the intercept, if the formula is of the first degree in x."""
    found = coefficients(expr, x, 1)
    return (found[1], found[0]) if found and found[1] != 0 else None


def identical(pairs: Iterable[tuple[Expr, Expr]], any_sign: Iterable[Symbol] = ()) -> bool:
    """Whether each pair is one function however it is written, going by its values at arbitrary points."""
    pairs, either = list(pairs), sorted(any_sign, key=str)
    for seed, negative in enumerate(([], either, either[::2])):
        at = Point({name: -drawn(name, seed) for name in negative}, seed)
        with mpmath.workdps(30):
            if not all(abs(at(left) - at(right)) <= 1e-22 * abs(at(left)) for left, right in pairs):
                return False
    return True


def number(work: Working, expr: Expr) -> float | None:
    """The value, if every parameter in it has one."""
    setup, whole = work.block.setup, work.inline(expr)
    return None if whole.free_symbols - setup.values.keys() else value(whole, (), setup)


def is_real(work: Working, expr: Expr) -> bool:
    """False only if the values show that it is not."""
    try:
        number(work, expr)
    except MechsymError:
        return False
    return True


def possible(work: Working, conditions: Iterable[Relational]) -> bool:
    """Whether the values leave these conditions open, or meet them."""
    signs = ((condition, given_sign(work, condition.lhs - condition.rhs)) for condition in conditions)
    return all(sign is None or condition.func(sign, 0) for condition, sign in signs)


def given_sign(work: Working, expr: Expr) -> int | None:
    """The sign as far as the values settle it, without factorising what may be a long formula."""
    if (found := number(work, expr)) is not None:
        return (found > 0) - (found < 0)
    whole = work.inline(expr)
    return None if size(whole) > _LONGEST_FOR_SIGN else settled_sign(whole, work.block.setup)


def relation(left: Expr, operator: str, right: Expr | int) -> Relational:
    return Relational(left, sympy.S(right), operator, evaluate=False)


def suppose(work: Working, *conditions: Relational) -> None:
    """Go on in the one regime where these hold. If the values rule it out, the rule does not apply."""
    if not possible(work, conditions):
        raise Unsolved
    for condition in conditions:
        if work.inline(condition.lhs - condition.rhs).free_symbols:
            work.require(condition)


def signum(work: Working, expr: Expr) -> Expr:
    """±1 for something that is not zero. A sign left open stays in the formula, and opens no regime."""
    if work.known_sign(expr) is not None:
        return sympy.Integer(work.sign(expr))
    suppose(work, relation(expr, "!=", 0))
    return sympy.sign(expr)


def magnitude(work: Working, expr: Expr) -> Expr:
    """The absolute value of something that is not zero."""
    way = signum(work, expr)
    return way * expr if way.is_Integer else abs(expr)


def name_if_long(work: Working, preferred: str | Sequence[str], meaning: Expr) -> Expr:
    return work.name(preferred, meaning) if meaning.has(sympy.Add) else meaning


def letter_for(work: Working, anomaly: Anomaly) -> Symbol:
    """For the steps only, so it may be that of an output which they do not show, as E is the energy's."""
    setup = work.block.setup
    return fresh(anomaly.letters, setup.symbols - setup.model.outputs.keys())


def lettered(work: Working, formula: Expr) -> Expr:
    return formula.xreplace(
        {part: letter_for(work, part) for part in formula.atoms(Anomaly) if part.has(TIME)}
    )


def at_start(work: Working, expr: Expr) -> Expr:
    return shorten(expr.xreplace(work.block.start))


def with_velocities(block: Block, positions: Mapping[Symbol, Expr]) -> dict[Symbol, Expr]:
    return {**positions, **{block.velocities[x]: formula.diff(TIME) for x, formula in positions.items()}}


def period(work: Working, form: Expr | None) -> Result | None:
    return None if form is None else work.result("period", "T", form)


def period_of(motion: Motion) -> Expr | None:
    """The period of a part of the work, for the whole to take over."""
    return motion.period.form if motion.period else None


def keeping_facts(motion: Motion, names: Sequence[str]) -> Motion:
    """After a change of variable, an amplitude and the like describe the new variable only."""
    return replace(motion, facts={name: fact for name, fact in motion.facts.items() if name in names})
