"""y'' = -α y - β y³ about any centre: hardening and softening springs, the double well, the pure quartic."""

from typing import NamedTuple

import sympy
from sympy import Expr, atan2, elliptic_f, elliptic_k, sqrt

from mechsym.notation.special import cn, dn, sn
from mechsym.notation.symbols import TIME, dot, equation
from mechsym.solve.motion import Motion
from mechsym.solve.rules.nonlinear.common import ZERO, in_a_potential, period, signum, with_velocities
from mechsym.solve.rules.nonlinear.wells import by_turning_points
from mechsym.solve.tidy import coefficients, shorten
from mechsym.solve.working import Working, equations, rule


class Spring(NamedTuple):
    alpha: Expr
    beta: Expr
    y0: Expr
    v0: Expr
    at_rest: bool

    @property
    def twice_energy(self) -> Expr:
        return self.v0**2 + self.alpha * self.y0**2 + self.beta * self.y0**4 / 2

    @property
    def discriminant(self) -> Expr:
        """Of the quadratic in y² whose roots are the turning points."""
        return (self.alpha + self.beta * self.y0**2) ** 2 + 2 * self.beta * self.v0**2


class Found(NamedTuple):
    regime: str
    y: Expr
    period: Expr | None = None
    ends: Expr | None = None


@rule
def symmetric_well(work: Working) -> Motion | None:
    body = in_a_potential(work.block)
    terms = body and coefficients(body.acceleration, body.x, 3)
    if not body or not terms or terms[3] == 0:
        return None
    centre = shorten(-terms[2] / (3 * terms[3]))
    if not work.vanishes(body.acceleration.xreplace({body.x: centre})):
        return None
    alpha, beta = shorten(-terms[1] - terms[2] * centre), shorten(-terms[3])
    spring = Spring(alpha, beta, body.x0 - centre, body.v0, work.vanishes(body.v0))
    stiffening = work.sign(beta)
    if not stiffening or (stiffening < 0 and _turns_back_outside(work, spring)):
        return None if work.is_special_case else by_turning_points(work)
    y = body.x if centre == 0 else work.variable(("y", "xi"))
    work.say(
        "The force is odd about its centre and holds a cube. Multiply by the velocity and integrate: the "
        "energy is conserved, and the squared velocity is a quadratic in the squared displacement.",
        show=[
            *([] if centre == 0 else [equation(y, body.x - centre)]),
            equation(dot(y) ** 2, shorten(spring.twice_energy) - alpha * y**2 - beta * y**4 / 2),
        ],
    )
    found = (_confined if stiffening > 0 else _softening)(work, spring)
    state = with_velocities(work.block, {body.x: centre + found.y})
    work.say("So the motion is", show=equations(state))
    return work.motion(state, found.regime, period(work, found.period), found.ends)


def _never_turns(work: Working, spring: Spring) -> bool:
    if spring.at_rest:
        return False
    return work.sign(-spring.discriminant if work.sign(spring.alpha) > 0 else spring.twice_energy) > 0


def _turns_back_outside(work: Working, spring: Spring) -> bool:
    if _never_turns(work, spring):
        return False
    return work.sign(spring.alpha) <= 0 or work.sign(spring.alpha + spring.beta * spring.y0**2) <= 0


def _turning_point(work: Working, spring: Spring) -> Expr:
    if spring.at_rest:
        return spring.y0
    return work.name("A", sqrt(shorten((work.sqrt(spring.discriminant) - spring.alpha) / spring.beta)))


def _constants(work: Working, rate_squared: Expr, parameter: Expr) -> tuple[Expr, Expr]:
    rate = work.name(("Omega", "nu"), work.sqrt(rate_squared))
    return rate, work.name(("m", "mu"), shorten(parameter))


def _say(work: Working, how: str, *names: Expr) -> None:
    work.say(
        f"{how} Putting that form in and comparing powers fixes its constants.", show=work.defining(*names)
    )


