"""Multiple choice. Each wrong option is what one usual mistake gives, and the key says which."""

import math
import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from sympy import Expr

from mechsym.errors import MechsymError
from mechsym.notation.symbols import equation
from mechsym.sheets import mistakes
from mechsym.sheets.document import Block, Listing, Math, paragraph, slot
from mechsym.sheets.formulas import displayed, is_short, sentence
from mechsym.sheets.instances import Instance
from mechsym.sheets.mistakes import Mistake
from mechsym.sheets.posed import Posed
from mechsym.sheets.prose import with_labels
from mechsym.sheets.working import amount

_WRONG_OPTIONS = 3
_APART = 0.06
"""Options differ by at least this fraction, so that rounding on the way cannot lead to another."""


class Choice(NamedTuple):
    options: Listing
    letter: str
    reasons: tuple[Block, ...]


def choice(instance: Instance, digits: int, generator: random.Random) -> Choice:
    posed = instance.posed
    if posed.statements[1:]:
        raise MechsymError(
            "A multiple choice needs one answer, and this question has several. Ask for one of them."
        )
    right = (Mistake(posed.result.formula, ()), instance.value)
    wrong = (
        _wrong_formulas(posed)
        if not posed.is_number
        else list(islice(_wrong_values(instance), _WRONG_OPTIONS))
    )
    if len(wrong) < _WRONG_OPTIONS:
        raise MechsymError(
            f"The answer, {posed.result.formula}, is too plain for mistakes to give three other options. "
            'Ask it with kind = "compute" or "derive".'
        )
    options = dict(zip("ABCD", sorted([right, *wrong], key=lambda _: generator.random()), strict=True))
    reasons = [
        word for letter, (m, _) in options.items() if m.why for word in (f" Option {letter} ", *m.why, ".")
    ]
    return Choice(
        Listing(
            tuple(_option(instance, m.formula, value, digits) for m, value in options.values()), lettered=True
        ),
        next(letter for letter, option in options.items() if option is right),
        tuple(sentence(reasons, posed.taken)),
    )


def _option(instance: Instance, formula: Expr, value: float, digits: int) -> tuple[Block, ...]:
    if instance.posed.is_number:
        return (paragraph(Math(slot(0), (amount(instance, value, digits),))),)
    statement = equation(instance.posed.result.label, formula)
    if not is_short(formula):
        return displayed(statement, instance.posed.taken)
    written = with_labels(instance.setup, statement if instance.posed.is_equations else formula)
    return (paragraph(Math(rf"\displaystyle {written.tex}", written.amounts)),)


@lru_cache(256)
def _candidates(posed: Posed) -> list[Mistake]:
    formula = posed.result.formula
    usual = mistakes.in_algebra(formula)
    slips = mistakes.in_arithmetic(formula, posed.setup) if posed.is_number else ()
    return list(chain(islice(usual, 2), slips, islice(usual, 12), mistakes.in_size(formula)))


def _wrong_values(instance: Instance) -> Iterator[tuple[Mistake, float]]:
    """Those of the right sign and a likely size come first: nobody picks an absurd option."""
    right = instance.value
    values, absurd = [right], []

    def is_new(value: float) -> bool:
        apart = all(abs(value - other) > _APART * max(abs(value), abs(other)) for other in values)
        values.extend([value] * apart)
        return apart

    for mistake in _candidates(instance.posed):
        value = instance.number(mistake.formula)
        if value is None or not abs(value) < 1e300:
            continue
        if right and not 1 / 30 < value / right < 30:
            absurd.append((mistake, float(value)))
        elif is_new(float(value)):
            yield mistake, float(value)
    yield from (option for option in absurd if is_new(option[1]))


@lru_cache(256)
def _wrong_formulas(posed: Posed) -> list[tuple[Mistake, float]]:
    chosen: list[Mistake] = []
    for mistake in _candidates(posed):
        others = [posed.result.formula, *(earlier.formula for earlier in chosen)]
        if len(chosen) < _WRONG_OPTIONS and all(
            mistakes.differ(mistake.formula, o, posed.setup) for o in others
        ):
            chosen.append(mistake)
    return [(mistake, math.nan) for mistake in chosen]
