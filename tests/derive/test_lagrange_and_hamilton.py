import pickle
import random

import pytest
import sympy
from sympy import cos, sin
from sympy.physics.mechanics import LagrangesMethod, dynamicsymbols

import mechsym as ms
from mechsym.derive.algebra import factored, tidy
from mechsym.notation.parse import formula
from mechsym.notation.renaming import Renaming
from mechsym.notation.symbols import symbol

DOUBLE_PENDULUM = {
    "T": "m_1 l_1^2 a'^2/2 + m_2 ((l_1 a' cos(a) + l_2 b' cos(b))^2 + (l_1 a' sin(a) + l_2 b' sin(b))^2)/2",
    "U": "-m_1 g l_1 cos(a) - m_2 g (l_1 cos(a) + l_2 cos(b))",
}


def rebuilt(expr):
    return expr.func(*map(rebuilt, expr.args)) if expr.args else expr


def test_double_pendulum_comes_out_as_in_a_book():
    first, second = (equation.lhs for equation in ms.lagrange(**DOUBLE_PENDULUM).equations)
    m1, m2, l1, l2, g, a, b = map(symbol, ["m_1", "m_2", "l_1", "l_2", "g", "a", "b"])
    va, vb, aa, ab = map(symbol, ["a'", "b'", "a''", "b''"])
    coupling = m2 * l1 * l2
    assert first == (
        (m1 + m2) * l1**2 * aa
        + coupling * ab * cos(a - b)
        + coupling * vb**2 * sin(a - b)
        + (m1 + m2) * g * l1 * sin(a)
    )
    assert second == m2 * l2**2 * ab + coupling * aa * cos(a - b) - coupling * va**2 * sin(
        a - b
    ) + m2 * g * l2 * sin(b)


@pytest.mark.parametrize(
    ("written", "short"),
    [
        ("m sin(a)^2 + m cos(a)^2", "m"),
        ("M + m - m cos(a)^2", "M + m sin(a)^2"),
        ("cos(a + b) cos(a) + sin(a + b) sin(a)", "cos(b)"),
        ("sin(b) cos(a) - cos(b) sin(a)", "sin(b - a)"),
        ("cos(a)^2 - sin(a)^2", "cos(2 a)"),
        ("sin(2 a) - 2 sin(a) cos(a)", "0"),
        ("4 cos(a)^3 - 3 cos(a)", "cos(3 a)"),
        ("(d + l sin(a))^2 + l^2 cos(a)^2 - d^2 - l^2", "2 d l sin(a)"),
        ("x^2/(x^2 + y^2)^(3/2) + y^2/(x^2 + y^2)^(3/2)", "1/sqrt(x^2 + y^2)"),
        ("k (sqrt(x^2 + y^2) - l)^2", "k (sqrt(x^2 + y^2) - l)^2"),
        ("(x' + y' + z' + u' + w')^90", "(x' + y' + z' + u' + w')^90"),
    ],
)
def test_textbook_form(written, short):
    assert tidy(formula(written)) == formula(short)


def random_formula(chance, names, depth):
    if depth == 0:
        return chance.choice([*names, *names, sympy.Rational(chance.randint(1, 5), chance.randint(1, 3))])
    first, second = (random_formula(chance, names, depth - 1) for _ in range(2))
    angle = chance.choice(names) + chance.choice([0, 0, 1, -1, 2]) * chance.choice(names)
    return chance.choice(
        [
            first + second,
            first - second,
            first * second,
            first * sin(angle) + second * cos(angle),
            first * sin(angle) ** 2,
            (first + cos(angle)) ** 2,
            first / sympy.sqrt(1 + second**2),
            first * sympy.exp(-angle),
        ]
    )


@pytest.mark.parametrize("seed", range(40))
def test_tidying_keeps_the_value_and_gives_the_tree_sympy_would(seed):
    chance, names = random.Random(seed), list(map(symbol, ["b", "a10", "a2", "a2'", "e"]))
    expr = random_formula(chance, names, 3)
    values = {name: sympy.Float(chance.uniform(-2, 2), 30) for name in names}
    for short in (tidy(expr), factored(expr)):
        assert short == rebuilt(short)
        assert float(short.xreplace(values)) == pytest.approx(
            float(expr.xreplace(values)), rel=1e-12, abs=1e-20
        )


def random_system(seed):
    """Particles placed by random formulas in two coordinates and the time, with a potential and a damper."""
    chance, t, k = random.Random(seed), dynamicsymbols._t, sympy.Symbol("k")
    coordinates = dynamicsymbols("q1 q2")
    places = [random_formula(chance, [*coordinates, k], 1) + q + sin(t) * (seed % 2) for q in coordinates]
    speeds = [q.diff(t) for q in coordinates]
    kinetic = sum(place.diff(t) ** 2 for place in places) / 2 + (speeds[0] ** 2 + k * speeds[1] ** 2) / 2
    potential = random_formula(chance, [*coordinates, k], 2)
    state = [chance.uniform(0.2, 1) for _ in range(4)]
    return coordinates, kinetic, potential, k * (speeds[0] - speeds[1]) ** 2 / 2, state


