"""What a system conserves, where it rests, and how it moves near there."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import sympy
from sympy import Expr, Symbol

from mechsym.derive import conservation, hamilton
from mechsym.derive import equilibria as balance
from mechsym.derive.linearisation import linear_model, linearise, rounded
from mechsym.derive.modes import DEPENDS, Spectrum, spectrum, stability_of, stiffness
from mechsym.errors import MechsymError, suggestion
from mechsym.front.answer import Answer
from mechsym.model.binding import by_name
from mechsym.model.model import Model
from mechsym.model.reading import read_value
from mechsym.model.result import Result
from mechsym.model.setup import Setup, Statement
from mechsym.model.steps import Step
from mechsym.notation import units
from mechsym.notation.display import Displayed, DisplayedList, Line, line
from mechsym.notation.names import is_word
from mechsym.notation.parse import Reader
from mechsym.notation.printing import number_text
from mechsym.notation.symbols import TIME, symbol


class Answers(Displayed, Mapping[str, Answer]):
    """Answers by name."""

    def __init__(self, answers: Mapping[str, Answer], if_empty: str = "") -> None:
        self._answers, self._if_empty = dict(answers), if_empty

    def __getitem__(self, key: str) -> Answer:
        if key not in self._answers:
            raise _NoSuchAnswer(f"There is no {key} here. {suggestion(str(key), self._answers)}")
        return self._answers[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._answers)

    def __len__(self) -> int:
        return len(self._answers)

    def lines(self) -> Iterable[Line]:
        for key, answer in self.items():
            first, *rest = answer.lines()
            yield from (line(f"{key}: ", *first.words), *rest)
        if not self:
            yield line(self._if_empty)


class _NoSuchAnswer(MechsymError, KeyError):
    __str__ = MechsymError.__str__


class Equilibrium(Answers):
    """The coordinates at rest, by name. One that may take any value is left out."""

    def __init__(self, found: balance.Equilibrium, setup: Setup) -> None:
        model = found.model
        names = model.positions if model.is_second_order else model.state
        moving = [speed for speed in model.speeds if found.values[speed] != 0]
        values = {name: found.values[name] for name in (*names, *moving) if found.values[name] != name}
        results = {
            name.name: Result(name, rounded(value), (), found.conditions) for name, value in values.items()
        }
        super().__init__({name: Answer(result, setup) for name, result in results.items()})
        self.found, self._setup = found, setup
        self._free = [name for name in names if name not in values]

    @cached_property
    def stability(self) -> str:
        """From the linear terms: "stable", "asymptotically stable", "neutral" or "unstable"."""
        try:
            return stability_of(self._setup, self.found)
        except MechsymError:
            return "not decided by linear terms"

    @property
    def stable(self) -> bool:
        return self.stability in ("stable", "asymptotically stable")

    def lines(self) -> Iterable[Line]:
        places = [(*next(iter(answer.lines())).words, ", ") for answer in self.values()]
        words = [
            word for place in (*places, *(("any ", name, ", ") for name in self._free)) for word in place
        ]
        square = stiffness(self._setup, self.found) if self.stability == DEPENDS else None
        verdict = (self.stability,) if square is None else ("stable if ", sympy.Gt(square, 0, evaluate=False))
        yield line(*words[:-1], ": ", *verdict)
        for condition in balance.existence(self._setup, self.found):
            yield line("it exists if ", condition, indent=1)


class Equilibria(DisplayedList):
    complete = True
    """False after a numeric search, which may miss some."""

    def lines(self) -> Iterable[Line]:
        yield from super().lines()
        if not self.complete:
            yield line("Found by a numeric search, which may miss some.")
        elif not self:
            yield line("There is no equilibrium.")


@dataclass(frozen=True, repr=False)
class Modes(Displayed):
    """Small motions about an equilibrium."""

    spectrum: Spectrum
    setup: Setup

    @cached_property
    def equilibrium(self) -> Equilibrium:
        return Equilibrium(self.spectrum.equilibrium, self.setup)

    @property
    def frequencies(self) -> list[Answer]:
        """Angular and ascending: the damped frequency of a damped mode, and zero for a free one."""
        return self._answers(self.spectrum.frequencies)

    @property
    def decay_rates(self) -> list[Answer]:
        """One for each frequency: the amplitude goes as exp(-rate t)."""
        return self._answers(self.spectrum.decay_rates)

    @property
    def growth_rates(self) -> list[Answer]:
        """Of the motions that do not oscillate; negative where they die away."""
        return self._answers(self.spectrum.growth_rates)

    @property
    def shapes(self) -> list[dict[str, Any]]:
        """One for each frequency: the amplitudes, complex where out of phase, or formulas for want of values."""
        if not all(self.spectrum.shapes):
            self.setup.require("The shape of these modes", *self.setup.model.parameters)
        return [
            {
                x.name: self.setup.outward(a) if isinstance(a, Expr) else a if a.imag else a.real
                for x, a in shape.items()
            }
            for shape in self.spectrum.shapes
        ]

    @property
    def stability(self) -> str:
        return self.spectrum.stability

    @property
    def derivation(self) -> Step:
        return self.spectrum.derivation

    def lines(self) -> Iterable[Line]:
        yield line("About ", *next(iter(self.equilibrium.lines())).words)
        for index, (frequency, decay) in enumerate(zip(self.frequencies, self.decay_rates, strict=True)):
            yield from _indented(frequency, 1)
            if decay.expr != 0:
                yield from _indented(decay, 2, "decaying at the rate ")
            if len(shape := self.spectrum.shapes[index]) > 1:
                yield line(*_ratio(shape), " = ", *_ratio(map(_amplitude, shape.values())), indent=2)
        for rate in self.growth_rates:
            yield from _indented(rate, 1, "no oscillation, with the growth rate ")

    def _answers(self, results: Iterable[Result]) -> list[Answer]:
        return DisplayedList(Answer(result, self.setup) for result in results)


def _indented(answer: Answer, depth: int, prefix: str = "") -> Iterator[Line]:
    for index, (words, indent) in enumerate(answer.lines()):
        yield line("" if index else prefix, *words, indent=indent + depth)


def _ratio(items: Iterable[Any]) -> list[Any]:
    return [word for item in items for word in (item, " : ")][:-1]


def _amplitude(number: Any) -> Any:
    if isinstance(number, Expr):
        return number
    parts = [number_text(number.real)] if number.real or not number.imag else []
    return " + ".join([*parts, *([f"{number_text(number.imag)} i"] if number.imag else [])]).replace(
        "+ -", "- "
    )


def conserved(setup: Setup) -> Answers:
    found = {
        key: Answer(result, setup, at_start=True) for key, result in conservation.conserved(setup).items()
    }
    return Answers(found, if_empty="Neither energy nor any momentum was found to be conserved.")


def equilibria(setup: Setup) -> Equilibria:
    found, complete = balance.equilibria(setup)
    listed = Equilibria(Equilibrium(equilibrium, setup) for equilibrium in found)
    listed.complete = complete
    return listed


def modes(setup: Setup, equilibrium: Mapping[Any, Any] | None = None) -> Modes:
    setup = _knowing(setup, equilibrium)
    return Modes(spectrum(setup, _chosen(setup, equilibrium)), setup)


def linearised(setup: Setup, equilibrium: Mapping[Any, Any] | None = None) -> Statement:
    return _restated(
        setup, linear_model(linearise(setup, _chosen(setup, equilibrium))), setup.statement.starting
    )


def hamiltonian(setup: Setup) -> Statement:
    """The same problem in coordinates and momenta, from the same start."""
    model, starting = hamilton.legendre(setup.model), dict(setup.statement.starting)
    start = {**{name: setup.outward(value) for name, value in setup.start.items()}, TIME: sympy.S.Zero}
    for name, momentum in hamilton.conjugate_momenta(setup.model).items():
        if not (value := momentum.xreplace(start)).free_symbols & setup.unstated:
            starting[name.name] = value
    return _restated(
        setup, model, {name: value for name, value in starting.items() if symbol(name) in model.state}
    )


def _restated(setup: Setup, model: Model, starting: Mapping[str, Any]) -> Statement:
    """A value that the new model has no use for is not a slip of the user's."""
    old = setup.statement
    return replace(old, model=model, starting=starting, mentioned=old.mentioned | set(old.given))


