"""Drag against the motion through a fluid, which may itself move."""

from collections.abc import Iterator
from functools import partial

from mechsym.derive.newton.forces.kind import Kind, Target, every_body
from mechsym.derive.newton.parts import Load
from mechsym.notation.dimension import FORCE, SPEED


def _drag(key: str, power: int, on: Target) -> Iterator[Load]:
    coefficient = on.scalar(key, FORCE / SPEED**power)
    velocity = on.point.map(on.world.rate)
    if "wind" in on.table:
        velocity -= on.vector("wind", SPEED)
    speed = velocity.norm()
    says = "acts against the velocity" + (" through the fluid" if "wind" in on.table else "")
    force = velocity * (-coefficient * speed ** (power - 1))
    yield on.load("drag", "F_d", force, (says,), coefficient * on.world.plainly(speed) ** power)


LINEAR = Kind(("wind", "at"), partial(_drag, "linear_drag", 1), every_body)
QUADRATIC = Kind(("wind", "at"), partial(_drag, "quadratic_drag", 2), every_body)
