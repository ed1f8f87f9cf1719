"""Values for the parameters that have none, chosen inside a regime so that its formulas can be checked."""

import random
from collections.abc import Iterable, Sequence

import sympy
from sympy import Eq, Expr, Rational, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.model.setup import Setup
from mechsym.solve.numbers import Numbers
from mechsym.solve.tidy import coefficients

_TRIES = 240
_GLANCES = 12
_TRIES_AT_EACH_SPREAD = 40


def sample(setup: Setup, conditions: Iterable[Boolean] = (), seed: int = 0, spread: int = 0) -> Setup | None:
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
        decades = spread + 2 ** (attempt // _TRIES_AT_EACH_SPREAD) - 1
        drawn = {name: _draw(chance, decades, name in setup.unstated) for name in unknown}
        values = _meeting(equalities, drawn, setup, chance)
        if values is None:
            continue
        numbers = Numbers({**setup.values, **values})
        signs_fit = all(name in setup.unstated or numbers.sign(name) == 1 for name in unknown)
        if signs_fit and all(map(numbers.holds, open_conditions)):
            return setup.with_values(values)
    return None


def signs_met(expr: Expr, setup: Setup, tries: int = 2 * _TRIES_AT_EACH_SPREAD) -> set[int | None]:
    """The signs that a formula is seen to take at random for the missing values, up to the second."""
    key, names = (signs_met, expr, tries), sorted(expr.free_symbols - setup.values.keys(), key=str)
    if key not in setup.memo:
        chance, met = random.Random(0), set()
        for attempt in range(tries):
            drawn = {name: _draw(chance, attempt % 3, name in setup.unstated) for name in names}
            met.add(Numbers({**setup.values, **drawn}).sign(expr))
            if len(met) > 1:
                break
        setup.memo[key] = met
    return setup.memo[key]


def settled_sign(expr: Expr, setup: Setup) -> int | None:
    """`setup.sign`, which is slow to give up, unless a few numbers show first that the sign is open."""
    if (settled_sign, expr) not in setup.memo:
        is_open = not expr.is_Atom and setup.missing(expr) and len(signs_met(expr, setup, _GLANCES)) > 1
        setup.memo[settled_sign, expr] = None if is_open else setup.sign(expr)
    return setup.memo[settled_sign, expr]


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
