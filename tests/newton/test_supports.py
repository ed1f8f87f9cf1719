from math import cos, pi, sin, sqrt

import pytest
from pytest import approx

import mechsym as ms
from tests.newton.laws import GRAVITY, instant


def under_gravity(links=(), **bodies):
    return {"bodies": bodies, "forces": [GRAVITY], "links": list(links)}


def test_a_horizontal_push_presses_a_block_into_the_slope():
    vocabulary = {
        "bodies": {"block": {"mass": "m", "on": {"incline": "30 deg"}}},
        "forces": [GRAVITY, {"force": ["-F", 0]}],
    }
    now = instant(vocabulary, m=2, g=10, F=4)
    assert (now["s''"], now["normal force"]) == approx((5 - 2 * cos(pi / 6), 20 * cos(pi / 6) + 2))


def test_a_block_pushes_its_wedge_away():
    wedge, block = (
        {"mass": "M", "on": {"incline": 0}},
        {"mass": "m", "on": {"incline": "a", "origin": "wedge"}},
    )
    now = instant(under_gravity(wedge=wedge, block=block), M=5, m=2, g=10, a=0.6)
    heavy = 5 + 2 * sin(0.6) ** 2
    assert now["s_wedge''"] == approx(-20 * sin(0.6) * cos(0.6) / heavy)
    assert now["normal force on block"] == approx(100 * cos(0.6) / heavy)
    assert now["normal force on wedge"] == approx(5 * 7 * 10 / heavy)


@pytest.mark.parametrize(("shape", "k"), [("disc", 1 / 2), ("ring", 1), ("sphere", 2 / 5), ("shell", 2 / 3)])
def test_a_round_body_rolls_down_at_g_sin_alpha_over_one_plus_k(shape, k):
    wheel = {"mass": "m", "shape": shape, "on": {"incline": "a", "rolling": "R"}}
    now = instant(under_gravity(wheel=wheel), m=2, g=10, a=0.4, R=0.3)
    assert now["s''"] == approx(10 * sin(0.4) / (1 + k))
    assert now["friction force"] == approx(-20 * sin(0.4) * k / (1 + k))


def test_a_skidding_ball_ends_up_rolling_at_five_sevenths_of_its_speed():
    ball = {
        "mass": "m",
        "shape": "sphere",
        "angle": "theta",
        "on": {"incline": 0, "rolling": "R", "friction": "mu"},
    }
    system = ms.newton(**under_gravity(ball=ball)).given(m=7, g=10, R=0.1, mu=0.2)
    end = system.starting({"s": 0, "s'": 7, "theta": 0, "theta'": 0}).simulate(3).at(3)
    assert (end["s'"], end["theta'"]) == approx((5, -50))


def test_a_conical_pendulum_keeps_its_angle():
    bob = {"mass": "m", "on": {"rod": "l", "coordinates": ["theta", "phi"]}}
    rate = sqrt(10 / (2 * cos(0.5)))
    now = instant(under_gravity(bob=bob), m=3, g=10, l=2, theta=0.5, theta_dot=0, phi=1, phi_dot=rate)
    assert (now["theta''"], now["phi''"], now["tension"]) == approx((0, 0, 30 / cos(0.5)), abs=1e-12)


def test_the_upper_rod_of_a_double_pendulum_carries_both_bobs():
    upper, lower = {"mass": "M", "on": {"rod": "l"}}, {"mass": "m", "on": {"rod": "l", "pivot": "upper"}}
    hanging = {"theta_upper": 0, "theta_lower": 0, "theta_upper_dot": 1, "theta_lower_dot": 2}
    now = instant(under_gravity(upper=upper, lower=lower), M=3, m=2, g=10, l=1, **hanging)
    assert (now["tension on lower"], now["tension on upper"]) == approx((2 * 15, 2 * 15 + 3 * 11))


def test_a_shaken_pivot_adds_to_gravity():
    bob = {"mass": "m", "on": {"rod": "l", "pivot": [0, "a cos(w t)"]}}
    now = instant(under_gravity(bob=bob), m=1, g=10, l=2, a=0.1, w=3, t=0.2, theta=0.5, theta_dot=1)
    assert now["theta''"] == approx(-(10 - 0.9 * cos(0.6)) / 2 * sin(0.5))


def test_a_level_rod_hinged_at_one_end_first_loads_its_hinge_with_a_quarter_of_its_weight():
    rod = {
        "mass": "m",
        "shape": "rod",
        "size": "l",
        "angle": "theta",
        "on": {"hinge": [0, 0], "at": ["-l/2", 0]},
    }
    now = instant(under_gravity(rod=rod), m=2, g=10, l=3, theta=0, theta_dot=0)
    assert (now["theta''"], now["hinge force along y"]) == approx((-5, 5))


