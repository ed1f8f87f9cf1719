"""What a simulator's loop may be: one of our methods, perhaps with a habit that engines have on top."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import sympy

from mechsym.model.model import Model
from mechsym.notation.symbols import TIME
from mechsym.numeric.methods import METHODS, Flow, Method
from mechsym.validate.replay.physics import Array

type Step = Callable[[Any, Any, Array, Any], Array]
"""(flow, t, y, h) -> y."""
type Law = Callable[[Array], Array]

_MOST_COUPLED = 9
"""Habits that take the force once for each coordinate are not tried on more."""
_LAWS: dict[str, Law] = {
    "implicit damping, v/(1 + h c)": lambda loss: 1 / (1 + loss),
    "damping as a factor exp(-h c)": lambda loss: np.exp(-loss),
    "damping as a factor 1 - h c": lambda loss: 1 - loss,
}


@dataclass(frozen=True)
class Scheme:
    method: Method
    step: Step
    order: int
    habits: tuple[str, ...] = ()
    carries: bool = False
    """Whether the loop keeps the last acceleration, which then follows the state as further variables."""

    def with_habit(self, habit: str, step: Step) -> Scheme:
        return replace(self, step=step, order=1, habits=(*self.habits, habit))


def plain(method: Method) -> Scheme:
    return Scheme(method, method.step, method.order)


EXACT = plain(METHODS["dop853"])
"""With enough steps, the exact flow."""


def textbook_schemes(model: Model) -> list[Scheme]:
    methods = [m for m in METHODS.values() if m.estimate is None and (model.positions or not m.split)]
    schemes = list(map(plain, methods))
    if model.constraints or model.unit_norms:
        habit = "each step put back on the constraints" if model.constraints else "renormalised each step"
        schemes += [replace(s, step=partial(_projected, s.step), habits=(habit,)) for s in schemes]
    return schemes


def engine_schemes(model: Model) -> list[Scheme]:
    """The variations that make a difference to this model."""
    forces = sympy.Tuple(*model.force)
    schemes = []
    if model.is_second_order and forces.has(*model.speeds):
        schemes += [*_damping_habits(), *_verlet_shortcuts()]
    if model.is_second_order and len(model.speeds) <= _MOST_COUPLED:
        schemes += _coupling_habits(model)
    if forces.has(TIME):
        for scheme in [*textbook_schemes(model), *schemes]:
            late = scheme.method.name == "semi-implicit-euler-position-first"
            if scheme.method.order > 1 or late:
                schemes.append(
                    scheme.with_habit(
                        "the force taken at the step's start time", partial(_held, scheme.step, 0)
                    )
                )
            elif not scheme.habits:
                schemes.append(scheme.with_habit("the clock advanced first", partial(_held, scheme.step, 1)))
    return schemes


class _Forced(Flow):
    """A second-order flow with another acceleration."""

    def __init__(self, flow: Flow, acceleration: Callable[[Any, Array, Array], Array]) -> None:
        count = flow.positions
        super().__init__(
            lambda t, y: np.concatenate([y[count:], acceleration(t, y[:count], y[count:])]), count
        )
        self._acceleration = acceleration

    def velocity(self, t: Any, q: Array, v: Array) -> Array:
        return v

    def acceleration(self, t: Any, q: Array, v: Array) -> Array:
        return self._acceleration(t, q, v)


def _projected(step: Step, flow: Any, t: Any, y: Array, h: Any) -> Array:
    return flow.project(t + h, step(flow, t, y, h))


def _held(step: Step, fraction: int, flow: Flow, t: Any, y: Array, h: Any) -> Array:
    return step(Flow(lambda _, state: flow.rate(t + fraction * h, state), flow.positions), t, y, h)


def _damping_habits() -> Iterator[Scheme]:
    for words, law in _LAWS.items():
        for name in ("semi-implicit-euler", "semi-implicit-euler-position-first", "explicit-euler"):
            scheme = plain(METHODS[name])
            yield scheme.with_habit(f"{words} after the force", partial(_damped_kick, scheme.step, law, True))
            # The factor 1 - h c before the force is the method itself.
            if law(np.ones(1))[0] and scheme.method.split:
                yield scheme.with_habit(
                    f"{words} before the force", partial(_damped_kick, scheme.step, law, False)
                )
        for name in ("semi-implicit-euler", "velocity-verlet"):
            scheme = plain(METHODS[name])
            yield scheme.with_habit(f"{words} after the step", partial(_damped_step, scheme.step, law))


def _force_and_damping(flow: Flow, t: Any, q: Array, v: Array) -> tuple[Array, Array]:
    """a and c in v' = a - c v. Near v = 0 the quotient is all rounding, so c is probed a little way off."""
    least = 1e-3 * (np.fmax.reduce(np.abs(v), axis=None) or 1.0)
    probe, force = np.where(np.abs(v) < least, least, v), flow.acceleration(t, q, 0 * v)
    return force, (force - flow.acceleration(t, q, probe)) / probe


