"""A push of given size: along a heading, a vector, the body's own first axis, or toward a target."""

from collections.abc import Iterator

from sympy import cos, sin

from mechsym.derive.newton.forces.kind import Kind, Target
from mechsym.derive.newton.parts import Load, Words, called
from mechsym.derive.newton.vectors import Vec
from mechsym.model.scene import Marker
from mechsym.notation.dimension import ANGLE, FORCE

_AIMS = ("heading", "along", "towards")


def _aim(on: Target) -> tuple[Vec, Words]:
    aim, world = on.table.one_of(_AIMS), on.world
    if aim == "along":
        return on.unit("along"), ("acts along the given direction",)
    if aim == "towards":
        target = world.anchor(on.table, "towards")
        if target.body is None:
            world.drawn.append(Marker("target", world.flat(target.position)))
        return -on.line_from(target)[0], (
            f"points at {called(target.body) if target.body else 'the target'}",
        )
    if aim == "heading":
        if world.dimensions != 2:
            raise on.table.refusal("one angle gives a direction only in the plane. Use along.", "heading")
        heading = on.scalar("heading", ANGLE)
        return Vec(cos(heading), sin(heading)), ("acts at the angle ", heading, " from the x axis")
    if on.body.attitude:
        return on.body.attitude.axes[0], ("acts along the body's heading",)
    if world.dimensions == 1:
        return world.right, ("acts along the line",)
    raise on.table.refusal(f"say which way it pushes, with one of {', '.join(_AIMS)}.")


def _thrust(on: Target) -> Iterator[Load]:
    size = on.scalar("thrust", FORCE)
    direction, says = _aim(on)
    yield on.load("thrust", "F_p", direction * size, says, size)


THRUST = Kind((*_AIMS, "at"), _thrust)
