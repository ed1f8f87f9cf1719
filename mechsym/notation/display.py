"""How our objects show themselves: readable in a plain REPL, typeset in Jupyter."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from mechsym.notation import printing


class Line(NamedTuple):
    words: tuple[Any, ...]
    """Plain text, mixed with whatever `printing` takes: SymPy objects, a Chain, a Measure."""
    indent: int = 0


def line(*words: Any, indent: int = 0) -> Line:
    return Line(words, indent)


class Displayed:
    """A subclass gives `lines`, and gets text, Markdown and LaTeX. A dataclass needs repr=False."""

    def lines(self) -> Iterable[Line]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join(
            "  " * indent + "".join(word if isinstance(word, str) else printing.text(word) for word in words)
            for words, indent in self.lines()
        )

    def as_latex(self) -> str:
        """LaTeX for mathematics mode."""
        rows = [r"\quad " * indent + "".join(map(_latex, words)) for words, indent in self.lines()]
        return (
            rows[0]
            if len(rows) == 1
            else "\\begin{aligned}\n& " + " \\\\\n& ".join(rows) + "\n\\end{aligned}"
        )

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.as_latex()}$"

    def _repr_markdown_(self) -> str:
        # Jupyter prefers this to LaTeX, and unlike LaTeX its sentences wrap.
        return "\n\n".join(
            "&emsp;" * indent + "".join(map(_markdown, words)) for words, indent in self.lines()
        )


def _latex(word: Any) -> str:
    return rf"\text{{{printing.escape_latex(word)}}}" if isinstance(word, str) else printing.latex(word)


def _markdown(word: Any) -> str:
    if not isinstance(word, str):
        return rf"$\displaystyle {printing.latex(word)}$"
    return re.sub(r"[\\`*_\[\]<>&#~|$]", lambda mark: f"<span>&#{ord(mark[0])};</span>", word)


class DisplayedList(Displayed, list[Any]):
    """A list that shows one item to a line."""

    def lines(self) -> Iterable[Line]:
        for item in self:
            if isinstance(item, Displayed):
                yield from item.lines()
            else:
                yield item if isinstance(item, Line) else line(item)
