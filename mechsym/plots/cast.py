"""The moving part of a picture, for films and the live view: a scene with its trails and force labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from mechsym.notation.printing import number_text
from mechsym.plots import outlines
from mechsym.plots.curves import book_axes, typeset
from mechsym.plots.scene import FORCE, Frame, SceneView, Values, numeric_vectors, on_page
from mechsym.plots.stage import Stage

TRAIL = "#4292c6"
_LONGEST_ARROW = 0.14
"""As a part of the frame."""


def fitted(frame: Frame, ax: Axes) -> Frame:
    """A flat frame, widened to the shape of the axes."""
    if len(frame.low) == 3:
        return frame
    shape = ax.get_position(original=True).size * ax.figure.figure.get_size_inches()
    middle, sides = (frame.low + frame.high) / 2, shape * np.max((frame.high - frame.low) / shape)
    return Frame(middle - sides / 2, middle + sides / 2)


def usual_force(stage: Stage, values: Values) -> float:
    """The size that the strongest force seldom exceeds in these states; 0 if there is none to draw."""
    vectors = numeric_vectors([arrow.vector for arrow in stage.scene.arrows])(values)
    sizes = (np.nan_to_num(np.linalg.norm(vector, axis=-1)) for vector in vectors)
    return max((float(np.percentile(size, 97) or np.max(size)) for size in sizes), default=0.0)


class Cast:
    """`force` is the size of a force with a long arrow; with 0, no arrows are drawn."""

    def __init__(
        self, ax: Axes, stage: Stage, values: Values, frame: Frame, force: float, apart: bool = False
    ) -> None:
        self.stage, self.frame = stage, frame
        _set_axes(ax, stage, frame)
        _draw_edges(ax, stage, values)
        scale = _LONGEST_ARROW * frame.size / force if force else None
        self.view = SceneView(ax, stage.scene, values, frame, force_scale=scale, body_size=0.022, apart=apart)
        self.trails = [ax.plot([], [], color=TRAIL, lw=1.2, alpha=0.8, zorder=1.5)[0] for _ in stage.movers]
        style: dict[str, Any] = {"ha": "center", "va": "center", "math_fontfamily": "cm", "clip_on": True}
        self._labels = [
            ax.text(0, 0, typeset(arrow.label), color=FORCE, zorder=6, **style)
            for arrow in (stage.scene.arrows if force else ())
        ]
        self._names = [ax.text(0, 0, name, zorder=6, **style) for name in stage.captions]
        for pointer in self.view.forces:
            pointer.set(clip_on=True, clip_box=ax.bbox)
        self.artists: list[Artist] = [*self.trails, *self.view.artists, *self._labels, *self._names]

    def update(self, values: Values, trails: Sequence[np.ndarray]) -> None:
        view = self.view
        view.update(values)
        for line, points in zip(self.trails, trails, strict=False):
            line.set_data(*on_page(points).T)
        for label, pointer, (tail, head) in zip(self._labels, view.forces, view.force_ends, strict=True):
            along = outlines.unit(head - tail)
            beyond = head + view.radius * (0.5 * along + 1.1 * outlines.normal(along))
            label.set(position=beyond, visible=pointer.get_visible() and np.hypot(*head - tail) > view.radius)
        for name, centre in zip(self._names, view.centres, strict=False):
            name.set_position(tuple(centre + 1.6 * view.radius))

    def ghost(self, ax: Axes, values: Values, colour: str) -> SceneView:
        """The same bodies again, faint, to be moved separately."""
        return SceneView(
            ax,
            self.stage.scene,
            values,
            self.frame,
            colour=colour,
            alpha=0.55,
            scenery=False,
            body_size=0.022,
        )


def _set_axes(ax: Axes, stage: Stage, frame: Frame) -> None:
    frame.show(ax)
    if len(frame.low) == 3:
        _draw_corner(ax, stage, frame)
        return
    book_axes(ax, *stage.labels)
    ax.grid(False)
    for axis, side, label in zip((ax.xaxis, ax.yaxis), ("bottom", "left"), stage.labels, strict=True):
        axis.set_visible(bool(label))
        ax.spines[side].set_visible(bool(label))


def _draw_edges(ax: Axes, stage: Stage, values: Values) -> None:
    places = [body.position for body in stage.movers if len(body.position) == 2]
    for name, edge in stage.edges:
        for index in {place.index(name) for place in places if name in place}:
            at = numeric_vectors([(edge,)])(values)[0][0]
            (ax.axvline, ax.axhline)[index](at, color="0.6", lw=0.8, linestyle=":", zorder=0.5)


def _draw_corner(ax: Axes, stage: Stage, frame: Frame) -> None:
    """Three edges of the frame, with their ends numbered, and a floor to judge depth by."""
    ax.set_axis_off()
    sides = np.diag(frame.high - frame.low)
    corner = frame.low
    starts = (corner, corner + sides[0], corner)
    placings = (
        (0.5, (-6, -4), "right", "top"),
        (0.5, (8, -2), "left", "top"),
        (1, (0, 3), "center", "bottom"),
    )
    for axis, (part, offset, across, up) in enumerate(placings):
        ax.plot(*on_page(starts[axis] + np.outer((0, 1), sides[axis])).T, color="0.45", lw=0.8, zorder=0.5)
        words = (
            f"{stage.labels[axis]}\n{number_text(frame.low[axis], 3)} to {number_text(frame.high[axis], 3)}"
        )
        look: dict[str, Any] = {"size": 8, "color": "0.3", "ha": across, "va": up, "math_fontfamily": "cm"}
        place = on_page(starts[axis] + part * sides[axis])
        ax.annotate(words, tuple(place), offset, textcoords="offset points", annotation_clip=False, **look)
    for along, other in ((0, 1), (1, 0)) if not stage.scene.surfaces else ():
        for part in np.linspace(0, 1, 7):
            start = corner + part * sides[other]
            ax.plot(*on_page(np.array([start, start + sides[along]])).T, color="0.88", lw=0.6, zorder=0.4)
