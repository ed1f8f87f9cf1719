"""What might be conserved. Nothing here is trusted: `conservation` tests each candidate along the motion."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

import sympy
from sympy import Add, Expr, S, Symbol

from mechsym.derive.algebra import ZERO, Workspace, factored, tidy, total
from mechsym.derive.potential import potential
from mechsym.derive.weights import Balance, balances
from mechsym.model.model import Model
from mechsym.notation.symbols import TIME

_MOST_FOR_QUADRATICS = 6


class Candidate(NamedTuple):
    key: str
    expr: Expr
    meaning: str
    reason: str


def candidates(model: Model) -> Iterator[Candidate]:
    """Likeliest first: of those that share a key, the first that is conserved is taken."""
    if model.lagrangian is not None and model.is_second_order:
        yield from _from_lagrangian(model, model.lagrangian)
    yield from _from_outputs(model)
    if model.is_second_order and model.lagrangian is None:
        for balance in balances(model):
            yield from _from_forces(model, balance)
    elif not model.positions:
        yield from _from_first_order(model)


def _from_lagrangian(model: Model, lagrangian: Expr) -> Iterator[Candidate]:
    space = Workspace({TIME, *model.state}, opened=model.speeds)
    partials, doubled = space.gradient(space.read(lagrangian)), {speed: speed for speed in model.speeds}
    integral = space.write(total([space.along(partials, doubled), -space.read(lagrangian)]))
    if sympy.Tuple(*model.mass[0]).has(*model.speeds):
        still, moving = integral.as_independent(*model.speeds, as_Add=True)
        integral = still + tidy(moving, model.state)
    # An applied force may have a potential of its own.
    at_rest = dict.fromkeys(model.speeds, S.Zero)
    applied = {
        q: force.xreplace(at_rest) for q, force in zip(model.positions, model.nonpotential, strict=False)
    }
    if any(force != 0 for force in applied.values()):
        integral += _potential_or_integral(applied) or S.Zero
    kinetic = next(
        (space.read(o.expr) for o in model.outputs.values() if o.meaning == "kinetic energy"), ZERO
    )
    reason = "The Lagrangian does not depend on time, and every force that does work has a potential"
    if total([space.along(space.gradient(kinetic), doubled), -2 * kinetic]) == ZERO:
        yield Candidate("energy", integral, "energy", f"{reason}.")
    else:
        differs = "Σ q' ∂L/∂q' - L is not T + U here, since T is not purely quadratic in the velocities."
        yield Candidate("jacobi", integral, "Jacobi integral", f"{reason}. {differs}")
    yield from _momenta(
        model.positions, [space.write(partials.get(speed, ZERO), True) for speed in model.speeds]
    )


def _from_outputs(model: Model) -> Iterator[Candidate]:
    for name, output in model.outputs.items():
        if output.meaning == "hamiltonian":
            yield Candidate("energy", output.expr, "energy", "The Hamiltonian does not depend on time.")
            yield from _momenta(model.positions, model.speeds)
        elif output.meaning == "energy" and model.lagrangian is None:
            yield Candidate("energy", output.expr, "energy", "Every force that does work has a potential.")
        elif "momentum" in output.meaning:
            yield Candidate(
                name.name, output.expr, output.meaning, "Nothing outside the system acts to change it."
            )


def _from_forces(model: Model, balance: Balance) -> Iterator[Candidate]:
    momenta = [_dot(row, model.speeds) for row in balance.mass]
    at_rest = dict.fromkeys(model.speeds, S.Zero)
    forces = {q: force.xreplace(at_rest) for q, force in zip(model.positions, balance.force, strict=True)}
    if (stored := _potential_or_integral(forces)) is not None:
        energy = tidy(_dot(momenta, model.speeds) / 2, model.state) + stored
        reason = "Multiply each equation by its velocity and add them. The sum is a time derivative."
        yield Candidate("energy", energy, "energy", reason)
    yield from _momenta(model.positions, momenta)


def _potential_or_integral(forces: Mapping[Symbol, Expr]) -> Expr | None:
    if any(force.has(TIME, sympy.nan, sympy.zoo) for force in forces.values()):
        return None
    found = potential(forces)
    if found is not None or len(forces) > 1:
        return found
    ((coordinate, force),) = forces.items()
    pieces = {term: potential({coordinate: term}) for term in Add.make_args(force)}
    rest, dummy = Add(*(term for term, piece in pieces.items() if piece is None)), sympy.Dummy("u", real=True)
    origin = S.One if rest.xreplace({coordinate: S.Zero}).has(sympy.nan, sympy.zoo) else S.Zero
    integral = sympy.Integral(-rest.xreplace({coordinate: dummy}), (dummy, origin, coordinate))
    return Add(*filter(None, pieces.values())) + integral


def _momenta(positions: Sequence[Symbol], momenta: Sequence[Expr]) -> Iterator[Candidate]:
    """Each coordinate's own momentum, the totals along an axis, and their moments about the axes."""
    momentum = dict(zip(positions, momenta, strict=True))
    for q, p in momentum.items():
        yield Candidate(
            f"p_{q.name}", p, f"momentum conjugate to {q.name}", f"No net force acts along {q.name}."
        )
    axes: dict[str, dict[str, Symbol]] = defaultdict(dict)
    for q in positions:
        axis, body = _axis_and_body(q.name)
        axes[axis][body] = q
    reason = "Moving all these coordinates together changes nothing: the forces between them cancel."
    for axis, members in axes.items():
        if len(members) > 1:
            key = f"p_{axis}" if axis not in map(str, positions) else f"P_{axis}"
            yield Candidate(
                key, Add(*map(momentum.get, members.values())), f"total momentum along {axis}", reason
            )
    if len(axes) > 1:
        yield Candidate("p_total", Add(*momenta), "total momentum", reason)
    planes = {"L_z": (axes["x"], axes["y"]), "L_x": (axes["y"], axes["z"]), "L_y": (axes["z"], axes["x"])}
    if len(positions) == 2:
        planes["L"] = {"": positions[0]}, {"": positions[1]}
    for key, (first, second) in planes.items():
        if first and first.keys() == second.keys():
            moment = Add(*(first[b] * momentum[second[b]] - second[b] * momentum[first[b]] for b in first))
            yield Candidate(
                key, moment, "angular momentum", "No net torque acts about this axis through the origin."
            )


