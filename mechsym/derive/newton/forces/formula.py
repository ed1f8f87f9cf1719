"""Any force that can be written down: as a vector formula, or through its potential energy."""

from collections.abc import Iterator

from sympy import Expr, Symbol

from mechsym.derive.newton.forces.kind import Kind, Target
from mechsym.derive.newton.parts import Load, called
from mechsym.derive.newton.vectors import Vec
from mechsym.derive.potential import potential
from mechsym.notation.dimension import ENERGY, FORCE
from mechsym.notation.symbols import TIME


def _cartesian(on: Target) -> tuple[Symbol, ...]:
    """The body's own coordinates if it is free; otherwise none."""
    place = on.world.components(on.body.position)
    return place if all(part in on.world.positions for part in place) else ()


def _depends_on_place_alone(formula: Expr | Vec, on: Target) -> bool:
    place = _cartesian(on)
    return bool(place) and not on.world.moves(*(formula.free_symbols - set(place)))


def _energy_of(force: Vec, on: Target) -> Expr | None:
    """A force that changes with time is a drive, whose work is not counted as energy."""
    if "at" in on.table or TIME in force.free_symbols or not _depends_on_place_alone(force, on):
        return None
    return potential(dict(zip(_cartesian(on), force, strict=False))) if on.world.moves(force) else None


def _force(on: Target) -> Iterator[Load]:
    force = on.vector("force", FORCE)
    if "by" not in on.table:
        says = "acts off the centre" if "at" in on.table else "is given"
        yield on.load("applied force", "F", force, (says,), potential=_energy_of(force, on))
        return
    source = on.world.anchor(on.table, "by")
    if source.body is None:
        raise on.table.refusal("expected the body that exerts the force.", "by")
    yield on.load("applied force", "F", force, (f"is exerted by {called(source.body)}",), source=source)


def _potential(on: Target) -> Iterator[Load]:
    energy = on.scalar("potential", ENERGY)
    if not _depends_on_place_alone(energy, on):
        raise on.table.refusal(
            "expected a formula in the Cartesian coordinates of one free body.", "potential"
        )
    force = Vec(*(-energy.diff(coordinate) for coordinate in _cartesian(on)))
    yield on.load("force", "F", force, ("is minus the gradient of ", energy), potential=energy)


FORCE_FORMULA = Kind(("at", "by"), _force)
POTENTIAL = Kind((), _potential)
