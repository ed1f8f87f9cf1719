"""How a rigid body is turned: by an angle, a rotor, Euler's angles or a quaternion."""

from collections.abc import Callable

import sympy
from sympy import Expr, cos, sin
from sympy.core.function import AppliedUndef

from mechsym.derive.newton.parts import Attitude
from mechsym.derive.newton.table import Table
from mechsym.derive.newton.vectors import E_Z, Axes, Vec, combine
from mechsym.derive.newton.world import SPACES, World
from mechsym.model.steps import step
from mechsym.notation.dimension import ANGLE, ANGULAR_RATE, NUMBER
from mechsym.notation.symbols import dot, equation


def plane_axes(cosine: Expr, sine: Expr) -> Axes:
    return Vec(cosine, sine), Vec(-sine, cosine), E_Z


def turned_by(angle: Expr, world: World, steered: bool = False) -> Attitude:
    return Attitude(plane_axes(cos(angle), sin(angle)), E_Z * world.rate(angle), angle=angle, steered=steered)


def _is_name(source: object) -> bool:
    return (
        source.isidentifier() and source != "pi"
        if isinstance(source, str)
        else isinstance(source, sympy.Symbol | AppliedUndef)
    )


def _angle(table: Table, body: str, world: World) -> Attitude:
    if "turning" in table:
        (heading,) = world.new_names(table, "angle", body, ["theta"])
        world.add_position(heading, world.scalar(table, "turning", ANGULAR_RATE), ANGLE)
        return turned_by(heading, world, steered=True)
    if _is_name(table["angle"]) and world.name(table, "angle") not in world.positions:
        world.new_coordinates(table, "angle", body, ["theta"], ANGLE)
    angle = world.scalar(table, "angle", ANGLE)
    return turned_by(angle, world, steered=not world.moves(angle))


def _rotor(table: Table, body: str, world: World) -> Attitude:
    scalar, plane = world.new_names(table, "rotor", body, ["R_0", "R_xy"])
    (spin,) = world.new_names(table, "spin", body, ["omega"])
    world.add_position(scalar, spin * plane / 2, NUMBER)
    world.add_position(plane, -spin * scalar / 2, NUMBER)
    world.add_speed(spin, ANGULAR_RATE)
    world.unit_norms.append((scalar, plane))
    size = sympy.sqrt(scalar**2 + plane**2)
    world.add_output("R", "size of the rotor", size, NUMBER, "A rotor that only turns has the size 1.", body)
    cosine, sine = scalar**2 - plane**2, -2 * scalar * plane
    turning = step(
        *("Its attitude is a rotor with scalar part ", scalar, " and bivector part ", plane, ". "),
        *(
            "Its spin is a bivector of size ",
            spin,
            ", and the rotor's rate is minus half the spin times the rotor.",
        ),
        show=[equation(dot(part), world.positions[part]) for part in (scalar, plane)],
    )
    return Attitude(plane_axes(cosine, sine), E_Z * spin, (turning,), sympy.atan2(sine, cosine))


def _euler_angles(table: Table, body: str, world: World) -> Attitude:
    phi, theta, psi = world.new_coordinates(table, "euler_angles", body, ["phi", "theta", "psi"], ANGLE)
    node, across, _ = plane_axes(cos(phi), sin(phi))
    tilted = (node, across * cos(theta) + E_Z * sin(theta), E_Z * cos(theta) - across * sin(theta))
    first, second, third = (combine(tilted, axis) for axis in plane_axes(cos(psi), sin(psi)))
    spin = Vec(
        dot(phi) * sin(theta) * sin(psi) + dot(theta) * cos(psi),
        dot(phi) * sin(theta) * cos(psi) - dot(theta) * sin(psi),
        dot(phi) * cos(theta) + dot(psi),
    )
    turning = step(
        "It is turned by ",
        phi,
        " about z, then ",
        theta,
        " about the new x, then ",
        psi,
        " about its own axis.",
    )
    return Attitude((first, second, third), spin, (turning,))


def _quaternion(table: Table, body: str, world: World) -> Attitude:
    parts = world.new_names(table, "quaternion", body, ["q_0", "q_1", "q_2", "q_3"])
    speeds = world.new_names(table, "spin", body, ["omega_1", "omega_2", "omega_3"])
    attitude, spin = sympy.Quaternion(*parts, norm=1), Vec(*speeds)
    for part, rate in zip(parts, (attitude * sympy.Quaternion(0, *spin)).args, strict=True):
        world.add_position(part, rate / 2, NUMBER)
    for speed in speeds:
        world.add_speed(speed, ANGULAR_RATE)
    world.unit_norms.append(tuple(parts))
    rotation = attitude.to_rotation_matrix()
    first, second, third = (Vec(*rotation.col(index)) for index in range(3))
    turning = step(
        "Its attitude is a unit quaternion. "
        "Its rate is half the quaternion times the spin, taken along the body's own axes.",
        show=[equation(dot(part), world.positions[part]) for part in parts],
    )
    return Attitude((first, second, third), spin, (turning,))


ATTITUDES: dict[str, tuple[int, Callable[[Table, str, World], Attitude]]] = {
    "angle": (2, _angle),
    "rotor": (2, _rotor),
    "euler_angles": (3, _euler_angles),
    "quaternion": (3, _quaternion),
}
"""Each with the number of dimensions that it works in."""


def read_attitude(table: Table, body: str, world: World) -> Attitude | None:
    kind = table.one_of(ATTITUDES)
    table.needs("turning", "angle")
    if kind not in ("rotor", "quaternion"):
        table.needs("spin", "rotor" if world.dimensions < 3 else "quaternion")
    if kind is None:
        return None
    dimensions, read = ATTITUDES[kind]
    if dimensions != world.dimensions:
        raise table.refusal(
            f"this turns a body {SPACES[dimensions]}, but the motion is {SPACES[world.dimensions]}.", kind
        )
    return read(table, body, world)
