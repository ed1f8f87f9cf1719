"""A result with other values put in, or differentiated. It is never carried out of its regime."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import sympy
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError
from mechsym.model.binding import rebind
from mechsym.model.dimensions import DimensionError, dimension_of
from mechsym.model.reading import likely_dimension, read_value
from mechsym.model.result import Result, inline
from mechsym.model.setup import Setup
from mechsym.model.steps import sequence, step
from mechsym.notation.dimension import Dimension
from mechsym.notation.printing import text
from mechsym.notation.symbols import TIME, dot, equation, fresh
from mechsym.solve.numbers import Numbers
from mechsym.solve.tidy import shorten
from mechsym.solve.working import needed_definitions

type Found = tuple[Setup, Result]
"""A result, with the setup that knows its labels."""
type Again = Callable[[Setup], Found]


class _Reached(Boolean):
    """The condition that the motion comes to the moment at all, which only a run with values can tell."""

    def _sympystr(self, printer: Any) -> str:
        return "it gets there"

    def _latex(self, printer: Any) -> str:
        return r"\text{it gets there}"


REACHED = _Reached()


def dimension_in(result: Result, setup: Setup) -> Dimension | None:
    """None where no value has a unit, or where it cannot be told."""
    if not setup.dimensions:
        return None
    if result.dimension:
        return result.dimension
    known = dict(setup.dimensions)
    try:
        for name, meaning in result.definitions:
            if dimension := dimension_of(meaning, known):
                known[name] = dimension
        return dimension_of(result.label, known) or dimension_of(result.form, known)
    except DimensionError:
        return None  # A number in the formula stands for a quantity.


def read_labelled(setup: Setup, source: Any, like: Expr, dimension: Dimension | None) -> tuple[Setup, Expr]:
    """A value for the quantity `like`. Among units, a number gets a label so that formulas stay sound."""
    value = read_value(setup, source, dimension or likely_dimension(setup, like))
    if not (value.is_number and value != 0 and setup.labels_numbers and dimension):
        return setup, value
    stem = like.name if like.is_Symbol and "_" not in like.name else "c"
    label = fresh([f"{stem}_{number}" for number in range(1, 10)], setup.symbols)
    labelled = setup.with_values({label: value})
    return replace(
        labelled, labels=setup.labels | {label}, dimensions={**setup.dimensions, label: dimension}
    ), label


def parameters_among(values: Mapping[Symbol, Any], result: Result, setup: Setup) -> dict[Symbol, Any]:
    fixed = setup.model.variables | setup.model.outputs.keys() | dict(result.definitions).keys()
    ours = {label for label in setup.labels if label.name not in setup.statement.given}
    return {name: value for name, value in values.items() if name not in fixed | ours}


def with_parameters(
    setup: Setup, result: Result, given: Mapping[Symbol, Any], again: Again | None, any_sign: bool
) -> Found:
    """The same formula at other values if it holds there; else the question is asked anew, or refused."""
    statement = replace(setup.statement, mentioned=setup.statement.mentioned | {name.name for name in given})
    rebound = rebind(replace(setup, statement=statement), given)
    put_in = (setup.labels | given.keys()) & rebound.values.keys()
    changed = replace(
        rebound,
        values={**{label: setup.values[label] for label in setup.labels - given.keys()}, **rebound.values},
        labels=(setup.labels - given.keys()) | rebound.labels | put_in,
        dimensions={**setup.dimensions, **rebound.dimensions},
    )
    revised = settled(substituted(result, rebound.defined), changed)
    used = [] if any_sign else sorted(result.formula.free_symbols & given.keys() - setup.unstated, key=str)
    signs = [sympy.StrictGreaterThan(name * setup.sign(name), 0) for name in used if setup.sign(name)]
    broken = _broken(replace(revised, conditions=(*revised.conditions, *signs)), changed)
    if broken is None and rebound.defined == setup.defined and REACHED not in result.conditions:
        return changed, revised
    if again is not None:
        setup, result = again(rebound)
        return replace(setup, labels=setup.labels | put_in), result
    if broken is not None:
        raise _outside(broken, result, changed)
    return changed, revised


def with_values(setup: Setup, result: Result, sources: Mapping[Symbol, Any]) -> Found:
    """Values for the time, the state or a named constant."""
    values = {}
    for name, source in sources.items():
        dimension = dimension_in(Result(name, name, result.definitions), setup)
        taken = replace(
            setup,
            statement=replace(
                setup.statement, mentioned=setup.statement.mentioned | {str(n) for n, _ in result.definitions}
            ),
        )
        labelled, values[name] = read_labelled(taken, source, name, dimension)
        setup = replace(labelled, statement=setup.statement)
    revised = settled(substituted(result, values), setup)
    if (broken := _broken(revised, setup)) is not None:
        raise _outside(broken, result, setup)
    put = step(
        "Put in the values.",
        show=[*(equation(*pair) for pair in values.items()), equation(result.label, revised.form)],
    )
    return setup, replace(
        revised, derivation=sequence(result.derivation, put), dimension=dimension_in(result, setup)
    )


def substituted(result: Result, values: Mapping[Basic, Expr]) -> Result:
    return replace(
        result,
        form=result.form.xreplace(values),
        definitions=tuple(
            (name, meaning.xreplace(values)) for name, meaning in result.definitions if name not in values
        ),
        conditions=tuple(condition.xreplace(values) for condition in result.conditions),
    )


def settled(result: Result, setup: Setup) -> Result:
    """With the arm of a Piecewise chosen, where the values choose one."""
    if not isinstance(result.form, sympy.Piecewise):
        return result
    numbers = Numbers(setup.values, result.definitions)
    passed: list[Boolean] = []
    for arm, condition in result.form.args:
        holds = numbers.holds(condition)
        if holds is None:
            break
        if holds:
            return settled(
                replace(result, form=arm, conditions=(*result.conditions, *passed, condition)), setup
            )
        passed.append(~condition)
    return result


def _broken(result: Result, setup: Setup) -> Boolean | None:
    """The condition that the values break; false itself if they leave the formula with no value."""
    numbers = Numbers(setup.values, result.definitions)
    for condition in result.conditions:
        if numbers.holds(condition) is False:
            return condition
    parts = result.form if isinstance(result.form, sympy.Tuple) else [result.form]
    is_undefined = result.form.has(sympy.nan, sympy.zoo) or any(
        not numbers.lacking(part) and numbers(part) is None for part in parts
    )
    return sympy.false if is_undefined else None


def _outside(broken: Boolean, result: Result, setup: Setup) -> MechsymError:
    needs = [broken] if broken is not sympy.false else [c for c in result.conditions if c.has(TIME)]
    scope = " and ".join(text(inline(condition, result.definitions)) for condition in needs)
    fault = f"holds only for {scope}" if scope else "has no real value there"
    return MechsymError(
        f"These values leave the regime of the formula for {text(result.label)}, which {fault}. "
        "Give them to the system with .given(...) and ask again, or use .at(t) or .limit(...)."
    )


def opened(result: Result, name: Symbol) -> Result:
    """With the named constants that depend on `name` written out."""
    dependent: dict[Symbol, Expr] = {}
    for constant, meaning in result.definitions:
        if constant != name and meaning.has(name, *dependent):
            dependent[constant] = meaning.xreplace(dependent)
    return substituted(result, dependent)


def concluded(result: Result, label: Expr, form: Expr, *words: str | Basic) -> Result:
    """A result that follows from another by one more step."""
    derivation = sequence(result.derivation, step(*words, show=[equation(label, form)]))
    definitions = needed_definitions(result.definitions, form, *result.conditions)
    return replace(result, label=label, form=form, definitions=definitions, derivation=derivation)


def differentiated(setup: Setup, result: Result, name: Symbol) -> Found:
    if result.formula.has(sympy.Float):
        raise MechsymError(
            f"{text(result.label)} was found as a number, so it has no formula to differentiate."
        )
    if any(isinstance(c, sympy.Eq) and inline(c, result.definitions).has(name) for c in result.conditions):
        raise MechsymError(
            f"The formula for {text(result.label)} holds at one value of {name} only, so it has no derivative by "
            f"{name}. Ask at a value beside it."
        )
    result, label = opened(result, name), result.label
    above, below = dimension_in(result, setup), dimension_in(Result(name, name, result.definitions), setup)
    rate = dot(label) if name == TIME and label.is_Symbol else sympy.Derivative(label, name, evaluate=False)
    form = shorten(result.form.replace(sympy.floor, _Whole).diff(name).replace(_Whole, sympy.floor))
    found = concluded(result, rate, form, "Differentiate with respect to ", name, ".")
    return setup, replace(found, dimension=above / below if above and below else None, meaning="")


class _Whole(sympy.Function):
    """A count of phases, which does not change within one."""

    def fdiff(self, argindex: int = 1) -> Expr:
        return sympy.S.Zero
