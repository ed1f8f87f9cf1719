"""Stating a system and giving it values."""

import math
import pickle

import pytest
import sympy
from pytest import approx
from sympy.physics.mechanics import dynamicsymbols

import mechsym as ms

spring = ms.equations("m x'' = -k x")


def test_values_merge_in_any_order_and_the_later_wins():
    one = spring.given(m=5).starting({"x": "A"}).given({"k": 8}, m=2, A=3).starting({"x'": 0})
    assert one.simulate(1).at(1)["x"] == approx(3 * math.cos(2))
    assert spring.setup.values == {}


def test_a_used_system_survives_pickling():
    system = ms.load("slope")
    before = system.simulate(1).at(1)["s"]
    assert pickle.loads(pickle.dumps(system)).simulate(1).at(1)["s"] == before == approx(3.205858 / 2)


def test_equations_may_come_in_any_order_and_mix_orders():
    mixed = ms.equations("u' + x'' = 1", "x'' = 3 - x'' + u'").starting({"x": 0, "x'": 0, "u": 0})
    end = mixed.simulate(3).at(3)
    assert (end["x'"], end["u"]) == approx((4, -1))


def test_sympy_input_keeps_the_callers_symbols():
    q, k, t = dynamicsymbols("q"), sympy.Symbol("k", positive=True), dynamicsymbols._t
    system = ms.equations(q.diff(t, 2) + 0.25 * k * q).starting({q: 1, q.diff(t): 0})
    assert system.equations == [sympy.Eq(q.diff(t, 2) + k * q / 4, 0)]
    assert sympy.simplify(system.solve()["q"].expr - sympy.cos(sympy.sqrt(k) * t / 2)) == 0


def test_a_function_of_time_may_be_given_as_a_formula():
    pushed = ms.equations("x'' = a(t)").given(a="b t", b=6).starting({"x": 0, "x'": 0})
    assert pushed.simulate(2).at(2)["x"] == approx(8)


@pytest.mark.parametrize(
    ("attempt", "said"),
    [
        (lambda: spring.given(m=1, K=2).solve(), "K has a value, but nothing.*Did you mean k"),
        (lambda: spring.given(m=1).starting({"x": 1}).simulate(1), "a value for k and a start value for x'"),
        (lambda: spring.given(x=1).solve(), r"use \.starting"),
        (lambda: spring.starting({"y": 1}).solve(), "the state is x, x'"),
        (lambda: spring.given(m="2 k", k="3 m/k").solve(), "depend on each other"),
        (lambda: spring.given(k="2 t").solve(), r"write k\(t\)"),
        (lambda: spring.given(k="1e400").solve(), "1e300"),
        (lambda: ms.equations("x'' = y'"), "y carries a prime.*no equation"),
        (lambda: ms.equations("x'' = 1", "x'' = 2"), "2 equations"),
        (lambda: ms.equations("x''^2 = 1"), "linearly"),
        (lambda: ms.equations("x''' = 1"), "limit is 2"),
        (lambda: ms.equations("F = m a"), "No name carries a prime"),
        (lambda: ms.equations(*["x' = 1"] * 601), "limit is 600"),
        (
            lambda: ms.equations(
                dynamicsymbols("q", 2) + sympy.Symbol("m") - sympy.Symbol("m", positive=True)
            ),
            "both called m",
        ),
        (lambda: spring.starting({"x": 0, "x'": 0}).impact("x = 0", 1).solve(), "which side"),
    ],
)
def test_bad_input_is_refused_with_its_cause(attempt, said):
    with pytest.raises(ms.MechsymError, match=said):
        attempt()


def test_a_start_off_the_constraint_is_refused():
    rod = ms.lagrange(T="(x'^2 + y'^2)/2", U="y", constraints=["x^2 + y^2 = 1"])
    for start in ({"x": 1, "y": 1}, {"x": 1, "y": 0, "x'": 1, "y'": 0}):
        with pytest.raises(ms.MechsymError, match="break the constraint"):
            rod.starting(start).solve()


def test_a_system_shows_its_values_in_si_and_typesets():
    system = spring.given(m="250 g", k="2 N/cm")
    assert repr(system) == "m ẍ = -k x\ngiven m = 0.25 kg,  k = 200 N/m"
    assert r"m \ddot{x} = -k x" in system._repr_latex_()
    assert ms.latex(system.equations) == r"m \ddot{x} = -k x"
