"""Impacts, friction, kinks, caps and resets under default settings, against results worked by hand."""

import math

import numpy as np
import pytest
from pytest import approx

import mechsym as ms

G = 9.81


def ball(height, speed=0):
    return ms.equations("y'' = -g").given(g=G).starting({"y": height, "y'": speed})


@pytest.mark.parametrize("floor", [0, 1, -250])
@pytest.mark.parametrize("restitution", [0, 0.3, 0.8, 0.95])
def test_bounces_end_in_rest_on_the_floor(floor, restitution):
    run = ball(floor + 1).impact(f"y >= {floor}", restitution).simulate(30)
    rest = math.sqrt(2 / G) * (1 + restitution) / (1 - restitution)
    assert run["y"].min() >= floor - 1e-11
    assert run.at(30)["y"] == approx(floor, abs=1e-11)
    assert run.t[np.flatnonzero(np.abs(run["y'"]) > 1e-12)[-1]] == approx(rest, rel=1e-5)


def test_each_apex_is_lower_by_the_restitution_squared():
    fall = math.sqrt(2 / G)
    run = ball(1).impact("y = 0", 0.8).simulate(2)
    assert run.at(1.8 * fall)["y"] == approx(0.64, abs=1e-10)
    assert run.at((2.6 + 0.64) * fall)["y"] == approx(0.64**2, abs=1e-10)


def test_a_launch_from_the_wall_is_no_impact():
    assert ball(0, 10).impact("y = 0", 0.5).simulate(3).at(1)["y"] == approx(10 - G / 2)


def test_a_ceiling_that_is_only_just_reached():
    run = ball(0, 10).impact("y <= 5.09", 1).simulate("y = 0")
    assert run.t[-1] == approx(2 * (10 - math.sqrt(100 - 2 * G * 5.09)) / G, rel=1e-10)


def test_a_body_at_rest_lifts_off_when_the_force_exceeds_its_weight():
    run = (
        ms.equations("y'' = b t - g")
        .given(b=2, g=G)
        .starting({"y": 0, "y'": 0})
        .impact("y >= 0", 0.5)
        .simulate(7)
    )
    assert run.at(4)["y"] == 0
    assert run.at(7)["y"] == approx(2 * (7 - G / 2) ** 3 / 6, rel=1e-9)


def test_equal_masses_exchange_their_velocities():
    pair = ms.equations("m x1'' = 0", "M x2'' = 0").starting({"x1": 0, "x1'": 3, "x2": 1, "x2'": 0})
    for heavy, after in ((1, (0, 3)), (2, (-1, 2))):
        end = pair.given(m=1, M=heavy).impact("x2 >= x1", 1).simulate(1).at(1)
        assert (end["x1'"], end["x2'"]) == approx(after, abs=1e-12)


def test_a_ball_thrown_into_a_corner_comes_straight_back():
    puck = ms.equations("x'' = 0", "y'' = 0").starting({"x": 1, "y": 2, "x'": -1, "y'": -2})
    end = puck.impact("x >= 0", 1).impact("y >= 0", 1).simulate(2).at(2)
    assert (end["x"], end["y"]) == approx((1, 2))


def test_a_ball_settles_on_a_rising_floor():
    assert ball(1).impact("y >= t/2", 0.5).simulate(5).at(5)["y'"] == approx(0.5, abs=1e-9)


def test_a_particle_leaves_a_sphere_at_two_thirds_of_its_height():
    start = {"x": "sin(a)", "y": "cos(a)", "x'": 0, "y'": 0}
    dome = ms.equations("x'' = 0", "y'' = -g").given(g=G, a=0.1).starting(start).impact("x^2 + y^2 >= 1", 0)
    height = 2 / 3 * math.cos(0.1)
    assert float(dome.simulate("y = 0").when("y = 0")["x'"]) == approx(
        math.sqrt(G * height) * height, rel=1e-8
    )


def test_a_kink_in_the_ground_keeps_the_tangential_velocity():
    start = {"x": -1, "y": 1, "x'": 0, "y'": 0}
    run = (
        ms.equations("x'' = 0", "y'' = -g")
        .given(g=G)
        .starting(start)
        .impact("y >= max(-x, 0)", 0)
        .simulate(2)
    )
    assert run.at(2)["x'"] == approx(math.sqrt(2 * G) * math.cos(math.pi / 4))
    assert run.at(2)["y"] == approx(0, abs=1e-12)