def _axis_and_body(name: str) -> tuple[str, str]:
    """x2 is body 2's x, as are x_2 and 2_x for a body with a name; X is another body's x."""
    if suffixed := re.fullmatch(r"(.+)_([xyz])", name):
        return suffixed[2], suffixed[1]
    stem = re.split(r"[_\d]", name)[0]
    return stem.lower(), name.removeprefix(stem) + ("" if stem.islower() else "^")


def _from_first_order(model: Model) -> Iterator[Candidate]:
    variables = model.speeds
    for balance in balances(model):
        momenta = [_dot(row, variables) for row in balance.mass]
        reason = "Multiply each equation by its own variable and add them."
        yield Candidate("energy", _dot(momenta, variables) / 2, "energy", reason)
        if len(variables) == 3:
            reason = "Multiply each equation by its own momentum and add them."
            yield Candidate("L^2", _dot(momenta, momenta), "angular momentum squared", reason)
    for variable in variables:
        yield Candidate(variable.name, variable, variable.name, "Its rate of change is zero.")
    if len(variables) == 2 and (mass := sympy.Matrix(model.mass)).is_diagonal():
        first, second = (force / mass[index, index] for index, force in enumerate(model.force))
        if (stream := potential({variables[0]: second, variables[1]: -first})) is not None:
            signed = (
                -stream if all(term.could_extract_minus_sign() for term in Add.make_args(stream)) else stream
            )
            yield Candidate("energy", signed, "energy", "The two equations are Hamilton's for this function.")


def quadratic_invariants(model: Model) -> Iterator[Candidate]:
    """For small first-order systems: every polynomial of degree two or less that never changes."""
    mass = sympy.Matrix(model.mass)
    if model.positions or len(model.speeds) > _MOST_FOR_QUADRATICS or not mass.is_diagonal():
        return
    rates = {
        x: force / mass[i, i] for i, (x, force) in enumerate(zip(model.speeds, model.force, strict=True))
    }
    space = Workspace({TIME, *rates}, opened=None)
    for shapes in (list(rates), [*rates, *(a * b for a, b in combinations_with_replacement(rates, 2))]):
        changes = [space.table(space.along(space.gradient(space.read(shape)), rates)) for shape in shapes]
        terms = dict.fromkeys(term for change in changes for term in change)
        matrix = sympy.Matrix([[space.write(change.get(term, ZERO)) for change in changes] for term in terms])
        if basis := terms and matrix.to_DM().to_field().nullspace().to_Matrix().tolist():
            for number, weights in enumerate(basis, 1):
                expr = factored(sympy.numer(sympy.together(_dot(weights, shapes))), rates)
                invariant = expr.as_independent(*rates, as_Add=False)[1]
                yield Candidate(
                    f"I_{number}", invariant, "invariant", "This combination of the equations is zero."
                )
            return


def _dot(first: Sequence[Expr], second: Sequence[Expr]) -> Expr:
    return Add(*(a * b for a, b in zip(first, second, strict=True) if a is not S.Zero))
