"""SymPy formulas and steps as pieces of a document. Each is printed once, however many forms show it."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from sympy import Basic, Symbol

from mechsym.model.steps import Step
from mechsym.notation.printing import latex
from mechsym.notation.symbols import equation
from mechsym.sheets import breaking
from mechsym.sheets.document import Block, Display, Math, Paragraph, Text, slot
from mechsym.sheets.widths import width

_INLINE = 22.0
"""A formula wider than this many ems is displayed, even in the middle of a sentence."""

tex = lru_cache(4096)(latex)


def math(formula: Basic) -> Math:
    return Math(tex(formula))


def is_short(formula: Basic) -> bool:
    return _width(formula) <= _INLINE


@lru_cache(4096)
def _width(formula: Basic) -> float:
    return width(tex(formula))


@lru_cache(4096)
def displayed(formula: Basic, taken: frozenset[Symbol], boxed: bool = False) -> tuple[Block, ...]:
    """`taken` holds the names that a piece of a very long formula must not be given."""
    short, pieces = breaking.abbreviated(formula, _width, taken)
    blocks: list[Block] = [Display(breaking.lines(tex(short)), boxed=boxed)]
    if pieces:
        blocks.append(Paragraph(("where",), leads=True))
        blocks += [Display(breaking.lines(tex(equation(*piece)))) for piece in reversed(pieces)]
    return tuple(blocks)


def sentence(words: Iterable[str | Math | Basic], taken: frozenset[Symbol]) -> Iterator[Block]:
    """A paragraph, interrupted wherever a formula is too long for a line of text."""
    text: Text = ()
    for word in words:
        if not isinstance(word, Basic):
            text += (word if text or not isinstance(word, str) else word.lstrip(" .,"),)
        elif is_short(word):
            text += (math(word),)
        else:
            yield from (Paragraph(text, leads=True), *displayed(word, taken))
            text = ()
    if any(text):
        yield Paragraph(text)


def run_on(blocks: Iterable[Block]) -> tuple[Block, ...]:
    """Sentences that no display parts are one paragraph."""
    joined: list[Block] = []
    for block in blocks:
        if joined and isinstance(block, Paragraph) and isinstance(last := joined[-1], Paragraph):
            joined[-1] = Paragraph((*last.text, " ", *block.text), block.leads)
        else:
            joined.append(block)
    return tuple(joined)


def step_blocks(step: Step, taken: frozenset[Symbol]) -> Iterator[Block]:
    """One step without its children. Short formulas share a line."""
    words = list(sentence(step.words, taken))
    if words and isinstance(words[-1], Paragraph) and step.formulas:
        words[-1] = Paragraph(words[-1].text, leads=True)
    yield from words
    row: list[str] = []
    for formula in step.formulas:
        if row and width(r", \qquad ".join([*row, tex(formula)])) > breaking.LINE - 3:
            yield Display((r", \qquad ".join(row),))
            row = []
        if _width(formula) <= breaking.TERM:
            row.append(tex(formula))
        else:
            yield from [Display((r", \qquad ".join(row),))] if row else []
            yield from displayed(formula, taken)
            row = []
    if row:
        yield Display((r", \qquad ".join(row),))


_OPENS = r"(?:^|[{(]|[-+=] )"
_CLOSES = r"(?=$|[})]|\\right| [-+=])"


def with_slots(formula: Basic, names: tuple[Symbol, ...], negative: Collection[Symbol] = ()) -> str:
    """The formula with `slot(i)` for `names[i]`, in brackets wherever a number with a unit needs them."""
    written = latex(formula, names={name: slot(i) for i, name in enumerate(names)})
    for i, name in enumerate(names):
        opens = r"(?:^|[{(])" if name in negative else _OPENS
        # The first alternative is a slot that stands alone, and is put back as it was.
        alone_or_not = rf"({opens}{slot(i)}){_CLOSES}|{slot(i)}"
        written = re.sub(alone_or_not, lambda match: match[1] or f"({match[0]})", written)
    return written
