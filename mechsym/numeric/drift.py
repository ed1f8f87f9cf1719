"""How well a run kept what the physics keeps."""

import numpy as np
import sympy
from sympy import Expr

from mechsym.model.setup import Setup
from mechsym.numeric.simulate import Run
lazy from mechsym.derive.conservation import conserved


def drifts(setup: Setup, run: Run) -> dict[str, float]:
    """The largest change in each conserved quantity and constraint, over the largest size of its terms."""
    model = setup.model
    kept = {name: result.formula for name, result in conserved(setup).items()}
    for number, constraint in enumerate(model.constraints, start=1):
        kept["constraint" if len(model.constraints) == 1 else f"constraint {number}"] = constraint.expr
    for group in model.unit_norms:
        kept[f"size of ({', '.join(map(str, group))})"] = sympy.sqrt(sum(part**2 for part in group))
    kept = {name: formula for name, formula in kept.items() if not setup.missing(formula)}
    if not kept:
        return {}
    table = run.along([*kept.values(), *map(uncancelled, kept.values())])
    values, sizes = table[:, : len(kept)], table[:, len(kept) :].max(axis=0)
    # A jump may change any of them by right, so each stretch is measured from its own start.
    stretches = np.split(
        values, np.flatnonzero(np.diff(run.t) == 0) + 1 if model.walls or model.resets else []
    )
    changes = np.max([np.abs(part - part[0]).max(axis=0) for part in stretches], axis=0) / np.where(
        sizes > 0, sizes, 1
    )
    return dict(zip(kept, changes.tolist(), strict=True))


def uncancelled(expr: Expr) -> Expr:
    """What the formula would be if none of its terms cancelled: an energy of zero still has a scale."""
    if expr.is_Add or expr.is_Mul:
        return expr.func(*map(uncancelled, expr.args), evaluate=False)
    return sympy.Abs(expr, evaluate=False)
