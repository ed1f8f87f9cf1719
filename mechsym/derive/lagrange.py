"""Lagrange's equations: d/dt ∂L/∂q' - ∂L/∂q = Q - ∂D/∂q' + Σ λ ∂f/∂q."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import sympy
from sympy import Eq, Expr, S, Symbol

from mechsym.derive.algebra import ZERO, Polynomial, Workspace, factored, tidy, total
from mechsym.derive.terms import product_of, sum_of_distinct
from mechsym.errors import MechsymError, suggestion
from mechsym.model.model import Constraint, Model, Output, subexpressions
from mechsym.model.steps import Step, sequence, step
from mechsym.model.traversal import rewritten
from mechsym.notation.parse import SCALARS, Reader
from mechsym.notation.parse import name as name_of
from mechsym.notation.printing import text
from mechsym.notation.symbols import TIME, dot, equation, fresh, order


@dataclass(frozen=True)
class Energies:
    """A system in generalised coordinates. With no `potential`, `kinetic` is the whole Lagrangian."""

    coordinates: tuple[Symbol, ...]
    kinetic: Expr
    potential: Expr | None
    dissipation: Expr = S.Zero
    forces: Mapping[Symbol, Expr] = field(default_factory=dict)
    constraints: tuple[Eq, ...] = ()
    reactions: Mapping[Symbol, Expr] = field(default_factory=dict)
    """Forces of links and contacts that the caller puts into the model. They appear only in the working."""


def lagrange_model(
    T: object = None,
    U: object = None,
    L: object = None,
    dissipation: object = None,
    forces: Mapping[Any, object] | None = None,
    constraints: Iterable[object] | None = None,
    coords: Iterable[object] | None = None,
) -> Model:
    """The model of energies as the user wrote them."""
    if (T is None) == (L is None) or (L is not None and U is not None):
        raise MechsymError("Give either the energies, T= with U=, or the Lagrangian L= alone.")
    if not isinstance(forces or {}, Mapping):
        raise MechsymError(
            f"""forces maps coordinates to forces, such as {{"x": "F"}}, not {forces!r:.80}."""
        )
    forces, ties = forces or {}, _listed(constraints)
    named = tuple(map(name_of, _listed(coords)))
    sources = (L if T is None else T, 0 if U is None else U, 0 if dissipation is None else dissipation)
    reader = Reader(*sources, *forces.values(), *ties, known=[dot(q).name for q in named])
    driven = (
        _prescribed([*sources, *forces.values(), *ties], set(reader.coordinates) - set(named))
        if named
        else {}
    )
    kinetic, potential, resistance = map(reader.formula, sources)
    energies = Energies(
        coordinates=named or tuple(reader.coordinates),
        kinetic=kinetic,
        potential=None if T is None else potential,
        dissipation=resistance,
        forces={name_of(key): reader.formula(force) for key, force in forces.items()},
        constraints=tuple(map(reader.equation, ties)),
    )
    energies = rewritten(energies, lambda formula: formula.xreplace(driven)) if driven else energies
    _require_well_formed(energies, reader, driven)
    return replace(lagrange_equations(energies), caller_symbols=reader.caller_symbols)


def _prescribed(sources: Sequence[object], others: Iterable[Symbol]) -> dict[Symbol, Expr]:
    """X'(t), where X is not among the stated coordinates, is the rate of a given function of time."""
    typed = " ".join(source for source in sources if isinstance(source, str))
    functions = {name: SCALARS.of_time(name.name) for name in others if f"{name}'(t)" in typed}
    return functions | {dot(name): function.diff(TIME) for name, function in functions.items()}


def _listed(items: Any) -> list[object]:
    """One formula stands for a list of one."""
    if items is None:
        return []
    return (
        list(items)
        if isinstance(items, Iterable | sympy.MatrixBase) and not isinstance(items, str)
        else [items]
    )


def _require_well_formed(energies: Energies, reader: Reader, driven: Mapping[Symbol, Expr]) -> None:
    names = [coordinate.name for coordinate in energies.coordinates]
    if not names:
        raise MechsymError("The energies hold no velocity. Mark one with a prime, as in T = m x'^2/2.")
    if len(set(names)) < len(names) or any(map(order, energies.coordinates)) or TIME.name in names:
        raise MechsymError(
            f"Coordinates are distinct names other than t, without primes, not {', '.join(names)}."
        )
    for stray in (*reader.coordinates, *energies.forces):
        if stray.name not in names and stray not in driven:
            raise MechsymError(f"{stray} is not one of the coordinates. {suggestion(stray.name, names)}")
    for written in reader.names:
        if written.endswith("''"):
            raise MechsymError(
                f"Energies, forces and constraints may hold positions and velocities, but not {written}. "
                "For an equation of motion, use ms.equations."
            )
    variables = {*energies.coordinates, *map(dot, energies.coordinates)}
    for constraint in energies.constraints:
        if not (constraint.lhs - constraint.rhs).free_symbols & variables:
            raise MechsymError(
                f"The constraint {text(constraint)} holds none of the coordinates {', '.join(names)}."
            )


