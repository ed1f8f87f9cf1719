"""Reads the [bodies] tables."""

from mechsym.derive.newton.attitude import ATTITUDES, read_attitude
from mechsym.derive.newton.build import read_build
from mechsym.derive.newton.parts import Attitude, Body, Build, Support
from mechsym.derive.newton.supports import dimensions_of, read_support
from mechsym.derive.newton.table import Table
from mechsym.derive.newton.world import World
from mechsym.notation.dimension import CHARGE

KEYS = (
    *("mass", "charge", "inertia", "shape", "size", "parts"),
    *("coordinates", "on", "position", "origin"),
    *(*ATTITUDES, "spin", "turning"),
)


_ROUND = ("disc", "cylinder", "ring", "sphere", "shell")


def count_dimensions(tables: list[Table]) -> int:
    """The most that any body needs, and the plane if none says."""
    needed = []
    for table in tables:
        table.allow(*KEYS)
        needed.append(dimensions_of(table))
        needed.extend(dimensions for key, (dimensions, _) in ATTITUDES.items() if key in table)
    return min(max(needed), 3) or 2


def read_body(table: Table, name: str, world: World) -> Body:
    if "position" in table:
        for coordinate in world.names(table, "coordinates") if "coordinates" in table else ():
            if coordinate not in world.positions:
                world.require_unused(coordinate, table, "coordinates")
                world.add_coordinate(coordinate, None)
    earlier = {*world.positions, *world.speeds}
    attitude = read_attitude(table, name, world)
    turning = [variable for variable in (*world.positions, *world.speeds) if variable not in earlier]
    support = read_support(table, name, attitude, world)
    # A support may need the attitude, but a state reads better with where a body is before how it is turned.
    for variables in (world.positions, world.speeds):
        variables.update({variable: variables.pop(variable) for variable in turning if variable in variables})
    attitude = support.attitude or attitude
    build = read_build(table, world, support.radius)
    _check_turning(table, build, attitude, support)
    velocity = support.position.map(world.rate)
    charge = world.scalar(table, "charge", CHARGE) if "charge" in table else None
    return Body(name, build, support, velocity, velocity.map(world.rate), attitude, charge)


def _check_turning(table: Table, build: Build, attitude: Attitude | None, support: Support) -> None:
    if attitude is None and ("inertia" in table or "parts" in table):
        raise table.refusal(f"a rigid body needs an attitude: add one of {', '.join(ATTITUDES)}.")
    if attitude is None or attitude.steered:
        return
    if build.inertia is None:
        raise table.refusal("a body that turns needs its inertia, a shape with a size, or parts.")
    if support.rubbing and build.shape in _ROUND and support.radius is None:
        raise table.refusal(
            f"friction acts at the rim of a {build.shape}, and turns it. On an incline, give rolling = its radius; "
            "to have it slide without turning, remove its attitude.",
            "on",
        )
