"""Where a system can rest: as formulas where the forces can be solved for, and otherwise as numbers."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import mpmath
import sympy
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.derive.algebra import factored, size, tidy
from mechsym.derive.roots import Roots
from mechsym.derive.sampling import (
    Point,
    any_values,
    given_values,
    is_negligible,
    jacobian,
    precisely,
    root_near,
)
from mechsym.errors import MechsymError
from mechsym.model.model import Constraint, Friction, Model
from mechsym.model.setup import Setup
from mechsym.notation.printing import number_text, text
from mechsym.notation.symbols import TIME, equation

MOST_EQUILIBRIA = 256
MOST_SEARCHED = 6
"""The most unknowns for a numeric search."""
_STARTS = 80
_SAMPLES = 12
_NEAR = 1e-3
"""A stated point within this fraction of an equilibrium is taken as that equilibrium, rounded."""
_DRY_FRICTION = (
    "Dry friction holds a body at rest over a whole range of places, and small motions about them are not "
    "linear. Set the coefficient of friction to 0 for the equilibria and modes without it."
)


@dataclass(frozen=True)
class Equilibrium:
    model: Model
    """Smooth: a wall that the body rests on is a constraint here, and the others are gone."""
    values: Mapping[Symbol, Expr]
    """The state and the multipliers. One that may take any value stands for itself."""
    conditions: tuple[Boolean, ...] = ()

    @property
    def is_numeric(self) -> bool:
        return any(value.has(sympy.Float) for value in self.values.values())

    def points(self, setup: Setup) -> list[Point]:
        """The equilibrium at the given values; if some are missing, at each of several where it exists."""
        count = _SAMPLES if without_values(setup, *self.values.values()) else 1
        drawn = [given_values(setup, 2 * seed) for seed in range(count)]
        numbers = [{name: point.real(value) for name, value in self.values.items()} for point in drawn]
        return [point.also(n) for point, n in zip(drawn, numbers, strict=True) if None not in n.values()]


def without_values(setup: Setup, *formulas: Expr) -> list[Symbol]:
    """The parameters of the model and the formulas that lack a value. The start plays no part."""
    return setup.missing(TIME, *setup.model.parameters, *formulas)


def existence(setup: Setup, equilibrium: Equilibrium) -> Iterator[Boolean]:
    """What the missing values must satisfy for it to be real."""
    place = sympy.Tuple(*equilibrium.values.values())
    for ratio in sorted((part.args[0] for part in place.atoms(sympy.asin, sympy.acos)), key=str):
        if setup.sign(1 - ratio**2) is None:
            side = setup.sign(ratio)
            yield sympy.Le(side * ratio if side else abs(ratio), 1, evaluate=False)
    for root in sorted(place.atoms(sympy.Pow), key=str):
        if not root.exp.is_Integer and setup.sign(root.base) is None:
            yield sympy.Ge(root.base, 0, evaluate=False)


def pinned(setup: Setup) -> tuple[Boolean, ...]:
    """The conditions of a result that is a bare number."""
    return tuple(
        equation(name, setup.values[name]) for name in setup.model.parameters if name in setup.values
    )


def with_signs(setup: Setup) -> tuple[dict[Symbol, Expr], dict[Symbol, Expr]]:
    """Stand-ins that carry each parameter's sign, so that √(l²) is l; and the way back."""
    signs = {name: setup.sign(name) for name in setup.model.parameters}
    sizes = {name: Symbol(name.name, positive=True) for name, sign in signs.items() if sign}
    return {p: signs[p] * size for p, size in sizes.items()}, {
        size: signs[p] * p for p, size in sizes.items()
    }


def net_forces(model: Model) -> list[Expr]:
    """The right side of each equation of motion, constraint forces included."""
    pushes = [(c.multiplier, c.direction or model.gradient(c.expr)) for c in model.constraints]
    return [
        force + sympy.Add(*(size * way[i] for size, way in pushes)) for i, force in enumerate(model.force)
    ]


@precisely
def equilibria(setup: Setup) -> tuple[list[Equilibrium], bool]:
    """Those that were found, and whether there are sure to be no others, whole turns aside."""
    balances = list(_balances(setup, {}))
    found = [equilibrium for balance in balances for equilibrium in balance.all()]
    return found, all(balance.roots.complete for balance in balances)


@precisely
def equilibria_at(setup: Setup, stated: Mapping[Symbol, Expr]) -> list[Equilibrium]:
    """The equilibria, or steady motions, that have the stated values; refused if there are none."""
    exact = [equilibrium for balance in _balances(setup, stated) for equilibrium in balance.all()]
    if exact and not any(equilibrium.conditions for equilibrium in exact):
        return exact
    # A decimal may stand for a formula, as 3.141592653589793 does for pi.
    decimals = {
        name: value for name, value in stated.items() if value.is_number and name in setup.model.state
    }
    steady = {
        name: value for name, value in stated.items() if name in setup.model.speeds and setup.model.positions
    }
    loose = list(_balances(setup, steady)) if decimals else []
    near = [close for b in loose for e in b.solved() if (close := _matched(e, stated, b))]
    near = (
        near
        or exact
        or [close for b in loose for e in b.polished(stated) if (close := _matched(e, stated, b))]
    )
    if not near:
        raise MechsymError(_why_not(setup, stated))
    return near


