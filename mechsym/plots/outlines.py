"""The outlines of bodies and links, as arrays with one point to a row."""

from itertools import product

import numpy as np

_CIRCLE = np.array([(np.cos(angle), np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 49)])
_POLYGONS = {
    "box": np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]),
    "ship": np.array([(1.4, 0), (-1, 0.9), (-0.5, 0), (-1, -0.9), (1.4, 0)]),
}
_POLYGONS["rod"] = _POLYGONS["box"]
_CORNERS = np.array(list(product((-1, 1), repeat=3)))
_CUBOID_EDGES = _CORNERS[[0, 1, 3, 2, 0, 4, 5, 1, 5, 7, 3, 7, 6, 2, 6, 4]]
_COILS = 7


def normal(direction: np.ndarray) -> np.ndarray:
    """A quarter turn anticlockwise."""
    return np.array([-direction[1], direction[0]])


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1.0)


def heading(angle: float) -> np.ndarray:
    return np.array([np.cos(angle), np.sin(angle)])


def bearing(vector: np.ndarray) -> float:
    return float(np.arctan2(vector[1], vector[0]))


def half_sides(shape: str, size: np.ndarray, usual: float, dimensions: int) -> np.ndarray:
    """How far a body reaches along each of its axes. `usual` serves where its size is not stated."""
    halves = np.full(dimensions, usual)
    if shape in ("point", "disc", "sphere"):
        return np.full(dimensions, size[0]) if len(size) else halves
    if shape == "rod":
        halves = np.array([4 * usual, *[usual / 4] * (dimensions - 1)])
    elif shape == "box":
        halves[0] *= 1.4
    halves[: len(size)] = size[:dimensions] / 2
    return halves


def body(shape: str, halves: np.ndarray, axes: np.ndarray, turns: bool) -> np.ndarray:
    """About the body's centre. `axes` are its own, as they appear on the page."""
    if shape in _POLYGONS:
        points = _CUBOID_EDGES if len(axes) == 3 else _POLYGONS[shape]
        return (points * halves) @ axes
    rim = halves[0] * _CIRCLE
    if not turns or shape == "point":
        return rim
    spoke = axes[0] * halves[0]
    along = unit(spoke)
    return np.vstack([rim @ np.array([along, normal(along)]), spoke, (0, 0), spoke])


def link(kind: str, start: np.ndarray, end: np.ndarray, thickness: float) -> np.ndarray:
    """A rod, a zigzag or a dashpot. Rows of nan lift the pen."""
    if kind == "spring":
        coils = [(0.12 + 0.76 * (i + 0.5) / (2 * _COILS), (-1) ** i) for i in range(2 * _COILS)]
        pattern = [(0, 0), (0.12, 0), *coils, (0.88, 0), (1, 0)]
    elif kind == "damper":
        lift = (np.nan, np.nan)
        pot = [(0, 0), (0.4, 0), lift, (0.6, 1), (0.4, 1), (0.4, -1), (0.6, -1)]
        pattern = [*pot, lift, (0.5, 0.7), (0.5, -0.7), lift, (0.5, 0), (1, 0)]
    else:
        pattern = [(0, 0), (1, 0)]
    return start + np.array(pattern) @ np.array([end - start, thickness * normal(unit(end - start))])


def arc(centre: np.ndarray, radius: float, start: float, end: float) -> np.ndarray:
    angles = np.linspace(start, end, 30)
    return centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def nearest_on(line: np.ndarray, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The point of a polyline nearest to `point`, and the unit tangent there."""
    starts, steps = line[:-1], np.diff(line, axis=0)
    with np.errstate(invalid="ignore"):
        along = np.clip(((point - starts) * steps).sum(1) / (steps**2).sum(1), 0, 1)
    feet = starts + along[:, None] * steps
    best = np.nanargmin(((feet - point) ** 2).sum(1))
    return feet[best], unit(steps[best])
