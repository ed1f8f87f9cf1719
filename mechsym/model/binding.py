"""From a statement to a setup: values read, names checked, dimensions worked out."""

import graphlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import sympy
from sympy import Basic, Expr, Symbol

from mechsym.errors import MechsymError, suggestion
from mechsym.model.attaching import names_in_events, with_events
from mechsym.model.dimensions import DimensionError
from mechsym.model.misspellings import require_no_misspelling
from mechsym.model.model import Model
from mechsym.model.setup import Setup, Statement
from mechsym.model.start import on_its_constraints
from mechsym.model.steps import sequence, step
from mechsym.model.traversal import rewritten
from mechsym.model.typed_friction import with_typed_friction
from mechsym.model.values import Readings, infer, read_values
from mechsym.notation import parse
from mechsym.notation.dimension import DURATION, MASS, NUMBER, Dimension
from mechsym.notation.symbols import TIME, dot, equation, fresh, symbol


def by_name(mapping: Mapping[Any, Any]) -> dict[str, Any]:
    """The same mapping with each key spelt our way: θ and dynamicsymbols("theta") both become "theta"."""
    if not isinstance(mapping, Mapping):
        raise MechsymError(f"""A mapping such as {{"x": 0, "x'": 1}} is needed, not {mapping!r:.80}.""")
    return {parse.name(key).name: value for key, value in mapping.items()}


def rebind(
    setup: Setup, given: Mapping[Any, Any] | None = None, starting: Mapping[Any, Any] | None = None
) -> Setup:
    if not (given or starting):
        return setup
    old = setup.statement
    return bind(
        replace(
            old,
            given={**old.given, **by_name(given or {})},
            starting={**old.starting, **by_name(starting or {})},
        )
    )


def bind(statement: Statement) -> Setup:
    model = statement.model
    readings = read_values(model, _sources(statement))
    exact = {place: quantity.value for place, quantity in readings.quantities.items()} | readings.formulas
    _check_formulas(model, exact)
    given = {place: value for place, value in exact.items() if place not in model.state}
    values = {place: value for place, value in given.items() if place.is_Symbol and value.is_number}
    defined = _resolved({place: value for place, value in given.items() if place not in values})
    mentioned = {*map(symbol, statement.mentioned), *names_in_events(statement)}
    own_names = {name for formula in exact.values() for name in formula.free_symbols} | (
        mentioned & given.keys()
    )
    start, unstated = _start(model, exact, model.all_parameters | own_names)
    _check_used(model, given, own_names, unstated)
    require_no_misspelling(model, given)
    clashes = (own_names | set(map(symbol, statement.define))) & model.outputs.keys()
    setup = Setup(
        model=_specialised(model, defined, clashes, readings.caller_symbols),
        values=values,
        start={name: value.xreplace(defined) for name, value in start.items()},
        statement=statement,
        unstated=frozenset(unstated - given.keys()),
        written_units={place: quantity.unit for place, quantity in readings.quantities.items()},
        defined=defined,
    )
    setup = with_events(_with_units(setup, readings, start))
    return with_typed_friction(on_its_constraints(setup))


def _sources(statement: Statement) -> dict[Expr, Any]:
    model = statement.model
    functions = {function.name: function for function in model.functions}
    sources = {functions.get(name, symbol(name)): value for name, value in statement.given.items()}
    for name in sorted(sources.keys() & model.variables, key=str):
        remedy = f' For its value at t = 0, use .starting({{"{name}": ...}}).' if name in model.state else ""
        raise MechsymError(f"{name} varies with the motion, so it cannot be given a value.{remedy}")
    for name, value in statement.starting.items():
        if symbol(name) not in model.state:
            known = [variable.name for variable in model.state]
            remedy = (
                f"Use .given({name}=...)."
                if symbol(name) in model.all_parameters
                else suggestion(name, known)
            )
            raise MechsymError(
                f"{name} has a start value, but the state is {', '.join(known[:30])}. {remedy}"
            )
        sources[symbol(name)] = value
    return sources


def _check_formulas(model: Model, exact: Mapping[Expr, Expr]) -> None:
    for place, value in exact.items():
        allowed = {TIME} if place in model.functions else set()
        for name in sorted(value.free_symbols & model.variables - allowed, key=str):
            remedy = (
                f" For a function of time, write {place}(t) in the equations."
                if place not in model.state and name == TIME
                else ""
            )
            raise MechsymError(f"The value of {place} may hold only parameters, but {name} varies.{remedy}")
        # The stepper squares the state and its rates.
        digits = 80 if place in model.state else 300
        if value.is_number and not _is_a_double(value, digits):
            raise MechsymError(
                f"The value of {place} must be real, and 0 or between 1e-{digits} and 1e{digits} in size."
            )


def _is_a_double(value: Expr, digits: int) -> bool:
    number = value if value.is_Rational else value.evalf(5)
    return bool(number.is_Number and number.is_finite) and (
        number == 0 or 10.0**-digits < abs(float(number)) < 10.0**digits
    )


def _resolved(formulas: Mapping[Expr, Expr]) -> dict[Basic, Expr]:
    """Each formula in terms of parameters that are not themselves formulas."""
    uses = {place: {other for other in formulas if value.has(other)} for place, value in formulas.items()}
    resolved: dict[Basic, Expr] = {}
    try:
        for place in graphlib.TopologicalSorter(uses).static_order():
            resolved[place] = formulas[place].xreplace(resolved)
    except graphlib.CycleError as error:
        raise MechsymError(
            f"These values depend on each other: {' → '.join(map(str, error.args[1]))}."
        ) from None
    return resolved