def _balances(setup: Setup, stated: Mapping[Symbol, Expr]) -> Iterator[_Balance]:
    """With no wall touched, and then resting on each."""
    model = setup.model
    typed = [kink for kink in model.kinks if isinstance(kink, sympy.sign) and kink.has(*model.speeds)]
    at_rest = given_values(setup).also(dict.fromkeys(model.speeds, S.Zero))
    jumps = (force.xreplace({kink: S.One}) - force for kink in typed for force in model.force)
    if any(map(at_rest, jumps)) or any(_is_rough(friction, setup) for friction in model.frictions):
        raise MechsymError(_DRY_FRICTION)
    free = model if model.is_smooth else replace(model, walls=(), frictions=(), resets=())
    walls = [w for w in model.walls if setup.holds(w.active) is not False and not w.gap.has(*model.speeds)]
    yield _Balance(setup, free, stated, [wall.gap for wall in walls])
    for wall in walls:
        resting = replace(free, constraints=(*free.constraints, Constraint(wall.gap, wall.multiplier)))
        balance = _Balance(
            setup, resting, stated, [wall.multiplier, *(w.gap for w in walls if w is not wall)]
        )
        if wall.friction and _is_rough(wall.friction, setup):
            raise MechsymError(_DRY_FRICTION)
        yield balance


def _is_rough(friction: Friction, setup: Setup) -> bool:
    return not given_values(setup).vanishes(friction.static + friction.kinetic)


def _rates_at_rest(model: Model, stated: Mapping[Symbol, Expr]) -> Iterator[Expr]:
    """A cyclic coordinate runs on steadily if what drives it is stated."""
    for position, rate in zip(model.positions, model.rates, strict=True):
        is_cyclic = not sympy.Tuple(*model.rates, *model.force).has(position)
        if not (is_cyclic and rate.free_symbols & set(model.speeds) <= stated.keys()):
            yield rate


