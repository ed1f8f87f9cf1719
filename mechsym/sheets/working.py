"""The worked solution: the steps, the numbers put in with their units, and the boxed result."""

from collections.abc import Iterator
from functools import lru_cache

import sympy
from sympy import Basic, Expr, Symbol
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from mechsym.model.dimensions import dimension_of
from mechsym.model.steps import Step
from mechsym.notation.dimension import Dimension
from mechsym.notation.symbols import equation
from mechsym.sheets import breaking
from mechsym.sheets.amounts import amsmath
from mechsym.sheets.document import Amount, Block, Display, Math, Paragraph, Text, paragraph, slot
from mechsym.sheets.formulas import displayed, is_short, run_on, sentence, step_blocks, tex, with_slots
from mechsym.sheets.posed import Instance, Posed
from mechsym.sheets.prose import listed, stated
from mechsym.sheets.quantities import as_given, in_degrees, in_si, measured
from mechsym.sheets.widths import width

_SPARE_DIGITS = 2
"""Kept in between, so that a student who redoes the arithmetic gets the printed answer."""


def steps_of(posed: Posed) -> list[Step]:
    """From the principle to the result, each step once."""
    steps = [*posed.setup.model.derivation, *(posed.result.derivation if posed.result else ())]
    return list({(step.words, step.formulas): step for step in steps}.values())


def derivation(posed: Posed, shown: set[tuple]) -> tuple[Block, ...]:
    """The steps that are not in `shown`, which they then join: an earlier part's working is not repeated."""
    steps = steps_of(posed)
    new = [step for step in steps if (step.words, step.formulas) not in shown]
    shown.update((step.words, step.formulas) for step in new)
    opening = [paragraph("Carry on from the working above.")] if len(new) < len(steps) else []
    return run_on([*opening, *(block for step in new for block in step_blocks(step, posed.taken))])


def amount(instance: Instance, value: float, digits: int) -> Amount:
    """A value of the quantity that was asked for. An angle is in degrees if the problem's angles are."""
    setup = instance.setup
    degrees = any(in_degrees(setup, name) for name in setup.written_units)
    return measured(value, instance.posed.dimension, digits, degrees)


def formula_with_names(instance: Instance, boxed: bool = False) -> Iterator[Block]:
    """The result in symbols, with the meaning of every name that the problem did not bring."""
    posed = instance.posed
    for statement in posed.statements:
        yield from displayed(statement, posed.taken, boxed)
    labels = [stated(instance.setup, name) for name in sorted(posed.inputs & posed.setup.labels, key=str)]
    if names := [*(equation(*constant) for constant in posed.constants), *labels]:
        yield from sentence(("where ", *listed(names), "."), posed.taken)


def short_answer(instance: Instance, digits: int) -> Iterator[Block]:
    """For the answer key."""
    posed = instance.posed
    label, form = posed.result.label, posed.result.form
    is_plain = not (
        posed.constants or posed.inputs & posed.setup.labels or posed.statements[1:]
    ) and is_short(form)
    sides = [tex(label), *([tex(form)] if is_plain and not form.is_Number else [])]
    if instance.value is not None and (posed.kind == "compute" or is_plain):
        yield paragraph(Math(" = ".join([*sides, slot(0)]), (amount(instance, instance.value, digits),)))
    elif is_plain:
        yield paragraph(Math(f"{tex(label)} = {tex(form)}"))
    else:
        yield paragraph("The result is")
        yield from formula_with_names(instance)


def conclusion(instance: Instance, digits: int) -> Iterator[Block]:
    posed = instance.posed
    in_symbols = instance.value is None or (posed.kind in ("derive", "show") and not posed.is_tied)
    if in_symbols:
        yield Paragraph(("The result is",), leads=True)
        yield from formula_with_names(instance, boxed=True)
    if instance.value is None:
        return
    result = amount(instance, instance.value, digits)
    if posed.inputs and not posed.is_tied:
        yield Paragraph(("Put in the numbers", *_conversions(instance, digits), ":"), leads=True)
        yield from _arithmetic(instance, result, digits)
    if not in_symbols:
        yield Display((f"{tex(posed.result.label)} = {slot(0)}",), (result,), boxed=True)


