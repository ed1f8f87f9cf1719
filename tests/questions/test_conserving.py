"""Answers at a moment, where the motion has no closed form."""

import math

import pytest

import mechsym as ms

CHAIN = ms.equations("x x'' + x'^2 = g x").starting({"x": "a", "x'": 0})
WELL = ms.equations("x'' = -k x^5").starting({"x": "a", "x'": "u"})


def value(answer, **values):
    return float(answer.expr.subs({name: values[name.name] for name in answer.expr.free_symbols}))


def test_speed_of_a_falling_chain():
    expected = math.sqrt(2 * 9.8 * (3**3 - 1) / (3 * 3**2))
    assert value(CHAIN.ask("x'", when="x = b"), a=1, b=3, g=9.8) == pytest.approx(expected)
    assert value(CHAIN.ask("x'", against="x"), a=1, x=3, g=9.8) == pytest.approx(expected)
    with pytest.raises(ms.NoClosedForm, match="speed at each place"):
        CHAIN.solve()


@pytest.mark.parametrize(("b", "way"), [(1.1, 1), (0.5, -1)])
def test_a_place_is_first_passed_on_the_way_from_the_start(b, way):
    speed = math.sqrt(4 + (1 - b**6))
    assert value(WELL.ask("x'", when="x = b"), a=1, u=2, k=3, b=b) == pytest.approx(way * speed)


def test_turning_point_of_a_power_law():
    assert value(WELL.ask("x", when="x' = 0"), a=1, u=2, k=3) == pytest.approx(5 ** (1 / 6))


def test_values_behind_a_hump_get_no_number():
    beyond = ms.equations("x'' = x^5 - x").starting({"x": 0, "x'": "u"}).ask("x'", when="x = 2")
    assert float(beyond.subs(u=1)) == pytest.approx(math.sqrt(1 + 64 / 3 - 4))
    with pytest.raises(ms.NoEvent):
        beyond.subs(u=0.1)


def test_period_of_a_power_law_from_either_side():
    period = ms.equations("x'' = -6 x^5").starting({"x'": 0}).ask("period")
    expected = 2 * math.sqrt(2 * math.pi) * math.gamma(7 / 6) / math.gamma(2 / 3) / 4
    assert value(period, x_0=-2) == pytest.approx(expected)


@pytest.mark.parametrize("when", ["x > 0", "x > 0 and x' > 0"])
def test_what_holds_from_the_start_comes_true_on_the_next_swing(when):
    well = WELL.given(k=3, a=1, u=2)
    assert float(well.ask("x'", when=when)) == pytest.approx(math.sqrt(5))
