"""A table of numbers, and finding one among the titles, comments and footers of a grid of cells."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from mechsym.errors import MechsymError
from mechsym.validate.reading.headers import is_unit_row

MOST_ROWS = 10_000_000
SAMPLE_ROWS = 400
COMMENT = re.compile(r"\s*(?:#(?!N/A|NUM|DIV|VALUE)|//|%)+\s*")
_BLANKS = {"", "na", "n/a", "#n/a", "null", "none", "-", "--", "—", "–"}
_OVERFLOWS = re.compile(r"[-+]?(?:nan\(\w*\)|1\.#(?:ind|inf|qnan)\d*|∞)|#num!|#div/0!")
_GROUPED = {
    decimal: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{3}})+(?:[{decimal}]\d*)?")
    for decimal, group in (".,", ",.")
}

type Row = tuple[int, Sequence[object]]
"""A line number and its cells."""


@dataclass
class Table:
    headers: list[str]
    """Empty where the source has none."""
    values: np.ndarray
    lines: np.ndarray
    """Where each row stands in the source, counted from 1."""
    blank: np.ndarray
    """Cells that were left empty, as opposed to holding a NaN that the simulator computed."""
    unreadable: dict[int, tuple[int, str]] = field(default_factory=dict)
    """For each column that holds text, the line and content of the first such cell."""
    passed_over: list[int] = field(default_factory=list)
    """Lines inside or below the block that hold text, not data."""


def number(cell: object, decimal: str = ".") -> float | str | None:
    """A float; None for an empty cell; the text of anything else."""
    if isinstance(cell, Real):
        return math.nan if isinstance(cell, int) and cell.bit_length() > 1000 else float(cell)
    text = "" if cell is None else str(cell).strip()
    plain = text.lower().replace("−", "-").removeprefix("'")
    if plain in _BLANKS:
        return None
    if _GROUPED[decimal].fullmatch(plain):
        plain = re.sub(rf"[^-\d{decimal}]", "", plain)
    elif _OVERFLOWS.fullmatch(plain):
        return math.nan
    elif "_" in plain or (decimal == "," and "." in plain):
        return text
    try:
        return float(re.sub(r"(?<=\d)d(?=[-+]?\d)", "e", plain.replace(decimal, ".")))
    except ValueError:
        return text


def is_comment(cells: Sequence[object]) -> bool:
    return isinstance(cells[0], str) and COMMENT.match(cells[0]) is not None


def trimmed(rows: Iterable[Row]) -> list[Row]:
    """Without empty rows, and without the empty cells that end a row."""
    kept = []
    for line, cells in rows:
        end = len(cells)
        while end and (cells[end - 1] is None or not str(cells[end - 1]).strip()):
            end -= 1
        if end:
            kept.append((line, cells[:end]))
    return kept


def refuse_size(rows: int) -> None:
    if rows > MOST_ROWS:
        raise MechsymError(f"This log has over {MOST_ROWS:,} rows, which is the limit. Log every tenth step.")


def listed(lines: Sequence[int] | np.ndarray) -> str:
    more = f" and {len(lines) - 5:,} more" if len(lines) > 5 else ""
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:5]))}{more}"


def from_grid(grid: Iterable[Row], decimal: str = ".", under: Table | None = None) -> Table:
    """The block of numbers in a grid, with its header; or more rows for the table `under` which they stand."""
    rows = trimmed(grid)
    parsed = [[] if is_comment(cells) else [number(cell, decimal) for cell in cells] for _, cells in rows]
    if under is None:
        numeric, width = _numeric_columns(parsed)
        first = [_is_data(cells, numeric) for cells in parsed].index(True)
        headers = _headers(rows[:first], numeric, width)
    else:
        numeric = np.flatnonzero(~np.isnan(under.values).all(axis=0)).tolist()
        first, headers, width = 0, under.headers, under.values.shape[1]
    data = {rows[at][0]: parsed[at] for at in range(first, len(rows)) if _is_data(parsed[at], numeric)}
    # Totals and means at the foot carry a label where the other rows start with a number.
    while data and isinstance(data[next(reversed(data))][numeric[0]], str):
        data.popitem()
    headers = headers and headers + [""] * (width - len(headers))
    table = from_rows(headers, list(data.items()), max(width, len(headers)))
    table.passed_over = [line for line, _ in rows[first if headers else 0 :] if line not in data]
    return table


def from_rows(headers: list[str], rows: Sequence[Row], width: int) -> Table:
    """A table from rows whose cells have been through `number`."""
    values = np.full((len(rows), width), np.nan)
    table = Table(headers, values, np.array([line for line, _ in rows], dtype=int), np.isnan(values))
    for index, (line, cells) in enumerate(rows):
        if any(isinstance(cell, float) for cell in cells[width:]):
            raise MechsymError(
                f"Line {line} has {len(cells)} cells where the others have {width}. "
                "Is a separator also used inside a number, or were two lines run together?"
            )
        for column, cell in enumerate(cells[:width]):
            if isinstance(cell, float):
                values[index, column], table.blank[index, column] = cell, False
            elif cell is not None:
                table.unreadable.setdefault(column, (line, str(cell)))
    return table


def _numeric_columns(parsed: Sequence[Sequence[object]]) -> tuple[list[int], int]:
    """The columns that mostly hold numbers, and the usual length of a row."""
    rows = [cells for cells in parsed if sum(isinstance(cell, float) for cell in cells) >= 2][:SAMPLE_ROWS]
    if not rows:
        raise MechsymError(
            "No table was found: a log needs rows with at least two numbers, a time and a value."
        )
    balance: Counter[int] = Counter()
    for cells in rows:
        balance.update(column for column, cell in enumerate(cells) if isinstance(cell, float))
        balance.subtract(column for column, cell in enumerate(cells) if isinstance(cell, str))
    numeric = sorted(column for column, count in balance.items() if count > 0)
    if not any(_is_data(cells, numeric) for cells in rows):
        raise MechsymError("No table was found: no two columns hold numbers throughout.")
    return numeric, Counter(map(len, rows)).most_common(1)[0][0]


def _is_data(cells: Sequence[object], numeric: Sequence[int]) -> bool:
    kinds = [type(cells[column]) for column in numeric if column < len(cells)]
    return float in kinds and (kinds[0] is float or kinds.count(float) > kinds.count(str))


def _headers(above: Sequence[Row], numeric: Sequence[int], width: int) -> list[str]:
    """The nearest row above the numbers that has a name for each column, with any row of units below it."""
    least = max(column for column in numeric if column < width) + 1
    named = [(is_comment(cells), _names(cells)) for _, cells in above]
    fitting = [(comment, names) for comment, names in named if len(names) >= least]
    rows = [names for comment, names in fitting if not comment] or [
        names for _, names in fitting if len(names) == width
    ]
    if not rows:
        return []
    if len(rows) > 1 and len(rows[-2]) >= len(rows[-1]) and is_unit_row(rows[-1]):
        written = [unit.strip("()[]-") for unit in rows[-1]] + [""] * len(rows[-2])
        return [
            name if not unit or name.endswith((f"({unit})", f"[{unit}]")) else f"{name} ({unit})"
            for name, unit in zip(rows[-2], written, strict=False)
        ]
    return rows[-1]


def _names(cells: Sequence[object]) -> list[str]:
    names = ["" if cell is None else " ".join(str(cell).split()) for cell in cells]
    if is_comment(cells):
        names[0] = COMMENT.sub("", names[0], count=1)
        return names if names[0] else names[1:]
    return names
