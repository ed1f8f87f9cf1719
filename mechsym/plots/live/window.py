"""The live view's window: it turns clock ticks, the mouse and the keys into changes of a session."""

import textwrap
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib.backend_bases import MouseButton
from matplotlib.figure import Figure
from sympy import Expr, Symbol
lazy from matplotlib import pyplot

from mechsym.errors import MechsymError
from mechsym.model.problem import Problem
from mechsym.numeric.kernel import Stepping
from mechsym.plots.live.keys import Keys, key_name, parameter_named
from mechsym.plots.live.panel import Panel, slider_ranges
from mechsym.plots.live.placing import Placer
from mechsym.plots.live.screen import Screen
from mechsym.plots.live.session import Session
from mechsym.plots.scene import FORCE
from mechsym.plots.track import Track

INCHES = (10.5, 6.4)
_FRAME = 1 / 60
_LONGEST_FRAME = 0.1
"""After a hold-up the motion goes on from where it was, rather than leap."""
_THROW_FRAMES = 5


class Window:
    """`speed` is the motion's time per second. `tick` runs one frame; `start` has a timer call it."""

    def __init__(
        self, figure: Figure, problem: Problem, session: Session, preview: Track, speed: float
    ) -> None:
        self.figure, self.session, self.speed = figure, session, speed
        setup, self._span = session.setup, preview.span[1]
        self.keys = Keys(setup, problem.controls)
        self._pointer = [parameter_named(setup, name, "The pointer") for name in problem.pointer]
        if len(self._pointer) > 2:
            raise MechsymError("The pointer sets two parameters at most: one across, and one up.")
        self._chosen = dict(setup.floats)
        """The values from the sliders and the pointer, which the keys override."""
        self.paused = False
        self._held: list[Expr] = []
        self._grip = np.zeros(2)
        self._carried: deque[tuple[float, np.ndarray]] = deque(maxlen=_THROW_FRAMES)
        self.screen = Screen(figure, preview)
        ranges = slider_ranges(setup, problem.ranges, set(self._pointer))
        choices = (session.stepping, session.ghosts, speed * _FRAME)
        self.panel = Panel(figure, setup, ranges, *choices, self._slide, self._step_by)
        self._write(problem.title)
        self._listen()
        self._show()

    def _write(self, title: str) -> None:
        own = {"space": "pause", "r": "restart", "q": "quit"}
        mouse = f"The mouse sets {' and '.join(map(str, self._pointer))}." if self._pointer else ""
        hints = "   ".join(f"{key}: {does}" for key, does in own.items() if key not in self.keys)
        words = f"Drag or throw a body. {mouse}   {hints}\n{self.keys}"
        self.figure.text(0.02, 0.975, title, size=12, va="top", parse_math=False)
        self.figure.text(0.02, 0.065, words, size=8.5, color="0.3", va="top", parse_math=False)
        self.message = self.figure.text(0.085, 0.91, "", size=9, color=FORCE, va="top", parse_math=False)

    def _listen(self) -> None:
        canvas = self.figure.canvas
        # matplotlib's own keys (g for a grid, the arrows, s, f, k, l) would act beside the problem's.
        if canvas.manager and canvas.manager.key_press_handler_id is not None:
            canvas.mpl_disconnect(canvas.manager.key_press_handler_id)
        # The canvas holds a method only weakly; the lambda keeps this window alive as long as its figure.
        canvas.mpl_connect("key_press_event", lambda event: self._press_key(key_name(event.key)))
        canvas.mpl_connect("key_release_event", lambda event: self.keys.release(key_name(event.key)))
        canvas.mpl_connect("button_press_event", self._pick_up)
        canvas.mpl_connect("motion_notify_event", self._move)
        canvas.mpl_connect("button_release_event", self._let_go)

    def start(self) -> None:
        self._canvas = self.figure.canvas
        self._timer = self._canvas.new_timer(interval=round(500 * _FRAME))
        self._last = time.perf_counter()
        self._timer.add_callback(self._on_timer)
        self._canvas.mpl_connect("close_event", lambda _: self._timer.stop())
        self._timer.start()

    def _on_timer(self) -> None:
        before, self._last = self._last, time.perf_counter()
        # A closed figure is given a blank canvas, and one more tick may already be on its way.
        if self.figure.canvas is self._canvas:
            self.tick(min(self._last - before, _LONGEST_FRAME))

    def tick(self, seconds: float = _FRAME) -> None:
        session = self.session
        if self._held:
            self._carried.append((seconds * self.speed, session.state))
        elif not (self.paused or self.message.get_text()):
            with self._reporting():
                self._apply()
                if session.has_ended:
                    self._restart()
                session.advance(seconds * self.speed)
        self._show()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """A motion that breaks down stops and says why, until the user changes something."""
        try:
            yield
            words = ""
        except MechsymError as error:
            words = textwrap.fill(f"{error} Press r to restart.", 85)
        if words != self.message.get_text():
            self.message.set_text(words)
            self.figure.canvas.draw_idle()

    def _show(self) -> None:
        session, stage = self.session, self.screen.stage
        states = [stage.values(row, session.setup) for row in session.rows(stage.formulas)]
        if not (self._held or self.screen.follow(states[0])):
            with self._reporting():
                self._restart()
            states = [stage.values(row, session.setup) for row in session.rows(stage.formulas)]
        notes = [*map(str, self.keys.acting.values()), *["paused"] * self.paused]
        self.screen.clock.set_text("    ".join([*notes, stage.clock(session.t, self._span)]))
        self.screen.extend_trails(session.lately(stage.positions))
        self.screen.show(states)

    def _apply(self) -> None:
        wanted = self._chosen | {name: binding.value for name, binding in self.keys.acting.items()}
        if changed := {name: x for name, x in wanted.items() if x != self.session.setup.floats[name]}:
            self.session.change(changed)

    def _restart(self) -> None:
        self.screen.clear_trails()
        self.session.restart()

    def _slide(self, name: Symbol, value: float) -> None:
        self._chosen[name] = value
        with self._reporting():
            self._apply()
            if any(start.has(name) for start in self.session.setup.start.values()):
                self._restart()

    def _step_by(self, stepping: Stepping, ghosts: bool) -> None:
        with self._reporting():
            self.session.step_by(stepping, ghosts)

    def _press_key(self, key: str) -> None:
        if key in self.keys:
            self.keys.press(key)
        elif key == "space":
            self.paused = not self.paused
        elif key == "r":
            self.screen.frame = self.screen.home
            with self._reporting():
                self._restart()
        elif key in ("q", "escape"):
            pyplot.close(self.figure)

    def _under(self, event: Any) -> np.ndarray:
        """The mouse in the scene's units, kept within the picture."""
        box = self.screen.ax.bbox
        return self.screen.ax.transData.inverted().transform(np.clip((event.x, event.y), box.min, box.max))

    def _pick_up(self, event: Any) -> None:
        if event.inaxes is not self.screen.ax or event.button != MouseButton.LEFT:
            return
        if found := self.screen.body_at(event.x, event.y):
            body, centre = found
            self._held = self.screen.stage.position(body)
            # A body of a stated size stays in the hand where it was taken.
            self._grip = centre - self._under(event) if body.size else np.zeros(2)
            self._carried.clear()
            self._carry(self.session.state, np.zeros_like(self.session.state))

    def _move(self, event: Any) -> None:
        if self._held:
            placer = Placer(self.session.setup, self.session.t)
            state = placer.dragged(self.session.state, self._held, self._under(event) + self._grip)
            self._carry(state, np.zeros_like(state))
        elif event.inaxes is self.screen.ax:
            self._chosen.update(zip(self._pointer, map(float, self._under(event)), strict=False))

    def _let_go(self, _: Any) -> None:
        if self._held and len(self._carried) > 1:
            durations, states = zip(*self._carried, strict=True)
            self._carry(self.session.state, (states[-1] - states[0]) / (sum(durations[1:]) or np.inf))
        self._held = []

    def _carry(self, state: np.ndarray, rates: np.ndarray) -> None:
        self.screen.clear_trails()
        with self._reporting():
            self.session.place(Placer(self.session.setup, self.session.t).thrown(state, self._held, rates))
