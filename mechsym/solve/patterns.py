"""One kind of phase, solved from a general start: its motion, how long it lasts and the state it ends in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.errors import NoClosedForm
from mechsym.model.model import Model
from mechsym.model.phase import HELD, Guard, Phase, phase_of
from mechsym.model.result import Definitions
from mechsym.model.setup import Setup
from mechsym.model.steps import Step, sequence, step
from mechsym.model.traversal import rewritten
from mechsym.notation.symbols import TIME, equation
from mechsym.solve.engine import motions
from mechsym.solve.events.algebra import Crossing, first_of
from mechsym.solve.events.first import BeyondSearch, first_zero
from mechsym.solve.events.search import FirstRoot, is_negligible
from mechsym.solve.ledger import Ledger
from mechsym.solve.moments import Moment, Stretch, fixed_by, in_state
from mechsym.solve.motion import Motion
from mechsym.solve.numbers import Numbers
from mechsym.solve.working import Unsolved, at_start
lazy from mechsym.solve.hops import Hops

_HIGHEST_ONSET = 4


@dataclass(frozen=True, eq=False)
class Pattern:
    phase: Phase
    start: Mapping[Symbol, Expr]
    stretch: Stretch
    definitions: Definitions
    conditions: tuple[Boolean, ...]
    """Wherever these hold, the phase runs the same course."""
    duration: Expr | None = None
    final: Mapping[Symbol, Expr] | None = None
    """The state in which it hands over to another phase, if it does."""
    guard: Guard | None = None
    ending: Step = field(default_factory=sequence)
    hops: Hops | None = None

    @cached_property
    def ends_by_search(self) -> bool:
        return self.duration is not None and self.duration.has(FirstRoot)

    @cached_property
    def is_autonomous(self) -> bool:
        return not (_holds_time(self.phase.model) or any(guard.expr.has(TIME) for guard in self.phase.guards))


def _holds_time(model: Model) -> bool:
    formulas = (*model.rates, *model.force, *sum(model.mass, ()), *(c.expr for c in model.constraints))
    return any(formula.has(TIME) for formula in formulas)


def solved_pattern(
    phase: Phase, start: Mapping[Symbol, Expr], begins: Expr, setup: Setup, similar: Sequence[Pattern]
) -> Pattern:
    """`setup` has values for the start's symbols. A `similar` pattern lends its motion if that still holds."""
    stretch = Stretch(_motion(phase, start, begins, setup, similar), phase.model, begins)
    motion = stretch.motion
    # The start's own symbols may have either sign next time.
    general = replace(
        setup,
        unstated=setup.unstated
        | (set(start.values()) & setup.values.keys() - setup.model.all_parameters - _in_start(setup)),
    )
    ledger = Ledger(general, setup.values, stretch.constants, motion.conditions)
    try:
        note_why_it_begins(phase, {**start, TIME: begins}, ledger)
        guard, crossing = _first_guard(phase, stretch, ledger)
    except Unsolved, BeyondSearch:
        raise NoClosedForm(
            f"The formulas do not tell when the phase ({phase.description}) ends. Use .simulate(until)."
        ) from None
    pattern = Pattern(phase, start, stretch, motion.definitions, (), motion.ends)
    if guard and crossing:
        ended = equation(-guard.expr if guard.expr.could_extract_minus_sign() else guard.expr, S.Zero)
        moment = Moment(stretch, ledger, crossing, sequence(), fixed_by(ended, phase.model))
        final = {name: moment.value(name, ledger) for name in phase.model.state}
        words = ("The phase ends when ", guard.description, ".")
        ending = step(*words, show=dict.fromkeys([ended, stretch.on_clock(ended)]), work=crossing.steps)
        pattern = replace(pattern, duration=moment.elapsed, final=final, guard=guard, ending=ending)
    definitions = tuple({**dict(motion.definitions), **ledger.definitions}.items())
    return replace(pattern, definitions=definitions, conditions=tuple(ledger.conditions))


def _in_start(setup: Setup) -> set[Symbol]:
    return {name for formula in setup.start.values() for name in formula.free_symbols}


def _motion(
    phase: Phase, start: Mapping[Symbol, Expr], begins: Expr, setup: Setup, similar: Sequence[Pattern]
) -> Motion:
    for motion in (pattern.stretch.motion for pattern in similar):
        if all(map(Numbers(setup.values, motion.definitions).holds, motion.conditions)):
            return motion
    model = phase.model
    if begins != 0 and _holds_time(model):
        model = rewritten(model, lambda formula: formula.xreplace({TIME: begins + TIME}))
    alone = replace(setup, model=model, start=start, unstated=frozenset(), dimensions={})
    return motions(alone)[0]


def _first_guard(phase: Phase, stretch: Stretch, ledger: Ledger) -> tuple[Guard | None, Crossing | None]:
    crossings = []
    for guard in phase.guards:
        level = stretch.along(guard.expr)
        _note_positive_at_first(level, ledger)
        crossings.append((guard, first_zero(level, ledger, stretch.motion.ends)))
    first = first_of((crossing for _, crossing in crossings), ledger)
    if first and stretch.motion.ends is not None and ledger.numbers(stretch.motion.ends - first.time) == 0:
        return None, None  # Nothing follows a collision.
    return next((pair for pair in crossings if pair[1] is first), (None, None))


def _note_positive_at_first(level: Expr, ledger: Ledger) -> None:
    """Write down why the guard is positive just after the start: its first derivative that is not zero."""
    for _ in range(_HIGHEST_ONSET):
        value = ledger.tidy(at_start(level))
        if not is_negligible(value, ledger.numbers):
            # A guard that never changes may stand at zero, as friction holds at its very limit.
            if not ledger.is_positive(value) if level.has(TIME) else ledger.is_positive(-value):
                raise Unsolved
            return
        if ledger.numbers(value) == 0:
            ledger.is_positive(-value)
        level = level.diff(TIME)


def note_why_it_begins(phase: Phase, start: Mapping[Symbol, Expr], ledger: Ledger) -> None:
    """Write down that what is held starts so, and that friction which slips from rest could not hold."""
    for held in phase.holding:
        for form in {held.expr, phase.bare.velocity_form(held.expr)}:
            if ledger.numbers(value := form.xreplace(start)) == 0:
                ledger.is_zero(value)
    for index, element, mode in phase.of_kind("friction"):
        if mode and all(ledger.numbers(phase.branch(slip).xreplace(start)) == 0 for slip in element.levels):
            stuck = phase_of(phase.whole, (*phase.modes[:index], HELD, *phase.modes[index + 1 :]))
            margins = [
                in_state(g.expr, stuck.model).xreplace(start) for g in stuck.guards if g.element == index
            ]
            ledger.is_positive(-ledger.tidy(min(margins, key=lambda margin: ledger.numbers(margin) or 0)))
