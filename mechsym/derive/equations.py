"""A model from equations of motion, first or second order, in any arrangement."""

from collections.abc import Sequence
from typing import Any

from sympy import Eq, Expr, Symbol

from mechsym.errors import MechsymError
from mechsym.model.building import split
from mechsym.model.model import Model, check_size
from mechsym.model.steps import step
from mechsym.notation.parse import Reader
from mechsym.notation.printing import text
from mechsym.notation.symbols import TIME, dot, order


def equations_model(sources: Sequence[Any]) -> Model:
    if not sources:
        raise MechsymError("""Give at least one equation, as in ms.equations("m x'' = -k x").""")
    check_size(len(sources))
    reader = Reader(*sources)
    equations = [reader.equation(source) for source in sources]
    held = [equation.free_symbols for equation in equations]
    present = set().union(*held)
    _check_names(reader.coordinates, present)
    positions = tuple(name for name in reader.coordinates if dot(dot(name)) in present)
    speeds = tuple(dot(name) if name in positions else name for name in reader.coordinates)
    highest = [dot(speed) for speed in speeds]
    mass, force = split([equation.lhs - equation.rhs for equation in equations], highest)
    _check_determined(equations, highest, mass)
    rows = _matched_rows(mass, highest)
    return Model(
        positions=positions,
        speeds=speeds,
        rates=tuple(map(dot, positions)),
        mass=tuple(mass[row] for row in rows),
        force=tuple(force[row] for row in rows),
        equations=tuple(equations),
        derivation=step(f"The equation{'s' * (len(equations) > 1)} of motion:", show=equations),
        caller_symbols=reader.caller_symbols,
    )


def _check_names(coordinates: list[Symbol], present: set[Symbol]) -> None:
    if not coordinates:
        raise MechsymError(
            "No name carries a prime. Coordinates are marked by their derivatives, as in x'' = -g."
        )
    if TIME in coordinates:
        raise MechsymError("t is time, so it cannot carry a prime. Choose another name for that coordinate.")
    for name in sorted((name for name in present if order(name) > 2), key=str):
        stem = name.name.rstrip("'")
        raise MechsymError(
            f"{name} is of order {order(name)}; the limit is 2. Add a variable: {stem}'' = a, a' = ..."
        )


def _check_determined(equations: list[Eq], highest: list[Symbol], mass: Sequence[Sequence[Expr]]) -> None:
    for equation, row in zip(equations, mass, strict=True):
        if not any(entry != 0 for entry in row):
            raise MechsymError(
                f"{text(equation)} holds none of {', '.join(map(str, highest))}, so it is no equation of motion. "
                "Give a value or formula with .given(...), or a constraint with ms.lagrange(constraints=[...])."
            )
    if len(equations) > len(highest):
        raise MechsymError(
            f"There are {len(equations)} equations for {', '.join(map(str, highest))}; each coordinate needs just one."
        )


def _matched_rows(mass: Sequence[Sequence[Expr]], highest: list[Symbol]) -> list[int]:
    """One equation for each highest derivative, so that the mass matrix has no zero on its diagonal."""
    row_of: dict[int, int] = {}

    def assign(row: int, tried: set[int]) -> bool:
        columns = [column for column, entry in enumerate(mass[row]) if entry != 0]
        for column in sorted(
            columns, key=lambda column: (column in row_of, -highest[column].name.count("'"))
        ):
            if column not in tried:
                tried.add(column)
                if column not in row_of or assign(row_of[column], tried):
                    row_of[column] = row
                    return True
        return False

    for row in range(len(mass)):
        assign(row, set())
    for column, derivative in enumerate(highest):
        if column not in row_of:
            name = derivative.name.rstrip("'")
            raise MechsymError(
                f"{name} carries a prime, so it is a coordinate, but no equation is left for it. "
                f"Add one for {name}'' or {name}', or check the spelling."
            )
    return [row_of[column] for column in range(len(highest))]
