"""Formulas and numbers as a book prints them, in Unicode text or in LaTeX."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from mechsym.notation import latex_printer, layout, text_printer
from mechsym.notation.dimension import Dimension
from mechsym.notation.names import escape_latex

__all__ = ["Chain", "Measure", "escape_latex", "latex", "number_latex", "number_text", "text"]


def number_text(value: float, digits: int = 4) -> str:
    return text_printer.with_power_of_ten(*layout.scientific(float(value) + 0.0, digits))


def number_latex(value: float, digits: int = 4) -> str:
    return latex_printer.with_power_of_ten(*layout.scientific(float(value) + 0.0, digits))


@dataclass(frozen=True)
class Measure:
    """A rounded number with its SI unit, if it has one: 35.31 m."""

    value: float
    dimension: Dimension | None = None
    digits: int = 4


class Chain(tuple[Any, ...]):
    """Formulas and measures that equal each other: Chain([x, formula, Measure(35.31, LENGTH)])."""


def text(item: Any) -> str:
    if isinstance(item, Chain):
        return " = ".join(map(text, item))
    if isinstance(item, Measure):
        return f"{number_text(item.value, item.digits)} {item.dimension or ''}".rstrip()
    return text_printer.TextPrinter().doprint(item)


def latex(item: Any, names: Mapping[sympy.Symbol, str] | None = None) -> str:
    """`names` gives LaTeX to print in place of some symbols."""
    if isinstance(item, Chain):
        return " = ".join(latex(part, names) for part in item)
    if isinstance(item, Measure):
        factors = item.dimension.factors if item.dimension else ()
        units = (rf"\mathrm{{{unit}}}" + (f"^{{{power}}}" if power != 1 else "") for unit, power in factors)
        return r"\,".join([number_latex(item.value, item.digits), *units])
    has_parameter_e = isinstance(item, sympy.Basic) and any(str(name) == "e" for name in item.free_symbols)
    return latex_printer.LatexPrinter(has_parameter_e, names or {}).doprint(item)
