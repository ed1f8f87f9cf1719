"""The ways to take a log: as exact to its rounding, as measured, or as computed more loosely than it shows."""

from dataclasses import replace

import numpy as np

from mechsym.validate.reading.record import Record
from mechsym.validate.replay.log import SINGLE, UNIFORM, Log, log_of, scatter
from mechsym.validate.replay.physics import Array, Physics

_ENOUGH_ROWS = 2000


def as_written(record: Record, physics: Physics, start: Array, rows: int) -> Log:
    """The first `rows` rows. A long even log is thinned as far as its motion allows, since replay steps over gaps."""
    gaps = np.diff(record.t[:rows])
    stride = rows // _ENOUGH_ROWS if rows > 3 * _ENOUGH_ROWS and np.ptp(gaps[:-1]) <= 1e-6 * gaps.max() else 1
    while True:
        log = log_of(record, physics, slice(0, rows, stride), start)
        turn = log.pace * log.span
        if stride == 1 or turn < 0.15:
            return log
        stride = max(1, int(stride * 0.1 / turn))


def as_measured(log: Log) -> Log | None:
    """With the scatter that the log shows, if that is more than its rounding."""
    level = scatter(log)
    rounding = log.noise.mean(axis=1) + log.leeway
    if not ((level > 1.6 * rounding) & (level < 0.3 * log.scale)).any():
        return None
    return replace(log, noise=np.maximum(log.noise, level[:, None]), is_scattered=True)


def as_loosely_computed(log: Log, record: Record) -> Log:
    """With times that were rounded, whole numbers that were cut off, and single precision behind few digits."""
    jitter = UNIFORM * record.time_rounding[:: log.stride][: len(log.t)]
    steepest = np.quantile(np.abs(np.diff(log.y)[:, log.links]) / log.spans, 0.95, axis=1)
    noise = np.where(log.noise == UNIFORM, 2, 1) * log.noise + steepest[:, None] * jitter
    has_few_digits = (log.noise.max(axis=1) > 1e-10 * log.magnitude)[log.observed].all()
    arithmetic = 6 * SINGLE if record.is_float32 else 2 * SINGLE if has_few_digits else log.arithmetic
    return replace(log, noise=noise, arithmetic=arithmetic, stretches=log.stretches or bool(jitter.any()))
