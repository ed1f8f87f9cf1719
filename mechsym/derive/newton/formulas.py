"""Reads the numbers, vectors and conditions of one statement."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

import sympy
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.derive.newton.geometric import Bivector, Geometric, Value, kind_of
from mechsym.derive.newton.vectors import Vec
from mechsym.errors import MechsymError
from mechsym.notation import parse
from mechsym.notation.dimension import NUMBER, Dimension
from mechsym.notation.grammar import NotationError
from mechsym.notation.names import is_word
from mechsym.notation.symbols import dot, symbol
from mechsym.notation.units import quantity

type Named = Mapping[str, Value]
_NOT_FORMULAS = ("name", "shape", "route")


class Formulas:
    def __init__(
        self, vocabulary: Mapping[str, Any], dimensions: int, coordinates: Collection[Symbol]
    ) -> None:
        """`coordinates` is a live view: it grows as the bodies are read."""
        self.dimensions = dimensions
        self.coordinates = coordinates
        self.caller_symbols: dict[Basic, Basic] = {}
        self.used: set[Symbol] = set()
        """The symbols in all that has been read as a formula."""
        names = {name for source in _sources(vocabulary) for name in _names_in(source)}
        self.mentioned = {symbol(name.rstrip("'")) for name in names}
        self._letters = [name for name in names if not is_word(name.rstrip("'"))]

    def name(self, source: Any) -> Symbol:
        found = parse.name(source)
        if isinstance(source, Basic):
            reader = parse.Reader(source, known=[dot(found).name] if source.args else [])
            reader.formula(source)
            self.caller_symbols |= reader.caller_symbols
        return found

    def scalar(self, source: Any, dimension: Dimension | None, named: Named) -> Expr:
        """Here r and v are parameters unless they are used as vectors: 6 pi eta r, but c |v|."""
        if (number := _with_unit(source, dimension)) is not None:
            return number
        for parameters in ((), ("r",), ("v",), ("r", "v")) if "r" in named or "v" in named else ():
            with suppress(NotationError):
                value = self._read(source, {n: named[n] for n in named if n not in parameters}, "formula")
                if isinstance(value, Expr):
                    return value
        value = self._read(source, named, "formula")
        if isinstance(value, Vec | Bivector):
            raise MechsymError(f"expected a single quantity, but {source!r} is {kind_of(value)}.")
        return value

    def condition(self, source: Any, named: Named) -> Boolean:
        return self._read(source, named, "condition").doit()

    def vector(
        self, source: Any, dimension: Dimension | None, named: Named, bare: Vec | None, axial: bool
    ) -> Vec:
        if isinstance(source, list | tuple | sympy.MatrixBase):
            parts = [self.scalar(part, dimension, named) for part in source]
            return Geometric(named, 3 if axial else self.dimensions).vector(parts)
        number = _with_unit(source, dimension)
        value = self._read(source, named, "formula") if number is None else number
        if isinstance(value, Vec):
            return value
        if isinstance(value, Bivector) and axial:
            return value.dual
        if isinstance(value, Expr) and (bare or value == 0):
            return (bare or Vec()) * value
        example = ["a", "b", "c"][: 3 if axial else self.dimensions]
        raise MechsymError(
            f'expected a vector, such as {example} or "a e_x", but {source!r} is {kind_of(value)}.'
        )

    def _read(self, source: Any, named: Named, kind: str) -> Any:
        known = [*self._letters, *(dot(coordinate).name for coordinate in self.coordinates)]
        reader = parse.Reader(source, algebra=Geometric(named, self.dimensions), known=known)
        value = getattr(reader, kind)(source)
        self.caller_symbols |= reader.caller_symbols
        self.used |= (value.dual if isinstance(value, Bivector) else value).free_symbols
        return value


def _with_unit(source: Any, dimension: Dimension | None) -> Expr | None:
    """An angle such as "30 deg" is a plain number. Other units belong with the values."""
    if dimension is None or not isinstance(source, str):
        return None
    written = quantity(source)
    if written is None or not written.unit or written.dimension != dimension:
        return None
    if dimension == NUMBER:
        return written.value
    raise MechsymError(
        f"{source!r} reads as a value with a unit. Write a name here, and put its value in given."
    )


def _sources(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping):
        value = [entry for key, entry in value.items() if key not in _NOT_FORMULAS]
    if isinstance(value, list | tuple | sympy.MatrixBase):
        for entry in value:
            yield from _sources(entry)
    else:
        yield value


def _names_in(source: Any) -> Collection[str]:
    try:
        return parse.Reader(source, algebra=Geometric({}, 3)).names
    except NotationError:
        # It is refused later, where its place is known.
        return ()
