"""Formulas at random points, to many digits: what vanishes at each of them vanishes everywhere.

This decides identities that no simplifier could, in a time that is known beforehand.
"""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import mpmath
import sympy
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from mechsym.derive.algebra import Workspace
from mechsym.model.model import Model
from mechsym.model.setup import Setup
from mechsym.notation.special.precise import Round, real_part
from mechsym.notation.symbols import TIME, symbol

type Number = Any
"""An mpmath number."""

precisely = mpmath.workdps(150)
"""Decorates every entry point that works with a `Point`."""

_NEGLIGIBLE = mpmath.mpf("1e-100")
_ATTEMPTS = 60
_NEWTON_STEPS = 40


class Point(Round):
    """Values for some symbols. Any other is drawn when it is first needed, as a positive parameter."""

    def __init__(self, values: Mapping[Symbol, Any], seed: int = 0) -> None:
        super().__init__({})
        self.values, self.seed = dict(values), seed

    def also(self, values: Mapping[Symbol, Any]) -> Point:
        return Point({**self.values, **values}, self.seed)

    def real(self, expr: Basic) -> Number | None:
        number = real_part(self(expr))
        return number if mpmath.isfinite(number) else None

    def vanishes(self, expr: Basic) -> bool:
        return is_negligible(self(expr))

    def holds(self, condition: Basic) -> bool:
        return self._holds(condition)

    def matrix(self, rows: Iterable[Iterable[Expr]]) -> mpmath.matrix:
        return mpmath.matrix([[self(entry) for entry in row] for row in rows])

    def _work_out(self, node: Basic) -> Number:
        if node.is_Symbol:
            value = self.values[node] if node in self.values else drawn(node, self.seed)
            return self(value) if isinstance(value, Basic) else value
        if isinstance(node, AppliedUndef | sympy.Derivative | sympy.Integral) and node.has(AppliedUndef):
            return self(node.replace(lambda part: isinstance(part, AppliedUndef), _any_function).doit())
        if isinstance(node, sympy.DiracDelta):
            return mpmath.nan if self.vanishes(node.args[0]) else mpmath.mpf(0)
        return super()._work_out(node)


def is_negligible(number: Number) -> bool:
    return bool(abs(number) < _NEGLIGIBLE)


def drawn(name: Symbol, seed: int) -> Number:
    """Between 0.2 and 1.5, so that an angle is acute; later seeds go wider."""
    widening = 1 + seed // 12
    return mpmath.mpf(random.Random(f"{name.name} {seed}").uniform(0.2, 1.5) ** widening)


def _any_function(call: AppliedUndef) -> Expr:
    """A function that the user left open, as a cubic with drawn coefficients."""
    argument = sympy.Add(*call.args)
    return sympy.Add(*(symbol(f"{call.name}#{power}") * argument**power for power in range(4)))


def any_values(setup: Setup, seed: int) -> Point:
    """Parameters at random, each with the sign of its given value."""
    negative = [name for name, value in setup.floats.items() if value < 0]
    negative += [name for name in setup.unstated if random.Random(f"{name.name} sign {seed}").random() < 0.5]
    return Point({name: -drawn(name, seed) for name in negative}, seed)


def given_values(setup: Setup, seed: int = 0) -> Point:
    return any_values(setup, seed).also(setup.values)


def states(model: Model, parameters: Iterable[Point], count: int) -> list[Point]:
    """Up to `count` states that keep the constraints, each with its accelerations and reactions.

    Walls and friction push with forces of random size, so whatever holds here holds in every phase.
    """
    ties = state_constraints(model)
    slopes = jacobian(ties, model.state)
    found = (_state(model, point, ties, slopes) for point in islice(parameters, _ATTEMPTS))
    return list(islice(filter(None, found), count))


