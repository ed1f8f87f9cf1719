"""From a log to an outcome: replay first, then jumps, then edits, and last the character of what is left."""

import math
from dataclasses import replace

import numpy as np

from mechsym.model.setup import Setup
from mechsym.validate.accuracy import GOAL, Accuracy
from mechsym.validate.faults.diagnosis import Explanation, explanations
from mechsym.validate.faults.impacts import contact_findings, steps_between_rows
from mechsym.validate.faults.jumps import glitch_finding, instant_jump_finding, jumps
from mechsym.validate.faults.residue import Residue
from mechsym.validate.faults.weighing import weigh_edit, weigh_residue
from mechsym.validate.finding import Finding, amount, percent
from mechsym.validate.outcome import Outcome
from mechsym.validate.replay import trust
from mechsym.validate.replay.contacts import Flights
from mechsym.validate.replay.log import Log, scatter
from mechsym.validate.replay.search import Search, Trials, is_favourite
from mechsym.validate.replay.shadow import NEGLIGIBLE, Hypothesis, shadow
from mechsym.validate.replay.start import Start

_LONGEST_SEARCHED = 3000
_FAR_OFF = 3
"""Times the motion's size: more than a loss of phase, or chaos, can make of a solver's honest error."""
_EXACT_FLIGHTS = "the exact motion between contacts"


