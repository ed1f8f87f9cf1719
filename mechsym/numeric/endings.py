"""A user's stopping condition, as guards."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import sympy
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError

_BY_TRUTH: dict[tuple[bool, ...], type] = {
    (True, False, False): sympy.Lt,
    (True, True, False): sympy.Le,
    (False, True, False): sympy.Eq,
    (False, True, True): sympy.Ge,
    (False, False, True): sympy.Gt,
}
"""The comparison of x with 0 that is true just there: below zero, at it, above it."""
_UNBROKEN = (sympy.sin, sympy.cos, sympy.exp, sympy.tanh, sympy.Abs)


@dataclass(frozen=True)
class Ending:
    """A guard that ends the whole run. Unlike a phase's guard, it fires at once if it starts well below zero."""

    expr: Expr
    either_side: bool = False
    """An equation is met from above or from below."""
    strict: bool = False
    provided: Boolean = sympy.true
    """What else must hold at that moment; if it does not, the run goes on."""

    def rewritten(self, rewrite: Callable[[Basic], Basic]) -> Ending:
        sides = {side: rewrite(side) for test in self.provided.atoms(sympy.Rel) for side in test.args}
        return replace(self, expr=rewrite(self.expr), provided=self.provided.xreplace(sides))


def has_breaks(expr: Basic, variables: frozenset[sympy.Symbol]) -> bool:
    """Whether it may have a pole or a jump, or lack a value somewhere, as the variables change."""
    return any(
        (part.is_Pow and not (part.exp.is_Integer and part.exp > 0))
        or (part.is_Function and not isinstance(part, _UNBROKEN))
        for part in sympy.preorder_traversal(expr)
        if part.free_symbols & variables
    )


def endings(condition: Boolean) -> tuple[Ending, ...]:
    """The guards, one of which fires when the condition comes true."""
    condition = condition.xreplace({test: _without_step(test) for test in condition.atoms(sympy.Rel)})
    if not condition.is_Relational:
        condition = sympy.to_dnf(condition.to_nnf(simplify=False))
    alternatives = condition.args if isinstance(condition, sympy.Or) else (condition,)
    return tuple(_ending(sympy.And.make_args(alternative)) for alternative in alternatives)


def _without_step(test: sympy.Rel) -> Boolean:
    """sign(x) = -1 holds on a whole side, so it is x < 0."""
    steps = test.atoms(sympy.sign, sympy.Heaviside)
    if len(steps) != 1:
        return test
    (step,) = steps
    gaps = [(test.lhs - test.rhs).xreplace({step: step.func(side)}) for side in (-1, 0, 1)]
    if not all(gap.is_number for gap in gaps):
        return test
    relation = _BY_TRUTH.get(tuple(bool(test.func(gap, 0)) for gap in gaps))
    return relation(step.args[0], 0, evaluate=False) if relation else test


def _fraction(gap: Expr) -> tuple[Expr, Expr]:
    """Its numerator, and what gives its denominator a sign, since a pole changes sign as a root does."""
    opened = gap.replace(sympy.tan, lambda angle: sympy.sin(angle) / sympy.cos(angle))
    # SymPy would put exp(-x) below the line.
    masks = {power: sympy.Dummy() for power in opened.atoms(sympy.exp)}
    unmasked = {mask: power for power, mask in masks.items()}
    above, below = (part.xreplace(unmasked) for part in opened.xreplace(masks).as_numer_denom())
    powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(below))
    signed = sympy.Mul(*(base for base, power in powers if power.is_odd))
    return (above, signed) if below.free_symbols else (gap, sympy.S.One)


def _ending(tests: tuple[Boolean, ...]) -> Ending:
    tests = tuple(sorted(tests, key=sympy.default_sort_key))
    equations = [test for test in tests if isinstance(test, sympy.Eq)]
    bounds = [test for test in tests if test.is_Relational and not isinstance(test, sympy.Eq | sympy.Ne)]
    if len(equations) > 1 or len(equations) + len(bounds) < len(tests):
        raise MechsymError(
            "A run stops at an equation or an inequality, or at several joined by 'or'. With 'and', only one "
            """may be an equation, as in "y = 0 and y' < 0"; a condition with ≠ has no first moment."""
        )
    if equations:
        return Ending(
            _fraction(equations[0].lhs - equations[0].rhs)[0], either_side=True, provided=sympy.And(*bounds)
        )
    shortfall = sympy.Max(*(sympy.Mul(*_fraction(bound.lts - bound.gts)) for bound in bounds), evaluate=False)
    return Ending(shortfall, strict=any(bound.rel_op in "<>" for bound in bounds))
