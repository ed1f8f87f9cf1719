"""The worked solution: the steps, the numbers put in with their units, and the boxed result."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from sympy import Basic, Expr, Symbol

from mechsym.model.result import inline
from mechsym.notation.symbols import equation
from mechsym.sheets import arithmetic
from mechsym.sheets.amounts import DEGREES
from mechsym.sheets.document import Amount, Block, Display, Math, Paragraph, paragraph, slot
from mechsym.sheets.formulas import displayed, is_short, run_on, sentence, step_blocks, tex
from mechsym.sheets.instances import Instance
from mechsym.sheets.posed import Posed
from mechsym.sheets.prose import listed, stated
from mechsym.sheets.quantities import in_degrees, is_angle, measured, si_unit
from mechsym.sheets.relevance import steps_of, symbols_in


class Working(NamedTuple):
    """What all forms of a part share."""

    steps: tuple[Block, ...]
    known: frozenset[Symbol]
    """The named constants whose values an earlier part has worked out."""


def workings(parts: Iterable[Posed]) -> Iterator[Working]:
    """No part repeats an earlier one's steps or arithmetic."""
    shown: set[tuple] = set()
    for posed in parts:
        if posed.kind == "wrong-step":
            yield Working((), frozenset())
            continue
        new = [step for step in steps_of(posed) if (step.words, step.formulas) not in shown]
        known = frozenset(
            name for name, meaning in posed.constants if _identity(posed, name, meaning) in shown
        )
        shown.update((step.words, step.formulas) for step in new)
        if posed.is_number:
            lines = (*posed.constants, (posed.result.label, posed.result.form))
            shown.update(_identity(posed, *line) for line in lines)
        yield Working(run_on(block for step in new for block in step_blocks(step, posed.taken)), known)


def _identity(posed: Posed, name: Expr, meaning: Expr) -> tuple:
    in_full = inline(meaning, posed.result.definitions)
    return name, in_full, posed.own, frozenset((n, posed.setup.values.get(n)) for n in in_full.free_symbols)


def amount(instance: Instance, value: float, digits: int) -> Amount:
    """A value of the quantity that was asked for. A whole number that no value affects is exact."""
    form, unit = instance.posed.result.form, _unit(instance.posed)
    if form.is_Integer and value == instance.value and unit != DEGREES:
        return Amount(str(form), unit)
    return measured(value, unit, digits)


@lru_cache(256)
def _unit(posed: Posed) -> str:
    """An angle is in degrees if the problem's angles are."""
    degrees = any(in_degrees(posed.setup, name) for name in posed.setup.written_units)
    return DEGREES if degrees and is_angle(posed.dimension) else si_unit(posed.dimension)


def valued(instance: Instance, digits: int, boxed: bool) -> Display:
    line = f"{tex(instance.posed.result.label)} = {slot(0)}"
    return Display((line,), (amount(instance, instance.value, digits),), boxed)


def formula_with_names(instance: Instance) -> Iterator[Block]:
    """The result in symbols, with the meaning of every name that the problem did not bring."""
    posed = instance.posed
    yield from _statements(posed, boxed=False)
    yield from _where(posed, [*_constants(posed), *_labels(instance)])


@lru_cache(512)
def _statements(posed: Posed, boxed: bool) -> tuple[Block, ...]:
    """Several short equations share one box."""
    blocks = tuple(
        block for statement in posed.statements for block in displayed(statement, posed.taken, boxed)
    )
    if boxed and len(posed.statements) == len(blocks) > 1 and all(map(is_short, posed.statements)):
        return (Display(tuple(f"{tex(s.lhs)} &= {tex(s.rhs)}" for s in posed.statements), boxed=True),)
    return blocks


def _constants(posed: Posed) -> list[Basic]:
    return [equation(*constant) for constant in posed.constants]


def _labels(instance: Instance) -> list[Math]:
    setup = instance.setup
    return [stated(setup, name) for name in sorted(instance.posed.inputs & setup.labels, key=str)]


@lru_cache(256)
def _labels_in_steps(posed: Posed) -> list[Symbol]:
    return sorted(posed.setup.labels & posed.inputs.union(*map(symbols_in, steps_of(posed))), key=str)


def naming(instance: Instance) -> tuple[Block, ...]:
    """The names that the steps use for numbers, as in: Write s_1 = 4 m."""
    labels = [stated(instance.setup, name) for name in _labels_in_steps(instance.posed)]
    return (paragraph("Write ", *listed(labels), "."),) if labels else ()


def _where(posed: Posed, names: list[Basic | Math]) -> Iterable[Block]:
    return sentence(("where ", *listed(names), "."), posed.taken) if names else ()


def short_answer(instance: Instance, digits: int) -> Iterable[Block]:
    """For the answer key: on one line, unless the formula is long."""
    posed = instance.posed
    label, form = posed.result.label, posed.result.form
    names = [*_constants(posed), *_labels(instance)]
    in_symbols = not posed.is_number or (posed.kind != "compute" and posed.has_formula)
    if in_symbols and not all(map(is_short, posed.statements)):
        return (paragraph("The result is"), *formula_with_names(instance))
    if not posed.is_number:
        answer = listed(Math(rf"\displaystyle {tex(statement)}") for statement in posed.statements)
    else:
        with_formula = in_symbols or (not names and is_short(form) and not form.is_Number)
        sides = " = ".join([tex(label), *[tex(form)] * with_formula, slot(0)])
        answer = (Math(rf"\displaystyle {sides}", (amount(instance, instance.value, digits),)),)
    return sentence((*answer, ", where ", *listed(names)) if names and in_symbols else answer, posed.taken)


def solution(instance: Instance, working: Working, digits: int) -> tuple[Block, ...]:
    """The steps, and the result in a box: the formula, or the number if that is what was asked for."""
    posed = instance.posed
    steps = working.steps or (paragraph("This follows from the working above."),)
    blocks = list(naming(instance))
    in_symbols = not posed.is_number or (posed.kind in ("derive", "show") and posed.has_formula)
    plain = _statements(posed, boxed=False)
    is_reached = steps[-len(plain) :] == plain
    if in_symbols:
        blocks += steps[: -len(plain)] if is_reached else [*steps, Paragraph(("The result is",), leads=True)]
        blocks += [*_statements(posed, boxed=True), *_where(posed, _constants(posed))]
    else:
        blocks += steps[:-1] if is_reached and posed.result.form.is_Number else steps
    if posed.is_number:
        result = amount(instance, instance.value, digits)
        if posed.inputs and posed.has_formula:
            blocks.append(
                Paragraph(
                    ("Put in the numbers", *arithmetic.conversions(instance, digits, working.known), ":"),
                    leads=True,
                )
            )
            blocks += arithmetic.lines(
                instance, digits, result if in_symbols else None, is_reached or in_symbols, working.known
            )
        if not in_symbols:
            blocks.append(valued(instance, digits, boxed=True))
    return run_on(blocks)