class _Balance:
    """The equations of rest of a smooth model, with some values stated. `positive` must be above zero."""

    def __init__(
        self, setup: Setup, model: Model, stated: Mapping[Symbol, Expr], positive: Sequence[Expr]
    ) -> None:
        self.setup, self.model, self.positive = setup, model, positive
        self.fixed = {**dict.fromkeys(model.speeds if model.is_second_order else (), S.Zero), **stated}
        multipliers = [constraint.multiplier for constraint in model.constraints]
        self.unknowns = [name for name in (*model.state, *multipliers) if name not in self.fixed]
        norms = [sympy.Add(*(part**2 for part in parts)) - 1 for parts in model.unit_norms]
        moving = [] if model.is_second_order else list(_rates_at_rest(model, stated))
        laws = [*net_forces(model), *moving, *(constraint.expr for constraint in model.constraints), *norms]
        self.general = [law.xreplace(self.fixed) for law in laws]
        zeros = {name: value for name, value in setup.values.items() if value == 0}
        self.equations = [law.xreplace(zeros) for law in self.general]
        if driven := next((law for law in self.equations if law.has(TIME)), None):
            raise MechsymError(
                f"The system is driven: at rest it feels {text(driven)}, which changes with time, "
                "so it has no equilibrium. For those of the free system, set the drive to 0."
            )

    @cached_property
    def roots(self) -> Roots:
        signed, back = with_signs(self.setup)
        point = given_values(self.setup)
        laws = [law.xreplace(signed) for law in self.equations]
        roots = Roots(laws, self.unknowns, lambda expr: point.vanishes(expr.xreplace(back)))
        roots.solutions = [
            {x: _short(v).xreplace(back) for x, v in found.items()} for found in roots.solutions
        ]
        return roots

    def all(self) -> list[Equilibrium]:
        found = self.solved()
        if len(found) > MOST_EQUILIBRIA or not (self.roots.complete or self._is_searchable):
            raise MechsymError(
                f"The equilibria cannot be listed: there are over {MOST_EQUILIBRIA}, or there is no formula "
                f"and a numeric search needs every value and at most {MOST_SEARCHED} unknowns. "
                f"""Name one instead, as in .modes({{"{self.model.state[0]}": 0}})."""
            )
        return found if self.roots.complete else self._distinct([*found, *self._searched()])

    def solved(self) -> list[Equilibrium]:
        found = []
        for solution in self.roots.solutions[: 2 * MOST_EQUILIBRIA]:
            values = {**self.fixed, **{name: solution.get(name, name) for name in self.unknowns}}
            if self._is_true(candidate := Equilibrium(self.model, values)):
                general = any_values(self.setup, 0)
                general = general.also({name: general(value) for name, value in values.items()})
                special = [law.xreplace(values) for law in self.general if not general.vanishes(law)]
                found.append(replace(candidate, conditions=tuple(equation(law, S.Zero) for law in special)))
        return self._distinct(found)

    def polished(self, guess: Mapping[Symbol, Expr]) -> list[Equilibrium]:
        """The equilibrium that Newton's method reaches from a guess, if it reaches one."""
        if without_values(self.setup, *guess.values()):
            return []
        start = given_values(self.setup).also(guess)
        point = root_near(start, self.equations, self._slopes, self.unknowns)
        # Far from its source a force is too small to see, and so is its slope.
        if point is None or all(point.vanishes(slope) for row in self._slopes for slope in row):
            return []
        numbers = {
            x: S.Zero if is_negligible(point(x)) else sympy.Float(point(x), 150) for x in self.unknowns
        }
        free = {x: x for x in self.unknowns if not any(law.has(x) for law in self.equations)}
        candidate = Equilibrium(self.model, {**self.fixed, **numbers, **free}, pinned(self.setup))
        return [candidate] if self._is_true(candidate) else []

    def is_angle(self, name: Symbol) -> bool:
        """Whether a whole turn changes nothing."""
        point = given_values(self.setup)
        turned = point.also({name: point(name) + 2 * mpmath.pi})
        return all(is_negligible(turned(law) - point(law)) for law in self.equations)

    @cached_property
    def angles(self) -> set[Symbol]:
        waves = [wave for law in self.equations for wave in law.atoms(sympy.Function)]
        return {
            name for name in self.unknowns if any(wave.has(name) for wave in waves) and self.is_angle(name)
        }

    @cached_property
    def _slopes(self) -> list[list[Expr]]:
        return jacobian(self.equations, self.unknowns)

    @property
    def _is_searchable(self) -> bool:
        return len(self.unknowns) <= MOST_SEARCHED and not without_values(self.setup)

    def _is_true(self, candidate: Equilibrium) -> bool:
        return any(
            all(map(point.vanishes, self.equations)) and all((point.real(p) or 0) > 0 for p in self.positive)
            for point in candidate.points(self.setup)
        )

    def _searched(self) -> Iterator[Equilibrium]:
        """From many starts, at the sizes that the problem's own numbers suggest."""
        chance, point = random.Random(0), given_values(self.setup)
        sizes = [abs(point(value)) for value in (*self.setup.values.values(), *self.setup.start.values())]
        for attempt in range(_STARTS):
            reach = chance.choice([*filter(None, sizes), 1]) if attempt % 2 else 1
            guess = {
                x: sympy.Float((2 if x in self.angles else reach) * chance.uniform(-1.6, 1.6))
                for x in self.unknowns
            }
            for found in self.polished(guess):
                turns = {x: sympy.Float(_within_a_turn(point(found.values[x])), 150) for x in self.angles}
                yield replace(found, values={**found.values, **turns})

    def _distinct(self, found: Sequence[Equilibrium]) -> list[Equilibrium]:
        distinct: dict[tuple[str, ...], Equilibrium] = {}
        for candidate in found:
            point = candidate.points(self.setup)[0]
            places = (_within_a_turn(point(x)) if x in self.angles else point(x) for x in self.unknowns)
            distinct.setdefault(
                tuple(mpmath.nstr(mpmath.chop(place, 1e-60), 15) for place in places), candidate
            )
        return list(distinct.values())


def _short(value: Expr) -> Expr:
    return min(tidy(value), factored(value), key=size) if not value.has(S.NaN, S.ComplexInfinity) else value


def _within_a_turn(angle: mpmath.mpf) -> mpmath.mpf:
    """In (-π, π], with -π itself, up to rounding, taken as π."""
    return angle - 2 * mpmath.pi * mpmath.ceil((angle - mpmath.pi - 1e-50) / (2 * mpmath.pi))


def _matched(candidate: Equilibrium, stated: Mapping[Symbol, Expr], balance: _Balance) -> Equilibrium | None:
    """The candidate, with free values and whole turns as stated, if it rounds to the stated values."""
    free = {
        name: stated[name] for name, value in candidate.values.items() if value == name and name in stated
    }
    values = {name: value.xreplace(free) for name, value in candidate.values.items()}
    point = given_values(balance.setup)
    allowed = _NEAR * max(abs(point(value)) for value in stated.values()) + 1e-12
    for name, value in stated.items():
        if name in balance.angles and (gap := point.real(value - values[name])):
            values[name] += 2 * sympy.pi * int(mpmath.nint(gap / (2 * mpmath.pi)))
        if not abs(point(value - values[name])) <= allowed:
            return None
    return replace(candidate, values=values)


def _why_not(setup: Setup, stated: Mapping[Symbol, Expr]) -> str:
    place = ", ".join(f"{text(name)} = {_shown(value)}" for name, value in stated.items())
    balance = next(_balances(setup, stated))
    point = given_values(setup)
    left = next(
        (e for e in balance.equations if not e.has(*balance.unknowns) and not point.vanishes(e)), None
    )
    found = (
        ""
        if left is None
        else f": {_shown(left if setup.missing(left) else left.xreplace(setup.values))} is left unbalanced"
    )
    return f"{place} is not an equilibrium{found}. Use .equilibria() to list them."


def _shown(value: Expr) -> str:
    return number_text(float(value)) if value.is_number and value.is_extended_real else text(value)
