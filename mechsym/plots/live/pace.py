"""How fast to play a motion, and how much of it to look at first when nobody has said."""

import numpy as np

from mechsym.errors import MechsymError
from mechsym.model.setup import Setup
from mechsym.numeric.simulate import run

_USUAL_SPAN = 10.0
_REAL_TIME = (1.5, 30)
"""A motion that lasts this many seconds is shown at its own pace."""
_TURNS = 8
_MANY_STEPS = 300
_SAMPLES = 100


def usual_speed(span: float) -> float:
    """The motion's time for each second on the screen."""
    return 1.0 if not span or _REAL_TIME[0] <= span <= _REAL_TIME[1] else span / _USUAL_SPAN


def first_span(setup: Setup) -> float:
    """The time to swing a few times, to settle, or to run away; or the last before the motion breaks down."""
    for span in 2.0 ** np.arange(-40, 41):
        try:
            motion = run(setup, span)
        except MechsymError:
            return float(span / 2)
        states = motion.at(np.linspace(0, span, _SAMPLES))
        if len(motion.t) > _MANY_STEPS or _is_eventful(states, len(setup.model.positions)):
            return float(span)
    return _USUAL_SPAN


def _is_eventful(states: np.ndarray, positions: int) -> bool:
    whole = np.ptp(states, axis=0)
    moves = whole > 1e-6 * abs(states).max(axis=0)
    early, late = (np.ptp(half, axis=0) for half in np.split(states, 2))
    steps = np.diff(states, axis=0)
    turns = (steps[1:] * steps[:-1] < -((1e-6 * whole) ** 2)).sum(axis=0)
    settles = moves[positions:].any() and (late <= 0.02 * whole)[positions:][moves[positions:]].all()
    runs_away = moves.any() and (early < whole / 300)[moves].all() and early[moves].all()
    return bool((turns[moves] >= _TURNS).any() or settles or runs_away)
