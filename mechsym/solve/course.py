"""The closed form of a setup in all its regimes, smooth or in phases, and the questions put to it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from typing import Protocol

import numpy as np
from sympy import Expr, Le, Ne, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError, NoClosedForm, NoEvent
from mechsym.model.one_sided import require_at_start
from mechsym.model.result import Result, inline
from mechsym.model.setup import Setup
from mechsym.model.steps import sequence, step
from mechsym.notation.printing import number_text, text
from mechsym.notation.symbols import TIME, equation
from mechsym.solve.breaks import FirstMoment, confirmed
from mechsym.solve.engine import motions
from mechsym.solve.evaluate import evaluator, value
from mechsym.solve.events.first import BeyondSearch, holds_from_start
from mechsym.solve.holding import require_held, while_held
from mechsym.solve.joined import joined_cases
from mechsym.solve.ledger import Ledger
from mechsym.solve.moments import Stretch, ended_error
from mechsym.solve.motion import Motion
from mechsym.solve.regimes import SECONDS_FOR_REGIMES, combined, in_common, in_each_regime, is_evident
from mechsym.solve.standard import confined
from mechsym.solve.working import needed_definitions

_MOST_KEPT = 8
_SLOW_FAILURE_SECONDS = 0.3


class Moment(Protocol):
    def result(self, expr: Expr, label: Expr) -> Result:
        """A formula in the state, at this moment."""


class Case(Protocol):
    """One regime."""

    @property
    def names(self) -> frozenset[Symbol]:
        """Those of its named constants."""

    @property
    def motion(self) -> Motion: ...

    def formula(self, expr: Expr, label: Expr) -> Result:
        """A formula in the state, as a function of time."""

    def values(self, formulas: tuple[Expr, ...], times: np.ndarray) -> list[np.ndarray]: ...

    def when(self, condition: Boolean, setup: Setup, witness: Setup) -> tuple[Moment | str, Ledger]:
        """The first moment at the witness's values, or the end of a sentence that says why there is none."""


@dataclass(frozen=True)
class SmoothCase:
    motion: Motion
    setup: Setup
    _evaluators: dict[tuple[Expr, ...], Callable[..., list[np.ndarray]]] = field(default_factory=dict)

    @property
    def names(self) -> frozenset[Symbol]:
        return frozenset(dict(self.motion.definitions))

    @property
    def _stretch(self) -> Stretch:
        return Stretch(self.motion, self.setup.model)

    def formula(self, expr: Expr, label: Expr) -> Result:
        motion, form = self.motion, self._stretch.written(expr)
        steps = list(motion.steps)
        if expr not in motion.state:
            steps.append(step("Put the motion into ", label, ".", show=[equation(label, form)]))
        conditions = (*motion.conditions, *([Le(TIME, motion.ends)] if motion.ends is not None else []))
        return Result(
            label,
            form,
            needed_definitions(motion.definitions, form, *conditions),
            conditions,
            sequence(*steps),
        )

    def values(self, formulas: tuple[Expr, ...], times: np.ndarray) -> list[np.ndarray]:
        if formulas not in self._evaluators:
            stretch = self._stretch
            self._evaluators[formulas] = evaluator(
                map(stretch.along, formulas), stretch.constants, self.setup
            )
        if self.motion.ends is not None and times.size:
            ends = value(self.motion.ends, self.motion.definitions, self.setup)
            if times.max() > ends:
                raise ended_error(ends, times.max())
        return self._evaluators[formulas](times)

    def when(self, condition: Boolean, setup: Setup, witness: Setup) -> tuple[Moment | str, Ledger]:
        motion, stretch = self.motion, self._stretch
        ledger = Ledger(setup, witness.values, stretch.constants, motion.conditions)
        try:
            moment = stretch.when(condition, ledger, motion.ends, sequence(*motion.steps))
        except BeyondSearch as limit:
            return f"does not happen {limit}", ledger
        if moment is not None:
            return moment, ledger
        if holds_from_start(stretch.on_clock(condition), ledger):
            return "holds from the start, so there is no moment at which it comes true", ledger
        if motion.ends is not None and not setup.missing(ledger.inlined(motion.ends)):
            ends = number_text(ledger.numbers.rounded(motion.ends))
            return f"does not happen before the motion ends, at t = {ends}", ledger
        return "never happens after t = 0", ledger


