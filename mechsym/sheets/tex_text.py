"""Plain text for pdflatex, which knows accented Latin letters and little else unless it is told."""

import re
import unicodedata

from mechsym.errors import MechsymError
from mechsym.notation.names import DOTS, GREEK, canonical, name_latex
from mechsym.notation.printing import escape_latex

_SIGNS = (
    r"− -|≈ \approx|≤ \le|≥ \ge|≠ \ne|≡ \equiv|∝ \propto|∼ \sim|≪ \ll|≫ \gg|∓ \mp|∞ \infty|√ \surd|∫ \int|"
    r"∑ \sum|∂ \partial|∇ \nabla|∧ \wedge|⋅ \cdot|∈ \in|⊥ \perp|∥ \parallel|∠ \angle|⇒ \Rightarrow|"
    r"⇔ \Leftrightarrow|↔ \leftrightarrow|′ {}'|″ {}''|ℓ \ell|ℏ \hbar|ϕ \phi|ϑ \vartheta|ς \varsigma|∆ \Delta|"
    r"✓ \checkmark|⁻ {}^{-}|⁺ {}^{+}|ⁿ {}^{n}|ᵀ {}^{T}|ο o|⅓ \frac13|⅔ \frac23"
)
_AS_MATHEMATICS = (
    dict(pair.split(" ") for pair in _SIGNS.split("|"))
    | {letter: "\\" + name for name, letter in GREEK.items()}
    | {sign: f"{{}}^{{{digit}}}" for digit, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
    | {sign: f"{{}}_{{{digit}}}" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")}
)
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
        "`'^~=u.\"rHvdck",
        strict=True,
    )
)
_KNOWN = re.compile("[ -~\xa0-\xffđĐıłŁœŒŋŊșȘțȚẞ–—‘’‚“”„†‡•…‰‹›€™←↑→↓]")


class BeyondTex(MechsymError):
    """The text holds a character that pdflatex has no font for."""


def tex_text(text: str) -> str:
    text = re.sub(r"[^\S\xa0]+", " ", unicodedata.normalize("NFC", text))
    escaped = re.sub(r"[^ -~][\u0300-\u036f]*|[ -~][\u0300-\u036f]+", _letter, escape_latex(text))
    # Typed pairs such as -- and !` would become other signs.
    return re.sub(r"-(?=-)|,(?=,)|(?<!\\)'(?=')|[!?`](?=`)", r"\g<0>{}", escaped)


def _letter(match: re.Match[str]) -> str:
    if _KNOWN.fullmatch(match[0]):
        return match[0]
    if match[0] in _AS_MATHEMATICS:
        return f"${_AS_MATHEMATICS[match[0]]}$"
    base, *marks = list(unicodedata.normalize("NFD", match[0]))
    if base in GREEK.values() and "".join(marks) in DOTS:
        return f"${name_latex(canonical(match[0]))}$"
    if not (marks and base.isascii() and set(marks) <= _ACCENTS.keys()):
        raise BeyondTex(
            f"pdflatex has no font for {match[0]!r} (U+{ord(match[0][0]):04X}). Write .html or .docx instead, "
            "or .pdf with the documents extra installed."
        )
    for mark in marks:
        base = rf"\{_ACCENTS[mark]}{{{base}}}"
    return base
