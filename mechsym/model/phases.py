"""Which phase comes next. Closed forms, steppers and the validator all follow these rules."""

from dataclasses import dataclass

import numpy as np
import sympy
from sympy import Expr

from mechsym.errors import MechsymError
from mechsym.model.choosing import Options, consistent_phase, seed_slip
from mechsym.model.collisions import Collision
from mechsym.model.gauges import gauge
from mechsym.model.jumps import Assignment, Impulse
from mechsym.model.model import Reset, Wall
from mechsym.model.phase import FREE, HELD, Element, Guard, Mode, Phase, acting_phase, elements, phase_of
from mechsym.model.probe import AT_REST, ROUNDING, Probe
from mechsym.model.setup import Setup
from mechsym.model.switches import is_gentle
from mechsym.notation.printing import text
from mechsym.notation.symbols import TIME

_MOST_OVERDUE = 1000


@dataclass(frozen=True)
class Transition:
    phase: Phase
    state: np.ndarray
    jumps: tuple[Assignment | Impulse, ...] = ()
    settled: bool = False
    """Whether ever smaller bounces have just ended in rest."""


class Phases:
    """The changes of phase in one run."""

    def __init__(self, setup: Setup) -> None:
        setup.require("Motion in phases", *setup.model.parameters, sympy.S.Zero)
        self.model = setup.model
        self.elements = elements(setup.model)
        self._off = {
            index
            for index, element in enumerate(self.elements)
            if isinstance(element.source, Wall | Reset) and not setup.holds(element.source.active)
        }
        self._probe = Probe(setup)
        for wall in setup.model.walls:
            if (restitution := self._probe(wall.restitution)[0]) < 0:
                raise MechsymError(f"A restitution is a ratio of speeds, so it cannot be {restitution:g}.")
        self._failed: set[Phase] = set()
        self._modes: list[Mode] = []
        self._jumps: list[Assignment | Impulse] = []

    def begin(self, t: float, state: np.ndarray, resumed: Phase | None = None) -> Transition:
        """`resumed` is the phase of a run that ended here: the state cannot tell if an event on the spot is past."""
        self._probe.move_to(t, state)
        if resumed:
            return Transition(resumed, state)
        self._modes = [None if index in self._off else FREE for index in range(len(self.elements))]
        self._failed, self._jumps = set(), []
        self._apply_overdue_resets()
        return self._settle(set(), None)

    def follow(self, phase: Phase, guard: Guard, t: float, state: np.ndarray) -> Transition:
        # A phase that ended as soon as it began was the wrong choice.
        self._failed = self._failed | {phase} if t == self._probe.known[TIME] else set()
        self._probe.move_to(t, state)
        self._modes, self._jumps = list(phase.modes), []
        fired, element = guard.element, self.elements[guard.element]
        touching = {index for index, mode in enumerate(phase.modes) if mode == HELD}
        if len(element.levels) == 1:
            touching.add(fired)
            if len(phase.history(fired)) > 1:
                self._probe.snap(phase.history(fired)[0])
        elif self._failed:
            touching.add(fired)
        source = element.source
        if isinstance(source, Reset) and (phase.modes[fired] == FREE or source.condition.rel_op == "=="):
            self._assign(source)
            self._apply_overdue_resets()
            touching = set()
        return self._settle(touching, fired)

    @property
    def _phase(self) -> Phase:
        """The modes chosen so far."""
        return phase_of(self.model, tuple(self._modes))

    def _assign(self, reset: Reset) -> None:
        self._jumps.append(Assignment(reset))
        self._probe.known.update(Assignment(reset).after(self._probe.known))

    def _apply_overdue_resets(self) -> None:
        """A reset whose condition already holds applies if that helps to end it, as wrapping round does."""
        probe = self._probe
        for _, element, mode in self._phase.of_kind("reset"):
            level, reset = element.levels[0], element.source
            for _ in range(_MOST_OVERDUE if mode is not None and reset.condition.rel_op != "==" else 0):
                after = gauge(level)({**probe.known, **Assignment(reset).after(probe.known)})[0]
                if probe.side(level) >= 0 or after <= probe(level)[0]:
                    break
                self._assign(reset)

    def _settle(self, touching: set[int], fired: int | None) -> Transition:
        options = self._options("switch", touching, fired)
        collision = Collision(self._probe, self._phase, touching)
        self._jumps += collision.impulses
        touching |= collision.walls.keys()
        if collision.impulses:
            touching = {index for index in touching if len(self._phase.history(index)) == 3}
            options = self._options("switch", touching, fired)
        for kind in ("wall", "friction", "reset"):
            options |= self._options(kind, touching, fired)
        if self._jumps:
            self._failed = set()
        phase = consistent_phase(self._probe, options, self._failed)
        for index, element, _ in phase.of_kind("switch"):
            if len(options[index]) > 1 and self._is_pinned(phase, element.levels[0]):
                phase = phase.with_mode(index, None)
        self._prepare_friction(phase, options)
        return Transition(phase, self._probe.state, tuple(self._jumps), collision.settled)

    def _is_pinned(self, phase: Phase, switch: Expr) -> bool:
        """Whether slanting contacts hold it at zero, where rounding would trip it. Its kink is then taken as it is."""
        if not (phase.holding and switch.has(*self.model.state) and is_gentle(self.model, switch)):
            return False
        held = [*(constraint.expr for constraint in phase.model.constraints), phase.branch(switch)]
        rows = np.array([self._probe(*phase.bare.gradient(expr)) for expr in held])
        is_slanting = np.isfinite(rows).all() and np.count_nonzero(rows[:-1], axis=1).max() > 1
        return bool(is_slanting and np.linalg.matrix_rank(rows) == np.linalg.matrix_rank(rows[:-1]))

    def _options(self, kind: str, touching: set[int], fired: int | None) -> dict[int, list[Mode]]:
        """The modes that each element's position and speed allow. Its mode becomes the likeliest."""
        options = {}
        for index, element, mode in self._phase.of_kind(kind):
            allowed: list[Mode] = [None]
            if len(element.levels) == 2:
                allowed = self._slip_modes(index, index in touching)
            elif index not in self._off:
                allowed = self._modes_of(index, element, index in touching, index == fired)
            if index == fired and mode in allowed:
                allowed = [other for other in allowed if other != mode] + [mode]
            options[index], self._modes[index] = allowed, allowed[0]
        return options

    def _slip_modes(self, index: int, is_stuck: bool) -> list[Mode]:
        slip = self._probe(*(self._phase.history(index, component)[0] for component in (0, 1)))
        if is_stuck or np.hypot(*slip) <= AT_REST * self._probe.fastest:
            return [HELD, 1, -1, 2, -2]
        main = int(np.argmax(np.abs(slip)))
        return [(main + 1) * int(np.sign(slip[main]))]

    def _modes_of(self, index: int, element: Element, touching: bool, fired: bool) -> list[Mode]:
        probe, source = self._probe, element.source
        *visible, _ = self._phase.history(index)
        one_sided = isinstance(source, Reset) and source.condition.rel_op != "=="
        side = 0 if touching or not visible else probe.side(visible[0])
        if isinstance(source, Wall) and side < 0:
            raise probe.refusal(
                f"the state is on the wrong side of {text(source.gap)} ≥ 0. Start on the free side."
            )
        if one_sided and not side and not fired:
            return [FREE]
        if not side and len(visible) == 2:
            side = probe.side(visible[1], AT_REST if fired else ROUNDING)
            if one_sided and not side and self._jumps:
                self._require_not_pressed(index, source)
        if side and not (isinstance(source, Wall) and side < 0):
            return [side]
        if element.kind == "switch" and visible and visible[0].has(*self.model.state):
            return [1, -1, HELD]
        return (
            [HELD, FREE]
            if element.kind == "wall"
            else [HELD, 1, -1]
            if element.kind == "friction"
            else [1, -1]
        )

    def _require_not_pressed(self, index: int, reset: Reset) -> None:
        self._probe.solve_forces(acting_phase(self.model, self._modes))
        if self._probe(self._phase.history(index)[-1])[0] < 0:
            raise self._probe.refusal(
                f"the body is at rest and pressed into {text(reset.condition)}, which a reset cannot hold up. "
                "For a surface to bounce and rest on, use .impact(...)."
            )

    def _prepare_friction(self, phase: Phase, options: Options) -> None:
        probe = self._probe
        for index, element, mode in phase.of_kind("friction"):
            if len(options[index]) > 1 and mode is not None:
                for component in range(len(element.levels)):
                    probe.snap(phase.history(index, component)[0])
                seed_slip(probe, phase, index)
            limit = phase.substitute(element.source.static)
            is_one_sided = element.wall is None and not element.source.static.has(sympy.Abs)
            if is_one_sided and probe.solve_forces(phase) and probe(limit)[0] < 0:
                raise probe.refusal(
                    "the normal force is negative, so that the body would leave its surface; or the coefficient "
                    "of friction is."
                )
