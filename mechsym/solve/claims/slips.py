"""The usual slips in a formula, each with the edit that would undo it."""

from collections.abc import Iterator
from typing import Any

import sympy
from sympy import Expr, Symbol, cos, sin

from mechsym.derive.algebra import size

_LONGEST = 80


def repairs(formula: Expr, names: list[Symbol]) -> Iterator[tuple[Expr, tuple[Any, ...]]]:
    """Each edited formula, with the words for the slip that it mends."""
    if size(formula) > _LONGEST:
        return
    yield -formula, ("The sign is wrong.",)
    waves = sorted(formula.atoms(sin, cos), key=sympy.default_sort_key)
    swaps = {wave: (cos if isinstance(wave, sin) else sin)(*wave.args) for wave in waves}
    for edit in (swaps, *({wave: other} for wave, other in swaps.items())) if waves else ():
        yield formula.xreplace(edit), ("Sine and cosine are swapped.",)
    for factor in (sympy.Integer(2), *names):
        if not (formula * factor).has(factor) and factor.is_Symbol:
            yield formula * factor, (factor, " cancels: the result does not depend on it.")
        yield formula * factor, ("A factor ", factor, " is missing.")
        yield formula / factor, ("There is a factor ", factor, " too many.")
    for part in sympy.preorder_traversal(formula):
        for term in part.args if part.is_Add else ():
            for change, slip in (
                (-2, " has the wrong sign."),
                (-1, " does not belong."),
                (1, " must be doubled."),
            ):
                yield formula.xreplace({part: part + change * term}), ("The term ", term, slip)
            yield formula.xreplace({part: part - term / 2}), ("The term ", term, " must be halved.")
