"""Reading formulas, whether typed or given as SymPy objects."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

import sympy
from lark import Token
from sympy import Basic, Eq, Expr, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError
from mechsym.notation import foreign, symbols
from mechsym.notation.algebra import Algebra
from mechsym.notation.evaluation import Evaluation
from mechsym.notation.grammar import refusal, span, syntax_tree, tokens
from mechsym.notation.names import is_word

SCALARS = Algebra()


class Reader:
    """Reads the formulas of one statement, which settle each other's meaning.

    x(t) is the coordinate x if x' appears anywhere, and mg is refused if m and g both do.
    `known` adds names from elsewhere, with their primes.
    """

    def __init__(self, *formulas: object, algebra: Algebra = SCALARS, known: Collection[str] = ()) -> None:
        self.algebra = algebra
        self.caller_symbols: dict[Basic, Basic] = {}
        self._functions = frozenset(algebra.functions)
        self._tokens: dict[str, list[Token]] = {}
        self._known = set(known)
        self._plain = set(known)
        self.names = dict.fromkeys(known)
        """Every name, in the order of first appearance."""
        for source in formulas:
            self.names.update(dict.fromkeys(self._names_in(source)))
        stems = {name.rstrip("'") for name in self.names if name.endswith("'")}
        self._variables = {stem + primes for stem in stems for primes in ("", "'", "''")}

    @property
    def coordinates(self) -> list[Symbol]:
        """The names that carry primes, in the order in which they first do."""
        stems = dict.fromkeys(name.rstrip("'") for name in self.names if name.endswith("'"))
        return [symbols.symbol(stem) for stem in stems]

    def formula(self, source: object) -> Expr:
        found = self._read(source, "quantity")
        if isinstance(source, Basic) and not isinstance(found, Expr):
            raise MechsymError(f"A quantity is needed here, not {source}.")
        return found

    def anything(self, source: object) -> Basic:
        """A quantity or a comparison."""
        return self._read(source, "any")

    def equation(self, source: object) -> Eq:
        """An equation; a bare expression is taken to equal zero."""
        found = self.anything(source)
        if isinstance(found, Expr):
            return symbols.equation(found, sympy.S.Zero)
        if not isinstance(found, Eq):
            raise MechsymError(f"An equation with one = is needed, not: {source}")
        return found

    def condition(self, source: object) -> Boolean:
        found = self._read(source, "condition")
        if isinstance(found, Expr):
            raise MechsymError(f"A comparison such as y = 0 or x > 1 is needed, not: {source}")
        return found

    def _tokens_of(self, text: str) -> list[Token]:
        if text not in self._tokens:
            self._tokens[text] = tokens(text, self._functions)
        return self._tokens[text]

    def _names_in(self, source: object) -> Iterator[str]:
        if isinstance(source, Basic):
            yield from filter(None, map(foreign.own_name, sympy.preorder_traversal(source)))
        elif isinstance(source, str):
            for token in self._tokens_of(source):
                if token.type == "NAME":
                    if not source.startswith("(", span(token)[1]):
                        self._plain.add(token.value)
                    yield token.value

    def _read(self, source: object, kind: str) -> Any:
        if isinstance(source, Basic):
            return foreign.adopt(source, self._variables, self.caller_symbols)
        if foreign.is_number(source):
            return foreign.exact(source)
        if not isinstance(source, str):
            raise MechsymError(f"A formula is text, a number or a SymPy object, not {source!r:.80}.")
        found = self._tokens_of(source)
        self._check_run_together(source, found)
        evaluation = Evaluation(source, self.algebra, self._variables, self._plain)
        value = getattr(evaluation, kind)(syntax_tree(source, found))
        if isinstance(value, Basic) and value.has(sympy.zoo, sympy.nan, sympy.I):
            raise refusal(source, 0, len(source), "This formula has no finite real value.")
        return value

    def _check_run_together(self, text: str, found: list[Token]) -> None:
        words = {token.value: token for token in found if token.type == "NAME" and token not in self._known}
        for word, token in words.items():
            stem = word.rstrip("'")
            if not is_word(stem):
                continue
            if stem not in self._variables:
                pieces = _pieces(stem, self.names.keys() - {stem}) if len(stem) <= 12 else None
            else:
                # In mx'' = -k x, the x that has no prime gives it away.
                bare = stem[1:] in self.names and stem[1:] not in self._variables and stem[0] != "v"
                pieces = (stem[0], word[1:]) if bare and len(stem) == 2 else None
            if pieces:
                why = f"{word} could be one name or the product {' '.join(pieces)}."
                raise refusal(text, *span(token), f"{why} Leave a space to multiply, or choose another name.")


def _pieces(word: str, names: set[str]) -> tuple[str, ...] | None:
    """`word` as other names run together, if it can be read so."""
    if word in names:
        return (word,)
    for cut in range(1, len(word)):
        if word[:cut] in names and (rest := _pieces(word[cut:], names)):
            return (word[:cut], *rest)
    return None


def formula(source: object) -> Expr:
    return Reader(source).formula(source)


def condition(source: object) -> Boolean:
    return Reader(source).condition(source)


def parse(text: str, algebra: Algebra) -> Any:
    return Reader(text, algebra=algebra).formula(text)


def name(source: object) -> Symbol:
    """The symbol for a name such as "theta'" or "θ", or for a SymPy symbol, function of t or derivative."""
    spelled = (
        _typed_name(source)
        if isinstance(source, str)
        else isinstance(source, Basic) and foreign.own_name(source)
    )
    if not spelled:
        raise MechsymError(f"A name such as x or x' is needed, not {source!r:.80}.")
    return symbols.symbol(spelled)


@cache
def _typed_name(text: str) -> str | None:
    found = tokens(text.strip().removesuffix("(t)"), frozenset())
    return found[0].value if [token.type for token in found] == ["NAME"] else None
