"""Choosing among the modes that positions and speeds leave open, by the forces that each choice would need."""

import math
from collections import deque
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from mechsym.model.phase import HELD, Mode, Phase, acting_phase, elements
from mechsym.model.probe import ROUNDING, Probe

type Options = Mapping[int, list[Mode]]
"""The modes open to each element, likeliest first."""

_TRIALS_PER_ELEMENT = 200


def consistent_phase(probe: Probe, options: Options, failed: Collection[Phase]) -> Phase:
    """Try the likeliest modes, and change those that their own forces contradict."""
    first = tuple(options[index][0] for index in range(len(options)))
    undecided = [index for index, allowed in options.items() if len(allowed) > 1]
    if not undecided:
        return acting_phase(probe.model, first)
    queue, seen = deque([first]), {first}
    least_fault, least_faulted = math.inf, None
    while queue and len(seen) < _TRIALS_PER_ELEMENT * len(first):
        modes = queue.popleft()
        phase = acting_phase(probe.model, modes)
        faults = dict.fromkeys(undecided, math.inf) if phase in failed else _faults(probe, phase, undecided)
        if not faults:
            return phase
        if max(faults.values()) < least_fault:
            least_fault, least_faulted = max(faults.values()), phase
        fresh = [changed for changed in _neighbours(modes, faults, options) if changed not in seen]
        seen.update(fresh)
        queue.extend(fresh)
    # Rounding can fault every choice; the least faulted is then the right one.
    if least_faulted is None:
        raise probe.refusal(
            "no state of contact and friction agrees with the forces. Two contacts may hold the same motion, "
            "which leaves their forces open: merge them, or make one a spring."
        )
    return least_faulted


def _neighbours(
    modes: tuple[Mode, ...], faults: dict[int, float], options: Options
) -> Iterator[tuple[Mode, ...]]:
    if len(faults) > 2:
        # Many independent contacts would take too long one at a time.
        following = {i: options[i][(options[i].index(modes[i]) + 1) % len(options[i])] for i in faults}
        yield tuple(following.get(index, mode) for index, mode in enumerate(modes))
    for index in sorted(faults, key=lambda index: -faults[index])[:3]:
        yield from ((*modes[:index], mode, *modes[index + 1 :]) for mode in options[index])


def _faults(probe: Probe, phase: Phase, undecided: list[int]) -> dict[int, float]:
    """By how much the forces in `phase` contradict the mode of each element."""
    saved = dict(probe.known)
    try:
        if not (all(seed_slip(probe, phase, index) for index in undecided) and probe.solve_forces(phase)):
            return dict.fromkeys(undecided, math.inf)
        margins = {
            index: _margin(probe, phase, index) for index in undecided if phase.modes[index] is not None
        }
        return {index: -margin for index, margin in margins.items() if margin < 0}
    finally:
        probe.known = saved


def _margin(probe: Probe, phase: Phase, index: int) -> float:
    mode = phase.modes[index] or HELD
    if mode == HELD:
        limits = (
            guard.expr + ROUNDING * guard.force_scale for guard in phase.guards if guard.element == index
        )
        return float(probe(*limits).min())
    return float(np.sign(mode) * probe(phase.substitute(phase.history(index, abs(mode) - 1)[-1]))[0])


def seed_slip(probe: Probe, phase: Phase, index: int) -> bool:
    """Slip in a plane has no direction at rest, so it starts from a trace of speed against the holding force.

    False if that is not the way that the phase has it slip.
    """
    element, mode = elements(phase.whole)[index], phase.modes[index]
    if len(element.levels) == 1 or not mode:
        return True
    if not probe.solve_forces(phase.with_mode(index, HELD)):
        return False
    way = -probe(*element.source.forces)
    main = way[abs(mode) - 1]
    if abs(main) < abs(way).max() or main * mode <= 0:
        return False
    trace = 1e-13 * (probe.fastest or 1e-3) / abs(main)
    for component in (0, 1, 0, 1):
        probe.snap(phase.history(index, component)[0], to=trace * way[component])
    return True