def lagrange_equations(energies: Energies, preamble: Sequence[Step] = ()) -> Model:
    """The model of a system. T and U need not be expanded; `preamble` says where they came from."""
    system = _Lagrangian(energies)
    coordinates, speeds = energies.coordinates, system.speeds
    mass = system.mass_matrix()
    _require_inertia(system, mass)
    equations, force = [], []
    for coordinate, row in zip(coordinates, mass, strict=True):
        rest = system.without_accelerations(coordinate)
        inertia = [
            product_of(entry, dot(speed)) for entry, speed in zip(row, speeds, strict=True) if entry != 0
        ]
        applied = system.nonpotential[coordinate]
        left = sum_of_distinct([*inertia, system.space.write(rest)])
        equations.append(equation(left, applied + system.constraint_forces.get(coordinate, S.Zero)))
        unforced = system.space.write(total([-rest]))
        force.append(unforced + applied if applied != 0 else unforced)
    lagrangian = system.space.write(system.lagrangian)
    return Model(
        positions=coordinates,
        speeds=speeds,
        rates=speeds,
        mass=mass,
        force=tuple(force),
        equations=(*equations, *energies.constraints),
        derivation=sequence(*preamble, step(work=partial(_working, energies, tuple(equations)))),
        constraints=system.constraints,
        outputs=system.outputs(lagrangian),
        lagrangian=lagrangian,
        nonpotential=tuple(system.nonpotential.values()),
    )


class _Lagrangian:
    """L and its derivatives. The model and the working that is shown are both read from here."""

    def __init__(self, energies: Energies) -> None:
        self.energies = energies
        self.speeds = tuple(map(dot, energies.coordinates))
        self.variables = {TIME, *energies.coordinates, *self.speeds}
        self.rates = {TIME: S.One, **dict(zip(energies.coordinates, self.speeds, strict=True))}
        self.kinetic = tidy(energies.kinetic, self.variables)
        self.potential = tidy(energies.potential or S.Zero, self.variables)
        self.space = space = Workspace(self.variables, opened=self.speeds)
        self.lagrangian = total([space.read(self.kinetic), -space.read(self.potential)])
        self.partials = space.gradient(self.lagrangian)
        self.momentum_partials = {q: space.gradient(self.partial(dot(q))) for q in energies.coordinates}
        self.drag = self._partials_of(energies.dissipation)
        self.nonpotential = {
            q: energies.forces.get(q, S.Zero) - self.drag.get(dot(q), S.Zero) for q in energies.coordinates
        }
        formulas = (
            self.kinetic,
            self.potential,
            energies.dissipation,
            *energies.forces.values(),
            *energies.reactions.values(),
        )
        self._taken = self.variables | {
            p for p in subexpressions(*formulas, *energies.constraints) if p.is_Symbol
        }
        self.constraints = self._constraints()
        self.constraint_forces = self._constraint_forces()
        self.names = {letter: self._name(letter, f"{letter}_sys") for letter in "TULED"}

    def partial(self, variable: Symbol) -> Polynomial:
        return self.partials.get(variable, ZERO)

    def mass_matrix(self) -> tuple[tuple[Expr, ...], ...]:
        rows: list[tuple[Expr, ...]] = []
        for i, partials in enumerate(self.momentum_partials.values()):
            upper = (self._inertia(partials[v]) if v in partials else S.Zero for v in self.speeds[i:])
            rows.append((*(row[i] for row in rows), *upper))
        return tuple(rows)

    def without_accelerations(self, coordinate: Symbol) -> Polynomial:
        """The terms of d/dt ∂L/∂q' - ∂L/∂q that hold no acceleration."""
        return total(
            [self.space.along(self.momentum_partials[coordinate], self.rates), -self.partial(coordinate)]
        )

    def outputs(self, lagrangian: Expr) -> dict[Symbol, Output]:
        space, names = self.space, self.names
        outputs = {names["L"]: Output(lagrangian, "lagrangian")}
        if self.energies.potential is None:
            action = space.along(self.partials, {speed: speed for speed in self.speeds})
            outputs[names["E"]] = Output(space.write(total([action, -self.lagrangian])), "energy")
        else:
            outputs[names["T"]] = Output(self.kinetic, "kinetic energy")
            outputs[names["U"]] = Output(self.potential, "potential energy")
            energy = total([space.read(self.kinetic), space.read(self.potential)])
            outputs[names["E"]] = Output(space.write(energy), "energy")
        for coordinate, force in self.constraint_forces.items():
            why = step(
                "Each constraint pushes along its gradient, so their force towards increasing ",
                coordinate,
                " is",
                show=[equation(name := self._name(f"Q_{coordinate.name}", f"Qc_{coordinate.name}"), force)],
            )
            outputs[name] = Output(force, f"constraint force on {coordinate.name}", derivation=why)
        return outputs

    def _inertia(self, entry: Polynomial) -> Expr:
        written = self.space.write(entry, factored=True)
        is_fraction = self.space.has_brackets and any(p.exp.is_negative for p in written.atoms(sympy.Pow))
        return factored(written, self.variables) if is_fraction else written

    def _name(self, *preferred: str) -> Symbol:
        name = fresh(preferred, self._taken)
        self._taken.add(name)
        return name

    def _partials_of(self, expr: Expr) -> dict[Symbol, Expr]:
        """Brackets stay shut here: a damper's force is c (x_1' - x_2')."""
        space = Workspace(self.variables)
        return {name: space.write(part) for name, part in space.gradient(space.read(expr)).items()}

    def _constraints(self) -> tuple[Constraint, ...]:
        written = self.energies.constraints
        names = ["lambda"] if len(written) == 1 else [f"lambda_{i + 1}" for i in range(len(written))]
        return tuple(
            Constraint(c.lhs - c.rhs, self._name(name)) for c, name in zip(written, names, strict=True)
        )

    def _constraint_forces(self) -> dict[Symbol, Expr]:
        terms: dict[Symbol, list[Expr]] = {q: [] for q in self.energies.coordinates}
        for constraint in self.constraints:
            partials = self._partials_of(constraint.expr)
            on_speeds = any(map(order, partials))
            for coordinate, pushes in terms.items():
                if (slope := partials.get(dot(coordinate) if on_speeds else coordinate, S.Zero)) != 0:
                    pushes.append(constraint.multiplier * slope)
        return {coordinate: sympy.Add(*pushes) for coordinate, pushes in terms.items() if pushes}


