"""PDF through TeX where it is installed, and otherwise through pandoc and Typst."""

import shutil
import subprocess
from collections.abc import Mapping
from importlib.resources import as_file, files
from importlib.util import find_spec
from pathlib import Path

from mechsym.errors import MechsymError
from mechsym.sheets.document import Document, Figure
from mechsym.sheets.pandoc import INSTALL, Dialect, convert, extra

_TEX_COMMANDS = (
    ("latexmk", "-pdf", "-norc", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"),
    ("tectonic", "--untrusted"),
)
_RULE = "#box(width: {}fr, line(length: 100%, stroke: 0.4pt))"
_DIALECT = Dialect(
    name="typst",
    new_page="#pagebreak()\n#counter(page).update(1)",
    name_line=lambda total: (
        f"#v(1.5em)\nName: {_RULE.format(2)} #h(1em) Date: {_RULE.format(1)} #h(1em) {total}"
    ),
    space=lambda height: f"#block(height: {height:g}cm)",
    numbered=('#[#set enum(numbering: "1.")', "]"),
    centred=("#align(center)[", "]"),
    keep_together=("#block(breakable: false, width: 100%)[", "]"),
    keep_with_next=("#block(sticky: true, width: 100%)[", "]"),
)


class IncompleteTex(MechsymError):
    """TeX is installed without a package that the sheet uses."""


def has_typst() -> bool:
    return all(map(find_spec, ("pypandoc", "typst")))


def tex_command() -> list[str] | None:
    found = ([program, *options] for name, *options in _TEX_COMMANDS if (program := shutil.which(name)))
    return next(found, None)


def through_tex(command: list[str], source: str, folder: Path) -> bytes:
    (folder / "sheet.tex").write_text(source, encoding="utf-8")
    run = subprocess.run([*command, "sheet.tex"], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    if run.returncode:
        log = (run.stdout + run.stderr).decode(errors="replace").splitlines()
        errors = [line for line in log if line.startswith(("!", "error"))] or log[-3:]
        message = f"{Path(command[0]).stem} could not set the worksheet: {' '.join(errors[:1])}"
        if "not found" in message:
            raise IncompleteTex(f"{message} Install that TeX package, or do without TeX: {INSTALL}")
        raise MechsymError(message)
    return (folder / "sheet.pdf").read_bytes()


def through_typst(document: Document, pictures: Mapping[Figure, str], folder: Path) -> bytes:
    typst = extra("typst", "PDF without TeX")
    with as_file(files("mechsym.sheets") / "templates" / "page.typ") as template:
        options = ("--to=typst", "--wrap=none", f"--template={template}")
        (folder / "sheet.typ").write_bytes(convert(document, pictures, _DIALECT, folder, *options))
    paper = {"a4": "a4", "letter": "us-letter"}[document.style.paper]
    try:
        # Only as PDF/A does Typst object to a character that no font has, rather than leave a gap.
        inputs = {"paper": paper, "title": document.style.title}
        return typst.compile(folder / "sheet.typ", sys_inputs=inputs, pdf_standards=["a-2b"])
    except typst.TypstError as error:
        raise MechsymError(f"Typst could not set the worksheet: {error}. Try .html or .docx.") from None
