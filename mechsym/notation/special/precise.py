"""The value of a formula to any number of correct bits.

SymPy's evalf does not see precision lost inside a function's argument, as in K(1 - 1e-40). Here the whole
formula is worked out at rising precision until two rounds agree.
"""

import operator
from collections.abc import Callable, Mapping
from typing import Any

import mpmath
import sympy
from mpmath import mp, mpf
from sympy import Basic, Expr, Symbol

type Number = Any
"""An mpmath number, real or complex."""

_ROUNDS = 4
_GUARD_BITS = 16
_LARGEST_EXPONENT = 2**40
_SAME_IN_MPMATH = (
    "sin cos tan cot sec csc asin acos atan acot sinh cosh tanh coth sech csch asinh acosh atanh acoth "
    "exp log sinc floor re im arg erf erfc erfi gamma airyai airybi besselj bessely besseli besselk "
    "fresnels fresnelc"
)
COMPARISONS = {
    sympy.Lt: operator.lt,
    sympy.Le: operator.le,
    sympy.Gt: operator.gt,
    sympy.Ge: operator.ge,
    sympy.Eq: operator.eq,
    sympy.Ne: operator.ne,
}


def real_part(number: Number) -> Number:
    """The number itself if it is real up to rounding, and otherwise nan."""
    if not isinstance(number, mpmath.mpc):
        return number
    return number.real if abs(number.imag) <= mpmath.ldexp(abs(number.real), -60) else mpmath.nan


def _sum(*terms: Number) -> Number:
    """What cancels down to rounding is zero, so that a root or a sign of it is right."""
    total = mpmath.fsum(terms)
    cancelled = total and mpmath.mag(total) < max(map(mpmath.mag, terms)) - mp.prec + _GUARD_BITS
    return mpf(0) if cancelled else total


def _power(base: Number, exponent: Number) -> Number:
    return mpmath.sqrt(base) if exponent == 0.5 else base**exponent


def _on_reals(function: Callable[..., Any]) -> Callable[..., Any]:
    def guarded(*arguments: Number) -> Any:
        reals = [real_part(argument) for argument in arguments]
        return mpmath.nan if any(map(mpmath.isnan, reals)) else function(*reals)

    return guarded


_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    **{getattr(sympy, name): getattr(mpmath, name) for name in _SAME_IN_MPMATH.split()},
    sympy.Add: _sum,
    sympy.Mul: lambda *factors: mpmath.fprod(factors),
    sympy.Pow: _power,
    sympy.Abs: abs,
    sympy.sign: mpmath.sign,
    sympy.ceiling: mpmath.ceil,
    sympy.atan2: _on_reals(mpmath.atan2),
    sympy.Min: _on_reals(min),
    sympy.Max: _on_reals(max),
    sympy.Mod: _on_reals(operator.mod),
    sympy.Heaviside: _on_reals(lambda x, at_zero: mpf(x > 0) if x else at_zero),
    sympy.LambertW: lambda x, branch=0: mpmath.lambertw(x, int(branch)),
    sympy.airyaiprime: lambda x: mpmath.airyai(x, derivative=1),
    sympy.airybiprime: lambda x: mpmath.airybi(x, derivative=1),
    sympy.elliptic_k: mpmath.ellipk,
    sympy.elliptic_f: mpmath.ellipf,
    sympy.elliptic_e: mpmath.ellipe,
    sympy.elliptic_pi: mpmath.ellippi,
    sympy.UnevaluatedExpr: lambda x: x,
}


