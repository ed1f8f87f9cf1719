"""Solves a balance of forces by factoring and substitution, within a fixed amount of work."""

from collections.abc import Callable, Iterator, Sequence

import sympy
from sympy import Expr, S, Symbol

from mechsym.derive.algebra import powers_in, size, tidy

type Solution = dict[Symbol, Expr]

_MOST_BRANCHES = 1500
_LONGEST = 400
_LONGEST_FACTORED = 80
_HIGHEST_DEGREE = 24


class Roots:
    """`solutions` may hold some that are not real or not true, so check each. An unknown left out is free.

    Angles are given once for each turn. `complete` is false if some branch could not be followed.
    """

    def __init__(
        self, equations: Sequence[Expr], unknowns: Sequence[Symbol], is_zero: Callable[[Expr], bool]
    ) -> None:
        self._unknowns, self._is_zero = tuple(unknowns), is_zero
        self._branches = 0
        self.complete = True
        self.solutions = list(self._solve(list(equations)))

    def _held(self, expr: Expr) -> list[Symbol]:
        present = expr.free_symbols
        return [name for name in self._unknowns if name in present]

    def _solve(self, equations: list[Expr]) -> Iterator[Solution]:
        self._branches += 1
        if any(e.has(S.NaN, S.ComplexInfinity) or not (self._held(e) or self._is_zero(e)) for e in equations):
            return
        equations = sorted(filter(self._held, equations), key=lambda e: (len(self._held(e)), size(e)))
        if not equations:
            yield {}
        elif self._branches > _MOST_BRANCHES or size(equations[0]) > _LONGEST:
            self.complete = False
        else:
            yield from self._next_move(equations)

    def _next_move(self, equations: list[Expr]) -> Iterator[Solution]:
        """The safest move that any equation allows."""
        options = [(e, equations[:i] + equations[i + 1 :]) for i, e in enumerate(equations)]
        for equation, others in options:
            for name, slope, offset in self._linear(equation):
                if not self._held(slope) and not self._is_zero(slope):
                    return self._substituted(name, [tidy(-offset / slope, self._unknowns)], others)
        for equation, others in options:
            factors = self._factors(equation)
            if len(factors) != 1 or (len(self._held(equation)) > 1 and size(factors[0]) < size(equation)):
                return (s for f in factors for s in self._solve([f, *_using(f, others, self._unknowns)]))
            if (
                len(held := self._held(factors[0])) == 1
                and (values := _zeros(factors[0], held[0])) is not None
            ):
                return self._substituted(held[0], values, others)
        for equation, others in options:
            for name, slope, offset in self._linear(equation):
                if not self._is_zero(slope):
                    regular = self._substituted(name, [-offset / slope], others)
                    return iter([*regular, *self._solve([slope, offset, *others])])
        self.complete = False
        return iter(())

    def _linear(self, equation: Expr) -> Iterator[tuple[Symbol, Expr, Expr]]:
        for name in reversed(self._held(equation)):
            if equation.is_polynomial(name) and not (slope := equation.diff(name)).has(name):
                yield name, slope, equation.xreplace({name: S.Zero})

    def _substituted(self, name: Symbol, values: Sequence[Expr], others: list[Expr]) -> Iterator[Solution]:
        for value in values:
            rest = [tidy(e.xreplace({name: value}), self._unknowns) if e.has(name) else e for e in others]
            for solution in self._solve(rest):
                yield {name: value.xreplace(solution), **solution}

    def _factors(self, equation: Expr) -> list[Expr]:
        """The factors that can be zero."""
        opened = equation.replace(sympy.tan, lambda angle: sympy.sin(angle) / sympy.cos(angle))
        is_small = size(opened) <= _LONGEST_FACTORED and _has_low_powers(opened)
        if is_small and len({w.args[0] for w in opened.atoms(sympy.sin, sympy.cos) if self._held(w)}) > 1:
            opened = sympy.expand_trig(opened)
        powers = powers_in(sympy.factor(opened) if is_small else opened)
        bases = [base for base, power in powers if self._held(base) and not power.is_negative]
        return [b.args[0] if isinstance(b, sympy.Abs | sympy.sign) else b for b in bases if not b.is_positive]


