"""A `Scene` at one state, on ordinary flat axes. `update` moves the same artists to another state.

A scene in three dimensions is projected, so that one kind of artist serves both.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import sympy
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch, Polygon
from sympy import Symbol

from mechsym.model.scene import Scene, Surface, Vector
from mechsym.plots import outlines

type Values = Mapping[Symbol, Any]
"""A number for each symbol in the scene's formulas; arrays give many states at once."""

INK, BODY, GROUND, FORCE = "#222222", "#c6dbef", "#e8e8e8", "#b2182b"
PULLEY = "(pulley)"
"""The name of a body that only the picture has."""
_AZIMUTH, _ELEVATION = np.radians(25), np.radians(22)
_CAMERA = np.array(
    [
        (np.cos(_AZIMUTH), -np.sin(_AZIMUTH) * np.sin(_ELEVATION)),
        (np.sin(_AZIMUTH), np.cos(_AZIMUTH) * np.sin(_ELEVATION)),
        (0, np.cos(_ELEVATION)),
    ]
)
MARKS: dict[str, dict[str, Any]] = {
    "pivot": {"marker": "o", "markersize": 4, "color": INK},
    "centre": {"marker": "o", "markersize": 13, "color": INK, "markerfacecolor": GROUND},
    "target": {"marker": "x", "markersize": 8, "color": FORCE},
}


def on_page(points: np.ndarray) -> np.ndarray:
    """Points or vectors, with their components along the last axis, as they are drawn."""
    return points @ _CAMERA if points.shape[-1] == 3 else points


def numeric_vectors(vectors: Sequence[Vector]) -> Callable[[Values], list[np.ndarray]]:
    """A function that gives each vector as an array, with its components along the last axis."""
    return _compiled(tuple(map(tuple, vectors)))


@lru_cache(64)
def _compiled(vectors: tuple[Vector, ...]) -> Callable[[Values], list[np.ndarray]]:
    flat = [sympy.S(component) for vector in vectors for component in vector]
    names = sorted({name for component in flat for name in component.free_symbols}, key=str)
    renamed = {name: Symbol(f"a{i}", real=True) for i, name in enumerate(names)}
    function = sympy.lambdify(list(renamed.values()), [c.xreplace(renamed) for c in flat], "numpy", cse=True)
    ends = np.cumsum([len(vector) for vector in vectors], dtype=int)

    def evaluate(values: Values) -> list[np.ndarray]:
        with np.errstate(all="ignore"):
            components = function(*(np.asarray(values[name], float) for name in names))
        stacked = np.stack(np.broadcast_arrays(0.0, *components), axis=-1)[..., 1:]
        return np.split(stacked, ends, axis=-1)[:-1]

    return evaluate


def moving_vectors(scene: Scene) -> Iterator[Vector]:
    """All that a view works out for each state, in the order that it uses them."""
    for body in scene.bodies:
        yield from (body.position, body.size, tuple(part for axis in body.axes for part in axis))
    yield from (end for link in scene.links for end in link.ends)
    yield from (marker.position for marker in scene.markers)
    yield from (vector for force in scene.arrows for vector in (force.point, force.vector))


@dataclass(frozen=True)
class Frame:
    """The box in space that a picture shows."""

    low: np.ndarray
    high: np.ndarray

    @staticmethod
    def around(scene: Scene, values: Values, *paths: np.ndarray, margin: float = 0.2) -> Frame:
        """Round all that the scene holds, in every state that `values` gives, and round any `paths`."""
        anchors = [end for link in scene.links for end in link.ends] + [m.position for m in scene.markers]
        places = numeric_vectors([*(body.position for body in scene.bodies), *anchors])(values)
        points = np.vstack([*places, *paths]).reshape(-1, places[0].shape[-1])
        sizes = numeric_vectors([(0, *body.size) for body in scene.bodies])(values)
        reach = max(float(np.max(size)) for size in sizes)
        return Frame.holding(np.vstack([points - reach, points + reach]), margin)

    @staticmethod
    def holding(points: np.ndarray, margin: float) -> Frame:
        """`margin` is a part of the longest side."""
        low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
        spare = margin * (float(np.max(high - low)) or 2.0)
        return Frame(low - spare, high + spare)

    @staticmethod
    def joining(frames: Iterable[Frame]) -> Frame:
        return Frame.holding(np.array([corner for frame in frames for corner in (frame.low, frame.high)]), 0)

    @property
    def size(self) -> float:
        return float(np.max(self.high - self.low))

    @property
    def corners(self) -> np.ndarray:
        return np.stack(np.meshgrid(*zip(self.low, self.high, strict=True)), -1).reshape(-1, len(self.low))

    def show(self, ax: Axes) -> None:
        (left, bottom), (right, top) = on_page(self.corners).min(0), on_page(self.corners).max(0)
        ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")


