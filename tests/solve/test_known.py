"""What is offered where there is no closed form."""

from math import gamma, pi, sqrt

import pytest
from scipy.integrate import quad
from scipy.optimize import brentq

import mechsym as ms
from mechsym.solve.evaluate import value
from mechsym.solve.known import known_instead, period_integral
from tests.problems import PROBLEMS, system_of

REFERENCE = {problem["id"]: problem for problem in PROBLEMS}


def period_of(system):
    found = period_integral(system.setup)
    return found and value(found.form, found.definitions, system.setup)


def in_a_well(potential, x, v):
    return ms.lagrange(T="x'^2/2", U=potential).starting({"x": x, "x'": v})


@pytest.mark.parametrize("start", [(1, 0), (-1, 0), (0, "sqrt(2)")])
def test_period_in_a_sixth_power_well(start):
    expected = 2 * sqrt(2 * pi) * gamma(7 / 6) / gamma(2 / 3)
    assert period_of(in_a_well("x^6", *start)) == pytest.approx(expected, rel=1e-14)


def test_period_of_a_bead_on_a_parabola():
    problem = REFERENCE["bead-on-parabola"]
    assert period_of(system_of(problem)) == pytest.approx(problem["period"], rel=1e-14)


@pytest.mark.parametrize("name", ["yukawa-orbit", "puck-and-hanging-mass"])
def test_radial_period_is_twice_the_time_between_apsides(name):
    problem = REFERENCE[name]
    assert period_of(system_of(problem)) == pytest.approx(2 * problem["events"][0]["t"], rel=1e-12)


def test_a_hump_that_is_barely_too_high_turns_the_body_back():
    def speed_squared(x):
        return 2 * (1 / 3 - 1e-6 - x**2 / 2 + x**6 / 6)

    reach = brentq(speed_squared, 0, 1, xtol=1e-16)
    time, _ = quad(lambda s: 2 * s / sqrt(speed_squared(reach - s * s)), 0, sqrt(reach), epsrel=1e-8)
    system = in_a_well("x^2/2 - x^6/6", 0, "sqrt(2/3 - 2e-6)")
    assert period_of(system) == pytest.approx(4 * time, rel=1e-6)


@pytest.mark.parametrize("speed", ["sqrt(2/3)", 1])
def test_no_period_on_the_separatrix_or_beyond(speed):
    assert period_of(in_a_well("x^2/2 - x^6/6", 0, speed)) is None


def test_a_refusal_offers_the_energy_and_a_series():
    setup = in_a_well("x^6", 1, 0).setup
    known = {result.meaning.split()[0]: result.form for result in known_instead(setup)}
    assert str(known["energy"]) == "x**6 + x'**2/2"
    assert str(known["series"]) == "1 - 3*t**2 + 15*t**4/2 + O(t**5)"
