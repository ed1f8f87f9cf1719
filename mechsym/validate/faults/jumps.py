"""Isolated rows at which a log does something that the stated physics has no event for."""

import numpy as np

from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME
from mechsym.numeric.methods import METHODS
from mechsym.validate.faults.residue import row_by_row
from mechsym.validate.finding import Finding, amount
from mechsym.validate.reading.record import Record
from mechsym.validate.replay.contacts import Flights, stretches
from mechsym.validate.replay.log import UNIFORM, Log
from mechsym.validate.replay.physics import Array
from mechsym.validate.replay.schemes import plain
from mechsym.validate.replay.shadow import Fit, Hypothesis

_LONGEST = 4


def jumps(setup: Setup, log: Log, hypothesis: Hypothesis, exact: Hypothesis) -> tuple[Array, Finding | None]:
    """The links that jumps spoil, and what the first jump is. What the exact flow does too is no jump."""
    flagged, findings = np.zeros(len(log.t), dtype=bool), []
    if log.stride > 1:
        # A thinned log's steps are too small for their error to look like a jump, and too many to replay.
        hypothesis = Hypothesis(hypothesis.physics, plain(METHODS["rk4"]), 1)
    for piece in log.pieces():
        fit = row_by_row(piece, hypothesis)
        marks = _outliers(fit)
        if marks.any():
            marks[piece.links] &= ~(_sizes(row_by_row(piece, exact)) < _sizes(fit) / 3)
        if marks.any():
            flagged[log.rows_of(piece)][:-1] |= marks
            findings.append(_jump_finding(setup, fit, marks))
    links = np.flatnonzero(flagged)
    spoilt = (
        links if log.observed.all() else np.clip([links - 1, links, links + 1], 0, len(log.t) - 2).ravel()
    )
    return spoilt, next(filter(None, findings), None)


def _sizes(fit: Fit) -> Array:
    """How far each link misses, as a fraction of a usual link's whole change."""
    return (np.abs(fit.defects) / (fit.log.usual_rate[:, None] * fit.log.span)).max(axis=0)


def _outliers(fit: Fit) -> Array:
    """For each link: whether it misses by much, and by far more than most do. A long run of them is a force."""
    log = fit.log
    flagged = np.zeros(len(log.linked), dtype=bool)
    if len(log.links) < 8 or not np.isfinite(fit.misfit):
        return flagged
    sizes = _sizes(fit)
    flagged[log.links] = (sizes > 0.2) & (sizes > 40 * np.quantile(sizes, 0.6))
    flagged[0] |= log.links[0] == 0 and sizes[0] > max(1e-6, 40 * np.quantile(sizes[1:], 0.98))
    ends = stretches(flagged)
    is_brief = len(ends) > 0 and ends[0, 1] - ends[0, 0] <= _LONGEST
    return flagged & (is_brief or _bounces(fit, ends))


def _bounces(fit: Fit, ends: Array) -> bool:
    """Whether, at the first outlier, a speed is reversed or stopped dead."""
    if not (len(ends) and fit.log.positions):
        return False
    log, first = fit.log, ends[0, 0]
    before, after = (fit.states[log.positions :, row] for row in (first, min(ends[0, 1], first + _LONGEST)))
    sudden = np.abs(before) > 6 * log.span * log.usual_rate[log.positions :]
    return bool((sudden & (after * before <= 0.02 * before**2)).any())


