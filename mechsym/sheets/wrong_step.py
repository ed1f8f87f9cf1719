"""Find the wrong step: the derivation's own lines, with a usual mistake planted in one of them."""

import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from sympy import Basic, Eq

from mechsym.errors import MechsymError
from mechsym.model.steps import Step
from mechsym.notation.symbols import TIME, equation
from mechsym.sheets import mistakes
from mechsym.sheets.document import Block, Listing
from mechsym.sheets.formulas import displayed, sentence, step_blocks
from mechsym.sheets.mistakes import Mistake
from mechsym.sheets.posed import Posed
from mechsym.sheets.relevance import steps_of

_MOST_STEPS = 7


class WrongStep(NamedTuple):
    steps: Listing
    number: int
    correction: tuple[Block, ...]


class _Fault(NamedTuple):
    place: int
    right: Eq
    wrong: Eq
    mistake: Mistake


def wrong_step(posed: Posed, generator: random.Random) -> WrongStep:
    faults = _faults(posed)
    if not faults:
        raise MechsymError(
            "No step of this derivation has room for a mistake. Ask for something that takes more working, "
            "or choose another kind of question."
        )
    in_one_step = faults[int(generator.random() * len(faults))]
    return _planted(posed, in_one_step[int(generator.random() * len(in_one_step))])


@lru_cache(256)
def _steps(posed: Posed) -> list[Step]:
    """A step with no formula says what the next one is about, and so joins it."""
    steps: list[Step] = []
    words: tuple[str | Basic, ...] = ()
    for step in steps_of(posed):
        words += (" ", *step.words)
        if step.formulas:
            steps.append(Step(words, step.formulas))
            words = ()
    return steps[-_MOST_STEPS:]


@lru_cache(256)
def _faults(posed: Posed) -> list[list[_Fault]]:
    """Those of each step that has room for one."""
    by_step = (
        [_Fault(place, line, *slip) for line in step.formulas for slip in islice(_slips(posed, line), 2)]
        for place, step in enumerate(_steps(posed))
    )
    return list(filter(None, by_step))


def _slips(posed: Posed, line: Basic) -> Iterator[tuple[Eq, Mistake]]:
    """Only where the change is surely an error: not in a definition, nor in the sign convention of a force."""
    named = {name for name, _ in posed.result.definitions}
    setup, model = posed.setup, posed.setup.model
    plain = {TIME, *model.state, *model.accelerations, *model.all_parameters, *posed.inputs, *setup.values}
    if not isinstance(line, Eq) or line.lhs in named:
        return
    if line.lhs.is_Symbol and line.lhs not in {*plain, posed.result.label}:
        return
    side = line.rhs if line.rhs != 0 else line.lhs
    signed = side.free_symbols - plain - named
    if not signed <= {*model.reactions, *model.outputs}:
        return
    for mistake in mistakes.in_algebra(side):
        # An equation with 0 on one side is changed only if some of its terms stay as they were.
        is_changed = 0 not in line.args or (mistake.formula.is_Add and {*side.args} & {*mistake.formula.args})
        honest = (side, *(side.xreplace({name: -name}) for name in signed))
        if is_changed and all(mistakes.differ(right, mistake.formula, setup) for right in honest):
            yield equation(*(mistake.formula if each == side else each for each in line.args)), mistake


@lru_cache(1024)
def _planted(posed: Posed, fault: _Fault) -> WrongStep:
    place, right, wrong, mistake = fault
    steps = list(_steps(posed))
    steps[place] = Step(steps[place].words, tuple(wrong if f == right else f for f in steps[place].formulas))
    verdict = (f"Step {place + 1} is wrong: it ", *mistake.why, ". It should read")
    return WrongStep(
        Listing(tuple(tuple(step_blocks(step, posed.taken)) for step in steps)),
        place + 1,
        (*sentence(verdict, posed.taken), *displayed(right, posed.taken, True)),
    )
