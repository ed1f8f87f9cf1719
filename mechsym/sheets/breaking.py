"""Long formulas inside the margins: break between terms, and name the pieces of a term that is too wide."""

from collections.abc import Callable, Collection, Iterator, Mapping

import sympy
from sympy import Basic, Expr, Symbol

from mechsym.notation.symbols import fresh
from mechsym.sheets.widths import RELATIONS, TOKEN, width

LINE = 37.5
"""The ems that a display may take inside a part, on the narrower paper."""
TERM = LINE - 3
"""What is left for one term beside an indent, a sign and a box."""

_BREAK_BEFORE = {"+", "-", r"\wedge", r"\vee", r"\land", r"\lor", r"\qquad", *RELATIONS}
_NAMES = ("A", "B", "D", "P", "Q", "X", "Y", "Z")


def lines(tex: str, slots: Mapping[str, float] | None = None) -> tuple[str, ...]:
    """One line if that fits. Otherwise lines for `aligned`, broken at relations first and then at signs."""
    if width(tex, slots) <= LINE:
        return (tex,)
    sides = _split(tex, RELATIONS)
    widest = max(width(term, slots) for side in sides[1:] or sides for term in _split(side, _BREAK_BEFORE))
    head = sides.pop(0) if sides[1:] and width(sides[0], slots) <= min(8, LINE - 1 - widest) else ""
    room = LINE - width(head, slots) - 1
    rows: list[str] = []
    for side in sides:
        first, *rest = _filled(_split(side, _BREAK_BEFORE), room, slots)
        is_alone = rows == sides[:1] and not head
        if rows and (is_alone or (len(first) < 8 and not rest)) and width(rows[-1] + first, slots) <= room:
            rows[-1:] = [f"{rows[-1]} {first}", *(r"\quad " + row for row in rest)]
        else:
            rows += [first, *(r"\quad " + row for row in rest)]
    return (f"{head} &{rows[0]}".strip(), *("&" + row for row in rows[1:]))


def _split(tex: str, before: Collection[str]) -> list[str]:
    """At the given operators, where they stand outside every bracket and follow an operand."""
    cuts, depth, previous = [0], 0, "="
    for match in TOKEN.finditer(tex):
        token = match[0]
        if previous in (r"\left", r"\right"):
            pass
        elif token in ("{", "(", r"\left") or token.startswith(r"\begin"):
            depth += 1
        elif token in ("}", ")", r"\right") or token.startswith(r"\end"):
            depth -= 1
        elif depth == 0 and token in before and previous not in _BREAK_BEFORE:
            cuts.append(match.start())
        previous = token
    return [tex[start:end].strip() for start, end in zip(cuts, [*cuts[1:], len(tex)], strict=True)]


def _filled(pieces: list[str], room: float, slots: Mapping[str, float] | None) -> list[str]:
    rows, used = [pieces[0]], width(pieces[0], slots)
    for piece in pieces[1:]:
        needed = width(piece, slots)
        if used + needed > room:
            rows.append(piece)
            used = needed + 1
        else:
            rows[-1] += " " + piece
            used += needed
    return rows


def abbreviated(
    formula: Basic, measure: Callable[[Basic], float], taken: Collection[Symbol]
) -> tuple[Basic, list[tuple[Symbol, Expr]]]:
    """The formula with no term too wide for a line, and the names it now uses, each after those it needs."""
    names = set(taken) | formula.free_symbols
    definitions: list[tuple[Symbol, Expr]] = []

    def shortened(whole: Basic) -> Basic:
        while piece := next((p for p in map(_piece_of, _too_wide(whole, measure)) if p is not None), None):
            name = fresh(_NAMES, names)
            names.add(name)
            with sympy.evaluate(False):
                whole = whole.xreplace({piece: name})
            definitions.append((name, shortened(piece)))
        return whole

    def _piece_of(term: Basic) -> Expr | None:
        inner = [part for part in sympy.preorder_traversal(term) if _can_be_named(part) and part != term]
        sums = [part for part in inner if part.is_Add]
        return max(sums or inner, key=sympy.count_ops, default=None)

    return shortened(formula), definitions


def _can_be_named(part: Basic) -> bool:
    return isinstance(part, Expr) and not (part.is_Atom or part.is_Matrix)


def _too_wide(formula: Basic, measure: Callable[[Basic], float]) -> Iterator[Basic]:
    if measure(formula) <= TERM:
        return
    if formula.is_Add or formula.is_Relational or isinstance(formula, sympy.And | sympy.Or):
        for part in formula.args:
            yield from _too_wide(part, measure)
    else:
        yield formula
