"""Newton's and Euler's laws for one body, and the support forces that they leave over."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import sympy
from sympy import Expr, Symbol

from mechsym.derive.algebra import tidy
from mechsym.derive.newton.parts import Body, Contact, Direction, Load
from mechsym.derive.newton.vectors import ZERO, Vec, resolve, total
from mechsym.derive.newton.world import World

MOST_TIDIED = 15


@dataclass(frozen=True)
class FreeBody:
    body: Body
    applied: tuple[Load, ...]
    """The stated forces and torques."""
    tied: tuple[Load, ...]
    """The pulls of links, in their unknown tensions."""
    carried: tuple[FreeBody, ...]
    """The bodies whose supports stand on this one."""
    torque_needed: Vec
    """I ω' + ω × I ω, along the body's own axes."""
    variables: frozenset[Symbol]
    unit_norms: tuple[tuple[Symbol, ...], ...]

    @cached_property
    def force_needed(self) -> Vec:
        return self.body.acceleration * self.body.mass

    @cached_property
    def speed_squared(self) -> Expr:
        return self.neat(self.body.velocity.dot(self.body.velocity))

    @cached_property
    def applied_force(self) -> Vec:
        return _force_of(self.applied)

    @cached_property
    def force_scale(self) -> Expr:
        return sympy.sqrt(
            sympy.Add(*(load.vector.dot(load.vector) for load in self.applied if not load.torque))
        )

    @cached_property
    def support_force(self) -> Vec:
        """All that the support must supply, friction included."""
        others = total([self.applied_force, _force_of(self.tied)])
        return total([self.force_needed, -others, *(rider.support_force for rider in self.carried)])

    @cached_property
    def contact_values(self) -> dict[Symbol, Expr]:
        return {
            contact.label: self.along(self.support_force, contact.direction)
            if contact.value is None
            else contact.value
            for contact in self.body.support.contacts
        }

    @cached_property
    def contact_loads(self) -> tuple[Load, ...]:
        """The support's forces, under their own names."""
        return tuple(map(self._load_of, self.body.support.contacts))

    @cached_property
    def loads(self) -> tuple[Load, ...]:
        """Every force of the free-body diagram."""
        pressing = (
            load.reversed_on(rider.body.support.base)
            for rider in self.carried
            for load in rider.contact_loads
        )
        return (*self.applied, *self.tied, *self.contact_loads, *pressing)

    @cached_property
    def is_complete(self) -> bool:
        """Whether `loads` names every force, which it cannot where the user placed a body."""
        return all(free.body.support.known_forces for free in (self, *self.carried))

    @cached_property
    def brief(self) -> FreeBody:
        """The same body in its support's shorthand, for showing."""
        support = self.body.support
        directions = tuple(direction.brief or direction for direction in support.directions)
        contacts = tuple(replace(c, direction=c.direction.brief or c.direction) for c in support.contacts)
        acceleration = support.brief_acceleration or self.body.acceleration
        support = replace(support, directions=directions, contacts=contacts)
        return replace(self, body=replace(self.body, support=support, acceleration=acceleration))

    def resolved(self, load: Load, direction: Direction) -> Expr:
        support = self.body.support
        for contact in support.contacts:
            if contact.label == load.label and contact.direction in support.directions:
                return load.label if contact.direction == direction else sympy.S.Zero
        return self.along(load.vector, direction)

    def _load_of(self, contact: Contact) -> Load:
        vector, point = contact.direction.unit * contact.label, self.body.position + contact.arm
        return Load(self.body.name, contact.name, contact.label, vector, point, (contact.says,))

    def along(self, vector: Vec, direction: Direction) -> Expr:
        return self.neat_if_short(vector.dot(direction.vector)) / direction.length

    def torque_of(self, loads: Iterable[Load]) -> Vec:
        """About the centre of mass, along the body's own axes."""
        attitude = self.body.attitude
        if attitude is None:
            return ZERO
        turning = (
            load.vector if load.torque else (load.point - self.body.position).cross(load.vector)
            for load in loads
        )
        return resolve(total(turning), attitude.axes).map(self.neat)

    def partials(self, speeds: Mapping[Symbol, Symbol]) -> dict[Symbol, tuple[Vec, Vec]]:
        """How the velocity and the spin change with each speed that they hold."""
        velocity, spin = self.body.velocity, self.body.attitude.spin if self.body.attitude else ZERO
        held = velocity.free_symbols | spin.free_symbols
        return {speed: (velocity.diff(speed), spin.diff(speed)) for speed in speeds if speed in held}

    @cached_property
    def is_cartesian(self) -> bool:
        return self.body.attitude is None and all(part.is_Atom for part in self.body.position)

    def neat(self, expr: Expr) -> Expr:
        """A free particle's forces stay as they were stated; other projections are tidied."""
        return expr if self.is_cartesian else tidied(expr, self.variables, self.unit_norms)

    def neat_if_short(self, expr: Expr) -> Expr:
        """For what is only shown or evaluated: nobody reads the tension in a chain of twenty links."""
        return self.neat(expr) if len(expr.free_symbols & self.variables) <= MOST_TIDIED else expr


def tidied(expr: Expr, variables: frozenset[Symbol], unit_norms: Sequence[Sequence[Symbol]]) -> Expr:
    """Textbook form, using the unit size of rotors and quaternions where that is shorter."""
    forms = [tidy(expr, variables)]
    for parts in unit_norms:
        if forms[-1].has(parts[0]) and forms[-1].is_polynomial(parts[0]):
            size = sympy.Add(*(part**2 for part in parts))
            forms.append(tidy(sympy.rem(forms[-1], size - 1, parts[0]), variables))
    return min(forms, key=sympy.count_ops) if len(forms) > 1 else forms[0]


def _force_of(loads: Iterable[Load]) -> Vec:
    return total(load.vector for load in loads if not load.torque)


def free_bodies(world: World, applied: Iterable[Load], tied: Iterable[Load]) -> list[FreeBody]:
    applied_to, tied_to = _by_body(world, applied), _by_body(world, tied)
    found: list[FreeBody] = []
    # A body is stated after the one that carries it, so going backwards finds the riders first.
    for body in reversed(world.bodies.values()):
        riders = tuple(free for free in reversed(found) if free.body.support.base.body == body.name)
        turning = _torque_needed(body, world)
        loads = tuple(applied_to[body.name]), tuple(tied_to[body.name])
        found.append(FreeBody(body, *loads, riders, turning, world.variables, tuple(world.unit_norms)))
    return found[::-1]


def _torque_needed(body: Body, world: World) -> Vec:
    """Mass that leaves takes its angular momentum with it, whereas a change of shape keeps it."""
    momentum, build = body.own_momentum, body.build
    if body.attitude is None or build.inertia is None:
        return ZERO
    if world.is_constant(body.mass):
        change = momentum.map(world.rate)
    elif world.is_constant(*build.size):
        change = resolve(body.attitude.spin.map(world.rate), build.inertia)
    else:
        change = (momentum / body.mass).map(world.rate) * body.mass
    return change + body.attitude.spin.cross(momentum)


def _by_body(world: World, loads: Iterable[Load]) -> dict[str, list[Load]]:
    grouped: dict[str, list[Load]] = {name: [] for name in world.bodies}
    for load in loads:
        grouped[load.body].append(load)
    return grouped
