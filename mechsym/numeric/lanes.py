"""Many runs of a smooth model at once, one in each lane of the processor's vectors."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from mechsym.model.model import Model
from mechsym.numeric.control import STATE, Scheme, Settings
from mechsym.numeric.dynamics import equation_parts, is_positional
from mechsym.numeric.evaluate import Values, listed
from mechsym.numeric.kernel import kernel
from mechsym.numeric.machine import address, aligned, loop, register_width
from mechsym.numeric.methods import DEFAULT, METHODS, Method

_WORTH_WIDE_CODE = 2000
"""Fewer runs than this gain less from several registers side by side than compiling them costs."""
_NUMBERS_BETWEEN_CHECKS = 2_000_000
_SHORT_FORMULAS = 20


def _is_costly(model: Model) -> bool:
    return len(equation_parts(model)) > _SHORT_FORMULAS and not is_positional(model)


def quickest_method(model: Model, tol: float) -> Method:
    """At a loose tolerance DOP853 evaluates the forces less often, though it does more work between."""
    return METHODS["dop853"] if tol >= 1e-10 and _is_costly(model) else DEFAULT


def lanes_for(model: Model, method: Method, runs: int) -> int:
    """Two registers side by side hide each other's waits, as long as the code still fits the cache."""
    is_small = len(model.state) <= 4 and not (method is DEFAULT and _is_costly(model))
    return register_width() * (2 if is_small and runs >= _WORTH_WIDE_CODE else 1)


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
        self._record_slots, self._result_slots = records.shape[1], STATE + len(states)
        self._table = np.concatenate([records, constants], axis=1)

    def results(self) -> np.ndarray:
        """A row for each slot of the record up to the state's last, and a column for each run."""
        count = self._result_slots
        return self._table[:, :count].transpose(1, 0, 2).reshape(count, -1)[:, : self.runs]

    def finish(self, cancelled: threading.Event) -> None:
        """Step every run to its end."""
        table, lanes = self._table, self.lanes
        places = (np.arange(len(table))[:, None] * table[0].size + np.arange(lanes)).ravel().astype(np.int64)
        work, owners = aligned(table[0]), places[:lanes].copy()
        counts = np.array([lanes, 0], dtype=np.int64)
        pointers = (address(work), address(table), places.ctypes.data, owners.ctypes.data, counts.ctypes.data)
        sizes = (
            len(places),
            self._result_slots,
            self._record_slots,
            table.shape[1],
            lanes,
            _NUMBERS_BETWEEN_CHECKS // work.size + 1,
        )
        while counts[1] < len(places) and not cancelled.is_set():
            loop("refill", 12)(self._kernel.addresses["attempt"], *pointers, *sizes)
