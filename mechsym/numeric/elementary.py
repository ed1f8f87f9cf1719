"""sin, cos, exp and log as plain arithmetic, good to a few units in the last place.

LLVM would call the C library once for each lane. These run on whole vectors.
"""

import math
from collections.abc import Callable, Sequence

from mechsym.numeric.graph import Number, apply, largest, smallest, where

_ROUNDER = 1.5 * 2.0**52
"""Adding this rounds to a whole number, and leaves that number in the lowest bits."""
_PI = (math.pi, 1.2246467991473532e-16)
_LOG_2 = (math.log(2), 2.3190468138462996e-17)

# Chebyshev fits in r²: (sin r - r)/r³ for |r| ≤ π/2, and (2 atanh r - 2 r)/r³ for |r| ≤ 3 - √8.
_SINE = (
    -0.16666666666666666,
    0.008333333333333316,
    -0.00019841269841254966,
    2.7557319219160833e-06,
    -2.505210761669045e-08,
    1.6058977292642743e-10,
    -7.643969663988074e-13,
    2.7314368769379893e-15,
)
_LOGARITHM = (
    0.666666666666667,
    0.39999999999899444,
    0.2857142862600327,
    0.22222211130259878,
    0.18182889455674947,
    0.15331710618210773,
    0.14616585424888623,
)
_EXPONENTIAL = tuple(1 / math.factorial(k) for k in range(2, 14))


def _polynomial(coefficients: Sequence[Number], x: Number) -> Number:
    """By Estrin's scheme, whose chain of dependent operations is short."""
    if len(coefficients) == 1:
        return coefficients[0]
    pairs = [coefficients[i : i + 2] for i in range(0, len(coefficients), 2)]
    return _polynomial([pair[0] + pair[1] * x if pair[1:] else pair[0] for pair in pairs], x * x)


def _remainder(x: Number, count: Number, period: tuple[float, float]) -> Number:
    return apply("fma", count, -period[1], apply("fma", count, -period[0], x))


def _sine_near_zero(r: Number) -> Number:
    square = r * r
    return r + r * square * _polynomial(_SINE, square)


def _sin(x: Number) -> Number:
    turns = x * (1 / math.pi) + _ROUNDER
    return _sine_near_zero(apply("flip_if_odd", _remainder(x, turns - _ROUNDER, _PI), turns))


def _cos(x: Number) -> Number:
    turns = (x * (1 / math.pi) + 0.5) + _ROUNDER
    return _sine_near_zero(apply("flip_if_odd", _remainder(x, (turns - _ROUNDER) - 0.5, _PI), turns))


def _exp(x: Number) -> Number:
    x = smallest(710.0, largest(-746.0, x))
    doublings = (x * (1 / math.log(2)) + _ROUNDER) - _ROUNDER
    r = _remainder(x, doublings, _LOG_2)
    # In two halves, so that overflow and underflow come out as they should.
    half = doublings * 0.5 + _ROUNDER
    rest = (doublings - (half - _ROUNDER)) + _ROUNDER
    return (1 + (r + r * r * _polynomial(_EXPONENTIAL, r))) * apply("two_to", half) * apply("two_to", rest)


def _log(x: Number) -> Number:
    tiny = x < 1.0
    scaled = x * where(tiny, 2.0**64, 2.0**-64)
    exponent = apply("exponent", scaled * math.sqrt(2)) - (2.0**52 + 1023)
    mantissa = scaled * apply("two_to", _ROUNDER - exponent)
    r = (mantissa - 1) / (mantissa + 1)
    near_one = 2 * r + r * (r * r) * _polynomial(_LOGARITHM, r * r)
    finite = (exponent + where(tiny, -64.0, 64.0)) * math.log(2) + near_one
    return where(x > 0, where(x < math.inf, finite, x), where(apply("eq", x, 0.0), -math.inf, math.nan))


KERNELS: dict[str, Callable[[Number], Number]] = {"sin": _sin, "cos": _cos, "exp": _exp, "log": _log}
