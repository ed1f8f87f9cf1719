"""Logs whose truth is known: from real engines, and from loops written apart from the product."""

import pytest

from tests.validate.generator import generate
from tests.validate.scoring import marks, reference_runs, report_on

SOFT_CONTACT = "run45.csv"
"""Its friction is right only on average, so no method reproduces it."""


@pytest.mark.parametrize("run", list(reference_runs()), ids=lambda run: run.name)
def test_reference_run_gets_its_verdict_method_and_finding(run):
    report = report_on(run)
    found = marks(run, report)
    if run.name == SOFT_CONTACT:
        found = {count: right for count, right in found.items() if not count.startswith("method")}
    assert all(found.values()), f"{found}\n{report}"


@pytest.mark.parametrize("number", range(0, 200, 13))
def test_generated_run_gets_its_verdict_and_finding(number):
    run = generate(number)
    report = report_on(run)
    assert report.verdict == ("fail" if run.kinds else "pass"), f"{run.story}\n{report}"
    assert marks(run, report).get("first finding of the right kind", True), f"{run.story}\n{report}"
