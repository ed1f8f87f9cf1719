"""Runs and sweeps, beside heyoka and SciPy at equal final error.

Each side is timed at several tolerances, and its time at the stated error is read off that curve. The error
is the root mean square, over runs and variables, of the final state's distance from a tight integration.
"""

import math
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import sympy

import mechsym as ms
from benchmarks.measure import Row, best_time, cpu_time
from mechsym.model.explicit import solved
from mechsym.notation.symbols import TIME

RUNS = 16_384
THREADED_RUNS = 100_000
CHECKED = 256
"""The runs whose errors are compared, and the runs that heyoka is timed on."""
ERRORS = (1e-8, 1e-12)
BATCH_SIZES = (4, 8, 16, 32)

type Point = tuple[float, float]
"""An error and the seconds per run that it took."""


@dataclass
class Case:
    name: str
    system: ms.System
    varied: str
    low: float
    high: float
    end: float
    checked: int = CHECKED

    @cached_property
    def values(self) -> np.ndarray:
        return np.random.default_rng(1).uniform(self.low, self.high, RUNS)

    @cached_property
    def names(self) -> list[str]:
        return [name.name for name in self.system.setup.model.state]

    @cached_property
    def starts(self) -> np.ndarray:
        return self.finals(self.checked, None, end=0.0)

    @cached_property
    def truth(self) -> np.ndarray:
        """From heyoka in extended precision, where the platform has it."""
        import heyoka

        real = np.longdouble
        solver = heyoka.taylor_adaptive(
            self.for_heyoka(real), self.starts[:, 0].astype(real), fp_type=real, compact_mode=True
        )
        finals = np.empty_like(self.starts)
        for i, start in enumerate(self.starts.T):
            solver.time, solver.state[:] = real(0), start
            solver.propagate_until(real(self.end))
            finals[:, i] = solver.state
        return finals

    @cached_property
    def rates(self) -> list[sympy.Expr]:
        setup = self.system.setup
        explicit = solved(setup.model)
        rates = [*setup.model.rates, *(explicit[name] for name in setup.model.accelerations)]
        return [rate.xreplace(setup.values) for rate in rates]

    def for_heyoka(self, real: type = float) -> list[tuple[object, object]]:
        import heyoka

        state = self.system.setup.model.state
        known = {TIME: heyoka.time, **{name: heyoka.expression(f"y{i}") for i, name in enumerate(state)}}

        def converted(expr: sympy.Expr) -> object:
            if expr in known:
                return known[expr]
            if expr.is_number:
                return heyoka.expression(real(str(expr.evalf(25))))
            parts = list(map(converted, expr.args))
            if expr.is_Add or expr.is_Mul:
                return heyoka.sum(parts) if expr.is_Add else heyoka.prod(parts)
            return parts[0] ** parts[1] if expr.is_Pow else getattr(heyoka, expr.func.__name__)(*parts)

        return [(known[name], converted(rate)) for name, rate in zip(state, self.rates, strict=True)]

    def finals(self, runs: int, tol: float | None, end: float | None = None, workers: int = 1) -> np.ndarray:
        until = self.end if end is None else end
        swept = self.system.sweep({self.varied: self.values[:runs]}, until, tol=tol, workers=workers)
        return np.array([swept[name] for name in self.names])

    def error(self, finals: np.ndarray) -> float:
        truth = self.truth[:, : finals.shape[1]]
        return math.sqrt(np.mean(((finals[:, :CHECKED] - truth) / np.maximum(np.abs(truth), 1)) ** 2))


