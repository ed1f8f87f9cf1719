"""Each kind of question, set three ways: as the student gets it, its answer, and its worked solution."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from mechsym.model.result import inline
from mechsym.notation.printing import text
from mechsym.sheets import pictures, wording, working
from mechsym.sheets.choices import choice
from mechsym.sheets.document import Block, Figures, Paragraph, Space, Strong, paragraph
from mechsym.sheets.formulas import run_on
from mechsym.sheets.instances import Instance
from mechsym.sheets.wrong_step import wrong_step

type Blocks = tuple[Block, ...]


@dataclass(frozen=True)
class Task:
    """One part of one form, with all that it is set from."""

    instance: Instance
    shared: working.Working
    check: Blocks
    digits: int
    seed: str
    graph: Callable[[], pictures.Graph]
    """Only a sketch calls it."""

    @cached_property
    def worked(self) -> Blocks:
        return (*working.solution(self.instance, self.shared, self.digits), *self.check)

    @property
    def room(self) -> Space:
        return Space(min(1.5 + self.instance.posed.points, 9))


@dataclass(frozen=True)
class Set:
    question: Blocks
    room: Blocks
    """What the student answers in."""
    answer: Blocks
    solution: Blocks
    cell: str
    """The answer in a spreadsheet."""


def _worked_out(task: Task) -> Set:
    instance = task.instance
    return Set(
        tuple(wording.question(instance)),
        (task.room,),
        tuple(working.short_answer(instance, task.digits)),
        task.worked,
        _formula_cell(instance)
        if not instance.posed.is_number
        else working.amount(instance, instance.value, task.digits).number,
    )


def _formula_cell(instance: Instance) -> str:
    memo, result = instance.posed.memo, instance.posed.result
    if _formula_cell not in memo:
        memo[_formula_cell] = "; ".join(
            f"{text(s.lhs)} = {text(inline(s.rhs, result.definitions))}" for s in instance.posed.statements
        )
    return memo[_formula_cell]


def _show(task: Task) -> Set:
    plain = _worked_out(task)
    text = task.instance.posed.part.text.lower().strip()
    question = wording.question(task.instance, (" Show that",) if text and "show" not in text else ())
    instance = task.instance
    claim = (
        [working.valued(instance, task.digits, boxed=False)]
        if instance.posed.is_number and not instance.posed.has_formula
        else working.formula_with_names(instance)
    )
    return Set((*question, *claim), plain.room, plain.answer, plain.solution, plain.cell)


def _choice(task: Task) -> Set:
    options, letter, reasons = choice(task.instance, task.digits, random.Random(task.seed))
    verdict = paragraph("The answer is ", Strong(letter), ".")
    question = (*wording.question(task.instance), options)
    answer = run_on((paragraph(Strong(f"{letter}.")), *options.entries["ABCD".index(letter)]))
    return Set(question, (), answer, (*task.worked, verdict, *reasons), letter)


def _wrong_step(task: Task) -> Set:
    steps, number, correction = wrong_step(task.instance.posed, random.Random(task.seed))
    request = (" Exactly one of the steps below holds a mistake. Say which, and correct it.",)
    question = (*wording.question(task.instance, request), *working.naming(task.instance), steps)
    return Set(question, (Space(2.5),), correction, (*correction, *task.check), f"step {number}")


def _sketch(task: Task) -> Set:
    instance, graph = task.instance, task.graph()
    drawn = Figures((graph.drawn(instance.setup),))
    if instance.posed.is_in_state:
        stepped = "No one formula gives the whole motion, so the graph comes from stepping the equations."
        curve: list[Block] = [Paragraph((stepped,), leads=True)]
    else:
        curve = [Paragraph(("The curve to draw is",), leads=True), *working.formula_with_names(instance)]
    steps = task.shared.steps
    if steps and steps[-1] in curve:
        steps = steps[:-1]
    solution = (*run_on([*steps, *curve]), drawn)
    return Set(
        tuple(wording.question(instance)),
        (Figures((graph.blank,)),),
        (Paragraph(("The graph:",), leads=True), drawn),
        solution,
        "graph",
    )


KINDS: dict[str, Callable[[Task], Set]] = {
    "compute": _worked_out,
    "derive": _worked_out,
    "show": _show,
    "choice": _choice,
    "wrong-step": _wrong_step,
    "sketch": _sketch,
}
