"""What a report says, on logs whose errors and faults are known from the physics."""

import json

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.integrate import solve_ivp

import mechsym as ms
from mechsym.testing import assert_follows
from tests.validate.loops import FALL, SPRING, G, bouncing_log, game_loop, spring_log

BALL = FALL.starting({"y": 2, "y'": 0}).impact("y >= 0", restitution=0.8)


def first_finding(system, log):
    report = system.validate(log)
    assert report.verdict == "fail", report
    return report.findings[0]


def test_semi_implicit_euler_falls_half_g_h_t_too_far():
    report = FALL.validate(game_loop(lambda y, v: -G, 50.0, 0.0, 1 / 60, 120, names=("y", "vy")))
    assert (report.verdict, report.methods[0], report.dt) == ("pass", "semi-implicit-euler", 1 / 60)
    assert report.errors["y"] == pytest.approx(G / 60 * 2 / 2)
    assert report.error == pytest.approx(1 / 120)
    assert report.reference == "closed form"
    assert json.loads(report.to_json())["errors"] == report.errors


def test_the_suggested_step_brings_the_error_to_one_percent():
    coarse = SPRING.validate(spring_log(0.1, 50))
    assert coarse.summary.startswith("pass: right physics, but inaccurate")
    assert [finding.kind for finding in coarse.findings] == ["accuracy"]
    finer = spring_log(coarse.suggested_dt, round(5 / coarse.suggested_dt))
    assert 0.005 < np.abs(finer["x"] - np.cos(3 * finer["t"])).max() / 2 <= 0.01


def test_a_tolerance_makes_accuracy_part_of_the_verdict():
    report = SPRING.validate(spring_log(), tolerance=0.001)
    assert (bool(report), report.findings[0].kind) == (False, "accuracy")
    assert SPRING.validate(spring_log(), tolerance=0.05)


def test_a_step_beyond_the_stability_limit_blows_up():
    assert first_finding(SPRING, spring_log(0.7, 60)).kind == "blow-up"


def test_a_force_that_no_edit_matches_still_fails():
    log = game_loop(lambda x, v: -9 * x + 0.05 * np.sin(11 * x * v), 1.0, 0.0, 0.01, 300)
    assert SPRING.validate(log).verdict == "fail"
    assert not SPRING.validate({"t": log["t"], "x": log["x"]})


def test_a_flipped_axis_pixels_and_a_frame_counter_are_not_blamed_on_gravity():
    thrown = FALL.starting({"y": 0, "y'": 10})
    log = game_loop(lambda y, v: -G, 0.0, 10.0, 1 / 60, 120)
    t, y = log["t"], log["x"].round(4)
    assert "other way round" in first_finding(thrown, {"t": t, "y": -y}).text
    assert "32 times what" in first_finding(thrown, {"t": t, "y": (32 * log["x"]).round(3)}).text
    assert "counts frames" in first_finding(thrown, {"frame": np.arange(121), "y": y}).text
    assert thrown.given(g=2 * G).validate({"t": t, "y": y}).methods[0] == "semi-implicit-euler"


def test_forces_that_are_never_cleared_are_named():
    steps = iter(range(1, 100))
    log = game_loop(lambda y, v: -G * next(steps), 500.0, 0.0, 0.02, 60, names=("y", "vy"))
    assert "never cleared" in first_finding(FALL, log).text


def test_a_loop_that_updates_its_velocities_in_place_is_honest():
    x, y, vx, vy, rows = 0, 0, 1, 0, []
    for frame in range(100):
        rows.append({"t": frame / 50, "x": x, "y": y, "vx": vx, "vy": vy})
        vx += 2 * vy / 50
        vy -= 2 * vx / 50
        x, y = x + vx / 50, y + vy / 50
    report = ms.equations("x'' = 2 y'", "y'' = -2 x'").validate(rows)
    assert report.summary.startswith("pass: semi-implicit-euler (each velocity changed in turn)")


def test_damping_taken_implicitly_through_the_mass_matrix_is_honest():
    mass, q, v, rows = np.array([[2, 1], [1, 3]]), np.array([1.0, 0]), np.zeros(2), []
    for frame in range(100):
        rows.append([frame / 50, *q, *v])
        v = np.linalg.solve(mass + np.eye(2) / 50, mass @ v - 9 * q / 50)
        q = q + v / 50
    coupled = ms.equations("2 x'' + y'' = -9 x - x'", "x'' + 3 y'' = -9 y - y'")
    report = coupled.validate([["t", "x", "y", "vx", "vy"], *rows])
    assert (report.verdict, report.methods) == ("pass", ["semi-implicit-euler"])


