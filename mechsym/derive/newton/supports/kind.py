"""What a kind of support is, and the pieces that several kinds share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mechsym.derive.newton.parts import Attitude, Contact, Direction, Rubbing, Support
from mechsym.derive.newton.table import Table
from mechsym.derive.newton.vectors import ZERO, Vec
from mechsym.derive.newton.world import World
from mechsym.model.model import Wall
from mechsym.notation.dimension import NUMBER

CONTACT_KEYS = ("normal", "friction", "static_friction")


@dataclass(frozen=True)
class Seat:
    """What is known of a body before it is placed."""

    table: Table
    body: str
    attitude: Attitude | None


@dataclass(frozen=True)
class Kind:
    keys: tuple[str, ...]
    read: Callable[[Table, Seat, World], Support]
    dimensions: Callable[[Table], int]


def read_friction(
    on: Table,
    seat: Seat,
    world: World,
    normal: Contact,
    tangents: Sequence[Direction],
    arm: Vec = ZERO,
    two_sided: bool = False,
    wall: Wall | None = None,
) -> tuple[Rubbing, ...]:
    """The support's Coulomb friction, if it has any."""
    on.needs("static_friction", "friction")
    if "friction" not in on:
        return ()
    kinetic = world.scalar(on, "friction", NUMBER)
    static = world.scalar(on, "static_friction", NUMBER) if "static_friction" in on else kinetic
    if kinetic.is_negative or (static - kinetic).is_negative:
        raise on.refusal("expected 0 ≤ friction ≤ static_friction.")
    if static == 0:
        return ()
    along = []
    for tangent in tangents:
        alone = len(tangents) == 1
        label = world.label("f" if alone else f"f_{tangent.subscript}", seat.body)
        name = "friction force" if alone else f"friction force {tangent.words}"
        along.append(
            Contact(
                name,
                label,
                tangent,
                "is counted positive" + (f" {tangent.words}" if alone else " that way"),
                label,
                arm,
            )
        )
    return (Rubbing(normal, tuple(along), kinetic, static, two_sided, wall),)
