import pickle
from math import cos, hypot, sin

import numpy as np
import pytest
import sympy
from pytest import approx
from sympy.physics.mechanics import dynamicsymbols

import mechsym as ms
from tests.newton.laws import GRAVITY, instant, words

BALL = {"ball": {"mass": "m"}}
IN_SPACE = {"ball": {"mass": "m", "charge": "q", "coordinates": ["x", "y", "z"]}}
PAIR = {"a": {"mass": "m", "charge": "q"}, "b": {"mass": "M", "charge": "Q"}}
PAIR_AT = {"x_a": 1, "y_a": 2, "x_b": 4, "y_b": 6, "m": 2, "M": 5}


def test_quadratic_drag_opposes_the_velocity_through_the_wind():
    forces = [GRAVITY, {"quadratic_drag": "c", "wind": ["w", 0]}]
    now = instant({"bodies": BALL, "forces": forces}, m=2, g=10, c=0.1, w=5, x_dot=2, y_dot=4)
    assert (now["x''"], now["y''"]) == approx((0.1 * 5 * 3 / 2, -10 - 0.1 * 5 * 4 / 2))


def test_in_a_coefficient_r_is_a_radius_while_v_between_bars_is_the_velocity():
    forces = [{"linear_drag": "6 pi eta r + c r^2 |v|"}]
    now = instant({"bodies": BALL, "forces": forces}, m=1, eta=2, r=3, c=0.5, x_dot=3, y_dot=4)
    assert now["x''"] == approx(-(36 * np.pi + 22.5) * 3)


@pytest.mark.parametrize(
    ("force", "values", "on_a"),
    [
        ({"gravitation": "G"}, {"G": 3}, 3 * 2 * 5 / 25),
        ({"gravitation": "G", "on": "a", "by": "b"}, {"G": 3}, 3 * 2 * 5 / 25),
        ({"coulomb": "k"}, {"k": 3, "q": 1, "Q": 7}, -21 / 25),
        ({"spring": "k", "length": "l", "on": "a", "to": "b"}, {"k": 3, "l": 1}, 12),
        (
            {"damper": "c", "on": "a", "to": "b"},
            {"c": 3, "x_a_dot": 0, "y_a_dot": 0, "x_b_dot": 5, "y_b_dot": 0},
            9,
        ),
        ({"force": "F unit(r_b - r)", "on": "a", "by": "b"}, {"F": 4}, 4),
    ],
)
def test_a_force_between_two_bodies_acts_along_their_line_and_gets_its_reaction(force, values, on_a):
    now = instant({"bodies": PAIR, "forces": [force]}, **PAIR_AT, **values)
    assert (2 * now["x_a''"], 2 * now["y_a''"]) == approx((0.6 * on_a, 0.8 * on_a))
    assert (5 * now["x_b''"], 5 * now["y_b''"]) == approx((-0.6 * on_a, -0.8 * on_a))


def test_each_pair_of_stars_is_counted_once_in_the_energy():
    bodies = {name: {"mass": "m"} for name in "abc"}
    places = {"x_a": 0, "y_a": 0, "x_b": 3, "y_b": 0, "x_c": 0, "y_c": 4}
    now = instant({"bodies": bodies, "forces": [{"gravitation": "G"}]}, G=1, m=2, **places)
    assert now["potential energy"] == approx(-4 * (1 / 3 + 1 / 4 + 1 / 5))
    assert (now["x_a''"], now["y_a''"]) == approx((2 / 9, 2 / 16))


@pytest.mark.parametrize("direction", [{}, {"along": -1}])
def test_a_hanging_spring_pulls_up_when_stretched(direction):
    bodies = {"bob": {"mass": "m", "coordinates": ["y"]}}
    forces = [GRAVITY, {"spring": "k", "length": "l", **direction}]
    assert instant({"bodies": bodies, "forces": forces}, m=2, g=10, k=30, l=1, y=-2)["y''"] == approx(5)


@pytest.mark.parametrize(
    "force",
    [
        {"magnetic": ["a", "b", "c"]},
        {"magnetic": "a e_x + b e_y + c e_z"},
        {"magnetic": "a e_yz + b e_zx + c wedge(e_x, e_y)"},
        {"force": "q cross(v, [a, b, c])"},
        {"force": "q dot(a e_yz - b e_xz + c e_xy, v)"},
    ],
)
def test_the_magnetic_force_is_the_same_from_a_vector_and_from_a_bivector(force):
    values = {"m": 2, "q": -3, "a": 1, "b": 2, "c": 5, "x_dot": 7, "y_dot": -1, "z_dot": 4}
    now = instant({"bodies": IN_SPACE, "forces": [force]}, **values)
    assert [now[f"{axis}''"] for axis in "xyz"] == approx(-1.5 * np.cross([7, -1, 4], [1, 2, 5]))
    assert now["cyclotron frequency"] == approx(1.5 * 30**0.5)


