"""Documents to files. The ending of the name chooses the format."""

import os
import re
import zlib
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

lazy import matplotlib.figure

from mechsym.errors import MechsymError
from mechsym.files import replacing
from mechsym.sheets import pdf
from mechsym.sheets.document import Document, Figure
from mechsym.sheets.html import html
from mechsym.sheets.latex import latex_source
from mechsym.sheets.tex_text import BeyondTex
from mechsym.sheets.word import word

FORMATS = (".tex", ".pdf", ".html", ".docx")
_CM_PER_INCH = 2.54


def checked_path(name: str | os.PathLike[str]) -> Path:
    path = Path(name)
    if path.suffix.lower() not in FORMATS:
        raise MechsymError(f"A worksheet's name must end in {', '.join(FORMATS)}; got {path.name!r}.")
    if not path.parent.is_dir():
        raise MechsymError(f"Cannot write {path}: there is no folder {path.parent}.")
    return path


def rendered(documents: Mapping[Path, Document]) -> dict[Path, bytes]:
    """Every file's content. LaTeX sources share one folder of figures, named after the first of them."""
    first = next(iter(documents))
    with TemporaryDirectory() as name:
        pictures = _Pictures(Path(name))
        if first.suffix.lower() != ".tex":
            return {
                path: _typeset(document, path.suffix.lower(), pictures)
                for path, document in documents.items()
            }
        folder = _figure_folder(first.stem)
        files = {}
        for path, document in documents.items():
            drawn = pictures.of(document, "pdf")
            files[path] = latex_source(
                document, {f: f"{folder}/{file}" for f, file in drawn.items()}
            ).encode()
            files |= {
                path.parent / folder / file: (pictures.folder / file).read_bytes() for file in drawn.values()
            }
        return files


def write(files: Mapping[Path, bytes]) -> None:
    """All of them, or none."""
    with ExitStack() as drafts:
        for path, content in files.items():
            if path.is_dir() or path.parent.is_file():
                raise MechsymError(f"Cannot write {path}: a file and a folder would have the same name.")
            try:
                path.parent.mkdir(exist_ok=True)
            except OSError as error:
                raise MechsymError(f"Cannot write {path}: {error.strerror}.") from error
            drafts.enter_context(replacing(path)).write_bytes(content)


def _figure_folder(stem: str) -> str:
    """A name that TeX reads as it stands, and that no other sheet's figures have."""
    safe = re.sub(r"[^A-Za-z0-9_-]", "-", stem)
    return f"{safe}-figures" if safe == stem else f"{safe}-{zlib.crc32(ascii(stem).encode()):x}-figures"


def _typeset(document: Document, suffix: str, pictures: _Pictures) -> bytes:
    if suffix == ".html":
        return html(document, pictures.of(document, "svg"), pictures.folder)
    if suffix == ".docx":
        return word(document, pictures.of(document, "png"), pictures.folder)
    if command := pdf.tex_command():
        try:
            return pdf.through_tex(
                command, latex_source(document, pictures.of(document, "pdf")), pictures.folder
            )
        except BeyondTex, pdf.IncompleteTex:
            if not pdf.has_typst():
                raise
    return pdf.through_typst(document, pictures.of(document, "svg"), pictures.folder)


class _Pictures:
    """Figures as files in a folder, each drawn once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files: dict[tuple[Figure, str], str] = {}

    def of(self, document: Document, kind: str) -> dict[Figure, str]:
        figures = document.figures()
        self._draw((figure for figure in figures if (figure, kind) not in self._files), kind)
        return {figure: self._files[figure, kind] for figure in figures}

    def _draw(self, figures: Iterable[Figure], kind: str) -> None:
        for figure in figures:
            name = self._files[figure, kind] = f"figure-{len(self._files) + 1}.{kind}"
            with matplotlib.rc_context(_FIGURE_STYLE):
                canvas = matplotlib.figure.Figure((figure.width / _CM_PER_INCH, figure.height / _CM_PER_INCH))
                figure.draw(canvas)
                undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(kind)
                canvas.savefig(
                    self.folder / name,
                    dpi=300,
                    metadata=undated,
                    bbox_inches="tight" if figure.cropped else None,
                    pad_inches=0.03,
                )


_FIGURE_STYLE: dict[Any, Any] = {
    "font.family": "STIXGeneral",
    "font.size": 10,
    "mathtext.fontset": "cm",
    "svg.hashsalt": "mechsym",
    "text.usetex": False,
}
