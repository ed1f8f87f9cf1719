"""Evaluates a model at one instant, so that a test can set it beside a textbook formula."""

import numpy as np
import sympy

import mechsym as ms

GRAVITY = {"gravity": "g"}


def instant(vocabulary, **values):
    """The accelerations, multipliers and outputs, by symbol and by meaning. x_dot stands for x'."""
    model = ms.newton(**vocabulary).problem.statement.model
    known = {name.replace("_dot", "'"): value for name, value in values.items()}

    def number(expr):
        return float(expr.xreplace({name: sympy.Float(known[name.name]) for name in expr.free_symbols}))

    matrix, right = model.linear_system
    solution = np.linalg.solve([[number(entry) for entry in row] for row in matrix], list(map(number, right)))
    unknowns = (*model.accelerations, *(constraint.multiplier for constraint in model.constraints))
    known |= {name.name: value for name, value in zip(unknowns, solution, strict=True)}
    found = dict(known)
    for name, output in model.outputs.items():
        if all(symbol.name in known for symbol in output.expr.free_symbols):
            found[name.name] = found[output.meaning] = number(output.expr)
    return found


def words(derivation):
    return " ".join(str(derivation).split())
