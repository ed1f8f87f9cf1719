"""Parameters from noisy measurements, by least squares on the exact motion."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import sympy
from sympy import Symbol
lazy from scipy.optimize import least_squares

from mechsym.errors import MechsymError
from mechsym.model.setup import Setup
from mechsym.numeric.simulate import run
from mechsym.validate.reading.record import Record, read_record
from mechsym.validate.reading.table import Table
from mechsym.validate.replay import trust
from mechsym.validate.replay.contacts import flights
from mechsym.validate.replay.physics import Array, Knob, Physics, sliding
from mechsym.validate.replay.search import exact_flow
from mechsym.validate.replay.shadow import Fit, shadow
from mechsym.validate.replay.start import stated_start

_FAR = 1e6
"""The residual of a motion that cannot be followed."""


@dataclass(frozen=True)
class Estimation:
    record: Record
    values: Array
    covariance: Array
    noise: dict[Symbol, float]
    is_patterned: bool
    """Whether the residuals run in waves, which noise does not."""


def estimate(
    setup: Setup, table: Table, names: Sequence[Symbol], columns: Mapping[Any, Any] | None
) -> Estimation:
    """Matching the motion row by row finds the neighbourhood from any guess; whole motions then refine it."""
    guessed = setup.with_values({name: sympy.Rational(1, 2) for name in names if name not in setup.values})
    if guessed.model.parameters:
        guessed.require("Fitting", *guessed.model.parameters)
    record = _record(guessed, table, columns)
    if len(record.t) * len(record.values) <= len(names) + len(setup.model.state) or len(record.t) < 4:
        raise MechsymError(
            f"{len(record.t)} rows are too few to fit {', '.join(map(str, names))} and the start."
        )
    with np.errstate(all="ignore"):
        rough = _rough_fit(guessed, record, names, [name for name in names if name not in setup.values])
        return _Shooting(guessed, record, names, rough).solve()


def _record(setup: Setup, table: Table, columns: Mapping[Any, Any] | None) -> Record:
    """Bare values may be in the file's own units; the stated start tells."""
    record = read_record(table, setup, columns)
    if setup.dimensions or not record.rescaled:
        return record
    start = dict(zip(setup.model.state, stated_start(setup), strict=True))
    return min(
        (record, read_record(table, setup, columns, to_si=False)),
        key=lambda read: np.nansum(
            [abs(values[0] - start[name]) * bool(start[name]) for name, values in read.values.items()]
        ),
    )


def _rough_fit(setup: Setup, record: Record, names: Sequence[Symbol], unknown: Sequence[Symbol]) -> Fit:
    smooth = sliding(setup.model)
    log = trust.as_written(record, Physics(smooth, smooth, setup.floats), stated_start(setup), len(record.t))
    flight = flights(setup, trust.as_measured(log) or log)
    log, physics = flight.log.sample(1000), flight.physics
    knobs = tuple(
        Knob(name, abs(setup.floats[name]) / 1000 or 1e-3)
        for name in names
        if name in physics.model.parameters
    )
    if len(log.links) < 2:
        raise MechsymError(
            "Nearly every row is at a contact, which leaves too little motion to fit. Measure more often."
        )
    fits = []
    for guess in product((0.5, 30, 0.01) if len(unknown) <= 2 else (0.5,), repeat=len(unknown)):
        values = {**physics.values, **dict(zip(unknown, guess, strict=True))}
        fits.append(shadow(log, exact_flow(log, replace(physics, values=values, knobs=knobs))))
        if fits[-1].reproduces:
            break
    return min(fits, key=lambda fit: fit.misfit)


