"""No event is missed inside a step, and none is fired by the launch or by an asymptote."""

import math

import numpy as np
import pytest

import mechsym as ms
from mechsym.numeric.leg import advance

THROW = ms.equations("y'' = -g").given(g=9.81).starting({"y": 0, "y'": 10})
TOSS = THROW.given(g=2).starting({"y'": 2})
SPRING = ms.equations("x'' = -x").starting({"x": 0, "x'": 1})


def moment(system, condition, **options):
    return system.simulate(condition, **options).t[-1]


@pytest.mark.parametrize("ceiling", [5, 5.09])
def test_two_crossings_close_together(ceiling):
    half_gap = math.sqrt(100 - 2 * 9.81 * ceiling)
    assert moment(THROW, f"y = {ceiling}") == pytest.approx((10 - half_gap) / 9.81, rel=1e-12)
    assert moment(THROW, f"y = {ceiling} and y' < 0") == pytest.approx((10 + half_gap) / 9.81, rel=1e-12)


def test_graze_touch_and_near_miss():
    assert moment(TOSS, "y = 1 - 1e-9") == pytest.approx(1 - math.sqrt(1e-9), abs=1e-10)
    assert moment(TOSS, "y = 1") == pytest.approx(1, abs=1e-12)
    with pytest.raises(ms.NoEvent):
        TOSS.simulate("y = 1 + 1e-9")


def test_a_swing_touches_its_own_start_after_one_period():
    assert moment(SPRING.starting({"x": 1, "x'": 0}), "x = 1") == pytest.approx(2 * math.pi, rel=1e-10)


@pytest.mark.parametrize("condition", ["y = h", "y <= h", "y < h"])
def test_a_hop_lands_however_short_and_however_high_the_floor(condition):
    speeds = np.array([10, 1e-4, 1e-9, 1e-14])
    hops = THROW.starting({"y": "h"}).sweep({"y'": speeds[:, None], "h": [0, 1]}, condition)
    assert hops["t"] == pytest.approx(np.outer(2 * speeds / 9.81, [1, 1]), rel=1e-12, abs=0)


def test_an_inequality_that_holds_from_the_start_stops_at_once():
    assert moment(THROW.starting({"y'": 0}), "y < 0") == 0
    assert moment(THROW.starting({"y": -1}), "y < 0") == 0


def test_guards_that_start_on_zero():
    model = ms.equations("x'' = 0", "y'' = t - t^2").setup.model
    x, y = model.positions
    assert advance(model, {}, 0, [0, 0, 0, 0], 1, [x]).fired is None
    for hair in (-1e-17, 0, 6e-32):
        leg = advance(model, {}, 0, [hair, 0, 1, 0], 5, [x, y])
        assert (leg.fired, leg.t[-1]) == (1, pytest.approx(2))
    assert list(advance(model, {}, 0, [0, 0, -1, 0], 5, [x, y]).t) == [0]


@pytest.mark.parametrize(
    ("equation", "start", "condition"), [("v' = -v", 1, "v = 0"), ("v' = 1 - v^2", 0, "v = 1")]
)
def test_an_asymptote_is_never_reached(equation, start, condition):
    with pytest.raises(ms.NoEvent, match="never"):
        ms.equations(equation).starting({"v": start}).simulate(condition)


def test_a_condition_outside_the_swing_is_given_up_or_limited():
    with pytest.raises(ms.NoEvent, match="limit="):
        SPRING.simulate("x = 2")
    with pytest.raises(ms.NoEvent, match="by t = 7"):
        SPRING.simulate("x = 2", limit=7)


def test_free_flight_meets_the_first_of_many_narrow_hills():
    shot = ms.equations("x'' = 0", "y'' = -1").starting({"x": 0, "x'": 100, "y": 5, "y'": 0})
    t = np.linspace(2.8, 2.9, 200_001)
    first = t[np.argmax(5 - t**2 / 2 <= np.sin(700 * t))]
    assert moment(shot, "y = sin(7 x)") == pytest.approx(first, abs=1e-6)
    assert shot.simulate("y = 9 exp(-(x - 70)^2/0.001)").end["x"] == pytest.approx(70, abs=0.05)


@pytest.mark.parametrize("tol", [None, 1e-4])
def test_a_growing_swing_is_caught_on_the_first_peak_to_pass_the_mark(tol):
    peaks = math.atan2(1, -0.01) + 2 * math.pi * np.random.default_rng(0).integers(0, 30, 300)
    marks = np.exp(0.01 * peaks) * np.sin(peaks) * (1 - 10 ** np.linspace(-6, -2, 300))
    swing = ms.equations("x'' = 0.02 x' - 1.0001 x", "a'' = 0").starting({"x": 0, "x'": 1, "a'": 0})
    ends = swing.sweep({"a": marks}, "x = a", tol=tol)
    assert ((ends["t"] < peaks + 1e-6) & (ends["t"] > peaks - 0.15)).all()


def test_the_motion_may_end_where_its_equations_do():
    fall = ms.equations("r'' = -1/r^2").starting({"r": 1, "r'": 0})
    assert moment(fall, "r = 0") == pytest.approx(math.pi / math.sqrt(8), rel=1e-10)


