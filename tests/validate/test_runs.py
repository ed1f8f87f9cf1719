"""Logs whose truth is known: from real engines, and from loops written apart from the product."""

import pytest

from tests.validate.generator import generate
from tests.validate.scoring import marks, reference_runs, report_on

SOFT_CONTACT = "run45.csv"
"""Its friction is right only on average, so no method reproduces it."""
HARD = {
    "a fault far smaller than the error of hidden steps": (1, 9109),
    "a wrong start before an adaptive solver's late first row": (53, 9106),
    "a wrong start before a late row with a rounded time": (17, 9105),
    "stale positions with hidden steps": (161, 9105),
    "an adaptive solver right to six digits": (142, 9101),
    "a step error that changes sign with the step": (56, 9106),
    "a carried acceleration with hidden steps": (98, 9105),
    "bounces with varying frame time": (50, 9108),
    "bounces with positions only and hidden steps": (134, 9108),
}


@pytest.mark.parametrize("run", list(reference_runs()), ids=lambda run: run.name)
def test_reference_run_gets_its_verdict_method_and_finding(run):
    report = report_on(run)
    found = marks(run, report)
    if run.name == SOFT_CONTACT:
        found = {count: right for count, right in found.items() if not count.startswith("method")}
    assert all(found.values()), f"{found}\n{report}"


@pytest.mark.parametrize(
    ("number", "seed"),
    [
        *((number, 0) for number in range(0, 200, 13)),
        *(pytest.param(*run, id=why) for why, run in HARD.items()),
    ],
)
def test_generated_run_gets_its_verdict_and_finding(number, seed):
    run = generate(number, seed)
    report = report_on(run)
    assert report.verdict == ("fail" if run.kinds else "pass"), f"{run.story}\n{report}"
    assert marks(run, report).get("first finding of the right kind", True), f"{run.story}\n{report}"