def test_a_pendulum_on_a_rod_rebounds_from_a_wall():
    rod = ms.lagrange(T="(x'^2 + y'^2)/2", U="g y", constraints=["x^2 + y^2 = 1"]).given(g=G)
    run = rod.starting({"x": 1, "y": 0, "x'": 0, "y'": 0}).impact("x >= 0", 0.5).simulate(1.2)
    assert run.at(np.linspace(0.7, 1.2, 2000))["y"].max() == approx(-0.75, abs=1e-6)


@pytest.mark.parametrize("friction", ["2.943 sign(x')", "2.943 x'/|x'|", "where(x' > 0, 2.943, -2.943)"])
@pytest.mark.parametrize("speed", [1, 0])
def test_typed_friction_sticks_without_creeping(friction, speed):
    end = ms.equations(f"x'' = 1 - {friction}").starting({"x": 0, "x'": speed}).simulate(10).at(10)
    assert end["x"] == approx(speed**2 / (2 * 1.943), abs=1e-13)
    assert end["x'"] == approx(0, abs=1e-15)


def test_a_spring_with_dry_friction_loses_equal_amounts_and_stops():
    block = ms.equations("x'' = -k x - f sign(x')").given(k=25, f=0.981).starting({"x": 0.5, "x'": 0})
    assert block.simulate(20).at(20)["x"] == approx(0.5 - 12 * 0.981 / 25, abs=1e-10)


def test_a_growing_force_breaks_a_block_loose():
    run = ms.equations("x'' = t - 2 sign(x')").starting({"x": 0, "x'": 0}).simulate(5)
    assert (run.at(1.9)["x"], run.at(5)["x"]) == approx((0, 27 / 6), abs=1e-9)


def test_a_block_comes_to_ride_with_a_belt():
    end = ms.equations("x'' = -3 sign(x' - u)").given(u=2).starting({"x": 0, "x'": 0}).simulate(4).at(4)
    assert (end["x"], end["x'"]) == approx((8 - 2 / 3, 2))


def test_two_stacked_blocks_end_with_a_common_velocity():
    blocks = ms.equations("2 a'' = -f sign(a' - b')", "3 b'' = f sign(a' - b')").given(f=4)
    end = blocks.starting({"a": 0, "b": 0, "a'": 5, "b'": 0}).simulate(9).at(9)
    assert (end["a'"], end["b'"]) == approx((2, 2))


def test_eight_blocks_each_decide_whether_to_slip():
    blocks = ms.equations(*(f"x{i}'' = {i - 4} - 1.5 sign(x{i}')" for i in range(8)))
    end = blocks.starting({f"x{i}{prime}": 0 for i in range(8) for prime in ("", "'")}).simulate(1).at(1)
    assert [end[f"x{i}'"] for i in range(8)] == approx([-2.5, -1.5, -0.5, 0, 0, 0, 0.5, 1.5])


def test_a_v_shaped_well_has_the_period_of_four_falls():
    run = ms.equations("x'' = -sign(x)").starting({"x": 2, "x'": 0}).simulate(80)
    assert run.at(80)["x"] == approx(2, abs=1e-9)


def test_a_force_switched_off_in_time():
    end = ms.equations("x'' = heaviside(2 - t)").starting({"x": 0, "x'": 0}).simulate(5).at(5)
    assert end["x"] == approx(2 + 2 * 3)


def test_a_one_sided_spring_returns_the_speed_after_half_a_period():
    end = ms.equations("x'' = 4 max(0, -x)").starting({"x": 1, "x'": -1}).simulate(5).at(5)
    assert end["x"] == approx(5 - 1 - math.pi / 2, rel=1e-9)


def test_a_speed_cap_holds_and_lets_go():
    run = ms.equations("x'' = 4 - t").starting({"x": 0, "x'": 0}).cap("|x'|", at=6).simulate(6)
    assert [run.at(t)["x'"] for t in (1, 3, 6)] == approx([3.5, 6, 4])


@pytest.mark.parametrize(("start", "speed"), [(1, 3), (1, -3), (10, 3), (0, -3), (27.5, 3)])
def test_wrap_around_is_a_remainder(start, speed):
    end = ms.equations("x'' = 0").starting({"x": start, "x'": speed}).wrap("x", 0, 10).simulate(11).at(11)
    assert end["x"] == approx((start + 11 * speed) % 10)


def test_a_reset_of_ones_own():
    end = ms.equations("x'' = 0").starting({"x": 0, "x'": 2}).reset("x = 1", {"x'": "x'/2"}).simulate(3).at(3)
    assert end["x"] == approx(3.5)


