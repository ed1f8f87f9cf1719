"""Signs of formulas, decided exactly: critical damping and the separatrix depend on a true zero."""

from collections.abc import Collection, Mapping

import sympy
from sympy import Expr, Symbol
from sympy.core.logic import fuzzy_and, fuzzy_not, fuzzy_or
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

_ALLOWED_SIGNS = {"==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}


def sign(expr: Expr, values: Mapping[Symbol, Expr], any_sign: Collection[Symbol]) -> int | None:
    """Symbols with no value are taken as positive, except those in `any_sign`."""
    if expr.is_Rational:
        return int(sympy.sign(expr))
    unknown = expr.free_symbols - values.keys()
    if not unknown:
        return _sign_of_number(expr.xreplace(values))
    positive = {name: sympy.Dummy(positive=True) for name in unknown if name not in any_sign}
    known = expr.xreplace({**values, **positive})
    for form in (lambda: known, lambda: sympy.factor_terms(known), lambda: sympy.together(known)):
        candidate = form()
        if candidate.is_zero:
            return 0
        if candidate.is_extended_positive or candidate.is_extended_negative:
            return 1 if candidate.is_extended_positive else -1
    return None


def _sign_of_number(number: Expr) -> int | None:
    if number.is_Rational or number in (sympy.oo, -sympy.oo):
        return int(sympy.sign(number))
    coarse, fine = number.evalf(20, maxn=60), number.evalf(40, maxn=120)
    if not (fine.is_Number and coarse.is_Number and fine.is_finite):
        return None
    # What is left of a true zero is rounding, which shrinks as the precision grows.
    if fine == 0 or abs(fine - coarse) > abs(fine) / 1000:
        return 0
    return 1 if fine > 0 else -1


def holds(condition: Boolean, values: Mapping[Symbol, Expr], any_sign: Collection[Symbol]) -> bool | None:
    if isinstance(condition, Relational):
        found = sign(condition.lhs - condition.rhs, values, any_sign)
        return None if found is None else found in _ALLOWED_SIGNS[condition.rel_op]
    if isinstance(condition, sympy.And | sympy.Or):
        combine = fuzzy_and if isinstance(condition, sympy.And) else fuzzy_or
        return combine(holds(part, values, any_sign) for part in condition.args)
    if isinstance(condition, sympy.Not):
        return fuzzy_not(holds(condition.args[0], values, any_sign))
    return bool(condition)
