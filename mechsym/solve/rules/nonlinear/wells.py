"""Any cubic or quartic potential, from the roots of P(x) in x'² = P(x).

A cubic is a quartic with one root at infinity, so one pair of formulas serves both: sn² where all the
roots are real, and cn where two are complex.
"""

from functools import cache
from typing import NamedTuple

import sympy
from sympy import Add, Expr, elliptic_f, elliptic_k, oo, sqrt

from mechsym.notation.special import am, cn, sn
from mechsym.notation.special.polynomial import PolynomialRoot
from mechsym.notation.symbols import TIME, equation
from mechsym.solve.motion import Motion
from mechsym.solve.numbers import Numbers
from mechsym.solve.rules.nonlinear.common import (
    ONE,
    ZERO,
    Particle,
    given_sign,
    in_a_potential,
    is_real,
    name_if_long,
    period,
    possible,
    relation,
    signum,
    suppose,
    with_velocities,
)
from mechsym.solve.tidy import coefficients, shorten
from mechsym.solve.working import Working, equations, rule

_GENERAL = list(sympy.symbols("c:5", cls=sympy.Dummy))


class Stretch(NamedTuple):
    """The real roots in order, from the turning point at which the clock is zero on through the motion."""

    roots: list[Expr]
    lead: Expr
    """P is this times the product of `_gap(x, root)` over all four roots."""
    outward: Expr
    """1 if the body starts by moving away from the first root, -1 if towards it, and 0 if it starts there."""
    escapes: bool


class Found(NamedTuple):
    x: Expr
    time: Expr | None
    """The period, or else the time at which it reaches infinity."""
    escapes: bool = False


def by_turning_points(work: Working) -> Motion | None:
    body = in_a_potential(work.block)
    force = body and coefficients(body.acceleration, body.x, 3)
    if not body or not force or force[2:] == [0, 0]:
        return None
    rising = [2 * size / (power + 1) for power, size in enumerate(force)][
        : 3 if work.is_zero(force[3]) else 4
    ]
    constant = shorten(body.v0**2 - _polynomial([ZERO, *rising], body.x0))
    constant = constant if work.vanishes(body.v0) else name_if_long(work, "C", constant)
    terms = [constant, *rising]
    work.say(
        "Multiply by the velocity and integrate: the energy is conserved. The body turns where this vanishes.",
        show=[equation(body.v**2, _polynomial(terms, body.x)), *work.defining(constant)],
    )
    roots, rest = _real_roots(work, terms, body)
    if len(rest) == 5:
        found = _without_turning(work, body, terms)
    elif len(rest) == 1:
        found = _between_real_roots(work, _stretch(work, body, terms, roots), body.x0)
    else:
        found = _with_a_pair(work, _stretch(work, body, terms, roots), body.x0, rest)
    state = with_velocities(work.block, {body.x: found.x})
    work.say("So the motion is", show=equations(state))
    if found.escapes:
        return work.motion(state, "escaping", ends=found.time)
    return work.motion(state, "oscillating" if found.time else "on the separatrix", period(work, found.time))


polynomial_well = rule(by_turning_points)


def _polynomial(terms: list[Expr], x: Expr) -> Expr:
    return Add(*(size * x**power for power, size in enumerate(terms)))


def _divided(terms: list[Expr], root: Expr) -> list[Expr]:
    """The quotient by x - root."""
    return [shorten(_polynomial(terms[power:], root)) for power in range(1, len(terms))]


