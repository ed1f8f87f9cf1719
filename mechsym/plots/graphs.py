"""Graphs against time. Each takes a track, the quantities asked for, where to draw, and a line style."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mechsym.errors import MechsymError
from mechsym.model.reading import likely_dimension
from mechsym.model.setup import Setup
from mechsym.notation.dimension import DURATION, ENERGY
from mechsym.notation.printing import Measure, text
from mechsym.notation.symbols import TIME, dot, symbol
from mechsym.plots.curves import Plotted, book_axes, legend, shared_label, typeset, with_unit
from mechsym.plots.saving import axes_on
from mechsym.plots.schematic import coordinates_of
from mechsym.plots.thinning import envelope
from mechsym.plots.track import Track, ranges
from mechsym.solve.sought import output_names
lazy from mechsym.validate.energy import mechanical_energy

type Style = dict[str, Any]

_MOST_MARKED = 150
_ENERGIES = ("kinetic energy", "potential energy", "energy")


def coordinates(setup: Setup) -> list[Plotted]:
    return [Plotted.named(setup, name.name) for name in coordinates_of(setup)]


def marked(track: Track, count: int, style: Style) -> Style:
    """The steps of a short fixed-step run show as dots."""
    return {"marker": "o", "markersize": 3, **style} if track.is_polygon and count <= _MOST_MARKED else style


def _time_axes(ax: Axes, setup: Setup, up: str) -> Axes:
    book_axes(ax, Plotted.named(setup, TIME.name).label, up)
    ax.margins(x=0)
    return ax


def against_time(track: Track, quantities: Sequence[Plotted], place: Any, style: Style) -> Axes:
    quantities = quantities or coordinates(track.setup)
    t, table = track.curve([quantity.expr for quantity in quantities])
    ax = axes_on(place)
    for quantity, column in zip(quantities, table.T, strict=True):
        label = style.get("label", quantity.label)
        if "label" in style and len(quantities) > 1:
            label = f"{quantity.label}, {label}"
        ax.plot(*envelope(t, column), **{**marked(track, len(t), style), "label": label})
    legend(ax, "label" in style)
    _level_out(ax)
    return _time_axes(ax, track.setup, shared_label(quantities))


def _level_out(ax: Axes) -> None:
    """Show what is constant but for rounding as a level line."""
    low, high = ax.dataLim.intervaly
    if 0 < high - low < 1e-11 * abs(high):
        ax.update_datalim([(ax.dataLim.x0, 0.9 * low), (ax.dataLim.x0, 1.1 * high)])
        ax.autoscale_view()


def area(track: Track, quantities: Sequence[Plotted], place: Any, style: Style) -> Axes:
    """The velocity-time graph, or that of another quantity, with the signed area under it."""
    setup = track.setup
    model = setup.model
    if len(quantities) > 1:
        raise MechsymError("The area is shown under one curve at a time. Name one quantity.")
    velocity = dot(model.positions[0]) if model.positions else model.speeds[0]
    quantity = quantities[0] if quantities else Plotted.named(setup, velocity.name)
    t, table = track.curve([quantity.expr])
    dimension = likely_dimension(setup, quantity.expr) if setup.dimensions else None
    total = Measure(_integral(track, quantity, t, table[:, 0]), dimension and dimension * DURATION)
    ax, (t, values) = axes_on(place), envelope(t, table[:, 0])
    colour = ax.plot(t, values, **marked(track, len(t), style))[0].get_color()
    words = "area = displacement" if quantity.expr in model.rates else "area"
    ax.fill_between(t, values, color=colour, alpha=0.2, linewidth=0, label=f"{words} = {text(total)}")
    ax.axhline(0, color="0.3", linewidth=0.8)
    legend(ax, wanted=True)
    return _time_axes(ax, setup, quantity.label)


def _integral(track: Track, quantity: Plotted, t: np.ndarray, values: np.ndarray) -> float:
    """Of the polygon that is drawn; or by two-point Gauss quadrature, since chords lose the fourth figure."""
    if track.is_polygon:
        total = np.trapezoid(values, t)
    else:
        nodes = (t[:-1] + np.diff(t) * (0.5 + side / 12**0.5) for side in (-1, 1))
        total = sum(track.at(node, [quantity.expr])[:, 0] for node in nodes) @ np.diff(t) / 2
    return float(total) if abs(total) > 1e-7 * np.trapezoid(abs(values), t) else 0.0


def energy(track: Track, quantities: Sequence[Plotted], place: Any, style: Style) -> Axes:
    """Kinetic, potential and total energy; the total alone where only the equations are known."""
    quantities = quantities or _energies(track.setup)
    ax = against_time(track, quantities, place, style)
    if len(quantities) > 1:
        ax.set_ylabel(with_unit("energy", quantities[0].unit))
    return ax


def _energies(setup: Setup) -> list[Plotted]:
    outputs = output_names(setup)
    if named := [Plotted.named(setup, outputs[words].name) for words in _ENERGIES if words in outputs]:
        return named
    total = mechanical_energy(setup)
    if total is None:
        raise MechsymError(
            """These equations show no energy. Plot its formula instead, as in plot("x'^2/2 + x^2/2")."""
        )
    dimension = likely_dimension(setup, total) if setup.dimensions else None
    meaning = "energy" if dimension in (None, ENERGY) else "scaled energy"
    return [Plotted(symbol("E"), total, str(dimension or ""), meaning)]


def compared(stepped: Track, exact: Track, quantities: Sequence[Plotted], place: Any, style: Style) -> Axes:
    """The stepper's points on the exact curve."""
    quantities = quantities or coordinates(exact.setup)
    formulas = [quantity.expr for quantity in quantities]
    (fine, curves), (t, table) = exact.curve(formulas), stepped.rows(formulas)
    ax = axes_on(place)
    for index, quantity in enumerate(quantities):
        is_new = exact.name not in ax.get_legend_handles_labels()[1]
        ax.plot(*envelope(fine, curves[:, index]), color="0.2", lw=1, label=exact.name if is_new else None)
        look = marked(replace(stepped, is_polygon=True), len(t), {"linestyle": "--", "linewidth": 1.2})
        label = stepped.name if len(quantities) == 1 else f"{typeset(quantity.name)}, {stepped.name}"
        if not stepped.is_polygon and "marker" in look:
            look["linestyle"] = "none"
        ax.plot(*envelope(t, table[:, index]), **{"label": label, **look, **style})
    legend(ax)
    return _time_axes(ax, exact.setup, shared_label(quantities))


def error(stepped: Track, exact: Track, quantities: Sequence[Plotted], place: Any, style: Style) -> Axes:
    """The stepper less the exact motion, at the stepper's own times."""
    quantities = quantities or coordinates(exact.setup)
    formulas = [quantity.expr for quantity in quantities]
    t, table = stepped.rows(formulas)
    # At a jump the two sides could be taken a rounding apart.
    apart = np.diff(t) > 1e-12 * ranges(t)
    steady = np.append(True, apart) & np.append(apart, True)
    t, ax = t[steady], axes_on(place)
    for quantity, column in zip(quantities, (table[steady] - exact.at(t, formulas)).T, strict=True):
        label = stepped.name if len(quantities) == 1 else typeset(quantity.name)
        ax.plot(*envelope(t, column), **{"label": label, **marked(stepped, len(t), style)})
    legend(ax, wanted=True)
    return _time_axes(ax, exact.setup, f"stepper − {exact.name}: {shared_label(quantities)}")
