"""The period of a motion that is made of parts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import lcm

import sympy
from sympy import Expr, Symbol

from mechsym.model.result import Result
from mechsym.model.steps import sequence, step
from mechsym.notation.dimension import DURATION
from mechsym.notation.symbols import TIME, equation
from mechsym.solve.motion import Motion
from mechsym.solve.tidy import shorten
from mechsym.solve.waves import waves
from mechsym.solve.working import Working

_MOST_CYCLES = 100


def period_of_waves(work: Working, state: Mapping[Symbol, Expr]) -> Result | None:
    """The period of a sum of steady waves. A drift beside them does not spoil it."""
    frequencies: dict[Expr, None] = {}
    for formula in state.values():
        parts = waves(formula)
        if parts is None:
            return None
        for wave in parts:
            if wave.rate != 0 or (wave.power and wave.frequency != 0):
                return None
            frequencies[wave.frequency] = None
    signed = [(frequency, work.known_sign(frequency)) for frequency in frequencies]
    rates = [abs(frequency) if sign is None else sign * frequency for frequency, sign in signed if sign != 0]
    return common_period([work.result("period", "T", 2 * sympy.pi / rate, DURATION) for rate in rates], work)


def period_of_parts(work: Working, parts: Iterable[Motion]) -> Result | None:
    moving = [part for part in parts if not all(map(_is_drift, part.state.values()))]
    periods = [part.period for part in moving if part.period is not None]
    return common_period(periods, work) if len(periods) == len(moving) else None


def _is_drift(formula: Expr) -> bool:
    return bool(formula.is_polynomial(TIME))


def common_period(periods: Sequence[Result], work: Working) -> Result | None:
    """The least common multiple, if the periods stand in small whole ratios."""
    if not periods:
        return None
    first, cycles = periods[0], 1
    conditions = dict.fromkeys(condition for period in periods for condition in period.conditions)
    for other in periods[1:]:
        ratio = shorten(other.formula / first.formula)
        value = ratio.xreplace(work.block.setup.values)
        if not value.is_Rational or max(value.p, value.q) > _MOST_CYCLES:
            return None
        if ratio != value:
            conditions[equation(ratio, value)] = None
        cycles = lcm(cycles, value.p)
    period = replace(first, conditions=tuple(conditions))
    if cycles == 1:
        return period
    together = step(
        f"The periods of the parts are in whole ratios, so all repeat together after {cycles} of these.",
        show=[equation(first.label, cycles * first.form)],
    )
    return replace(period, form=cycles * first.form, derivation=sequence(first.derivation, together))
