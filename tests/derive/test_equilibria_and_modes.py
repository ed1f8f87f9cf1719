from math import cos, pi, prod, sin, sqrt

import pytest
import sympy

import mechsym as ms
from mechsym.notation.parse import formula
from tests.problems import PROBLEMS, system_of

PENDULUM = ms.lagrange(T="m l^2 theta'^2/2", U="-m g l cos(theta)")
HOOP = ms.lagrange(T="m R^2 (theta'^2 + w^2 sin(theta)^2)/2", U="-m g R cos(theta)")
BOB = ms.lagrange(T="m (x'^2 + y'^2)/2", U="m g y + k (sqrt(x^2 + y^2) - l)^2/2")


def frequencies(system, equilibrium=None):
    return [float(frequency) for frequency in system.modes(equilibrium).frequencies]


def chain(count):
    places = ["0", *(f"x_{i}" for i in range(count)), "0"]
    laws = (
        f"m {x}'' = k ({a} - 2 {x} + {b})" for a, x, b in zip(places, places[1:], places[2:], strict=False)
    )
    return ms.equations(*laws)


@pytest.mark.parametrize(
    "problem", [p for p in PROBLEMS if "equilibrium" in p], ids=lambda problem: problem["id"]
)
def test_reference_frequencies(problem):
    found = frequencies(system_of(problem), problem["equilibrium"])
    assert found == pytest.approx(problem["mode_frequencies"], rel=1e-12)


def test_a_pendulum_hangs_or_balances():
    found = [(equilibrium["theta"].expr, equilibrium.stability) for equilibrium in PENDULUM.equilibria()]
    assert found == [(0, "stable"), (sympy.pi, "unstable")]
    assert PENDULUM.modes().frequencies[0].expr == formula("sqrt(g/l)")
    upright = PENDULUM.given(m=1, g=9, l=4).modes({"theta": "180 deg"})
    assert not upright.frequencies
    assert [float(rate) for rate in upright.growth_rates] == pytest.approx([1.5, -1.5])


def test_the_spinning_hoop_bifurcates():
    slow, fast = (HOOP.given(m=1, R=1, g=4, w=w).equilibria() for w in (1, 4))
    assert [equilibrium.stable for equilibrium in slow] == [True, False]
    assert sorted(cos(float(e["theta"])) for e in fast if e.stable) == pytest.approx([0.25, 0.25])


def test_a_decimal_equilibrium_keeps_the_frequency_symbolic():
    spring = ms.lagrange(T="m y'^2/2", U="k (y - l)^2/2 - m g y").given(m=1, k=3, g=10, l=1)
    assert spring.modes({"y": 4.333333333333333}).frequencies[0].expr == formula("sqrt(k/m)")
    with pytest.raises(ms.MechsymError, match="not an equilibrium"):
        spring.modes({"y": 4})


def test_a_bob_on_a_spring_swings_and_bounces():
    assert frequencies(BOB.given(m=1, g=10, k=20, l=2)) == pytest.approx([2, sqrt(20)])


def test_a_rod_as_a_constraint_leaves_one_mode():
    rod = ms.lagrange(T="m (x'^2 + y'^2)/2", U="m g y", constraints=["x^2 + y^2 = l^2"])
    assert [frequency.expr for frequency in rod.modes({"x": 0, "y": "-l"}).frequencies] == [
        formula("sqrt(g/l)")
    ]


def test_a_disc_rolling_on_a_spring():
    disc = ms.lagrange(T="m x'^2/2 + m R^2 phi'^2/4", U="k x^2/2", constraints=["x = R phi"])
    assert frequencies(disc.given(m=2, R=0.1, k=3)) == pytest.approx([1])


def test_a_bead_resting_in_a_bowl():
    bowl = ms.lagrange(T="m (x'^2 + y'^2)/2", U="m g y").impact("y >= c x^2", restitution=0)
    assert frequencies(bowl.given(m=1, g=9, c=2)) == pytest.approx([6])


def test_a_linear_molecule_has_a_zero_mode_in_si_units():
    molecule = ms.lagrange(T="m (a'^2 + c'^2)/2 + M b'^2/2", U="k ((b - a - d)^2 + (c - b - d)^2)/2")
    m, big, k = 2.66e-26, 1.99e-26, 1600
    modes = molecule.given(m=m, M=big, k=k, d=1.16e-10).modes()
    assert list(map(float, modes.frequencies)) == pytest.approx([0, sqrt(k / m), sqrt(k / m + 2 * k / big)])
    assert modes.shapes[1] == pytest.approx({"a": 1, "b": 0, "c": -1}, abs=1e-9)


@pytest.mark.parametrize("count", [3, 5, 30])
def test_a_chain_of_equal_masses(count):
    expected = [4 * sin(n * pi / (2 * count + 2)) for n in range(1, count + 1)]
    assert frequencies(chain(count).given(m=1, k=4)) == pytest.approx(expected, rel=1e-11)


def test_modes_with_no_short_formula_need_values():
    with pytest.raises(ms.MechsymError, match="given values for k, m"):
        chain(12).modes()


def test_damping_lowers_the_frequency_until_it_stops_the_oscillation():
    spring = ms.equations("m x'' + b x' + k x = 0").given(m=1, k=25)
    light = spring.given(b=6).modes()
    assert (float(light.frequencies[0]), float(light.decay_rates[0])) == pytest.approx((4, 3))
    assert [float(rate) for rate in spring.given(b=26).modes().growth_rates] == pytest.approx([-1, -25])
    assert not spring.given(b=10).modes().frequencies


def test_a_charge_in_a_magnetic_field_drifts_freely_and_gyrates():
    charge = ms.equations("m x'' = q B y'", "m y'' = -q B x'").given(m=2, q=-3, B=4)
    assert frequencies(charge) == pytest.approx([0, 6])


