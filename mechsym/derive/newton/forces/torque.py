"""Torques: any formula, and the torsion spring."""

from collections.abc import Iterator

from sympy import Expr, S

from mechsym.derive.newton.forces.kind import Kind, Target
from mechsym.derive.newton.parts import Anchor, Body, Load
from mechsym.derive.newton.vectors import E_Z
from mechsym.notation.dimension import ANGLE, ENERGY


def _source(on: Target) -> Body | None:
    """The body under `by`, once it is clear that both ends of the torque can turn."""
    source = None
    if "by" in on.table:
        with on.table.reading("by") as name:
            source = on.world.body(name)
    if on.body.attitude is None or on.body.attitude.steered:
        raise on.table.refusal(
            f"a torque cannot turn {on.body.name}. Give it an inertia and a free attitude."
        )
    if source and source.attitude is None:
        raise on.table.refusal(
            f"{source.name} is a particle, so it cannot take the reaction to a torque.", "by"
        )
    return source


def _anchor(source: Body | None) -> Anchor | None:
    return Anchor(source.position, source.name) if source else None


def _torque(on: Target) -> Iterator[Load]:
    source = _source(on)
    torque = on.world.axial(on.table, "torque", ENERGY, on.body)
    in_plane = on.world.dimensions == 2
    says = ("is counted positive anticlockwise" if in_plane else "is given",)
    yield on.load(
        "torque", "tau", torque, says, torque.z if in_plane else None, source=_anchor(source), torque=True
    )


def _angle(body: Body, on: Target) -> Expr:
    angle = body.attitude.angle if body.attitude else None
    if angle is None or any(angle.has(*parts) for parts in on.world.unit_norms):
        raise on.table.refusal(f"a torsion spring counts whole turns, so {body.name} needs an angle.")
    return angle


def _torsion(on: Target) -> Iterator[Load]:
    source = _source(on)
    stiffness = on.scalar("torsion", ENERGY)
    rest = on.scalar("angle", ANGLE) if "angle" in on.table else S.Zero
    twist = _angle(on.body, on) - (_angle(source, on) if source else 0) - rest
    energy = None if on.world.moves(stiffness, rest) else stiffness * twist**2 / 2
    torque, says = -stiffness * twist, ("turns it back, in proportion to the twist",)
    yield on.load("spring torque", "tau_s", E_Z * torque, says, torque, energy, _anchor(source), torque=True)


TORQUE = Kind(("by",), _torque)
TORSION = Kind(("by", "angle"), _torsion)
