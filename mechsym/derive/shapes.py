"""The shape of a mode as formulas, for when values are missing and numbers will not do."""

from collections.abc import Sequence

import numpy as np
from sympy import Expr, Matrix, Symbol, factor

from mechsym.derive.algebra import size
from mechsym.derive.linearisation import Linear
from mechsym.derive.sampling import Point

_MOST_COORDINATES = 4
_LONGEST = 40


def shape_formula(
    linear: Linear, frequency: Expr, shape: Sequence[complex], point: Point
) -> dict[Symbol, Expr]:
    """A column of cofactors of K - ω² M, if one is short and has the numeric `shape` at the point. Else empty."""
    model = linear.equilibrium.model
    count = len(model.positions)
    if not model.is_second_order or model.constraints or count > _MOST_COORDINATES:
        return {}
    laws: Matrix = linear.force[:, :count] + frequency**2 * linear.mass
    first = int(np.flatnonzero(shape)[0])
    for row in range(count):
        cofactors = [laws.cofactor(row, column, method="berkowitz") for column in range(count)]
        if point.vanishes(cofactors[first]):
            continue
        if not np.allclose([complex(point(c / cofactors[first])) for c in cofactors], np.array(shape)):
            break
        ratios = [factor(cofactor.expand() / cofactors[first].expand()) for cofactor in cofactors]
        return dict(zip(model.positions, ratios, strict=True)) if max(map(size, ratios)) <= _LONGEST else {}
    return {}
