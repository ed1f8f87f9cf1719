"""The linear and velocity families against the formulas that textbooks print."""

import math

import mpmath
import numpy as np
import pytest
import sympy
from scipy.linalg import expm

import mechsym as ms


def solved(equations, given=None, **start):
    """Each keyword is a coordinate with its (position, velocity)."""
    state = {name + "'" * order: value for name, pair in start.items() for order, value in enumerate(pair)}
    return ms.equations(*equations.split(";")).given(given or {}).starting(state).solve()


def assert_formula(answer, formula):
    """The answer, still in symbols, equals a Python formula at arbitrary values."""
    names = sorted(answer.expr.free_symbols, key=str)
    values = {name.name: 0.6 + 0.17 * place for place, name in enumerate(names)}
    assert set(values) == set(formula.__code__.co_varnames[: formula.__code__.co_argcount])
    found = answer.expr.evalf(subs={name: values[name.name] for name in names})
    assert float(found) == pytest.approx(formula(**values), rel=1e-12)


def test_coasting_against_quadratic_drag():
    motion = solved("s'' = -k s'^2", s=("a", "v"))
    assert_formula(motion["s'"], lambda v, k, t: v / (1 + k * v * t))
    assert_formula(motion["s"], lambda a, v, k, t: a + math.log(1 + k * v * t) / k)


def test_values_choose_the_regime_and_the_formula_stays_symbolic():
    motion = solved("m y'' = m g - c y'^2", {"m": 80, "g": 9.81, "c": 0.25}, y=(0, 0))
    assert_formula(motion["y"], lambda m, g, c, t: m / c * math.log(math.cosh(math.sqrt(g * c / m) * t)))


def test_rocket_equation():
    motion = solved("(m - k t) y'' = k u", y=(0, 0))
    assert_formula(motion["y'"], lambda m, k, u, t: u * math.log(m / (m - k * t)))


def test_two_carts_beat():
    motion = solved("m a'' = -k a + c (b - a); m b'' = -k b - c (b - a)", a=("A", 0), b=(0, 0))
    assert_formula(
        motion["b"],
        lambda A, m, k, c, t: A * (math.cos((k / m) ** 0.5 * t) - math.cos(((k + 2 * c) / m) ** 0.5 * t)) / 2,
    )


def test_a_falling_chain_has_a_third_of_g():
    assert_formula(solved("x x'' + x'^2 = g x", x=(0, 0))["x"], lambda g, t: g * t**2 / 6)


def test_hyperbolic_motion_under_a_constant_force():
    motion = solved("x'' = a (1 - x'^2/c^2)^(3/2)", x=(0, 0))
    assert_formula(motion["x"], lambda a, c, t: c**2 / a * (math.hypot(1, a * t / c) - 1))


def test_a_general_acceleration_is_left_as_two_integrals():
    position = solved("x'' = a(t)", x=(1, 2))["x"].expr
    (force,) = {part.func for part in position.atoms(sympy.core.function.AppliedUndef)}
    (t,) = position.free_symbols
    assert position.replace(force, sympy.cos).doit() == 2 + 2 * t - sympy.cos(t)


@pytest.mark.parametrize(
    ("equation", "start", "regimes"),
    [
        ("m x'' + c x' + k x = 0", ("a", "v"), {"under-damped", "critically damped", "over-damped"}),
        ("x'' = g - k x'^2", (0, "v"), {"below terminal speed", "at terminal speed", "above terminal speed"}),
        ("x'' + w^2 x = F cos(W t)", (0, 0), {"off resonance", "resonant"}),
    ],
)
def test_with_no_values_every_regime_is_listed(equation, start, regimes):
    assert {case.regime for case in solved(equation, x=start).cases} == regimes


@pytest.mark.parametrize("a", [-4, 0, 1])
@pytest.mark.parametrize("b", [-4, 0, 2])
def test_linear_coefficients_of_any_sign_or_zero(a, b):
    found = solved("x'' = a x + b x' + c", {"a": a, "b": b, "c": 3}, x=(1, -2)).at(1.3)
    expected = expm(1.3 * np.array([[0, 1, 0], [a, b, 3], [0, 0, 0]])) @ [1, -2, 1]
    assert [found["x"], found["x'"]] == pytest.approx(expected[:2], rel=1e-12)


@pytest.mark.parametrize(
    "stiffness",
    [
        [[4, 2], [-0.5, 2]],  # a double frequency with one mode shape
        [[1, -1], [-1, 1]],  # a zero mode
        [[1, 3], [-3, 1]],  # flutter
        [[1, 2], [2, 1]],  # a saddle
        [[3, -1, 0], [-1, 2, -1], [0, -1, 5]],  # a cubic with no short roots
    ],
)
def test_coupled_oscillators_equal_the_matrix_exponential(stiffness):
    size = len(stiffness)
    rows = [f"x{i}'' + " + " + ".join(f"k{i}{j} x{j}" for j in range(size)) for i in range(size)]
    given = {f"k{i}{j}": stiffness[i][j] for i in range(size) for j in range(size)}
    found = solved(
        ";".join(f"{row} = 0" for row in rows), given, **{f"x{i}": (i, 1) for i in range(size)}
    ).at(2)
    matrix = np.block(
        [[np.zeros((size, size)), np.eye(size)], [-np.array(stiffness), np.zeros((size, size))]]
    )
    expected = expm(2 * matrix) @ [*range(size), *[1] * size]
    assert [found[f"x{i}"] for i in range(size)] == pytest.approx(expected[:size], rel=1e-11)


