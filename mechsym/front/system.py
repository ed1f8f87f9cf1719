"""The object a user asks questions of. Each method loads its machinery on first use."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
lazy from concurrent.futures import Executor

from sympy import Basic, Eq

from mechsym.model.binding import bind, by_name
from mechsym.model.events import Cap, Event, Impact, Jump, Wrap
from mechsym.model.memo import Memoised
from mechsym.model.problem import Problem
from mechsym.model.question import Question
from mechsym.model.setup import Setup
from mechsym.model.steps import Step
from mechsym.notation.display import Displayed, DisplayedList, Line, line
from mechsym.notation.printing import Chain, Measure
from mechsym.notation.symbols import equation
lazy from mechsym.front.analysis import (
    Equilibria,
    Modes,
    conserved,
    equilibria,
    hamiltonian,
    linearised,
    modes,
)
lazy from mechsym.front.answer import Answer
lazy from mechsym.front.asking import ask
lazy from mechsym.front.fitting import fit
lazy from mechsym.front.playing import play
lazy from mechsym.front.report import Report, validate
lazy from mechsym.front.solution import Solution, solve
lazy from mechsym.front.stepping import Convergence, convergence, right_hand_side, stepper
lazy from mechsym.front.sweep import Sweep, sweep
lazy from mechsym.front.trajectory import Trajectory, simulate
lazy from mechsym.front.verdict import Verdict, check
lazy from mechsym.problem import read_part


@dataclass(frozen=True, eq=False, repr=False)
class System(Memoised, Displayed):
    """A mechanical system with whatever values it has been given. It is immutable and picklable."""

    problem: Problem

    @cached_property
    def setup(self) -> Setup:
        return bind(self.problem.statement)

    def _with(self, **changes: Any) -> System:
        return System(replace(self.problem, statement=replace(self.problem.statement, **changes)))

    def _with_event(self, event: Event) -> System:
        return self._with(events=(*self.problem.statement.events, event))

    def given(self, mapping: Mapping[Any, Any] | None = None, /, **values: Any) -> System:
        """Parameter values: numbers, text with a unit, pint quantities, or formulas in other parameters."""
        fixed = by_name(mapping or {}) | by_name(values)
        ranges = {name: ends for name, ends in self.problem.ranges.items() if name not in fixed}
        return System(replace(self.problem, ranges=ranges))._with(
            given={**self.problem.statement.given, **fixed}
        )

    def starting(self, mapping: Mapping[Any, Any] | None = None, /, **values: Any) -> System:
        """The state at t = 0, keyed "x" and "x'": values, or formulas in the parameters."""
        return self._with(
            starting={**self.problem.statement.starting, **by_name(mapping or {}), **by_name(values)}
        )

    def impact(self, wall: Any, restitution: Any) -> System:
        """A one-sided wall such as "y >= 0". A later restitution for the same wall wins."""
        others = (e for e in self.problem.statement.events if not (isinstance(e, Impact) and e.wall == wall))
        return self._with(events=(*others, Impact(wall, restitution)))

    def reset(self, when: Any, to: Mapping[Any, Any]) -> System:
        """A jump in the state each time `when` becomes true: reset("x = 1", {"x'": "x'/2"})."""
        return self._with_event(Jump(when, by_name(to)))

    def wrap(self, coordinate: Any, low: Any, high: Any) -> System:
        """What leaves by one end comes back in by the other."""
        return self._with_event(Wrap(coordinate, low, high))

    def cap(self, speed: Any, at: Any) -> System:
        """A top speed: cap("sqrt(x'^2 + y'^2)", at="v_max")."""
        return self._with_event(Cap(speed, at))

    @property
    def equations(self) -> list[Eq]:
        return DisplayedList(map(self.setup.outward, self.setup.model.equations))

    @property
    def derivation(self) -> Step:
        """The steps that led to the equations."""
        return self.setup.model.derivation

    @property
    def symbols(self) -> dict[str, Basic]:
        """Each name, t included, with the SymPy object that stands for it in results."""
        setup = self.setup
        named = sorted(
            {*setup.symbols, *setup.model.functions} - setup.labels, key=lambda symbol: symbol.name
        )
        return {symbol.name: setup.outward(symbol) for symbol in named}

    def solve(self) -> Solution:
        """The closed form, or NoClosedForm with the reason and what is known instead."""
        return solve(self.setup)

    def ask(self, question: Any, **details: Any) -> Answer:
        """A named quantity or a formula in such: ask("period"), ask("x", when="y = 0")."""
        if not isinstance(question, Question):
            table = question if isinstance(question, Mapping) else {"find": str(question)}
            question = read_part({**table, **details}).question
        return ask(self.setup, question)

    def check(self, claim: Any, when: Any = None) -> Verdict:
        """Truthy if the claimed formula holds for all parameter values; its text says why not."""
        return check(self.setup, claim, when, self.problem.parts)

    def conserved(self) -> Mapping[str, Answer]:
        return conserved(self.setup)

    def equilibria(self) -> Equilibria:
        """The positions of rest, each with its stability."""
        return equilibria(self.setup)

    def modes(self, equilibrium: Any = None) -> Modes:
        """The normal modes of small motions about an equilibrium."""
        return modes(self.setup, equilibrium)

    def linearised(self, equilibrium: Any = None) -> System:
        return System(Problem(linearised(self.setup, equilibrium)))

    def hamiltonian(self) -> System:
        """The same system in coordinates and momenta, by the Legendre transform."""
        return System(Problem(hamiltonian(self.setup)))

    def simulate(
        self,
        until: Any = None,
        method: Any = None,
        dt: Any = None,
        tol: float | None = None,
        limit: Any = None,
        *,
        damping: Any = None,
        normalise: Any = True,
    ) -> Trajectory:
        """Run in machine code until a time or a condition, but no later than `limit`."""
        until = self.problem.until if until is None else until
        return simulate(self.setup, until, method, dt, tol, limit, damping, normalise)

    def sweep(
        self,
        mapping: Mapping[Any, Any],
        until: Any = None,
        tol: float | None = None,
        workers: int | None = None,
        executor: Executor | None = None,
        *,
        limit: Any = None,
        method: Any = None,
        dt: Any = None,
    ) -> Sweep:
        """The final states of many runs. The mapping gives arrays, which broadcast, for values or the start."""
        until = self.problem.until if until is None else until
        return sweep(self.setup, mapping, until, tol, workers, executor, limit, method, dt)

    def stepper(
        self, method: Any, *, momentum: bool = False, damping: Any = None, normalise: Any = True
    ) -> Callable[..., Any]:
        """A plain NumPy function step(t, state, dt), for a loop of your own."""
        return stepper(self.setup, method, momentum, damping, normalise)

    def right_hand_side(self) -> Callable[..., Any]:
        """The compiled f(t, state), as scipy.integrate.solve_ivp takes it."""
        return right_hand_side(self.setup)

    def convergence(self, method: Any, until: Any, dt: Any = None) -> Convergence:
        """A method's error against step size, and the order that shows."""
        return convergence(self.setup, method, until, dt)

    def play(self, until: Any = None, **options: Any) -> Any:
        """Open the live view. Options: method, dt, speed, ghosts, sliders, figure."""
        return play(self, until, **options)

    def validate(
        self,
        source: Any,
        columns: Mapping[str, Any] | None = None,
        tolerance: float | None = None,
        **options: Any,
    ) -> Report:
        """Whether a simulator's log follows this physics, what made it, and what the bug is."""
        return validate(self.setup, source, columns, tolerance, **options)

    def fit(self, source: Any, names: Sequence[str], columns: Mapping[str, Any] | None = None) -> Any:
        """Estimates of parameters, with uncertainties, from measurements."""
        return fit(self.setup, source, names, columns)

    def lines(self) -> Iterator[Line]:
        setup = self.setup
        if self.problem.title:
            yield line(self.problem.title)
        named = setup.model.outputs.items()
        yield from (
            line(equation(name, output.expr)) for name, output in named if output.meaning == "hamiltonian"
        )
        yield from map(line, setup.model.equations)
        yield from self.value_lines()

    def value_lines(self) -> Iterator[Line]:
        """The values as they were understood, in SI, and the start."""
        setup = self.setup

        def with_value(name: Basic, value: Basic) -> Chain:
            return Chain([name, Measure(float(value), setup.dimensions.get(name), digits=7)])

        values = [with_value(name, value) for name, value in setup.values.items() if name not in setup.labels]
        values += [equation(name, formula) for name, formula in setup.defined.items()]
        starts = [
            Chain([name, *with_value(value, setup.values[value])])
            if value in setup.labels
            else Chain([name, value])
            for name, value in setup.start.items()
            if value not in setup.unstated
        ]
        for heading, items in (("given ", values), ("at t = 0: ", starts)):
            if items:
                yield line(heading, *[word for item in items for word in (item, ",  ")][:-1])
