"""One table of the vocabulary, which knows its place in the file and refuses what does not belong."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from mechsym.errors import MechsymError, suggestion


class Table:
    def __init__(self, place: str, entries: Any) -> None:
        if not isinstance(entries, Mapping) or not all(isinstance(key, str) for key in entries):
            raise MechsymError(f"{place}: expected a table of keys and values, but got {entries!r}.")
        self.place = place
        self.entries = entries

    def __contains__(self, key: str) -> bool:
        return key in self.entries

    def __getitem__(self, key: str) -> Any:
        if key not in self.entries:
            raise self.refusal(f"the key {key} is missing.")
        return self.entries[key]

    def place_of(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place and key else self.place or key

    def refusal(self, message: str, key: str = "") -> MechsymError:
        place = self.place_of(key)
        return MechsymError(f"{place}: {message}" if place else message[0].upper() + message[1:])

    @contextmanager
    def reading(self, key: str) -> Iterator[Any]:
        """Gives the value, and adds its place to any refusal raised while it is being read."""
        value = self[key]
        try:
            yield value
        except MechsymError as error:
            raise self.refusal(str(error), key) from None

    def allow(self, *keys: str) -> None:
        for key in self.entries:
            if key not in keys:
                raise self.refusal(f"unknown key {key!r}. {suggestion(key, keys)}")

    def one_of(self, keys: Collection[str]) -> str | None:
        present = [key for key in self.entries if key in keys]
        if len(present) > 1:
            raise self.refusal(f"{present[0]} and {present[1]} cannot stand in the same table.")
        return present[0] if present else None

    def kind(self, kinds: Mapping[str, Collection[str]], common: Collection[str] = ()) -> str:
        """Which kind of thing the table describes; `kinds` gives the further keys that each takes."""
        kind = self.one_of(kinds)
        if kind is None:
            self.allow(*kinds, *common, *(key for keys in kinds.values() for key in keys))
            raise self.refusal(f"say what this is, with one of the keys {', '.join(kinds)}.")
        self.allow(kind, *kinds[kind], *common)
        return kind

    def needs(self, key: str, other: str) -> None:
        if key in self and other not in self:
            raise self.refusal(f"{key} needs {other} beside it.")

    def text(self, key: str, default: str) -> str:
        value = self.entries.get(key, default)
        if not isinstance(value, str):
            raise self.refusal(f"expected text, but got {value!r}.", key)
        return value

    def choice(self, key: str, choices: Collection[str], default: str) -> str:
        value = self.text(key, default)
        if value not in choices:
            raise self.refusal(f"unknown {key} {value!r}. {suggestion(value, choices)}", key)
        return value

    def table(self, key: str) -> Table:
        return Table(self.place_of(key), self[key])

    def tables(self, key: str) -> list[Table]:
        """The tables of an optional list, counted from 1 as a reader of the file would."""
        entries = self.entries.get(key, [])
        if not isinstance(entries, list | tuple):
            raise self.refusal(f"expected a list of tables ([[{key}]] in a file), but got {entries!r}.", key)
        return [Table(f"{self.place_of(key)}[{n}]", entry) for n, entry in enumerate(entries, 1)]


def listed(value: Any) -> list[Any]:
    """A list as it is, and anything else as a list of one."""
    return list(value) if isinstance(value, list | tuple) else [value]
