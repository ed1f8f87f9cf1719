"""A sweep cut into shares, for threads or for any `concurrent.futures.Executor`."""

import os
import pickle
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from mechsym.numeric.batch import Arrays, Batch, Finals, fits_in_lanes

_NUMBERS_PER_SHARE = 40_000
"""Runs times variables: few enough to stay in the processor's cache."""
_SMALLEST_SHARE = 256
_SHARES_PER_WORKER = 4
_SHARES_IN_FLIGHT = 256


class _Deferred(NamedTuple):
    """Stands in for a future, and does the work in the thread that asks for it."""

    batch: Batch
    arrays: Arrays

    def result(self, timeout: float) -> Finals:
        return self.batch.finals(self.arrays)

    def cancel(self) -> None:
        pass


def final_states(
    batch: Batch,
    arrays: Arrays,
    workers: int | None,
    executor: Executor | None,
    report: Callable[[float], None],
) -> Finals:
    """`arrays` are of one shape, and may be broadcast views. `report` is told how many runs are done."""
    if executor is not None:
        share = _share(batch, workers or os.cpu_count() or 1)
        pickled = pickle.dumps(batch)
        return _collected(
            batch, arrays, share, lambda part: executor.submit(_elsewhere, pickled, part), report
        )
    # Motion in phases goes back to Python at every event, where threads only get in each other's way.
    threads = (workers or os.cpu_count() or 1) if fits_in_lanes(batch.setup.model) else 1
    if threads == 1 or batch.size <= _SMALLEST_SHARE:
        return _collected(batch, arrays, _share(batch, 1), lambda part: _Deferred(batch, part), report)
    batch.compile()
    cancelled = threading.Event()
    with ThreadPoolExecutor(threads) as pool:
        try:
            share = _share(batch, threads)
            return _collected(
                batch, arrays, share, lambda part: pool.submit(batch.finals, part, cancelled), report
            )
        finally:
            cancelled.set()


def _share(batch: Batch, workers: int) -> int:
    model = batch.setup.model
    even = -(-batch.size // (workers * _SHARES_PER_WORKER))
    if not fits_in_lanes(model):
        return max(min(even, _SMALLEST_SHARE), 1)
    return max(min(even, _NUMBERS_PER_SHARE // len(model.state)), _SMALLEST_SHARE) // 32 * 32


def _collected(
    batch: Batch, arrays: Arrays, share: int, submit: Callable[[Arrays], Any], report: Callable[[float], None]
) -> Finals:
    finals = Finals(
        np.empty((1 + len(batch.setup.model.state), batch.size)), np.empty(batch.size, dtype=bool)
    )
    waiting = deque(slice(first, first + share) for first in range(0, batch.size, share))
    flying: deque[tuple[slice, Any]] = deque()
    try:
        while waiting or flying:
            while waiting and len(flying) < _SHARES_IN_FLIGHT:
                part = waiting.popleft()
                flying.append((part, submit({name: array.flat[part] for name, array in arrays.items()})))
            part, future = flying[0]
            try:
                # A wait with no end could not be interrupted on every system.
                finals.table[:, part], finals.ok[part] = future.result(timeout=0.2)
                flying.popleft()
            except TimeoutError:
                pass
            report(part.start)
    finally:
        for _, future in flying:
            future.cancel()
    return finals


def _elsewhere(pickled: bytes, arrays: Arrays) -> Finals:
    return _unpickled(pickled).finals(arrays)


@lru_cache(maxsize=4)
def _unpickled(pickled: bytes) -> Batch:
    """The same batch for each of its shares, so that a worker compiles it once."""
    return pickle.loads(pickled)
