"""The stages of a motion written out in the parameters, with a name for each joint: t_1, x_1, t_2, ..."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import sympy
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.model.result import Definitions, Result
from mechsym.model.setup import Setup
from mechsym.model.steps import Step, sequence, step
from mechsym.notation.symbols import TIME, equation, fresh
from mechsym.solve.ledger import Ledger
from mechsym.solve.stages import Itinerary, Stage
from mechsym.solve.tidy import shorten, size

MOST_WRITTEN = 40
_LONGEST_JOINT = 500
"""A joint that would be longer than this, with all its names written out, stands as a number."""

type Names = Mapping[Basic, Expr]


@dataclass(frozen=True)
class Page:
    """One stage. `names` turns its pattern's symbols into the chronicle's."""

    stage: Stage
    names: Names
    begins: Expr
    conditions: tuple[Boolean, ...]
    """All that it takes to come this far and to go through the stage."""
    opening: tuple[Step, ...]


class Chronicle:
    def __init__(self, itinerary: Itinerary, setup: Setup) -> None:
        self.itinerary = itinerary
        switched = [wall.active for wall in setup.model.walls] + [
            reset.active for reset in setup.model.resets
        ]
        active = [condition if itinerary.witness.holds(condition) else ~condition for condition in switched]
        self.ledger = Ledger(
            setup, itinerary.witness.values, conditions=[c for c in active if c.free_symbols]
        )
        self._pages: list[Page] = []
        self._has_numbers = False
        self._lengths: dict[Symbol, int] = {}

    def page(self, index: int) -> Page:
        self.itinerary.has(index + 1)  # Looking ahead shows whether the stage is the first of many hops.
        if index >= MOST_WRITTEN:
            return self._in_numbers(index)
        while len(self._pages) <= index:
            self._pages.append(self._next_page(len(self._pages)))
        return self._pages[index]

    def _next_page(self, index: int) -> Page:
        stage = self.itinerary.stages[index]
        pattern = stage.pattern
        if stage.transition.settled:
            self.tie()
        names: dict[Basic, Expr] = {}
        if index:
            before = self._pages[-1]
            names[pattern.stretch.begins] = self.end_of(before, index)
            for name, start in pattern.start.items():
                if start in stage.values.keys() - self.itinerary.witness.values.keys():
                    formula = stage.entry[name].xreplace(before.names)
                    names[start] = self._joint(f"{name}_{index}", formula, stage.values[start], index - 1)
        return self._page(index, names)

    def end_of(self, page: Page, number: int) -> Expr:
        assert page.stage.pattern.duration is not None
        formula = page.begins + page.stage.pattern.duration.xreplace(page.names)
        return self._joint(f"t_{number}", formula, page.stage.ends, number - 1)

    def _in_numbers(self, index: int) -> Page:
        stage = self.itinerary.stages[index]
        self.tie()
        return self._page(
            index, {name: v for name, v in stage.values.items() if name not in self.ledger.witness}
        )

    def _page(self, index: int, names: dict[Basic, Expr]) -> Page:
        stage = self.itinerary.stages[index]
        pattern = stage.pattern
        names = self.adopt(pattern.stretch.constants + _ending_constants(stage), names)
        self.require(condition.xreplace(names) for condition in pattern.conditions)
        begins = pattern.stretch.begins.xreplace(names)
        return Page(
            stage, names, begins, tuple(self.ledger.conditions), tuple(self._opening(index, names, begins))
        )

    def _opening(self, index: int, names: Names, begins: Expr) -> Iterator[Step]:
        stage = self.itinerary.stages[index]
        pattern, definitions = stage.pattern, self.ledger.definitions
        for jump in stage.transition.jumps:
            yield step(
                f"At once {jump.description}:",
                show=[
                    equation(sympy.Symbol(f"{name}_after"), shorten(value))
                    for name, value in jump.assignments.items()
                    if value != name
                ],
            )
        start = {name: value.xreplace(names) for name, value in pattern.start.items()}
        joints = [
            equation(name, definitions[name])
            for name in dict.fromkeys([begins, *start.values()])
            if name in definitions
        ]
        heading = f"Phase {index + 1}" if self.itinerary.has(1) else "Throughout the motion"
        words: list[str | Basic] = [f"{heading}: {pattern.phase.description}."]
        if index:
            listed = [word for pair in start.items() for word in (equation(*pair), ", ")][:-1]
            words += [" Measure ", TIME, " afresh from the time ", begins, ", when ", *listed, "."]
        earlier = [n for n, page in enumerate(self._pages[:index], 1) if _is_alike(page.stage, stage)]
        if earlier:
            yield step(*words, f" It goes as phase {earlier[0]} did.", show=joints)
        else:
            work = partial(renamed, pattern.stretch.motion.steps, names)
            yield step(*words, show=[*joints, *pattern.phase.model.equations], work=work)

    def steps(self, last: int, finished: bool = False) -> Step:
        """The work up to a stage, and its ending too if it is `finished`."""
        found: list[Step] = []
        for index in [*range(min(last, MOST_WRITTEN)), last]:
            page = self.page(index)
            found += page.opening
            is_new = all(earlier.stage.pattern is not page.stage.pattern for earlier in self._pages[:index])
            if is_new and (finished or index < last) and page.stage.pattern.final is not None:
                found += renamed([page.stage.pattern.ending], page.names)
        return sequence(*found)

    def adopt(self, definitions: Definitions, names: Names) -> dict[Basic, Expr]:
        """`names`, with one of the chronicle's for each of a pattern's own."""
        names = dict(names)
        for name, meaning in definitions:
            if name not in names:
                names[name] = self._named(name.name, meaning.xreplace(names))
        return names

    def _joint(self, preferred: str, formula: Expr, value: Expr, index: int) -> Expr:
        """A name for a value at the end of a stage. Past a numerical one, more formulas would help nobody."""
        searched = any(stage.pattern.ends_by_search for stage in self.itinerary.stages[:index])
        if (
            not (searched or self._has_numbers)
            and self._length(short := self.ledger.tidy(formula)) <= _LONGEST_JOINT
        ):
            return self._named(preferred, short)
        self._has_numbers = True
        self.tie()
        return self._named(preferred, value)

    def _named(self, preferred: str, meaning: Expr) -> Expr:
        known = next((name for name, same in self.ledger.definitions.items() if same == meaning), None)
        if known is not None or ((meaning.is_Atom or (-meaning).is_Atom) and not meaning.is_Float):
            return known or meaning
        name = fresh(preferred, {*self.ledger.setup.symbols, *self.ledger.definitions})
        self.ledger.define(name, meaning)
        self._lengths[name] = self._length(meaning)
        return name

    def _length(self, expr: Expr) -> int:
        return size(expr) + sum(self._lengths.get(part, 0) for part in sympy.preorder_traversal(expr))

    def require(self, conditions: Iterable[Boolean], ledger: Ledger | None = None) -> None:
        ledger = ledger or self.ledger
        for condition in conditions:
            if condition.has(sympy.Float) or ledger.numbers.holds(condition) is False:
                self.tie(ledger)  # It was about a stage's rounded start, and says nothing of other values.
            else:
                ledger.require(condition, simplify=bool(ledger.setup.missing()))

    def tie(self, ledger: Ledger | None = None) -> None:
        (ledger or self.ledger).tie(
            sympy.Tuple(*self.itinerary.setup.model.parameters, *self.itinerary.setup.start.values())
        )

    def rewritten(self, result: Result, page: Page) -> Result:
        """A result in a pattern's symbols, in the chronicle's."""
        names = self.adopt(result.definitions, page.names)
        ledger = self.ledger.copy()
        ledger.conditions = dict.fromkeys(page.conditions)
        self.require((condition.xreplace(names) for condition in result.conditions), ledger)
        form = result.form.xreplace(names)
        form = min(form, ledger.tidy(form), key=ledger.cost)
        derivation = sequence(*renamed([result.derivation], names))
        return ledger.result(result.label, form, derivation, result.dimension, result.meaning)


def _is_alike(earlier: Stage, later: Stage) -> bool:
    """Whether the working of the one serves for the other: the same equations, from a general start."""
    first, second = earlier.pattern, later.pattern
    is_same_kind = first.phase is second.phase and first.stretch.motion.regime == second.stretch.motion.regime
    return first is second or (is_same_kind and first.stretch.begins != 0)


def _ending_constants(stage: Stage) -> Definitions:
    in_motion = dict(stage.pattern.stretch.motion.definitions)
    return tuple((name, meaning) for name, meaning in stage.pattern.definitions if name not in in_motion)


def renamed(steps: Iterable[Step], names: Names) -> list[Step]:
    def each(part: str | Basic) -> str | Basic:
        if isinstance(part, sympy.Eq):
            return equation(*(side.xreplace(names) for side in part.args))
        return part if isinstance(part, str) else part.xreplace(names)

    def shown(formulas: Iterable[Basic]) -> tuple[Basic, ...]:
        return tuple(f for f in map(each, formulas) if not (isinstance(f, sympy.Eq) and f.lhs == f.rhs))

    return [
        Step(tuple(map(each, s.words)), shown(s.formulas), partial(renamed, s.children, names)) for s in steps
    ]
