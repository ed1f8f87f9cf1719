"""One phase of a motion: the smooth model that holds while each switch, wall and friction keeps its mode."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import sympy
from sympy import Basic, Expr, Symbol

from mechsym.model.building import split
from mechsym.model.model import Constraint, Friction, Model, Wall
from mechsym.model.steps import sequence
from mechsym.model.switches import on_side, switches
from mechsym.model.traversal import rewritten, subexpressions
from mechsym.notation.printing import text
from mechsym.notation.symbols import equation, fresh

HELD = 0
"""The mode of a wall in contact, of friction that sticks, and of a switch whose two sides push against each other."""
FREE = 1

type Mode = int | None
"""HELD, a side ±1, or None for what is switched off. Friction in a plane slips mainly along tangent |mode|."""


@dataclass(frozen=True)
class Element:
    """Something with modes. It can change mode where `levels`, or a force that holds it, reach their limit."""

    kind: Literal["switch", "wall", "friction", "reset"]
    levels: tuple[Expr, ...]
    source: Any = None
    """The Wall, Friction or Reset."""
    wall: int | None = None
    """For friction on a wall, that wall's place among the elements."""


@dataclass(frozen=True)
class Guard:
    expr: Expr
    """Positive while the phase lasts. It may hold accelerations and multipliers."""
    description: str
    element: int
    force_scale: Expr = sympy.S.Zero
    """For the limit on a holding force: the size against which its rounding is judged."""


def elements(model: Model) -> tuple[Element, ...]:
    if elements not in model.memo:
        found = [Element("switch", (switch,)) for switch in switches(model)]
        found += [Element("friction", friction.slip, friction) for friction in model.frictions]
        for wall in model.walls:
            found.append(Element("wall", (wall.gap,), wall))
            if wall.friction:
                found.append(Element("friction", wall.friction.slip, wall.friction, wall=len(found) - 1))
        for reset in model.resets:
            test = reset.condition
            found.append(
                Element(
                    "reset", (test.lhs - test.rhs if test.rel_op == "==" else test.lts - test.gts,), reset
                )
            )
        model.memo[elements] = tuple(found)
    return model.memo[elements]


def phase_of(model: Model, modes: tuple[Mode, ...]) -> Phase:
    return model.memo.setdefault((Phase, modes), Phase(model, modes))


def acting_phase(model: Model, modes: Sequence[Mode]) -> Phase:
    """As `phase_of`, with the friction of each wall switched off unless the body is on that wall."""
    acting = (element.wall is None or modes[element.wall] == HELD for element in elements(model))
    return phase_of(model, tuple(mode if acts else None for mode, acts in zip(modes, acting, strict=True)))


