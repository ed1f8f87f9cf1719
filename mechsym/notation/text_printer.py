"""Formulas as one line of Unicode text, in the notation that users type."""

from typing import Any, ClassVar

import sympy
from sympy import Basic, Expr
from sympy.core.function import AppliedUndef
from sympy.printing.str import StrPrinter

from mechsym.notation import layout
from mechsym.notation.grammar import SUPERSCRIPTS
from mechsym.notation.names import GREEK, name_text

_TO_SUPERSCRIPT = str.maketrans("0123456789-", SUPERSCRIPTS)
_RELATIONS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}


def with_power_of_ten(digits: str, power: int) -> str:
    return f"{digits}×10{str(power).translate(_TO_SUPERSCRIPT)}" if power else digits


class TextPrinter(StrPrinter):
    _renamed: ClassVar[dict[str, str]] = {
        "log": "ln",
        "elliptic_k": "K",
        "elliptic_e": "E",
        "elliptic_f": "F",
        "elliptic_pi": "Π",
        "airyai": "Ai",
        "airybi": "Bi",
        "airyaiprime": "Ai'",
        "airybiprime": "Bi'",
        "gamma": "Γ",
    }

    def _print_Symbol(self, expr: sympy.Symbol) -> str:
        return name_text(expr.name)

    _print_Dummy = _print_Symbol

    def _print_Pi(self, _: Basic) -> str:
        return "π"

    def _print_Exp1(self, _: Basic) -> str:
        return "exp(1)"

    def _print_Infinity(self, _: Basic) -> str:
        return "∞"

    def _print_NegativeInfinity(self, _: Basic) -> str:
        return "-∞"

    def _print_Rational(self, expr: sympy.Rational) -> str:
        decimal = layout.decimal_form(expr)
        return with_power_of_ten(*decimal) if decimal else f"{expr.p}/{expr.q}".removesuffix("/1")

    _print_Integer = _print_Rational

    def _print_Float(self, expr: sympy.Float) -> str:
        return with_power_of_ten(*layout.scientific(float(expr), 7))

    def _print_Add(self, expr: Expr, order: Any = None) -> str:
        return layout.written_sum(expr, self._print)

    def _print_Mul(self, expr: Expr) -> str:
        negative, above, below = layout.fractional(expr)
        sign, top, bottom = "-" * negative, self._product(above) or "1", self._product(below)
        if not below:
            return sign + top
        return f"{sign}{top}/({bottom})" if len(below) > 1 or "×" in bottom else f"{sign}{top}/{bottom}"

    def _product(self, factors: list[Expr]) -> str:
        written = ""
        for index, factor in enumerate(factors):
            piece = f"({self._print(factor)})" if factor.is_Add or factor.is_Mul else self._print(factor)
            tight = index == 1 and written.isdigit() and piece[0] in GREEK.values()
            written += piece if tight or not index else f" × {piece}" if piece[0].isdigit() else f" {piece}"
        return written

    def _print_Pow(self, expr: sympy.Pow, rational: bool = False) -> str:
        base, power = expr.args
        if power == sympy.S.Half:
            return f"sqrt({self._print(base)})"
        if power.is_Number and power < 0:
            return self._print_Mul(expr)
        whole = power.is_Integer
        raised = str(power).translate(_TO_SUPERSCRIPT) if whole else f"^{self._operand(power)}"
        if (
            whole
            and power < 7
            and isinstance(base, sympy.sin | sympy.cos | sympy.tan | sympy.sinh | sympy.cosh | sympy.tanh)
        ):
            return f"{type(base).__name__}{raised}({self._print(base.args[0])})"
        return self._operand(base) + raised

    def _operand(self, expr: Expr) -> str:
        written = self._print(expr)
        bare = expr.is_Function or (expr.is_Atom and not set(written) & set("-/× "))
        return written if bare else f"({written})"

    def _print_Function(self, expr: Expr) -> str:
        name = type(expr).__name__
        shown = name_text(name) if isinstance(expr, AppliedUndef) else self._renamed.get(name, name)
        return f"{shown}({', '.join(map(self._print, expr.args))})"

    def _print_LambertW(self, expr: Expr) -> str:
        return f"W{'₋₁' if expr.args[1:] == (-1,) else '₀'}({self._print(expr.args[0])})"

    def _print_Abs(self, expr: Expr) -> str:
        return f"|{self._print(expr.args[0])}|"

    def _print_MinMaxBase(self, expr: Expr) -> str:
        return f"{type(expr).__name__.lower()}({', '.join(map(self._print, expr.args))})"

    def _print_Relational(self, expr: Any) -> str:
        return f"{self._print(expr.lhs)} {_RELATIONS.get(expr.rel_op, expr.rel_op)} {self._print(expr.rhs)}"

    def _print_And(self, expr: Basic) -> str:
        return " and ".join(
            f"({self._print(p)})" if isinstance(p, sympy.Or) else self._print(p) for p in expr.args
        )

    def _print_Or(self, expr: Basic) -> str:
        return " or ".join(map(self._print, expr.args))

    def _print_Piecewise(self, expr: Basic) -> str:
        arms = (
            f"{self._print(value)} {'otherwise' if condition == sympy.true else 'if ' + self._print(condition)}"
            for value, condition in expr.args
        )
        return f"{{{'; '.join(arms)}}}"

    def _print_Derivative(self, expr: sympy.Derivative) -> str:
        mark = "d" if {str(name) for name in expr.variables} == {"t"} else "∂"
        count = len(expr.variables)
        if isinstance(expr.expr, AppliedUndef) and mark == "d":
            return name_text(expr.expr.name + "'" * count) + "(t)"
        if mark != "d" and str(expr.variables[-1]) == "t":
            return f"d/dt ({self._print(sympy.Derivative(expr.expr, *expr.variables[:-1]))})"
        top = mark + (str(count).translate(_TO_SUPERSCRIPT) if count > 1 else "")
        bottom = " ".join(mark + self._print(name**times) for name, times in expr.variable_count)
        inner = self._print(expr.expr)
        return f"{top}{inner}/{bottom}" if expr.expr.is_Symbol else f"{top}/{bottom} ({inner})"

    def _print_Integral(self, expr: sympy.Integral) -> str:
        written = f"({self._print(expr.function)})" if expr.function.is_Add else self._print(expr.function)
        for variable, *ends in expr.limits:
            bounds = f"[{', '.join(map(self._print, ends))}]" if ends else ""
            written = f"∫{bounds} {written} d{self._print(variable)}"
        return written

    def _print_MatrixBase(self, expr: Any) -> str:
        rows = [", ".join(map(self._print, row)) for row in expr.tolist()]
        return f"({', '.join(rows)})" if expr.cols == 1 else f"[{'; '.join(rows)}]"
