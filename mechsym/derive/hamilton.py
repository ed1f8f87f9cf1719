"""Hamilton's equations, q' = ∂H/∂p and p' = -∂H/∂q, and the Legendre transform that leads to them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy
from sympy import Expr, Matrix, S, Symbol

from mechsym.derive.algebra import ZERO, Workspace, factored, size, tidy, total
from mechsym.derive.lagrange import partial_derivative
from mechsym.errors import MechsymError
from mechsym.model.model import Model, Output
from mechsym.model.steps import Step, sequence, step
from mechsym.notation.parse import Reader, name
from mechsym.notation.symbols import TIME, dot, equation, fresh, order, symbol

MOST_COUPLED = 4
"""The inverse of a larger block of the mass matrix fills pages."""


def hamilton_model(H: object, coords: Mapping[Any, Any]) -> Model:
    """The model of a Hamiltonian as the user wrote it; `coords` maps each coordinate to its momentum."""
    if not isinstance(coords, Mapping) or not coords:
        raise MechsymError(
            f"""coords maps coordinates to momenta, such as {{"q": "p"}}, not {coords!r:.80}."""
        )
    pairs = {name(coordinate): name(momentum) for coordinate, momentum in coords.items()}
    state = [*pairs, *pairs.values()]
    if len(set(state) - {TIME}) < 2 * len(coords) or any(map(order, state)):
        listed = ", ".join(map(str, state))
        raise MechsymError(
            f"Coordinates and momenta are distinct names other than t, without primes, not {listed}."
        )
    reader = Reader(H, known=[dot(variable).name for variable in state])
    hamiltonian = reader.formula(H)
    present = hamiltonian.free_symbols
    if primed := sorted(variable.name for variable in present if order(variable)):
        raise MechsymError(
            f"A Hamiltonian holds momenta, not {primed[0]}. For energies in velocities, use ms.lagrange."
        )
    if not present & set(pairs.values()):
        raise MechsymError(
            f"The Hamiltonian holds none of the momenta {', '.join(map(str, pairs.values()))}."
        )
    return replace(canonical_equations(hamiltonian, pairs), caller_symbols=reader.caller_symbols)


def canonical_equations(
    hamiltonian: Expr,
    pairs: Mapping[Symbol, Symbol],
    forces: Sequence[Expr] = (),
    preamble: Sequence[Step] = (),
) -> Model:
    """`forces` are the generalised forces that have no place in H, one for each coordinate."""
    variables = {TIME, *pairs, *pairs.values()}
    label = fresh(["H", "H_sys"], variables | hamiltonian.free_symbols)
    space = Workspace(variables)
    partials = dict.fromkeys(variables, ZERO) | space.gradient(space.read(hamiltonian))
    steps = [*preamble, step("The Hamiltonian is", show=[equation(label, hamiltonian)])]
    rates, changes = [], []
    for (q, p), force in zip(pairs.items(), forces or [S.Zero] * len(pairs), strict=True):
        rates.append(tidy(space.write(partials[p]), variables))
        changes.append(tidy(space.write(total([-partials[q]])), variables) + force)
        laws = (
            equation(dot(q), partial_derivative(label, p)),
            equation(dot(p), force - partial_derivative(label, q)),
        )
        shown = [equation(dot(q), rates[-1]), equation(dot(p), changes[-1])]
        steps.append(step("Hamilton's equations ", laws[0], " and ", laws[1], " give", show=shown))
    return Model(
        positions=tuple(pairs),
        speeds=tuple(pairs.values()),
        rates=tuple(rates),
        mass=tuple(tuple(S.One if p == other else S.Zero for other in pairs) for p in pairs),
        force=tuple(changes),
        equations=tuple(formula for part in steps[-len(pairs) :] for formula in part.formulas),
        derivation=sequence(*steps),
        outputs={label: Output(hamiltonian, "hamiltonian")},
    )


def conjugate_momenta(model: Model) -> dict[Symbol, Expr]:
    """A name for each coordinate's momentum, with ∂L/∂q'."""
    if model.lagrangian is None or not model.is_second_order:
        raise MechsymError("The Legendre transform needs a Lagrangian. State the system with ms.lagrange.")
    space = Workspace({TIME, *model.state}, opened=model.speeds)
    partials = space.gradient(space.read(model.lagrangian))
    taken = {*model.state, *model.parameters}
    return {
        fresh(f"p_{q.name.replace('_', '')}", taken): space.write(partials.get(speed, ZERO))
        for q, speed in zip(model.positions, model.speeds, strict=True)
    }


def legendre(model: Model) -> Model:
    """The same system in coordinates and momenta, with H = Σ p q' - L."""
    definitions = conjugate_momenta(model)
    if model.reactions or model.resets:
        raise MechsymError(
            "The Legendre transform needs independent coordinates, with no constraints, walls or friction. "
            "Choose coordinates in which the constraints hold by themselves."
        )
    momenta, variables = list(definitions), {TIME, *model.state, *definitions}
    velocities, hamiltonian = _transformed(model, definitions)
    solved = {speed: tidy(value, variables) for speed, value in zip(model.speeds, velocities, strict=True)}
    action = sympy.Add(*(p * speed for p, speed in zip(momenta, model.speeds, strict=True)))
    preamble = [
        step(
            "The Lagrangian is",
            show=[equation(label := fresh(["L", "L_sys"], model.parameters), model.lagrangian)],
        ),
        step(
            "Differentiate by each velocity for its momentum.",
            show=[equation(*d) for d in definitions.items()],
        ),
        step("Solve for the velocities.", show=[equation(*pair) for pair in solved.items()]),
        step("Put these into ", action - label, ", which is the Legendre transform."),
    ]
    forces = [tidy(force.xreplace(solved), variables) for force in model.nonpotential]
    result = canonical_equations(
        hamiltonian, dict(zip(model.positions, momenta, strict=True)), forces, preamble
    )
    carried = {
        output_name: Output(output.expr.xreplace(solved), output.meaning, output.dimension)
        for output_name, output in model.outputs.items()
        if not output.expr.has(*model.accelerations)
    }
    outputs = {**result.outputs, **carried}
    return replace(result, outputs=outputs, declared=model.declared, caller_symbols=model.caller_symbols)


