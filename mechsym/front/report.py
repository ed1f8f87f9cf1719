"""The verdict on a simulator's log."""

import json
import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from numbers import Real
from typing import Any

from mechsym.errors import MechsymError
from mechsym.front.trajectory import Trajectory
from mechsym.model.setup import Setup
from mechsym.notation.display import Displayed, Line, line
from mechsym.notation.printing import number_text
from mechsym.notation.symbols import TIME
from mechsym.numeric.options import duration
from mechsym.validate.accuracy import GOAL, step_for_goal
from mechsym.validate.finding import Finding, amount, percent, step_text
from mechsym.validate.judgement import INACCURATE, Judgement, judge
from mechsym.validate.reading.sources import is_scalar, read_table
from mechsym.validate.refinement import Refinement, logs_of_step, refinement, step_of
from mechsym.validate.replay.shadow import Fit
lazy from mechsym.plots.report import report_figure

_SEVERITY = ("fail", "inconclusive", "pass")


def validate(
    setup: Setup,
    source: Any,
    columns: Mapping[str, Any] | None = None,
    tolerance: float | None = None,
    *,
    dt: Any = None,
    until: Any = None,
) -> Report:
    """`source` is a log, a list of logs at different steps, or a function `step(t, state, dt)`."""
    if tolerance is not None and not (isinstance(tolerance, Real) and 0 < float(tolerance) < math.inf):
        raise MechsymError(
            f"tolerance is a fraction of the motion's size, such as 0.01 for 1%; not {tolerance!r}."
        )
    if callable(source) != (dt is not None) or callable(source) != (until is not None):
        raise MechsymError("A step function needs both dt= and until=, and a log needs neither.")
    if callable(source):
        source = logs_of_step(setup, source, duration(setup, dt, "dt"), duration(setup, until, "until"))
    sources = (
        source
        if isinstance(source, list | tuple) and source and all(map(_is_whole_log, source))
        else [source]
    )
    runs = tuple(Report(judge(setup, read_table(each), columns, tolerance)) for each in sources)
    if len(runs) == 1:
        return runs[0]
    return Report(
        min(runs, key=lambda run: (_SEVERITY.index(run.verdict), -step_of(run.judgement))).judgement, runs
    )


def _is_whole_log(item: Any) -> bool:
    """As opposed to one row of a log."""
    if isinstance(item, Mapping):
        return not any(map(is_scalar, item.values()))
    is_table = hasattr(item, "columns") or getattr(item, "ndim", 0) == 2
    return is_table or isinstance(item, str | os.PathLike | Trajectory)


