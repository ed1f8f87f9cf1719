"""Finding closed forms, beside SymPy's dsolve. Every cache is emptied first; our checks are timed apart."""

import functools
import gc
from collections.abc import Callable, Iterator
from dataclasses import replace
from statistics import median
from typing import Any

import sympy
from sympy.core.cache import clear_cache

import mechsym as ms
from benchmarks.measure import Row, best_time
from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME, dot
from mechsym.solve import engine, verify
from mechsym.solve.standard import explicit_rates
from tests.problems import PROBLEMS, system_of


def rows() -> Iterator[Row]:
    ms.equations("x'' = -x").solve()
    shared = [system_of(problem).setup for problem in PROBLEMS if problem.get("sympy_dsolve") == "right"]
    ours = [_cold(engine.unchecked, setup) for setup in shared]
    theirs = [_cold(_dsolve, setup) for setup in shared]
    count = f"{len(shared)} problems that both solve"
    yield Row("solve, median", count, median(ours), "dsolve", median(theirs))
    yield Row("solve, total", count, sum(ours), "dsolve", sum(theirs))
    yield Row("its checks, median", count, median(map(_checks, shared)))
    for solvable, feature in ((True, "solve with checks"), (False, "solve or refuse")):
        times = {p["id"]: _whole(p) for p in PROBLEMS if p["closed_form"] == solvable}
        slowest = max(times, key=times.__getitem__)
        yield Row(f"{feature}, median", f"{len(times)} problems", median(times.values()))
        yield Row(f"{feature}, slowest", f"{len(times)} problems", times[slowest], note=slowest)
    regimes = ms.equations("m x'' + c x' + k x = F cos(w t)").setup
    yield Row("every regime, no values", "driven oscillator", _cold(engine.motions, regimes))
    for masses in (3, 30):
        yield Row("equal masses in a chain", f"{masses} masses", _cold(engine.motions, _chain(masses, 0)))
        yield Row("unequal masses in a chain", f"{masses} masses", _cold(engine.motions, _chain(masses, 1)))


def _cold(work: Callable[[Setup], object], setup: Setup) -> float:
    def once() -> float:
        _forget()
        unused = replace(setup, model=replace(setup.model))
        return best_time(lambda: work(unused), repeat=1)

    return min(once(), once())


def _forget() -> None:
    clear_cache()
    for item in gc.get_objects():
        if type(item) is functools._lru_cache_wrapper and item.__module__.startswith("mechsym.solve"):
            item.cache_clear()


def _checks(setup: Setup) -> float:
    found = engine.unchecked(setup)
    return _cold(lambda unused: verify.checked(found, unused), setup)


def _whole(problem: dict[str, Any]) -> float:
    system = system_of(problem)
    _forget()

    def attempt() -> object:
        try:
            return system.solve()
        except ms.NoClosedForm as refusal:
            return refusal

    return best_time(attempt, repeat=1)


def _dsolve(setup: Setup) -> object:
    """With the parameters as symbols of known sign, as ours stay, and the same start."""
    positions, rates = setup.model.positions, explicit_rates(setup)
    paths = {q: sympy.Function(q.name)(TIME) for q in positions}
    names = {**paths, **{dot(q): path.diff(TIME) for q, path in paths.items()}}
    for name, value in setup.values.items():
        names[name] = sympy.Symbol(name.name, **{"positive" if value > 0 else "negative": True})
    equations = [sympy.Eq(paths[q].diff(TIME, 2), rates[dot(q)].xreplace(names)) for q in positions]
    start = {names[name].subs(TIME, 0): value for name, value in setup.start.items()}
    return sympy.dsolve(equations if len(equations) > 1 else equations[0], ics=start)


def _chain(count: int, growth: int) -> Setup:
    places = ["0", *(f"x{i}" for i in range(count)), "0"]
    equations = [
        f"{1 + growth * i} m x{i}'' = k ({places[i]} - 2 x{i} + {places[i + 2]})" for i in range(count)
    ]
    start = {f"x{i}{prime}": int(i == 0 and not prime) for i in range(count) for prime in ("", "'")}
    return ms.equations(*equations).given(m=1, k=2).starting(start).setup