def cases() -> list[Case]:
    def at(system: ms.System, *state: float) -> ms.System:
        return system.starting(dict(zip(system.setup.model.state, state, strict=True)))

    speed = "sqrt(x'^2 + y'^2)"
    double = ms.lagrange(T="a'^2 + b'^2/2 + a' b' cos(a - b)", U="-9.81 (2 cos(a) + cos(b))")
    rotating = ms.lagrange(
        T="((x' - y)^2 + (y' + x)^2)/2",
        U="-0.98785/sqrt((x + 0.01215)^2 + y^2) - 0.01215/sqrt((x - 0.98785)^2 + y^2)",
    )
    drag = ms.equations(f"x'' = -0.01 {speed} x'", f"y'' = -9.81 - 0.01 {speed} y'")
    swinging = ms.lagrange(T="(x'^2 + y'^2)/2", U="20 (sqrt(x^2 + y^2) - 1)^2 + 9.81 y")
    return [
        Case("double pendulum", at(double, 1, 0.5, 0, 0), "a", 0.5, 1.0, 10.0),
        Case(
            "driven pendulum",
            at(ms.equations("x'' + x'/2 + sin(x) = 0.9 cos(2 t/3)"), 0, 0),
            "x",
            -1,
            1,
            50.0,
        ),
        Case("van der Pol", at(ms.equations("x'' = 1.5 (1 - x^2) x' - x"), 1, 0), "x", 0.5, 2.0, 20.0),
        Case(
            "Hénon-Heiles",
            at(ms.equations("x'' = -x - 2 x y", "y'' = -y - x^2 + y^2"), 0, 0.1, 0.3, 0),
            "x'",
            0.2,
            0.4,
            50.0,
        ),
        Case("restricted three-body", at(rotating, 0.5, 0.87, 0, 0), "x", 0.48, 0.5, 50.0),
        Case("quadratic drag", at(drag, 0, 0, 30, 25), "x'", 20, 40, 10.0),
        Case("swinging spring", at(swinging, 0.3, -1.1, 0, 0), "x", 0.2, 0.6, 10.0),
    ]


def time_at(error: float, measure: Callable[[float], Point], known: dict[int, Point]) -> float:
    """Interpolated between the two powers of ten in tolerance whose errors bracket `error`, if any do."""

    def point(digits: int) -> Point:
        if digits not in known:
            known[digits] = measure(10.0**-digits)
        return known[digits]

    digits = round(-math.log10(error))
    while digits < 15 and point(digits)[0] > error:
        digits += 1
    while digits > 3 and point(digits - 1)[0] <= error:
        digits -= 1
    (fine, slow), (coarse, quick) = point(digits), point(digits - 1)
    return math.exp(np.interp(math.log(error), np.log([fine, max(coarse, fine)]), np.log([slow, quick])))


def our_sweep(case: Case, tol: float) -> Point:
    error = case.error(case.finals(RUNS, tol))
    return error, cpu_time(lambda: case.finals(RUNS, tol), repeat=5) / RUNS


