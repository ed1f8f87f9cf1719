"""Motion in phases, followed one stage at a time. Each kind of phase is solved once, from a general start."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from mechsym.errors import MechsymError, NoClosedForm
from mechsym.model.phase import Phase
from mechsym.model.phases import Phases, Transition
from mechsym.model.setup import Setup
from mechsym.notation.printing import number_text
from mechsym.notation.symbols import TIME, fresh
from mechsym.solve.evaluate import evaluator
from mechsym.solve.hops import hopping
from mechsym.solve.moments import ended_error
from mechsym.solve.numbers import Numbers
from mechsym.solve.patterns import Pattern, solved_pattern
from mechsym.solve.tidy import shorten, size

MOST_STAGES = 2000
MOST_KINDS = 40
_SAME = 1e-30


@dataclass(frozen=True)
class Stage:
    pattern: Pattern
    values: Mapping[Symbol, Expr]
    """The parameters, and the pattern's own symbols for the start and its time."""
    entry: Mapping[Symbol, Expr]
    """The start, in the symbols of the stage before."""
    transition: Transition

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers(self.values, self.pattern.definitions)

    @cached_property
    def begins(self) -> Expr:
        return self.numbers.rounded(self.pattern.stretch.begins)

    @cached_property
    def ends(self) -> Expr:
        duration = self.pattern.duration
        return sympy.oo if duration is None else self.begins + self.numbers.rounded(duration)


