"""One quantity against another: paths in the plane, in space and over terrain, and phase portraits."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mechsym.errors import MechsymError
from mechsym.model.scene import Surface
from mechsym.notation.symbols import TIME
from mechsym.numeric.evaluate import rate_evaluator
from mechsym.plots.curves import Plotted, book_axes, legend, shared_label, with_unit
from mechsym.plots.graphs import Style, marked
from mechsym.plots.saving import axes_on
from mechsym.plots.scene import GROUND, INK, Frame, numeric_vectors, surface_line
from mechsym.plots.schematic import coordinates_of
from mechsym.plots.stage import Stage
from mechsym.plots.thinning import unretraced
from mechsym.plots.track import Track, broken_at_jumps, ranges

_GRID = 60
_THINNEST = 1 / 30
"""A path flatter than this is stretched, where equal scales would leave only a line."""


def _trace(ax: Any, track: Track, t: np.ndarray, points: np.ndarray, style: Style) -> None:
    """A curve with a dot at its start."""
    line = ax.plot(*unretraced(broken_at_jumps(t, points)[1]).T, **marked(track, len(t), style))[0]
    ax.scatter(*points[:1].T, color=line.get_color(), s=22, zorder=3)


def against(track: Track, across: Plotted, quantities: Sequence[Plotted], place: Any, style: Style) -> Axes:
    t, table = track.curve([quantity.expr for quantity in (across, *quantities)])
    ax = axes_on(place)
    for index, quantity in enumerate(quantities, 1):
        _trace(ax, track, t, table[:, [0, index]], {"label": quantity.label, **style})
    book_axes(ax, across.label, shared_label(quantities))
    legend(ax, "label" in style)
    return ax


def has_path(track: Track) -> bool:
    """Whether a path says more than a graph: some body is free to leave a line, and does."""
    if len(coordinates_of(track.setup)) < 2 or not (stage := Stage(track.setup)).is_to_scale:
        return False
    extents = [np.ptp(points, axis=0) for points in stage.paths(track)[1]]
    return any(np.sum(sides > 1e-6 * sides.max()) > 1 for sides in extents)


def path(track: Track, quantities: Sequence[Plotted], place: Any, style: Style) -> Any:
    """Of each body, or of the point whose coordinates are named. Flat axes show space from above."""
    stage = Stage(track.setup)
    surfaces: Sequence[Surface] = ()
    if len(quantities) in (2, 3):
        t, table = track.curve([quantity.expr for quantity in quantities])
        paths, names, labels = [table], [""], [quantity.label for quantity in quantities]
    elif quantities or not stage.is_to_scale:
        raise MechsymError('Name the two or three coordinates of the path, as in plot("path", "x", "y").')
    else:
        t, paths = stage.paths(track)
        names, labels, surfaces = [body.name for body in stage.movers], stage.labels, stage.scene.surfaces
    ax = axes_on(place, in_space=len(labels) == 3)
    shown = 3 if ax.name == "3d" else 2
    if len(labels) < shown:
        raise MechsymError("This path lies in a plane. Draw it on ordinary axes.")
    everywhere = np.vstack(paths)
    frame = Frame.holding(everywhere, margin=0.08)
    for name, points in zip(names, paths, strict=True):
        label = name.replace("$", r"\$") if len(paths) > 1 else None
        _trace(ax, track, t, points[:, :shown], {"label": label, "zorder": 2.5, **style})
    for surface in surfaces:
        draw = _draw_ground if len(surface.parameters) == 1 else _draw_terrain
        draw(ax, surface, stage, frame)
    if shown == 3:
        _space_axes(ax, labels)
    else:
        book_axes(ax, *labels[:2])
        _equal_scales(ax, ranges(everywhere[:, :2]))
        if not quantities:
            stage.mark(ax)
    legend(ax, "label" in style)
    return ax


def _equal_scales(ax: Axes, sides: np.ndarray) -> None:
    """A wide path stands on the foot of low axes, as a throw does on the ground."""
    if sides.min() > _THINNEST * sides.max():
        is_wide = sides[1] < sides[0] / 2
        if is_wide:
            ax.update_datalim([ax.dataLim.min + np.array([0, 0.3 * ax.dataLim.width])])
        ax.set_aspect("equal", adjustable="box" if is_wide else "datalim")


def _space_axes(ax: Any, labels: Sequence[str]) -> None:
    """To scale, but that a very short side is stretched to make room for its numbers."""
    for axis, label in zip((ax.xaxis, ax.yaxis, ax.zaxis), labels, strict=True):
        axis.set_label_text(label, math_fontfamily="cm")
        axis.labelpad = 9
        axis.pane.set_visible(False)
    sides = np.ptp([ax.get_xlim(), ax.get_ylim(), ax.get_zlim()], axis=1)
    for letter, side in zip("xyz", sides, strict=True):
        ax.locator_params(letter, nbins=max(round(6 * side / sides.max()), 3))
    ax.set_box_aspect(np.maximum(sides / sides.max(), 0.3), zoom=0.92)
    ax.computed_zorder = False


def _draw_ground(ax: Axes, surface: Surface, stage: Stage, frame: Frame) -> None:
    if len(surface.position) == 2:
        line = surface_line(surface, stage.setup.floats, frame)
        ax.plot(*line.T, color=INK, linewidth=0.8, zorder=1.5)
        ax.plot(*line.T, color=GROUND, linewidth=7, zorder=1)


def _draw_terrain(ax: Any, surface: Surface, stage: Stage, frame: Frame) -> None:
    middle, reach = (frame.low + frame.high)[:2] / 2, frame.size / 2
    grid = np.meshgrid(*np.linspace(middle - reach, middle + reach, _GRID).T)
    values = {**stage.setup.floats, **dict(zip(surface.parameters, grid, strict=True))}
    x, y, z = np.moveaxis(numeric_vectors([surface.position])(values)[0], -1, 0)
    if ax.name == "3d":
        ax.plot_surface(x, y, z, cmap="YlGn_r", alpha=0.7, rcount=30, ccount=30, ec="0.6", lw=0.2, zorder=1)
    else:
        heights = ax.contourf(x, y, z, levels=14, cmap="YlGn_r", alpha=0.7, zorder=1)
        ax.figure.colorbar(heights, ax=ax, label=with_unit("height", stage.unit))


def phase(track: Track, quantities: Sequence[Plotted], place: Any, style: Style) -> Axes:
    """A speed against its coordinate; with the flow around it, where those two are the whole state."""
    setup = track.setup
    model = setup.model
    if len(quantities) > 2 or (len(model.state) < 2 and len(quantities) > 1):
        raise MechsymError("A phase portrait takes one coordinate, or the two quantities for its axes.")
    across = quantities[0] if quantities else Plotted.named(setup, model.state[0].name)
    up = quantities[1] if len(quantities) == 2 else _partner(track, across)
    ax = against(track, across, [up], place, style)
    is_planar = (across.expr, up.expr) == model.state and not (model.constraints or model.walls)
    if is_planar and model.is_smooth and not any(part.has(TIME) for part in model.force + model.rates):
        _draw_flow(ax, track)
    return ax


def _partner(track: Track, across: Plotted) -> Plotted:
    """Its own speed or momentum; in a first-order system, the next variable; or else its rate of change."""
    setup, name = track.setup, across.expr
    model = setup.model
    if name in model.positions and len(model.positions) == len(model.speeds):
        return Plotted.named(setup, model.speeds[model.positions.index(name)].name)
    if not model.positions and name in model.state[:-1]:
        return Plotted.named(setup, model.state[model.state.index(name) + 1].name)
    if name not in model.state:
        raise MechsymError(f"{across.name} is not a coordinate. Name both axes of the portrait.")
    return Plotted.named(setup, f"{name.name}'")


def _draw_flow(ax: Axes, track: Track) -> None:
    """Arrows that show only the direction. They are drawn again to cover each motion that is added."""
    for old in [artist for artist in ax.collections if artist.get_gid() == "flow"]:
        old.remove()
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    x, y = np.meshgrid(np.linspace(left, right, 24)[1:-1], np.linspace(bottom, top, 18)[1:-1])
    states = np.column_stack([x.ravel(), y.ravel()])
    rates = rate_evaluator(track.setup.model)(track.setup.floats, 0.0, states)
    with np.errstate(invalid="ignore", divide="ignore"):
        steps = rates / np.hypot(*(rates / (right - left, top - bottom)).T)[:, None] / 36
    options: dict[str, Any] = {
        "angles": "xy",
        "scale_units": "xy",
        "scale": 1,
        "pivot": "middle",
        "width": 0.0025,
    }
    ax.quiver(*states.T, *steps.T, color="0.78", zorder=1, gid="flow", **options)
