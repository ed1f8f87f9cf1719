"""What a solving rule takes and what it gives."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.model.result import Definitions, Result
from mechsym.model.setup import Setup
from mechsym.model.steps import Step
from mechsym.notation.symbols import TIME


@dataclass(frozen=True)
class Block:
    """Smooth equations that must be solved together, from t = 0."""

    rates: Mapping[Symbol, Expr]
    """Each variable's time derivative, explicit: {x: x', x': -k x/m}."""
    start: Mapping[Symbol, Expr]
    setup: Setup
    """For `sign` and `holds`. Its own model may be larger than the block, or in other variables."""
    taken: frozenset[Symbol] = frozenset()
    """Names in use, which a new named constant must avoid."""
    definitions: Definitions = ()
    """Constants named earlier, which `rates` and `start` may use. A `Motion` lists only its new ones."""
    assumed: tuple[Boolean, ...] = ()
    """The regime chosen so far."""

    @cached_property
    def velocities(self) -> dict[Symbol, Symbol]:
        """Each variable whose rate is simply another variable, with that variable: {x: x'}."""
        return {name: rate for name, rate in self.rates.items() if rate in self.rates and rate != name}

    @cached_property
    def second_order(self) -> tuple[Symbol, Symbol] | None:
        """The position and the velocity, if the block is one equation of second order."""
        return next(iter(self.velocities.items()), None) if len(self.rates) == 2 else None

    def varies(self, expr: Expr) -> bool:
        """Whether a formula holds the time or one of the block's variables."""
        return any(name == TIME or name in self.rates for name in expr.free_symbols)


@dataclass(frozen=True)
class Motion:
    """One regime of a closed form."""

    regime: str
    """Such as "under-damped"; empty where there is only one."""
    state: Mapping[Symbol, Expr]
    """Each variable as a real formula in t, the parameters and the named constants."""
    steps: tuple[Step, ...]
    definitions: Definitions = ()
    conditions: tuple[Boolean, ...] = ()
    """All that the formulas rest on, including what the given values decided."""
    period: Result | None = None
    facts: Mapping[str, Result] = field(default_factory=dict)
    """Quantities that the rule found on the way, by their book names: "terminal speed", "eccentricity"."""
    ends: Expr | None = None
    """The time at which the formulas stop holding: a collision, burn-out or blow-up."""


type Rule = Callable[[Block], Iterable[Motion]]
"""Gives nothing if the block is not of its family, else every regime that the values leave possible."""