class SceneView:
    """With `scenery` off only what moves is drawn, as for a ghost beside the main picture.

    `force_scale` is the length of an arrow per unit of force; without it no force is drawn.
    With `apart`, bodies at the same place are drawn side by side.
    """

    def __init__(
        self,
        ax: Axes,
        scene: Scene,
        values: Values,
        frame: Frame,
        *,
        force_scale: float | None = None,
        colour: str = BODY,
        alpha: float = 1.0,
        scenery: bool = True,
        body_size: float = 0.035,
        apart: bool = False,
    ) -> None:
        self.scene, self.frame, self.force_scale = scene, frame, force_scale
        self.radius = frame.size * body_size * (1 if len(scene.bodies) < 6 else 0.4)
        """Of a body whose size is not stated."""
        self.centres = np.zeros((len(scene.bodies), 2))
        """Where each body is drawn: one of no stated size rests on a surface rather than in it."""
        self.wholes = {body.part_of for body in scene.bodies}
        """The bodies that their parts stand for, and that are drawn as a dot."""
        self._apart = apart
        self._arrows = [a for a in scene.arrows if not a.torque] if force_scale else []
        self._evaluate = numeric_vectors(list(moving_vectors(replace(scene, arrows=tuple(self._arrows)))))
        self._grounds = [
            ax.plot([], [], color=INK, lw=1, zorder=1.1, visible=scenery)[0] for _ in scene.surfaces
        ]
        self._fills = [_ground(ax, surface, scenery) for surface in scene.surfaces]
        self._links = [ax.plot([], [], color=INK, lw=1.1, alpha=alpha, zorder=2)[0] for _ in scene.links]
        self._markers = [
            ax.plot([], [], **MARKS[m.kind], zorder=3, visible=scenery)[0] for m in scene.markers
        ]
        self.bodies = [
            Polygon(np.zeros((3, 2)), facecolor=colour, edgecolor=INK, lw=0.9, alpha=alpha, zorder=4)
            for _ in scene.bodies
        ]
        for body, patch in zip(scene.bodies, self.bodies, strict=True):
            if body.name == PULLEY:
                patch.set(facecolor=GROUND, zorder=2.5)
            ax.add_patch(patch)
        self.forces = [arrow(ax, np.zeros(2), np.zeros(2), FORCE) for _ in self._arrows]
        self.force_ends = np.zeros((len(self.forces), 2, 2))
        self.artists: list[Artist] = [*self._links, *self._markers, *self.bodies, *self.forces]
        """What `update` moves."""
        self.lay_surfaces(values)
        self.update(values)

    def lay_surfaces(self, values: Values) -> None:
        """Surfaces stay put during a motion. Call this again when a parameter changes."""
        self.surface_lines = [surface_line(surface, values, self.frame) for surface in self.scene.surfaces]
        for surface, line, ground, fill in zip(
            self.scene.surfaces, self.surface_lines, self._grounds, self._fills, strict=True
        ):
            ground.set_data(*line.T)
            fill.set_xy(np.zeros((3, 2)))
            if len(self.frame.low) == 3:
                ground.set(color="0.6", linewidth=0.5)
            elif len(edge := line[np.isfinite(line).all(1)]) > 1:
                below = np.array([outlines.normal(outlines.unit(step)) for step in np.gradient(edge, axis=0)])
                fill.set_xy(np.vstack([edge, (edge - self._thickness(surface, edge, below) * below)[::-1]]))

    def _thickness(self, surface: Surface, edge: np.ndarray, normals: np.ndarray) -> float:
        """Signed, so that a wall lies on the side away from the middle of the picture, and other ground below."""
        middle = len(edge) // 2
        inward = ((self.frame.low + self.frame.high) / 2 - edge[middle]) @ normals[middle]
        is_wall = surface.kind != "incline" and np.ptp(normals, axis=0).max() < 1e-9
        far = is_wall and abs(inward) > 0.1 * self.frame.size
        return 0.9 * self.radius * np.sign(inward if far else normals[:, 1].sum() or 1)

    def update(self, values: Values) -> list[Artist]:
        found = iter(self._evaluate(values))
        shifts = {}
        for i, (body, patch) in enumerate(zip(self.scene.bodies, self.bodies, strict=True)):
            position, size, own_axes = next(found), next(found), next(found)
            count = len(position)
            axes = on_page(own_axes.reshape(-1, count) if own_axes.size == count**2 else np.eye(count))
            self.centres[i] = on_page(position)
            if count == 2 and not size.size:
                self.centres[i], axes = self._resting(position, axes, lies_flat=body.shape == "box")
            while (
                self._apart
                and (np.linalg.norm(self.centres[:i] - self.centres[i], axis=1) < self.radius / 9).any()
            ):
                self.centres[i, 0] += 2.5 * self.radius
            shifts[body.name] = self.centres[i] - on_page(position)
            halves = outlines.half_sides(
                body.shape, size, self.radius / (5 if body.name in self.wholes else 1), count
            )
            patch.set_xy(self.centres[i] + outlines.body(body.shape, halves, axes, bool(body.axes)))
        for link, line in zip(self.scene.links, self._links, strict=True):
            line.set_data(
                *outlines.link(link.kind, on_page(next(found)), on_page(next(found)), 0.7 * self.radius).T
            )
        for mark in self._markers:
            mark.set_data(*on_page(next(found))[:, None])
        for force, pointer, ends in zip(self._arrows, self.forces, self.force_ends, strict=True):
            tail = on_page(next(found)) + shifts[force.body]
            length = np.nan_to_num(on_page(next(found))) * self.force_scale
            ends[:] = tail, tail + length
            pointer.set_positions(*ends)
            pointer.set_visible(float(np.linalg.norm(length)) > self.radius / 2)
        return self.artists

    def outlines(self) -> Iterator[np.ndarray]:
        """Everything that is drawn but forces, as polylines."""
        yield from (patch.get_xy() for patch in (*self.bodies, *self._fills) if patch.get_xy().any())
        yield from (np.asarray(line.get_xydata()) for line in (*self._grounds, *self._links))
        for mark in self._markers:
            yield outlines.arc(np.asarray(mark.get_xydata())[0], self.radius, 0, 2 * np.pi)

    def _resting(
        self, position: np.ndarray, axes: np.ndarray, lies_flat: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """The centre and axes of a body that is lifted clear of any surface it touches."""
        for line in (line for line in self.surface_lines if np.isfinite(np.diff(line, axis=0)).any()):
            foot, tangent = outlines.nearest_on(line, position)
            if np.linalg.norm(position - foot) < self.radius:
                tangent = tangent if tangent[0] >= 0 else -tangent
                up = outlines.normal(tangent)
                side = -1 if (position - foot) @ up < -self.radius / 20 else 1
                return foot + side * self.radius * up, np.array([tangent, up]) if lies_flat else axes
        return position, axes


def arrow(ax: Axes, tail: np.ndarray, head: np.ndarray, colour: str = INK, **style: Any) -> FancyArrowPatch:
    style = {"arrowstyle": "-|>", "mutation_scale": 10, "lw": 1.2, "zorder": 5, "clip_on": False, **style}
    pointer = FancyArrowPatch(tuple(tail), tuple(head), color=colour, shrinkA=0, shrinkB=0, **style)
    ax.add_artist(pointer)
    return pointer


def _ground(ax: Axes, surface: Surface, visible: bool) -> Polygon:
    hatch = "////" if surface.rough else None
    patch = Polygon(np.zeros((3, 2)), facecolor=GROUND, edgecolor="0.55", lw=0, hatch=hatch, visible=visible)
    ax.add_artist(patch)
    return patch


def surface_line(surface: Surface, values: Values, frame: Frame) -> np.ndarray:
    """The part of a curve that lies in the frame, or a surface's grid lines, on the page."""
    evaluate = numeric_vectors([surface.position])

    def points(*parameters: np.ndarray) -> np.ndarray:
        return evaluate({**values, **dict(zip(surface.parameters, parameters, strict=True))})[0]

    if len(surface.parameters) == 2:
        fine, coarse = np.append(np.linspace(0, 1, 50), np.nan), np.linspace(0, 1, 13)
        along, across = (grid.ravel() for grid in np.meshgrid(fine, coarse))
        fractions = np.array([[*along, *across], [*across, *along]])
        return on_page(points(*frame.low[:2, None] + fractions * (frame.high - frame.low)[:2, None]))
    reach = np.linalg.norm(np.maximum(abs(frame.low), abs(frame.high)))
    trials = np.linspace(-2 * reach, 2 * reach, 4001)
    inside = ((points(trials) >= frame.low) & (points(trials) <= frame.high)).all(1)
    if not inside.any():
        return np.full((2, 2), np.nan)
    # A curve that never leaves the frame is closed, and its parameter is an angle.
    first, last = (-np.pi, np.pi) if inside.all() else trials[inside][[0, -1]]
    return on_page(points(np.linspace(first, last, 400)))
