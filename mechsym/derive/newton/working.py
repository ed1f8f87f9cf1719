"""The free-body argument in words: name each force, resolve it, and apply the second law."""

import re
from collections.abc import Iterator, Sequence

import sympy
from sympy import Eq, Symbol

from mechsym.derive.newton.freebody import FreeBody
from mechsym.derive.newton.parts import Contact, Direction, Load, Rubbing, called
from mechsym.derive.newton.vectors import Vec
from mechsym.model.steps import Step, sequence, step
from mechsym.notation.symbols import equation, symbol


def placement(free: FreeBody, dimensions: int) -> Step:
    body, name = free.body, called(free.body.name)
    position = tuple(body.position)[:dimensions]
    where = position[0] if dimensions == 1 else sympy.Tuple(*position)
    words = (name[0].upper() + name[1:], ", of mass ", body.mass, ", ", *body.support.says)
    turning = body.attitude.steps if body.attitude else ()
    if body.attitude and body.build.inertia and dimensions == 2 and not body.build.inertia[2].z.is_Atom:
        inertia = equation(symbol("I"), body.build.inertia[2].z)
        turning += (step("Its moment of inertia about its centre of mass is", show=[inertia]),)
    if all(part.is_Atom for part in position):
        return step(*words, ". Its position is ", where, ".", work=turning)
    return step(*words, ". Its position is", show=[equation(symbol("r"), where)], work=turning)


def free_body_steps(exact: FreeBody, dimensions: int) -> Iterator[Step]:
    free, body = exact.brief, exact.brief.body
    yield placement(free, dimensions)
    yield from body.support.shorthand
    # A wheel on a fixed axle, under torques alone, has no forces to speak of.
    only_turns = not (
        body.velocity or any(not load.torque for load in free.loads if load not in free.contact_loads)
    )
    loads = [load for load in free.loads if load.torque or not only_turns]
    if loads:
        named = [_named(free, load) for load in loads]
        yield step(f"Name each force on {called(body.name)}, and resolve it.", work=named)
    else:
        yield step(f"No force acts on {called(body.name)}.")
    if not free.is_complete:
        acceleration = sympy.Tuple(*tuple(body.acceleration.map(free.neat))[:dimensions])
        yield step("Differentiate its position twice.", show=[equation(symbol("a"), acceleration)])
        return
    for direction in () if only_turns else body.support.directions:
        yield _second_law(free, direction)
    if body.attitude and not body.attitude.steered:
        yield _moments(free, dimensions)
    for rubbing in body.support.rubbing:
        if (normal := rubbing.normal).value is None and not rubbing.two_sided:
            value = equation(normal.label, free.contact_values[normal.label])
            yield step(f"Solve for the {normal.name}, on which friction depends.", show=[value])
        yield _coulomb(rubbing)


def _named(free: FreeBody, load: Load) -> Step:
    shown = [] if load.size is None else [equation(load.label, load.size)]
    if load.torque:
        if load.size is None and (load.vector.x != 0 or load.vector.y != 0):
            shown.append(equation(load.label, sympy.Tuple(*load.vector)))
    else:
        parts = [(d, part) for d in free.body.support.directions if (part := free.resolved(load, d)) != 0]
        if len(parts) > 1 or not (shown or load.label in load.vector.free_symbols):
            shown += [equation(_component(load.label, direction), part) for direction, part in parts]
    return step(f"The {_plain(load.name)} ", load.label, " ", *load.says, ".", show=shown)


def _plain(name: str) -> str:
    """Without the number or axis that tells it from its fellows, which its symbol shows."""
    return re.sub(r" (\d+|along [xyz])$", "", name)


def _component(label: Symbol, direction: Direction) -> Symbol:
    return symbol(f"{label.name}{'' if '_' in label.name else '_'}{direction.subscript}")


def _second_law(free: FreeBody, direction: Direction) -> Step:
    forces = sympy.Add(*(free.resolved(load, direction) for load in free.loads if not load.torque))
    law = equation(free.along(free.force_needed, direction), forces)
    return step("Apply Newton's second law ", *direction.told, ".", show=[law])


def _moments(free: FreeBody, dimensions: int) -> Step:
    pairs = list(zip(free.torque_needed.map(free.neat), free.torque_of(free.loads), strict=True))
    if dimensions == 2:
        says = "Take torques about its centre of mass: their sum changes its spin momentum."
        return step(says, show=[equation(*pairs[2])])
    says = "Take torques about its centre of mass, along its own axes. These are Euler's equations."
    return step(says, show=[equation(*pair) for pair in pairs])


def _coulomb(rubbing: Rubbing) -> Step:
    normal = rubbing.normal
    pressure = abs(normal.label) if rubbing.two_sided else normal.label
    size = Vec(*(contact.label for contact in rubbing.along)).norm()
    sliding = (
        "While it slides, friction acts against the sliding, with the size ",
        rubbing.kinetic * pressure,
    )
    holds = sympy.Le(size, rubbing.static * pressure, evaluate=False)
    return step(*sliding, ". At rest it holds the body as long as ", holds, ".")


def contact_steps(exact: FreeBody, contact: Contact) -> Iterator[Step]:
    """How one support force is found."""
    free, direction = exact.brief, contact.direction.brief or contact.direction
    if free.is_complete:
        yield from free.body.support.shorthand
        acting = [load for load in free.loads if not load.torque and free.resolved(load, direction) != 0]
        yield step("These forces act ", *direction.told, ".", work=[_named(free, load) for load in acting])
        yield _second_law(free, direction)
    value = equation(contact.label, exact.contact_values[contact.label])
    yield step(f"The {contact.name} is whatever makes up the balance.", show=[value])


def conclusion(free_bodies: Sequence[FreeBody], equations: Sequence[Eq], solved: Sequence[Eq]) -> Step:
    several = len(equations) > 1
    last = [step(f"Solve for the acceleration{'s' * several}.", show=solved)] if solved else []
    first, *others = free_bodies
    if not (others or first.tied or first.contact_loads) and first.is_cartesian and first.is_complete:
        # A lone free particle's laws, just above, are its equations of motion.
        return sequence(*last)
    says = "The equations of motion are" if several else "The equation of motion is"
    if any(
        not free.is_complete or (free.contact_loads and not free.body.support.walls) for free in free_bodies
    ):
        says = "The forces that only guide the motion do no work, and drop out. " + says
    return sequence(step(says, show=equations), *last)
