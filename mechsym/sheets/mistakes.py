"""The mistakes that students make, applied to a right formula: distractors, and wrong steps to find."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import sympy
from sympy import Basic, Expr, cos, sin, tan

from mechsym.model.setup import Setup
from mechsym.sheets.quantities import in_degrees, unit_size
from mechsym.solve.numbers import Numbers


class Mistake(NamedTuple):
    formula: Expr
    why: tuple[str | Basic, ...]
    """Completes the sentence "This ..."."""


def in_algebra(formula: Expr) -> Iterator[Mistake]:
    """One mistake of each kind before a second of any, the most usual kinds first."""
    kinds = [kind(formula) for kind in _KINDS]
    while found := [mistake for kind in kinds if (mistake := next(kind, None))]:
        yield from (m for m in found if m.formula != formula and not m.formula.has(sympy.zoo, sympy.nan))


def in_arithmetic(formula: Expr, setup: Setup) -> Iterator[Mistake]:
    """Mistakes that show only in a number."""
    for name in sorted(formula.free_symbols & setup.written_units.keys(), key=str):
        size = unit_size(setup.written_units[name])
        if size != 1:
            why = (" in degrees as if it were in radians",) if in_degrees(setup, name) else (" unconverted",)
            yield Mistake(formula.xreplace({name: name / size}), ("uses ", name, *why))


def in_size(formula: Expr) -> Iterator[Mistake]:
    """What is left when a formula is too plain to go wrong in enough ways."""
    yield Mistake(2 * formula, ("has a stray factor of 2",))
    yield Mistake(formula / 2, ("loses a factor of 2",))
    yield Mistake(-formula, ("has the wrong sign",))
    yield Mistake(4 * formula, ("has a stray factor of 4",))


def differ(first: Expr, second: Expr, setup: Setup) -> bool:
    """Whether two formulas are shown to differ, at the problem's values and some state of no special kind."""
    unknown = sorted((first.free_symbols | second.free_symbols) - setup.values.keys(), key=str)
    anywhere = {name: sympy.Rational(31 + 7 * i, 97) for i, name in enumerate(unknown)}
    return bool(Numbers({**setup.values, **anywhere}).sign(first - second))


def _parts(formula: Expr, wanted: Callable[[Basic], bool]) -> list[Expr]:
    return list(dict.fromkeys(filter(wanted, sympy.preorder_traversal(formula))))


def _wrong_component(formula: Expr) -> Iterator[Mistake]:
    swaps = {
        f: _COFUNCTION[f.func](f.args[0]) for f in _parts(formula, lambda part: part.func in _COFUNCTION)
    }
    if swaps:
        yield Mistake(formula.xreplace(swaps), ("swaps sine and cosine",))


def _wrong_sign(formula: Expr) -> Iterator[Mistake]:
    for total, term in _terms(formula):
        flipped = formula.xreplace({total: total - 2 * term})
        yield Mistake(flipped, ("has the wrong sign on the term ", _size_of(term)))


def _lost_term(formula: Expr) -> Iterator[Mistake]:
    for total, term in _terms(formula):
        yield Mistake(formula.xreplace({total: total - term}), ("leaves out the term ", _size_of(term)))


def _terms(formula: Expr) -> Iterator[tuple[Expr, Expr]]:
    for total in _parts(formula, lambda part: part.is_Add):
        for term in sorted(total.args, key=lambda term: not term.could_extract_minus_sign()):
            yield total, term


def _size_of(term: Expr) -> Expr:
    return -term if term.could_extract_minus_sign() else term


def _lost_factor(formula: Expr) -> Iterator[Mistake]:
    for product in _parts(formula, lambda part: part.is_Mul):
        factor = abs(product.as_independent(*product.free_symbols, as_Add=False)[0])
        # A product such as 2√3/3 is printed in pieces, which nobody loses all at once.
        if factor != 1 and not (factor.is_Mul and factor.has(sympy.Pow)):
            yield Mistake(formula.xreplace({product: product / factor}), ("loses the factor ", factor))


def _not_resolved(formula: Expr) -> Iterator[Mistake]:
    for factor in _parts(formula, lambda part: part.func in (sin, cos)):
        yield Mistake(formula.xreplace({factor: sympy.S.One}), ("leaves out the factor ", factor))


def _lost_root(formula: Expr) -> Iterator[Mistake]:
    roots = _parts(formula, lambda part: part.is_Pow and abs(part.exp) == sympy.S.Half)
    if roots:
        yield Mistake(formula.xreplace({root: root**2 for root in roots}), ("forgets the square root",))


def _upside_down(formula: Expr) -> Iterator[Mistake]:
    roots = _parts(
        formula, lambda part: part.is_Pow and abs(part.exp) == sympy.S.Half and bool(part.free_symbols)
    )
    if roots:
        yield Mistake(
            formula.xreplace({r: 1 / r for r in roots}), ("has the ratio under the root upside down",)
        )


def _not_squared(formula: Expr) -> Iterator[Mistake]:
    for square in _parts(formula, lambda part: part.is_Pow and abs(part.exp) == 2):
        once = square.base ** (square.exp / 2)
        yield Mistake(formula.xreplace({square: once}), ("forgets to square ", square.base))


_COFUNCTION = {sin: cos, cos: sin, tan: lambda angle: 1 / tan(angle)}
_KINDS = (
    _wrong_component,
    _wrong_sign,
    _lost_factor,
    _lost_term,
    _lost_root,
    _not_resolved,
    _not_squared,
    _upside_down,
)
