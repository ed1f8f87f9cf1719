"""The rows of a table that can be checked, with an account of every row that cannot."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from sympy import Symbol

from mechsym.errors import MechsymError
from mechsym.model.model import Model
from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME
from mechsym.validate.reading.columns import Column, Picker
from mechsym.validate.reading.rounding import even_times
from mechsym.validate.reading.table import Table, listed


@dataclass(frozen=True)
class Record:
    """What a simulator wrote, in the model's variables and units."""

    t: np.ndarray
    values: Mapping[Symbol, np.ndarray]
    rounding: Mapping[Symbol, np.ndarray]
    time_rounding: np.ndarray
    """Zero where the times are exact, or were recognised as the ticks of an even clock."""
    is_float32: bool
    rescaled: bool
    accounts: Mapping[str, str]
    notes: tuple[str, ...]
    breakdown: tuple[float, int] | None
    """The time and line from which no row is finite."""

    @property
    def account(self) -> str:
        read = "; ".join(f"{name} from {account}" for name, account in self.accounts.items())
        return f"Read {len(self.t):,} rows: {read}."


def read_record(table: Table, setup: Setup, wishes: Mapping[Any, Any] | None, to_si: bool = True) -> Record:
    columns = Picker(table, setup, to_si).pick(wishes)
    notes = [f"Passed over {listed(table.passed_over)}: text, not data."] * bool(table.passed_over)
    rows, breakdown = _usable_rows(table, columns, notes)
    clock = columns.pop(TIME)
    rows = _in_order(rows, clock.values, table.lines, notes)
    t, time_rounding = clock.values[rows], clock.rounding[rows]
    if clock.is_float32:
        time_rounding = np.maximum(time_rounding, np.spacing(np.abs(t).astype(np.float32)))
    if len(t) > 2 and (even := even_times(t, time_rounding)) is not None:
        t, time_rounding = even, np.zeros(len(t))
    values = {variable: column.values[rows] for variable, column in columns.items()}
    repeats = np.all([np.diff(column) == 0 for column in (t, *values.values())], axis=0)
    if repeats.any():
        notes.append(f"Left out {listed(table.lines[rows[1:]][repeats])}: the same as the row before.")
        kept = np.append(True, ~repeats)
        rows, t, time_rounding = rows[kept], t[kept], time_rounding[kept]
        values = {variable: column[kept] for variable, column in values.items()}
    for angle in _wrapped(setup.model, values):
        values[angle] = np.unwrap(values[angle])
        notes.append(f"{angle} jumps by whole turns, and was unwrapped.")
    return Record(
        t,
        values,
        _shared_rounding(values, {variable: column.rounding[rows] for variable, column in columns.items()}),
        time_rounding,
        any(column.is_float32 for column in columns.values()),
        any(column.rescaled for column in (clock, *columns.values())),
        {"t": clock.account} | {variable.name: column.account for variable, column in columns.items()},
        tuple(notes),
        breakdown,
    )


def _usable_rows(
    table: Table, columns: Mapping[Symbol, Column], notes: list[str]
) -> tuple[np.ndarray, tuple[float, int] | None]:
    blank = np.any([column.blank for column in columns.values()], axis=0)
    finite = np.all([np.abs(column.values) < 1e150 for column in columns.values()], axis=0) & ~blank
    rows, times = np.flatnonzero(finite), columns[TIME].values
    if not len(rows):
        used = ", ".join(column.account for column in columns.values())
        raise MechsymError(f"No row has a finite number in each of {used}. Name other columns with columns=.")
    lost = np.flatnonzero(~finite & ~blank & np.isfinite(times))
    ending = lost[lost > rows[-1]]
    # A last row without a value is how a difference quotient ends; a simulator that breaks down goes on.
    if len(ending) == 1 and all(
        np.isfinite(column.values[ending[0]]) for column in list(columns.values())[:2]
    ):
        ending = ending[:0]
    dropped = np.setdiff1d(np.flatnonzero(~finite), ending)
    if len(dropped):
        notes.append(f"Left out {listed(table.lines[dropped])}: a value is missing.")
    return rows, (float(times[ending[0]]), int(table.lines[ending[0]])) if len(ending) else None


def _in_order(rows: np.ndarray, times: np.ndarray, lines: np.ndarray, notes: list[str]) -> np.ndarray:
    gaps = np.diff(times[rows])
    if len(gaps) and not gaps.any():
        raise MechsymError(
            f"The time is {times[rows[0]]:g} in every row. Name the time column with columns=."
        )
    if len(gaps) and (gaps <= 0).all():
        notes.append("The rows run backwards in time, and were read from the last.")
        return rows[::-1]
    if (gaps < 0).any():
        before, after = rows[np.argmax(gaps < 0) :][:2]
        raise MechsymError(
            f"The time goes back from {times[before]:g} to {times[after]:g} on line {lines[after]}. "
            "If the log holds several runs, check each on its own; if its rows are out of order, sort them."
        )
    return rows


def _wrapped(model: Model, values: Mapping[Symbol, np.ndarray]) -> list[Symbol]:
    """Coordinates that jump by about a turn, where the equations cannot tell one turn from the next."""
    formulas = sympy.Tuple(
        *model.force, *model.rates, *map(sympy.Tuple.fromiter, model.mass), *(w.gap for w in model.walls)
    )
    jumping = [
        position
        for position in model.positions
        if position in values
        and np.ptp(values[position]) < 6.2841
        and (np.abs(np.diff(values[position])) > 4.5).any()
    ]
    return [q for q in jumping if not model.resets and formulas.xreplace({q: q + 2 * sympy.pi}) == formulas]


def _shared_rounding(
    values: Mapping[Symbol, np.ndarray], rounding: Mapping[Symbol, np.ndarray]
) -> dict[Symbol, np.ndarray]:
    """A constant column shows nothing of its rounding, so it is taken to be written like the others."""
    varying = [variable for variable, column in values.items() if np.ptp(column) > 0]
    if not varying:
        return {
            variable: np.minimum(steps, 1e-3 * np.abs(values[variable]))
            for variable, steps in rounding.items()
        }
    others = max(float(rounding[variable].max()) for variable in varying)
    return {
        variable: steps
        if variable in varying
        else np.minimum(steps if values[variable][0] else steps + others, others)
        for variable, steps in rounding.items()
    }