@dataclass(frozen=True, eq=False)
class Phase:
    whole: Model
    modes: tuple[Mode, ...]
    _substituted: dict[Basic, Basic] = field(default_factory=dict, init=False, repr=False)

    def of_kind(self, kind: str) -> Iterator[tuple[int, Element, Mode]]:
        for index, (element, mode) in enumerate(zip(elements(self.whole), self.modes, strict=True)):
            if element.kind == kind:
                yield index, element, mode

    def with_mode(self, index: int, mode: Mode) -> Phase:
        return acting_phase(self.whole, (*self.modes[:index], mode, *self.modes[index + 1 :]))

    def history(self, index: int, component: int = 0) -> list[Expr]:
        """An element's level and its time derivatives, as far as the one that holds accelerations."""
        memo, key = self.bare.memo, (Phase.history, index, component)
        if key not in memo:
            found = [self.branch(elements(self.whole)[index].levels[component])]
            while len(found) < 3 and not found[-1].has(*self.whole.accelerations, *self.whole.reactions):
                found.append(self.bare.derivative(found[-1]))
            memo[key] = found
        return memo[key]

    def branch(self, expr: Basic, flipped: Expr | None = None) -> Basic:
        """`expr` on this phase's side of each kink. A held switch counts as positive unless it is `flipped`."""
        sides = {
            e.levels[0]: -1 if e.levels[0] == flipped else mode or 1
            for _, e, mode in self.of_kind("switch")
            if mode is not None
        }
        return on_side(expr, sides, self.whole.variables) if sides else expr

    def substitute(self, expr: Basic) -> Basic:
        """A formula of the whole model, as it reads in this phase."""
        if expr not in self._substituted:
            self._substituted[expr] = self._blended(expr.xreplace(self._reactions)).xreplace(self._reactions)
        return self._substituted[expr]

    def _blended(self, expr: Basic) -> Basic:
        """On a held switch the two sides mix, in the share that keeps it held (Filippov's rule)."""
        positive = self.branch(expr)
        if not isinstance(expr, Expr):
            return positive
        jumps = ((share, positive - self.branch(expr, switch)) for switch, share in self._shares.items())
        return positive + sympy.Add(*((share - 1) * jump / 2 for share, jump in jumps))

    @cached_property
    def _shares(self) -> dict[Expr, Symbol]:
        taken = self.whole.variables | self.whole.all_parameters
        held = ((index, e.levels[0]) for index, e, mode in self.of_kind("switch") if mode == HELD)
        return {switch: fresh(f"sigma_{index + 1}", taken) for index, switch in held}

    @cached_property
    def _reactions(self) -> dict[Symbol, Expr]:
        """The reactions that are not unknowns here."""
        known = {e.source.multiplier: sympy.S.Zero for _, e, mode in self.of_kind("wall") if mode != HELD}
        for _, element, mode in self.of_kind("friction"):
            friction = element.source
            if mode is None:
                known |= dict.fromkeys(friction.forces, sympy.S.Zero)
            elif mode != HELD:
                # Written in ratios, the direction carries on smoothly through the moment of stopping.
                ratios = [component / friction.slip[abs(mode) - 1] for component in friction.slip]
                size = -sympy.sign(mode) * friction.kinetic / sympy.sqrt(sum(ratio**2 for ratio in ratios))
                known |= {force: size * ratio for force, ratio in zip(friction.forces, ratios, strict=True)}
        return known

    @cached_property
    def bare(self) -> Model:
        """The whole model on this side of each kink, with no wall or friction: what an impulse acts on."""
        whole = self.whole
        rates, mass, constraints = rewritten((whole.rates, whole.mass, whole.constraints), self.branch)
        return replace(
            whole, rates=rates, mass=mass, constraints=constraints, frictions=(), walls=(), resets=()
        )

    @cached_property
    def holding(self) -> tuple[Constraint, ...]:
        """What holds in this phase besides the model's own constraints."""
        held = [
            Constraint(e.source.gap, e.source.multiplier)
            for _, e, mode in self.of_kind("wall")
            if mode == HELD
        ]
        for _, element, mode in self.of_kind("friction"):
            if mode == HELD:
                held += map(Constraint, element.levels, element.source.forces, strict=True)
        unforced = (sympy.S.Zero,) * len(self.whole.speeds)
        held += [Constraint(switch, share, unforced) for switch, share in self._shares.items()]
        return rewritten(tuple(held), self.branch)

    @cached_property
    def model(self) -> Model:
        whole, bare = self.whole, self.bare
        force = list(whole.force)
        for _, element, mode in self.of_kind("friction"):
            for slip, size in zip(element.levels, element.source.forces, strict=True) if mode else ():
                force = [
                    f + size * entry for f, entry in zip(force, bare.gradient(self.branch(slip)), strict=True)
                ]
        # Friction may be linear in the unknowns, so it is shared out among the mass and the constraints.
        constraints = (*bare.constraints, *self.holding)
        count = len(force)
        shared, rest = split(
            [-self.substitute(f) for f in force], [*whole.accelerations, *(c.multiplier for c in constraints)]
        )
        mass = tuple(
            tuple(map(sympy.Add, row, extra, strict=False))
            for row, extra in zip(bare.mass, shared, strict=True)
        )
        constraints = tuple(
            _deflected(bare, constraint, [-row[count + index] for row in shared])
            for index, constraint in enumerate(constraints)
        )
        smooth = replace(
            bare, mass=mass, force=rest, constraints=constraints, scene=None, derivation=sequence()
        )
        keeps_lagrangian = whole.lagrangian is not None and rest == whole.force
        return replace(
            smooth,
            equations=tuple(_equations(smooth)),
            outputs=rewritten(whole.outputs, self.substitute),
            lagrangian=self.branch(whole.lagrangian) if keeps_lagrangian else None,
            nonpotential=whole.nonpotential if keeps_lagrangian else (),
        )

    @cached_property
    def steppable(self) -> Model:
        """The model, with a root such as √|x| still defined where a step or rounding overshoots its kink."""
        model = self.model
        parts = subexpressions(*model.force) if self.whole.kinks else ()
        ending_here = {
            root: sympy.Pow(sympy.Abs(root.base, evaluate=False), root.exp, evaluate=False)
            for root in parts
            if root.is_Pow
            and not root.exp.is_integer
            and self.branch(sympy.sign(root.base, evaluate=False)) == 1
        }
        if not ending_here:
            return model
        return replace(model, force=tuple(force.xreplace(ending_here) for force in model.force))

    @cached_property
    def guards(self) -> tuple[Guard, ...]:
        found = []
        for index, (element, mode) in enumerate(zip(elements(self.whole), self.modes, strict=True)):
            for expr, description, scale in self._limits(element, mode) if mode is not None else ():
                found.append(
                    Guard(self.substitute(expr), description, index, self.substitute(sympy.S(scale)))
                )
        return tuple(found)

    def _limits(self, element: Element, mode: int) -> Iterator[tuple[Expr, str, Expr | int]]:
        source, level = element.source, element.levels[0]
        if isinstance(source, Friction):
            yield from _friction_limits(source, mode)
        elif isinstance(source, Wall):
            capped = level.has(*self.whole.speeds)
            if mode == HELD:
                yield (
                    source.multiplier,
                    "it slows below its top speed" if capped else "it leaves the surface",
                    sympy.S.Zero,
                )
            else:
                yield level, "it reaches its top speed" if capped else "it meets the surface", 0
        elif mode == HELD:
            yield from ((1 - side * self._shares[level], "it breaks away", sympy.S.One) for side in (1, -1))
        else:
            yield (
                mode * self.branch(level),
                text(source.condition if source else equation(level, sympy.S.Zero)),
                0,
            )

    @cached_property
    def description(self) -> str:
        said = [_compared(e.levels[0], mode or 0) for _, e, mode in self.of_kind("switch")]
        walls = [(e.levels[0], mode) for _, e, mode in self.of_kind("wall") if mode is not None]
        surfaces = [mode for gap, mode in walls if not gap.has(*self.whole.speeds)]
        if HELD in surfaces and len(surfaces) > 1:
            said += [f"on surface {number}" for number, mode in enumerate(surfaces, 1) if mode == HELD]
        else:
            said += [("in contact", "in flight")[mode] for mode in surfaces]
        said += [
            ("at top speed", "below top speed")[mode] for gap, mode in walls if gap.has(*self.whole.speeds)
        ]
        for _, element, mode in self.of_kind("friction"):
            if mode is not None:
                way = f" with {_compared(element.levels[0], mode)}" if len(element.levels) == 1 else ""
                is_shared = len(element.levels[0].free_symbols & set(self.whole.speeds)) > len(element.levels)
                said.append(f"sliding{way}" if mode else "not slipping" if is_shared else "stuck")
        return ", ".join(dict.fromkeys(said))


