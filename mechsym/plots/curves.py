"""Curves on labelled axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D
from matplotlib.mathtext import MathTextParser
from matplotlib.ticker import ScalarFormatter
from sympy import Expr

from mechsym.errors import MechsymError, suggestion
from mechsym.model.setup import Setup
from mechsym.notation.printing import latex, text
from mechsym.plots.schematic import turned
from mechsym.solve.sought import sought

_MOST_NAMED = 4
_MOST_IN_LEGEND = 10


def typeset(formula: Expr) -> str:
    """As mathematics; or as plain text, where matplotlib's own small TeX cannot set it."""
    written = f"${latex(formula)}$"
    try:
        MathTextParser("path").parse(written)
    except ValueError:
        return text(formula)
    return written


def with_unit(words: str, unit: str) -> str:
    return f"{words} ({unit})" if unit else words


def axis_label(quantity: Expr, unit: str = "") -> str:
    """Such as "$x$ (m)"."""
    return with_unit(typeset(quantity), unit)


@dataclass(frozen=True)
class Plotted:
    """A quantity on an axis. Its unit is empty if the system has none."""

    name: Expr
    expr: Expr
    unit: str
    meaning: str = ""

    @staticmethod
    def named(setup: Setup, source: Any) -> Plotted:
        found = sought(setup, source)
        unit = str(found.dimension or "") or "rad" * (found.expr in turned(setup))
        return Plotted(found.label, found.expr, unit if setup.dimensions else "", found.meaning)

    @property
    def label(self) -> str:
        return f"{self.meaning} {axis_label(self.name, self.unit)}".lstrip()


def shared_label(quantities: Sequence[Plotted]) -> str:
    """For an axis that several quantities share: "$x$, $y$ (m), $v$ (m/s)"."""
    if len(quantities) == 1:
        return quantities[0].label
    groups = []
    for unit in dict.fromkeys(quantity.unit for quantity in quantities):
        names = [quantity.name for quantity in quantities if quantity.unit == unit]
        joint, shown = (", ", names) if len(names) <= _MOST_NAMED else (" … ", (names[0], names[-1]))
        groups.append(with_unit(joint.join(map(typeset, shown)), unit))
    return ", ".join(groups)


def line_style(options: dict[str, Any]) -> dict[str, Any]:
    """Under their full names, so that `lw` overrides a `linewidth` of ours."""
    known = [name.removeprefix("set_") for name in dir(Line2D) if name.startswith("set_")]
    for name in options.keys() - known:
        raise MechsymError(f"A plot has no option {name}. {suggestion(name, known)}")
    return normalize_kwargs(options, Line2D)


def book_axes(ax: Axes, across: str, up: str) -> None:
    """Two labelled axes with no box round them."""
    ax.set_xlabel(across, math_fontfamily="cm")
    ax.set_ylabel(up, math_fontfamily="cm")
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="0.9", linewidth=0.6)
    ax.set_axisbelow(True)


def legend(ax: Axes, wanted: bool = False) -> None:
    """Where there are several named curves to tell apart, and not too many to list."""
    if (0 if wanted else 1) < len(ax.get_legend_handles_labels()[1]) <= _MOST_IN_LEGEND:
        # Finding the best place takes as long as drawing, point for point.
        points = sum(len(line.get_path()) for line in ax.lines)
        place: Any = "best" if points < 50_000 else "upper right"
        ax.legend(loc=place, framealpha=0.85, edgecolor="none", prop={"math_fontfamily": "cm"})


class DecimalComma(ScalarFormatter):
    """Tick labels such as 0,5."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return super().__call__(x, pos).replace(".", ",")
