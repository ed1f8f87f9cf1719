"""A whole run: the legs of a motion, one for each phase that it passes through."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import sympy
from sympy import Expr

from mechsym.errors import MechsymError
from mechsym.model.model import Model
from mechsym.model.setup import Setup
from mechsym.numeric.endings import Ending
from mechsym.numeric.evaluate import evaluator
from mechsym.numeric.failures import OutOfSteps
from mechsym.numeric.kernel import BY_DEFAULT, Stepping
from mechsym.numeric.leg import Leg, advance
from mechsym.numeric.one_sided import require_along
from mechsym.numeric.watch import AT_LAUNCH
lazy from mechsym.numeric.phased import legs_through_phases

type Substitute = Callable[[Expr], Expr]

_STEPS_PER_LEG = 200
"""What each change of phase counts as in the budget of steps."""
_COINCIDENT = 1e-11


class Piece(NamedTuple):
    leg: Leg
    substitute: Substitute
    """Puts the phase's signs and reactions into a formula."""
    phase: Any = None


@dataclass(frozen=True, eq=False)
class Run:
    pieces: tuple[Piece, ...]
    stopped: bool
    """Whether an ending fired, rather than the time running out."""

    @cached_property
    def t(self) -> np.ndarray:
        """The end of every step. The time of a jump appears twice, for before and after."""
        return self._joined([piece.leg.t for piece in self.pieces])

    @cached_property
    def states(self) -> np.ndarray:
        return self._joined([piece.leg.states for piece in self.pieces])

    def _joined(self, parts: list[np.ndarray]) -> np.ndarray:
        return parts[0] if len(parts) == 1 else np.concatenate(parts)[self._distinct]

    @cached_property
    def _distinct(self) -> np.ndarray:
        rows = np.concatenate([np.column_stack([piece.leg.t, piece.leg.states]) for piece in self.pieces])
        return np.append(True, (rows[1:] != rows[:-1]).any(axis=1))

    def along(self, formulas: Sequence[Expr]) -> np.ndarray:
        """A column for each formula, at the times `t`."""
        return self._joined(
            [_evaluated(piece, formulas, piece.leg.t, piece.leg.states) for piece in self.pieces]
        )

    def at(self, times: np.ndarray, formulas: Sequence[Expr] | None = None) -> np.ndarray:
        """A row of the state, or of the formulas, for each time. At a jump it is the one after."""
        width = len(self.pieces[0].leg.model.state if formulas is None else formulas)
        rows = np.empty((len(times), width))
        for piece, places in self._shares(times):
            states = piece.leg.at(times[places])
            rows[places] = states if formulas is None else _evaluated(piece, formulas, times[places], states)
        return rows

    def _shares(self, times: np.ndarray) -> Iterator[tuple[Piece, Any]]:
        if len(self.pieces) == 1:
            yield self.pieces[0], slice(None)
            return
        owners = np.searchsorted(self._later_starts, times, side="right")
        order = np.argsort(owners, kind="stable")
        used, firsts = np.unique(owners[order], return_index=True)
        yield from zip((self.pieces[i] for i in used), np.split(order, firsts[1:]), strict=False)

    @cached_property
    def _later_starts(self) -> np.ndarray:
        return np.array([piece.leg.t[0] for piece in self.pieces[1:]])

    def resampled(self, spacing: float) -> Run:
        """The same motion with its rows at the multiples of `spacing`, and at the ends of each phase."""
        return replace(
            self, pieces=tuple(piece._replace(leg=piece.leg.resampled(spacing)) for piece in self.pieces)
        )


def _evaluated(piece: Piece, formulas: Sequence[Expr], t: Any, states: np.ndarray) -> np.ndarray:
    leg = piece.leg
    return evaluator(leg.model, map(piece.substitute, formulas))(leg.values, t, states)


def _unchanged(expr: Expr) -> Expr:
    return expr


