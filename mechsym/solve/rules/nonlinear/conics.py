"""The inverse-square force: every conic, repulsion and the radial fall. An added 1/r³ makes it precess."""

from dataclasses import dataclass, replace

import sympy
from sympy import Expr, atan, atan2, cos, cosh, pi, sin, sinh, sqrt

from mechsym.notation.dimension import ANGLE, NUMBER
from mechsym.notation.special import eccentric_anomaly, hyperbolic_anomaly, repulsive_anomaly
from mechsym.notation.symbols import TIME, equation
from mechsym.solve.rules.nonlinear.common import ONE, ZERO, letter_for
from mechsym.solve.rules.nonlinear.plane import Axes, Path, Radial
from mechsym.solve.tidy import like_terms, shorten
from mechsym.solve.working import Working


@dataclass(frozen=True)
class Kepler:
    """r'' = h²/r³ - μ/r²."""

    radial: Radial
    mu: Expr
    h: Expr
    apsis: int
    """1 if it starts at its nearest, -1 at its farthest, and 0 elsewhere."""

    @property
    def twice_energy(self) -> Expr:
        radial = self.radial
        return radial.speed_squared + (self.h**2 - radial.h**2) / radial.r0**2 - 2 * self.mu / radial.r0


def conic(work: Working, radial: Radial) -> Path | None:
    r, r0 = radial.r, radial.r0
    terms = like_terms(radial.acceleration, r)
    if r**-2 not in terms or not terms.keys() <= {r**-2, r**-3}:
        return None
    mu, barrier = shorten(-terms[r**-2]), terms.get(r**-3, ZERO)
    pure = work.vanishes(barrier - radial.h**2)
    attraction = work.sign(mu)
    if not attraction or not (pure or work.sign(barrier) > 0):
        return None
    h = radial.h if pure else work.name("h_1", work.sqrt(barrier))
    if attraction > 0 and pure:
        work.fact("circular speed", "v_c", work.sqrt(mu / r0))
        work.fact("escape speed", "v_e", work.sqrt(2 * mu / r0))
    turning = work.vanishes(radial.rate0)
    kepler = Kepler(radial, mu, h, work.sign(h**2 - mu * r0) if turning else 0)
    if turning and not kepler.apsis:
        return _circle(work, radial, mu, pure)
    work.say(
        "The force goes as the inverse square. Twice the energy per unit mass is conserved, and its sign decides "
        "whether the motion is bound.",
        show=[
            *work.defining(h)[pure:],
            equation(radial.rate**2 + h**2 / r**2 - 2 * mu / r, shorten(kepler.twice_energy)),
        ],
    )
    energy = 1 if attraction < 0 else work.sign(kepler.twice_energy)
    path = {-1: _ellipse, 0: _parabola, 1: _hyperbola}[energy](work, kepler)
    if pure or radial.h == 0:
        return path
    if path.period:
        work.fact("radial period", "T_r", path.period)
        work.fact("precession", "Delta", 2 * pi * (radial.h / h - 1), ANGLE)
    return replace(
        path, regime=f"precessing {path.regime}", sweep=radial.h / h * path.sweep, axes=None, period=None
    )


def _circle(work: Working, radial: Radial, mu: Expr, pure: bool) -> Path:
    r0 = radial.r0
    rate = work.name(("omega", "n"), work.sqrt(mu / r0**3) if pure else shorten(radial.h / r0**2))
    work.say(
        "It starts at right angles to the radius, at just the speed for which the attraction is the centripetal "
        "force. So the radius stays the same, and the angle grows evenly.",
        show=work.defining(rate),
    )
    work.fact("eccentricity", "e", ZERO, NUMBER)
    work.fact("angular speed", "omega", rate)
    for meaning, label in (
        ("semi-major axis", "a"),
        ("periapsis", "r_p"),
        ("apoapsis", "r_a"),
        ("orbit", "r"),
    ):
        work.fact(meaning, label, r0)
    return Path("circle", r0, rate * TIME, period=2 * pi * (work.sqrt(r0**3 / mu) if pure else 1 / rate))


