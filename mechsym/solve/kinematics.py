"""What "position", "velocity", "acceleration" and "speed" stand for in a given system."""

import sympy
from sympy import Expr, Symbol

from mechsym.model.reading import likely_dimension
from mechsym.model.setup import Setup
from mechsym.notation.dimension import ANGLE, LENGTH, SPEED
from mechsym.notation.symbols import dot
from mechsym.solve.tidy import shorten

_LINEAR = ("position", "velocity", "acceleration")
_ANGULAR = ("angle", "angular velocity", "angular acceleration")


def components(setup: Setup) -> dict[str, tuple[Symbol, ...]]:
    """Each word that has a clear meaning here, with one symbol for each axis."""
    model = setup.model
    if not model.positions:
        lengths, speeds = (
            [name for name in model.speeds if likely_dimension(setup, name) == kind]
            for kind in (LENGTH, SPEED)
        )
        if len(speeds) != 1:
            return {}
        found = {"velocity": (speeds[0],), "acceleration": (dot(speeds[0]),)}
        return found | ({"position": (lengths[0],)} if len(lengths) == 1 else {})
    if not model.is_second_order:
        return {}
    kinds = {name: likely_dimension(setup, name) for name in model.positions}
    angles = [name for name, kind in kinds.items() if kind == ANGLE]
    axes = [name for name, kind in kinds.items() if kind in (LENGTH, None)]
    found = _with_rates(_ANGULAR, angles) if len(kinds) == len(angles) == 1 else {}
    return found | (_with_rates(_LINEAR, axes) if axes and _place_one_body(setup, axes) else {})


def _with_rates(words: tuple[str, ...], names: list[Symbol]) -> dict[str, tuple[Symbol, ...]]:
    rates = tuple(map(dot, names))
    return dict(zip(words, (tuple(names), rates, tuple(map(dot, rates))), strict=True))


def _place_one_body(setup: Setup, axes: list[Symbol]) -> bool:
    """Whether they measure true lengths along one body's way, as x on a wire y = f(x) does not."""
    model = setup.model
    speeds = [output.expr for output in model.outputs.values() if output.meaning.startswith("speed")]
    if speeds:
        return all(shorten(speed**2 - _size(tuple(map(dot, axes))) ** 2) == 0 for speed in speeds)
    if len(axes) < len(model.positions):
        return False
    if model.lagrangian is not None:
        inertia = sympy.hessian(model.lagrangian, list(map(dot, axes)))
        if inertia.has(*axes) or inertia != inertia[0] * sympy.eye(len(axes)):
            return False
    return len(axes) == 1 or {axis.name for axis in axes} <= {"x", "y", "z"}


def _size(vector: tuple[Symbol, ...]) -> Expr:
    return sympy.sqrt(sum(part**2 for part in vector))


def scalar_names(setup: Setup) -> dict[str, Expr]:
    """The words that are one formula, and so may stand in another or in a condition."""
    known = components(setup)
    names: dict[str, Expr] = {words: parts[0] for words, parts in known.items() if len(parts) == 1}
    return names | ({"speed": _size(known["velocity"])} if "velocity" in known else {})
