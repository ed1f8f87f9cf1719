"""Choices made by the values at hand, each written down as the condition under which it stays right."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import combinations

import sympy
from sympy import Dummy, Expr, Mul, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from mechsym.model.result import Definitions, Result, inline
from mechsym.model.setup import Setup
from mechsym.model.steps import Step
from mechsym.notation.dimension import Dimension
from mechsym.notation.special.precise import COMPARISONS
from mechsym.notation.symbols import TIME, equation, fresh
from mechsym.solve.evident import ANY, SAME_SIGN, possible_signs
from mechsym.solve.numbers import Numbers
from mechsym.solve.polish import (
    INVERSES,
    fewer_logarithms,
    has_inverse_inside,
    in_other_angles,
    rationalised,
    under_the_root,
    with_angles_summed,
    without_minus,
)
from mechsym.solve.tidy import factored, shorten, size, stand_in
from mechsym.solve.working import Signs, Unsolved, condition_for, needed_definitions

_LARGEST_TO_TIDY = 160
_LARGEST_TO_OPEN = 80


class Ledger:
    """`witness` gives a value to every parameter: the user's own, or else one that stands for the regime."""

    def __init__(
        self,
        setup: Setup,
        witness: Mapping[Symbol, Expr],
        definitions: Definitions = (),
        conditions: Iterable[Boolean] = (),
    ) -> None:
        self.setup, self.witness = setup, witness
        self.definitions = dict(definitions)
        self.conditions = dict.fromkeys(conditions)
        self.numbers = Numbers(witness, definitions)

    def copy(self) -> Ledger:
        return Ledger(self.setup, self.witness, tuple(self.definitions.items()), self.conditions)

    def name(self, preferred: str | Iterable[str], meaning: Expr) -> Expr:
        """A named constant, unless the formula is as short as a name."""
        if size(meaning) <= 2 and not meaning.atoms(sympy.Lambda):
            return meaning
        if known := [name for name, same in self.definitions.items() if same == meaning]:
            return known[0]
        name = fresh(preferred, {*self.setup.symbols, *self.definitions})
        self.define(name, meaning)
        return name

    def define(self, name: Symbol, meaning: Expr) -> None:
        self.definitions[name] = self.numbers.meanings[name] = meaning

    def require(self, condition: Boolean, simplify: bool) -> None:
        """Write down a condition from elsewhere. Simplifying it takes time, and matters only if it is shown."""
        if simplify and isinstance(condition, Relational):
            allowed = frozenset(sign for sign in ANY if COMPARISONS[condition.func](sign, 0))
            self._record(self.tidy(condition.lhs - condition.rhs), allowed)
        elif condition.free_symbols:
            self.conditions[condition] = None

    def sign(self, expr: Expr) -> int:
        found = self._actual(expr)
        self._record(expr, frozenset({found}))
        return found

    def is_zero(self, expr: Expr) -> bool:
        found = self._actual(expr) == 0
        self._record(expr, frozenset({0} if found else {-1, 1}))
        return found

    def is_positive(self, expr: Expr) -> bool:
        found = self._actual(expr) > 0
        self._record(expr, frozenset({1} if found else {-1, 0}))
        return found

    def tie(self, expr: Expr) -> None:
        """What was found by searching holds for these very values only."""
        for name in sorted(self.inlined(expr).free_symbols & self.witness.keys(), key=str):
            self.conditions[equation(name, self.witness[name])] = None

    def _actual(self, expr: Expr) -> int:
        found = self.numbers.sign(expr)
        if found is None:
            raise Unsolved
        return found

    def _record(self, expr: Expr, allowed: Signs) -> None:
        """Write down that the sign is among those allowed, leaving out whatever goes without saying."""
        if size(written := self._written_out(expr)) < _LARGEST_TO_OPEN / 2:
            expr = written
        if not expr.free_symbols or (not expr.is_Symbol and self._possible(expr) <= allowed):
            return
        open_factors = []
        for factor in Mul.make_args(factored(expr)):
            base, power = (
                factor.as_base_exp() if factor.is_Pow and factor.exp.is_Rational else (factor, sympy.S.One)
            )
            if (base != expr or not base.is_Symbol) and (possible := self._possible(factor)) in ({1}, {-1}):
                allowed = frozenset(sign * max(possible) for sign in allowed)
            elif power.is_even and power < 0:
                self._record(base, frozenset({-1, 1}))
            else:
                open_factors.append(base**2 if power.is_even else base)
        rest = Mul(*open_factors)
        if rest in self.definitions:
            self._record(self.definitions[rest], allowed)
        elif rest.func in SAME_SIGN:
            self._record(SAME_SIGN[rest.func](rest.args[0]), allowed)
        elif len(parts := sympy.Add.make_args(rest)) == 2 and (growth := _growth(*parts)) is not None:
            self._record(growth, allowed)
        elif rest.free_symbols:
            if rest.could_extract_minus_sign():
                rest, allowed = -rest, frozenset(-sign for sign in allowed)
            self._note(rest, allowed)

    def _note(self, expr: Expr, allowed: Signs) -> None:
        """Of two conditions on one formula, only what both allow is kept."""
        for known in (frozenset(signs) for count in (2, 1) for signs in combinations(ANY, count)):
            if known & allowed and self.conditions.pop(condition_for(expr, known), True) is None:
                allowed &= known
        self.conditions[condition_for(expr, allowed)] = None

    def _possible(self, expr: Expr) -> Signs:
        """The signs that a formula can take while every symbol keeps the sign it has now."""
        found = possible_signs(expr, self._signs(expr))
        if found != ANY:
            self._rely_on_signs(expr)
        return found

    def _signs(self, expr: Expr) -> dict[Symbol, int]:
        names = expr.free_symbols - {TIME, *self.setup.unstated}
        return {name: sign for name in names if (sign := self.numbers.sign(name))}

    def signed(self, names: Iterable[Symbol]) -> dict[Symbol, Expr]:
        """Stand-ins that carry the symbols' signs, which are then relied on."""
        together = sympy.Tuple(*names)
        self._rely_on_signs(together)
        return {name: sign * Dummy(positive=True) for name, sign in self._signs(together).items()}

    def _rely_on_signs(self, expr: Expr) -> None:
        for name, sign in self._signs(expr).items():
            if name in self.definitions:
                self._record(self.definitions[name], frozenset({sign}))
            else:
                self._note(name, frozenset({sign}))

    def tidy(self, expr: Expr) -> Expr:
        """The shortest form, with the named constants or without."""
        if size(expr) >= _LARGEST_TO_TIDY:
            return expr
        # Named angles cancel only when they are written out.
        angles = {
            n: angle for n, angle in self.definitions.items() if angle.as_coeff_Mul()[1].func in INVERSES
        }
        opened = [expr.xreplace(angles), self._written_out(expr)]
        opened += [sympy.expand_trig(form) for form in (expr, *opened) if has_inverse_inside(form)]
        forms = dict.fromkeys([expr, *(form for form in opened if size(form) < _LARGEST_TO_OPEN)])
        short = self._without_magnitudes(min(map(self._shortened, forms), key=self.cost))
        if size(short) < _LARGEST_TO_OPEN:
            others = (self._without_magnitudes(self._shortened(form)) for form in in_other_angles(short))
            short = min(map(with_angles_summed, (rationalised(short), *others)), key=self.cost)
        if size(short) < _LARGEST_TO_OPEN / 4 and any(root.base.is_Mul for root in short.atoms(sympy.Pow)):
            short = min(short, self._shortened(short), key=self.cost)  # Joined roots may cancel further.
        short = under_the_root(
            short, lambda factor: self.numbers.sign(factor) == 1 and self.is_positive(factor)
        )
        return self.checked(without_minus(fewer_logarithms(short)), expr)

    def checked(self, form: Expr, plain: Expr) -> Expr:
        """The reworked form if it has the value of the plain one, and else the plain one."""
        if form == plain or (expected := self.numbers(plain)) is None:
            return form
        found = self.numbers(form)
        return form if found is not None and abs(found - expected) <= 1e-14 * abs(expected) else plain

    def _written_out(self, expr: Expr) -> Expr:
        """Without the named constants, as far as it stays small."""
        for name in reversed(self.definitions):
            if name in expr.free_symbols:
                if size(expr) >= _LARGEST_TO_OPEN:
                    break
                expr = expr.xreplace({name: self.definitions[name]})
        return expr

    def cost(self, expr: Expr) -> float:
        """The marks on the page, those in the lines below counting for less."""
        needed = needed_definitions(tuple(self.definitions.items()), expr)
        return size(expr) + sum(1 + 0.4 * size(meaning) for _, meaning in needed)

    def _shortened(self, expr: Expr) -> Expr:
        # With no values in the setup, nothing but the recorded signs can be relied on.
        plain = shorten(expr)
        roots = [part.base for part in plain.atoms(sympy.Pow) if not part.exp.is_Integer]
        if not (roots or plain.has(sympy.Abs, sympy.log)):
            return plain
        signs: dict[Expr, int] = {**self._signs(plain)}
        rooted = {f for base in roots for f in Mul.make_args(base) if f.func in (sympy.sin, sympy.cos)}
        signs |= {part: sign for part in rooted if (sign := self.numbers.sign(part))}
        names = {part: part if part.is_Symbol else stand_in(part, real=True) for part in signs}
        blind = replace(self.setup, values={}, unstated=frozenset(plain.free_symbols - signs.keys()))
        signed = shorten(plain.xreplace({part: signs[part] * names[part] for part in signs}), blind)
        signed = signed.xreplace({names[part]: signs[part] * part for part in signs})
        if signed == plain or (size(plain) <= size(signed) and not plain.has(sympy.Abs)):
            return plain
        for part, sign in signs.items():
            self._record(part, frozenset({sign}))
        return signed

    def _without_magnitudes(self, expr: Expr) -> Expr:
        def resolved(inner: Expr) -> Expr:
            either_sign = self.setup.unstated - self.setup.values.keys()
            if self.numbers.sign(inner) is None or inner.free_symbols & either_sign:
                return sympy.Abs(inner)
            return -inner if self.is_positive(-inner) else inner

        return shorten(expr.replace(sympy.Abs, resolved)) if expr.has(sympy.Abs) else expr

    def result(
        self, label: Expr, form: Expr, derivation: Step, dimension: Dimension | None = None, meaning: str = ""
    ) -> Result:
        form = self.definitions.get(form, form)
        definitions = needed_definitions(tuple(self.definitions.items()), form, *self.conditions)
        return Result(label, form, definitions, tuple(self.conditions), derivation, dimension, meaning)

    def inlined(self, expr: Expr) -> Expr:
        return inline(expr, tuple(self.definitions.items()))


def _growth(first: Expr, second: Expr) -> Expr | None:
    """A simpler formula with the sign of ±(exp u - 1) or ±(√u - 1)."""
    if abs(first) != 1:
        return None
    base, power = (-first * second).as_base_exp()
    return -first * power if base == sympy.E else -first * (base - 1) if power == sympy.S.Half else None
