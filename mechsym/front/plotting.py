"""`plot` and `animate`, for closed forms and runs alike. matplotlib is loaded when they are called."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from mechsym.errors import MechsymError, NoClosedForm, suggestion
from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME, symbol
from mechsym.numeric.kernel import Stepping
from mechsym.numeric.options import duration, is_condition
from mechsym.numeric.simulate import run, start_state
lazy from mechsym.front.solution import solve
lazy from mechsym.front.stepping import Convergence
lazy from mechsym.front.sweep import Sweep
lazy from mechsym.notation import parse
lazy from mechsym.plots import graphs, paths, studies
lazy from mechsym.plots.animation import Animation
lazy from mechsym.plots.curves import Plotted, line_style
lazy from mechsym.plots.saving import save_figure, unmanaged_figure
lazy from mechsym.plots.track import Track

type File = str | os.PathLike[str] | None

KINDS = ("time", "path", "phase", "area", "energy", "compare", "error")


class Plottable:
    """A subclass has `setup`, `at` and `when`, and gives its motion as a `Track`."""

    def _track(self, end: float | None) -> Track:
        raise NotImplementedError

    def plot(
        self: Any,
        *names: Any,
        kind: str | None = None,
        against: Any = None,
        until: Any = None,
        ax: Any = None,
        save: File = None,
        **style: Any,
    ) -> Axes:
        """Variables, outputs or formulas against time; with no names, the path or else the coordinates.

        The kind, which may also stand first among the names, is time, path, phase, area, energy, compare
        or error. `save` writes a file and opens no pyplot figure. Other options style the lines.
        """
        if kind is None and names and _is_kind(self.setup, names[0]):
            kind, names = names[0], names[1:]
        if kind not in (None, *KINDS):
            raise MechsymError(f"There is no plot of the kind {kind!r}. {suggestion(str(kind), KINDS)}")
        return _drawn(partial(_plot, self._shown(until), names, kind, against, style=style), ax, save)

    def animate(self, until: Any = None, **options: Any) -> Animation:
        """A film that shows in Jupyter and saves as GIF. Options: seconds, fps, trails, forces, graph, width."""
        return Animation(self._shown(until), **options)

    def _shown(self: Any, until: Any) -> Track:
        if until is None:
            return self._track(None)
        end = float(self.when(until)["t"]) if is_condition(until) else duration(self.setup, until, "until")
        self.at(end)
        return self._track(end)


def run_track(trajectory: Any, end: float | None) -> Track:
    track = Track.of_run(trajectory.setup, trajectory.run)
    return track if end is None else replace(track, span=(track.span[0], end))


def formula_track(solution: Any, end: float | None) -> Track:
    def at(times: np.ndarray, formulas: Any) -> np.ndarray:
        return np.column_stack(solution.course.only.values(tuple(formulas), times))

    return Track(solution.setup, solution.span if end is None else (0.0, end), at, "closed form")


def _is_kind(setup: Setup, name: Any) -> bool:
    return isinstance(name, str) and name in KINDS and symbol(name) not in setup.symbols


def _drawn(draw: Callable[[Any], Axes], place: Any, save: File) -> Axes:
    ax = draw(unmanaged_figure() if place is None and save is not None else place)
    if save is not None:
        save_figure(ax.figure.figure, save)
    return ax


def _plot(
    track: Track, names: Any, kind: str | None, against: Any, place: Any, style: dict[str, Any]
) -> Axes:
    style = line_style(style)
    quantities = [Plotted.named(track.setup, name) for name in names]
    across = Plotted.named(track.setup, TIME.name if against is None else against)
    if across.expr != TIME:
        if kind is not None or not quantities:
            raise MechsymError("""against goes with names and no kind, as in plot("y", against="x").""")
        return paths.against(track, across, quantities, place, style)
    if kind in ("compare", "error"):
        compare = graphs.compared if kind == "compare" else graphs.error
        return compare(*_stepped_and_exact(track), quantities, place, style)
    kind = kind or ("path" if not quantities and against is None and paths.has_path(track) else "time")
    kinds = {"path": paths.path, "phase": paths.phase, "area": graphs.area, "energy": graphs.energy}
    return kinds.get(kind, graphs.against_time)(track, quantities, place, style)


def _stepped_and_exact(track: Track) -> tuple[Track, Track]:
    setup, (start, end) = track.setup, track.span
    if track.run is None:
        return Track.of_run(setup, run(setup, end)), track
    state = track.run.states[0]
    if start == 0 and np.allclose(state, start_state(setup), rtol=1e-12, atol=0):
        try:
            return track, formula_track(solve(setup), end)
        except NoClosedForm:
            pass
    tight = run(setup, end, (), Stepping(tol=1e-15), start, state)
    return track, Track.of_run(setup, tight, "tight integration")


def plot_sweep(
    sweep: Sweep,
    *names: Any,
    kind: str | None = None,
    against: Any = None,
    ax: Any = None,
    save: File = None,
    **style: Any,
) -> Axes:
    """How the runs end: curves over one swept quantity; over two, kind="curves" or "map"."""
    setup, swept = sweep.setup, sweep.swept
    first = max(swept, key=lambda name: np.unique(swept[name]).size) if against is None else against
    if (first := parse.name(first).name) not in swept:
        raise MechsymError(f"{first} was not swept. {suggestion(first, swept)}")

    def quantity(name: Any, moment: str) -> Plotted:
        found = Plotted.named(setup, name)
        return replace(found, meaning=moment) if found.expr in (TIME, *setup.model.state) else found

    inputs = [
        studies.Column(quantity(name, "starting"), swept[name]) for name in sorted(swept, key=first.__ne__)
    ]
    results = [quantity(name, "final") for name in names or [_most_telling(sweep)]]
    ends = [studies.Column(result, sweep[result.expr]) for result in results]
    return _drawn(lambda place: studies.sweep(inputs, ends, kind, place, style), ax, save)


def _most_telling(sweep: Sweep) -> str:
    """The first variable that ends differently from run to run, or else the time."""
    for name in sweep.keys()[1:]:
        ends = sweep[name][sweep.ok]
        if ends.size and np.ptp(ends) > 1e-9 * max(abs(ends).max(), 1e-3):
            return name
    return TIME.name


def plot_convergence(study: Convergence, ax: Any = None, save: File = None, **style: Any) -> Axes:
    """Error against step size. Several studies may share one `ax`."""
    name = study.method.name + ("" if np.isnan(study.order) else f", slope {study.order:.2f}")
    draw = partial(
        studies.convergence, study.dt, study.errors, name, study.time_unit, style=line_style(style)
    )
    return _drawn(draw, ax, save)
