"""A wrong formula is withheld, and nothing hangs."""

import operator
from dataclasses import replace

import pytest
import sympy

import mechsym as ms
from mechsym.notation.symbols import TIME
from mechsym.solve import engine, worker
from mechsym.solve.deadline import OutOfTime, within
from mechsym.solve.verify import checked


@pytest.mark.parametrize("given", [{}, {"k": 4}])
@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda formula: formula.xreplace({TIME: TIME * 1000001 / 1000000}), "does not satisfy"),
        (lambda formula: formula * 1001 / 1000, "disagrees with the stepper"),
    ],
)
def test_a_slightly_wrong_formula_is_withheld(given, spoil, fault):
    setup = ms.equations("x'' = -k x").given(given).starting({"x": 1, "x'": 0}).setup
    (motion,) = engine.unchecked(setup)
    wrong = replace(motion, state={name: spoil(formula) for name, formula in motion.state.items()})
    with pytest.raises(ms.NoClosedForm, match=fault):
        checked([wrong], setup)


def test_endless_algebra_is_interrupted():
    def endless():
        while True:
            pass

    with pytest.raises(OutOfTime):
        within(0.05, endless)
    assert within(5, operator.add, 1, 2) == 3


def test_an_interruption_among_nested_limits_leaves_nothing_locked():
    def endless():
        while True:
            within(60, abs, 1)

    for _ in range(5):
        with pytest.raises(OutOfTime):
            within(0, endless)
    assert within(5, operator.add, 1, 2) == 3


def test_the_worker_is_killed_inside_one_huge_number_and_then_serves_again():
    assert worker.attempt(pow, 9, 9**9, seconds=0.1) is None
    assert worker.attempt(sympy.integrate, TIME, TIME) == TIME**2 / 2


def test_a_twelve_link_pendulum_is_refused():
    links = range(12)
    kinetic = " + ".join(f"{12 - max(i, j)} q{i}' q{j}' cos(q{i} - q{j})/2" for i in links for j in links)
    system = ms.lagrange(T=kinetic, U=" + ".join(f"-{12 - i} cos(q{i})" for i in links).replace("+ -", "- "))
    with pytest.raises(ms.NoClosedForm):
        system.solve()
