"""A formula with its value, its unit, its conditions and the steps that led to it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError, suggestion
from mechsym.front.layout import lines_of
from mechsym.model.result import Result, inline
from mechsym.model.setup import Setup
from mechsym.model.steps import Step
from mechsym.notation import parse, units
from mechsym.notation.dimension import NUMBER, Dimension
from mechsym.notation.display import Displayed, Line
from mechsym.notation.printing import text
from mechsym.notation.symbols import TIME
from mechsym.solve import revising
from mechsym.solve.numbers import Numbers
from mechsym.solve.revising import Again, Found, dimension_in
lazy from mechsym.solve import limits
lazy from mechsym.solve.inverse import solved_for


@dataclass(frozen=True, eq=False, repr=False)
class Answer(Displayed):
    """One result. `.expr` is its formula, `float()` its value and `.derivation` its steps."""

    result: Result
    setup: Setup
    again: Again | None = None
    """Asks the same question of other values, for when they leave this formula's regime."""
    at_start: bool = False
    """The formula is in the state but never changes, so the start gives its value."""

    @cached_property
    def expr(self) -> Expr:
        return self.setup.outward(self.result.formula)

    @property
    def derivation(self) -> Step:
        return self.result.derivation

    @cached_property
    def conditions(self) -> list[Boolean]:
        """What the formula rests on, including that each parameter without a value is positive."""
        setup, result = self.setup, self.result
        stated = [inline(condition, result.definitions) for condition in result.conditions]
        assumed = [name > 0 for name in setup.assumed_positive([result.formula, *stated])]
        written = dict.fromkeys(map(setup.outward, [*assumed, *stated]))
        return [c for c in written if c is not sympy.true and (c.free_symbols or not c.is_Relational)]

    @cached_property
    def dimension(self) -> Dimension | None:
        return dimension_in(self.result, self.setup)

    @property
    def unit(self) -> str:
        """The SI unit of the value; empty for a pure number, or if no value had a unit."""
        return str(self.dimension or "")

    @cached_property
    def numbers(self) -> Numbers:
        start = {**self.setup.start, TIME: sympy.S.Zero} if self.at_start else {}
        return Numbers(self.setup.values, (*start.items(), *self.result.definitions))

    def __float__(self) -> float:
        self._require_one_part()
        value = self.numbers(self.result.form)
        if value is not None:
            return float(value)
        label, lacking = text(self.result.label), self.numbers.lacking(self.result.form)
        self.setup.require(
            f"A number for {label}", *(name for name in lacking if name.is_Symbol), sympy.S.Zero
        )
        if not lacking:
            raise MechsymError(
                f"{label} has no real value for these values. Its .conditions say when it has."
            )
        names = sorted(map(str, lacking))
        raise MechsymError(
            f'{label} depends on {", ".join(names)}, so it is not one number. Use .subs({{"{names[0]}": ...}}).'
        )

    def _require_one_part(self) -> None:
        if isinstance(self.result.label, sympy.Tuple):
            parts = ", ".join(map(text, self.result.label))
            raise MechsymError(f"This answer has several parts ({parts}). Ask for one of them.")

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else str(self)

    def __round__(self, digits: int | None = None) -> float:
        return round(float(self), digits)

    def evalf(self, digits: int = 15) -> Expr:
        """SymPy's evalf, with the given values put in."""
        self._require_one_part()
        if (value := self.numbers(self.result.form, 4 * digits)) is not None and not self.at_start:
            return sympy.Float(value, digits)
        return self.setup.outward(self.result.formula.xreplace(self.setup.values)).evalf(digits)

    def _sympy_(self) -> Expr:
        return self.expr

    def to(self, unit: str) -> float:
        """The value in another unit, such as "km/h" or "deg"."""
        one = units.unit(unit)
        if self.dimension not in (None, one.dimension) or (
            self.dimension is None and one.dimension != NUMBER
        ):
            have = f"in {self.unit}" if self.unit else "a bare number"
            raise MechsymError(f"{text(self.result.label)} is {have}, which cannot be written in {unit}.")
        return float(self) / float(one.value) * self._recounted(one)

    def _recounted(self, one: units.Quantity) -> float:
        """The 2π between a rate that counts cycles and one that counts radians."""
        meaning, is_angular = self.result.meaning, bool(self.dimension and self.dimension.angular)
        counts = "cycles" if meaning == "frequency" else "radians" if is_angular else ""
        if one.counts in ("", counts):
            return 1.0
        if not (counts and (meaning or self.result.label.is_Symbol)):
            raise MechsymError(
                f"{text(self.result.label)} may count cycles or radians, so it cannot be written in "
                f'{one.unit}. Use "1/s", or ask for the "frequency" or the "angular frequency".'
            )
        return math.tau if counts == "cycles" else 1 / math.tau

    def subs(self, *changes: Any, **named: Any) -> Answer:
        """Values by name, with or without units: subs(g="1.62 m/s^2"), subs({"t": 2}) or subs("t", 2)."""
        try:
            pairs = [changes] if len(changes) == 2 else list(dict(*changes).items())
        except TypeError, ValueError:
            raise MechsymError(
                f"subs takes names with values, as in subs(g=9.81), not {changes!r:.80}."
            ) from None
        values = {self._symbol(name): value for name, value in (*pairs, *named.items())}
        parameters = revising.parameters_among(values, self.result, self.setup)
        answer = self
        if parameters:
            setup, result = revising.with_parameters(
                self.setup, self.result, parameters, self.again, self.at_start
            )
            answer = replace(self, result=result, setup=setup)
        others = {name: value for name, value in values.items() if name not in parameters}
        if not others:
            return answer
        return replace(answer._revised(partial(revising.with_values, sources=others)), at_start=False)

    def diff(self, *names: Any) -> Answer:
        """The derivative by each name in turn, or by t if none is given: diff("alpha"), diff("t", 2)."""
        if len(names) == 2 and names[1] in range(1, 10):
            names = names[:1] * names[1]
        answer = self
        for name in names or ["t"]:
            answer = answer._then(partial(revising.differentiated, name=self._symbol(name)))
        return answer

    def limit(self, name: Any, value: Any = None) -> Answer:
        """limit("k", 0), or limit("t -> oo")."""
        if value is None:
            name, value = limits.split_arrow(name)
        return self._then(partial(limits.limit, name=self._symbol(name), target=value, again=self.again))

    def series(self, name: Any, order: int = 2) -> Answer:
        """The expansion in a small parameter, up to the power `order`."""
        return self._then(partial(limits.series, name=self._symbol(name), order=order, again=self.again))

    def solve_for(self, name: Any, value: Any) -> Answer:
        """The value of a parameter that makes this quantity equal `value`: solve_for("v_0", "50 m")."""
        return self._then(partial(_solved_for, name=self._symbol(name), value=value, again=self.again))

    def _then(self, change: Callable[[Setup, Result], Found]) -> Answer:
        self._require_one_part()
        return self._revised(change)

    def _revised(self, change: Callable[[Setup, Result], Found]) -> Answer:
        setup, result = change(self.setup, self.result)
        return Answer(result, setup, self.again and partial(_after, self.again, change), self.at_start)

    def _symbol(self, name: Any) -> Symbol:
        result = self.result
        known = self.setup.symbols | result.formula.free_symbols | dict(result.definitions).keys()
        symbol = parse.name(name)
        if symbol not in known:
            advice = suggestion(symbol.name, map(str, result.formula.free_symbols or known))
            raise MechsymError(f"This system has no {symbol}. {advice}")
        return symbol

    def lines(self) -> Iterator[Line]:
        return lines_of([self])


def _after(again: Again, change: Callable[[Setup, Result], Found], setup: Setup) -> Found:
    return change(*again(setup))


def _solved_for(setup: Setup, result: Result, name: Symbol, value: Any, again: Again | None) -> Found:
    setup, target = revising.read_labelled(setup, value, result.label, dimension_in(result, setup))
    return solved_for(setup, result, name, target, again)