@pytest.mark.parametrize("after", ["-0.8 y'", "0"])
def test_a_bounce_written_as_a_reset_is_refused_rather_than_falling_through(after):
    with pytest.raises(ms.MechsymError, match="impact"):
        ball(1).reset("y <= 0", {"y'": after}).simulate(10)


def test_a_start_inside_the_wall_is_refused():
    with pytest.raises(ms.MechsymError, match="wrong side"):
        ball(-1).impact("y >= 0", 0.5).simulate(1)


def slope(angle, speed, kinetic, static):
    on = {"incline": "alpha", "coordinate": "s", "friction": "mu", "static_friction": "mu_s", "normal": "N"}
    block = ms.newton(bodies={"block": {"mass": "m", "on": on}}, forces=[{"gravity": "g"}])
    return block.given(m=2, g=G, alpha=angle, mu=kinetic, mu_s=static).starting({"s": 0, "s'": speed})


def test_a_block_exactly_at_the_angle_of_friction_stays():
    assert slope("pi/6", 0, 0.2, "tan(pi/6)").simulate(5).at(5)["s"] == 0


@pytest.mark.parametrize("static", [0.3, 0.7])
def test_a_block_pushed_uphill_sticks_or_returns(static):
    up, down = (G * (0.5 + side * 0.2 * math.cos(math.pi / 6)) for side in (1, -1))
    returned = down * (3 - 5 / up) ** 2 / 2 if static < math.tan(math.pi / 6) else 0
    assert slope("pi/6", -5, 0.2, static).simulate(3).at(3)["s"] == approx(returned - 25 / (2 * up))


def puck(force, velocity):
    on = {"surface": "0", "coordinates": ["x", "y"], "friction": "mu"}
    table = ms.newton(bodies={"puck": {"mass": 1, "on": on}}, forces=[{"gravity": "g"}, {"force": force}])
    return table.given(g=10, mu=0.2).starting({"x": 0, "y": 0, "x'": velocity[0], "y'": velocity[1]})


@pytest.mark.parametrize("velocity", [(3, 4), (-4, 3), (0, -5)])
def test_a_puck_slides_straight_to_rest(velocity):
    end = puck([0, 0, 0], velocity).simulate(9).at(9)
    assert (end["x"], end["y"]) == approx([1.25 * component for component in velocity], abs=1e-9)


def test_a_puck_pushed_across_its_path_stops_when_theory_says():
    # With friction f and a side force a, f |v| + a v_y falls at the steady rate f² - a².
    run = puck([0, 1, 0], (3, 0)).simulate(9)
    assert math.hypot(run.at(1.999)["x'"], run.at(1.999)["y'"]) > 0
    assert (run.at(2.001)["x'"], run.at(2.001)["y'"]) == approx((0, 0), abs=1e-14)


@pytest.mark.parametrize(("force", "share"), [([3, 4, 0], 0.6), ([-4, 3, 0], 0.6), ([1, 1, 0], 0)])
def test_a_puck_at_rest_sets_off_along_the_force_if_that_is_enough(force, share):
    end = puck(force, (0, 0)).simulate(2).at(2)
    assert (end["x"], end["y"]) == approx([2 * share * component for component in force[:2]], abs=1e-9)


@pytest.mark.parametrize("restitution", [0, 0.6])
@pytest.mark.parametrize("valley", ["y >= |x|/2", "y >= 2 |x|", "y >= max(x, -x/3)"])
def test_a_ball_comes_to_rest_at_the_bottom_of_a_valley(valley, restitution):
    dropped = ms.equations("x'' = 0", "y'' = -10").starting({"x": 1, "y": 3, "x'": 0, "y'": 0})
    end = dropped.impact(valley, restitution).simulate(300).at(300)
    assert [end[name] for name in ("x", "y", "x'", "y'")] == approx([0] * 4, abs=1e-10)


def test_one_ball_comes_to_rest_on_another():
    pair = ms.equations("a'' = -10", "b'' = -10").starting({"a": 1, "b": 1.5, "a'": 0, "b'": 0})
    end = pair.impact("a >= 0", 0.7).impact("b >= a + 0.1", 0.7).simulate(20).at(20)
    assert (end["a"], end["b"]) == approx((0, 0.1), abs=1e-10)


def test_a_ball_written_in_first_order_bounces_too():
    run = ms.equations("y' = v", "v' = -2").starting({"y": 1, "v": 0}).impact("y >= 0", 0.5).simulate(2)
    assert run.at(1.5)["y"] == approx(0.25)


