"""The root of Kepler's equation for each kind of orbit, given the mean anomaly M and the eccentricity e."""

import math
from types import SimpleNamespace
from typing import Any

import mpmath
import numpy as np
import sympy
from sympy import Eq, Expr, Symbol

from mechsym.notation.special.base import FLOATS, Special
from mechsym.notation.symbols import equation

_MOST_ITERATIONS = 40
_EXCESS_SERIES = [1 / math.factorial(power) for power in range(15, 2, -2)]


def _excess(x: Any, bend: int, library: SimpleNamespace) -> Any:
    """sinh x - x for a bend of 1, and x - sin x for -1, without cancellation."""
    wave = library.sinh if bend > 0 else library.sin
    if library is not FLOATS:
        with mpmath.extraprec(max(0, -2 * mpmath.mag(x)) if x else 0):
            return bend * (wave(x) - x)
    return np.where(x < 0.5, x * x * x * np.polyval(_EXCESS_SERIES, bend * x * x), bend * (wave(x) - x))


def _descend(x: Any, mean: Any, linear: Any, e: Any, bend: int, library: SimpleNamespace) -> tuple[Any, Any]:
    """Solve linear x + e excess(x) = mean ≥ 0 from above. The left side is convex, so Newton cannot fail."""
    wave = library.sinh if bend > 0 else library.sin
    for _ in range(_MOST_ITERATIONS):
        slope = linear + 2 * e * wave(x / 2) ** 2
        change = (linear * x + e * _excess(x, bend, library) - mean) / library.where(slope > 0, slope, 1)
        x = x - change
        if not library.any(abs(change) > library.sqrt(library.eps) / 32 * x):
            break
    return x, 1 / slope if library is FLOATS or slope else mpmath.inf


class Anomaly(Special):
    is_real = True
    letters = ("H", "psi")
    """What a book would call it."""

    def mean_anomaly(self, root: Expr) -> Expr:
        raise NotImplementedError

    def defining(self, name: Symbol) -> Eq:
        """Kepler's equation, with the root called `name`."""
        return equation(self.mean_anomaly(name), self.args[0])

    @classmethod
    def eval(cls, mean: Expr, e: Expr) -> Expr | None:
        return mean if mean == 0 else None


class eccentric_anomaly(Anomaly):
    """The E for which E - e sin E = M, with 0 ≤ e ≤ 1."""

    written = "E_K"
    letters = ("E", "psi")

    def mean_anomaly(self, root: Expr) -> Expr:
        return root - self.args[1] * sympy.sin(root)

    @classmethod
    def eval(cls, mean: Expr, e: Expr) -> Expr | None:
        return mean if e == 0 or (mean / sympy.pi).is_Integer else None

    @classmethod
    def compute(cls, x: Any, parameter: Any, complement: Any, library: SimpleNamespace) -> tuple[Any, Any]:
        if parameter < 0 or complement < 0:
            return x * math.nan, x * math.nan
        whole_turns = 2 * library.pi * library.rint(x / (2 * library.pi))
        mean = abs(x - whole_turns)
        above = library.minimum(mean + parameter, +library.pi)
        if parameter:
            above = library.minimum(above, library.cbrt(10 * mean / parameter))
        if complement:
            above = library.minimum(above, mean / complement)
        root, slope = _descend(above, mean, complement, parameter, -1, library)
        return whole_turns + library.where(x < whole_turns, -root, root), slope

    def fdiff(self, argindex: int = 1) -> Expr:
        return (1 if argindex == 1 else sympy.sin(self)) / (1 - self.args[1] * sympy.cos(self))


class hyperbolic_anomaly(Anomaly):
    """The H for which e sinh H - H = M, with e ≥ 1."""

    written = "H_K"

    def mean_anomaly(self, root: Expr) -> Expr:
        return self.args[1] * sympy.sinh(root) - root

    @classmethod
    def compute(cls, x: Any, parameter: Any, complement: Any, library: SimpleNamespace) -> tuple[Any, Any]:
        if complement > 0:
            return x * math.nan, x * math.nan
        mean = abs(x)
        above = library.asinh((mean + library.cbrt(6 * mean / parameter)) / parameter)
        if complement:
            above = library.minimum(above, -mean / complement)
        root, slope = _descend(above, mean, -complement, parameter, 1, library)
        return library.where(x < 0, -root, root), slope

    def fdiff(self, argindex: int = 1) -> Expr:
        return (1 if argindex == 1 else -sympy.sinh(self)) / (self.args[1] * sympy.cosh(self) - 1)


class repulsive_anomaly(Anomaly):
    """The H for which e sinh H + H = M, with e > 0: Kepler's equation under a repulsive force."""

    written = "H_R"

    def mean_anomaly(self, root: Expr) -> Expr:
        return self.args[1] * sympy.sinh(root) + root

    @classmethod
    def compute(cls, x: Any, parameter: Any, complement: Any, library: SimpleNamespace) -> tuple[Any, Any]:
        if parameter <= 0:
            return x * math.nan, x * math.nan
        root, slope = _descend(
            library.asinh(abs(x) / parameter), abs(x), 1 + parameter, parameter, 1, library
        )
        return library.where(x < 0, -root, root), slope

    def fdiff(self, argindex: int = 1) -> Expr:
        return (1 if argindex == 1 else -sympy.sinh(self)) / (self.args[1] * sympy.cosh(self) + 1)
