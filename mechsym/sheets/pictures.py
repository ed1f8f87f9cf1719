"""The figures of a problem. Nothing is drawn, and matplotlib is not loaded, until a writer asks."""

from functools import cache, partial
from itertools import compress
from typing import Any

import numpy as np
import sympy
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError
from mechsym.model.question import Question
from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME, equation
from mechsym.numeric.simulate import Run, run
from mechsym.sheets.batch import Row, moment
from mechsym.sheets.document import Figure, Style
from mechsym.sheets.posed import Posed
from mechsym.sheets.quantities import si_unit
from mechsym.solve.ask import answer
from mechsym.solve.course import course
from mechsym.solve.quantities import MOMENTS
from mechsym.solve.sought import sought, spelling
from mechsym.solve.span import worth_showing
lazy from mechsym.plots import curves
lazy from mechsym.plots import diagrams as drawing

_MOST_BODIES = 4
_POINTS = 600
_FLAT = 1e-6
"""A quantity that changes by less than this part of itself is constant, and the rest is the stepper's error."""


def diagrams(setup: Setup, until: Any) -> tuple[Figure | None, tuple[Figure, ...]]:
    """The set-up and the free bodies. They are labelled with symbols, so every form shares them."""
    scene = setup.model.scene
    if scene is None:
        return None, ()
    bodies = list(dict.fromkeys(arrow.body for arrow in scene.arrows))[:_MOST_BODIES]
    set_up = Figure(
        "The set-up", partial(_draw_diagram, setup, until, None), width=6.2, height=4.2, cropped=True
    )
    return set_up, tuple(
        Figure(
            f"The forces on the {body}", partial(_draw_diagram, setup, until, body), width=5.5, cropped=True
        )
        for body in bodies
    )


def _draw_diagram(setup: Setup, until: Any, body: str | None, canvas: Any) -> None:
    # A parameter with no value needs one that looks like nothing special, as a length or as an angle.
    absent = setup.missing() + setup.missing(*drawing.symbols_drawn(setup))
    setup = setup.with_values(
        {name: sympy.Rational(6 - 5 * name.name.startswith("mu"), 10) for name in absent}
    )
    ax = canvas.add_axes((0.02, 0.02, 0.96, 0.96))
    motion = _illustrative_run(setup, until)
    if body is None:
        drawing.set_up(ax, setup, motion)
    else:
        drawing.free_body(ax, setup, motion, body)


def _illustrative_run(setup: Setup, until: Any) -> Run:
    try:
        return Row.of(setup).run_until(moment(setup, until or 1))
    except MechsymError:
        return run(setup, 0.0)


class Graph:
    """The axes that a student sketches on, and the curve that belongs on them."""

    def __init__(self, posed: Posed, until: Any, style: Style) -> None:
        asked, setup = posed.part.question, posed.setup
        setup.require("The key to a sketch")
        self._across, self._up = sought(setup, asked.against or "t"), sought(setup, asked.find)
        self._end = cache(partial(_end, when=asked.when or until or _worth_showing(posed)))
        self._end(setup)  # A bad condition is refused now, and not when the figure is drawn.
        self._is_zero = posed.statements[-1].rhs == 0
        self._setup, self._style, self._has_units = setup, style, bool(setup.dimensions)
        self.blank = Figure("Axes to sketch on", self._draw_blank, width=9, height=5)

    def drawn(self, setup: Setup) -> Figure:
        return Figure("The graph", partial(self._draw, setup), width=9, height=5)

    def _axes(self, canvas: Any) -> Any:
        ax = canvas.add_axes((0.18, 0.23, 0.77, 0.68))
        labels = (
            curves.axis_label(q.label, si_unit(q.dimension) * self._has_units)
            for q in (self._across, self._up)
        )
        curves.book_axes(ax, *labels)
        if self._style.decimal_comma:
            ax.xaxis.set_major_formatter(curves.DecimalComma())
            ax.yaxis.set_major_formatter(curves.DecimalComma())
        ax.ticklabel_format(useMathText=False, useOffset=False, scilimits=(-3, 5))
        return ax

    def _draw_blank(self, canvas: Any) -> None:
        ax = self._axes(canvas)
        ax.set(xticks=np.linspace(0, 1, 11), yticks=np.linspace(0, 1, 7))
        ax.tick_params(labelbottom=False, labelleft=False, length=0)
        for side, is_signed in zip(("left", "bottom"), _go_negative(self._points(self._setup)), strict=True):
            ax.spines[side].set_position(("axes", 0.5 * is_signed))
        ax.xaxis.set_label_coords(0.5, -0.04)
        ax.yaxis.set_label_coords(-0.02, 0.5)

    def _points(self, setup: Setup) -> np.ndarray:
        motion = Row.of(setup).run_until(self._end(setup))
        times = np.union1d(np.linspace(0, motion.t[-1], _POINTS), motion.t[:: len(motion.t) // 5000 + 1])
        return motion.at(times, [self._across.expr, sympy.S.Zero if self._is_zero else self._up.expr])

    def _draw(self, setup: Setup, canvas: Any) -> None:
        ax, points = self._axes(canvas), self._points(setup)
        ax.plot(*points.T, color="black", linewidth=1.3)
        ax.margins(x=0 if self._across.expr == TIME else 0.04)
        for zero_line in compress((ax.axvline, ax.axhline), _go_negative(points) & _go_negative(-points)):
            zero_line(0, color="0.3", linewidth=0.6)
        low, high = ax.get_ylim()
        if high - low < _FLAT * abs(high):
            ax.set_ylim(sorted((0, 1.5 * high)))
        elif 0 < low < high / 2:
            ax.set_ylim(bottom=0)


def _end(setup: Setup, when: Any) -> Boolean:
    if not (isinstance(when, str) and spelling(when) in MOMENTS):
        return moment(setup, when)
    _, time = answer(setup, Question("t", when=when))
    return time.measures[1] if time.measures else equation(TIME, time.formula)


def _go_negative(points: np.ndarray) -> np.ndarray:
    """For each axis, by enough to be seen."""
    return np.nanmin(points, axis=0) < -0.01 * np.nanmax(abs(points), axis=0)


def _worth_showing(posed: Posed) -> float:
    if posed.is_in_state:
        raise MechsymError(
            'A sketch of a motion with no closed form needs an end, such as when = "t = 10 s".'
        )
    return worth_showing(course(posed.setup))
