"""Edits of the loop around the force: its clock, what it does to the velocity, and how it logs."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import sympy

from mechsym.notation.printing import number_text
from mechsym.notation.symbols import TIME
from mechsym.validate.faults.edits import DEGREE, Edit, Editor, Meaning
from mechsym.validate.finding import amount, step_text
from mechsym.validate.replay.physics import Array, March
from mechsym.validate.replay.schemes import EXACT
from mechsym.validate.replay.shadow import Fit

_FRAME_RATES = (30, 50, 60, 100, 120, 1000)


def loop_edits(editor: Editor) -> Iterator[Edit]:
    yield _clock(editor)
    if sympy.Tuple(*editor.physics.model.force).has(TIME):
        yield _late_force(editor)
    log, model = editor.log, editor.physics.model
    speeds = slice(log.positions, len(log.y))
    yield Edit(
        editor.distorted(partial(_each_step, partial(_damped, speeds)), 0, log.pace),
        lambda rate, fit: Meaning("extra-term", damping_words(editor, rate, fit), 9),
    )
    yield from _caps(editor, speeds)
    yield _other_unit(
        editor, slice(0, len(log.y)), "Every column" if log.observed.sum() > 1 else "The log", 12
    )
    for index, name in enumerate(model.positions if model.is_second_order and 1 < log.positions <= 3 else ()):
        if log.observed[index]:
            yield _other_unit(editor, slice(index, len(log.y), log.positions), f"The logged {name}", 13)
    if model.is_second_order and log.observed[speeds].any() and log.observed[: log.positions].any():
        yield _other_unit(editor, speeds, "The velocity", 11)
        yield _position_update(editor)
        yield _stale(editor, slice(0, log.positions), "positions")
        yield _stale(editor, speeds, "velocities")


def damping_words(editor: Editor, rate: float, fit: Fit) -> str:
    step = fit.log.span if fit.hypothesis.scheme is EXACT else fit.step
    lost = -math.expm1(-max(rate * step, -50))
    factor = number_text(1 - lost, max(3, 2 - math.floor(math.log10(abs(lost) + 1e-12))))
    unit = " a second" if editor.setup.dimensions else " per unit time"
    if rate < 0:
        return f"The velocity grows at a rate of {number_text(-rate)}{unit}, as if multiplied by {factor} each step."
    return (
        f"There is damping that was not stated, at a rate of {number_text(rate)}{unit}: the velocity is multiplied by "
        f"{factor} every {step_text(editor.setup, step)}. Does the engine damp by default?"
    )


def _clock(editor: Editor) -> Edit:
    log = editor.log
    # Speeds that are inferred from the positions go by the log's clock.
    inferred = slice(
        log.positions if log.positions and not log.observed[log.positions :].any() else len(log.y), len(log.y)
    )

    def distortion(march: March, factor: Any) -> March:
        return _rescaled(inferred, lambda t, y, h, counts: march(factor * t, y, factor * h, counts), factor)

    def meaning(factor: float, cost: float) -> Meaning | None:
        words = f"The motion runs {number_text(factor, 5)} times as fast as its clock: "
        hint = "is the step that is integrated the one that is added to the time?"
        if factor < 0.05:
            mapping = f'columns={{"t": "HEADER/{number_text(1 / factor)}"}}'
            hint = f"if the time column counts frames or milliseconds, say so with {mapping}."
        return Meaning("timing", words + hint, cost) if factor > 0 else None

    factors = (0.5, 2, 1 / editor.log.span, *(rate**power for rate in _FRAME_RATES for power in (-1, 1)))
    special = {float(factor): found for factor in factors if factor != 1 and (found := meaning(factor, 4))}
    guesses = (*special, *np.geomspace(0.3, 3, 41))
    return Edit(
        editor.distorted(distortion, 1, 1e-3),
        lambda factor, _: meaning(factor, 9),
        special,
        guesses,
        range(len(log.y))[inferred],
    )


def _position_update(editor: Editor) -> Edit:
    def meaning(factor: float, hint: str, cost: float) -> Meaning:
        words = f"The positions change {number_text(factor)} times as fast as the logged velocities{hint}"
        return Meaning("timing", words, cost)

    model, span = editor.physics.model, editor.log.span
    edited = replace(
        editor.physics, model=replace(model, rates=tuple(editor.knob * rate for rate in model.rates))
    )
    hints = {1 / span: ": is dt left out of their update?", span: ": is dt applied twice?"}
    special = {factor: meaning(factor, hint, 2) for factor, hint in hints.items() if factor != 1}
    return Edit(
        editor.with_knob(edited, 1, 1e-3), lambda factor, _: meaning(factor, ".", 11), special, tuple(special)
    )


def _late_force(editor: Editor) -> Edit:
    def distortion(march: March, shift: Any) -> March:
        return lambda t, y, h, counts: march(t + shift, y, h, counts)

    def meaning(shift: float, fit: Fit) -> Meaning:
        when = f"{amount(editor.setup, TIME, abs(shift))} {'ahead of' if shift > 0 else 'behind'}"
        one_step = math.isclose(abs(shift), fit.step, rel_tol=0.05)
        hint = ", which is one step: is a row logged with the time of its neighbour?" if one_step else "."
        return Meaning(
            "timing", f"The force is taken at a time {when} the logged time{hint}", 3 if one_step else 11
        )

    return Edit(editor.distorted(distortion, 0, 1 / editor.log.pace), meaning)


def _each_step(change: Callable[[Array, Array, Any], Array], march: March, knob: Any) -> March:
    def changed(t: Array, y: Array, h: Array, counts: Any) -> Array:
        for done in range(int(np.max(counts))):
            y = np.where(done < counts, change(march(t + done * h, y, h, 1), h, knob), y)
        return y

    return changed


def _times(part: slice, y: Array, factor: Any) -> Array:
    y = y.copy()
    y[part] *= factor
    return y


def _damped(speeds: slice, y: Array, h: Array, rate: Any) -> Array:
    return _times(speeds, y, np.exp(-rate * h))


def _capped(part: slice, y: Array, _: Array, cap: Any) -> Array:
    return _times(part, y, np.minimum(1, cap / (np.linalg.norm(y[part], axis=0) + 1e-300)))


def _caps(editor: Editor, speeds: slice) -> Iterator[Edit]:
    log, state = editor.log, editor.physics.model.state
    singles = [slice(index, index + 1) for index in range(speeds.start, speeds.stop)]
    for part in [speeds, *(singles if 1 < len(singles) <= 3 else [])]:
        sizes, name = np.linalg.norm(log.y[part, 1:], axis=0), state[part.start]
        what = "The speed" if part is speeds else f"|{name}|"
        # Logged speeds that reach their top again and again show the cap itself.
        is_level = log.observed[part].all() and (sizes > (1 - 1e-6) * sizes.max()).sum() >= 3
        guesses = [] if is_level else np.quantile(sizes, [0.5, 0.7, 0.8, 0.9, 0.95, 0.99]).tolist()

        def meaning(cap: float, _: Fit, what: str = what, name: sympy.Symbol = name) -> Meaning:
            return Meaning(
                "extra-term",
                f"{what} is capped at {amount(editor.setup, name, cap)}: does the engine limit it by default?",
                6,
            )

        if sizes.max() > 0:
            yield Edit(
                editor.distorted(
                    partial(_each_step, partial(_capped, part)), float(sizes.max()), 1e-3 * sizes.max()
                ),
                meaning,
                guesses=guesses,
            )


def _rescaled(part: slice, march: March, factor: Any) -> March:
    return lambda t, y, h, counts: _times(part, march(t, _times(part, y, 1 / factor), h, counts), factor)


def _other_unit(editor: Editor, part: slice, what: str, cost: float) -> Edit:
    def words(factor: float, why: str) -> str:
        return f"{what} is {number_text(factor)} times what the physics gives: {why}?"

    units = "If so, put the unit in the header or convert it with columns="
    special = {
        1 / DEGREE: Meaning("parameter", f"{words(1 / DEGREE, 'is it logged in degrees')} {units}.", 3),
        -1.0: Meaning("sign", words(-1, "is its axis the other way round"), 4),
    }
    if part.start >= editor.log.positions > 0:
        special[editor.log.span] = Meaning(
            "timing",
            words(editor.log.span, "is it logged per step"),
            2,
        )
    return Edit(
        editor.distorted(partial(_rescaled, part), 1, 1e-3),
        lambda factor, _: Meaning("parameter", f"{words(factor, 'is it in another unit')} {units}.", cost),
        special,
        (*special, 0.01, 0.1, 0.5, 2, 10, 100),
        range(len(editor.log.y))[part],
    )


def _stale(editor: Editor, old: slice, what: str) -> Edit:
    """One part of each row was read before the last step, and the other after it."""

    def distortion(march: March, lag: Any) -> March:
        def logged(t: Array, y: Array) -> Array:
            row = march(t - lag, y, lag + 1e-300, 1)
            # No step comes before the start, so a row at t = 0 is whole.
            row[old] = np.where(t == 0, row[old], y[old])
            return row

        def lagging(t: Array, row: Array, h: Array, counts: Any) -> Array:
            y = row
            for _ in range(6):
                y = y + row - logged(t, y)
            return logged(t + h * counts, march(t - lag, y, h, counts))

        return lagging

    def meaning(lag: float, fit: Fit) -> Meaning | None:
        one_step = math.isclose(lag, fit.step, rel_tol=0.02)
        age = (
            f"one step ({step_text(editor.setup, fit.step)})" if one_step else amount(editor.setup, TIME, lag)
        )
        words = f"The {what} are {age} older than the rest of their row: are they read before the step?"
        # Half a step between positions and velocities is what semi-implicit Euler and leapfrog have.
        is_staggered = math.isclose(lag, fit.step / 2, rel_tol=0.02) and not fit.reproduces
        return Meaning("timing", words, 2 if one_step else 10) if lag > 0 and not is_staggered else None

    return Edit(editor.distorted(distortion, 0, editor.log.span), meaning)
