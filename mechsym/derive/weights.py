"""Typed equations come scaled and ordered at will. This restores the masses that energy and momentum need."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy
from sympy import Expr, S

from mechsym.derive.algebra import factored, tidy
from mechsym.derive.potential import potential
from mechsym.derive.sampling import jacobian
from mechsym.model.model import Model

MOST_REWEIGHTED = 30


@dataclass(frozen=True)
class Balance:
    """The equations M q'' = f, each multiplied through by some weight."""

    mass: list[list[Expr]]
    force: list[Expr]

    def weighted(self, weights: list[Expr]) -> Balance:
        mass = [[tidy(w * entry) for entry in row] for w, row in zip(weights, self.mass, strict=True)]
        return Balance(mass, [w * force for w, force in zip(weights, self.force, strict=True)])


def balances(model: Model) -> Iterator[Balance]:
    """The equations as typed, then scaled in each way that may make them those of a Lagrangian."""
    typed = _in_order(model)
    yield typed
    if model.constraints or len(model.speeds) > MOST_REWEIGHTED:
        return
    yield typed.weighted([_denominator(force, model) for force in typed.force])
    if model.is_second_order and len(model.speeds) > 1:
        curved = typed.weighted([_metric_factor(typed, index, model) for index in range(len(model.speeds))])
        yield curved.weighted(_reciprocity(curved, model))


def _in_order(model: Model) -> Balance:
    """Each equation beside its own acceleration, which has a plus sign."""
    rows = list(zip(model.mass, model.force, strict=True))
    if any(row[index] == 0 for index, (row, _) in enumerate(rows)) and not model.constraints:
        rows.sort(key=lambda pair: [entry == 0 for entry in pair[0]])
    signs = [-1 if row[index].could_extract_minus_sign() else 1 for index, (row, _) in enumerate(rows)]
    return Balance(
        [
            [sign * entry for entry in row] if sign < 0 else list(row)
            for sign, (row, _) in zip(signs, rows, strict=True)
        ],
        [-force if sign < 0 else force for sign, (_, force) in zip(signs, rows, strict=True)],
    )


def _denominator(force: Expr, model: Model) -> Expr:
    """The mass that x'' = F/m was divided by."""
    constant = factored(force, model.state).as_independent(*model.state, as_Add=False)[0]
    return sympy.denom(constant).as_coeff_Mul()[1]


def _metric_factor(balance: Balance, index: int, model: Model) -> Expr:
    """The factor that makes r φ'' + 2 r' φ' a whole derivative: r, for d/dt (r² φ')."""
    row, speed = balance.mass[index], model.speeds[index]
    if [other for other, entry in enumerate(row) if entry != 0] != [index]:
        return S.One
    inertia, drag = row[index], balance.force[index].diff(speed)
    slopes = {
        q: tidy(drag.diff(v) / inertia + inertia.diff(q) / inertia, model.state)
        for q, v in zip(model.positions, model.speeds, strict=True)
        if v != speed
    }
    slopes = {
        q: slope.replace(sympy.tan, lambda a: sympy.sin(a) / sympy.cos(a)) for q, slope in slopes.items()
    }
    logarithm = None if any(slope.has(*model.speeds) for slope in slopes.values()) else potential(slopes)
    return S.One if logarithm is None else sympy.exp(logarithm).replace(sympy.Abs, lambda size: size)


def _reciprocity(balance: Balance, model: Model) -> list[Expr]:
    """Constant weights under which each coordinate acts on another as that one acts on it."""
    count = len(model.speeds)
    at_rest = dict.fromkeys(model.speeds, S.Zero)
    stiffness = jacobian([force.xreplace(at_rest) for force in balance.force], model.positions)
    by_speed = jacobian(balance.force, model.speeds)

    def ratio(i: int, j: int) -> Expr | None:
        pairs = [(balance.mass[i][j], balance.mass[j][i]), (stiffness[i][j], stiffness[j][i])]
        pairs.append((by_speed[i][j].xreplace(at_rest), -by_speed[j][i].xreplace(at_rest)))
        pairs.append((by_speed[i][j].diff(model.speeds[j]), -by_speed[j][i].diff(model.speeds[j])))
        quotients = (
            factored(a, model.state) / factored(b, model.state) for a, b in pairs if a != 0 and b != 0
        )
        return next((tidy(q) for q in quotients if not q.has(*model.state)), None)

    weights: dict[int, Expr] = {}
    for first in range(count):
        reached = [] if first in weights else [first]
        weights.setdefault(first, S.One)
        for i in reached:
            for j in set(range(count)) - weights.keys():
                if (found := ratio(i, j)) is not None:
                    weights[j] = weights[i] * found
                    reached.append(j)
    common = sympy.lcm_list([sympy.denom(weight) for weight in weights.values()])
    return [common * weights[index] for index in range(count)]
