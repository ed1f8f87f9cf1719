"""The numbers of a simulated motion at one moment or at many."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from sympy import Expr

from mechsym.errors import MechsymError
from mechsym.model.reading import read_formula
from mechsym.model.setup import Setup
from mechsym.notation.display import Displayed, Line, line
from mechsym.notation.printing import Chain, Measure
from mechsym.notation.symbols import TIME, symbol

_MOST_SHOWN = 13
_DIGITS = 7


def formula_in(setup: Setup, name: Any) -> Expr:
    """A variable, an output by its name or its meaning, or a formula in those."""
    model = setup.model
    if isinstance(name, str):
        if symbol(name) in model.variables and symbol(name) not in model.outputs:
            return symbol(name)
        meant = [key.name for key, output in model.outputs.items() if output.meaning == name]
        if len(meant) == 1 and symbol(name) not in setup.symbols:
            name = meant[0]
    return read_formula(setup, name)


class Sample(Displayed, Mapping[str, Any]):
    """Maps "t", "x" and "x'" to floats, or to arrays. Outputs and formulas are worked out when asked for."""

    def __init__(self, setup: Setup, t: Any, state: np.ndarray, others: Callable[[Expr], Any]) -> None:
        self.setup, self._others = setup, others
        self._known = dict(zip((TIME, *setup.model.state), (t, *state), strict=True))

    def __getitem__(self, name: Any) -> Any:
        formula = formula_in(self.setup, name)
        found = self._known[formula] if formula in self._known else self._others(formula)
        return found if np.ndim(found) else float(found)

    def __contains__(self, name: object) -> bool:
        try:
            formula_in(self.setup, name)
        except MechsymError:
            return False
        return True

    def __iter__(self) -> Iterator[str]:
        return (name.name for name in self._known)

    def __len__(self) -> int:
        return len(self._known)

    def lines(self) -> Iterator[Line]:
        for name, values in list(self._known.items())[:_MOST_SHOWN]:
            dimension = self.setup.dimensions.get(name)
            if not np.ndim(values):
                yield line(Chain([name, Measure(float(values), dimension, _DIGITS)]))
            elif (finite := values[np.isfinite(values)]).size:
                yield line(
                    name,
                    ": from ",
                    Measure(finite.min(), dimension),
                    " to ",
                    Measure(finite.max(), dimension),
                )
        if len(self) > _MOST_SHOWN:
            yield line(f"and {len(self) - _MOST_SHOWN} more")
