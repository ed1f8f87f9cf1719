"""Where a picture goes: on the caller's axes, in a new pyplot figure, or straight into a file."""

import os
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
lazy from matplotlib import pyplot

from mechsym.errors import MechsymError
from mechsym.files import replacing

_DPI = 150


def save_figure(figure: Figure, path: str | os.PathLike[str]) -> None:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in figure.canvas.get_supported_filetypes():
        raise MechsymError(f"Cannot write {path}: a picture's name ends in .png, .svg or .pdf.")
    with replacing(path) as draft:
        figure.savefig(draft, format=kind, dpi=_DPI)


def unmanaged_figure() -> Figure:
    """One that pyplot does not know of: it opens no window, and needs no closing."""
    return Figure(layout="constrained")


def axes_on(place: Any, in_space: bool = False) -> Any:
    """`place` itself if it is an Axes. Otherwise new axes: on that figure, or on a new one of pyplot's."""
    if isinstance(place, Axes):
        return place
    if place is None:
        place = pyplot.figure(layout="constrained")
    if not isinstance(place, FigureBase):
        raise MechsymError(f"ax is one matplotlib Axes, or a Figure; not {place!r:.80}.")
    return place.add_subplot(projection="3d" if in_space else None)
