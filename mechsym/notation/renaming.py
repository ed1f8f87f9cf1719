"""Exchanges one set of names for another, several times faster than `xreplace`."""

from collections.abc import Mapping
from functools import cmp_to_key

import sympy
from sympy import Add, Basic, Mul, Pow
from sympy.core.function import AppliedUndef

SYMPY_ORDER = cmp_to_key(Basic.compare)
"""The order in which SymPy keeps the terms of a sum and the factors of a product."""

_NAMES = (sympy.Symbol, AppliedUndef, sympy.Derivative)


class Renaming:
    """Distinct names for distinct names leave nothing to simplify, so most nodes need only be put in order.

    Any other replacement, and whatever holds it, goes through SymPy's constructors.
    Shared parts are done once.
    """

    def __init__(self, replacements: Mapping[Basic, Basic]) -> None:
        is_one_to_one = len(set(replacements.values())) == len(replacements)
        self._done = {
            old: (new, is_one_to_one and isinstance(old, _NAMES) and isinstance(new, _NAMES))
            for old, new in replacements.items()
        }

    def __call__(self, expr: Basic) -> Basic:
        return self._renamed(expr)[0]

    def _renamed(self, node: Basic) -> tuple[Basic, bool]:
        """The new node, and whether it has kept its shape."""
        if node not in self._done:
            pairs = [self._renamed(argument) for argument in node.args]
            arguments = [argument for argument, _ in pairs]
            if all(new is old for new, old in zip(arguments, node.args, strict=True)):
                self._done[node] = node, True
            elif all(kept for _, kept in pairs) and (quick := _assembled(node, arguments)) is not None:
                self._done[node] = quick, True
            else:
                self._done[node] = node.func(*arguments), False
        return self._done[node]


def _assembled(node: Basic, arguments: list[Basic]) -> Basic | None:
    if type(node) in (Add, Mul):
        numbers = arguments[:1] if arguments[0].is_Number else []
        return node._from_args([*numbers, *sorted(arguments[len(numbers) :], key=SYMPY_ORDER)], True)
    if (
        node.is_Pow
        and node.exp.is_Rational
        and isinstance(arguments[0], (Add, sympy.sin, sympy.cos, *_NAMES))
    ):
        return Pow(*arguments, evaluate=False)
    if isinstance(node, sympy.sin | sympy.cos) and not arguments[0].could_extract_minus_sign():
        return None if arguments[0].has(sympy.pi) else node.func(*arguments, evaluate=False)
    return None
