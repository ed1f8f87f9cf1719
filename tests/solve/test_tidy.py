"""The simplifier shortens, and never changes a value."""

import random

import pytest
import sympy
from sympy import cos, sin, sqrt, tan

from mechsym.solve.tidy import factored, shorten

a, b, c = sympy.symbols("a b c", real=True)


@pytest.mark.parametrize(
    ("long", "short"),
    [
        (2 * c * sin(a) * cos(a), c * sin(2 * a)),
        (c * sin(a) ** 2 + c * cos(a) ** 2, c),
        ((a**2 - b**2) / (a - b), a + b),
        ((1 + tan(a) * tan(b)) * cos(a) * cos(b), cos(a - b)),
    ],
)
def test_known_identities(long, short):
    assert shorten(long) == short


def random_formula(chance, depth):
    if depth == 0:
        return chance.choice(
            [a, b, c, sin(a), cos(a), tan(b), sqrt(c), sympy.Rational(chance.randint(1, 5), 2)]
        )
    left, right = random_formula(chance, depth - 1), random_formula(chance, depth - 1)
    return chance.choice(
        [left + right, left - right, left * right, left / (right**2 + 1), left**2 - right**2]
    )


@pytest.mark.parametrize("simplify", [shorten, factored])
def test_values_are_kept(simplify):
    chance, point = random.Random(1), {a: 0.37, b: -1.21, c: 2.3}
    for _ in range(20):
        formula = random_formula(chance, chance.choice([2, 3]))
        assert float(simplify(formula).xreplace(point)) == pytest.approx(
            float(formula.xreplace(point)), abs=1e-9
        )
