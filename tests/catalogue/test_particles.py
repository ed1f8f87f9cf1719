"""Free particles. Each formula is also tried at values other than the file's."""

from math import asin, cos, exp, hypot, log, pi, radians, sin, sqrt, tan

import numpy as np
import pytest
from pytest import approx

import mechsym as ms
from tests.catalogue.entries import answers, entry, integrate, numbers, value


def test_coasting_against_quadratic_drag():
    velocity, position = answers("drag")[:2]
    other = {"v_0": 3, "k": 0.4, "s_0": 7, "t": 5}
    assert value(velocity, **other) == approx(3 / 7)
    assert value(position, **other) == approx(7 + log(7) / 0.4)
    assert numbers("drag", 2, 3) == approx([5, 27.725887])


def test_projectile_time_range_apex_path_and_best_angle():
    assert numbers("projectile", 0, 1, 2, 4) == approx([2.038736, 35.311943, 5.096840, pi / 4])
    time, reach, apex, path = (value(a, v_0=7, alpha=1, g=2, x=3) for a in answers("projectile")[:4])
    assert (time, reach, apex) == approx((7 * sin(1), 49 * sin(2) / 2, 49 * sin(1) ** 2 / 4))
    assert path == approx(3 * tan(1) - 9 / (49 * cos(1) ** 2))


def test_circular_speed_period_and_escape_speed():
    gm, r, v = 6.67e-11 * 5.98e24, 6.78e6, 8200
    axis = 1 / (2 / r - v**2 / gm)
    expected = [7670.058, 5554.064, 10847.100, r * v**2 / gm - 1, 2 * pi * sqrt(axis**3 / gm)]
    assert numbers("orbit", 0, 1, 2, 3, 4) == approx(expected)


@pytest.mark.parametrize(("k", "conic"), [(1, "circ"), (1.5, "ellip"), (2, "parabol"), (3, "hyperbol")])
def test_the_start_state_decides_the_conic(k, conic):
    system = entry("orbit").given(v_0=f"sqrt({k} G M/r_0)")
    assert float(system.ask("eccentricity")) == approx(k - 1)
    assert conic in str(system.solve())


def test_uniform_and_fading_acceleration():
    other = {"s_0": 1, "v_0": 2, "a": 3, "a_0": 3, "tau": 4, "t": 5}
    velocity, position, area, faded_velocity, faded_position = answers("constant-acceleration")
    assert (value(velocity, **other), value(position, **other)) == approx((17, 1 + 10 + 37.5))
    assert float(area) == approx((5 + 21) / 2 * 20)
    assert value(faded_velocity, **other) == approx(2 + 12 * (1 - exp(-1.25)))
    assert value(faded_position, **other) == approx(1 + 14 * 5 - 48 * (1 - exp(-1.25)))


def test_both_weights_fall_at_g_m_over_r_squared():
    expected = [9.7705, 2 * 9.7705, 9.7705, 9.7705, 9.7991]
    assert numbers("surface-gravity", 0, 1, 2, 3, 4) == approx(expected, rel=1e-5)
    assert value(answers("surface-gravity")[3], G=2, M=9, R=3) == approx(2)


def test_the_space_diver_has_a_top_speed_but_no_closed_form():
    def rate(t, state):
        return state[1], -9.81 + 0.7 * 1.225 * exp(-state[0] / 7500) / 2 * state[1] ** 2 / 118

    _, (height, velocity) = integrate(rate, [39000, 0], 200, lambda t, state: rate(t, state)[1])
    assert numbers("space-dive", 1, 2) == approx([-velocity, height])
    with pytest.raises(ms.NoClosedForm):
        entry("space-dive").solve()


def test_recoil_keeps_the_total_momentum():
    assert numbers("recoil", 0, 1, 2, 3) == approx([-40, 12 / 2, -12 / 80, 0])


