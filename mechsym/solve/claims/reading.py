"""Reads a claimed formula, which may use a book's usual names: v, a, x_0, x'(0), "period"."""

import re
from dataclasses import dataclass
from typing import Any

import mpmath
import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError
from mechsym.model.question import Question
from mechsym.model.reading import read_formula, unit_names
from mechsym.model.result import Result, inline
from mechsym.model.setup import Setup
from mechsym.notation import units
from mechsym.notation.names import is_word
from mechsym.notation.parse import Reader, name
from mechsym.notation.symbols import dot, fresh, symbol
from mechsym.solve.ask import answer

_AT_START = re.compile(r"([^\W\d]\w*['′]?)\s*\(\s*0\s*\)")
_LETTERS = {
    **dict.fromkeys(("T", "tau"), "period"),
    **dict.fromkeys(("f", "nu"), "frequency"),
    **dict.fromkeys(("omega", "Omega"), "angular frequency"),
    "v_t": "terminal speed",
    "R": "range",
}
"""What a book means by a letter that the problem does not use."""


@dataclass(frozen=True)
class Claim:
    left: Expr
    right: Expr
    """Both as written. `meanings` leads from their names to those of the model."""
    meanings: dict[Symbol, Expr]
    setup: Setup
    asked: Result | None = None
    """What the left side really is, where a question had to be answered to know."""
    strangers: tuple[Symbol, ...] = ()
    """Names that the problem does not have."""

    @property
    def conditions(self) -> list[Boolean]:
        return [inline(c, self.asked.definitions) for c in self.asked.conditions] if self.asked else []

    def meaning(self, side: Expr) -> Expr:
        return side.xreplace(self.meanings).xreplace(self.setup.defined)


def read_claim(setup: Setup, source: Any, when: str | None) -> Claim:
    aliases = {alias: meaning for alias, meaning in _aliases(setup).items() if alias not in setup.symbols}
    known = {*setup.symbols, *aliases, *map(dot, setup.model.positions)}
    sides = _sides(setup, source, aliases)
    if (
        isinstance(sides[1], str)
        and _is_named(sides[1], known | aliases.keys())
        and not _is_named(sides[0], known)
    ):
        sides.reverse()
    reader = Reader(*sides, known=[known_name.name for known_name in (*known, *aliases)])
    right, asked = _right_side(setup, sides[1], reader), None
    left = None if _is_named(sides[0], {*known, *aliases}) else reader.formula(sides[0])
    if left is None or when or (left.is_Symbol and left not in {*known, *aliases}):
        find = sides[0] if left is None else str(left.xreplace(aliases))
        find = find if symbol(find) in known else _LETTERS.get(find, find)
        setup, asked = answer_to(setup, Question(find.strip(), when=when))
        left = left if left is not None and left.is_Symbol else symbol(str(sides[0]).strip())
        left = symbol(f"{left.name}_1") if right.has(left) else left
    names = left.free_symbols | right.free_symbols
    meanings = {n: read_formula(setup, n) for n in names & known - aliases.keys()} | aliases
    if asked:
        meanings[left] = asked.formula
    strangers = tuple(sorted(names - meanings.keys() - setup.symbols, key=str))
    return Claim(left, right, meanings, setup, asked, strangers)


def answer_to(setup: Setup, question: Question) -> tuple[Setup, Result]:
    with mpmath.workdps(15):  # The solver has no use for the many digits that claims are tested to.
        return answer(setup, question)


def _sides(setup: Setup, source: Any, aliases: dict[Symbol, Expr]) -> list[Any]:
    """The two sides, with each x'(0) given a name, which is added to `aliases`."""

    def start_name(match: re.Match[str]) -> str:
        variable = aliases.get(name(match[1]), name(match[1])) if not _is_function(match[1]) else None
        if variable not in setup.start:
            return match[0]
        label = fresh([f"{variable}_0", f"{variable}_start"], setup.symbols - {setup.start[variable]})
        aliases[label] = setup.start[variable]
        return label.name

    if isinstance(source, sympy.Eq):
        return list(source.args)
    sides = re.split("==?", source) if isinstance(source, str) else []
    if len(sides) != 2 or not all(side.strip() for side in sides) or re.search("[<>!]=", source):
        raise MechsymError(f'A claim is one equation, such as "s = v_0 t", not {source!r:.80}.')
    return [_AT_START.sub(start_name, side) for side in sides]


def _is_function(word: str) -> bool:
    return word in Reader().algebra.functions


def _is_named(side: Any, known: set[Symbol]) -> bool:
    """Whether a side is the name of a quantity in words, such as "escape speed"."""
    if not (isinstance(side, str) and re.fullmatch(r"[\w\s-]+", side)):
        return False
    words = [word for word in side.split() if word.isalpha() and len(word) > 3 and is_word(word)]
    return any(not _is_function(word) and symbol(word) not in known for word in words)


def _right_side(setup: Setup, side: Any, reader: Reader) -> Expr:
    quantity = units.quantity(side) if setup.dimensions and isinstance(side, str) else None
    return quantity.value if quantity and not unit_names(quantity) <= setup.symbols else reader.formula(side)


def _aliases(setup: Setup) -> dict[Symbol, Expr]:
    model, start = setup.model, setup.start
    aliases: dict[str, Expr] = {}
    for variable in model.state:
        aliases |= dict.fromkeys((f"{variable}_0", f"{variable}0"), start[variable])
    if model.is_second_order:
        for q, speed in zip(model.positions, model.speeds, strict=True):
            aliases |= {f"v_{q}": speed, f"v{q}": speed, f"a_{q}": dot(speed)}
            aliases |= dict.fromkeys((f"v_{q}0", f"v_0{q}", f"v{q}_0", f"v{q}0", f"v0{q}"), start[speed])
        if len(model.speeds) == 1:
            (speed,) = model.speeds
            letter = "omega" if model.positions[0].name in ("theta", "phi", "psi") else "v"
            aliases |= {letter: speed, f"{letter}_0": start[speed], f"{letter}0": start[speed]}
            aliases |= {"a": dot(speed)} if letter == "v" else {}
        elif {q.name for q in model.positions} <= set("xyz"):
            aliases["v"] = sympy.sqrt(sympy.Add(*(speed**2 for speed in model.speeds)))
            aliases["v_0"] = aliases["v0"] = aliases["v"].xreplace(start)
    return {symbol(alias): meaning for alias, meaning in aliases.items()}
