"""From typed text to a syntax tree. No user text ever reaches eval or sympify."""

import re
from collections.abc import Iterator
from functools import cache

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedToken
from lark.lexer import Lexer

from mechsym.errors import MechsymError
from mechsym.notation.names import canonical

LONGEST_FORMULA = 500_000
DEEPEST_NESTING = 50
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
FROM_SUPERSCRIPT = str.maketrans(SUPERSCRIPTS, "0123456789-")

_GRAMMAR = """
?start: either
?either: both (_OR both)*
?both: relation (_AND relation)*
?relation: sum (COMPARE sum)*
?sum: product (SIGN product)*
?product: signed (TIMES signed | OVER signed | power)*
?signed: power | SIGN signed -> negation
?power: rooted | rooted RAISE signed | rooted SUPERSCRIPT | rooted DEGREES -> degrees
?rooted: atom | ROOT atom -> root
?atom: NUMBER | NAME
     | CALL OPEN _items CLOSE -> call
     | CALL SUPERSCRIPT OPEN _items CLOSE -> raised_call
     | OPEN _items CLOSE -> group
     | OPEN_BAR sum CLOSE_BAR -> magnitude
_items: either (_COMMA either)*
%declare _OR _AND COMPARE SIGN TIMES OVER RAISE SUPERSCRIPT DEGREES ROOT NUMBER NAME CALL
%declare OPEN CLOSE OPEN_BAR CLOSE_BAR _COMMA
"""
_LETTER = rf"[^\W\d_{SUPERSCRIPTS}½¼¾₀-₉]"
_NAME_PART = rf"(?:[^\W{SUPERSCRIPTS}½¼¾]|[\u0307\u0308])"
_TOKEN = re.compile(
    rf"""(?P<NUMBER>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[½¼¾])
    |(?P<NAME>{_LETTER}{_NAME_PART}*(?:['′″’"]+(?:_{_NAME_PART}+)?)?)
    |(?P<RAISE>\*\*|\^)|(?P<TIMES>[*·⋅×])|(?P<OVER>[/÷])|(?P<SIGN>[-+−–])
    |(?P<OPEN>[(\[{{])|(?P<CLOSE>[)\]}}])|(?P<BAR>\|)|(?P<_COMMA>,)|(?P<COMPARE>[<>=!]=|[<>=≤≥≠])
    |(?P<SUPERSCRIPT>⁻?[{SUPERSCRIPTS[:-1]}]+)|(?P<DEGREES>°)|(?P<ROOT>√)|(?P<SPACE>\s+)|(?P<OTHER>.)""",
    re.VERBOSE | re.DOTALL,
)
_RAISED_CALL = re.compile(r"\s*(?:(?:\^|\*\*)(\d)|([²³⁴⁵⁶]))(?=\s*\()")
_OPENS = re.compile(r"\s*[(\[]")
_LEIBNIZ = re.compile(r"\bd(?:\^?2|²)?\s?(\w*)\s*/\s*dt(?:\^?2|²)?\b")
_ENDS_OPERAND = {"NUMBER", "NAME", "CLOSE", "CLOSE_BAR", "SUPERSCRIPT", "DEGREES"}
_SPELLINGS = {
    "−": "-",
    "–": "-",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "==": "=",
    "½": "0.5",
    "¼": "0.25",
    "¾": "0.75",
}


class NotationError(MechsymError):
    """A formula that cannot be read. The message shows the place."""

    formula = ""


def refusal(text: str, start: int, end: int, why: str) -> NotationError:
    """An error with the text around the place, and a marker under it."""
    left, end = max(0, start - 40), min(end, start + 40)
    lead = "…" if left else ""
    excerpt = lead + re.sub(r"\s", " ", text[left : end + 30]) + ("…" if end + 30 < len(text) else "")
    error = NotationError(
        f"{why}\n    {excerpt}\n    {' ' * (len(lead) + start - left)}{'^' * max(1, end - start)}"
    )
    error.formula = text
    return error


