"""Equations that can be solved apart, or one after another."""

from collections.abc import Iterable

from sympy import Expr, Symbol
from sympy.utilities.iterables import connected_components, strongly_connected_components

from mechsym.model.result import inline
from mechsym.notation.symbols import dot, equation
from mechsym.solve.motion import Block, Motion
from mechsym.solve.periods import period_of_parts
from mechsym.solve.rules.linear import linear_form
from mechsym.solve.working import Working, rule, varying_definitions


def _graph(block: Block) -> tuple[list[Symbol], list[tuple[Symbol, Symbol]]]:
    names = list(block.rates)
    uses = {name: rate.free_symbols for name, rate in block.rates.items()}
    return names, [(name, used) for name in names for used in names if used in uses[name]]


def _part(block: Block, names: Iterable[Symbol]) -> dict[Symbol, Expr]:
    wanted = set(names)
    return {name: rate for name, rate in block.rates.items() if name in wanted}


@rule
def independent(work: Working) -> Motion | None:
    groups = [_part(work.block, group) for group in connected_components(_graph(work.block))]
    if len(groups) == 1:
        return None
    if any(len(group) > 1 for group in groups):
        work.say("The equations fall into parts that do not depend on each other. Solve each by itself.")
    parts = [work.solve(group) for group in groups]
    state = {name: formula for part in parts for name, formula in part.state.items()}
    return work.motion(state, period=period_of_parts(work, parts))


def _leading(block: Block) -> list[dict[Symbol, Expr]]:
    """The groups of variables whose rates hold no variable from outside the group."""
    groups = [_part(block, group) for group in strongly_connected_components(_graph(block))]
    if len(groups) == 1:
        return []
    others = [block.rates.keys() - group.keys() for group in groups]
    return [
        group
        for group, outside in zip(groups, others, strict=True)
        if not any(rate.free_symbols & outside for rate in group.values())
    ]


@rule
def simple_part_first(work: Working) -> Motion | None:
    """A velocity before its position. A nonlinear core waits for the rules that take the block whole."""
    groups = [group for group in _leading(work.block) if len(group) == 1 or linear_form(group) is not None]
    return _in_turn(work, groups)


@rule
def any_part_first(work: Working) -> Motion | None:
    return _in_turn(work, _leading(work.block))


def _in_turn(work: Working, groups: list[dict[Symbol, Expr]]) -> Motion | None:
    if not groups:
        return None
    first = work.solve({name: rate for group in groups for name, rate in group.items()})
    # Later rules take every name for a constant, so names for things that vary are written out.
    varying = varying_definitions(work.definitions)
    known = {name: inline(formula, varying) for name, formula in first.state.items()}
    waiting = _part(work.block, work.block.rates.keys() - known.keys())
    rates = {name: rate.xreplace(known) for name, rate in waiting.items()}
    driven = [name for name, rate in waiting.items() if rate != rates[name] and rate not in known]
    if driven:
        work.say("Put this into the remaining equations.", show=[equation(dot(n), rates[n]) for n in driven])
    rest = work.solve(rates)
    only_integrated = not any(rate.has(*rates) for rate in rates.values())
    period = first.period if only_integrated and first.period else period_of_parts(work, [first, rest])
    return work.motion({**first.state, **rest.state}, period=period)
