"""Ground that only pushes: the body slides on it, flies off it, lands, and strikes its corners."""

import sympy
from sympy import S

from mechsym.derive.newton.parts import Contact, Rubbing, Support
from mechsym.derive.newton.supports.graph import LAUNCH_KEYS, Graph, check_height, start_speeds
from mechsym.derive.newton.supports.kind import CONTACT_KEYS, Kind, Seat, read_friction
from mechsym.derive.newton.table import Table, listed
from mechsym.derive.newton.vectors import Vec
from mechsym.derive.newton.world import World
from mechsym.model.model import Wall
from mechsym.notation.dimension import LENGTH, NUMBER
from mechsym.notation.symbols import equation


def _read(on: Table, seat: Seat, world: World) -> Support:
    coordinates = world.new_coordinates(on, "coordinates", seat.body, "xyz"[: world.dimensions], LENGTH)
    *level, vertical = coordinates
    whole = Graph(level, world.scalar(on, "ground", LENGTH))
    check_height(on, "ground", whole.height, level, world)
    restitution = world.scalar(on, "restitution", NUMBER) if "restitution" in on else S.Zero
    # Above the higher of two faces is above each, so a valley is one smooth wall for each face.
    heights = whole.height.args if isinstance(whole.height, sympy.Max) else (whole.height,)
    if len(heights) > 1 and "normal" in on:
        raise on.refusal(
            "each face has a normal force of its own, N_1, N_2, ...; remove this name.", "normal"
        )
    contacts: list[Contact] = []
    walls: list[Wall] = []
    rubbing: list[Rubbing] = []
    for number, height in enumerate(heights, 1):
        face = Graph(level, height)
        alone = len(heights) == 1
        label = world.label("N" if alone else f"N_{number}", seat.body, on, "normal")
        # On level ground the wall's multiplier is the normal force itself.
        multiplier = (
            label
            if face.normal.length == 1
            else world.label("lambda" if alone else f"lambda_{number}", seat.body)
        )
        wall = Wall(vertical - height, restitution, multiplier)
        name = "normal force" if alone else f"normal force of face {number}"
        says = "pushes out of the ground while they touch, and is zero in flight"
        normal = Contact(name, label, face.normal, says, multiplier * face.normal.length)
        friction = read_friction(on, seat, world, normal, face.tangents, wall=wall)
        contacts += [normal, *(contact for found in friction for contact in found.along)]
        walls.append(wall)
        rubbing += friction
    velocity = whole.launch(on, world)
    return Support(
        Vec(*coordinates),
        ("stays on or above the ground ", equation(vertical, whole.height)),
        world.directions,
        tuple(contacts),
        rubbing=tuple(rubbing),
        walls=tuple(walls),
        start={} if velocity is None else {vertical: whole.height, **start_speeds(coordinates, velocity)},
        drawn=(whole.drawn(bool(rubbing)),),
    )


def _dimensions(on: Table) -> int:
    return max(2, len(listed(on.entries.get("coordinates", []))))


GROUND = Kind(("coordinates", "restitution", *CONTACT_KEYS, *LAUNCH_KEYS), _read, _dimensions)
