"""Start values that constraints fix, and names that were hardly meant as parameters."""

import math

import pytest
from pytest import approx

import mechsym as ms


def cylinder(constraint):
    rolling = ms.lagrange(T="m s'^2/2 + m R^2 phi'^2/4", U="-m g s/2", constraints=[constraint])
    return rolling.given(m="1 kg", R="20 cm", g="9 m/s^2")


@pytest.mark.parametrize("constraint", ["s = R phi", "s' = R phi'"])
def test_rolling_gives_the_missing_speed(constraint):
    system = cylinder(constraint).starting({"s": 0, "phi": 0, "phi'": "5 rad/s"})
    # From R ω = 1 m/s, at two thirds of g sin α.
    assert [system.solve().at(2)["s"], system.simulate(2).end["s"]] == approx([8, 8])
    assert system.sweep({"phi'": [0, 10]}, 2)["s"] == approx([6, 10])


def test_a_speed_that_no_constraint_fixes_is_still_asked_for():
    with pytest.raises(ms.MechsymError, match="start value for s'"):
        cylinder("s = R phi").starting({"s": 0}).simulate(1)


@pytest.mark.parametrize(
    ("system", "advice"),
    [
        (ms.lagrange(T="m x'^2/2", U="1/2 kx^2"), "k x"),
        (ms.lagrange(T="m y'^2/2", U="mgy"), "m g y"),
        (ms.lagrange(T="theta'^2/2", U="-cos(theat)"), "theta"),
        (ms.equations("m x'' = -kx"), "k x"),
        (ms.equations("x'' = -x + cos(wt)"), "w t"),
        (ms.equations("y'' = -9.81 m/s^2"), "no units"),
        (ms.equations("x'' = g sin(30 deg)"), "no units"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_slip_that_would_make_a_constant_is_refused(system, advice):
    with pytest.raises(ms.MechsymError, match=advice):
        system.solve()


def test_such_a_name_stands_if_it_has_a_value_or_multiplies_the_motion():
    start = {"x": 0, "x'": 0}
    assert ms.equations("x'' = -kx").given(kx=2).starting(start).simulate(1).end["x"] == approx(-1)
    spring = ms.equations("x'' = -kx x + Fx sin(lat)").starting(start)
    assert float(spring.solve().period.subs(kx=4)) == approx(math.pi)


def test_a_length_is_not_a_time_even_where_m_is_a_mass():
    with pytest.raises(ms.MechsymError, match="must be in s"):
        ms.equations("m x'' = -k x").given(m=2, k=50).starting({"x": 1, "x'": 0}).simulate("5 m")


def test_a_time_called_like_an_energy_is_refused():
    with pytest.raises(ms.MechsymError, match="kinetic energy"):
        ms.lagrange(T="m s'^2/2", U="-m g s").ask("s", when="t = T")


def test_among_bare_numbers_a_multiple_of_the_mass_is_no_length():
    spring = ms.equations("m x'' = -k x").given(m=3, k="4 m").starting({"x": 1, "x'": 0})
    assert float(spring.solve().period) == approx(math.pi)


def test_grams_do_not_pass_for_gravity_beside_bare_zeros():
    with pytest.raises(ms.MechsymError, match="g0"):
        ms.equations("x'' = a").given(a="2 g").starting({"x": 0, "x'": 0}).simulate(1)


def test_an_angle_in_degrees_suits_an_equation_with_no_dimensions():
    run = ms.equations("x'' = -sin(x)").starting({"x": "-59° 60'", "x'": 0}).simulate("x = 0")
    assert run.end["x'"] == approx(1)


def test_the_later_restitution_wins_however_the_wall_is_spelt():
    ball = ms.equations("x'' = -4").starting({"x": 2, "x'": 0}).impact("x >= 0", 0.5).impact("x = 0", 1)
    assert ball.simulate(2).end["x"] == approx(2)
