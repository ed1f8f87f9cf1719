"""Bounds on a formula over a stretch of time, so that a search can leap over what cannot hold a root."""

from collections import defaultdict
from typing import Any

import mpmath
import sympy
from mpmath import iv
from sympy import Expr

from mechsym.notation.special import am, cn, dn, eccentric_anomaly, hyperbolic_anomaly, repulsive_anomaly, sn
from mechsym.notation.symbols import TIME
from mechsym.solve.numbers import Numbers

type Interval = Any
_ANYTHING = iv.mpf(["-inf", "inf"])
_SLACK = iv.mpf([1 - 1e-14, 1 + 1e-14])
_WAVES = (sympy.sin, sympy.cos)
_DIRECT = {sympy.exp: iv.exp, sympy.sin: iv.sin, sympy.cos: iv.cos, sympy.Abs: abs}
_MONOTONIC = (
    *(sympy.log, sympy.sinh, sympy.tanh, sympy.asin, sympy.acos, sympy.atan, sympy.asinh, sympy.atanh),
    *(am, eccentric_anomaly, hyperbolic_anomaly, repulsive_anomaly),
)
_LARGEST_ARGUMENT = 1e40


class Enclosure:
    """`expr` holds t and symbols that `numbers` knows."""

    def __init__(self, expr: Expr, numbers: Numbers) -> None:
        self._expr, self._numbers = expr, numbers
        self._constants: dict[Expr, Interval] = {}

    def excludes_zero(self, start: float, end: float) -> bool:
        return 0 not in self._over(self._expr, iv.mpf([start, end]))

    def _constant(self, node: Expr) -> Interval:
        if node not in self._constants:
            value = self._numbers(node)
            self._constants[node] = _ANYTHING if value is None else iv.mpf(value) * _SLACK
        return self._constants[node]

    def _over(self, node: Expr, times: Interval) -> Interval:
        if node == TIME:
            return times
        if not node.has(TIME):
            return self._constant(node)
        if node.is_Add:
            return self._sum(node, times)
        if node.is_Mul:
            return iv.fprod(self._over(factor, times) for factor in node.args)
        if not (node.is_Pow or node.is_Function) or any(part.has(TIME) for part in node.args[1:]):
            return _ANYTHING
        return (
            self._applied(node, self._over(node.args[0], times))
            if isinstance(node.args[0], Expr)
            else _ANYTHING
        )

    def _sum(self, node: Expr, times: Interval) -> Interval:
        """A cos u + B sin u stays within √(A² + B²), which is tighter than |A| + |B|."""
        total = iv.mpf(0)
        amplitudes: dict[Expr, dict[type, Interval]] = defaultdict(lambda: dict.fromkeys(_WAVES, iv.mpf(0)))
        for term in node.args:
            wave = next((f for f in sympy.Mul.make_args(term) if f.func in _WAVES and f.has(TIME)), None)
            if wave is None:
                total += self._over(term, times)
            else:
                amplitudes[wave.args[0]][wave.func] += self._over(term / wave, times)
        return total + sum(
            iv.sqrt(sum(size**2 for size in pair.values())) * iv.mpf([-1, 1]) for pair in amplitudes.values()
        )

    def _applied(self, node: Expr, inner: Interval) -> Interval:
        if node.func in (sn, cn):
            return iv.mpf([-1, 1])
        if node.func == dn:
            return iv.sqrt(abs(1 - self._constant(node.args[1]) * iv.mpf([0, 1])))
        if node.is_Pow:
            if node.exp.is_Integer:
                return inner ** int(node.exp)
            return inner ** self._constant(node.exp) if inner.a > 0 else _ANYTHING
        if abs(inner).b > _LARGEST_ARGUMENT:
            return _ANYTHING
        if node.func in _DIRECT:
            return _DIRECT[node.func](inner)
        if node.func == sympy.cosh:
            return (iv.exp(abs(inner)) + iv.mpf([0, 1])) / 2
        if node.func not in _MONOTONIC:
            return _ANYTHING
        ends = [sympy.Float(mpmath.mpf(end)) for end in (inner.a, inner.b)]
        low, high = (self._numbers(node.func(end, *node.args[1:], evaluate=False)) for end in ends)
        return _ANYTHING if low is None or high is None else iv.mpf(sorted([low, high])) * _SLACK
