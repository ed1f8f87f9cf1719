"""The one table from an identifier to its typeset form: theta_1' is θ̇_1 and \\dot{\\theta}_{1}."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

GREEK = dict(
    zip(
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "  # noqa: SIM905
        "phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega".split(),
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
        strict=True,
    )
)
DOTS = ("", "\u0307", "\u0308")
_SPELLED = str.maketrans({letter: word for word, letter in GREEK.items()})
_NAME = re.compile(
    r"(?P<stem>[^_']*?)(?P<digits>\d*)(?P<early>'*)(?:_(?P<index>.*?))?(?P<late>'*)", re.DOTALL
)
_LATEX_TEXT = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


class Parts(NamedTuple):
    stem: str
    digits: str
    subscript: str
    primes: int


def parts(name: str) -> Parts:
    match = _NAME.fullmatch(name)
    if match is None or not match["stem"]:
        return Parts(name, "", "", 0)
    return Parts(match["stem"], match["digits"], match["index"] or "", len(match["early"] + match["late"]))


def is_word(name: str) -> bool:
    """Whether a name reads as a word or abbreviation (mass, kgs) rather than as a letter (v_0, theta1)."""
    stem = parts(name).stem
    return len(stem) > 1 and stem not in GREEK


@cache
def canonical(typed: str) -> str:
    """The identifier for a name as typed: θ̇₁ is theta_1'."""
    if typed.isascii():
        return typed.replace('"', "''")
    marked = re.sub("_?([₀-₉]+)", r"_\1", typed)
    letters = unicodedata.normalize("NFKD", marked).replace("′", "'").replace("’", "'").replace('"', "''")
    # An umlaut inside a word is spelling; on a lone letter it is a second derivative.
    dotted = re.fullmatch(r"(\w)([\u0307\u0308])([\d_].*|)", letters)
    if dotted:
        primes = "'" * DOTS.index(dotted[2])
        letters = dotted[1] + (primes + "_0" if dotted[3] == "_0" else dotted[3] + primes)
    return unicodedata.normalize("NFC", letters).translate(_SPELLED)


def escape_latex(text: str) -> str:
    return text.translate(_LATEX_TEXT)


@cache
def name_text(name: str) -> str:
    stem, digits, index, primes = parts(name)
    letter = GREEK.get(stem, stem)
    tail = digits + (f"_{name_text(index)}" if index else "")
    if len(letter) > 1 or primes >= len(DOTS):
        return letter + tail + "'" * primes
    return unicodedata.normalize("NFC", letter + DOTS[primes]) + tail


@cache
def name_latex(name: str) -> str:
    stem, digits, index, primes = parts(name)
    if index in ("dot", "ddot") and not primes:
        index, primes = "", index.count("d")
    letter = _word_latex(stem)
    if 0 < primes < len(DOTS):
        letter, primes = rf"\{'d' * primes}ot{{{letter}}}", 0
    indices = [
        name_latex(word) if word[0].isalpha() else _word_latex(word)
        for word in (digits, *index.split("_"))
        if word
    ]
    return letter + (f"_{{{','.join(indices)}}}" if indices else "") + "'" * primes


def _word_latex(word: str) -> str:
    if word in GREEK:
        return "\\" + word
    if not (word.isascii() and word.isalnum()):
        return rf"\text{{{escape_latex(word)}}}"
    if len(word) == 1 or word.isdigit():
        return word
    return rf"\mathit{{{word}}}" if word.isupper() else rf"\mathrm{{{word}}}"
