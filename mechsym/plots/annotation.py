"""Arrows, angles and labels on a diagram. Each label goes where it is farthest from what is already there."""

import numpy as np
from matplotlib.axes import Axes
from sympy import Expr

from mechsym.notation.printing import latex
from mechsym.plots import outlines
from mechsym.plots.scene import INK, arrow

TEXT_POINTS = 10
_DIRECTIONS = outlines.arc(np.zeros(2), 1, np.pi / 2, 5 * np.pi / 2)


class Annotator:
    """`unit` is the height of a line of text, in the units of the axes."""

    def __init__(self, ax: Axes, unit: float) -> None:
        self.ax, self.unit = ax, unit
        self._occupied = [np.empty((0, 2))]
        self._waiting: list[tuple[str, np.ndarray, float, np.ndarray | None, str]] = []

    def occupy(self, line: np.ndarray) -> None:
        """Keep labels off a polyline."""
        fractions = np.linspace(0, 1, 25 if len(line) < 20 else 2)[:, None, None]
        points = (line[:-1] + fractions * np.diff(line, axis=0)).reshape(-1, 2)
        self._occupied.append(points[np.isfinite(points).all(1)])

    def lower_left(self) -> np.ndarray:
        return np.vstack(self._occupied).min(0)

    def upper_right(self) -> np.ndarray:
        return np.vstack(self._occupied).max(0)

    def line(self, points: np.ndarray, dashed: bool = False) -> None:
        self.ax.plot(
            *points.T, color="0.35", lw=0.7, ls=(0, (4, 3)) if dashed else "-", zorder=1.5, clip_on=False
        )
        self.occupy(points)

    def arrow(
        self, tail: np.ndarray, head: np.ndarray, label: Expr | str, colour: str = INK, weight: float = 1.2
    ) -> None:
        arrow(self.ax, tail, head, colour, lw=weight)
        self.occupy(np.array([tail, head]))
        self.label(label, head, towards=outlines.unit(head - tail), colour=colour)

    def arrow_beside(self, centre: np.ndarray, reach: float, along: np.ndarray, label: Expr) -> None:
        """A short arrow next to a body, wherever there is most room; above it and ahead if that will do."""
        aside = outlines.normal(along) * (reach + 0.9 * self.unit)
        sides = sorted((aside, -aside), key=lambda side: (-round(side[1] / self.unit, 6), side[0]))
        ahead = (reach + 0.5 * self.unit, -1.1 * self.unit)
        tails = [centre + side + shift * along for side in sides for shift in ahead]
        shaft = np.linspace(0, 3.2 * self.unit, 8)[:, None, None] * along
        occupied = np.vstack(self._occupied)
        room = [np.linalg.norm(tail + shaft - occupied, axis=-1).min() / self.unit for tail in tails]
        tail = tails[np.argmax(np.minimum(room, 0.85 + reach / self.unit).round(2))]
        self.arrow(tail, tail + 2.2 * self.unit * along, label, weight=0.7)

    def distance(self, start: np.ndarray, end: np.ndarray, label: Expr, clear: float) -> None:
        """A dimension line, to the left of a height and below a width."""
        aside = outlines.normal(outlines.unit(end - start))
        aside = aside * (clear + self.unit) * (-1 if aside.sum() > 0 else 1)
        for point in (start, end):
            self.line(np.array([point + 0.5 * aside, point + 1.3 * aside]))
        arrow(self.ax, start + aside, end + aside, "0.35", lw=0.7, arrowstyle="<|-|>", mutation_scale=7)
        self.occupy(np.array([start, end]) + aside)
        self.label(label, (start + end) / 2 + aside, towards=outlines.unit(aside))

    def angle(self, corner: np.ndarray, start: float, end: float, label: Expr) -> None:
        """Measured from a dashed line in the direction `start`. A narrow angle is marked farther out."""
        radius = self.unit * float(np.clip(1.7 / max(abs(end - start), 0.1), 1.8, 4.5))
        self.line(
            np.array([corner, corner + (radius + 1.5 * self.unit) * outlines.heading(start)]), dashed=True
        )
        self.line(outlines.arc(corner, radius, start, end))
        middle = outlines.heading((start + end) / 2)
        self.label(label, corner + radius * middle, towards=middle)

    def label(
        self,
        text: Expr | str,
        at: np.ndarray,
        clear: float = 0.0,
        towards: np.ndarray | None = None,
        colour: str = INK,
    ) -> None:
        """`clear` is the radius of the thing at `at`. Text is plain; a formula is typeset."""
        self._waiting.append((text, at, clear, towards, colour))

    def finish(self, caption: str = "") -> None:
        """Place the labels, now that all the lines are known, and fit the view round everything."""
        for text, at, clear, towards, colour in self._waiting:
            typeset = not isinstance(text, str)
            written = f"${latex(text)}$" if typeset else text
            artist = self.ax.text(
                at[0],
                at[1],
                written,
                color=colour,
                ha="center",
                va="center",
                parse_math=typeset,
                zorder=6,
                size=TEXT_POINTS,
            )
            box = artist.get_window_extent()
            half = self.unit / 2 * np.array([box.width, box.height]) / (TEXT_POINTS * self.ax.figure.dpi / 72)
            reach = np.min(half / np.maximum(abs(_DIRECTIONS), 1e-9), axis=1, keepdims=True)
            places = at + _DIRECTIONS * (clear + 0.3 * self.unit + reach)
            gaps = (abs(np.vstack(self._occupied) - places[:, None]) - half).max(2).min(1) / self.unit
            leaning = 0.1 * _DIRECTIONS @ (np.array([0, 0.3]) if towards is None else towards)
            place = places[np.argmax(np.minimum(gaps, 0.2) + leaning)]
            artist.set_position(place)
            self.occupy(place + half * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]))
        points = np.vstack(self._occupied)
        (left, bottom), (right, top) = points.min(0) - 0.3 * self.unit, points.max(0) + 0.3 * self.unit
        self.ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        self.ax.set_axis_off()
        if caption:
            self.ax.text(
                (left + right) / 2, bottom, caption, ha="center", va="top", parse_math=False, size=TEXT_POINTS
            )
        # The labels were placed for this scale, so the axes change size rather than the drawing.
        size = (
            np.array([right - left, top - bottom])
            / self.unit
            * TEXT_POINTS
            / 72
            / (np.array(self.ax.figure.bbox.size) / self.ax.figure.dpi)
        )
        self.ax.set_position((*(self.ax.get_position(original=True).get_points().mean(0) - size / 2), *size))
