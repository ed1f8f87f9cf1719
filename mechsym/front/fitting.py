"""Estimates of parameters from measurements."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sympy import Symbol

from mechsym.errors import MechsymError, suggestion
from mechsym.model.setup import Setup
from mechsym.notation import parse
from mechsym.notation.dimension import Dimension
from mechsym.notation.display import Displayed, Line, line
from mechsym.notation.printing import Measure
from mechsym.validate.estimation import Estimation, estimate
from mechsym.validate.finding import amount
from mechsym.validate.reading.sources import read_table


def fit(
    setup: Setup, source: Any, names: Sequence[str] | str, columns: Mapping[str, Any] | None = None
) -> Estimates:
    """A value that was given for one of `names` serves as the first guess."""
    wanted = list(dict.fromkeys(map(parse.name, names if isinstance(names, list | tuple | set) else [names])))
    in_start = {name for value in setup.start.values() for name in value.free_symbols}
    known = {*setup.model.parameters, *in_start} - setup.unstated - setup.labels
    for name in wanted:
        if name not in known:
            raise MechsymError(
                f"{name} is not a parameter of this motion. {suggestion(name.name, map(str, known))}"
            )
    if not wanted:
        raise MechsymError(f"Name the parameters to fit. {suggestion('', map(str, known))}")
    return Estimates(setup, wanted, estimate(setup, read_table(source), wanted, columns))


@dataclass(frozen=True, repr=False)
class Estimate(Displayed):
    """`error` is one standard deviation."""

    name: Symbol
    value: float
    error: float
    dimension: Dimension | None = None

    def __float__(self) -> float:
        return self.value

    def lines(self) -> Iterator[Line]:
        digits = (
            2 + math.floor(math.log10(abs(self.value) or 1)) - math.floor(math.log10(self.error or 1e-15))
        )
        value = Measure(self.value, None, min(max(digits, 1), 12))
        yield line(self.name, " = ", value, " ± ", Measure(self.error, self.dimension, 2))


class Estimates(Displayed, Mapping[str, Estimate]):
    """An `Estimate` for each name, with their `covariance` and the `noise` found in each column."""

    def __init__(self, setup: Setup, names: Sequence[Symbol], found: Estimation) -> None:
        self._setup, self._found = setup, found
        self.covariance = found.covariance
        self.noise = {name.name: level for name, level in found.noise.items()}
        self._estimates = {
            name.name: Estimate(name, float(value), float(error), setup.dimensions.get(name))
            for name, value, error in zip(
                names, found.values, np.sqrt(np.diag(found.covariance)), strict=True
            )
        }

    def __getitem__(self, name: Any) -> Estimate:
        return self._estimates[parse.name(name).name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._estimates)

    def __len__(self) -> int:
        return len(self._estimates)

    def lines(self) -> Iterator[Line]:
        found = self._found
        for each in self.values():
            yield from each.lines()
        levels = ", ".join(
            f"{amount(self._setup, name, level, 2)} in {name}" for name, level in found.noise.items()
        )
        notes = [
            f"The data scatter about the fitted motion by {levels}.",
            found.record.account,
            *found.record.notes,
        ]
        if found.is_patterned:
            notes.insert(
                1,
                "That scatter has a pattern, so the equations leave something out. The errors are widened for it.",
            )
        yield from (line(note, indent=1) for note in notes)
