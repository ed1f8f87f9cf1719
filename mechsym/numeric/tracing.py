"""SymPy formulas as traced arithmetic. Signs, absolute values and branches are taken literally."""

import math
import operator
from collections.abc import Callable, Collection, Mapping
from functools import reduce

import sympy
from sympy import Basic, Symbol
from sympy.core.function import AppliedUndef

from mechsym.errors import MechsymError
from mechsym.numeric.graph import Number, Value, apply, largest, negation, sign, smallest, sqrt, varies, where

_LIBRARY = "sin cos asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp log erf erfc floor".split()  # noqa: SIM905
_LARGEST_UNROLLED_POWER = 64


def _named(op: str) -> Callable[..., Number]:
    return lambda *args: apply(op, *args)


def _over(a: Number, b: Number) -> Number:
    return apply("div", a, b)


_FUNCTIONS: dict[type, Callable[..., Number]] = {
    **{getattr(sympy, name): _named(name) for name in _LIBRARY},
    sympy.gamma: _named("tgamma"),
    sympy.tan: lambda x: _over(apply("sin", x), apply("cos", x)),
    sympy.cot: lambda x: _over(apply("cos", x), apply("sin", x)),
    sympy.sec: lambda x: _over(1.0, apply("cos", x)),
    sympy.csc: lambda x: _over(1.0, apply("sin", x)),
    sympy.coth: lambda x: _over(1.0, apply("tanh", x)),
    sympy.sech: lambda x: _over(1.0, apply("cosh", x)),
    sympy.csch: lambda x: _over(1.0, apply("sinh", x)),
    sympy.acot: lambda x: apply("atan", _over(1.0, x)),
    sympy.sinc: lambda x: where(apply("eq", x, 0.0), 1.0, _over(apply("sin", x), x)),
    sympy.ceiling: lambda x: -apply("floor", -x),
    sympy.frac: lambda x: x - apply("floor", x),
    sympy.Mod: lambda x, period: x - period * apply("floor", _over(x, period)),
    sympy.Abs: abs,
    sympy.sign: sign,
    sympy.Heaviside: lambda x, at_zero=0.5: where(x > 0, 1.0, where(x < 0, 0.0, at_zero)),
    sympy.Max: largest,
    sympy.Min: smallest,
    sympy.StrictLessThan: operator.lt,
    sympy.LessThan: operator.le,
    sympy.StrictGreaterThan: operator.gt,
    sympy.GreaterThan: operator.ge,
    sympy.Eq: _named("eq"),
    sympy.Ne: lambda a, b: negation(apply("eq", a, b)),
    sympy.And: lambda *tests: reduce(operator.and_, tests),
    sympy.Or: lambda *tests: reduce(operator.or_, tests),
    sympy.Not: negation,
    sympy.ITE: lambda test, a, b: (test & a) | (negation(test) & b),
}


class Tracer:
    """Traces formulas with their symbols bound to values. Shared subexpressions are traced once."""

    def __init__(self, bound: Mapping[Symbol, Number], angles: Collection[Symbol] = ()) -> None:
        """`angles` are the symbols whose own sine or cosine will be needed in any case."""
        self.angles = angles
        self.known: dict[Basic, Number] = {sympy.true: True, sympy.false: False, **bound}

    def __call__(self, expr: Basic) -> Number:
        found = self.known.get(expr)
        if found is None:
            found = self.known[expr] = self._trace(expr)
        return found

    def _trace(self, expr: Basic) -> Number:
        if expr.is_Add:
            return sum(_steady_first(map(self, expr.args)))
        if expr.is_Mul:
            return math.prod(_steady_first(map(self, expr.args)))
        if expr.is_Pow:
            return self._power(*expr.args)
        if expr.is_Number or expr.is_NumberSymbol:
            return float(expr)
        if isinstance(expr, sympy.Piecewise):
            result: Number = math.nan
            for value, condition in reversed(expr.args):
                result = where(self(condition), self(value), result)
            return result
        if type(expr) in (sympy.sin, sympy.cos) and (turn := self._turn(expr.args[0])):
            return turn[isinstance(expr, sympy.sin)]
        if type(expr) in _FUNCTIONS:
            return _FUNCTIONS[type(expr)](*map(self, expr.args))
        if expr.is_number and (number := expr.evalf(20)).is_Float:
            return float(number)
        raise _refusal(expr)

    def _turn(self, angle: Basic) -> tuple[Number, Number] | None:
        """The cosine and sine of a - b from those of a and b, so that n links need 2n of them and not n²."""
        terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(angle)]
        if len(terms) != 2 or not all(abs(factor) == 1 and name in self.angles for factor, name in terms):
            return None
        (c1, s1), (c2, s2) = (
            (apply("cos", self(name)), int(factor) * apply("sin", self(name))) for factor, name in terms
        )
        return c1 * c2 - s1 * s2, s1 * c2 + c1 * s2

    def _power(self, base: Basic, exponent: Basic) -> Number:
        x = self(base)
        if not (exponent.is_Rational and exponent.q <= 2 and abs(exponent.p) <= _LARGEST_UNROLLED_POWER):
            return apply("pow", x, self(exponent))
        whole, half = divmod(abs(exponent.p), exponent.q)
        if half and exponent.p < 0:
            return _whole_power(apply("rsqrt", x), -exponent.p)
        power = _whole_power(x, whole) * (sqrt(x) if half else 1.0)
        return power if exponent.p > 0 else _over(1.0, power)


def _steady_first(entries: map[Number]) -> list[Number]:
    """Numbers, then parameters, then the rest, so that all that stays constant is combined once."""
    return sorted(entries, key=lambda x: (type(x) is Value) + varies(x))


def _whole_power(x: Number, exponent: int) -> Number:
    if exponent == 0:
        return 1.0
    root = _whole_power(x, exponent // 2)
    return root * root * (x if exponent % 2 else 1.0)


def _refusal(expr: Basic) -> MechsymError:
    if expr.is_Symbol:
        return MechsymError(f"{expr} has no value here, so the formula that holds it cannot be computed.")
    if isinstance(expr, AppliedUndef | sympy.Derivative):
        name = min(str(function.func) for function in expr.atoms(AppliedUndef) or [expr])
        return MechsymError(f'Stepping needs a formula for {name}(t). Give one, as in .given({name}="2 t").')
    if isinstance(expr, sympy.DiracDelta):
        return MechsymError(f"The impulse {expr} cannot be stepped. State it as a jump in velocity instead.")
    return MechsymError(
        f"{expr} cannot be stepped: only real elementary functions, erf and gamma can. "
        "Write it in those, or add its own differential equation to the system."
    )
