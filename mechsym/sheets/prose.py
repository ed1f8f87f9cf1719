"""A teacher's text. {name} is a parameter with its value and $...$ is a formula; all else is only text."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from itertools import chain

from sympy import Basic, Symbol

from mechsym.errors import MechsymError
from mechsym.model.reading import likely_dimension, unit_names
from mechsym.model.setup import Setup
from mechsym.notation import parse, units
from mechsym.notation.markup import MARKED, plain
from mechsym.notation.names import canonical
from mechsym.notation.symbols import symbol
from mechsym.sheets.document import Amount, Block, Math, slot
from mechsym.sheets.formulas import sentence, tex, with_slots
from mechsym.sheets.quantities import as_given, in_unit

type Words = tuple[str | Math | Basic, ...]

_JOINTS = re.compile(r"([<>=!]=|[<>=≤≥≠≈]|\band\b|\bor\b)")
_JOINT_TEX = {
    **dict.fromkeys(("<=", "≤"), r"\leq"),
    **dict.fromkeys((">=", "≥"), r"\geq"),
    **dict.fromkeys(("!=", "≠"), r"\neq"),
    **{word: rf"\text{{ {word} }}" for word in ("and", "or")},
    "==": "=",
    "≈": r"\approx",
}


def mentioned(text: str) -> set[Symbol]:
    return {symbol(canonical(match["name"])) for match in MARKED.finditer(text) if match["name"]}


def paragraphs(text: str, setup: Setup, taken: frozenset[Symbol], ending: Words = ()) -> Iterator[Block]:
    """A blank line starts a new paragraph. `ending` is added to the last."""
    *earlier, last = re.split(r"\n\s*\n", plain(text).strip())
    for piece in earlier:
        yield from sentence(_words(piece, setup, taken), taken)
    yield from sentence((*_words(last, setup, taken), *ending), taken)


def _words(text: str, setup: Setup, known: frozenset[Symbol]) -> Iterator[str | Math | Basic]:
    done = 0
    for match in MARKED.finditer(text):
        found = None
        if match["name"]:
            found = _named(match["name"], setup, known)
        elif match["formula"]:
            found = typed_formula(match["formula"], setup)
        if found is not None:
            yield from (text[done : match.start()], found)
            done = match.end()
    yield text[done:]


def _named(typed: str, setup: Setup, known: frozenset[Symbol]) -> Math | None:
    name = symbol(canonical(typed))
    if name in known:
        return stated(setup, name)
    if nearest := get_close_matches(name.name, [other.name for other in known], n=1, cutoff=0.75):
        raise MechsymError(
            f"The text holds {{{typed}}}, but the problem has no such name. Did you mean {{{nearest[0]}}}?"
        )
    return None


def typed_formula(source: str, setup: Setup) -> Math | Basic | None:
    """A formula or comparison as it was typed. None if it is not in our notation, so that it stays text."""
    key = (typed_formula, source)
    if key not in setup.model.memo:
        try:
            setup.model.memo[key] = _comparison(_JOINTS.split(source), setup)
        except MechsymError:
            setup.model.memo[key] = None
    return setup.model.memo[key]


def _comparison(pieces: list[str], setup: Setup) -> Math | Basic:
    amounts: list[Amount] = []
    written, previous = [], None
    for side in pieces[::2]:
        quantity = units.quantity(side)
        fits = quantity and previous is not None and likely_dimension(setup, previous) == quantity.dimension
        if quantity and (fits or not unit_names(quantity) <= setup.symbols):
            written.append(slot(len(amounts)))
            amounts.append(in_unit(quantity.value, quantity.unit))
        else:
            previous = parse.formula(side)
            written.append(tex(previous))
    if len(pieces) == 1 and previous is not None:
        return previous
    joints = [_JOINT_TEX.get(joint, joint) for joint in pieces[1::2]]
    return Math(" ".join(chain(*zip(written, [*joints, ""], strict=True))).strip(), tuple(amounts))


def stated(setup: Setup, name: Symbol) -> Math:
    """Such as m = 2 kg or x(0) = h; the name alone if it has no value."""
    if name in setup.values:
        return Math(f"{tex(name)} = {slot(0)}", (as_given(setup, name),))
    if name in setup.start:
        start = with_labels(setup, setup.start[name])
        return Math(f"{tex(name)}(0) = {start.tex}", start.amounts)
    return Math(f"{tex(name)} = {tex(setup.defined[name])}" if name in setup.defined else tex(name))


def with_labels(setup: Setup, formula: Basic) -> Math:
    """A formula in which our labels for numbers with units are those numbers again."""
    labels = tuple(sorted(formula.free_symbols & setup.labels, key=str))
    return Math(_slotted(formula, labels), tuple(as_given(setup, label) for label in labels))


_slotted = lru_cache(1024)(with_slots)


def listed(items: Iterable[Math | Basic]) -> Words:
    """Such as a, b and c."""
    *earlier, last = items
    words = [word for item in earlier for word in (item, ", ")]
    return (*words[:-1], " and ", last) if earlier else (last,)
