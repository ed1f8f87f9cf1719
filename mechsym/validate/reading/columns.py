"""Which column of a table holds the time and each part of the state, and in what unit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sympy import Symbol

from mechsym.errors import MechsymError, suggestion
from mechsym.model.setup import Setup
from mechsym.notation import parse, units
from mechsym.notation.dimension import DURATION
from mechsym.notation.symbols import TIME, dot
from mechsym.solve.evaluate import vectorised
from mechsym.validate.reading import headers, rounding
from mechsym.validate.reading.headers import Header
from mechsym.validate.reading.table import Table


@dataclass(frozen=True)
class Column:
    values: np.ndarray
    rounding: np.ndarray
    blank: np.ndarray
    is_float32: bool
    account: str
    """How it was read, for the report."""
    sources: tuple[int, ...]
    rescaled: bool = False
    """Whether a unit other than of angle or of fractions of a second was converted."""


class Picker:
    """Takes columns from a table. With `to_si` off, lengths and long times stay in the file's own units."""

    def __init__(self, table: Table, setup: Setup, to_si: bool = True) -> None:
        self.table, self.setup, self.to_si = table, setup, to_si
        self.variables = (TIME, *setup.model.state)
        names = [variable.name for variable in self.variables]
        self.headers = [headers.read_header(text, names) for text in table.headers]

    def pick(self, wishes: Mapping[Any, Any] | None) -> dict[Symbol, Column]:
        if not isinstance(wishes, Mapping | None):
            raise MechsymError(
                f'columns maps names to headers, as in {{"x": "pos"}}. It cannot be {wishes!r:.60}.'
            )
        chosen = {}
        for key, wish in (wishes or {}).items():
            if (variable := parse.name(key)) not in self.variables:
                known = (known.name for known in self.variables)
                raise MechsymError(
                    f"columns names {key}, which is not t or part of the state. {suggestion(str(key), known)}"
                )
            chosen[variable] = self._wished(variable, wish)
        taken = {index for column in chosen.values() for index in column.sources}
        found = self._matched(set(chosen), taken) if self.headers else self._by_place(chosen)
        chosen |= {variable: self._column(variable, index) for variable, index in found.items()}
        if TIME not in chosen or len(chosen) == 1:
            raise self._refusal(self.variables[TIME in chosen], "No column looks like")
        return {variable: chosen[variable] for variable in self.variables if variable in chosen}

    def _refusal(self, variable: Symbol, lead: str, indices: Sequence[int] | None = None) -> MechsymError:
        shown = [self._label(index) for index in indices or range(self.table.values.shape[1])]
        candidates = ", ".join(shown[:24]) + ", …" * (len(shown) > 24)
        example = shown[0] if indices else '"HEADER"' if self.headers else int(variable != TIME)
        return MechsymError(
            f"{lead} {'the time t' if variable == TIME else variable}: {candidates}. "
            f'Say which it is with columns={{"{variable}": {example}}}, or --column on the command line.'
        )

    def _label(self, index: int) -> str:
        return f'"{self.headers[index].text}"' if self.headers else f"column {index}"

    def _by_place(self, chosen: Mapping[Symbol, Column]) -> dict[Symbol, int]:
        """With no header, only t, x and perhaps x' is an order that everyone would write."""
        width = self.table.values.shape[1]
        if chosen:
            return {}
        if width <= len(self.variables) <= 2 + len(self.setup.model.positions) <= 3:
            return dict(zip(self.variables, range(width), strict=False))
        example = ", ".join(
            f'"{variable}": {index}' for index, variable in enumerate(self.variables[: min(width, 5)])
        )
        raise MechsymError(
            f"The {width} columns have no header. Say which is which, as in columns={{{example}}}."
        )

    def _names(self, variable: Symbol) -> list[set[str]]:
        model = self.setup.model
        alone = len(model.positions or model.speeds) == 1
        if variable == TIME:
            return headers.time_names()
        position = next((position for position in model.positions if dot(position) == variable), None)
        if position is not None:
            return headers.speed_names(position.name, alone)
        return headers.position_names(variable.name, alone and variable == model.state[0])

    def _matched(self, settled: set[Symbol], taken: set[int]) -> dict[Symbol, int]:
        """The surest matches first. Two columns that match equally well are for the user to settle."""
        matches: dict[tuple[int, int], list[int]] = {}
        empty = {
            i for i in range(len(self.headers)) if self.table.blank[:, i].all()
        } - self.table.unreadable.keys()
        for place, variable in enumerate(self.variables):
            names = self._names(variable)
            for index, header in enumerate(self.headers):
                if index not in empty and (rank := headers.rank(header, variable.name, names)) is not None:
                    matches.setdefault((rank, place), []).append(index)
        found: dict[Symbol, int] = {}
        for (_, place), indices in sorted(matches.items()):
            variable, free = self.variables[place], [i for i in indices if i not in {*taken, *found.values()}]
            if free and variable not in {*settled, *found}:
                if len(free) > 1:
                    raise self._refusal(variable, "Several columns could be", free)
                found[variable] = free[0]
        return found

    def _wished(self, variable: Symbol, wish: Any) -> Column:
        width = self.table.values.shape[1]
        if isinstance(wish, Integral):
            if not 0 <= int(wish) < width:
                raise MechsymError(
                    f"{variable} is to be column {wish}, but the columns are 0 to {width - 1}."
                )
            return self._column(variable, int(wish))
        index = self._index_of(variable, str(wish))
        return self._formula(variable, wish) if index is None else self._column(variable, index)

    def _index_of(self, variable: Symbol, name: str) -> int | None:
        for spelling in (lambda h: h.text, lambda h: h.name, lambda h: "_".join(h.words)):
            wanted = (
                spelling(Header(name.strip(), name.strip(), "")) if not re.search(r"[-+*/^(]", name) else name
            )
            found = [index for index, header in enumerate(self.headers) if spelling(header) == wanted]
            if len(found) > 1:
                raise self._refusal(variable, "Several columns could be", found)
            if found:
                return found[0]
        return None

    def _column(self, variable: Symbol | None, index: int, convert: bool = True) -> Column:
        if index in self.table.unreadable:
            line, text = self.table.unreadable[index]
            raise MechsymError(
                f"Line {line} has {text!r:.40} under {self._label(index)}, where a plain number is needed."
            )
        values, account = np.ascontiguousarray(self.table.values[:, index]), self._label(index)
        factor, remark, rescaled = (
            self._conversion(variable, index) if convert and self.headers else (1.0, "", False)
        )
        steps, single = rounding.resolution(values), rounding.is_float32(values)
        return Column(
            values * factor,
            steps * factor,
            self.table.blank[:, index],
            single,
            account + remark,
            (index,),
            rescaled,
        )

    def _conversion(self, variable: Symbol | None, index: int) -> tuple[float, str, bool]:
        written = self.headers[index].unit
        try:
            unit = units.unit(written)
        except MechsymError:
            return 1.0, f", not converted from {written}" * bool(written), False
        expected = DURATION if variable == TIME else self.setup.dimensions.get(variable)
        if expected is not None and unit.dimension != expected:
            raise MechsymError(
                f"{self._label(index)} is in {written}, but {variable} is measured in "
                f"{str(expected) or 'plain numbers'}. Name another column with columns=."
            )
        factor = float(unit.value)
        rescaled = (
            factor != 1 and not unit.dimension.angular and not (unit.dimension == DURATION and factor < 1)
        )
        if rescaled and not self.to_si:
            return 1.0, f", left in {written}", False
        return factor, f", converted from {written} to {unit.dimension}" * (factor != 1), rescaled

    def _formula(self, variable: Symbol, wish: Any) -> Column:
        """A name that drops its header's unit stands for SI values; one that spells it, for the file's own."""
        text, known = str(wish), [header.text for header in self.headers]
        is_product = {*text.split()} <= {*known, *map(str, self.setup.values)}
        if not (is_product or re.search(r"[-+*/^]|\w\(|\bpi\b|^\s*[\d.]+\s", text)):
            raise MechsymError(f"No column is called {text!r}, for {variable}. {suggestion(text, known)}")
        formula = parse.formula(wish)
        names, parts = sorted(formula.free_symbols, key=str), []
        for name in names:
            index = self._index_of(variable, name.name)
            if index is not None:
                parts.append(self._column(None, index, convert=self.headers[index].text != name.name))
            elif name not in self.setup.values:
                raise MechsymError(f"No column is called {name}, in {text}. {suggestion(name.name, known)}")
        if not parts:
            raise MechsymError(
                f"The formula {text} for {variable} names no column. {suggestion(text, known)}"
            )
        inputs = [name for name in names if self._index_of(variable, name.name) is not None]
        constants = tuple((name, self.setup.values[name]) for name in names if name not in inputs)
        evaluate = vectorised([formula], constants, inputs)
        values = evaluate(*(part.values for part in parts))[0]
        steps = sum(
            np.abs(evaluate(*(part.values + (part is moved) * part.rounding for part in parts))[0] - values)
            for moved in parts
        )
        steps = np.minimum(np.nan_to_num(steps), 10 * np.median(np.nan_to_num(steps)))
        return Column(
            values,
            steps,
            np.any([part.blank for part in parts], axis=0),
            any(part.is_float32 for part in parts),
            f"{text}, of {' and '.join(part.account for part in parts)}",
            tuple(index for part in parts for index in part.sources),
            any(part.rescaled for part in parts),
        )
