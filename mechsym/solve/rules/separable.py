"""One equation of first order whose variables separate: power laws, and a rate that varies with time."""

import sympy
from sympy import Expr, S, Symbol

from mechsym.notation.symbols import TIME, equation
from mechsym.solve.integrals import integral
from mechsym.solve.motion import Motion
from mechsym.solve.singular import end_at_zero, first_time
from mechsym.solve.tidy import coefficients, factored, shorten
from mechsym.solve.working import Unsolved, Working, at_start, rule


def separate(work: Working, v: Symbol) -> None:
    u = work.variable(("u", "w", "s"))
    integrand = shorten(1 / work.block.rates[v].xreplace({v: u}))
    elapsed = sympy.Integral(integrand, (u, work.block.start[v], v))
    work.say("The rate depends on ", v, " alone, so separate the variables.", show=[equation(TIME, elapsed)])


def lone_equation(work: Working) -> tuple[Symbol, Expr, Expr]:
    """The variable, its rate and its start, if the block has just one."""
    (v, rate), *others = work.block.rates.items()
    if others:
        raise Unsolved
    return v, rate, work.block.start[v]


@rule
def power_law(work: Working) -> Motion | None:
    """v' = c (a + b v)ⁿ."""
    v, rate, start = lone_equation(work)
    size, shape = rate.as_independent(v, as_Add=False)
    base, n = shape.as_base_exp()
    line = coefficients(base, v, 1)
    if size.has(TIME) or n.has(v, TIME) or line is None or base.has(TIME):
        return None
    if work.is_zero(n - 1):
        return work.motion(work.solve({v: size * base}).state)
    first, growth = base.xreplace({v: start}), (1 - n) * size * line[1]
    if work.is_zero(first):
        if work.sign(n) > 0 or work.sign(growth) <= 0:
            return None
        later = (shorten(growth) * TIME) ** (1 / (1 - n))
    else:
        if not n.is_Integer and work.sign(first) < 0:
            return None
        bracket = 1 + shorten(growth * first ** (n - 1)) * TIME
        end_at_zero(work, bracket)
        later = first * bracket ** (1 / (1 - n))
    separate(work, v)
    formula = (later - line[0]) / line[1]
    work.say("Integrate the power, and solve for ", v, ".", show=[equation(v, formula)])
    return work.motion({v: formula})


@rule
def new_clock(work: Working) -> Motion | None:
    """v' = g(t) h(v) is v' = h(v) on a clock that runs at the rate g."""
    v, rate, _ = lone_equation(work)
    constant, varying = factored(rate).as_independent(TIME, v, as_Add=False)
    pace, law = varying.as_independent(v, as_Add=False)
    if not pace.has(TIME) or law.has(TIME):
        return None
    if work.known_sign(at_start(pace)) == -1:
        pace, constant = -pace, -constant
    clock = integral(work, pace)
    own_ends = work.take_ends()
    work.say("The variables separate. Solve first with ", clock, " counted as the time.")
    formula = work.solve({v: constant * law}).state[v].xreplace({TIME: clock})
    ends = work.take_ends()
    if (ends or (formula.has(sympy.coth, sympy.log) and not clock.has(sympy.log))) and first_time(
        work, pace, S.Zero
    ):
        return None
    for end in (*own_ends, *filter(None, (first_time(work, clock, end) for end in ends))):
        work.ends_at(end)
    work.say("Put back the true time.", show=[equation(v, formula)])
    return work.motion({v: formula})
