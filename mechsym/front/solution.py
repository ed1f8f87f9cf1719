"""The motion as formulas. It answers the same questions as a Trajectory."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError
from mechsym.front.answer import Answer
from mechsym.front.asking import ask, offering_what_is_known
from mechsym.front.layout import lines_of
from mechsym.front.plotting import Plottable, formula_track
from mechsym.front.samples import Sample
from mechsym.model.question import Question
from mechsym.model.setup import Setup
from mechsym.model.steps import Step, sequence, step
from mechsym.notation.dimension import DURATION
from mechsym.notation.display import Displayed, DisplayedList, Line, line
from mechsym.notation.symbols import TIME
from mechsym.numeric.options import numbers
from mechsym.solve.ask import answer, in_time
from mechsym.solve.course import Course, course
from mechsym.solve.sought import read_moment, sought
from mechsym.solve.span import worth_showing
from mechsym.solve.stepped import difference


def solve(setup: Setup) -> Solution:
    with offering_what_is_known(setup):
        return Solution(course(setup))


def _restored(setup: Setup, places: list[int]) -> Solution:
    whole = course(setup)
    return Solution(replace(whole, cases=tuple(whole.cases[place] for place in places) or whole.cases))


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Displayed, Plottable):
    """`solution["x"]` is an Answer in t, for a coordinate, an output or any formula in them."""

    course: Course

    @property
    def setup(self) -> Setup:
        return self.course.setup

    def __reduce__(self) -> tuple[Any, ...]:
        """Compiled code cannot be pickled, so the motion is solved again."""
        every = course(self.setup).cases
        places = [index for index, case in enumerate(every) if any(case is own for own in self.course.cases)]
        return _restored, (self.setup, places)

    def __getitem__(self, name: Any) -> Answer:
        result = sought(self.setup, name).found_by(self.course.formula)
        return Answer(result, self.setup, partial(in_time, find=name))

    def keys(self) -> list[str]:
        return [name.name for name in self.setup.model.state]

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def at(self, t: Any) -> Sample:
        """The state at a time, or as arrays at an array of times. Outputs are there on request."""
        times = numbers(self.setup, float(t) if isinstance(t, Answer) else t, DURATION, "t")
        if not (np.isfinite(times) & (times >= 0)).all():
            raise MechsymError(
                'Times must be finite, and 0 or later. For the long run, use .limit("t -> oo") on an answer.'
            )
        state = np.array(self.course.values(self.setup.model.state, times))
        return Sample(self.setup, times, state, lambda formula: self.course.values((formula,), times)[0])

    def when(self, condition: Any) -> Moment:
        """The time and the state at the first moment after t = 0 at which the condition comes true."""
        setup, comparison = read_moment(self.setup, condition)
        moments = self.course.when(comparison, setup)

        def entry(name: Any) -> Answer:
            result = sought(setup, name).found_by(moments.result)
            return Answer(result, setup, partial(answer, question=Question(name, when=condition)))

        return Moment(entry, (TIME.name, *self.keys()))

    @cached_property
    def period(self) -> Answer:
        return ask(self.setup, Question("period"))

    @property
    def regime(self) -> str:
        """Such as "under-damped"; empty if the motion has only one kind, or the values leave several."""
        return self.course.cases[0].motion.regime if len(self.course.cases) == 1 else ""

    @property
    def conditions(self) -> list[Boolean]:
        return self[self.keys()[0]].conditions

    @cached_property
    def cases(self) -> list[Solution]:
        """One solution for each regime that the values leave possible, with its `regime` and `conditions`."""
        return DisplayedList(Solution(replace(self.course, cases=(case,))) for case in self.course.cases)

    @cached_property
    def derivation(self) -> Step:
        motions = [case.motion for case in self.course.cases]
        if len(motions) == 1:
            return sequence(*motions[0].steps)
        return sequence(
            *(
                step(f"Case {n}: {m.regime}".rstrip(": ") + ".", work=m.steps)
                for n, m in enumerate(motions, 1)
            )
        )

    @cached_property
    def span(self) -> tuple[float, float]:
        """The times worth showing."""
        return 0.0, worth_showing(self.course)

    _track = formula_track

    def difference(self, until: Any = None) -> float:
        """The largest difference from the stepper, as a fraction of the motion's size."""
        return difference(self.setup, self.course.values, self.span[1] if until is None else until)

    def lines(self) -> Iterator[Line]:
        if len(self.course.cases) > 1:
            yield from self.cases.lines()  # type: ignore[attr-defined]
            if self.setup.unstated and not self.setup.model.is_smooth:
                yield line("Other starts may give other sequences of phases. Values choose one.")
            return
        if self.regime:
            yield line(self.regime, ":")
        yield from lines_of([self[name] for name in self.keys()], bool(self.regime))


class Moment(Displayed, Mapping[str, Answer]):
    """Answers at one moment: "t", the state, and on request any output or formula."""

    def __init__(self, answer: Callable[[Any], Answer], names: tuple[str, ...]) -> None:
        self._answer, self._names = answer, names
        self._known: dict[Any, Answer] = {}

    def __getitem__(self, name: Any) -> Answer:
        if name not in self._known:
            self._known[name] = self._answer(name)
        return self._known[name]

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def lines(self) -> Iterator[Line]:
        return lines_of(list(self.values()))
