"""The document tree. Text in it is plain text; only `Math` holds markup, and only we write that."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

FIRST_SLOT = 0xE000
"""Private-use characters stand for amounts in a formula, so one printed formula serves every variant."""


def slot(index: int) -> str:
    return chr(FIRST_SLOT + index)


@dataclass(frozen=True)
class Amount:
    """A number as it is printed, such as "6.67e-11" or the LaTeX of π/6, and its unit, such as "m/s^2"."""

    number: str
    unit: str = ""


@dataclass(frozen=True)
class Math:
    """Plain amsmath, in which `slot(i)` stands for `amounts[i]`."""

    tex: str
    amounts: tuple[Amount, ...] = ()


@dataclass(frozen=True)
class Strong:
    text: str


type Text = tuple[str | Math | Strong, ...]


@dataclass(frozen=True)
class Paragraph:
    text: Text
    leads: bool = False
    """Whether it must stay on the same page as what follows."""


@dataclass(frozen=True)
class Display:
    """A displayed formula. Several lines are aligned at their &."""

    lines: tuple[str, ...]
    amounts: tuple[Amount, ...] = ()
    boxed: bool = False


@dataclass(frozen=True, eq=False)
class Figure:
    """Drawn only when a writer asks, once however many forms show it."""

    description: str
    draw: Callable[[Any], None]
    """Takes an empty matplotlib figure."""
    width: float = 7.0
    height: float = 4.6
    """In centimetres."""
    cropped: bool = False
    """Whether the size is only a guide, and the picture is cut to what is drawn."""


@dataclass(frozen=True)
class Figures:
    """Side by side."""

    figures: tuple[Figure, ...]


@dataclass(frozen=True)
class Listing:
    """Options lettered A, B, ..., or lines numbered 1, 2, ..."""

    entries: tuple[tuple[Block, ...], ...]
    lettered: bool = False


@dataclass(frozen=True)
class Space:
    """Room for the student's answer, in centimetres."""

    height: float


@dataclass(frozen=True)
class Solution:
    blocks: tuple[Block, ...]


type Block = Paragraph | Display | Figures | Listing | Space | Solution


@dataclass(frozen=True)
class Item:
    """One lettered part. Its first block is a paragraph."""

    blocks: tuple[Block, ...]
    points: float | None = None


@dataclass(frozen=True)
class Exercise:
    title: str
    blocks: tuple[Block, ...]
    items: tuple[Item, ...]


@dataclass(frozen=True)
class Section:
    """One form of one edition. It starts a new page unless it `continues` the one before."""

    heading: str
    form: str
    exercises: tuple[Exercise, ...]
    name_line: bool = False
    continues: bool = False

    @property
    def points(self) -> float:
        return sum(item.points or 0 for exercise in self.exercises for item in exercise.items)


@dataclass(frozen=True)
class Style:
    title: str = "Worksheet"
    course: str = ""
    paper: str = "a4"
    decimal_comma: bool = False
    digits: int = 3

    def decimal(self, number: str) -> str:
        return number.replace(".", ",") if self.decimal_comma else number

    def points(self, points: float) -> str:
        return f"{self.decimal(f'{points:g}')} point{'' if points == 1 else 's'}"


@dataclass(frozen=True)
class Document:
    style: Style
    sections: tuple[Section, ...]

    def blocks(self) -> Iterator[Block]:
        for exercise in (exercise for section in self.sections for exercise in section.exercises):
            yield from _within(exercise.blocks)
            for item in exercise.items:
                yield from _within(item.blocks)

    def figures(self) -> list[Figure]:
        rows = (block.figures for block in self.blocks() if isinstance(block, Figures))
        return list(dict.fromkeys(figure for row in rows for figure in row))


def _within(blocks: tuple[Block, ...]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Solution):
            yield from _within(block.blocks)
        elif isinstance(block, Listing):
            for entry in block.entries:
                yield from _within(entry)


def paragraph(*text: str | Math | Strong) -> Paragraph:
    return Paragraph(text)
