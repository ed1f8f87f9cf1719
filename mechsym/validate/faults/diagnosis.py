"""Which edit of the stated physics explains a log that the stated physics does not."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from mechsym.model.setup import Setup
from mechsym.numeric.methods import METHODS
from mechsym.validate.faults.edits import Edit, Editor, Meaning, parameter_edits
from mechsym.validate.faults.loop_edits import loop_edits
from mechsym.validate.faults.term_edits import added_terms, term_edits
from mechsym.validate.replay.contacts import stretches
from mechsym.validate.replay.log import Log
from mechsym.validate.replay.physics import Array, Physics
from mechsym.validate.replay.schemes import EXACT, plain
from mechsym.validate.replay.search import Search, Trials, implausibility
from mechsym.validate.replay.shadow import Fit, Hypothesis, shadow
from mechsym.validate.replay.start import Start

_MOST_SEARCHED = 6
_MOST_RIVALS = 14


@dataclass(frozen=True)
class Explanation:
    edit: Edit
    meaning: Meaning
    fit: Fit
    trials: Trials
    stated: Physics
    share_left: float
    """Its misfit, as a fraction of the least that the stated physics leaves."""
    has_the_start: bool
    """Whether it reproduces the log from the stated start."""

    @cached_property
    def effect(self) -> float:
        """How much the edit changes the rates, as a fraction of them."""
        log, edited = self.fit.log, self.fit.hypothesis
        starts = edited.whole_state(log.t, self.fit.states)[:, log.links]
        change = (edited.advance(log, starts) - replace(edited, physics=self.stated).advance(log, starts))[
            : len(log.y)
        ]
        return float(
            np.nan_to_num(np.sqrt(np.square(change).mean(axis=1)) / (log.usual_rate * log.span), nan=1).max()
        )


def explanations(setup: Setup, physics: Physics, log: Log, start: Start) -> list[Explanation]:
    """Those that reproduce the log, the likeliest first; or else those that come nearest."""
    if _spare_numbers(log) < 4:
        return []
    honest = Search(_telling_part(log, physics), physics).run()
    if honest.reproduces:
        honest = Search(log, physics).run()
    whole, log = log, honest.exact.log
    ranked = _ranked(Editor(setup, physics, log), honest)
    searched: list[tuple[Edit, Trials]] = []
    for score, edit, fit in ranked[:_MOST_SEARCHED]:
        # In a rounded log a wrong edit can pass with an odd step, so a few more are tried.
        solved = any(
            trials.is_plain or (trials.reproduces and (log.is_precise or len(searched) >= 3))
            for _, trials in searched
        )
        if searched and (score > 30 * max(1, ranked[0][0]) or solved):
            break
        searched.append((edit, Search(log, fit.hypothesis.physics).run()))
    if not searched:
        return []
    rivalry = max(30 * max(1, ranked[len(searched) - 1][0]), ranked[:_MOST_SEARCHED][-1][0])
    leader = min(
        (trials for _, trials in searched), key=lambda trials: (not trials.reproduces, trials.best.misfit)
    )
    # Methods that give the same positions differ in the start velocity that they need.
    most = 4 if log.observed.all() else 12
    for _, edit, fit in (item for item in ranked[len(searched) : _MOST_RIVALS] if item[0] <= rivalry):
        rivals = (
            shadow(log, replace(like.hypothesis, physics=fit.hypothesis.physics), like.states)
            for like in leader.matches[:most] or [leader.best]
        )
        searched.append(
            (edit, Trials(fit, tuple(rival for rival in rivals if rival.hypothesis.scheme is not EXACT)))
        )
    nearly = 1.15 * leader.best.misfit + 0.04 * min(honest.best.misfit, 1e3 * leader.best.misfit)
    found = [
        Explanation(
            edit,
            meaning,
            fit,
            trials,
            physics,
            fit.misfit / honest.best.misfit,
            fit.reproduces and edit.start(start, fit).admits(replace(fit, log=whole)),
        )
        for edit, trials in searched
        for fit in trials.matches[:most] or [trials.best]
        if (fit.reproduces or (not leader.reproduces and fit.misfit <= nearly < math.inf))
        and (meaning := edit.meaning(fit))
    ]
    # A far-fetched fault of the loop can always be set against some method's step error, so it must explain much.
    found = [
        e
        for e in found
        if e.share_left < 0.1 or e.fit.reproduces or e.meaning.cost < 10 or not e.edit.physics.distortion
    ]
    return sorted(found, key=_cost)


def _spare_numbers(log: Log) -> int:
    """How many more were logged than it takes to start each stretch. With too few, any edit fits."""
    starts = len(stretches(log.linked))
    return int((len(log.links) + starts) * log.observed.sum() - starts * len(log.y))


def _telling_part(log: Log, physics: Physics) -> Log:
    """Without the first step, which some loops take differently, and steps whose own error drowns all else."""
    if len(log.links) <= 8:
        return log
    starts = log.y[:, log.links]
    crude, better = (
        Hypothesis(physics, plain(METHODS[name]), 1).advance(log, starts)
        for name in ("explicit-euler", "rk4")
    )
    errors = (np.abs(crude - better) / log.usual_rate[:, None]).max(axis=0) / log.spans
    return log.without(np.append(log.links[~(errors <= max(0.05, 8 * np.nanmedian(errors)))], 0))


def _cost(explanation: Explanation) -> float:
    fit, cost = explanation.fit, explanation.meaning.cost
    if not fit.reproduces:
        return cost + 12 * math.log(explanation.share_left + 0.02)
    return cost + implausibility(fit) + 12 * (not explanation.has_the_start)


def _ranked(editor: Editor, honest: Trials) -> list[tuple[float, Edit, Fit]]:
    """Each edit on the exact flow, scored by what is left once one method's step error is allowed for too."""
    log, exact = editor.log, honest.exact
    coarse = [
        fit
        for fit in honest.fits
        if (fit.hypothesis.count <= log.stride or fit is honest.best)
        and math.inf not in (fit.misfit, exact.misfit)
    ]
    errors = np.array([(fit.residual - exact.residual).ravel() for fit in coarse]).reshape(
        len(coarse), exact.residual.size
    )
    ranked = []
    for edit in chain(parameter_edits(editor), term_edits(editor), added_terms(editor), loop_edits(editor)):
        count = min(exact.hypothesis.count, 2)
        fit = shadow(log, Hypothesis(_best_guess(edit, log), EXACT, count), exact.states)
        if fit.misfit < math.inf:
            ranked.append((_left_over(fit, errors), edit, fit))
    return sorted(
        (item for item in ranked if item[0] < 0.9 * honest.best.misfit or item[0] < 1.3),
        key=lambda item: item[0],
    )