def test_a_method_that_is_not_listed_passes():
    states = [np.array([1.0, 0]), np.array([np.cos(0.06), -3 * np.sin(0.06)])]
    for _ in range(150):
        x, v = 1.5 * states[-1] - 0.5 * states[-2]
        states.append(states[-1] + 0.02 * np.array([v, -9 * x]))
    assert SPRING.validate(np.column_stack([np.arange(152) * 0.02, states]))


def test_our_own_trajectories_are_logs():
    runs = [SPRING.simulate(2, method="rk4", dt=dt) for dt in (0.1, 0.05)]
    assert SPRING.validate(runs[0]).dt == pytest.approx(0.1)
    assert SPRING.validate(runs).order == pytest.approx(4, abs=0.2)


def test_a_fault_late_in_a_long_rounded_log_is_found():
    log = {name: column.round(6) for name, column in spring_log(0.001, 20_000).items()}
    assert SPRING.validate(log).dt == pytest.approx(0.001)
    log["x"][12_345] += 0.001
    assert "t = 12.345" in first_finding(SPRING, log).text


def carrying_verlet_positions(speed, carried):
    y, rows = 0.0, []
    for frame in range(200):
        rows.append({"t": frame / 100, "y": round(y, 7)})
        y, half = y + speed / 100 + carried / 20_000, speed + carried / 200
        carried = -G - 0.3 * half
        speed = half + carried / 200
    return rows


def test_the_acceleration_that_a_loop_starts_with_does_not_hide_a_wrong_start_speed():
    thrown = ms.equations("y'' = -g - c y'").given(g=G, c=0.3).starting({"y": 0, "y'": 10})
    assert thrown.validate(carrying_verlet_positions(10, -G - 3))
    assert thrown.validate(carrying_verlet_positions(10, 0))
    assert first_finding(thrown, carrying_verlet_positions(11, -G - 3.3)).kind == "initial-state"


def test_a_wrong_start_speed_is_told_from_rows_a_step_ahead():
    drop, log = FALL.starting({"y": 50, "y'": 0}), game_loop(lambda y, v: -G, 50.0, 0.0, 0.02, 60)
    assert first_finding(drop, {"t": log["t"][:-1], "y": log["x"][1:]}).kind == "timing"
    for speed in (-0.19, 0.19):
        log = game_loop(lambda y, v: -G, 50.0, speed, 0.02, 60, names=("y", "vy"))
        assert first_finding(drop, log).kind == "initial-state"


def test_a_wrong_launch_speed_from_the_floor_shows_in_the_positions():
    thrown = BALL.starting({"y": 0, "y'": 8})
    right, wrong = (game_loop(lambda y, v: -G, 0.0, speed, 1 / 120, 180) for speed in (8.0, 8.8))
    assert thrown.validate({"t": right["t"], "y": right["x"]}).methods[0] == "semi-implicit-euler"
    assert first_finding(thrown, {"t": wrong["t"], "y": wrong["x"]}).kind == "initial-state"


def test_a_dropped_step_is_a_fault_of_timing():
    log = spring_log()
    log = {"t": log["t"][:-1], "x": np.delete(log["x"], 40), "vx": np.delete(log["vx"], 40)}
    assert first_finding(SPRING, log).kind == "timing"


def test_missing_rows_and_a_clock_that_was_already_running_are_no_fault():
    log = {name: np.delete(column, [10, 11, 50]) for name, column in spring_log().items()}
    assert SPRING.validate({**log, "t": log["t"] + 500}).methods[0] == "semi-implicit-euler"


def test_too_few_rows_are_inconclusive():
    assert SPRING.validate({"t": [0, 0.1, 0.2], "x": [1, 0.96, 0.83]}).verdict == "inconclusive"


def test_a_log_in_feet_is_taken_so_when_the_bare_values_are():
    log = game_loop(lambda y, v: -32.2, 100.0, 0.0, 0.02, 100, names=("y (ft)", "vy (ft/s)"))
    assert FALL.given(g=32.2).validate(log)
    assert FALL.given(g=32.2 * 0.3048).validate(log)