def _compared(level: Expr, side: int) -> str:
    """t < τ, rather than t - τ < 0."""
    right = -sympy.Add(*(term for term in sympy.Add.make_args(level) if term.could_extract_minus_sign()))
    return f"{text(level + right)} {'=><'[side]} {text(right)}"


def _friction_limits(friction: Friction, mode: int) -> Iterator[tuple[Expr, str, Expr | int]]:
    static, forces = friction.static, friction.forces
    if mode == HELD and len(forces) == 1:
        yield from ((static - side * forces[0], "it starts to slip", static) for side in (1, -1))
    elif mode == HELD:
        yield static**2 - sum(force**2 for force in forces), "it starts to slip", static**2
    elif len(forces) == 1:
        yield mode * friction.slip[0], "it stops slipping", 0
    else:
        main, other = friction.slip if abs(mode) == 1 else friction.slip[::-1]
        yield from ((2 * sympy.sign(mode) * main + side * other, "it stops or turns", 0) for side in (1, -1))


def _deflected(model: Model, constraint: Constraint, extra: list[Expr]) -> Constraint:
    if not any(entry != 0 for entry in extra):
        return constraint
    own = constraint.direction or model.gradient(constraint.expr)
    return replace(constraint, direction=tuple(map(sympy.Add, own, extra, strict=True)))


def _equations(model: Model) -> Iterator[sympy.Eq]:
    columns = [(c.multiplier, c.direction or model.gradient(c.expr)) for c in model.constraints]
    for index, (row, force) in enumerate(zip(model.mass, model.force, strict=True)):
        inertia = sympy.Add(*map(sympy.Mul, row, model.accelerations, strict=True))
        yield equation(inertia, force + sympy.Add(*(size * column[index] for size, column in columns)))
    yield from (equation(constraint.expr, sympy.S.Zero) for constraint in model.constraints)
