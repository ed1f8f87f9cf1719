"""Shortens a polynomial in sines and cosines, using only identities that hold for every angle."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import combinations_with_replacement, product

import sympy
from sympy import Expr, cos, sin

from mechsym.derive.terms import Monomial, Number, Terms, as_number, multiplied, sum_of, without_zeros

WAVES = (sin, cos)
_MOST_FOURIER_WORK = 20_000

type Rewrite = tuple[Monomial, Terms]
"""A second term that a rule uses up, and what the two together become."""


@lru_cache(maxsize=65536)
def partner(wave: Expr) -> Expr:
    """cos a for sin a, and the reverse. An angle that SymPy leaves alone in one it leaves alone in both."""
    return (cos if isinstance(wave, sin) else sin)(wave.args[0], evaluate=False)


def contracted(terms: Terms) -> Terms:
    """The same sum with sin² + cos², cos a cos b + sin a sin b and their like put together."""
    groups: dict[Monomial, Terms] = defaultdict(dict)
    for monomial, number in terms.items():
        waves = frozenset(factor for factor in monomial if isinstance(factor[0], WAVES))
        groups[monomial - waves][waves] = number
    if len(groups) == len(terms):
        return terms
    result: Terms = defaultdict(int)
    for others, series in groups.items():
        for waves, number in _shortest(tuple(series.items())).items():
            result[multiplied(others, *waves)] += number
    return without_zeros(result)


@lru_cache(maxsize=4096)
def _shortest(items: tuple[tuple[Monomial, Number], ...]) -> Terms:
    """Pairing terms off keeps a book's sin²θ; the Fourier form is unique, so it finds what pairing misses."""
    series = dict(items)
    while len(series) > 1 and (_apply(_pythagoras, series) or _apply(_addition, series)):
        pass
    if len(series) == 1 or (harmonics := _fourier(series)) is None or len(harmonics) >= len(series):
        return series
    result: Terms = defaultdict(int)
    for (function, angle), number in harmonics.items():
        factor, wave = function(sympy.Add(*(part * multiple for part, multiple in angle))).as_coeff_Mul()
        result[multiplied(frozenset(), (wave, 1))] += number * as_number(factor)
    return without_zeros(result)


def _apply(rule: Callable[[Monomial, Terms], Iterator[Rewrite]], series: Terms) -> bool:
    """One pass of a rule, in place. Every rewrite lowers the total degree, so passes come to an end."""
    changed = False
    for monomial in list(series):
        if monomial in series and (rewrite := next(rule(monomial, series), None)):
            other, replacement = rewrite
            del series[monomial], series[other]
            for new, number in replacement.items():
                if total := series.pop(new, 0) + number:
                    series[new] = total
            changed = True
    return changed


def _waves(monomial: Monomial, least_power: int) -> list[Expr]:
    """In a fixed order, so that the result does not depend on hashing."""
    found = [base for base, power in monomial if isinstance(base, WAVES) and power >= least_power]
    return sorted(found, key=_wave_key)


@lru_cache(maxsize=65536)
def _wave_key(wave: Expr) -> tuple[str, bool]:
    angle = wave.args[0]
    return angle.name if angle.is_Symbol else str(angle), isinstance(wave, sin)


def _pythagoras(monomial: Monomial, series: Terms) -> Iterator[Rewrite]:
    number = series[monomial]
    for wave in _waves(monomial, 2):
        rest = multiplied(monomial, (wave, -2))
        twin = multiplied(rest, (partner(wave), 2))
        if 0 < series.get(twin, 0) / number <= 1:
            yield twin, {rest: series[twin], monomial: number - series[twin]}
        elif series.get(rest) == -number:
            yield rest, {twin: -number}


def _addition(monomial: Monomial, series: Terms) -> Iterator[Rewrite]:
    number = series[monomial]
    for first, second in combinations_with_replacement(_waves(monomial, 1), 2):
        if isinstance(first, cos):
            first, second = second, first
        if not isinstance(first, sin) or (first == second and (first, 1) in monomial):
            continue
        rest = multiplied(monomial, (first, -1), (second, -1))
        twin = multiplied(rest, (partner(first), 1), (partner(second), 1))
        if twin == monomial or abs(series.get(twin, 0)) != abs(number):
            continue
        same = 1 if series[twin] == number else -1
        if isinstance(second, sin):
            factor, wave = _of_sum(cos, first.args[0], second.args[0], -same)
            factor *= same
        else:
            factor, wave = _of_sum(sin, first.args[0], second.args[0], same)
        yield twin, {multiplied(rest, (wave, 1)): number * factor}


@lru_cache(maxsize=65536)
def _of_sum(function: type, first: Expr, second: Expr, sign: int) -> tuple[Number, Expr]:
    """function(first + sign second), as a number and a factor."""
    if first.is_Symbol and second.is_Symbol and first != second:
        # SymPy takes a millisecond to reach the same form: the earlier name comes with the plus sign.
        swapped = second.name < first.name
        lead, other = (second, first) if swapped else (first, second)
        angle = sum_of({frozenset({(lead, 1)}): 1, frozenset({(other, 1)}): sign})
        return (sign if swapped and function is sin else 1), function(angle, evaluate=False)
    factor, wave = function(first + sign * second).as_coeff_Mul()
    return as_number(factor), wave


def _fourier(series: Terms) -> dict[tuple[type, frozenset], Number] | None:
    """The sum as single sines and cosines of whole angles; None where that does not exist or is too long."""
    factors = [factor for monomial in series for factor in monomial]
    if not all(isinstance(base, WAVES) and isinstance(power, int) and power > 0 for base, power in factors):
        return None
    if sum(2 ** sum(power for _, power in monomial) for monomial in series) > _MOST_FOURIER_WORK:
        return None
    angles = {wave: wave.args[0].as_coefficients_dict() for wave, _ in factors}
    parts = sorted({part for angle in angles.values() for part in angle}, key=sympy.default_sort_key)
    vectors = {wave: [as_number(sympy.Rational(angles[wave].get(p, 0))) for p in parts] for wave in angles}
    harmonics: dict[tuple[type, frozenset], Number] = defaultdict(int)
    for monomial, number in series.items():
        waves = [wave for wave, power in monomial for _ in range(int(power))]
        sines = [index for index, wave in enumerate(waves) if isinstance(wave, sin)]
        function = sin if len(sines) % 2 else cos
        size = Fraction(number * (-1) ** (len(sines) // 2), 2 ** len(waves))
        # Each wave is a pair of exponentials. A harmonic and its mirror image are counted as one.
        for signs in product((1, -1), repeat=len(waves)):
            total = [
                sum(s * vectors[w][i] for s, w in zip(signs, waves, strict=True)) for i in range(len(parts))
            ]
            lead = next((multiple for multiple in total if multiple), 0)
            if lead > 0 or (lead == 0 and function is cos):
                weight = (2 if lead else 1) * (-1) ** sum(signs[index] < 0 for index in sines)
                harmonics[function, frozenset(zip(parts, total, strict=True))] += weight * size
    return {harmonic: number for harmonic, number in harmonics.items() if number}
