"""The sheet of paper on which a rule works: its named constants, conditions and steps.

A rule is written as if every sign were known. Where the values leave one open, `rule` runs it again
for each possibility, and so gets every regime.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import wraps

import sympy
from sympy import Add, Basic, Expr, Mul, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from mechsym.errors import NoClosedForm
from mechsym.model.result import Result
from mechsym.model.steps import Step, sequence, step
from mechsym.notation.dimension import Dimension
from mechsym.notation.symbols import TIME, equation, fresh
from mechsym.solve.motion import Block, Motion, Rule
from mechsym.solve.polish import under_the_root
from mechsym.solve.samples import settled_sign, signs_met
from mechsym.solve.tidy import factored, shorten, size
lazy from mechsym.solve.engine import solve_block  # The engine's rules are built on this module.

MOST_REGIMES = 36
_LONG = 14
type Signs = frozenset[int]

_SIGNS = {"<": {-1}, "==": {0}, ">": {1}, "!=": {-1, 1}, "<=": {-1, 0}, ">=": {0, 1}}
_RELATIONS = {frozenset(signs): relation for relation, signs in _SIGNS.items()}
_ANY, _ZERO, _NONZERO = frozenset({-1, 0, 1}), frozenset({0}), frozenset({-1, 1})
_EACH_SIGN = (frozenset({1}), _ZERO, frozenset({-1}))
# SymPy writes K(1/2), as of a pendulum let go level, in Γ(-1/4).
_K_OF_A_HALF = {
    sympy.gamma(-S.One / 4) ** -2: sympy.elliptic_k(S.Half, evaluate=False) / (8 * sympy.pi ** (3 * S.Half))
}


class Unsolved(Exception):
    """A part of the work has no closed form, so the rule does not apply in this regime."""


def rule(function: Callable[[Working], Motion | None]) -> Rule:
    """Turn a function that finds one regime, or None, into a rule that finds them all."""

    @wraps(function)
    def every_regime(block: Block) -> list[Motion]:
        found, general = [], False
        pending: list[tuple[int, ...]] = [()]
        while pending:
            work = Working(block, pending.pop())
            try:
                motion = function(work)
            except Unsolved:
                motion = None
            pending.extend(reversed(work.untried))
            if motion is not None:
                found.append(motion)
                general |= not work.is_special_case
            if len(found) > MOST_REGIMES:
                raise NoClosedForm(
                    f"The motion has more than {MOST_REGIMES} regimes. "
                    "Give values to the parameters and the start, which choose one."
                )
        return found if general else []

    return every_regime


class Working:
    def __init__(self, block: Block, choices: tuple[int, ...] = ()) -> None:
        self.block = block
        self.definitions: list[tuple[Symbol, Expr]] = []
        self.conditions: list[Boolean] = []
        self.steps: list[Step] = []
        self.untried: list[tuple[int, ...]] = []
        self.is_special_case = False
        """Whether this regime supposes an equality that the values do not give."""
        self._facts: dict[str, Result | None] = {}
        self._regimes: list[str] = []
        self.ends: list[Expr] = []
        self._planned = choices
        self._chosen: tuple[int, ...] = ()
        self._taken = {*block.taken, *block.setup.symbols, *block.rates, *dict(block.definitions)}

    def choose[Option](self, options: Sequence[Option]) -> Option:
        """One of the options now; the others on later runs."""
        if not options:
            raise Unsolved
        if len(self._chosen) < len(self._planned):
            index = self._planned[len(self._chosen)]
        else:
            index = 0
            self.untried[:0] = [(*self._chosen, other) for other in range(1, len(options))]
        self._chosen += (index,)
        return options[index]

    def inline(self, expr: Basic) -> Expr:
        meanings = dict((*self.block.definitions, *self.definitions))
        while used := {name: meanings[name] for name in expr.free_symbols if name in meanings}:
            expr = expr.xreplace(used)
        return expr

    def sign(self, expr: Expr) -> int:
        """-1, 0 or 1. The regime's conditions record it."""
        return self._sign(expr, _EACH_SIGN)

    def is_zero(self, expr: Expr) -> bool:
        return self._sign(expr, (_NONZERO, _ZERO)) == 0

    def known_sign(self, expr: Expr) -> int | None:
        """The sign if the values or the regime settle it. Nothing is recorded."""
        total = 1
        for base, power in self._factors(expr):
            possible = {sign if power.is_odd else abs(sign) for sign in self._possible(base)}
            total *= possible.pop() if len(possible) == 1 else 2
        return total if abs(total) < 2 else None

    def vanishes(self, expr: Expr) -> bool:
        """Whether it is known to be zero, which is then recorded. This opens no new regime."""
        return self.known_sign(expr) == 0 and self.is_zero(expr)

    def _sign(self, expr: Expr, outcomes: Sequence[Signs]) -> int:
        factors = self._factors(expr)
        total = 1
        for base, power in sorted(factors, key=lambda factor: self._possible(factor[0]) != _ZERO):
            if power.is_odd and outcomes is _EACH_SIGN:
                classes = [signs for signs in outcomes if power > 0 or signs != _ZERO]
                total *= max(self._settle(base, classes))
            elif power.is_positive:
                total *= max(self._settle(base, (_NONZERO, _ZERO)))
            if total == 0:
                break
        return total

    def _factors(self, expr: Expr) -> list[tuple[Expr, Expr]]:
        """Bases and powers of a product that has the same sign."""
        factors = []
        whole = self.inline(sympy.sympify(expr, strict=True))
        for factor in Mul.make_args(factored(shorten(whole) if whole.has(sympy.tan) else whole)):
            base, power = factor.args if factor.is_Pow else (factor, sympy.S.One)
            if not power.is_Integer:
                power = sympy.Integer(-2 if power.is_negative else 2)
            if isinstance(base, sympy.log):
                base = base.args[0] - 1
            inner = self._factors(base) if base != factor else [(base, sympy.S.One)]
            factors += [(part, power * times) for part, times in inner]
        return factors

    def _possible(self, base: Expr) -> Signs:
        setup = self.block.setup
        known = settled_sign(shorten(base) if base.has(sympy.cos) else base, setup)
        if known is not None:
            return frozenset({known})
        possible = _ANY - {-1} if base.is_nonnegative else _ANY
        if size(base) > _LONG and not base.has(*setup.values, *setup.unstated):
            # A discriminant that is a sum of squares in disguise opens no regimes that nothing can reach.
            possible = next((signs for signs in _EACH_SIGN[::2] if signs == signs_met(base, setup)), _ANY)
        for condition in (*self.block.assumed, *self.conditions):
            if isinstance(condition, Relational):
                difference = condition.lhs - condition.rhs
                if base in (difference, -difference):
                    flip = 1 if base == difference else -1
                    possible &= {flip * sign for sign in _SIGNS[condition.rel_op]}
        return possible

    def _settle(self, base: Expr, outcomes: Sequence[Signs]) -> Signs:
        possible = self._possible(base)
        options = [outcome for outcome in outcomes if outcome & possible]
        outcome = self.choose(options)
        self.is_special_case |= outcome == _ZERO and len(options) > 1
        if base.free_symbols and not (base.is_positive or base.is_negative):
            self.require(condition_for(base, outcome))
        return outcome

    def require(self, condition: Boolean) -> None:
        """Record a condition. An inequality takes the place of the ≠ that it implies."""
        if isinstance(condition, sympy.StrictLessThan | sympy.StrictGreaterThan):
            implied = sympy.Ne(*condition.args, evaluate=False)
            self.conditions = [known for known in self.conditions if known != implied]
        stronger = [condition]
        if isinstance(condition, sympy.Ne):
            stronger += [Relational(*condition.args, relation, evaluate=False) for relation in "<>"]
        if not any(known in self.conditions for known in stronger):
            self.conditions.append(condition)

    def sqrt(self, expr: Expr) -> Expr:
        """The root of something positive, with whole squares taken out."""
        short = shorten(expr)
        factors = [factor.as_base_exp() for factor in Mul.make_args(factored(short))]
        squares = [(base, power) for base, power in factors if power.is_even and self.known_sign(base)]
        outside = Mul(*((self.sign(base) * base) ** (power / 2) for base, power in squares))
        inside = Mul(*(base**power for base, power in factors if (base, power) not in squares))
        if not squares or (short.is_Add and not inside.is_number):
            return sympy.sqrt(short)
        return outside * sympy.sqrt(inside)

    def variable(self, preferred: str | Iterable[str]) -> Symbol:
        """A symbol that nothing else uses."""
        name = fresh(preferred, self._taken)
        self._taken.add(name)
        return name

    def name(self, preferred: str | Iterable[str], meaning: Expr) -> Expr:
        """A named constant, unless the formula is as short as a name or already has one."""
        meaning = under_the_root(self._unsigned(meaning), lambda f: self.known_sign(f) == 1 == self.sign(f))
        if meaning.as_coeff_Mul(rational=True)[1].is_Atom and not meaning.is_Float:
            return meaning
        for name, known in (*self.block.definitions, *self.definitions):
            if known == meaning:
                return name
        name = self.variable(preferred)
        self.definitions.append((name, meaning))
        return name

    def _unsigned(self, expr: Expr) -> Expr:
        """Without the bars that SymPy puts on a parameter when it takes the root of its square."""
        inside = (bars.args[0] for bars in expr.atoms(sympy.Abs))
        known = [
            name for name in inside if name in self.block.setup.model.parameters and self.known_sign(name)
        ]
        return expr.xreplace({abs(name): self.sign(name) * name for name in sorted(known, key=str)})

    def defining(self, *names: Expr) -> list[Basic]:
        """The equations that define those of the names that are ours, to show in a step."""
        return [equation(name, meaning) for name, meaning in self.definitions if name in names]

    def say(self, *words: str | Basic, show: Iterable[Basic] = ()) -> None:
        self.steps.append(step(*words, show=show))

    def fact(self, meaning: str, label: str, form: Expr, dimension: Dimension | None = None) -> None:
        """Keep a quantity that a question may ask for by its book name."""
        self._keep(meaning, self.result(meaning, label, form, dimension))

    def _keep(self, meaning: str, fact: Result) -> None:
        # Where two parts of the motion disagree, the bare name means neither.
        known = self._facts.setdefault(meaning, fact)
        if known is not None and known.formula != fact.formula:
            self._facts[meaning] = None

    def result(self, meaning: str, label: str, form: Expr, dimension: Dimension | None = None) -> Result:
        definitions = (*self.block.definitions, *self.definitions)
        name = fresh((label, "tau") if label == "T" else label, self._taken)
        if form in dict(definitions):
            name, form = form, dict(definitions)[form]
        form = form.xreplace(_K_OF_A_HALF)
        conclusion = step(f"The {meaning} is", show=[equation(name, form)])
        derivation = sequence(*self.steps, conclusion)
        needed = needed_definitions(definitions, form)
        return Result(name, form, needed, tuple(self.conditions), derivation, dimension, meaning)

    def solve(
        self, rates: Mapping[Symbol, Expr], start: Mapping[Symbol, Expr] | None = None, physical: bool = True
    ) -> Motion:
        """Solve other equations as a part of this work, taking over their steps, names and conditions.

        If the variables or the clock are not `physical`, the facts and the regime's name are left behind.
        """
        values = {**self.block.start, **(start or {})}
        block = replace(
            self.block,
            rates=dict(rates),
            start={name: values[name] for name in rates},
            taken=frozenset(self._taken),
            definitions=(*self.block.definitions, *self.definitions),
            assumed=(*self.block.assumed, *self.conditions),
        )
        motion = self.choose(solve_block(block))
        self.definitions += motion.definitions
        self._taken.update(name for name, _ in motion.definitions)
        self.steps += motion.steps
        for condition in motion.conditions:
            self.require(condition)
        if physical:
            self.regime(motion.regime)
            for meaning, fact in motion.facts.items():
                self._keep(meaning, fact)
        if motion.ends is not None:
            self.ends_at(motion.ends)
        return motion

    def regime(self, name: str) -> None:
        self._regimes += [part for part in name.split(", ") if part and part not in self._regimes]

    def ends_at(self, time: Expr) -> None:
        if time not in self.ends:
            self.ends.append(time)

    def take_ends(self) -> list[Expr]:
        """Remove the end times found so far, for a rule that has changed the clock."""
        ends, self.ends = self.ends, []
        return ends

    def motion(
        self,
        state: Mapping[Symbol, Expr],
        regime: str = "",
        period: Result | None = None,
        ends: Expr | None = None,
    ) -> Motion:
        self.regime(regime)
        if ends is not None:
            self.ends_at(ends)
        return Motion(
            ", ".join(self._regimes),
            {name: self._unsigned(state[name]) for name in self.block.rates},
            tuple(self.steps),
            tuple(self.definitions),
            tuple(self.conditions),
            period,
            {meaning: fact for meaning, fact in self._facts.items() if fact is not None},
            sympy.Min(*self.ends, evaluate=len(self.ends) == 1) if self.ends else None,
        )


