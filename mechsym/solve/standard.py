"""A model brought to the form that the rules take: explicit rates of independent variables."""

import sympy
from sympy import Expr, S, Symbol

from mechsym.model.explicit import solved
from mechsym.model.model import Model
from mechsym.notation.symbols import TIME, dot, equation
from mechsym.solve.motion import Motion
from mechsym.solve.tidy import coefficients, collected, shorten
from mechsym.solve.working import Working, equations, rule

Formulas = dict[Symbol, Expr]


@rule
def whole_motion(work: Working) -> Motion:
    model = work.block.setup.model
    explicit = solved(model)
    rates = {name: rate.xreplace(explicit) for name, rate in work.block.rates.items()}
    rates = _without_zero_parameters(work, rates)
    dependent = _dependent_variables(work, model)
    if dependent:
        work.say(
            "The constraints give some of the variables in terms of the others.", show=equations(dependent)
        )
        rates = {
            name: shorten(rate.xreplace(dependent)) for name, rate in rates.items() if name not in dependent
        }
    if len(model.speeds) > 1 and _needs_solving(model):
        shown = [equation(dot(name), rates[name]) for name in model.speeds if name in rates]
        work.say("Solve the equations of motion for the highest derivatives.", show=shown)
    found = work.solve(rates) if rates else Motion("", {}, ())
    state = {name: collected(formula.xreplace(found.state), TIME) for name, formula in dependent.items()}
    return work.motion({**found.state, **state}, period=found.period)


def _needs_solving(model: Model) -> bool:
    couplings = (entry for i, row in enumerate(model.mass) for j, entry in enumerate(row) if i != j)
    return bool(model.constraints) or any(entry != 0 for entry in couplings)


def _without_zero_parameters(work: Working, rates: Formulas) -> Formulas:
    """Drop what a parameter of 0 switches off, since that changes the kind of equation."""
    zeros = {name for name, value in work.block.setup.values.items() if value == 0}
    varying = (TIME, *rates)
    terms = [term for rate in rates.values() if rate.has(*zeros) for term in sympy.Add.make_args(rate)]
    off = sorted(
        {name for term in terms if term.has(*varying) for name in term.free_symbols & zeros}, key=str
    )
    if not off:
        return rates
    shown = [equation(name, S.Zero) for name in off]
    work.say("Some terms drop out, because", show=shown)
    for condition in shown:
        work.require(condition)
    return {name: rate.xreplace(dict.fromkeys(off, S.Zero)) for name, rate in rates.items()}


def _dependent_variables(work: Working, model: Model) -> Formulas:
    """What the linear constraints fix, in the variables that they leave free."""
    dependent: Formulas = {}
    for constraint in model.constraints:
        forms = dict.fromkeys((constraint.expr, model.velocity_form(constraint.expr)))
        if any(constraint.expr.diff(name).has(TIME, *model.state) for name in model.state):
            continue
        for form in forms:
            dependent = _with_one_more(work, dependent, shorten(form.xreplace(dependent)), model)
    return dependent


def _with_one_more(work: Working, dependent: Formulas, zero: Expr, model: Model) -> Formulas:
    lines = {name: coefficients(zero, name, 1) for name in reversed(model.state) if zero.has(name)}
    usable = {name: line for name, line in lines.items() if line and work.known_sign(line[1])}
    if not usable:
        return dependent
    name, (rest, slope) = next(iter(usable.items()))
    work.is_zero(slope)
    value = {name: shorten(-rest / slope)}
    return {known: shorten(formula.xreplace(value)) for known, formula in dependent.items()} | value