def _require_inertia(system: _Lagrangian, mass: Sequence[Sequence[Expr]]) -> None:
    for coordinate, row in zip(system.energies.coordinates, mass, strict=True):
        if coordinate not in system.constraint_forces and all(entry == 0 for entry in row):
            raise MechsymError(
                f"{coordinate} has no inertia: the energies hold no {dot(coordinate)}^2, "
                "and no constraint ties it to the others. Give it a kinetic energy or a constraint, "
                "or state its equation with ms.equations."
            )


def partial_derivative(name: Symbol, variable: Symbol) -> Expr:
    """∂name/∂variable, to be shown and never worked out."""
    return sympy.Derivative(name, variable, evaluate=False)


def _working(energies: Energies, equations: Sequence[Eq]) -> Iterator[Step]:
    system = _Lagrangian(energies)
    names, lagrangian = system.names, system.space.write(system.lagrangian)
    if energies.potential is None:
        yield step("The Lagrangian is", show=[equation(names["L"], lagrangian)])
    else:
        kinetic, potential = (factored(e, system.variables) for e in (system.kinetic, system.potential))
        shown = [equation(names["T"], kinetic), equation(names["U"], potential)]
        yield step("The kinetic and potential energies are", show=shown)
        yield step("The Lagrangian is their difference.", show=[equation(names["L"], lagrangian)])
    if system.drag:
        yield step("Rayleigh's dissipation function is", show=[equation(names["D"], energies.dissipation)])
    for constraint in system.constraints:
        words = ("This constraint acts along its gradient, with the multiplier ", constraint.multiplier, ".")
        yield step(*words, show=[equation(constraint.expr, S.Zero)])
    for coordinate, result in zip(energies.coordinates, equations, strict=True):
        yield step("For the coordinate ", coordinate, ":", work=_coordinate_steps(system, coordinate, result))


def _coordinate_steps(system: _Lagrangian, coordinate: Symbol, result: Eq) -> Iterator[Step]:
    space, speed, lagrangian = system.space, dot(coordinate), system.names["L"]
    momentum = partial_derivative(lagrangian, speed)
    change = partial_derivative(momentum, TIME)
    rate = space.along(
        system.momentum_partials[coordinate], system.rates | {v: dot(v) for v in system.speeds}
    )
    force, by_position = space.write(system.partial(coordinate)), partial_derivative(lagrangian, coordinate)
    yield step(
        "Differentiate by ",
        speed,
        " for the momentum.",
        show=[equation(momentum, space.write(system.partial(speed)))],
    )
    yield step("Take its rate of change, by the chain rule.", show=[equation(change, space.write(rate))])
    cyclic = " It is absent, so the coordinate is cyclic." if force == 0 else ""
    yield step(
        "Differentiate the Lagrangian by ", coordinate, "." + cyclic, show=[equation(by_position, force)]
    )
    sources = []
    if speed in system.drag:
        drag = equation(-partial_derivative(system.names["D"], speed), -system.drag[speed])
        yield step("The dissipation function gives the resisting force.", show=[drag])
        sources.append("the resisting force")
    if coordinate in system.energies.forces:
        sources.append("the applied force")
    if coordinate in system.constraint_forces:
        sources.append("the force of constraint")
    if (reaction := system.energies.reactions.get(coordinate, 0)) != 0:
        sources.append("the force of the links and contacts")
        result = equation(result.lhs, result.rhs + reaction)
    difference = " and ".join(sources) or "zero"
    yield step("Lagrange's equation sets ", change - by_position, f" equal to {difference}.", show=[result])
