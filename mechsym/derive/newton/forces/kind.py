"""What a kind of force is, and what it is given."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from sympy import Expr

from mechsym.derive.newton.parts import Anchor, Body, Load, Words
from mechsym.derive.newton.table import Table
from mechsym.derive.newton.vectors import Vec, without_trig_identities
from mechsym.derive.newton.world import World
from mechsym.notation.dimension import Dimension


@dataclass(frozen=True)
class Target:
    """One table of forces, applied to one body."""

    table: Table
    body: Body
    world: World
    earlier: Sequence[Body] = ()
    """The bodies that the same table has been applied to before."""
    shared: bool = False
    """Whether it is applied to several, whose forces then need subscripts."""
    part: Vec | None = None
    """The place of one of the body's parts, if the force acts on that."""

    @property
    def point(self) -> Vec:
        return self.world.point_of(self.body, self.table) if self.part is None else self.part

    @property
    def charge(self) -> Expr:
        if self.body.charge is None:
            raise self.table.refusal(f'{self.body.name} has no charge. Give it one, such as charge = "q".')
        return self.body.charge

    def scalar(self, key: str, dimension: Dimension | None) -> Expr:
        return self.world.scalar(self.table, key, dimension, self.body)

    def vector(self, key: str, dimension: Dimension | None, bare: Vec | None = None) -> Vec:
        return self.world.vector(self.table, key, dimension, self.body, bare)

    def line_from(self, source: Anchor) -> tuple[Vec, Expr]:
        """The unit vector from the source to the body, and their distance.

        With `along`, the line is known and the distance is a plain difference, with no absolute value.
        """
        separation = self.point - source.position
        if "along" not in self.table:
            distance = separation.norm()
            if distance == 0:
                raise self.table.refusal("both ends are at the same point, so the force has no direction.")
            return separation / distance, distance
        direction = self.unit("along")
        if not self.world.is_constant(direction):
            raise self.table.refusal("expected a fixed direction.", "along")
        return direction, without_trig_identities(separation.dot(direction))

    def unit(self, key: str) -> Vec:
        direction = self.vector(key, None)
        if not direction:
            raise self.table.refusal("a zero vector has no direction.", key)
        return direction / direction.norm()

    def load(
        self,
        name: str,
        stem: str,
        vector: Vec,
        says: Words,
        size: Expr | None = None,
        potential: Expr | None = None,
        source: Anchor | None = None,
        torque: bool = False,
    ) -> Load:
        """`name` and `stem` are what a book would call it, unless the table says otherwise."""
        if size is None and self.world.dimensions == 1:
            size = vector.x
        if (
            size is not None
            and size.is_Symbol
            and "symbol" not in self.table
            and self.world.is_constant(size)
        ):
            label, size = size, None
        else:
            label = self.world.label(stem, self.body.name if self.shared else None, self.table, "symbol")
        name = self.table.text("name", name)
        return Load(self.body.name, name, label, vector, self.point, says, size, potential, source, torque)


@dataclass(frozen=True)
class Kind:
    keys: tuple[str, ...]
    loads: Callable[[Target], Iterable[Load]]
    reaches: Callable[[Body], bool] | None = None
    """For a field: which bodies it acts on when the table names none."""


def every_body(body: Body) -> bool:
    return True


def charged(body: Body) -> bool:
    return body.charge is not None
