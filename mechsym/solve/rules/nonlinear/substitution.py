"""x'' = f(x) + h(x) x'², where some w(x) obeys w'² = P(w) for a polynomial P of degree four at most.

That covers the Morse and exponential potentials, the wells in 1/cosh² and tan², the cycloid and the
spinning hoop. P is found by comparing coefficients, so nothing is integrated.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import mpmath
import numpy as np
import sympy
from sympy import Add, Expr, Symbol, cos, cosh, exp, pi, sin, sinh, sqrt, tan, tanh
from sympy.core.relational import Relational
from sympy.functions.elementary.hyperbolic import HyperbolicFunction
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from mechsym.derive.sampling import Point
from mechsym.errors import NoClosedForm
from mechsym.model.result import Result
from mechsym.notation.special import am, cn, dn, sn
from mechsym.notation.symbols import TIME, dot, equation
from mechsym.solve.motion import Motion
from mechsym.solve.rules.nonlinear.common import (
    ONE,
    ZERO,
    Particle,
    at_start,
    given_sign,
    particle,
    period,
    period_of,
    possible,
    relation,
    straight,
    suppose,
    with_velocities,
)
from mechsym.solve.tidy import coefficients, collected, hide_functions, shorten, size
from mechsym.solve.working import Unsolved, Working, equations, rule

Y, W, RHO = (sympy.Dummy(name, real=True) for name in ("y", "w", "rho"))
_TERMS = sympy.symbols("p:5", cls=sympy.Dummy)
_HIGHEST_HARMONIC = 4
_LONGEST = 300


class Change(NamedTuple):
    """w = forward(y). Formulas in y become rational in w and ρ, where ρ² = radicand(w)."""

    forward: Expr
    inverse: Expr
    rational: Mapping[Expr, Expr]
    radicand: Expr = ONE
    edges: tuple[tuple[int, int], ...] = ()
    """Each end of the range of w, with the side on which the range lies."""
    domain: tuple[Expr | None, Expr | None] = (None, None)


def _circular(sine: Expr, cosine: Expr) -> dict[Expr, Expr]:
    return {sin(Y): sine, cos(Y): cosine}


_EXPONENTIAL = (
    Change(exp(Y), sympy.log(W), {Y: sympy.log(W)}, edges=((0, 1),)),
    Change(exp(-Y), -sympy.log(W), {Y: -sympy.log(W)}, edges=((0, 1),)),
)
_HYPERBOLIC = (
    Change(sinh(Y), sympy.asinh(W), {sinh(Y): W, cosh(Y): RHO}, 1 + W**2),
    Change(cosh(Y), sympy.acosh(W), {sinh(Y): RHO, cosh(Y): W}, W**2 - 1, ((1, 1),), (ZERO, None)),
)
_SINE = Change(sin(Y), sympy.asin(W), _circular(W, RHO), 1 - W**2, ((-1, 1), (1, -1)), (-pi / 2, pi / 2))
_COSINE = Change(cos(Y), sympy.acos(W), _circular(RHO, W), 1 - W**2, ((-1, 1), (1, -1)), (ZERO, pi))
_TANGENT = Change(tan(Y), sympy.atan(W), _circular(W / RHO, 1 / RHO), 1 + W**2, domain=(-pi / 2, pi / 2))
_SQUARE = Change(Y**2, sqrt(W), {Y: RHO}, W, ((0, 1),), (ZERO, None))
_BY_SINE_AND_COSINE = {
    tan: lambda y: sin(y) / cos(y),
    sympy.cot: lambda y: cos(y) / sin(y),
    sympy.sec: lambda y: 1 / cos(y),
    sympy.csc: lambda y: 1 / sin(y),
    tanh: lambda y: sinh(y) / cosh(y),
    sympy.coth: lambda y: cosh(y) / sinh(y),
    sympy.sech: lambda y: 1 / cosh(y),
    sympy.csch: lambda y: 1 / sinh(y),
}


class Reduced(NamedTuple):
    change: Change
    y: Expr
    """In terms of x."""
    terms: list[Expr]
    """Of P, from the constant up. One of `_TERMS` is left in them: it stands for the energy."""


@rule
def change_of_variable(work: Working) -> Motion | None:
    body = particle(work.block)
    parts = body and coefficients(body.acceleration, body.v, 2)
    found = body and parts and parts[1] == 0 and _simplest(work, body, parts[0], parts[2])
    if not body or not found:
        return None
    if len(found.terms) == 5 and work.block.setup.missing(work.inline(body.v0)):
        raise NoClosedForm(
            "The motion is in Jacobi's functions, but has too many regimes to list. "
            "Give values to the parameters and the start, which choose one."
        )
    found = _pole_uphill(work, body, found)
    change, y = found.change, found.y
    suppose(work, *_inside(change, y.xreplace({body.x: body.x0})))
    w, forward = work.variable(("w", "u")), change.forward.xreplace({Y: y})
    w0, rate0 = at_start(work, forward), at_start(work, forward.diff(body.x) * body.v)
    speed_squared, energy = _fitted(work, found.terms, w, w0, rate0)
    work.say(
        "The energy is conserved. In this new variable it makes the squared velocity a polynomial.",
        show=[equation(w, forward), equation(dot(w) ** 2, speed_squared), *work.defining(energy)],
    )
    pull = collected(speed_squared.diff(w) / 2, w)
    work.say("Differentiate that.", show=[equation(dot(dot(w)), pull)])
    reached = [edge for edge in change.edges if _can_reach(work, speed_squared, w, *edge)]
    if reached and (len(found.terms) > 3 or len(change.edges) > 1):
        return None
    inner = work.solve({w: dot(w), dot(w): pull}, {w: w0, dot(w): rate0}, physical=False)
    if change is _TANGENT and inner.ends is not None:
        return _going_round(work, body, y, inner.state[w])
    ends = _first_arrival(work, speed_squared, w, w0, rate0, reached[0][0]) if reached else None
    state = _back(work, body, y, change.inverse.xreplace({W: inner.state[w]}))
    repeats = period(work, period_of(inner) if ends is None else None)
    return work.motion(state, _regime(repeats, ends), repeats, ends)


def _pole_uphill(work: Working, body: Particle, found: Reduced) -> Reduced:
    """Turn a tangent by a right angle, if the body is then slower where the tangent is infinite."""
    change, y, terms = found
    if change is not _TANGENT or len(terms) < 5 or given_sign(work, shorten(terms[4] - terms[0])) != 1:
        return found
    side = given_sign(work, y.xreplace({body.x: body.x0}))
    turned = [(-1) ** power * term for power, term in enumerate(reversed(terms))]
    return Reduced(change, y - side * pi / 2, turned) if side else found


def _back(work: Working, body: Particle, y: Expr, formula: Expr) -> dict[Symbol, Expr]:
    slope = y.diff(body.x)
    position = {body.x: formula / slope - shorten((y - slope * body.x) / slope)}
    work.say("Go back to ", body.x, ".", show=equations(position))
    return with_velocities(work.block, position)


def _going_round(work: Working, body: Particle, y: Expr, tangent: Expr) -> Motion | None:
    """tan y = A tan(am/2) passes through infinity once a turn, where y itself goes smoothly on."""
    u = next((part.args for part in tangent.atoms(sn) if part.has(TIME)), None)
    if u is None or (scale := tangent * (1 + cn(*u)) / sn(*u)).has(TIME):
        return None
    work.take_ends()
    way = work.sign(scale)
    lead = sympy.atan((way * scale - 1) * sn(*u) / (1 + way * scale + (1 - way * scale) * cn(*u)))
    state = _back(work, body, y, way * (am(*u) / 2 + lead))
    rate = u[0].diff(TIME)
    state[body.v] = scale * rate * dn(*u) / (1 + scale**2 + (1 - scale**2) * cn(*u)) / y.diff(body.x)
    return work.motion(state, "rotating", period(work, 4 * sympy.elliptic_k(u[1]) / rate))


def _regime(repeats: Result | None, ends: Expr | None) -> str:
    return "oscillating" if repeats else "unbound" if ends is None else "reaching a singularity"


def _inside(change: Change, y0: Expr) -> list[Relational]:
    limits = zip((">", "<"), change.domain, strict=True)
    return [relation(y0, operator, limit) for operator, limit in limits if limit is not None]


def _candidates(acceleration: Expr, x: Symbol) -> Iterator[tuple[Change, Expr]]:
    """The changes that suit the functions in the force, each with its y(x)."""
    functions = sorted(
        (f for f in acceleration.atoms(sympy.Function) if f.has(x)), key=sympy.default_sort_key
    )
    if not functions:
        if acceleration.is_rational_function(x) and not acceleration.is_polynomial(x):
            yield from ((_SQUARE, x), (_SQUARE, -x))
        return
    lines = [line for function in functions if (line := straight(function.args[0], x))]
    ratios = [shorten(slope / lines[0][0]) for slope, _ in lines]
    if len(lines) < len(functions) or not all(ratio.is_Rational for ratio in ratios):
        return
    unit = sympy.gcd_list(ratios)
    if max(map(abs, ratios)) > _HIGHEST_HARMONIC * unit:
        return
    y = sympy.factor_terms(unit * functions[0].args[0])
    y = -y if y.diff(x).could_extract_minus_sign() else y
    if all(isinstance(function, TrigonometricFunction) for function in functions):
        yield from (
            (_SINE, y / 2),
            (_COSINE, y / 2),
            (_TANGENT, y / 2),
            (_SINE, y),
            (_COSINE, y),
            (_COSINE, -y),
        )
    elif all(isinstance(function, exp | HyperbolicFunction) for function in functions):
        yield from ((change, y) for change in _EXPONENTIAL)
        if not acceleration.has(exp):
            yield from ((change, y) for change in _HYPERBOLIC)


def _simplest(work: Working, body: Particle, force: Expr, bend: Expr) -> Reduced | None:
    best = None
    for change, y in _candidates(body.acceleration, body.x):
        if possible(work, _inside(change, y.xreplace({body.x: body.x0}))):
            slope = y.diff(body.x)
            in_y = {body.x: (Y - y.xreplace({body.x: ZERO})) / slope}
            terms = _polynomial(change, slope * force.xreplace(in_y), bend.xreplace(in_y) / slope)
            if terms and (best is None or len(terms) < len(best.terms)):
                best = Reduced(change, y, terms)
            if best and len(best.terms) <= 3:
                break
    return best


def _polynomial(change: Change, force: Expr, bend: Expr) -> list[Expr] | None:
    """The general P for y'' = force + bend y'². As w'' = P'/2, it obeys a linear equation."""
    slope = change.forward.diff(Y)
    pull, drag = (_rational(e, change) for e in (slope * force, (slope.diff(Y) + slope * bend) / slope**2))
    if pull is None or drag is None or not _might_be_polynomial(pull, drag, change):
        return None
    general = Add(*(term * W**power for power, term in enumerate(_TERMS)))
    hidden, back = hide_functions(general.diff(W) / 2 - sympy.cancel(pull) - sympy.cancel(drag) * general)
    if any(part.has(W, RHO) for part in back.values()):
        return None
    numerator = sympy.Poly(hidden.as_numer_denom()[0], RHO, W).rem(
        sympy.Poly(RHO**2 - change.radicand, RHO, W)
    )
    solutions = sympy.linsolve(numerator.coeffs(), _TERMS)
    terms = [term.xreplace(back) for solution in solutions for term in solution]
    while terms and terms[-1] == 0:
        terms.pop()
    return terms if len(sympy.Tuple(*terms).free_symbols & set(_TERMS)) == 1 else None


def _might_be_polynomial(pull: Expr, drag: Expr, change: Change) -> bool:
    """The same linear equation at a few arbitrary numbers, which turns most forces away at little cost."""
    rows = []
    for w in map(mpmath.mpf, np.linspace(0.15, 0.9, 2 * len(_TERMS))):
        here = Point({W: w, RHO: sqrt(change.radicand)})
        powers = [power * w ** (power - 1) / 2 - here(drag) * w**power for power in range(len(_TERMS))]
        rows.append([*powers, here(pull)])
    matrix = np.array(rows, complex)
    if not np.isfinite(matrix).all():
        return True
    sizes = np.linalg.svd(matrix / (abs(matrix).max(axis=0) + 1e-3), compute_uv=False)
    # One null vector is the motion at some energy; a second is the freedom to choose the energy.
    return bool(sizes[-2] < 1e-9 * sizes[0])


def _rational(expr: Expr, change: Change) -> Expr | None:
    def plain(function: Expr) -> Expr:
        argument = sympy.expand(function.args[0])
        simple = _BY_SINE_AND_COSINE.get(function.func, function.func)(argument)
        return sympy.expand(simple.rewrite(exp)) if change in _EXPONENTIAL else sympy.expand_trig(simple)

    functions = {function: plain(function) for function in expr.atoms(sympy.Function) if function.has(Y)}
    rational = expr.xreplace(functions).xreplace(change.rational)
    if rational.has(Y) or not rational.is_rational_function(W, RHO):
        return None
    return rational if size(rational) < _LONGEST else None


def _fitted(work: Working, terms: list[Expr], w: Symbol, w0: Expr, rate0: Expr) -> tuple[Expr, Expr]:
    """P(w) with its free constant chosen to fit the start, and that constant."""
    general = Add(*(term * w**power for power, term in enumerate(terms)))
    [free] = general.free_symbols & set(_TERMS)
    weight, rest = (part.xreplace({w: w0}) for part in (general.diff(free), general.xreplace({free: ZERO})))
    if work.known_sign(weight) == 0:
        raise Unsolved
    constant = work.name("C", shorten((rate0**2 - rest) / weight))
    return collected(general.xreplace({free: constant}), w), constant


def _can_reach(work: Working, speed_squared: Expr, w: Symbol, edge: int, side: int) -> bool:
    """Whether w may get to the edge of its range in a finite time."""
    height, slope = (
        part.xreplace({w: sympy.Integer(edge)}) for part in (speed_squared, speed_squared.diff(w))
    )
    return (work.sign(height) or work.sign(side * slope)) > 0


def _first_arrival(
    work: Working, speed_squared: Expr, w: Symbol, w0: Expr, rate0: Expr, edge: int
) -> Expr | None:
    """When w first falls to the edge, if it does, for a quadratic P."""
    stiffness, distance = shorten(-speed_squared.diff(w, 2) / 2), w0 - edge
    closing = work.sqrt(speed_squared.xreplace({w: sympy.Integer(edge)})) - rate0
    kind = work.sign(stiffness)
    rate = work.sqrt(kind * stiffness)
    if kind > 0:
        return 2 * sympy.atan2(rate * distance, closing) / rate
    if work.sign(closing - rate * distance) <= 0:
        return None
    return 2 * sympy.atanh(rate * distance / closing) / rate if kind else shorten(2 * distance / closing)
