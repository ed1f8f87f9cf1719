"""One HTML file that needs no network: formulas are MathML, and pictures are inside it."""

from collections.abc import Mapping
from importlib.resources import as_file, files
from pathlib import Path

from mechsym.sheets.document import Document, Figure
from mechsym.sheets.pandoc import Dialect, convert

_DIALECT = Dialect(
    name="html",
    new_page="<hr>",
    name_line=lambda total: (
        f'<p class="name">Name: <span style="flex: 2"></span> Date: <span style="flex: 1"></span> {total}</p>'
    ),
    space=lambda height: f'<div class="space" style="height: {height:g}cm"></div>',
)
# Browsers set pandoc's combining dots beside the letter, and leave no room round a function's name.
_FOR_BROWSERS = {
    "<mover>": '<mover accent="true">',
    ">\u0307</mo>": ">\u02d9</mo>",
    ">\u0308</mo>": ">\u00a8</mo>",
    "<mo>\u2061</mo>": '<mo class="applied" rspace="0.15em">\u2061</mo>',
}


def html(document: Document, pictures: Mapping[Figure, str], folder: Path) -> bytes:
    with as_file(files("mechsym.sheets") / "templates" / "page.html") as template:
        options = ["--to=html5", "--mathml", "--embed-resources", "--standalone", f"--template={template}"]
        page = convert(document, pictures, _DIALECT, folder, *options, f"-Vpaper={document.style.paper}")
    for written, better in _FOR_BROWSERS.items():
        page = page.replace(written.encode(), better.encode())
    return page