def _confined(work: Working, spring: Spring) -> Found:
    """β > 0: one well, or two with a hump between them."""
    alpha, beta, y0, v0, at_rest = spring
    single = work.sign(alpha) >= 0
    level = 1 if single else work.sign(2 * alpha + beta * y0**2 if at_rest else spring.twice_energy)
    if level == 0:
        return _homoclinic(work, spring)
    reach = _turning_point(work, spring)
    stiffness = alpha + beta * reach**2
    if level > 0:
        rate, m = _constants(work, stiffness, beta * reach**2 / (2 * stiffness))
        local = sqrt(1 - m * (1 - y0**2 / reach**2))
        angle = ZERO if at_rest else atan2(-v0 / (rate * local), y0)
        phase = work.name("u_0", elliptic_f(angle, m))
        _say(
            work, "It swings between two opposite turning points, as Jacobi's cn does.", reach, rate, m, phase
        )
        work.fact("amplitude", "A", shorten(abs(reach), work.block.setup) if at_rest else reach)
        regime = "oscillating" if single else "crossing both wells"
        return Found(regime, reach * cn(rate * TIME + phase, m), 4 * elliptic_k(m) / rate)
    rate, m = _constants(work, beta * reach**2 / 2, 2 * stiffness / (beta * reach**2))
    side = 1 if at_rest else signum(work, y0)
    # sin 2φ and cos 2φ at the start, each times m, from dn' = -m sn cn and dn² = 1 - m sn².
    angle = ZERO if at_rest else atan2(-2 * side * v0 / (reach * rate), m - 2 + 2 * y0**2 / reach**2) / 2
    phase = work.name("u_0", elliptic_f(angle, m))
    _say(work, "It cannot cross the hump, so it keeps one sign, as Jacobi's dn does.", reach, rate, m, phase)
    return Found("in one well", side * reach * dn(rate * TIME + phase, m), 2 * elliptic_k(m) / rate)


def _homoclinic(work: Working, spring: Spring) -> Found:
    rate = work.name(("Omega", "nu"), work.sqrt(-spring.alpha))
    phase = work.name("u_0", sympy.atanh(-spring.v0 / (rate * spring.y0)))
    _say(work, "It has just the energy to reach the hump, and creeps up to it as 1/cosh.", rate, phase)
    return Found("on the separatrix", spring.y0 * sympy.cosh(phase) / sympy.cosh(rate * TIME + phase))


def _softening(work: Working, spring: Spring) -> Found:
    """β < 0: at most a well between two humps."""
    alpha, beta, y0, v0, at_rest = spring
    if _never_turns(work, spring):
        return _over_the_humps(work, spring)
    if not at_rest and work.sign(spring.discriminant) == 0:
        hump = work.name("A", signum(work, v0) * work.sqrt(-alpha / beta))
        rate, phase = (
            work.name(("Omega", "nu"), work.sqrt(alpha / 2)),
            work.name("u_0", sympy.atanh(y0 / hump)),
        )
        _say(work, "It has just the energy to reach a hump, and creeps up to it as tanh.", hump, rate, phase)
        return Found("on the separatrix", hump * sympy.tanh(rate * TIME + phase))
    reach = _turning_point(work, spring)
    rate, m = _constants(work, alpha + beta * reach**2 / 2, -beta * reach**2 / (2 * alpha + beta * reach**2))
    angle = ZERO if at_rest else atan2(y0, v0 / (rate * sqrt(1 - m * y0**2 / reach**2)))
    phase = work.name("u_0", elliptic_f(angle, m))
    _say(work, "It swings between the humps, as Jacobi's sn does; sn(u + K) is cn/dn.", reach, rate, m, phase)
    work.fact("amplitude", "A", shorten(abs(reach), work.block.setup) if at_rest else reach)
    u = (rate * TIME + phase, m)
    return Found("oscillating", reach * (cn(*u) / dn(*u) if at_rest else sn(*u)), 4 * elliptic_k(m) / rate)


def _over_the_humps(work: Working, spring: Spring) -> Found:
    scale = work.name("A", shorten(-2 * spring.twice_energy / spring.beta) ** sympy.Rational(1, 4))
    rate, m = _constants(work, -2 * spring.beta * scale**2, (1 - spring.alpha / (spring.beta * scale**2)) / 2)
    way = signum(work, spring.v0)
    phase = work.name("u_0", elliptic_f(2 * sympy.atan(way * spring.y0 / scale), m))
    _say(work, "Nothing turns it back, and it runs away as sn/(1 + cn) does.", scale, rate, m, phase)
    u = (rate * TIME + phase, m)
    return Found("escaping", way * scale * sn(*u) / (1 + cn(*u)), ends=(2 * elliptic_k(m) - phase) / rate)