def _has_low_powers(expr: Expr) -> bool:
    multiples = (wave.args[0].as_coeff_Mul()[0] for wave in expr.atoms(sympy.sin, sympy.cos))
    exponents = (power.exp for power in expr.atoms(sympy.Pow) if power.exp.is_Rational)
    return all(max(abs(number.p), number.q) <= _HIGHEST_DEGREE for number in (*multiples, *exponents))


def _using(factor: Expr, others: list[Expr], unknowns: Sequence[Symbol]) -> list[Expr]:
    """Where a factor fixes a distance, as √(x² + y²) - l does, the other equations may use it."""
    constant, varying = factor.as_independent(*unknowns, as_Add=True)
    scale, root = varying.as_independent(*unknowns, as_Add=False)
    if root.is_Pow and root.exp == S.Half:
        return [tidy(other.xreplace({root.base: (constant / scale) ** 2})) for other in others]
    return others


def _zeros(expr: Expr, name: Symbol) -> list[Expr] | None:
    """None if they cannot all be written down."""
    if kink := next((part for part in expr.atoms(sympy.Abs) if part.has(name)), None):
        sides = [sympy.numer(sympy.cancel(expr.xreplace({kink: sign * kink.args[0]}))) for sign in (1, -1)]
        found = [_zeros(side, name) if side.has(name) else [] for side in sides]
        return None if None in found else [value for values in found for value in values or ()]
    polynomial = expr.as_poly() if _has_low_powers(expr) else None
    kernels = [kernel for kernel in polynomial.gens if kernel.has(name)] if polynomial else []
    if len(kernels) == 2 and {type(k) for k in kernels} == {sympy.sin, sympy.cos}:
        return _zeros_of_wave(expr, name, kernels[0].args[0])
    if len(kernels) != 1:
        return None
    level = sympy.Dummy()
    in_kernel = sympy.Poly(sympy.Poly(expr, kernels[0]).all_coeffs(), level)
    levels = sympy.roots(in_kernel, cubics=False, quartics=False)
    if sum(levels.values()) < in_kernel.degree():
        return None
    found = [_inverted(kernels[0], value, name) for value in levels if not value.has(sympy.I)]
    return None if None in found else [value for values in found for value in values or ()]


def _zeros_of_wave(expr: Expr, name: Symbol, angle: Expr) -> list[Expr] | None:
    sine, cosine = sympy.sin(angle), sympy.cos(angle)
    for square, other in ((sine, cosine), (cosine, sine)):
        if not (reduced := expr.expand().subs(square**2, 1 - other**2)).has(square):
            return _zeros(reduced, name)
    a, b = expr.expand().coeff(sine), expr.expand().coeff(cosine)
    if (a + b).has(name) or (expr - a * sine - b * cosine).expand() != 0:
        return None
    return _inverted(sympy.tan(angle), tidy(-b / a), name)


def _inverted(kernel: Expr, value: Expr, name: Symbol) -> list[Expr] | None:
    if kernel == name:
        return [value]
    if kernel.is_Pow and not kernel.exp.has(name):
        arguments = [value ** (1 / kernel.exp)]
    elif type(kernel) in _INVERSES:
        arguments = list(dict.fromkeys(_INVERSES[type(kernel)](value)))
    else:
        return None
    found = [_zeros(sympy.numer(sympy.together(kernel.args[0] - argument)), name) for argument in arguments]
    return None if None in found else [root for roots in found for root in roots or ()]


_INVERSES: dict[type, Callable[[Expr], list[Expr]]] = {
    sympy.sin: lambda value: [sympy.asin(value), sympy.pi - sympy.asin(value)],
    sympy.cos: lambda value: [sympy.acos(value), -sympy.acos(value)],
    sympy.tan: lambda value: [sympy.atan(value), sympy.pi + sympy.atan(value)],
    sympy.exp: lambda value: [sympy.log(value)] if value != 0 else [],
    sympy.log: lambda value: [sympy.exp(value)],
    sympy.sinh: lambda value: [sympy.asinh(value)],
    sympy.tanh: lambda value: [sympy.atanh(value)],
}
