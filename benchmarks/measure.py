"""Timing, shared by every area. A ratio compares two times taken in the same run."""

import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    feature: str
    size: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""


def best_time(
    work: Callable[[], object], repeat: int = 3, clock: Callable[[], float] = time.perf_counter
) -> float:
    times = []
    for _ in range(repeat):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def cpu_time(work: Callable[[], object], repeat: int = 3) -> float:
    return best_time(work, repeat, time.process_time)


def process_time(argv: Sequence[str], repeat: int = 3) -> float:
    """The wall time of a whole process, which must succeed."""
    return best_time(lambda: subprocess.run(argv, check=True, capture_output=True), repeat)