def _real_roots(work: Working, terms: list[Expr], body: Particle) -> tuple[list[Expr], list[Expr]]:
    """The real roots in ascending order, but for a start at rest; and the factor that has none."""
    if work.vanishes(body.v0):
        terms = _divided(terms, body.x0)
    degree = len(terms) - 1
    discriminant = shorten(_discriminant(degree).xreplace(dict(zip(_GENERAL, terms, strict=False))))
    known = given_sign(work, discriminant)
    sign = work.choose((1, -1)) if known is None else known
    suppose(work, relation(discriminant, ("==", ">", "<")[sign], 0))
    count = degree - 2 * (sign < 0)
    if degree == 2 == count:
        spread = work.sign(terms[2]) * work.sqrt(discriminant)
        formulas = [shorten((side * spread - terms[1]) / (2 * terms[2])) for side in (-1, 1)]
    else:
        formulas = [PolynomialRoot(count - index, *terms[::-1]) for index in range(count)]
    # A quartic with a discriminant above zero may have no real root at all.
    if not all(is_real(work, formula) for formula in formulas):
        return [], terms
    stem = body.x.name.split("_")[0]
    roots = [
        work.name(f"{stem}_{letter}", formula) for letter, formula in zip("abcd", formulas, strict=False)
    ]
    if roots:
        work.say(
            "Its real roots" + " besides the start" * work.vanishes(body.v0) + " are",
            show=map(equation, roots, formulas, strict=True),
        )
    for root in roots if count < degree else ():
        terms = _divided(terms, root)
    return roots, terms if count < degree else terms[-1:]


@cache
def _discriminant(degree: int) -> Expr:
    return sympy.discriminant(_polynomial(_GENERAL[: degree + 1], TIME), TIME)


def _stretch(work: Working, body: Particle, terms: list[Expr], roots: list[Expr]) -> Stretch:
    at_rest, top = work.vanishes(body.v0), work.sign(terms[-1])
    # P has the sign of its leading term above the last root, and changes sign at each.
    slots = [i for i in range(len(roots) + 1) if at_rest or top * (-1) ** (len(roots) - i) > 0]
    bounds = {
        i: [
            *(relation(r, "<", body.x0) for r in roots[:i][-1:]),
            *(relation(body.x0, "<", r) for r in roots[i:][:1]),
        ]
        for i in slots
    }
    slot = work.choose([i for i in slots if possible(work, bounds[i])])
    suppose(work, *bounds[slot])
    if at_rest:
        roots, first, way = [*roots[:slot], body.x0, *roots[slot:]], slot, top * (-1) ** (len(roots) - slot)
    else:
        # Either end will do; this order gives a cubic its shorter formula.
        ends = [(i, way) for i, way in ((slot - 1, 1), (slot, -1))[::top] if 0 <= i < len(roots)]
        simple = [
            (i, way)
            for i, way in ends
            if not _same(work, roots[i], roots[(i - way) % len(roots)]) or len(roots) == 1
        ]
        first, way = work.choose(simple[:1])
    circle = roots if len(terms) == 5 else [*roots, oo]
    ordered = [circle[(first + way * offset) % len(circle)] for offset in range(len(circle))]
    outward = ZERO if at_rest else way * signum(work, body.v0)
    return Stretch(
        ordered, terms[-1] * (1 if len(terms) == 5 else -1), outward, not 0 <= first + way < len(roots)
    )


def _same(work: Working, first: Expr, second: Expr) -> bool:
    return oo not in (first, second) and given_sign(work, first - second) == 0


def _gap(first: Expr, second: Expr) -> Expr:
    return ONE if first is oo else -ONE if second is oo else first - second


def _between_real_roots(work: Working, stretch: Stretch, x0: Expr) -> Found:
    a, b, c, d = stretch.roots
    creeping = _same(work, b, c)
    ratio = _gap(b, a) / _gap(b, d)
    rate = work.name(("Omega", "nu"), sqrt(shorten(stretch.lead * _gap(c, a) * _gap(b, d))) / 2)
    m = ONE if creeping else work.name(("m", "mu"), ratio * _gap(c, d) / _gap(c, a))

    def argument(sine_squared: Expr) -> Expr:
        return sympy.atanh(sqrt(sine_squared)) if creeping else elliptic_f(sympy.asin(sqrt(sine_squared)), m)

    phase = work.name("u_0", stretch.outward * argument((x0 - a) / (_gap(x0, d) * ratio)))
    wave = sn(rate * TIME + phase, m) ** 2
    _say_substitution(work, a, d, ratio * wave, rate, m, phase)
    x = a + (b - a) * wave if d is oo else a + (a - d) * _gap(b, a) * wave / (_gap(b, d) - _gap(b, a) * wave)
    if stretch.escapes:
        return Found(x, (argument(1 / ratio) - phase) / rate, True)
    return Found(x, None if creeping else 2 * elliptic_k(m) / rate)