@dataclass(frozen=True)
class Course:
    setup: Setup
    cases: tuple[Case, ...]

    @property
    def only(self) -> Case:
        """The one regime that full values leave."""
        if len(self.cases) > 1:
            self.setup.require("A number")
        return self.cases[0]

    def formula(self, expr: Expr, label: Expr) -> Result:
        return while_held(
            combined([case.formula(expr, label) for case in self.cases], self.setup), self.setup
        )

    def values(self, formulas: tuple[Expr, ...], times: np.ndarray) -> list[np.ndarray]:
        require_held(self.setup, times.max(initial=0))
        return self.only.values(formulas, times)

    def fact(self, find: Callable[[Motion], Result | None]) -> Result | None:
        """What the rules found on the way, in the regimes that have it."""
        found = [(find(case.motion), case.motion) for case in self.cases]
        results = [_in_regime(fact, motion) for fact, motion in found if fact is not None]
        return combined(results, self.setup) if results else None

    def when(self, condition: Boolean, setup: Setup) -> FirstMoment:
        """`setup` is the course's own, with the labels of the condition added."""
        return confirmed(setup, condition, partial(self._moments, condition, setup))

    def _moments(self, condition: Boolean, setup: Setup) -> Moments:
        if condition.has(Ne):
            raise MechsymError("A condition with ≠ has no first moment. Use =, < or >.")
        if any(case.names & condition.free_symbols for case in self.cases):
            reserved = setup.statement.mentioned | {name.name for name in condition.free_symbols}
            setup = replace(setup, statement=replace(setup.statement, mentioned=reserved))
            return course(setup)._moments(condition, setup)
        # Naming a symbol in a condition gets it a sample value.
        positive = [Ne(name, 0) if name in setup.unstated else name > 0 for name in setup.missing(condition)]
        outcomes: list[Moment | str] = []
        moments: list[Moment] = []
        began = time.process_time()
        for case in self.cases:
            if moments and time.process_time() - began > SECONDS_FOR_REGIMES:
                break
            outcomes += in_each_regime(
                setup, [*self._bounds(case), *positive], partial(case.when, condition, setup)
            )
            moments = [outcome for outcome in outcomes if not isinstance(outcome, str)]
        if not moments:
            why = str(outcomes[0]) if len(set(outcomes)) == 1 else "never happens after t = 0"
            advice = (
                " Check the start values, and the signs in the condition." if why.startswith("never") else ""
            )
            raise NoEvent(f"{text(setup.outward(condition))} {why}.{advice}")
        return Moments(tuple(moments), setup)

    def _bounds(self, case: Case) -> Sequence[Boolean]:
        if not self.setup.missing():
            return ()
        return [inline(condition, case.motion.definitions) for condition in case.motion.conditions]


def _in_regime(fact: Result, motion: Motion) -> Result:
    return replace(fact, conditions=tuple(dict.fromkeys([*fact.conditions, *motion.conditions])))


@dataclass(frozen=True)
class Moments:
    """The first moment in each regime that has one."""

    moments: tuple[Moment, ...]
    setup: Setup

    def result(self, expr: Expr, label: Expr) -> Result:
        found = self._found(expr, label)
        return while_held(found, self.setup, self._found(TIME, TIME)) if self.setup.model.one_sided else found

    def _found(self, expr: Expr, label: Expr) -> Result:
        return combined([moment.result(expr, label) for moment in self.moments], self.setup)


def course(setup: Setup) -> Course:
    """Raises NoClosedForm if there is none."""
    require_at_start(setup)
    # The labels of a question do not change the motion, so one course serves them all.
    own = {
        name for part in (*setup.model.all_parameters, *setup.start.values()) for name in part.free_symbols
    }
    values = frozenset(pair for pair in setup.values.items() if pair[0] in own)
    key = (values, *setup.start.values(), setup.unstated & own, setup.statement.mentioned)
    known = setup.model.memo.setdefault(Course, {})
    if key not in known:
        if len(known) >= _MOST_KEPT:
            del known[next(iter(known))]
        known[key] = _solved(setup)
    if isinstance(known[key], str):
        raise NoClosedForm(known[key])
    return Course(setup, known[key])


def likely_course(setup: Setup) -> Course:
    """For callers with a numerical fallback: a search that failed is not repeated for values much like these."""
    key = (
        *setup.start.values(),
        frozenset((name, value == 0) for name, value in setup.values.items() if name not in setup.labels),
    )
    failed = setup.model.memo.setdefault(likely_course, {})
    if key in failed:
        raise NoClosedForm(failed[key])
    began = time.process_time()
    try:
        return course(setup)
    except NoClosedForm as refusal:
        if time.process_time() - began > _SLOW_FAILURE_SECONDS:
            failed[key] = refusal.reason
        raise


def _merged(found: Sequence[Motion], setup: Setup) -> Sequence[Motion]:
    """Regimes that came to the same formulas are one."""

    def outcome(motion: Motion) -> tuple[object, ...]:
        facts = [fact.form for fact in (motion.period, *motion.facts.values()) if fact]
        return motion.regime, motion.state, motion.definitions, motion.ends, facts

    for first, second in combinations(found, 2):
        if outcome(first) == outcome(second):
            every = (*first.conditions, *second.conditions)
            evident = [c for c in every if is_evident(inline(c, first.definitions), setup)]
            conditions = (dict.fromkeys([*evident, *each.conditions]) for each in (first, second))
            if (both := in_common(*conditions)) is not None:
                widened = partial(replace, conditions=tuple(both))
                facts = {meaning: widened(fact) for meaning, fact in first.facts.items()}
                wider = widened(first, period=first.period and widened(first.period), facts=facts)
                return _merged(
                    [wider if each is first else each for each in found if each is not second], setup
                )
    return found


def _solved(setup: Setup) -> tuple[Case, ...] | str:
    """The cases, or the reason why there are none."""
    setup = confined(setup)
    try:
        if setup.model.is_smooth:
            return tuple(SmoothCase(motion, setup) for motion in _merged(motions(setup), setup))
        return tuple(joined_cases(setup))
    except NoClosedForm as refusal:
        return refusal.reason