def _best_guess(edit: Edit, log: Log) -> Physics:
    """The value of the knob to start from, judged by one cheap step from each row."""
    if not len(edit.guesses):
        return edit.physics
    few = log.sample(90)
    guesses = np.array([*edit.physics.settings, *edit.guesses])
    starts = np.broadcast_to(few.y[:, None, few.links], (len(few.y), len(guesses), len(few.links)))
    ends = Hypothesis(edit.physics, plain(METHODS["rk4"]), 1).advance(few, starts, [guesses[:, None]])
    misses = np.abs(ends - few.y[:, None, few.links + 1]) / few.usual_rate[:, None, None]
    return edit.physics.with_settings([guesses[np.nan_to_num(misses, nan=np.inf).sum(axis=(0, 2)).argmin()]])


def _left_over(fit: Fit, errors: Array) -> float:
    residual, effects = fit.residual.ravel(), fit.effects.reshape(len(fit.effects), fit.residual.size)
    for effect in effects:
        direction = effect / (np.linalg.norm(effect) + 1e-300)
        errors = errors - np.outer(errors @ direction, direction)
    sizes = np.square(errors).sum(axis=1) + 1e-300
    shares = np.clip(-(errors @ residual) / sizes, 0, 1.5)
    least = np.linalg.norm(residual + shares[:, None] * errors, axis=1).min(initial=np.linalg.norm(residual))
    return float(fit.misfit * least / (np.linalg.norm(residual) + 1e-300))