def _with_a_pair(work: Working, stretch: Stretch, x0: Expr, quadratic: list[Expr]) -> Found:
    a, b = stretch.roots
    monic = [shorten(term / quadratic[2]) for term in quadratic]
    near = work.name("A", sqrt(shorten(_polynomial(monic, a))))
    far = ONE if b is oo else work.name("B", sqrt(shorten(_polynomial(monic, b))))
    mixed = a + monic[1] / 2 if b is oo else a * b + monic[1] * (a + b) / 2 + monic[0]
    side = work.sign(stretch.lead)
    rate = work.name(("Omega", "nu"), sqrt(side * stretch.lead * near * far))
    m = work.name(("m", "mu"), (1 + side * shorten(mixed) / (near * far)) / 2)
    ratio = side * near / far
    phase = work.name(
        "u_0", stretch.outward * elliptic_f(2 * sympy.atan(sqrt((x0 - a) / (_gap(x0, b) * ratio))), m)
    )
    wave = cn(rate * TIME + phase, m)
    _say_substitution(work, a, b, ratio * (1 - wave) / (1 + wave), near, far, rate, m, phase)
    if b is oo:
        return Found(a - ratio * (1 - wave) / (1 + wave), (2 * elliptic_k(m) - phase) / rate, True)
    x = (a * far * (1 + wave) - side * b * near * (1 - wave)) / (far * (1 + wave) - side * near * (1 - wave))
    if stretch.escapes:
        return Found(x, (elliptic_f(2 * sympy.atan(sqrt(1 / ratio)), m) - phase) / rate, True)
    return Found(x, 4 * elliptic_k(m) / rate)


def _without_turning(work: Working, body: Particle, terms: list[Expr]) -> Found:
    """The roots are b ± i a and another such pair: Byrd and Friedman's integral 267.00."""
    centre, y = shorten(-terms[3] / (4 * terms[4])), sympy.Dummy()
    r, q, p, *_ = map(shorten, coefficients(_polynomial(terms, centre + y) / terms[4], y, 4) or ())
    # Descartes: about the centre, P has the factors y² ∓ s y + ..., where s² is a cubic's largest root.
    root = sqrt(PolynomialRoot(1, ONE, 2 * p, shorten(p**2 - 4 * r), -(q**2)))
    # SymPy takes minutes over exact numbers nested as deeply as those below.
    s = work.name("s", root if work.inline(root).free_symbols else Numbers({}).rounded(work.inline(root)))
    a, other = (work.name(("a_1", "a_2"), sqrt(s**2 / 4 + (p + side * q / s) / 2)) for side in (1, -1))
    for height in (a, other):
        suppose(work, relation(height**2, ">", 0))
    far, near = (work.name(("A", "B"), sqrt(s**2 + (a + side * other) ** 2)) for side in (1, -1))
    m = work.name(("m", "mu"), 4 * far * near / (far + near) ** 2)
    way, b = signum(work, body.v0), centre + s / 2
    rate = work.name(("Omega", "nu"), way * sqrt(terms[4]) * (far + near) / 2)
    slant = (4 * a**2 - (far - near) ** 2) / ((far + near) ** 2 - 4 * a**2)
    lag = work.name("delta", sympy.atan(sqrt(slant)))
    phase = work.name("u_0", elliptic_f(sympy.atan((body.x0 - b) / a) - lag, m))
    work.say(
        "It vanishes nowhere, so nothing turns the body back. Its complex roots give these constants.",
        show=work.defining(s, a, other, far, near, m, rate, lag, phase),
    )
    ends = (elliptic_f(way * sympy.pi / 2 - lag, m) - phase) / rate
    return Found(b + a * sympy.tan(am(rate * TIME + phase, m) + lag), ends, True)


def _say_substitution(work: Working, turning: Expr, other: Expr, right: Expr, *names: Expr) -> None:
    x = next(iter(work.block.velocities))
    left, right = (x - turning, -right) if other is oo else ((x - turning) / (x - other), right)
    work.say(
        "The time is an elliptic integral, which this substitution puts in its standard form.",
        show=[equation(left, right), *work.defining(*names)],
    )
