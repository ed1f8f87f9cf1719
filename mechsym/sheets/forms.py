"""The forms of one problem: derived once, then set with the values of each variant."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from string import ascii_lowercase

from mechsym.errors import MechsymError
from mechsym.model.problem import Part, Problem
from mechsym.model.setup import Setup
from mechsym.notation.markup import plain
from mechsym.sheets import pictures, wording
from mechsym.sheets.batch import Batch, Row, moment
from mechsym.sheets.checks import Checker
from mechsym.sheets.document import Block, Style
from mechsym.sheets.instances import Instance, OutOfRegime, batches, instance
from mechsym.sheets.kinds import KINDS, Set, Task
from mechsym.sheets.posed import Posed, pose, usual_parts
from mechsym.sheets.variants import Draw, draws, spans
from mechsym.sheets.working import workings

_MOST_MISSES = 500
"""Draws in a row that leave the regime, before the ranges are taken to have no more to give."""


@dataclass(frozen=True)
class Form:
    """One problem with one set of values."""

    setup: Setup
    statement: tuple[Block, ...]
    instances: tuple[Instance, ...]
    parts: tuple[Set, ...]


class Derived:
    """A problem with its parts answered in symbols, and its diagrams."""

    def __init__(self, problem: Problem, setup: Setup, style: Style) -> None:
        self.problem, self.setup, self._digits = problem, setup, style.digits
        self.title = plain(problem.title).strip()
        self._name = self.title or "This problem"
        if len(problem.parts) > len(ascii_lowercase):
            raise MechsymError(
                f"{self._name} has {len(problem.parts)} parts; the limit is {len(ascii_lowercase)}."
            )
        self.posed = list(map(self._posed, ascii_lowercase, problem.parts, strict=False)) or usual_parts(
            setup
        )
        self.spans = spans(setup, problem.ranges)
        self.set_up, self.free_bodies = pictures.diagrams(setup, problem.until)
        self._checkers = [Checker(posed, problem.until) for posed in self.posed]
        self._graphs = [cache(partial(pictures.Graph, posed, problem.until, style)) for posed in self.posed]
        self._workings = list(workings(self.posed))
        self._unsaid = wording.unmentioned(problem, setup, self.posed)
        self._required = {source: moment(setup, source) for source in problem.require}
        self._taken = setup.symbols.union(*(posed.taken for posed in self.posed))

    @contextmanager
    def _naming(self, letter: str) -> Iterator[None]:
        try:
            yield
        except MechsymError as error:
            raise MechsymError(f"{self._name}, part ({letter}): {error}") from None

    def _posed(self, letter: str, part: Part) -> Posed:
        with self._naming(letter):
            return pose(part, self.setup)

    def _attempts(self, draws: Sequence[Draw]) -> Iterator[Callable[[str], Form]]:
        """For each draw, a function from a seed to its form."""
        by_part = batches(self.posed, self.setup, draws)
        for row in Batch(self.setup, draws).rows:
            yield partial(self._form, row, [batch.rows[row.index] for batch in by_part])

    def _form(self, whole: Row, rows: list[Row], seed: str) -> Form:
        """Raises OutOfRegime if the values make it another problem, or the stepper finds another answer."""
        for source, condition in self._required.items():
            if whole.holds(condition) is False:
                raise OutOfRegime(f"{self._name} requires {source}, which these values break.")
        instances = [instance(posed, row, self.setup) for posed, row in zip(self.posed, rows, strict=True)]
        checks = [checker.check(each) for checker, each in zip(self._checkers, instances, strict=True)]
        parts = [each.posed for each in instances]
        shared = self._workings if parts == self.posed else list(workings(parts))
        tasks = [
            Task(each, shared[i], checks[i], self._digits, f"{seed} {i}", self._graphs[i])
            for i, each in enumerate(instances)
        ]
        statement = wording.statement(self.problem, whole.setup, self._taken, self._unsaid)
        return Form(
            whole.setup,
            tuple(statement),
            tuple(instances),
            tuple(map(self._set, ascii_lowercase, tasks, strict=False)),
        )

    def _set(self, letter: str, task: Task) -> Set:
        with self._naming(letter):
            return KINDS[task.instance.posed.kind](task)

    def as_given(self, seed: str) -> Form:
        return next(self._attempts([{}]))(seed)

    def variants(self, count: int, seed: str) -> list[Form]:
        """Up to `count` distinct forms; fewer if the ranges hold no more."""
        forms: list[Form] = []
        misses: list[OutOfRegime] = []
        source = draws(self.setup, self.spans, seed)
        lots = iter(lambda: list(islice(source, 2 * count + 20)), [])
        for attempt in (*self._attempts(lot) for lot in lots):
            try:
                forms.append(attempt(f"{seed} {len(forms)}"))
                misses.clear()
            except OutOfRegime as reason:
                misses.append(reason)
            if len(forms) == count or len(misses) == _MOST_MISSES:
                break
        if not forms:
            raise MechsymError(f"No values in the ranges keep the problem in its regime. {misses[0]}")
        return forms


def forms_of(problems: Sequence[Derived], variants: int | None, seed: int) -> list[Sequence[Form]]:
    """For each form of the sheet, one form of each problem. One with few variants repeats them."""
    if variants is None:
        return [[problem.as_given(f"{seed} {place}") for place, problem in enumerate(problems)]]
    columns = [problem.variants(variants, f"{seed} {place}") for place, problem in enumerate(problems)]
    most = max(map(len, columns))
    if most < variants:
        found = f"only {most} different forms" if most > 1 else "nothing to vary"
        raise MechsymError(
            f"{variants} variants were asked for, but the ranges give {found}. In the problem file, give a "
            """parameter a range, as in m = { value = "2 kg", vary = ["1 kg", "5 kg"] }, or use vary= in Python."""
        )
    return [[column[i % len(column)] for column in columns] for i in range(variants)]
