"""What can be done with an answer."""

import math
import pickle

import pytest
import sympy

import mechsym as ms

LAUNCH = ms.equations("m x'' = 0", "m y'' = -m g").starting(
    {"x": 0, "y": 0, "x'": "v_0 cos(alpha)", "y'": "v_0 sin(alpha)"}
)
SHOT = LAUNCH.given(m="145 g", g="9.81 m/s^2", v_0="72 km/h", alpha="30 deg")
SPRING = ms.equations("m x'' + b x' + k x = 0").starting({"x": 1, "x'": 0})
DRAG = ms.equations("x'' = -k x'", "y'' = -g - k y'").starting({"x": 0, "y": 0, "x'": "u", "y'": "w"})


@pytest.fixture(scope="module")
def distance():
    return SHOT.solve().when("y = 0")["x"]


def test_it_reads_like_a_book(distance):
    assert repr(distance) == "x = v_0² sin(2α)/g = 35.31 m"
    assert r"\sin" in distance._repr_latex_()
    assert (distance.unit, f"{distance:.1f}") == ("m", "35.3")
    assert distance.to("km") == pytest.approx(0.035311943)
    assert "2 v_0 sin(α)/g" in str(distance.derivation)


def test_named_constants_are_explained_under_it():
    assert "where ω = sqrt(k/m) = 2" in repr(SPRING.given(m=1, b=0, k=4).solve()["x"])


def test_parameters_without_values_are_listed_as_positive():
    conditions = LAUNCH.solve().when("y = 0")["x"].conditions
    g, alpha = LAUNCH.symbols["g"], LAUNCH.symbols["alpha"]
    assert (g > 0) in conditions
    assert (sympy.sin(alpha) > 0) in conditions


def test_new_values_may_carry_units(distance):
    on_the_moon = distance.subs(g="1.62 m/s^2", alpha="45 deg")
    assert float(on_the_moon) == pytest.approx(400 / 1.62)
    assert on_the_moon.expr.free_symbols == {SHOT.symbols["v_0"]}
    with pytest.raises(ms.MechsymError):
        distance.subs(g="3 kg")
    with pytest.raises(ms.MechsymError, match="Did you mean v_0"):
        distance.subs(v0=3)


def test_values_that_leave_the_regime_get_the_right_formula():
    under_damped = SPRING.given(m=1, b=1, k=4).solve()["x"].subs(t=1)
    assert float(under_damped.subs(b=4)) == pytest.approx(3 * math.exp(-2))
    assert float(under_damped.subs(b=5)) == pytest.approx((4 * math.exp(-1) - math.exp(-4)) / 3)
    assert float(SPRING.solve()["x"].subs(m=1, b=0, k=-4, t=1)) == pytest.approx(math.cosh(2))


def test_a_time_after_the_motion_ends_is_refused():
    rocket = ms.equations("(M - k t) v' = k u").starting({"v": 0}).given(M=10, k=1, u=5).solve()
    for late in (lambda: rocket["v"].subs(t=11), lambda: rocket.at(11)):
        with pytest.raises(ms.MechsymError):
            late()


def test_float_says_what_is_missing():
    with pytest.raises(ms.MechsymError, match="depends on t"):
        float(SHOT.solve()["y"])
    with pytest.raises(ms.MechsymError, match="needs a value for"):
        float(LAUNCH.ask("range"))


def test_derivatives_go_by_name(distance):
    assert float(distance.diff("alpha")) == pytest.approx(400 / 9.81)
    rate = SHOT.solve()["y"].diff("t", "t")
    assert (float(rate), rate.unit) == (-9.81, "m/s²")


def test_a_formula_for_one_exact_value_has_no_derivative_by_it():
    with pytest.raises(ms.MechsymError, match="one value of b"):
        SPRING.given(m=1, b=4, k=4).solve()["x"].diff("b")


def test_solving_for_a_parameter(distance):
    assert float(distance.solve_for("v_0", "50 m")) == pytest.approx(
        math.sqrt(50 * 9.81 / math.sin(math.pi / 3))
    )
    assert float(distance.solve_for("alpha", "30 m")) == pytest.approx(math.asin(30 * 9.81 / 400) / 2)
    with pytest.raises(ms.MechsymError, match="No value of alpha"):
        distance.solve_for("alpha", "41 m")


def test_limits_of_no_drag_and_of_the_long_run():
    g, k, t, w = (DRAG.symbols[name] for name in "gktw")
    assert sympy.expand(DRAG.solve()["y"].limit("k", 0).expr) == w * t - g * t**2 / 2
    assert DRAG.solve()["y'"].limit("t -> oo").expr == -g / k
    with pytest.raises(ms.MechsymError, match="no limit"):
        SPRING.given(m=1, b=0, k=4).solve()["x"].limit("t -> oo")


def test_a_limit_is_taken_in_the_regime_that_reaches_it():
    undamped = SPRING.given(m=1, b=5, k=4).solve()["x"].limit("b", 0)
    assert float(undamped.subs(t=1)) == pytest.approx(math.cos(2))


def test_weak_drag_shortens_the_range_by_four_thirds():
    g, k, u, w = (DRAG.symbols[name] for name in "gkuw")
    series = DRAG.ask("range", small="k", order=1).expr
    assert sympy.expand(series - 2 * u * w / g * (1 - 4 * k * w / (3 * g))) == 0


def test_the_pendulums_period_grows_with_a_sixteenth_of_the_square():
    pendulum = ms.equations("theta'' = -sin(theta)").starting({"theta": "a", "theta'": 0})
    a = pendulum.symbols["a"]
    assert (
        sympy.expand(pendulum.solve().period.series("a", 4).expr / (2 * sympy.pi))
        == 1 + a**2 / 16 + 11 * a**4 / 3072
    )


def test_answers_survive_pickling(distance):
    assert float(pickle.loads(pickle.dumps(distance.diff("v_0"))).subs(v_0="10 m/s")) == pytest.approx(
        20 * math.sin(math.pi / 3) / 9.81
    )
