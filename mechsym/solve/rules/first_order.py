"""One linear equation of first order: linear drag, relaxation, and a mass that changes with time."""

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from mechsym.notation.dimension import DURATION
from mechsym.notation.symbols import TIME, dot, equation
from mechsym.solve.integrals import integral
from mechsym.solve.integrals.powers import scaled
from mechsym.solve.motion import Motion
from mechsym.solve.rules.linear import convolution, linear_form, particular, split_force
from mechsym.solve.tidy import coefficients, like_terms, shorten
from mechsym.solve.working import Working, at_start, rule


@rule
def linear_first_order(work: Working) -> Motion | None:
    form = linear_form(work.block.rates) if len(work.block.rates) == 1 else None
    if form is None:
        return None
    (v,) = work.block.rates
    rate, force = -form.entry(v, v), form.force[v]
    if rate.has(TIME):
        return work.motion({v: _by_integrating_factor(work, v, rate, force)})
    if work.is_zero(rate):
        return work.motion(work.solve({v: force}).state)
    return work.motion({v: _relaxation(work, v, rate, force)})


def _relaxation(work: Working, v: Symbol, rate: Expr, force: Expr) -> Expr:
    start, decays = work.block.start[v], work.known_sign(rate) == 1
    if decays and not rate.is_Atom:
        rate = 1 / work.name(("tau", "T"), shorten(1 / rate))
    if decays:
        work.fact("time constant", "tau", 1 / rate, DURATION)
    free = sympy.exp(-rate * TIME)
    work.say(
        "The equation is linear. Without the force, its solution is a multiple of ", free, ".",
        show=[equation(dot(v) + rate * v, force), *work.defining(1 / rate)],
    )  # fmt: skip
    if force.has(TIME):
        driving, other = split_force(force)
        steady = particular(work, (rate, S.One), driving, v)
        formula = steady + shorten(start - at_start(steady)) * free + convolution(work, free, other)
    else:
        steady = _steady_value(work, v, shorten(work.inline(force / rate)), decays)
        formula = steady * (1 - free) if start == 0 else steady + (start - steady) * free
    work.say("Fit the free part to the start.", show=[equation(v, formula)])
    return formula


def _steady_value(work: Working, v: Symbol, value: Expr, decays: bool) -> Expr:
    if value == 0 or v not in work.block.setup.model.state:
        return value
    is_speed = decays and v in work.block.setup.model.speeds
    sign = work.known_sign(value) or 1
    magnitude = work.name(("v_t", "v_T") if is_speed else f"{v.name.rstrip(chr(39))}_s", sign * value)
    if is_speed:
        work.fact("terminal speed", "v_t", magnitude if work.known_sign(value) else abs(magnitude))
    words = "The forces balance at the terminal speed." if is_speed else "The rate vanishes at one value."
    work.say(words, show=work.defining(magnitude) or [equation(v, value)])
    return sign * magnitude


def _by_integrating_factor(work: Working, v: Symbol, rate: Expr, force: Expr) -> Expr:
    factor = exponential(integral(work, rate))
    work.say(
        "The equation is linear. Times the integrating factor ", factor, ", its left side is a derivative.",
        show=[equation(dot(v) + rate * v, force)],
    )  # fmt: skip
    gained = integral(work, _in_one_base(factor * force))
    terms = Add.make_args(work.block.start[v] + gained)
    formula = Add(*terms) / factor
    work.say("Integrate from 0 to ", TIME, " and divide by the factor.", show=[equation(v, formula)])
    return Add(*(scaled(size, _joined(shape / factor)) for shape, size in _brackets_kept(terms)))


def _brackets_kept(terms: tuple[Expr, ...]) -> list[tuple[Expr, Expr]]:
    pairs = [term.as_independent(TIME, as_Add=False) for term in terms]
    return [(part, size) for size, varying in pairs for part in Add.make_args(varying)]


def exponential(exponent: Expr) -> Expr:
    """e to this power, with each c ln u in it turned into a power of u."""
    terms = like_terms(exponent, TIME)
    logarithms = {shape: size for shape, size in terms.items() if isinstance(shape, sympy.log)}
    rest = Add(*(size * shape for shape, size in terms.items() if shape not in logarithms))
    return Mul(*(shape.args[0] ** shorten(size) for shape, size in logarithms.items())) * sympy.exp(rest)


def _in_one_base(expr: Expr) -> Expr:
    """Each whole power of a + bt written through 1 + bt/a, as an integrating factor has it."""

    def rescaled(power: Expr) -> Expr:
        line = coefficients(power.base, TIME, 1)
        if line is None or line[0] in (0, 1):
            return power
        return line[0] ** power.exp * (1 + shorten(line[1] / line[0]) * TIME) ** power.exp

    return expr.replace(lambda part: part.is_Pow and part.exp.is_Integer and part.base.has(TIME), rescaled)


def _joined(product: Expr) -> Expr:
    return sympy.powsimp(product, combine="exp")