def _damped_kick(step: Step, law: Law, after_force: bool, flow: Flow, t: Any, y: Array, h: Any) -> Array:
    def acceleration(time: Any, q: Array, v: Array) -> Array:
        force, damping = _force_and_damping(flow, time, q, v)
        kept = law(h * damping)
        return (kept - 1) * v / h + (kept if after_force else 1) * force

    return step(_Forced(flow, acceleration), t, y, h)


def _damped_step(step: Step, law: Law, flow: Flow, t: Any, y: Array, h: Any) -> Array:
    q, v = np.split(step(_Forced(flow, lambda time, q, v: flow.acceleration(time, q, 0 * v)), t, y, h), 2)
    return np.concatenate([q, v * law(h * _force_and_damping(flow, t, q, v)[1])])


def _coupling_habits(model: Model) -> Iterator[Scheme]:
    """Those that matter only where one coordinate's force depends on another's state."""
    euler, count = plain(METHODS["semi-implicit-euler"]), len(model.speeds)
    inertia = sympy.Tuple(*(entry for i, row in enumerate(model.mass) for entry in row[:i]))

    def depends(variables: Sequence[sympy.Symbol]) -> bool:
        is_shared = any(entry != 0 for entry in inertia) and sympy.Tuple(*model.force).has(*variables)
        return is_shared or any(force.has(*variables[:i]) for i, force in enumerate(model.force) if i)

    if depends(model.speeds):
        yield euler.with_habit("each velocity changed in turn", partial(_in_turn, 1, False))
        for share, what in ((0, "damping"), (1, "every force of the velocities")):
            yield euler.with_habit(f"{what} taken implicitly", partial(_implicit_in_speeds, share))
    if depends(model.positions):
        for size in (size for size in (1, 2, 3) if count % size == 0 and size < count):
            what = "coordinate" if size == 1 else f"body of {size} coordinates"
            yield euler.with_habit(f"each {what} moved in turn", partial(_in_turn, size, True))


def _in_turn(size: int, moves: bool, flow: Flow, t: Any, y: Array, h: Any) -> Array:
    """A loop that updates in place takes later forces from a state that is partly new."""
    q, v = np.split(y.copy(), 2)
    for first in range(0, len(q), size):
        part = slice(first, first + size)
        v[part] += h * flow.acceleration(t, q, v)[part]
        q[part] += h * v[part] * moves
    return np.concatenate([y[: len(q)] + h * v, v])


def _implicit_in_speeds(share: int, flow: Flow, t: Any, y: Array, h: Any) -> Array:
    """v gains (1 - h ∂a/∂v)⁻¹ h a, with the slope taken at `share` of the velocity."""
    q, v = np.split(y, 2)
    size = 1e-3 * (np.fmax.reduce(np.abs(v), axis=None) or 1.0)
    nudges = size * np.eye(len(v)).reshape(len(v), len(v), *[1] * (v.ndim - 1))
    slopes = [flow.acceleration(t, q, share * v + n) - flow.acceleration(t, q, share * v - n) for n in nudges]
    matrix = np.eye(len(v)) - np.moveaxis(np.nan_to_num(h * np.array(slopes) / (2 * size)), (1, 0), (-2, -1))
    kick = np.moveaxis(h * flow.acceleration(t, q, v), 0, -1)
    try:
        v = v + np.moveaxis(np.linalg.solve(matrix, kick[..., None])[..., 0], -1, 0)
    except np.linalg.LinAlgError:
        return y * np.nan
    return np.concatenate([q + h * v, v])


def _verlet_shortcuts() -> Iterator[Scheme]:
    """Most loops give the second force of a step a velocity they have at hand, and so lose an order."""
    verlet, leapfrog = plain(METHODS["velocity-verlet"]), plain(METHODS["position-verlet"])
    yield leapfrog.with_habit("drag taken at the old velocity", partial(_shortcut, leapfrog.step, 0))
    for share, words in ((0, "old"), (0.5, "half-step")):
        yield verlet.with_habit(f"drag taken at the {words} velocity", partial(_shortcut, verlet.step, share))
    for share, words in ((0, "old"), (0.5, "half-step"), (1, "predicted")):
        habit = f"drag taken at the {words} velocity and kept for the next step"
        yield replace(verlet.with_habit(habit, partial(_shortcut, verlet.step, share)), carries=True)


def _shortcut(step: Step, share: float, flow: Flow, t: Any, y: Array, h: Any) -> Array:
    count = flow.positions
    old_speed, carried = y[count : 2 * count], y[2 * count :]
    forces: list[Array] = []

    def acceleration(time: Any, q: Array, _: Array) -> Array:
        if forces:
            forces.append(flow.acceleration(time, q, old_speed + share * h * forces[0]))
        else:
            forces.append(carried if len(carried) else flow.acceleration(time, q, old_speed))
        return forces[-1]

    stepped = step(_Forced(flow, acceleration), t, y[: 2 * count], h)
    return np.concatenate([stepped, forces[-1][: len(carried)]])
