"""Long curves, cut down to the points that can be seen."""

import numpy as np

from mechsym.plots.track import ranges

_MOST_KEPT_WHOLE = 20_000
_COLUMNS = 2_000
_CELLS = 500


def envelope(across: np.ndarray, up: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest point in each thin column of a graph. `across` ascends."""
    if len(across) <= _MOST_KEPT_WHOLE:
        return across, up
    edges = np.searchsorted(across, np.linspace(across[0], across[-1], _COLUMNS, endpoint=False))
    starts = np.unique(edges)
    kept = [0, len(up) - 1]
    for start, column in zip(starts, np.split(up, starts[1:]), strict=True):
        kept += (start + column.argmin(), start + column.argmax())
    rows = np.unique(kept)
    return across[rows], up[rows]


def unretraced(points: np.ndarray) -> np.ndarray:
    """A path without the segments that only go over old ground. Rows of nan lift the pen."""
    if len(points) <= _MOST_KEPT_WHOLE:
        return points
    middles = np.nan_to_num((points[1:] + points[:-1]) / 2 - np.fmin.reduce(points, axis=0))
    cells = (middles / ranges(points) * _CELLS).astype(np.int64) @ (_CELLS + 1) ** np.arange(points.shape[1])
    # All of the first visit to a cell is kept, so that a slow path has no gaps.
    entries = np.append(True, cells[1:] != cells[:-1])
    is_first = np.zeros(entries.sum(), bool)
    is_first[np.unique(cells[entries], return_index=True)[1]] = True
    drawn = is_first[np.cumsum(entries) - 1]
    arrives, leaves = np.append(False, drawn), np.append(drawn, False)
    rows = np.flatnonzero(arrives | leaves)
    return np.insert(points[rows], np.flatnonzero(~leaves[rows]) + 1, np.nan, axis=0)
