"""Every kind of source that a log may come as."""

import json
import os
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

import numpy as np
lazy from charset_normalizer import from_path
lazy from python_calamine import CalamineError, CalamineWorkbook

from mechsym.errors import MechsymError
from mechsym.validate.reading.delimited import from_text
from mechsym.validate.reading.table import Table, from_grid, from_rows, number, refuse_size

LARGEST_FILE = 2**30


def read_table(source: Any) -> Table:
    if isinstance(source, str | os.PathLike):
        table = _from_file(Path(source))
    elif hasattr(source, "columns"):
        table = _from_frame(source)
    elif hasattr(source, "keys"):
        table = _from_mapping(dict(source))
    else:
        table = _from_data(source)
    refuse_size(len(table.values))
    return table


def _from_file(path: Path) -> Table:
    readers = {".npy": _from_numpy, ".npz": _from_numpy} | dict.fromkeys(
        (".xlsx", ".xlsm", ".xls", ".ods"), _from_workbook
    )
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise MechsymError("It is larger than 1 GB, which is the limit. Log every tenth step.")
        return readers.get(path.suffix.lower(), _from_text_file)(path)
    except OSError as error:
        raise MechsymError(f"Cannot read {path}: {error.strerror or error}.") from error
    except MechsymError as error:
        raise MechsymError(f"{path}: {error}") from error


def _from_text_file(path: Path) -> Table:
    # Digits say little about a code page, so the choice is kept to those that programs write.
    decoded = from_path(path, cp_isolation=["utf_8", "utf_16", "utf_16_le", "cp1252"], threshold=1.0).best()
    text = str(decoded or "").lstrip("\ufeff")
    if not text or text.isspace():
        raise MechsymError("It is empty, or is not text.")
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson") or text[:100].lstrip().startswith(
        ("{", "[{", "[[", "[\n")
    ):
        return _from_json(text)
    return from_text(text)


def _from_json(text: str) -> Table:
    """One document, or one to a line."""
    decoder, documents, at = json.JSONDecoder(), [], 0
    try:
        while (at := json.decoder.WHITESPACE.match(text, at).end()) < len(text):  # type: ignore[attr-defined]
            document, at = decoder.raw_decode(text, at)
            documents.append(document)
            refuse_size(len(documents))
    except (ValueError, RecursionError) as error:
        raise MechsymError(f"This is not valid JSON: {error}.") from error
    return _from_data(documents[0] if len(documents) == 1 else documents)


def _from_numpy(path: Path) -> Table:
    try:
        with path.open("rb") as file:
            stored = np.load(file, allow_pickle=False)
            return _from_data(stored if isinstance(stored, np.ndarray) else dict(stored))
    except (ValueError, EOFError, SyntaxError, RuntimeError, TokenError, BadZipFile, zlib.error) as error:
        raise MechsymError(
            "This is not a NumPy file of plain numbers. Write it with numpy.save or savez."
        ) from error


def _from_workbook(path: Path) -> Table:
    try:
        with CalamineWorkbook.from_path(path) as book:
            grids = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in book.sheet_names
            }
    except CalamineError as error:
        raise MechsymError(f"This is not a readable workbook: {error}.") from error
    filled = {
        name: grid
        for name, grid in grids.items()
        if sum(sum(isinstance(number(cell), float) for cell in row) >= 2 for row in grid[:400]) >= 2
    }
    if len(filled) > 1:
        raise MechsymError(
            f"The sheets {', '.join(filled)} each hold a table. Save the one to check on its own."
        )
    return from_grid(enumerate(next(iter(filled.values()), []), 1))


def _from_frame(frame: Any) -> Table:
    columns = [(str(name), frame[name]) for name in frame.columns]
    if getattr(getattr(frame, "index", None), "name", None):
        columns.insert(0, (str(frame.index.name), frame.index))
    return _from_columns(columns)


