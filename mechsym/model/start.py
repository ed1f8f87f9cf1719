"""The state at t = 0 and the constraints: the values that they fix, and the starts that break them."""

import math
from collections.abc import Iterator
from dataclasses import replace

import sympy
from sympy import Expr, Symbol

from mechsym.errors import MechsymError
from mechsym.model.model import Model
from mechsym.model.setup import Setup
from mechsym.notation.printing import number_text, text
from mechsym.notation.symbols import TIME

_CONSTRAINT_TOLERANCE = 1e-10


def _laws(model: Model) -> Iterator[Expr]:
    """What is zero in every state."""
    sizes = [sympy.Add(*(name**2 for name in group)) - 1 for group in model.unit_norms]
    positions = [constraint.expr for constraint in model.constraints]
    yield from dict.fromkeys([*sizes, *positions, *map(model.velocity_form, positions)])


def on_its_constraints(setup: Setup) -> Setup:
    """With the missing start values that the constraints fix. A start that breaks one is refused."""
    for law in _laws(setup.model):
        setup = _completed(setup, law) if setup.unstated else setup
        _require_kept(setup, law)
    return setup


def _completed(setup: Setup, law: Expr) -> Setup:
    at_start = law.xreplace({TIME: sympy.S.Zero, **setup.start})
    open_values: list[Symbol] = [v for v in setup.start.values() if v in setup.unstated and at_start.has(v)]
    for name in reversed(open_values):
        slope = at_start.diff(name)
        if not slope.free_symbols & setup.unstated and setup.sign(slope):
            fixed = {name: sympy.expand_mul(-at_start.xreplace({name: sympy.S.Zero}) / slope)}
            start = {variable: value.xreplace(fixed) for variable, value in setup.start.items()}
            return replace(setup, start=start, unstated=setup.unstated - {name})
    return setup


def _require_kept(setup: Setup, law: Expr) -> None:
    state = {name: setup.start[name].xreplace(setup.values) for name in law.free_symbols & setup.start.keys()}
    known = {**setup.values, TIME: sympy.S.Zero, **state}
    terms = [term.xreplace(known) for term in sympy.Add.make_args(law.expand(deep=False))]
    if not all(term.is_number and term.is_extended_real for term in terms):
        return
    residual = float(sympy.Add(*terms))
    if abs(residual) > _CONSTRAINT_TOLERANCE * math.fsum(abs(float(term)) for term in terms) + 1e-300:
        raise MechsymError(
            f"The start values break the constraint {text(law)} = 0, whose left side is "
            f"{number_text(residual)}. Start on it; a formula such as sqrt(3)/2 is exact where a decimal is not."
        )
