"""Bodies with no named support: free in Cartesian coordinates, or placed in generalised ones."""

from mechsym.derive.newton.parts import Support
from mechsym.derive.newton.table import Table
from mechsym.derive.newton.vectors import Vec
from mechsym.derive.newton.world import World
from mechsym.notation.dimension import LENGTH


def free(body: Table, name: str, world: World) -> Support:
    coordinates = world.new_coordinates(body, "coordinates", name, "xyz"[: world.dimensions], LENGTH)
    says = "moves along a line" if world.dimensions == 1 else "moves freely"
    return Support(Vec(*coordinates), (says,), world.directions)


def placed(body: Table, world: World) -> Support:
    origin = world.anchor(body, "origin")
    position = origin.position + world.vector(body, "position", LENGTH)
    if position.free_symbols & world.speeds.keys():
        raise body.refusal("a position may depend on the coordinates and t, but not on a speed.", "position")
    says = "is placed by its coordinates; whatever holds it there does no work"
    return Support(position, (says,), world.directions, base=origin, known_forces=False)
