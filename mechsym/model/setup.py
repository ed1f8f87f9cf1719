"""A model with its parameter values and start: what solving, stepping and validating all take."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError
from mechsym.model import signs
from mechsym.model.events import Event
from mechsym.model.memo import Memoised
from mechsym.model.model import Model
from mechsym.model.traversal import rewritten
from mechsym.notation.dimension import Dimension
from mechsym.notation.renaming import Renaming
from mechsym.notation.symbols import symbol


@dataclass(frozen=True)
class Statement:
    """A problem as the user wrote it. `binding.bind` reads it into a `Setup`."""

    model: Model
    given: Mapping[str, Any] = field(default_factory=dict)
    starting: Mapping[str, Any] = field(default_factory=dict)
    events: tuple[Event, ...] = ()
    define: Mapping[str, Any] = field(default_factory=dict)
    """Further outputs, by name."""
    mentioned: frozenset[str] = frozenset()
    """Names that only the questions use, which may therefore have values."""


@dataclass(frozen=True, eq=False)
class Setup(Memoised):
    model: Model
    values: Mapping[Symbol, Expr]
    """Exact numbers (rationals, or multiples of pi), in SI if there are units."""
    start: Mapping[Symbol, Expr]
    """The whole state at t = 0, in the parameters. What the user left out is a symbol in `unstated`."""
    statement: Statement
    unstated: frozenset[Symbol] = frozenset()
    """Symbols for start values that were not given. Unlike parameters they may have either sign."""
    labels: frozenset[Symbol] = frozenset()
    """Symbols of ours for numbers with units, such as x_0 for "2 m". They have values like any parameter."""
    dimensions: Mapping[Symbol, Dimension] = field(default_factory=dict)
    """Empty unless some value has a unit."""
    written_units: Mapping[Symbol, str] = field(default_factory=dict)
    """The unit each value was written in, such as "deg"."""
    defined: Mapping[Basic, Expr] = field(default_factory=dict)
    """Parameters and functions of time that were given as formulas; `model` no longer holds them."""
    bare_coefficients: bool = False
    """Whether a number in the equations has a unit, as in y'' = -9.81. Only variables then have dimensions."""

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        """Every symbol in use, so that a new name can avoid them."""
        model = self.model
        return frozenset(
            {*model.variables, *model.all_parameters, *model.outputs}
            | {*self.values, *(name for name in self.defined if name.is_Symbol)}
            | {name for formula in self.start.values() for name in formula.free_symbols}
            | set(map(symbol, self.statement.mentioned))
        )

    @property
    def labels_numbers(self) -> bool:
        """Whether formulas are dimensionally sound, so that a number with a unit needs a name to enter one."""
        return bool(self.dimensions) and not self.bare_coefficients

    @cached_property
    def floats(self) -> Mapping[Symbol, float]:
        return {name: float(value) for name, value in self.values.items()}

    def missing(self, *formulas: Basic) -> list[Symbol]:
        """The parameters in `formulas`, or else in the model and its start, that have no value."""
        model = self.model
        used = {
            name for f in formulas or (*model.parameters, *self.start.values()) for name in f.free_symbols
        }
        return sorted(used - model.variables - set(self.values), key=lambda name: name.name)

    def require(self, purpose: str, *formulas: Basic) -> None:
        """Refuse, naming what is absent, unless every parameter of `missing` has a value."""
        absent = self.missing(*formulas)
        if not absent:
            return
        states = [state.name for state, value in self.start.items() if value in self.unstated & set(absent)]
        parameters = [name.name for name in absent if name not in self.unstated]
        needs, remedies = [], []
        if parameters:
            needs.append(f"a value for {', '.join(parameters)}")
            remedies.append(f".given({parameters[0]}=...)")
        if states:
            needs.append(f"a start value for {', '.join(states)}")
            remedies.append(f'.starting({{"{states[0]}": ...}})')
        raise MechsymError(
            f"{purpose} needs {' and '.join(needs)}. Nothing has a default: use {' and '.join(remedies)}, "
            f'or --set "{(parameters + states)[0]}=..." on the command line.'
        )

    def with_values(self, values: Mapping[Symbol, Expr]) -> Setup:
        """Other exact SI values on the same model, so that compiled code is reused."""
        return replace(self, values={**self.values, **values})

    def sign(self, expr: Expr) -> int | None:
        """-1, 0 or 1, decided exactly; None if it hangs on values that were not given."""
        return signs.sign(expr, self.values, self._any_sign)

    def holds(self, condition: Boolean) -> bool | None:
        return signs.holds(condition, self.values, self._any_sign)

    def assumed_positive(self, formulas: Iterable[Basic]) -> list[Symbol]:
        """The parameters that `sign` takes as positive for want of a value."""
        formulas = tuple(formulas)
        return [name for name in self.missing(*formulas) if name not in self.unstated] if formulas else []

    @cached_property
    def _any_sign(self) -> frozenset[Symbol]:
        return self.unstated | self.model.variables

    def outward(self, expr: Basic) -> Basic:
        """A result as the caller expects it: in their own symbols, and none of our labels."""
        inlined = rewritten(expr, lambda side: side.xreplace(self._label_values)) if self.labels else expr
        return rewritten(inlined, self._as_caller_wrote) if self.model.caller_symbols else inlined

    @cached_property
    def _label_values(self) -> Mapping[Symbol, Expr]:
        return {label: self.values[label] for label in self.labels}

    @cached_property
    def _as_caller_wrote(self) -> Renaming:
        return Renaming(self.model.caller_symbols)
