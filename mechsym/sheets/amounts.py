"""Numbers with units, as a worksheet prints them."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import cache

from mechsym.sheets.document import FIRST_SLOT, Amount

DEGREES = "°"
_DECIMAL = re.compile(r"-?[\d.]+(e-?\d+)?")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--")
_UNIT_SIGNS = {"µ": r"\mu ", "μ": r"\mu ", "Ω": r"\Omega ", "°": r"{}^{\circ}", "%": r"\%", "_": r"\_"}
_UNIT_TOKEN = re.compile(
    r"(?:\^|\*\*)\s*(?:\((?P<bracketed>[-−\d./]+)\)|(?P<power>[-−]?[\d.]+))"
    r"|(?P<raised>[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+|(?<=[a-zA-Z])[-−]?\d+)|(?P<divided>\s*/\s*)|(?P<times>[\s*·⋅.]+)|."
)


def rounded(value: float, digits: int) -> str:
    """To so many significant figures, trailing zeros kept. A half rounds up, as it does by hand."""
    if value == 0:
        return "0"
    mantissa, _, power = f"{value * (1 + 1e-13):.{digits - 1}e}".partition("e")
    if -3 <= int(power) < digits:
        return f"{Decimal(mantissa).scaleb(int(power)):f}"
    return f"{mantissa}e{int(power)}"


def in_full(value: float) -> str:
    """A given value, with all its figures and no more."""
    exact = Decimal(f"{value:.14e}").normalize()
    return f"{exact:f}" if -3 <= exact.adjusted() < 5 else f"{exact:e}".replace("e+", "e")


def unit_tex(unit: str, times: str) -> str:
    if reciprocal := re.fullmatch(r"1? ?/ ?([a-zA-Z]+)\^?([²³]|\d?)", unit):
        unit = f"{reciprocal[1]}^-{reciprocal[2].translate(_SUPERSCRIPTS) or 1}"

    def token(match: re.Match[str]) -> str:
        if power := match["bracketed"] or match["power"] or match["raised"]:
            return f"^{{{power.translate(_SUPERSCRIPTS)}}}"
        if match["times"]:
            return times
        sign = match[0].strip()
        return _UNIT_SIGNS.get(sign, sign if sign.isalnum() or sign in "/()" else "")

    return _UNIT_TOKEN.sub(token, unit)


@cache
def siunitx(amount: Amount) -> str:
    if not amount.number:
        return rf"\si{{{unit_tex(amount.unit, '.')}}}"
    if not _DECIMAL.fullmatch(amount.number):
        return amsmath(amount)
    if amount.unit == DEGREES and "e" not in amount.number:
        return rf"\ang{{{amount.number}}}"
    if not amount.unit:
        return rf"\num{{{amount.number}}}"
    return rf"\SI{{{amount.number}}}{{{unit_tex(amount.unit, '.')}}}"


@cache
def amsmath(amount: Amount) -> str:
    number = re.sub(r"(?<=\d)e(-?\d+)$", r" \\times 10^{\1}", amount.number)
    if amount.unit == DEGREES:
        return number + DEGREES
    unit = re.sub(r"(?<![\\a-zA-Z])[a-zA-Z]+", r"\\mathrm{\g<0>}", unit_tex(amount.unit, r"\,"))
    return r"\,".join(filter(None, (number, unit)))


def filled(tex: str, amounts: tuple[Amount, ...], written: Callable[[Amount], str]) -> str:
    return tex.translate({FIRST_SLOT + i: written(amount) for i, amount in enumerate(amounts)})