def test_a_pendulum_that_goes_over_the_top_may_wrap_its_angle():
    log = game_loop(lambda x, v: -G * np.sin(x), 0.0, 8.0, 0.01, 300)
    log["x"] = (log["x"] + np.pi) % (2 * np.pi) - np.pi
    assert ms.equations("x'' = -g sin(x)").given(g=G).validate(log).methods[0] == "semi-implicit-euler"


def test_impacts_are_checked_apart_from_flights():
    assert BALL.validate(bouncing_log(0.8)).methods[0] == "semi-implicit-euler"
    assert "acts as 0.79" in first_finding(BALL, bouncing_log(0.79)).text
    assert first_finding(BALL, bouncing_log(0.0)).kind == "impact"
    assert first_finding(FALL, bouncing_log(0.8)).kind == "impact"
    assert (
        first_finding(BALL, game_loop(lambda y, v: -G, 2.0, 0.0, 0.01, 150, names=("y", "vy"))).kind
        == "impact"
    )


def test_a_ball_that_sticks_in_the_floor_fails():
    def reverse(y, v):
        return (y, -0.5 * v) if y < 0 else (y, v)

    log = game_loop(lambda y, v: -G, 4.65, 0.0, 0.02, 150, reverse, ("y", "vy"))
    assert "sticks to the wall" in first_finding(FALL.impact("y >= 0", restitution=0.5), log).text


def test_bounces_tell_the_step_and_the_restitution_where_the_flights_are_exact():
    y, v, rows = 5.0, 0.0, []
    for frame in range(150):
        rows.append({"t": frame / 30, "y": y, "vy": v})
        y, v = y + v / 30 - G / 1800, v - G / 30
        y, v = (0.0, -0.78 * v) if y < 0 else (y, v)
    assert FALL.impact("y >= 0", restitution=0.78).validate(rows[::5]).dt == pytest.approx(1 / 30)
    assert "acts as 0.78," in first_finding(FALL.impact("y >= 0", restitution=0.8), rows[::5]).text


def test_friction_may_chatter_but_must_hold_the_block():
    block = ms.equations("x'' = 1 - 3 sign(x')").starting({"x": 0, "x'": 2})
    assert block.validate(game_loop(lambda x, v: 1 - 3 * np.sign(v), 0.0, 2.0, 0.01, 200))
    assert block.validate(game_loop(lambda x, v: -2, 0.0, 2.0, 0.01, 200)).verdict == "fail"


def test_a_double_pendulum_from_its_lagrangian_is_replayed_through_chaos():
    def rates(t, state):
        a, b, da, db = state
        mass = [[2, np.cos(a - b)], [np.cos(a - b), 1]]
        force = [-(db**2) * np.sin(a - b) - 2 * G * np.sin(a), da**2 * np.sin(a - b) - G * np.sin(b)]
        return np.array([da, db, *np.linalg.solve(mass, force)])

    states = [np.array([2.0, 2.5, 0, 0])]
    for _ in range(1000):
        states.append(states[-1] + 0.01 * rates(0, states[-1] + 0.005 * rates(0, states[-1])))
    log = {
        "t": np.arange(1001) / 100,
        "a": np.array(states)[:, 0].round(5),
        "b": np.array(states)[:, 1].round(5),
    }
    pendulum = ms.lagrange(T="a'^2 + b'^2/2 + a' b' cos(a - b)", U="-g (2 cos(a) + cos(b))")
    pendulum = pendulum.starting({"a": 2, "b": 2.5, "a'": 0, "b'": 0})
    assert pendulum.given(g=G).validate(log).methods == ["midpoint"]
    assert "g acts as 9.81" in first_finding(pendulum.given(g=9.8), log).text


def test_a_constrained_run_of_our_own_is_recognised(tmp_path):
    bob = ms.lagrange(T="(x'^2 + y'^2)/2", U="g y", constraints=["x^2 + y^2 = 1"])
    bob = bob.given(g=G).starting({"x": 1, "y": 0, "x'": 0, "y'": 0})
    bob.simulate(2, method="heun", dt=0.03).save(tmp_path / "run.csv")
    report = bob.validate(tmp_path / "run.csv")
    assert (report.verdict, report.methods, report.dt) == ("pass", ["heun"], pytest.approx(0.03))


def step(t, state, dt):
    v = state[1] - 9 * state[0] * dt
    return state[0] + v * dt, v