class Itinerary:
    """The stages at the witness's values, worked out as far as they are asked for."""

    def __init__(self, setup: Setup, witness: Setup) -> None:
        self.setup, self.witness = setup, witness
        self.repeats_from: int | None = None
        """The stage to which the last one leads back, if the motion is periodic."""
        self.closing: Mapping[Symbol, Expr] = {}
        """The state in which it does so, in the last stage's symbols."""
        self._phases = Phases(witness)
        self._symbols = {name: fresh(f"{name}_b", setup.symbols) for name in setup.model.state}
        self._clock = fresh("t_b", setup.symbols)
        self._patterns: dict[object, list[Pattern]] = setup.memo.setdefault(Pattern, {})
        self._is_complete = False
        transition = self._phases.begin(0.0, Numbers(witness.values).array(setup.start.values()))
        entry = after_jumps(setup.start, transition)
        self.stages = [self._stage(transition, entry, entry, S.Zero, witness.values)]

    def has(self, index: int) -> bool:
        while index >= len(self.stages) and not self._is_complete:
            self._advance()
        return index < len(self.stages)

    def first(self, most: int, most_kinds: int) -> list[Stage]:
        """The first stages, stopping short where each new one has to be solved afresh."""
        count = 1
        while (
            count < most
            and len({stage.pattern for stage in self.stages[:count]}) < most_kinds
            and self.has(count)
        ):
            count += 1
        return self.stages[:count]

    def values(self, formulas: tuple[Expr, ...], times: np.ndarray) -> list[np.ndarray]:
        flat = times.ravel()
        stages = self._stages_until(flat.max(initial=0))
        if (first := self.repeats_from) is not None:
            begins, period = float(stages[first].begins), float(stages[-1].ends - stages[first].begins)
            flat = np.where(flat < begins, flat, begins + (flat - begins) % period)
        elif flat.max(initial=0) > stages[-1].ends:
            raise ended_error(float(stages[-1].ends), flat.max())
        places = np.searchsorted([float(stage.begins) for stage in stages], flat, side="right") - 1
        found = np.empty((len(formulas), flat.size))
        for index in np.unique(places):
            stage, here = stages[index], places == index
            stretch = stage.pattern.stretch
            timed = [stretch.along(stage.pattern.phase.substitute(formula)) for formula in formulas]
            evaluate = evaluator(timed, stretch.constants, replace(self.setup, values=stage.values))
            found[:, here] = evaluate(flat[here] - float(stage.begins))
        return [row.reshape(times.shape) for row in found]

    def _stages_until(self, time: float) -> list[Stage]:
        stages = self.stages
        while stages[-1].ends <= time and self.has(len(stages)):
            pass
        return stages

    def _advance(self) -> None:
        last = self.stages[-1]
        if last.pattern.final is None:
            self._is_complete = True
            return
        if len(self.stages) >= MOST_STAGES:
            raise MechsymError(
                f"By t = {number_text(last.ends)} the motion has passed the limit of {MOST_STAGES} phases "
                "for a closed form. Use .simulate(until) to go further."
            )
        transition, entry, start, values = self._after(last)
        is_like_last = (transition.phase, start) == (last.pattern.phase, last.pattern.start)
        if is_like_last and (hops := hopping(last.pattern, entry, self.setup, last.values)) is not None:
            self.stages[-1] = replace(last, pattern=hops)
            return
        following = self._stage(transition, entry, start, self._clock, values)
        self.repeats_from = self._earlier(following)
        if self.repeats_from is None:
            self.stages.append(following)
        else:
            self._is_complete, self.closing = True, entry

    def _after(
        self, last: Stage
    ) -> tuple[Transition, Mapping[Symbol, Expr], Mapping[Symbol, Expr], Mapping[Symbol, Expr]]:
        pattern, time = last.pattern, float(last.ends)
        assert pattern.final is not None
        final = last.numbers.array(pattern.final.values())
        if pattern.guard is None:
            transition = self._phases.begin(time, final)
        else:
            transition = self._phases.follow(pattern.phase, pattern.guard, time, final)
        entry = after_jumps(pattern.final, transition, pattern.stretch.begins + pattern.duration)
        own = {self._clock, *self._symbols.values(), *dict(pattern.definitions)}
        start = {
            name: formula if size(formula) < 4 and not formula.free_symbols & own else self._symbols[name]
            for name, formula in entry.items()
        }
        named = {start[name]: last.numbers.rounded(entry[name]) for name in start if start[name] in own}
        return transition, entry, start, {**self.witness.values, **named, self._clock: last.ends}

    def _stage(
        self,
        transition: Transition,
        entry: Mapping[Symbol, Expr],
        start: Mapping[Symbol, Expr],
        begins: Expr,
        values: Mapping[Symbol, Expr],
    ) -> Stage:
        signs = tuple(sympy.sign(value) for value in values.values())
        known = self._patterns.setdefault((transition.phase, begins, *start.values(), signs), [])
        for pattern in known:
            stage = Stage(pattern, values, entry, transition)
            if all(map(stage.numbers.holds, pattern.conditions)):
                return stage
        if len(self._patterns) > MOST_KINDS * (1 + 8 * bool(self.setup.missing())):
            raise NoClosedForm(f"The motion has more than {MOST_KINDS} kinds of phase. Use .simulate(until).")
        known[:] = [self._solved(transition.phase, start, begins, values, known), *known[:3]]
        return Stage(known[0], values, entry, transition)

    def _solved(
        self,
        phase: Phase,
        start: Mapping[Symbol, Expr],
        begins: Expr,
        values: Mapping[Symbol, Expr],
        known: list[Pattern],
    ) -> Pattern:
        try:
            return solved_pattern(phase, start, begins, replace(self.setup, values=values), known)
        except NoClosedForm as refusal:
            if begins == 0:
                raise
            place = f"From t = {number_text(values[self._clock])} ({phase.description})"
            raise NoClosedForm(f"{place}: {refusal.reason}") from None

    def _earlier(self, following: Stage) -> int | None:
        """The stage, if any, that began just as this one does."""
        if not following.pattern.is_autonomous:
            return None

        def start_of(stage: Stage) -> list[Expr]:
            return [stage.numbers.rounded(formula) for formula in stage.pattern.start.values()]

        recent = list(enumerate(self.stages))[-12:]
        for index, stage in recent:
            if stage.pattern.phase is following.pattern.phase and all(
                s.pattern.is_autonomous for _, s in recent
            ):
                pairs = zip(start_of(stage), start_of(following), strict=True)
                if all(abs(then - now) <= _SAME * abs(now) for then, now in pairs):
                    return index
        return None


def after_jumps(
    state: Mapping[Symbol, Expr], transition: Transition, time: Expr = S.Zero
) -> Mapping[Symbol, Expr]:
    for jump in transition.jumps:
        before = {**state, TIME: time}
        state = {
            **state,
            **{name: shorten(formula.xreplace(before)) for name, formula in jump.assignments.items()},
        }
    return state
