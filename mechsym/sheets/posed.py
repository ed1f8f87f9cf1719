"""A part with its derivation, made once for all forms."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import sympy
from sympy import Eq, Symbol

from mechsym.errors import MechsymError, NoClosedForm, suggestion
from mechsym.model.binding import rebind
from mechsym.model.dimensions import dimension_of
from mechsym.model.memo import Memoised
from mechsym.model.problem import KINDS, Part
from mechsym.model.question import Question
from mechsym.model.result import Definitions, Result
from mechsym.model.setup import Setup
from mechsym.model.steps import sequence
from mechsym.notation import parse
from mechsym.notation.dimension import Dimension
from mechsym.notation.symbols import TIME, equation
from mechsym.solve.ask import answer, in_time
from mechsym.solve.quantities import QUANTITIES
from mechsym.solve.regimes import is_tied
from mechsym.solve.sought import sought, spelling

_POINTS = {"compute": 2, "derive": 3, "show": 3, "sketch": 2, "choice": 1, "wrong-step": 2}


@dataclass(frozen=True, eq=False)
class Posed(Memoised):
    part: Part
    setup: Setup
    result: Result

    @cached_property
    def kind(self) -> str:
        return self.part.kind or ("compute" if self.is_number else "derive")

    @property
    def points(self) -> float:
        return _POINTS[self.kind] if self.part.points is None else self.part.points

    @cached_property
    def inputs(self) -> frozenset[Symbol]:
        return frozenset(self.result.formula.free_symbols)

    @cached_property
    def is_number(self) -> bool:
        return not self.is_equations and self.inputs <= self.setup.values.keys()

    @cached_property
    def statements(self) -> tuple[Eq, ...]:
        """The result as a book prints it."""
        label, form = self.result.label, self.result.form
        return (
            tuple(map(equation, label, form, strict=True))
            if isinstance(form, sympy.Tuple)
            else (equation(label, form),)
        )

    @cached_property
    def is_equations(self) -> bool:
        """Whether the result is a law, or several formulas, rather than one quantity."""
        return isinstance(self.result.form, sympy.Tuple) or self.result.meaning == "equations of motion"

    @cached_property
    def is_tied(self) -> bool:
        """Whether the result rests on numerical work, and is known for these values alone."""
        return is_tied(self.result)

    @cached_property
    def has_formula(self) -> bool:
        return not self.result.formula.has(sympy.Float)

    @cached_property
    def is_in_state(self) -> bool:
        """Whether the formula needs the motion itself, and not only the time."""
        return bool(self.inputs & self.setup.model.variables - {TIME})

    @cached_property
    def is_plain(self) -> bool:
        """Whether it asks for a quantity of the true motion, with no further stage."""
        asked = self.part.question
        return not any(
            (asked.limit, asked.small, asked.method, asked.such_that, asked.maximise, asked.minimise)
        )

    @cached_property
    def dimension(self) -> Dimension | None:
        if self.is_equations:
            return None
        if not self.setup.dimensions:
            return self.result.dimension if self.result.dimension == Dimension.of() else None
        return self.result.dimension or self.formula_dimension

    @cached_property
    def formula_dimension(self) -> Dimension | None:
        """None if the formula holds numbers from numerical work, which carry no unit."""
        return dimension_of(self.result.formula, self.setup.dimensions) if self.has_formula else None

    @cached_property
    def constants(self) -> Definitions:
        """The named constants that the result uses, directly or through one another."""
        needed, used = set(self.result.form.free_symbols), []
        for name, meaning in reversed(self.result.definitions):
            if name in needed:
                needed |= meaning.free_symbols
                used.append((name, meaning))
        return tuple(reversed(used))

    @cached_property
    def taken(self) -> frozenset[Symbol]:
        return self.setup.symbols | {name for name, _ in self.result.definitions}

    @cached_property
    def own(self) -> frozenset[Symbol]:
        """The parameters that this part fixes for itself."""
        return frozenset(map(parse.name, self.part.question.given))


def pose(part: Part, setup: Setup) -> Posed:
    if part.kind not in (None, *KINDS):
        raise MechsymError(
            f"There is no kind of question called {part.kind!r}. {suggestion(str(part.kind), KINDS)}"
        )
    if part.kind == "sketch":
        return _curve(part, setup)
    posed = Posed(part, *answer(setup, part.question))
    return _balanced(posed) if part.kind == "choice" and posed.is_equations else posed


def _balanced(posed: Posed) -> Posed:
    """An equation of motion with the accelerations on the left and the forces, which can go wrong, on the right."""
    if posed.statements[1:]:
        return posed
    whole = posed.result.label - posed.result.form
    rest, inertial = whole.as_independent(*posed.setup.model.accelerations, as_Add=True)
    return replace(posed, result=replace(posed.result, label=inertial, form=-rest))


def _curve(part: Part, setup: Setup) -> Posed:
    """What is on each axis, in terms of the time: a curve that turns back has no other formula."""
    asked = part.question
    if spelling(asked.find) in QUANTITIES.keys() - {"energy", *map(str, setup.symbols)}:
        raise MechsymError(f"A sketch needs a quantity that changes, such as a coordinate, not {asked.find}.")

    def over_time(find: str) -> Posed:
        # A sketch's `when` is where its graph ends.
        posed = Posed(part, *answer(setup, replace(asked, find=find, when=None, against=None)))
        return Posed(part, *in_time(posed.setup, find)) if posed.is_in_state else posed

    with suppress(NoClosedForm):
        up = over_time(asked.find)
        curve = up if asked.against in (None, "t") else _paired(over_time(asked.against).result, up)
        if curve.has_formula:
            return curve
    setup = rebind(setup, asked.given, asked.starting)
    quantity = sought(setup, asked.find)
    return Posed(part, setup, Result(quantity.label, quantity.expr, derivation=quantity.derivation))


def _paired(across: Result, posed: Posed) -> Posed:
    up = posed.result
    both = Result(
        sympy.Tuple(across.label, up.label),
        sympy.Tuple(across.form, up.form),
        tuple(dict.fromkeys(across.definitions + up.definitions)),
        across.conditions + up.conditions,
        sequence(across.derivation, up.derivation),
    )
    return replace(posed, result=both)


def usual_parts(setup: Setup) -> list[Posed]:
    """For a problem that asks nothing: its motion, or failing that its accelerations."""
    model = setup.model
    try:
        return [pose(Part(Question(name.name)), setup) for name in (model.positions or model.speeds)[:6]]
    except NoClosedForm:
        return [pose(Part(Question(name.name)), setup) for name in model.accelerations[:6]]
