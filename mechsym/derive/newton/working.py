"""The free-body argument in words: name each force, resolve it, and apply the second law."""

from collections.abc import Iterator, Sequence

import sympy
from sympy import Eq, Expr, Symbol

from mechsym.derive.newton.freebody import FreeBody
from mechsym.derive.newton.parts import Contact, Direction, Load, Rubbing
from mechsym.derive.newton.vectors import Vec
from mechsym.model.steps import Step, step
from mechsym.notation.symbols import equation, symbol


def placement(free: FreeBody, dimensions: int) -> Step:
    body = free.body
    position = tuple(body.position)[:dimensions]
    shown = [] if free.is_cartesian else [equation(symbol("r"), sympy.Tuple(*position))]
    words: tuple[str | Expr, ...] = (f"The {body.name}, of mass ", body.mass, ", ", *body.support.says)
    if free.is_cartesian:
        words += (", at ", position[0] if dimensions == 1 else sympy.Tuple(*position))
    return step(
        *words,
        ". Its centre is at" if shown else ".",
        show=shown,
        work=body.attitude.steps if body.attitude else (),
    )


def free_body_steps(free: FreeBody, dimensions: int) -> Iterator[Step]:
    yield placement(free, dimensions)
    body = free.body
    if free.loads:
        yield step(
            f"Name each force on the {body.name}, and resolve it.",
            work=[_named(free, load) for load in free.loads],
        )
    else:
        yield step(f"No force acts on the {body.name}.")
    if not free.is_complete:
        acceleration = sympy.Tuple(*tuple(body.acceleration.map(free.neat))[:dimensions])
        yield step(
            "Differentiate its position twice for its acceleration.",
            show=[equation(symbol("a"), acceleration)],
        )
        return
    for direction in body.support.directions:
        yield step(f"Apply Newton's second law {direction.words}.", show=[_second_law(free, direction)])
    if body.attitude and not body.attitude.steered:
        yield _moments(free, dimensions)
    for rubbing in body.support.rubbing:
        yield _coulomb(free, rubbing)


def _named(free: FreeBody, load: Load) -> Step:
    shown = [] if load.size is None or load.reaction else [equation(load.label, load.size)]
    if load.torque:
        if load.size is None:
            shown.append(equation(load.label, sympy.Tuple(*load.vector)))
    else:
        parts = [(d, free.along(load.vector, d)) for d in free.body.support.directions]
        if sum(part != 0 for _, part in parts) > 1 or not (shown or load.vector.free_symbols & {load.label}):
            shown += [equation(_component(load.label, d), part) for d, part in parts if part != 0]
    return step(f"The {load.name} ", load.label, " ", *load.says, ".", show=shown)


def _component(label: Symbol, direction: Direction) -> Symbol:
    return symbol(f"{label.name}{'' if '_' in label.name else '_'}{direction.subscript}")


def _second_law(free: FreeBody, direction: Direction) -> Eq:
    forces = (free.along(load.vector, direction) for load in free.loads if not load.torque)
    return equation(free.along(free.force_needed, direction), sympy.Add(*forces))


def _moments(free: FreeBody, dimensions: int) -> Step:
    pairs = list(zip(free.torque_needed.map(free.neat), free.torque_of(free.loads), strict=True))
    if dimensions == 2:
        says = "Take torques r ∧ F about its centre of mass: their sum changes its spin momentum."
        return step(says, show=[equation(*pairs[2])])
    says = "Take torques about its centre of mass, along its own axes. These are Euler's equations."
    return step(says, show=[equation(*pair) for pair in pairs])


def _coulomb(free: FreeBody, rubbing: Rubbing) -> Step:
    normal = rubbing.normal
    pressure = abs(normal.label) if rubbing.two_sided else normal.label
    size = Vec(*(contact.label for contact in rubbing.along)).norm()
    return step(
        *(
            "While it slides, friction acts against the sliding, with the size ",
            rubbing.kinetic * pressure,
            ". ",
        ),
        *(
            "At rest it holds the body as long as ",
            sympy.Le(size, rubbing.static * pressure, evaluate=False),
            ".",
        ),
        show=[equation(normal.label, free.contact_values[normal.label])] if normal.value is None else [],
    )


def contact_steps(free: FreeBody, contact: Contact) -> Iterator[Step]:
    """How one support force is found."""
    direction = contact.direction
    if free.is_complete:
        acting = [load for load in free.loads if not load.torque and free.along(load.vector, direction) != 0]
        yield step(f"These forces act {direction.words}.", work=[_named(free, load) for load in acting])
        yield step(f"Apply Newton's second law {direction.words}.", show=[_second_law(free, direction)])
    value = equation(contact.label, free.contact_values[contact.label])
    yield step(f"The {contact.name} is whatever makes up the balance.", show=[value])


def conclusion(equations: Sequence[Eq], has_reactions: bool, solved: Sequence[Eq]) -> Step:
    says = "The equations of motion are" if len(equations) > 1 else "The equation of motion is"
    if has_reactions:
        says = "Combine the laws along each way the system can move, so that forces that do no work drop out."
    return step(says, show=equations, work=[step("Divide by the inertia.", show=solved)] if solved else ())
