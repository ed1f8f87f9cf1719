import re

import pytest
import sympy

import mechsym as ms
from mechsym.notation.parse import formula

UNIFORM = ms.equations("s'' = a").starting({"s": 0, "s'": "v_0"})
SPRING = ms.equations("m x'' = -k x").given(m=1, k=1).starting({"x": "A", "x'": 0})
SWING = ms.equations("theta'' = -g/l sin(theta)").starting({"theta": "theta_0", "theta'": 0})


@pytest.mark.parametrize(
    ("name", "claim", "reason", "right"),
    [
        (
            "drag",
            "s = s_0 + v_0 t/(1 + v_0 k t) - k v^2 t^2/2",
            "does not satisfy",
            "s_0 + ln(1 + k v_0 t)/k",
        ),
        ("surface-gravity", "g = G M/R", "dimensions", "G M/R^2"),
        ("projectile", "x'(0) = v_0 sin(alpha)", "Sine and cosine are swapped", "v_0 cos(alpha)"),
        ("pendulum", "theta'' = -(g/l) sin(theta)/m", "(?s)dimensions.*m cancels", "-g sin(theta)/l"),
        ("spring", "F_s = -k (l_0 - r)", "sign is wrong", "-k (r - l_0)"),
    ],
)
def test_wrong_formulas_that_are_really_taught(name, claim, reason, right):
    system = ms.load(name)
    verdict = system.check(claim)
    assert not verdict
    assert re.search(reason, str(verdict))
    assert sympy.expand(verdict.right[0].rhs - formula(right)) == 0
    assert system.check(f"{claim.split('=')[0]} = {right}")


@pytest.mark.parametrize(
    ("system", "claim"),
    [
        (UNIFORM, "s = v_0 t + a t^2/2"),
        (UNIFORM, "t (2 v_0 + a t)/2 = s"),
        (UNIFORM, "v^2 = v_0^2 + 2 a s"),
        (UNIFORM, "2 s = (v + v_0) t"),
        (SPRING, "x = A (1 - 2 sin(t sqrt(k/m)/2)^2)"),
        (SPRING, "m v^2 + k x^2 = k A^2"),
        (SPRING, "period = 2 pi sqrt(m/k)"),
        (SWING, "l theta'' + g sin(theta) = 0"),
        (SWING, "theta'^2 = 2 g (cos(theta) - cos(theta_0))/l"),
        (ms.equations("x'' = a(t)"), "x'' = a(t)"),
    ],
)
def test_true_in_any_form(system, claim):
    assert system.check(claim)


@pytest.mark.parametrize(
    ("system", "claim", "reason"),
    [
        (UNIFORM, "s = v_0 t", "does not satisfy"),
        (UNIFORM, "v^2 = v_0^2 + a s", "must be doubled"),
        (UNIFORM.given(a=0, v_0=3), "s = v_0 t", "given values"),
        (SPRING, "x = A cos(t)", "given values"),
        (SPRING, "x = A sin(sqrt(k/m) t)", "does not start rightly"),
        (SPRING, "x = A |cos(sqrt(k/m) t)|", "does not satisfy"),
        (SPRING, "x = A cos(1.000001 sqrt(k/m) t)", "does not satisfy"),
        (SWING, "theta = theta_0 cos(sqrt(g/l) t)", "does not satisfy"),
        (SWING, "period = 2 pi sqrt(l/g)", "not equal"),
        (SWING.starting({"theta": 0}), "theta'' = -g theta/l", "does not follow"),
        (
            UNIFORM.given(a=-10, v_0=5).impact("s >= 0", restitution=0.5),
            "s = v_0 t + a t^2/2",
            "holds at first",
        ),
    ],
)
def test_false_with_the_reason(system, claim, reason):
    verdict = system.check(claim)
    assert not verdict
    assert reason in str(verdict)


def test_the_given_values_choose_whether_the_block_slides():
    slope = ms.load("slope")
    assert slope.check("s'' = g (sin(alpha) - mu cos(alpha))")
    assert not slope.given(alpha="5 deg").check("s'' = g (sin(alpha) - mu cos(alpha))")


def test_a_claim_about_one_moment():
    shot = ms.load("projectile")
    assert shot.check("x = 2 v_0^2 sin(alpha) cos(alpha)/g", when="y = 0")
    assert not shot.check("x = v_0^2 sin(alpha)/g", when="y = 0")


@pytest.mark.parametrize("claim", ["s", "s > 0", "s = v = t", "nonsense = 3", "s = (", 3])
def test_what_is_no_claim_is_refused(claim):
    with pytest.raises(ms.MechsymError):
        UNIFORM.check(claim)
