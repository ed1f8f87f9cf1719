"""Two ways from bodies to equations: the free-body argument, and L = T - U."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import sympy
from sympy import Eq, Expr
from sympy.core.function import AppliedUndef

from mechsym.derive.algebra import factored
from mechsym.derive.lagrange import Energies, lagrange_equations
from mechsym.derive.newton import working
from mechsym.derive.newton.mechanism import Mechanism
from mechsym.errors import MechsymError
from mechsym.model.building import split
from mechsym.model.model import Model
from mechsym.model.steps import sequence, step
from mechsym.notation.symbols import equation, symbol

MOST_SOLVED, LONGEST_SOLVED = 3, 40
"""Uncoupled equations, up to this many and this long, are also shown solved for their accelerations."""


def by_newton(mechanism: Mechanism) -> Model:
    world = mechanism.world
    laws = list(zip(mechanism.inertial, mechanism.applied, strict=True))
    mass, unforced = split(mechanism.inertial, list(world.speeds.values()))
    _require_inertia(mechanism, mass)
    force = tuple(applied + rest for applied, rest in zip(mechanism.applied, unforced, strict=True))
    equations = mechanism.with_reactions(equation(*law) for law in laws)
    derivation = sequence(
        *(
            step(work=partial(working.free_body_steps, free, world.dimensions))
            for free in mechanism.free_bodies
        ),
        *(tie.step for tie in mechanism.ties),
        working.conclusion(mechanism.free_bodies, equations, _solved(mechanism, mass, force)),
    )
    positions, rates = tuple(world.positions), tuple(world.positions.values())
    return Model(positions, tuple(world.speeds), rates, mass, force, equations, derivation)


def _require_inertia(mechanism: Mechanism, mass: Sequence[Sequence[Expr]]) -> None:
    for speed, row, reaction in zip(mechanism.world.speeds, mass, mechanism.reactions, strict=True):
        if all(entry == 0 for entry in row) and not (mechanism.ties and reaction != 0):
            raise MechsymError(
                f"No mass moves when {speed} changes, so nothing decides it. "
                "Check the masses, inertias and positions."
            )


def _solved(mechanism: Mechanism, mass: Sequence[Sequence[Expr]], force: Sequence[Expr]) -> list[Eq]:
    accelerations = list(mechanism.world.speeds.values())
    uncoupled = all((entry != 0) == (i == j) for i, row in enumerate(mass) for j, entry in enumerate(row))
    if (
        len(mass) > MOST_SOLVED
        or not uncoupled
        or mechanism.ties
        or mechanism.walls
        or sympy.count_ops(force) > LONGEST_SOLVED
    ):
        return []
    totals = (applied + reaction for applied, reaction in zip(force, mechanism.reactions, strict=True))
    shares = (
        sympy.Add(*(term / mass[i][i] for term in sympy.Add.make_args(f))) for i, f in enumerate(totals)
    )
    return [equation(*pair) for pair in zip(accelerations, shares, strict=True)]


def by_lagrange(mechanism: Mechanism) -> Model:
    if mechanism.why_no_lagrangian:
        raise MechsymError(
            f'Lagrange\'s route does not apply: {mechanism.why_no_lagrangian}. Use route = "newton".'
        )
    world = mechanism.world
    forces = {
        q: force for q, force in zip(world.positions, mechanism.nonpotential, strict=True) if force != 0
    }
    preamble = []
    for free in mechanism.free_bodies:
        speed = equation(symbol("v") ** 2, free.speed_squared)
        preamble += [
            working.placement(free, world.dimensions),
            step("Differentiate the position, and square it, for the speed.", show=[speed]),
        ]
    energies = Energies(tuple(world.positions), mechanism.kinetic, mechanism.potential, forces=forces)
    reactions = dict(zip(world.positions, mechanism.reactions, strict=True))
    model = lagrange_equations(replace(energies, reactions=reactions), preamble)
    equations = mechanism.with_reactions(model.equations)
    if equations == model.equations:
        return model
    added = step("Together, the equations of motion are", show=equations)
    return replace(model, equations=equations, derivation=sequence(model.derivation, added))


def by_both(mechanism: Mechanism) -> Model:
    """Newton's model, with Lagrange's working as well, once they are seen to agree."""
    newton, lagrange = by_newton(mechanism), by_lagrange(mechanism)
    for ours, theirs in zip(_entries(newton), _entries(lagrange), strict=True):
        if not _same(ours, theirs):
            raise MechsymError(
                f"The two routes disagree, which is a fault in mechsym: {ours} against {theirs}."
            )
    derivation = sequence(
        step("From the forces:", work=[newton.derivation]),
        step("From the energies:", work=[lagrange.derivation]),
        step("The two routes give the same equations, term by term."),
    )
    return replace(newton, derivation=derivation)


def _entries(model: Model) -> list[Expr]:
    return [*model.force, *(entry for row in model.mass for entry in row)]


def _same(first: Expr, second: Expr) -> bool:
    """Equal when tidied, or else at an arbitrary point."""
    difference = factored(first - second)
    if difference == 0:
        return True
    unknowns = sorted(difference.atoms(AppliedUndef), key=str) + sorted(difference.free_symbols, key=str)
    point = {
        unknown: sympy.Float(0.5 + 0.618034 * number % 1, 40) for number, unknown in enumerate(unknowns, 1)
    }
    return bool(abs(difference.xreplace(point).evalf(30)) < 1e-20)


ROUTES: dict[str, Callable[[Mechanism], Model]] = {
    "newton": by_newton,
    "lagrange": by_lagrange,
    "both": by_both,
}