def _meaning(work: Working, name: Expr) -> Expr:
    return dict(work.definitions).get(name, name)


def _shape(work: Working, kepler: Kepler, e: Expr, side: int) -> tuple[Expr, Expr]:
    """State the conic, and give the cosine and sine of the start's angle from the periapsis."""
    radial = kepler.radial
    latus = shorten(side * kepler.h**2 / kepler.mu)
    cosine, sine = sympy.Integer(kepler.apsis), ZERO
    if not kepler.apsis:
        cosine = shorten((latus / radial.r0 - side) / e)
        sine = shorten(side * kepler.h * radial.rate0 / (kepler.mu * e))
    if radial.h != 0:
        p = work.name(("p", "ell"), latus)
        start = work.name("nu_0", atan2(sine, cosine))
        orbit = p / (side + e * cos(shorten(kepler.h / radial.h) * radial.angle + start))
        work.say(
            "Against the angle, 1/r obeys a linear equation, whose solution is a conic with a focus at the centre.",
            show=[equation(radial.r, orbit), *work.defining(*_meaning(work, e).free_symbols, p, e, start)],
        )
        work.fact("orbit", radial.r.name, orbit)
        work.fact("semi-latus rectum", "p", p)
    work.fact("eccentricity", "e", e, NUMBER)
    return cosine, sine


def _elements(work: Working, kepler: Kepler, energy: int, side: int) -> tuple[Expr, Expr, Expr, Expr]:
    """The semi-major axis, the eccentricity, the mean motion, and e times the (hyperbolic) sine of the start."""
    radial, strength = kepler.radial, side * kepler.mu
    kinetic = shorten((kepler.twice_energy + 2 * kepler.mu / radial.r0) / strength)
    a = work.name(("a", "a_s"), 1 / (energy * kinetic - 2 * energy * side / radial.r0))
    if kepler.apsis:
        eccentricity = shorten(kepler.apsis * (kepler.h**2 / (strength * radial.r0) - side))
    else:
        eccentricity = sqrt(1 + energy * shorten(kepler.h**2 / strength) / a)
    e, n = work.name(("e", "epsilon"), eccentricity), work.name(("n", "omega"), sqrt(strength / a**3))
    work.fact("semi-major axis", "a", a)
    return a, e, n, radial.r0 * radial.rate0 / (n * a**2)


def _ellipse(work: Working, kepler: Kepler) -> Path:
    radial, falls = kepler.radial, kepler.h == 0
    a, e, n, sine0 = _elements(work, kepler, -1, 1)
    start = _shape(work, kepler, e, 1)
    cosine0 = 1 - radial.r0 / a
    if kepler.apsis:
        first = ZERO if kepler.apsis > 0 else pi
    else:
        first = work.name("E_0", pi - atan2(sine0, -cosine0) if falls else atan2(sine0, cosine0))
    mean = work.name("M_0", first - sine0)
    anomaly = eccentric_anomaly(n * TIME + mean, e, evaluate=False)
    name = letter_for(work, anomaly)
    work.say(
        "The motion is bound. In the eccentric anomaly the time can be integrated, which gives Kepler's equation.",
        show=[
            equation(radial.r, a * (1 - e * cos(name))),
            anomaly.defining(name),
            *work.defining(a, *[e][: radial.h == 0], n, first, mean),
        ],
    )
    radius = a * (1 - e * cos(anomaly))
    work.fact("apoapsis", "r_a", radial.r0 if kepler.apsis < 0 else a * (1 + e))
    if falls:
        collision = (2 * pi - mean) * sqrt(a**3 / kepler.mu)
        work.fact("fall time", "t_f", collision)
        return Path("falling back", radius, ZERO, ends=collision)
    work.fact("periapsis", "r_p", radial.r0 if kepler.apsis > 0 else a * (1 - e))
    work.fact("semi-minor axis", "b", a * sqrt(1 - e**2))

    def true_anomaly(eccentric: Expr) -> Expr:
        return eccentric + 2 * atan(e * sin(eccentric) / (1 + sqrt(1 - e**2) - e * cos(eccentric)))

    axes = Axes(a * (cos(anomaly) - e), a * sqrt(1 - e**2) * sin(anomaly), *start)
    sweep = true_anomaly(anomaly) - work.name("nu_0", atan2(start[1], start[0]))
    return Path("ellipse", radius, sweep, axes, 2 * pi * sqrt(a**3 / kepler.mu))


