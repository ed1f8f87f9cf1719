"""Choices made by the values at hand, each written down as the condition under which it stays right."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations, product

import sympy
from sympy import Dummy, Expr, Mul, Symbol, cos, pi, sin
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean
from sympy.simplify.fu import TR10i

from mechsym.model.result import Definitions, Result, inline
from mechsym.model.setup import Setup
from mechsym.model.steps import Step
from mechsym.notation.dimension import Dimension
from mechsym.notation.special.precise import COMPARISONS
from mechsym.notation.symbols import TIME, equation, fresh
from mechsym.solve.numbers import Numbers
from mechsym.solve.tidy import factored, shorten, size
from mechsym.solve.working import Signs, Unsolved, condition_for, needed_definitions

_ANY = frozenset({-1, 0, 1})
_LARGEST_TO_TIDY = 160
_LARGEST_TO_OPEN = 80
_RANGES = {
    sympy.acos: (0, pi),
    sympy.asin: (-pi / 2, pi / 2),
    sympy.atan: (-pi / 2, pi / 2),
    sympy.atan2: (-pi, pi),
    sympy.sin: (-1, 1),
    sympy.cos: (-1, 1),
}
_SAME_SIGN = {
    sympy.log: lambda u: u - 1,
    sympy.acos: lambda u: 1 - u,
    sympy.acosh: lambda u: u - 1,
    **dict.fromkeys(
        (sympy.asin, sympy.atan, sympy.sinh, sympy.tanh, sympy.asinh, sympy.atanh, sympy.elliptic_f),
        lambda u: u,
    ),
}
_INVERSES = (sympy.asin, sympy.acos, sympy.atan, sympy.atan2, sympy.asinh, sympy.acosh, sympy.atanh)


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
            allowed = frozenset(sign for sign in _ANY if COMPARISONS[condition.func](sign, 0))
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

    @property
    def _phases(self) -> dict[Symbol, Expr]:
        """The names for angles, which cancel only when they are written out."""
        return {
            name: angle
            for name, angle in self.definitions.items()
            if angle.as_coeff_Mul()[1].func in _INVERSES
        }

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
        elif rest.func in _SAME_SIGN:
            self._record(_SAME_SIGN[rest.func](rest.args[0]), allowed)
        elif len(parts := sympy.Add.make_args(rest)) == 2 and (growth := _growth(*parts)) is not None:
            self._record(growth, allowed)
        elif rest.free_symbols:
            if rest.could_extract_minus_sign():
                rest, allowed = -rest, frozenset(-sign for sign in allowed)
            self._note(rest, allowed)

    def _note(self, expr: Expr, allowed: Signs) -> None:
        """Of two conditions on one formula, only what both allow is kept."""
        for known in (frozenset(signs) for count in (2, 1) for signs in combinations(_ANY, count)):
            if known & allowed and self.conditions.pop(condition_for(expr, known), True) is None:
                allowed &= known
        self.conditions[condition_for(expr, allowed)] = None

    def _possible(self, expr: Expr) -> Signs:
        """The signs that a formula can take while every symbol keeps the sign it has now."""
        bounded = [part for part in expr.atoms(sympy.Function) if part.func in _RANGES]
        corners = [expr]
        if 0 < len(bounded) < 3 and all(_is_linear_in(expr, part) for part in bounded):
            ends = product(*(_RANGES[part.func] for part in bounded))
            corners = [expr.xreplace(dict(zip(bounded, map(sympy.S, end), strict=True))) for end in ends]
        signed = {name: sign * Dummy(positive=True) for name, sign in self._signs(expr).items()}
        signed |= {
            root: Dummy(nonnegative=True)
            for root in expr.atoms(sympy.Pow)
            if root.exp == sympy.S.Half and not root.base.xreplace(signed).is_positive
        }
        signed |= {whole: Dummy(positive=True) for whole in expr.atoms(sympy.elliptic_k)}
        found = frozenset().union(*(_evident_signs(corner.xreplace(signed)) for corner in corners))
        if found == _ANY and len(corners) > 1:
            found = _evident_signs(expr.xreplace(signed))
        if found == {-1, 1}:
            return _ANY
        if found != _ANY:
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
        forms = {expr: None, expr.xreplace(self._phases): None}
        if size(written := self._written_out(expr)) < _LARGEST_TO_OPEN:
            forms[written] = None
        for form in list(forms):
            angles = [part.args[0] for part in form.atoms(sympy.sin, sympy.cos, sympy.sinh, sympy.cosh)]
            if any(angle.has(*_INVERSES) for angle in angles):
                forms[sympy.expand_trig(form)] = None
        small = [form for form in forms if size(form) < _LARGEST_TO_TIDY]
        short = min(map(self._shortened, small), key=self.cost, default=next(iter(forms)))
        short = self._without_magnitudes(short)
        others = [self._without_magnitudes(self._shortened(form)) for form in _other_angles(short)]
        short = min([short, *(_summed_angles(form) for form in (short, *others))], key=self.cost)
        return sympy.bottom_up(short, _without_minus)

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
        names = {part: part if part.is_Symbol else Dummy(real=True) for part in signs}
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
            if self.numbers.sign(inner) is None or inner.free_symbols & (
                self.setup.unstated - self.setup.values.keys()
            ):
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


def _other_angles(expr: Expr) -> Iterator[Expr]:
    """The same with double angles opened, and then with the squares of half angles closed."""
    angles = {part.args[0] for part in expr.atoms(sin, cos)}
    if size(expr) > _LARGEST_TO_TIDY:
        return
    if tangents := [part for part in expr.atoms(sympy.tan) if not part.has(TIME)]:
        yield expr.xreplace({part: sin(*part.args) / cos(*part.args) for part in tangents})
    if doubles := {angle for angle in angles if angle / 2 in angles}:
        opened = {sin(a): 2 * sin(a / 2) * cos(a / 2) for a in doubles} | {
            cos(a): 1 - 2 * sin(a / 2) ** 2 for a in doubles
        }
        yield (expr := expr.xreplace(opened))
    halves = [
        p
        for p in expr.atoms(sympy.Pow)
        if p.exp == 2 and p.base.func in (sin, cos) and sympy.denom(p.base.args[0]) == 2
    ]
    if halves:
        yield expr.xreplace(
            {p: (1 + (1 if p.base.func == cos else -1) * cos(2 * p.base.args[0])) / 2 for p in halves}
        )


def _summed_angles(expr: Expr) -> Expr:
    """cos α cos β + sin α sin β as cos(α - β)."""
    is_worth_trying = (
        len({part.args[0] for part in expr.atoms(sin, cos)}) == 2 and size(expr) < _LARGEST_TO_OPEN
    )
    return min(expr, TR10i(expr), key=size) if is_worth_trying else expr


def _growth(first: Expr, second: Expr) -> Expr | None:
    """A simpler formula with the sign of ±(exp u - 1) or ±(√u - 1)."""
    if abs(first) != 1:
        return None
    base, power = (-first * second).as_base_exp()
    return -first * power if base == sympy.E else -first * (base - 1) if power == sympy.S.Half else None


def _without_minus(expr: Expr) -> Expr:
    """-(a - b)/k as (b - a)/k, -ln(a/b) as ln(b/a), and ln √a as (ln a)/2."""
    if isinstance(expr, sympy.log) and expr.args[0].is_Pow and expr.args[0].exp == sympy.S.Half:
        return sympy.log(expr.args[0].base) / 2
    if not (expr.is_Mul and expr.args[0].is_negative and expr.args[0].is_number):
        return expr
    for factor in expr.args:
        base, power = factor.as_base_exp()
        if base.is_Add and power.is_odd and any(term.could_extract_minus_sign() for term in base.args):
            return (
                Mul(*(other for other in (-expr).args if other != factor)) * (-base) ** power
                if (-expr).is_Mul
                else expr
            )
        if isinstance(factor, sympy.log) and sympy.denom(factor.args[0]).is_Add:
            return -expr / factor * sympy.log(shorten(1 / factor.args[0]))
    return expr


def _is_linear_in(expr: Expr, part: Expr) -> bool:
    stand_in = Dummy()
    return not expr.xreplace({part: stand_in}).diff(stand_in).has(stand_in)


def _evident_signs(expr: Expr) -> Signs:
    facts = {1: expr.is_extended_positive, 0: expr.is_zero, -1: expr.is_extended_negative}
    return (
        frozenset(sign for sign, fact in facts.items() if fact is not False)
        if expr.is_extended_real
        else _ANY
    )
