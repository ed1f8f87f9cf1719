"""A model brought to the form that the rules take: explicit rates of independent variables."""

from dataclasses import replace

import sympy
from sympy import Expr, S, Symbol

from mechsym.errors import MechsymError, NoClosedForm
from mechsym.model.explicit import MOST_COUPLED, TooCoupled, solved
from mechsym.model.model import Model
from mechsym.model.setup import Setup
from mechsym.model.traversal import subexpressions
from mechsym.notation.symbols import TIME, dot, equation
from mechsym.solve.motion import Block, Motion
from mechsym.solve.rules.resting import steady_variables
from mechsym.solve.tidy import coefficients, collected, shorten
from mechsym.solve.working import Working, equations, rule

type Formulas = dict[Symbol, Expr]


@rule
def whole_motion(work: Working) -> Motion:
    model = work.block.setup.model
    for condition in equations(_values_put_in(work.block.setup)):
        work.require(condition)
    rates = _without_zero_parameters(work, explicit_rates(work.block.setup))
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


def confined(setup: Setup) -> Setup:
    """The same motion with the kinks that a zero start lays bare: straight up, √(x'² + y'²) is |y'|."""
    model = setup.model
    roots = (part for part in subexpressions(*model.force) if part.is_Pow and part.exp == S.Half)
    if model.constraints or not model.is_smooth or not any(root.has(*model.speeds) for root in roots):
        return setup
    steady = steady_variables(Working(Block(explicit_rates(setup), setup.start, setup)))
    zeros = {name: S.Zero for name in steady if setup.start[name] == 0}
    narrower = replace(model, force=tuple(force.xreplace(zeros) for force in model.force))
    return replace(setup, model=narrower) if narrower.kinks else setup


def explicit_rates(setup: Setup) -> Formulas:
    """The time derivative of each state variable."""
    if explicit_rates not in setup.memo:
        model = setup.model
        try:
            accelerations = [solved(model)[name] for name in model.accelerations]
        except TooCoupled:
            accelerations = _by_inverting_numbers(setup)
        setup.memo[explicit_rates] = dict(zip(model.state, (*model.rates, *accelerations), strict=True))
    return setup.memo[explicit_rates]


def _values_put_in(setup: Setup) -> Formulas:
    """The parameters of a mass matrix that is too large to invert in symbols."""
    try:
        solved(setup.model)
    except TooCoupled:
        used = sympy.Matrix(setup.model.linear_system[0]).free_symbols
        return {name: value for name, value in setup.values.items() if name in used}
    return {}


def _by_inverting_numbers(setup: Setup) -> list[Expr]:
    rows, right = setup.model.linear_system
    matrix = sympy.Matrix(rows).xreplace(setup.values)
    exact = matrix.to_DM() if all(entry.is_Rational for entry in matrix) else None
    if exact is None or exact.det() == 0:
        raise NoClosedForm(
            f"No closed form: more than {MOST_COUPLED} accelerations and forces are coupled, which is "
            "solved only for a constant mass matrix with values. Use .simulate(until) instead."
        )
    inverse = exact.to_field().inv().to_Matrix()
    return [
        sympy.Add(*map(sympy.Mul, inverse.row(i), right, strict=True)) for i in range(len(setup.model.speeds))
    ]


def _needs_solving(model: Model) -> bool:
    couplings = (entry for i, row in enumerate(model.mass) for j, entry in enumerate(row) if i != j)
    return bool(model.constraints) or any(entry != 0 for entry in couplings)


def _without_zero_parameters(work: Working, rates: Formulas) -> Formulas:
    """Drop what a parameter of 0 switches off, since that changes the kind of equation."""
    zeros = {name for name, value in work.block.setup.values.items() if value == 0}
    for name in sorted(zeros, key=str):
        if any(rate.xreplace({name: S.Zero}).has(S.NaN, S.ComplexInfinity) for rate in rates.values()):
            raise MechsymError(
                f"With {name} = 0 the equations divide by zero. Give another value, or leave out its terms."
            )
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
