"""The model: q' = K(q, u, t) and M(q, u, t) u' = f(q, u, t) + Jᵀλ, with its walls, friction and resets."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import sympy
from sympy import Basic, Eq, Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError
from mechsym.model.memo import Memoised
from mechsym.model.scene import Scene
from mechsym.model.steps import Step, sequence
from mechsym.model.traversal import formulas_in, subexpressions
from mechsym.notation.dimension import Dimension
from mechsym.notation.symbols import TIME, dot, time_derivative

MOST_COORDINATES = 600
KINKS = (sympy.sign, sympy.Abs, sympy.Heaviside, sympy.Piecewise, sympy.Min, sympy.Max)


@dataclass(frozen=True)
class Constraint:
    """`expr` stays zero. It is holonomic if it holds no speed."""

    expr: Expr
    multiplier: Symbol
    direction: tuple[Expr, ...] | None = None
    """The generalised force per unit multiplier, where it is not the constraint's own gradient."""


@dataclass(frozen=True)
class Friction:
    """Coulomb friction. Its sizes may be linear in multipliers and accelerations (μ λ |∇gap|)."""

    slip: tuple[Expr, ...]
    """The sliding velocity along one or two orthonormal tangents; linear in the speeds."""
    kinetic: Expr
    static: Expr
    forces: tuple[Symbol, ...]
    """Names for the friction force along each tangent, slipping or stuck, which outputs may use."""


@dataclass(frozen=True)
class Wall:
    """`gap` stays at or above zero. A gap in the speeds, such as v_max² - v², is a speed cap."""

    gap: Expr
    restitution: Expr
    multiplier: Symbol
    """The contact force over |∇gap| while the body rests or slides on the wall, and zero in flight."""
    friction: Friction | None = None
    active: Boolean = sympy.true
    """A condition on the parameters that switches the wall on."""


@dataclass(frozen=True)
class Reset:
    """When `condition` becomes true, the state jumps: wrap-around, or a rule of the user's own."""

    condition: Relational
    assignments: Mapping[Symbol, Expr]
    active: Boolean = sympy.true


@dataclass(frozen=True)
class OneSided:
    """The model holds only while `force` is not negative: a string's tension, a slope's normal force."""

    force: Expr
    scale: Expr
    """The size of the forces that it balances, against which its rounding is judged."""
    reason: str
    """What a negative value means, and what to try."""


@dataclass(frozen=True)
class Output:
    """A named quantity, in the state, the parameters, the accelerations and the multipliers."""

    expr: Expr
    meaning: str = ""
    """What a book calls it, such as "normal force"; a question may use these words as its name."""
    dimension: Dimension | None = None
    derivation: Step = field(default_factory=sequence)