@pytest.mark.parametrize("seed", range(8))
def test_random_systems_agree_with_sympy_mechanics(seed):
    coordinates, kinetic, potential, damper, state = random_system(seed)
    t = dynamicsymbols._t
    ours = ms.lagrange(T=kinetic, U=potential, dissipation=damper, coords=coordinates).equations
    theirs = LagrangesMethod(kinetic - potential, coordinates).form_lagranges_equations()
    places = [*coordinates, *(q.diff(t) for q in coordinates), *(q.diff(t, 2) for q in coordinates)]
    values = {**dict(zip(places, [*state, 0.3, -0.8], strict=True)), t: 0.4, sympy.Symbol("k"): 1.3}
    for equation, residual, q in zip(ours, theirs, coordinates, strict=True):
        expected = (residual + damper.diff(q.diff(t))).xreplace(values)
        assert float((equation.lhs - equation.rhs).xreplace(values)) == pytest.approx(
            float(expected), rel=1e-10
        )


@pytest.mark.parametrize("seed", range(4))
def test_random_systems_move_alike_by_lagrange_and_by_hamilton(seed):
    coordinates, kinetic, potential, damper, state = random_system(seed)
    system = ms.lagrange(T=kinetic, U=potential, dissipation=damper, coords=coordinates).given(k=1.3)
    system = system.starting(dict(zip(["q1", "q2", "q1'", "q2'"], state, strict=True)))
    expected, found = (route.simulate(0.3).at(0.3) for route in (system, system.hamiltonian()))
    assert [found["q1"], found["q2"]] == pytest.approx([expected["q1"], expected["q2"]], rel=1e-9)


@pytest.mark.parametrize(
    ("energies", "hamiltonian"),
    [
        ({"T": "m (r'^2 + r^2 phi'^2)/2", "U": "-k/r"}, "p_r^2/(2 m) + p_phi^2/(2 m r^2) - k/r"),
        ({"L": "m (x'^2 + y'^2)/2 + q B x y'"}, "p_x^2/(2 m) + (p_y - q B x)^2/(2 m)"),
        ({"L": "-m c^2 sqrt(1 - x'^2/c^2) + F x"}, "sqrt(m^2 c^4 + c^2 p_x^2) - F x"),
    ],
)
def test_legendre_transform(energies, hamiltonian):
    assert ms.lagrange(**energies).hamiltonian().conserved()["energy"].expr == formula(hamiltonian)


def test_powers_and_sizes_are_differentiated_without_a_false_singularity():
    (equation,) = ms.lagrange(T="x'^2/2", U="k x^n/n", dissipation="c |x'|^3/3").equations
    assert equation.args == (formula("x'' + k x^(n - 1)"), formula("-c x' |x'|"))


def test_canonical_equations_of_the_oscillator():
    equations = ms.hamilton("p^2/(2 m) + k q^2/2", coords={"q": "p"}).equations
    assert [equation.args for equation in equations] == [
        (symbol("q'"), formula("p/m")),
        (symbol("p'"), formula("-k q")),
    ]


@pytest.mark.parametrize("constraint", ["x^2 + y^2 = l^2", "l - sqrt(x^2 + y^2)", "x x' + y y' = 0"])
def test_a_rod_pulls_up_with_the_weight_and_the_centripetal_force(constraint):
    rod = ms.lagrange(T="m (x'^2 + y'^2)/2", U="m g y", constraints=[constraint])
    values = {"m": 2, "g": 10, **({"l": 1} if "l" in constraint else {})}
    assert rod.given(values).starting({"x": 0, "y": -1, "x'": 3, "y'": 0}).simulate(0.1)["Q_y"][
        0
    ] == pytest.approx(38)


def test_a_rolling_disc_has_two_thirds_of_the_acceleration():
    disc = ms.lagrange(T="m s'^2/2 + m R^2 phi'^2/4", U="-m g s sin(alpha)", constraints=["s' = R phi'"])
    assert disc.check("s'' = 2 g sin(alpha)/3")
    assert disc.check("Q_s = -m g sin(alpha)/3")


def test_the_working_shows_each_derivative_and_survives_pickling():
    pendulum = pickle.loads(pickle.dumps(ms.lagrange(T="m l^2 theta'^2/2", U="-m g l cos(theta)")))
    shown = [equation.rhs for step in pendulum.derivation for equation in step.formulas]
    for expected in ("m l^2 theta'", "m l^2 theta''", "-m g l sin(theta)"):
        assert formula(expected) in shown


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ({"U": "k x^2"}, "either the energies"),
        ({"T": "m v^2/2"}, "no velocity"),
        ({"T": "m x''^2/2"}, "but not x''"),
        ({"T": "m x'^2/2", "U": "k y^2", "coords": ["x", "y"]}, "y has no inertia"),
        ({"T": "x'^2 + y'^2", "coords": ["x"]}, "y is not one of the coordinates"),
        ({"T": "theta'^2", "forces": {"thetta": "F"}}, "Did you mean theta"),
        ({"T": "x'^2", "constraints": ["y = 1"]}, "none of the coordinates"),
    ],
)
def test_ill_formed_energies_are_refused(statement, message):
    with pytest.raises(ms.MechsymError, match=message):
        ms.lagrange(**statement)


@pytest.mark.parametrize("seed", range(25))
def test_renaming_gives_the_tree_sympy_would(seed):
    chance, names = random.Random(seed), list(map(symbol, ["a", "b", "b'", "c", "d"]))
    z, y = dynamicsymbols("z y")
    theirs = [z, y, y.diff(), sympy.Symbol("C", positive=True), chance.choice([sympy.Symbol("A"), sympy.pi])]
    expr, replacements = random_formula(chance, names, 3), dict(zip(names, theirs, strict=True))
    assert Renaming(replacements)(expr) == expr.xreplace(replacements)
