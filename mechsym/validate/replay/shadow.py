"""How nearly a log follows a hypothesis: this physics, stepped by this scheme so many times a row."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mechsym.validate.replay.log import Log
from mechsym.validate.replay.physics import Array, March, Physics
from mechsym.validate.replay.schemes import EXACT, Scheme
from mechsym.validate.replay.smoother import smooth

NEGLIGIBLE = 3e-6
"""A value typed with six digits is off by up to this fraction, which is no fault."""
_NODES = ((2, 3, 5), (4, 6, 9, 13), (6, 8, 12, 16, 24), (12, 16, 24, 32, 48, 64))
_HALF_STEP = math.sqrt(3)
_MOST_PASSES = 10


@dataclass(frozen=True)
class Hypothesis:
    physics: Physics
    scheme: Scheme
    count: int

    def march(self, settings: Any = None) -> March:
        flow, step = self.physics.flow(settings), self.scheme.step

        def march(t: Array, y: Array, h: Array, counts: Any) -> Array:
            for done in range(int(np.max(counts))):
                stepped = step(flow, t + done * h, y, h)
                y = np.where(done < counts, stepped, y) if np.ndim(counts) else stepped
            return y

        if self.physics.distortion is None:
            return march
        return self.physics.distortion(march, flow.values[self.physics.knobs[0].symbol])

    def nodes(self, log: Log) -> tuple[int, ...]:
        """The counts of steps that are really taken.

        Very many steps would be slow. Their result is a smooth function of h, which a few coarser runs fix.
        """
        turn, finest = (
            log.pace * log.span,
            ((log.noise.mean(axis=1) + log.leeway) / log.scale)[log.observed].min(),
        )
        if self.scheme is not EXACT and not self.scheme.carries:
            for nodes in _NODES:
                error = turn / self.count * math.prod(turn / node for node in nodes)
                if self.count > sum(nodes) and (
                    error < finest / 30 or (nodes is _NODES[-1] and self.count > 500)
                ):
                    return nodes
        return (self.count,)

    def advance(self, log: Log, y: Array, settings: Any = None) -> Array:
        """States at the start of each link, carried to its end."""

        def stepped(hypothesis: Hypothesis, count: int) -> Array:
            counts = log.counts(count)
            return hypothesis.march(settings)(log.t[log.links], y, log.spans / counts, counts)

        nodes, count = self.nodes(log), self.count
        if len(nodes) == 1:
            return stepped(self, count)
        exact = stepped(replace(self, scheme=EXACT), math.ceil(len(nodes) * log.pace * log.span))
        total = exact.copy()
        for node in nodes:
            others = ((1 / count - 1 / other) / (1 / node - 1 / other) for other in nodes if other != node)
            total += node / count * math.prod(others) * (stepped(self, node) - exact)
        return total

    def whole_state(self, t: Any, y: Array) -> Array:
        """With the acceleration appended, for a loop that carries it."""
        if not self.scheme.carries:
            return y
        flow = self.physics.flow()
        return np.concatenate([y, flow.rate(t, y)[flow.positions :]])


@dataclass(frozen=True, eq=False)
class Fit:
    """The physics of `hypothesis` holds the best settings of its knobs."""

    log: Log
    hypothesis: Hypothesis
    states: Array
    residual: Array
    """In units of what is allowed: the rows' distances from the states, above the links' defects."""
    effects: Array
    """What a unit change of each knob would add to the residual."""

    @cached_property
    def misfit(self) -> float:
        squares = float(np.square(self.residual).sum())
        return (
            math.sqrt(squares / (len(self.log.t) * self.log.observed.sum()))
            if squares < math.inf
            else math.inf
        )

    @cached_property
    def reproduces(self) -> bool:
        """Whether nothing is left but rounding, or else scatter that has no pattern."""
        if not self.misfit < 3:
            return False
        chance = len(self.log.t) ** -0.5
        if not self.log.is_scattered:
            excess = np.maximum(np.abs(self.residual) - _HALF_STEP, 0)
            return bool(excess.max() < 2.5 and np.sqrt(np.square(excess).mean(axis=1)).max() < 0.1 + chance)
        power = np.square(self.residual).mean(axis=1)
        echo = (self.residual[:, 1:] * self.residual[:, :-1]).mean(axis=1) / np.maximum(power, 0.3)
        return bool(power.max() < 1.6 + 10 * chance and echo.max() < 0.05 + 3.5 * chance)

    @property
    def defects(self) -> Array:
        """What the log adds on each link to what the hypothesis gives."""
        return self.residual[len(self.log.y) :, self.log.links] * self.log.leeway[:, None]

    @cached_property
    def uncertainties(self) -> Array:
        effects = self.effects.reshape(len(self.effects), -1)
        return np.sqrt(np.diag(np.linalg.pinv(effects @ effects.T))) * max(1, self.misfit)

    @property
    def step(self) -> float:
        return self.log.span / self.hypothesis.count


class _Linear(NamedTuple):
    """The first case is the log itself; the others are the effect of each knob."""

    residuals: Array
    corrections: Array


def shadow(log: Log, hypothesis: Hypothesis, states: Array | None = None, pin: Array | None = None) -> Fit:
    """Gauss-Newton on the states and the knobs. `pin` fixes the first state, except where it is NaN.

    It may go on to the acceleration that a loop carries.
    """
    physics, size = hypothesis.physics, len(log.y)
    z = hypothesis.whole_state(log.t, log.y if states is None or log.is_precise else states)
    settings, scales = physics.settings, np.array([knob.scale for knob in physics.knobs])
    best = Fit(log, hypothesis, z[:size], np.full((2 * size, len(log.t)), np.inf), np.zeros((len(scales), 1)))
    for _ in range(_MOST_PASSES):
        linear = _linearised(log, hypothesis, z, settings, pin)
        actual = linear and Fit(
            log, _with(hypothesis, settings), z[:size], linear.residuals[0], linear.residuals[1:]
        )
        if not (linear and actual and (actual.misfit < 1.2 * best.misfit or not len(scales))):
            if np.array_equal(settings, best.hypothesis.physics.settings):
                break
            settings = (settings + 2 * best.hypothesis.physics.settings) / 3
            continue
        best, change = actual, _best_change(linear.residuals)
        gain = np.tensordot(change, linear.residuals[1:], 1)
        correction = linear.corrections[0] + np.tensordot(change, linear.corrections[1:], 1)
        stays_near = _stays_near(log, z[:size] + correction[:size])
        z, settings = z + correction * stays_near, settings + change
        predicted = Fit(log, _with(hypothesis, settings), z[:size], actual.residual + gain, actual.effects)
        turned = np.max(np.abs(change) / np.maximum(np.abs(settings), scales), initial=0)
        left_by_knobs = math.sqrt(np.square(gain).mean()) * (turned + 1e-3)
        left_by_states = _left_by(log, correction) if stays_near else 0
        if left_by_knobs + left_by_states < 0.03 * max(1, predicted.misfit):
            return predicted
    return best


def _with(hypothesis: Hypothesis, settings: Array) -> Hypothesis:
    return replace(hypothesis, physics=hypothesis.physics.with_settings(settings))


def _best_change(residuals: Array) -> Array:
    if len(residuals) == 1:
        return np.zeros(0)
    flat = residuals.reshape(len(residuals), -1)
    sizes = np.linalg.norm(flat[1:], axis=1) + 1e-300
    return -np.linalg.lstsq(flat[1:].T / sizes, flat[0], rcond=1e-9)[0] / sizes


def _stays_near(log: Log, states: Array) -> bool:
    """A wrong hypothesis is judged where the data are, not followed to where it leads."""
    allowed = np.where(
        log.observed[:, None], 0.03 * log.scale[:, None] + 6 * log.noise, 3 * log.scale[:, None]
    )
    return bool((np.abs(states - log.y) <= allowed).all())


def _left_by(log: Log, correction: Array) -> float:
    """What a linear step of this size gets wrong, in units of the residual."""
    moved = float(
        np.max(np.sqrt(np.square(correction).mean(axis=1)) / _extended(log, log.scale, len(correction)))
    )
    finest = np.min(((log.noise.mean(axis=1) + log.leeway) / log.scale)[log.observed])
    return moved * (moved + 1e-6) / finest


def _linearised(
    log: Log, hypothesis: Hypothesis, z: Array, settings: Array, pin: Array | None
) -> _Linear | None:
    size, knobs = len(log.y), hypothesis.physics.knobs
    direct = log.is_precise and len(z) == size
    nudged = 0 if direct else len(z)
    nudges = 1e-6 * _extended(log, np.maximum(log.scale, 1e-3 * log.magnitude), len(z))
    turns = 1e-5 * np.maximum(np.abs(settings), [knob.scale for knob in knobs])
    cases = np.eye(1 + len(knobs) + nudged)
    starts = z[:, None, log.links] + (
        0 if direct else (nudges[:, None] * cases[1 + len(knobs) :])[:, :, None]
    )
    tried = settings[:, None] + turns[:, None] * cases[1 : 1 + len(knobs)]
    ends = hypothesis.advance(
        log, np.broadcast_to(starts, (len(z), len(cases), len(log.links))), tried[:, :, None]
    )
    if not np.isfinite(ends).all():
        return None
    slopes = (ends[:, 1:] - ends[:, :1]) / np.append(turns, nudges[:nudged])[:, None]
    defects = np.concatenate([(ends[:, 0] - z[:, log.links + 1])[:, None], slopes[:, : len(knobs)]], axis=1)
    linear = _Linear(np.zeros((1 + len(knobs), 2 * size, len(log.t))), np.zeros((1 + len(knobs), *z.shape)))
    target, noise = _observations(log, pin)
    if direct:
        linear.residuals[:, size:, log.links] = -defects.transpose(1, 0, 2) / log.leeway[:, None]
        linear.residuals[0, :size, 0] = (target - z)[:, 0] / (noise[:, 0] + log.leeway)
        return linear
    unit = _extended(log, _units(log), len(z))
    weights, misses = np.zeros(z.T.shape), np.zeros((1 + len(knobs), *z.T.shape))
    weights[:, :size], misses[0, :, :size] = (
        np.square(unit[:size] / noise.T),
        (target - z[:size]).T / unit[:size],
    )
    if pin is not None and len(pin) > size:
        weights[0, size:] = 1e6 * ~np.isnan(pin[size:])
        misses[0, 0, size:] = np.nan_to_num(pin[size:] - z[size:, 0]) / unit[size:]
    jacobians = slopes[:, len(knobs) :].transpose(2, 0, 1) * unit / unit[:, None]
    leeway = _extended(log, log.leeway, len(z)) / unit
    solved = smooth(jacobians, log.links, weights, leeway, misses, defects.transpose(1, 2, 0) / unit)
    if solved is None or not np.isfinite(solved[0]).all():
        return None
    corrections, slips = solved
    linear.residuals[:, :size] = ((misses - corrections) * np.sqrt(weights)).transpose(0, 2, 1)[:, :size]
    linear.residuals[:, size:, log.links] = slips.transpose(0, 2, 1)[:, :size]
    linear.corrections[:] = (corrections * unit).transpose(0, 2, 1)
    return linear


def _extended(log: Log, sizes: Array, count: int) -> Array:
    """Sizes for `count` variables: accelerations that a loop carries take theirs from the speeds."""
    return np.append(sizes, sizes[log.positions :] / log.span)[:count]


def _observations(log: Log, pin: Array | None) -> tuple[Array, Array]:
    target = log.y.copy()
    noise = np.where(log.observed[:, None], log.noise + log.leeway[:, None] / 100, np.inf)
    if pin is not None:
        pin = pin[: len(target)]
        stated = ~np.isnan(pin)
        target[stated, 0], noise[stated, 0] = pin[stated], start_leeway(log, pin)[stated]
    return target, noise


def start_leeway(log: Log, start: Array) -> Array:
    return (
        NEGLIGIBLE * np.minimum(np.abs(start), log.scale)
        + 1e-9 * log.scale
        + 2 * log.arithmetic * log.magnitude
    )


def _units(log: Log) -> Array:
    """About the uncertainty of each variable, so that the banded system's entries are near 1."""
    unit = log.noise.mean(axis=1) + log.leeway
    typical = np.max((unit / log.scale)[log.observed]) / min(1, log.pace * log.span)
    return np.where(log.observed, unit, np.maximum(unit, typical * log.scale))
