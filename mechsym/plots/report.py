"""A validation report as a figure: the log on the exact motion, its error, and its energy."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sympy import Symbol
lazy from matplotlib import pyplot

from mechsym.errors import MechsymError
from mechsym.notation.dimension import DURATION
from mechsym.notation.printing import latex
from mechsym.notation.symbols import TIME
from mechsym.plots.curves import axis_label, book_axes
from mechsym.solve.evaluate import vectorised
from mechsym.validate.accuracy import Accuracy
from mechsym.validate.energy import mechanical_energy
from mechsym.validate.judgement import Judgement

_MOST_CURVES = 4
_MOST_POINTS = 4000
_MOST_MARKERS = 120


def report_figure(judgement: Judgement, title: str, where: Figure | Sequence[Axes] | None = None) -> Any:
    """On three axes, on an empty figure, or on a new one. The energy is left out where the system has none."""
    accuracy, energies = judgement.accuracy, _energies(judgement)
    axes = _panels(where, 2 + bool(energies), title) if isinstance(where, Figure | None) else where
    if not isinstance(where, Figure | None) and np.array(axes).shape != (3,):
        raise MechsymError(
            "A report is drawn on a figure, or on three axes: the motion, its error and its energy."
        )
    furthest = sorted(accuracy.judged, key=lambda name: -accuracy.errors[name])[:_MOST_CURVES]
    names = [name for name in accuracy.judged if name in furthest]
    _draw_motion(axes[0], accuracy, names)
    _draw_error(axes[1], accuracy, names)
    if energies:
        _draw_energy(axes[2], accuracy, energies)
    bottom = axes[1 + bool(energies)]
    bottom.set_xlabel(axis_label(TIME, str(DURATION) * bool(accuracy.setup.dimensions)), math_fontfamily="cm")
    return bottom.figure


def _panels(figure: Figure | None, count: int, title: str) -> Any:
    if figure is None:
        figure = pyplot.figure()
    figure.set_size_inches(7.5, 1.5 + 2 * count)
    figure.set_layout_engine("constrained")
    figure.suptitle(textwrap.fill(title, 95), fontsize=10, x=0.01, ha="left", parse_math=False)
    return figure.subplots(count, sharex=True)


def _rows(count: int, most: int = _MOST_POINTS) -> slice:
    return slice(0, count, -(-count // most))


def _unit(accuracy: Accuracy, names: Sequence[Symbol]) -> str:
    units = dict.fromkeys(str(accuracy.setup.dimensions.get(name, "")) for name in names)
    return f" ({', '.join(units)})" if all(units) else ""


def _draw_motion(ax: Axes, accuracy: Accuracy, names: Sequence[Symbol]) -> None:
    t = accuracy.t
    rows, marks = _rows(len(t)), _rows(len(t), _MOST_MARKERS)
    for index, name in enumerate(names):
        exact, logged, colour = (
            accuracy.exact[accuracy.setup.model.state.index(name)],
            accuracy.logged[name],
            f"C{index}",
        )
        ax.plot(t[rows], exact[rows], color="0.2", linewidth=1, label=accuracy.source if index == 0 else None)
        ax.plot(t[rows], logged[rows], color=colour, linewidth=0.6, alpha=0.5)
        ax.plot(t[marks], logged[marks], "o", color=colour, markersize=3, label=f"${latex(name)}$, log")
    if accuracy.error > 20:
        exact = accuracy.exact[[accuracy.setup.model.state.index(name) for name in names]]
        ax.set_ylim(exact.min() - 3 * accuracy.size, exact.max() + 3 * accuracy.size)
    book_axes(ax, "", ", ".join(f"${latex(name)}$" for name in names) + _unit(accuracy, names))
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=5, frameon=False, fontsize=9)


def _draw_error(ax: Axes, accuracy: Accuracy, names: Sequence[Symbol]) -> None:
    rows = _rows(len(accuracy.t))
    for index, name in enumerate(names):
        ax.plot(accuracy.t[rows], accuracy.deviations[name][rows], color=f"C{index}", linewidth=1)
    if accuracy.error > 20:
        ax.set_yscale("symlog", linthresh=accuracy.size)
    book_axes(ax, "", "log − exact" + _unit(accuracy, names))


def _energies(judgement: Judgement) -> tuple[np.ndarray, ...] | None:
    """The times and energies of the log, and those of the exact motion."""
    accuracy, setup = judgement.accuracy, judgement.accuracy.setup
    energy = mechanical_energy(setup)
    if energy is None or judgement.outcome.states is None:
        return None
    function = vectorised([energy], tuple(setup.values.items()), (TIME, *setup.model.state))
    curves: list[np.ndarray] = []
    for t, states in (judgement.outcome.states, (accuracy.t, accuracy.exact)):
        rows = _rows(len(t))
        curves += [t[rows], function(t[rows], *states[:, rows])[0]]
    return tuple(curves)


def _draw_energy(ax: Axes, accuracy: Accuracy, energies: tuple[np.ndarray, ...]) -> None:
    ax.plot(*energies[2:], color="0.2", linewidth=1)
    ax.plot(*energies[:2], color="C0", linewidth=1)
    ax.ticklabel_format(axis="y", useOffset=False)
    inferred = len(accuracy.logged) < len(accuracy.exact)
    book_axes(ax, "", "energy" + ",\nvelocities inferred" * inferred)
