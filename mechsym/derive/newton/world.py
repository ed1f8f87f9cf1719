"""What is known while a statement is being read: its space, variables, names and bodies."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.derive.newton.formulas import Formulas
from mechsym.derive.newton.geometric import Value
from mechsym.derive.newton.parts import Anchor, Body, Direction
from mechsym.derive.newton.table import Table, listed
from mechsym.derive.newton.vectors import E_X, FIXED_AXES, ZERO, Vec, combine
from mechsym.errors import MechsymError, suggestion
from mechsym.model import scene
from mechsym.model.model import Output
from mechsym.model.steps import step
from mechsym.notation.dimension import LENGTH, Dimension
from mechsym.notation.symbols import TIME, dot, equation, fresh, order, symbol, time_derivative

SPACES = {1: "on a line", 2: "in the plane", 3: "in space"}


class World:
    def __init__(
        self, vocabulary: Mapping[str, Any], body_names: Iterable[str], dimensions: int, upright: bool
    ) -> None:
        self.dimensions = dimensions
        self.upright = upright
        self.suffixes = {name: _suffix(name, number) for number, name in enumerate(body_names, 1)}
        self.bodies: dict[str, Body] = {}
        self.positions: dict[Symbol, Expr] = {}
        """Each with its rate."""
        self.speeds: dict[Symbol, Symbol] = {}
        self.unit_norms: list[tuple[Symbol, ...]] = []
        self.declared: dict[tuple[Expr, Dimension], None] = {}
        self.drawn: list[scene.Link | scene.Marker] = []
        self.outputs: dict[Symbol, Output] = {}
        self.labels: dict[Symbol, str] = {}
        """Names of forces and other results, with the place that asked for each."""
        self.formulas = Formulas(vocabulary, dimensions, self.positions)
        self.lengths: set[Symbol] = set()
        self._rates: dict[Expr, Expr] = {}
        self._taken = {TIME, *self.formulas.mentioned} - {symbol("v")}
        self.numbers = {name: number for number, name in enumerate(self.suffixes, 1)}

    @property
    def right(self) -> Vec:
        return E_X

    @property
    def up(self) -> Vec:
        return FIXED_AXES[self.dimensions - 1]

    @property
    def directions(self) -> tuple[Direction, ...]:
        if self.dimensions == 1:
            return (Direction("along the line", "x", E_X),)
        axes = zip("xyz"[: self.dimensions], FIXED_AXES, strict=False)
        return tuple(Direction(f"along {letter}", letter, axis) for letter, axis in axes)

    def components(self, vector: Vec) -> tuple[Expr, ...]:
        return tuple(vector)[: self.dimensions]

    def flat(self, vector: Vec) -> scene.Vector:
        """As a scene draws it. A line stands upright if there is gravity."""
        if self.dimensions > 1:
            return self.components(vector)
        return (vector.y, vector.x) if self.upright else (vector.x, vector.y)

    # Variables

    def add_position(self, position: Symbol, rate: Expr, dimension: Dimension | None) -> None:
        self.positions[position] = rate
        self._add_variable(position, dimension)

    def add_speed(self, speed: Symbol, dimension: Dimension | None = None) -> None:
        self.speeds[speed] = dot(speed)
        self._add_variable(speed, dimension)

    def add_coordinate(self, coordinate: Symbol, dimension: Dimension | None) -> None:
        self.add_position(coordinate, dot(coordinate), dimension)
        self.add_speed(dot(coordinate))

    def _add_variable(self, variable: Symbol, dimension: Dimension | None) -> None:
        self._taken.add(variable)
        self.declare(variable, dimension)

    def new_names(self, table: Table, key: str, body: str, defaults: Iterable[str]) -> list[Symbol]:
        """The names of variables that belong to this body alone."""
        usual = [symbol(self.subscripted(stem, body)) for stem in defaults]
        names = self.names(table, key) if key in table else usual
        if len(names) != len(usual):
            example = ", ".join(name.name for name in usual)
            raise table.refusal(f"expected {len(usual)} here, such as {example}, but got {len(names)}.", key)
        for name in names:
            if name in self.positions or name in self.speeds:
                raise table.refusal(f"{name} is already a coordinate. Give this one another name.", key)
            self.require_unused(name, table, key)
        return names

    def require_unused(self, name: Symbol, table: Table, key: str) -> None:
        """A formula that was read earlier has taken the name for a constant."""
        if name in self.formulas.used:
            raise table.refusal(
                f"{name} is used in a formula before it becomes a coordinate here. Rename one of them; "
                "or state this body first, placed by coordinates and position.",
                key,
            )

    def new_coordinates(
        self, table: Table, key: str, body: str, defaults: Iterable[str], dimension: Dimension
    ) -> list[Symbol]:
        coordinates = self.new_names(table, key, body, defaults)
        for coordinate in coordinates:
            self.add_coordinate(coordinate, dimension)
        return coordinates

    @cached_property
    def variables(self) -> frozenset[Symbol]:
        """All that changes with time; complete once the last body is read."""
        return frozenset({TIME, *self.positions, *self.speeds, *self.speeds.values()})

    def rate(self, expr: Expr) -> Expr:
        """d/dt, term by term: each body of a chain repeats the terms of the one it hangs from."""
        terms = sympy.Add.make_args(expr)
        for term in terms:
            if term not in self._rates:
                self._rates[term] = time_derivative(term, self.positions | self.speeds)
        return sympy.Add(*(self._rates[term] for term in terms))

    def moves(self, *formulas: Expr | Vec) -> bool:
        """Whether any of them depends on the state."""
        return any(name in self.positions or name in self.speeds for f in formulas for name in f.free_symbols)

    def is_constant(self, *formulas: Expr | Vec) -> bool:
        return not self.moves(*formulas) and all(TIME not in formula.free_symbols for formula in formulas)

    # Names

    def subscripted(self, stem: str, body: str | None) -> str:
        """x for the only body, and x_block where there are several."""
        return stem if body is None or len(self.suffixes) == 1 else _joined(stem, self.suffixes[body])

    def described(self, words: str, body: str, link: str = "of") -> str:
        return words if len(self.suffixes) == 1 else f"{words} {link} {body}"

    def label(self, stem: str, body: str | None = None, table: Table | None = None, key: str = "") -> Symbol:
        """A name for a result: the one that `table` gives under `key`, or else one that is free."""
        if table is not None and key in table:
            chosen = self.name(table, key)
            if chosen in self.labels:
                raise table.refusal(f"{chosen} already names another force. Choose another name.", key)
            self.labels[chosen] = table.place_of(key)
            return chosen
        several = body is not None and len(self.suffixes) > 1
        usual = symbol(_joined(stem, str(self.numbers[str(body)])) if several else stem)
        if usual in self._taken or usual in self.formulas.used:
            usual = fresh(usual.name, self._taken | self.formulas.used)
        self._taken.add(usual)
        return usual

    def add_output(
        self, stem: str, meaning: str, expr: Expr, dimension: Dimension, why: str, body: str | None = None
    ) -> Symbol:
        """A named quantity; `why` is the one sentence of its working."""
        label = self.label(self.subscripted(stem, body))
        meaning = self.described(meaning, body) if body else meaning
        self.outputs[label] = Output(expr, meaning, dimension, step(why, show=[equation(label, expr)]))
        return label

    def names(self, table: Table, key: str) -> list[Symbol]:
        with table.reading(key) as value:
            names = [self.formulas.name(entry) for entry in listed(value)]
        if not names or TIME in names or any(map(order, names)) or len(set(names)) < len(names):
            raise table.refusal(
                f"expected distinct names without primes, other than t, but got {value!r}.", key
            )
        return names

    def name(self, table: Table, key: str) -> Symbol:
        first, *others = self.names(table, key)
        if others:
            raise table.refusal(f"expected one name, but got {table[key]!r}.", key)
        return first

    # Values

    def declare(self, expr: Expr, dimension: Dimension | None) -> None:
        if dimension is not None and not expr.is_number:
            self.declared[expr, dimension] = None

    def scalars(
        self, table: Table, key: str, dimension: Dimension | None, on: Body | None = None
    ) -> list[Expr]:
        with table.reading(key) as value:
            return [self._scalar(entry, dimension, on) for entry in listed(value)]

    def scalar(self, table: Table, key: str, dimension: Dimension | None, on: Body | None = None) -> Expr:
        with table.reading(key) as value:
            return self._scalar(value, dimension, on)

    def _scalar(self, value: Any, dimension: Dimension | None, on: Body | None) -> Expr:
        expr = self.formulas.scalar(value, dimension, self._vectors(on))
        self.declare(expr, dimension)
        return expr

    def plainly(self, size: Expr) -> Expr:
        """A size to show, without the bars round a rod's length."""
        return size.xreplace({abs(length): length for length in self.lengths})

    def condition(self, table: Table, key: str, on: Body) -> Boolean:
        with table.reading(key) as value:
            return self.formulas.condition(value, self._vectors(on))

    def vector(
        self,
        table: Table,
        key: str,
        dimension: Dimension | None,
        on: Body | None = None,
        bare: Vec | None = None,
    ) -> Vec:
        """`bare` is the direction that a plain number stands for, where it may."""
        bare = bare or (E_X if self.dimensions == 1 else None)
        vector = self._directed(table, key, dimension, on, bare, axial=False)
        if any(part != 0 for part in tuple(vector)[self.dimensions :]):
            raise table.refusal(f"the motion is {SPACES[self.dimensions]}, and this points out of it.", key)
        return vector

    def axial(self, table: Table, key: str, dimension: Dimension, on: Body) -> Vec:
        """A torque or magnetic field: a vector, a bivector, or in the plane a number, anticlockwise."""
        if self.dimensions == 1:
            raise table.refusal("this needs a plane or space, but the bodies move on a line.", key)
        vector = self._directed(
            table, key, dimension, on, FIXED_AXES[2] if self.dimensions == 2 else None, True
        )
        if self.dimensions == 2 and (vector.x != 0 or vector.y != 0):
            raise table.refusal("this would take the body out of the plane. Give it three coordinates.", key)
        return vector

    def _directed(
        self,
        table: Table,
        key: str,
        dimension: Dimension | None,
        on: Body | None,
        bare: Vec | None,
        axial: bool,
    ) -> Vec:
        with table.reading(key) as value:
            vector = self.formulas.vector(value, dimension, self._vectors(on), bare, axial)
        for part in vector:
            self.declare(part, dimension)
        return vector

    def _vectors(self, on: Body | None) -> Mapping[str, Value]:
        """What a force's formula may name: r_ball and v_ball, and its own body's r, v and axes."""
        if on is None:
            return {}
        own = {"r": on.position, "v": on.velocity}
        if on.attitude:
            own |= {f"e_{number}": axis for number, axis in enumerate(on.attitude.axes, 1)}
        return self._motions | self._usable(own)

    @cached_property
    def _motions(self) -> dict[str, Value]:
        """Forces are read after the last body."""
        named: dict[str, Vec] = {}
        for name, body in self.bodies.items():
            named |= {f"r_{self.suffixes[name]}": body.position, f"v_{self.suffixes[name]}": body.velocity}
        return self._usable(named)

    def _usable(self, named: Mapping[str, Vec]) -> dict[str, Value]:
        """A coordinate keeps its name."""
        return {name: vector for name, vector in named.items() if not self.moves(symbol(name))}

    # Bodies and points

    def body(self, name: Any) -> Body:
        if isinstance(name, str) and name in self.bodies:
            return self.bodies[name]
        if isinstance(name, str) and name in self.suffixes:
            raise MechsymError(f"{name} must be stated before the body that it carries.")
        raise MechsymError(f"there is no body named {name!r}. {suggestion(str(name), self.suffixes)}")

    def point_of(self, body: Body, table: Table) -> Vec:
        """The point of the body that `at` names, or else its centre of mass."""
        if "at" not in table:
            return body.position
        if body.attitude is None:
            raise table.refusal(f"{body.name} is a particle, with one point only. Give it an angle.", "at")
        offset = self.vector(table, "at", LENGTH) - body.build.centre
        return body.position + combine(body.attitude.axes, offset)

    def anchor(self, table: Table, key: str) -> Anchor:
        """A body's name, { body, at }, or a point, which may move with time. The origin if not given."""
        if key not in table:
            return Anchor(ZERO)
        value = table[key]
        if isinstance(value, Mapping):
            inner = table.table(key)
            inner.allow("body", "at")
            with inner.reading("body") as name:
                body = self.body(name)
            return Anchor(self.point_of(body, inner), body.name)
        # On a line a point is a single formula, and a bare name that is no body's is a parameter.
        if isinstance(value, str) and (
            value in self.suffixes or (self.dimensions > 1 and value.isidentifier())
        ):
            with table.reading(key):
                return Anchor(self.body(value).position, value)
        position = self.vector(table, key, LENGTH)
        if self.moves(position):
            raise table.refusal(
                "a point may depend on t, but not on a coordinate. Name the body instead.", key
            )
        return Anchor(position)


def _joined(stem: str, subscript: str) -> str:
    return stem + subscript if "_" in stem and subscript.isdigit() else f"{stem}_{subscript}"


def _suffix(name: str, number: int) -> str:
    return name if name.isascii() and name.isalnum() else str(number)