def _from_data(data: Any) -> Table:
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if isinstance(data, Mapping):
        return _from_mapping(data)
    if isinstance(data, np.ndarray) and data.ndim == 2:
        # A log is longer than it is wide, whichever way it was stacked.
        table = _from_columns([("", column) for column in (data.T if len(data) >= data.shape[1] else data)])
        table.headers = []
        return table
    if _is_list_of(data, Mapping):
        return _from_records(data)
    if _is_list_of(data, list | tuple | np.ndarray):
        return from_grid(enumerate(map(list, data), 1))
    raise MechsymError(
        f"A log is a file, a data frame, a mapping of arrays or a list of rows, not {type(data).__name__} {data!r:.40}."
    )


def _is_list_of(data: Any, kind: Any) -> bool:
    return isinstance(data, list | tuple) and len(data) > 0 and all(isinstance(item, kind) for item in data)


def _from_mapping(data: Mapping[Any, Any]) -> Table:
    """Columns by name, or one list of rows among other entries, such as the run's settings."""
    lists = {name: value for name, value in _leaves(data, split=False) if not is_scalar(value)}
    names = next((lists.pop(key) for key in list(lists) if key in ("columns", "header", "headers")), None)
    if names is not None:
        lists.pop("index", None)
    if len(lists) == 1 or any(_is_list_of(value, Mapping) for value in lists.values()):
        rows = max(lists.values(), key=len)
        return _from_data(rows if names is None else [list(names), *rows])
    return _from_columns([column for name, value in lists.items() for column in _spread(name, value)])


def is_scalar(value: Any) -> bool:
    return isinstance(value, str | bytes) or not hasattr(value, "__len__") or getattr(value, "ndim", 1) == 0


def _spread(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """A column of vectors as one column for each component."""
    if len(value) == 0 or is_scalar(next(iter(value))):
        yield name, value
        return
    try:
        block = np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise MechsymError(f"The entries of {name} are not all lists of numbers of one length.") from error
    yield from _components(name, list(block.T if len(block) >= block.shape[1] else block))


def _components(name: str, items: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    if len(items) == 1:
        yield name, items[0]
        return
    spatial = len(items) <= 3 and name.lower().startswith(("pos", "vel", "r", "v"))
    yield from ((f"{name}_{'xyz'[index] if spatial else index}", item) for index, item in enumerate(items))


def _leaves(record: Mapping[Any, Any], split: bool, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, split, f"{prefix}{key}.")
        elif split and not is_scalar(value):
            yield from _components(f"{prefix}{key}", value)
        else:
            yield f"{prefix}{key}", value


def _from_records(records: Sequence[Mapping[Any, Any]]) -> Table:
    flat = [dict(_leaves(record, split=True)) for record in records]
    headers = list(dict.fromkeys(name for record in flat for name in record))
    rows = [(line, [number(record.get(name)) for name in headers]) for line, record in enumerate(flat, 1)]
    return from_rows(headers, rows, len(headers))


def _from_columns(columns: Sequence[tuple[str, Any]]) -> Table:
    lengths = {name: len(column) for name, column in columns}
    if len(set(lengths.values())) != 1:
        sizes = ", ".join(f"{name} has {length}" for name, length in lengths.items()) or "there are none"
        raise MechsymError(f"A log needs columns of one length, but {sizes}.")
    headers = [name for name, _ in columns]
    refusal = f"Each column needs a name of its own and one number a row. Found: {', '.join(headers)}."
    try:
        arrays = [np.asarray(column) for _, column in columns]
    except ValueError as error:
        raise MechsymError(refusal) from error
    if any(array.ndim != 1 for array in arrays):
        raise MechsymError(refusal)
    numbers, empties, texts = zip(*map(_column, arrays), strict=True)
    values, blank = np.column_stack(numbers), np.column_stack(empties)
    unreadable = {index: text for index, text in enumerate(texts) if text}
    return Table(headers, values, np.arange(1, len(values) + 1), blank, unreadable)


def _column(array: np.ndarray) -> tuple[np.ndarray, np.ndarray, tuple[int, str] | None]:
    """Its numbers, its empty cells, and its first cell of text."""
    if array.dtype.kind == "m":
        array = array / np.timedelta64(1, "s")
    if array.dtype.kind in "fiub":
        return array.astype(float), np.zeros(len(array), dtype=bool), None
    table = from_rows([], [(line, [number(cell)]) for line, cell in enumerate(array, 1)], 1)
    return table.values[:, 0], table.blank[:, 0], table.unreadable.get(0)
