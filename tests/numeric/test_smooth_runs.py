"""Ordinary problems that common solvers get wrong while reporting success."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import mechsym as ms
from tests.problems import PROBLEMS, system_of

GRAVITY = ms.equations("x'' = -x/(x^2 + y^2)^(3/2)", "y'' = -y/(x^2 + y^2)^(3/2)")
DRAG = ms.equations("x'' = -k sqrt(x'^2 + y'^2) x'", "y'' = -g - k sqrt(x'^2 + y'^2) y'").given(k=0.1, g=9.81)
SPHERICAL = ms.lagrange(T="(theta'^2 + sin(theta)^2 phi'^2)/2", U="-9.81 cos(theta)")
OVERDAMPED = ms.equations("x'' + 1000001 x' + 1000000 x = 0").starting({"x": 1, "x'": -1})


def start(*values, names=("x", "y", "x'", "y'")):
    return dict(zip(names, values, strict=True))


def oscillator(equation, x=1, v=0):
    return ms.equations(equation).starting({"x": x, "x'": v})


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem["id"])
def test_reference_samples_and_events(problem):
    system, samples = system_of(problem), problem["samples"]
    found = system.simulate(samples[-1]["t"]).at([sample["t"] for sample in samples])
    sizes = {name: max(abs(sample[name]) for sample in samples) or 1 for name in samples[0]}
    for name, size in sizes.items():
        assert found[name] == pytest.approx([sample[name] for sample in samples], abs=1e-9 * size)
    for event in problem.get("events", ()):
        end = system.simulate(event["when"]).end
        for name, value in {"t": event["t"], **event["values"]}.items():
            assert end[name] == pytest.approx(value, rel=1e-9, abs=1e-9 * sizes[name])


def test_quadratic_drag_from_rest_and_straight_up():
    terminal, g = math.sqrt(98.1), 9.81
    fallen = DRAG.starting(start(0, 0, 0, 0)).simulate(5).end
    assert fallen["y'"] == pytest.approx(-terminal * math.tanh(5 * g / terminal), rel=1e-11)
    thrown, apex = DRAG.starting(start(0, 0, 0, 10)), terminal / g * math.atan(10 / terminal)
    assert thrown.simulate(2).end["y'"] == pytest.approx(
        -terminal * math.tanh((2 - apex) * g / terminal), rel=1e-10
    )
    assert thrown.simulate("sqrt(x'^2 + y'^2) = 0").end["t"] == pytest.approx(apex, rel=1e-9)


def test_fast_spring_keeps_its_amplitude_and_phase():
    assert oscillator("x'' = -1e8 x").simulate(1).end["x"] == pytest.approx(math.cos(1e4), abs=1e-9)


def test_atomic_scales_need_no_absolute_tolerance():
    end = oscillator("x'' = -1e30 x", x=1e-10).simulate(1e-14).end
    assert end["x"] == pytest.approx(1e-10 * math.cos(10), rel=1e-11, abs=0)


def test_small_fast_motion_beside_a_large_slow_one():
    system = ms.equations("x'' = -400 x", "y'' = -9.81").starting(start(1e-5, 1e3, 0, 0))
    assert system.simulate(5).end["x"] == pytest.approx(1e-5 * math.cos(100), rel=1e-8, abs=0)


def test_tiny_swing_about_a_distant_rest_point():
    end = oscillator("x'' = 1 - x", x="1 + 1e-9").simulate(100).end
    assert end["x"] - 1 == pytest.approx(1e-9 * math.cos(100), abs=1e-13)


def test_overdamped_motion_is_found_stiff_and_says_so():
    run = OVERDAMPED.simulate(10)
    assert run.at([1e-4, 3, 10])["x"] == pytest.approx(np.exp([-1e-4, -3, -10]), rel=1e-8)
    assert "stiff" in repr(run)
    assert run.when("x = 0.001")["t"] == pytest.approx(math.log(1000), rel=1e-9)


def test_cartesian_pendulum_stays_on_its_rod_for_1000_seconds():
    system = ms.lagrange(T="(x'^2 + y'^2)/2", U="9.81 y", constraints=["x^2 + y^2 = 1"]).starting(
        start(1, 0, 0, 0)
    )
    run = system.simulate(1000)
    assert np.hypot(run["x"], run["y"]) == pytest.approx(1, abs=1e-14)
    assert run["(x'^2 + y'^2)/2 + 9.81 y"] == pytest.approx(0, abs=1e-9)
    assert run.drift["constraint"] < 1e-14
    coarse = system.simulate(10, method="explicit-euler", dt=0.01)
    assert np.hypot(coarse["x"], coarse["y"]) == pytest.approx(1, abs=1e-14)


def test_spherical_pendulum_passing_close_to_the_pole():
    end = SPHERICAL.starting(start(0.5, 0, 0, 1e-6, names=("theta", "phi", "theta'", "phi'"))).simulate(1).end
    assert end["sin(theta) cos(phi)"] == pytest.approx(-0.478686, abs=1e-6)
    assert end["sin(theta) sin(phi)"] == pytest.approx(-3.4e-8, abs=1e-10)


def test_a_thousand_eccentric_orbits_close_and_report_their_drift():
    run = GRAVITY.starting(start(0.5, 0, 0, "sqrt(3)")).simulate("2000 pi")
    assert [run.end["x"], run.end["y"]] == pytest.approx([0.5, 0], abs=2e-6)
    assert run.drift["energy"] < 1e-10
    rough = GRAVITY.starting(start(0.5, 0, 0, "sqrt(3)")).simulate(20, method="explicit-euler", dt=0.01)
    assert rough.drift["energy"] > 0.01


def test_a_brief_pulse_is_not_stepped_over():
    end = oscillator("x'' = exp(-(t - 5.1)^2/1e-5)", x=0, v=1).simulate(10).end
    assert end["x'"] - 1 == pytest.approx(math.sqrt(math.pi * 1e-5), rel=1e-8)


def test_a_long_chain_released_straight_keeps_its_energy_in_few_steps():
    n = 8
    terms = [
        f"{n - i} q{i}' q{j}' " + (f"cos(q{i} - q{j})" if j < i else "/ 2")
        for i in range(n)
        for j in range(i + 1)
    ]
    kinetic, potential = " + ".join(terms), " ".join(f"- {n - i} cos(q{i})" for i in range(n))
    state = {f"q{i}{prime}": 0 if prime else 1 for i in range(n) for prime in ("", "'")}
    run = ms.lagrange(T=kinetic, U=potential).starting(state).simulate(5)
    assert run[f"{kinetic} {potential}"] == pytest.approx(-36 * math.cos(1), rel=1e-11)
    assert len(run.t) < 300


def test_equations_whose_leading_coefficient_passes_through_zero():
    system = ms.equations("cos(t) x'' + sin(t) y'' = cos(t)", "sin(t) x'' - cos(t) y'' = sin(t)")
    end = system.starting(start(0, 0, 0, 0)).simulate("pi").end
    assert [end["x"], end["y"]] == pytest.approx([math.pi**2 / 2, 0], abs=1e-12)


def test_compiled_right_hand_side_serves_solve_ivp():
    rate = oscillator("x'' = -4 x").right_hand_side()
    end = solve_ivp(rate, (0, 1), rate.start(), "Radau", vectorized=True, rtol=1e-7, atol=1e-9).y[:, -1]
    assert end == pytest.approx([math.cos(2), -2 * math.sin(2)], rel=1e-6)


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (GRAVITY.starting(start(0.6, 0.8, 0, 0)), r"t = 1\.1107207: a collision"),
        (
            SPHERICAL.starting({"theta": 0, "theta'": 1, "phi": 0, "phi'": 0}),
            "t = 0: the mass matrix is singular.*Cartesian",
        ),
        (oscillator("(1 - t) x'' = 1"), "t = 1: the mass matrix is singular"),
        (ms.equations("v' = v^2").starting({"v": 1}), "t = 1: v grows without bound"),
        (ms.equations("h' = -sqrt(h)").starting({"h": 1}), "t = 2: .* no real value"),
    ],
    ids=["radial fall", "pole", "burn-out", "blow-up", "empty tank"],
)
def test_a_motion_that_ceases_to_exist_is_refused_with_time_and_cause(system, message):
    with pytest.raises(ms.MechsymError, match=message):
        system.simulate(3)


def test_an_unstable_fixed_step_blames_the_step():
    with pytest.raises(ms.MechsymError, match=r"explicit-euler with dt = 1 .* smaller step"):
        oscillator("x'' = -x").simulate(1e4, method="explicit-euler", dt=1)


def test_a_hopelessly_long_run_is_given_up():
    with pytest.raises(ms.MechsymError, match="only reached"):
        oscillator("x'' = -x").simulate(1e12)