def test_a_circle_in_a_tilted_plane():
    other = {"r_0": 4, "v_0": 6, "beta": 1, "t": 0.7}
    radius, height, rate, corner = answers("circular-motion")
    assert (value(radius, **other), value(height, **other)) == approx((4, 4 * sin(1) * sin(1.05)))
    assert (float(rate), float(corner)) == approx((1.5, hypot(2 - 0.4**2 * 4.5, 0.4 * 3)))


def test_a_large_step_draws_a_polygon_in_the_same_plane():
    r, v = np.array([2.0, 0, 0]), 3 * np.array([0, cos(radians(30)), sin(radians(30))])
    corners = [r]
    for _ in range(10):
        v = v - 0.4 * (v @ v) * r / (r @ r)
        corners.append(r := r + 0.4 * v)
    run = entry("circular-motion").simulate(4, method="semi-implicit-euler", dt=0.4)
    assert np.column_stack([run[axis] for axis in "xyz"]) == approx(np.array(corners))


def test_two_bodies_circle_each_other():
    pull = {"force": "-m |v - v_b|^2 unit(r - r_b) / (2 |r - r_b|)", "on": "a", "by": "b"}
    system = ms.newton(bodies={"a": {"mass": "m"}, "b": {"mass": "m"}}, forces=[pull]).given(m=3)
    start = {"x_a": 2, "x_b": -2, "y_a'": 1, "y_b'": -1} | dict.fromkeys(["y_a", "y_b", "x_a'", "x_b'"], 0)
    end = system.starting(start).simulate(3).at(3)
    assert (end["x_a"], end["y_b"]) == approx((2 * cos(1.5), -2 * sin(1.5)))


def test_two_stars_pass_on_a_hyperbola():
    gm = 6.67e-11 * 6e30
    energy, moment = 3e4**2 / 2 - gm / hypot(4e12, 1e12), 1e12 * 3e4
    e = sqrt(1 + 2 * energy * moment**2 / gm**2)
    assert numbers("flyby", 0, 1, 2) == approx([8e30 / 6, e, 2 * asin(1 / e)])


def test_a_hanging_spring_its_equilibrium_and_both_modes():
    length = 1 + 0.5 * 9.81 / 20
    assert numbers("spring", 1, 2, 3) == approx([-length, sqrt(9.81 / length), sqrt(40)])

    def rate(t, state):
        r, v = state[:2], state[2:]
        return *v, *((-20 * (1 - 1 / hypot(*r)) * r - 0.1 * v) / 0.5 - [0, 9.81])

    end = entry("spring").simulate(3).at(3)
    assert (end["x"], end["y"]) == approx(tuple(integrate(rate, [0.4, -1.4, 0, 0], 3)[1][:2]))


def test_cyclotron_frequency_radius_and_drift():
    rate = 1.6e-19 * 0.01 / 1.67e-27
    assert numbers("magnetic", 1, 2, 3) == approx([rate, 1e5 / rate, 2e4])
    x = value(answers("magnetic")[4], m=1, q=2, B=3, E=6, v_0=5, t=0.4)
    assert x == approx(2 * 0.4 + 3 / 6 * sin(2.4))


def test_the_seeker_slides_along_its_top_speed_and_points_along_its_velocity():
    def rate(t, state, capped=False):
        v, aim = state[2:], [5, 20] - state[:2]
        a = 4 * aim / hypot(*aim)
        return *v, *(a - (a @ v) * v / (v @ v) if capped else a)

    reached, state = integrate(rate, [0, 0, 4, 0], 3, lambda t, state: hypot(*state[2:]) - 6)
    _, (x, y, vx, vy) = integrate(lambda t, state: rate(t, state, True), state, 3 - reached)
    system = entry("seeker")
    end = system.simulate(3).at(3)
    assert (end["x"], end["y"], float(answers("seeker")[1])) == approx((x, y, np.arctan2(vy, vx)))
    forward = system.setup.model.scene.bodies[0].axes[0]
    moving = {system.symbols["x'"]: -3, system.symbols["y'"]: 4}
    assert [float(part.subs(moving)) for part in forward] == approx([-0.6, 0.8])
