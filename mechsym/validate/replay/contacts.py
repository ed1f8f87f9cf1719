"""Where a log meets a wall, a kink or sticking friction. Simulators differ there, so replay leaves it out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import sympy
from sympy import Expr

from mechsym.model.model import Wall
from mechsym.model.setup import Setup
from mechsym.model.switches import switches
from mechsym.validate.replay.log import Log
from mechsym.validate.replay.physics import Array, Physics, sliding
from mechsym.validate.replay.start import stated_start

SKIN = 0.005
"""Engines keep bodies a little off a surface: this fraction of the gap's range."""


class Contact(NamedTuple):
    kind: str
    """The kind of finding that a fault here is."""
    words: str
    touched: Array
    """For each link."""
    wall: Wall | None = None


@dataclass(frozen=True)
class Flights:
    physics: Physics
    log: Log
    """With every contact unlinked."""
    contacts: tuple[Contact, ...]


def flights(setup: Setup, log: Log) -> Flights:
    """Free flight, or sliding along one wall if the log has more of that."""
    model = setup.model
    walls = [wall for wall in model.walls if setup.holds(wall.active)]
    slides = [wall for wall in walls if len(model.positions) > 1 and not wall.gap.has(*model.speeds)]
    best = _flights(setup, log, walls, None)
    if len(best.log.links) < len(log.links) / 2:
        best = max(
            best,
            *(_flights(setup, log, walls, wall) for wall in slides),
            best,
            key=lambda f: len(f.log.links),
        )
    return best


def _flights(setup: Setup, log: Log, walls: list[Wall], resting_on: Wall | None) -> Flights:
    smooth = sliding(setup.model, resting_on)
    physics = Physics(smooth, smooth, setup.floats)
    linked = log.linked & np.isfinite(physics.flow().rate(log.t, log.y)).all(axis=0)[:-1]
    contacts = (
        () if setup.model.is_smooth else tuple(_contacts(setup, _Lookout(physics, log), walls, resting_on))
    )
    if (long := ~log.linked & (np.diff(log.t) > 0)).any():
        contacts += (Contact("extra-term", "across a gap in the log", long),)
    for contact in contacts:
        linked &= ~contact.touched
    return Flights(physics, replace(log, linked=linked), contacts)


class _Lookout:
    """Formulas at each link's two ends, and where free flight from its start would take them."""

    def __init__(self, physics: Physics, log: Log) -> None:
        self.physics, self.log = physics, log
        flow, self.t, spans = physics.flow(), log.t[:-1], np.diff(log.t)
        rate = np.nan_to_num(flow.rate(self.t, log.y[:, :-1]))
        self.straight = log.y[:, :-1] + spans * rate
        self.curved = log.y[:, :-1] + spans * flow.rate(self.t + spans / 2, log.y[:, :-1] + spans / 2 * rate)

    def values(self, formulas: tuple[Expr, ...]) -> tuple[Array, Array, Array, Array]:
        function, later = self.physics.formulas(formulas), self.log.t[1:]
        rows = function(self.log.t, self.log.y)
        return rows[:, :-1], rows[:, 1:], function(later, self.straight), function(later, self.curved)

    def skin(self, gap: Expr) -> float:
        function, log = self.physics.formulas([gap]), self.log
        gaps = function(log.t, log.y)[0]
        blur = sum(
            np.abs(function(log.t, log.y + 4 * log.noise * row[:, None])[0] - gaps)
            for row in np.eye(len(log.y))
        )
        return float(SKIN * np.ptp(gaps) + np.max(blur) + 1e-7 * log.scale[: log.positions].max(initial=0))

    def touches(self, gap: Expr) -> Array:
        start, end, straight, curved = (row[0] for row in self.values((gap,)))
        nearest = np.minimum(np.minimum(start, end), curved - 2 * np.abs(curved - straight))
        if not self.log.observed.all():
            nearest = np.minimum(nearest, np.minimum(start, end) - _widened(np.abs(end - start)))
        # A loop may turn the body round a step early.
        heading = straight - start
        turns = np.append((heading[:-1] < 0) & (heading[1:] > 0), False) & (start + 2 * heading < 0)
        return turns | ~(nearest > self.skin(gap))

    def launch(self, gap: Expr, stated: Array) -> Array:
        """The first links of a flight that the stated start sends away from the wall, which hold no impact."""
        approach = self.physics.formulas([self.physics.model.velocity_form(gap)])(
            np.zeros(1), stated[:, None]
        )
        start, end, _, curved = (row[0] for row in self.values((gap,)))
        rises = np.minimum(end, curved) > np.maximum(start, self.skin(gap))
        return np.logical_and.accumulate(rises) & (self.log.t[0] == 0) & (approach.item() > 0)

    def leaves(self, gap: Expr) -> Array:
        start, end, *_ = self.values((gap,))
        return _widened(np.maximum(np.abs(start), np.abs(end))[0] > self.skin(gap) / 10)

    def nears_zero(self, formulas: tuple[Expr, ...], resting_counts: bool) -> Array:
        start, end, *predicted = self.values(formulas)
        reach = np.max(
            [np.linalg.norm(np.nan_to_num(other - start), axis=0) for other in (end, *predicted)], axis=0
        )
        nearest = np.minimum(np.linalg.norm(start, axis=0), np.linalg.norm(end, axis=0))
        near = nearest <= reach if resting_counts else nearest < reach
        return near if self.log.observed.all() else _widened(near)


def _widened(values: Array) -> Array:
    padded = np.pad(values, 1, mode="edge")
    return np.maximum(np.maximum(padded[:-2], padded[2:]), values)


def _contacts(
    setup: Setup, lookout: _Lookout, walls: list[Wall], resting_on: Wall | None
) -> Iterator[Contact]:
    model = setup.model
    for wall in walls:
        touched = lookout.leaves(wall.gap) if wall is resting_on else lookout.touches(wall.gap)
        if wall.gap.has(*model.speeds):
            yield Contact("missing-term", "at the speed cap", touched)
        else:
            if not lookout.log.observed.all() and wall is not resting_on:
                # Only these links tie a log of positions to the stated start speed.
                touched = touched & ~lookout.launch(wall.gap, stated_start(setup))
            yield Contact("impact", "at the wall", touched, wall)
    for friction in (
        *model.frictions,
        *([resting_on.friction] if resting_on and resting_on.friction else []),
    ):
        yield Contact("wrong-term", "where friction may hold it", lookout.nears_zero(friction.slip, True))
    for reset in model.resets:
        if setup.holds(reset.active):
            near = lookout.nears_zero((reset.condition.lhs - reset.condition.rhs,), True)
            yield Contact("missing-term", "at the reset", near)
    breaks = any(isinstance(kink, sympy.sign | sympy.Heaviside | sympy.Piecewise) for kink in model.kinks)
    for switch in switches(model):
        yield Contact("wrong-term", "where the force switches", lookout.nears_zero((switch,), breaks))


def stretches(touched: Array) -> Array:
    """The first and last row of each run of touched links."""
    return np.flatnonzero(np.diff(np.pad(touched, 1).astype(int))).reshape(-1, 2)
