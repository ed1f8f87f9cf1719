"""Arithmetic and functions on (value, bound on its error) pairs of NumPy arrays."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import mpmath
import numpy as np
import sympy
lazy from scipy import special

from mechsym.notation.special.precise import Number, real_part

type Bounded = tuple[Any, Any]

EPSILON = float(np.finfo(float).eps)
UNDERFLOW = float(np.finfo(float).tiny)


def add(left: Bounded, right: Bounded) -> Bounded:
    total = left[0] + right[0]
    return total, left[1] + right[1] + EPSILON / 2 * abs(total)


def multiply(left: Bounded, right: Bounded) -> Bounded:
    (a, a_error), (b, b_error) = left, right
    size = abs(a)
    return a * b, (size + a_error) * b_error + (a_error + EPSILON / 2 * size) * abs(b)


def power(exponent: float, base: Bounded) -> Bounded:
    x, error = base
    if exponent in (2, 3, 4):
        return reduce(multiply, [base] * int(exponent))
    result = x**exponent
    return result, abs(result) * (abs(exponent) * error / abs(x) + 2 * EPSILON) + UNDERFLOW


def exponential(argument: Bounded) -> Bounded:
    x, error = argument
    result = np.exp(x)
    return result, result * (error * (1 + error) + EPSILON) + UNDERFLOW


def with_slope(argument: Bounded, result: Any, slope: Any) -> Bounded:
    """The bound for one of our special functions, which round as if their argument were a little off."""
    error = argument[1] + 2 * EPSILON * abs(argument[0])
    return result, (abs(slope) + error) * error + 4 * EPSILON * abs(result)


def _gentle(function: Callable[..., Any], argument: Bounded) -> Bounded:
    """For a function whose slope is never above 1."""
    result = function(argument[0])
    return result, argument[1] + EPSILON * abs(result)


def _probed(function: Callable[..., Any], *arguments: Bounded, sides: tuple[int, ...] = (1,)) -> Bounded:
    """Move each argument by its error, and see how far the result moves."""
    values = [value for value, _ in arguments]
    result = function(*values)
    bound = 2 * EPSILON * abs(result)
    for index, (value, error) in enumerate(arguments):
        for side in sides if np.any(error) else ():
            moved = function(*values[:index], value + 2 * side * error, *values[index + 1 :])
            bound = bound + abs(moved - result) / 2
    return result, bound


def _from_scipy(function: Callable[..., Any], *arguments: Bounded) -> Bounded:
    """SciPy's special functions are some tens of roundings off."""
    widened = [(value, error + 4 * EPSILON * abs(value) * np.ndim(value)) for value, error in arguments]
    result, bound = _probed(function, *widened)
    return result, bound + 64 * EPSILON * abs(result) + UNDERFLOW


def _log_cosh(x: Any) -> Any:
    size = abs(x)
    return np.where(size < 20, np.log1p(2 * np.sinh(x / 2) ** 2), size - math.log(2))


log_cosh = partial(_probed, _log_cosh)
LESS_ONE = {
    sympy.exp: partial(_probed, np.expm1),
    sympy.cos: partial(_probed, lambda x: -2 * np.sin(x / 2) ** 2),
    sympy.cosh: partial(_probed, lambda x: 2 * np.sinh(x / 2) ** 2),
}

_SMOOTH = "tan asin acos atan sinh cosh tanh asinh acosh atanh log"
_JUMPING: dict[Any, Callable[..., Any]] = {
    sympy.sign: np.sign,
    sympy.floor: np.floor,
    sympy.ceiling: np.ceil,
    sympy.Heaviside: np.heaviside,
    sympy.Mod: np.mod,
    sympy.atan2: np.atan2,
    sympy.Min: lambda *values: reduce(np.minimum, values),
    sympy.Max: lambda *values: reduce(np.maximum, values),
}
_ELEMENTARY: dict[Any, Callable[..., Bounded]] = {
    **{getattr(sympy, name): partial(_probed, getattr(np, name)) for name in _SMOOTH.split()},
    **{head: partial(_probed, function, sides=(-1, 1)) for head, function in _JUMPING.items()},
    sympy.sin: partial(_gentle, np.sin),
    sympy.cos: partial(_gentle, np.cos),
    sympy.Abs: partial(_gentle, np.abs),
    sympy.exp: exponential,
    sympy.Pow: partial(_probed, np.power),
    sympy.cot: partial(_probed, lambda x: 1 / np.tan(x)),
    sympy.coth: partial(_probed, lambda x: 1 / np.tanh(x)),
    sympy.sech: partial(_probed, lambda x: 1 / np.cosh(x)),
}


