"""Pictures of many runs: a sweep as curves or a map, and error against step size."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from mechsym.errors import MechsymError
from mechsym.notation.printing import number_text
from mechsym.plots.curves import Plotted, book_axes, legend, shared_label, typeset, with_unit
from mechsym.plots.graphs import Style
from mechsym.plots.saving import axes_on
from mechsym.plots.thinning import envelope

_MOST_CURVES = 8
_MOST_MARKED = 30


class Column(NamedTuple):
    """A quantity with its value in each run of a sweep."""

    quantity: Plotted
    values: np.ndarray


def sweep(
    swept: Sequence[Column], results: Sequence[Column], kind: str | None, place: Any, style: Style
) -> Axes:
    """`swept` holds what was varied, with the one for the horizontal axis first."""
    if kind not in (None, "curves", "map"):
        raise MechsymError(f"A sweep is drawn as curves or as a map, not as {kind!r}.")
    varied = [column for column in swept if np.ptp(column.values) != 0] or list(swept[:1])
    shape = varied[0].values.squeeze().shape
    if len(shape) > 2 or (len(shape) == 2 and len(varied) != 2):
        raise MechsymError("A picture can show a sweep over one or two quantities. Hold the others fixed.")
    across, other = varied[0], varied[-1]
    is_in_order = len(shape) < 2 and len(set(np.sign(np.diff(across.values.ravel())))) < 2
    if len(varied) == 1 or (is_in_order and kind != "map"):
        if kind == "map":
            raise MechsymError("A map needs a sweep over two quantities.")
        return _curves(across, results, axes_on(place), style)
    if len(results) > 1:
        raise MechsymError("A sweep over two quantities shows one result at a time. Name one.")
    grid = _grid(across.values, other.values, results[0].values)
    is_family = kind == "curves" or (kind is None and grid is not None and len(grid[1]) <= _MOST_CURVES)
    if is_family and grid is None:
        raise MechsymError("Curves need every combination of the two quantities. Draw this sweep as a map.")
    ax = axes_on(place)
    if is_family and grid:
        _family(ax, other.quantity, *grid, style)
        book_axes(ax, across.quantity.label, results[0].quantity.label)
        return ax
    if grid:
        shown = ax.pcolormesh(*grid, **{"shading": "nearest", "rasterized": True, **style})
    else:
        shown = ax.scatter(across.values, other.values, c=results[0].values, **{"s": 9, **style})
    book_axes(ax, across.quantity.label, other.quantity.label)
    ax.grid(False)
    ax.figure.colorbar(shown, ax=ax).set_label(results[0].quantity.label, math_fontfamily="cm")
    return ax


def _curves(across: Column, results: Sequence[Column], ax: Axes, style: Style) -> Axes:
    order = np.argsort(across.values, axis=None, kind="stable")
    dots = {"marker": "o", "markersize": 3} if len(order) <= _MOST_MARKED else {}
    for quantity, values in results:
        points = envelope(across.values.ravel()[order], values.ravel()[order])
        ax.plot(*points, **{"label": quantity.label, **dots, **style})
    book_axes(ax, across.quantity.label, shared_label([result.quantity for result in results]))
    legend(ax, "label" in style)
    return ax


def _grid(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Ascending x and y, and z with a row for each y; None unless the runs are every combination of them."""
    x, y, z = x.squeeze(), y.squeeze(), z.squeeze()
    for xs, ys, zs in ((x, y, z), (x.T, y.T, z.T)) if x.ndim == 2 else ():
        if (xs == xs[:1]).all() and (ys == ys[:, :1]).all():
            columns, rows = np.argsort(xs[0]), np.argsort(ys[:, 0])
            return xs[0, columns], ys[rows, 0], zs[np.ix_(rows, columns)]
    return None


def _family(ax: Axes, quantity: Plotted, x: np.ndarray, y: np.ndarray, z: np.ndarray, style: Style) -> None:
    name = typeset(quantity.name)
    for value, row, colour in zip(y, z, colormaps["viridis"](np.linspace(0, 0.85, len(y))), strict=True):
        label = f"{name} = {number_text(value)} {quantity.unit}".rstrip()
        ax.plot(*envelope(x, row), **{"color": colour, "label": label, **style})
    legend(ax)


def convergence(dt: np.ndarray, errors: np.ndarray, name: str, unit: str, place: Any, style: Style) -> Axes:
    """On logarithmic axes, where the order is the slope."""
    ax = axes_on(place)
    shown = np.where(np.isfinite(errors) & (errors > 0), errors, np.nan)
    if np.isnan(shown).all():
        raise MechsymError(
            "No step gave an error that is finite and above zero, so there is nothing to draw."
        )
    ax.loglog(dt, shown, **{"marker": "o", "markersize": 4, "label": name, **style})
    book_axes(ax, with_unit("step", unit), "largest error / size of the motion")
    legend(ax, wanted=True)
    return ax
