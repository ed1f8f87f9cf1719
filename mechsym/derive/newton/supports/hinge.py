"""One point of a rigid body is held: the physical pendulum, the axle and the top."""

from mechsym.derive.newton.build import read_build
from mechsym.derive.newton.parts import Contact, Support
from mechsym.derive.newton.supports.kind import Kind, Seat
from mechsym.derive.newton.table import Table
from mechsym.derive.newton.vectors import ZERO, combine
from mechsym.derive.newton.world import World
from mechsym.model.scene import Marker
from mechsym.notation.dimension import LENGTH


def _read(on: Table, seat: Seat, world: World) -> Support:
    if seat.attitude is None:
        raise on.refusal('a hinged body turns, so give it an attitude, such as angle = "theta".')
    hinge = world.anchor(on, "hinge")
    offset = world.vector(on, "at", LENGTH) - read_build(seat.table, world).centre if "at" in on else ZERO
    arm = combine(seat.attitude.axes, offset)
    contacts = tuple(
        Contact(
            f"hinge force {d.words}",
            world.label(f"H_{d.subscript}", seat.body),
            d,
            "holds it in place",
            arm=arm,
        )
        for d in world.directions
    )
    return Support(
        hinge.position - arm,
        ("turns about a hinge" if offset else "turns about its centre of mass",),
        world.directions,
        contacts,
        hinge,
        drawn=(Marker("pivot", world.flat(hinge.position)),),
    )


HINGE = Kind(("at",), _read, lambda on: 0)
