import numpy as np
import pytest
import sympy

import mechsym as ms
from mechsym.notation.parse import formula
from tests.problems import PROBLEMS, system_of

EULER = ["I_1 a' = (I_2 - I_3) b c", "I_2 b' = (I_3 - I_1) c a", "I_3 c' = (I_1 - I_2) a b"]


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem["id"])
def test_reference_systems_keep_what_is_said_to_be_conserved(problem):
    system = system_of(problem)
    found = system.conserved()
    assert set(problem.get("conserved", ())) <= set(found)
    assert not {"energy", "jacobi"} <= set(found)
    for answer in found.values():
        for sample in problem["samples"]:
            values = {system.symbols[name]: value for name, value in (problem["params"] | sample).items()}
            assert float(answer.expr.xreplace(values)) == pytest.approx(float(answer), rel=1e-9, abs=1e-9)


@pytest.mark.parametrize(
    ("equations", "expected"),
    [
        (["m x'' = -k x - b x'"], {}),
        (["x'' = -k x'^2"], {}),
        (["m x'' = F cos(w t) - k x"], {}),
        (["-k x = m x''"], {"energy": "m x'^2/2 + k x^2/2"}),
        (["m x'' = 0"], {"energy": "m x'^2/2", "p_x": "m x'"}),
        (["x'' = 2 D a (exp(-2 a x) - exp(-a x))"], {"energy": "x'^2/2 + D exp(-2 a x) - 2 D exp(-a x)"}),
        (["x'' = -k x^n"], {"energy": "x'^2/2 + k x^(n + 1)/(n + 1)"}),
        (["x'' = -k/x"], {"energy": "x'^2/2 + k ln(x^2)/2"}),
        (
            ["m_1 x_1'' = b (x_2' - x_1')", "m_2 x_2'' = b (x_1' - x_2')"],
            {"p_x": "m_1 x_1' + m_2 x_2'"},
        ),
        (
            ["x_1'' = k (x_2 - x_1)/m_1", "x_2'' = k (x_1 - x_2)/m_2"],
            {"energy": "m_1 x_1'^2/2 + m_2 x_2'^2/2 + k (x_1 - x_2)^2/2", "p_x": "m_1 x_1' + m_2 x_2'"},
        ),
        (
            ["r'' - r phi'^2 = -k/r^2", "r phi'' + 2 r' phi' = 0"],
            {"energy": "r'^2/2 + r^2 phi'^2/2 - k/r", "p_phi": "r^2 phi'"},
        ),
        (
            ["a'' = sin(a) cos(a) b'^2 - w^2 sin(a)", "b'' = -2 a' b' cos(a)/sin(a)"],
            {"energy": "a'^2/2 + sin(a)^2 b'^2/2 - w^2 cos(a)", "p_b": "sin(a)^2 b'"},
        ),
        (
            ["m x'' = -k (1 - l/sqrt(x^2 + y^2)) x", "m y'' = -k (1 - l/sqrt(x^2 + y^2)) y"],
            {"energy": "m (x'^2 + y'^2)/2 + k (x^2 + y^2)/2 - k l sqrt(x^2 + y^2)", "L_z": "m (x y' - y x')"},
        ),
        (EULER, {"energy": "(I_1 a^2 + I_2 b^2 + I_3 c^2)/2", "L^2": "I_1^2 a^2 + I_2^2 b^2 + I_3^2 c^2"}),
        (["x' = v", "v' = -w^2 x"], {"energy": "v^2/2 + w^2 x^2/2"}),
    ],
)
def test_typed_equations(equations, expected):
    found = ms.equations(*equations).conserved()
    assert set(found) == set(expected)
    for key, value in expected.items():
        assert sympy.expand(found[key].expr - formula(value)) == 0


def test_a_force_with_no_elementary_potential_still_has_an_energy():
    system = ms.equations("x'' = -sin(x^3)").starting({"x": 1, "x'": 0})
    places = np.linspace(0, 1, 20001)
    assert float(system.conserved()["energy"]) == pytest.approx(np.trapezoid(np.sin(places**3), places))


def test_two_stars_keep_all_seven():
    distance = "sqrt((x_1 - x_2)^2 + (y_1 - y_2)^2 + (z_1 - z_2)^2)"
    kinetic = " + ".join(f"m_{i} (x_{i}'^2 + y_{i}'^2 + z_{i}'^2)/2" for i in (1, 2))
    found = ms.lagrange(T=kinetic, U=f"-G m_1 m_2/{distance}").conserved()
    assert set(found) == {"energy", "p_x", "p_y", "p_z", "L_x", "L_y", "L_z"}


def test_values_can_add_a_symmetry_but_faint_damping_is_still_damping():
    spring = ms.lagrange(T="m x'^2/2", U="k x^2/2", dissipation="b x'^2/2")
    assert "energy" in spring.given(b=0).conserved()
    assert "energy" not in spring.given(b=1e-30).conserved()
    assert "c" in ms.equations(*EULER).given(I_1=2, I_2=2, I_3=3).conserved()


def test_a_floor_spares_momentum_along_it_and_energy_only_if_elastic():
    ball = ms.lagrange(T="m (x'^2 + y'^2)/2", U="m g y")
    assert set(ball.impact("y >= 0", restitution=1).conserved()) == {"energy", "p_x"}
    assert set(ball.impact("y >= 0", restitution=0.8).conserved()) == {"energy between impacts", "p_x"}


def test_a_moving_constraint_does_work():
    assert "energy" not in ms.lagrange(T="x'^2 + y'^2", U="y", constraints=["y = x tan(w t)"]).conserved()
