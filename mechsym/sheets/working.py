"""The worked solution: the steps, the numbers put in with their units, and the boxed result."""

from collections.abc import Iterable, Iterator

from sympy import Basic

from mechsym.model.steps import Step
from mechsym.notation.symbols import equation
from mechsym.sheets import arithmetic
from mechsym.sheets.document import Amount, Block, Display, Math, Paragraph, paragraph, slot
from mechsym.sheets.formulas import displayed, is_short, run_on, sentence, step_blocks, tex
from mechsym.sheets.instances import Instance
from mechsym.sheets.posed import Posed
from mechsym.sheets.prose import listed, stated
from mechsym.sheets.quantities import in_degrees, is_angle, measured, si_unit


def steps_of(posed: Posed) -> list[Step]:
    """From the principle to the result, each step once."""
    steps = [*posed.setup.model.derivation, *(posed.result.derivation if posed.result else ())]
    return list({(step.words, step.formulas): step for step in steps}.values())


def derivation(posed: Posed, shown: set[tuple]) -> tuple[Block, ...]:
    """The steps that are not in `shown`, which they then join: an earlier part's working is not repeated."""
    new = [step for step in steps_of(posed) if (step.words, step.formulas) not in shown]
    shown.update((step.words, step.formulas) for step in new)
    blocks = run_on(block for step in new for block in step_blocks(step, posed.taken))
    return blocks or (paragraph("This follows from the working above."),)


def amount(instance: Instance, value: float, digits: int) -> Amount:
    """A value of the quantity that was asked for. An angle is in degrees if the problem's angles are."""
    setup, result = instance.setup, instance.posed.result
    if result.form.is_Integer and value == instance.value and not is_angle(instance.posed.dimension):
        return Amount(str(result.form), si_unit(instance.posed.dimension))
    degrees = any(in_degrees(setup, name) for name in setup.written_units)
    return measured(value, instance.posed.dimension, digits, degrees)


def formula_with_names(instance: Instance) -> Iterator[Block]:
    """The result in symbols, with the meaning of every name that the problem did not bring."""
    posed = instance.posed
    yield from _statements(posed, boxed=False)
    yield from _where(posed, [*_constants(posed), *_labels(instance)])


def _statements(posed: Posed, boxed: bool) -> tuple[Block, ...]:
    return tuple(
        block for statement in posed.statements for block in displayed(statement, posed.taken, boxed)
    )


def _constants(posed: Posed) -> list[Basic]:
    return [equation(*constant) for constant in posed.constants]


def _labels(instance: Instance) -> list[Math]:
    setup = instance.setup
    return [stated(setup, name) for name in sorted(instance.posed.inputs & setup.labels, key=str)]


def _where(posed: Posed, names: list[Basic | Math]) -> Iterable[Block]:
    return sentence(("where ", *listed(names), "."), posed.taken) if names else ()


def short_answer(instance: Instance, digits: int) -> Iterable[Block]:
    """For the answer key: on one line, unless the formula is long."""
    posed = instance.posed
    label, form = posed.result.label, posed.result.form
    names = [*_constants(posed), *_labels(instance)]
    in_symbols = instance.value is None or (posed.kind != "compute" and posed.has_formula)
    if in_symbols and not all(map(is_short, posed.statements)):
        return (paragraph("The result is"), *formula_with_names(instance))
    if instance.value is None:
        answer = listed(Math(rf"\displaystyle {tex(statement)}") for statement in posed.statements)
    else:
        with_formula = in_symbols or (not names and is_short(form) and not form.is_Number)
        sides = " = ".join([tex(label), *[tex(form)] * with_formula, slot(0)])
        answer = (Math(rf"\displaystyle {sides}", (amount(instance, instance.value, digits),)),)
    return sentence((*answer, ", where ", *listed(names)) if names and in_symbols else answer, posed.taken)


def solution(instance: Instance, steps: tuple[Block, ...], digits: int) -> tuple[Block, ...]:
    """The steps, and the result in a box: the formula, or the number if that is what was asked for."""
    posed = instance.posed
    blocks: list[Block] = [paragraph("Write ", *listed(labels), ".")] if (labels := _labels(instance)) else []
    in_symbols = instance.value is None or (posed.kind in ("derive", "show") and posed.has_formula)
    plain = _statements(posed, boxed=False)
    is_reached = steps[-len(plain) :] == plain
    if in_symbols:
        blocks += steps[: -len(plain)] if is_reached else [*steps, Paragraph(("The result is",), leads=True)]
        blocks += [*_statements(posed, boxed=True), *_where(posed, _constants(posed))]
    else:
        blocks += steps[:-1] if is_reached and posed.result.form.is_Number else steps
    if instance.value is not None:
        result = amount(instance, instance.value, digits)
        if posed.inputs and posed.has_formula:
            blocks.append(
                Paragraph(("Put in the numbers", *arithmetic.conversions(instance, digits), ":"), leads=True)
            )
            blocks += arithmetic.lines(
                instance, digits, result if in_symbols else None, is_reached or in_symbols
            )
        if not in_symbols:
            blocks.append(Display((f"{tex(posed.result.label)} = {slot(0)}",), (result,), boxed=True))
    return run_on(blocks)
