"""Round values for a problem's parameters, the same for the same seed on every machine."""

import math
import random
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

import sympy
from sympy import Expr, Rational, Symbol

from mechsym.errors import MechsymError, suggestion
from mechsym.model.reading import read_value
from mechsym.model.setup import Setup
from mechsym.notation import parse
from mechsym.sheets.quantities import unit_size

type Draw = dict[Symbol, Expr]
type Spans = dict[Symbol, tuple[Rational, Rational]]

_FEWEST = (5, 10, 25, 100, 400)
"""How many values each range offers. A finer grid is used only once the rounder one has run out."""
_MOST_PER_GRID = 3000


def spans(setup: Setup, ranges: Mapping[str, tuple[Any, Any]]) -> Spans:
    return dict(_span(setup, name, ends) for name, ends in sorted(ranges.items()))


def draws(setup: Setup, spans: Spans, seed: str) -> Iterator[Draw]:
    """Distinct sets of exact SI values, roundest first."""
    sizes = [unit_size(setup.written_units.get(name, "")) for name in spans]
    generator, seen = random.Random(seed), set()
    for fewest in _FEWEST:
        grids = [_grid(low, high, fewest) for low, high in spans.values()]
        total = math.prod(map(len, grids))
        for index in _shuffled(total, generator):
            chosen = []
            for grid in grids:
                index, place = divmod(index, len(grid))
                chosen.append(grid[place])
            if tuple(chosen) not in seen:
                seen.add(tuple(chosen))
                yield {name: number * size for name, number, size in zip(spans, chosen, sizes, strict=True)}


def _shuffled(total: int, generator: random.Random) -> Iterator[int]:
    """Fisher-Yates, done lazily. Only `random()` is promised to stay the same between Python versions."""
    moved: dict[int, int] = {}
    for first in range(min(total, _MOST_PER_GRID)):
        picked = first + int(generator.random() * 2**53) * (total - first) // 2**53
        yield moved.get(picked, picked)
        moved[picked] = moved.get(first, first)


def _span(setup: Setup, typed: str, ends: tuple[Any, Any]) -> tuple[Symbol, tuple[Rational, Rational]]:
    """The symbol that varies, and its range in the unit that its value was written in."""
    name = parse.name(typed)
    if setup.start.get(name) in setup.labels:
        name = setup.start[name]
    if name not in setup.values:
        others = (other.name for other in setup.values.keys() - setup.labels)
        raise MechsymError(f"{typed} has a range to vary in, but no value. {suggestion(typed, others)}")
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise MechsymError(f"The range of {typed} must be its lowest and highest value, not {ends!r:.80}.")
    size = unit_size(setup.written_units.get(name, ""))
    values = [
        read_value(setup, end, setup.dimensions.get(name)).xreplace(setup.values) / size for end in ends
    ]
    if not all(value.is_number and value.is_finite for value in values) or values[0] == values[1]:
        raise MechsymError(f"The range of {typed} needs two different numbers, not {ends[0]} and {ends[1]}.")
    low, high = sorted(value if value.is_Rational else Rational(str(value.evalf(12))) for value in values)
    return name, (low, high)


def _grid(low: Rational, high: Rational, fewest: int) -> list[Rational]:
    """The multiples of the roundest step that gives enough values; decade by decade in a wide range."""
    if low > 0 and high > 100 * low:
        powers = range(_power(low), _power(high) + 1)
        leading = _grid(sympy.S.One, sympy.Integer(10), fewest)
        return sorted({n for p in powers for m in leading if low <= (n := m * Rational(10) ** p) <= high})
    steps = (size * Rational(10) ** power for power in count(_power(high - low), -1) for size in (5, 2, 1))
    step = next(step for step in steps if high // step + -low // step + 1 >= fewest)
    # A zero would take a force or a motion out of the problem.
    return [i * step for i in range(-(-low // step), high // step + 1) if i]


def _power(number: Rational) -> int:
    return math.floor(math.log10(number.p) - math.log10(number.q))
