"""The plain data of a free-body argument: bodies, what holds them, and what acts on them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sympy import Basic, Expr, S, Symbol

from mechsym.derive.newton.vectors import ZERO, Axes, Vec, combine, resolve
from mechsym.model import scene
from mechsym.model.model import Wall
from mechsym.model.steps import Step
from mechsym.notation.symbols import symbol

type Words = tuple[str | Basic, ...]


def called(body: str) -> str:
    """A body's name in a sentence: the block, but body A."""
    return (
        f"the {body}"
        if len(body) > 2 and body.replace(" ", "").isalpha() and body.islower()
        else f"body {body}"
    )


@dataclass(frozen=True)
class Anchor:
    """A point, and the name of the body that carries it if one does."""

    position: Vec = ZERO
    body: str | None = None


@dataclass(frozen=True)
class Load:
    """A force, or a torque, on one body."""

    body: str
    name: str
    label: Symbol
    vector: Vec
    point: Vec
    says: Words
    """Ends the sentence "The weight W ..."."""
    size: Expr | None = None
    """The force law, where it has a magnitude to show."""
    potential: Expr | None = None
    """None if it has none. Of an action and its reaction, the action holds it all."""
    source: Anchor | None = None
    """Where the reaction acts."""
    torque: bool = False
    reaction: bool = False
    """Whether it is the other half of a pair, by Newton's third law."""

    def reversed_on(self, source: Anchor) -> Load:
        says = f"acts back on it, equal and opposite to that on {called(self.body)}, by Newton's third law"
        potential = None if self.potential is None else S.Zero
        return Load(
            str(source.body),
            self.name,
            self.label,
            -self.vector,
            source.position,
            (says,),
            potential=potential,
            torque=self.torque,
            reaction=True,
        )


@dataclass(frozen=True)
class Direction:
    """A direction to resolve along: `vector` over `length` is of unit size."""

    words: str
    subscript: str
    vector: Vec
    length: Expr = S.One
    brief: Direction | None = None
    """The same in the support's shorthand, for the working."""

    @property
    def told(self) -> Words:
        """The words, with the name of an axis set as mathematics."""
        return (
            ("along ", symbol(self.subscript)) if self.words == f"along {self.subscript}" else (self.words,)
        )

    @property
    def unit(self) -> Vec:
        return self.vector / self.length


@dataclass(frozen=True)
class Contact:
    """One component of a support's force. Without a `value`, it is whatever Newton's law leaves over."""

    name: str
    label: Symbol
    direction: Direction
    says: str
    value: Expr | None = None
    arm: Vec = ZERO
    """From the centre of mass to where it acts."""
    if_negative: str = ""
    """For a force that can only push: what it means that it would have to pull."""


@dataclass(frozen=True)
class Rubbing:
    """Coulomb friction at a support, before the normal force is known."""

    normal: Contact
    along: tuple[Contact, ...]
    kinetic: Expr
    static: Expr
    two_sided: bool = False
    wall: Wall | None = None


@dataclass(frozen=True)
class Attitude:
    axes: Axes
    spin: Vec
    """The angular velocity along the body's own axes."""
    steps: tuple[Step, ...] = ()
    angle: Expr | None = None
    """In the plane."""
    steered: bool = False
    """Whether the turning is prescribed, so that torques have no say in it."""


@dataclass(frozen=True)
class Support:
    """Where a body is, in its coordinates, and what keeps it there."""

    position: Vec
    says: Words
    directions: tuple[Direction, ...]
    contacts: tuple[Contact, ...] = ()
    base: Anchor = Anchor()
    """What the support itself stands on."""
    rubbing: tuple[Rubbing, ...] = ()
    walls: tuple[Wall, ...] = ()
    attitude: Attitude | None = None
    """Set where the support turns the body."""
    radius: Expr | None = None
    start: Mapping[Symbol, Expr] = field(default_factory=dict)
    drawn: tuple[scene.Link | scene.Surface | scene.Marker, ...] = ()
    drawn_axes: tuple[Vec, ...] = ()
    """How a body with no attitude sits on it."""
    shorthand: tuple[Step, ...] = ()
    """Defines the names that keep the working short, such as the angle of a curve."""
    brief_acceleration: Vec | None = None
    known_forces: bool = True
    """False where the user placed the body, and so did not say what holds it."""


@dataclass(frozen=True)
class Build:
    """How a body's mass is laid out."""

    mass: Expr
    inertia: Axes | None = None
    """The rows of the inertia tensor, about the centre of mass and along the body's axes."""
    centre: Vec = ZERO
    """The centre of mass, from the point that `at` is measured from."""
    shape: str = "point"
    size: tuple[Expr, ...] = ()
    parts: tuple[tuple[Expr, Vec], ...] = ()
    """Point masses, placed from the centre of mass."""


@dataclass(frozen=True)
class Body:
    name: str
    build: Build
    support: Support
    velocity: Vec
    acceleration: Vec
    attitude: Attitude | None
    charge: Expr | None

    @property
    def mass(self) -> Expr:
        return self.build.mass

    @property
    def position(self) -> Vec:
        return self.support.position

    @property
    def point_masses(self) -> list[tuple[Expr, Vec]]:
        """Its parts with their places, or else all its mass at its centre."""
        if self.attitude is None or not self.build.parts:
            return [(self.mass, self.position)]
        return [(mass, self.position + combine(self.attitude.axes, arm)) for mass, arm in self.build.parts]

    @property
    def own_momentum(self) -> Vec:
        """The angular momentum about the centre of mass, along the body's own axes."""
        if self.attitude is None or self.build.inertia is None:
            return ZERO
        return resolve(self.attitude.spin, self.build.inertia)
