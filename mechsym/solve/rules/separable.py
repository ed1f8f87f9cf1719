"""One equation of first order whose variables separate: power laws, and a rate that varies with time."""

import sympy
from sympy import Expr, S, Symbol

from mechsym.notation.symbols import TIME, equation
from mechsym.solve.integrals import integral
from mechsym.solve.motion import Motion
from mechsym.solve.rules.linear import linear_form
from mechsym.solve.singular import end_at_zero, first_time, note_singularities
from mechsym.solve.tidy import coefficients, collected, factored, shorten
from mechsym.solve.working import Unsolved, Working, at_start, equations, rule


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
            whole = n.xreplace(work.block.setup.values)
            if not whole.is_Integer:
                return None
            work.require(equation(n, whole))
            return work.motion(work.solve({v: size * base**whole}).state)
        bracket = 1 + shorten(growth * first ** (n - 1)) * TIME
        end_at_zero(work, bracket)
        later = first * bracket ** (1 / (1 - n))
    separate(work, v)
    formula = (later - line[0]) / line[1]
    work.say("Integrate the power, and solve for ", v, ".", show=[equation(v, formula)])
    return work.motion({v: formula})


@rule
def new_clock(work: Working) -> Motion | None:
    """z' = g(t) h(z) is z' = h(z) on a clock that runs at the rate g."""
    rates = work.block.rates
    pace = factored(next(iter(rates.values()))).as_independent(*rates, as_Add=False)[0]
    if len(rates) == 1:
        pace = pace.as_independent(TIME, as_Add=False)[1]
    if not pace.has(TIME):
        return None
    direction = work.known_sign(at_start(pace)) or work.known_sign(at_start(pace.diff(TIME)))
    pace = -pace if direction == -1 else pace
    laws = {name: factored(rate / pace) for name, rate in rates.items()}
    if any(law.has(TIME) for law in laws.values()):
        return None
    clock = collected(integral(work, pace), TIME)
    own_ends = work.take_ends()
    work.say("The variables separate. Solve first with ", clock, " counted as the time.")
    found = work.solve(laws, physical=False)
    state = {name: formula.xreplace({TIME: clock}) for name, formula in found.state.items()}
    ends = work.take_ends()
    # A clock that turns back can reach singularities that lie before the start.
    if linear_form(laws) is None and (not direction or first_time(work, pace, S.Zero) is not None):
        if ends or any(formula.has(sympy.coth) for formula in state.values()):
            return None
        note_singularities(work, sympy.Tuple(*state.values()))
    for end in (*own_ends, *filter(None, (first_time(work, clock, end) for end in ends))):
        work.ends_at(end)
    work.say("Put back the true time.", show=equations(state))
    return work.motion(state)
