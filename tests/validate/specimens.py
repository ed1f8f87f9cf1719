"""Systems as a programmer would code them, each with the slips such a programmer makes.

Nothing here uses mechsym. A bug is (what it is, the kinds of finding that name it rightly, the faulty code).
"""

from dataclasses import dataclass, field
from math import cos, exp, hypot, radians, sin, sqrt


@dataclass
class Specimen:
    equations: list
    params: dict
    start: dict
    acceleration: object
    """a(t, q, v, p), with p the parameters as attributes."""
    pace: float
    """Roughly the fastest rate of the motion, in radians per unit time."""
    bugs: list = field(default_factory=list)
    damping: object = None
    """The linear damping rate, where the engines' habits apply."""
    restitution: float | None = None
    """Of a floor at zero under the last coordinate."""


PARAMETER, SIGN, WRONG = ["parameter"], ["sign", "parameter"], ["wrong-term"]
MISSING = ["missing-term", "parameter"]


def between(rng, low, high):
    return float(f"{rng.uniform(low, high):.3g}")


def drawn(rng, **ranges):
    return {name: between(rng, *span) if isinstance(span, tuple) else span for name, span in ranges.items()}


def hanging_spring(rng):
    p = drawn(rng, m=(1.3, 4), k=(20, 90), L=(0.5, 1.5), b=(0.2, 1.2), g=9.81)
    return Specimen(
        ["m z'' = m g - k (z - L) - b z'"],
        p,
        {"z": between(rng, 0.1, 0.45), "z'": between(rng, -1, 1)},
        lambda t, q, v, p: [p.g - (p.k * (q[0] - p.L) + p.b * v[0]) / p.m],
        sqrt(p["k"] / p["m"]),
        [
            ("no rest length", MISSING, lambda t, q, v, p: [p.g - (p.k * q[0] + p.b * v[0]) / p.m]),
            ("no damping", MISSING, lambda t, q, v, p: [p.g - p.k * (q[0] - p.L) / p.m]),
            ("force as acceleration", PARAMETER, lambda t, q, v, p: [p.g - p.k * (q[0] - p.L) - p.b * v[0]]),
            ("damping pushes", SIGN, lambda t, q, v, p: [p.g - (p.k * (q[0] - p.L) - p.b * v[0]) / p.m]),
        ],
        damping=p["b"] / p["m"],
    )


def damped_pendulum(rng):
    p = drawn(rng, g=9.81, l=(0.4, 2.5), c=(0.05, 0.4))
    return Specimen(
        ["phi'' = -g/l sin(phi) - c phi'"],
        p,
        {"phi": between(rng, 0.3, 2), "phi'": 0},
        lambda t, q, v, p: [-p.g / p.l * sin(q[0]) - p.c * v[0]],
        sqrt(9.81 / p["l"]),
        [
            ("small angle", WRONG, lambda t, q, v, p: [-p.g / p.l * q[0] - p.c * v[0]]),
            ("cosine", WRONG, lambda t, q, v, p: [-p.g / p.l * cos(q[0]) - p.c * v[0]]),
            ("times length", PARAMETER, lambda t, q, v, p: [-p.g * p.l * sin(q[0]) - p.c * v[0]]),
            ("gravity up", SIGN, lambda t, q, v, p: [p.g / p.l * sin(q[0]) - p.c * v[0]]),
            (
                "angle taken for degrees",
                PARAMETER + WRONG,
                lambda t, q, v, p: [-p.g / p.l * sin(radians(q[0])) - p.c * v[0]],
            ),
        ],
        damping=p["c"],
    )


def driven_oscillator(rng):
    p = drawn(rng, m=(1.2, 3), k=(10, 40), b=(0.3, 1), F=(2, 8), w=(1.5, 4))

    def driven_by(drive):
        return lambda t, q, v, p: [(p.F * drive(p.w * t) - p.k * q[0] - p.b * v[0]) / p.m]

    return Specimen(
        ["m x'' + b x' + k x = F cos(w t)"],
        p,
        {"x": between(rng, -0.5, 0.5), "x'": 0},
        driven_by(cos),
        max(p["w"], sqrt(p["k"] / p["m"])),
        [
            ("sine drive", [*WRONG, "timing"], driven_by(sin)),
            ("no drive", MISSING, driven_by(lambda phase: 0)),
            ("clock never advances", [*WRONG, "timing", *PARAMETER], driven_by(lambda phase: 1)),
        ],
        damping=p["b"] / p["m"],
    )


