"""Jacobi's elliptic functions of u and the parameter m = k², as in SymPy's elliptic_k(m)."""

from types import SimpleNamespace
from typing import Any, NamedTuple

import sympy
from sympy import Expr

from mechsym.notation.special.base import Special


class Ladder(NamedTuple):
    sn: Any
    cn: Any
    dn: Any
    angle: Any
    """An angle within a quarter turn of am u."""


def ladder(u: Any, m: Any, complement: Any, library: SimpleNamespace) -> Ladder:
    """Gauss's transformation, down to m = 0 and back. Nothing cancels, however near m is to 1."""
    if complement < 0:
        k = library.sqrt(m)
        inverse = ladder(k * u, 1 / m, -complement / m, library)
        return Ladder(inverse.sn / k, inverse.dn, inverse.cn, 0)
    if complement == 0:
        sech = 1 / library.cosh(u)
        return Ladder(library.tanh(u), sech, sech, 0)
    rungs, scale, co_modulus = [], 1, library.sqrt(complement)
    while abs(m) > library.eps / 4:
        k, one_less_k = m / (1 + co_modulus) ** 2, 2 * co_modulus / (1 + co_modulus)
        rungs.append((k, one_less_k))
        scale *= 1 + k
        m, co_modulus = k * k, 2 * library.sqrt(co_modulus) / (1 + co_modulus)
    angle = u / scale
    s, c, d = library.sin(angle), library.cos(angle), 1 + 0 * angle
    for k, one_less_k in reversed(rungs):
        lift = k * s * s
        shrink = 1 / (1 + lift)
        drop = library.where(lift > 0.5, one_less_k + k * c * c, 1 - lift) if k > 0.5 else 1 - lift
        s, c, d = (1 + k) * s * shrink, c * d * shrink, drop * shrink
    return Ladder(s, c, d, angle)


class Jacobi(Special):
    is_odd_in_u = False

    @classmethod
    def eval(cls, u: Expr, m: Expr) -> Expr | None:
        if u == 0 or m == 0 or m == 1:
            return cls.elementary(u, m == 1)
        if u.could_extract_minus_sign():
            return -cls(-u, m) if cls.is_odd_in_u else cls(-u, m)
        return None

    @classmethod
    def elementary(cls, u: Expr, hyperbolic: bool) -> Expr:
        """The function at m = 0, or else at m = 1."""
        raise NotImplementedError

    @classmethod
    def pick(cls, found: Ladder, m: Any, library: SimpleNamespace) -> tuple[Any, Any]:
        """The value and its slope in u."""
        raise NotImplementedError

    @classmethod
    def compute(cls, x: Any, parameter: Any, complement: Any, library: SimpleNamespace) -> tuple[Any, Any]:
        return cls.pick(ladder(x, parameter, complement, library), parameter, library)


class am(Jacobi):
    """The amplitude: the angle φ at which F(φ | m) = u."""

    written = "am"
    is_odd_in_u = True

    @classmethod
    def elementary(cls, u: Expr, hyperbolic: bool) -> Expr:
        return sympy.atan(sympy.sinh(u)) if hyperbolic else u

    @classmethod
    def pick(cls, found: Ladder, m: Any, library: SimpleNamespace) -> tuple[Any, Any]:
        principal, turn = library.atan2(found.sn, found.cn), 2 * library.pi
        return principal + turn * library.rint((found.angle - principal) / turn), found.dn

    def fdiff(self, argindex: int = 1) -> Expr:
        u, m = self.args
        if argindex == 1:
            return dn(u, m)
        lag = (1 - m) * u - sympy.elliptic_e(self, m)
        return (lag * dn(u, m) + m * sn(u, m) * cn(u, m)) / (2 * m * (1 - m))


def _amplitude_slope(arguments: tuple[Expr, ...], argindex: int) -> Expr:
    return am(*arguments, evaluate=False).fdiff(argindex)


class sn(Jacobi):
    written = "sn"
    is_odd_in_u = True

    @classmethod
    def elementary(cls, u: Expr, hyperbolic: bool) -> Expr:
        return sympy.tanh(u) if hyperbolic else sympy.sin(u)

    @classmethod
    def pick(cls, found: Ladder, m: Any, library: SimpleNamespace) -> tuple[Any, Any]:
        return found.sn, found.cn * found.dn

    def fdiff(self, argindex: int = 1) -> Expr:
        return cn(*self.args) * _amplitude_slope(self.args, argindex)


class cn(Jacobi):
    written = "cn"

    @classmethod
    def elementary(cls, u: Expr, hyperbolic: bool) -> Expr:
        return 1 / sympy.cosh(u) if hyperbolic else sympy.cos(u)

    @classmethod
    def pick(cls, found: Ladder, m: Any, library: SimpleNamespace) -> tuple[Any, Any]:
        return found.cn, -found.sn * found.dn

    def fdiff(self, argindex: int = 1) -> Expr:
        return -sn(*self.args) * _amplitude_slope(self.args, argindex)


class dn(Jacobi):
    written = "dn"

    @classmethod
    def elementary(cls, u: Expr, hyperbolic: bool) -> Expr:
        return 1 / sympy.cosh(u) if hyperbolic else sympy.S.One

    @classmethod
    def pick(cls, found: Ladder, m: Any, library: SimpleNamespace) -> tuple[Any, Any]:
        return found.dn, -m * found.sn * found.cn

    def fdiff(self, argindex: int = 1) -> Expr:
        u, m = self.args
        if argindex == 1:
            return -m * sn(u, m) * cn(u, m)
        return -sn(u, m) * (sn(u, m) / 2 + m * sn(u, m).fdiff(2)) / self