@dataclass(frozen=True, eq=False, repr=False)
class Report(Displayed):
    """Only a pass is truthy. Of several logs it describes the worst, and `runs` has a report on each."""

    judgement: Judgement
    runs: tuple[Report, ...] = ()

    @property
    def verdict(self) -> str:
        """ "pass", "fail" or "inconclusive"."""
        return self.judgement.verdict

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    @property
    def methods(self) -> list[str]:
        """Every method that reproduces the log, the likeliest first."""
        return list(dict.fromkeys(fit.hypothesis.scheme.method.name for fit in self._matches))

    @property
    def dt(self) -> float | None:
        """The step of the likeliest method; None if none is known, or the step varies."""
        fit = next(iter(self._matches), None)
        return fit.step if fit and fit.log.interval and (fit.log.is_even or not fit.log.stretches) else None

    @property
    def error(self) -> float:
        """The largest distance of a position from the exact motion, as a fraction of the motion's size."""
        return self.judgement.accuracy.error

    @property
    def errors(self) -> dict[str, float]:
        return {name.name: error for name, error in self.judgement.accuracy.errors.items()}

    @property
    def reference(self) -> str:
        """ "closed form" or "tight integration"."""
        return self.judgement.accuracy.source

    @property
    def columns(self) -> dict[str, str]:
        """How each variable was read."""
        return dict(self.judgement.accuracy.record.accounts)

    @cached_property
    def suggested_dt(self) -> float | None:
        """About the largest step at which the same method is within 1%."""
        if not self._matches or self.judgement.outcome.findings or self.judgement.outcome.maker:
            return None
        return step_for_goal(
            self.judgement.accuracy, self._matches[0].hypothesis.scheme, self._matches[0].step
        )

    @cached_property
    def findings(self) -> list[Finding]:
        judgement = self.judgement
        findings = list(judgement.outcome.findings)
        if judgement.is_too_far or (self.verdict == "pass" and self.error > INACCURATE):
            limit = f", and the tolerance is {percent(judgement.tolerance)}" if judgement.tolerance else ""
            words = f"The log is {percent(self.error)} of the motion's size from the exact motion{limit}."
            findings.append(Finding("accuracy", f"{words} {self._advice}".rstrip()))
        return findings

    @cached_property
    def _refinement(self) -> Refinement | None:
        return refinement([run.judgement for run in self.runs])

    @property
    def order(self) -> float | None:
        """The power of the step that the error goes as, across several runs."""
        return self._refinement.order if self._refinement else None

    @property
    def extrapolated(self) -> dict[str, float]:
        """The last state that several runs share, with its time, extrapolated to a step of zero."""
        return {"t": self._refinement.time, **self._refinement.extrapolated} if self._refinement else {}

    @property
    def _matches(self) -> list[Fit]:
        return self.judgement.outcome.matches

    @property
    def _setup(self) -> Setup:
        return self.judgement.accuracy.setup

    @property
    def _is_in_one_piece(self) -> bool:
        """Whether the method alone decides the error. How a simulator treats contacts adds to it."""
        model = self._setup.model
        return not (model.walls or model.resets or model.frictions)

    @property
    def _advice(self) -> str:
        if self.suggested_dt is None:
            honest = self.error > GOAL and not self.judgement.outcome.findings
            return "Use a smaller step or tolerance, or a method of higher order." * honest
        size = step_text(self._setup, self.suggested_dt)
        return (
            f"A step of {size} would bring that to 1%."
            if self.error > GOAL
            else f"A step of up to about {size} would stay within 1%."
        )

    def _scheme_words(self, fit: Fit, with_step: bool = True) -> str:
        scheme, rows = fit.hypothesis.scheme, fit.hypothesis.count // fit.log.stride
        words = scheme.method.name + f" ({'; '.join(scheme.habits)})" * bool(scheme.habits)
        step = f"dt = {step_text(self._setup, fit.step)}" if self.dt else "steps of varying length"
        return words + f", {step}{f', {rows} steps to a row' * (rows > 1)}" * with_step

    @property
    def _maker(self) -> str:
        outcome = self.judgement.outcome
        return outcome.maker or (self._scheme_words(self._matches[0]) if self._matches else "")

    @property
    def summary(self) -> str:
        """The first line of the report."""
        outcome, accuracy = self.judgement.outcome, self.judgement.accuracy
        worst = amount(self._setup, accuracy.worst, accuracy.errors[accuracy.worst], 3)
        error = f"{accuracy.worst} is off by up to {worst}, {percent(self.error)} of the motion"
        if outcome.findings and not outcome.doubt:
            return f"fail: {outcome.findings[0].text} In all, {error}."
        if outcome.doubt and not self.judgement.is_too_far:
            return f"inconclusive: {outcome.doubt} So far, {error}."
        inaccurate = (self.judgement.is_too_far or self.error > INACCURATE) and not outcome.doubt
        must = ", as that method must be" * bool(
            self._matches and not outcome.maker and self._is_in_one_piece
        )
        parts = "; ".join(filter(None, [self._maker, error + must]))
        return f"{self.verdict}: {'right physics, but inaccurate: ' * inaccurate}{parts}."

    def lines(self) -> Iterator[Line]:
        outcome, accuracy = self.judgement.outcome, self.judgement.accuracy
        yield line(self.summary)
        perhaps = "perhaps " * (self.verdict == "inconclusive")
        details = [
            f"{perhaps}{each.kind}: {each.text}" for each in self.findings if each.text not in self.summary
        ]
        details += [*self._method_lines(), *self._refinement_lines()]
        if self._advice and not any(finding.kind == "accuracy" for finding in self.findings):
            details.append(self._advice)
        errors = ", ".join(
            f"{name} {amount(self._setup, name, error, 3)}"
            for name, error in list(accuracy.errors.items())[:12]
        )
        details.append(f"Largest distance from the {self.reference}: {errors}.")
        absent = ", ".join(name.name for name in self._setup.model.state if name.name not in self.columns)
        details.append(accuracy.record.account + f" Not in the log: {absent}." * bool(absent))
        yield from (line(words, indent=1) for words in (*details, *outcome.notes))

    def _method_lines(self) -> Iterator[str]:
        outcome = self.judgement.outcome
        seen: dict[tuple[str, float], Fit] = {}
        for fit in self._matches:
            seen.setdefault((fit.hypothesis.scheme.method.name, fit.step), fit)
        fits = list(seen.values())
        if fits and (outcome.findings or outcome.maker):
            lead = (
                "Apart from that, it is reproduced by"
                if outcome.findings
                else "The method cannot be told; one that reproduces it is"
            )
            yield f"{lead} {self._scheme_words(fits[0])}."
        if fits[1:]:
            ties = (self._scheme_words(fit, fit.step != fits[0].step) for fit in fits[1:])
            yield f"These fit as well: {'; '.join(ties)}."

    def _refinement_lines(self) -> Iterator[str]:
        yield from (f"Run {number}: {run.summary}" for number, run in enumerate(self.runs, 1))
        found = self._refinement
        if found is None:
            yield from ["The runs have the same step, so they show no order."] * bool(self.runs)
            return
        if found.order is None:
            yield "The errors are down at rounding, so they show no order."
        else:
            stuck = ": the error does not shrink with the step" * (found.order < 0.5)
            yield f"Observed order {found.order:.2f}{stuck}."
        values = (
            f"{name} = {number_text(x, 7)} (exact {number_text(found.exact[name], 7)})"
            for name, x in found.extrapolated.items()
        )
        yield f"Extrapolated to dt = 0, at t = {amount(self._setup, TIME, found.time)}: {', '.join(values)}."

    def as_dict(self) -> dict[str, Any]:
        names = (
            "verdict",
            "summary",
            "methods",
            "dt",
            "error",
            "errors",
            "reference",
            "suggested_dt",
            "columns",
        )
        data = {name: getattr(self, name) for name in names}
        data |= {"findings": list(map(asdict, self.findings)), "notes": self.judgement.outcome.notes}
        if self.runs:
            data |= {
                "order": self.order,
                "extrapolated": self.extrapolated,
                "runs": [run.as_dict() for run in self.runs],
            }
        return data

    def to_json(self) -> str:
        return json.dumps(self.as_dict(), indent=2)

    def plot(self, ax: Any = None) -> Any:
        """A figure of the log on the exact motion, its error and its energy. `ax` is three axes, or a figure."""
        return report_figure(self.judgement, self.summary, ax)
