"""Moments, phases and questions, beside what one would do with SymPy or SciPy alone."""

# Each closure is called before its loop moves on.
# ruff: noqa: B023

import math
import time
from collections.abc import Callable, Iterator

import numpy as np
import sympy
from scipy.integrate import solve_ivp
from sympy.core.cache import clear_cache

import mechsym as ms
from benchmarks.measure import Row, best_time
from mechsym.solve.numbers import value_of
from mechsym.solve.worker import attempt

PEER_SECONDS = 10
MOMENTS = {
    "quadratic": ("y'' = -g", {"g": 9.81}, "y = 0"),
    "Lambert": ("y'' = -g - k y'", {"g": 9.81, "k": 0.137}, "y = 0"),
    "sinusoid": ("y'' = -k y", {"k": 3}, "y = 1"),
    "damped wave": ("y'' = -k y - b y'", {"k": 3, "b": 0.4}, "y = 0"),
}


def once(work: Callable[[], object]) -> float:
    """With SymPy's caches cold, as a user meets it."""
    clear_cache()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def thrown(equation: str, values: dict[str, float]) -> ms.System:
    return ms.equations(equation).starting({"y": "h", "y'": "u"}).given(values, h=1.5, u=10)


def moments() -> Iterator[Row]:
    attempt(sympy.solve, sympy.Symbol("x") - 1)
    for kind, (equation, values, condition) in MOMENTS.items():
        system = thrown(equation, values)
        solution = system.solve()
        zero, t = solution["y"].expr - int(condition[-1]), system.symbols["t"]
        ours = once(lambda: float(solution.when(condition)["t"]))
        peer = once(lambda: attempt(sympy.solve, zero, t, seconds=PEER_SECONDS))
        note = "peer stopped" if peer >= PEER_SECONDS else "peer neither picks the root nor checks it"
        yield Row(f"when, {kind}", "1 event", ours, "sympy.solve", peer, note)


def searches() -> Iterator[Row]:
    solution = ms.equations("x'' = -x + cos(t)").starting({"x": 0, "x'": 0}).solve()
    for swings in (10, 100):
        level = math.pi * swings

        def stepped(level: float = level) -> None:
            def event(t: float, y: np.ndarray) -> float:
                return y[0] - level

            event.terminal = True  # type: ignore[attr-defined]
            rate = lambda t, y: (y[1], math.cos(t) - y[0])  # noqa: E731
            solve_ivp(rate, (0, 1e4), (0, 0), "DOP853", events=event, rtol=1e-12, atol=1e-12)

        ours = once(lambda: float(solution.when(f"x = {level}")["t"]))
        yield Row("when, by search", f"{swings} swings", ours, "solve_ivp events", best_time(stepped))


def phases() -> Iterator[Row]:
    for count in (6, 60):
        block = (
            ms.equations("x'' = -k x - f sign(x')").given(k=25, f=1).starting({"x": count / 12.5, "x'": 0})
        )
        times = np.linspace(0, count * math.pi / 5, 1000)
        yield Row("dry friction: solve and at", f"{count} phases", once(lambda: block.solve().at(times)))
    for restitution, count in ((0.8, 100), (0.98, 1000)):
        ball = ms.equations("y'' = -9.81").starting({"y": 1, "y'": 0}).impact("y >= 0", restitution)
        yield Row(
            "bounces: time to rest", f"{count} bounces", once(lambda: float(ball.ask("t", when="rest")))
        )


def questions() -> Iterator[Row]:
    shot = ms.load("projectile")
    yield Row(
        "all questions of projectile",
        "5",
        once(lambda: [shot.ask(part.question) for part in shot.problem.parts]),
    )
    answer, speed = shot.ask("range"), shot.symbols["v_0"]
    for count in (100, 1000):
        setups = [answer.setup.with_values({speed: sympy.Rational(n, 7)}) for n in range(1, count + 1)]
        ours = best_time(lambda: [value_of(answer.result, setup) for setup in setups])
        peer = best_time(lambda: [answer.expr.evalf(subs=dict(setup.values)) for setup in setups])
        yield Row(
            "an answer at new values", f"{count} variants", ours, "evalf", peer, "ours checks the regime too"
        )
    period = ms.load("pendulum").ask("period")
    for order in (2, 8):
        yield Row("series of the period", f"order {order}", once(lambda: period.series("theta_0", order)))


def rows() -> Iterator[Row]:
    thrown("y'' = -g y'", {"g": 1}).solve().when("y = 2")  # Imports are timed elsewhere.
    for area in (moments, searches, phases, questions):
        yield from area()
