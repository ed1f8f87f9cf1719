"""Reads [[forces]] and [[torques]]. A new kind of force is one file here, and one line in FORCES."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import sympy
from sympy.logic.boolalg import Boolean

from mechsym.derive.newton.forces import (
    drag,
    fields,
    formula,
    gravity,
    inverse_square,
    spring,
    thrust,
    torque,
)
from mechsym.derive.newton.forces.kind import Kind, Target
from mechsym.derive.newton.parts import Body, Load
from mechsym.derive.newton.table import Table, listed
from mechsym.derive.newton.world import World

FORCES: dict[str, Kind] = {
    "gravity": gravity.GRAVITY,
    "gravitation": inverse_square.GRAVITATION,
    "coulomb": inverse_square.COULOMB,
    "spring": spring.SPRING,
    "damper": spring.DAMPER,
    "linear_drag": drag.LINEAR,
    "quadratic_drag": drag.QUADRATIC,
    "thrust": thrust.THRUST,
    "electric": fields.ELECTRIC,
    "magnetic": fields.MAGNETIC,
    "force": formula.FORCE_FORMULA,
    "potential": formula.POTENTIAL,
}
TORQUES: dict[str, Kind] = {"torque": torque.TORQUE, "torsion": torque.TORSION}
COMMON_KEYS = ("on", "name", "symbol", "while")


def read_loads(table: Table, kinds: Mapping[str, Kind], world: World) -> Iterator[Load]:
    """Each force that the table states, and after it the reaction on the body that exerts it."""
    kind = kinds[table.kind({name: kind.keys for name, kind in kinds.items()}, COMMON_KEYS)]
    bodies = targets(table, world, kind)
    if "symbol" in table and len(bodies) > 1:
        raise table.refusal("one symbol cannot name the forces on several bodies.", "symbol")
    for index, body in enumerate(bodies):
        for load in kind.loads(Target(table, body, world, bodies[:index], len(bodies) > 1)):
            if load.source and load.source.body == body.name:
                raise table.refusal(f"{body.name} cannot act on itself. Name another body, or a point.")
            load = _switched(load, world.condition(table, "while", body), world) if "while" in table else load
            yield from with_reaction(load)


def with_reaction(load: Load) -> Iterator[Load]:
    yield load
    if load.source and load.source.body:
        yield load.reversed_on(load.source)


def targets(table: Table, world: World, kind: Kind | None = None) -> list[Body]:
    if "on" in table:
        with table.reading("on") as names:
            bodies = [world.body(name) for name in listed(names)]
        if not bodies or len({body.name for body in bodies}) < len(bodies):
            raise table.refusal(f"expected each body once, but got {names!r}.", "on")
        return bodies
    bodies = list(world.bodies.values())
    if kind and kind.reaches:
        sources = {table.entries.get("by")} if isinstance(table.entries.get("by"), str) else set()
        return [body for body in bodies if kind.reaches(body) and body.name not in sources] or bodies
    if len(bodies) > 1:
        raise table.refusal(f'say which body this acts on, such as on = "{bodies[0].name}".')
    return bodies


def _switched(load: Load, condition: Boolean, world: World) -> Load:
    def switch(expr: sympy.Expr) -> sympy.Expr:
        return sympy.Piecewise((expr, condition), (0, True))

    steady = load.potential is not None and world.is_constant(condition)
    return replace(
        load,
        vector=load.vector.map(switch),
        size=None if load.size is None else switch(load.size),
        says=(*load.says, ", while ", condition),
        potential=switch(load.potential) if steady else None,
    )
