"""The impulses at one moment: of walls that are being run into, and of a kink in a constraint."""

import numpy as np
import sympy
from sympy import Expr

from mechsym.model.jumps import Impulse, impulse
from mechsym.model.phase import FREE, Phase
from mechsym.model.probe import AT_REST, Probe

_CORNERED = 1e-6
"""The share of the largest speed at which a body rests in a corner: slower hops cannot tell the walls apart."""
_SLOW = 1e-2
_MOST_IMPULSES = 200


class Collision:
    """Resolves itself on construction, changing the probe's speeds."""

    def __init__(self, probe: Probe, phase: Phase, touching: set[int]) -> None:
        self._probe, self._phase = probe, phase
        self.walls = {
            index: element.source
            for index, element, mode in phase.of_kind("wall")
            if mode is not None
            and len(phase.history(index)) == 3
            and (index in touching or not probe.side(phase.history(index)[0]))
        }
        """Those that are touched, by their place among the elements."""
        self.impulses: list[Impulse] = []
        self.settled = False
        for index in self.walls.keys() - touching:
            probe.snap(phase.history(index)[0])
        self._resolve()

    def _heading(self, index: int, *share: float) -> int:
        return self._probe.side(self._phase.history(index)[1], *share)

    def _resolve(self) -> None:
        bare, zero = self._phase.bare, sympy.S.Zero
        kinked = any(self._probe.side(bare.velocity_form(c.expr), AT_REST) for c in bare.constraints)
        for _ in range(_MOST_IMPULSES):
            headings = {index: self._heading(index) for index in self.walls}
            if not (kinked or -1 in headings.values()):
                return
            if len(self.walls) > 1 and not any(self._heading(index, _CORNERED) for index in self.walls):
                self.settled = True
                self._strike(dict.fromkeys(self.walls, zero), may_open=False)
            else:
                self._strike(
                    {i: self._restitution(i) if way else zero for i, way in headings.items() if way <= 0}
                )
            kinked = False
        raise self._probe.refusal("the body is wedged between walls that keep throwing it back.")

    def _strike(self, restitutions: dict[int, Expr], may_open: bool = True) -> None:
        while True:
            walls = tuple((self._phase.history(index)[0], e) for index, e in restitutions.items())
            blow = impulse(self._phase.bare, walls)
            speeds, sizes = blow.outcome(self._probe.known)
            if len(walls) < 2 or not may_open or min(sizes) >= 0:
                break
            # A wall cannot pull, so that contact opens.
            del restitutions[list(restitutions)[int(np.argmin(sizes))]]
        self._probe.known.update(speeds)
        self.impulses.append(blow)

    def _restitution(self, index: int) -> Expr:
        """The wall's own, until the next hop would be too small to follow."""
        probe, restitution = self._probe, self.walls[index].restitution
        gap, rate, push = self._phase.history(index)
        if restitution == 0 or probe.side(rate * restitution, _SLOW):
            return restitution
        probe.solve_forces(self._phase.with_mode(index, FREE))
        rebound, pull = probe(rate * restitution, push)
        resolution = 1e-13 * np.abs(probe.with_slopes(gap)[2]) @ np.abs(probe.state)
        is_spent = not probe.side(rate * restitution, AT_REST) or rebound**2 < -pull * resolution
        if rebound and pull < 0 and is_spent:
            self.settled = True
            return sympy.S.Zero
        return restitution
