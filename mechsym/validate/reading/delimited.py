"""Tables in text: which separator and decimal mark the text uses, and its rows."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mechsym.errors import MechsymError
from mechsym.validate.reading.table import (
    SAMPLE_ROWS,
    Row,
    Table,
    from_grid,
    is_comment,
    listed,
    number,
    refuse_size,
    trimmed,
)

_SPACED_CELL = re.compile(r'"([^"]*)"|(\S+(?: [(\[][^)\]]*[)\]])?)')
_CHUNK = 2**18
"""Characters."""


class Dialect(NamedTuple):
    separator: str | None
    """None stands for any run of spaces."""
    decimal: str


def from_text(text: str) -> Table:
    stretches = _stretches(text)
    _, sample = next(stretches, (0, []))
    try:
        dialect = _dialect(sample)
        head = _parsed(sample, dialect)
        pieces = [_chunk(stretch, at, dialect, head) for at, stretch in stretches]
    except csv.Error as error:
        raise MechsymError(f"This is not a table of numbers: {error}.") from error
    table = _joined(head, pieces)
    if not text.endswith(("\n", "\r")) and _cut_short(table.blank):
        table.blank[-1] = True
    return table


def _stretches(text: str) -> Iterator[tuple[int, list[str]]]:
    """A sample of lines, then the rest in stretches, each with the number of lines before it.

    Splitting a long text all at once takes half as long as parsing its numbers.
    """
    start, before = 0, 0
    lines: list[str] = []
    while start < len(text) or lines:
        end = text.find("\n", start + _CHUNK) + 1 or len(text)
        lines, start = lines + text[start:end].splitlines(), end
        if before or len(lines) >= SAMPLE_ROWS or start == len(text):
            count = len(lines) if before else SAMPLE_ROWS
            refuse_size(before)
            yield before, lines[:count]
            before, lines = before + count, lines[count:]


def _rows(lines: Sequence[str], dialect: Dialect, first: int = 1) -> Iterator[Row]:
    if dialect.separator is None:
        for line, text in enumerate(lines, first):
            yield line, [quoted or bare for quoted, bare in _SPACED_CELL.findall(text)]
        return
    reader = csv.reader(lines, delimiter=dialect.separator, skipinitialspace=True)
    for cells in reader:
        yield first + reader.line_num - 1, cells


def _parsed(lines: Sequence[str], dialect: Dialect) -> Table:
    table = from_grid(_rows(lines, dialect), dialect.decimal)
    _refuse_gaps(table, dialect)
    return table


def _refuse_gaps(table: Table, dialect: Dialect) -> None:
    if dialect.separator is None and not table.unreadable:
        short = table.blank[:-1, -1] & ~table.blank[:, -1].all()
        if short.any():
            raise MechsymError(
                f"A cell is missing on {listed(table.lines[:-1][short])}, and spaces do not show which. "
                "Separate the columns with commas or tabs."
            )


def _dialect(lines: Sequence[str]) -> Dialect:
    """The reading under which most digits fall inside numbers, in rows of two numbers or more."""
    sample = [line for line in lines if any(map(str.isdigit, line))][-40:]
    text = "".join(sample)
    separators = [separator for separator in ",;\t|" if separator in text] + [None]
    dialects = [
        Dialect(separator, decimal) for separator in separators for decimal in ".,"[: 1 + ("," in text)]
    ]
    found = {dialect: _numbers(sample, dialect) for dialect in dialects}
    digits = {dialect: sum(sum(map(str.isdigit, cell)) for cell in cells) for dialect, cells in found.items()}
    # Spaces also stand inside cells, so they must do clearly better than a real separator.
    best = max(dialects, key=lambda dialect: digits[dialect] * (1 if dialect.separator else 0.7))
    rival = Dialect(best.separator, ",")
    doubtful = [cell for cell in found[best] if "," in cell]
    if best != rival and doubtful and digits[rival] == digits[best]:
        raise MechsymError(
            f"{doubtful[0]} could have a decimal comma or a thousands separator. Save the file with plain numbers."
        )
    return best


def _numbers(lines: Sequence[str], dialect: Dialect) -> list[str]:
    found = []
    for _, cells in trimmed(_rows(lines, dialect)):
        numeric = [str(cell) for cell in cells if isinstance(number(cell, dialect.decimal), float)]
        if len(numeric) >= 2 and not is_comment(cells):
            found += numeric
    return found


def _chunk(stretch: Sequence[str], at: int, dialect: Dialect, head: Table) -> Table:
    """NumPy reads a clean stretch of a long file; only an untidy stretch is read cell by cell."""
    width, places = head.values.shape[1], np.arange(at + 1, at + 1 + len(stretch))
    clean = (
        stretch if dialect.decimal == "." else [line.replace(".", "?").replace(",", ".") for line in stretch]
    )
    textual: Any = dict.fromkeys(head.unreadable, lambda _: np.nan)
    try:
        if stretch[0].strip():
            values = np.loadtxt(
                clean, delimiter=dialect.separator, comments=None, ndmin=2, converters=textual, quotechar='"'
            )
            if values.shape == (len(stretch), width):
                return Table(head.headers, values, places, np.zeros(values.shape, dtype=bool))
    except ValueError:
        pass
    table = from_grid(_rows(stretch, dialect, at + 1), dialect.decimal, under=head)
    _refuse_gaps(table, dialect)
    return table


def _joined(head: Table, rest: Sequence[Table]) -> Table:
    tables = [head, *rest]
    return replace(
        head,
        values=np.concatenate([table.values for table in tables]),
        lines=np.concatenate([table.lines for table in tables]),
        blank=np.concatenate([table.blank for table in tables]),
        unreadable={column: cell for table in reversed(tables) for column, cell in table.unreadable.items()},
        passed_over=[line for table in tables for line in table.passed_over],
    )


def _cut_short(blank: np.ndarray) -> bool:
    """Whether the writer stopped inside the last row, whose last number may then lack digits."""
    return len(blank) > 1 and bool(blank[-1, -1] and not blank[-2, -1])