def test_alternatives_and_conditions_on_accelerations():
    assert moment(THROW, "y > 9 or t > 1.5") == pytest.approx(1.5)
    assert moment(SPRING, "x'' = 0.5") == pytest.approx(7 * math.pi / 6, rel=1e-12)


def test_a_fixed_step_lands_on_the_ground_not_below_it():
    run = THROW.simulate("y = 0", method="semi-implicit-euler", dt=1 / 60)
    assert run.t[:100] == pytest.approx(np.arange(100) / 60)
    assert run.end["y"] == pytest.approx(0, abs=1e-14)
    assert run.end["t"] == pytest.approx(20 / 9.81 - 1 / 60, abs=1e-4)


def test_a_condition_that_falls_on_an_impact():
    ball = THROW.starting({"y": 1, "y'": 0}).impact("y >= 0", restitution=0.5)
    landing = math.sqrt(2 / 9.81)
    assert moment(ball, "y = 0") == pytest.approx(landing)
    assert moment(ball, "y' > 0") == pytest.approx(landing)
    assert moment(ball, "y' = 0") == pytest.approx(1.5 * landing)


def swing():
    return ms.equations("x'' = -k x").given(k=1).starting({"x": 1, "x'": 0})


@pytest.mark.parametrize(
    ("condition", "times"), [("x' = 0", [1, 2, 3, 4]), ("x = 0.5", [1 / 3, 5 / 3, 7 / 3, 11 / 3])]
)
def test_a_continued_run_goes_on_to_the_next_event(condition, times):
    runs = [swing().simulate(condition)]
    for _ in times[1:]:
        runs.append(runs[-1].continued(condition))
    assert [run.end["t"] / np.pi for run in runs] == pytest.approx(times)


def test_a_continued_run_goes_from_bounce_to_bounce():
    ball = ms.equations("y'' = -2").starting({"y": 1, "y'": 0}).impact("y >= 0", 0.5)
    assert ball.simulate("y = 0").continued("y = 0").continued("y = 0").end["t"] == pytest.approx(2.5)


@pytest.mark.parametrize("when", ["x = 1", "x >= 1", "t = 1"])
def test_a_reset_on_a_joint_happens_once(when):
    gate = ms.equations("x'' = 0").starting({"x": 0, "x'": 1}).reset(when, {"x'": "x'/2"})
    step, state = gate.stepper("semi-implicit-euler"), [0, 1]
    for frame in range(30):
        state = step(frame * 0.1, state, 0.1)
    ends = [gate.simulate(until).continued(3).end["x"] for until in (1, "x = 1")]
    assert [state[0], *ends] == pytest.approx([2, 2, 2])


@pytest.mark.parametrize(
    ("condition", "time"),
    [
        ("x'/x = 1", 3 * np.pi / 4),
        ("tan(t) = -1", 3 * np.pi / 4),
        ("1/x = -2", 2 * np.pi / 3),
        ("1/x < -2", np.pi / 2),
        ("atan(x'/x) = 1", np.pi - 1),
        ("atan2(-x', x) = -pi/2", 3 * np.pi / 2),
        ("log(x) = -5", np.arccos(np.exp(-5))),
        ("sqrt(x) < 0.1", np.arccos(0.01)),
        ("sqrt(-x) = 0.1", np.arccos(-0.01)),
        ("sqrt(x) = 0", np.pi / 2),
        ("sqrt(-x) < 2", np.pi / 2),
        ("sqrt(x) + t = 5", 4.766798678598231),
        ("sign(x) = -1", np.pi / 2),
        ("heaviside(x) = 0", np.pi / 2),
    ],
)
def test_a_pole_or_jump_is_no_root_and_the_edge_of_a_domain_hides_none(condition, time):
    assert swing().simulate(condition).end["t"] == pytest.approx(time, rel=1e-9)


@pytest.mark.parametrize(("level", "duty"), [(0, 1 / 2), (0.5, 1 / 3)])
def test_a_long_square_wave_loses_no_pulse(level, duty):
    counter = ms.equations("x' = where(sin(2 pi t) > c, 1, 0)").given(c=level).starting({"x": 0})
    assert counter.simulate(600).end["x"] == pytest.approx(600 * duty)


def test_a_steep_barrier_turns_a_body_back_however_long_the_run():
    barrier = ms.equations("x'' = 10 x/(x^2 + 1)^7").starting({"x": -10, "x'": 1})
    assert [barrier.simulate(1e6).end["x'"], *barrier.sweep({"x": [-10, -300]}, 1e4)["x'"]] == pytest.approx(
        [-1] * 3
    )


def test_a_sweeps_end_may_depend_on_what_is_swept():
    assert swing().sweep({"k": [1, 4]}, "pi/sqrt(k)")["x"] == pytest.approx([-1, -1])
    with pytest.raises(ms.MechsymError, match="same for every run"):
        swing().sweep({"k": [1, 4]}, "x = 0", limit="1/k")


def test_a_negative_restitution_fails_its_own_run():
    ball = ms.equations("x'' = -1").given(e=0.5).starting({"x": 1, "x'": 0}).impact("x >= 0", "e")
    assert list(ball.sweep({"e": [0.5, -0.5]}, 2).ok) == [True, False]
