"""Closed forms from the standard courses against SciPy's integration of forces written apart."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from tests.solve.course_problems import COURSE


@pytest.mark.parametrize("name", COURSE)
def test_closed_form_matches_independent_integration(name):
    problem = COURSE[name]
    solution = problem.system.given(problem.given).starting(problem.start).solve()
    start = [solution.at(0)[key] if isinstance(value, str) else value for key, value in problem.start.items()]
    times = np.linspace(0, problem.until, 6)
    expected = solve_ivp(
        lambda t, z: problem.rates(t, *z), times[[0, -1]], start, "DOP853", times, rtol=1e-13, atol=1e-13
    ).y
    found = solution.at(times)
    for key, row in zip(problem.start, expected, strict=True):
        assert found[key] == pytest.approx(row, abs=1e-9 * max(abs(row).max(), 1))
