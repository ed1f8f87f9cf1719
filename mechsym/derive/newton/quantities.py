"""The named quantities of a mechanism: forces, speeds, momenta, inertia and energy."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import sympy
from sympy import Expr

from mechsym.derive.newton.build import INERTIA
from mechsym.derive.newton.forces.fields import add_gyration
from mechsym.derive.newton.freebody import FreeBody
from mechsym.derive.newton.mechanism import Mechanism
from mechsym.derive.newton.vectors import Vec, combine, total
from mechsym.derive.newton.working import contact_steps
from mechsym.model.model import Output
from mechsym.model.steps import step
from mechsym.notation.dimension import ANGLE, ANGULAR_RATE, ENERGY, FORCE, LENGTH, MASS, SPEED, TORQUE
from mechsym.notation.symbols import equation

MOST_NAMED_FORCES = 100
"""Past this, as in a star cluster, the forces between pairs get no outputs of their own."""
ANGULAR_MOMENTUM = MASS * SPEED * LENGTH


class Quantities:
    def __init__(self, mechanism: Mechanism) -> None:
        self.mechanism = mechanism
        self.world = mechanism.world
        self.outputs = self.world.outputs
        self._add = self.world.add_output
        for free in mechanism.free_bodies:
            self._supports(free)
            self._motion(free)
            self._turning(free)
            add_gyration(free.body, free.loads, self.world)
        self._forces()
        self._momenta()
        self._energies()
        if len(mechanism.free_bodies) == 2:
            self._pair()

    def _supports(self, free: FreeBody) -> None:
        for contact in free.body.support.contacts:
            meaning = self.world.described(contact.name, free.body.name, "on")
            working = step(work=partial(contact_steps, free, contact) if contact.value is None else ())
            self.outputs[contact.label] = Output(free.contact_values[contact.label], meaning, FORCE, working)

    def _forces(self) -> None:
        for number, tie in enumerate(self.mechanism.ties, 1):
            tension = tie.constraint.multiplier
            meaning = "tension" if len(self.mechanism.ties) == 1 else f"tension of link {number}"
            self.outputs[tension] = Output(tension, meaning, FORCE, tie.step)
        loads = [
            load
            for load in self.mechanism.loads
            if not (load.reaction or load.label in self.world.formulas.used)
        ]
        meanings = [
            self.world.described(load.name, load.body, "of" if load.name == "weight" else "on")
            for load in loads
        ]
        counts = Counter(meanings)
        for load, meaning in zip(loads, meanings, strict=True):
            if len(loads) <= MOST_NAMED_FORCES or load.label in self.world.labels:
                size = (
                    sympy.sqrt(sympy.factor_terms(load.vector.square())) if load.size is None else load.size
                )
                working = step(
                    f"The {load.name} ", load.label, " ", *load.says, ".", show=[equation(load.label, size)]
                )
                meaning = meaning if counts[meaning] == 1 else f"{meaning} {load.label.name}"
                self.outputs[load.label] = Output(size, meaning, TORQUE if load.torque else FORCE, working)

    def _motion(self, free: FreeBody) -> None:
        name, velocity = free.body.name, free.body.velocity
        speed = self.world.plainly(sympy.sqrt(free.speed_squared))
        self._add("v", "speed", speed, SPEED, "The speed is the size of the velocity.", name)
        if self.world.dimensions == 2 and velocity:
            why = "The direction of motion is the velocity's angle from the x axis, anticlockwise."
            self._add("psi", "direction", sympy.atan2(velocity.y, velocity.x), ANGLE, why, name)

    def _turning(self, free: FreeBody) -> None:
        body, attitude = free.body, free.body.attitude
        if attitude is None or body.build.inertia is None:
            return
        if self.world.dimensions == 2:
            why = "The moment of inertia about the centre of mass sums each mass times its distance squared."
            self._add("I", "moment of inertia", body.build.inertia[2].z, INERTIA, why, body.name)
            why = "The angular velocity is the rate at which it turns, anticlockwise."
            self._add("omega", "angular velocity", attitude.spin.z, ANGULAR_RATE, why, body.name)
            if attitude.angle is not None and not attitude.angle.is_Symbol:
                self._add(
                    "theta", "angle", attitude.angle, ANGLE, "The angle it is turned through is", body.name
                )
        else:
            why = "The angular speed is the size of the angular velocity."
            self._add("omega", "angular speed", attitude.spin.norm(), ANGULAR_RATE, why, body.name)

    def _components(self, vector: Vec, axial: bool) -> Iterator[tuple[str, str, Expr]]:
        """Each with its subscript and the words for it. A single component needs neither."""
        dimensions = self.world.dimensions
        if dimensions == (2 if axial else 1):
            yield "", "", vector.z if axial else vector.x
        elif dimensions > 1:
            for axis, part in zip("xyz"[:dimensions], vector, strict=False):
                yield f"_{axis}", f" {'about' if axial else 'along'} {axis}", part

    def _momenta(self) -> None:
        free_bodies = self.mechanism.free_bodies
        momentum = total(free.body.velocity * free.body.mass for free in free_bodies)
        for subscript, words, part in self._components(momentum, axial=False):
            self._add(f"p{subscript}", f"momentum{words}", part, MASS * SPEED, "Add up mass times velocity.")
        orbital = total(
            f.body.position.cross(f.body.velocity).map(f.neat_if_short) * f.body.mass for f in free_bodies
        )
        spin = total(
            combine(f.body.attitude.axes, f.body.own_momentum).map(f.neat)
            for f in free_bodies
            if f.body.attitude
        )
        kinds = [
            (
                "L",
                "angular momentum",
                orbital + spin,
                "Add up the moments of momentum about the origin, and each spin.",
            )
        ]
        if spin:
            kinds.append(
                ("L_orbit", "orbital angular momentum", orbital, "Add up the moment of each body's momentum.")
            )
            kinds.append(("L_spin", "spin angular momentum", spin, "Add up inertia times angular velocity."))
        for stem, meaning, vector, why in kinds:
            for subscript, words, part in self._components(vector, axial=True):
                name = stem + (subscript.lstrip("_") if "_" in stem else subscript)
                self._add(name, meaning + words, part, ANGULAR_MOMENTUM, why)

    def _energies(self) -> None:
        kinetic, potential = self.mechanism.kinetic, self.mechanism.potential
        self._add("E_k", "kinetic energy", kinetic, ENERGY, "Add up the energy of each body's motion.")
        self._add(
            "E_p",
            "potential energy",
            potential,
            ENERGY,
            "Add up the energy of each force that has a potential.",
        )
        self._add(
            "E", "energy", kinetic + potential, ENERGY, "The mechanical energy is kinetic plus potential."
        )

    def _pair(self) -> None:
        first, second = (free.body for free in self.mechanism.free_bodies)
        reduced = first.mass * second.mass / (first.mass + second.mass)
        why = "Under a force between them, the separation of two bodies moves like one body of this mass."
        self._add("mu", "reduced mass", reduced, MASS, why)
        distance = (first.position - second.position).norm()
        self._add("d", "separation", distance, LENGTH, "The distance between their centres is")