def _start(
    model: Model, exact: Mapping[Expr, Expr], taken: frozenset[Symbol]
) -> tuple[dict[Symbol, Expr], set[Symbol]]:
    start = {name: exact[name] for name in model.state if name in exact}
    unstated = {
        name: _start_symbol(name, taken)
        for name in model.state
        if name not in start and name not in model.implied_start
    }
    start |= unstated
    implied = _resolved({name: value for name, value in model.implied_start.items() if name not in start})
    start |= {name: value.xreplace({**start, TIME: sympy.S.Zero}) for name, value in implied.items()}
    return {name: start[name] for name in model.state}, set(unstated.values())


def _start_symbol(name: Symbol, taken: frozenset[Symbol]) -> Symbol:
    return fresh([f"{name}_0", f"{name}_i"], taken)


def _check_used(model: Model, given: Mapping[Expr, Expr], own: set[Symbol], unstated: set[Symbol]) -> None:
    used = model.all_parameters | model.functions | own | unstated
    for name in sorted(given.keys() - used, key=str):
        wanting = [str(candidate) for candidate in used - given.keys() - unstated]
        advice = suggestion(str(name), wanting or map(str, used - unstated))
        raise MechsymError(f"{name} has a value, but nothing in this system uses it. {advice}")


def _specialised(
    model: Model, defined: Mapping[Basic, Expr], clashes: set[Symbol], callers: Mapping[Basic, Basic]
) -> Model:
    """The model with given formulas put in. It is kept, so that new values reuse its compiled code."""
    key = (_specialised, frozenset(defined.items()), frozenset(clashes), frozenset(callers.items()))
    if not any(key[1:]):
        return model
    if key not in model.memo:
        taken = {*model.variables, *model.all_parameters, *model.outputs, *clashes}
        changed = rewritten(model, lambda formula: _substituted(formula, defined)) if defined else model
        shown = [
            equation(place, value)
            for place, value in defined.items()
            if any(e.has(place) for e in model.equations)
        ]
        put_in = [step("Put in what was given.", show=[*shown, *changed.equations])] if shown else []
        model.memo[key] = replace(
            changed,
            outputs={
                fresh(name.name, taken) if name in clashes else name: output
                for name, output in changed.outputs.items()
            },
            derivation=sequence(model.derivation, *put_in),
            caller_symbols={**callers, **model.caller_symbols},
        )
    return model.memo[key]


def _substituted(formula: Basic, defined: Mapping[Basic, Expr]) -> Basic:
    return formula.xreplace(defined).replace(lambda part: part.is_Derivative, lambda part: part.doit())


def _with_units(setup: Setup, readings: Readings, start: Mapping[Symbol, Expr]) -> Setup:
    try:
        return _with_dimensions(setup, readings, start) if readings.quantities else setup
    except DimensionError:
        # An angle in degrees does not make x'' = -sin(x) an equation with dimensions.
        if all(quantity.dimension == NUMBER for quantity in readings.quantities.values()):
            return setup
        raise


def _require_no_grams_for_gravity(
    model: Model, dimensions: Mapping[Symbol, Dimension], readings: Readings
) -> None:
    """Beside bare start values, a = "2 g" agrees with everything if the coordinate is in kg s²."""
    in_grams = [place for place, quantity in readings.quantities.items() if quantity.unit == "g"]
    for name in model.positions if in_grams else ():
        if dimensions.get(name) == MASS * DURATION**2:
            raise DimensionError(
                f"With {in_grams[0]} in grams, {name} would be in kg s². For standard gravity, write g0."
            )


def _with_dimensions(setup: Setup, readings: Readings, start: Mapping[Symbol, Expr]) -> Setup:
    model = setup.statement.model
    named = {name: value for name, value in start.items() if name not in readings.quantities}
    inference = infer(model, replace(readings, formulas={**named, **readings.formulas}), strict=True)
    inference.assume_conventions(model.state)
    inference.assume_conventions(setup.symbols - setup.model.outputs.keys())
    bare = inference.bare_coefficients_have_units()
    inference.strict = False
    inference.learn_outputs(setup.model)
    stated: dict[Expr, Dimension] = {
        place: quantity.dimension for place, quantity in readings.quantities.items()
    }
    stated |= {name: output.dimension for name, output in setup.model.outputs.items() if output.dimension}
    names = {*model.variables, *setup.model.outputs, *map(dot, model.positions)}
    dimensions = inference.table(names if bare else names | setup.symbols | model.functions, stated)
    _require_no_grams_for_gravity(model, dimensions, readings)
    setup = replace(setup, dimensions=dimensions, bare_coefficients=bare)
    return _with_start_labels(setup) if setup.labels_numbers else setup


def _with_start_labels(setup: Setup) -> Setup:
    numbers = [name for name, value in setup.start.items() if value.is_number and value != 0]
    labels = {
        name: _start_symbol(name, setup.symbols) for name in numbers if str(setup.dimensions.get(name, ""))
    }
    units = setup.written_units
    return replace(
        setup,
        start={**setup.start, **labels},
        labels=frozenset(labels.values()),
        values={**setup.values, **{label: setup.start[name] for name, label in labels.items()}},
        dimensions={**setup.dimensions, **{label: setup.dimensions[name] for name, label in labels.items()}},
        written_units={**units, **{label: units[name] for name, label in labels.items() if name in units}},
    )
