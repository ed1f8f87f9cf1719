"""The Lorentz force, and the gyration that a uniform magnetic field causes."""

from collections.abc import Iterator, Sequence

import sympy

from mechsym.derive.newton.forces.kind import Kind, Target, charged
from mechsym.derive.newton.parts import Body, Load
from mechsym.derive.newton.vectors import FIXED_AXES, total
from mechsym.derive.newton.world import World
from mechsym.notation.dimension import ANGULAR_RATE, CHARGE, FORCE, LENGTH, SPEED


def _electric(on: Target) -> Iterator[Load]:
    force = on.vector("electric", FORCE / CHARGE) * on.charge
    says = ("is the charge times the electric field",)
    potential = None if on.world.moves(force) else -force.dot(on.point)
    yield on.load("electric force", "F_E", force, says, potential=potential)


def _magnetic(on: Target) -> Iterator[Load]:
    field = on.world.axial(on.table, "magnetic", FORCE / CHARGE / SPEED, on.body)
    says = (
        "is the charge times velocity cross field, or equally the field's bivector dotted with the velocity",
    )
    yield on.load("magnetic force", "F_B", on.body.velocity.cross(field) * on.charge, says)


ELECTRIC = Kind((), _electric, charged)
MAGNETIC = Kind((), _magnetic, charged)


def add_gyration(body: Body, loads: Sequence[Load], world: World) -> None:
    """The frequency, drift and radius of a free charge under a uniform field and constant forces."""
    speeds = world.components(body.velocity)
    if body.charge is None or not all(speed in world.speeds for speed in speeds):
        return
    force = total(load.vector for load in loads if not load.torque)
    if not all(part.is_polynomial(*speeds) for part in force):
        return
    steady = force.map(lambda part: part.xreplace(dict.fromkeys(speeds, sympy.S.Zero)))
    # For F = v × b, the sum of e × ∂F/∂v over the axes is -2 b; in the plane too.
    turning = total(axis.cross(force.diff(speed)) for axis, speed in zip(FIXED_AXES, speeds, strict=False))
    field = (turning / sympy.Integer(-2)).map(sympy.expand)
    rest = (force - steady - body.velocity.cross(field)).map(sympy.expand)
    unknown = any(steady.free_symbols & {load.label} for load in loads)
    if rest or unknown or not field or not world.is_constant(steady, field, body.mass):
        return
    frequency, drift = field.norm() / body.mass, steady.cross(field) / field.square()
    why = "The magnetic force turns the velocity across the field at a steady rate, whatever the speed."
    world.add_output("omega_c", "cyclotron frequency", frequency, ANGULAR_RATE, why, body.name)
    why = "At the drift velocity the magnetic force cancels the steady force across the field."
    world.add_output("v_d", "drift speed", drift.norm(), SPEED, why, body.name)
    across = (body.velocity - drift).cross(field / field.norm()).map(sympy.factor_terms)
    why = "Seen from the drifting frame it circles the field, with the radius speed over rate."
    world.add_output(
        "r_c",
        "cyclotron radius",
        sympy.sqrt(sympy.factor_terms(across.square())) / frequency,
        LENGTH,
        why,
        body.name,
    )
