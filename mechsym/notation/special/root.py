"""A number that is known only as the root of an equation."""

from typing import Any

import mpmath
import sympy
from sympy import Expr, Symbol

from mechsym.notation.special.precise import Number, Round, evalf, real_part


class Root(Expr):
    """Root(Lambda(x, f), low, high): where f changes sign between the bounds; undefined if it does not."""

    is_commutative = True
    is_real = True

    @property
    def is_number(self) -> bool:
        return not self.free_symbols

    def work_out(self, work: Round) -> Number:
        function, low, high = self.args
        ends = work(low), work(high)

        def height(x: Number) -> Number:
            return real_part(work.at(function.variables[0], x)(function.expr))

        heights = [height(end) for end in ends]
        if 0 in heights:
            return ends[heights.index(0)]
        if not heights[0] * heights[1] < 0:
            return mpmath.nan
        size, scale = max(map(abs, ends)), max(map(abs, heights))
        found = mpmath.findroot(
            lambda x: height(x * size) / scale,
            [end / size for end in ends],
            solver="anderson",
            verify=False,
            maxsteps=200,
        )
        return found * size

    def _eval_evalf(self, prec: int) -> Expr | None:
        return evalf(self, prec)

    def _eval_derivative(self, parameter: Symbol) -> Expr:
        (variable,), body = self.args[0].args
        return (-body.diff(parameter) / body.diff(variable)).xreplace({variable: self})

    def _described(self, printer: Any) -> tuple[str, str]:
        function, low, high = self.args
        middle = ((low + high) / 2).evalf(4)
        return printer._print(function(Symbol(function.variables[0].name, real=True))), printer._print(middle)

    def _sympystr(self, printer: Any) -> str:
        return "root({} = 0, near {})".format(*self._described(printer))

    def _latex(self, printer: Any) -> str:
        return r"\operatorname{{root}}\left({} = 0,\ \text{{near }} {}\right)".format(
            *self._described(printer)
        )


def root_between(expr: Expr, variable: Symbol, low: Expr | float, high: Expr | float) -> Root:
    """The value of `variable` between the bounds at which `expr` changes sign."""
    bound = sympy.Dummy(variable.name, real=True)
    return Root(sympy.Lambda(bound, expr.xreplace({variable: bound})), sympy.S(low), sympy.S(high))
