"""Reads [[links]]: rods and strings that tie bodies together, each with an unknown tension."""

from dataclasses import dataclass

import sympy

from mechsym.derive.newton.forces import targets, with_reaction
from mechsym.derive.newton.forces.kind import Target
from mechsym.derive.newton.forces.spring import far_end
from mechsym.derive.newton.parts import Load
from mechsym.derive.newton.table import Table
from mechsym.derive.newton.vectors import without_trig_identities
from mechsym.derive.newton.world import World
from mechsym.model.model import Constraint
from mechsym.model.steps import Step, step
from mechsym.notation.dimension import LENGTH, NUMBER
from mechsym.notation.symbols import equation


@dataclass(frozen=True)
class Tie:
    """The constraint's multiplier is the tension, and `loads` are its pulls."""

    constraint: Constraint
    loads: tuple[Load, ...]
    step: Step
    can_slacken: bool = False


def read_link(table: Table, world: World) -> Tie:
    kind = table.kind({"rod": ("on", "at", "to"), "string": ()}, ["tension"])
    tension = world.label("F_T", None, table, "tension")
    return _rod(table, world, tension) if kind == "rod" else _string(table, world, tension)


def _rod(table: Table, world: World, tension: sympy.Symbol) -> Tie:
    body, *others = targets(table, world)
    on = Target(table, body, world)
    length = on.scalar("rod", LENGTH)
    end = far_end(on, "rod", length)
    if others or end.body == body.name or world.moves(length) or length.is_nonpositive:
        raise table.refusal("a rod of given length joins one body to a point or to another body.")
    reach = on.point - end.position
    pull = Load(
        body.name,
        "tension",
        tension,
        reach * (-tension / length),
        on.point,
        ("pulls along the rod",),
        source=end,
    )
    return Tie(
        Constraint((length**2 - reach.square()) / (2 * length), tension),
        tuple(with_reaction(pull)),
        step("The rod keeps its length.", show=[equation(reach.square(), length**2)]),
    )


def _string(table: Table, world: World, tension: sympy.Symbol) -> Tie:
    ends = table.table("string")
    pulls, shortening = [], []
    for name in ends.entries:
        with ends.reading(name):
            body = world.body(name)
        direction = world.vector(ends, name, NUMBER, body)
        pulls.append(
            Load(name, "tension", tension, direction * tension, body.position, ("pulls along the string",))
        )
        shortening.append(direction.dot(body.velocity))
    rate = without_trig_identities(sympy.Add(*shortening))
    if not rate.has(*world.speeds):
        raise ends.refusal("the string must pull some body along a way that it can move.")
    says = "The string stays taut and does not stretch: what one end takes in, another pays out."
    return Tie(
        Constraint(rate, tension),
        tuple(pulls),
        step(says, show=[equation(rate, sympy.S.Zero)]),
        can_slacken=True,
    )
