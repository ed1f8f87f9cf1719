"""Find the wrong step: the derivation's own lines, with a usual mistake planted in one of them."""

import random
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from sympy import Eq

from mechsym.errors import MechsymError
from mechsym.model.steps import Step
from mechsym.notation.symbols import TIME, equation
from mechsym.sheets import mistakes
from mechsym.sheets.document import Block, Listing
from mechsym.sheets.formulas import displayed, sentence, step_blocks
from mechsym.sheets.mistakes import Mistake
from mechsym.sheets.posed import Posed
from mechsym.sheets.working import steps_of

_MOST_STEPS = 7


class WrongStep(NamedTuple):
    steps: Listing
    number: int
    correction: tuple[Block, ...]


def wrong_step(posed: Posed, generator: random.Random) -> WrongStep:
    faults = _faults(posed)
    if not faults:
        raise MechsymError(
            "No step of this derivation has room for a mistake. Ask for something that takes more working, "
            "or choose another kind of question."
        )
    return _planted(posed, *faults[int(generator.random() * len(faults))])


@lru_cache(256)
def _steps(posed: Posed) -> list[Step]:
    return [step for step in steps_of(posed) if step.formulas][-_MOST_STEPS:]


@lru_cache(256)
def _faults(posed: Posed) -> list[tuple[int, Eq, Mistake]]:
    """Only where the change is surely an error: not in a definition, a sign convention, or a side equal to 0."""
    named = {name for name, _ in posed.result.definitions}
    model, steps = posed.setup.model, _steps(posed)
    plain = {TIME, *model.state, *model.accelerations, *model.parameters, *posed.inputs, *posed.setup.values}
    return [
        (place, line, mistake)
        for place, step in enumerate(steps)
        for line in step.formulas
        if isinstance(line, Eq) and line.lhs not in {*named, 0}
        if line.rhs.free_symbols <= plain | named and line.lhs.free_symbols <= plain | {posed.result.label}
        for mistake in islice(mistakes.in_algebra(line.rhs), 2)
        if mistakes.differ(line.rhs, mistake.formula, posed.setup)
    ]


@lru_cache(1024)
def _planted(posed: Posed, place: int, line: Eq, mistake: Mistake) -> WrongStep:
    steps = list(_steps(posed))
    wrong = equation(line.lhs, mistake.formula)
    steps[place] = Step(steps[place].words, tuple(wrong if f == line else f for f in steps[place].formulas))
    verdict = (f"Step {place + 1} is wrong: it ", *mistake.why, ". It should read")
    return WrongStep(
        Listing(tuple(tuple(step_blocks(step, posed.taken)) for step in steps)),
        place + 1,
        (*sentence(verdict, posed.taken), *displayed(line, posed.taken, True)),
    )
