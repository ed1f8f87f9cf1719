"""A user's stopping condition, as guards."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import sympy
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError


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


def endings(condition: Boolean) -> tuple[Ending, ...]:
    """The guards, one of which fires when the condition comes true."""
    if not condition.is_Relational:
        condition = sympy.to_dnf(condition.to_nnf(simplify=False))
    alternatives = condition.args if isinstance(condition, sympy.Or) else (condition,)
    return tuple(_ending(sympy.And.make_args(alternative)) for alternative in alternatives)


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
        return Ending(equations[0].lhs - equations[0].rhs, either_side=True, provided=sympy.And(*bounds))
    shortfall = sympy.Max(*(bound.lts - bound.gts for bound in bounds), evaluate=False)
    return Ending(shortfall, strict=any(bound.rel_op in "<>" for bound in bounds))
