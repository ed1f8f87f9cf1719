"""Problems from the standard courses, each with its forces written a second time, in plain Python.

`rates` takes t and the variables in the order of `start`, and gives their derivatives in that order.
"""

from collections.abc import Callable
from math import copysign, cos, cosh, exp, hypot, sin, sqrt, tan, tanh
from typing import NamedTuple

import mechsym as ms


class Problem(NamedTuple):
    system: ms.System
    given: dict
    start: dict
    until: float
    rates: Callable


def line(equation, given, position, velocity, until, acceleration):
    start = {"x": position, "x'": velocity}
    return Problem(ms.equations(equation), given, start, until, lambda t, x, v: (v, acceleration(t, x, v)))


def plane(system, given, start, until, accelerations):
    """`start` is {coordinate: (position, velocity)}. `accelerations` takes t, positions and velocities."""
    count = len(start)
    state = {name + "'" * order: pair[order] for order in (0, 1) for name, pair in start.items()}
    return Problem(system, given, state, until, lambda t, *z: (*z[count:], *accelerations(t, *z)))


def central(strength):
    return lambda t, x, y, u, v: (strength(hypot(x, y)) * x, strength(hypot(x, y)) * y)


def polar(pull):
    return lambda t, r, phi, u, w: (r * w**2 + pull(r), -2 * u * w / r)


POLAR = "m (r'^2 + r^2 phi'^2)/2"