def test_a_circular_orbit_wobbles_once_in_each_turn():
    orbit = ms.lagrange(T="(r'^2 + r^2 phi'^2)/2", U="-k/r").given(k=8)
    assert frequencies(orbit, {"r": 0.5, "phi'": 8}) == pytest.approx([0, 8])


def test_spin_about_the_middle_axis_is_unstable():
    top = ms.equations("a' = -b c", "2 b' = 2 c a", "3 c' = -a b")
    assert top.modes({"a": 0, "b": 1, "c": 0}).stability == "unstable"
    assert frequencies(top, {"a": 0, "b": 0, "c": 2}) == pytest.approx([0, 2])


def test_hamiltons_equations_have_the_same_modes():
    assert frequencies(BOB.given(m=1, g=10, k=20, l=2).hamiltonian()) == pytest.approx([2, sqrt(20)])


def test_drag_in_the_square_of_the_speed_does_not_touch_small_motions():
    drag = "c sqrt(x'^2 + y'^2)"
    assert frequencies(ms.equations(f"x'' = -x - {drag} x'", f"y'' = -4 y - {drag} y'").given(c=1)) == [1, 2]


def test_the_five_lagrange_points():
    (problem,) = (p for p in PROBLEMS if p["id"] == "trojan-three-body")
    found = system_of(problem).equilibria()
    assert sorted(equilibrium.stable for equilibrium in found) == [False] * 3 + [True] * 2
    assert not found.complete


def test_the_linearised_pendulum_is_a_system_of_its_own():
    small = PENDULUM.given(m=1, g=9, l=4).starting({"theta": 0.5, "theta'": 0}).linearised()
    assert small.equations[0].lhs == formula("m l^2 theta'' + m g l theta")
    assert small.simulate(1).at(1)["theta"] == pytest.approx(0.5 * cos(1.5))


@pytest.mark.parametrize(
    ("equation", "message"),
    [
        ("x'' = -x + cos(t)", "driven"),
        ("x'' = -x - sign(x')", "Dry friction"),
        ("x'' = -sign(x)", "no equilibrium|not linear|cannot be listed"),
        ("x'' = x - x^3", "Say which"),
        ("x'' = -g", "no equilibrium"),
    ],
)
def test_refusals(equation, message):
    with pytest.raises(ms.MechsymError, match=message):
        ms.equations(equation).modes()


def test_a_slow_mode_keeps_its_digits_beside_a_stiff_spring():
    stiff = ms.lagrange(T="(x'^2 + y'^2 + z'^2)/2", U="(k (x - y)^2 + (y - z)^2 + c x^2)/2").given(
        k=1e10, c=0.01
    )
    assert prod(frequencies(stiff)) == pytest.approx(sqrt(1e10 * 0.01), rel=1e-10)  # √det K


def test_an_equilibrium_with_no_formula_is_found_as_a_number():
    (found,) = ms.equations("x'' = cos(x) - x").equilibria()
    assert cos(float(found["x"])) == pytest.approx(float(found["x"]), rel=1e-14)


def test_shapes_without_values_are_formulas():
    molecule = ms.lagrange(T="(m a'^2 + M b'^2 + m c'^2)/2", U="k ((b - a)^2 + (c - b)^2)/2")
    m, heavy = molecule.symbols["m"], molecule.symbols["M"]
    # The centre of mass stays put.
    assert molecule.modes().shapes[2] == {"a": 1, "b": -2 * m / heavy, "c": 1}


def test_a_circular_orbit_of_a_hamiltonian_wobbles_at_the_orbital_rate():
    kepler = ms.hamilton("p^2/2 + L^2/(2 r^2) - 8/r", coords={"r": "p", "phi": "L"})
    assert float(kepler.modes({"r": 2, "L": 4}).frequencies[-1]) == pytest.approx(1)


def test_the_hoop_without_values_says_when_each_equilibrium_holds():
    hoop = ms.lagrange(T="R^2 (theta'^2 + w^2 sin(theta)^2)/2", U="-g R cos(theta)")
    assert "θ = 0: stable if g/R - w² > 0" in str(hoop.equilibria())
    assert "it exists if g/(R w²) ≤ 1" in str(hoop.equilibria())
    assert float(hoop.given(R=1, g=4, w=4).modes({"theta": "75.5 deg"}).frequencies[0]) == pytest.approx(
        15**0.5
    )


def test_modes_default_to_the_origin_where_equilibria_cannot_be_listed():
    pair = ms.lagrange(T="(a'^2 + b'^2)/2", U="-g (cos(a) + cos(b)) + k (sin(a) - sin(b))^2/2")
    assert [float(w.subs(g=1, k=4)) for w in pair.modes().frequencies[1:]] == pytest.approx([3])


def test_a_steady_motion_may_be_stated_in_new_letters():
    through_a_hole = ms.lagrange(T="m (r'^2 + r^2 phi'^2)/2 + M r'^2/2", U="M g r")
    wobble = through_a_hole.modes({"phi'": "w"}).frequencies[-1]
    assert float(wobble.subs(m=1, M=2, w=5)) == pytest.approx(5)  # ω² = 3 m w²/(m + M)


def test_a_pendulum_on_an_accelerating_pivot_hangs_aslant():
    kinetic = "((theta' cos(theta) + X'(t))^2 + (theta' sin(theta))^2)/2"
    driven = ms.lagrange(T=kinetic, U="-9 cos(theta)", coords=["theta"]).given(X="9 t^2/2")
    assert driven.starting({"theta": "-pi/4", "theta'": 0}).simulate(3).end["theta'"] == pytest.approx(
        0, abs=1e-12
    )