def _conversions(instance: Instance, digits: int) -> Text:
    setup, converted = instance.setup, []
    for name in sorted(instance.posed.inputs, key=str):
        given, used = as_given(setup, name), _substituted(instance, name, digits)
        if given != used:
            converted.append(Math(f"{tex(name)} = {slot(0)} = {slot(1)}", (given, used)))
    return (", with ", *listed(converted)) if converted else ()  # type: ignore[return-value]


def _substituted(instance: Instance, name: Symbol, digits: int) -> Amount:
    """Degrees may go into a sine or a cosine; anywhere else an angle must be in radians."""
    if in_degrees(instance.setup, name) and name not in _bare_names(instance.posed):
        return as_given(instance.setup, name)
    return in_si(instance.setup, name, digits)


@lru_cache(256)
def _bare_names(posed: Posed) -> set[Symbol]:
    def of_angles_alone(part: Basic) -> bool:
        terms = sympy.Add.make_args(part.args[0]) if isinstance(part, TrigonometricFunction) else ()
        return bool(terms) and all(in_degrees(posed.setup, term.as_coeff_Mul()[1]) for term in terms)

    formulas = [posed.result.form, *(meaning for _, meaning in posed.constants)]
    return {
        name for f in formulas for name in f.replace(of_angles_alone, lambda _: sympy.Dummy()).free_symbols
    }


def _arithmetic(instance: Instance, result: Amount, digits: int) -> Iterator[Display]:
    """Each named constant in turn, and then the result: formula = numbers = value."""
    amounts = {name: _substituted(instance, name, digits) for name in instance.posed.inputs}
    *constants, (label, form, _) = _plan(instance.posed)
    for name, meaning, dimension in constants:
        value = instance.numbers(meaning.xreplace(_pieces(instance.posed)))
        if value is not None:
            amounts[name] = measured(float(value), dimension, digits + _SPARE_DIGITS)
            yield _line(name, meaning, amounts, amounts[name])
    yield _line(label, form, amounts, result)


@lru_cache(256)
def _plan(posed: Posed) -> list[tuple[Expr, Expr, Dimension | None]]:
    """What to work out in turn. Numbers are wider than letters, so a long formula is taken in pieces."""
    plan, taken, dimensions = [], set(posed.taken), dict(posed.setup.dimensions)
    for name, meaning in (*posed.constants, (posed.result.label, posed.result.form)):
        short, pieces = breaking.abbreviated(meaning, lambda part: _width_in_numbers(part, posed), taken)
        for label, formula in (*pieces, (name, short)):
            dimension = dimension_of(formula, dimensions) if dimensions else None
            dimensions |= {label: dimension} if dimension else {}
            plan.append((label, formula, dimension))
        taken |= {label for label, _ in pieces}
    return plan


@lru_cache(256)
def _pieces(posed: Posed) -> dict[Symbol, Expr]:
    """The names that only the plan uses, in terms of those that the result knows."""
    meanings: dict[Symbol, Expr] = {}
    for name, formula, _ in _plan(posed)[:-1]:
        if name not in posed.taken:
            meanings[name] = formula.xreplace(meanings)
    return meanings


def _width_in_numbers(formula: Basic, posed: Posed) -> float:
    setup, names = posed.setup, tuple(sorted(formula.free_symbols, key=str))
    widths = [width(amsmath(as_given(setup, name))) + 1 if name in setup.values else 7 for name in names]
    return width(with_slots(formula, names), {slot(i): wide for i, wide in enumerate(widths)})


def _line(label: Expr, formula: Expr, known: dict[Symbol, Amount], value: Amount) -> Display:
    names = tuple(sorted(formula.free_symbols & known.keys(), key=str))
    amounts = (*(known[name] for name in names), value)
    negative = frozenset(name for name in names if known[name].number.startswith("-"))
    return Display(_layout(label, formula, names, negative, tuple(map(_rough_width, amounts))), amounts)


@lru_cache(4096)
def _rough_width(amount: Amount) -> int:
    """Rounded up, so that most forms share one layout."""
    return 2 * int(width(amsmath(amount)) / 2 + 1)


@lru_cache(4096)
def _layout(
    label: Expr,
    formula: Expr,
    names: tuple[Symbol, ...],
    negative: frozenset[Symbol],
    widths: tuple[int, ...],
) -> tuple[str, ...]:
    numbers = [] if formula.is_Symbol or not names else [with_slots(formula, names, negative)]
    chain = " = ".join([tex(label), tex(formula), *numbers, slot(len(names))])
    return breaking.lines(chain, {slot(i): wide - 1 for i, wide in enumerate(widths)})
