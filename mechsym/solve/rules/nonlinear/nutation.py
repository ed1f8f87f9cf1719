"""The symmetric top in Euler's angles, free or heavy, and the spherical pendulum, which is one with no spin."""

from itertools import permutations
from typing import NamedTuple

import sympy
from sympy import Expr, Symbol, cos, elliptic_pi, pi, sin

from mechsym.notation.special import am, sn
from mechsym.notation.symbols import TIME, dot, equation
from mechsym.solve.motion import Block, Motion
from mechsym.solve.rules.nonlinear.common import (
    ONE,
    ZERO,
    accelerations,
    at_start,
    identical,
    relation,
    suppose,
    with_velocities,
)
from mechsym.solve.tidy import collected, like_terms, shorten
from mechsym.solve.working import Unsolved, Working, equations, rule


class Top(NamedTuple):
    theta: Symbol
    phi: Symbol
    psi: Symbol | None
    spin: Expr
    """ψ' + φ' cos θ, which stays constant."""
    ratio: Expr
    """The moment of inertia about the axis over that across it."""
    weight: Expr
    """θ'' = weight sin θ when nothing turns."""


@rule
def symmetric_top(work: Working) -> Motion | None:
    block, top = work.block, _recognised(work.block)
    if top is None:
        return None
    theta, nodding, turning = top.theta, block.velocities[top.theta], block.velocities[top.phi]
    weight = ZERO if work.is_zero(top.weight) else top.weight
    a = work.name(("a", "a_1"), at_start(work, top.ratio * top.spin))
    b = work.name(("b", "b_1"), at_start(work, turning * sin(theta) ** 2 + a * cos(theta)))
    energy = work.name(
        ("alpha", "C"), at_start(work, nodding**2 + (turning * sin(theta)) ** 2 + 2 * weight * cos(theta))
    )
    theta0 = block.start[theta]
    # The angles jump if the axis passes through the vertical.
    suppose(
        work, relation(b, "!=", a), relation(b, "!=", -a), relation(theta0, ">", 0), relation(theta0, "<", pi)
    )
    u = work.variable(("u", "w"))
    speed_squared = (energy - 2 * weight * u) * (1 - u**2) - (b - a * u) ** 2
    work.say(
        "The momenta of the cyclic angles and the energy are conserved. They give the precession, and the speed of "
        "the nodding, in terms of the tilt.",
        show=[
            equation(u, cos(theta)),
            equation(turning, (b - a * u) / (1 - u**2)),
            equation(dot(u) ** 2, speed_squared),
            *work.defining(a, b, energy),
        ],
    )
    rates = {u: dot(u), dot(u): collected(speed_squared.diff(u) / 2, u)}
    inner = work.solve(rates, {u: cos(theta0), dot(u): at_start(work, -sin(theta) * nodding)}, physical=False)
    height = inner.state[u]
    above, below = ((b - side * a) / 2 * _reciprocal_integral(work, 1 - side * height) for side in (1, -1))
    state = with_velocities(block, {theta: sympy.acos(height)})
    state |= {top.phi: block.start[top.phi] + above + below, turning: (b - a * height) / (1 - height**2)}
    if top.psi is not None:
        spin = at_start(work, top.spin)
        state[top.psi] = block.start[top.psi] + (spin - a) * TIME - above + below
        state[block.velocities[top.psi]] = spin - height * state[turning]
    work.say(
        "Split the rate of precession into partial fractions, and integrate each.",
        show=equations({x: state[x] for x in block.velocities}),
    )
    if inner.period:
        work.fact("nutation period", "T_n", inner.period.form)
    return work.motion(state, "nodding and precessing")


def _recognised(block: Block) -> Top | None:
    pulls = accelerations(block)
    tilts = [x for x in pulls if any(pull.has(x) for pull in pulls.values())]
    if len(pulls) not in (2, 3) or len(tilts) != 1 or not pulls[tilts[0]].has(sin, cos):
        return None
    [theta] = tilts
    for phi, *others in permutations(x for x in pulls if x != theta):
        psi = others[0] if others else None
        nodding, turning = block.velocities[theta], block.velocities[phi]
        spin = block.velocities[psi] + turning * cos(theta) if psi else ZERO
        level = dict.fromkeys(block.rates, ZERO) | {theta: pi / 2}
        weight = shorten(pulls[theta].xreplace(level))
        ratio = (
            shorten(pulls[phi].xreplace(level | {nodding: ONE, block.velocities[psi]: ONE})) if psi else ZERO
        )
        expected = [
            (pulls[theta], (turning**2 * cos(theta) - ratio * spin * turning + weight) * sin(theta)),
            (pulls[phi], nodding * (ratio * spin - 2 * turning * cos(theta)) / sin(theta)),
            *([(pulls[psi], nodding * turning * sin(theta) - pulls[phi] * cos(theta))] if psi else []),
        ]
        if identical(expected):
            return Top(theta, phi, psi, spin, ratio, weight)
    return None


def _reciprocal_integral(work: Working, positive: Expr) -> Expr:
    """∫ dt/f from 0, where f is harmonic, or a ratio of two formulas linear in sn²."""
    if waves := positive.atoms(sn):
        return _third_kind(work, positive, waves.pop())
    phases = {wave.args[0] for wave in positive.atoms(sin, cos) if wave.has(TIME)}
    if len(phases) != 1:
        raise Unsolved
    x = phases.pop()
    terms = like_terms(positive, TIME)
    mean, even, odd = (terms.get(shape, ZERO) for shape in (ONE, cos(x), sin(x)))
    root = work.name("D", sympy.sqrt(mean**2 - even**2 - odd**2))
    # Written as x plus a bounded lead, so that it never jumps.
    angle = x + 2 * sympy.atan((odd * cos(x) - even * sin(x)) / (root + positive))
    return (angle - angle.xreplace({TIME: ZERO})) / (root * x.diff(TIME))


def _third_kind(work: Working, positive: Expr, wave: sn) -> Expr:
    square = sympy.Dummy()
    above, below = sympy.together(positive.xreplace({wave**2: square})).as_numer_denom()
    (f0, f1), (g0, g1) = ((part.xreplace({square: ZERO}), part.diff(square)) for part in (above, below))
    if sympy.Tuple(f0, f1, g0, g1).has(TIME, square):
        raise Unsolved
    n = work.name("n", shorten(-f1 / f0))
    steady, share = work.name("c", shorten(g1 / f1)), work.name("d", shorten(g0 / f0 - g1 / f1))
    u, m = wave.args
    integral = elliptic_pi(n, am(u, m), m)
    work.say("The integral of 1/(1 - n sn²) is Π, of the third kind.", show=work.defining(n, steady, share))
    return steady * TIME + share * (integral - integral.xreplace({TIME: ZERO})) / u.diff(TIME)