def duffing(rng):
    p = drawn(rng, a=(2, 6), beta=(0.5, 3))
    return Specimen(
        ["x'' = -a x - beta x^3"],
        p,
        {"x": between(rng, 0.8, 1.6), "x'": 0},
        lambda t, q, v, p: [-p.a * q[0] - p.beta * q[0] ** 3],
        sqrt(p["a"] + 4 * p["beta"]),
        [
            ("square for cube", WRONG, lambda t, q, v, p: [-p.a * q[0] - p.beta * q[0] * abs(q[0])]),
            ("no cubic term", MISSING, lambda t, q, v, p: [-p.a * q[0]]),
        ],
    )


def baseball(rng):
    p = drawn(rng, m=(0.1, 0.5), g=9.81, c=(0.001, 0.006))

    def dragged(drag):
        return lambda t, q, v, p: [-p.c / p.m * drag(v, 0), -p.g - p.c / p.m * drag(v, 1)]

    return Specimen(
        ["m x'' = -c x' sqrt(x'^2 + y'^2)", "m y'' = -m g - c y' sqrt(x'^2 + y'^2)"],
        p,
        {"x": 0, "y": between(rng, 1, 2), "x'": between(rng, 10, 30), "y'": between(rng, 8, 25)},
        dragged(lambda v, i: v[i] * hypot(*v)),
        2.5,
        [
            ("drag by component", WRONG, dragged(lambda v, i: v[i] * abs(v[i]))),
            ("drag not normalised", WRONG, dragged(lambda v, i: v[i] * hypot(*v) ** 2)),
            ("drag helps", SIGN, dragged(lambda v, i: -v[i] * hypot(*v))),
            ("no drag", MISSING, dragged(lambda v, i: 0)),
        ],
    )


def thrown_up(rng):
    p = drawn(rng, g=9.81, k=(0.004, 0.012))
    return Specimen(
        ["y'' = -g - k y' abs(y')"],
        p,
        {"y": between(rng, 20, 90), "y'": between(rng, 8, 20)},
        lambda t, q, v, p: [-p.g - p.k * v[0] * abs(v[0])],
        3,
        [
            ("v squared", [*WRONG, "sign"], lambda t, q, v, p: [-p.g - p.k * v[0] ** 2]),
            ("linear drag", WRONG, lambda t, q, v, p: [-p.g - p.k * v[0]]),
        ],
    )


def satellite(rng):
    p = drawn(rng, G=6.674e-11, M=(4e24, 7e24))
    radius = between(rng, 7e6, 2e7)
    speed = float(f"{sqrt(p['G'] * p['M'] / radius) * rng.uniform(0.9, 1.15):.4g}")

    def pulled(law):
        return lambda t, q, v, p: [-p.G * p.M * x * law(hypot(*q)) for x in q]

    return Specimen(
        ["x'' = -G M x/(x^2 + y^2)^(3/2)", "y'' = -G M y/(x^2 + y^2)^(3/2)"],
        p,
        {"x": radius, "y": 0, "x'": 0, "y'": speed},
        pulled(lambda r: r**-3),
        1.5 * speed / radius,
        [
            ("repels", SIGN, pulled(lambda r: -(r**-3))),
            ("softened", [*WRONG, "extra-term"], pulled(lambda r: (r * r + (0.1 * radius) ** 2) ** -1.5)),
        ],
    )


