"""A graph of the coordinates that scrolls, for a live view whose scene is only a line or a schematic."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from mechsym.notation.symbols import TIME
from mechsym.plots.curves import Plotted, book_axes, legend, shared_label, with_unit
from mechsym.plots.graphs import coordinates
from mechsym.plots.scene import Values
from mechsym.plots.track import Track, ranges

_MOST_CURVES = 4
_MOST_POINTS = 3000


class Strip:
    def __init__(self, ax: Axes, preview: Track, ghost_colours: Sequence[str]) -> None:
        self.ax, self._span = ax, preview.span[1] or 1.0
        quantities = coordinates(preview.setup)[:_MOST_CURVES]
        self._names = [TIME, *(quantity.expr for quantity in quantities)]
        self.lines = [ax.plot([], [], lw=1.2, label=quantity.label)[0] for quantity in quantities]
        self.lines += [ax.plot([], [], lw=0.9, color=colour, zorder=1)[0] for colour in ghost_colours]
        self._rows: deque[list[float]] = deque(maxlen=_MOST_POINTS)
        self._usual = preview.rows(self._names[1:])[1].ravel()
        unit = Plotted.named(preview.setup, TIME.name).unit
        book_axes(ax, with_unit("time from now", unit), shared_label(quantities))
        legend(ax)
        ax.set_xlim(-self._span, 0)
        self._fit(self._usual, 0.1)

    def _fit(self, values: np.ndarray, margin: float) -> None:
        spare = margin * (ranges(values) if values.any() else 10.0)
        self.ax.set_ylim(values.min() - spare, values.max() + spare)

    def clear(self) -> None:
        self._rows.clear()

    def add(self, states: Sequence[Values]) -> bool:
        """The motion's values, then the ghosts', of which the first coordinate shows. True if the axes changed."""
        row = [states[0][name] for name in self._names] + [ghost[self._names[1]] for ghost in states[1:]]
        if self._rows and self._rows[-1][0] == row[0]:
            self._rows.pop()
        self._rows.append(row + [np.nan] * (1 + len(self.lines) - len(row)))
        while self._rows[0][0] < row[0] - self._span:
            self._rows.popleft()
        t, *columns = np.array(self._rows).T
        for line, column in zip(self.lines, columns, strict=True):
            line.set_data(t - t[-1], column)
        (low, high), now = self.ax.get_ylim(), np.array(row[1 : len(self._names)])
        wanted = np.append(self._usual, now)
        is_lost = now.min() < low or now.max() > high or (len(t) == 1 and high - low > 4 * np.ptp(wanted) > 0)
        if is_lost:
            self._fit(wanted, 0.4)
        return bool(is_lost)
