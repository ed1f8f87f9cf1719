"""The tree as LaTeX for the exam class, laid out to be read and edited."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from mechsym.sheets.amounts import filled, siunitx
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
from mechsym.sheets.tex_text import tex_text

_PREAMBLE = r"""\documentclass[11pt,%(paper)spaper,answers]{exam}
\usepackage{iftex}
\ifPDFTeX \usepackage[T1]{fontenc} \usepackage{lmodern} \fi
\usepackage[margin=22mm,footskip=9mm]{geometry}
\usepackage{amsmath,amssymb,graphicx,needspace}
\usepackage{siunitx}
\sisetup{output-decimal-marker={%(marker)s}, group-digits=integer}

\qformat{\parbox[b]{\textwidth}{\raggedright\bfseries Problem \thequestion\quad\thequestiontitle\strut}\hfill}
\renewenvironment{TheSolution}
  {\par\nopagebreak\parskip=2pt \abovedisplayskip=5pt \belowdisplayskip=5pt
   \abovedisplayshortskip=2pt \belowdisplayshortskip=5pt \textbf{Solution.}\enspace\ignorespaces}
  {\par}
\renewcommand{\questionshook}{\setlength{\itemsep}{2ex}}
\renewcommand{\partshook}{\setlength{\topsep}{1ex}\setlength{\itemsep}{1ex}}
\binoppenalty=10000 \relpenalty=10000 \widowpenalty=10000
\allowdisplaybreaks
\newcommand{\keepwithnext}{\postdisplaypenalty=10000 }
\raggedright\raggedbottom

\newcommand{\course}{%(course)s}
\newcommand{\sheettitle}{%(title)s}
\pagestyle{foot}
%% Arguments: the edition, and the form.
\newcommand{\sheetheading}[2]{%%
  \footer{}{\small\ifx\relax#2\relax Page\else#2, page\fi\ \thepage}{}%%
  \noindent\course\hfill\textbf{#2}\par\medskip
  {\centering\Large\bfseries\sheettitle\par}
  {\centering\large#1\par}\medskip}
\newcommand{\nameline}[1]{%%
  \bigskip\noindent Name:\enspace\hrulefill\hrulefill\quad Date:\enspace\hrulefill\quad#1\par\medskip}
"""


def latex_source(document: Document, pictures: Mapping[Figure, str]) -> str:
    style = document.style
    preamble = _PREAMBLE % {
        "paper": style.paper,
        "marker": style.decimal("."),
        "course": tex_text(style.course),
        "title": tex_text(style.title),
    }
    writer = _Writer(style, pictures)
    body = (line for i, section in enumerate(document.sections) for line in writer.section(section, i == 0))
    return "\n".join([preamble, r"\begin{document}", *body, "", r"\end{document}", ""])


def _environment(name: str, lines: Iterable[str]) -> Iterator[str]:
    yield rf"\begin{{{name}}}"
    yield from ("  " + line if line else "" for line in lines)
    yield rf"\end{{{name}}}"


@dataclass(frozen=True)
class _Writer:
    style: Style
    pictures: Mapping[Figure, str]

    def section(self, section: Section, first: bool) -> Iterator[str]:
        yield ""
        if section.continues:
            yield rf"\Needspace{{8\baselineskip}}\medskip\textbf{{{section.form}}}\enspace\hrulefill"
        else:
            if not first:
                yield r"\clearpage\setcounter{page}{1}"
            yield rf"\sheetheading{{{section.heading}}}{{{section.form}}}"
        if section.name_line:
            yield rf"\nameline{{Total: {self.style.points(section.points)}}}"
        if section.exercises:
            yield from _environment(
                "questions", (line for e in section.exercises for line in self.exercise(e))
            )

    def exercise(self, exercise: Exercise) -> Iterator[str]:
        illustrated = any(isinstance(block, Figures) for block in exercise.blocks)
        yield ""
        yield rf"\Needspace{{{22 if illustrated else 12 if exercise.blocks else 4}\baselineskip}}"
        yield rf"\titledquestion{{{tex_text(exercise.title)}}}"
        yield from self.blocks(exercise.blocks)
        yield from _environment("parts", (line for item in exercise.items for line in self.item(item)))

    def item(self, item: Item) -> Iterator[str]:
        """A part starts a page rather than leave its answer space or its axes on the next one."""
        room = sum(map(_height, item.blocks))
        if room:
            yield rf"\Needspace{{{min(room + 1, 20):.0f}cm}}"
        if item.points is None:
            yield r"\part\relax"
        else:
            yield rf"\part[{{{self.style.decimal(f'{item.points:g}')}}}]"
        yield from self.blocks(item.blocks)

    def blocks(self, blocks: tuple[Block, ...]) -> Iterator[str]:
        for i, block in enumerate(blocks):
            if i and not isinstance(block, Display):
                yield ""
            match blocks[i : i + 2]:
                case (Display() as working, Display(boxed=True)):
                    yield from self.display(working, r" \keepwithnext")
                case _:
                    yield from self.block(block)

    def block(self, block: Block) -> Iterable[str]:
        match block:
            case Paragraph(text, leads):
                return [self.text(text) + (r"\nopagebreak" if leads else "")]
            case Display():
                return self.display(block)
            case Figures(figures):
                pictures = (rf"\includegraphics{{{self.pictures[figure]}}}" for figure in figures)
                return _environment("center", [r"\qquad ".join(pictures)])
            case Listing(entries, lettered):
                name, item = ("choices", r"\choice") if lettered else ("enumerate", r"\item")
                return _environment(name, (line for e in entries for line in (item, *self.blocks(e))))
            case Space(height):
                return [rf"\vspace*{{{height:g}cm}}"]
            case Solution(blocks):
                return _environment("solution", self.blocks(blocks))

    def display(self, display: Display, ending: str = "") -> Iterable[str]:
        rows = [self.math(line, display.amounts) for line in display.lines]
        if len(rows) == 1:
            return [rf"\[ \boxed{{{rows[0]}}} \]" if display.boxed else rf"\[ {rows[0]}{ending} \]"]
        rows = [row + r" \\" for row in rows[:-1]] + rows[-1:]
        if display.boxed:
            return [r"\[ \boxed{", *_environment("aligned", rows), r"} \]"]
        return _environment("align*", rows)

    def text(self, text: Text) -> str:
        return "".join(map(self.inline, text)).strip()

    def inline(self, piece: str | Math | Strong) -> str:
        if isinstance(piece, Math):
            return f"${self.math(piece.tex, piece.amounts)}$"
        return rf"\textbf{{{tex_text(piece.text)}}}" if isinstance(piece, Strong) else tex_text(piece)

    def math(self, tex: str, amounts: tuple[Amount, ...]) -> str:
        if self.style.decimal_comma:
            tex = re.sub(r"(?<=\d)\.(?=\d)", "{,}", tex)
        return filled(tex, amounts, siunitx)


def _height(block: Block) -> float:
    match block:
        case Space(height):
            return height
        case Figures(figures):
            return max(figure.height for figure in figures)
        case Listing(entries):
            return sum(0.8 * len(entry) for entry in entries)
        case Solution():
            return 1.5
    return 0.0
