"""The picture in the live view. It is redrawn in full only when its frame or its scenery changes."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox, TransformedBbox

from mechsym.model.scene import Body
from mechsym.model.traversal import formulas_in
from mechsym.plots import schematic
from mechsym.plots.cast import Cast, fitted, usual_force
from mechsym.plots.live.session import GHOST_STEPS
from mechsym.plots.live.strip import Strip
from mechsym.plots.scene import BODY, INK, Frame, Values, numeric_vectors, on_page
from mechsym.plots.stage import Stage
from mechsym.plots.track import Track

_GHOST_COLOURS = ("#fd8d3c", "#41ab5d")
_TRAIL_POINTS = 1500
_WIDEST = 5
"""How many times its first size the frame may grow to, after a body that leaves it."""
_GRIP_PIXELS = 20
_ALONE = [(0.075, 0.17, 0.585, 0.75)]
_STACKED = [(0.075, 0.62, 0.585, 0.3), (0.075, 0.17, 0.585, 0.35)]
_SIDE_BY_SIDE = [(0.075, 0.17, 0.26, 0.75), (0.41, 0.17, 0.25, 0.75)]


class Screen:
    """`preview` is the motion as the problem states it, which sets the frame and the scale of the forces."""

    def __init__(self, figure: Figure, preview: Track) -> None:
        self.stage = stage = Stage.for_track(preview)
        self._canvas: Any = figure.canvas
        values = stage.values(preview.at(np.linspace(*preview.span, 200), stage.formulas))
        turned = {
            name: np.linspace(0, 7, 200) * n for n, name in enumerate(schematic.angles_of(stage.setup), 1)
        }
        frames = [stage.frame(values, stage.paths(preview)[1]), stage.frame({**values, **turned})]
        frame = Frame.joining(frames)
        across, up = np.ptp(on_page(frame.corners), axis=0)
        boxes = _ALONE if not stage.needs_graph else _STACKED if up < across / 2 else _SIDE_BY_SIDE
        self.ax, *others = map(figure.add_axes, boxes)
        self.strips = [Strip(ax, preview, _GHOST_COLOURS) for ax in others]
        self.home = self.frame = fitted(frame, self.ax)
        self._region = TransformedBbox(Bbox.from_extents(0.07, 0.165, 0.665, 0.985), figure.transFigure)
        self._force = usual_force(stage, values)
        self._places = numeric_vectors([body.position for body in stage.movers])
        self._scenery = {
            name for part in formulas_in((stage.scene.surfaces, stage.edges)) for name in part.free_symbols
        }
        self._trail: deque[np.ndarray] = deque(maxlen=_TRAIL_POINTS)
        self.clock = figure.text(0.66, 0.975, "", ha="right", va="top", parse_math=False, animated=True)
        self._built: Any = None
        self._background: Any = None
        self._canvas.mpl_connect("draw_event", self._keep_background)

    def clear_trails(self) -> None:
        self._trail.clear()
        for strip in self.strips:
            strip.clear()

    def extend_trails(self, rows: np.ndarray) -> None:
        """With rows of the movers' positions."""
        for places in rows.reshape(len(rows), len(self.stage.movers), -1):
            leap = abs(places - self._trail[-1]).max() if self._trail else np.nan
            if leap > self.frame.size / 3:
                self._trail.append(np.full_like(places, np.nan))
            if leap != 0:
                self._trail.append(places)

    def follow(self, values: Values) -> bool:
        """Widen the frame to keep the bodies in it. False if they have gone too far for that."""
        places = np.array(self._places(values))
        rim = 0.02 * self.frame.size
        if ((places >= self.frame.low + rim) & (places <= self.frame.high - rim)).all():
            return True
        spare = 0.6 * self.frame.size
        wider = Frame.holding(np.vstack([self.frame.low, self.frame.high, places - spare, places + spare]), 0)
        is_near = bool(np.isfinite(places).all()) and wider.size < _WIDEST * self.home.size
        self.frame = fitted(wider, self.ax) if is_near else self.home
        return is_near

    def show(self, states: Sequence[Values]) -> None:
        """The motion's values, and then those of any ghosts."""
        values, *ghosts = states
        look = (
            self.frame.corners.tolist(),
            len(ghosts),
            [values[name] for name in self._scenery if name in values],
        )
        if look != self._built:
            self._build(values, len(ghosts))
            self._built = look
        if any(strip.add(states) for strip in self.strips):
            self._background = None
        self.cast.update(values, list(np.swapaxes(self._trail, 0, 1)))
        for view, own in zip(self.ghosts, ghosts, strict=True):
            view.update(own)
        if self._background is None or not self._canvas.supports_blit:
            self._canvas.draw_idle()
        else:
            self._canvas.restore_region(self._background)
            self._draw_moving()
            self._canvas.blit(self._region)

    def _build(self, values: Values, ghosts: int) -> None:
        self.ax.clear()
        self.cast = Cast(self.ax, self.stage, values, self.frame, self._force)
        self.ghosts = [self.cast.ghost(self.ax, values, colour) for colour in _GHOST_COLOURS[:ghosts]]
        moving = [
            *(artist for view in self.ghosts for artist in view.artists),
            *self.cast.artists,
            self.clock,
        ]
        moving += (line for strip in self.strips for line in strip.lines)
        self._moving = sorted(moving, key=Artist.get_zorder)
        for artist in moving:
            artist.set_animated(self._canvas.supports_blit)
        if ghosts:
            dots = [Line2D([], [], ls="", marker="o", color=c, mec=INK) for c in (BODY, *_GHOST_COLOURS)]
            names = ["dt", *(f"dt/{1 / part:g}" for part in GHOST_STEPS)]
            self.ax.legend(
                dots, names, loc="upper right", ncols=3, frameon=False, handletextpad=0, fontsize=9
            )
        self._background = None

    def _keep_background(self, _: Any) -> None:
        if self._built and self._canvas.supports_blit and not self._canvas.is_saving():
            self._background = self._canvas.copy_from_bbox(self._region)
            self._draw_moving()

    def _draw_moving(self) -> None:
        for artist in self._moving:
            self.ax.draw_artist(artist)

    def body_at(self, x: float, y: float) -> tuple[Body, np.ndarray] | None:
        """The movable body that is drawn at this pixel, or near it, with its centre."""
        view, bodies = self.cast.view, self.stage.scene.bodies
        gaps = np.hypot(*(self.ax.transData.transform(view.centres) - (x, y)).T)
        for index in np.argsort(gaps):
            is_hit = gaps[index] < _GRIP_PIXELS or view.bodies[index].contains_point((x, y))
            if is_hit and bodies[index] in self.stage.movers:
                return bodies[index], view.centres[index].copy()
        return None
