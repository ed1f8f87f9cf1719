"""What the pieces of a formula mean. Subclass `Algebra` to read the same notation into other objects."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, ClassVar

import sympy
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError
from mechsym.notation.symbols import TIME, symbol

LARGEST_EXPONENT = 100
MOST_DIGITS = 1000

_STANDARD = "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp log sqrt cbrt sign"
_RELATIONS = {"=": sympy.Eq, "!=": sympy.Ne, "<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge}


def _exp(power: sympy.Expr) -> sympy.Expr:
    if power.is_number and power.is_finite and abs(power.evalf(5)) > MOST_DIGITS * math.log(10):
        raise MechsymError(f"This number would have more digits than the limit of {MOST_DIGITS}.")
    return sympy.exp(power)


def _where(condition: Boolean, then: sympy.Expr, otherwise: sympy.Expr) -> sympy.Expr:
    return sympy.Piecewise((then, condition), (otherwise, True))


class Algebra:
    """Scalars in SymPy. A MechsymError raised here is shown with its place in the text."""

    functions: ClassVar[dict[str, tuple[int | None, Callable[..., Any]]]] = {
        **{name: (1, getattr(sympy, name)) for name in _STANDARD.split()},
        **{f"arc{name}": (1, getattr(sympy, f"a{name}")) for name in ("sin", "cos", "tan")},
        "exp": (1, _exp),
        "ln": (1, sympy.log),
        "log10": (1, lambda x: sympy.log(x, 10)),
        "cot": (1, lambda x: sympy.cos(x) / sympy.sin(x)),
        "sec": (1, lambda x: 1 / sympy.cos(x)),
        "csc": (1, lambda x: 1 / sympy.sin(x)),
        "coth": (1, lambda x: 1 / sympy.tanh(x)),
        "sech": (1, lambda x: 1 / sympy.cosh(x)),
        "abs": (1, sympy.Abs),
        "Abs": (1, sympy.Abs),
        "sgn": (1, sympy.sign),
        "heaviside": (1, sympy.Heaviside),
        "Heaviside": (1, sympy.Heaviside),
        "atan2": (2, sympy.atan2),
        "hypot": (None, lambda *sides: sympy.sqrt(sum(side**2 for side in sides))),
        "min": (None, sympy.Min),
        "max": (None, sympy.Max),
        "where": (3, _where),
    }
    """Each function's number of arguments (None for any) and its meaning."""

    def number(self, value: Fraction) -> Any:
        return sympy.Rational(value.numerator, value.denominator)

    def name(self, name: str) -> Any:
        return sympy.pi if name == "pi" else symbol(name)

    def of_time(self, name: str) -> Any:
        """a(t), where a is not a coordinate."""
        return sympy.Function(name, real=True)(TIME)

    def call(self, name: str, arguments: Sequence[Any]) -> Any:
        count, meaning = self.functions[name]
        if count not in (None, len(arguments)):
            raise MechsymError(f"{name} takes {count} argument{'s' * (count != 1)}, not {len(arguments)}.")
        return meaning(*arguments)

    def add(self, terms: Sequence[Any]) -> Any:
        return sympy.Add(*terms)

    def negate(self, value: Any) -> Any:
        return -value

    def multiply(self, factors: Sequence[Any]) -> Any:
        return sympy.Mul(*factors)

    def reciprocal(self, value: Any) -> Any:
        if value == 0:
            raise MechsymError("This divides by zero.")
        return self.power(value, self.number(Fraction(-1)))

    def power(self, base: Any, exponent: Any) -> Any:
        if exponent.is_number and exponent != -1:
            _check_size(base, abs(exponent.evalf(5)))
        return sympy.Pow(base, exponent)

    def magnitude(self, value: Any) -> Any:
        return sympy.Abs(value)

    def vector(self, components: Sequence[Any]) -> Any:
        raise MechsymError("A single quantity is needed here, not a list.")

    def relation(self, operator: str, left: Any, right: Any) -> Any:
        return _RELATIONS[operator](left, right, evaluate=False)

    def connect(self, word: str, conditions: Sequence[Any]) -> Any:
        return (sympy.And if word == "and" else sympy.Or)(*conditions)


def _check_size(base: sympy.Expr, exponent: sympy.Float) -> None:
    for factor in sympy.Mul.make_args(base):
        if factor.is_Rational:
            if exponent * math.log10(max(abs(factor.p), factor.q, 2)) > MOST_DIGITS:
                raise MechsymError(f"This number would have more digits than the limit of {MOST_DIGITS}.")
        elif exponent * abs(factor.exp if factor.is_Pow and factor.exp.is_Rational else 1) > LARGEST_EXPONENT:
            raise MechsymError(f"This exponent is larger than the limit of {LARGEST_EXPONENT}.")
