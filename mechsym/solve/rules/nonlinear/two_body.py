"""Two bodies that act on each other through their separation: the centre of mass, and one body."""

from collections.abc import Mapping
from itertools import combinations

import sympy
from sympy import Expr, Symbol

from mechsym.notation.symbols import TIME, dot, equation
from mechsym.solve.motion import Block, Motion
from mechsym.solve.rules.nonlinear.common import (
    ONE,
    ZERO,
    accelerations,
    at_start,
    identical,
    lettered,
    period,
    period_of,
    with_velocities,
)
from mechsym.solve.tidy import like_terms, shorten
from mechsym.solve.working import Working, rule

type Pairs = list[tuple[Symbol, Symbol]]


@rule
def two_bodies(work: Working) -> Motion | None:
    block, pulls = work.block, accelerations(work.block)
    pairs = _pairs(block, pulls) if len(pulls) in (4, 6) else []
    if not pairs or 2 * len(pairs) != len(pulls):
        return None
    gaps = [work.variable(_common_name(first, second)) for first, second in pairs]
    pairs, share, shared = _bodies(block, pulls, pairs)
    if not pairs:
        return None
    places: dict[Symbol, Expr] = {}
    rates: dict[Symbol, Expr] = {}
    start = {}
    for (first, second), gap in zip(pairs, gaps, strict=True):
        places |= {
            first: gap,
            second: ZERO,
            block.velocities[first]: dot(gap),
            block.velocities[second]: ZERO,
        }
    for (first, second), gap in zip(pairs, gaps, strict=True):
        rates |= {gap: dot(gap), dot(gap): shorten((pulls[first] - pulls[second]).xreplace(places))}
        start[gap] = at_start(work, first - second)
        start[dot(gap)] = at_start(work, block.velocities[first] - block.velocities[second])
    work.say(
        "The forces are equal and opposite, and depend only on the separation. So the centre of mass moves freely, "
        "and the separation moves as one body of the reduced mass.",
        show=[
            *(equation(gap, first - second) for (first, second), gap in zip(pairs, gaps, strict=True)),
            *(equation(dot(dot(gap)), rates[dot(gap)]) for gap in gaps),
        ],
    )
    _reduced_mass(work, pairs[0], share)
    relative = work.solve(rates, start)
    positions, drifts = {}, False
    for (first, second), gap, field in zip(pairs, gaps, shared, strict=True):
        mean = shorten(1 - share) * first + share * second
        velocity = at_start(work, mean.xreplace(block.velocities))
        centre = at_start(work, mean) + velocity * TIME + field * TIME**2 / 2
        drifts |= not (work.vanishes(velocity) and field == 0)
        positions[first] = centre + share * relative.state[gap]
        positions[second] = centre - shorten(1 - share) * relative.state[gap]
    shown = (equation(name, lettered(work, formula)) for name, formula in positions.items())
    work.say("Each body is at the centre of mass plus its share of the separation.", show=shown)
    if drifts and relative.period:
        work.fact("orbital period", "T", relative.period.form)
    return work.motion(with_velocities(block, positions), period=period(work, period_of(relative)))


def _pairs(block: Block, pulls: Mapping[Symbol, Expr]) -> Pairs:
    """The coordinates that can be shifted together, in place and in velocity, with no effect on any force."""
    shift, boost = sympy.Dummy(), sympy.Dummy()

    def is_invariant(pair: tuple[Symbol, Symbol]) -> bool:
        moved = {x: x + shift for x in pair} | {
            block.velocities[x]: block.velocities[x] + boost for x in pair
        }
        return identical((pull, pull.xreplace(moved)) for pull in pulls.values())

    pairs = list(filter(is_invariant, combinations(pulls, 2)))
    return pairs if len({x for pair in pairs for x in pair}) == 2 * len(pairs) else []


def _bodies(block: Block, pulls: Mapping[Symbol, Expr], pairs: Pairs) -> tuple[Pairs, Expr, list[Expr]]:
    """The pairs with one body first in each; m₂/(m₁ + m₂); and the uniform field that acts on both."""
    first, second = pairs[0]
    mutual = [pulls[x] - like_terms(pulls[x], *block.rates).get(ONE, ZERO) for x in (first, second)]
    share = shorten(mutual[0] / shorten(mutual[0] - mutual[1]))
    if block.varies(share):
        return [], ZERO, []
    ordered, fields = [], []
    for pair in pairs:
        means = (
            (a, b, shorten(shorten(1 - share) * pulls[a] + share * pulls[b])) for a, b in (pair, pair[::-1])
        )
        found = next((mean for mean in means if not block.varies(mean[2])), None)
        if found is None:
            return [], ZERO, []
        ordered.append(found[:2])
        fields.append(found[2])
    return ordered, share, fields


def _common_name(first: Symbol, second: Symbol) -> str:
    """x for x_1 and x_2."""
    return first.name[0] if first.name[0] == second.name[0] else "s"


def _reduced_mass(work: Working, pair: tuple[Symbol, Symbol], share: Expr) -> None:
    """Only where the equations show the masses, and have not been divided by them."""
    model = work.block.setup.model
    speeds = [work.block.velocities[x] for x in pair]
    if set(speeds) <= set(model.speeds):
        first, second = (model.mass[i][i] for i in map(model.speeds.index, speeds))
        if (first, second) != (1, 1) and identical([(share, second / (first + second))]):
            work.fact("reduced mass", "mu", shorten(first * second / (first + second)))