def heyoka_sweep(case: Case, tol: float, size: int) -> Point:
    """Only the time inside heyoka counts, not that of loading each batch."""
    import heyoka

    solver = heyoka.taylor_adaptive_batch(case.for_heyoka(), case.starts[:, :size].copy(), tol=tol)
    finals, times = np.empty_like(case.starts), np.empty((5, CHECKED // size))
    for attempt, batch in np.ndindex(times.shape):
        part = slice(batch * size, (batch + 1) * size)
        solver.set_time(0.0)
        solver.state[:] = case.starts[:, part]
        times[attempt, batch] = best_time(lambda: solver.propagate_until(case.end), repeat=1)
        finals[:, part] = solver.state
    return case.error(finals), times.min(axis=0).sum() / CHECKED


def sweep_rows(case: Case) -> Iterator[Row]:
    size = min(BATCH_SIZES, key=lambda size: heyoka_sweep(case, 1e-8, size)[1])
    ours: dict[int, Point] = {}
    theirs: dict[int, Point] = {}
    for error in ERRORS:
        seconds = time_at(error, lambda tol: our_sweep(case, tol), ours)
        peer = time_at(error, lambda tol: heyoka_sweep(case, tol, size), theirs)
        yield Row(f"sweep, per run, error {error:g}", case.name, seconds, f"heyoka, batch of {size}", peer)


def single_run_rows(case: Case, with_scipy: bool) -> Iterator[Row]:
    """Whole calls, as a user makes them."""
    import heyoka
    from scipy.integrate import solve_ivp

    start, state = case.starts[:, 0], case.system.setup.model.state
    system = case.system.starting(dict(zip(state, start, strict=True)))
    rate = sympy.lambdify([TIME, state], case.rates, "math", cse=True)

    def ours(tol: float) -> np.ndarray:
        return system.simulate(case.end, tol=tol).run.states[-1]

    def scipys(tol: float) -> np.ndarray:
        return solve_ivp(rate, (0, case.end), start, "DOP853", rtol=max(tol, 3e-14), atol=tol).y[:, -1]

    @cache
    def taylor(tol: float) -> Any:
        return heyoka.taylor_adaptive(case.for_heyoka(), start.copy(), tol=tol)

    def heyokas(tol: float) -> np.ndarray:
        solver = taylor(tol)
        solver.time, solver.state[:] = 0.0, start
        solver.propagate_until(case.end)
        return solver.state

    def seconds(final: Callable[[float], np.ndarray], repeat: int) -> float:
        def measure(tol: float) -> Point:
            return case.error(final(tol)[:, None]), best_time(lambda: final(tol), repeat)

        return time_at(1e-10, measure, {})

    row = Row("one run, error 1e-10", f"{case.name}, to t = {case.end:g}", seconds(ours, 30))
    yield replace(row, peer="heyoka", peer_seconds=seconds(heyokas, 30))
    if with_scipy:
        yield replace(row, peer="solve_ivp DOP853", peer_seconds=seconds(scipys, 1))


def chain_energies(links: int) -> tuple[str, str]:
    pairs = [(i, j) for i in range(links) for j in range(i + 1)]
    kinetic = [f"{links - i} q{i}' q{j}' " + (f"cos(q{i} - q{j})" if i > j else "/ 2") for i, j in pairs]
    return (
        f"m l^2 ({' + '.join(kinetic)})",
        f"-m g l ({' + '.join(f'{links - i} cos(q{i})' for i in range(links))})",
    )


def our_chain(links: int) -> None:
    kinetic, potential = chain_energies(links)
    start = {f"q{i}{prime}": 0 if prime else 0.5 for i in range(links) for prime in ("", "'")}
    ms.lagrange(T=kinetic, U=potential).given(m=1, l=1, g=9.81).starting(start).simulate(10)


def sympy_chain(links: int) -> None:
    """The mass matrix and force are lambdified apart and solved numerically, which is the quick way."""
    from scipy.integrate import solve_ivp
    from sympy.physics import mechanics

    q, (m, l, g) = mechanics.dynamicsymbols(f"q:{links}"), sympy.symbols("m l g")
    v = [x.diff() for x in q]
    pairs = [(i, j) for i in range(links) for j in range(links)]
    kinetic = m * l**2 * sum((links - max(i, j)) * v[i] * v[j] * sympy.cos(q[i] - q[j]) for i, j in pairs) / 2
    method = mechanics.LagrangesMethod(
        kinetic + m * g * l * sum((links - i) * sympy.cos(q[i]) for i in range(links)), q
    )
    method.form_lagranges_equations()
    parts = sympy.lambdify([[*q, *v], m, l, g], [method.mass_matrix, method.forcing], cse=True)

    def rate(t: float, y: np.ndarray) -> np.ndarray:
        return np.append(y[links:], np.linalg.solve(*parts(y, 1.0, 1.0, 9.81)))

    solve_ivp(rate, (0, 10), [0.5] * links + [0] * links, "DOP853", rtol=1e-11, atol=1e-11)


def our_cluster(bodies: int) -> None:
    def distance(i: int, j: int) -> str:
        return "sqrt(" + " + ".join(f"({axis}{i} - {axis}{j})^2" for axis in "xyz") + ")"

    names = [f"{axis}{i}" for i in range(bodies) for axis in "xyz"]
    potential = " + ".join(f"1/{distance(i, j)}" for i in range(bodies) for j in range(i))
    system = ms.lagrange(T=" + ".join(f"{name}'^2/2" for name in names), U=f"-G ({potential})").given(G=1)
    start = np.random.default_rng(0).normal(size=(2, len(names))) * [[3], [1]]
    system.starting(dict(zip([*names, *(f"{name}'" for name in names)], start.flat, strict=True))).simulate(2)


def cold_time(work: Callable[[int], None], size: int, repeat: int) -> float:
    """With the libraries loaded, but nothing of this problem in any cache."""

    def afresh() -> None:
        sympy.core.cache.clear_cache()
        work(size)

    work(3)
    return cpu_time(afresh, repeat)


def first_trajectory_rows() -> Iterator[Row]:
    for links, repeat in ((2, 3), (12, 1)):
        times = [cold_time(work, links, repeat) for work in (our_chain, sympy_chain)]
        yield Row(
            "text to first trajectory", f"{links} links", times[0], "LagrangesMethod + solve_ivp", times[1]
        )
    for bodies in (5, 50):
        yield Row(
            "text to first trajectory", f"{bodies} gravitating bodies", cold_time(our_cluster, bodies, 1)
        )


_MEASURED = """
import re, time, numpy, mechsym
def peak(): return int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1]) / 1024
def spring(k): return mechsym.equations(f"x'' = -{{k}} sin(x)").starting({{"x": 1, "x'": 0}})
{before}
start, before = time.perf_counter(), peak()
{work}
print(time.perf_counter() - start, before, peak())
"""


def memory_rows() -> Iterator[Row]:
    """Each in a process of its own, on Linux."""
    million = "spring(1).sweep({'x': numpy.linspace(0, 3, 10**6)}, 10)"
    compiles = "for k in range({}, {}): spring(k).simulate(1, method='rk4', dt=0.1)"
    jobs = [
        ("sweep", "1,000,000 runs", "", million),
        ("compile", "1,000 models", compiles.format(1, 601), compiles.format(601, 1601)),
    ]
    for feature, size, before, work in jobs if sys.platform == "linux" else ():
        script = _MEASURED.format(before=before, work=work)
        seconds, low, high = map(float, subprocess.check_output([sys.executable, "-c", script]).split())
        yield Row(feature, size, seconds, note=f"peak memory {low:.0f} MB before, {high:.0f} MB after")


def geometric_mean(alike: list[Row], peer: str) -> Row:
    ours, theirs = np.exp(np.log([(row.seconds, row.peer_seconds) for row in alike]).mean(axis=0))
    return Row(alike[0].feature, f"geometric mean of {len(alike)}", ours, peer, theirs)


def rows() -> Iterator[Row]:
    systems = cases()
    swept = [row for case in systems for row in sweep_rows(case)]
    for feature in dict.fromkeys(row.feature for row in swept):
        yield from (alike := [row for row in swept if row.feature == feature])
        yield geometric_mean(alike, "heyoka, best batch")
    many = {systems[0].varied: np.linspace(systems[0].low, systems[0].high, THREADED_RUNS)}
    one, two = (
        best_time(lambda n=n: systems[0].system.sweep(many, systems[0].end, workers=n)) for n in (1, 2)
    )
    yield Row("sweep on two threads", f"{THREADED_RUNS:,} runs", two, "one thread", one)
    single = [
        row
        for case in systems[:4]
        for factor in (1, 10)
        for row in single_run_rows(replace(case, end=factor * case.end, checked=1), with_scipy=factor == 1)
    ]
    for peer in dict.fromkeys(row.peer for row in single):
        yield from (alike := [row for row in single if row.peer == peer])
        yield geometric_mean(alike, peer)
    yield from first_trajectory_rows()
    yield from memory_rows()
