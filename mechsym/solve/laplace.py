"""The Laplace transform of z' = A z + f, in exact partial fractions over the field of the parameters."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import prod
from typing import Any

import sympy
from sympy import QQ, Add, Expr, S, Symbol
from sympy.polys.matrices import DomainMatrix
from sympy.polys.rings import PolyElement, ring

from mechsym.solve.tidy import hide_functions
from mechsym.solve.waves import Wave, Waves

type Polynomial = tuple[Expr, ...]
"""Coefficients from the constant term up."""
type Fractions = dict[Polynomial, dict[tuple[Symbol, int], Polynomial]]
"""For each factor q of the denominator, and each variable and power k, the numerator over qᵏ."""


class Transform:
    """Start values and amplitudes only multiply the answers, so they stay outside the field."""

    def __init__(
        self,
        matrix: Mapping[Symbol, Mapping[Symbol, Expr]],
        force: Mapping[Symbol, Waves],
        wanted: Sequence[Symbol],
    ) -> None:
        self._names, self._wanted, self._force = list(matrix), wanted, force
        exponents = [part for waves in force.values() for w in waves for part in (w.rate, w.frequency**2)]
        constants = [*(entry for row in matrix.values() for entry in row.values()), *exponents]
        hidden, self._back = hide_functions(sympy.Tuple(*constants))
        self.generators = sorted(set().union(*(constant.free_symbols for constant in hidden)), key=str)
        self._field = QQ.frac_field(*self.generators) if self.generators else QQ
        self._ring, self._s = ring("s", self._field)
        self._element = {c: self._field.from_sympy(h) for c, h in zip(constants, hidden, strict=True)}
        self._rows = {
            row: {c: self._element[e] for c, e in entries.items()} for row, entries in matrix.items()
        }
        self._denominators: set[Any] = set()

    def fractions(self, start: Mapping[Symbol, Expr]) -> Fractions:
        characteristic = self._characteristic()
        own = self._factors(characteristic)
        terms: dict[PolyElement, dict[tuple[Symbol, int], list[tuple[Expr, PolyElement]]]]
        terms = {factor: defaultdict(list) for factor in own}
        inverses: dict[tuple[PolyElement, PolyElement], PolyElement] = {}
        for size, vector, above, below in self._sources(start):
            whole = characteristic * prod((q**times for q, times in below.items()), start=self._ring.one)
            numerators = self._adjugate_times(vector, characteristic)
            for factor, times in (own + below).items():
                modulus = factor**times
                if (whole, factor) not in inverses:
                    inverses[whole, factor] = (whole.quo(modulus) % modulus).half_gcdex(modulus)[0]
                weight = above * inverses[whole, factor] % modulus
                for name, numerator in numerators.items():
                    rest = numerator % modulus * weight % modulus
                    for power in range(times, 0, -1):
                        rest, digit = divmod(rest, factor)
                        if digit:
                            terms.setdefault(factor, defaultdict(list))[name, power].append((size, digit))
        return {
            self._written(factor): {key: self._sum(parts, factor.degree()) for key, parts in found.items()}
            for factor, found in terms.items()
            if found
        }

    def denominators(self) -> list[Expr]:
        """What `fractions` divided by. Where one is zero, two roots coincide and the form changes."""
        factors = {factor for denominator in self._denominators for factor, _ in denominator.factor_list()[1]}
        return sorted(
            (factor.as_expr().xreplace(self._back) for factor in factors), key=sympy.default_sort_key
        )

    def _characteristic(self) -> PolyElement:
        place = {name: index for index, name in enumerate(self._names)}
        entries = {
            place[r]: {place[c]: e for c, e in row.items() if e} for r, row in self._rows.items() if row
        }
        return self._ring.from_list(DomainMatrix(entries, (len(place), len(place)), self._field).charpoly())

    def _factors(self, polynomial: PolyElement) -> Counter[PolyElement]:
        return Counter({factor.monic(): times for factor, times in polynomial.factor_list()[1]})

    def _sources(self, start: Mapping[Symbol, Expr]) -> Iterator[tuple[Expr, dict, PolyElement, Counter]]:
        """Each cause of motion: its size, its direction, and its transform as a numerator over factors."""
        causes: dict[tuple[Expr, Wave | None], dict[Symbol, Any]] = defaultdict(dict)
        sized: list[tuple[Symbol, Wave | None, Expr]] = [(name, None, start[name]) for name in self._names]
        sized += [(name, wave, size) for name, waves in self._force.items() for wave, size in waves.items()]
        for name, wave, size in sized:
            number, rest = size.as_coeff_Mul(rational=True)
            if number != 0:
                causes[rest, wave][name] = self._field.from_sympy(number)
        for (size, wave), vector in causes.items():
            if wave is None:
                yield size, vector, self._ring.one, Counter()
            else:
                for share, above, below in self._of_wave(wave):
                    yield size * share, vector, above, below

    def _of_wave(self, wave: Wave) -> Iterator[tuple[Expr, PolyElement, Counter]]:
        shifted = self._s - self._element[wave.rate]
        if wave.frequency == 0:
            below, parts = shifted, [(S.One, self._ring.one)]
        else:
            cosine, sine = sympy.cos(wave.phase), sympy.sin(wave.phase)
            even, odd = (sine, cosine) if wave.is_sine else (cosine, -sine)
            below = shifted**2 + self._element[wave.frequency**2]
            parts = [(even, shifted), (odd * wave.frequency, self._ring.one)]
        for share, above in parts:
            for power in range(1, wave.power + 1):
                above = power * above * below.diff(self._s) - above.diff(self._s) * below
            if share != 0:
                yield share, above, self._factors(below ** (wave.power + 1))

    def _adjugate_times(
        self, vector: Mapping[Symbol, Any], characteristic: PolyElement
    ) -> dict[Symbol, PolyElement]:
        """adj(s - A) times the vector, by Horner's scheme."""
        zero = self._field.zero
        columns = [{name: vector.get(name, zero) for name in self._names}]
        for coefficient in characteristic.to_dense()[1:-1]:
            last = columns[-1]
            columns.append(
                {
                    name: sum((entry * last[c] for c, entry in row.items()), coefficient * columns[0][name])
                    for name, row in self._rows.items()
                }
            )
        return {name: self._ring.from_list([column[name] for column in columns]) for name in self._wanted}

    def _sum(self, parts: list[tuple[Expr, PolyElement]], degree: int) -> Polynomial:
        if self.generators:
            self._denominators.update(element.denom for _, part in parts for element in part.values())
        written = [(size, self._written(part)) for size, part in parts]
        return tuple(Add(*(size * p[k] for size, p in written if k < len(p))) for k in range(degree))

    def _written(self, polynomial: PolyElement) -> Polynomial:
        return tuple(self._field.to_sympy(c).xreplace(self._back) for c in reversed(polynomial.to_dense()))
