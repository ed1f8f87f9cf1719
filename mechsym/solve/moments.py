"""One stretch of smooth motion, and the moment in it at which something first happens."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from sympy import Basic, Eq, Expr, Function, S, Symbol, elliptic_f, elliptic_k, sqrt
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from mechsym.derive.conservation import conserved
from mechsym.errors import MechsymError
from mechsym.model.explicit import solved
from mechsym.model.model import Model
from mechsym.model.result import Result, inline
from mechsym.model.steps import Step, sequence, step
from mechsym.notation.printing import number_text
from mechsym.notation.symbols import TIME, equation
from mechsym.solve.events.algebra import Crossing, crossing_at
from mechsym.solve.events.first import first_time
from mechsym.solve.ledger import Ledger
from mechsym.solve.motion import Motion
from mechsym.solve.tidy import coefficients, collected, shorten, size
from mechsym.solve.working import needed_definitions
lazy from mechsym.solve.reduced import reduced

_LONGEST_REPEATED = 12


def in_state(expr: Basic, model: Model) -> Basic:
    """A formula with the accelerations and constraint forces of a smooth model written out."""
    return expr.xreplace(solved(model)) if expr.has(*model.accelerations, *model.reactions) else expr


def ended_error(ends: float, asked: float) -> MechsymError:
    return MechsymError(
        f"The motion ends at t = {number_text(ends, 7)}, where its equations break down, "
        f"so there is no state at t = {number_text(asked, 7)}."
    )


@dataclass(frozen=True)
class Stretch:
    """A motion on its own clock, which reads zero at the time `begins`."""

    motion: Motion
    model: Model
    begins: Expr = S.Zero

    @cached_property
    def constants(self) -> tuple[tuple[Symbol, Expr], ...]:
        return tuple(
            (name, meaning) for name, meaning in self.motion.definitions if name not in dict(self.varying)
        )

    @cached_property
    def varying(self) -> tuple[tuple[Symbol, Expr], ...]:
        found: dict[Symbol, Expr] = {}
        for name, meaning in self.motion.definitions:
            if meaning.has(TIME, *found):
                found[name] = meaning
        return tuple(found.items())

    @cached_property
    def state(self) -> dict[Symbol, Expr]:
        """With whatever varies written out, so that only constants keep their names."""
        return {name: inline(formula, self.varying) for name, formula in self.motion.state.items()}

    def along(self, expr: Expr) -> Expr:
        """A formula in the state, as a formula in t."""
        return in_state(expr, self.model).xreplace({**self.state, TIME: self.begins + TIME})

    def written(self, expr: Expr) -> Expr:
        """The same for showing: short, and with all the motion's names."""
        if expr in self.motion.state:
            return self.motion.state[expr]
        formula = in_state(expr, self.model).xreplace({**self.motion.state, TIME: self.begins + TIME})
        forms = [shorten(formula), collected(formula, TIME, *dict(self.varying))]
        if expr in self.model.accelerations:
            speed = self.model.speeds[self.model.accelerations.index(expr)]
            forms.append(collected(self.state[speed].diff(TIME), TIME))
        return min(forms, key=size)

    def on_clock(self, condition: Boolean) -> Boolean:
        atoms = condition.atoms(Relational)
        return condition.xreplace({a: a.func(*map(self.along, a.args), evaluate=False) for a in atoms})

    def when(self, condition: Boolean, ledger: Ledger, ends: Expr | None, before: Step) -> Moment | None:
        """The first moment in this stretch, up to `ends` on its own clock. `before` is the work so far."""
        timed = self.on_clock(condition)
        is_start = condition == equation(TIME, S.Zero)
        crossing = crossing_at(S.Zero) if is_start else first_time(timed, ledger, ends)
        if crossing is None:
            return None
        if not condition.free_symbols & {*self.model.state, *self.model.accelerations, *self.model.reactions}:
            return Moment(self, ledger, crossing, before, is_stated=True)
        opening = step("Find the first moment after the start at which ", condition, ".", show=[timed])
        return Moment(
            self,
            ledger,
            crossing,
            sequence(before, opening, *crossing.steps),
            fixed_by(condition, self.model),
        )


def fixed_by(condition: Boolean, model: Model) -> dict[Symbol, Expr]:
    """The state variable that a condition such as y = 0 or 2 x > l gives outright."""
    named = condition.free_symbols & model.variables
    if not isinstance(condition, Relational) or len(named) != 1 or not named <= set(model.state):
        return {}
    [name] = named
    line = coefficients(condition.lhs - condition.rhs, name, 1)
    return {name: -line[0] / line[1]} if line and line[1] != 0 else {}


