"""Whether what the stated physics leaves unexplained is a fault, a solver's honest error, or too close to call."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME, dot
from mechsym.validate.accuracy import GOAL
from mechsym.validate.faults.diagnosis import Explanation
from mechsym.validate.faults.residue import Residue
from mechsym.validate.finding import Finding, amount, step_text
from mechsym.validate.outcome import Outcome
from mechsym.validate.replay.shadow import NEGLIGIBLE

_STEADY = 3e-3
"""An adaptive solver at its usual default tolerance can mimic a steady error in the force up to this size."""
_RAGGED = 0.12
"""And can leave a ragged one up to this size."""
_SLIGHT = 1e-4
"""An error, as a fraction of the motion, that only an exact replay could pin on a fault."""
_MOST_ALTERNATIVES = 2
_LOG_MORE = "Log every step, with velocities and all digits."
_RERUN = f"Rerun with half the step or a tighter tolerance, and check both logs together. {_LOG_MORE}"


def _blaming(found: Sequence[Explanation], doubt: str = "") -> Outcome:
    """The likeliest edit, and others that tell a different story."""
    best = found[0]
    stories: dict[object, Finding] = {}
    for explanation in found:
        stories.setdefault(explanation.edit, Finding(explanation.meaning.kind, explanation.meaning.text))
    first, *others = dict.fromkeys(stories.values())
    alternatives = [replace(other, text=f"Or: {other.text}") for other in others[:_MOST_ALTERNATIVES]]
    return Outcome(
        [first, *alternatives],
        doubt,
        faulty=best.fit.hypothesis if best.fit.reproduces or best.share_left < 0.03 else None,
        first_state=best.fit.states[:, 0],
    )


def weigh_edit(found: Sequence[Explanation]) -> Outcome:
    """An edit reproduces the log. That is proof, unless the rounding would hide an adaptive solver's raggedness."""
    best = found[0]
    log, matches = best.fit.log, best.trials.matches
    is_faint = best.effect < min(_STEADY, 10 * float((log.noise.mean(axis=1) / log.scale).max()))
    is_doubtful = is_faint and best.trials.exact.reproduces and best.meaning.cost > 5
    outcome = _blaming(
        found,
        f"a loose adaptive solver would drift as much as this possible fault. {_LOG_MORE}" * is_doubtful,
    )
    if not (log.is_scattered and best.trials.exact.reproduces):
        ruled_out = {each.fit for each in found if best.has_the_start and not each.has_the_start}
        outcome.matches = sorted(
            (fit for fit in matches if fit not in ruled_out), key=lambda fit: fit is not best.fit
        )
    return outcome


def weigh_residue(setup: Setup, residue: Residue, found: Sequence[Explanation], error: float) -> Outcome:
    """Nothing reproduces the log. A fault is steady, so an edit takes most of it away; a solver's error is ragged."""
    log, size = residue.fit.log, residue.size
    left, effect = (
        (residue.share_left_by(found[0].fit), min(found[0].effect, 5 * size)) if found else (1.0, 0.0)
    )
    honest = Outcome(maker="an adaptive or unlisted method", first_state=residue.fit.states[:, 0])
    least = _STEADY / 10 if residue.is_an_unlisted_method else 3 * NEGLIGIBLE
    if left < (0.03 if residue.may_be_adaptive else 0.1) and effect > least and error > _SLIGHT:
        return _blaming(found)
    is_slight = error <= _SLIGHT and (size < _STEADY or not residue.is_smooth)
    if size <= 10 * NEGLIGIBLE or is_slight:
        return honest
    is_forced = residue.is_in_the_force and not residue.is_within_step_error
    if (left < 0.35 and (is_forced or (size > _STEADY and effect > size / 10))) or (
        left < 0.6 and effect > 4 * _STEADY
    ):
        return _blaming(found)
    # With no listed method near it, a large smooth error may as well be a fault that offsets the step error.
    if residue.is_an_unlisted_method and (residue.is_near_a_method or error < GOAL):
        method, step = residue.fit.hypothesis.scheme.method, step_text(setup, residue.fit.step)
        likeness = f"Its error is nearly that of {method.name}, of order {method.order}, at dt = {step}."
        return replace(honest, maker="an unlisted method", notes=[likeness] * residue.is_near_a_method)
    # Soft contact and the like jolt the force from row to row, and leave the motion right.
    if left > 0.75 and error < 0.005 and not residue.is_smooth:
        return honest
    is_beyond_any_step = residue.is_smooth and size > max(_STEADY, log.pace * log.span)
    if is_forced or is_beyond_any_step or (size > _RAGGED and error > 0.05):
        return replace(honest, findings=[_unexplained(setup, residue)], maker="")
    if (left < 0.5 and effect > _STEADY / 4) or (left < 0.9 and effect > 2 * _STEADY):
        return _blaming(found, f"the log strays by no more than a loose solver would, but steadily. {_RERUN}")
    if not residue.may_be_adaptive or (residue.is_in_the_force and residue.fit.hypothesis.scheme.order == 1):
        return replace(
            honest, doubt=f"an unlisted method and a small fault look alike here. {_RERUN}", maker=""
        )
    if size > _RAGGED or residue.steady_size > 3 * _STEADY:
        return replace(honest, doubt=f"the log strays too far to pass as adaptive. {_RERUN}", maker="")
    return honest


def _unexplained(setup: Setup, residue: Residue) -> Finding:
    fit, log = residue.local, residue.fit.log
    if fit.misfit == math.inf:
        return Finding("wrong-term", "The log goes where the stated equations have no finite value.")
    excess = fit.defects / log.spans
    sizes = np.abs(excess) / log.usual_rate[:, None]
    index, peak = np.unravel_index(np.argmax(sizes), sizes.shape)
    name, onset = setup.model.state[index], np.argmax(sizes[index] > 0.1 * sizes.max())
    began, peaked = (amount(setup, TIME, log.t[log.links[link]]) for link in (onset, peak))
    what = (
        f"The rate of {name} differs from the velocity"
        if index < log.positions
        else f"{dot(name)} differs from the stated force"
    )
    return Finding(
        "wrong-term",
        f"{what} by more than step error explains, from t = {began}: by "
        f"{amount(setup, dot(name), excess[index, peak], 3)} at t = {peaked}. No single slip accounts for it.",
    )