def charge(rng):
    p = drawn(rng, q=(0.5, 2), B=(1, 3), m=(1.2, 2), E=(0.3, 1))
    return Specimen(
        ["m x'' = q B y'", "m y'' = q E - q B x'"],
        p,
        {"x": 0, "y": 0, "x'": between(rng, 1, 3), "y'": between(rng, -1, 1)},
        lambda t, q, v, p: [p.q * p.B * v[1] / p.m, p.q * (p.E - p.B * v[0]) / p.m],
        p["q"] * p["B"] / p["m"],
        [
            ("left hand", SIGN, lambda t, q, v, p: [-p.q * p.B * v[1] / p.m, p.q * (p.E + p.B * v[0]) / p.m]),
            ("no field", MISSING, lambda t, q, v, p: [p.q * p.B * v[1] / p.m, -p.q * p.B * v[0] / p.m]),
        ],
    )


def coupled_carts(rng):
    p = drawn(rng, m=(1.2, 2), k=(8, 20), c=(2, 6))

    def coupled(first, second):
        return lambda t, q, v, p: [
            (-p.k * q[0] + first * p.c * (q[1] - q[0])) / p.m,
            (-p.k * q[1] + second * p.c * (q[0] - q[1])) / p.m,
        ]

    return Specimen(
        ["m x1'' = -k x1 + c (x2 - x1)", "m x2'' = -k x2 - c (x2 - x1)"],
        p,
        {"x1": between(rng, 0.2, 1), "x2": 0, "x1'": 0, "x2'": 0},
        coupled(1, 1),
        sqrt((p["k"] + 2 * p["c"]) / p["m"]),
        [("reaction has the sign of the action", SIGN, coupled(1, -1)), ("one-way", MISSING, coupled(0, 1))],
    )


def ramp(rng):
    p = drawn(rng, g=9.81, a=radians(rng.randint(25, 40)), mu=(0.1, 0.35))
    return Specimen(
        ["s'' = g sin(a) - mu g cos(a)"],
        p,
        {"s": 0, "s'": between(rng, 0.2, 2)},
        lambda t, q, v, p: [p.g * (sin(p.a) - p.mu * cos(p.a))],
        3,
        [
            ("normal force is the weight", WRONG + PARAMETER, lambda t, q, v, p: [p.g * (sin(p.a) - p.mu)]),
            ("friction pushes", SIGN, lambda t, q, v, p: [p.g * (sin(p.a) + p.mu * cos(p.a))]),
        ],
    )


def cannonball(rng):
    return Specimen(
        ["x'' = 0", "y'' = -g"],
        {"g": rng.choice([9.81, 1.62, 980])},
        {"x": 0, "y": between(rng, 1, 9), "x'": between(rng, 3, 30), "y'": between(rng, 5, 30)},
        lambda t, q, v, p: [0, -p.g],
        3,
        [("gravity up", SIGN, lambda t, q, v, p: [0, p.g])],
    )


def bouncing_ball(rng):
    return Specimen(
        ["y'' = -g"],
        {"g": 9.81},
        {"y": between(rng, 1.5, 6), "y'": 0},
        lambda t, q, v, p: [-p.g],
        2.5,
        restitution=between(rng, 0.6, 0.9),
    )


def van_der_pol(rng):
    p = drawn(rng, mu=(0.3, 1.2))
    return Specimen(
        ["x'' = mu (1 - x^2) x' - x"],
        p,
        {"x": between(rng, 0.3, 2), "x'": 0},
        lambda t, q, v, p: [p.mu * (1 - q[0] ** 2) * v[0] - q[0]],
        2,
        [("no square", WRONG, lambda t, q, v, p: [p.mu * (1 - q[0]) * v[0] - q[0]])],
    )


def elastic_pendulum(rng):
    p = drawn(rng, m=(1.2, 2), k=(40, 90), L=(0.8, 1.5), g=9.81)

    def sprung(pull):
        return lambda t, q, v, p: [pull(hypot(*q), p) * q[0] / p.m, pull(hypot(*q), p) * q[1] / p.m - p.g]

    stretch = "k (sqrt(x^2 + y^2) - L)/sqrt(x^2 + y^2)"
    return Specimen(
        [f"m x'' = -{stretch} x", f"m y'' = -{stretch} y - m g"],
        p,
        {"x": between(rng, 0.3, 0.7), "y": -p["L"], "x'": 0, "y'": 0},
        sprung(lambda r, p: -p.k * (r - p.L) / r),
        sqrt(p["k"] / p["m"]),
        [("direction not normalised", WRONG, sprung(lambda r, p: -p.k * (r - p.L)))],
    )


