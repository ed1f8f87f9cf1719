"""The equations of small motions about an equilibrium."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Matrix, S, Symbol

from mechsym.derive.algebra import tidy
from mechsym.derive.equilibria import Equilibrium, net_forces, with_signs
from mechsym.derive.sampling import jacobian
from mechsym.errors import MechsymError
from mechsym.model.model import Constraint, Model
from mechsym.model.setup import Setup
from mechsym.model.steps import Step, sequence, step
from mechsym.notation.printing import text
from mechsym.notation.symbols import TIME, dot, equation

_UNDEFINED = (S.NaN, S.ComplexInfinity, S.Infinity, sympy.DiracDelta)


@dataclass(frozen=True)
class Linear:
    """For small changes x of the state: q' = R x, M u' = F x + D λ, and G x = 0."""

    equilibrium: Equilibrium
    rates: Matrix
    mass: Matrix
    force: Matrix
    directions: Matrix
    ties: Matrix
    """G: a row for each constraint, then for each unit norm."""


def linearise(setup: Setup, equilibrium: Equilibrium) -> Linear:
    model, state = equilibrium.model, equilibrium.model.state
    moving = [
        q
        for q, rate in zip(model.positions, model.rates, strict=True)
        if rate.xreplace(equilibrium.values) != 0
    ]
    # In steady motion these coordinates run on, so nothing may depend on where they happen to be.
    drifting = moving if model.is_second_order else []
    signed, back = with_signs(setup)
    place = signed | {
        x: value.xreplace(signed) for x, value in equilibrium.values.items() if x not in drifting
    }
    zeros = {name: value for name, value in setup.values.items() if value == 0}

    def steady(entry: Expr) -> Expr:
        value = entry.xreplace(place).xreplace(back)
        value = value.xreplace(zeros) if value.has(TIME) else value
        if value.has(TIME, *drifting):
            raise MechsymError(
                f"There are no fixed modes here: the coefficient {text(value)} keeps changing."
            )
        return tidy(sympy.expand_trig(value) if value.has(sympy.asin, sympy.acos, sympy.atan) else value)

    def slopes(formulas: Sequence[Expr]) -> Matrix:
        rows = zip(formulas, jacobian(formulas, state), strict=True)
        entries = [
            steady(_defined(f, x, slope, place))
            for f, row in rows
            for x, slope in zip(state, row, strict=True)
        ]
        return Matrix(len(formulas), len(state), entries)

    ways = [c.direction or model.gradient(c.expr) for c in model.constraints]
    norms = [sympy.Add(*(part**2 for part in parts)) for parts in model.unit_norms]
    return Linear(
        equilibrium,
        rates=slopes(model.rates),
        mass=Matrix(model.mass).applyfunc(steady),
        force=slopes(net_forces(model)),
        directions=Matrix(len(ways), len(model.speeds), [steady(part) for way in ways for part in way]).T,
        ties=slopes([*(constraint.expr for constraint in model.constraints), *norms]),
    )


def _defined(formula: Expr, variable: Symbol, slope: Expr, place: Mapping[Symbol, Expr]) -> Expr:
    """The slope at the place. That of drag, v_x √(v_x² + v_y²), is 0/0 at rest until v_y is put in."""
    if not (value := slope.xreplace(place)).has(*_UNDEFINED):
        return value
    others = {name: number for name, number in place.items() if name != variable}
    value = formula.xreplace(others).diff(variable).xreplace(place)
    if value.has(*_UNDEFINED):
        raise MechsymError(
            f"The force {text(formula)} jumps or is infinitely steep in {text(variable)} here, "
            "so small motions about it are not linear."
        )
    return value


def linear_model(linear: Linear) -> Model:
    """The linear system in the original coordinates, so that start values keep their meaning."""
    model, place = linear.equilibrium.model, linear.equilibrium.values
    shifts = Matrix([name - (0 if place[name] == name else place[name]) for name in model.state])
    multipliers = Matrix(
        len(model.constraints), 1, [constraint.multiplier for constraint in model.constraints]
    )
    force = linear.force * shifts - linear.directions * multipliers.xreplace(place)
    steady = Matrix(len(model.rates), 1, model.rates).xreplace(place)
    rates = model.rates if model.is_second_order else tuple(steady + linear.rates * shifts)
    ties = zip(model.constraints, linear.ties * shifts, linear.directions.T.tolist(), strict=False)
    constraints = tuple(Constraint(tie, old.multiplier, tuple(way)) for old, tie, way in ties)
    laws = zip(
        linear.mass * Matrix(model.accelerations) - force, linear.directions * multipliers, strict=True
    )
    equations = (
        *(equation(dot(q), rate) for q, rate in zip(model.positions, rates, strict=True) if rate != dot(q)),
        *(equation(left, right) for left, right in laws),
        *(equation(constraint.expr, S.Zero) for constraint in constraints),
    )
    return replace(
        model,
        rates=rates,
        mass=tuple(map(tuple, linear.mass.tolist())),
        force=tuple(force),
        equations=equations,
        derivation=sequence(model.derivation, linearising_step(linear.equilibrium, equations)),
        constraints=constraints,
        unit_norms=(),
        outputs={},
        lagrangian=None,
        nonpotential=(),
    )


def linearising_step(equilibrium: Equilibrium, equations: Sequence[sympy.Eq]) -> Step:
    values = equilibrium.values
    named = equilibrium.model.positions or equilibrium.model.speeds
    shown = [equation(name, rounded(values[name])) for name in named if values[name] != name]
    return sequence(
        step("The forces balance at", show=shown),
        step("Expand about this point and keep the terms of first order.", show=map(rounded, equations)),
    )


def rounded(formula: sympy.Basic) -> sympy.Basic:
    """Numbers from a search, cut down to the digits of a float."""
    short = {number: sympy.Float(number, 16) for number in formula.atoms(sympy.Float)}
    return equation(*map(rounded, formula.args)) if formula.is_Equality else formula.xreplace(short)
