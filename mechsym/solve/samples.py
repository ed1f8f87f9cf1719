"""Values for the parameters that have none, chosen inside a regime so that its formulas can be checked."""

import random
from collections.abc import Iterable, Sequence
from functools import lru_cache

import sympy
from sympy import Eq, Expr, Rational, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.model.setup import Setup
from mechsym.solve.numbers import Numbers
from mechsym.solve.tidy import coefficients

_TRIES = 240
_TRIES_AT_EACH_SPREAD = 40


def sample(setup: Setup, conditions: Iterable[Boolean] = (), seed: int = 0) -> Setup | None:
    """The setup with every missing value filled in so that the conditions hold; None if none was found."""
    conditions = tuple(conditions)
    unknown = list(dict.fromkeys([*setup.missing(), *(setup.missing(*conditions) if conditions else ())]))
    if not unknown:
        return setup
    open_conditions = [condition for condition in conditions if condition.has(*unknown)]
    equalities = [c.lhs - c.rhs for c in open_conditions if isinstance(c, Eq)]
    chance = random.Random(seed)
    is_scaled = any(condition.has(*setup.values) for condition in open_conditions)
    for attempt in range(_TRIES if is_scaled else 2 * _TRIES_AT_EACH_SPREAD):
        # Values near 1 first; far from it where the given values call for that.
        decades = 2 ** (attempt // _TRIES_AT_EACH_SPREAD) - 1
        drawn = {name: _draw(chance, decades, name in setup.unstated) for name in unknown}
        values = _meeting(equalities, drawn, setup, chance)
        if values is None:
            continue
        numbers = Numbers({**setup.values, **values})
        signs_fit = all(name in setup.unstated or numbers.sign(name) == 1 for name in unknown)
        if signs_fit and all(map(numbers.holds, open_conditions)):
            return setup.with_values(values)
    return None


@lru_cache(maxsize=256)
def signs_met(expr: Expr) -> frozenset[int]:
    """The signs that a long formula in positive parameters is seen to take, with 0 between two others.

    A discriminant that is a sum of squares in disguise then opens no regimes that nothing can reach.
    """
    chance, names = random.Random(0), sorted(expr.free_symbols, key=str)
    met = set()
    for attempt in range(_TRIES_AT_EACH_SPREAD * 2):
        met.add(Numbers({name: _draw(chance, attempt % 3, any_sign=False) for name in names}).sign(expr))
        if met not in ({1}, {-1}):
            return frozenset({-1, 0, 1})
    return frozenset(filter(None, met))


def _draw(chance: random.Random, decades: int, any_sign: bool) -> Expr:
    size = Rational(chance.randint(23, 149), 97) * Rational(10) ** chance.randint(-decades, decades)
    return -size if any_sign and chance.random() < 0.4 else size


def _meeting(
    equalities: Sequence[Expr], drawn: dict[Symbol, Expr], setup: Setup, chance: random.Random
) -> dict[Symbol, Expr] | None:
    """The drawn values, with one for each equality replaced by its root."""
    values, settled = dict(drawn), set()
    for zero in sorted(equalities, key=lambda zero: len(zero.free_symbols & drawn.keys())):
        free = [name for name in drawn if zero.has(name) and name not in settled]
        for name in chance.sample(free, len(free)):
            others = {known: value for known, value in {**setup.values, **values}.items() if known != name}
            roots = _roots(sympy.together(zero.xreplace(others)).as_numer_denom()[0], name)
            roots = [root for root in roots if root.is_positive or (root.is_real and name in setup.unstated)]
            if roots:
                values[name] = chance.choice(roots)
                break
        else:
            if Numbers({**setup.values, **values}).sign(zero) != 0:
                return None
        settled |= zero.free_symbols
    return values


def _roots(zero: Expr, name: Symbol) -> list[Expr]:
    terms = coefficients(zero, name, 2)
    if terms is None:
        return []
    c, b, a = terms
    if a == 0:
        return [-c / b] if b != 0 else []
    if (b**2 - 4 * a * c).is_negative:
        return []
    return [(-b + side * sympy.sqrt(b**2 - 4 * a * c)) / (2 * a) for side in (1, -1)]
