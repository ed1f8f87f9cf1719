"""One derived quantity, as plain data. The front wraps it in an `Answer`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.model.steps import Step, sequence
from mechsym.notation.dimension import Dimension

type Definitions = tuple[tuple[Symbol, Expr], ...]
"""Named constants such as ω = √(k/m), in order: each may use those before it."""


def inline(expr: Basic, definitions: Sequence[tuple[Symbol, Expr]]) -> Basic:
    for name, meaning in reversed(definitions):
        expr = expr.xreplace({name: meaning})
    return expr


@dataclass(frozen=True)
class Result:
    label: Expr
    """The left-hand side, usually one symbol."""
    form: Expr
    """The right-hand side as a book prints it, which may use the named constants."""
    definitions: Definitions = ()
    conditions: tuple[Boolean, ...] = ()
    """The regime: other values may be put into the formula wherever all of these hold."""
    derivation: Step = field(default_factory=sequence)
    dimension: Dimension | None = None
    """Needed only where the formula does not show it, as for an angle or a zero."""
    meaning: str = ""
    """What a book calls it, such as "escape speed"."""
    measures: tuple[Expr, Boolean] | None = None
    """Where this is a formula in the state at the first moment of a condition: the two, for the stepper."""

    @cached_property
    def formula(self) -> Expr:
        """The right-hand side in the parameters alone."""
        return inline(self.form, self.definitions)