@dataclass(frozen=True, eq=False)
class Model(Memoised):
    """A second-order coordinate x is the position x with the rate x' and the speed x'.

    A first-order variable is a speed with no position. Hamilton's p is a speed, and q has the rate ∂H/∂p.
    """

    positions: tuple[Symbol, ...]
    speeds: tuple[Symbol, ...]
    rates: tuple[Expr, ...]
    mass: tuple[tuple[Expr, ...], ...]
    force: tuple[Expr, ...]
    """All but the constraint forces, the walls and `frictions`. A typed sign(x') stays in here."""
    equations: tuple[Eq, ...]
    """The same physics as a book prints it."""
    derivation: Step = field(default_factory=sequence)
    constraints: tuple[Constraint, ...] = ()
    frictions: tuple[Friction, ...] = ()
    walls: tuple[Wall, ...] = ()
    resets: tuple[Reset, ...] = ()
    one_sided: tuple[OneSided, ...] = ()
    unit_norms: tuple[tuple[Symbol, ...], ...] = ()
    """The components of each rotor or quaternion."""
    outputs: Mapping[Symbol, Output] = field(default_factory=dict)
    lagrangian: Expr | None = None
    """L = T - U. `nonpotential` is whatever acts besides, as one generalised force for each speed."""
    nonpotential: tuple[Expr, ...] = ()
    declared: tuple[tuple[Expr, Dimension], ...] = ()
    """Dimensions that the statement itself fixes: what is given as a mass is a mass."""
    implied_start: Mapping[Symbol, Expr] = field(default_factory=dict)
    """Start values that the statement itself fixes, in the parameters and the other start values."""
    scene: Scene | None = None
    caller_symbols: Mapping[Basic, Basic] = field(default_factory=dict)
    """Our symbols to the SymPy objects that the caller wrote them as."""

    @cached_property
    def state(self) -> tuple[Symbol, ...]:
        """The order of every state array."""
        return self.positions + self.speeds

    @cached_property
    def accelerations(self) -> tuple[Symbol, ...]:
        return tuple(map(dot, self.speeds))

    @cached_property
    def is_second_order(self) -> bool:
        """Whether the speeds are exactly the positions' derivatives."""
        return self.rates == self.speeds

    @cached_property
    def all_frictions(self) -> tuple[Friction, ...]:
        return self.frictions + tuple(wall.friction for wall in self.walls if wall.friction)

    @cached_property
    def reactions(self) -> tuple[Symbol, ...]:
        """The unknown forces: multipliers, then friction."""
        multipliers = [holder.multiplier for holder in self.constraints] + [w.multiplier for w in self.walls]
        return (*multipliers, *(force for friction in self.all_frictions for force in friction.forces))

    @cached_property
    def _parts(self) -> frozenset[Basic]:
        dynamics = (
            self.rates,
            self.force,
            self.mass,
            self.constraints,
            self.frictions,
            self.walls,
            self.resets,
        )
        return frozenset(subexpressions(*formulas_in(dynamics)))

    @cached_property
    def parameters(self) -> tuple[Symbol, ...]:
        """The parameters that the motion depends on, by name: the order of every parameter array."""
        return tuple(
            sorted((p for p in self._parts if p.is_Symbol and p not in self.variables), key=lambda p: p.name)
        )

    @cached_property
    def all_parameters(self) -> frozenset[Symbol]:
        """Also those that cancel from the motion, or that only the outputs or the scene use."""
        others = formulas_in((self.equations, self.outputs, self.implied_start, self.scene, self.lagrangian))
        drawn = {
            name for surface in (self.scene.surfaces if self.scene else ()) for name in surface.parameters
        }
        names = {part for part in subexpressions(*others) if part.is_Symbol}
        derived = {*self.variables, *self.outputs, *map(dot, self.positions), *drawn}
        return frozenset(names - derived) | set(self.parameters)

    @cached_property
    def variables(self) -> frozenset[Symbol]:
        return frozenset({TIME, *self.state, *self.accelerations, *self.reactions})

    @cached_property
    def functions(self) -> frozenset[Expr]:
        """The functions of time that the motion depends on and that have no formula, such as a(t)."""
        return frozenset(part for part in self._parts if isinstance(part, AppliedUndef))

    @cached_property
    def kinks(self) -> tuple[Expr, ...]:
        """The signs, absolute values and branches that can switch during the motion."""
        found = (
            part for part in self._parts if isinstance(part, KINKS) and part.free_symbols & self.variables
        )
        return tuple(sorted(found, key=sympy.default_sort_key))

    @cached_property
    def is_smooth(self) -> bool:
        """Whether the motion has a single phase."""
        return not (self.frictions or self.walls or self.resets or self.kinks)

    def derivative(self, expr: Expr) -> Expr:
        """d/dt of a formula in the state. The result holds acceleration symbols."""
        return time_derivative(expr, dict(zip(self.state, self.rates + self.accelerations, strict=True)))

    def velocity_form(self, expr: Expr) -> Expr:
        """A constraint or gap as a formula in the speeds: differentiated once if it holds none."""
        return expr if expr.has(*self.speeds) else self.derivative(expr)

    def gradient(self, expr: Expr) -> tuple[Expr, ...]:
        """The row of J for a constraint, gap or slip."""
        in_speeds = self.velocity_form(expr)
        return tuple(in_speeds.diff(speed) for speed in self.speeds)

    @cached_property
    def linear_system(self) -> tuple[list[list[Expr]], list[Expr]]:
        """A and b of A z = b for a smooth model: z is the accelerations, then the multipliers."""
        zero = sympy.S.Zero
        columns = [c.direction or self.gradient(c.expr) for c in self.constraints]
        matrix = [[*row, *(-column[i] for column in columns)] for i, row in enumerate(self.mass)]
        right = list(self.force)
        for constraint in self.constraints:
            matrix.append([*self.gradient(constraint.expr), *[zero] * len(columns)])
            second_derivative = self.derivative(self.velocity_form(constraint.expr))
            right.append(-second_derivative.xreplace(dict.fromkeys(self.accelerations, zero)))
        return matrix, right


def check_size(coordinates: int) -> None:
    if coordinates > MOST_COORDINATES:
        raise MechsymError(f"This system has {coordinates} coordinates; the limit is {MOST_COORDINATES}.")
