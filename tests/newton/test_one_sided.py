"""A slope cannot pull, and a string cannot push."""

import pytest
from pytest import approx

import mechsym as ms
from tests.newton.laws import GRAVITY


def lifted(lift, **friction):
    bodies = {"block": {"mass": "m", "on": {"incline": 0, **friction}}}
    system = ms.newton(bodies=bodies, forces=[GRAVITY, {"force": [0, lift]}])
    return system.given(m=2, g=10, F=5).starting({"s": 0, "s'": 3})


def atwood(*forces):
    bodies = {"a": {"mass": "m", "coordinates": "p"}, "b": {"mass": "m", "coordinates": "q"}}
    system = ms.newton(bodies=bodies, forces=[GRAVITY, *forces], links=[{"string": {"a": 1, "b": 1}}])
    return system.given(m=1, g=10, F=4).starting({"p": 0, "q": 0, "p'": 0, "q'": 0})


@pytest.mark.parametrize("friction", [{}, {"friction": 0.01}])
def test_a_growing_lift_takes_the_block_off_its_table_when_it_equals_the_weight(friction):
    system = lifted("F t", **friction)
    assert system.simulate(3.9).at(3.9)["N"] == approx(0.5)
    with pytest.raises(ms.MechsymError, match="would leave") as refusal:
        system.simulate(6)
    assert refusal.value.t == approx(4)


def test_a_string_goes_slack_when_the_lift_equals_both_weights():
    with pytest.raises(ms.MechsymError, match="slack") as refusal:
        atwood({"force": "F t", "on": "a"}).simulate(6)
    assert refusal.value.t == approx(5)


def test_a_tension_of_exactly_zero_is_allowed():
    assert atwood({"force": "5 F", "on": "a"}).simulate(1).at(1)["p"] == approx(5)


@pytest.mark.parametrize("system", [lifted("5 F"), atwood({"force": "6 F", "on": "a"})])
@pytest.mark.parametrize("question", [ms.System.solve, lambda s: s.ask("energy"), lambda s: s.simulate(1)])
def test_a_start_that_needs_a_pull_from_a_slope_or_a_push_from_a_string_is_refused(system, question):
    with pytest.raises(ms.MechsymError, match=r"t = 0.*negative"):
        question(system)


@pytest.mark.parametrize("question", [lambda s: s.solve().at(5), lambda s: s.ask("t", when="s = 15")])
def test_the_closed_form_is_not_carried_past_the_moment_of_leaving(question):
    assert lifted("F t").solve().at(3)["s"] == approx(9)
    with pytest.raises(ms.MechsymError, match="would leave"):
        question(lifted("F t"))


@pytest.mark.parametrize("lift", ["F", "F t"])
def test_a_sweep_marks_the_runs_that_leave_the_table(lift):
    assert list(lifted(lift).sweep({"F": [1, 30]}, 2).ok) == [True, False]