@pytest.mark.parametrize(("left", "right", "ring"), [(1, 1, 0), (0, 1, 0), (0, 0, 0), (0, 0, 1), (2, 1, 0)])
def test_a_chain_of_six_with_each_kind_of_end(left, right, ring):
    links = [f"(x{i} - x{(i + 1) % 6})^2" for i in range(5 + ring)]
    system = ms.lagrange(
        T=" + ".join(f"m x{i}'^2/2" for i in range(6)),
        U=f"k ({' + '.join(links)} + {left} x0^2 + {right} x5^2)/2",
    )
    start = {f"x{i}{prime}": (i * i) % 5 if prime else i % 3 for i in range(6) for prime in ("", "'")}
    found = system.given(m=2, k=6).starting(start).solve().at(1.7)
    stretch = (np.eye(6) - np.roll(np.eye(6), 1, axis=1))[: 5 + ring]
    stiffness = 3 * (stretch.T @ stretch + np.diag([left, 0, 0, 0, 0, right]))
    matrix = np.block([[np.zeros((6, 6)), np.eye(6)], [-stiffness, np.zeros((6, 6))]])
    expected = expm(1.7 * matrix) @ [start[f"x{i}{prime}"] for prime in ("", "'") for i in range(6)]
    assert [found[f"x{i}"] for i in range(6)] == pytest.approx(expected[:6], abs=1e-11)


@pytest.mark.parametrize("drag", ["1e-6", "1e-12"])
def test_tiny_drag_keeps_twelve_digits(drag):
    with mpmath.workdps(60):
        k, g = mpmath.mpf(drag), mpmath.mpf("9.81")
        linear = (10 + g / k) * (1 - mpmath.exp(-k)) / k - g / k
        quadratic = mpmath.log(mpmath.cosh(mpmath.sqrt(g * k))) / k
    given = {"g": 9.81, "k": drag}
    assert solved("y'' = -g - k y'", given, y=(0, 10)).at(1)["y"] == pytest.approx(float(linear), rel=1e-12)
    assert solved("y'' = g - k y'^2", given, y=(0, 0)).at(1)["y"] == pytest.approx(
        float(quadratic), rel=1e-12
    )


def test_a_hair_from_resonance_and_from_critical_damping():
    hair = {"w": "1.000000000000001"}
    assert solved("x'' + w^2 x = cos(t)", hair, x=(0, 0)).at(10)["x"] == pytest.approx(
        5 * math.sin(10), rel=1e-12
    )
    assert solved("x'' + 2 x' + w^2 x = 0", hair, x=(1, 0)).at(1)["x"] == pytest.approx(2 / math.e, rel=1e-12)


def test_a_lissajous_figure_closes_only_for_whole_ratios():
    equations = "x'' = -a^2 x; y'' = -b^2 y"
    assert float(solved(equations, {"a": 2, "b": 3}, x=(1, 0), y=(0, 1)).period) == pytest.approx(2 * math.pi)
    with pytest.raises(ms.MechsymError):
        float(solved(equations, {"a": 2, "b": "sqrt(2)"}, x=(1, 0), y=(0, 1)).period)


def test_a_damped_pendulum_at_rest_stays_there():
    assert solved("x'' = -sin(x) - x'/2", x=(0, 0))["x"].expr == 0


def test_a_formula_is_not_followed_past_its_blow_up():
    motion = solved("x'' = k x'^2", {"k": 1}, x=(0, 2))
    assert motion.at(0.25)["x'"] == pytest.approx(4)
    with pytest.raises(ms.MechsymError):
        motion.at(0.6)


def test_a_mass_of_zero_is_named():
    with pytest.raises(ms.MechsymError, match="m = 0"):
        solved("m x'' + c x' + x = 0", {"m": 0, "c": 1}, x=(1, 0))


def test_a_rotor_under_constant_torque_turns_through_half_the_angle():
    system = ms.equations("w' = n", "c' = -w s/2", "s' = w c/2").starting({"w": 0, "c": 1, "s": 0})
    assert_formula(system.solve()["s"], lambda n, t: math.sin(n * t**2 / 4))


def test_thrust_that_spins_up_follows_a_cornu_spiral():
    found = solved("x'' = cos(a); a'' = n", {"n": "pi"}, x=(0, 0), a=(0, 0)).at(1.5)
    assert found["x'"] == pytest.approx(float(mpmath.fresnelc(1.5)), rel=1e-12)


def test_drag_along_the_velocity_keeps_the_direction():
    speed = "sqrt(x'^2 + y'^2)"
    found = solved(f"x'' = -k {speed} x'; y'' = -k {speed} y'", {"k": 0.2}, x=(0, 3), y=(0, -4)).at(2)
    assert [found["x"], found["y"]] == pytest.approx([3 * math.log(3), -4 * math.log(3)], rel=1e-12)


def test_friction_in_a_plane_ends_when_the_puck_stops():
    speed = "sqrt(x'^2 + y'^2)"
    motion = solved(f"x'' = -a x'/{speed}; y'' = -a y'/{speed}", {"a": 1}, x=(0, 3), y=(0, 4))
    assert motion.at(2)["x"] == pytest.approx(0.6 * (5 * 2 - 2**2 / 2))
    with pytest.raises(ms.MechsymError):
        motion.at(6)


def test_a_sledge_whose_mass_grows_with_distance_keeps_its_momentum():
    system = ms.equations("M' = k x'", "M x'' + M' x' = 0").starting({"M": "m", "x": 0, "x'": "v"})
    assert_formula(system.solve()["x'"], lambda m, k, v, t: v / math.sqrt(1 + 2 * k * v * t / m))


def test_a_sech_squared_pulse_and_a_catenary():
    assert_formula(solved("x'' = a/cosh(t)^2", x=(0, 0))["x"], lambda a, t: a * math.log(math.cosh(t)))
    assert_formula(solved("x'' = k sqrt(1 + x'^2)", x=(0, 0))["x"], lambda k, t: (math.cosh(k * t) - 1) / k)