class _Shooting:
    """The unknowns are the parameters, and then the start values that the user left open."""

    def __init__(self, setup: Setup, record: Record, names: Sequence[Symbol], rough: Fit) -> None:
        self.setup, self.record, self.names, self.rough = setup, record, names, rough
        self.open = np.isnan(stated_start(setup))
        if record.t[0] < 0 or (record.t[0] > 0 and self.open.any()):
            self.open[:] = True
        self.origin = float(record.t[0]) if self.open.all() else 0.0
        self.seen = [setup.model.state.index(name) for name in record.values]
        # Rows that share a time stand on either side of a jump, which a trial motion makes a little earlier or later.
        apart = np.pad(np.diff(record.t) > 0, 1, constant_values=True)
        self.rows = slice(None) if setup.model.is_smooth else apart[1:] & apart[:-1]
        self.data = np.array(list(record.values.values()))[:, self.rows]
        values = rough.hypothesis.physics.values
        self.first = np.array([*(values[name] for name in names), *rough.states[self.open, 0]])
        self.scales = np.array([*(abs(values[name]) or 1.0 for name in names), *rough.log.scale[self.open]])

    def misses(self, steps: Array) -> Array:
        unknowns = self.first + steps * self.scales
        setup = self.setup.with_values(dict(zip(self.names, map(sympy.Float, unknowns), strict=False)))
        state = stated_start(setup)
        state[self.open] = unknowns[len(self.names) :]
        try:
            motion = run(setup, self.record.t[-1], t0=self.origin, state=state)
        except MechsymError:
            return np.full(self.data.shape, np.nan)
        return self.data - motion.at(self.record.t[self.rows]).T[self.seen]

    def solve(self) -> Estimation:
        log = self.rough.log
        least = (log.noise.mean(axis=1) * (not log.is_scattered) + 1e-11 * log.scale)[self.seen, None]
        noise, steps = log.scale[self.seen, None], np.zeros(len(self.first))
        for _ in range(2 if len(self.seen) > 1 else 1):

            def residuals(trial: Array, noise: Array = noise) -> Array:
                return np.nan_to_num(self.misses(trial) / noise, nan=_FAR).ravel()

            steps = least_squares(
                residuals, steps, lambda at: _slopes(residuals, at), method="lm", max_nfev=60
            ).x
            misses = self.misses(steps)
            noise = np.maximum(np.sqrt(np.square(misses).mean(axis=1, keepdims=True)), least)
        if self._lost_the_motion(noise):
            return self._from_rough_fit()
        if not np.isfinite(misses).all():
            raise MechsymError(
                "No values were found at which the motion lasts as long as the data. "
                "Give a nearer first guess with .given(...)."
            )
        return self._estimation(steps, misses, noise)

    def _lost_the_motion(self, noise: Array) -> bool:
        """One run cannot follow a chaotic motion for long, and the row-by-row fit is then the better one."""
        rough = self.rough
        level = (rough.log.noise.mean(axis=1) + 1e-7 * rough.log.scale)[self.seen]
        complete = len(rough.hypothesis.physics.knobs) == len(self.names)
        return complete and rough.reproduces and not (noise[:, 0] < 5 * level).all()

    def _from_rough_fit(self) -> Estimation:
        rough, count = self.rough, len(self.names)
        covariance = self._inverse(rough.effects.reshape(count, -1).T * self.scales[:count])
        noise = dict(zip(self.record.values, rough.log.noise.mean(axis=1)[self.seen].tolist(), strict=True))
        return Estimation(self.record, self.first[:count], covariance, noise, False)

    def _estimation(self, steps: Array, misses: Array, noise: Array) -> Estimation:
        count, flat = len(self.names), misses / noise
        covariance = self._inverse(_slopes(lambda at: (self.misses(at) / noise).ravel(), steps))
        # Residuals that resemble their neighbours are fewer independent measurements than there are rows.
        echo = float(np.clip((flat[:, 1:] * flat[:, :-1]).mean(), 0, 1 - 2 / flat.shape[1]))
        is_patterned = echo > 3 / math.sqrt(flat.size)
        covariance *= flat.size / (flat.size - len(steps)) * ((1 + echo) / (1 - echo) if is_patterned else 1)
        levels = dict(zip(self.record.values, noise[:, 0].tolist(), strict=True))
        return Estimation(
            self.record, (self.first + steps * self.scales)[:count], covariance, levels, is_patterned
        )

    def _inverse(self, slopes: Array) -> Array:
        """The parameters' covariance. Refuses those that the data cannot tell apart."""
        count, sizes = len(self.names), np.linalg.norm(slopes, axis=0)
        sizes = np.where(sizes > 1e-8 * sizes.max(), sizes, np.inf)
        _, strengths, directions = np.linalg.svd(np.nan_to_num(slopes / sizes), full_matrices=False)
        firm = strengths > 1e-5
        loose = [
            str(name)
            for name, part in zip(self.names, directions[~firm].T, strict=False)
            if (abs(part) > 0.02).any()
        ]
        if loose:
            what = (
                f"only a combination of {' and '.join(loose)}"
                if len(loose) > 1
                else f"nothing about {loose[0]}"
            )
            raise MechsymError(
                f"These data tell {what}. Give {'one of them' if len(loose) > 1 else 'it'} a value, and fit the rest."
            )
        spread = directions[firm].T[:count] / strengths[firm] * (self.scales[:count] / sizes[:count])[:, None]
        return spread @ spread.T


def _slopes(function: Any, at: Array) -> Array:
    """Central differences, wide enough to stand clear of the integrator's own error."""
    return np.column_stack(
        [(function(at + step) - function(at - step)) / 2e-5 for step in 1e-5 * np.eye(len(at))]
    )