def start_state(setup: Setup) -> np.ndarray:
    if start_state not in setup.memo:
        setup.require("Stepping")
        numbers = {name: complex(value.xreplace(setup.values)) for name, value in setup.start.items()}
        for name, number in numbers.items():
            if number.imag or not math.isfinite(number.real):
                raise MechsymError(
                    f"With these values, {name} starts at {setup.start[name]}, which is not a real number."
                )
        setup.memo[start_state] = np.array([numbers[name].real for name in setup.model.state])
    return setup.memo[start_state].copy()


def run(
    setup: Setup,
    t_end: float,
    endings: Sequence[Ending] = (),
    stepping: Stepping = BY_DEFAULT,
    t0: float = 0.0,
    state: Any = None,
    report: Callable[[float], None] | None = None,
    phase: Any = None,
) -> Run:
    """Follow the motion from its start, or from `state` at `t0` in `phase`, until `t_end` or one of the endings."""
    state = start_state(setup) if state is None else np.array(state, dtype=float)
    if setup.model.is_smooth:
        leg = advance(setup.model, setup.floats, t0, state, t_end, (), stepping, endings, report)
        motion = Run((Piece(leg, _unchanged),), leg.fired is not None)
    else:
        runner = _Runner(setup, endings, stepping, report, t0)
        phases = legs_through_phases(setup, state, t_end, runner.run_leg, t0, phase)
        motion = Run(tuple(Piece(leg, phase.substitute, phase) for phase, leg in phases), runner.stopped)
    if setup.model.one_sided:
        require_along(setup, motion.t, motion.at)
    return motion


class _Runner:
    """Runs the legs of a motion in phases, and sees to the endings that fall on a change of phase."""

    def __init__(
        self,
        setup: Setup,
        endings: Sequence[Ending],
        stepping: Stepping,
        report: Callable[[float], None] | None,
        t0: float,
    ) -> None:
        self.values, self.endings, self.stepping, self.report = setup.floats, endings, stepping, report
        self.steps = 0
        self.launched = t0 * (1 + AT_LAUNCH)
        self.stopped = False
        self.scales = np.zeros(len(endings))
        """How far from zero each ending has been."""

    def run_leg(
        self,
        model: Model,
        t0: float,
        state: Any,
        t_end: float,
        guards: Sequence[Expr],
        substitute: Substitute,
    ) -> Leg:
        if self.steps >= self.stepping.most_steps:
            raise OutOfSteps(t0, self.steps, t_end)
        endings = [ending.rewritten(substitute) for ending in self.endings]
        met = self._met(model, endings, np.array([t0]), np.array([state]))
        stepping = replace(self.stepping, most_steps=self.stepping.most_steps - self.steps)
        leg = advance(
            model,
            self.values,
            t0,
            state,
            t_end if met is None else t0,
            guards,
            stepping,
            endings,
            self.report,
        )
        self.steps += len(leg.t) + _STEPS_PER_LEG
        if leg.fired is not None and leg.fired < len(guards):
            met = self._met(model, endings, leg.t, leg.states)
        if met is not None:
            leg = replace(leg, fired=len(guards) + met)
        self.stopped = leg.fired is not None and leg.fired >= len(guards)
        return leg

    def _met(self, model: Model, endings: list[Ending], t: np.ndarray, states: np.ndarray) -> int | None:
        """The ending, if any, that has come to zero by the last of these states."""
        if not endings or t[-1] < self.launched:
            return None
        provisos = [sympy.Piecewise((1, ending.provided), (0, True)) for ending in endings]
        table = evaluator(model, [*(ending.expr for ending in endings), *provisos])(self.values, t, states)
        sizes, allowed = np.abs(table[:, : len(endings)]), table[-1, len(endings) :]
        self.scales = np.fmax(self.scales, sizes.max(axis=0))
        met = (sizes[-1] < _COINCIDENT * self.scales) & (allowed > 0)
        return next((i for i, ending in enumerate(endings) if met[i] and not ending.strict), None)
