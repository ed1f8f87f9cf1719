"""A log ready for replay: whole states, how far each number can be trusted, and which rows join up."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mechsym.errors import MechsymError
from mechsym.validate.reading.record import Record
from mechsym.validate.replay.physics import Array, Physics

UNIFORM = 12**-0.5
"""The standard deviation of a rounding error, in rounding steps."""
DOUBLE, SINGLE = 4e-14, 1.2e-7
"""What a row's worth of arithmetic may lose, as a fraction of each variable's magnitude."""


@dataclass(frozen=True, eq=False)
class Log:
    """Arrays have a row for each variable and a column for each time. A link joins a time to the next."""

    t: Array
    y: Array
    """Variables that were not logged hold a first guess."""
    observed: Array
    noise: Array
    """The standard deviation of each entry."""
    linked: Array
    positions: int
    scale: Array
    """The range that each variable covers."""
    magnitude: Array
    rate: Array
    """How fast each variable typically changes."""
    arithmetic: float
    interval: float | None
    """The usual time between rows, if there is one."""
    stretches: bool = False
    """Whether a longer gap between rows was one longer step, rather than more steps."""
    stride: int = 1
    """How many rows of the file each link spans."""
    is_scattered: bool = False
    """Whether the noise is that of measurement rather than of rounding."""
    slack: Array | float = 0.0
    """An error allowed in each variable's rate, in its own units."""

    @cached_property
    def links(self) -> Array:
        return np.flatnonzero(self.linked)

    @cached_property
    def spans(self) -> Array:
        return np.diff(self.t)[self.links]

    @cached_property
    def span(self) -> float:
        return self.interval or float(np.mean(np.diff(self.t) if not len(self.links) else self.spans))

    @cached_property
    def pace(self) -> float:
        """Roughly the motion's angular frequency."""
        return float(np.max(3 * self.rate / self.scale)) or 1 / float(np.ptp(self.t))

    @cached_property
    def usual_rate(self) -> Array:
        """`rate`, but never zero: something to measure an error in a rate against."""
        rate = np.maximum(self.rate, 0.01 * self.pace * self.scale)
        for group in (rate[: self.positions], rate[self.positions :]):
            group[:] = np.maximum(group, 0.1 * group.max(initial=0))
        return rate

    @cached_property
    def leeway(self) -> Array:
        """How far a link may miss, in each variable, through arithmetic and slack alone."""
        size, count = self.magnitude.copy(), self.positions
        if count:
            size[count:] += self.span * self.pace**2 * self.magnitude[:count].max()
        clock = np.finfo(float).eps * np.abs(self.t).max() * 8 * self.rate
        return self.arithmetic * self.stride * size + clock + self.slack * self.span

    @cached_property
    def is_precise(self) -> bool:
        """Whether each row is a whole state that can be stepped as it stands."""
        return bool(self.observed.all() and (self.noise.max(axis=1) <= self.leeway / 3).all())

    def counts(self, count: int) -> Array | int:
        """The steps in each link, if a usual link has `count`."""
        if self.stretches or self.interval is None or self.is_even:
            return count
        return np.maximum(1, np.round(count * self.spans / self.interval))

    @cached_property
    def is_even(self) -> bool:
        return self.interval is not None and bool(np.allclose(self.spans, self.interval, rtol=1e-6, atol=0))

    def without(self, links: Array) -> Log:
        linked = self.linked.copy()
        linked[links] = False
        return replace(self, linked=linked)

    def taken(self, rows: Array) -> Log:
        linked = self.linked[rows[:-1]] & (np.diff(rows) == 1)
        return replace(self, t=self.t[rows], y=self.y[:, rows], noise=self.noise[:, rows], linked=linked)

    def sample(self, size: int = 360) -> Log:
        """The start, the middle and the end of a long log, with fewer rows where the state is large."""
        size = max(30, min(size, int(size * (8 / len(self.y)) ** 2)))
        if len(self.links) <= size:
            return self
        if size not in self._samples:
            firsts = np.linspace(0, len(self.links) - size // 3, 3, dtype=int)
            chosen = np.concatenate([self.links[first : first + size // 3] for first in firsts])
            self._samples[size] = self.taken(np.union1d(np.append(chosen, 0), chosen + 1))
        return self._samples[size]

    @cached_property
    def _samples(self) -> dict[int, Log]:
        return {}

    def rows_of(self, piece: Log) -> slice:
        first = int(np.searchsorted(self.t, piece.t[0]))
        first = min(first + (self.t[first + 1] != piece.t[1]), len(self.t) - len(piece.t))
        return slice(first, first + len(piece.t))

    def pieces(self, size: int = 200_000) -> list[Log]:
        """Stretches that overlap by a row, each small enough to solve at once."""
        size = max(100, size // len(self.y) ** 2)
        parts = np.array_split(np.arange(len(self.t) - 1), -(-len(self.t) // size))
        pieces = [self.taken(np.append(part, part[-1] + 1)) for part in parts] if len(parts) > 1 else [self]
        return [piece for piece in pieces if len(piece.links)]


def log_of(record: Record, physics: Physics, rows: slice, start: Array) -> Log:
    """`start` is the stated state, with NaN for what is not stated."""
    state, t = physics.model.state, record.t[rows]
    observed = np.array([variable in record.values for variable in state])
    y, noise = np.zeros((2, len(state), len(t)))
    for index in np.flatnonzero(observed):
        y[index], noise[index] = (
            record.values[state[index]][rows],
            UNIFORM * record.rounding[state[index]][rows],
        )
    if not observed.all():
        _guess_the_rest(physics, t, y, observed, start)
    gaps, count = np.diff(t), len(physics.model.positions)
    interval = _usual(gaps)
    linked = (gaps > 0) & (gaps < 8.5 * (interval or np.inf))
    scale = np.ptp(y, axis=1)
    for group in (scale[:count], scale[count:]):
        group[:] = np.maximum(group, 1e-3 * group.max(initial=0))
    magnitude = np.maximum(np.abs(y).max(axis=1), scale)
    magnitude[magnitude == 0] = 1
    rate = np.quantile(np.abs(np.diff(y)[:, gaps > 0]) / gaps[gaps > 0], 0.7, axis=1)
    arithmetic = SINGLE if record.is_float32 else DOUBLE
    scale = np.where(scale > 1e-9 * magnitude, scale, magnitude)
    return Log(
        t,
        y,
        observed,
        noise,
        linked,
        count,
        scale,
        magnitude,
        rate,
        arithmetic,
        interval,
        stride=rows.step or 1,
    )


def _usual(gaps: Array) -> float | None:
    moving = gaps[gaps > 0]
    for guess in np.quantile(moving, [0.5, 0.25, 0.75], method="lower"):
        alike = moving[np.abs(moving - guess) <= 1e-6 * guess]
        if len(alike) >= 0.4 * len(moving):
            return float(alike[0] if abs(alike[0] - alike.mean()) < 1e-12 * guess else alike.mean())
    return None


def _guess_the_rest(physics: Physics, t: Array, y: Array, observed: Array, start: Array) -> None:
    """Speeds from the positions' differences, and positions from the speeds' sums."""
    count, distinct = len(physics.model.positions), np.append(True, np.diff(t) > 0)
    y[~observed] = np.nan_to_num(start[~observed, None])
    flow = physics.flow()
    for index in np.flatnonzero(~observed[:count]):
        rate = np.nan_to_num(flow.rate(t, y)[index])
        y[index, 1:] += np.cumsum(np.diff(t) * (rate[1:] + rate[:-1]) / 2)
    seen, hidden = np.flatnonzero(observed), np.flatnonzero(~observed[count:]) + count
    if count:
        seen = seen[seen < count]
    if not (len(seen) and len(hidden)):
        return
    slopes = np.gradient(y[seen][:, distinct], t[distinct], axis=1, edge_order=min(2, distinct.sum() - 1))
    slopes = slopes[:, np.cumsum(distinct) - 1]
    base = flow.rate(t, y)[seen]
    effects = np.array(
        [flow.rate(t, y + (np.arange(len(y)) == index)[:, None])[seen] - base for index in hidden]
    )
    if not np.isfinite(effects).all():
        raise MechsymError(
            "The variables that are not in the log cannot be inferred from those that are. Log them too."
        )
    y[hidden] += np.einsum("nhs,sn->hn", np.linalg.pinv(effects.T), slopes - base)


def scatter(log: Log) -> Array:
    """The white noise in each variable, or zero.

    A smooth signal fades from high differences, and a solver's error shows in them as spikes. Noise does neither.
    """
    low, high = _differences(log, 4), _differences(log, 8)
    if high.shape[1] < 8:
        return np.zeros(len(log.y))
    usual, large = np.quantile(high, [0.5, 0.9], axis=1)
    is_even = large < (3.2 + 20 / high.shape[1] ** 0.5) * usual
    return np.where(log.observed & is_even & (usual > 0.5 * np.median(low, axis=1)), usual / 0.6745, 0)


def _differences(log: Log, order: int) -> Array:
    """Divided differences, scaled so that white noise keeps its size."""
    links = log.links[:5000]
    rows = links[:-order][links[order:] - links[:-order] == order, None] + np.arange(order + 1)
    times = log.t[rows] / log.span
    weights = 1 / (times[:, :, None] - times[:, None, :] + np.eye(order + 1)).prod(axis=2)
    return np.abs((log.y[:, rows] * weights).sum(axis=2)) / np.linalg.norm(weights, axis=1)
