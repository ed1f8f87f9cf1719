"""Curves on labelled axes."""

from matplotlib.axes import Axes
from matplotlib.ticker import ScalarFormatter
from sympy import Expr

from mechsym.notation.printing import latex


def axis_label(quantity: Expr, unit: str = "") -> str:
    """Such as "$x$ (m)"."""
    return f"${latex(quantity)}$" + (f" ({unit})" if unit else "")


def book_axes(ax: Axes, across: str, up: str) -> None:
    """Two labelled axes with no box round them."""
    ax.set_xlabel(across, math_fontfamily="cm")
    ax.set_ylabel(up, math_fontfamily="cm")
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="0.9", linewidth=0.6)
    ax.set_axisbelow(True)


class DecimalComma(ScalarFormatter):
    """Tick labels such as 0,5."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return super().__call__(x, pos).replace(".", ",")
