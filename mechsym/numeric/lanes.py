"""Many runs of a smooth model at once, one in each lane of the processor's vectors."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from mechsym.model.model import Model
from mechsym.numeric.control import Scheme, Settings
from mechsym.numeric.evaluate import Values, listed
from mechsym.numeric.kernel import kernel
from mechsym.numeric.machine import address, aligned, loop, register_width

_WORTH_WIDE_CODE = 2000
"""Fewer runs than this gain less from several registers side by side than compiling them costs."""
_NUMBERS_BETWEEN_CHECKS = 20_000_000


def lanes_for(model: Model, runs: int) -> int:
    """Each stage waits for the one before, so a small system needs several registers to fill the processor."""
    size = len(model.state)
    registers = 2 if runs >= _WORTH_WIDE_CODE and size <= 4 else 1
    return registers * register_width()


def _blocks(columns: Sequence[Any], runs: int, lanes: int) -> np.ndarray:
    """Columns, each a number or an array, as blocks of slots by lanes. Spare lanes repeat the last run."""
    blocks = np.empty((-(-runs // lanes), len(columns), lanes))
    for slot, column in enumerate(columns):
        if np.ndim(column):
            spare = np.full(-runs % lanes, column[-1])
            column = (np.append(column, spare) if spare.size else column).reshape(-1, lanes)
        blocks[:, slot] = column
    return blocks


class Herd:
    """The records of many runs. `values` and `states` hold numbers, or arrays with an entry for each run."""

    def __init__(
        self,
        model: Model,
        scheme: Scheme,
        settings: Settings,
        values: Values,
        states: Sequence[Any],
        runs: int,
        lanes: int,
    ) -> None:
        self.runs, self.lanes = runs, lanes
        self._kernel = kernel(model, scheme, lanes)
        parameters = _blocks([*listed(values, self._kernel.parameters), *settings], runs, lanes)
        constants = self._kernel.constants(parameters)
        records = self._kernel.map("begin", _blocks(states, runs, lanes), constants)
        self._record_slots = records.shape[1]
        self._table = np.concatenate([records, constants], axis=1)

    def slots(self, first: int, count: int) -> np.ndarray:
        """A row for each of these slots, and a column for each run."""
        return self._table[:, first : first + count].transpose(1, 0, 2).reshape(count, -1)[:, : self.runs]

    def finish(self, cancelled: threading.Event) -> None:
        """Step every run to its end."""
        table, lanes = self._table, self.lanes
        places = (np.arange(len(table))[:, None] * table[0].size + np.arange(lanes)).ravel().astype(np.int64)
        work, owners = aligned(table[0]), places[:lanes].copy()
        counts = np.array([lanes, 0], dtype=np.int64)
        pointers = (address(work), address(table), places.ctypes.data, owners.ctypes.data, counts.ctypes.data)
        sizes = (
            len(places),
            self._record_slots,
            table.shape[1],
            lanes,
            _NUMBERS_BETWEEN_CHECKS // work.size + 1,
        )
        while counts[1] < len(places) and not cancelled.is_set():
            loop("refill", 11)(self._kernel.addresses["attempt"], *pointers, *sizes)
