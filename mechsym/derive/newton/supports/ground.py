"""Ground that only pushes: the body slides on it, flies off it, lands, and strikes its corners."""

from dataclasses import replace

from sympy import S

from mechsym.derive.newton.parts import Contact, Support
from mechsym.derive.newton.supports.graph import LAUNCH_KEYS, Graph, read_height, start_speeds
from mechsym.derive.newton.supports.kind import CONTACT_KEYS, Kind, Seat, read_friction
from mechsym.derive.newton.table import Table, listed
from mechsym.derive.newton.vectors import Vec
from mechsym.derive.newton.world import World
from mechsym.model.model import Wall
from mechsym.model.steps import step
from mechsym.model.switches import faces
from mechsym.notation.dimension import LENGTH, NUMBER, SPEED
from mechsym.notation.symbols import equation


def _read(on: Table, seat: Seat, world: World) -> Support:
    coordinates = world.new_coordinates(on, "coordinates", seat.body, "xyz"[: world.dimensions], LENGTH)
    *level, vertical = coordinates
    whole = Graph(level, read_height(on, "ground", level, world), seat.body, world)
    named = {"": whole}
    gaps = faces(vertical - whole.height)
    if len(gaps) > 1:
        if "normal" in on:
            raise on.refusal(
                "each face has a normal force of its own, N_1, N_2, ...; remove this name.", "normal"
            )
        named = {
            str(n): Graph(level, vertical - gap, seat.body, world, str(n)) for n, gap in enumerate(gaps, 1)
        }
    velocity = whole.launch(on, world)
    support = Support(
        Vec(*coordinates),
        ("stays on or above the ground ", equation(vertical, whole.height)),
        world.directions,
        start={} if velocity is None else {vertical: whole.height, **start_speeds(coordinates, velocity)},
        drawn=(whole.drawn("friction" in on),),
    )
    for number, face in named.items():
        support = _with_face(support, face, number, on, seat, world)
    return support


def _with_face(support: Support, face: Graph, number: str, on: Table, seat: Seat, world: World) -> Support:
    tag, which = (f"_{number}", f"face {number}") if number else ("", "the ground")
    label = world.label(f"N{tag}", seat.body, on, "normal")
    # On level ground the wall's multiplier is the normal force itself.
    multiplier = label if face.normal.length == 1 else world.label(f"lambda{tag}", seat.body)
    restitution = world.scalar(on, "restitution", NUMBER) if "restitution" in on else S.Zero
    wall = Wall(support.position.dot(world.up) - face.height, restitution, multiplier)
    says = f"pushes out of {which} while they touch, and is zero in flight"
    name = f"normal force {number}".strip()
    normal = Contact(name, label, face.normal, says, multiplier * face.normal.length)
    rubbing = read_friction(on, seat, world, normal, face.tangents, wall=wall)
    velocity = support.position.map(world.rate)
    for direction in (*face.tangents, face.normal):
        meaning = f"velocity {direction.words.replace('the surface', which)}"
        stem, why = f"v_{direction.subscript}{number}", f"Resolve the velocity {direction.words}."
        world.add_output(
            stem, meaning, velocity.dot(direction.vector) / direction.length, SPEED, why, seat.body
        )
    upward = (
        () if multiplier == label else (step("Write ", multiplier, " for the upward part of ", label, "."),)
    )
    return replace(
        support,
        contacts=(
            *support.contacts,
            normal,
            *(contact for friction in rubbing for contact in friction.along),
        ),
        rubbing=(*support.rubbing, *rubbing),
        walls=(*support.walls, wall),
        shorthand=(*support.shorthand, *face.shorthand, *upward),
    )


def _dimensions(on: Table) -> int:
    return max(2, len(listed(on.entries.get("coordinates", []))))


GROUND = Kind(("coordinates", "restitution", *CONTACT_KEYS, *LAUNCH_KEYS), _read, _dimensions)
