"""Answers have the shape that a book gives them."""

import pytest

import mechsym as ms

RUBBING = ms.equations("m x'' = -k x - f sign(x')")


@pytest.mark.parametrize(
    ("equation", "start", "find", "when", "book"),
    [
        ("y'' = -g - k y' |y'|", (0, "u"), "y'", "y = 0", "-u sqrt(g/(g + k u²))"),
        ("y'' = -G M/y^2", ("a", 0), "y'", "y = R", "-sqrt(2 G M (a - R)/(R a))"),
        ("y'' = -w^2 y", ("a", "u"), "y", "y' = 0", "a sqrt(1 + u²/(a² w²))"),
        ("y'' = 3 (1 - t)^2", (0, "-1/2"), "t", "y' = 0", "1 - 2^(2/3)/2"),
    ],
)
def test_values_at_a_moment(equation, start, find, when, book):
    system = ms.equations(equation).starting(dict(zip(("y", "y'"), start, strict=True)))
    assert book in str(system.ask(find, when=when))


def test_friction_holds_at_its_very_limit():
    assert "x = A  for k A ≤ f" in str(RUBBING.starting({"x": "A", "x'": 0}).solve()["x"])


def test_regimes_with_one_formula_are_one_case():
    assert len(ms.equations("m v v' = P - b v^2").starting(v="u").solve().cases) == 1
