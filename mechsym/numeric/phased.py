"""A run through walls, friction, kinks and resets: one smooth leg after another."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from sympy import Basic, Expr

from mechsym.errors import MechsymError
from mechsym.model.model import Model
from mechsym.model.phase import HELD, Guard, Phase
from mechsym.model.phases import Phases
from mechsym.model.probe import ROUNDING
from mechsym.model.setup import Setup
from mechsym.notation.printing import number_text
from mechsym.numeric.leg import Leg

MOST_PHASES = 100_000
_MOST_WITHOUT_PROGRESS = 200

type RunLeg = Callable[[Model, float, np.ndarray, float, Sequence[Expr], Callable[[Basic], Basic]], Leg]


def legs_through_phases(
    setup: Setup,
    state: np.ndarray,
    t_end: float,
    run_leg: RunLeg,
    t0: float = 0.0,
    resumed: Phase | None = None,
) -> Iterator[tuple[Phase, Leg]]:
    """Stops after a leg that ends by time, or by a guard that `run_leg` added after the phase's own."""
    phases = Phases(setup)
    entry, t, stalled = phases.begin(t0, state, resumed), t0, 0
    held: tuple[Phase, Guard] | None = None
    for _ in range(MOST_PHASES):
        phase = entry.phase
        leg = run_leg(phase.steppable, t, entry.state, t_end, _padded_guards(phase), phase.substitute)
        yield phase, leg
        if leg.fired is None or leg.fired >= len(phase.guards):
            return
        guard, end = phase.guards[leg.fired], float(leg.t[-1])
        stalled = stalled + 1 if end - t <= ROUNDING * abs(end) else 0
        if stalled > _MOST_WITHOUT_PROGRESS:
            raise MechsymError(
                f"At t = {number_text(end, 7)} the same events ({guard.description}) follow each other without "
                "time advancing. For a surface that the body comes to rest on, use .impact(...) rather than a reset."
            )
        held = (phase, guard) if phase.modes[guard.element] == HELD else held if stalled else None
        if stalled > 1 and held and leg.stepping.dt and not leg.stepping.is_adaptive:
            phase, guard = held
            # A coarse step can overshoot a limit that the true motion is just leaving: hold on for one more.
            leg = run_leg(
                phase.steppable, end, leg.states[-1], min(end + leg.stepping.dt, t_end), (), phase.substitute
            )
            yield phase, leg
            end = float(leg.t[-1])
            if leg.fired is not None or end >= t_end:
                return
        entry, t = phases.follow(phase, guard, end, leg.states[-1]), end
    raise MechsymError(
        f"By t = {number_text(t, 7)} the motion had changed phase {MOST_PHASES:,} times, which is the limit. "
        "Ask for a shorter time."
    )


def _padded_guards(phase: Phase) -> tuple[Expr, ...]:
    """A force exactly at its limit, as on a slope with tan α = μ, must not slip by rounding."""
    memo = phase.model.memo
    if _padded_guards not in memo:
        memo[_padded_guards] = tuple(guard.expr + ROUNDING * guard.force_scale for guard in phase.guards)
    return memo[_padded_guards]
