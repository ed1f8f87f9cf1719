"""r'' = b/r³ - κ r: the isotropic oscillator and the free particle in polar form, and Cotes's spirals."""

import sympy
from sympy import Expr, atan2, cos, pi, sin, sqrt

from mechsym.notation.symbols import TIME, dot, equation
from mechsym.solve.rules.nonlinear.common import ONE, ZERO
from mechsym.solve.rules.nonlinear.plane import Path, Radial
from mechsym.solve.tidy import like_terms, shorten
from mechsym.solve.working import Working


def inverse_cube(work: Working, radial: Radial) -> Path | None:
    r, r0, rate0 = radial.r, radial.r0, radial.rate0
    terms = like_terms(radial.acceleration, r)
    if not terms.keys() <= {r, r**-3} or radial.acceleration.has(radial.rate):
        return None
    stiffness, barrier = shorten(-terms.get(r, ZERO)), shorten(terms.get(r**-3, ZERO))
    kind, repelled = work.sign(stiffness), work.sign(barrier)
    omega = work.name(("omega", "Omega"), work.sqrt(kind * stiffness))
    h = radial.h if work.vanishes(barrier - radial.h**2) else work.name("h_1", work.sqrt(repelled * barrier))
    u = omega * TIME
    even, odd = {1: (cos(u), sin(u) / omega), 0: (ONE, TIME), -1: (sympy.cosh(u), sympy.sinh(u) / omega)}[
        kind
    ]
    along, across = r0 * even + rate0 * odd, shorten(h / r0) * odd
    xi = work.variable(("xi", "u"))
    work.say(
        "An inverse cube acts as a centrifugal force does. So the distance is that of a body in a plane whose two "
        "Cartesian coordinates each obey a linear equation"
        + (", one of them imaginary." if repelled < 0 else "."),
        show=[
            equation(dot(dot(xi)), -kind * omega**2 * xi),
            equation(r**2, along**2 + repelled * across**2),
            *work.defining(omega, *[h][: h != radial.h]),
        ],
    )
    radius = sqrt(along**2 + repelled * across**2) if repelled else along
    if repelled <= 0:
        sweep = radial.h * (sympy.atanh(across / along) / h if repelled else odd / (r0 * along))
        ends = _collision(work, r0, h / r0 - rate0, kind, omega)
        return Path("leaving" if ends is None else "falling in", radius, sweep, ends=ends)
    if kind <= 0:
        return Path("passing", radius, shorten(radial.h / h) * atan2(across, along))
    # Measured from a direction that turns evenly, the angle never jumps.
    lead = sympy.atan2(across * cos(u) - along * sin(u), along * cos(u) + across * sin(u))
    if radial.h != 0:
        work.fact("radial period", "T_r", pi / omega)
    period = pi / omega if radial.h == 0 else 2 * pi / omega if h == radial.h else None
    return Path("oscillating", radius, shorten(radial.h / h) * (u + lead), period=period)


def _collision(work: Working, r0: Expr, closing: Expr, kind: int, omega: Expr) -> Expr | None:
    """When r0 even(t) - closing odd(t) first vanishes, if it does."""
    if kind > 0:
        return atan2(omega * r0, closing) / omega
    if work.sign(closing - omega * r0) <= 0:
        return None
    return sympy.atanh(omega * r0 / closing) / omega if kind else shorten(r0 / closing)
