"""The rows about update rules."""

from math import cos, log2, sin

import numpy as np
import pytest
from pytest import approx

from tests.catalogue.entries import answers, entry, numbers, value

ORDERS = {
    "explicit-euler": 1,
    "semi-implicit-euler": 1,
    "semi-implicit-euler-position-first": 1,
    "average-velocity": 1,
    "midpoint": 2,
    "heun": 2,
    "velocity-verlet": 2,
    "position-verlet": 2,
    "rk4": 4,
}


def test_one_step_of_each_rule_on_the_oscillator():
    assert value(answers("integrators")[0], x_0=2, k=9, m=1, t=1) == approx(2 * cos(3))
    expected = [1, 1.04, 0.04 + 0.96**2, -0.1 * 8 * (0.5 + 0.49) / 2, 1, 1, 2]
    assert numbers("integrators", *range(1, 8)) == approx(expected)


@pytest.mark.parametrize(("method", "order"), ORDERS.items())
def test_velocity_and_momentum_forms_agree_and_converge_at_the_rules_order(method, order):
    system = entry("integrators")
    by_velocity, by_momentum = system.stepper(method), system.stepper(method, momentum=True)
    errors = []
    for count in (100, 200):
        first = second = [0.5, 0]
        for _ in range(count):
            first, second = by_velocity(0, first, 1 / count), by_momentum(0, second, 1 / count)
        assert second == approx(first * [1, 2])
        errors.append(np.hypot(first[0] - 0.5 * cos(2), (first[1] + sin(2)) / 2))
    assert log2(errors[0] / errors[1]) == approx(order, abs=0.05)


@pytest.mark.parametrize(
    ("method", "factor"),
    [("explicit-euler", 1 + 0.2**2), ("heun", 1 + 0.2**4 / 4), ("rk4", 1 - 0.2**6 / 72 + 0.2**8 / 576)],
)
def test_runge_kutta_rules_scale_the_energy_by_a_fixed_factor_each_step(method, factor):
    run = entry("integrators").simulate(10, method=method, dt=0.1)
    assert run["energy"][-1] == approx(factor**100, rel=1e-9)


@pytest.mark.parametrize(("method", "band"), [("semi-implicit-euler", 0.12), ("velocity-verlet", 0.011)])
def test_symplectic_rules_keep_the_energy_in_a_band(method, band):
    assert entry("integrators").simulate(500, method=method, dt=0.1)["energy"] == approx(1, abs=band)


@pytest.mark.parametrize("method", ["semi-implicit-euler", "midpoint", "rk4"])
def test_three_ships_drift_apart_as_the_order_predicts(method):
    ends = [entry("spaceship").simulate(3, method=method, dt=dt).at(3) for dt in (0.1, 0.05, 0.025)]
    coarse, fine = np.hypot(*(np.diff([end[axis] for end in ends]) for axis in "xy"))
    assert log2(coarse / fine) == approx(ORDERS[method], abs=0.05)


def test_the_ship_climbs_along_its_turning_heading():
    assert numbers("spaceship", 1, 2, 3) == approx([50 + 12 * (1 - cos(1.5)) - 0.8 * 9, 1, 4])


def test_the_ship_bounces_with_gravity_on_and_wraps_round_with_it_off():
    coasting = entry("spaceship").given(F=0)
    fall = (2 * 50 / 1.6) ** 0.5
    assert coasting.simulate(20).at(1.8 * fall)["y"] == approx(0.8**2 * 50)
    end = coasting.given(g=0).starting({"x'": -10, "y'": 7}).simulate(10).at(10)
    assert (end["x"], end["y"]) == approx((140, 20))
