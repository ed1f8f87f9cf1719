"""Uniform gravity."""

from collections.abc import Iterator

from mechsym.derive.newton.forces.kind import Kind, Target, every_body
from mechsym.derive.newton.parts import Load
from mechsym.notation.dimension import ACCELERATION


def _weight(on: Target) -> Iterator[Load]:
    down = -on.world.up
    field = on.vector("gravity", ACCELERATION, bare=down)
    weight = field * on.body.mass
    vertical = not field.cross(down)
    yield on.load(
        "weight",
        "W",
        weight,
        ("acts straight down" if vertical else "acts along the field",),
        size=weight.dot(down) if vertical else on.body.mass * field.norm(),
        potential=None if on.world.moves(weight) else -weight.dot(on.body.position),
    )


GRAVITY = Kind((), _weight, every_body)