def test_gravity_across_a_magnetic_field_gives_a_drift_of_m_g_over_q_b():
    bodies = {"ion": {"mass": "m", "charge": "q"}}
    now = instant(
        {"bodies": bodies, "forces": [GRAVITY, {"magnetic": "B"}]}, m=2, g=10, q=4, B=5, x_dot=0, y_dot=0
    )
    assert (now["drift speed"], now["cyclotron radius"]) == approx((1, 0.1))


@pytest.mark.parametrize("force", [{"force": "-k unit(r)/|r|^2"}, {"potential": "-k/hypot(x, y)"}])
def test_a_conservative_formula_counts_in_the_energy(force):
    now = instant({"bodies": BALL, "forces": [force]}, m=1, k=50, x=3, y=4)
    assert (now["x''"], now["potential energy"]) == approx((-1.2, -10))


def test_a_force_acts_only_while_its_condition_holds():
    vocabulary = {"bodies": BALL, "forces": [{"thrust": "F", "heading": "beta", "while": "t < tau"}]}
    during, after = (instant(vocabulary, m=2, F=6, beta=0.3, tau=1, t=t) for t in (0.5, 1.5))
    assert (during["x''"], during["y''"], after["x''"]) == approx((3 * cos(0.3), 3 * sin(0.3), 0))


def test_a_rocket_divides_its_thrust_by_the_mass_it_has_now():
    bodies = {"rocket": {"mass": "m_0 - q t", "coordinates": ["y"]}}
    forces = [GRAVITY, {"thrust": "q u"}]
    now = instant({"bodies": bodies, "forces": forces}, m_0=10, q=2, u=90, g=10, t=2, y_dot=7)
    assert now["y''"] == approx(180 / 6 - 10)


def test_an_off_centre_force_pushes_the_centre_and_turns_the_body():
    bodies = {"box": {"mass": "m", "shape": "box", "size": ["a", "b"], "angle": "theta"}}
    vocabulary = {
        "bodies": bodies,
        "forces": [{"force": [0, "F"], "at": ["a/2", 0]}],
        "torques": [{"torque": "N e_xy"}],
    }
    now = instant(vocabulary, m=3, a=2, b=4, F=6, N=1, theta=0.5)
    assert (now["y''"], now["theta''"]) == approx((2, (6 * cos(0.5) + 1) / 5))


def test_eulers_equations_take_a_torque_along_the_bodys_axes():
    bodies = {"top": {"mass": "m", "inertia": ["A", "B", "C"], "quaternion": ["a", "b", "c", "d"]}}
    attitude = dict(zip("abcd", np.array([1, 2, 3, 4]) / hypot(1, 2, 3, 4), strict=True))
    spin = {"omega_1": 2, "omega_2": 3, "omega_3": 5}
    now = instant(
        {"bodies": bodies, "torques": [{"torque": "N e_3"}]}, m=1, A=1, B=2, C=4, N=7, **attitude, **spin
    )
    assert [now[f"omega_{n}'"] for n in (1, 2, 3)] == approx([(2 - 4) * 15, (4 - 1) * 10 / 2, (7 - 6) / 4])


def test_a_torsion_spring_turns_both_of_its_discs():
    disc = {"mass": "m", "shape": "disc", "size": "R", "on": {"hinge": [0, 0]}}
    bodies = {"a": disc | {"angle": "p"}, "b": disc | {"angle": "q"}}
    now = instant(
        {"bodies": bodies, "torques": [{"torsion": "k", "on": "a", "by": "b"}]}, m=2, R=2, k=8, p=1, q=0.25
    )
    assert (now["p''"], now["q''"], now["potential energy"]) == approx((-1.5, 1.5, 2.25))


def test_the_working_names_each_force_and_survives_pickling():
    system = ms.newton(bodies=PAIR, forces=[GRAVITY, {"spring": "k", "length": "l", "on": "a", "to": "b"}])
    told = words(pickle.loads(pickle.dumps(system)).derivation)
    for phrase in ("The weight", "Hooke's law", "Newton's third law", "Newton's second law along y"):
        assert phrase in told


def test_sympy_input_keeps_the_callers_symbols():
    m, k = sympy.symbols("m k", positive=True)
    x = dynamicsymbols("x")
    (law,) = ms.newton(bodies={"cart": {"mass": m, "coordinates": [x]}}, forces=[{"force": -k * x}]).equations
    assert law.lhs - law.rhs == m * x.diff(dynamicsymbols._t, 2) + k * x
