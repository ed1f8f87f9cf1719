"""The roots of a polynomial whose coefficients are formulas: normal frequencies, and turning points."""

from functools import lru_cache
from typing import Any

import mpmath
import numpy as np
import sympy
from sympy import Expr, Symbol

from mechsym.notation.special.precise import Number, Round

_VARIABLE = Symbol("z", real=True)


class PolynomialRoot(sympy.Function):
    """PolynomialRoot(j, a, b, …) is root j of a zⁿ + b zⁿ⁻¹ + …, counted from 1 in the order of `roots`."""

    def work_out(self, work: Round) -> Number:
        index, *coefficients = self.args
        return roots(tuple(map(work, coefficients)), mpmath.mp.prec)[index - 1]

    def _eval_evalf(self, prec: int) -> Expr | None:
        if self.free_symbols:
            return None
        with mpmath.workprec(2 * prec):
            return Expr._from_mpmath(self.work_out(Round({})), prec)

    def _eval_derivative(self, parameter: Symbol) -> Expr:
        z = sympy.Dummy()
        polynomial = self._polynomial(z)
        return (-polynomial.diff(parameter) / polynomial.diff(z)).xreplace({z: self})

    def _polynomial(self, z: Symbol) -> Expr:
        return sympy.Add(*(coefficient * z**power for power, coefficient in enumerate(self.args[:0:-1])))

    def _sympystr(self, printer: Any) -> str:
        return f"root_{self.args[0]}({printer._print(self._polynomial(_VARIABLE))})"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        power = f"^{{{exp}}}" if exp else ""
        polynomial = printer._print(self._polynomial(_VARIABLE))
        return rf"\operatorname{{root}}_{{{self.args[0]}}}{power}\left({polynomial}\right)"


@lru_cache(maxsize=64)
def roots(coefficients: tuple[Number, ...], bits: int) -> tuple[Number, ...]:
    """The real roots from the largest down, those above the real axis from the lowest up, then the rest."""
    degree = len(coefficients) - 1
    with mpmath.workprec(bits):
        scale = mpmath.root(abs(coefficients[-1] / coefficients[0]), degree) or 1
        scaled = [c / coefficients[0] / scale**power for power, c in enumerate(coefficients)]
        # Nudged off the real axis, so that a guess of two real roots can still become a complex pair.
        guesses = [mpmath.mpc(z) + 1e-9j * (j + 1) for j, z in enumerate(np.roots(np.array(scaled, float)))]
        try:
            found = mpmath.polyroots(scaled, maxsteps=4 * bits, extraprec=2 * bits, roots_init=guesses)
        except mpmath.mp.NoConvergence:
            return (mpmath.nan,) * degree
        # Rounding splits a double root by the square root of the precision, maybe off the real axis.
        blur = mpmath.ldexp(1, -2 * bits // 5)
        real = sorted((z.real for z in found if abs(z.imag) <= blur * abs(z)), reverse=True)
        upper = sorted((z for z in found if z.imag > blur * abs(z)), key=lambda z: (float(z.imag), z.real))
        return tuple(scale * z for z in (*real, *upper, *map(mpmath.conj, upper)))
