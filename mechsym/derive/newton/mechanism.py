"""All the bodies together: their equations along each freedom, their friction and their energies."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

import sympy
from sympy import Eq, Expr, S, Symbol

from mechsym.derive.newton.freebody import FreeBody, tidied
from mechsym.derive.newton.links import Tie
from mechsym.derive.newton.parts import Load, Rubbing
from mechsym.derive.newton.vectors import ZERO, Vec, total
from mechsym.derive.newton.world import World
from mechsym.errors import MechsymError
from mechsym.model.model import Friction, OneSided, Wall
from mechsym.notation.symbols import dot, equation


class Mechanism:
    """Each law is projected on the ways the bodies can move, which drops the forces that do no work."""

    def __init__(self, world: World, free_bodies: list[FreeBody], ties: list[Tie]) -> None:
        self.world = world
        self.free_bodies = free_bodies
        self.ties = ties
        self.loads = [load for free in free_bodies for load in free.applied]
        self._partials = [free.partials(world.speeds) for free in free_bodies]

    def project(self, wrench: Callable[[FreeBody], tuple[Vec, Vec]]) -> list[Expr]:
        """One generalised force for each speed, from each body's force and its torque along its own axes."""
        terms: dict[Symbol, list[Expr]] = {speed: [] for speed in self.world.speeds}
        cartesian = dict.fromkeys(terms, True)
        for free, partials in zip(self.free_bodies, self._partials, strict=True):
            force, torque = wrench(free)
            for speed, (velocity, spin) in partials.items():
                terms[speed] += (force.dot(velocity), torque.dot(spin))
                cartesian[speed] &= free.is_cartesian
        sums = {speed: sympy.Add(*parts) for speed, parts in terms.items()}
        return [expr if cartesian[speed] else self.neat(expr) for speed, expr in sums.items()]

    def generalised(self, chosen: Callable[[FreeBody], Iterable[Load]]) -> list[Expr]:
        def wrench(free: FreeBody) -> tuple[Vec, Vec]:
            loads = list(chosen(free))
            return total(load.vector for load in loads if not load.torque), free.torque_of(loads)

        return self.project(wrench)

    def neat(self, expr: Expr) -> Expr:
        return tidied(expr, self.world.variables, self.world.unit_norms)

    @cached_property
    def inertial(self) -> list[Expr]:
        return self.project(lambda free: (free.force_needed, free.torque_needed))

    @cached_property
    def applied(self) -> list[Expr]:
        return self.project(lambda free: (free.applied_force, free.torque_of(free.applied)))

    @cached_property
    def nonpotential(self) -> list[Expr]:
        return self.generalised(lambda free: (load for load in free.applied if load.potential is None))

    @cached_property
    def kinetic(self) -> Expr:
        return sympy.Add(*map(kinetic_energy, self.free_bodies))

    @cached_property
    def potential(self) -> Expr:
        return sympy.Add(*(load.potential for load in self.loads if load.potential is not None))

    @cached_property
    def why_no_lagrangian(self) -> str | None:
        if list(self.world.positions.values()) != list(self.world.speeds):
            return "a rotor, a quaternion or a steered heading is not a generalised coordinate"
        builds = [free.body.build for free in self.free_bodies]
        if not all(self.world.is_constant(build.mass, *build.inertia or ()) for build in builds):
            return "a mass or an inertia changes during the motion"
        return None

    @cached_property
    def _frictions(self) -> list[tuple[Rubbing, Friction]]:
        pairs = ((free, rubbing) for free in self.free_bodies for rubbing in free.body.support.rubbing)
        return [(rubbing, self._friction(free, rubbing)) for free, rubbing in pairs]

    @cached_property
    def frictions(self) -> tuple[Friction, ...]:
        """Those of supports that cannot be left."""
        return tuple(friction for rubbing, friction in self._frictions if rubbing.wall is None)

    @cached_property
    def walls(self) -> tuple[Wall, ...]:
        rough = {rubbing.wall: friction for rubbing, friction in self._frictions}
        walls = (wall for free in self.free_bodies for wall in free.body.support.walls)
        return tuple(replace(wall, friction=rough.get(wall)) for wall in walls)

    @cached_property
    def one_sided(self) -> tuple[OneSided, ...]:
        limits = [
            OneSided(free.contact_values[contact.label], free.force_scale, contact.if_negative)
            for free in self.free_bodies
            for contact in free.body.support.contacts
            if contact.if_negative
        ]
        for tie in (tie for tie in self.ties if tie.can_slacken):
            tension = tie.constraint.multiplier
            scale = sympy.Add(*(f.force_scale for f in self.free_bodies if set(f.tied) & set(tie.loads)))
            reason = f"the tension {tension} is negative: the string would go slack. Check the way it pulls each body."
            limits.append(OneSided(tension, scale, reason))
        return tuple(limits)

    def _friction(self, free: FreeBody, rubbing: Rubbing) -> Friction:
        body = free.body
        pressure = free.contact_values[rubbing.normal.label]
        if rubbing.two_sided:
            if pressure.has(*self.world.speeds.values(), *(tie.constraint.multiplier for tie in self.ties)):
                raise MechsymError(
                    f"bodies.{body.name}.on: a rough two-sided track cannot also bear a link or a body. "
                    "Use ground, which pushes one way."
                )
            pressure = abs(pressure)
        # Only a body in the plane touches off its centre, and there its own z axis is the fixed one.
        rim = body.attitude.spin.cross(rubbing.normal.arm) if body.attitude else ZERO
        sliding = body.velocity + rim - body.support.base.position.map(self.world.rate)
        slip = tuple(free.along(sliding, contact.direction) for contact in rubbing.along)
        names = tuple(contact.label for contact in rubbing.along)
        return Friction(slip, rubbing.kinetic * pressure, rubbing.static * pressure, names)

    @cached_property
    def reactions(self) -> list[Expr]:
        """The generalised forces of links, walls and sliding friction, as a book would write them."""
        pushes: list[tuple[Expr, Expr]] = [
            (tie.constraint.multiplier, tie.constraint.expr) for tie in self.ties
        ]
        pushes += [(wall.multiplier, wall.gap) for wall in self.walls]
        for _, friction in self._frictions:
            pushes += zip(self._written(friction), friction.slip, strict=True)
        speeds = self.world.speeds
        rates = [(size, expr if expr.has(*speeds) else self.world.rate(expr)) for size, expr in pushes]
        return [
            sympy.Add(*(size * rate.diff(speed) for size, rate in rates if rate.has(speed)))
            for speed in speeds
        ]

    def _written(self, friction: Friction) -> tuple[Expr, ...]:
        """Coulomb's law for sliding along a straight line; on a curve it reads better under its name."""
        slip, *others = friction.slip
        if others or slip.has(*self.world.positions):
            return friction.forces
        return (-friction.kinetic * sympy.sign(slip),)

    def with_reactions(self, balances: Iterable[Eq]) -> tuple[Eq, ...]:
        """The equations along the speeds, completed with the reactions and with what else must hold."""
        completed = (
            equation(law.lhs, law.rhs + more) for law, more in zip(balances, self.reactions, strict=True)
        )
        rates = ((dot(q), rate) for q, rate in self.world.positions.items())
        kinematic = (equation(name, rate) for name, rate in rates if name != rate)
        return (*completed, *kinematic, *(tie.step.formulas[0] for tie in self.ties))


def kinetic_energy(free: FreeBody) -> Expr:
    body = free.body
    turning = body.attitude.spin.dot(body.own_momentum) if body.attitude else S.Zero
    return body.mass * free.speed_squared / 2 + free.neat(turning) / 2
