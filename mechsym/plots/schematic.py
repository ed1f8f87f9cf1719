"""A scene for a system that was given as equations or energies, and so has no bodies of its own."""

import re
from collections import defaultdict
from itertools import pairwise

import numpy as np
import sympy
from sympy import Expr, Symbol

from mechsym.model.scene import Body, Link, Marker, Scene, Vector
from mechsym.model.setup import Setup
from mechsym.model.traversal import formulas_in, subexpressions
from mechsym.numeric.evaluate import evaluator

_ZERO = sympy.S.Zero
_ANGLE_NAME = re.compile(r"(var)?(theta|phi|psi)")


def coordinates_of(setup: Setup) -> tuple[Symbol, ...]:
    return setup.model.positions or setup.model.state


def _point(name: str, *position: Expr) -> Body:
    return Body(name, tuple(map(sympy.S, position)), _ZERO)


def turned(setup: Setup) -> set[Symbol]:
    """The names that stand by themselves in a sine or cosine."""
    if turned not in setup.memo:
        parts = subexpressions(*formulas_in((setup.model.force, setup.model.mass, setup.start)))
        arguments = [part.args[0] for part in parts if isinstance(part, sympy.sin | sympy.cos | sympy.tan)]
        terms = {term for argument in arguments for term in sympy.Add.make_args(argument)}
        setup.memo[turned] = {name for term in terms for name in (term, -term) if name.is_Symbol}
    return setup.memo[turned]


def angles_of(setup: Setup) -> list[Symbol]:
    """The coordinates that go round: by their unit, their name, or their place in a sine or cosine."""
    return [
        name
        for name in coordinates_of(setup)
        if getattr(setup.dimensions.get(name), "angular", False)
        or _ANGLE_NAME.match(name.name)
        or (name.name[0] not in "xyz" and name in turned(setup))
    ]


def to_scale(setup: Setup) -> Scene | None:
    """Points, where the names are Cartesian (x, y; x_1, y_1, z_1) or polar (r and an angle)."""
    names = coordinates_of(setup)
    angles = angles_of(setup)
    others = [name for name in names if name not in angles]
    if len(angles) == len(others) == 1 and others[0].name in ("r", "rho"):
        radius, angle = others[0], angles[0]
        point = _point(radius.name, radius * sympy.cos(angle), radius * sympy.sin(angle))
        return Scene((point,), markers=(Marker("pivot", (_ZERO, _ZERO)),))
    groups: dict[str, dict[str, Symbol]] = defaultdict(dict)
    for name in sorted(others, key=str):
        groups[name.name[1:]][name.name[0]] = name
    letters = {"".join(group) for group in groups.values()}
    if len(letters) != 1 or letters.pop() not in ("xy", "xz", "yz", "xyz"):
        return None
    bodies = tuple(_point(f"body {suffix.strip('_')}", *group.values()) for suffix, group in groups.items())
    rods = [rod for constraint in setup.model.constraints if (rod := _rod(constraint.expr, bodies))]
    fixed = dict.fromkeys(rod.ends[0] for rod in rods if not sympy.Tuple(*rod.ends[0]).has(*names))
    return Scene(bodies, tuple(rods), markers=tuple(Marker("pivot", point) for point in fixed))


def _rod(constraint: Expr, bodies: tuple[Body, ...]) -> Link | None:
    """A constraint on the square of a distance, whose gradient therefore points from the rod's other end."""
    for body in bodies:
        curvature = sympy.hessian(constraint, body.position)
        scale = curvature[0]
        if scale.is_number and scale and curvature == scale * sympy.eye(curvature.rows):
            other = tuple(sympy.expand(name - constraint.diff(name) / scale) for name in body.position)
            return Link("rod", (other, body.position))
    return None


def diagram(setup: Setup, reach: float) -> Scene:
    """Each angle as an arm, and each other coordinate as a bead on a line. `reach` is how far the beads go."""
    names, angles = coordinates_of(setup), angles_of(setup)
    if len(angles) == len(names):
        return _arms(setup, angles, _chain_lengths(setup, angles), (_ZERO, _ZERO), 1.0)
    beads = [name for name in names if name not in angles]
    if len(names) == 1 and names[0].name in ("y", "z", "h"):
        return Scene((_point(names[0].name, _ZERO, names[0]),))
    gap = reach * min(0.15, 0.7 / len(beads))
    bodies = tuple(_point(name.name, name, -row * gap) for row, name in enumerate(beads))
    carried = len(beads) == len(angles) == 1 and _are_coupled(setup)
    arms = _arms(setup, angles, None, (beads[0], _ZERO) if carried else (_ZERO, reach / 2), reach / 3)
    return Scene(bodies + arms.bodies, arms.links, markers=() if carried else arms.markers)


def _are_coupled(setup: Setup) -> bool:
    """Whether the mass matrix joins two coordinates, as it does for a pendulum that hangs from a cart."""
    return len(setup.model.mass) == 2 and setup.model.mass[0][1] != 0


def _at_zero(setup: Setup, formulas: list[Expr]) -> np.ndarray:
    return evaluator(setup.model, formulas)(setup.floats, 0.0, np.zeros(len(setup.model.state)))


def _chain_lengths(setup: Setup, angles: list[Symbol]) -> np.ndarray | None:
    """In a chain of pendulums the last row of the mass matrix is m lₙ lᵢ cos(θₙ - θᵢ)."""
    row = setup.model.mass[-1]
    if len(angles) < 2 or len(row) != len(angles):
        return None
    if not all(entry.has(a) and entry.has(angles[-1]) for entry, a in zip(row[:-1], angles, strict=False)):
        return None
    lengths = _at_zero(setup, list(row))
    return lengths / lengths[-1] if (lengths > 0).all() else None


def _arms(
    setup: Setup, angles: list[Symbol], chain: np.ndarray | None, origin: Vector, length: float
) -> Scene:
    """End to end if they form a chain, and else side by side."""
    if chain is None:
        pivots = [(origin[0] + 2.4 * length * i, origin[1]) for i in range(len(angles))]
        ends = [(p, _arm_end(setup, p, a, length)) for p, a in zip(pivots, angles, strict=True)]
    else:
        pivots, joints = [origin], [origin]
        for angle, own in zip(angles, chain, strict=True):
            joints.append(_arm_end(setup, joints[-1], angle, length * own))
        ends = list(pairwise(joints))
    return Scene(
        tuple(_point(angle.name, *end) for angle, (_, end) in zip(angles, ends, strict=True)),
        tuple(Link("rod", pair) for pair in ends),
        markers=tuple(Marker("pivot", pivot) for pivot in pivots),
    )


def _arm_end(setup: Setup, pivot: Vector, angle: Symbol, length: float) -> Vector:
    """An angle of zero hangs down, unless the forces drive it away from there: then it stands up."""
    model = setup.model
    force = (
        model.force[coordinates_of(setup).index(angle)] if len(model.force) == len(model.positions) else _ZERO
    )
    stiffness = force.diff(angle)
    stands = not stiffness.has(sympy.DiracDelta, sympy.Derivative) and _at_zero(setup, [stiffness])[0] > 0
    return pivot[0] + length * sympy.sin(angle), pivot[1] + (length if stands else -length) * sympy.cos(angle)