def kernel_for(head: Any) -> Callable[..., Bounded] | None:
    if head in _ELEMENTARY:
        return _ELEMENTARY[head]
    function = _scipy_functions().get(head)
    return partial(_from_scipy, function) if function else None


def _scipy_functions() -> dict[Any, Callable[..., Any]]:
    def lambert(x: Any, branch: float = 0) -> Any:
        found = special.lambertw(x, int(branch))
        # Near the branch point SciPy's value is wrong from the fifth digit.
        return np.where((found.imag == 0) & (x > 1e-3 - 1 / math.e), found.real, math.nan)

    def third_kind(n: Any, *others: Any) -> Any:
        """Π(n; φ | m), or the complete integral, in Carlson's form."""
        angle, m = others if len(others) == 2 else (math.pi / 2, *others)

        def principal(s: Any, c: Any) -> Any:
            corner = (c * c, 1 - m * s * s, 1.0)
            return s * special.elliprf(*corner) + n * s**3 * special.elliprj(*corner, 1 - n * s * s) / 3

        half_turns = np.rint(angle / math.pi)
        rest = angle - math.pi * half_turns
        return 2 * half_turns * principal(1.0, 0.0) + principal(np.sin(rest), np.cos(rest))

    return {
        sympy.elliptic_pi: third_kind,
        sympy.LambertW: lambert,
        sympy.airyai: lambda x: special.airy(x)[0],
        sympy.airyaiprime: lambda x: special.airy(x)[1],
        sympy.airybi: lambda x: special.airy(x)[2],
        sympy.airybiprime: lambda x: special.airy(x)[3],
        sympy.besselj: special.jv,
        sympy.bessely: special.yv,
        sympy.besseli: special.iv,
        sympy.besselk: special.kv,
        sympy.erf: special.erf,
        sympy.erfc: special.erfc,
        sympy.erfi: special.erfi,
        sympy.Ei: special.expi,
        sympy.Si: lambda x: special.sici(x)[0],
        sympy.fresnels: lambda x: special.fresnel(x)[0],
        sympy.fresnelc: lambda x: special.fresnel(x)[1],
        sympy.elliptic_f: special.ellipkinc,
        sympy.elliptic_e: lambda *given: (special.ellipe if len(given) == 1 else special.ellipeinc)(*given),
    }


def double_double(number: Number) -> tuple[float, float]:
    """Two doubles whose sum is the number to 32 digits."""
    real = real_part(number)
    return float(real), float(mpmath.fsub(real, float(real), prec=120))


def _halves(x: Any) -> tuple[Any, Any]:
    """Dekker's split into two numbers of 26 bits, whose products are exact."""
    spread = x * (2**27 + 1)
    high = spread - (spread - x)
    return high, x - high


def wrapped_phase(
    times: Any, frequency: tuple[float, float], offset: tuple[float, float], period: float
) -> Bounded:
    """period × (frequency × t + offset), with the whole turns taken off before anything is rounded."""
    turns = frequency[0] * times
    (f_high, f_low), (t_high, t_low) = _halves(frequency[0]), _halves(times)
    lost = ((f_high * t_high - turns) + f_high * t_low + f_low * t_high) + f_low * t_low
    part = (turns - np.rint(turns)) + (offset[0] - np.rint(offset[0]))
    wrapped = (part - np.rint(part)) + (lost + frequency[1] * times + offset[1])
    bound = abs(part) + 2 * abs(wrapped) + 2 * EPSILON * (abs(turns) + abs(offset[0]))
    return period * wrapped, period * EPSILON * bound
