"""Sudden changes of state: the impulse of an impact, and a reset. Each is stated once, for numbers and formulas."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import sympy
from sympy import Expr, Symbol

from mechsym.errors import MechsymError
from mechsym.model.explicit import solve_linear
from mechsym.model.gauges import gauge, solution
from mechsym.model.model import Model, Reset
from mechsym.notation.printing import text


@dataclass(frozen=True)
class Assignment:
    reset: Reset

    @property
    def assignments(self) -> Mapping[Symbol, Expr]:
        return self.reset.assignments

    @property
    def description(self) -> str:
        return f"the rule for {text(self.reset.condition)} applies"

    def after(self, known: Mapping[Symbol, float]) -> dict[Symbol, float]:
        return dict(zip(self.assignments, gauge(*self.assignments.values())(known), strict=True))


@dataclass(frozen=True)
class Impulse:
    """Impulses along the walls' normals reverse each approach speed, times its restitution. They carry no friction."""

    model: Model
    walls: tuple[tuple[Expr, Expr], ...]
    """Each gap with its restitution."""

    description = "the impulse acts along the normal, so the tangential velocity is kept"

    @cached_property
    def _system(self) -> tuple[list[list[Expr]], list[Expr]]:
        model, zero = self.model, sympy.S.Zero
        contacts = [*self.walls, *((constraint.expr, zero) for constraint in model.constraints)]
        normals = [model.gradient(gap) for gap, _ in contacts]
        matrix = [[*row, *(-normal[index] for normal in normals)] for index, row in enumerate(model.mass)]
        matrix += [[*normal, *[zero] * len(normals)] for normal in normals]
        return matrix, [zero] * len(model.speeds) + [
            -(1 + e) * model.velocity_form(gap) for gap, e in contacts
        ]

    @cached_property
    def assignments(self) -> Mapping[Symbol, Expr]:
        matrix, right = self._system
        changes = solve_linear(matrix, right, [sympy.Dummy() for _ in right]).values()
        return {
            speed: sympy.factor(speed + change)
            for speed, change in zip(self.model.speeds, changes, strict=False)
        }

    def outcome(self, known: Mapping[Symbol, float]) -> tuple[dict[Symbol, float], list[float]]:
        """The new speeds, and the impulse from each wall."""
        found, speeds = solution(*self._system, known), self.model.speeds
        if found is None:
            raise MechsymError(
                "Several contacts act along one direction here, so their impulses are not determined."
            )
        after = {speed: known[speed] + change for speed, change in zip(speeds, found, strict=False)}
        return after, list(found[len(speeds) : len(speeds) + len(self.walls)])


def impulse(model: Model, walls: tuple[tuple[Expr, Expr], ...]) -> Impulse:
    return model.memo.setdefault((Impulse, walls), Impulse(model, walls))
