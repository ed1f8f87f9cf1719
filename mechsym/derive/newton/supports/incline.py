"""A straight slope that falls to the right, on which a body slides or rolls."""

from dataclasses import replace

from sympy import Dummy, Expr, S, cos, sin

from mechsym.derive.newton.attitude import turned_by
from mechsym.derive.newton.parts import Contact, Direction, Support, called
from mechsym.derive.newton.supports.kind import CONTACT_KEYS, Kind, Seat, read_friction
from mechsym.derive.newton.table import Table
from mechsym.derive.newton.world import World
from mechsym.model.scene import Surface
from mechsym.notation.dimension import ANGLE, LENGTH


def _read(on: Table, seat: Seat, world: World) -> Support:
    angle = world.scalar(on, "incline", ANGLE)
    if not world.is_constant(angle):
        raise on.refusal(
            "the angle must be constant. Place a body on a turning line with position.", "incline"
        )
    (distance,) = world.new_coordinates(on, "coordinate", seat.body, ["s"], LENGTH)
    origin = world.anchor(on, "origin")
    radius = world.scalar(on, "rolling", LENGTH) if "rolling" in on else S.Zero
    surface, way = ("level surface", "along the surface") if angle == 0 else ("slope", "down the slope")
    down = Direction(way, "t", world.right * cos(angle) - world.up * sin(angle))
    out = Direction(f"normal to the {surface}", "n", world.right * sin(angle) + world.up * cos(angle))
    arm = -out.vector * radius
    label = world.label("N", seat.body, on, "normal")
    lifts = (
        f"the normal force is negative: {called(seat.body)} would leave the {surface}. Use ground to let it."
    )
    normal = Contact("normal force", label, out, f"pushes out of the {surface}", arm=arm, if_negative=lifts)
    rubbing = read_friction(on, seat, world, normal, [down], arm)
    along = Dummy("s", real=True)
    line = world.flat(origin.position + down.vector * along)
    where = ("a level surface",) if angle == 0 else ("a slope of angle ", angle)
    support = Support(
        origin.position + down.vector * distance - arm,
        ("rolls on " if "rolling" in on else "slides on ", *where, ", a distance ", distance, f" {way}"),
        (down, out),
        (normal, *(contact for friction in rubbing for contact in friction.along)),
        origin,
        rubbing,
        radius=radius if "rolling" in on else None,
        drawn=(Surface("incline", (along,), line, angle, rough=bool(rubbing) or "rolling" in on),),
        drawn_axes=(down.vector, out.vector),
    )
    return _rolling(support, on, seat, world, -distance / radius) if "rolling" in on else support


def _rolling(support: Support, on: Table, seat: Seat, world: World, angle: Expr) -> Support:
    """With a coefficient of friction the body may skid, and needs an angle; without, it grips."""
    if world.dimensions != 2 or support.radius == 0:
        raise on.refusal("rolling needs motion in the plane, and a radius above zero.", "rolling")
    if "friction" in on:
        if seat.attitude is None:
            raise on.refusal('with friction the body may skid, so give it an angle, such as angle = "theta".')
        return support
    if seat.attitude is not None:
        raise on.refusal("rolling without slipping fixes the body's angle. Remove it, or give friction.")
    (normal,) = support.contacts
    down = support.directions[0]
    says = f"keeps it from slipping, and is counted positive {down.words}"
    grip = Contact("friction force", world.label("f", seat.body), down, says, arm=normal.arm)
    return replace(support, contacts=(normal, grip), attitude=turned_by(angle, world))


INCLINE = Kind(("coordinate", "origin", "rolling", *CONTACT_KEYS), _read, lambda on: 2)