def test_a_step_function_shows_its_order_and_is_extrapolated():
    report = SPRING.validate(step, dt=0.02, until=2)
    assert report.order == pytest.approx(1, abs=0.05)
    finest = abs(spring_log(0.005, 400)["x"][-1] - np.cos(6))
    assert abs(report.extrapolated["x"] - np.cos(6)) < finest / 5
    assert SPRING.validate([spring_log(0.02, 100), spring_log(0.004, 500)]).order == pytest.approx(
        1, abs=0.05
    )


def test_the_assertion_needs_physics_accuracy_method_and_order():
    assert_follows(SPRING, step, dt=0.02, until=1, tolerance=0.05, method="symplectic-euler", order=1)
    with pytest.raises(AssertionError, match="power 2"):
        assert_follows(SPRING, step, dt=0.02, until=1, tolerance=0.05, order=2)
    with pytest.raises(AssertionError, match="not made by rk4"):
        assert_follows(SPRING, spring_log(), tolerance=0.05, method="rk4")
    with pytest.raises(AssertionError, match="k acts as 18"):
        assert_follows(SPRING.given(k=20), spring_log(), tolerance=1)


def test_the_figure_shows_the_energy_that_explicit_euler_gains():
    turns = (1 - 0.06j) ** np.arange(101)
    axes = Figure().subplots(3)
    SPRING.validate({"t": np.arange(101) * 0.02, "x": turns.real, "vx": 3 * turns.imag}).plot(axes)
    exact, logged = (line.get_ydata() for line in axes[2].lines)
    np.testing.assert_allclose(exact, 9)
    np.testing.assert_allclose(logged, 9 * (1 + 0.06**2) ** np.arange(101))


def measured_swing(seed, noise=0.01):
    t = np.linspace(0, 10, 300)
    swing = solve_ivp(
        lambda t, s: [s[1], -G / 0.8 * np.sin(s[0]) - 0.2 * s[1]],
        (0, 10),
        [1, 0],
        t_eval=t,
        rtol=1e-9,
        atol=1e-9,
    )
    return {"t": t, "theta": swing.y[0] + np.random.default_rng(seed).normal(0, noise, len(t))}


PENDULUM = ms.equations("theta'' = -g/l sin(theta) - c theta'").given(l=0.8)


def test_noise_is_not_a_bug_and_hides_none():
    assert PENDULUM.given(g=G, c=0.2).validate(measured_swing(1))
    assert first_finding(PENDULUM.given(g=G, c=0.3), measured_swing(1)).text.startswith("c acts as 0.")


def test_fitted_values_lie_within_their_errors_of_the_truth():
    fits = [PENDULUM.fit(measured_swing(seed), ["g", "c"]) for seed in range(8)]
    scores = np.array(
        [[(fit["g"].value - G) / fit["g"].error, (fit["c"].value - 0.2) / fit["c"].error] for fit in fits]
    )
    assert 0.5 < np.sqrt(np.square(scores).mean()) < 1.6
    assert fits[0].noise["theta"] == pytest.approx(0.01, rel=0.15)


def test_the_error_in_g_is_that_of_a_fitted_parabola():
    t = np.linspace(0, 1, 40)
    y = 5 + 2 * t - G * t**2 / 2 + np.random.default_rng(0).normal(0, 0.01, 40)
    coefficients, covariance = np.polyfit(t, y, 2, cov=True)
    found = ms.equations("y'' = -g").fit({"t": t, "y": y}, ["g"])["g"]
    assert (found.value, found.error) == pytest.approx(
        (-2 * coefficients[0], 2 * covariance[0, 0] ** 0.5), rel=1e-4
    )


def test_parameters_that_the_data_cannot_tell_apart_are_refused():
    with pytest.raises(ms.MechsymError, match="combination of g and l"):
        PENDULUM.given(g=G, c=0.2).fit(measured_swing(0), ["g", "l"])


def test_a_speed_that_runs_away_in_a_finite_time_fails():
    # Drag without its abs: on the way down v = -tan(t - π/4), and the height falls only as a logarithm.
    t = np.linspace(0, 0.75 * np.pi - 1e-9, 300)
    log = {"t": t, "y": np.log(np.cos(t - np.pi / 4) * 2**0.5), "vy": -np.tan(t - np.pi / 4)}
    report = ms.equations("y'' = -1 - y' |y'|").starting({"y": 0, "y'": 1}).validate(log)
    assert report.verdict == "fail"
