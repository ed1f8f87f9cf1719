"""x'' = a sin(n x + c) + b cos(n x + c): the pendulum, about any equilibrium and from any start."""

import math
from typing import NamedTuple

import sympy
from sympy import Add, Expr, Symbol, asin, atan2, cos, elliptic_f, elliptic_k, pi, sin
from sympy.simplify.fu import TR8

from mechsym.notation.dimension import ANGLE
from mechsym.notation.special import am, cn, dn, sn
from mechsym.notation.symbols import TIME, dot, equation
from mechsym.solve.motion import Motion
from mechsym.solve.rules.nonlinear.common import (
    ONE,
    in_a_potential,
    number,
    period,
    relation,
    signum,
    straight,
    suppose,
)
from mechsym.solve.tidy import like_terms, shorten
from mechsym.solve.working import Working, equations, rule


class Swing(NamedTuple):
    """ψ'' = -ω² sin ψ, where ψ is the angle from the lowest point."""

    psi: Symbol
    omega: Expr
    omega_squared: Expr
    start: Expr
    rate: Expr


class Found(NamedTuple):
    regime: str
    angle: Expr
    rate: Expr
    period: Expr | None = None


@rule
def pendulum(work: Working) -> Motion | None:
    body = in_a_potential(work.block)
    shape = body and body.acceleration.has(sin, cos) and _shape(work, body.acceleration, body.x)
    if not body or not shape:
        return None
    scale, shift, omega_squared = shape
    start, rate = scale * body.x0 + shift, scale * body.v0
    at_rest = work.vanishes(rate)
    excess = -1 if at_rest else work.sign(rate**2 - 4 * omega_squared * cos(start / 2) ** 2)
    if excess <= 0:
        shift -= _whole_turns(work, start)
    swing = _standard_form(work, body.x, scale * body.x + shift, omega_squared, rate)
    found = (_released if at_rest else {-1: _swinging, 0: _creeping, 1: _rotating}[excess])(work, swing)
    state = {body.x: (found.angle - shift) / scale, body.v: found.rate / scale}
    work.say("So the motion is", show=equations(state))
    turns = abs(scale) if excess > 0 and scale.is_Integer else 1
    return work.motion(state, found.regime, period(work, found.period and turns * found.period))


def _shape(work: Working, acceleration: Expr, x: Symbol) -> tuple[Expr, Expr, Expr] | None:
    """n, c and ω² such that ψ = n x + c obeys ψ'' = -ω² sin ψ."""
    flattened = Add(*(size * TR8(shape) for shape, size in like_terms(acceleration, x).items()))
    waves = []
    for shape, size in like_terms(flattened, x).items():
        line = isinstance(shape, sin | cos) and straight(shape.args[0], x)
        if not line:
            return None
        waves.append((size, line[0], line[1] + (pi / 2 if isinstance(shape, cos) else 0)))
    if not waves or any(scale != waves[0][1] for _, scale, _ in waves):
        return None
    size, scale, shift = waves[0]
    if len(waves) == 1:
        pull = -work.sign(size * scale)
        return (scale, shift if pull > 0 else shift - pi, shorten(-pull * size * scale)) if pull else None
    down = shorten(-scale * Add(*(size * cos(shift) for size, _, shift in waves)))
    aside = shorten(scale * Add(*(size * sin(shift) for size, _, shift in waves)))
    tilt = (
        sympy.atan(shorten(aside / down))
        if work.known_sign(down) == 1 == work.sign(down)
        else atan2(aside, down)
    )
    return scale, -work.name(("delta", "beta"), tilt), work.sqrt(down**2 + aside**2)


def _whole_turns(work: Working, start: Expr) -> Expr:
    """The lowest point that a swing from this start is about."""
    given = number(work, start)
    nearest = round(given / math.tau) if given is not None else 0
    # Within rounding of the top, only the exact values tell the side.
    for turns in (nearest, nearest - 1, nearest + 1):
        if given is None or work.known_sign(pi - abs(work.inline(start) - 2 * pi * turns)) != -1:
            break
    suppose(work, relation(sympy.Abs(start - 2 * pi * turns, evaluate=False), "<", pi))
    return 2 * pi * turns


