"""The one rule for values: a number with a unit that fits its place is a quantity; anything else is a formula."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import sympy
from sympy import Basic, Expr

from mechsym.errors import MechsymError
from mechsym.model.dimensions import DimensionError, Inference
from mechsym.model.model import Model
from mechsym.model.reading import unit_names
from mechsym.model.traversal import subexpressions
from mechsym.notation import foreign, units
from mechsym.notation.names import is_word
from mechsym.notation.parse import Reader
from mechsym.notation.units import Quantity


@dataclass
class Readings:
    """What each parameter, function of time or state variable was given as."""

    formulas: dict[Expr, Expr] = field(default_factory=dict)
    quantities: dict[Expr, Quantity] = field(default_factory=dict)
    caller_symbols: dict[Basic, Basic] = field(default_factory=dict)


def read_values(model: Model, sources: Mapping[Expr, Any]) -> Readings:
    parameters = model.all_parameters | (sources.keys() - model.variables)
    readings, doubtful = Readings(), {}
    for place, source in sources.items():
        quantity = _located(place, units.quantity, source)
        if quantity and isinstance(source, str) and unit_names(quantity) <= parameters - {place}:
            doubtful[place] = quantity
        elif quantity:
            readings.quantities[place] = quantity
        else:
            readings.formulas[place] = _located(place, _formula, source, model, parameters, readings)
    if doubtful:
        likely, has_units = infer(model, readings, strict=False), bool(readings.quantities)
        likely.assume_conventions({*model.state, *parameters} - model.functions)
        for place, quantity in doubtful.items():
            needed = likely.dimension(place)
            if needed not in (None, quantity.dimension):
                formula = _located(place, _formula, sources[place], model, parameters, readings)
                # Bare numbers may be in any units, so among them a formula has no dimension to break.
                if likely.dimension(formula) in (None, needed) or not has_units:
                    readings.formulas[place] = formula
                    continue
            readings.quantities[place] = quantity
    for place, quantity in readings.quantities.items():
        _check_cycles(model, readings, place, quantity)
    return readings


def infer(model: Model, readings: Readings, strict: bool) -> Inference:
    inference = Inference(
        {place: quantity.dimension for place, quantity in readings.quantities.items()}, strict
    )
    stated = [(place, formula) for place, formula in readings.formulas.items() if not formula.is_number]
    inference.learn(model, [sympy.Eq(place, formula, evaluate=False) for place, formula in stated])
    return inference


def _located(place: Expr, read: Any, *arguments: Any) -> Any:
    try:
        return read(*arguments)
    except MechsymError as error:
        error.args = (f"In the value of {place}: {error}",)
        raise


def _formula(source: Any, model: Model, parameters: frozenset[Expr], readings: Readings) -> Expr:
    if foreign.is_number(source):
        return foreign.exact(source)
    if hasattr(source, "__len__") and not isinstance(source, str):
        raise MechsymError("one number is needed. For many values, use .sweep(...).")
    reader = Reader(source, known=[str(name) for name in parameters | model.variables])
    formula = reader.formula(source)
    readings.caller_symbols.update(reader.caller_symbols)
    strangers = sorted(name.name for name in formula.free_symbols - parameters if is_word(name.name))
    if strangers and isinstance(source, str) and re.match(r"\s*[-+−]?[\d.]", source):
        raise MechsymError(
            f"{strangers[0]} in {source!r} is neither a parameter nor part of a unit that mechsym knows. "
            "Write one number and then one unit, as in 72 km/h."
        )
    return formula


def _check_cycles(model: Model, readings: Readings, place: Expr, quantity: Quantity) -> None:
    """A frequency in Hz must meet its 2π in the equations, and a rate in rad/s must not."""
    if not quantity.counts:
        return
    parts = subexpressions(*model.equations, *readings.formulas.values())
    products = [part for part in parts if part.is_Mul and any(f.as_base_exp()[0] == place for f in part.args)]
    with_pi = [any(factor.as_base_exp()[0] == sympy.pi for factor in product.args) for product in products]
    if quantity.counts == "cycles" and not any(with_pi):
        raise DimensionError(
            f"{place} is given in {quantity.unit}, which counts cycles, but the equations use it without 2 pi. "
            f"For an angular frequency write rev/s or rad/s; for a plain rate write 1/s."
        )
    if quantity.counts == "radians" and with_pi and all(with_pi):
        raise DimensionError(
            f"{place} is given in {quantity.unit}, an angular rate, but the equations multiply it by pi as if it "
            "counted cycles. Give it in Hz, or in 1/s to have the number taken as it stands."
        )
