"""Reading formulas, values and conditions against a setup, whose names and dimensions settle them."""

import re
from dataclasses import replace
from typing import Any

import sympy
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError, suggestion
from mechsym.model.dimensions import DimensionError, Inference, described, dimension_of
from mechsym.model.setup import Setup
from mechsym.model.traversal import rewritten
from mechsym.notation import foreign, units
from mechsym.notation.dimension import ANGLE, Dimension
from mechsym.notation.names import is_word
from mechsym.notation.parse import Reader
from mechsym.notation.symbols import TIME, dot, fresh, order, symbol

_SEPARATOR = re.compile(r"([<>=!]=|[<>=≤≥≠]|\band\b|\bor\b)")


def unit_names(quantity: units.Quantity) -> set[Symbol]:
    """The names that a quantity's text would hold if it were a formula."""
    return set(map(symbol, re.findall(r"[^\s\d*/^()·.²³⁻¹-][^\s*/^()·.²³⁻¹-]*", quantity.unit)))


def read_formula(setup: Setup, source: Any) -> Expr:
    """A formula in known names, with outputs and given formulas written out."""
    found = _reader(setup, source).formula(source)
    _require_known(setup, found.free_symbols, source)
    return _expanded(setup, found)


def read_value(setup: Setup, source: Any, dimension: Dimension | None) -> Expr:
    """A number, a quantity whose unit fits, or else a formula."""
    if foreign.is_number(source):
        return foreign.exact(source)
    quantity = units.quantity(source)
    if quantity and _is_quantity(setup, quantity, dimension, source):
        return quantity.value
    formula = read_formula(setup, source)
    if quantity and dimension and likely_dimension(setup, formula) not in (None, dimension):
        raise _misfit(quantity, dimension, source)
    return formula


def read_condition(setup: Setup, source: Any) -> tuple[Setup, Boolean]:
    """A comparison, with the setup that knows its labels: "s = 4 m" becomes s = s_1, with s_1 = 4."""
    written = source
    if isinstance(source, str):
        setup, source = _without_units(setup, source)
    found = _reader(setup, source).condition(source)
    # A new letter, as in y = h, is a parameter of the question; a new word is a slip.
    asks_of_motion = found.free_symbols & {*setup.model.variables, *setup.model.outputs}
    doubtful = {
        name for name in found.free_symbols if not asks_of_motion or is_word(name.name) or order(name)
    }
    _require_known(setup, doubtful, written)
    _require_no_energy_as_place(setup, found)
    if setup.dimensions:
        inference = Inference(setup.dimensions)
        inference.variables = setup.model.variables | setup.model.outputs.keys()
        if not any(side.is_number for side in found.args):
            inference.dimension(found)
    return setup, rewritten(found, lambda side: _expanded(setup, side))


def _require_no_energy_as_place(setup: Setup, condition: Boolean) -> None:
    """In t = T or s = L the letter was meant as a new parameter."""
    outputs = setup.model.outputs
    for name, other in (condition.args, condition.args[::-1]) if condition.is_Relational else ():
        meaning = outputs[name].meaning if name in outputs else ""
        if meaning.endswith(("energy", "lagrangian", "hamiltonian")) and other in (
            TIME,
            *setup.model.positions,
        ):
            raise MechsymError(
                f"{name} is this system's {meaning}, so it cannot be compared with {other}. "
                f"For a new parameter choose another name, such as {name}_1."
            )


def likely_dimension(setup: Setup, expr: Expr) -> Dimension | None:
    """The dimension that the units give or, where there are none, that the usual names suggest."""
    if setup.dimensions:
        return dimension_of(expr, setup.dimensions)
    if Inference not in setup.model.memo:
        inference = setup.model.memo[Inference] = Inference({}, strict=False)
        inference.assume_conventions(setup.model.state)
        inference.learn(setup.model)
        inference.assume_conventions(setup.model.all_parameters)
        inference.learn_outputs(setup.model)
    return setup.model.memo[Inference].dimension(expr)


def _without_units(setup: Setup, text: str) -> tuple[Setup, str]:
    pieces = _SEPARATOR.split(text)
    for index in range(0, len(pieces), 2):
        quantity = units.quantity(pieces[index])
        beside = [
            i
            for i in (index - 2, index + 2)
            if 0 <= i < len(pieces) and not pieces[(i + index) // 2].isalpha()
        ]
        if not (quantity and beside) or units.quantity(pieces[beside[0]]):
            continue
        other = _reader(setup, pieces[beside[0]]).formula(pieces[beside[0]])
        if not _is_quantity(setup, quantity, likely_dimension(setup, other), text):
            continue
        is_special_angle = quantity.dimension == ANGLE and (12 * quantity.value / sympy.pi).is_Integer
        if quantity.value == 0 or is_special_angle or not setup.labels_numbers:
            pieces[index] = f" ({quantity.value}) "
            continue
        stem = other.name if other.is_Symbol and "_" not in other.name else "c"
        label = fresh([f"{stem}_{number}" for number in range(1, 10)], setup.symbols)
        setup = replace(
            setup,
            values={**setup.values, label: quantity.value},
            labels=setup.labels | {label},
            dimensions={**setup.dimensions, label: quantity.dimension},
            written_units={**setup.written_units, label: quantity.unit},
        )
        pieces[index] = f" {label.name} "
    return setup, "".join(pieces)


def _is_quantity(setup: Setup, quantity: units.Quantity, place: Dimension | None, source: Any) -> bool:
    if quantity.counts == "cycles":
        raise DimensionError(f"In {source}: Hz counts cycles, not radians. Write rad/s or rev/s.")
    if place in (None, quantity.dimension):
        return True
    if isinstance(source, str) and unit_names(quantity) <= setup.symbols:
        return False
    raise _misfit(quantity, place, source)


def _misfit(quantity: units.Quantity, place: Dimension, source: Any) -> DimensionError:
    return DimensionError(
        f"In {source}: the value must be {described(place)}, and {quantity.unit} does not fit that."
    )


def _reader(setup: Setup, source: Any) -> Reader:
    return Reader(source, known=[name.name for name in setup.symbols])


def _require_known(setup: Setup, names: set[Symbol], source: Any) -> None:
    for name in sorted(names - setup.symbols - set(map(dot, setup.model.positions)), key=str):
        known = [candidate.name for candidate in setup.symbols]
        raise MechsymError(f"In {source}: this system has no {name}. {suggestion(name.name, known)}")


def _expanded(setup: Setup, expr: Basic) -> Basic:
    model = setup.model
    outputs = {name: model.outputs[name].expr for name in expr.free_symbols & model.outputs.keys()}
    rates = {dot(position): rate for position, rate in zip(model.positions, model.rates, strict=True)}
    return expr.xreplace({**rates, **outputs, **setup.defined})
