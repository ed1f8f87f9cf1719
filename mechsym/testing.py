"""Assertions for a simulator's own pytest suite."""

from collections.abc import Mapping
from typing import Any

from mechsym.errors import MechsymError
lazy from mechsym.front.report import Report
lazy from mechsym.front.system import System
lazy from mechsym.numeric.methods import method_named

__all__ = ["assert_follows"]


def assert_follows(
    system: System,
    source: Any,
    *,
    tolerance: float,
    columns: Mapping[str, Any] | None = None,
    method: str | None = None,
    order: float | None = None,
    **options: Any,
) -> Report:
    """Fails, with the whole report, unless the log follows the system's physics to within `tolerance`.

    The tolerance is required, because right physics can still be far from the exact motion. `method` must be
    among those that reproduce the log. `order` is the least that several logs, or a step function, must show.
    Other options are those of `System.validate`.
    """
    __tracebackhide__ = True
    if tolerance is None:
        raise MechsymError("An assertion needs a tolerance, such as 0.01 for 1% of the motion's size.")
    expected = method and method_named(method).name
    report = system.validate(source, columns, tolerance, **options)
    if not report:
        raise AssertionError(str(report))
    if expected and expected not in report.methods:
        raise AssertionError(f"The log was not made by {expected}.\n{report}")
    if order is not None and not report.runs:
        raise MechsymError("An order shows only in several logs at different steps, or in a step function.")
    if order is not None and (
        report.order < order - 0.3 if report.order is not None else report.error > 1e-9
    ):
        raise AssertionError(f"The error does not fall as the step to the power {order:g}.\n{report}")
    return report
