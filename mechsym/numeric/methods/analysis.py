"""A method's update rule, leading error and stability limit, from running its one definition on symbols."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import sympy
from sympy import Eq, Expr, Symbol
from sympy.polys.domains import RealField
from sympy.polys.ring_series import rs_mul, rs_trunc

from mechsym.notation.display import DisplayedList
from mechsym.notation.symbols import TIME, equation, symbol
from mechsym.numeric.methods.method import Array, Flow, Number
lazy from mechsym.numeric.methods.method import Method

STEP = symbol("h")
_NEGLIGIBLE = 1e-11


def _array(*entries: Number) -> Array:
    return np.fromiter(entries, dtype=object)


class _NamingFlow(Flow):
    """Gives each evaluation of the force a name, and keeps the equation that defines it."""

    def __init__(self, second_order: bool) -> None:
        super().__init__(self._rate, int(second_order))
        self.names: dict[Expr, Symbol] = {}
        self.equations: list[Eq] = []

    def _rate(self, t: Expr, y: Array) -> Array:
        value = sympy.Function("a" if self.positions else "f")(t, *y)
        if value not in self.names:
            self.names[value] = symbol(f"{'a' if self.positions else 'k'}_{len(self.names) + 1}")
            self.equations.append(equation(self.names[value], value))
        return _array(*y[1:], self.names[value])

    def velocity(self, t: Expr, q: Array, v: Array) -> Array:
        return v

    def implicit(self, t: Expr, y: Array, h: Expr) -> Array:
        slope = symbol(f"k_{len(self.equations) + 1}")
        self.equations.append(equation(slope, sympy.Function("f")(t, y[0] + h * slope)))
        return y + h * slope


def update_rule(method: Method) -> list[Eq]:
    """For q'' = a(t, q, v) if the method is split, and else for y' = f(t, y)."""
    flow, names = _NamingFlow(method.split), "qv" if method.split else "y"
    new = method.step(flow, TIME, _array(*map(symbol, names)), STEP)
    results = [equation(symbol(f"{name}_new"), value) for name, value in zip(names, new, strict=True)]
    return DisplayedList([*flow.equations, *results])


def _tidy(number: Any) -> Expr:
    """The simple fraction that a float stands for, if there is one."""
    fraction = Fraction(float(number)).limit_denominator(5000)
    is_simple = math.isclose(fraction, float(number), rel_tol=_NEGLIGIBLE)
    return sympy.Rational(fraction) if is_simple else sympy.Float(float(number), 6)


@cache
def local_errors(method: Method) -> tuple[Expr, Expr]:
    """Step minus truth in q and in v, up to h^(order + 1), for q'' = a(q). a_k is the kth derivative of a."""
    terms = method.order + 2
    names = [
        STEP,
        symbol("v"),
        symbol("a"),
        *(symbol(f"a_{k}") for k in range(1, terms if method.order <= 6 else 2)),
    ]
    ring, h, v, *slopes = sympy.ring(names, RealField(dps=40))

    def rate(t: Number, y: Array) -> Array:
        force = ring.zero
        for k in reversed(range(len(slopes))):
            force = rs_mul(force, y[0], h, terms - 1) + slopes[k] / math.factorial(k)
        return _array(rs_trunc(y[1], h, terms - 1), force)

    exact, derivative = ring.zero, v
    for k in range(1, terms + 1):
        exact += derivative * h**k / math.factorial(k)
        changes = [derivative.diff(low) * high * v for low, high in pairwise(slopes)]
        derivative = derivative.diff(v) * slopes[0] + sum(changes)
    stepped = method.step(Flow(rate, 1), _array(ring.zero), _array(ring.zero, v), _array(h))
    errors = [rs_trunc(x, h, terms) for x in stepped - _array(exact, exact.diff(h))]
    q_error, v_error = (
        sympy.Add(
            *(
                _tidy(c) * math.prod(map(sympy.Pow, names, powers, strict=True))
                for powers, c in x.items()
                if abs(c) > _NEGLIGIBLE / math.factorial(powers[0])
            )
        )
        for x in errors
    )
    return q_error, v_error


def error_term(method: Method) -> list[Eq]:
    pairs = zip("qv", local_errors(method), strict=True)
    return DisplayedList(equation(symbol(f"{name}_error"), sympy.factor_terms(x)) for name, x in pairs)


class _LinearFlow(Flow):
    def __init__(self, matrix: sympy.Matrix, positions: int) -> None:
        super().__init__(lambda t, y: _array(*(matrix * sympy.Matrix(y)).expand()), positions)
        self.matrix = matrix

    def implicit(self, t: Expr, y: Array, h: Expr) -> Array:
        return _array(*(sympy.eye(len(y)) - h * self.matrix).solve(sympy.Matrix(y)))


def _amplification(method: Method, matrix: sympy.Matrix) -> sympy.Matrix:
    """What one step multiplies the state by, where y' = matrix y."""
    flow, size = _LinearFlow(matrix, matrix.rows // 2), matrix.rows
    columns = [method.step(flow, sympy.S.Zero, _array(*sympy.eye(size).col(i)), STEP) for i in range(size)]
    return sympy.Matrix([list(column) for column in columns]).T


@cache
def stability_limit(method: Method) -> Expr:
    """The largest ω h up to which an oscillator of angular frequency ω does not grow."""
    growth = _amplification(method, sympy.Matrix([[0, 1], [-1, 0]]))
    area, trace = growth.det(method="berkowitz"), growth.trace()
    return min(_holds_until(margin, method) for margin in (1 - area, 1 + area - trace, 1 + area + trace))


@cache
def decay_limit(method: Method) -> Expr:
    """The largest k h up to which a speed that obeys v' = -k v does not grow."""
    factor = _amplification(method, sympy.Matrix([[0, 1], [0, -1]]))[1, 1]
    return min(_holds_until(margin, method) for margin in (1 - factor, 1 + factor))


def _holds_until(margin: Expr, method: Method) -> Expr:
    """The h > 0 at which a rational function of h, whose denominator is positive, first turns negative."""
    polynomial = sympy.Poly(sympy.numer(sympy.together(margin)) if method.implicit else margin, STEP)
    roots: Callable[[], list[Expr]] = polynomial.real_roots
    if not polynomial.domain.is_Exact:
        # Rounded coefficients leave crumbs where the order conditions, or symplecticity, give zero.
        kept = [
            0 if abs(c) < _NEGLIGIBLE and (k <= method.order or method.symplectic) else float(c)
            for k, c in enumerate(reversed(polynomial.all_coeffs()))
        ]
        polynomial = sympy.Poly(kept[::-1], STEP)
        roots = lambda: [sympy.Float(x.real, 10) for x in np.roots(kept[::-1]) if not x.imag]  # noqa: E731
    if polynomial.is_zero:
        return sympy.oo
    ends = [sympy.S.Zero, *sorted({root for root in roots() if root > 0})]
    for low, high in zip(ends, [*ends[1:], ends[-1] + 2], strict=True):
        if polynomial.eval(float(low + high) / 2) < 0:
            return low.evalf(10) if low.has(sympy.CRootOf) else low
    return sympy.oo
