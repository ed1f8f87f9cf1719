"""Bodies on rods, slopes and curved ground."""

from math import atan, cos, cosh, exp, hypot, log, radians, sin, sqrt, tanh

import numpy as np
from pytest import approx
from scipy.optimize import brentq

from tests.catalogue.entries import answers, entry, integrate, numbers, value

G = 9.81


def test_the_pendulum_by_both_routes_with_both_periods():
    system = entry("pendulum")
    assert system.check("theta'' = -(g/l) sin(theta)")
    assert "From the forces" in str(system.derivation) and "From the energies" in str(system.derivation)
    assert value(answers("pendulum")[1], theta_0=0.1, g=8, l=2, t=3) == approx(0.1 * cos(6))
    assert numbers("pendulum", 2, 3, 4) == approx([2.006067, 2.086256, 0.5 * G * (3 - sqrt(2))])
    _, (angle, _) = integrate(lambda t, state: (state[1], -G * sin(state[0])), [radians(45), 0], 5)
    assert system.solve().at(5)["theta"] == approx(angle)


def test_a_block_slides_down_a_rough_slope_and_returns_when_pushed_up():
    down = 3.205858
    expected = [2 * G * cos(radians(30)), down, sqrt(8 * down), 1.892752, sqrt(2 * down * 1.892752)]
    assert numbers("slope", 0, 1, 2, 3, 4) == approx(expected)
    assert value(answers("slope")[1], g=2, alpha=1, mu=0.5) == approx(2 * (sin(1) - 0.5 * cos(1)))


def test_static_friction_holds_the_block_while_tan_alpha_is_at_most_mu_s():
    held = entry("slope").given(mu_s=0.58)
    assert held.simulate(3).at(3)["s"] == 0
    assert held.starting({"s'": -5}).solve().at(3)["s"] == approx(-1.892752)
    assert entry("slope").given(mu_s=0.57).simulate(1).at(1)["s'"] == approx(3.205858)


def test_a_corner_keeps_the_tangential_velocity_and_takes_the_normal_part():
    upper, lower, turn = (radians(angle) for angle in (40, 10, 30))
    speed = sqrt(2 * G * 3 * sin(upper))
    later = sqrt((speed * cos(turn)) ** 2 + 2 * G * 3 * sin(lower))
    expected = [6 / speed, speed, speed * cos(turn), 2 * speed * sin(turn), later]
    assert numbers("slope-change", 0, 1, 2, 3, 4) == approx(expected)


def slide_slope(x):
    return -0.75 / cosh(x / 2) ** 2


def slide_pressure(x, speed_squared):
    """The normal force per unit mass: the weight's normal part, plus curvature times speed squared."""
    stretch = hypot(1, slide_slope(x))
    return G / stretch + speed_squared * -slide_slope(x) * tanh(x / 2) / stretch**3


def test_the_slide_with_and_without_friction():
    def gain(travelled, state):
        x = travelled - 2
        return [-2 * G * slide_slope(x) - 0.2 * slide_pressure(x, state[0]) * hypot(1, slide_slope(x))]

    midway, at_end = (integrate(gain, [1], distance)[1][0] for distance in (4, 6))
    smooth = sqrt(1 + 2 * G * 1.5 * (tanh(2) + tanh(1)))
    expected = [smooth, atan(slide_slope(4)), sqrt(at_end), 25 * slide_pressure(2, midway)]
    assert numbers("slide", 0, 1, 2, 3) == approx(expected)


def test_a_fast_sledge_leaves_the_slide_where_the_normal_force_vanishes():
    leaves = brentq(lambda x: slide_pressure(x, 6.2**2 + 2 * G * 1.5 * (tanh(x / 2) + tanh(1))), -2, -1.2)
    assert numbers("slide", 4) == approx([leaves])


def test_the_puck_starts_along_its_projected_heading_and_stops_where_friction_says():
    def geometry(x, y):
        c, s, d, u = cos(x / 3), sin(x / 3), cos(y / 3), sin(y / 3)
        return np.array([s * d / 6, c * u / 6, 1]), np.array([[-c * d, s * u], [s * u, -c * d]]) / 18

    def rate(t, state):
        (out, bend), v = geometry(*state[:2]), state[3:]
        pressure = (G + v[:2] @ bend @ v[:2]) / hypot(*out)
        return *v, *(pressure * (out / hypot(*out) - 0.2 * v / hypot(*v)) - [0, 0, G])

    out, aim = geometry(2, 1)[0], np.array([cos(radians(30)), 0.5, 0])
    along = aim - (aim @ out) * out / (out @ out)
    velocity = 5 * along / hypot(*along)
    _, stop = integrate(rate, [2, 1, 0, *velocity], 6, lambda t, state: hypot(*state[3:]) - 1e-4)
    assert numbers("terrain", 0, 1, 2) == approx([velocity[0], *stop[:2]])


def test_a_factor_in_each_frame_is_a_damping_rate():
    rate = -log(0.995) / 0.02
    assert numbers("damped-pendulum", 2) == approx([rate])
    swing = sqrt(4 - 0.09)
    small = value(answers("damped-pendulum")[1], theta_0=0.1, g=8, l=2, gamma=0.6, t=3)
    assert small == approx(0.1 * exp(-0.9) * (cos(3 * swing) + 0.3 / swing * sin(3 * swing)))
    game = (
        entry("damped-pendulum").given(gamma=0).simulate(10, method="velocity-verlet", dt=0.02, damping=0.995)
    )
    viscous = entry("damped-pendulum").given(gamma=rate).simulate(10)
    assert game["theta"] == approx(viscous.at(game.t)["theta"], abs=0.005)
