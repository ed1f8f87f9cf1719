"""Sums of tⁿ e^(at) cos(bt + φ) and the like: the forces that linear equations answer in kind."""

from collections.abc import Iterable, Iterator, Sequence
from math import comb, factorial, perm
from typing import NamedTuple

import sympy
from sympy import Add, Expr, S

from mechsym.notation.symbols import TIME
from mechsym.solve.tidy import coefficients, shorten
from mechsym.solve.working import Working

_HIGHEST_POWER = 40
_MOST_WAVES = 400


class Wave(NamedTuple):
    power: int = 0
    rate: Expr = S.Zero
    frequency: Expr = S.Zero
    phase: Expr = S.Zero
    is_sine: bool = False

    @property
    def angle(self) -> Expr:
        return self.frequency * TIME + self.phase

    @property
    def expr(self) -> Expr:
        turning = sympy.sin if self.is_sine else sympy.cos
        return TIME**self.power * sympy.exp(self.rate * TIME) * turning(self.angle)


type Waves = dict[Wave, Expr]
type Complex = tuple[Expr, Expr]


def waves(expr: Expr) -> Waves | None:
    """Each wave with its amplitude, or None if the formula is not a sum of waves."""
    if not expr.has(TIME):
        return _gathered([(Wave(), expr)])
    if expr == TIME:
        return {Wave(1): S.One}
    if expr.is_Add:
        parts = [waves(term) for term in expr.args]
        return None if None in parts else _gathered(pair for part in parts if part for pair in part.items())
    if expr.is_Mul:
        return _product(expr.args)
    if expr.is_Pow and expr.exp.is_Integer:
        return _product([expr.base] * int(expr.exp)) if 0 < expr.exp <= _HIGHEST_POWER else None
    if expr.is_Pow and not expr.base.has(TIME):
        return waves(sympy.exp(expr.exp * sympy.log(expr.base), evaluate=False))
    if isinstance(expr, sympy.sinh | sympy.cosh):
        return waves(expr.rewrite(sympy.exp))
    if not isinstance(expr, sympy.exp | sympy.sin | sympy.cos):
        return None
    line = coefficients(expr.args[0], TIME, 1)
    if line is None:
        return None
    if isinstance(expr, sympy.exp):
        return {Wave(rate=line[1]): sympy.exp(line[0])}
    return _gathered([(Wave(frequency=line[1], phase=line[0], is_sine=isinstance(expr, sympy.sin)), S.One)])


def _product(factors: Sequence[Expr]) -> Waves | None:
    total = {Wave(): S.One}
    for factor in factors:
        part = waves(factor)
        if part is None or len(part) * len(total) > _MOST_WAVES:
            return None
        total = _gathered(
            (wave, first_size * second_size * share)
            for first, first_size in total.items()
            for second, second_size in part.items()
            for wave, share in _times(first, second)
        )
    return total


def _times(a: Wave, b: Wave) -> Iterator[tuple[Wave, Expr]]:
    """The product-to-sum formulas."""
    power, rate, is_sine = a.power + b.power, a.rate + b.rate, a.is_sine != b.is_sine
    total = Wave(power, rate, a.frequency + b.frequency, a.phase + b.phase, is_sine)
    if a.frequency == 0 or b.frequency == 0:
        yield total, S.One
        return
    difference = Wave(power, rate, a.frequency - b.frequency, a.phase - b.phase, is_sine)
    yield total, -S.Half if a.is_sine and b.is_sine else S.Half
    yield difference, -S.Half if b.is_sine and not a.is_sine else S.Half


def _gathered(pairs: Iterable[tuple[Wave, Expr]]) -> Waves:
    total: Waves = {}
    for wave, size in pairs:
        if wave.frequency == 0:
            wave, size = Wave(wave.power, wave.rate), size * Wave(phase=wave.phase, is_sine=wave.is_sine).expr
        elif wave.frequency.could_extract_minus_sign():
            wave = wave._replace(frequency=-wave.frequency, phase=-wave.phase)
            size = -size if wave.is_sine else size
        total[wave] = total.get(wave, S.Zero) + size
    return {wave: size for wave, size in total.items() if size != 0}


def gain(operator: Sequence[Expr], wave: Wave, order: int = 0) -> Complex:
    """The Taylor coefficient of the characteristic polynomial Σ operator[j] sʲ at s = a + ib."""
    total: Complex = (S.Zero, S.Zero)
    for power in range(len(operator) - 1, order - 1, -1):
        real, imaginary = _multiply(total, (wave.rate, wave.frequency))
        total = (real + comb(power, order) * operator[power], imaginary)
    return total


def resonance(work: Working, operator: Sequence[Expr], wave: Wave) -> int:
    """How many times the wave's exponent is a root of the characteristic polynomial."""
    order = 0
    while all(map(work.is_zero, reversed(gain(operator, wave, order)))):
        order += 1
    return order


def response(work: Working, operator: Sequence[Expr], wave: Wave) -> Waves:
    """A particular solution of Σ operator[j] x⁽ʲ⁾ = wave, by undetermined coefficients."""
    extra = resonance(work, operator, wave)
    real, imaginary = map(shorten, gain(operator, wave, extra))
    if real == 0 or imaginary == 0:
        inverse = (1 / real, S.Zero) if imaginary == 0 else (S.Zero, -1 / imaginary)
    else:
        inverse = (real / (real**2 + imaginary**2), -imaginary / (real**2 + imaginary**2))
    found = {wave.power: inverse}
    for power in range(wave.power - 1, -1, -1):
        higher = [
            [
                perm(above, above - power) * part
                for part in _multiply(gain(operator, wave, order), found[above])
            ]
            for order, above in zip(
                range(extra + 1, len(operator)), range(power + 1, wave.power + 1), strict=False
            )
        ]
        found[power] = _multiply(inverse, (-Add(*(h[0] for h in higher)), -Add(*(h[1] for h in higher))))
    pairs = []
    for power, (real, imaginary) in found.items():
        scale = sympy.Rational(factorial(power), factorial(power + extra))
        same = wave._replace(power=power + extra)
        other = same._replace(is_sine=not wave.is_sine)
        pairs += [(same, scale * real), (other, scale * imaginary * (1 if wave.is_sine else -1))]
    return _gathered(pairs)


def _multiply(a: Complex, b: Complex) -> Complex:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]
