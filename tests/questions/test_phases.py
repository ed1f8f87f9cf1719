"""Motion in phases, against the results that textbooks derive."""

import math

import numpy as np
import pytest
import sympy

import mechsym as ms

BALL = ms.equations("y'' = -g").starting({"y": "h", "y'": 0}).impact("y >= 0", restitution="e")
ROUGH = ms.equations("m x'' = -k x - mu m g sign(x')").starting({"x": "A", "x'": 0})
SLOPE = ms.equations("s'' = g sin(alpha) - mu g cos(alpha) sign(s')").starting({"s": 0, "s'": "-u"})


def test_bounces_accumulate_to_rest_in_a_finite_time():
    rest = BALL.ask("t", when="rest")
    g, h, e = (BALL.symbols[name] for name in "ghe")
    assert sympy.simplify(rest.expr - sympy.sqrt(2 * h / g) * (1 + e) / (1 - e)) == 0
    bouncing = BALL.given(g=9.81, h=1, e=0.8).solve()
    assert bouncing.at(np.array([4.064, 10, 1e6]))["y"].tolist() == [0, 0, 0]
    assert bouncing.difference() < 1e-9


def test_a_turning_point_is_not_a_stop():
    rough = ROUGH.given(m=1, k=10, mu=0.12, g=10, A=1)
    assert float(rough.ask("stopping time")) == pytest.approx(4 * math.pi / math.sqrt(10))
    with pytest.raises(ms.MechsymError, match="no one stopping distance"):
        rough.ask("stopping distance")
    with pytest.raises(ms.NoEvent, match="never comes to rest"):
        ms.equations("x'' = -x").starting({"x": 1, "x'": 0}).ask("stopping time")


def test_one_formula_covers_the_thirtieth_bounce():
    ball = BALL.given(g=2, h=1, e=0.9)
    apex = 1 + 2 * sum(0.9**n for n in range(1, 30)) + 0.9**30
    height = ball.solve()["y"].expr.subs(
        {ball.symbols[k]: v for k, v in {"g": 2, "h": 1, "e": 0.9, "t": apex}.items()}
    )
    assert float(height) == pytest.approx(0.9**60, rel=1e-9)


def test_moments_at_and_after_a_bounce():
    bouncing = BALL.given(g=2, h=1, e=0.5).solve()
    assert float(bouncing.when("y = 0")["y'"]) == -2
    assert float(bouncing.when("y' > 0")["y'"]) == 1
    assert float(bouncing.when("y' = 0")["y"]) == 0.25
    with pytest.raises(ms.NoEvent):
        bouncing.when("y < 0")


def test_an_elastic_ball_and_a_vee_shaped_well_repeat():
    assert float(BALL.given(g=2, h=1, e=1).solve().period) == 2
    well = ms.equations("x'' = -a sign(x)").starting({"x": "A", "x'": 0}).given(a=2, A=1).solve()
    assert float(well.period.subs(A=9)) == 12
    assert well.at(4e6 + 0.5)["x"] == pytest.approx(0.75)
    assert float(well["x"].subs(t=402.5)) == pytest.approx(-0.75)


def test_dry_friction_takes_the_same_from_each_swing_until_it_sticks():
    block = ROUGH.given(m=1, k=25, mu=0.1, g=9.81, A=0.5)
    stop = block.ask("x", when="rest")
    assert float(stop) == pytest.approx(0.5 - 12 * 0.981 / 25)
    assert float(block.ask("t", when="rest")) == pytest.approx(6 * math.pi / 5)
    assert float(stop.subs(A=0.1)) == pytest.approx(2 * 0.981 / 25 - 0.1)


def test_a_throw_under_quadratic_drag_comes_back_slower():
    throw = ms.equations("m y'' = -m g - c y' |y'|").starting({"y": 0, "y'": "u"})
    back = throw.solve().when("y = 0")["y'"].subs(m=1, g=9, c=1, u=4)
    assert float(back) == pytest.approx(-4 * 3 / 5)


def test_pushed_up_a_slope_it_returns_or_sticks():
    assert len(SLOPE.solve().cases) == 2
    pushed = SLOPE.given(g=9.81, alpha="30 deg", mu=0.2, u=5)
    assert float(pushed.solve().when("s' = 0")["s"]) == pytest.approx(-1.892752, abs=1e-6)
    back = pushed.solve().when("s = 0")["s'"]
    tangent = math.tan(math.pi / 6)
    assert float(back) == pytest.approx(5 * math.sqrt((tangent - 0.2) / (tangent + 0.2)))
    with pytest.raises(ms.NoEvent):
        back.subs(mu=0.7)


def test_a_force_switched_on_later_starts_an_oscillation():
    pushed = ms.equations("x'' = -4 x + F heaviside(t - T)").starting({"x": 0, "x'": 0}).solve()["x"]
    assert float(pushed.subs(F=4, T=1, t=0.5)) == 0
    assert float(pushed.subs(F=4, T=1, t=3)) == pytest.approx(1 - math.cos(4))


def test_a_later_phase_with_no_closed_form_is_named():
    system = ms.equations("x'' = -1 + heaviside(-x) (2 - x' sin(x))").starting({"x": 2, "x'": 0})
    with pytest.raises(ms.NoClosedForm, match="From t = 2"):
        system.solve()
    assert float(system.ask("x'", when="x = 0")) == pytest.approx(-2)


def test_bounces_with_drag_have_no_series_but_still_follow_the_stepper():
    ball = ms.equations("y'' = -g - k y'").starting({"y": 1, "y'": 0}).impact("y >= 0", restitution=0.8)
    solution = ball.given(g=9.81, k=0.3).solve()
    assert solution.difference(3) < 1e-9
    assert float(solution["y"].subs(t=1.4)) == pytest.approx(solution.at(1.4)["y"])


def test_a_square_wave_force_switches_at_every_half_period():
    driven = ms.equations("x'' + x = sign(sin(2 t))").starting({"x": 0, "x'": 0}).solve()
    kicks = [(0, 1), *((n * math.pi / 2, 2 * (-1) ** n) for n in range(1, 8))]
    assert driven.at(12)["x"] == pytest.approx(sum(size * (1 - math.cos(12 - time)) for time, size in kicks))
