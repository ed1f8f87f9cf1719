"""Opening the live view."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

lazy from matplotlib import pyplot
lazy from matplotlib.backends import BackendFilter, backend_registry

from mechsym.errors import MechsymError
from mechsym.front.trajectory import simulate
from mechsym.model.binding import by_name
from mechsym.numeric.failures import Breakdown
from mechsym.numeric.methods import method_named
from mechsym.numeric.options import duration, read_stepping, read_until
lazy from mechsym.front.system import System
lazy from mechsym.plots.live.pace import first_span, usual_speed
lazy from mechsym.plots.live.session import Session
lazy from mechsym.plots.live.window import INCHES, Window
lazy from mechsym.plots.track import Track


class NoDisplay(MechsymError):
    """Its argument is the way to make a film instead."""

    def __str__(self) -> str:
        reason = "There is no display to open a window on, or no Tk or Qt to open it with."
        return f"{reason} A film needs neither:\n  {self.args[0]}"


def play(
    system: System,
    until: Any = None,
    method: str | None = None,
    dt: Any = None,
    speed: Any = None,
    ghosts: bool = True,
    sliders: Mapping[Any, Any] | None = None,
    figure: Any = None,
) -> Window:
    """A window on the running motion. `speed` is its time per second; `sliders` maps names to their two ends.

    On a `figure` of your own nothing is shown or started: call the result's `start`, or `tick` for one frame.
    """
    setup, problem = system.setup, system.problem
    setup.require("The live view")
    if until is None:
        until = first_span(setup) if problem.until is None else problem.until
    goal = read_until(setup, until, None)
    try:
        preview = simulate(setup, until)
    except Breakdown as end:
        preview = simulate(setup, 0.95 * end.t)
    pace = usual_speed(preview.span[1]) if speed is None else duration(setup, speed, "speed")
    needs_step = dt is None and method_named(method).estimate is None
    stepping = read_stepping(goal, method, pace / 60 if needs_step else dt)
    session = Session(goal.setup, goal.endings, stepping, ghosts)
    stated = by_name(sliders or {})
    problem = replace(problem, ranges=stated | dict(problem.ranges) | stated)
    track = Track.of_run(preview.setup, preview.run)
    if figure is not None:
        return Window(figure, problem, session, track, pace)

    window = Window(_window_figure(problem.title), problem, session, track, pace)
    window.start()
    pyplot.show()
    return window


def _window_figure(title: str) -> Any:
    refusal = NoDisplay('system.simulate(until).animate().save("motion.gif")')
    try:
        backend = pyplot.get_backend().lower()
        if backend in backend_registry.list_builtin(BackendFilter.NON_INTERACTIVE) or "inline" in backend:
            raise refusal
        with pyplot.rc_context({"toolbar": "none"}):
            figure = pyplot.figure(figsize=INCHES)
    except ImportError:
        raise refusal from None
    if manager := figure.canvas.manager:
        manager.set_window_title(title or "mechsym")
    return figure