def _transformed(model: Model, definitions: Mapping[Symbol, Expr]) -> tuple[list[Expr], Expr]:
    """The velocities and H, for L quadratic in the velocities or -a √(b - quadratic) as in relativity."""
    assert model.lagrangian is not None
    variables, at_rest = {TIME, *model.state, *definitions}, dict.fromkeys(model.speeds, S.Zero)
    kinetic_momenta = Matrix([p - value.xreplace(at_rest) for p, value in definitions.items()])
    mass = Matrix(model.mass)
    if not mass.has(*model.speeds):
        velocities, square = _divided(mass, kinetic_momenta, variables)
        return velocities, square + tidy(-model.lagrangian.xreplace(at_rest), variables)
    for term in sympy.Add.make_args(model.lagrangian):
        scale, root = term.as_independent(*model.speeds, as_Add=False)
        if root.is_Pow and root.exp == S.Half:
            metric, others = -sympy.hessian(root.base, model.speeds) / 2, model.lagrangian - term
            is_even = all(root.base.diff(speed).xreplace(at_rest) == 0 for speed in model.speeds)
            if (
                is_even
                and not metric.has(*model.speeds)
                and sympy.hessian(others, model.speeds).is_zero_matrix
            ):
                _, square = _divided(metric, kinetic_momenta, variables)
                energy = sympy.sqrt(tidy(root.base.xreplace(at_rest) * (scale**2 + 2 * square), variables))
                if scale.could_extract_minus_sign():
                    return [energy.diff(p) for p in definitions], energy - others.xreplace(at_rest)
    raise MechsymError(
        "The momenta cannot be solved for the velocities: the Lagrangian is neither quadratic in them nor "
        "relativistic. If you know the Hamiltonian, state it with ms.hamilton."
    )


def _divided(mass: Matrix, momenta: Matrix, variables: set[Symbol]) -> tuple[list[Expr], Expr]:
    """M⁻¹ p and pᵀ M⁻¹ p/2, with each coupled block over its own determinant."""
    velocities, square = [S.Zero] * len(momenta), S.Zero
    for block in mass.connected_components():
        if len(block) > MOST_COUPLED:
            raise MechsymError(
                f"The kinetic energy couples {len(block)} velocities; the transform is written out for "
                f"at most {MOST_COUPLED}. Lagrange's equations describe the same motion."
            )
        part, stand_ins = mass.extract(block, block), Matrix([symbol(f"#{index}") for index in block])
        held, back = (
            variables | set(stand_ins),
            {s: momenta[i] for s, i in zip(stand_ins, block, strict=True)},
        )
        determinant = factored(part.det(method="laplace"), variables)
        if determinant == 0:
            raise MechsymError("The mass matrix is singular, so the momenta do not fix the velocities.")
        numerators = part.adjugate(method="laplace") * stand_ins
        for index, numerator in zip(block, numerators, strict=True):
            velocities[index] = (factored(numerator, held) / determinant).xreplace(back)
        whole = factored(stand_ins.dot(numerators), held) / (2 * determinant)
        square += min(whole, tidy(whole, held), key=size).xreplace(back)
    return velocities, square
