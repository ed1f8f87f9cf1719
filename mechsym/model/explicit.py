"""The accelerations and multipliers of a small smooth model, as formulas."""

import sympy
from sympy import Expr, Symbol

from mechsym.errors import MechsymError
from mechsym.model.model import Model

MOST_COUPLED = 8


class TooCoupled(MechsymError):
    """The explicit formulas would be too long to be of use."""


def solved(model: Model) -> dict[Symbol, Expr]:
    if solved not in model.memo:
        unknowns = [*model.accelerations, *(constraint.multiplier for constraint in model.constraints)]
        model.memo[solved] = solve_linear(*model.linear_system, unknowns)
    return model.memo[solved]


def solve_linear(matrix: list[list[Expr]], right: list[Expr], unknowns: list[Symbol]) -> dict[Symbol, Expr]:
    """By Cramer's rule in each coupled group, which divides by nothing but the determinant."""
    found = {}
    for rows, columns in _groups(matrix):
        if len(columns) > MOST_COUPLED:
            raise TooCoupled(
                f"{len(columns)} accelerations and forces are coupled; formulas stop at {MOST_COUPLED}."
            )
        block = [[matrix[row][column] for column in columns] for row in rows]
        determinant = _determinant(block) if len(rows) == len(columns) else sympy.S.Zero
        if determinant == 0:
            names = ", ".join(unknowns[column].name for column in columns)
            raise MechsymError(
                f"The equations do not determine {names}: one of them follows from the others."
            )
        for place, column in enumerate(columns):
            swapped = [
                [*line[:place], right[row], *line[place + 1 :]] for line, row in zip(block, rows, strict=True)
            ]
            found[unknowns[column]] = _quotient(_determinant(swapped), determinant)
    return {unknown: found[unknown] for unknown in unknowns}


def _groups(matrix: list[list[Expr]]) -> list[tuple[list[int], list[int]]]:
    size = len(matrix)
    edges = [
        (row, size + column) for row in range(size) for column in range(size) if matrix[row][column] != 0
    ]
    groups = sympy.utilities.iterables.connected_components((list(range(2 * size)), edges))
    split = [
        (sorted(i for i in group if i < size), sorted(i - size for i in group if i >= size))
        for group in groups
    ]
    return [(rows, columns) for rows, columns in split if columns]


def _determinant(block: list[list[Expr]]) -> Expr:
    minors: dict[tuple[int, ...], Expr] = {(): sympy.S.One}

    def minor(columns: tuple[int, ...]) -> Expr:
        if columns not in minors:
            line = block[len(block) - len(columns)]
            minors[columns] = sympy.Add(
                *(
                    (-1) ** place * line[column] * minor(columns[:place] + columns[place + 1 :])
                    for place, column in enumerate(columns)
                    if line[column] != 0
                )
            )
        return minors[columns]

    return minor(tuple(range(len(block))))


def _quotient(top: Expr, bottom: Expr) -> Expr:
    if bottom.is_Add or any(factor.is_Add for factor in sympy.Mul.make_args(bottom)):
        return sympy.factor_terms(top) / sympy.factor_terms(bottom)
    return sympy.Add(*(term / bottom for term in sympy.Add.make_args(top)))
