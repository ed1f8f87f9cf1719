"""The final states of many runs."""

import math
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sympy import Expr, Symbol

from mechsym.errors import MechsymError
from mechsym.front.plotting import plot_sweep
from mechsym.front.progress import Progress
from mechsym.front.samples import Sample, formula_in
from mechsym.front.trajectory import Trajectory
from mechsym.model.binding import by_name, rebind
from mechsym.model.reading import likely_dimension, read_value
from mechsym.model.setup import Setup
from mechsym.notation.dimension import DURATION
from mechsym.notation.display import Displayed, Line, line
from mechsym.notation.parse import Reader
from mechsym.notation.symbols import TIME, equation, fresh, symbol
from mechsym.numeric.batch import Batch, Finals, fits_in_lanes
from mechsym.numeric.evaluate import evaluator
from mechsym.numeric.lanes import quickest_method
from mechsym.numeric.leg import require_room
from mechsym.numeric.methods import Method
from mechsym.numeric.options import is_condition, numbers, read_stepping, read_until
from mechsym.numeric.spread import final_states

MOST_NUMBERS = 500_000_000


def sweep(
    setup: Setup,
    mapping: Mapping[Any, Any],
    until: Any,
    tol: float | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    limit: Any = None,
    method: str | Method | None = None,
    dt: Any = None,
) -> Sweep:
    if not (workers is None or (isinstance(workers, int | np.integer) and workers > 0)):
        raise MechsymError(f"workers is a number of threads, 1 or more; not {workers!r}.")
    if not (executor is None or hasattr(executor, "submit")):
        raise MechsymError(
            f"executor is a concurrent.futures.Executor, not {executor!r:.80}. For threads, use workers."
        )
    sources = by_name(mapping)
    opened, parameters = _opened(setup, sources, until)
    given = {name: _array(opened, parameters[name], name, source) for name, source in sources.items()}
    shape = _shape(given, len(setup.model.state))
    opened.require("A sweep")
    varying = partial(_varies, opened, set(parameters.values()))
    if varying(limit) or varying(dt):
        raise MechsymError(
            "limit and dt are the same for every run, so they cannot hold a name that is swept."
        )
    goal = read_until(
        opened, equation(TIME, read_value(opened, until, DURATION)) if varying(until) else until, limit
    )
    stepping = read_stepping(goal, method, dt, tol)
    if method is None:
        stepping = replace(stepping, method=quickest_method(opened.model, stepping.tol))
    if not (stepping.is_adaptive or goal.endings):
        require_room(goal.end / (stepping.dt or 1), opened.model, stepping)
    batch = Batch(goal.setup, goal.end, goal.endings, stepping, math.prod(shape))
    arrays = {parameters[name]: np.broadcast_to(array, shape) for name, array in given.items()}
    with Progress("Sweeping", batch.size) as report:
        finals = final_states(batch, arrays, workers, executor, report)
    return Sweep(batch, parameters, arrays, finals, until)


def _varies(setup: Setup, swept: set[Symbol], time: Any) -> bool:
    is_formula = isinstance(time, str | Expr) and not is_condition(time)
    return is_formula and bool(read_value(setup, time, DURATION).free_symbols & swept)


def _opened(setup: Setup, sources: Mapping[str, Any], until: Any) -> tuple[Setup, dict[str, Symbol]]:
    """The setup with a parameter for each swept name, and with a value for it that settles names and units."""
    if not sources:
        raise MechsymError("""A sweep needs something to vary, such as {"g": [1.62, 9.81]}.""")
    parameters: dict[str, Symbol] = {}
    for name in sources:
        stem = name.replace("'", "dot").replace("_", "")
        taken = {*setup.symbols, *parameters.values()}
        parameters[name] = (
            fresh(f"{stem}_start", taken) if symbol(name) in setup.model.state else symbol(name)
        )
    starting = {name: parameter for name, parameter in parameters.items() if parameter.name != name}
    given = {parameters[name]: _example(setup, name, source) for name, source in sources.items()}
    key = (until, *(f"{name} = {value}" for name, value in given.items()))
    if setup.memo.get(_opened, (None,))[0] != key:
        # A name may be swept that only the condition uses, as h in "y = h".
        asked = Reader(until).names.keys() & sources.keys() if is_condition(until) else set()
        statement = replace(setup.statement, mentioned=setup.statement.mentioned | asked)
        setup.memo[_opened] = (key, rebind(replace(setup, statement=statement), given, starting))
    return setup.memo[_opened][1], parameters