def _knowing(setup: Setup, stated: Any) -> Setup:
    """A new letter, as in {"phi'": "w"}, is a parameter of the question."""
    typed = (
        [value for value in stated.values() if isinstance(value, str)] if isinstance(stated, Mapping) else []
    )
    names = Reader(*(value for value in typed if not units.quantity(value))).names
    letters = {name for name in names if not is_word(name) and symbol(name) not in setup.symbols}
    statement = replace(setup.statement, mentioned=setup.statement.mentioned | letters)
    return replace(setup, statement=statement) if letters else setup


def _chosen(setup: Setup, stated: Mapping[Any, Any] | None) -> balance.Equilibrium:
    """The stated equilibrium; where that leaves a choice, the one that is not unstable."""
    if isinstance(stated, Equilibrium):
        return stated.found
    found = balance.equilibria_at(setup, _read(setup, stated)) if stated else _candidates(setup)
    listed = [Equilibrium(equilibrium, setup) for equilibrium in found]
    likely = listed if len(listed) < 2 else [e for e in listed if e.stability != "unstable"]
    if len(likely) == 1:
        return likely[0].found
    if not listed:
        raise MechsymError("This system has no equilibrium. For a steady motion, state its speed as well.")
    example = f'{{"{setup.model.state[0]}": ...}}'
    raise MechsymError(
        f"Say which equilibrium, as in {example}. There are {len(listed)}:\n{Equilibria(listed[:12])}"
    )


def _candidates(setup: Setup) -> list[balance.Equilibrium]:
    """Where they cannot all be listed, the origin serves if it is a stable one."""
    try:
        return balance.equilibria(setup)[0]
    except MechsymError:
        with suppress(MechsymError):
            at_origin = balance.equilibria_at(setup, dict.fromkeys(setup.model.state, sympy.S.Zero))
            if all(Equilibrium(found, setup).stable for found in at_origin):
                return at_origin
        raise


def _read(setup: Setup, stated: Mapping[Any, Any]) -> dict[Symbol, Expr]:
    state, values = {variable.name: variable for variable in setup.model.state}, {}
    for name, value in by_name(stated).items():
        if name not in state:
            raise MechsymError(
                f"The equilibrium names {name}, which is not in the state. {suggestion(name, state)}"
            )
        written = value.expr if isinstance(value, Answer) else value
        values[state[name]] = read_value(setup, written, setup.dimensions.get(state[name]))
        if values[state[name]].free_symbols & setup.model.variables:
            raise MechsymError(
                f"At an equilibrium {name} is a number or a formula in the parameters, not {value}."
            )
    return values
