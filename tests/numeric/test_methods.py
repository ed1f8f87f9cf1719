"""Whatever a method declares is measured here, over the whole registry."""

import math

import numpy as np
import pytest
import sympy
from scipy.integrate import solve_ivp

import mechsym as ms
from mechsym.numeric.methods import DEFAULT, METHODS, Flow

every_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
FIXED = [method for method in METHODS.values() if not method.estimate]
PENDULUM = ms.equations("x'' = -g sin(x) - c x' + cos(2 t)").given(g=3, c=0.4).starting({"x": 1, "x'": 0.5})
SPRING = ms.equations("m x'' = -k x").given(m=2, k=2).starting({"x": 1, "x'": 0})


def damped_driven(t, y):
    """Its motion is x = cos t + sin t, and its force depends on t, x and x'."""
    x, v = np.cos(t) + np.sin(t), np.cos(t) - np.sin(t)
    return np.array([y[1], -y[0] + np.sin(x) - np.sin(y[0]) + (v - y[1]) / 2])


def error_after(method, flow, steps, end):
    y, h = np.array([1.0, 1.0]), end / steps
    worst = 0.0
    for i in range(1, steps + 1):
        y = method.step(flow, (i - 1) * h, y, h)
        cos, sin = math.cos(i * h), math.sin(i * h)
        worst = max(worst, math.hypot(y[0] - cos - sin, y[1] - cos + sin))
    return worst


@every_method
def test_declared_order_under_forces_of_time_position_and_velocity(method):
    steps = {1: 400, 2: 200, 4: 100, 8: 16, 12: 8}[method.order]
    coarse, fine = (error_after(method, Flow(damped_driven, 1), n, 6.0) for n in (steps, 2 * steps))
    assert math.log2(coarse / fine) == pytest.approx(method.order, rel=0.08)


def test_extrapolation_has_order_14_under_a_force_of_position():
    flow = Flow(lambda t, y: np.array([y[1], -y[0]]), 1)
    flow.is_positional = True
    coarse, fine = (error_after(DEFAULT, flow, n, 60.0) for n in (20, 30))
    assert math.log(coarse / fine, 1.5) == pytest.approx(14, abs=0.5)


@every_method
def test_declared_symplecticity(method):
    flow, start, nudge = Flow(lambda t, y: np.array([y[1], -np.sin(y[0])]), 1), np.array([0.9, 0.7]), 1e-5
    h = 0.2 if method.order <= 4 else 3.0

    def slope(d):
        return (method.step(flow, 0, start + d, h) - method.step(flow, 0, start - d, h)) / (2 * nudge)

    area = np.linalg.det([slope(d) for d in nudge * np.eye(2)])
    assert (abs(area - 1) < 1e-9) == method.symplectic


@pytest.mark.parametrize("method", FIXED, ids=lambda method: method.name)
def test_numpy_stepper_and_machine_code_agree(method):
    step, state = PENDULUM.stepper(method.name), [1, 0.5]
    for i in range(20):
        state = step(i * 0.05, state, 0.05)
    end = PENDULUM.simulate(1, method=method.name, dt=0.05).end
    assert state == pytest.approx([end["x"], end["x'"]], rel=1e-12)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("explicit-euler", [1.2, 1.9]),
        ("semi-implicit-euler", [1.19, 1.9]),
        ("semi-implicit-euler-position-first", [1.2, 1.88]),
        ("average-velocity", [1.195, 1.9]),
        ("velocity-verlet", [1.195, 1.89025]),
        ("position-verlet", [1.1945, 1.89]),
        ("implicit-euler", [1.2 / 1.01, 1.9 / 1.01]),
    ],
)
def test_one_step_worked_on_paper(name, expected):
    assert SPRING.stepper(name)(0, [1, 2], 0.1) == pytest.approx(expected, rel=1e-14)


def test_stepper_takes_mappings_and_many_states_at_once():
    step = SPRING.stepper("explicit-euler")
    assert step(0, {"x": 1, "x'": 2}, 0.1) == pytest.approx({"x": 1.2, "x'": 1.9})
    assert step(0, np.array([[1, 0], [2, 1]]), 0.1) == pytest.approx(np.array([[1.2, 0.1], [1.9, 1]]))
    with pytest.raises(ms.MechsymError, match="2 numbers"):
        step(0, [1, 2, 3], 0.1)


