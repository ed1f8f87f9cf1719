"""sin, cos, exp and log as plain arithmetic, good to a few units in the last place.

LLVM would call the C library once for each lane. These run on whole vectors.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce

from mechsym.numeric.graph import Number, Value, apply, largest, smallest, where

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
# Lambert's continued fraction for tan(r/2), to nine levels, as two polynomials in r².
_HALF_TANGENT = (
    (1 / 2, -7 / 408, 1 / 8160, -1 / 4455360, 1 / 17643225600),
    (1.0, -2 / 17, 7 / 4080, -1 / 159120, 1 / 196035840),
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


def _half_tangent(x: Number) -> tuple[Number, Number, Number]:
    """P, Q and ±1/(P² + Q²), where P/Q is tan(r/2) for x reduced to |r| ≤ π/2."""
    turns = x * (1 / math.pi) + _ROUNDER
    r = _remainder(x, turns - _ROUNDER, _PI)
    p, q = (reduce(lambda total, c: total * (r * r) + c, reversed(part)) for part in _HALF_TANGENT)
    p = p * r
    return p, q, apply("flip_if_odd", 1 / (q * q + p * p), turns)


def _paired_sin(x: Number) -> Number:
    p, q, scale = _half_tangent(x)
    return (p + p) * q * scale


def _paired_cos(x: Number) -> Number:
    p, q, scale = _half_tangent(x)
    return (q - p) * (q + p) * scale


def inverse_root(x: Number, estimated: bool) -> Number:
    """1/√x, as gravity needs. Refining the processor's 14-bit estimate is quicker than its root and division."""
    if not estimated:
        return 1 / apply("sqrt", x)
    y = apply("rsqrt14", x)
    miss = apply("fma", -x * y, y, 1.0)
    return y + y * miss * (0.5 + miss * (0.375 + miss * 0.3125))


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
_PAIRED = {"sin": ("cos", _paired_sin), "cos": ("sin", _paired_cos)}


def expanded(node: Value) -> Number:
    """The arithmetic for one of the `KERNELS`. The sine and cosine of one angle share most of theirs."""
    partner, paired = _PAIRED.get(node.op, (None, _sin))
    return (paired if (partner, *node.args) in node.graph.nodes else KERNELS[node.op])(*node.args)


def rough_power(x: Number, exponent: float) -> Number:
    """|x| to a power between 0 and 1, within a few percent. NaN counts as huge."""
    scaled = apply("scale_bits", abs(x), _ROUNDER + round(exponent * 2**32))
    return scaled * 2.0 ** (1023 * (1 - exponent))