def _example(setup: Setup, name: str, source: Any) -> Any:
    """The first of the values, with its unit if it has one."""
    if hasattr(source, "units"):
        return _example(setup, name, source.magnitude) * source.units
    while isinstance(source, list | tuple) and source:
        source = source[0]
    if isinstance(source, str) or hasattr(source, "units"):
        return source
    values = numbers(setup, source, None, name)
    return (
        next((x.item() for x in values.flat if np.isfinite(x)), 1.0) if values.dtype.kind == "f" else source
    )


def _array(setup: Setup, parameter: Symbol, name: str, source: Any) -> np.ndarray:
    is_bare = isinstance(source, np.ndarray) and source.dtype.kind in "fiu"
    return np.array(numbers(setup, source, None if is_bare else likely_dimension(setup, parameter), name))


def _shape(arrays: Mapping[str, np.ndarray], variables: int) -> tuple[int, ...]:
    try:
        shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise MechsymError(
            f"These shapes do not broadcast: {shapes}. For every combination, add an axis to one: values[:, None]."
        ) from None
    if math.prod(shape) > (most := MOST_NUMBERS // (1 + variables)):
        raise MechsymError(
            f"That is {math.prod(shape):,} runs; the limit for this system is {most:,}. Sweep it in parts."
        )
    return shape


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Displayed):
    """`["x"]` and `["t"]` hold the end of each run, in the shape of the mapping. Failed runs are NaN, and not `ok`."""

    batch: Batch
    parameters: Mapping[str, Symbol]
    arrays: Mapping[Symbol, np.ndarray]
    finals: Finals
    until: Any

    @property
    def setup(self) -> Setup:
        return self.batch.setup

    @property
    def shape(self) -> tuple[int, ...]:
        return next(iter(self.arrays.values())).shape

    @property
    def ok(self) -> np.ndarray:
        return self.finals.ok.reshape(self.shape)

    @property
    def swept(self) -> dict[str, np.ndarray]:
        """The mapping, broadcast and in SI."""
        return {name: self.arrays[parameter] for name, parameter in self.parameters.items()}

    @property
    def _ends(self) -> Sample:
        t, *state = self.finals.table.reshape(len(self.finals.table), *self.shape)
        return Sample(self.setup, t, np.asarray(state), self._evaluate)

    def keys(self) -> list[str]:
        return list(self._ends)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __getitem__(self, name: Any) -> np.ndarray:
        formula, known = formula_in(self.setup, name), (symbol("t"), *self.setup.model.state)
        return (
            self.finals.table[known.index(formula)].reshape(self.shape)
            if formula in known
            else self._evaluate(formula)
        )

    def _evaluate(self, formula: Expr) -> np.ndarray:
        model, table = self.setup.model, self.finals.table
        if fits_in_lanes(model) or not formula.has(*model.accelerations, *model.reactions):
            values = {**self.setup.floats, **{name: array.ravel() for name, array in self.arrays.items()}}
            return evaluator(model, [formula])(values, table[0], table[1:].T).reshape(self.shape)
        # Forces depend on the phase that each run ended in.
        found = np.full(self.shape, np.nan)
        for index in map(tuple, np.argwhere(self.ok)):
            found[index] = self.trajectory(index).run.along([formula])[-1, 0]
        return found

    def trajectory(self, index: Any) -> Trajectory:
        """One of the runs in full. For a run that broke down, this raises the error that says why."""
        values = {name: array[index] for name, array in self.arrays.items()}
        if any(np.ndim(value) for value in values.values()):
            raise MechsymError(f"{index!r} does not pick one run from a sweep of shape {self.shape}.")
        return Trajectory(*self.batch.single(values), self.batch.stepping)

    def reason(self, index: Any) -> str:
        """Why a run is not `ok`; empty if it is."""
        if np.all(self.ok[index]):
            return ""
        try:
            end = self.trajectory(index).span[1]
        except MechsymError as error:
            return str(error)
        return f"{self.until} does not happen by t = {end:.6g}."

    plot = plot_sweep

    def lines(self) -> Iterator[Line]:
        failed = np.argwhere(~self.ok)
        yield line(f"Sweep of {self.batch.size:,} runs over {', '.join(self.parameters)}. They end at")
        yield from (Line(words, 1) for words, _ in self._ends.lines())
        if len(failed):
            first = tuple(failed[0].tolist())
            yield line(f"{len(failed):,} failed. The first is {list(first)}: {self.reason(first)}")