def _standard_form(work: Working, x: Symbol, angle: Expr, omega_squared: Expr, rate: Expr) -> Swing:
    psi = x if angle == x else work.variable(("psi", "chi"))
    omega = work.name(("omega_0", "omega"), work.sqrt(omega_squared))
    start = angle.xreplace(work.block.start)
    change = [] if psi == x else [equation(psi, angle), *work.defining(*angle.free_symbols)]
    work.say(
        "This is the pendulum's equation, in the angle from the lowest point.",
        show=[*change, equation(dot(dot(psi)), -(omega**2) * sin(psi)), *work.defining(omega)],
    )
    work.say(
        "Multiply by ",
        dot(psi),
        " and integrate: the energy is conserved.",
        show=[equation(dot(psi) ** 2, rate**2 + 4 * omega**2 * (sin(start / 2) ** 2 - sin(psi / 2) ** 2))],
    )
    work.fact("small-angle period", "T_0", 2 * pi * work.sqrt(1 / omega_squared))
    return Swing(psi, omega, omega_squared, start, rate)


def _say_swinging(work: Working, swing: Swing, k: Expr, phase: Expr, *names: Expr) -> None:
    phi = work.variable(("phi", "varphi"))
    work.say(
        "It cannot reach the top, so it swings. The substitution below turns the time into an elliptic "
        "integral of the first kind, F, whose inverse is Jacobi's sn; a quarter of a swing takes K.",
        show=[
            equation(sin(swing.psi / 2), k * sin(phi)),
            equation(swing.omega * TIME + phase, elliptic_f(phi, k**2)),
            *work.defining(k, *names),
        ],
    )


def _swing_period(work: Working, swing: Swing, k: Expr) -> Expr:
    return 4 * work.sqrt(1 / swing.omega_squared) * elliptic_k(k**2)


def _released(work: Working, swing: Swing) -> Found:
    k = work.name(("k", "kappa"), sin(swing.start / 2))
    _say_swinging(work, swing, k, elliptic_k(k**2))
    u = (swing.omega * TIME, k**2)
    work.say(
        "It starts at a turning point, a quarter of a swing from the bottom.",
        show=[equation(sn(u[0] + elliptic_k(k**2), k**2), cn(*u) / dn(*u))],
    )
    work.fact("amplitude", "A", shorten(abs(swing.start), work.block.setup), ANGLE)
    rate = -swing.omega * sin(swing.start) * sn(*u) / dn(*u)
    return Found(
        "swinging", 2 * asin(k * cn(*u) / dn(*u)), rate, _swing_period(work, swing, sin(swing.start / 2))
    )


def _swinging(work: Working, swing: Swing) -> Found:
    height, push = sin(swing.start / 2), swing.rate / (2 * swing.omega)
    from_bottom = work.vanishes(height)
    k = work.name(("k", "kappa"), push if from_bottom else sympy.sqrt(height**2 + push**2))
    phase = sympy.S.Zero if from_bottom else work.name("u_0", elliptic_f(atan2(height, push), k**2))
    _say_swinging(work, swing, k, phase, phase)
    u = (swing.omega * TIME + phase, k**2)
    work.fact("amplitude", "A", 2 * asin(abs(k) if from_bottom else k), ANGLE)
    return Found(
        "swinging", 2 * asin(k * sn(*u)), 2 * k * swing.omega * cn(*u), _swing_period(work, swing, k)
    )


def _rotating(work: Working, swing: Swing) -> Found:
    lowest = work.sqrt(swing.rate**2 + 4 * swing.omega_squared * sin(swing.start / 2) ** 2)
    way = ONE if work.vanishes(swing.rate) else signum(work, swing.rate)
    fastest = work.name(("Omega", "nu"), lowest)
    k = work.name(("k", "kappa"), 2 * swing.omega / fastest)
    phase = work.name("u_0", elliptic_f(swing.start / 2, k**2))
    u = way * fastest * TIME / 2 + phase
    work.say(
        "It has the energy to pass the top, so it goes round. Separating the variables gives an elliptic "
        "integral of the first kind, F, whose inverse is Jacobi's amplitude am; one turn takes 2K.",
        show=[equation(u, elliptic_f(swing.psi / 2, k**2)), *work.defining(fastest, k, phase)],
    )
    return Found("rotating", 2 * am(u, k**2), way * fastest * dn(u, k**2), 4 * elliptic_k(k**2) / fastest)


def _creeping(work: Working, swing: Swing) -> Found:
    way = signum(work, swing.rate)
    work.say(
        "It has just the energy to reach the top, which takes for ever. The variables separate.",
        show=[equation(dot(swing.psi), 2 * way * swing.omega * cos(swing.psi / 2))],
    )
    u = way * swing.omega * TIME
    angle = 4 * sympy.atan(sympy.tan((swing.start + pi) / 4) * sympy.exp(u)) - pi
    rate = 2 * way * swing.omega / sympy.cosh(u + sympy.atanh(sin(swing.start / 2)))
    return Found("on the separatrix", angle, rate)
