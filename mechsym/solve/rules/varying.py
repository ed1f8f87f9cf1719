"""x'' + p(t) x' + q(t) x = f(t): recognising it, and Euler's equation among its kinds."""

import sympy
from sympy import Expr, Symbol

from mechsym.model.traversal import subexpressions
from mechsym.notation.symbols import TIME
from mechsym.solve.motion import Motion
from mechsym.solve.rules.first_order import exponential
from mechsym.solve.rules.linear import linear_form
from mechsym.solve.singular import note_singularities
from mechsym.solve.tidy import coefficients, collected, factored, shorten
from mechsym.solve.working import Unsolved, Working, equations, rule


def coefficients_in_time(work: Working) -> tuple[Symbol, Symbol, Expr, Expr, Expr]:
    form = linear_form(work.block.rates) if work.block.second_order else None
    if work.block.second_order is None or form is None or form.is_constant:
        raise Unsolved
    x, v = work.block.second_order
    return x, v, -form.entry(v, v), -form.entry(v, x), form.force[v]


def stretch_of(work: Working, *formulas: Expr) -> Expr | None:
    """β, if the formulas are built on 1 + βt."""
    for part in sorted(subexpressions(*map(factored, formulas)), key=sympy.default_sort_key):
        line = coefficients(part, TIME, 1) if part.is_Add and part.has(TIME) else None
        if line is not None and not any(map(work.is_zero, line)):
            return shorten(line[1] / line[0])
    return None


@rule
def euler_equation(work: Working) -> Motion | None:
    x, v, p, q, force = coefficients_in_time(work)
    stretch = stretch_of(work, p, q)
    if stretch is None:
        return None
    w = 1 + stretch * TIME
    damping, stiffness = factored(p * w / stretch - 1), factored(q * w**2 / stretch**2)
    if damping.has(TIME) or stiffness.has(TIME):
        return None
    pushed = shorten((force * w**2 / stretch**2).xreplace({TIME: (sympy.exp(TIME) - 1) / stretch}))
    work.say(
        "This is Euler's equation. With ",
        sympy.log(w),
        " counted as the time, its coefficients are constant.",
    )
    found = work.solve(
        {x: v, v: pushed - damping * v - stiffness * x}, {v: work.block.start[v] / stretch}, physical=False
    )
    if work.ends:
        return None
    position = found.state[x].xreplace({TIME: sympy.log(w)}).replace(sympy.exp, exponential)
    note_singularities(work, sympy.log(w))
    state = {x: position, v: collected(position.diff(TIME), TIME)}
    work.say("Put back the true time.", show=equations(state))
    return work.motion(state)