def test_a_heavy_top_precesses_steadily():
    top = {"mass": "m", "inertia": ["A", "A", "C"], "euler_angles": ["phi", "theta", "psi"]}
    top["on"] = {"hinge": [0, 0, 0], "at": [0, 0, "-l"]}
    # m g l = φ' (C ω_3 - (A + m l²) φ' cos θ)
    spin = (10 / 0.5 + 1.5 * 0.5 * cos(0.7)) / 0.4
    state = {
        "phi": 1,
        "theta": 0.7,
        "psi": 2,
        "phi_dot": 0.5,
        "theta_dot": 0,
        "psi_dot": spin - 0.5 * cos(0.7),
    }
    now = instant(under_gravity(top=top), m=2, g=10, l=0.5, A=1, C=0.4, **state)
    assert [now[f"{angle}''"] for angle in ("phi", "theta", "psi")] == approx([0, 0, 0], abs=1e-12)


def test_the_normal_force_at_the_bottom_of_a_bowl_adds_m_v_squared_over_r():
    bead = {"mass": "m", "on": {"curve": "x^2/(2 R)"}}
    assert instant(under_gravity(bead=bead), m=2, g=10, R=4, x=0, x_dot=6)["normal force"] == approx(2 * 19)


def test_a_body_leaves_a_smooth_dome_at_two_thirds_of_its_height():
    ice = {"mass": "m", "on": {"ground": "sqrt(R^2 - x^2)", "speed": "v_0"}}
    system = ms.newton(**under_gravity(ice=ice)).given(m=1, g=10, R=3, v_0=1).starting(x=0)
    assert float(system.simulate("x = 2.5").when("N = 0")["y"]) == approx(2 + 1 / 30)


def test_a_valley_takes_the_part_of_the_velocity_that_is_normal_to_its_far_side():
    block = {"mass": "m", "on": {"ground": "|x|/3", "speed": 0}}
    system = ms.newton(**under_gravity(block=block)).given(m=1, g=10).starting(x=-3)
    # It arrives at t = √2 with the speed √20, keeps cos 2α = 0.8 of that, and rises by 0.8² of its fall.
    assert system.simulate(3).at(1.8 * sqrt(2))["y"] == approx(0.64)


def test_atwoods_machine():
    bodies = {"a": {"mass": "M", "coordinates": "p"}, "b": {"mass": "m", "coordinates": "q"}}
    now = instant(under_gravity([{"string": {"a": 1, "b": 1}, "tension": "T"}], **bodies), M=3, m=2, g=10)
    assert (now["p''"], now["q''"], now["T"]) == approx((-2, 2, 24))


def test_a_hanging_weight_drags_a_block_over_a_rough_table():
    block = {"mass": "M", "on": {"incline": 0, "coordinate": "s", "friction": "mu"}}
    weight = {"mass": "m", "position": [1, "y"], "coordinates": ["y"]}
    vocabulary = under_gravity([{"string": {"block": [1, 0], "weight": [0, 1]}}], block=block, weight=weight)
    system = (
        ms.newton(**vocabulary).given(M=3, m=2, g=10, mu=0.5).starting({"s": 0, "s'": 0, "y": 0, "y'": 0})
    )
    assert system.simulate(1).at(1)["s'"] == approx((20 - 15) / 5)
    assert system.given(mu=0.7).simulate(1).at(1)["s"] == approx(0, abs=1e-12)


def test_a_rod_as_a_link_has_the_tension_of_a_rod_as_a_support():
    state = {"x": 2 * sin(0.5), "y": -2 * cos(0.5), "x_dot": 6 * cos(0.5), "y_dot": 6 * sin(0.5)}
    now = instant(under_gravity([{"rod": "l"}], bob={"mass": "m"}), m=3, g=10, l=2, **state)
    assert now["tension"] == approx(3 * (10 * cos(0.5) + 18))


def test_a_bead_placed_on_a_turning_hoop_needs_no_kinetic_energy_by_hand():
    position = ["R sin(q) cos(w t)", "R sin(q) sin(w t)", "-R cos(q)"]
    bead = {"mass": "m", "coordinates": ["q"], "position": position}
    now = instant(under_gravity(bead=bead), m=1, g=10, R=2, w=3, q=0.4, q_dot=1)
    assert now["q''"] == approx(sin(0.4) * (9 * cos(0.4) - 5))
