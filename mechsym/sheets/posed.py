"""A part with its derivation, made once, and its answer for the values of each form."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import sympy
from sympy import Eq, Expr, Symbol

from mechsym.errors import MechsymError, NoClosedForm, suggestion
from mechsym.model.binding import rebind
from mechsym.model.dimensions import dimension_of
from mechsym.model.memo import Memoised
from mechsym.model.problem import KINDS, Part
from mechsym.model.question import Question
from mechsym.model.result import Definitions, Result
from mechsym.model.setup import Setup
from mechsym.notation import parse
from mechsym.notation.dimension import Dimension
from mechsym.notation.symbols import equation
from mechsym.solve.ask import answer
from mechsym.solve.numbers import Numbers

_POINTS = {"compute": 2, "derive": 3, "show": 3, "sketch": 2, "choice": 1, "wrong-step": 2}


class OutOfRegime(MechsymError):
    """These values would make it another problem."""


@dataclass(frozen=True, eq=False)
class Posed(Memoised):
    part: Part
    setup: Setup
    result: Result | None
    """None only for a sketch of a motion with no closed form."""

    @cached_property
    def kind(self) -> str:
        return self.part.kind or ("compute" if self.is_number else "derive")

    @property
    def points(self) -> float:
        return _POINTS[self.kind] if self.part.points is None else self.part.points

    @cached_property
    def inputs(self) -> frozenset[Symbol]:
        return frozenset(self.result.formula.free_symbols if self.result else ())

    @cached_property
    def is_number(self) -> bool:
        return self.result is not None and not self.is_equations and self.inputs <= self.setup.values.keys()

    @cached_property
    def statements(self) -> tuple[Eq, ...]:
        """The result as a book prints it."""
        label, form = self.result.label, self.result.form
        return (
            tuple(map(equation, label, form)) if isinstance(form, sympy.Tuple) else (equation(label, form),)
        )

    @cached_property
    def is_equations(self) -> bool:
        """Whether the result is a law, or several formulas, rather than one quantity."""
        return isinstance(self.result.form, sympy.Tuple) or self.result.meaning == "equations of motion"

    @cached_property
    def is_tied(self) -> bool:
        """Whether the result was found numerically, for these values alone."""
        return self.result is not None and self.result.formula.has(sympy.Float)

    @cached_property
    def dimension(self) -> Dimension | None:
        if self.result is None or self.is_equations:
            return None
        if not self.setup.dimensions:
            return self.result.dimension if self.result.dimension == Dimension.of() else None
        return self.result.dimension or self.formula_dimension

    @cached_property
    def formula_dimension(self) -> Dimension | None:
        return dimension_of(self.result.formula, self.setup.dimensions)

    @cached_property
    def constants(self) -> Definitions:
        """The named constants that the result uses, directly or through one another."""
        if self.result is None:
            return ()
        needed, used = set(self.result.form.free_symbols), []
        for name, meaning in reversed(self.result.definitions):
            if name in needed:
                needed |= meaning.free_symbols
                used.append((name, meaning))
        return tuple(reversed(used))

    @cached_property
    def taken(self) -> frozenset[Symbol]:
        return self.setup.symbols | {name for name, _ in (self.result.definitions if self.result else ())}

    @cached_property
    def own(self) -> frozenset[Symbol]:
        """The parameters that this part fixes for itself."""
        return frozenset(map(parse.name, self.part.question.given))


@dataclass(frozen=True)
class Instance:
    """A part with the values of one form."""

    posed: Posed
    setup: Setup
    numbers: Numbers
    value: float | None


def pose(part: Part, setup: Setup) -> Posed:
    if part.kind not in (None, *KINDS):
        raise MechsymError(
            f"There is no kind of question called {part.kind!r}. {suggestion(str(part.kind), KINDS)}"
        )
    if part.kind != "sketch":
        return Posed(part, *answer(setup, part.question))
    try:
        # A sketch's `when` is where its graph ends.
        return Posed(part, *answer(setup, replace(part.question, when=None)))
    except NoClosedForm:
        return Posed(part, rebind(setup, part.question.given, part.question.starting), None)


def usual_parts(setup: Setup) -> list[Posed]:
    """For a problem that asks nothing: its motion, or failing that its accelerations."""
    model = setup.model
    try:
        return [pose(Part(Question(name.name)), setup) for name in (model.positions or model.speeds)[:6]]
    except NoClosedForm:
        return [pose(Part(Question(name.name)), setup) for name in model.accelerations[:6]]


def instance(posed: Posed, base: Setup, draw: Mapping[Symbol, Expr]) -> Instance:
    """Raises OutOfRegime unless the derivation still holds with the drawn values."""
    fixed = posed.own | (
        base.labels & {base.start.get(parse.name(name)) for name in posed.part.question.starting}
    )
    draw = {name: value for name, value in draw.items() if name not in fixed}
    if draw and posed.is_tied:
        posed, draw = pose(posed.part, base.with_values(draw)), {}
    setup = posed.setup.with_values(draw) if draw else posed.setup
    result = posed.result
    numbers = Numbers(setup.values, result.definitions if result else ())
    if result is None:
        return Instance(posed, setup, numbers, None)
    if draw and any(numbers.holds(condition) is False for condition in result.conditions):
        raise OutOfRegime(f"The formula for {posed.part.question.find} stops holding.")
    value = numbers(result.form) if posed.is_number else None
    if posed.is_number and value is None:
        raise OutOfRegime(f"{posed.part.question.find} has no real value.")
    return Instance(posed, setup, numbers, None if value is None else float(value))
