"""What people type, and what it must mean."""

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, cos, pi, sin, sqrt

import mechsym as ms
from mechsym.notation import parse, printing
from mechsym.notation.symbols import symbol

m, g, k, l, L, v, x, t, theta = map(symbol, ["m", "g", "k", "l", "L", "v", "x", "t", "theta"])


@pytest.mark.parametrize(
    ("typed", "meaning"),
    [
        ("1/2 m v^2", m * v**2 / 2),
        ("½ m v²", m * v**2 / 2),
        ("g/l sin(theta)", g / l * sin(theta)),
        ("k(x - L)", k * (x - L)),
        ("m(g+v)", m * (g + v)),
        ("-x**2", -(x**2)),
        ("2^-x", 2**-x),
        ("2^3^2", 512),
        ("|v| v", abs(v) * v),
        ("|x - |v||", abs(x - abs(v))),
        ("sin^2(θ) − cos²(θ)", sin(theta) ** 2 - cos(theta) ** 2),
        ("2π √(l/g)", 2 * pi * sqrt(l / g)),
        ("cos(60°)", Rational(1, 2)),
        ("9.81", Rational(981, 100)),
        ("6.67e-11 x", Rational(667, 10**13) * x),
        ("θ̈ + ω₀² θ", symbol("theta''") + symbol("omega_0") ** 2 * theta),
        ("x''(t) + x(t)^2/x(t)", symbol("x''") + x),
        ("m [g + {v}]", m * (g + v)),
        ("theta1*omega0*mg*v0", sympy.prod(map(symbol, ["theta1", "omega0", "mg", "v0"]))),
    ],
)
def test_ordinary_notation(typed, meaning):
    assert parse.formula(typed) == meaning


@pytest.mark.parametrize("name", ["E", "I", "e", "N", "S", "Q", "O", "gamma", "beta", "zeta", "lambda", "re"])
def test_every_name_but_pi_is_a_parameter(name):
    run = ms.equations(f"x'' = {name}").given({name: 6}).starting({"x": 0, "x'": 0}).simulate(1)
    assert run.at(1)["x"] == pytest.approx(3)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("b/2m", r"/\(2 m\) or \(…/2\) m"),
        ("9,81", "9.81, 981"),
        ("sni(x)", r"sin\(x\), or the product"),
        ("cso(t)", r"cos\(t\), or the product"),
        ("mg + m g", "one name or the product m g"),
        ("mx'' + k x", "the product m x''"),
        ("x^2y", "two readings"),
        ("1 000", "Two numbers"),
        ("f(x)", "function of x"),
        ("x(0)", "starting"),
        ("dx/dt", "primes"),
        ("sin x", "is a function"),
        ("atan2(x)", "takes 2 arguments"),
        ("(x + 1", "never closed"),
        ("x + * y", r"Did not expect \* here.\n    x \+ \* y\n        \^"),
        ("x == 1", "not a comparison"),
        ("1/(x - x)", "divides by zero"),
        ("sqrt(-1)", "no finite real value"),
        ("print('ran')", "no meaning"),
        ("9**9**9", "limit"),
        ("(x^100)^100", "limit"),
        ("exp(exp(100))", "limit"),
        ("1e999999999", "limit"),
        pytest.param("(" * 10_000 + "x" + ")" * 10_000, "limit", id="brackets"),
        pytest.param("x^" * 10_000 + "x", "limit", id="tower"),
        pytest.param("x + " * 200_000 + "x", "limit", id="length"),
    ],
)
def test_what_is_refused_says_why(typed, said):
    with pytest.raises(ms.MechsymError, match=said):
        parse.formula(typed)


@pytest.mark.parametrize(
    ("typed", "text", "latex"),
    [
        ("h g m", "m g h", "m g h"),
        ("v_0^2 sin(2 alpha)/g", "v_0² sin(2α)/g", r"\frac{v_{0}^{2} \sin(2 \alpha)}{g}"),
        (
            "cos(theta1 - theta2) theta2''",
            "θ̈2 cos(θ1 - θ2)",
            r"\ddot{\theta}_{2} \cos(\theta_{1} - \theta_{2})",
        ),
        ("a t^2/2 + x_0 + v_0 t", "x_0 + v_0 t + a t²/2", r"x_{0} + v_{0} t + \frac{1}{2} a t^{2}"),
        ("sqrt(2 G M/r)", "sqrt(2 G M/r)", r"\sqrt{\frac{2 G M}{r}}"),
        ("e exp(a)", "e exp(a)", r"e \exp(a)"),
        ("vertical that", "that vertical", r"\mathrm{that} \mathrm{vertical}"),
    ],
)
def test_formulas_print_as_in_a_book(typed, text, latex):
    assert (printing.text(parse.formula(typed)), ms.latex(typed)) == (text, latex)


def test_a_name_that_spells_its_dot_is_typeset_with_it():
    assert ms.latex(sympy.Symbol("theta_dot")) == r"\dot{\theta}"


def test_a_callers_odd_symbol_name_stays_text_in_latex():
    assert ms.latex(sympy.Symbol("k%")) == r"\text{k\%}"


formulas = st.recursive(
    st.sampled_from(
        [m, g, theta, t, symbol("x'"), symbol("v_0"), pi, *map(Rational, ["2", "-3", "1/2", "9.81"])]
    ),
    lambda parts: st.one_of(
        st.builds(lambda a, b: a + b, parts, parts),
        st.builds(lambda a, b: a - b, parts, parts),
        st.builds(lambda a, b: a * b, parts, parts),
        st.builds(lambda a, b: a / (1 + b**2), parts, parts),
        st.builds(lambda a, b: a / sqrt(2 + 2 * b**2), parts, parts),
        st.builds(lambda f, a: f(a), st.sampled_from([sin, cos, abs, lambda a: sqrt(abs(a) / 2)]), parts),
    ),
    max_leaves=7,
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(formulas)
def test_printed_text_reads_back_to_the_same_value(formula):
    values = {name: Rational(7 + len(name.name), 5 + ord(name.name[0]) % 7) for name in formula.free_symbols}
    again = parse.formula(printing.text(formula))
    assert float(again.subs(values)) == pytest.approx(float(formula.subs(values)), rel=1e-6, abs=1e-9)


FRAGMENTS = [
    *"xyt12.+-*/^()[]|,'=<> ²θ°√_e",
    "sin",
    "max",
    "where",
    "pi",
    "and",
    "(t)",
    "**",
    "1e9",
    "log",
    "x''",
]


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join) | st.text(max_size=12))
def test_any_text_gives_a_system_or_a_refusal(typed):
    try:
        outcome = ms.equations(f"x'' = {typed}").equations
    except ms.MechsymError as refusal:
        outcome = str(refusal)
    assert outcome
