"""Worksheets from catalogue entries, problem files or systems."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Any

from mechsym.errors import MechsymError
from mechsym.front.makers import load
from mechsym.front.system import System
from mechsym.model.binding import by_name
from mechsym.model.problem import Part
from mechsym.notation.display import Displayed, Line, line
from mechsym.notation.markup import plain
from mechsym.problem import read_part
from mechsym.sheets import saving, table
from mechsym.sheets.document import Style
from mechsym.sheets.editions import Sheet
from mechsym.sheets.forms import Derived, forms_of

MOST_VARIANTS = 1000
MOST_DIGITS = 10

type Source = System | str | os.PathLike[str]
Questions = Sequence[str | Mapping[str, Any]]


@dataclass(frozen=True, eq=False, repr=False)
class Worksheet(Displayed):
    """Problems with their forms chosen and answered. `files` are those written so far."""

    sheet: Sheet
    files: tuple[Path, ...] = ()

    @property
    def answers(self) -> list[dict[str, str]]:
        """The rows of the CSV file: each form's values and answers, as printed."""
        return table.rows(self.sheet)

    def save(self, path: str | os.PathLike[str], key: bool = False, answers: bool = False) -> Worksheet:
        """The ending chooses the format. `key` adds NAME-key, and `answers` NAME-answers."""
        target = saving.checked_path(path)
        documents = {target: self.sheet.student()}
        if key:
            documents[target.with_stem(f"{target.stem}-key")] = self.sheet.key()
        if answers:
            documents[target.with_stem(f"{target.stem}-answers")] = self.sheet.answers()
        files = saving.rendered(documents)
        if self.sheet.numbered:
            files[target.with_name(f"{target.stem}-answers.csv")] = table.csv_file(self.sheet)
        saving.write(files)
        return Worksheet(self.sheet, tuple(dict.fromkeys([*self.files, *files])))

    def lines(self) -> Iterator[Line]:
        sheet = self.sheet
        points = sum(posed.points for problem in sheet.problems for posed in problem.posed)
        forms = f", {len(sheet.forms)} forms" if len(sheet.forms) > 1 else ""
        yield line(f"{sheet.style.title}: {sheet.style.points(points)}{forms}")
        for number, problem in enumerate(sheet.problems, 1):
            yield line(
                f"{number}. {problem.title or 'Problem'}: ",
                "; ".join(p.part.question.find for p in problem.posed),
                indent=1,
            )
        written = ", ".join(str(file) for file in self.files if file.parent == self.files[0].parent)
        yield line(f"Wrote {written}" if written else 'Not written yet: use .save("sheet.pdf", key=True).')


def worksheet(
    *problems: Source | tuple[Source, Questions] | list[Source],
    path: str | os.PathLike[str] | None = None,
    questions: Questions | None = None,
    statement: str | None = None,
    vary: Mapping[Any, tuple[Any, Any]] | None = None,
    variants: int | None = None,
    seed: int = 0,
    key: bool = False,
    answers: bool = False,
    title: str | None = None,
    course: str = "",
    paper: str = "a4",
    decimal_comma: bool = False,
    digits: int = 3,
) -> Worksheet:
    """A worksheet, written to `path` (.tex, .pdf, .html or .docx) if that is given.

    A problem is a catalogue name, a file or a System, alone or paired with its questions. For a sheet of one
    problem, `questions`, `statement` and `vary` stand in for [[ask]], statement and vary of a problem file.
    """
    sources: list[Any] = [
        source for entry in problems for source in (entry if isinstance(entry, list) else [entry])
    ]
    if path is None and len(sources) > 1 and _names_a_sheet(sources[-1]):
        path = sources.pop()
    if path is not None:
        saving.checked_path(path)
    _check_options(variants, digits, paper)
    if not sources:
        raise MechsymError(
            'A worksheet needs at least one problem, as in worksheet("slope", path="sheet.pdf").'
        )
    if len(sources) > 1 and (questions or statement or vary):
        raise MechsymError(
            "questions=, statement= and vary= are for a sheet of one problem. "
            "With several, give each as (system, questions), or write problem files."
        )
    style = Style(plain(title or "Worksheet"), plain(course), paper.lower(), decimal_comma, digits)
    derived = [_derived(source, questions, statement, vary, style) for source in sources]
    made = Worksheet(Sheet(style, derived, forms_of(derived, variants, seed), numbered=variants is not None))
    return made if path is None else made.save(path, key, answers)


def _names_a_sheet(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in saving.FORMATS


def _check_options(variants: int | None, digits: int, paper: str) -> None:
    for name, number, most in (
        ("variants", 1 if variants is None else variants, MOST_VARIANTS),
        ("digits", digits, MOST_DIGITS),
    ):
        if not (isinstance(number, Integral) and 1 <= number <= most):
            raise MechsymError(f"{name} must be a whole number from 1 to {most}, not {number!r:.40}.")
    if str(paper).lower() not in ("a4", "letter"):
        raise MechsymError(f'paper must be "a4" or "letter", not {paper!r:.40}.')


def _derived(
    source: Any,
    questions: Questions | None,
    statement: str | None,
    vary: Mapping[Any, Any] | None,
    style: Style,
) -> Derived:
    if isinstance(source, tuple) and len(source) == 2:
        source, questions = source
    if not isinstance(source, System | str | os.PathLike):
        raise MechsymError(f"A problem is a catalogue name, a file or a System, not {source!r:.80}.")
    system = source if isinstance(source, System) else load(source)
    problem = system.problem
    problem = replace(
        problem,
        parts=tuple(_parts(questions)) if questions else problem.parts,
        text=problem.text if statement is None else statement,
        ranges={**problem.ranges, **by_name(vary or {})},
    )
    return Derived(problem, system.setup, style)


def _parts(questions: Questions) -> Iterable[Part]:
    listed = [questions] if isinstance(questions, str | Mapping) else questions
    for number, question in enumerate(listed, 1):
        yield read_part({"find": question} if isinstance(question, str) else question, f"Question {number}")
