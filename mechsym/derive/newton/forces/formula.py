"""Any force that can be written down: as a vector formula, or through its potential energy."""

from collections.abc import Iterator

from mechsym.derive.newton.forces.kind import Kind, Target
from mechsym.derive.newton.parts import Load
from mechsym.derive.newton.vectors import Vec
from mechsym.notation.dimension import ENERGY, FORCE


def _force(on: Target) -> Iterator[Load]:
    force = on.vector("force", FORCE)
    source = None
    if "by" in on.table:
        source = on.world.anchor(on.table, "by")
        if source.body is None:
            raise on.table.refusal("expected the body that exerts the force.", "by")
    says = f"is exerted by {source.body}" if source else "is given"
    yield on.load(
        "applied force", "F", force, (says + (", off the centre" if "at" in on.table else ""),), source=source
    )


def _potential(on: Target) -> Iterator[Load]:
    energy = on.scalar("potential", ENERGY)
    world = on.world
    place = world.components(on.body.position)
    variables = {name for name in energy.free_symbols if world.moves(name)}
    if not all(part in world.positions for part in place) or not variables <= set(place):
        raise on.table.refusal(
            "expected a formula in the Cartesian coordinates of one free body.", "potential"
        )
    force = Vec(*(-energy.diff(coordinate) for coordinate in place))
    yield on.load("force", "F", force, ("is minus the gradient of ", energy), potential=energy)


FORCE_FORMULA = Kind(("at", "by"), _force)
POTENTIAL = Kind((), _potential)
