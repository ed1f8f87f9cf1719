"""LaTeX for anything that mechsym returns."""

from collections.abc import Mapping
from typing import Any

from sympy import Basic, MatrixBase

from mechsym.errors import MechsymError
from mechsym.notation import foreign, printing
from mechsym.notation.display import Displayed, DisplayedList
from mechsym.notation.parse import Reader


def latex(anything: Any) -> str:
    """LaTeX for mathematics mode: of a formula, an answer, a derivation, a system, or a list or mapping of such."""
    if isinstance(anything, Displayed):
        return anything.as_latex()
    if isinstance(anything, str):
        return printing.latex(Reader(anything).anything(anything))
    if isinstance(anything, Basic | MatrixBase):
        return printing.latex(anything)
    if foreign.is_number(anything):
        return printing.number_latex(anything, digits=15)
    if isinstance(anything, Mapping | list | tuple):
        return DisplayedList(anything.values() if isinstance(anything, Mapping) else anything).as_latex()
    if type(anything).__module__.startswith("mechsym."):
        return DisplayedList(str(anything).splitlines()).as_latex()
    raise MechsymError(
        f"There is no LaTeX for {type(anything).__name__}: give a formula or something mechsym returned."
    )
