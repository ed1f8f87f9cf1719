"""Formulas on arrays of doubles, each value with a bound on its rounding error.

A bound of nan means "not known": that covers overflow, a formula that is not real, and a function
that NumPy and SciPy lack.
"""

import math
from collections.abc import Callable, Mapping
from functools import cache, partial, reduce
from typing import Any

import mpmath
import numpy as np
import sympy
from sympy import Basic, Expr, Symbol

from mechsym.model.result import inline
from mechsym.notation.special import am, cn, dn, eccentric_anomaly, sn
from mechsym.notation.special.base import FLOATS, Special
from mechsym.notation.special.jacobi import Jacobi, ladder
from mechsym.notation.special.precise import COMPARISONS, Precise, real_part
from mechsym.notation.symbols import TIME
from mechsym.solve import kernels
from mechsym.solve.kernels import EPSILON, Bounded

_MANY_RADIANS = 30


class Pass(dict[Any, Any]):
    """A row of values for each variable, with the results of the operations that have run on them."""

    def __init__(self, inputs: np.ndarray) -> None:
        self.inputs = inputs

    def __missing__(self, operation: Operation) -> Any:
        result = self[operation] = operation(self)
        return result


type Operation = Callable[[Pass], Any]


class Planner:
    """Turns formulas into operations. What holds no variable is worked out once, from the exact values."""

    def __init__(
        self, variables: tuple[Symbol, ...], meanings: Mapping[Symbol, Expr], precise: Precise
    ) -> None:
        self._variables, self._meanings, self._precise = variables, meanings, precise
        self.plan = cache(self._plan)
        self._phase = cache(self._plan_phase)
        self._ladder = cache(self._plan_ladder)

    def _varies(self, node: Basic) -> bool:
        return any(self._precise.varies(node, variable) for variable in self._variables)

    def _float(self, node: Basic) -> float:
        exact = real_part(self._precise.value(node))
        return float(exact) if not exact or 1e-300 < abs(exact) < 1e300 or mpmath.isinf(exact) else math.nan

    def _apply(self, kernel: Callable[..., Bounded], *arguments: Basic) -> Operation:
        operations = [self.plan(argument) for argument in arguments]
        return lambda run: kernel(*[run[operation] for operation in operations])

    def _plan(self, node: Basic) -> Operation:
        if node in self._variables:
            row = self._variables.index(node)
            return lambda run: (run.inputs[row], 0.0)
        if not self._varies(node):
            number = np.float64(self._float(node))
            exact = np.isinf(number) or (node.is_Rational and node.q.bit_count() == 1 and abs(node.p) < 2**53)
            return lambda run: (number, 0.0 if exact else EPSILON / 2 * abs(number))
        if node.is_Symbol:
            return self.plan(self._meanings[node])
        if node.is_Add or node.is_Mul:
            return self._plan_chain(node)
        if node.is_Pow and node.exp.is_Rational:
            return self._apply(partial(kernels.power, float(node.exp)), node.base)
        if isinstance(node, sympy.Piecewise):
            return self._plan_pieces(node)
        if isinstance(node, Special) and not self._varies(node.args[1]):
            return self._plan_special(node, self.plan(node.args[0]))
        return self._plan_function(node)

    def _plan_chain(self, node: Expr) -> Operation:
        varying, constant = sympy.sift(node.args, self._varies, binary=True)
        together = [node.func(*constant, evaluate=False)] if constant else []
        if (
            node.is_Add
            and constant
            and len(varying) == 1
            and (near := self._plan_near_one(*together, *varying))
        ):
            return near
        kernel = kernels.add if node.is_Add else kernels.multiply
        return self._apply(lambda *parts: reduce(kernel, parts), *together, *varying)

    def _plan_near_one(self, constant: Expr, term: Expr) -> Operation | None:
        """1 - e cos E and its like, as (1 - e) - e (cos E - 1), in which nothing cancels."""
        waves, factors = sympy.sift(sympy.Mul.make_args(term), self._varies, binary=True)
        if len(waves) > 1 or waves[0].func not in kernels.LESS_ONE:
            return None
        [wave], size = waves, sympy.Mul(*factors)
        rest = sympy.Add(constant, size, evaluate=False)
        if not abs(self._float(rest)) < abs(self._float(size)) / 8:
            return None
        argument = (
            self._phase(wave.args[0], 2 * sympy.pi) if wave.func is sympy.cos else self.plan(wave.args[0])
        )
        less_one, offset, scale = kernels.LESS_ONE[wave.func], self.plan(rest), self.plan(size)
        return lambda run: kernels.add(run[offset], kernels.multiply(run[scale], less_one(run[argument])))

    def _plan_function(self, node: Basic) -> Operation:
        if isinstance(node, sympy.log) and isinstance(node.args[0], sympy.cosh):
            return self._apply(kernels.log_cosh, node.args[0].args[0])
        if isinstance(node, sympy.asin) and (cosine := self._pendulum_cosine(node.args[0])):
            return self._plan_function(sympy.atan2(node.args[0], cosine, evaluate=False))
        kernel = kernels.kernel_for(node.func)
        if kernel is None:
            return _unknown
        if isinstance(node, sympy.sin | sympy.cos | sympy.tan):
            phase = self._phase(node.args[0], 2 * sympy.pi)
            return lambda run: kernel(run[phase])
        return self._apply(kernel, *node.args)

    def _pendulum_cosine(self, sine: Expr) -> Expr | None:
        """√(1 - sine²) for k sn or k cn/dn: near the top of a swing the arcsine alone loses digits."""
        for wave in sine.atoms(sn, cn):
            m, delta = wave.args[1], dn(*wave.args)
            k, cosine = (
                (sine / wave, delta) if wave.func is sn else (sine * delta / wave, sympy.sqrt(1 - m) / delta)
            )
            if not self._varies(k * m) and self._float(k**2 - m) == 0:
                return cosine
        return None

    def _plan_special(self, node: Special, argument: Operation) -> Operation:
        parameter, complement = self._float(node.args[1]), self._float(_complement(node.args[1]))
        if math.isnan(parameter + complement):
            return _unknown
        if isinstance(node, Jacobi) and not isinstance(node, am) and complement > 0:
            phase, rungs = self._ladder(*node.args)
            return lambda run: kernels.with_slope(run[phase], *node.pick(run[rungs], parameter, FLOATS))
        return lambda run: kernels.with_slope(
            run[argument], *node.compute(run[argument][0], parameter, complement, FLOATS)
        )

    def _plan_ladder(self, u: Expr, m: Expr) -> tuple[Operation, Operation]:
        """sn, cn and dn of one argument come from one computation."""
        phase = self._phase(u, 4 * sympy.elliptic_k(m, evaluate=False))
        parameter, complement = self._float(m), self._float(_complement(m))
        return phase, lambda run: ladder(run[phase][0], parameter, complement, FLOATS)

    def _plan_phase(self, node: Expr, period: Expr) -> Operation:
        """`node` less any whole number of periods, so that long times lose no digits."""
        plain = self.plan(node)
        wrapped = cache(lambda: self._plan_wrapped(node, period))
        return lambda run: run[wrapped() if np.any(abs(run[plain][0]) > _MANY_RADIANS) else plain]

    def _plan_wrapped(self, node: Expr, period: Expr) -> Operation:
        if self._variables != (TIME,) or not self._varies(node):
            return self.plan(node)
        if isinstance(node, eccentric_anomaly) and period == 2 * sympy.pi and not self._varies(node.args[1]):
            return self._plan_special(node, self._phase(node.args[0], period))
        whole = inline(node, [(name, part) for name, part in self._meanings.items() if self._varies(name)])
        rate = whole.diff(TIME)
        if not whole.is_polynomial(TIME) or rate.has(TIME):
            if not node.is_Add:
                return self.plan(node)
            terms = [self._phase(term, period) for term in node.args]
            return lambda run: reduce(kernels.add, [run[term] for term in terms])
        turns = [
            self._precise.value(part / period, 110) for part in (rate, whole.xreplace({TIME: sympy.S.Zero}))
        ]
        (frequency, offset), length = map(kernels.double_double, turns), self._float(period)
        return lambda run: kernels.wrapped_phase(run.inputs[0], frequency, offset, length)

    def _plan_pieces(self, node: sympy.Piecewise) -> Operation:
        """Each piece is planned when a time first falls in it, and runs on its own times only."""

        def pieces(run: Pass) -> Bounded:
            count = run.inputs.shape[1]
            values, errors = np.full((2, count), math.nan)
            undecided = np.arange(count)
            for piece, condition in node.args:
                rest = Pass(run.inputs[:, undecided])
                holds, unsure = (np.broadcast_to(x, undecided.shape) for x in self._decide(condition, rest))
                chosen, undecided = undecided[holds & ~unsure], undecided[~holds & ~unsure]
                if chosen.size:
                    inside = run if chosen.size == count else Pass(run.inputs[:, chosen])
                    values[chosen], errors[chosen] = inside[self.plan(piece)]
                if not undecided.size:
                    break
            return values, errors

        return pieces

    def _decide(self, condition: Basic, run: Pass) -> tuple[Any, Any]:
        """Where the condition holds, and where rounding leaves that open."""
        if condition.func in COMPARISONS:
            (left, left_error), (right, right_error) = (run[self.plan(side)] for side in condition.args)
            return COMPARISONS[condition.func](left, right), ~(abs(left - right) >= left_error + right_error)
        if isinstance(condition, sympy.And | sympy.Or):
            holds, unsure = zip(*(self._decide(part, run) for part in condition.args), strict=True)
            combine = np.logical_and if isinstance(condition, sympy.And) else np.logical_or
            return reduce(combine, holds), reduce(np.logical_or, unsure)
        return np.bool_(condition is sympy.true), np.bool_(bool(condition.args))


def _unknown(run: Pass) -> Bounded:
    return np.float64(math.nan), math.nan


def _complement(parameter: Expr) -> Expr:
    return sympy.Add(1, -parameter, evaluate=False)
