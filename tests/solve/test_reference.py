"""The 45 reference systems: as given, and disguised by other names, another arrangement and another start."""

import random
import re

import numpy as np
import pytest

import mechsym as ms
from tests.problems import PROBLEMS, system_of

SOLVABLE = [problem for problem in PROBLEMS if problem["closed_form"]]
OTHERS = [problem for problem in PROBLEMS if not problem["closed_form"]]
AWKWARD_NAMES = [
    "E",
    "I",
    "gamma",
    "lambda",
    "N",
    "S",
    "omega",
    "tau",
    "A",
    "v_t",
    "delta",
    "u",
    "T",
    "e",
    "phi",
]
NAME = re.compile(r"[A-Za-z_]\w*")


def each(problems):
    return pytest.mark.parametrize("problem", problems, ids=lambda problem: problem["id"])


def assert_matches(solution, problem):
    size = {name: max(abs(row[name]) for row in problem["samples"]) for name in problem["initial"]}
    for row in problem["samples"]:
        found = solution.at(row["t"])
        for name in size:
            assert found[name] == pytest.approx(row[name], abs=1e-9 * size[name])
    for event in problem.get("events", ()):
        moment = solution.when(event["when"])
        assert float(moment["t"]) == pytest.approx(event["t"], rel=1e-9)
        for name, value in event["values"].items():
            assert float(moment[name]) == pytest.approx(value, abs=1e-9 * max(size[name], abs(value)))
    if "period" in problem:
        assert float(solution.period) == pytest.approx(problem["period"], rel=1e-9)


def disguised(problem):
    """Names that SymPy or our constants would claim; each equation scaled, turned round and reordered."""
    names = [*problem["coords"], *problem["params"]]
    new = dict(zip(names, random.Random(problem["id"]).sample(AWKWARD_NAMES, len(names)), strict=True))

    def renamed(item):
        if isinstance(item, str):
            return NAME.sub(lambda match: new.get(match[0], match[0]), item)
        if isinstance(item, dict):
            return {renamed(key): renamed(value) for key, value in item.items()}
        return list(map(renamed, item)) if isinstance(item, list) else item

    changed = {key: renamed(value) for key, value in problem.items()}
    if "equations" in changed:
        sides = [equation.split("=") for equation in reversed(changed["equations"])]
        changed["equations"] = [f"0 = 3*({right}) - 3*({left})" for left, right in sides]
    else:
        changed["U"] = f"7 + ({changed['U']})"
    return changed


@each(SOLVABLE)
def test_as_given_and_from_another_start(problem):
    system = system_of(problem)
    assert_matches(system.solve(), problem)
    # Every variable now begins away from zero; the speeds leave the old path unless a constraint ties them.
    first, second = problem["samples"][:2]
    stretch = 1 if "constraints" in problem else 0.9
    start = {name: first[name] * (stretch if name.endswith("'") else 1) for name in problem["initial"]}
    times = np.linspace(0, second["t"] - first["t"], 4)
    found = system.starting(start).solve().at(times)
    expected = system.starting(start).simulate(times[-1], tol=1e-13).at(times)
    for name in start:
        assert found[name] == pytest.approx(expected[name], abs=1e-9 * abs(expected[name]).max())


@each(SOLVABLE)
def test_other_names_and_another_arrangement(problem):
    problem = disguised(problem)
    assert_matches(system_of(problem).solve(), problem)


@each(OTHERS)
def test_the_rest_are_right_or_refused(problem):
    try:
        solution = system_of(problem).solve()
    except ms.NoClosedForm as refusal:
        assert "simulate" in refusal.reason
    else:
        assert_matches(solution, problem)