def test_momentum_form_is_the_velocity_form_times_the_mass():
    step = SPRING.stepper("semi-implicit-euler", momentum=True)
    assert step.names == ("x", "p_x")
    assert step(0, [1, 4], 0.1) == pytest.approx([1.19, 3.8])


def test_damping_factor_acts_once_a_step():
    coasting = ms.equations("x'' = 0").starting({"x": 0, "x'": 1})
    run = coasting.simulate(1, method="semi-implicit-euler", dt=0.01, damping=0.995)
    assert run.end["x'"] == pytest.approx(0.995**100, rel=1e-12)
    assert coasting.stepper("semi-implicit-euler", damping=0.995)(0, [0, 1], 0.01)[1] == 0.995


def test_euler_swells_a_rotor_and_only_the_exponential_update_keeps_its_phase():
    rotor = ms.load("rotor").given(F=0, tau=0)

    def after(normalise):
        run = rotor.simulate(1, method="explicit-euler", dt=0.1, normalise=normalise)
        return complex(run.end["R_0"], -run.end["R_xy"]), run.end["omega"] / 2

    raw, rate = after(False)
    assert raw == pytest.approx((1 + 0.1j * rate) ** 10)
    assert after(True)[0] == pytest.approx(raw / abs(raw))
    assert after("exponential")[0] == pytest.approx(np.exp(1j * rate))


def test_implicit_method_is_stable_far_past_the_explicit_limit():
    stiff = ms.equations("v' = -1e6 (v - cos(t))").starting({"v": 0})
    assert stiff.simulate(2, method="implicit-euler", dt=0.1).end["v"] == pytest.approx(math.cos(2), abs=1e-5)


def test_split_methods_refuse_first_order_equations():
    with pytest.raises(ms.MechsymError, match="first order"):
        ms.equations("v' = -v").starting({"v": 1}).simulate(1, method="velocity-verlet", dt=0.1)


def test_textbook_stability_limits():
    names = ("explicit-euler", "semi-implicit-euler", "velocity-verlet", "rk4", "implicit-midpoint")
    assert [METHODS[name].stability_limit for name in names] == [0, 2, 2, 2 * sympy.sqrt(2), sympy.oo]
    assert float(METHODS["rk4"].decay_limit) == pytest.approx(2.7853, abs=1e-4)


@pytest.mark.parametrize("method", [m for m in METHODS.values() if not m.implicit], ids=lambda m: m.name)
def test_decay_grows_just_past_its_limit(method):
    flow, limit = Flow(lambda t, y: np.array([y[1], -y[1]]), 1), float(method.decay_limit)
    below, above = (abs(method.step(flow, 0, np.array([0.0, 1.0]), limit * k)[1]) for k in (0.999, 1.001))
    assert below < 1 < above


@pytest.mark.parametrize("method", FIXED, ids=lambda method: method.name)
def test_error_term_predicts_the_error_of_one_step(method):
    def rate(t, y):
        return np.array([y[1], np.exp(y[0])])

    h = 0.02 if method.order == 4 else 0.002
    truth = solve_ivp(rate, (0, h), [0, 0.7], "DOP853", rtol=3e-14, atol=1e-18).y[:, -1]
    terms = [equation.rhs for equation in method.error_term]
    values = {name: {"h": h, "v": 0.7}.get(name.name, 1) for term in terms for name in term.free_symbols}
    predicted = np.array([float(term.subs(values)) for term in terms])
    actual = method.step(Flow(rate, 1), 0, np.array([0, 0.7]), h) - truth
    assert actual == pytest.approx(predicted, abs=0.05 * abs(predicted).max())


def test_update_rule_is_the_book_s():
    h, y, k_1, k_2 = sympy.symbols("h y k_1 k_2", real=True)
    rule = METHODS["heun"].update_rule
    assert rule[1].rhs.args[1] == y + h * k_1
    assert sympy.expand(rule[2].rhs) == y + h * k_1 / 2 + h * k_2 / 2


def test_convergence_study_finds_the_order():
    study = SPRING.convergence("velocity-verlet", 10)
    assert study.reference == "the closed form"
    assert study.order == pytest.approx(2, abs=0.05)
    assert "order 2.00" in repr(study)
