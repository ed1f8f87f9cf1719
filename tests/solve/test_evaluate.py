"""Book-shaped formulas at their limits, against mpmath at 120 digits or a known value."""

import pickle

import mpmath
import numpy as np
import pytest
import sympy
from sympy import Rational, asin, cos, cosh, exp, log, sin, sqrt

import mechsym as ms
from mechsym.notation.special import (
    am,
    cn,
    dn,
    eccentric_anomaly,
    hyperbolic_anomaly,
    repulsive_anomaly,
    root_between,
    sn,
)
from mechsym.notation.symbols import TIME as t
from mechsym.notation.symbols import symbol
from mechsym.solve.evaluate import evaluator, value, vectorised

k = symbol("k")
SPECIAL = (sn, cn, dn, am, eccentric_anomaly, hyperbolic_anomaly, repulsive_anomaly)
TINY = Rational(1, 10**12)


def with_k(number):
    return ms.equations("x'' = -k x").setup.with_values({k: number})


def jacobi(kind, u, m):
    return mpmath.ellipfun(kind, u, m=m).real


def kepler(mean, e):
    return mpmath.findroot(
        lambda x: x - e * mpmath.sin(x) - mean, (mean - 1, mean + 1), solver="bisect", maxsteps=900
    )


LIMITS = {
    "weak drag": ((10 + 10 / k) * (1 - exp(-k * t)) / k - 10 * t / k, TINY, 1.5, None),
    "drag of 1e-60": ((10 + 10 / k) * (1 - exp(-k * t)) / k - 10 * t / k, TINY**5, 1.5, None),
    "near resonance": ((cos(t) - cos(k * t)) / (k**2 - 1), 1 + TINY / 1000, 20, None),
    "long fall": (log(cosh(k * t)), Rational(1), 1600, None),
    "start of a fall": (log(cosh(k * t)), Rational(1), 1e-9, None),
    "overdamped for long": (exp(-k * t) * cosh(t), Rational(101, 100), 2000, None),
    "last of the approach": (1 - sympy.tanh(k * t), Rational(1), 60, None),
    "a billion seconds": (sin(sqrt(k) * t + 1), Rational(2), 1e9, None),
    "Lambert's branch point": (sympy.LambertW(-exp(-1 - k * t), -1) + 1, TINY, 1, None),
    "many swings": (sn(t, k), Rational(1, 2), 1e9, lambda u, m: jacobi("sn", u, m)),
    "near the separatrix": (cn(t, k), 1 - TINY**2, 150, lambda u, m: jacobi("cn", u, m)),
    "over the top": (
        asin(sqrt(k) * sn(t, k)),
        1 - TINY**2,
        150,
        lambda u, m: mpmath.asin(mpmath.sqrt(m) * jacobi("sn", u, m)),
    ),
    "many orbits": (
        sin(eccentric_anomaly(t, k)),
        Rational(99, 100),
        1e8,
        lambda M, e: mpmath.sin(kepler(M, e)),
    ),
    "near a parabola": (eccentric_anomaly(t, k), 1 - TINY, 1e-17, kepler),
}


@pytest.mark.parametrize("name", LIMITS)
def test_twelve_digits_at_the_limits(name):
    formula, number, until, exact = LIMITS[name]
    times = np.linspace(0, until, 3001)
    [found] = evaluator([formula], (), with_k(number))(times)
    exact = exact or sympy.lambdify((t, k), formula, "mpmath")
    with mpmath.workdps(200 if name == "drag of 1e-60" else 120):
        for index in (1, 77, 1234, 3000):
            expected = exact(mpmath.mpf(times[index]), mpmath.mpf(number.p) / number.q)
            assert found[index] == pytest.approx(float(mpmath.re(expected)), rel=1e-12, abs=0)


def test_a_formula_that_is_not_real_is_refused_or_marked():
    with pytest.raises(ms.MechsymError, match="not a real number at t = 2"):
        evaluator([sqrt(k - t)], (), with_k(Rational(1)))([0, 2])
    [marked] = evaluator([sqrt(k - t)], (), with_k(Rational(1)), strict=False)([0, 1, 2])
    np.testing.assert_array_equal(marked, [1, 0, np.nan])


def test_a_missing_value_is_named():
    with pytest.raises(ms.MechsymError, match="value for g"):
        value(symbol("g") * k, (), with_k(Rational(1)))


def test_each_piece_runs_on_its_own_times():
    pieces = sympy.Piecewise((sqrt(k - t), t <= k), (1 / (t - k), True))
    [found] = evaluator([pieces], (), with_k(Rational(4)))([[0, 3], [4, 6]])
    np.testing.assert_array_equal(found, [[2, 1], [0, 0.5]])


def test_arrays_of_parameters():
    [found] = vectorised([(1 - exp(-k * t)) / k], (), [t, k])(2, np.array([1e-13, 1]))
    assert found == pytest.approx([2 - 2e-13, 1 - np.exp(-2)], rel=1e-14)


@pytest.mark.parametrize("m", [-2, 0.3, 0.999999, 1.5])
def test_jacobi_functions_for_any_parameter(m):
    for function in (sn, cn, dn):
        expected = float(jacobi(function.__name__, 7.3, m))
        assert float(function(Rational(73, 10), Rational(m))) == pytest.approx(expected, rel=1e-13)
        assert sympy.lambdify(t, function(t, Rational(m)))(np.array([7.3])) == pytest.approx(
            [expected], rel=1e-9
        )


@pytest.mark.parametrize("function", SPECIAL)
def test_derivatives_match_differences(function):
    at = {t: Rational(7, 3), k: Rational(3, 2) if function is hyperbolic_anomaly else Rational(2, 5)}
    formula = pickle.loads(pickle.dumps(function(t, k)))
    assert r"\operatorname" in sympy.latex(formula**2)
    for name in at:
        ahead, behind = (formula.subs({**at, name: at[name] + side * TINY}).evalf(40) for side in (1, -1))
        assert float(formula.diff(name).subs(at)) == pytest.approx(
            float((ahead - behind) / (2 * TINY)), rel=1e-13
        )


def test_a_root_and_its_slope():
    root, dottie = root_between(cos(t) - k * t, t, 0, 1), 0.7390851332151607
    assert value(root, (), with_k(Rational(1))) == dottie
    assert value(root.diff(k), (), with_k(Rational(1))) == pytest.approx(-dottie / (1 + np.sin(dottie)))
