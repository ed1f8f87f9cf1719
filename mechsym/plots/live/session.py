"""A motion that runs on for as long as it is watched, while its parameters, method and state are changed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import sympy
from sympy import Expr, Symbol

from mechsym.model.setup import Setup
from mechsym.numeric.endings import Ending
from mechsym.numeric.kernel import Stepping
from mechsym.numeric.simulate import Run, run, start_state
from mechsym.plots.live.placing import Placer

GHOST_STEPS = (1 / 2, 1 / 4)
_MOST_STEPS_AT_ONCE = 20_000


class Runner:
    """One copy of the motion. A fixed step is never cut short for a frame, as in a game it would not be."""

    def __init__(self, stepping: Stepping, t: float, state: np.ndarray) -> None:
        self.stepping, self._t, self._state = stepping, t, state
        self._latest: Run | None = None

    def reach(self, setup: Setup, endings: Sequence[Ending], now: float) -> Run:
        """A stretch of the motion that includes `now`, unless an ending came first."""
        if self._latest is None or (now > self._t and not self._latest.stopped):
            dt = self.stepping.dt
            end = now if self.stepping.is_adaptive or not dt else max(dt * math.ceil(now / dt), now)
            self._latest = run(setup, end, endings, self.stepping, self._t, self._state)
            self._t, self._state = self._latest.t[-1], self._latest.states[-1]
        return self._latest


class Session:
    """The first runner is the motion itself; any others are its ghosts."""

    def __init__(self, setup: Setup, endings: Sequence[Ending], stepping: Stepping, ghosts: bool) -> None:
        self.setup, self.endings, self.stepping, self.ghosts = setup, endings, stepping, ghosts
        self.restart()

    def restart(self) -> None:
        self.t = 0.0
        self.place(Placer(self.setup, 0.0).settled(start_state(self.setup)))

    def place(self, state: np.ndarray) -> None:
        """Go on from here, with the ghosts gathered on the same spot."""
        stepping = replace(self.stepping, most_steps=_MOST_STEPS_AT_ONCE)
        dt = stepping.dt if self.ghosts and not stepping.is_adaptive else None
        finer = [replace(stepping, dt=dt * part) for part in GHOST_STEPS] if dt else []
        self.runners = [Runner(each, self.t, state) for each in (stepping, *finer)]
        self.state = state
        self.advance(0.0)

    def advance(self, duration: float) -> None:
        self._before, now = self.t, self.t + duration
        self.runs = [
            runner.reach(self.setup, self.endings if duration else (), now) for runner in self.runners
        ]
        self.t = min(now, self.runs[0].t[-1])
        self.state = self.runs[0].at(np.array([self.t]))[0]

    @property
    def has_ended(self) -> bool:
        return self.runs[0].stopped and self.t == self.runs[0].t[-1]

    def rows(self, formulas: Sequence[Expr]) -> list[np.ndarray]:
        """The formulas now, for each runner."""
        return [motion.at(np.array([min(self.t, motion.t[-1])]), formulas)[0] for motion in self.runs]

    def lately(self, formulas: Sequence[Expr]) -> np.ndarray:
        """A few rows through the last frame, so that a slow screen still gets a smooth trail."""
        motion = self.runs[0]
        times = np.linspace(max(self._before, motion.t[0]), self.t, 5)[1:]
        self._before = self.t
        return motion.at(times, formulas)

    def change(self, values: Mapping[Symbol, float]) -> None:
        """New parameter values, which act from the next step. The state moves only if a constraint makes it."""
        self.setup = self.setup.with_values({name: sympy.Rational(value) for name, value in values.items()})
        model = self.setup.model
        limits = [*(each.expr for each in model.constraints), *(wall.gap for wall in model.walls)]
        switches = [wall.active for wall in model.walls]
        if any(formula.has(*values) for formula in (*limits, *switches)):
            self.place(Placer(self.setup, self.t).settled(self.state))

    def step_by(self, stepping: Stepping, ghosts: bool) -> None:
        self.stepping, self.ghosts = stepping, ghosts
        self.place(Placer(self.setup, self.t).settled(self.state))
