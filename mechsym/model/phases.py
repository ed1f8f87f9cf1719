"""Which phase comes next. Closed forms, steppers and the validator all follow these rules."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import sympy
from sympy import Expr, Symbol

from mechsym.errors import MechsymError
from mechsym.model.gauges import gauge, solution
from mechsym.model.jumps import Assignment, Impulse, impulse
from mechsym.model.model import Friction, Reset, Wall
from mechsym.model.phase import FREE, HELD, Element, Guard, Mode, Phase, elements, phase_of
from mechsym.model.setup import Setup
from mechsym.notation.printing import number_text, text
from mechsym.notation.symbols import TIME

ROUNDING = 1e-12
_AT_REST = 1e-9
"""A speed below this share of the largest so far is no longer followed."""
_CORNERED = 1e-6
"""The same in a corner, where slower hops could not tell the walls apart."""
_SLOW = 1e-2
_MOST_TRIALS = 200


@dataclass(frozen=True)
class Transition:
    phase: Phase
    state: np.ndarray
    jumps: tuple[Assignment | Impulse, ...] = ()
    settled: bool = False
    """Whether ever smaller bounces have just ended in rest."""


class Phases:
    """The changes of phase in one run. It remembers how large the motion has been, to know what counts as zero."""

    def __init__(self, setup: Setup) -> None:
        setup.require("Motion in phases", *setup.model.parameters, sympy.S.Zero)
        self.model = setup.model
        self.elements = elements(setup.model)
        self._off = {
            index
            for index, element in enumerate(self.elements)
            if isinstance(element.source, Wall | Reset) and not setup.holds(element.source.active)
        }
        self._known: dict[Symbol, float] = {**setup.floats, **dict.fromkeys(self.model.variables, 0.0)}
        self._sizes = np.zeros(len(self.model.state))
        self._failed: set[Phase] = set()
        self._modes: list[Mode] = []
        self._jumps: list[Assignment | Impulse] = []
        self._settled = False

    def begin(self, t: float, state: Sequence[float]) -> Transition:
        self._arrive(t, state, [None if index in self._off else FREE for index in range(len(self.elements))])
        self._failed = set()
        self._apply_overdue_resets()
        return self._settle(set(), None)

    def follow(self, phase: Phase, guard: Guard, t: float, state: Sequence[float]) -> Transition:
        # A phase that ended as soon as it began was the wrong choice.
        self._failed = self._failed | {phase} if t == self._known[TIME] else set()
        self._arrive(t, state, list(phase.modes))
        fired, element = guard.element, self.elements[guard.element]
        touching = {index for index, mode in enumerate(phase.modes) if mode == HELD}
        if len(element.levels) == 1:
            touching.add(fired)
            self._snap(fired)
        source = element.source
        if isinstance(source, Reset) and (phase.modes[fired] == FREE or source.condition.rel_op == "=="):
            self._assign(source)
            self._apply_overdue_resets()
            touching = set()
        return self._settle(touching, fired)

    def _arrive(self, t: float, state: Sequence[float], modes: list[Mode]) -> None:
        self._known.update(zip((TIME, *self.model.state), (t, *state), strict=True))
        self._sizes = np.maximum(self._sizes, np.abs(state))
        self._modes, self._jumps, self._settled = modes, [], False

    @property
    def _phase(self) -> Phase:
        return phase_of(self.model, tuple(self._modes))

    @property
    def _state(self) -> np.ndarray:
        return np.array([self._known[name] for name in self.model.state])

    def _refusal(self, why: str) -> MechsymError:
        return MechsymError(f"At t = {number_text(self._known[TIME], 7)}, {why}")

    def _history(self, index: int, component: int = 0, phase: Phase | None = None) -> list[Expr]:
        """A level and its time derivatives, as far as the one that holds accelerations."""
        phase = phase or self._phase
        key = (Phases, index, component)
        if key not in phase.bare.memo:
            found = [phase.branch(self.elements[index].levels[component])]
            unknowns = (*self.model.accelerations, *self.model.reactions)
            while len(found) < 3 and not found[-1].has(*unknowns):
                found.append(phase.bare.derivative(found[-1]))
            phase.bare.memo[key] = found
        return phase.bare.memo[key]

    def _slopes(self, expr: Expr) -> tuple[float, np.ndarray]:
        key = (Phases, expr)
        if key not in self.model.memo:
            self.model.memo[key] = gauge(expr, *(expr.diff(name) for name in (TIME, *self.model.state)))
        numbers = self.model.memo[key](self._known)
        slopes = numbers[1:]
        slopes[~np.isfinite(slopes)] = 0
        return numbers[0], slopes

    def _side(self, expr: Expr, share: float = ROUNDING) -> int:
        """The sign of `expr`, which is 0 within `share` of how much the motion has moved it."""
        value, slopes = self._slopes(expr)
        if math.isnan(value):
            raise self._refusal(f"{text(expr)} has no real value.")
        noise = share * np.abs(slopes[1:]) @ self._sizes + 1e-15 * abs(slopes[0] * self._known[TIME])
        return 0 if abs(value) <= noise else 1 if value > 0 else -1

    def _snap(self, index: int, component: int = 0, to: float = 0.0) -> None:
        """Remove what rounding has left of a level that is zero."""
        if len(self._history(index, component)) > 1:
            value, slopes = self._slopes(self._history(index, component)[0])
            if norm := slopes[1:] @ slopes[1:]:
                self._known.update(
                    zip(self.model.state, self._state - (value - to) * slopes[1:] / norm, strict=True)
                )

    def _assign(self, reset: Reset) -> None:
        self._jumps.append(Assignment(reset))
        self._known.update(Assignment(reset).after(self._known))
        self._failed = set()

    def _apply_overdue_resets(self) -> None:
        """A reset whose condition already holds applies if that helps to end it, as wrapping round does."""
        for index, element, mode in self._phase.of_kind("reset"):
            level, reset = element.levels[0], element.source
            for _ in range(_MOST_TRIALS if mode is not None and reset.condition.rel_op != "==" else 0):
                after = gauge(level)({**self._known, **Assignment(reset).after(self._known)})[0]
                if self._side(self._history(index)[0]) >= 0 or after <= self._slopes(level)[0]:
                    break
                self._assign(reset)

    def _settle(self, touching: set[int], fired: int | None) -> Transition:
        options = self._options("switch", touching, fired)
        if self._collide(touching):
            touching = {index for index in touching if len(self._history(index)) == 3}
            options = self._options("switch", touching, fired)
        for kind in ("wall", "friction", "reset"):
            options |= self._options(kind, touching, fired)
        phase = self._consistent_phase(options)
        self._modes = list(phase.modes)
        self._prepare_friction(options)
        return Transition(phase, self._state, tuple(self._jumps), self._settled)

    def _options(self, kind: str, touching: set[int], fired: int | None) -> dict[int, list[Mode]]:
        """The modes that each element's position and speed allow, likeliest first; its mode becomes the first."""
        options = {}
        for index, element, mode in self._phase.of_kind(kind):
            allowed = (
                [None]
                if index in self._off
                else self._allowed(index, element, index in touching, index == fired)
            )
            if index == fired and mode in allowed:
                allowed = [other for other in allowed if other != mode] + [mode]
            options[index], self._modes[index] = allowed, allowed[0]
        return options

    def _allowed(self, index: int, element: Element, touching: bool, fired: bool) -> list[Mode]:
        if len(element.levels) == 2:
            slips = [self._history(index, component)[0] for component in (0, 1)]
            if touching or self._speeds_are_spent(slips):
                return [HELD, 1, -1, 2, -2]
            values = gauge(*slips)(self._known)
            main = int(np.argmax(np.abs(values)))
            return [(main + 1) * int(np.sign(values[main]))]
        *visible, _ = self._history(index)
        side = 0 if touching or not visible else self._side(visible[0])
        source = element.source
        if isinstance(source, Wall) and side < 0:
            raise self._refusal(
                f"the state is on the wrong side of {text(source.gap)} ≥ 0. Start on the free side."
            )
        if isinstance(source, Reset) and source.condition.rel_op != "==" and not side and not fired:
            return [FREE]
        side = side or (self._side(visible[1], _AT_REST if fired else ROUNDING) if len(visible) == 2 else 0)
        if side and not (isinstance(source, Wall) and side < 0):
            return [side]
        if isinstance(source, Reset):
            if self._jumps and len(visible) == 2 and source.condition.rel_op != "==":
                self._require_not_pressed(index, source)
            return [1, -1]
        can_hold = bool(visible) and visible[0].has(*self.model.state)
        return {"wall": [HELD, FREE], "friction": [HELD, 1, -1]}.get(
            element.kind, [1, -1, HELD][: 2 + can_hold]
        )

    def _require_not_pressed(self, index: int, reset: Reset) -> None:
        self._solve_forces(self._normalised(self._modes))
        if gauge(self._history(index)[-1])(self._known)[0] < 0:
            raise self._refusal(
                f"the body is at rest and pressed into {text(reset.condition)}, which a reset cannot hold up. "
                "For a surface to bounce and rest on, use .impact(...)."
            )

    def _speeds_are_spent(self, slips: list[Expr]) -> bool:
        fastest = self._sizes[len(self.model.positions) :].max()
        return bool(np.hypot(*gauge(*slips)(self._known)) <= _AT_REST * fastest)

    def _collide(self, touching: set[int]) -> bool:
        """Apply the impulses of walls that are being run into, and of a kink in a constraint."""
        phase = self._phase
        near = {
            index: element.source
            for index, element, mode in phase.of_kind("wall")
            if mode is not None
            and len(self._history(index)) == 3
            and (index in touching or not self._side(self._history(index)[0]))
        }
        for index in near.keys() - touching:
            self._snap(index)
        touching |= near.keys()
        approach = {index: self._side(self._history(index)[1]) for index in near}
        kinked = any(self._side(phase.bare.velocity_form(c.expr), _AT_REST) for c in phase.bare.constraints)
        before = len(self._jumps)
        for _ in range(_MOST_TRIALS):
            if not (kinked or min(approach.values(), default=0) < 0):
                return len(self._jumps) > before
            if len(near) > 1 and not any(self._side(self._history(index)[1], _CORNERED) for index in near):
                self._settled = True
                self._strike(dict.fromkeys(near, sympy.S.Zero), may_open=False)
            else:
                hit = {index: side for index, side in approach.items() if side <= 0}
                self._strike({i: self._restitution(i, near[i]) if hit[i] else sympy.S.Zero for i in hit})
            kinked, approach = False, {index: self._side(self._history(index)[1]) for index in near}
        raise self._refusal("the body is wedged between walls that keep throwing it back.")

    def _strike(self, acting: dict[int, Expr], may_open: bool = True) -> None:
        while True:
            blow = impulse(
                self._phase.bare, tuple((self._history(index)[0], e) for index, e in acting.items())
            )
            speeds, sizes = blow.outcome(self._known)
            if len(acting) < 2 or not may_open or min(sizes) >= 0:
                break
            # A wall cannot pull, so that contact opens.
            del acting[list(acting)[int(np.argmin(sizes))]]
        self._known.update(speeds)
        self._jumps.append(blow)
        self._failed = set()

    def _restitution(self, index: int, wall: Wall) -> Expr:
        """The wall's own, until the next hop would be too small to follow."""
        gap, rate, push = self._history(index)
        if self._side(rate * wall.restitution, _SLOW):
            return wall.restitution
        self._solve_forces(self._with(self._phase, index, FREE))
        speed, pull, restitution = gauge(rate, push, wall.restitution)(self._known)
        resolution = 1e-13 * np.abs(self._slopes(gap)[1][1:]) @ np.abs(self._state)
        spent = (
            not self._side(rate * wall.restitution, _AT_REST)
            or (restitution * speed) ** 2 < -pull * resolution
        )
        if restitution and pull < 0 and spent:
            self._settled = True
            return sympy.S.Zero
        return wall.restitution

    def _with(self, phase: Phase, index: int, mode: Mode) -> Phase:
        return self._normalised([*phase.modes[:index], mode, *phase.modes[index + 1 :]])

    def _normalised(self, modes: Sequence[Mode]) -> Phase:
        """Friction on a wall acts only in contact."""
        acting = (e.wall is None or modes[e.wall] == HELD for e in self.elements)
        return phase_of(
            self.model, tuple(mode if acts else None for mode, acts in zip(modes, acting, strict=True))
        )

    def _solve_forces(self, phase: Phase) -> bool:
        model = phase.model
        found = solution(*model.linear_system, self._known)
        if found is not None:
            self._known.update(zip((*model.accelerations, *model.reactions), found, strict=True))
        return found is not None

    def _consistent_phase(self, options: dict[int, list[Mode]]) -> Phase:
        """Try the likeliest modes, and change those that their own forces contradict."""
        first = tuple(self._modes)
        open_ = [index for index, allowed in options.items() if len(allowed) > 1]
        if not open_:
            return self._normalised(first)
        queue, seen, best = deque([first]), {first}, (math.inf, None)
        while queue and len(seen) < _MOST_TRIALS * len(first):
            modes = queue.popleft()
            phase = self._normalised(modes)
            faults = dict.fromkeys(open_, math.inf) if phase in self._failed else self._faults(phase, open_)
            if not faults and phase not in self._failed:
                return phase
            # Rounding can fault every choice; the least faulted is then the right one.
            best = min(best, (max(faults.values(), default=math.inf), phase), key=lambda entry: entry[0])
            for changed in self._neighbours(modes, faults, options):
                if changed not in seen:
                    seen.add(changed)
                    queue.append(changed)
        if best[1] is None:
            raise self._refusal(
                "no state of contact and friction agrees with the forces. Two contacts may hold the same motion, "
                "which leaves their forces open: merge them, or make one a spring."
            )
        return best[1]

    @staticmethod
    def _neighbours(
        modes: tuple[Mode, ...], faults: dict[int, float], options: dict[int, list[Mode]]
    ) -> Iterator[tuple[Mode, ...]]:
        if len(faults) > 2:
            # Many independent contacts would take too long one at a time.
            following = {i: options[i][(options[i].index(modes[i]) + 1) % len(options[i])] for i in faults}
            yield tuple(following.get(index, mode) for index, mode in enumerate(modes))
        for index in sorted(faults, key=lambda index: -faults[index])[:3]:
            yield from ((*modes[:index], mode, *modes[index + 1 :]) for mode in options[index])

    def _faults(self, phase: Phase, open_: list[int]) -> dict[int, float]:
        """By how much the forces in `phase` contradict the mode of each element that was open to choice."""
        saved = dict(self._known)
        try:
            if not (self._seed_slips(phase, open_) and self._solve_forces(phase)):
                return dict.fromkeys(open_, math.inf)
            margins = {index: self._margin(phase, index) for index in open_ if phase.modes[index] is not None}
            return {index: -margin for index, margin in margins.items() if margin < 0}
        finally:
            self._known = saved

    def _margin(self, phase: Phase, index: int) -> float:
        mode = phase.modes[index] or HELD
        if mode == HELD:
            limits = (g.expr + ROUNDING * g.force_scale for g in phase.guards if g.element == index)
            return float(gauge(*limits)(self._known).min())
        onset = phase.substitute(self._history(index, abs(mode) - 1, phase)[-1])
        return float(np.sign(mode) * gauge(onset)(self._known)[0])

    def _seed_slips(self, phase: Phase, open_: Sequence[int]) -> bool:
        """Slip in a plane has no direction at rest, so it starts from a trace of speed against the holding force."""
        for index in open_:
            friction, mode = self.elements[index].source, phase.modes[index]
            if isinstance(friction, Friction) and len(friction.slip) == 2 and mode:
                if not self._solve_forces(self._with(phase, index, HELD)):
                    return False
                way = -np.array([self._known[force] for force in friction.forces])
                if abs(way[abs(mode) - 1]) < abs(way).max() or way[abs(mode) - 1] * mode <= 0:
                    return False
                trace = 1e-13 * (self._sizes[len(self.model.positions) :].max() or 1e-3) / abs(way).max()
                for component in (0, 1, 0, 1):
                    self._snap(index, component, to=trace * way[component])
        return True

    def _prepare_friction(self, options: dict[int, list[Mode]]) -> None:
        phase = self._phase
        for index, element, mode in phase.of_kind("friction"):
            if len(options[index]) > 1 and mode is not None:
                for component in range(len(element.levels)):
                    self._snap(index, component)
                self._seed_slips(phase, [index])
            if element.wall is None and self._solve_forces(phase):
                if gauge(phase.substitute(element.source.static))(self._known)[0] < 0:
                    raise self._refusal("the normal force is negative: the body would leave its surface.")