@pytest.mark.parametrize("method", ["explicit-euler", "semi-implicit-euler", "rk4"])
def test_a_game_loop_leaves_its_speed_cap_again(method):
    run = ms.load("seeker").simulate(10, method=method, dt=1 / 60)
    speed = np.hypot(run["x'"], run["y'"])
    top = speed.argmax()
    assert speed[top] == approx(float(ms.load("seeker").ask("v_max")), rel=1e-9)
    assert speed[top:].min() < 0.9 * speed[top]


def test_a_puck_at_rest_stays_when_its_run_is_continued():
    run = puck([0, 1, 0], (3, 0)).simulate(3)
    assert run.continued(4, state={"x'": 1e-36}).end["x"] == approx(run.end["x"], abs=1e-12)


def test_a_run_may_end_exactly_on_an_impact():
    thrown = ms.equations("x'' = 0", "y'' = -9.8").starting({"x": 0, "y": 1, "x'": 1, "y'": 0})
    assert thrown.impact("y >= 0", 0.8).impact("x <= 2", 0.9).simulate(2).end["x"] == approx(2)


@pytest.mark.parametrize(("belt", "drag"), [(0, 0), (1, 0), (0, 0.1)])
def test_friction_typed_in_the_plane_stops_where_the_work_says(belt, drag):
    u = f"(x' - {belt})"
    size = f"(3 + {drag} ({u}^2 + y'^2))/sqrt({u}^2 + y'^2)"
    puck = ms.equations(f"x'' = -{size} {u}", f"y'' = -{size} y'")
    end = puck.starting({"x": 0, "y": 0, "x'": 3 + belt, "y'": 4}).simulate(10).end
    distance = math.log(1 + 25 * drag / 3) / (2 * drag) if drag else 25 / 6
    assert [end["x"], end["y"], end["y'"]] == approx(
        [0.6 * distance + 10 * belt, 0.8 * distance, 0], abs=1e-10
    )


def test_a_direction_that_flips_is_refused_rather_than_averaged():
    speed = "sqrt(x'^2 + y'^2 + z'^2)"
    body = ms.equations(*(f"{q}'' = -3 {q}'/{speed}" for q in "xyz"))
    with pytest.raises(ms.MechsymError, match="past t = 1: "):
        body.starting({"x": 0, "y": 0, "z": 0, "x'": 1, "y'": 2, "z'": 2}).simulate(5)


def test_drag_written_with_a_unit_vector_passes_through_rest():
    v = "sqrt(x'^2 + y'^2)"
    shot = ms.equations(f"x'' = -0.1 {v}^2 x'/{v}", f"y'' = -10 - (0.1 x'^2 + 0.1 y'^2) y'/{v}")
    run = shot.starting({"x": 0, "y": 0, "x'": 0, "y'": 10}).simulate(2)
    assert run.end["y'"] == approx(-10 * math.tanh(2 - math.pi / 4), rel=1e-8)


@pytest.mark.parametrize("power", [0.5, 1.5])
def test_a_fractional_power_of_a_distance_is_followed_through_zero(power):
    well = ms.equations("x'' = -sign(3 x - 0.3) |3 x - 0.3|^p").given(p=power).starting({"x": 1, "x'": 0})
    run = well.simulate(30)
    energy = run["x'"] ** 2 / 2 + np.abs(3 * run["x"] - 0.3) ** (power + 1) / (3 * (power + 1))
    assert energy == approx(2.7 ** (power + 1) / (3 * (power + 1)), rel=1e-9)


def test_square_root_drag_is_followed_through_the_apex():
    run = ms.equations("y'' = -1 - sign(y') sqrt(|y'|)").starting({"y": 0, "y'": 4}).simulate("y' = -1/4")
    # The integrals of dv/(1 ± √v), up and down.
    assert run.end["t"] == approx(2 * (2 - math.log(3)) + 2 * (math.log(2) - 0.5), rel=1e-9)


@pytest.mark.parametrize("restitution", [0, 0.6])
def test_a_ball_under_quadratic_drag_comes_to_rest_in_a_corner(restitution):
    falling = ms.equations("x'' = 0", "y'' = -9.81 - 0.2 y' |y'|").starting(
        {"x": 0, "y": 0.5, "x'": 1, "y'": 2}
    )
    end = falling.impact("y >= 0.3 x", restitution).impact("x >= -1", 0).simulate(10).end
    assert [end["x"], end["y"], end["y'"]] == approx([-1, -0.3, 0], abs=1e-9)
