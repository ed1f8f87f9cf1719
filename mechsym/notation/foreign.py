"""A caller's own numbers and SymPy objects, brought into our symbols."""

import math
import numbers
from decimal import Decimal
from fractions import Fraction

import sympy
from sympy import Basic, Expr
from sympy.core.function import AppliedUndef

from mechsym.errors import MechsymError
from mechsym.notation.names import canonical
from mechsym.notation.renaming import Renaming
from mechsym.notation.symbols import TIME, symbol


def is_number(value: object) -> bool:
    return isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool)


def exact(value: object) -> Expr:
    """A float counts as the decimal it prints as, so 0.1 is one tenth."""
    if isinstance(value, numbers.Rational):
        return sympy.Rational(int(value.numerator), int(value.denominator))
    if not math.isfinite(float(value)):  # type: ignore[arg-type]
        raise MechsymError(f"A finite number is needed, not {value}.")
    decimal = Fraction(repr(float(value)) if isinstance(value, sympy.Float) else str(value))
    return sympy.Rational(decimal.numerator, decimal.denominator)


def own_name(node: Basic) -> str | None:
    """x'' for the second derivative of x(t), and so on; None for what is no variable or parameter."""
    if isinstance(node, sympy.Symbol):
        return canonical(node.name.removeprefix("\\"))
    if isinstance(node, AppliedUndef) and [str(argument) for argument in node.args] == ["t"]:
        return canonical(node.name.removeprefix("\\"))
    if isinstance(node, sympy.Derivative) and {str(variable) for variable in node.variables} == {"t"}:
        stem = own_name(node.expr) if isinstance(node.expr, AppliedUndef) else None
        return stem and stem + "'" * len(node.variables)
    return None


def adopt(expr: Basic, variables: set[str], originals: dict[Basic, Basic]) -> Basic:
    """`expr` in our symbols. `originals` collects the way back, derivatives included."""
    expr = expr.replace(lambda n: isinstance(n, sympy.Derivative) and not own_name(n), lambda n: n.doit())
    ours: dict[Basic, Basic] = {number: exact(number) for number in expr.atoms(sympy.Float)}
    for node in expr.atoms(sympy.Symbol, AppliedUndef, sympy.Derivative):
        name = own_name(node)
        if name is None:
            raise MechsymError(
                f"{node} is not a symbol, a function of t or its time derivative: write it out."
            )
        unknown_function = isinstance(node, AppliedUndef) and name not in variables
        ours[node] = sympy.Function(name, real=True)(TIME) if unknown_function else symbol(name)
        if originals.setdefault(ours[node], node) != node:
            raise MechsymError(
                f"Two different SymPy objects are both called {name}: {sympy.srepr(node)} and "
                f"{sympy.srepr(originals[ours[node]])}. Use one of them throughout."
            )
        if isinstance(node, AppliedUndef) and not unknown_function:
            for primes in (1, 2):
                originals.setdefault(symbol(name + "'" * primes), node.diff(node.args[0], primes))
    if expr.has(sympy.DiracDelta):
        raise MechsymError(
            "An impulse is a jump in the state: give it as a start value or a reset, not DiracDelta."
        )
    renamed = Renaming(ours)
    return expr.func(*map(renamed, expr.args), evaluate=False) if expr.is_Relational else renamed(expr)
