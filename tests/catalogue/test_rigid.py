"""Rigid bodies in the plane."""

from math import atan, cos, sin, sqrt

import numpy as np
from pytest import approx
from scipy.integrate import quad

from tests.catalogue.entries import answers, entry, numbers, value

INERTIA = 4 * (0.6**2 + 0.4**2) / 12
TORQUE = 1 * 0.2 + 0.05


def test_a_baton_under_a_constant_torque():
    inertia = 0.2 * 0.48**2 + 0.3 * 0.32**2
    rate = 0.15 / inertia
    assert numbers("baton", 0, 1, 2, 3) == approx([inertia, rate, 3 * rate, 4.5 * rate])


def test_the_angular_momentum_of_a_box_is_orbital_plus_spin():
    def pushed(part, weight):
        return quad(lambda t: weight(t) * part(TORQUE / INERTIA * t**2 / 2) / 4, 0, 2)[0]

    vx, vy = (pushed(part, lambda t: 1) for part in (cos, sin))
    x, y = (pushed(part, lambda t: 2 - t) for part in (cos, sin))
    orbital = 4 * (x * vy - (y + 1) * vx)
    assert numbers("spinning-box", 2, 3, 4) == approx([2 * TORQUE, orbital, orbital + 2 * TORQUE])
    rate = value(answers("spinning-box")[1], m=12, a=1, b=2, F=3, tau=4)
    assert rate == approx((3 + 4) / 5)


def test_a_rotor_follows_the_same_motion_as_an_angle():
    start = {"y": 0, "theta'": 4}
    by_angle, by_rotor = (
        entry("spinning-box").starting(start).simulate(3).at(3),
        entry("rotor").simulate(3).at(3),
    )
    half = by_angle["theta"] / 2
    expected = (by_angle["x"], by_angle["y"], cos(half), -sin(half))
    assert tuple(by_rotor[name] for name in ("x", "y", "R_0", "R_xy")) == approx(expected)


def test_forward_euler_swells_a_rotor_and_renormalising_leaves_the_phase_wrong():
    assert numbers("rotor", 1, 2) == approx([sqrt(1 + 0.2**2), 2 * atan(0.2)])
    free = entry("rotor").given(F=0, tau=0)
    raw, mended = (
        free.simulate(1, method="explicit-euler", dt=0.1, normalise=n).at(1) for n in (False, True)
    )
    assert np.hypot(raw["R_0"], raw["R_xy"]) == approx(1.04**5)
    assert (mended["R_0"], mended["R_xy"]) == approx((cos(10 * atan(0.2)), -sin(10 * atan(0.2))))


def test_the_exponential_update_keeps_both_size_and_phase():
    assert value(answers("rotor")[3], omega_0=4, t=0.1) == approx(-sin(0.2))
    free = entry("rotor").given(F=0, tau=0)
    end = free.simulate(1, method="explicit-euler", dt=0.1, normalise="exponential").at(1)
    assert (end["R_0"], end["R_xy"]) == approx((cos(2), -sin(2)), rel=1e-12)
