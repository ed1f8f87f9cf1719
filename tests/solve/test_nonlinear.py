"""Pendulums, wells, orbits and tops, against SciPy's integration and the formulas of the textbooks."""

from math import asin, pi, sqrt

import numpy as np
import pytest
import sympy
from scipy.integrate import solve_ivp
from scipy.special import ellipkm1

import mechsym as ms
from tests.solve.nonlinear_problems import NONLINEAR

PENDULUM = ms.lagrange(T="m l^2 theta'^2 / 2", U="-m g l cos(theta)")
KEPLER = ms.equations("x'' = -k x/(x^2 + y^2)^(3/2)", "y'' = -k y/(x^2 + y^2)^(3/2)")


def launched(k, x, y, u, v):
    return KEPLER.given(k=k).starting({"x": x, "y": y, "x'": u, "y'": v})


def regimes(system):
    return {case.regime for case in system.solve().cases}


@pytest.mark.parametrize("name", NONLINEAR)
def test_closed_form_matches_independent_integration(name):
    problem = NONLINEAR[name]
    solution = problem.system.starting(problem.start).solve()
    start = [float(sympy.S(value)) for value in problem.start.values()]

    def rates(_, state):
        highest = list(problem.accelerations(*state))
        return [*state[len(highest) :], *highest]

    def blows_up(_, state):
        return 300 - np.abs(state).max()

    blows_up.terminal = True
    run = solve_ivp(rates, (0, problem.until), start, "DOP853", rtol=1e-13, atol=1e-13, events=blows_up)
    rows = np.flatnonzero(run.t <= 0.9 * run.t[-1])[::3]
    found = solution.at(run.t[rows])
    assert problem.regime in solution.cases[0].regime
    for key, expected in zip(problem.start, run.y[:, rows], strict=True):
        assert found[key] == pytest.approx(expected, abs=1e-9 * max(abs(expected).max(), 1))


def test_period_of_a_pendulum_released_at_any_angle():
    system = PENDULUM.starting({"theta": "theta_0", "theta'": 0})
    l, g, theta_0 = (system.symbols[name] for name in ("l", "g", "theta_0"))
    expected = 4 * sympy.sqrt(l / g) * sympy.elliptic_k(sympy.sin(theta_0 / 2) ** 2)
    assert system.solve().period.expr == expected


@pytest.mark.parametrize("gap", [1e-4, 1e-7, 1e-8])
def test_period_of_a_pendulum_released_near_the_top(gap):
    system = PENDULUM.given(m=1, g=1, l=1).starting({"theta": f"pi - {gap}", "theta'": 0})
    assert float(system.solve().period) == pytest.approx(4 * ellipkm1(np.sin(gap / 2) ** 2), rel=1e-13)


@pytest.mark.parametrize(
    "name", ["pendulum going round", "double well, one", "cubic well pushed", "tilted ellipse"]
)
def test_the_velocity_returns_after_one_period_and_not_after_half(name):
    problem = NONLINEAR[name]
    solution = problem.system.starting(problem.start).solve()
    speeds = solution.at(float(solution.period) * np.array([1, 0.5]))["x'"]
    assert speeds[0] == pytest.approx(problem.start["x'"], rel=1e-12)
    assert speeds[1] != pytest.approx(problem.start["x'"], rel=1e-3)


def test_without_values_every_regime_is_listed():
    assert regimes(PENDULUM) == {"swinging", "on the separatrix", "rotating"}
    from_an_apsis = KEPLER.starting({"x": "r", "y": 0, "x'": 0, "y'": "v"})
    assert regimes(from_an_apsis) == {"circle", "ellipse", "parabola", "hyperbola"}


def test_elements_of_an_ellipse():
    system = launched(1, 1, 0, 0, 1.2)
    expected = {"eccentricity": 0.44, "periapsis": 1, "apoapsis": 1.44 / 0.56, "period": 2 * pi / 0.56**1.5}
    assert {name: float(system.ask(name)) for name in expected} == pytest.approx(expected, rel=1e-13)


def test_the_time_to_turn_through_a_right_angle_is_keplers():
    orbit = ms.lagrange(T="(r'^2 + r^2 f'^2)/2", U="-k/r").given(k=1)
    time = orbit.starting({"r": 1, "f": 0, "r'": 0, "f'": 1.2}).ask("t", when="f = pi/2")
    anomaly = np.arccos(0.44)
    assert float(time) == pytest.approx((anomaly - 0.44 * np.sin(anomaly)) / 0.56**1.5, rel=1e-13)
    assert "root" not in str(time)


def test_rutherford_deflection():
    assert float(launched(-1, 1, 0, 0, 2).ask("deflection angle")) == pytest.approx(
        2 * asin(1 / 5), rel=1e-13
    )


@pytest.mark.parametrize("excess", ["+ 1e-15", "- 1e-15"])
def test_an_orbit_within_rounding_of_a_parabola_follows_barker(excess):
    tangent = 2.0
    found = launched(2, 1, 0, 0, f"2 {excess}").solve().at(tangent + tangent**3 / 3)
    assert [found["x"], found["y"]] == pytest.approx([1 - tangent**2, 2 * tangent], rel=1e-13)


def test_a_radial_fall_ends_at_the_centre():
    fall = ms.equations("r'' = -k/r^2").given(k=1).starting({"r": 1, "r'": 0})
    assert float(fall.ask("fall time")) == pytest.approx(pi / sqrt(8), rel=1e-13)
    with pytest.raises(ms.MechsymError):
        fall.solve().at(1.2)


def test_reduced_mass_of_a_binary():
    problem = NONLINEAR["binary star"]
    assert float(problem.system.starting(problem.start).ask("reduced mass")) == 0.75
