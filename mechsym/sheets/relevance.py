"""The steps that a part needs. The solver finds the whole motion, but a question is about some of it."""

from collections.abc import Iterator
from functools import lru_cache

from sympy import Basic, Eq, Symbol

from mechsym.model.model import Model
from mechsym.model.steps import Step
from mechsym.notation.symbols import TIME
from mechsym.sheets.posed import Posed


@lru_cache(256)
def steps_of(posed: Posed) -> list[Step]:
    """From the principle to the first step that states the result, each step once."""
    whole = [*posed.setup.model.derivation, *reversed(list(_needed_backwards(posed)))]
    steps = list({(step.words, step.formulas): step for step in whole}.values())
    if posed.is_equations or not posed.inputs:
        return steps
    stating = (place for place, step in enumerate(steps, 1) if posed.statements[0] in step.formulas)
    return steps[: next(stating, None)]


def symbols_in(step: Step) -> set[Symbol]:
    formulas = (part for part in (*step.words, *step.formulas) if isinstance(part, Basic))
    return {name for formula in formulas for name in formula.free_symbols}


def _needed_backwards(posed: Posed) -> Iterator[Step]:
    """Without the steps that only find variables on which the result does not depend."""
    model, result = posed.setup.model, posed.result
    steps = list(result.derivation)[::-1]
    asked = posed.part.question
    is_in_time = posed.is_plain and result.label in model.state and not (asked.when or asked.against)
    subjects = result.measures or [result.label] * is_in_time
    if not subjects or model.reactions or not model.is_smooth:
        yield from steps
        return
    needed = _with_causes(model, {name for part in subjects for name in part.free_symbols})
    needed |= {TIME, result.label, *result.form.free_symbols, *(posed.setup.symbols - model.variables)}
    spare = set(model.variables)
    for step in steps:
        if step.formulas and all(
            isinstance(line, Eq) and line.lhs in spare - needed for line in step.formulas
        ):
            spare |= symbols_in(step)
        else:
            needed |= symbols_in(step)
            yield step


def _with_causes(model: Model, names: set[Symbol]) -> set[Symbol]:
    """These variables, and all that their rates of change depend on."""
    causes = {name: rate.free_symbols for name, rate in zip(model.positions, model.rates, strict=True)}
    for speed, acceleration, row, force in zip(
        model.speeds, model.accelerations, model.mass, model.force, strict=True
    ):
        coupled = {other for other, mass in zip(model.accelerations, row, strict=True) if mass != 0}
        causes[speed] = {acceleration}
        causes[acceleration] = coupled.union(force.free_symbols, *(mass.free_symbols for mass in row))
    while new := {cause for name in names for cause in causes.get(name, ())} - names:
        names = names | new
    return names
