"""The first moment at which something happens, against hand formulas, bracketing and the stepper."""

import math
import random

import pytest
import sympy
from scipy.optimize import brentq
from scipy.special import airy, ellipk

import mechsym as ms
from mechsym.solve.numbers import value_of

THROW = ms.equations("y'' = -g").starting({"y": 0, "y'": "v_0"})
DRAG = ms.equations("y'' = -g - k y'").starting({"y": 0, "y'": "v_0"})
TWO_TONES = ms.equations("x'' = -x + 3 cos(w t)").given(w="sqrt(7)").starting({"x": 0, "x'": 0})


def time_of(system, condition):
    return float(system.solve().when(condition)["t"])


def two_tones(t):
    return (math.cos(t) - math.cos(math.sqrt(7) * t)) / 2


@pytest.mark.parametrize("speed", [10, 1e-4, 1e-20])
def test_the_launch_is_not_the_landing(speed):
    assert time_of(THROW.given(g=9.81, v_0=speed), "y = 0") == pytest.approx(2 * speed / 9.81, rel=1e-14)


def test_a_ceiling_just_below_the_apex_is_met_on_the_way_up():
    assert time_of(THROW.given(g=9.81, v_0=10), "y = 5.09") == pytest.approx(0.982025, abs=1e-6)


def test_an_exact_touch_counts_and_a_near_miss_does_not():
    throw = THROW.given(g=2, v_0=2)
    assert time_of(throw, "y = 1") == 1
    with pytest.raises(ms.NoEvent, match="never"):
        throw.solve().when("y = 1 + 1e-20")


def test_both_lambert_branches_are_considered():
    throw = DRAG.given(g=9.81, k=0.1, v_0=10)
    assert time_of(throw, "y = 3") == pytest.approx(0.375111, abs=1e-6)
    assert time_of(throw, "y = 3 and y' < 0") == pytest.approx(1.578340, abs=1e-6)
    assert throw.solve().when("y = 3")["t"].expr.has(sympy.LambertW)


@pytest.mark.parametrize("drag", [1e-8, 1e-12])
def test_flight_time_under_almost_no_drag(drag):
    expected = 20 / 9.81 * (1 - drag * 10 / (3 * 9.81))
    assert time_of(DRAG.given(g=9.81, k=drag, v_0=10), "y = 0") == pytest.approx(expected, rel=1e-14)


def test_the_terminal_speed_is_never_reached():
    with pytest.raises(ms.NoEvent):
        DRAG.given(g=10, k=2, v_0=0).solve().when("y' = -5")


def test_a_collision_is_not_a_turning_point():
    fall = ms.equations("r'' = -1/r^2").starting({"r": 1, "r'": 0}).solve()
    assert float(fall.when("r = 0")["t"]) == pytest.approx(math.pi / math.sqrt(8))
    with pytest.raises(ms.NoEvent, match="ends"):
        fall.when("r' = 0")


def test_a_pendulum_passes_the_bottom_after_a_quarter_period():
    pendulum = ms.equations("theta'' = -g/l sin(theta)").starting({"theta": "a", "theta'": 0})
    bottom = pendulum.solve().when("theta = 0")
    values = {"g": 9.8, "l": 2, "a": 2.5}
    assert float(bottom["t"].subs(values)) == pytest.approx(math.sqrt(2 / 9.8) * ellipk(math.sin(1.25) ** 2))
    assert float(bottom["theta'"].subs(values)) == pytest.approx(-math.sqrt(9.8 * (1 - math.cos(2.5))))


def test_without_a_start_each_side_of_the_ground_has_its_root():
    fall = ms.equations("y'' = -g")
    time = fall.solve().when("y = 0")["t"]
    assert isinstance(time.expr, sympy.Piecewise)
    assert float(time.subs({"g": 2, "y_0": 3, "y'_0": 2})) == 3
    assert float(time.subs({"g": 2, "y_0": -3, "y'_0": 4})) == 1


def test_a_numeric_root_follows_new_values_and_has_a_derivative():
    spring = ms.equations("q'' = -k t q").starting({"q": 1, "q'": 0}).given(k=1)
    _, ai_slope, _, bi_slope = airy(0)
    root = brentq(lambda t: bi_slope * airy(-t)[0] - ai_slope * airy(-t)[2], 1, 3, xtol=1e-15)
    time, k = spring.solve().when("q = 0")["t"].expr, spring.symbols["k"]
    assert float(time.subs(k, 1000).evalf()) == pytest.approx(root / 10, rel=1e-13)
    assert float(time.diff(k).subs(k, 1).evalf()) == pytest.approx(-root / 3, rel=1e-12)


def test_the_search_finds_a_graze_between_two_tones():
    peak = brentq(lambda t: math.sqrt(7) * math.sin(math.sqrt(7) * t) - math.sin(t), 0.5, 1.5, xtol=1e-15)
    level = two_tones(peak) - 1e-12
    assert peak - 1e-5 < time_of(TWO_TONES, f"x = {level!r}") < peak
    assert time_of(TWO_TONES, f"x = {level + 2e-12!r}") > peak + 1


def test_bounds_rule_out_a_level_that_two_tones_cannot_reach():
    with pytest.raises(ms.NoEvent, match="never"):
        TWO_TONES.solve().when("x = 1.01")


def test_a_slow_drift_is_followed_through_a_million_swings():
    drift = ms.equations("x'' = cos(t)").starting({"x": 0, "x'": 1e-3})
    time = time_of(drift, "x = 10000")
    assert 9_998_000 < time < 9_998_007
    assert 1e-3 * time + 1 - math.cos(time) == pytest.approx(10000, abs=1e-8)


@pytest.mark.parametrize(
    ("equation", "condition"),
    [
        ("y'' = -a", "y = 1"),
        ("y'' = -a - b y'", "y = 0.3"),
        ("y'' = -a y + b", "y = 0.5"),
        ("y'' = -a y - b y'", "y' = 0"),
        ("y'' = -a y - b sign(y')/5", "y = 0"),
    ],
)
def test_wherever_its_conditions_hold_a_formula_gives_the_steppers_moment(equation, condition):
    system, chance = ms.equations(equation).starting({"y": "p", "y'": "q"}), random.Random(equation)
    names = [name for name in "abpq" if name in system.symbols]
    centre = {"a": 2, "b": 1, "p": 0.2, "q": 2}
    time = system.given({name: centre[name] for name in names}).solve().when(condition)["t"]
    kept = 0
    for _ in range(25):
        other = system.given({name: round(centre[name] * chance.uniform(-0.5, 2.5), 2) for name in names})
        if (found := value_of(time.result, other.setup)) is not None:
            kept += 1
            assert found == pytest.approx(other.simulate(condition).end["t"], rel=1e-7)
    assert 3 <= kept < 25


@pytest.mark.parametrize(
    ("condition", "time"),
    [
        ("atan2(-x', x) = -pi/2", 1.5 * math.pi),
        ("asin(2 x) > 1.3", math.pi / 3),
        ("atan(x'/x) = 1", math.pi - 1),
    ],
)
def test_a_branch_cut_or_the_edge_of_a_domain_is_no_root(condition, time):
    swing = ms.equations("x'' = -x").starting({"x": 1, "x'": 0}).solve()
    assert float(swing.when(condition)["t"]) == pytest.approx(time)
    with pytest.raises(ms.NoEvent):
        swing.when("atan2(x', x) = 4")