def _jump_finding(setup: Setup, fit: Fit, flagged: Array) -> Finding | None:
    """None if only the first step is odd, in the way that a loop's start-up is."""
    log, ends = fit.log, stretches(flagged)
    first, last = ends[0, 0], min(ends[0, 1], ends[0, 0] + _LONGEST)
    units = log.usual_rate * log.span
    jump = fit.defects[:, (log.links >= first) & (log.links < last)].sum(axis=1) / units
    rate = fit.hypothesis.physics.flow().rate(log.t[first], fit.states[:, first]) * log.span / units
    when = f"t = {amount(setup, TIME, log.t[first + 1], 6)}" + f" (and {len(ends) - 1} more times)" * (
        len(ends) > 1
    )
    moved = slice(0, log.positions or None)
    steps = float(jump[moved] @ rate[moved] / (rate[moved] @ rate[moved] + 1e-300))
    if flagged.sum() == 1 and first == 0:
        count = round(-1 / steps) if -1.1 < steps < -log.pace * log.span else 1
        if abs(steps * count + 1) < 0.1 and np.abs(jump[log.positions :]).max() < 0.5 / count:
            twice = ": the first is written twice" * (count == 1)
            return Finding("timing", f"The positions are one step older than the rest of their row{twice}.")
        if (
            np.abs(jump[moved]).max() < log.pace * log.span
            and (np.abs(jump) <= np.abs(rate) * 0.75 + log.pace * log.span).all()
        ):
            return None
    index = int(np.argmax(np.abs(jump)))
    name = setup.model.state[index]
    if _bounces(fit, ends):
        position = setup.model.state[index % log.positions]
        place = amount(setup, position, fit.states[index % log.positions, first + 1])
        return Finding(
            "impact",
            f"At {when}, near {position} = {place}, the body "
            "hits something that the stated physics does not have. If it should, state the wall with .impact(...).",
        )
    if abs(steps) > 0.3 and np.linalg.norm(jump - steps * rate) < 0.3 * np.linalg.norm(jump):
        what = "runs ahead of" if steps > 0 else "falls behind"
        return Finding(
            "timing",
            f"At {when} the state {what} the clock by {abs(steps):.2g} rows: is a step dropped or repeated?",
        )
    size = amount(setup, name, jump[index] * units[index])
    return Finding(
        "extra-term",
        f"At {when}, {name} jumps by {size}, which no stated force explains: is there a clamp or a reset?",
    )


def glitch_finding(setup: Setup, record: Record, log: Log) -> Finding | None:
    """A long log is replayed every so many rows. The rows between must lie on the same smooth curve."""
    replayed = np.repeat(log.linked, log.stride)
    for name, values in record.values.items():
        index = setup.model.state.index(name)
        bends = np.abs(np.diff(values[: len(replayed) + 1 + log.stride * log.linked[-1]], 4))
        smooth = np.append(replayed, np.ones(log.stride + 4, dtype=bool))
        bends *= smooth[: len(bends)] & smooth[4 : len(bends) + 4]
        floor = 16 * (log.noise[index].max() / UNIFORM + 4 * log.arithmetic * log.magnitude[index])
        allowed = (
            floor + 30 * np.quantile(bends[::7], 0.99) + 0.01 * log.usual_rate[index] * log.span / log.stride
        )
        if bends.max() > allowed:
            when = amount(setup, TIME, record.t[np.argmax(bends) + 2], 7)
            return Finding(
                "extra-term", f"At t = {when}, {name} jumps off its curve, which no stated force explains."
            )
    return None


def instant_jump_finding(setup: Setup, flights: Flights) -> Finding | None:
    """Two rows with one time and different states, where the stated physics has no event."""
    log = flights.log
    sizes = (np.abs(np.diff(log.y)) - 8 * log.noise[:, 1:]) / (log.usual_rate[:, None] * log.span)
    expected = np.any([np.diff(log.t) > 0, *(contact.touched for contact in flights.contacts)], axis=0)
    sudden = np.flatnonzero(~expected & (sizes[log.observed] > 3).any(axis=0))
    if not len(sudden):
        return None
    row = sudden[0]
    index = int(np.argmax(sizes[:, row] * log.observed))
    name = setup.model.state[index]
    before, after = (amount(setup, name, value) for value in log.y[index, row : row + 2])
    return Finding(
        "impact" if index >= log.positions else "extra-term",
        f"At t = {amount(setup, TIME, log.t[row], 6)}, {name} jumps from {before} to {after}, and the stated "
        "physics has no such event. If it should, state it with .impact(...) or .reset(...).",
    )
