"""A Word file with native, editable equations."""

import io
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path

from mechsym.sheets.document import Document, Figure
from mechsym.sheets.pandoc import Dialect, convert

_TWIPS_PER_CM = 567
_PAGES = {"a4": (11906, 16838), "letter": (12240, 15840)}
_MARGIN = round(2.2 * _TWIPS_PER_CM)
_FONT = '<w:rFonts w:ascii="Cambria" w:hAnsi="Cambria" w:cs="Cambria"/>'
_CENTRED = '<w:jc w:val="center"/>'


def _name_line(total: str) -> str:
    tabs = "".join(f'<w:tab w:val="left" w:leader="underscore" w:pos="{end}"/>' for end in (5000, 7400))
    words = (f'<w:t xml:space="preserve">{word}</w:t>' for word in ("Name: ", "  Date: ", f"  {total}"))
    layout = f'<w:pPr><w:tabs>{tabs}</w:tabs><w:spacing w:before="360"/></w:pPr>'
    return f"<w:p>{layout}<w:r>{'<w:tab/>'.join(words)}</w:r></w:p>"


def _space(height: float) -> str:
    """One tall line, which Word moves to the next page rather than cut short."""
    return f'<w:p><w:pPr><w:spacing w:line="{height * _TWIPS_PER_CM:.0f}" w:lineRule="exact"/></w:pPr></w:p>'


_NEW_PAGE = (
    '<w:p><w:pPr><w:pageBreakBefore/><w:spacing w:after="0" w:line="20" w:lineRule="exact"/></w:pPr></w:p>'
)


def _portable(tex: str) -> str:
    """LibreOffice reads Word's equations too, but not their alignment marks, wide spaces or upright letters."""
    if tex.count(r"\begin") == 1 and r"\begin{aligned}" in tex:
        tex = tex.replace(r"\begin{aligned}", r"\begin{array}{l}").replace(r"\end{aligned}", r"\end{array}")
        tex = tex.replace(r"\\ &", r"\\ \quad ").replace("&", "")
    for command, replacement in (
        (r"\qquad", "\\text{\u200b\u2003\u2003\u200b}"),
        (r"\quad", "\\text{\u200b\u2003\u200b}"),
        (r"\mathrm", r"\text"),
    ):
        tex = tex.replace(command, replacement)
    # A power of a plain ")" would be a power of that bracket alone.
    tex = re.sub(r"(\\left)?\(", r"\\left(", re.sub(r"(\\right)?\)", r"\\right)", tex))
    return tex.replace(r"\,\text{", "\\text{\u2009")


_DIALECT = Dialect("openxml", _NEW_PAGE, _name_line, _space, formula=_portable)


def word(document: Document, pictures: Mapping[Figure, str], folder: Path) -> bytes:
    """Pandoc's file, with the paper and the styles that it has no options for."""
    plain = zipfile.ZipFile(io.BytesIO(convert(document, pictures, _DIALECT, folder, "--to=docx")))
    edits = {
        "word/document.xml": lambda xml: _kept_together(_on_paper(xml, document.style.paper)),
        "word/styles.xml": _restyled,
    }
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in plain.namelist():
            content = plain.read(name)
            archive.writestr(name, edits[name](content.decode()) if name in edits else content)
    return result.getvalue()


def _on_paper(xml: str, paper: str) -> str:
    width, height = _PAGES[paper]
    margins = " ".join(f'w:{side}="{_MARGIN}"' for side in ("top", "right", "bottom", "left"))
    page = f'<w:pgSz w:w="{width}" w:h="{height}"/><w:pgMar {margins} w:header="720" w:footer="720" w:gutter="0"/>'
    return f"{xml[: xml.rindex('<w:sectPr')]}<w:sectPr>{page}</w:sectPr></w:body></w:document>"


def _kept_together(xml: str) -> str:
    """Keep words on the page of the answer space, figure or formula that they lead to."""
    paragraphs = xml.split("<w:p>")
    for i, following in enumerate(paragraphs[1:]):
        leads = "<m:oMathPara>" in following and "<m:oMathPara>" not in paragraphs[i]
        if leads or re.match(r'<w:pPr>\s*<w:(spacing w:line=|pStyle w:val="Figure")', following):
            paragraphs[i] = re.sub(
                r"<w:pPr>\s*(<w:pStyle[^>]*>)?", r"\g<0><w:keepNext/>", paragraphs[i], count=1
            )
    return "<w:p>".join(paragraphs)


def _restyled(xml: str) -> str:
    def heading(level: int, before: int, alignment: str, letters: str) -> str:
        layout = f'<w:keepNext/><w:spacing w:before="{before}" w:after="80"/>{alignment}'
        return f'<w:pPr>{layout}<w:outlineLvl w:val="{level}"/></w:pPr><w:rPr>{letters}</w:rPr>'

    styles = {
        "Heading1": heading(0, 0, _CENTRED, '<w:b/><w:sz w:val="30"/>'),
        "Heading2": heading(1, 80, _CENTRED, '<w:sz w:val="24"/>'),
        "Heading3": heading(2, 240, "", "<w:b/>"),
        "BodyText": '<w:pPr><w:spacing w:after="100"/></w:pPr>',
        "Figure": f"<w:pPr>{_CENTRED}</w:pPr>",
    }
    for name, formatting in styles.items():
        old = rf'(<w:style [^>]*w:styleId="{name}".*?)(?:<w:pPr.*?)?(?=</w:style>)'
        xml = re.sub(old, rf"\g<1>{formatting}", xml, count=1, flags=re.DOTALL)
    defaults = (
        f'<w:docDefaults><w:rPrDefault><w:rPr>{_FONT}<w:sz w:val="22"/></w:rPr></w:rPrDefault>'
        '<w:pPrDefault><w:pPr><w:spacing w:after="100"/></w:pPr></w:pPrDefault></w:docDefaults>'
    )
    return re.sub(r"<w:docDefaults>.*</w:docDefaults>", defaults, xml, flags=re.DOTALL)
