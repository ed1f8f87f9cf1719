"""The tree as pandoc's, for HTML, Word and PDF without TeX. Pandoc never reads a user's text as markup."""

import json
import re
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from mechsym.errors import MechsymError
from mechsym.sheets.amounts import amsmath, filled
from mechsym.sheets.document import (
    Amount,
    Block,
    Display,
    Document,
    Exercise,
    Figure,
    Figures,
    Item,
    Listing,
    Math,
    Paragraph,
    Section,
    Solution,
    Space,
    Strong,
    Style,
    Text,
)

type Node = dict[str, Any]
INSTALL = 'pip install "pypandoc_binary>=1.17" "typst>=0.15"'
_NO_ATTRIBUTES: list[Any] = ["", [], []]


@dataclass(frozen=True)
class Dialect:
    """What pandoc's tree cannot say, in the raw markup of one output format."""

    name: str
    new_page: str
    name_line: Callable[[str], str]
    space: Callable[[float], str]
    keep_together: tuple[str, str] = ("", "")
    keep_with_next: tuple[str, str] = ("", "")
    centred: tuple[str, str] = ("", "")
    numbered: tuple[str, str] = ("", "")
    formula: Callable[[str], str] = str
    """Rewrites LaTeX that the format's readers set badly."""


def extra(module: str, purpose: str) -> ModuleType:
    """A library of the `documents` extra."""
    try:
        return import_module(module)
    except ImportError:
        raise MechsymError(
            f"{purpose} needs the documents extra, which is not installed. Run: {INSTALL}\n"
            "A .tex file needs nothing more."
        ) from None


def convert(
    document: Document, pictures: Mapping[Figure, str], dialect: Dialect, folder: Path, *options: str
) -> bytes:
    """Run pandoc in `folder`, where the pictures are."""
    program = extra("pypandoc", "This format").get_pandoc_path()
    writer = _Writer(document.style, pictures, dialect)
    tree = {
        "pandoc-api-version": [1, 23],
        "meta": {"pagetitle": _node("MetaString", document.style.title)},
        "blocks": [node for i, s in enumerate(document.sections) for node in writer.section(s, i == 0)],
    }
    command = [program, "--from=json", "--fail-if-warnings", "--output=-", *options]
    run = subprocess.run(command, input=json.dumps(tree).encode(), capture_output=True, cwd=folder)
    if run.returncode:
        raise MechsymError(f"pandoc could not set the worksheet:\n{run.stderr.decode(errors='replace')}")
    return run.stdout


def _node(kind: str, content: Any = None) -> Node:
    return {"t": kind} if content is None else {"t": kind, "c": content}


def _styled(style: str, blocks: Iterable[Node]) -> Node:
    """A class in HTML, a label in Typst and a paragraph style in Word."""
    return _node("Div", [["", [style], [["custom-style", style]]], list(blocks)])


def _numbered(numerals: str, delimiter: str, entries: Iterable[Iterable[Node]]) -> Node:
    return _node("OrderedList", [[1, _node(numerals), _node(delimiter)], [list(e) for e in entries]])


