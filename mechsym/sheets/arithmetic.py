"""Numbers put into a formula, with their units, one line at a time."""

import math
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import sympy
from sympy import Basic, Expr, Symbol
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from mechsym.model.dimensions import dimension_of
from mechsym.sheets import breaking
from mechsym.sheets.amounts import amsmath
from mechsym.sheets.document import Amount, Display, Math, Text, slot
from mechsym.sheets.formulas import tex, with_slots
from mechsym.sheets.instances import Instance
from mechsym.sheets.posed import Posed
from mechsym.sheets.prose import listed
from mechsym.sheets.quantities import as_given, in_between, in_degrees, in_si, si_unit
from mechsym.sheets.widths import width


def conversions(instance: Instance, digits: int, known: frozenset[Symbol]) -> Text:
    setup, converted = instance.setup, []
    for name in _put_in(instance.posed, known):
        given, used = as_given(setup, name), _substituted(instance, name, digits)
        if given != used:
            converted.append(Math(f"{tex(name)} = {slot(0)} = {slot(1)}", (given, used)))
    return (", with ", *listed(converted)) if converted else ()


@lru_cache(256)
def _put_in(posed: Posed, known: frozenset[Symbol]) -> list[Symbol]:
    formulas = (line.formula for line in _plan(posed, known) if line.name not in known)
    return sorted(posed.inputs & {name for formula in formulas for name in formula.free_symbols}, key=str)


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


def lines(
    instance: Instance, digits: int, result: Amount | None, just_shown: bool, known: frozenset[Symbol]
) -> Iterator[Display]:
    """Each named constant in turn, and then the result. The `known` ones were worked out in an earlier part."""
    amounts = {name: _substituted(instance, name, digits) for name in instance.posed.inputs}
    *constants, (label, form, _, _) = _plan(instance.posed, known)
    for name, meaning, in_full, unit in constants:
        if (value := instance.number(in_full)) is not None:
            amounts[name] = in_between(value, unit, digits)
            yield _line(
                name,
                name if name in known else meaning,
                amounts,
                None if name in known else amounts[name],
                True,
            )
    yield _line(label, form, amounts, result, with_formula=bool(constants) or not just_shown)


class _Line(NamedTuple):
    name: Expr
    formula: Expr
    in_full: Expr
    """Without the names that only the arithmetic uses."""
    unit: str


@lru_cache(256)
def _plan(posed: Posed, known: frozenset[Symbol]) -> list[_Line]:
    """What to work out in turn. Numbers are wider than letters, so a long formula is taken in pieces."""
    plan, dimensions = [], dict(posed.setup.dimensions)
    pieces: dict[Symbol, Expr] = {}
    measure = partial(_width_in_numbers, posed=posed)
    for name, meaning in (*posed.constants, (posed.result.label, posed.result.form)):
        short, new = (
            (meaning, [])
            if name in known
            else breaking.abbreviated(meaning, measure, posed.taken | pieces.keys())
        )
        for label, formula in (*new, (name, short)):
            if dimension := dimension_of(formula, dimensions) if dimensions else None:
                dimensions[label] = dimension
            plan.append(_Line(label, formula, formula.xreplace(pieces), si_unit(dimension)))
            pieces |= {label: plan[-1].in_full} if label != name else {}
    needed = set(plan[-1].formula.free_symbols)
    for line in reversed(plan[:-1]):
        needed |= line.formula.free_symbols if line.name in needed - known else set()
    return [*(line for line in plan[:-1] if line.name in needed), plan[-1]]


def _width_in_numbers(formula: Basic, posed: Posed) -> float:
    setup, names = posed.setup, tuple(sorted(formula.free_symbols, key=str))
    widths = [width(amsmath(as_given(setup, name))) + 0.5 if name in setup.values else 6 for name in names]
    return width(with_slots(formula, names), {slot(i): wide for i, wide in enumerate(widths)})


def _line(
    label: Expr, formula: Expr, known: dict[Symbol, Amount], value: Amount | None, with_formula: bool
) -> Display:
    names = _names_in(formula, frozenset(known))
    amounts = (*(known[name] for name in names), *([value] if value else []))
    negative = frozenset(name for name in names if known[name].number.startswith("-"))
    chain = _chain(label, formula, names, negative, with_formula) + f" = {slot(len(names))}" * bool(value)
    return Display(_broken(chain, tuple(map(_rough_width, amounts))), amounts)


@lru_cache(4096)
def _names_in(formula: Expr, known: frozenset[Symbol]) -> tuple[Symbol, ...]:
    return tuple(sorted(formula.free_symbols & known, key=str))


@lru_cache(4096)
def _chain(
    label: Expr, formula: Expr, names: tuple[Symbol, ...], negative: frozenset[Symbol], with_formula: bool
) -> str:
    sides = [tex(label), *[tex(formula)] * with_formula, with_slots(formula, names, negative)]
    return " = ".join(dict.fromkeys(sides))


@lru_cache(4096)
def _rough_width(amount: Amount) -> int:
    """Rounded up, so that most forms share one layout."""
    return math.ceil(width(amsmath(amount)))


@lru_cache(4096)
def _broken(chain: str, widths: tuple[int, ...]) -> tuple[str, ...]:
    return breaking.lines(chain, {slot(i): wide for i, wide in enumerate(widths)})
