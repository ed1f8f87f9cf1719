"""Formulas as plain amsmath LaTeX, which TeX, pandoc and MathJax all read."""

import re
from collections.abc import Mapping
from typing import Any

import sympy
from sympy import Basic, Expr
from sympy.core.function import AppliedUndef
from sympy.printing.latex import LatexPrinter as SympyLatexPrinter

from mechsym.notation import layout
from mechsym.notation.names import name_latex

_OPERATORS = {name: "\\" + name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")} | {
    "log": r"\ln",
    "asin": r"\arcsin",
    "acos": r"\arccos",
    "atan": r"\arctan",
    "asinh": r"\operatorname{arsinh}",
    "acosh": r"\operatorname{arcosh}",
    "atanh": r"\operatorname{artanh}",
    "sign": r"\operatorname{sgn}",
}
_TALL = re.compile(r"\\(frac|sqrt|int|begin|left)")


def with_power_of_ten(digits: str, power: int) -> str:
    return rf"{digits} \times 10^{{{power}}}" if power else digits


def bracketed(inner: str) -> str:
    return rf"\left({inner}\right)" if _TALL.search(inner) or "^" in inner else f"({inner})"


class LatexPrinter(SympyLatexPrinter):
    def __init__(self, has_parameter_e: bool, names: Mapping[sympy.Symbol, str]) -> None:
        super().__init__({"mat_delim": "("})
        self._names = names
        self._has_parameter_e = has_parameter_e

    def _print(self, expr: Any, **options: Any) -> str:
        if isinstance(expr, sympy.Function) and type(expr).__name__ in _OPERATORS:
            return self._operator(expr, options.get("exp"))
        return super()._print(expr, **options)

    def _operator(self, expr: Expr, power: str | None) -> str:
        argument = self._print(expr.args[0])
        simple = expr.args[0].is_Symbol and " " not in argument
        raised = f"^{{{power}}}" if power else ""
        return _OPERATORS[type(expr).__name__] + raised + (f" {argument}" if simple else bracketed(argument))

    def _print_Symbol(self, expr: sympy.Symbol, style: str = "plain") -> str:
        return self._names.get(expr) or name_latex(expr.name)

    _print_Dummy = _print_Symbol

    def _print_Rational(self, expr: sympy.Rational) -> str:
        decimal = layout.decimal_form(expr)
        if decimal:
            return with_power_of_ten(*decimal)
        return str(expr.p) if expr.q == 1 else rf"{'-' * (expr.p < 0)}\frac{{{abs(expr.p)}}}{{{expr.q}}}"

    def _print_Float(self, expr: sympy.Float) -> str:
        return with_power_of_ten(*layout.scientific(float(expr), 7))

    def _print_Add(self, expr: Expr, order: Any = None) -> str:
        return layout.written_sum(expr, self._print)

    def _print_Mul(self, expr: Expr) -> str:
        negative, above, below = layout.fractional(expr)
        sign = "-" * negative
        if not below:
            return sign + self._product(above)
        if len(below) == 1 and below[0].is_Integer and sum(not f.is_number for f in above) > 1:
            beside = [factor for factor in above if not factor.is_number]
        else:
            beside = [
                f for f in above if _TALL.search(self._print(f).replace(r"\left", "")) and not f.is_number
            ]
            beside = [f for f in beside if f.is_Function or f.is_Add or r"\frac" in self._print(f)]
        top = [factor for factor in above if factor not in beside]
        fraction = rf"\frac{{{self._product(top, True)}}}{{{self._product(below, True)}}}"
        return f"{sign}{fraction} {self._product(beside)}" if beside else sign + fraction

    def _product(self, factors: list[Expr], alone: bool = False) -> str:
        if alone and len(factors) == 1:
            return self._print(factors[0])
        written = ""
        for index, factor in enumerate(factors):
            piece = self._print(factor)
            if factor.is_Add or factor.is_Mul or (index and piece[0] == "-"):
                piece = bracketed(piece)
            after_function = index and factors[index - 1].as_base_exp()[0].is_Function
            gap = (
                r" \times "
                if piece[0].isdigit()
                else r" \, "
                if after_function and not factor.is_Function
                else " "
            )
            written += gap + piece if index else piece
        return written or "1"

    def _print_Pow(self, expr: sympy.Pow) -> str:
        base, power = expr.args
        if power == sympy.S.Half:
            return rf"\sqrt{{{self._print(base)}}}"
        if power.is_Number and power < 0:
            return self._print_Mul(expr)
        raised = f"{power.p}/{power.q}".removesuffix("/1") if power.is_Rational else self._print(power)
        if power.is_Integer and type(base).__name__ in _OPERATORS and base.is_Function:
            return self._operator(base, raised)
        inner = self._print(base)
        bare = (base.is_Symbol and " " not in inner and inner[-1] != "'") or re.fullmatch(
            r"[\d.]+|\\pi", inner
        )
        return f"{inner if bare or isinstance(base, sympy.Abs) else bracketed(inner)}^{{{raised}}}"

    def _print_ExpBase(self, expr: Expr, exp: str | None = None) -> str:
        negative, above, below = layout.fractional(expr.args[0])
        argument = self._print(expr.args[0])
        if len(below) == 1 and not expr.args[0].is_Add:
            flat = f"{'-' * negative}{self._product(above)}/{self._product(below)}"
        else:
            flat = argument
        return (
            r"\exp" + bracketed(argument) if self._has_parameter_e or _TALL.search(flat) else f"e^{{{flat}}}"
        )

    def _print_Exp1(self, expr: Basic, exp: str | None = None) -> str:
        return r"\exp(1)" if self._has_parameter_e else "e"

    def _print_Function(self, expr: Expr, exp: str | None = None) -> str:
        if isinstance(expr, AppliedUndef):
            return name_latex(expr.name) + bracketed(", ".join(map(self._print, expr.args)))
        if isinstance(expr, sympy.atan2):
            return r"\operatorname{atan2}" + bracketed(", ".join(map(self._print, expr.args)))
        return super()._print_Function(expr, exp)

    def _print_Derivative(self, expr: sympy.Derivative) -> str:
        mark = "d" if {str(name) for name in expr.variables} == {"t"} else r"\partial "
        count = len(expr.variables)
        if isinstance(expr.expr, AppliedUndef) and mark == "d":
            return name_latex(expr.expr.name + "'" * count) + "(t)"
        if mark != "d" and str(expr.variables[-1]) == "t":
            return r"\frac{d}{dt}" + bracketed(self._print(sympy.Derivative(expr.expr, *expr.variables[:-1])))
        top = mark + (f"^{{{count}}}" if count > 1 else "")
        bottom = r" \, ".join(mark + self._print(name**times) for name, times in expr.variable_count)
        inner = self._print(expr.expr)
        if expr.expr.is_Symbol:
            return rf"\frac{{{top}{inner}}}{{{bottom}}}"
        return rf"\frac{{{top}}}{{{bottom}}}{bracketed(inner)}"

    def _print_Integral(self, expr: sympy.Integral) -> str:
        return super()._print_Integral(expr).replace(r"\int\limits", r"\int")

    def _print_And(self, expr: Basic) -> str:
        parts = (bracketed(self._print(p)) if isinstance(p, sympy.Or) else self._print(p) for p in expr.args)
        return r" \text{ and } ".join(parts)

    def _print_Or(self, expr: Basic) -> str:
        return r" \text{ or } ".join(map(self._print, expr.args))