@dataclass(frozen=True)
class Moment:
    stretch: Stretch
    ledger: Ledger
    crossing: Crossing
    derivation: Step
    fixed: Mapping[Symbol, Expr] = field(default_factory=dict)
    is_stated: bool = False
    """Whether the question itself gave the time."""

    @cached_property
    def elapsed(self) -> Expr:
        """The time on the stretch's own clock."""
        return self.ledger.tidy(self.crossing.time)

    def value(self, expr: Expr, ledger: Ledger) -> Expr:
        """A formula in the state, at this moment. Names and conditions that it needs go in the ledger."""
        if expr == TIME:
            return min(total := self.stretch.begins + self.elapsed, ledger.tidy(total), key=ledger.cost)
        if expr in self.fixed:
            return self.fixed[expr]
        formula = in_state(expr, self.stretch.model).xreplace(self.fixed)
        timed = self.stretch.along(formula)
        plain = timed.xreplace({TIME: self.crossing.time})
        if formula.is_Symbol:
            form = ledger.tidy(self.crossing.put(timed))
        else:
            names = formula.free_symbols & {TIME, *self.stretch.state}
            form = ledger.tidy(formula.xreplace({name: self.value(name, ledger) for name in names}))
        form = self._or_by_energy(expr, ledger.checked(form, plain), ledger)
        if size(form) <= _LONGEST_REPEATED * (1 if form.has(Function) else 3):
            return form
        trial = ledger.copy()
        is_shorter = trial.cost(self._by_names(formula, trial)) < 0.8 * ledger.cost(form)
        return self._by_names(formula, ledger) if is_shorter else form

    def _or_by_energy(self, expr: Expr, form: Expr, ledger: Ledger) -> Expr:
        """The velocity at a place, which is first passed on the way from the start, if energy says it shorter."""
        setup, model = ledger.setup, self.stretch.model
        if (
            model is not setup.model
            or model.state != (*self.fixed, expr)
            or ledger.cost(form) <= _LONGEST_REPEATED
        ):
            return form
        if (motion := reduced(setup)) is None:
            return form
        place, trial = self.fixed[motion.x], ledger.copy()
        other = trial.tidy(trial.sign(place - motion.x0) * sqrt(motion.at(place)))
        if trial.cost(other) >= 0.8 * ledger.cost(form) or trial.checked(other, form) == form:
            return form
        ledger.conditions = trial.conditions
        return other

    def _by_names(self, formula: Expr, ledger: Ledger) -> Expr:
        """With a name for the time, and for each name in the motion that varies with it."""
        names = {TIME: ledger.name(("t_1", "t_f"), self.elapsed)}
        for name, meaning in self.stretch.varying:
            names[name] = ledger.name(name.name, meaning.xreplace(names))
        timed = formula.xreplace({**self.stretch.motion.state, TIME: self.stretch.begins + TIME})
        return timed.xreplace(names)

    def _by_energy(self, conclusion: Eq, ledger: Ledger) -> Step | None:
        """A book finds the speed at a place without the time, above all where that is an elliptic integral."""
        setup, model = ledger.setup, self.stretch.model
        names = dict(self.stretch.motion.definitions)
        if model is not setup.model or len(model.state) != 2 or not self.fixed or conclusion.has(*names):
            return None
        law = conserved(setup).get("energy") if self.crossing.time.has(elliptic_f, elliptic_k) else None
        if law is None:
            return None
        kept = equation(law.formula, ledger.tidy(law.formula.xreplace(setup.start)))
        state = [equation(name, self.value(name, ledger)) for name in model.state if name not in self.fixed]
        if any(each.has(*names) for each in state):
            return None
        place = next(equation(*pair) for pair in self.fixed.items())
        return sequence(
            step("The energy is conserved, so it keeps its value at the start.", show=[kept]),
            step("Put in ", place, " and solve.", show=dict.fromkeys([*state, conclusion])),
        )

    def result(self, expr: Expr, label: Expr) -> Result:
        time = self.value(TIME, self.ledger)
        ledger = self.ledger.copy()
        form = self.value(expr, ledger)
        if not expr.has(TIME) and (shorter := self._by_energy(equation(label, form), ledger)):
            return ledger.result(label, form, shorter)
        known = dict(self.stretch.motion.definitions)

        def defining(formula: Expr) -> list[Basic]:
            needed = needed_definitions(tuple(ledger.definitions.items()), formula)
            return [equation(name, meaning) for name, meaning in needed if name not in known]

        steps = [self.derivation]
        if expr == TIME or not self.is_stated:
            steps.append(step("The time is", show=[equation(TIME, time), *defining(time)]))
        if expr != TIME:
            shown = [equation(label, form), *(line for line in defining(form) if line not in defining(time))]
            steps.append(step("At that moment,", show=shown))
        return ledger.result(label, form, sequence(*steps))