def state_constraints(model: Model) -> list[Expr]:
    """All that is zero in every state: the constraints, their rates, and unit norms."""
    holonomic = [c.expr for c in model.constraints if not c.expr.has(*model.speeds)]
    norms = [sympy.Add(*(part**2 for part in parts)) - 1 for parts in model.unit_norms]
    return [*holonomic, *norms, *(model.velocity_form(c.expr) for c in model.constraints)]


def jacobian(formulas: Sequence[Expr], variables: Sequence[Symbol]) -> list[list[Expr]]:
    space = Workspace(variables)
    gradients = [space.gradient(space.read(formula)) for formula in formulas]
    return [[space.write(row[x]) if x in row else sympy.S.Zero for x in variables] for row in gradients]


def _state(model: Model, parameters: Point, ties: list[Expr], slopes: list[list[Expr]]) -> Point | None:
    chance = random.Random(parameters.seed)
    # Smaller and smaller states, for formulas that are real only near the origin or at low speed.
    reach = (2.5, 1.0, 6.0, 0.3, 0.05)[parameters.seed % 5]
    lowest = -1 if parameters.seed % 3 else 0.1
    guess = {name: mpmath.mpf(reach * chance.uniform(lowest, 1)) for name in model.state}
    point = root_near(
        parameters.also({**guess, TIME: mpmath.mpf(reach * chance.random())}), ties, slopes, model.state
    )
    return point and with_accelerations(model, point)


def root_near(
    point: Point, equations: Sequence[Expr], slopes: Sequence[Sequence[Expr]], unknowns: Sequence[Symbol]
) -> Point | None:
    """Newton's method by least squares, so the equations may be too few or repeat each other."""
    for _ in range(_NEWTON_STEPS):
        residuals: list[Number] = [point.real(equation) for equation in equations]
        if None in residuals:
            return None
        if all(is_negligible(residual * 1e20) for residual in residuals):
            return point
        matrix = point.matrix(slopes)
        normal = matrix * matrix.T
        damping = mpmath.diag([normal[i, i] * mpmath.mpf("1e-70") or 1 for i in range(normal.rows)])
        weights = _solution(normal + damping, residuals)
        if weights is None:
            return None
        change = matrix.T * mpmath.matrix(weights)
        point = point.also({name: point(name) - change[i] for i, name in enumerate(unknowns)})
    return None


def with_accelerations(model: Model, point: Point) -> Point | None:
    """The point with its accelerations and multipliers; None where these are not real and finite."""
    rows, right = model.linear_system
    forces: list[Number] = [point.real(force) for force in right]
    if None in forces or None in map(point.real, model.rates):
        return None
    for size, direction in _pushes(model):
        for index, share in enumerate(direction):
            forces[index] += point(size) * point(share)
    if all(entry is sympy.S.Zero for i, row in enumerate(rows) for entry in (*row[:i], *row[i + 1 :])):
        masses: list[Number] = [point.real(row[i]) for i, row in enumerate(rows)]
        solution = [force / mass for force, mass in zip(forces, masses, strict=True)] if all(masses) else None
    else:
        solution = _solution(point.matrix(rows), forces)
    unknowns = (*model.accelerations, *(constraint.multiplier for constraint in model.constraints))
    return point.also(dict(zip(unknowns, solution, strict=True))) if solution else None


def _pushes(model: Model) -> Iterator[tuple[Symbol, tuple[Expr, ...]]]:
    for wall in model.walls:
        yield wall.multiplier, model.gradient(wall.gap)
    for friction in model.all_frictions:
        yield from zip(friction.forces, map(model.gradient, friction.slip), strict=True)


def _solution(matrix: mpmath.matrix, right: Sequence[Number]) -> list[Number] | None:
    if not all(mpmath.isfinite(real_part(entry)) for entry in matrix):
        return None
    try:
        return list(map(real_part, mpmath.lu_solve(matrix, list(right))))
    except ZeroDivisionError, TypeError:  # mpmath finds no pivot in a column of zeros
        return None
