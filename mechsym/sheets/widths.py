"""How wide a formula will be, in ems. An estimate on the generous side, since no TeX need be at hand."""

import re
from collections.abc import Iterator, Mapping

TOKEN = re.compile(r"\\(?:begin|end)\{[a-zA-Z*]+\}|\\[a-zA-Z]+|\\.|\S")

_SCRIPT = 0.75
_SPACED = {"+", "-", r"\pm", r"\mp", r"\times", r"\cdot", r"\wedge", r"\vee", r"\land", r"\lor"}
RELATIONS = {"=", "<", ">", r"\le", r"\leq", r"\ge", r"\geq", r"\ne", r"\neq", r"\approx", r"\to"}
_NAMED = re.compile(r"\\(?:(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?|exp|ln|log|lim|min|max|det)")
_WIDTHS = {
    **dict.fromkeys(_SPACED, 1.25),
    **dict.fromkeys(RELATIONS, 1.35),
    **dict.fromkeys("()[]", 0.4),
    **dict.fromkeys("|.'ijl", 0.33),
    **dict.fromkeys("0123456789", 0.5),
    **dict.fromkeys((r"\dot", r"\ddot", r"\hat", r"\vec", r"\bar", r"\tilde", r"\!", r"\limits"), 0.0),
    **dict.fromkeys((r"\mathrm", r"\mathit", r"\mathbf", r"\mathcal", r"\text", r"\displaystyle"), 0.0),
    **dict.fromkeys((r"\left", r"\right", r"\operatorname", r"\,", r"\;", r"\:", "\\ "), 0.3),
    **dict.fromkeys((r"\sqrt", r"\quad", r"\infty", "&", "M", "W"), 1.05),
    **dict.fromkeys((r"\int", r"\sum"), 1.5),
    "m": 0.88,
    r"\qquad": 2.0,
}


def width(tex: str, slots: Mapping[str, float] | None = None) -> float:
    """`slots` gives the widths of the characters that stand for amounts."""
    return _group(iter(TOKEN.findall(tex)), slots or {})


def _group(tokens: Iterator[str], slots: Mapping[str, float]) -> float:
    """Up to the closing brace. A matrix or a set of cases is as wide as its widest cells side by side."""
    columns, column, cell = [0.0], 0, 0.0
    for token in tokens:
        if token == "}" or token.startswith(r"\end"):
            break
        if token in ("&", r"\\"):
            column, cell = (column + 1 if token == "&" else 0), 0.0
            columns += [0.0] * (column + 1 - len(columns))
        else:
            cell += _piece(token, tokens, slots)
            columns[column] = max(columns[column], cell)
    return sum(columns) + _WIDTHS["&"] * (len(columns) - 1)


def _piece(token: str, tokens: Iterator[str], slots: Mapping[str, float]) -> float:
    def argument() -> float:
        return _piece(next(tokens, "."), tokens, slots)

    if token == "{":
        return _group(tokens, slots)
    if token.startswith(r"\begin"):
        return _group(tokens, slots) + 1.2
    if token in (r"\frac", r"\dfrac", r"\tfrac"):
        return max(argument(), argument()) + 0.3
    if token in "^_":
        return _SCRIPT * argument() + 0.05
    if _NAMED.fullmatch(token):
        return 0.47 * len(token)
    return slots.get(token) or _WIDTHS.get(token, 0.8 if token.isupper() else 0.6)
