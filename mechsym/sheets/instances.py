"""A part with the values of one form: its formula again, for as long as that holds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import sympy
from sympy import Expr
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError
from mechsym.model.setup import Setup
from mechsym.model.steps import Step, sequence
from mechsym.notation import parse
from mechsym.notation.symbols import equation
from mechsym.sheets.batch import Batch, Row
from mechsym.sheets.posed import Posed, pose
from mechsym.sheets.variants import Draw
from mechsym.solve.stepped import by_stepper, simulated


class OutOfRegime(MechsymError):
    """These values would make it another problem."""


@dataclass(frozen=True)
class Instance:
    posed: Posed
    row: Row
    value: float
    """nan unless the answer is a number."""

    @property
    def setup(self) -> Setup:
        return self.row.setup

    def number(self, formula: Expr) -> float | None:
        return self.row.value(formula, self.posed.result.definitions)


def batches(parts: Sequence[Posed], base: Setup, draws: Sequence[Draw]) -> list[Batch]:
    """One for each part, without the values that it fixes for itself. Parts on one setup share theirs."""
    made: dict[Setup, Batch] = {}
    for posed in (posed for posed in parts if posed.setup not in made):
        restarted = {base.start.get(parse.name(name)) for name in posed.part.question.starting}
        fixed = posed.own | (base.labels & restarted)
        made[posed.setup] = Batch(
            posed.setup, [{n: v for n, v in draw.items() if n not in fixed} for draw in draws]
        )
    return [made[posed.setup] for posed in parts]


def instance(posed: Posed, row: Row, base: Setup) -> Instance:
    """Raises OutOfRegime unless the derivation holds with the row's values."""
    draw = row.batch.draws[row.index]
    if draw and posed.is_tied and not _stepper_can_vouch(posed):
        posed = _found_again(posed, row.setup, base.with_values(draw))
        row = Row.of(posed.setup)
    elif draw:
        definitions = posed.result.definitions
        if any(row.holds(condition, definitions) is False for condition in _regime(posed)):
            raise OutOfRegime(f"The formula for {posed.part.question.find} stops holding.")
    value = row.value(posed.result.form, posed.result.definitions) if posed.is_number else math.nan
    if value is None:
        raise OutOfRegime(f"{posed.part.question.find} has no real value.")
    return Instance(posed, row, value)


@lru_cache(256)
def _regime(posed: Posed) -> list[Boolean]:
    """Without the conditions that only tie a result to its values: the check of each form stands in for those."""
    values = posed.setup.values
    conditions = posed.result.conditions
    return [
        c
        for c in conditions
        if not (posed.is_tied and isinstance(c, sympy.Eq) and values.get(c.lhs) == c.rhs)
    ]


@lru_cache(256)
def _floats(posed: Posed) -> set[Expr]:
    shown = (part for step in posed.result.derivation for part in (*step.words, *step.formulas))
    return posed.result.formula.atoms(sympy.Float).union(
        *(p.atoms(sympy.Float) for p in shown if not isinstance(p, str))
    )


def _stepper_can_vouch(posed: Posed) -> bool:
    return posed.is_plain and posed.is_number and posed.result.measures is not None and not _floats(posed)


def _found_again(posed: Posed, setup: Setup, base: Setup) -> Posed:
    """A number that came from the stepper alone is stepped for again. Anything else is asked afresh."""
    result = posed.result
    try:
        if not (posed.is_plain and result.measures and _floats(posed) == {result.form}):
            return pose(posed.part, base)
        number = by_stepper(setup, result.label, partial(simulated, setup, *result.measures)).form
    except MechsymError as error:
        raise OutOfRegime(str(error)) from None
    steps = [
        Step(
            step.words,
            tuple(
                equation(result.label, number) if formula.has(result.form) else formula
                for formula in step.formulas
            ),
        )
        for step in result.derivation
    ]
    return Posed(posed.part, setup, replace(result, form=number, derivation=sequence(*steps)))
