"""From a log to a verdict: replay first, then jumps, then edits, and last the character of what is left."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME
from mechsym.validate import readings
from mechsym.validate.accuracy import Accuracy
from mechsym.validate.contacts import Flights
from mechsym.validate.diagnosis import Explanation, explanations
from mechsym.validate.finding import Finding, amount, percent
from mechsym.validate.impacts import contact_findings
from mechsym.validate.jumps import glitch_finding, instant_jump_finding, jump_finding, outliers, row_by_row
from mechsym.validate.log import Log
from mechsym.validate.physics import Array
from mechsym.validate.residue import Residue
from mechsym.validate.search import Search, Trials
from mechsym.validate.shadow import NEGLIGIBLE, Fit, Hypothesis, shadow
from mechsym.validate.start import Start

_LOOSE_SOLVER = 3e-3
"""An adaptive solver at its usual default tolerance can mimic a steady error in the force up to this size."""
_RAGGED_SOLVER = 0.04
"""And can leave a ragged one up to this size."""
_LONGEST_SEARCHED = 3000
_MORE_DIGITS = "Log every step, with velocities and all digits."


@dataclass
class Outcome:
    findings: list[Finding] = field(default_factory=list)
    """Evidence of a fault, unless there is a `doubt`."""
    doubt: str = ""
    """Why the data cannot tell, and what to log or rerun."""
    matches: list[Fit] = field(default_factory=list)
    """The schemes that reproduce the log, on the edited physics if there is a fault."""
    maker: str = ""
    """What can be said of the method besides."""
    first_state: Array | None = None
    states: tuple[Array, Array] | None = None
    """The times that were replayed, and the whole state at each."""
    states: tuple[Array, Array] | None = None
    """The times that were replayed, and the whole state at each."""
    notes: list[str] = field(default_factory=list)

    is_explained: bool = False
    """Whether an edit of the physics accounts for nearly all that is wrong."""

    def add_evidence(self, findings: Sequence[Finding | None]) -> None:
        """Findings that are certain. They end a doubt, and go before the suspicions that came with it."""
        if certain := [finding for finding in findings if finding]:
            self.findings = certain + self.findings if self.doubt else self.findings + certain
            self.doubt = ""


class Inquiry:
    def __init__(self, setup: Setup, flights: Flights, start: Start, accuracy: Accuracy) -> None:
        self.setup, self.flights, self.start, self.accuracy = setup, flights, start, accuracy
        self.physics, self.outcome = flights.physics, Outcome()
        self.states, self.step = flights.log.y, flights.log.span

    def run(self) -> Outcome:
        log, outcome = self.flights.log, self.outcome
        if len(log.links) >= 2:
            self._examine(log)
        if not self.accuracy.is_within(NEGLIGIBLE):
            outcome.add_evidence(contact_findings(self.setup, self.flights, self.states, self.step))
            outcome.add_evidence([instant_jump_finding(self.setup, self.flights)])
            if log.stride > 1 and not outcome.findings:
                outcome.add_evidence([glitch_finding(self.setup, self.accuracy.record, log)])
        if not (outcome.findings or outcome.doubt):
            outcome.doubt = self._weakness(log)
        outcome.states = log.t, self.states
        return outcome

    def _examine(self, log: Log) -> None:
        measured = readings.as_measured(log)
        stretched = replace(log, stretches=True) if log.interval and not log.is_even else None
        focus = self._replay(log)
        if focus is None or any(other and self._replay(other) is None for other in (stretched, measured)):
            return
        if self.accuracy.is_within(NEGLIGIBLE):
            self.outcome.maker = "an adaptive or high-order method"
            return
        whole = self._without_jumps(measured or log, focus)
        if whole is None:
            return
        if len(whole.links) < len(log.links) or measured:
            focus = self._focus(whole, Search(whole.sample(), self.physics).run([]).exact.hypothesis)
        # Steps of varying length look like noise, so such a log is first taken as exact.
        as_exact = (
            explanations(self.setup, self.physics, log.sample(), self.start)
            if measured and not log.is_even
            else []
        )
        self._diagnose(log, focus, as_exact)

    def _replay(self, log: Log) -> Log | None:
        """Settles the outcome if the stated physics reproduces the log; else gives the rows that it does not."""
        focus = log.sample()
        for _ in range(2):
            trials = Search(focus, self.physics).run()
            if not trials.reproduces:
                return focus
            if self._holds_throughout(log, trials):
                return None
            focus = self._focus(log, trials.best.hypothesis, _LONGEST_SEARCHED)
        return focus

    def _focus(self, log: Log, hypothesis: Hypothesis, size: int = 360) -> Log:
        pieces = log.pieces()
        return (
            pieces[0] if len(pieces) == 1 else max(pieces, key=lambda piece: shadow(piece, hypothesis).misfit)
        ).sample(size)

    def _holds_throughout(self, log: Log, trials: Trials) -> bool:
        longer = log.sample(_LONGEST_SEARCHED)
        if len(longer.links) > len(trials.exact.log.links) or longer.t[0] != trials.exact.log.t[0]:
            again = [shadow(longer, fit.hypothesis) for fit in (trials.exact, *trials.matches)]
            trials = Trials(again[0], tuple(again[1:]))
        if not trials.reproduces:
            return False
        pieces = (
            [trials.best]
            if longer is log
            else [shadow(piece, trials.best.hypothesis) for piece in log.pieces()]
        )
        if not all(piece.reproduces for piece in pieces):
            return False
        self.states = log.y.copy()
        for piece in pieces:
            self.states[:, np.searchsorted(log.t, piece.log.t[0]) :][:, : len(piece.log.t)] = piece.states
        self._settle(trials)
        return True

    def _settle(self, trials: Trials) -> None:
        """Record what made the log, among the schemes that can also have come from the stated start."""
        log, outcome = trials.exact.log, self.outcome
        admitted = [fit for fit in trials.matches if self.start.admits(fit)]
        is_exact = trials.exact.reproduces and self.start.admits(trials.exact)
        is_plain = admitted and admitted[0].hypothesis.count == log.stride
        if not (is_plain or is_exact or log.is_precise) and not np.isnan(self.start.arrival).all():
            pinned = Search(log.sample(), trials.exact.hypothesis.physics, self.start.pin).run()
            admitted = [fit for fit in pinned.matches if self.start.admits(fit)] or admitted
        if not (admitted or is_exact):
            outcome.findings += self.start.findings(
                self.start.nearest(trials.matches or [trials.exact]), certain=True
            )
        outcome.matches = admitted if admitted or is_exact else trials.matches
        best = (outcome.matches or [trials.exact])[0]
        outcome.first_state, self.step = best.states[:, 0], best.step if outcome.matches else log.span
        if is_exact and (self.setup.model.is_smooth or not admitted or self.accuracy.is_within(NEGLIGIBLE)):
            outcome.maker = (
                f"the exact motion to within the log's {'noise' if log.is_scattered else 'rounding'}"
            )
        if log.is_scattered:
            levels = zip(self.setup.model.state, log.noise.mean(axis=1), log.observed, strict=True)
            found = ", ".join(
                f"{amount(self.setup, name, level, 2)} in {name}" for name, level, seen in levels if seen
            )
            outcome.notes.append(f"The log has random noise of about {found}.")

    def _without_jumps(self, log: Log, focus: Log) -> Log | None:
        """The log with its jumps reported and unlinked; None if nothing else is wrong with it."""
        trials = Search(focus.sample(), self.physics).run()
        hypothesis = min(
            trials.exact, *trials.fits, key=lambda fit: np.median(np.abs(fit.residual).max(axis=0))
        ).hypothesis
        flagged, found = np.zeros(len(log.linked), dtype=bool), []
        for piece in log.pieces():
            fit = row_by_row(piece, hypothesis)
            if (marks := outliers(fit)).any():
                flagged[np.searchsorted(log.t, piece.t[0]) :][: len(marks)] = marks
                found.append(jump_finding(self.setup, fit, marks))
        if not found:
            return log
        links = np.flatnonzero(flagged)
        rest = log.without(
            links if log.observed.all() else np.clip([links - 1, links, links + 1], 0, len(flagged) - 1)
        )
        self.outcome.findings += [finding for finding in found if finding][:1]
        if len(rest.links) < 4 or self._replay(rest) is None:
            return None
        return rest

    def _diagnose(self, log: Log, focus: Log, found: list[Explanation]) -> None:
        if not (found and found[0].fit.reproduces):
            found = explanations(self.setup, self.physics, focus, self.start)
        # A fault that single precision could not have caused is not explained away by it.
        is_plain = (
            found
            and found[0].share_left < 0.1
            and found[0].effect > (3 if log.is_precise else 100) * NEGLIGIBLE
        )
        if not is_plain and self._replay(readings.as_loosely_computed(log, self.accuracy.record)) is None:
            return
        if found and found[0].fit.reproduces:
            self._weigh_exact(found)
        else:
            self._weigh_residue(Residue(Search(focus, self.physics).run().best), found)

    def _report(self, found: list[Explanation]) -> None:
        texts = {explanation.meaning.text: explanation.meaning.kind for explanation in reversed(found)}
        ranked = [Finding(texts[text], text) for text in dict.fromkeys(e.meaning.text for e in found)][:3]
        alternatives = [
            replace(finding, text=f"Or, to the same effect: {finding.text}") for finding in ranked[1:]
        ]
        self.outcome.findings += [ranked[0], *alternatives]
        self.outcome.is_explained = found[0].fit.reproduces or found[0].share_left < 0.03

    def _weigh_exact(self, found: list[Explanation]) -> None:
        best, outcome = found[0], self.outcome
        log = best.fit.log
        if best.effect <= 3 * NEGLIGIBLE:
            outcome.notes.append(f"Too small to count as a fault: {best.meaning.text}")
            self._settle(best.trials)
            return
        self._report(found)
        outcome.matches = (
            [best.fit, *(fit for fit in best.trials.matches if fit is not best.fit)]
            if best.trials.matches
            else []
        )
        outcome.first_state = best.fit.states[:, 0]
        coarse = best.effect < min(_LOOSE_SOLVER, 10 * float((log.noise.mean(axis=1) / log.scale).max()))
        if coarse and best.trials.exact.reproduces and best.meaning.cost > 5:
            outcome.doubt = (
                f"a loose adaptive solver would drift as much as this possible fault. {_MORE_DIGITS}"
            )
        elif best.fit.hypothesis.physics.distortion is None:
            outcome.findings += self.start.findings(best.fit, certain=False)

    def _weigh_residue(self, residue: Residue, found: list[Explanation]) -> None:
        outcome, size = self.outcome, residue.size
        left = residue.share_left_by(found[0].fit) if found else 1.0
        outcome.first_state = residue.fit.states[:, 0]
        outcome.notes.append(
            f"DEBUG size={size:.2g} left={left:.2g} force={residue.is_in_the_force} {found[0].meaning.text if found else ''}"
        )
        rerun = (
            f"Rerun with half the step or a tighter tolerance, and check both logs together. {_MORE_DIGITS}"
        )
        ragged = left > 0.75 and self.accuracy.error < 0.005
        if size <= 3 * NEGLIGIBLE or ragged and not (residue.is_in_the_force and size < _RAGGED_SOLVER):
            outcome.maker = "an adaptive or unlisted method"
        elif (left < 0.35 and (size > _LOOSE_SOLVER or left < 0.03 or residue.is_in_the_force)) or (
            left < 0.5 and size > _RAGGED_SOLVER
        ):
            self._report(found)
        elif residue.is_in_the_force or size > 3 * _RAGGED_SOLVER:
            outcome.findings.append(self._unexplained(residue))
        elif left < 0.5:
            self._report(found)
            outcome.doubt = f"the log strays by no more than a loose solver would, but steadily. {rerun}"
        elif size > _RAGGED_SOLVER or (size > _LOOSE_SOLVER and self.accuracy.error > 0.2):
            outcome.doubt = (
                f"no known method reproduces the log, and it strays too far to pass as adaptive. {rerun}"
            )
        else:
            outcome.maker = "an adaptive or unlisted method"
        outcome.add_evidence(
            self.start.findings(found[0].fit if outcome.findings and found else residue.fit, certain=False)
        )

    def _unexplained(self, residue: Residue) -> Finding:
        fit = row_by_row(residue.fit.log, residue.fit.hypothesis)
        log, model = fit.log, self.setup.model
        if fit.misfit == math.inf:
            return Finding("wrong-term", "The log goes where the stated equations have no finite value.")
        excess = (fit.defects / log.spans)[log.positions :]
        index, link = np.unravel_index(
            np.argmax(np.abs(excess) / log.usual_rate[log.positions :, None]), excess.shape
        )
        name, onset = (
            model.accelerations[index],
            np.argmax(np.abs(excess[index]) > 0.1 * abs(excess[index, link])),
        )
        when = (amount(self.setup, TIME, log.t[log.links[at]]) for at in (onset, link))
        return Finding(
            "wrong-term",
            f"{name} differs from the stated force by more than step error explains, from t = {next(when)}: by "
            f"{amount(self.setup, name, excess[index, link], 3)} at t = {next(when)}. No single edit of the equations accounts for it.",
        )

    def _weakness(self, log: Log) -> str:
        """Why a log that shows no fault still cannot pass, if it cannot."""
        if len(log.t) * log.observed.sum() < len(log.y) + 3:
            return f"{len(log.t)} rows are too few to test the physics. Log more of the motion."
        blur = float((log.noise.mean(axis=1) / log.scale)[log.observed].min()) / math.sqrt(len(log.t))
        if blur > 0.02 and np.ptp(self.accuracy.exact, axis=1).max() > 0:
            return "the motion is hardly larger than the log's rounding. Log more digits, or a longer run."
        if len(log.links) < max(2, len(log.t) / 10) and self.accuracy.error > 0.01:
            return (
                f"nearly every row is at a contact, where simulators differ, and the log is {percent(self.accuracy.error)} "
                "off. Log more often, or rerun with a smaller step."
            )
        return ""
