"""A light rod from a pivot: the plane pendulum, and with two angles the spherical one."""

from sympy import cos, sin

from mechsym.derive.newton.parts import Contact, Direction, Support
from mechsym.derive.newton.supports.kind import Kind, Seat
from mechsym.derive.newton.table import Table, listed
from mechsym.derive.newton.vectors import Vec
from mechsym.derive.newton.world import World
from mechsym.model.scene import Link, Marker
from mechsym.notation.dimension import ANGLE, LENGTH


def _key(on: Table) -> str:
    return on.one_of(("coordinate", "coordinates")) or "coordinate"


def _dimensions(on: Table) -> int:
    return 3 if len(listed(on.entries.get(_key(on), []))) > 1 else 2


def _read(on: Table, seat: Seat, world: World) -> Support:
    length = world.scalar(on, "rod", LENGTH)
    if world.moves(length) or length.is_nonpositive:
        raise on.refusal("expected a length above zero, which may depend on t but on no coordinate.", "rod")
    if length.is_Symbol:
        world.lengths.add(length)
    usual = ["theta", "phi"][: world.dimensions - 1]
    swing, *around = world.new_coordinates(on, _key(on), seat.body, usual, ANGLE)
    pivot = world.anchor(on, "pivot")
    sideways = Vec(cos(around[0]), sin(around[0])) if around else world.right
    outward = sideways * sin(swing) - world.up * cos(swing)
    inward = Direction("toward the pivot", "r", -outward)
    directions = [Direction("along the swing", "t", sideways * cos(swing) + world.up * sin(swing)), inward]
    if around:
        directions.insert(1, Direction("round the vertical", "h", world.up.cross(sideways)))
    position = pivot.position + outward * length
    ends = (world.flat(pivot.position), world.flat(position))
    says = ("swings on a light rod of length ", length, ", at the angle ", swing, " from straight down")
    return Support(
        position,
        (*says, " and ", around[0], " round the vertical") if around else says,
        tuple(directions),
        (Contact("tension", world.label("F_T", seat.body, on, "tension"), inward, "pulls along the rod"),),
        pivot,
        drawn=(Link("rod", ends, length), *([] if pivot.body else [Marker("pivot", ends[0])])),
    )


ROD = Kind(("coordinate", "coordinates", "pivot", "tension"), _read, _dimensions)