@dataclass(frozen=True)
class _Writer:
    style: Style
    pictures: Mapping[Figure, str]
    dialect: Dialect

    def raw(self, markup: str) -> Node:
        return _node("RawBlock", [self.dialect.name, markup])

    def wrapped(self, markup: tuple[str, str], nodes: list[Node]) -> list[Node]:
        return [self.raw(markup[0]), *nodes, self.raw(markup[1])] if markup[0] else nodes

    def heading(self, level: int, text: str) -> Node:
        return _node("Header", [level, _NO_ATTRIBUTES, self.text((text,))])

    def section(self, section: Section, first: bool) -> Iterator[Node]:
        if section.continues:
            yield self.heading(2, section.form)
        else:
            if not first:
                yield self.raw(self.dialect.new_page)
            yield self.heading(1, self.style.title)
            if below := " · ".join(filter(None, (self.style.course, section.heading, section.form))):
                yield self.heading(2, below)
        if section.name_line:
            yield self.raw(self.dialect.name_line(f"Total: {self.style.points(section.points)}"))
        for number, exercise in enumerate(section.exercises, 1):
            yield from self.exercise(number, exercise)

    def exercise(self, number: int, exercise: Exercise) -> Iterator[Node]:
        yield self.heading(3, f"Problem {number}\u2003{exercise.title}".strip())
        if exercise.blocks:
            yield from self.wrapped(self.dialect.keep_with_next, self.blocks(exercise.blocks))
        yield _numbered("LowerAlpha", "TwoParens", map(self.item, exercise.items))

    def item(self, item: Item) -> list[Node]:
        nodes = self.blocks(item.blocks)
        if item.points is not None:
            opening = next(node for node in nodes if node["t"] == "Para")
            opening["c"][:0] = self.text((f"({self.style.points(item.points)}) ",))
        solved = any(isinstance(block, Solution) for block in item.blocks)
        return nodes if solved else self.wrapped(self.dialect.keep_together, nodes)

    def blocks(self, blocks: tuple[Block, ...]) -> list[Node]:
        return [node for block in blocks for node in self.block(block)]

    def block(self, block: Block) -> list[Node]:
        match block:
            case Paragraph(text, leads):
                nodes = [_node("Para", self.text(text))]
                return self.wrapped(self.dialect.keep_with_next, nodes) if leads else nodes
            case Display(lines, amounts, boxed):
                rows = r" \\ ".join(lines)
                tex = rf"\begin{{aligned}}{rows}\end{{aligned}}" if len(lines) > 1 else rows
                formula = self.math("DisplayMath", rf"\boxed{{{tex}}}" if boxed else tex, amounts)
                return [_node("Para", [formula])]
            case Figures(figures):
                row = [
                    node for figure in figures for node in (_node("Str", "\u2003\u2003"), self.image(figure))
                ]
                return self.wrapped(self.dialect.centred, [_styled("Figure", [_node("Para", row[1:])])])
            case Listing(entries, lettered):
                nodes = [
                    _numbered("UpperAlpha" if lettered else "Decimal", "Period", map(self.blocks, entries))
                ]
                return nodes if lettered else self.wrapped(self.dialect.numbered, nodes)
            case Space(height):
                return [self.raw(self.dialect.space(height))]
            case Solution((Paragraph(text, leads), *rest)):
                return self.blocks((Paragraph((Strong("Solution."), " ", *text), leads), *rest))
        raise TypeError(block)

    def image(self, figure: Figure) -> Node:
        return _node("Image", [_NO_ATTRIBUTES, self.text((figure.description,)), [self.pictures[figure], ""]])

    def text(self, text: Text) -> list[Node]:
        return [node for piece in text for node in self.inline(piece)]

    def inline(self, piece: str | Math | Strong) -> list[Node]:
        if isinstance(piece, Math):
            return [self.math("InlineMath", piece.tex, piece.amounts)]
        if isinstance(piece, Strong):
            return [_node("Strong", self.inline(piece.text))]
        words = filter(None, re.split(r"([ \t\r\n]+)", piece))
        return [_node("Space") if word[0] in " \t\r\n" else _node("Str", word) for word in words]

    def math(self, kind: str, tex: str, amounts: tuple[Amount, ...]) -> Node:
        tex = filled(tex, amounts, amsmath)
        if tex.startswith(r"\displaystyle"):
            tex = tex.removeprefix(r"\displaystyle").replace(r"\frac", r"\dfrac")
        if self.style.decimal_comma:
            # As text, or the comma would be spaced like one in a list.
            tex = re.sub(r"(\d+)\.(\d+)", r"\\text{\1,\2}", tex)
        return _node("Math", [_node(kind), self.dialect.formula(tex)])
