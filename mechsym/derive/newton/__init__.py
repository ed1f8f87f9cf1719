"""Bodies, forces, torques and supports, in the vocabulary of problem files."""

from dataclasses import replace
from typing import Any

from mechsym.derive.newton.bodies import count_dimensions, read_body
from mechsym.derive.newton.drawing import draw
from mechsym.derive.newton.forces import FORCES, TORQUES, read_loads
from mechsym.derive.newton.freebody import free_bodies
from mechsym.derive.newton.links import read_link
from mechsym.derive.newton.mechanism import Mechanism
from mechsym.derive.newton.quantities import Quantities
from mechsym.derive.newton.routes import ROUTES
from mechsym.derive.newton.table import Table
from mechsym.derive.newton.world import World
from mechsym.errors import MechsymError, suggestion
from mechsym.model.model import Model, check_size
from mechsym.notation.symbols import order

KEYS = ("bodies", "forces", "torques", "links", "route")
MOST_BODIES = 200


def newton_model(**vocabulary: Any) -> Model:
    """The model of the tables of a problem file; docs/bodies.md lists them."""
    top = Table("", vocabulary)
    top.allow(*KEYS)
    mechanism = _read(top)
    world = mechanism.world
    placed = any(not free.body.support.known_forces for free in mechanism.free_bodies)
    usual = "lagrange" if placed and not mechanism.why_no_lagrangian else "newton"
    model = ROUTES[top.choice("route", ROUTES, usual)](mechanism)
    lagrangian = None if mechanism.why_no_lagrangian else mechanism.kinetic - mechanism.potential
    return replace(
        model,
        constraints=tuple(tie.constraint for tie in mechanism.ties),
        frictions=mechanism.frictions,
        walls=mechanism.walls,
        one_sided=mechanism.one_sided,
        unit_norms=tuple(world.unit_norms),
        outputs=Quantities(mechanism).outputs,
        lagrangian=lagrangian,
        nonpotential=() if lagrangian is None else tuple(mechanism.nonpotential),
        declared=tuple(world.declared),
        implied_start={q: value for body in world.bodies.values() for q, value in body.support.start.items()},
        scene=draw(mechanism),
        caller_symbols=world.formulas.caller_symbols,
    )


def _read(top: Table) -> Mechanism:
    bodies = top.table("bodies")
    if not 0 < len(bodies.entries) <= MOST_BODIES:
        raise bodies.refusal(f"expected from 1 to {MOST_BODIES} bodies, but got {len(bodies.entries)}.")
    if not all(name.strip() for name in bodies.entries):
        raise bodies.refusal("each body needs a name.")
    tables = {name: bodies.table(name) for name in bodies.entries}
    upright = any("gravity" in force or "gravitation" in force for force in top.tables("forces"))
    world = World(top.entries, tables, count_dimensions(list(tables.values())), upright)
    for name, table in tables.items():
        world.bodies[name] = read_body(table, name, world)
    check_size(len(world.speeds))
    if not world.speeds:
        raise bodies.refusal("nothing can move. Name the coordinates that the positions depend on.")
    stated = [(table, FORCES) for table in top.tables("forces")] + [
        (table, TORQUES) for table in top.tables("torques")
    ]
    loads = [load for table, kinds in stated for load in read_loads(table, kinds, world)]
    ties = [read_link(table, world) for table in top.tables("links")]
    _check_names(world)
    return Mechanism(world, free_bodies(world, loads, (load for tie in ties for load in tie.loads)), ties)


def _check_names(world: World) -> None:
    used = world.formulas.used
    for label, place in world.labels.items():
        if label in used or label in world.variables:
            raise MechsymError(
                f"{place}: {label} names a force that is worked out, "
                "so it cannot also be a parameter or a coordinate."
            )
    for name in sorted(used, key=str):
        if order(name) and name not in world.speeds:
            known = [speed.name for speed in world.speeds]
            raise MechsymError(
                f"A formula may hold coordinates and their speeds, but not {name}. "
                f"{suggestion(name.name, known)}"
            )