COURSE = {
    "a fading sinusoidal push": line(
        "m x'' = F exp(-b t) sin(w t)",
        {"m": 2, "F": 3, "b": 0.4, "w": 2.5},
        0,
        1,
        5,
        lambda t, x, v: 1.5 * exp(-0.4 * t) * sin(2.5 * t),
    ),
    "a Lorentzian pulse": line(
        "m x'' = F/(1 + (t/T)^2)",
        {"m": 2, "F": 3, "T": 0.7},
        0,
        0,
        5,
        lambda t, x, v: 1.5 / (1 + (t / 0.7) ** 2),
    ),
    "a Gaussian pulse": line(
        "x'' = a exp(-t^2/T^2)", {"a": 3, "T": 0.7}, 1, 0, 3, lambda t, x, v: 3 * exp(-(t**2) / 0.49)
    ),
    "a sin² thrust": line(
        "m x'' = F sin(pi t/T)^2",
        {"m": 2, "F": 3, "T": 4},
        0,
        0,
        4,
        lambda t, x, v: 1.5 * sin(3.141592653589793 * t / 4) ** 2,
    ),
    "cubic and linear drag": line(
        "m x'' = -m k (x'^3 + a^2 x')",
        {"m": 2, "k": 0.3, "a": 1.5},
        0,
        4,
        3,
        lambda t, x, v: -0.3 * (v**3 + 2.25 * v),
    ),
    "drag as the 3/2 power": line(
        "m x'' = -c x'^(3/2)", {"m": 2, "c": 0.6}, 0, 9, 5, lambda t, x, v: -0.3 * v**1.5
    ),
    "constant power against linear drag": Problem(
        ms.equations("m v' = P/v - b v"),
        {"m": 2, "P": 30, "b": 0.6},
        {"v": 1},
        5,
        lambda t, v: (15 / v - 0.3 * v,),
    ),
    "a parachute opened at speed": line(
        "m x'' = -m g - c x' abs(x')",
        {"m": 80, "g": 9.81, "c": 25},
        500,
        -50,
        6,
        lambda t, x, v: -9.81 - 25 / 80 * v * abs(v),
    ),
    "a throw with linear and quadratic drag": line(
        "x'' = -g - b x' - c x' abs(x')",
        {"g": 9.81, "b": 0.2, "c": 0.05},
        0,
        20,
        4,
        lambda t, x, v: -9.81 - 0.2 * v - 0.05 * v * abs(v),
    ),
    "a boat in a current": line(
        "m x'' = c (u - x')^2", {"m": 50, "c": 8, "u": 3}, 0, 0, 9, lambda t, x, v: 0.16 * (3 - v) ** 2
    ),
    "a rocket with gravity and linear drag": line(
        "(M - k t) x'' = k u - b x' - (M - k t) g",
        {"M": 100, "k": 2, "u": 1500, "b": 0.7, "g": 9.81},
        0,
        0,
        40,
        lambda t, x, v: (3000 - 0.7 * v) / (100 - 2 * t) - 9.81,
    ),
    "a raindrop whose radius grows steadily": line(
        "x'' + 3 k x'/(a + k t) = g",
        {"k": 0.2, "a": 0.5, "g": 9.81},
        0,
        0,
        5,
        lambda t, x, v: 9.81 - 0.6 * v / (0.5 + 0.2 * t),
    ),
    "a wagon filling with rain": line(
        "(M + s t) x'' + s x' = F",
        {"M": 100, "s": 3, "F": 40},
        0,
        2,
        30,
        lambda t, x, v: (40 - 3 * v) / (100 + 3 * t),
    ),
    "a sledge that sweeps up snow": line(
        "(M + s x) x'' + s x'^2 = 0",
        {"M": 10, "s": 0.8},
        0,
        6,
        8,
        lambda t, x, v: -0.8 * v**2 / (10 + 0.8 * x),
    ),
    "a rope sliding off a rough table": line(
        "L x'' = g x - mu g (L - x)",
        {"L": 2, "g": 9.81, "mu": 0.2},
        0.5,
        0,
        1,
        lambda t, x, v: 9.81 * (x - 0.2 * (2 - x)) / 2,
    ),
    "an over-damped spring on a shaking base": line(
        "m x'' + c (x' - A w cos(w t)) + k (x - A sin(w t)) = 0",
        {"m": 1, "c": 7, "k": 4, "A": 0.1, "w": 3},
        0,
        0,
        6,
        lambda t, x, v: -7 * (v - 0.3 * cos(3 * t)) - 4 * (x - 0.1 * sin(3 * t)),
    ),
    "a critically damped spring under a ramp": line(
        "x'' + 2 w x' + w^2 x = a t", {"w": 2, "a": 3}, 1, 0, 4, lambda t, x, v: 3 * t - 4 * v - 4 * x
    ),
    "a damped spring driven by its own free motion": line(
        "x'' + 2 x' + 5 x = F exp(-t) cos(2 t)",
        {"F": 3},
        0,
        1,
        5,
        lambda t, x, v: 3 * exp(-t) * cos(2 * t) - 2 * v - 5 * x,
    ),
    "a spring pushed for a while": line(
        "m x'' + k x = F Heaviside(T - t)",
        {"m": 1, "k": 4, "F": 2, "T": 1.25},
        0,
        0,
        5,
        lambda t, x, v: 2 * (t < 1.25) - 4 * x,
    ),
    "a V-shaped well": line(
        "m x'' = -F sign(x)", {"m": 2, "F": 3}, 1, 0, 4, lambda t, x, v: -copysign(1.5, x)
    ),
    "a softening spring": line(
        "x'' = -w^2 x + b x^3", {"w": 2, "b": 1}, 0.5, 1.5, 6, lambda t, x, v: -4 * x + x**3
    ),
    "one side of a double well": line(
        "x'' = a x - b x^3", {"a": 2, "b": 1}, 1.7, -0.3, 6, lambda t, x, v: 2 * x - x**3
    ),
    "a quadratic spring": line(
        "x'' = -w^2 x - e x^2", {"w": 2, "e": 1}, 1, 0.4, 6, lambda t, x, v: -4 * x - x**2
    ),
    "a Morse bond": line(
        "m x'' = -2 a D (1 - exp(-a (x - b))) exp(-a (x - b))",
        {"m": 1, "a": 1.2, "D": 4, "b": 1},
        1.1,
        1.5,
        5,
        lambda t, x, v: -9.6 * (1 - exp(-1.2 * (x - 1))) * exp(-1.2 * (x - 1)),
    ),
    "a sech² well": line(
        "x'' = -2 U a tanh(a x)/cosh(a x)^2",
        {"U": 3, "a": 0.8},
        0.3,
        1.1,
        6,
        lambda t, x, v: -4.8 * tanh(0.8 * x) / cosh(0.8 * x) ** 2,
    ),
    "a tan² well": line(
        "x'' = -2 U a tan(a x)/cos(a x)^2",
        {"U": 3, "a": 0.8},
        0.3,
        1.1,
        6,
        lambda t, x, v: -4.8 * tan(0.8 * x) / cos(0.8 * x) ** 2,
    ),
    "a spring with a centrifugal barrier": line(
        "x'' = -w^2 x + h^2/x^3", {"w": 2, "h": 1}, 1, 0.5, 4, lambda t, x, v: -4 * x + 1 / x**3
    ),
    "a pendulum whirling backwards": line(
        "I x'' = -m g d sin(x)",
        {"I": 0.4, "m": 1, "g": 9.81, "d": 0.3},
        1,
        -7,
        3,
        lambda t, x, v: -9.81 * 0.3 / 0.4 * sin(x),
    ),
    "a pendulum in an accelerating car": line(
        "l x'' = -g sin(x) + a cos(x)",
        {"l": 1, "g": 9.81, "a": 4},
        0,
        0,
        4,
        lambda t, x, v: -9.81 * sin(x) + 4 * cos(x),
    ),
    "a toppling rod": line(
        "x'' = 3 g sin(x)/(2 L)", {"g": 9.81, "L": 2}, 0.1, 0, 2, lambda t, x, v: 7.3575 * sin(x)
    ),
    "a shot straight up above escape speed": line(
        "x'' = -K/x^2", {"K": 4}, 1, 3.5, 5, lambda t, x, v: -4 / x**2
    ),
    "a pendulum being shortened": line(
        "(L - u t) x'' - 2 u x' + g x = 0",
        {"L": 2, "u": 0.3, "g": 9.81},
        0.1,
        0.2,
        5,
        lambda t, x, v: (0.6 * v - 9.81 * x) / (2 - 0.3 * t),
    ),
    "a leaking bucket on a spring": line(
        "(M - s t) x'' + k x = 0",
        {"M": 5, "s": 0.4, "k": 20},
        0.2,
        0,
        8,
        lambda t, x, v: -20 * x / (5 - 0.4 * t),
    ),
    "a damped spring that goes slack": line(
        "x'' + c x' + (k - b t) x = 0",
        {"c": 0.4, "k": 9, "b": 2},
        1,
        0,
        6,
        lambda t, x, v: -0.4 * v - (9 - 2 * t) * x,
    ),
    "a bead on a rod turning in a vertical plane": plane(
        ms.lagrange(T="m (r'^2 + w^2 r^2)/2", U="m g r sin(w t)"),
        {"m": 1, "w": 1.5, "g": 9.81},
        {"r": (1, 0)},
        2,
        lambda t, r, v: (2.25 * r - 9.81 * sin(1.5 * t),),
    ),
    "an Atwood machine with a heavy pulley": plane(
        ms.lagrange(
            T="m x'^2/2 + M y'^2/2 + I a'^2/2", U="-m g x - M g y", constraints=["x + y = L", "x = R a"]
        ),
        {"m": 3, "M": 2, "I": 0.1, "R": 0.2, "L": 4, "g": 9.81},
        {"x": (1, 0), "y": (3, 0), "a": (5, 0)},
        1,
        lambda t, *z: (9.81 / 7.5, -9.81 / 7.5, 9.81 / 1.5),
    ),
    "a cylinder rolling in a trough": plane(
        ms.lagrange(
            T="m (R - a)^2 q'^2/2 + m a^2 p'^2/4", U="-m g (R - a) cos(q)", constraints=["(R - a) q = a p"]
        ),
        {"m": 1, "R": 1, "a": 0.2, "g": 9.81},
        {"q": (0.8, 0), "p": (3.2, 0)},
        3,
        lambda t, q, *z: (-9.81 / 1.2 * sin(q), -4 * 9.81 / 1.2 * sin(q)),
    ),
    "a bead on a cycloid": plane(
        ms.lagrange(T="m a^2 (1 + cos(q)) q'^2", U="m g a (1 - cos(q))"),
        {"m": 1, "a": 0.5, "g": 9.81},
        {"q": (2, 0)},
        3,
        lambda t, q, w: ((w**2 - 19.62) * sin(q) / (2 * (1 + cos(q))),),
    ),
    "a double pendulum in small swings": plane(
        ms.lagrange(T="m l^2 (2 a'^2 + 2 a' b' + b'^2)/2", U="m g l (2 a^2 + b^2)/2"),
        {"m": 1, "l": 0.5, "g": 9.81},
        {"a": (0.1, 0), "b": (0, 0.2)},
        4,
        lambda t, a, b, *z: (19.62 * (b - 2 * a), 19.62 * (2 * a - 2 * b)),
    ),
    "three beads on a ring": plane(
        ms.lagrange(T="m (a'^2 + b'^2 + c'^2)/2", U="k ((a - b)^2 + (b - c)^2 + (c - a)^2)/2"),
        {"m": 2, "k": 3},
        {"a": (0.1, 1), "b": (0, 0), "c": (-0.3, 0)},
        4,
        lambda t, a, b, c, *z: (1.5 * (b + c - 2 * a), 1.5 * (a + c - 2 * b), 1.5 * (a + b - 2 * c)),
    ),
    "a Penning trap": plane(
        ms.equations("x'' = c y' + w^2 x/2", "y'' = -c x' + w^2 y/2", "z'' = -w^2 z"),
        {"c": 5, "w": 2},
        {"x": (1, 0), "y": (0, 1), "z": (0.5, 0)},
        5,
        lambda t, x, y, z, u, v, w: (5 * v + 2 * x, -5 * u + 2 * y, -4 * z),
    ),
    "cyclotron resonance": plane(
        ms.equations("m x'' = q E cos(w t) + q B y'", "m y'' = -q B x'"),
        {"m": 2, "q": 3, "B": 2, "E": 1, "w": 3},
        {"x": (0, 0), "y": (0, 0)},
        5,
        lambda t, x, y, u, v: (1.5 * cos(3 * t) + 3 * v, -3 * u),
    ),
    "a charge spiralling in through a gas": plane(
        ms.equations("x'' = w y' - k x'", "y'' = -w x' - k y'"),
        {"w": -4, "k": 0.3},
        {"x": (0, 2), "y": (0, 1)},
        5,
        lambda t, x, y, u, v: (-4 * v - 0.3 * u, 4 * u - 0.3 * v),
    ),
    "a rendezvous in orbit": plane(
        ms.equations("x'' = 3 n^2 x + 2 n y'", "y'' = -2 n x'"),
        {"n": 0.0011},
        {"x": (100, 0.1), "y": (-500, 0.2)},
        6000,
        lambda t, x, y, u, v: (3 * 0.0011**2 * x + 0.0022 * v, -0.0022 * u),
    ),
    "a puck on a turntable": plane(
        ms.equations("x'' = W^2 x + 2 W y'", "y'' = W^2 y - 2 W x'"),
        {"W": 1.5},
        {"x": (1, -1), "y": (0, 0.5)},
        3,
        lambda t, x, y, u, v: (2.25 * x + 3 * v, 2.25 * y - 3 * u),
    ),
    "a quarter of a car": plane(
        ms.lagrange(T="M a'^2/2 + m b'^2/2", U="k (a - b)^2/2 + K b^2/2", dissipation="c (a' - b')^2/2"),
        {"M": 300, "m": 40, "k": 20000, "K": 180000, "c": 1500},
        {"a": (0.05, 0), "b": (0, 0)},
        1,
        lambda t, a, b, u, v: (
            (20000 * (b - a) + 1500 * (v - u)) / 300,
            (20000 * (a - b) + 1500 * (u - v) - 180000 * b) / 40,
        ),
    ),
    "Rutherford scattering": plane(
        ms.lagrange(T="m (x'^2 + y'^2)/2", U="k/sqrt(x^2 + y^2)"),
        {"m": 2, "k": 3},
        {"x": (-5, 2), "y": (0.7, 0)},
        6,
        central(lambda r: 1.5 / r**3),
    ),
    "a hyperbolic comet in polar form": plane(
        ms.lagrange(T=POLAR, U="-k/r"),
        {"m": 1, "k": 3},
        {"r": (4, -1.5), "phi": (0.3, -0.15)},
        6,
        polar(lambda r: -3 / r**2),
    ),
    "a precessing orbit": plane(
        ms.lagrange(T=POLAR, U="-k/r + b/r^2"),
        {"m": 1, "k": 3, "b": 0.2},
        {"r": (1, 0.2), "phi": (0, 1.7)},
        9,
        polar(lambda r: -3 / r**2 + 0.4 / r**3),
    ),
    "an isotropic spring in polar form": plane(
        ms.lagrange(T=POLAR, U="k r^2/2"),
        {"m": 1, "k": 3},
        {"r": (1, 0.2), "phi": (0, 1)},
        6,
        polar(lambda r: -3 * r),
    ),
    "a Cotes spiral": plane(
        ms.lagrange(T=POLAR, U="-k/(2 r^2)"),
        {"m": 1, "k": 3},
        {"r": (1, 2), "phi": (0, 1)},
        3,
        polar(lambda r: -3 / r**3),
    ),
    "a conical pendulum": plane(
        ms.lagrange(T="m l^2 (q'^2 + sin(q)^2 p'^2)/2", U="-m g l cos(q)"),
        {"m": 1, "l": 1, "g": 9.81},
        {"q": (0.6, 0), "p": (0, "sqrt(g/(l cos(0.6)))")},
        3,
        lambda t, q, p, u, w: (sin(q) * (cos(q) * w**2 - 9.81), -2 * u * w / tan(q)),
    ),
    "a wobbling symmetric top": Problem(
        ms.equations("A a' = (A - C) b c", "A b' = (C - A) c a", "C c' = 0"),
        {"A": 2, "C": 3},
        {"a": 0.3, "b": 0.1, "c": 5},
        4,
        lambda t, a, b, c: (-0.5 * b * c, 0.5 * c * a, 0),
    ),
    "a book tossed about its middle axis": Problem(
        ms.equations("A a' = (B - C) b c", "B b' = (C - A) c a", "C c' = (A - B) a b"),
        {"A": 3, "B": 2, "C": 1.5},
        {"a": 0.1, "b": 3, "c": -0.2},
        9,
        lambda t, a, b, c: (b * c / 6, -0.75 * c * a, a * b / 1.5),
    ),
    "a draining tank": Problem(
        ms.equations("A h' = -a sqrt(2 g h)"),
        {"A": 2, "a": 0.05, "g": 9.81},
        {"h": 3},
        20,
        lambda t, h: (-0.025 * sqrt(19.62 * h),),
    ),
    "a pendulum in Hamilton's form": Problem(
        ms.hamilton("p^2/(2 m l^2) - m g l cos(q)", coords={"q": "p"}),
        {"m": 2, "l": 0.5, "g": 9.81},
        {"q": 0.4, "p": 2},
        3,
        lambda t, q, p: (2 * p, -9.81 * sin(q)),
    ),
}