def _hyperbola(work: Working, kepler: Kepler) -> Path:
    radial, side = kepler.radial, work.sign(kepler.mu)
    a, e, n, sine0 = _elements(work, kepler, 1, side)
    start = _shape(work, kepler, e, side)
    first = work.name("H_0", sympy.asinh(sine0 / e))
    mean = work.name("M_0", sine0 - side * first)
    anomaly = (hyperbolic_anomaly if side > 0 else repulsive_anomaly)(n * TIME + mean, e)
    name = letter_for(work, anomaly)
    work.say(
        "The motion is unbound. In the hyperbolic anomaly the time can be integrated, which gives Kepler's equation.",
        show=[
            equation(radial.r, a * (e * cosh(name) - side)),
            anomaly.defining(name),
            *work.defining(a, *[e][: radial.h == 0], n, first, mean),
        ],
    )
    radius = a * (e * cosh(anomaly) - side)
    work.fact("speed at infinity", "v_infinity", work.sqrt(kepler.twice_energy))
    if kepler.h == 0 and side > 0:
        inward = work.sign(radial.rate0) < 0
        regime, ends = ("falling in", -mean / n) if inward else ("escaping", None)
        return Path(regime, radius, ZERO, ends=ends)
    work.fact("periapsis", "r_p", radial.r0 if kepler.apsis else a * (e - side))
    if kepler.h == radial.h:
        work.fact("deflection angle", "chi", 2 * sympy.asin(1 / e), ANGLE)
        work.fact("impact parameter", "b", a * sqrt(e**2 - 1))
    along, across = e - side * cosh(anomaly), sqrt(e**2 - 1) * sinh(anomaly)
    sweep = atan2(across, along) - (work.name("nu_0", atan2(start[1], start[0])) if radial.h != 0 else 0)
    return Path(
        "hyperbola" if side > 0 else "repelled",
        radius,
        sweep,
        Axes(a * along, a * across, *start),
    )


def _parabola(work: Working, kepler: Kepler) -> Path:
    radial = kepler.radial
    if kepler.h == 0:
        rate = shorten(3 * radial.rate0 / (2 * radial.r0))
        work.say(
            "The energy is zero, so the speed goes as the inverse root of the distance, and the variables separate."
        )
        radius = radial.r0 * (1 + rate * TIME) ** sympy.Rational(2, 3)
        return Path("at the escape speed", radius, ZERO, ends=-1 / rate if work.sign(rate) < 0 else None)
    start = _shape(work, kepler, ONE, 1)
    q = work.name(("q", "r_p"), radial.r0 if kepler.apsis else shorten(kepler.h**2 / (2 * kepler.mu)))
    n = work.name(("n", "omega"), work.sqrt(kepler.mu / (2 * q**3)))
    first = work.name("D_0", shorten(radial.r0 * radial.rate0 / kepler.h))
    mean, name = n * TIME + first + first**3 / 3, work.variable(("D", "u"))
    tangent = 2 * sinh(sympy.asinh(3 * mean / 2) / 3)
    work.say(
        "The energy is zero. The tangent of half the angle from the periapsis obeys Barker's cubic, which has one "
        "real root.",
        show=[equation(name + name**3 / 3, mean), equation(name, tangent), *work.defining(q, n, first)],
    )
    work.fact("periapsis", "r_p", q)
    axes = Axes(q * (1 - tangent**2), 2 * q * tangent, *start)
    return Path("parabola", q * (1 + tangent**2), 2 * (atan(tangent) - atan(first)), axes)
