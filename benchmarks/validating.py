"""Validating and fitting logs. The peer for long logs is only reading them, with numpy.loadtxt."""

import tempfile
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import mechsym as ms
from benchmarks.measure import Row, best_time


def pendulum(g: float = 9.81) -> ms.System:
    """A new system each time, so that no compiled code is reused."""
    system = ms.equations("theta'' = -g/l sin(theta) - c theta'")
    return system.given(g=g, l=1, c=0.002).starting({"theta": 1, "theta'": 0})


def logged(path: Path, rows: int, dt: float, spelling: str) -> Path:
    run = pendulum().simulate((rows - 1) * dt, method="semi-implicit-euler", dt=dt)
    table = np.column_stack([run.t, run["theta"], run["theta'"]])
    np.savetxt(path, table, spelling, ",", header="t,theta,omega", comments="")
    return path


def checked(path: Path, g: float, verdict: str) -> None:
    report = pendulum(g).validate(path)
    if not str(report).startswith(verdict) or "semi-implicit-euler" not in report.methods:
        raise RuntimeError(f"A wrong answer is not worth timing:\n{report}")


def peak_memory(path: Path) -> str:
    tracemalloc.start()
    checked(path, 9.81, "pass")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"peak allocation {peak / 1e6:.0f} MB"


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for count, dt in ((1000, 0.01), (10_000, 0.01), (1_000_000, 0.001)):
            for digits, spelling in (("all digits", "%.17g"), ("5 decimals", "%.5f")):
                path, is_long = logged(Path(folder, "run.csv"), count, dt, spelling), count > 100_000
                reading = (
                    best_time(lambda path=path: np.loadtxt(path, delimiter=",", skiprows=1))
                    if is_long
                    else None
                )
                for case, g, verdict in (("an honest log", 9.81, "pass"), ("a faulty log", 9.7, "fail")):
                    seconds = best_time(lambda path=path, g=g, verdict=verdict: checked(path, g, verdict), 2)
                    note = peak_memory(path) if is_long and verdict == "pass" else ""
                    yield Row(
                        f"validate {case}",
                        f"{count:,} rows, {digits}",
                        seconds,
                        "numpy.loadtxt" * is_long,
                        reading,
                        note,
                    )
    for count in (1000, 10_000):
        t = np.linspace(0, 20, count)
        angles = pendulum().simulate(20).at(t)["theta"] + np.random.default_rng(0).normal(0, 0.01, count)
        data = {"t": t, "theta": angles}
        yield Row(
            "fit two parameters",
            f"{count:,} rows",
            best_time(lambda data=data: pendulum(9).fit(data, ["g", "c"])),
        )
