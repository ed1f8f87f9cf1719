"""A film of a motion. What stands still is drawn once, and only what moves is drawn for each frame."""

import base64
import io
import os
from collections.abc import Iterator
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from mechsym.errors import MechsymError
from mechsym.files import replacing
from mechsym.notation.printing import number_text
from mechsym.plots import graphs
from mechsym.plots.cast import Cast, fitted, usual_force
from mechsym.plots.scene import Frame, on_page
from mechsym.plots.stage import Stage
from mechsym.plots.track import Track, broken_at_jumps

_INCHES = 6.4
_MOST_PIXELS = 500_000_000
_LONGEST_TRAIL = 2500
_REAL_TIME = (1.5, 10)
"""A motion that lasts this many seconds is shown at its own pace."""
_SECONDS = 6


def _within(name: str, value: Any, low: float, high: float) -> float:
    if not (isinstance(value, Real) and low <= float(value) <= high):
        raise MechsymError(f"{name} must be a number from {low} to {high}, not {value!r}.")
    return float(value)


class Animation:
    """`seconds` is the film's length, and `width` is in pixels. `graph` adds the coordinates against time."""

    def __init__(
        self,
        track: Track,
        seconds: float | None = None,
        fps: float = 25,
        trails: bool = True,
        forces: bool = True,
        graph: bool | None = None,
        width: int = 640,
    ) -> None:
        start, end = track.span
        if seconds is None:
            seconds = end - start if _REAL_TIME[0] <= end - start <= _REAL_TIME[1] else _SECONDS
        # A GIF counts in hundredths of a second.
        self._milliseconds = 10 * round(100 / _within("fps", fps, 1, 50))
        count = 1 + max(round(_within("seconds", seconds, 0.02, 600) * 1000 / self._milliseconds), 1)
        if count * _within("width", width, 100, 2000) ** 2 > _MOST_PIXELS:
            raise MechsymError(f"{count:,} frames of that width are too many. Lower seconds, fps or width.")
        self.times = np.linspace(start, end, count)
        self._stage = stage = Stage.for_track(track)
        self._table = track.at(self.times, stage.formulas)
        values, (t, paths) = stage.values(self._table), stage.paths(track)
        self._trails = [broken_at_jumps(t, points) for points in paths] if trails else []
        self._places = [track.at(self.times, stage.position(body)) for body in stage.movers] if trails else []
        frame = stage.frame(values, paths)
        self.figure = Figure(dpi=width / _INCHES)
        self.ax, graph_ax = _lay_out(self.figure, frame, stage.needs_graph if graph is None else graph)
        together = len(paths) > 1 and np.allclose(paths[0], paths[1], rtol=0, atol=1e-3 * frame.size)
        force = usual_force(stage, values) if forces else 0.0
        self.cast = Cast(
            self.ax, stage, stage.values(self._table[0]), fitted(frame, self.ax), force, together
        )
        self._clock = self.figure.text(0.98, 0.98, "", ha="right", va="top", parse_math=False)
        self._cursors = [graph_ax.axvline(start, color="0.3", lw=0.8)] if graph_ax else []
        if graph_ax:
            graphs.against_time(track, [], graph_ax, {"linewidth": 1.1})

    def draw(self, index: int) -> list[Artist]:
        """Move the figure to one frame. It gives the artists that moved, as FuncAnimation wants."""
        now, trails = self.times[index], []
        for (t, points), places in zip(self._trails, self._places, strict=True):
            passed = np.searchsorted(t, now, side="right")
            trails.append(np.vstack([points[max(passed - _LONGEST_TRAIL, 0) : passed], places[index]]))
        self.cast.update(self._stage.values(self._table[index]), trails)
        self._clock.set_text(self._stage.clock(now, self.times[-1]))
        for cursor in self._cursors:
            cursor.set_xdata([now, now])
        return sorted([*self.cast.artists, self._clock, *self._cursors], key=Artist.get_zorder)

    def frames(self, indices: Any = None) -> Iterator[Image.Image]:
        """Each frame, or the chosen ones, as a Pillow image."""
        canvas, moving = FigureCanvasAgg(self.figure), self.draw(0)
        for artist in moving:
            artist.set_animated(True)
        canvas.draw()
        background = canvas.copy_from_bbox(self.figure.bbox)
        for artist in moving:
            artist.set_animated(False)
        for index in range(len(self.times)) if indices is None else indices:
            canvas.restore_region(background)
            for artist in self.draw(index):
                self.figure.draw_artist(artist)
            yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

    @cached_property
    def _gif(self) -> bytes:
        # With one palette for all the frames, each is stored as only the box that changed.
        chosen = np.linspace(0, len(self.times) - 1, 3).astype(int)
        samples = np.vstack([np.asarray(frame) for frame in self.frames(chosen)])
        palette = _palette(Image.fromarray(samples))
        first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in self.frames())
        file = io.BytesIO()
        first.save(
            file,
            "GIF",
            save_all=True,
            append_images=rest,
            duration=self._milliseconds,
            loop=0,
            optimize=True,
        )
        return file.getvalue()

    def save(self, path: str | os.PathLike[str]) -> None:
        if Path(path).suffix.lower() != ".gif":
            raise MechsymError(f"A film is saved as a .gif file, not as {Path(path).name}.")
        with replacing(path) as draft:
            draft.write_bytes(self._gif)

    def _repr_html_(self) -> str:
        return f'<img alt="The motion" src="data:image/gif;base64,{base64.b64encode(self._gif).decode()}">'

    def __repr__(self) -> str:
        start, end = map(number_text, self.times[[0, -1]])
        return (
            f'A film of {len(self.times)} frames, from t = {start} to {end}. Keep it with .save("film.gif").'
        )


def _palette(image: Image.Image) -> Image.Image:
    """Its commonest colours exactly, but none so close together that Pillow's coarse lookup would mix them up."""
    counted = sorted(image.getcolors(1 << 24) or [], reverse=True)
    left = np.array([colour for _, colour in counted])
    kept: list[int] = []
    while len(left) and len(kept) < 3 * 256:
        kept += left[0].tolist()
        left = left[abs(left - left[0]).max(axis=1) > 12]
    palette = Image.new("P", (1, 1))
    palette.putpalette(kept)
    return palette


def _lay_out(figure: Figure, frame: Frame, with_graph: bool) -> tuple[Axes, Axes | None]:
    """Axes for the scene, in its own shape; and for a graph, under a wide scene or beside any other."""
    across, up = np.ptp(on_page(frame.corners), axis=0)
    left, right, bottom, top = 0.8, 0.3, 0.55, 0.4
    room = _INCHES - left - right
    if not with_graph:
        height = float(np.clip(room * up / across, 1.6, 3.9))
        boxes = [(left, bottom, room, height)]
    elif up < across / 2:
        height = max(room * up / across, 1.2) + 2.3
        boxes = [(left, bottom + 2.3, room, height - 2.3), (left, bottom, room, 1.7)]
    else:
        height, side = 2.7, float(np.clip(2.7 * across / up, 0.9, 2.2))
        boxes = [(left, bottom, side, height), (left + side + 0.85, bottom, room - side - 0.85, height)]
    size = (_INCHES, bottom + height + top)
    figure.set_size_inches(size)
    axes = [figure.add_axes(tuple(np.divide(box, size * 2))) for box in boxes]
    return axes[0], axes[1] if with_graph else None