def tokens(text: str, functions: frozenset[str]) -> list[Token]:
    """The tokens of `text`. A name in `functions` becomes a CALL."""
    if len(text) > LONGEST_FORMULA:
        raise NotationError(f"This formula has {len(text):,} characters; the limit is {LONGEST_FORMULA:,}.")
    if leibniz := _LEIBNIZ.search(text):
        name = leibniz[1] or "x"
        raise refusal(text, *leibniz.span(), f"Write time derivatives with primes: {name}' and {name}''.")
    found: list[Token] = []
    unclosed: list[Token] = []
    position = 0
    while match := _TOKEN.match(text, position):
        kind, start, position = str(match.lastgroup), match.start(), match.end()
        if kind == "SPACE":
            continue
        value = canonical(match[0]) if kind == "NAME" else _SPELLINGS.get(match[0], match[0])
        if kind == "NAME":
            kind = f"_{value.upper()}" if value in ("and", "or") else "CALL" if value in functions else kind
        elif kind == "BAR":
            closes = unclosed and unclosed[-1] == "|" and found[-1].type in _ENDS_OPERAND
            kind = "CLOSE_BAR" if closes else "OPEN_BAR"
        token = Token(kind, value, start, end_pos=position)
        _check(text, token, unclosed)
        found.append(token)
        if kind == "CALL" and (raised := _RAISED_CALL.match(text, position)):
            found.append(Token("SUPERSCRIPT", raised[1] or raised[2], position, end_pos=raised.end()))
            position = raised.end()
        elif kind == "CALL" and not _OPENS.match(text, position):
            raise refusal(text, start, position, f"{value} is a function: write {value}(x) or {value}(x)^2.")
    if unclosed:
        raise refusal(text, *span(unclosed[-1]), f"This {unclosed[-1]} is never closed.")
    return found


def _check(text: str, token: Token, unclosed: list[Token]) -> None:
    start, end = span(token)
    if token.type in ("OPEN", "OPEN_BAR"):
        unclosed.append(token)
        if len(unclosed) > DEEPEST_NESTING:
            raise refusal(
                text, start, end, f"Brackets are nested deeper than the limit of {DEEPEST_NESTING}."
            )
    elif token.type in ("CLOSE", "CLOSE_BAR"):
        if not unclosed or unclosed.pop() + token not in ("()", "[]", "{}", "||"):
            raise refusal(text, start, end, f"This {token} has no matching opening bracket.")
    elif token.type == "_COMMA" and start and re.fullmatch(r"\d,\d", text[start - 1 : end + 1]):
        before = re.findall(r"\w+", text[max(0, start - 40) : start])[-1]
        after = re.findall(r"\d+", text[end : end + 40])[0]
        if before.isdigit():
            readings = f"{before}.{after}, {before}{after} or two numbers ({before}, {after})"
            raise refusal(
                text, start, end, f"A comma between digits could mean {readings}. Write one of those."
            )
    elif token.type == "OTHER":
        hint = " A prime goes straight after a name, as in x'." if token in "'′’" else ""
        raise refusal(text, start, end, f"{token.value!r} has no meaning in a formula.{hint}")


class _ReadyTokens(Lexer):
    def __init__(self, _: object) -> None:
        pass

    def lex(self, ready: list[Token]) -> Iterator[Token]:  # type: ignore[override]
        return iter(ready)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer=_ReadyTokens)


def syntax_tree(text: str, found: list[Token]) -> Tree | Token:
    if not found:
        raise NotationError("The formula is empty.")
    try:
        return _parser().parse(found)
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise refusal(
                text, *span(found[-1]), f"The formula stops after {found[-1]}; more must follow."
            ) from None
        raise refusal(text, *span(error.token), f"Did not expect {error.token.value} here.") from None


def span(node: Tree | Token) -> tuple[int, int]:
    first = last = node
    while isinstance(first, Tree):
        first = first.children[0]
    while isinstance(last, Tree):
        last = last.children[-1]
    return first.start_pos or 0, last.end_pos or 0