class Round:
    """Formulas at mpmath's current precision, each distinct part worked out once."""

    def __init__(self, meanings: Mapping[Symbol, Expr]) -> None:
        self._meanings = meanings
        self._known: dict[Basic, Number] = {}
        self._varying: dict[Symbol, dict[Basic, bool]] = {}

    def __call__(self, node: Basic) -> Number:
        if node not in self._known:
            try:
                self._known[node] = self._work_out(node)
            except ZeroDivisionError, OverflowError, ValueError:
                self._known[node] = mpmath.nan
        return self._known[node]

    def at(self, variable: Symbol, number: Number) -> Round:
        """The same with one more symbol known. Whatever does not hold that symbol is shared."""
        return _Inner(self, variable, number)

    def varies(self, node: Basic, variable: Symbol) -> bool:
        seen = self._varying.setdefault(variable, {variable: True})
        if node not in seen:
            parts = (self._meanings[node],) if node in self._meanings else node.args
            seen[node] = any(self.varies(part, variable) for part in parts)
        return seen[node]

    def _work_out(self, node: Basic) -> Number:
        if node.is_Symbol:
            return self(self._meanings[node])
        if node.is_Rational:
            return mpf(node.p) / node.q
        if node.func in _FUNCTIONS:
            arguments = [self(argument) for argument in node.args]
            if node.is_Function and any(a and mpmath.isfinite(a) and _too_large(a) for a in arguments):
                return mpmath.nan
            return _FUNCTIONS[node.func](*arguments)
        if hasattr(node, "work_out"):
            return node.work_out(self)
        if isinstance(node, sympy.Piecewise):
            return next((self(piece) for piece, condition in node.args if self._holds(condition)), mpmath.nan)
        if isinstance(node, sympy.Integral) and [len(limits) for limits in node.limits] == [3]:
            return self._integral(node.function, *node.limits[0])
        return self._by_sympy(node)

    def _holds(self, condition: Basic) -> bool:
        if condition.func in COMPARISONS:
            difference = real_part(_sum(self(condition.lhs), -self(condition.rhs)))
            return bool(COMPARISONS[condition.func](difference, 0))
        return bool(condition.func(*map(self._holds, condition.args)))

    def _integral(self, integrand: Expr, variable: Symbol, low: Expr, high: Expr) -> Number:
        """Through x = middle + radius sin φ, which smooths the inverse square root at a turning point."""
        ends, bits = (self(low), self(high)), mp.prec
        if not all(map(mpmath.isfinite, ends)):
            return mpmath.quad(lambda x: self.at(variable, x)(integrand), ends)
        middle, radius = (ends[0] + ends[1]) / 2, (ends[1] - ends[0]) / 2

        def height(quarters: Number) -> Number:
            with mp.workprec(bits):
                cosine, sine = mpmath.cospi_sinpi(quarters / 2)
                found = self.at(variable, middle + radius * sine)(integrand) * cosine
            # The nodes crowd so close to a turning point that the speed there rounds to zero.
            return 0 if cosine < mpmath.ldexp(1, -bits // 3) and not mpmath.isfinite(found) else found

        scale = max(abs(height(mpf(quarters))) for quarters in (-0.71, 0.13, 0.59)) or 1
        with mp.workprec(bits // 2):
            area = mpmath.quad(
                lambda quarters: height(quarters) / scale, [-1, 1], maxdegree=bits.bit_length() - 1
            )
        return area * scale * radius * mpmath.pi / 2

    def _by_sympy(self, node: Basic) -> Number:
        if node.is_Function:
            node = node.func(*(a if a.is_Rational else sympy.sympify(self(a)) for a in node.args))
        else:
            node = node.xreplace({name: sympy.sympify(self(name)) for name in node.free_symbols})
        return mpmath.nan if node is sympy.zoo else node._to_mpmath(mp.prec, allow_ints=False)


def _too_large(argument: Number) -> bool:
    """Whether the argument is a tower of exponentials, on which mpmath would run out of memory."""
    return bool(mpmath.mag(argument) > _LARGEST_EXPONENT)


class _Inner(Round):
    def __init__(self, outer: Round, variable: Symbol, number: Number) -> None:
        self._outer, self._variable = outer, variable
        self._meanings, self._varying = outer._meanings, outer._varying
        self._known = {variable: number}

    def _work_out(self, node: Basic) -> Number:
        return super()._work_out(node) if self.varies(node, self._variable) else self._outer(node)


class Precise:
    """`meanings` gives each symbol as a number, or as a formula in other such symbols."""

    def __init__(self, meanings: Mapping[Symbol, Expr], *formulas: Basic) -> None:
        self._meanings = meanings
        self._rounds: dict[int, Round] = {}
        self.varies = Round(meanings).varies
        self._input_bits = _input_bits(formulas, meanings)

    def value(self, formula: Basic, bits: int = 56, at: Mapping[Symbol, Number] | None = None) -> Number:
        """Correct to `bits`; nan where the formula is undefined, and complex where it is not real."""
        # Starting well beyond the inputs' own length keeps a tiny term from being absorbed in both rounds.
        at = at or {}
        smallest = max([self._input_bits, *(abs(mpmath.mag(number)) for number in at.values() if number)])
        precision = 64 * ((2 * bits + 3 * max(smallest, 8)) // 64 + 1)
        rounds = [self._round(formula, precision, at)]
        for doublings in range(1, _ROUNDS):
            coarse, fine = rounds[-1], self._round(formula, precision << doublings, at)
            if fine and mpmath.isfinite(fine) and abs(fine - coarse) <= mpmath.ldexp(abs(fine), -bits):
                return fine
            rounds.append(fine)
            if doublings > 1 and _vanishes(rounds[-3:], bits):
                return mpf(0)
        return rounds[-1] if mpmath.isinf(rounds[-1]) else mpmath.nan

    def _round(self, formula: Basic, precision: int, at: Mapping[Symbol, Number]) -> Number:
        work = self._rounds.setdefault(precision, Round(self._meanings))
        for variable, number in at.items():
            work = work.at(variable, number)
        with mp.workprec(precision):
            return work(formula)


def _vanishes(rounds: list[Number], bits: int) -> bool:
    """What is left of a true zero is rounding, which shrinks as the precision grows."""
    return not rounds[-1] or abs(rounds[-1]) < mpmath.ldexp(max(map(abs, rounds[:-1])), -2 * bits)


def _input_bits(formulas: tuple[Basic, ...], meanings: Mapping[Symbol, Expr]) -> int:
    """The length of the longest number that the formulas rest on."""
    longest, seen, pending = 0, set(), list(formulas)
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            pending.extend((meanings[node],) if node in meanings else node.args)
            if node.is_Rational:
                longest = max(longest, node.p.bit_length(), node.q.bit_length())
    return longest


def evalf(formula: Expr, bits: int) -> Expr | None:
    """For a class's `_eval_evalf`."""
    if formula.free_symbols:
        return None
    number = real_part(Precise({}, formula).value(formula, bits))
    return sympy.nan if mpmath.isnan(number) else Expr._from_mpmath(number, bits)
