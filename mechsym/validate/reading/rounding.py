"""How finely a column was written, judged from its values, and the even clock behind rounded times."""

from collections.abc import Iterator

import numpy as np

_SAMPLE = 500
_EPSILON = float(np.finfo(float).eps)


def _sample(column: np.ndarray) -> np.ndarray:
    # The stride is prime to 30, since every tenth row of an evenly stepped column has a digit less.
    values = np.concatenate([column[:_SAMPLE], column[_SAMPLE :: len(column) // (30 * _SAMPLE) * 30 + 1]])
    return values[np.isfinite(values) & (np.abs(values) > 1e-290) & (np.abs(values) < 1e290)]


def _decade(values: np.ndarray) -> np.ndarray:
    return 10.0 ** np.floor(np.log10(np.abs(values).clip(1e-290, 1e290)))


def _on_grid(values: np.ndarray, step: np.ndarray | float) -> bool:
    counts = values / step
    return bool((np.abs(counts - np.round(counts)) <= 4 * _EPSILON * np.abs(counts)).all())


def resolution(column: np.ndarray) -> np.ndarray:
    """The step between the values that could have been written in each cell; zero at full precision."""
    values = _sample(column)
    decades = _decade(values)
    digits = next((n for n in range(13) if len(values) and _on_grid(values, decades / 10.0**n)), None)
    if digits is None:
        return np.zeros(len(column))
    finest = decades.min() / 10.0**digits
    steps = (10.0**-places for places in range(30) if 10.0**-places > 2 * finest)
    fixed = next((step for step in steps if _on_grid(values, step)), finest)
    found, large = np.full(len(column), fixed), np.abs(column) > 9 * fixed * 10.0**digits
    found[large] = _decade(column[large]) / 10.0**digits
    return found


def is_float32(column: np.ndarray) -> bool:
    """Whether the values are single-precision numbers, in full, to nine digits or in their shortest spelling."""
    values = _sample(column)[:300]
    values = values[np.abs(values) < 1e38]
    single = values.astype(np.float32)
    shortest = single.astype(str).astype(float)
    long_enough = not _on_grid(values, _decade(values) / 1e6)
    in_nine_digits = np.abs(single - values) <= 0.51e-8 * _decade(values)
    is_beyond_chance = len(set(values)) > 20 and in_nine_digits.all()
    return long_enough and bool((single == values).all() or (shortest == values).all() or is_beyond_chance)


def round_steps(step: float, digits: int = 5) -> Iterator[float]:
    """Steps near this one that a person would type, such as 0.02 or 1/60, the plainest first."""
    for places in range(digits):
        yield float(f"{step:.{places}e}")
        yield 1 / float(f"{1 / step:.{places}e}")


def even_times(times: np.ndarray, rounding: np.ndarray) -> np.ndarray | None:
    """The ticks of an even clock that would have been written as `times`, if there is one."""
    gaps = np.diff(times)
    every_row, usual = np.arange(len(times), dtype=float), np.median(gaps)
    counts = [every_row]
    strides = np.round(gaps / (usual or 1))
    odd = np.abs(gaps / (usual or 1) - strides) > 1e-6
    if 0 < odd.sum() <= 2 < len(gaps) / 5 and np.abs(gaps[odd] - usual).min() > usual / 20:
        # A last short step, or a row at an event: these times are exact as they stand.
        return None
    if usual > 2 * rounding.max() and (strides != 1).any():
        counts.append(np.concatenate([[0], np.cumsum(strides)]))
    for ticks in counts:
        if ticks[-1] > 0 and (step := _even_step(times, rounding, ticks)):
            first = round(times[0] / step) * step
            return ticks * step + (first if abs(first - times[0]) <= rounding[0] + 1e-6 * step else times[0])
    return None


def _even_step(times: np.ndarray, rounding: np.ndarray, ticks: np.ndarray) -> float | None:
    mean, gaps, strides = (times[-1] - times[0]) / ticks[-1], np.diff(times), np.diff(ticks)
    size = np.maximum(np.abs(times[1:]), np.abs(times[:-1]))
    unevenness = np.abs(gaps - strides * mean).max()
    if unevenness > 2 * rounding.max() + 1e-6 * size.max():
        return None
    if unevenness <= 4 * _EPSILON * size.max():
        steps = (*round_steps(mean, 8), gaps[0] / max(strides[0], 1))
        return next(
            (step for step in steps if (np.abs(gaps - strides * step) <= 4 * _EPSILON * size).all()), mean
        )
    # A clock summed in single precision drifts, but each of its gaps is still right to its last place.
    slip = np.where((rounding[1:] > 0) & (rounding[1:] < mean / 200), rounding[1:] + 1.2e-7 * size, 0)
    for step in (*round_steps(mean), float(np.polyfit(ticks, times, 1)[0])):
        offsets = times - ticks * step
        if (offsets - 0.505 * rounding).max() <= (offsets + 0.505 * rounding).min():
            return step
        if (np.abs(gaps - strides * step) <= slip).all() and np.ptp(
            offsets
        ) <= 1.2e-7 * size.sum() + slip.max():
            return step
    return None
