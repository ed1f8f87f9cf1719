"""One log judged: read, replayed, diagnosed and measured against the exact motion."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from mechsym.errors import MechsymError
from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME
from mechsym.numeric.simulate import run
from mechsym.validate.accuracy import Accuracy, compare, from_closed_form
from mechsym.validate.finding import Finding, amount
from mechsym.validate.inquiry import Inquiry
from mechsym.validate.outcome import Outcome
from mechsym.validate.reading.record import Record, read_record
from mechsym.validate.reading.table import Table
from mechsym.validate.replay import trust
from mechsym.validate.replay.contacts import flights
from mechsym.validate.replay.log import Log
from mechsym.validate.replay.physics import Array, Physics, sliding
from mechsym.validate.replay.start import Start, begins_with, stated_start

INACCURATE = 0.05
_BLOWN_UP = 1000
"""Times the size of the exact motion."""


@dataclass(frozen=True, eq=False)
class Judgement:
    outcome: Outcome
    accuracy: Accuracy
    tolerance: float | None

    @property
    def is_too_far(self) -> bool:
        return self.tolerance is not None and self.accuracy.error > self.tolerance

    @cached_property
    def verdict(self) -> str:
        if self.is_too_far or (self.outcome.findings and not self.outcome.doubt):
            return "fail"
        return "inconclusive" if self.outcome.doubt else "pass"


def judge(
    setup: Setup, table: Table, columns: Mapping[Any, Any] | None, tolerance: float | None
) -> Judgement:
    if setup.model.parameters:
        setup.require("Validating", *setup.model.parameters)
    record = read_record(table, setup, columns)
    with np.errstate(all="ignore"):
        found = _judged(setup, record, tolerance)
        if record.rescaled and not setup.dimensions and found.verdict != "pass":
            # Bare values may be in any consistent units, the file's own among them.
            other = _judged(setup, read_record(table, setup, columns, to_si=False), tolerance)
            return other if other.accuracy.error < found.accuracy.error else found
    return found


def _judged(setup: Setup, record: Record, tolerance: float | None) -> Judgement:
    stated, smooth = stated_start(setup), sliding(setup.model)
    physics = Physics(smooth, smooth, setup.floats)
    if len(record.t) < 3 or record.t[0] == record.t[-1]:
        return Judgement(*_too_short(setup, record, stated), tolerance)
    log = trust.as_written(record, physics, stated, len(record.t))
    record, log, notes = _on_the_stated_clock(setup, record, log, stated)
    is_stated = not np.isnan(stated).any() and record.t[0] >= 0
    partly = np.where(np.isnan(stated) | (record.t[0] != 0), log.y[:, 0], stated)
    accuracy = compare(setup, record, *((0.0, stated) if is_stated else (record.t[0], partly)))
    rows, blow_up = _blow_up(setup, accuracy)
    if rows < len(record.t):
        log = trust.as_written(record, physics, stated, rows)
    start = _start(setup, log, stated, accuracy if is_stated else None)
    outcome = Inquiry(setup, flights(setup, log), start, accuracy).run()
    outcome.notes[:0] = [*record.notes, *notes]
    if blow_up and not outcome.faulty:
        outcome.findings = []
    outcome.add_evidence([blow_up])
    if not is_stated:
        outcome.notes.append(_start_note(setup, stated, record.t[0]))
        if outcome.first_state is not None and not log.is_precise:
            accuracy = compare(
                setup,
                record,
                record.t[0],
                np.where(np.isnan(start.arrival), outcome.first_state, start.arrival),
            )
    if accuracy.ending:
        outcome.notes.append(
            f"Compared only up to t = {amount(setup, TIME, accuracy.t[-1])}. {accuracy.ending}"
        )
    return Judgement(outcome, from_closed_form(accuracy, is_stated), tolerance)


def _too_short(setup: Setup, record: Record, stated: Array) -> tuple[Outcome, Accuracy]:
    if record.breakdown is None:
        raise MechsymError(
            f"This log has {len(record.t)} usable rows, and the physics needs at least 3 to be tested."
        )
    first = np.array([record.values[name][0] if name in record.values else 0.0 for name in setup.model.state])
    origin = (0.0, stated) if record.t[0] >= 0 and not np.isnan(stated).any() else (record.t[0], first)
    return Outcome([_breakdown(setup, record)], notes=list(record.notes)), compare(setup, record, *origin)


def _on_the_stated_clock(
    setup: Setup, record: Record, log: Log, stated: Array
) -> tuple[Record, Log, list[str]]:
    """A log that opens with the stated start, but long after t = 0, has a clock that was already running."""
    lead, known = record.t[0], log.observed & ~np.isnan(stated)
    timeless = not sympy.Tuple(*setup.model.equations).has(TIME)
    if not (
        timeless and known.any() and abs(lead) > 1.5 * log.span / log.stride and begins_with(log, stated)
    ):
        return record, log, []
    note = f"The first row holds the stated start, so its time, {amount(setup, TIME, lead, 10)}, is taken as t = 0."
    breakdown = record.breakdown and (record.breakdown[0] - lead, record.breakdown[1])
    rounding = np.maximum(record.time_rounding, np.spacing(record.t))
    return (
        replace(record, t=record.t - lead, breakdown=breakdown, time_rounding=rounding),
        replace(log, t=log.t - lead),
        [note],
    )


def _start(setup: Setup, log: Log, stated: Array, accuracy: Accuracy | None) -> Start:
    if log.t[0] == 0 or accuracy is None:
        return Start(setup, log, stated, stated if log.t[0] == 0 else np.full(len(stated), np.nan), True)
    is_clear = setup.model.is_smooth or len(run(setup, log.t[0]).pieces) == 1
    return Start(setup, log, stated, accuracy.exact[:, 0], is_clear)


def _start_note(setup: Setup, stated: Array, lead: float) -> str:
    if lead == 0:
        open_ones = (
            name.name for name, value in zip(setup.model.state, stated, strict=True) if np.isnan(value)
        )
        return f"The start values of {', '.join(open_ones)} were taken from the log."
    unused = (
        ""
        if np.isnan(stated).all()
        else " The stated start is not checked: that needs all of it, and no row before t = 0."
    )
    return f"The exact motion starts from the log's first row.{unused}"


def _blow_up(setup: Setup, accuracy: Accuracy) -> tuple[int, Finding | None]:
    """How many rows come before the log leaves all proportion, and the finding if it does."""
    record, rows = accuracy.record, int(accuracy.rows[-1]) + 1
    distances = (
        np.max([np.abs(accuracy.deviations[name]) for name in accuracy.judged], axis=0) / accuracy.size
    )
    # In a finite time a speed can grow without bound while the position hardly does.
    speeds = [accuracy.deviations[name] for name in setup.model.speeds if name in accuracy.deviations]
    top = np.abs(accuracy.exact[len(setup.model.positions) :]).max()
    if speeds and top and distances.max() > 1:
        distances = np.where(
            distances > 1, np.maximum(distances, np.abs(speeds).max(axis=0) / top), distances
        )
    if distances.max() <= _BLOWN_UP * max(1, distances[0]):
        return rows, _breakdown(setup, record) if record.breakdown and not accuracy.ending else None
    beyond = int(np.argmax(distances > _BLOWN_UP))
    began, reached = (amount(setup, TIME, accuracy.t[row]) for row in (np.argmax(distances > 1), beyond))
    words = (
        f"The log blows up: it leaves the motion at t = {began}, and is {_BLOWN_UP} times its size away by "
        f"t = {reached}. Is the step beyond the method's stability limit?"
    )
    return min(rows, max(int(accuracy.rows[np.argmax(distances > 10)]), 12)), Finding("blow-up", words)


def _breakdown(setup: Setup, record: Record) -> Finding:
    time, line = record.breakdown or (0.0, 0)
    at_rest = all(record.values[speed][-1] == 0 for speed in setup.model.speeds if speed in record.values)
    cause = (
        "is a velocity divided by the speed, which is zero there"
        if at_rest
        else "is there a division by zero, or a root of a negative number"
    )
    return Finding(
        "blow-up",
        f"The log is NaN or infinite from t = {amount(setup, TIME, time)} (line {line}) on: {cause}?",
    )
