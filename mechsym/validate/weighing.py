"""Whether what the stated physics leaves unexplained is a fault, a solver's honest error, or too close to call."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME
from mechsym.validate.diagnosis import Explanation
from mechsym.validate.finding import Finding, amount
from mechsym.validate.outcome import Outcome
from mechsym.validate.residue import Residue
from mechsym.validate.shadow import NEGLIGIBLE

_STEADY = 3e-3
"""An adaptive solver at its usual default tolerance can mimic a steady error in the force up to this size."""
_RAGGED = 0.04
"""And can leave a ragged one up to this size."""
_MOST_ALTERNATIVES = 2
_LOG_MORE = "Log every step, with velocities and all digits."
_RERUN = f"Rerun with half the step or a tighter tolerance, and check both logs together. {_LOG_MORE}"


def _blaming(found: Sequence[Explanation], doubt: str = "") -> Outcome:
    """The likeliest edit, and others that tell a different story."""
    best, stories = found[0], {}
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
        outcome.matches = sorted(matches, key=lambda fit: fit is not best.fit)
    return outcome


def weigh_residue(setup: Setup, residue: Residue, found: Sequence[Explanation], error: float) -> Outcome:
    """Nothing reproduces the log. A fault is steady, so an edit takes most of it away; a solver's error is ragged."""
    log, size = residue.fit.log, residue.size
    left = residue.share_left_by(found[0].fit) if found else 1.0
    honest = Outcome(maker="an adaptive or unlisted method", first_state=residue.fit.states[:, 0])
    honest.notes.append(
        f"DEBUG size={size:.2g} left={left:.2g} force={residue.is_in_the_force} sm={residue.is_smooth}"
    )
    if size <= 3 * NEGLIGIBLE and (left > 0.03 or found[0].effect <= 3 * NEGLIGIBLE):
        return honest
    is_steady = size > _STEADY or residue.is_in_the_force
    if left < 0.03 or (left < 0.35 and is_steady) or (left < 0.5 and size > _RAGGED):
        return _blaming(found)
    # Soft contact and the like jolt the force from row to row, and leave the motion right.
    if left > 0.75 and error < 0.005 and not residue.is_smooth:
        return honest
    beyond_any_step = residue.is_smooth and size > max(_STEADY, log.pace * log.span)
    if residue.is_in_the_force or beyond_any_step or (size > 3 * _RAGGED and error > 0.05):
        return replace(honest, findings=[_unexplained(setup, residue)], maker="")
    if left < 0.5:
        return _blaming(found, f"the log strays by no more than a loose solver would, but steadily. {_RERUN}")
    if residue.is_smooth and not log.observed.all():
        return replace(
            honest, doubt=f"an unlisted method and a small fault look alike in this log. {_RERUN}", maker=""
        )
    if size > _RAGGED or (size > _STEADY and error > 0.2):
        doubt = f"no known method reproduces the log, and it strays too far to pass as adaptive. {_RERUN}"
        return replace(honest, doubt=doubt, maker="")
    return honest


def _unexplained(setup: Setup, residue: Residue) -> Finding:
    fit, log = residue.local, residue.fit.log
    if fit.misfit == math.inf:
        return Finding("wrong-term", "The log goes where the stated equations have no finite value.")
    excess = (fit.defects / log.spans)[log.positions :]
    sizes = np.abs(excess) / log.usual_rate[log.positions :, None]
    index, peak = np.unravel_index(np.argmax(sizes), sizes.shape)
    name, onset = setup.model.accelerations[index], np.argmax(sizes[index] > 0.1 * sizes.max())
    began, peaked = (amount(setup, TIME, log.t[log.links[link]]) for link in (onset, peak))
    return Finding(
        "wrong-term",
        f"{name} differs from the stated force by more than step error explains, from t = {began}: by "
        f"{amount(setup, name, excess[index, peak], 3)} at t = {peaked}. No single edit of the equations accounts for it.",
    )