def condition_for(expr: Expr, signs: Signs) -> Relational:
    """As a book writes it, with the negative terms moved to the right: c² < 4 k m."""
    terms = Add.make_args(expr)
    right = -Add(*(term for term in terms if term.could_extract_minus_sign()))
    return Relational(expr + right, right, _RELATIONS[signs], evaluate=False)


def either(first: Basic, second: Basic) -> Boolean | None:
    """Two comparisons of the same sides as one: a < b or a > b is a ≠ b."""
    if not (isinstance(first, Relational) and isinstance(second, Relational)):
        return None
    second = second.reversed if second.lhs - second.rhs == first.rhs - first.lhs else second
    if first.lhs - first.rhs != second.lhs - second.rhs:
        return None
    signs = frozenset(_SIGNS[first.rel_op] | _SIGNS[second.rel_op])
    return sympy.true if signs == _ANY else Relational(*first.args, _RELATIONS[signs], evaluate=False)


def needed_definitions(
    definitions: Sequence[tuple[Symbol, Expr]], *formulas: Basic
) -> tuple[tuple[Symbol, Expr], ...]:
    """Those that the formulas use, directly or through each other."""
    wanted = set().union(*(formula.free_symbols for formula in formulas))
    for name, meaning in reversed(definitions):
        if name in wanted:
            wanted |= meaning.free_symbols
    return tuple((name, meaning) for name, meaning in definitions if name in wanted)


def varying_definitions(definitions: Iterable[tuple[Symbol, Expr]]) -> list[tuple[Symbol, Expr]]:
    """Those that change with time, such as an orbit's anomaly."""
    found: dict[Symbol, Expr] = {}
    for name, meaning in definitions:
        if not meaning.free_symbols.isdisjoint((TIME, *found)):
            found[name] = meaning
    return list(found.items())


def at_start(expr: Expr) -> Expr:
    return expr.xreplace({TIME: sympy.S.Zero})


def equations(state: Mapping[Symbol, Expr]) -> Iterator[Basic]:
    return (equation(name, formula) for name, formula in state.items())
