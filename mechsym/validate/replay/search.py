"""Which scheme, and how many of its steps to a row, comes nearest to a log."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mechsym.validate.reading.rounding import round_steps
from mechsym.validate.replay.log import Log
from mechsym.validate.replay.physics import Array, Physics
from mechsym.validate.replay.schemes import EXACT, Scheme, engine_schemes, textbook_schemes
from mechsym.validate.replay.shadow import Fit, Hypothesis, shadow

type Pin = Callable[[Hypothesis], Array | None]
"""The first state that a hypothesis must pass through."""

_MOST_STEPS = 10**7
_MOST_FOLLOWED = 5
_MOST_PROBED = 20
_STEPS_TO_SPEND = 2400
"""A log that nothing reproduces would otherwise lead the search on and on."""
_FAVOURITES = (
    *(1 / rate for rate in (30, 60, 120, 240, 480)),
    *(m * 10.0**e for m in (1, 2, 2.5, 5) for e in range(-9, 7)),
)


@dataclass(frozen=True)
class Trials:
    """Everything that a search tried."""

    exact: Fit
    fits: tuple[Fit, ...]

    @cached_property
    def matches(self) -> list[Fit]:
        """For each scheme that reproduces the log, its likeliest step; the likeliest first."""
        ranked = sorted((fit for fit in self.fits if fit.reproduces), key=implausibility)
        likeliest: dict[Scheme, Fit] = {}
        for fit in ranked:
            likeliest.setdefault(fit.hypothesis.scheme, fit)
        return list(likeliest.values())

    @property
    def reproduces(self) -> bool:
        return self.exact.reproduces or bool(self.matches)

    @property
    def is_plain(self) -> bool:
        """Whether one step to each row of the file reproduces it, than which nothing is likelier."""
        return bool(self.matches) and self.matches[0].hypothesis.count == self.exact.log.stride

    @cached_property
    def best(self) -> Fit:
        if self.reproduces:
            return (self.matches or [self.exact])[0]
        return min((self.exact, *self.fits), key=lambda fit: fit.misfit)


def is_favourite(step: float) -> bool:
    return any(math.isclose(step, favourite, rel_tol=1e-6) for favourite in _FAVOURITES)


def implausibility(fit: Fit) -> float:
    """In units of χ²: the misfit, and how unusual the step and the habits are."""
    hypothesis, step = fit.hypothesis, fit.step
    # Arithmetic seldom loses as much as it may, so its part counts for more than the rounding's.
    squares = float(np.square(fit.residual).reshape(2, -1).sum(axis=1) @ (1, 10))
    digits = next(
        (n // 2 for n, plain in enumerate(round_steps(step, 3)) if math.isclose(plain, step, rel_tol=1e-6)), 3
    )
    oddness = 0 if is_favourite(step) else 1 + digits
    method = hypothesis.scheme.method
    rarity = 5 * len(hypothesis.scheme.habits) + 6 * (method.implicit or (method.split and method.order > 2))
    return squares + 3 * oddness + 3 * math.log(hypothesis.count) + rarity


def exact_flow(log: Log, physics: Physics) -> Hypothesis:
    """With steps enough that more would change nothing that the log could show."""
    starts, allowed = log.y[:, log.links], log.leeway + log.noise.mean(axis=1) * log.observed / 1000
    hypothesis = Hypothesis(physics, EXACT, 1)
    ends = hypothesis.advance(log, starts)
    while hypothesis.count < 64:
        finer = replace(hypothesis, count=2 * hypothesis.count)
        coarse, ends = ends, finer.advance(log, starts)
        if (np.quantile(np.abs(ends - coarse), 0.98, axis=1, method="lower") <= allowed / 3).all():
            break
        hypothesis = finer
    return hypothesis


class Search:
    """Tries the textbook methods, and then the engines' habits if none of those will do."""

    def __init__(self, log: Log, physics: Physics, pin: Pin = lambda _: None) -> None:
        self.log, self.pin = log, pin
        flow = exact_flow(log, physics)
        self.exact = shadow(log, flow, pin=pin(flow))
        self._near = (
            self.exact if self.exact.misfit < math.inf else replace(self.exact, hypothesis=flow, states=log.y)
        )
        self._tried: dict[tuple[Scheme, int], Fit] = {}
        self._promises: dict[Fit, float] = {}
        self._steps_left = _STEPS_TO_SPEND // (3 if physics.knobs else 1)

    def run(self, schemes: Sequence[Scheme] | None = None) -> Trials:
        model = self._near.hypothesis.physics.model
        textbook = textbook_schemes(model) if schemes is None else schemes
        everything = [*textbook, *engine_schemes(model)] if schemes is None else schemes
        if self.exact.reproduces:
            # No step error shows, so any smaller step would do as well. Only one step to a row can be named.
            for scheme in textbook:
                self._fit(scheme, self.log.stride)
            return self._trials()
        turn = self.log.pace * self.log.span
        counts = {1, min(16, math.ceil(3 * turn))} if turn > 0.5 else {1}
        self._explore(textbook, counts)
        if self._trials().is_plain:
            # Schemes often coincide, on a linear or a constant force, and all that do are named.
            order = self._trials().best.hypothesis.scheme.order
            for scheme in everything if self.log.stride == 1 else (s for s in textbook if s.order == order):
                self._fit(scheme, self.log.stride)
            return self._trials()
        if not (self.log.is_precise and self._trials().matches):
            self._explore(everything, counts)
        # Near the right step, errors that one step to a row distorts take their true shape, and ties show.
        for _ in range(2):
            best = self._trials().best
            count = best.hypothesis.count if best.reproduces else max(2, best.hypothesis.count)
            is_near = best.misfit < max(3, 0.9 * self.exact.misfit) and not self.log.is_precise
            if best.hypothesis.scheme is not EXACT and self._steps_left > 0 and (best.reproduces or is_near):
                self._explore(everything, {min(count, _MOST_PROBED)})
        # A probe misjudges a loop that carries its acceleration, whose error is much like simpler loops'.
        for scheme in (scheme for scheme in everything if scheme.carries):
            best = self._trials().best
            count = best.hypothesis.count
            if not best.reproduces and best.misfit < 0.35 * self.exact.misfit and count <= 2 * _MOST_PROBED:
                self._follow(self._fit(scheme, count))
        return self._trials()

    def _trials(self) -> Trials:
        return Trials(
            self.exact, tuple(fit for (_, count), fit in self._tried.items() if count % self.log.stride == 0)
        )

    def _fit(self, scheme: Scheme, count: int) -> Fit:
        if (scheme, count) not in self._tried:
            hypothesis = replace(self._near.hypothesis, scheme=scheme, count=count)
            self._steps_left -= sum(hypothesis.nodes(self.log))
            self._tried[scheme, count] = shadow(self.log, hypothesis, self._near.states, self.pin(hypothesis))
        return self._tried[scheme, count]

    def _explore(self, schemes: Sequence[Scheme], counts: set[int]) -> None:
        probes = [
            min((self._fit(scheme, count) for count in counts), key=self._promise) for scheme in schemes
        ]
        for probe in sorted(probes, key=self._promise)[:_MOST_FOLLOWED]:
            if self._trials().is_plain:
                break
            found, distance = self._trials(), min(1, abs(1 - self._share(probe)))
            blur = 0.1 * distance * self.exact.misfit * (not self.log.is_precise)
            if self._promise(probe) > (
                1.3 * max(1, found.best.misfit) + blur if found.matches else 0.95 * self.exact.misfit
            ):
                break
            if self._steps_left > 0:
                self._follow(probe)

    def _share(self, fit: Fit) -> float:
        """How much of this scheme's step error the log shows: 1 if all, 1/2 if half."""
        if math.inf in (fit.misfit, self.exact.misfit):
            return math.nan
        error = self.exact.residual - fit.residual
        return float((self.exact.residual * error).sum() / (np.square(error).sum() + 1e-300))

    def _promise(self, fit: Fit) -> float:
        """The misfit that the scheme should reach with the right step."""
        share = self._share(fit)
        if not share > 0:
            return min(fit.misfit, self.exact.misfit)
        # No step is longer than a row of the file.
        share = min(share, (fit.hypothesis.count / self.log.stride) ** fit.hypothesis.scheme.order)
        if fit not in self._promises:
            self._promises[fit] = replace(
                fit, residual=(1 - share) * self.exact.residual + share * fit.residual
            ).misfit
        return self._promises[fit]

    def _follow(self, fit: Fit) -> None:
        """Step error goes as a power of the step, so the share of it that shows tells the step."""
        scheme, stride, order = fit.hypothesis.scheme, self.log.stride, float(fit.hypothesis.scheme.order)
        for _ in range(6):
            count, share = fit.hypothesis.count, self._share(fit)
            if (
                not share > 0
                or (wanted := count * share ** (-1 / order)) > _MOST_STEPS
                or (scheme.carries and wanted > 200)
            ):
                return
            nearest = (
                stride * max(1, round(wanted / stride)) if count >= stride or wanted > 4 * stride else stride
            )
            if nearest == count:
                break
            promised, fit = self._promise(fit), self._fit(scheme, nearest)
            if self._promise(fit) > max(3, 0.9 * promised) and not fit.reproduces and nearest > 30:
                return
            if self._share(fit) > 0:
                order = float(np.clip(math.log(self._share(fit) / share) / math.log(nearest / count), 1, 8))
        if fit.misfit < 3 and not (self.log.is_precise or self._trials().is_plain):
            self._try_neighbours(fit)

    def _try_neighbours(self, fit: Fit) -> None:
        """Rounding leaves the step uncertain, and a plain step is likelier than an odd one."""
        count, stride, span = fit.hypothesis.count, self.log.stride, self.log.span
        plain = {round(span / step) for step in _FAVOURITES if abs(span / step - round(span / step)) < 1e-6}
        for other in {count - stride, count + stride, *plain}:
            if 0.45 * count < other < 2.2 * count and (other in plain or count < 12 * stride):
                self._fit(fit.hypothesis.scheme, other)