def morse(rng):
    p = drawn(rng, D=(2, 5), a=(1, 2), m=(1.2, 2))

    def bound(depth):
        return lambda t, q, v, p: [-depth * p.D * p.a * exp(-p.a * q[0]) * (1 - exp(-p.a * q[0])) / p.m]

    return Specimen(
        ["m r'' = -2 D a exp(-a r) (1 - exp(-a r))"],
        p,
        {"r": between(rng, 0.2, 0.6), "r'": 0},
        bound(2),
        p["a"] * sqrt(2 * p["D"] / p["m"]),
        [("the 2 of the derivative forgotten", PARAMETER + WRONG, bound(1))],
    )


def rocket(rng):
    p = drawn(rng, M=(80, 120), k=(1, 2), u=(900, 1500), g=9.81)
    return Specimen(
        ["(M - k t) z'' = k u - (M - k t) g"],
        p,
        {"z": 0, "z'": 0},
        lambda t, q, v, p: [p.k * p.u / (p.M - p.k * t) - p.g],
        2,
        [("mass never falls", ["timing", *MISSING, *WRONG], lambda t, q, v, p: [p.k * p.u / p.M - p.g])],
    )


def hoop(rng):
    p = drawn(rng, g=9.81, R=(0.4, 0.9), W=(4, 7))

    def spun(outward):
        return lambda t, q, v, p: [p.W**2 * outward(q[0]) - p.g / p.R * sin(q[0])]

    return Specimen(
        ["psi'' = W^2 sin(psi) cos(psi) - g/R sin(psi)"],
        p,
        {"psi": between(rng, 0.3, 1.4), "psi'": 0},
        spun(lambda angle: sin(angle) * cos(angle)),
        p["W"],
        [("no cosine", WRONG, spun(sin)), ("not spinning", MISSING, spun(lambda angle: 0))],
    )


def football(rng):
    p = drawn(rng, g=9.81, s=(0.05, 0.3), b=(0.1, 0.4), w=(1, 5))

    def blown(spin, wind):
        return lambda t, q, v, p: [
            -spin * p.s * v[1] - p.b * (v[0] - wind * p.w),
            spin * p.s * v[0] - p.b * v[1],
            -p.g - p.b * v[2],
        ]

    return Specimen(
        ["x'' = -s y' - b (x' - w)", "y'' = s x' - b y'", "z'' = -g - b z'"],
        p,
        {
            "x": 0,
            "y": 0,
            "z": 0,
            "x'": between(rng, 10, 25),
            "y'": between(rng, -3, 3),
            "z'": between(rng, 8, 15),
        },
        blown(1, 1),
        3,
        [
            ("spin reversed", SIGN, blown(-1, 1)),
            ("wind reversed", SIGN, blown(1, -1)),
            ("no wind", MISSING, blown(1, 0)),
        ],
    )


def swing(rng):
    p = drawn(rng, w=(2, 4), e=(0.1, 0.3), f=(1, 3))
    return Specimen(
        ["u'' = -w^2 (1 + e cos(f t)) sin(u)"],
        p,
        {"u": between(rng, 0.3, 1), "u'": 0},
        lambda t, q, v, p: [-(p.w**2) * (1 + p.e * cos(p.f * t)) * sin(q[0])],
        p["w"],
        [("w not squared", PARAMETER, lambda t, q, v, p: [-p.w * (1 + p.e * cos(p.f * t)) * sin(q[0])])],
    )


FURTHER_SPECIMENS = [morse, rocket, hoop, football, swing]
"""Kept out of the main series, as a check on systems that the validator was not adjusted to."""

SPECIMENS = [
    hanging_spring,
    damped_pendulum,
    driven_oscillator,
    duffing,
    baseball,
    thrown_up,
    satellite,
    charge,
    coupled_carts,
    ramp,
    cannonball,
    bouncing_ball,
    van_der_pol,
    elastic_pendulum,
]
