"""Whole processes beside `import sympy`, and reading what users type."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Row, best_time, process_time

MECHSYM = [sys.executable, "-m", "mechsym"]


def rows() -> Iterator[Row]:
    peer = ("import sympy", process_time([sys.executable, "-c", "import sympy"], repeat=5))
    yield Row("`import mechsym`", "process", process_time([sys.executable, "-c", "import mechsym"]), *peer)
    for words in ("--help", "list", "derive projectile", "derive pendulum", "derive orbit", "derive slope"):
        yield Row(f"`mechsym {words}`", "process", process_time([*MECHSYM, *words.split()]), *peer)
    with tempfile.TemporaryDirectory() as folder:
        for count in (10_000, 100_000):
            words = ["simulate", "pendulum", "--until", str(count // 100), "--dt", "0.01"]
            seconds = process_time([*MECHSYM, *words, "-o", str(Path(folder, "run.csv"))])
            yield Row("`mechsym simulate -o run.csv`", f"{count:,} rows", seconds, *peer)
    yield from _in_one_process()


def _in_one_process() -> Iterator[Row]:
    import mechsym as ms

    for count in (10, 100):
        chain = [f"m x{i}'' = k (x{(i + 1) % count} - 2 x{i} + x{(i - 1) % count})" for i in range(count)]
        seconds = best_time(lambda chain=chain: ms.equations(*chain).given(m="2 kg", k="3 N/cm").equations)
        yield Row("Read equations and check their units", f"{count} equations", seconds)
    ball = ms.equations("y'' = -2").starting({"y": 1, "y'": 0}).impact("y >= 0", restitution=1)
    for count in (100, 1000):
        yield Row(
            "Simulate a bouncing ball", f"{count:,} impacts", best_time(lambda n=count: ball.simulate(2 * n))
        )
