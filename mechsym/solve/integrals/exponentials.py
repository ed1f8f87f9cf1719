"""Powers of a + b e^(kt), and exponentials and waves whose argument is a quadratic in t."""

import sympy
from sympy import Expr, S, pi

from mechsym.notation.symbols import TIME
from mechsym.solve.singular import note_singularities
from mechsym.solve.tidy import coefficients, collected, like_terms, shorten
from mechsym.solve.working import Working, at_start

_HIGHEST_POWER = 6


def of_one_exponential(work: Working, shape: Expr) -> Expr | None:
    """Whole and half powers, and so the distance under linear drag mixed with another kind."""
    base, power = shape.as_base_exp()
    terms = like_terms(base, TIME)
    a = terms.pop(S.One, S.Zero)
    growth, b = next(iter(terms.items()), (S.One, S.Zero))
    line = coefficients(growth.args[0], TIME, 1) if isinstance(growth, sympy.exp) else None
    if line is None or len(terms) > 1 or not (2 * power).is_Integer or abs(power) > _HIGHEST_POWER:
        return None
    k = line[1]
    if work.is_zero(k) or work.is_zero(b):
        return at_start(shape) * TIME
    if work.is_zero(a):
        return at_start(shape) * (sympy.exp(power * k * TIME) - 1) / (power * k)
    note_singularities(work, shape)

    def antiderivative(n: Expr) -> Expr:
        if n == 0:
            return TIME
        if n == -1:
            return (TIME - sympy.log(base / at_start(base)) / k) / a
        if n == -S.Half:
            signs = work.sign(a), work.sign(b)
            inverse = sympy.asin if signs[0] < 0 else sympy.asinh if signs[1] > 0 else sympy.acosh
            argument = work.sqrt(signs[0] * signs[1] * a / b) * sympy.exp(-growth.args[0] / 2)
            return -2 * inverse(argument) / (k * work.sqrt(signs[0] * a))
        if n > 0:
            return a * antiderivative(n - 1) + base**n / (k * n)
        return (antiderivative(n + 1) - base ** (n + 1) / (k * (n + 1))) / a

    total = antiderivative(power)
    return collected(total - at_start(total), TIME)


def of_a_square(work: Working, shape: Expr) -> Expr | None:
    """A Gaussian pulse gives the error function, and a steadily quickening turn Fresnel's integrals."""
    is_known = isinstance(shape, sympy.exp | sympy.sin | sympy.cos)
    quadratic = coefficients(shape.args[0], TIME, 2) if is_known else None
    sign = 0 if quadratic is None else work.sign(quadratic[2])
    if quadratic is None or sign == 0:
        return None
    c, b, a = quadratic
    lead, least = shorten(b / (2 * a)), shorten(c - b**2 / (4 * a))
    if lead.has(sympy.Add):
        lead, least = work.name("t_0", lead), work.name("phi_0", least)
    since = TIME + lead
    if isinstance(shape, sympy.exp):
        rate = work.sqrt(sign * a)
        error = sympy.erf if sign < 0 else sympy.erfi
        total = sympy.exp(least) * sympy.sqrt(pi) * error(rate * since) / (2 * rate)
    else:
        rate = work.name(("kappa", "c"), work.sqrt(2 * sign * a / pi))
        if shown := work.defining(rate, lead, least):
            work.say("Complete the square, which leads to Fresnel's integrals.", show=shown)
        cosine, sine = sympy.fresnelc(rate * since) / rate, sign * sympy.fresnels(rate * since) / rate
        total = shape.func(least) * cosine + shape.func(least + pi / 2) * sine
    return collected(total - at_start(total), TIME)
