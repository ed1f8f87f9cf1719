"""One set of forms, three editions: the student's sheet, the answer key, and the worked solutions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from mechsym.sheets.document import (
    Block,
    Document,
    Exercise,
    Figures,
    Item,
    Section,
    Solution,
    Style,
)
from mechsym.sheets.forms import Derived, Form
from mechsym.sheets.kinds import Set


@dataclass(frozen=True)
class Sheet:
    style: Style
    problems: Sequence[Derived]
    forms: Sequence[Sequence[Form]]
    """For each form of the sheet, one form of each problem."""
    numbered: bool

    def student(self) -> Document:
        sections = self._sections("", _posing, lambda part: (*part.question, *part.room))
        return Document(self.style, tuple(replace(section, name_line=True) for section in sections))

    def answers(self) -> Document:
        sections = list(self._sections("Answer key", lambda *_: (), lambda part: part.answer))
        if self.numbered:
            sections = [
                Section("Answer key", "", ()),
                *(replace(section, continues=True) for section in sections),
            ]
        return Document(self.style, tuple(sections))

    def key(self) -> Document:
        """The answers come first, since marking needs nothing else."""
        worked = self._sections(
            "Worked solutions", _solving, lambda part: (*part.question, Solution(part.solution))
        )
        return Document(self.style, (*self.answers().sections, *worked))

    def _sections(
        self,
        heading: str,
        opening: Callable[[Derived, Form], tuple[Block, ...]],
        contents: Callable[[Set], tuple[Block, ...]],
    ) -> Iterator[Section]:
        def exercise(problem: Derived, form: Form) -> Exercise:
            items = (
                Item(contents(part), posed.points)
                for part, posed in zip(form.parts, problem.posed, strict=True)
            )
            return Exercise(problem.title, opening(problem, form), tuple(items))

        for number, forms in enumerate(self.forms, 1):
            exercises = tuple(map(exercise, self.problems, forms, strict=True))
            yield Section(heading, f"Form {number}" if self.numbered else "", exercises)


def _posing(problem: Derived, form: Form) -> tuple[Block, ...]:
    return (*form.statement, *([Figures((problem.set_up,))] if problem.set_up else ()))


def _solving(problem: Derived, form: Form) -> tuple[Block, ...]:
    figures = [figure for figure in (problem.set_up, *problem.free_bodies) if figure]
    return (*form.statement, *([Figures(tuple(figures))] if figures else ()))
