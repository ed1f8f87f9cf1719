"""Springs and dampers, between a body and a point or another body."""

from collections.abc import Iterator
from typing import Literal

from sympy import Expr

from mechsym.derive.newton.forces.kind import Kind, Target
from mechsym.derive.newton.parts import Anchor, Load
from mechsym.derive.newton.vectors import without_trig_identities
from mechsym.model.scene import Link, Marker
from mechsym.notation.dimension import FORCE, LENGTH, SPEED


def far_end(on: Target, kind: Literal["rod", "spring", "damper"], label: Expr) -> Anchor:
    """Reads `to`, and draws the link."""
    world = on.world
    end = world.anchor(on.table, "to")
    world.drawn.append(Link(kind, (world.flat(end.position), world.flat(on.point)), label))
    if end.body is None:
        world.drawn.append(Marker("pivot", world.flat(end.position)))
    return end


def _spring(on: Target) -> Iterator[Load]:
    stiffness = on.scalar("spring", FORCE / LENGTH)
    if "length" not in on.table:
        raise on.table.refusal(
            "give the spring's rest length, or length = 0 if it pulls in proportion to distance."
        )
    rest = on.scalar("length", LENGTH)
    end = far_end(on, "spring", stiffness)
    if rest == 0 and "along" not in on.table:
        stretch = on.point - end.position
        distance, force, energy = stretch.norm(), stretch * -stiffness, stiffness * stretch.square() / 2
    else:
        direction, distance = on.line_from(end)
        force, energy = direction * (-stiffness * (distance - rest)), stiffness * (distance - rest) ** 2 / 2
    on.world.add_output("r", "length of the spring", distance, LENGTH, "The spring's length is", on.body.name)
    says, size = (
        "follows Hooke's law along the spring, and is counted positive when it pushes",
        -stiffness * (distance - rest),
    )
    if rest == 0 and on.world.dimensions == 1:
        says, size = "follows Hooke's law", force.x
    potential = None if on.world.moves(stiffness, rest) else energy
    yield on.load("spring force", "F_s", force, (says,), size, potential, end)


def _damper(on: Target) -> Iterator[Load]:
    coefficient = on.scalar("damper", FORCE / SPEED)
    end = far_end(on, "damper", coefficient)
    separation = on.point - end.position
    parting = separation.map(on.world.rate)
    says = ("acts along the damper, against its change of length",)
    if "along" not in on.table and not separation.cross(parting).map(without_trig_identities):
        # Motion along one line: the direction's sign cancels, so the ends may pass each other.
        yield on.load("damping force", "F_c", parting * -coefficient, says, source=end)
        return
    direction, _ = on.line_from(end)
    size = -coefficient * without_trig_identities(parting.dot(direction))
    yield on.load("damping force", "F_c", direction * size, says, size, source=end)


SPRING = Kind(("length", "to", "at", "along"), _spring)
DAMPER = Kind(("to", "at", "along"), _damper)
