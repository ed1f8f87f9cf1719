"""Motion in phases, joined at its events: drag up and down, dry friction, bounces, a change of slope."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice

import numpy as np
import sympy
from sympy import Expr, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from mechsym.errors import NoClosedForm, NoEvent
from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.model.steps import sequence, step
from mechsym.notation.dimension import DURATION
from mechsym.notation.printing import number_text
from mechsym.notation.symbols import TIME, equation, fresh
from mechsym.solve.chronicle import MOST_WRITTEN, Chronicle, Page
from mechsym.solve.events.algebra import crossing_at
from mechsym.solve.events.first import BeyondSearch, holds_at, holds_from_start, holds_just_before
from mechsym.solve.events.search import Search
from mechsym.solve.ledger import Ledger
from mechsym.solve.moments import Moment, Stretch
from mechsym.solve.motion import Motion
from mechsym.solve.regimes import in_each_regime
from mechsym.solve.stages import Itinerary, Stage
from mechsym.solve.stepped import difference_at
from mechsym.solve.verify import STEPPER_TOLERANCE
from mechsym.solve.working import at_start

MOST_SEARCHED = 400
_SOLVED_AT_ONCE = 12
_KINDS_AT_ONCE = 3
_KINDS_WRITTEN = 5
_WRITTEN_WITHOUT_VALUES = 3
_SEARCHED_BY_ALGEBRA = 8
_CHECKED = 5
_INSIDE = 0.37


def joined_cases(setup: Setup) -> list[JoinedCase]:
    """One case for each sequence of phases that the values leave possible."""

    def work(witness: Setup) -> tuple[JoinedCase, Ledger]:
        case = JoinedCase(setup, witness)
        if setup.missing():
            case.chronicle.page(len(case.shown) - 1)
        return case, case.chronicle.ledger

    return list(in_each_regime(setup, (), work))


class JoinedCase:
    def __init__(self, setup: Setup, witness: Setup) -> None:
        self.setup, self.itinerary = setup, Itinerary(setup, witness)
        self.itinerary.first(_SOLVED_AT_ONCE, _KINDS_AT_ONCE)
        self.chronicle = Chronicle(self.itinerary, setup)
        self._check()

    def _check(self) -> None:
        """Each phase was checked by itself; this checks the joints."""
        stages = self.itinerary.stages[:_CHECKED]
        times = [
            float(stage.begins + _INSIDE * (stage.ends - stage.begins))
            for stage in stages
            if stage.ends.is_finite
        ]
        if len(stages) < 2:
            return
        times += [] if stages[-1].ends.is_finite else [(1 + _INSIDE) * float(stages[-1].begins)]
        witness, state = self.itinerary.witness, self.setup.model.state
        if (
            difference_at(witness, np.array(times), self.itinerary.values(state, np.array(times)))
            > STEPPER_TOLERANCE
        ):
            raise NoClosedForm(
                "Formulas were found for the phases but are withheld, because joined together they disagree "
                "with the stepper. Use .simulate(until) for the motion in numbers."
            )

    @property
    def names(self) -> frozenset[Symbol]:
        return frozenset(name for stage in self.itinerary.stages for name, _ in stage.pattern.definitions)

    @cached_property
    def shown(self) -> list[Stage]:
        """The stages that the formula covers."""
        return self.itinerary.first(
            _WRITTEN_WITHOUT_VALUES if self.setup.missing() else MOST_WRITTEN, _KINDS_WRITTEN
        )

    @cached_property
    def _ends(self) -> list[Expr | None]:
        pages = [self.chronicle.page(index) for index in range(len(self.shown))]
        last = (
            None if pages[-1].stage.pattern.duration is None else self.chronicle.end_of(pages[-1], len(pages))
        )
        return [*(page.begins for page in pages[1:]), last]

    @cached_property
    def _period(self) -> Result | None:
        goes_on, first, chronicle = (
            self.itinerary.has(len(self.shown)),
            self.itinerary.repeats_from,
            self.chronicle,
        )
        if goes_on or first is None:
            return None
        opening, last, ledger = chronicle.page(first), chronicle.page(len(self.shown) - 1), chronicle.ledger
        for name, value in self.itinerary.closing.items():
            change = value.xreplace(last.names) - opening.stage.pattern.start[name].xreplace(opening.names)
            chronicle.require([equation(ledger.tidy(change), S.Zero)])
        label, period = (
            fresh(("T", "tau"), {*self.setup.symbols, *ledger.definitions}),
            ledger.tidy(self._ends[-1] - opening.begins),
        )
        repeat = step(
            f"The state is now that in which phase {first + 1} began, so the motion repeats.",
            show=[equation(label, period)],
        )
        return ledger.result(
            label, period, sequence(chronicle.steps(len(self.shown) - 1, True), repeat), DURATION, "period"
        )

    @cached_property
    def motion(self) -> Motion:
        period, pages = self._period, [self.chronicle.page(index) for index in range(len(self.shown))]
        last, chronicle = pages[-1], self.chronicle
        steps = period.derivation if period else chronicle.steps(len(pages) - 1, finished=True)
        if self.itinerary.has(len(pages)):
            more = "More phases follow, which the formula leaves out: with values, .at(t) and .when(...) reach them."
            steps = sequence(*steps.children, step(more))
        facts = {
            meaning: (fact, page)
            for page in pages
            for meaning, fact in page.stage.pattern.stretch.motion.facts.items()
        }
        own_period = last.stage.pattern.stretch.motion.period if last.stage.pattern.duration is None else None
        return Motion(
            _in_words([stage.pattern.phase.description for stage in self.shown])
            + (", and so on" if self.itinerary.has(len(pages)) else ""),
            {},
            steps.children,
            tuple(chronicle.ledger.definitions.items()),
            tuple(chronicle.ledger.conditions),
            period or (own_period and chronicle.rewritten(own_period, last)),
            {meaning: chronicle.rewritten(*pair) for meaning, pair in facts.items()},
            None if period else self._ends[-1],
        )

    def formula(self, expr: Expr, label: Expr) -> Result:
        motion, chronicle = self.motion, self.chronicle
        arms: list[tuple[Expr, Boolean]] = []
        clock = TIME
        for index, ends in enumerate(self._ends):
            page = chronicle.page(index)
            if index == self.itinerary.repeats_from and self._period:
                within = TIME - self._period.form * sympy.floor((TIME - page.begins) / self._period.form)
                clock = chronicle.adopt(((fresh("tau", self.setup.symbols), within),), {}).popitem()[1]
            stretch = page.stage.pattern.stretch
            names = chronicle.adopt(stretch.motion.definitions, {**page.names, TIME: clock - page.begins})
            arm = stretch.written(page.stage.pattern.phase.substitute(expr)).xreplace(names)
            is_last = index == len(self._ends) - 1
            if arms and index != self.itinerary.repeats_from and _is_same(arm, arms[-1][0], chronicle.ledger):
                arm = arms.pop()[0]
            is_for_ever = is_last and motion.ends is None
            arms.append((arm, sympy.true if is_for_ever else sympy.Lt(clock, ends, evaluate=False)))
        form = arms[0][0] if arms[0][1] is sympy.true else sympy.Piecewise(*arms, evaluate=False)
        result = chronicle.ledger.result(label, form, sequence(*motion.steps))
        limit = [] if motion.ends is None else [arms[-1][1]]
        return replace(result, conditions=(*result.conditions, *limit))

    def values(self, formulas: tuple[Expr, ...], times: np.ndarray) -> list[np.ndarray]:
        if self.setup.missing():
            self.setup.require("A number", *(self.formula(formula, formula).formula for formula in formulas))
        return self.itinerary.values(formulas, times)

    def comes_to_rest(self) -> JoinedMoment | None:
        """The moment from which nothing moves any more, if there is one."""
        if self.itinerary.has(MOST_SEARCHED):
            raise NoEvent(f"The motion does not come to rest in its first {MOST_SEARCHED} phases.")
        index, stage = len(self.itinerary.stages) - 1, self.itinerary.stages[-1]
        stretch = stage.pattern.stretch
        if stage.ends.is_finite or any(formula.has(TIME) for formula in stretch.state.values()):
            return None
        moment = Moment(
            stretch, _ledger(stage, self.setup), crossing_at(S.Zero), step("From here on nothing moves.")
        )
        return JoinedMoment(moment, self.chronicle, index, self.chronicle.page(index))

    def when(self, condition: Boolean, setup: Setup, witness: Setup) -> tuple[JoinedMoment | str, Ledger]:
        itinerary = self.itinerary
        if any(witness.values[name] != value for name, value in itinerary.witness.values.items()):
            itinerary = Itinerary(self.setup, witness)
        chronicle = Chronicle(itinerary, setup)
        chronicle.ledger = Ledger(setup, witness.values, conditions=chronicle.ledger.conditions)
        try:
            return _first_moment(condition, chronicle) or "never happens after t = 0", chronicle.ledger
        except BeyondSearch as limit:
            return f"does not happen {limit}", chronicle.ledger


@dataclass(frozen=True)
class JoinedMoment:
    moment: Moment
    chronicle: Chronicle
    index: int
    page: Page

    def result(self, expr: Expr, label: Expr) -> Result:
        in_phase = self.moment.result(self.page.stage.pattern.phase.substitute(expr), label)
        result = self.chronicle.rewritten(in_phase, self.page)
        steps = [self.chronicle.steps(self.index), result.derivation]
        if result.form != in_phase.form.xreplace(self.page.names):
            steps.append(step("That is,", show=[equation(label, result.form)]))
        return replace(result, derivation=sequence(*steps))


def _is_same(first: Expr, second: Expr, ledger: Ledger) -> bool:
    """Whether a joint leaves a formula as it was, as a bounce leaves the horizontal motion."""
    change = first - second
    return bool(
        change.is_polynomial(TIME)
        and ledger.numbers(change.xreplace({TIME: sympy.pi})) == 0
        and ledger.tidy(change) == 0
    )


def _ledger(stage: Stage, setup: Setup, more: dict[Symbol, Expr] | None = None) -> Ledger:
    values = {**(more or {}), **stage.values}
    constants = tuple(pair for pair in stage.pattern.definitions if pair not in stage.pattern.stretch.varying)
    return Ledger(replace(setup, values=values), values, constants)


def _first_moment(condition: Boolean, chronicle: Chronicle) -> JoinedMoment | None:
    held = None
    moment: Moment | None
    for number, (index, stage, stretch, ends) in enumerate(_stretches(condition, chronicle.itinerary)):
        if number >= MOST_SEARCHED:
            raise BeyondSearch(f"in the first {number} phases, up to t = {number_text(stage.begins)}")
        ledger = _ledger(stage, chronicle.ledger.setup, dict(chronicle.ledger.witness))
        here = stage.pattern.phase.substitute(condition)
        timed = stretch.on_clock(here)
        if held is False and (holds_at(timed, S.Zero, ledger) or holds_from_start(timed, ledger)):
            for atom in timed.atoms(Relational):
                ledger.sign(at_start(atom.lhs - atom.rhs))
            moment = Moment(
                stretch, ledger, crossing_at(S.Zero), step(condition, " holds as this phase begins.")
            )
        elif number < _SEARCHED_BY_ALGEBRA or _may_change(timed, ledger, ends):
            moment = stretch.when(here, ledger, ends, sequence())
        else:
            moment = None
            chronicle.tie()
        if stretch.begins.has(sympy.Float):
            chronicle.tie()
        if moment is not None:
            page = chronicle.page(index)
            return JoinedMoment(
                moment, chronicle, index, replace(page, conditions=tuple(chronicle.ledger.conditions))
            )
        if number < _SEARCHED_BY_ALGEBRA:
            names = chronicle.adopt(tuple(ledger.definitions.items()), chronicle.page(index).names)
            chronicle.require(c.xreplace(names) for c in ledger.conditions)
        held = ends is not None and holds_just_before(timed, ends, ledger)
    return None


def _may_change(timed: Boolean, ledger: Ledger, ends: Expr | None) -> bool:
    until = math.inf if ends is None else float(ledger.numbers(ends) or 0) * (1 + 1e-9)
    sides = (atom.lhs - atom.rhs for atom in timed.atoms(Relational))
    return any(Search(side, ledger.numbers, until).root is not None for side in sides if side.has(TIME))


def _stretches(condition: Boolean, itinerary: Itinerary) -> Iterator[tuple[int, Stage, Stretch, Expr | None]]:
    """Each smooth stretch that could hold the first moment, with its stage and its duration."""
    for index in count():
        itinerary.has(index + 1)
        if index == len(itinerary.stages):
            break
        stage = itinerary.stages[index]
        hops = stage.pattern.hops
        asked = condition.free_symbols & itinerary.setup.model.variables
        if hops is None or not asked & hops.bouncing:
            yield index, stage, stage.pattern.stretch, stage.pattern.duration
            continue
        for number in count():
            # One variable takes no value in a later hop that it did not take in the first two.
            if (number > 1 and len(asked) == 1) or stage.numbers.rounded(hops.ratio**number) < 1e-12:
                break
            yield index, stage, *hops.hop(number)
    if itinerary.repeats_from is not None:
        # Unless the time itself matters, only the jump that closes the first cycle is new.
        yield from islice(_later_cycles(itinerary), None if condition.has(TIME) else 1)


def _later_cycles(itinerary: Itinerary) -> Iterator[tuple[int, Stage, Stretch, Expr | None]]:
    cycle = list(enumerate(itinerary.stages))[itinerary.repeats_from :]
    period = cycle[-1][1].ends - cycle[0][1].begins
    for turns in count(1):
        for index, stage in cycle:
            stretch = stage.pattern.stretch
            yield (
                index,
                stage,
                replace(stretch, begins=stretch.begins + turns * period),
                stage.pattern.duration,
            )


def _in_words(descriptions: list[str]) -> str:
    distinct = [
        words for words, before in zip(descriptions, ["", *descriptions], strict=False) if words != before
    ]
    return ", then ".join(distinct if len(distinct) <= 4 else [*distinct[:2], "…", distinct[-1]]).replace(
        "then …, then", "…,"
    )