class Inquiry:
    def __init__(self, setup: Setup, flights: Flights, start: Start, accuracy: Accuracy) -> None:
        self.setup, self.flights, self.start, self.accuracy = setup, flights, start, accuracy
        self.physics, self.states = flights.physics, flights.log.y
        self._searches: dict[Log, Trials] = {}

    def run(self) -> Outcome:
        setup, log = self.setup, self.flights.log
        outcome = self._examined(log) if len(log.links) >= 2 else Outcome()
        if not self.accuracy.is_within(NEGLIGIBLE):
            if outcome.maker == _EXACT_FLIGHTS:
                self._take_step_from_bounces(outcome)
            step = outcome.matches[0].step if outcome.matches else log.span
            outcome.add_evidence(contact_findings(setup, self.flights, self.states, step))
            outcome.add_evidence([instant_jump_finding(setup, self.flights)])
            if log.stride > 1 and not outcome.findings:
                outcome.add_evidence([glitch_finding(setup, self.accuracy.record, log)])
        if not (outcome.findings or outcome.doubt):
            outcome.doubt = self._weakness(log)
        if not (outcome.findings or outcome.doubt or outcome.matches) and self.accuracy.error > _FAR_OFF:
            outcome.doubt = (
                f"the log is {percent(self.accuracy.error)} off, and no listed method accounts for that. "
                "Rerun with a tighter tolerance, or for a shorter time."
            )
        outcome.states = log.t, self.states
        return outcome

    def _take_step_from_bounces(self, outcome: Outcome) -> None:
        count = steps_between_rows(self.setup, self.flights, self.states)
        if count > 1:
            fits = (
                shadow(fit.log, replace(fit.hypothesis, count=count), fit.states) for fit in outcome.matches
            )
            outcome.matches = [fit for fit in fits if fit.reproduces] or outcome.matches

    def _search(self, log: Log) -> Trials:
        if log not in self._searches:
            self._searches[log] = Search(log, self.physics).run()
        return self._searches[log]

    def _examined(self, log: Log) -> Outcome:
        record, is_negligible = self.accuracy.record, self.accuracy.is_within(NEGLIGIBLE)
        if (outcome := self._replayed(log)) and not (outcome.findings and is_negligible):
            # Rounded times alone can put a start this slightly off.
            is_slight = outcome.findings and record.time_rounding.any() and self.accuracy.error < GOAL / 10
            return (is_slight and self._replayed(trust.as_loosely_computed(log, record))) or outcome
        stretched = replace(log, stretches=True) if log.interval and not log.is_even else None
        if stretched and (outcome := self._replayed(stretched)):
            return outcome
        if is_negligible:
            loosely = (
                self._replayed(trust.as_loosely_computed(log, record))
                if log.noise.any() or record.is_float32
                else None
            )
            return (
                loosely
                if loosely and not loosely.findings
                else Outcome(maker="an adaptive or high-order method")
            )
        measured = trust.as_measured(log)
        if measured and not log.is_even:
            # Steps of varying length look like noise, so such a log is first taken as exact.
            found = explanations(self.setup, self.physics, (stretched or log).sample(), self.start)
            if outcome := self._edited(stretched or log, found):
                return outcome
        return self._as_measured(measured, log) if measured else self._faulted(log, log)

    def _as_measured(self, log: Log, as_written: Log) -> Outcome:
        """Under noise, some number of hidden steps can mimic almost any small fault, so that is no acquittal."""
        honest = self._replayed(log)
        if honest and (honest.maker or honest.findings or honest.matches[0].hypothesis.count == log.stride):
            return honest
        outcome = self._faulted(log, as_written)
        if honest and not outcome.faulty:
            return honest
        if honest and is_favourite(honest.matches[0].step):
            method = honest.matches[0].hypothesis.scheme.method.name
            outcome.doubt = (
                f"under this noise, the step error of {method} looks like a fault. Log without noise."
            )
        return outcome

    def _faulted(self, log: Log, as_written: Log) -> Outcome:
        """Jumps are set aside first, since a few of them would drown all else."""
        trials = self._search(log.sample())
        usual = min((trials.exact, *trials.fits), key=lambda fit: np.median(np.abs(fit.residual).max(axis=0)))
        links, finding = jumps(self.setup, log, usual.hypothesis, trials.exact.hypothesis)
        if not len(links):
            return self._diagnosed(log, as_written)
        rest = log.without(links)
        outcome = (
            Outcome()
            if len(rest.links) < 4
            else self._replayed(rest) or self._diagnosed(rest, as_written.without(links))
        )
        if outcome.faulty:
            exact = replace(trials.exact.hypothesis, physics=outcome.faulty.physics)
            outcome.add_evidence([jumps(self.setup, log, outcome.faulty, exact)[1]])
        elif finding:
            outcome.findings, outcome.doubt = [finding, *(outcome.findings if outcome.matches else [])], ""
        return outcome

    def _replayed(self, log: Log) -> Outcome | None:
        """The outcome, if the stated physics reproduces the whole log."""
        trials = self._search(log.sample())
        if trials.reproduces and not (holding := self._throughout(log, trials)):
            trials = self._search(_worst_part(log, trials.best.hypothesis, _LONGEST_SEARCHED))
            holding = self._throughout(log, trials) if trials.reproduces else None
        if not (trials.reproduces and holding):
            return None
        outcome = self._settled(holding)
        if outcome.matches and outcome.matches[0] is not holding.best and not log.observed.all():
            # The start chose another scheme, whose velocities differ from those just inferred.
            chosen = shadow(holding.exact.log, outcome.matches[0].hypothesis)
            self._throughout(log, Trials(holding.exact, (chosen,)))
        return outcome

    def _throughout(self, log: Log, trials: Trials) -> Trials | None:
        """What still reproduces the log when the rest of it is taken in."""
        longer = log.sample(_LONGEST_SEARCHED)
        if longer is not trials.exact.log:
            exact, *fits = (shadow(longer, fit.hypothesis) for fit in (trials.exact, *trials.matches))
            trials = Trials(exact, tuple(fits))
        states = log.y.copy()
        for piece in log.pieces():
            fit = trials.best if piece is longer else shadow(piece, trials.best.hypothesis)
            if not fit.reproduces:
                return None
            states[:, log.rows_of(piece)] = fit.states
        self.states = states
        return trials

    def _settled(self, trials: Trials) -> Outcome:
        """What made the log, among the schemes that can also have come from the stated start."""
        log, start = trials.exact.log, self.start
        admitted = [fit for fit in trials.matches if start.admits(fit)]
        is_exact = trials.exact.reproduces and start.admits(trials.exact)
        is_plain = admitted and admitted[0].hypothesis.count == log.stride
        if not (is_plain or is_exact or log.is_precise) and start.is_known:
            pinned = Search(log.sample(), trials.exact.hypothesis.physics, start.pin).run()
            admitted = [fit for fit in pinned.matches if start.admits(fit)] or admitted
        is_exact = is_exact or (not admitted and start.may_have_drifted(trials.exact))
        outcome = Outcome(matches=admitted)
        if not (admitted or is_exact) and (staggered := list(filter(start.is_staggered, trials.matches))):
            outcome = Outcome(
                matches=staggered, notes=["The velocities are those of the half steps, as in leapfrog."]
            )
        elif not (admitted or is_exact):
            outcome = Outcome(
                start.refutation(trials.matches or [trials.exact]),
                matches=trials.matches,
            )
        outcome.first_state = (outcome.matches or [trials.exact])[0].states[:, 0]
        if is_exact:
            between = (
                any(contact.touched.any() for contact in self.flights.contacts) and self.accuracy.error > 1e-4
            )
            limit = "noise" if log.is_scattered else "rounding"
            outcome.maker = _EXACT_FLIGHTS if between else f"the exact motion to within the log's {limit}"
        if log.is_scattered:
            levels = zip(self.setup.model.state, log.noise.mean(axis=1), log.observed, strict=True)
            found = ", ".join(
                f"{amount(self.setup, name, level, 2)} in {name}" for name, level, seen in levels if seen
            )
            outcome.notes.append(f"The log has random noise of about {found}.")
        return outcome

    def _diagnosed(self, log: Log, as_written: Log) -> Outcome:
        focus = _worst_part(log, self._search(log.sample()).best.hypothesis)
        if self._search(focus).reproduces:
            # A drift that only the whole run shows.
            focus = _worst_part(log, self._search(focus).best.hypothesis, _LONGEST_SEARCHED)
        found = explanations(self.setup, self.physics, focus, self.start)
        # A fault that single precision could not have caused is not explained away by it.
        is_clear = (
            found
            and found[0].share_left < 0.1
            and found[0].effect > (3 if log.is_precise else 100) * NEGLIGIBLE
        )
        if not is_clear and (
            outcome := self._replayed(trust.as_loosely_computed(as_written, self.accuracy.record))
        ):
            return outcome
        if outcome := self._edited(log, found):
            return outcome
        residue = Residue(self._search(focus))
        outcome = weigh_residue(self.setup, residue, found, self.accuracy.error)
        outcome.add_evidence(
            self._start_findings(found[0].fit.hypothesis if outcome.faulty else residue.fit.hypothesis, log)
        )
        return outcome

    def _edited(self, log: Log, found: list[Explanation]) -> Outcome | None:
        """The outcome, if an edit reproduces the log."""
        if not (found and (best := found[0]).fit.reproduces):
            return None
        if best.effect > 3 * NEGLIGIBLE:
            outcome = weigh_edit(found)
            outcome.add_evidence(self._start_findings(best.fit.hypothesis, best.fit.log))
            return outcome
        if not (holding := self._throughout(log, best.trials)):
            return None
        outcome = self._settled(holding)
        outcome.notes.append(f"Too small to count as a fault: {best.meaning.text}")
        return outcome

    def _start_findings(self, hypothesis: Hypothesis, log: Log) -> list[Finding]:
        """A fault of the force moves a late first row, and one of the loop may move any; neither is blamed twice."""
        physics = hypothesis.physics
        is_edited = physics.knobs or physics.model is not physics.stated
        if log.t[0] != self.start.log.t[0] or physics.distortion or (is_edited and log.t[0]):
            return []
        return self.start.findings(shadow(log.sample(), hypothesis), certain=False)

    def _weakness(self, log: Log) -> str:
        """Why a log that shows no fault still cannot pass, if it cannot."""
        if len(log.t) * log.observed.sum() < len(log.y) + 3:
            return f"{len(log.t)} rows are too few to test the physics. Log more of the motion."
        blur = float((log.noise.mean(axis=1) / log.scale)[log.observed].min()) / math.sqrt(len(log.t))
        if (scatter(log) > 0.15 * np.ptp(self.accuracy.exact, axis=1))[log.observed].all():
            return "the noise is about as large as the motion. Measure more finely, or a larger motion."
        if blur > 0.02 and np.ptp(self.accuracy.exact, axis=1).max() > 0:
            return "the motion is hardly larger than the log's rounding. Log more digits, or a longer run."
        if len(log.links) < max(2, len(log.t) / 10) and self.accuracy.error > GOAL:
            return (
                "nearly every row is at a contact, where simulators differ, and the log is "
                f"{percent(self.accuracy.error)} off. Log more often, or rerun with a smaller step."
            )
        return ""


def _worst_part(log: Log, hypothesis: Hypothesis, size: int = 360) -> Log:
    pieces = log.pieces()
    return (
        log if len(pieces) == 1 else max(pieces, key=lambda piece: shadow(piece, hypothesis).misfit)
    ).sample(size)
