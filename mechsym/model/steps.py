"""A derivation is an immutable tree of steps. Text, Jupyter output and worksheets are views of it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from sympy import Basic

from mechsym.notation.display import Displayed, Line


@dataclass(frozen=True, repr=False)
class Step(Displayed):
    """A sentence, the formulas it leads to, and the smaller steps that follow from there.

    `words` mixes plain text with SymPy objects, so text is never read as markup. `work` may be a
    picklable function, called only if someone reads that far.
    """

    words: tuple[str | Basic, ...]
    formulas: tuple[Basic, ...] = ()
    work: tuple[Step, ...] | Callable[[], Iterable[Step]] = ()

    @cached_property
    def children(self) -> tuple[Step, ...]:
        return tuple(self.work() if callable(self.work) else self.work)

    def walk(self, depth: int = 0) -> Iterator[tuple[int, Step]]:
        """Each step in reading order, with its depth. A step that only groups others is passed over."""
        shown = bool(self.words or self.formulas)
        if shown:
            yield depth, self
        for child in self.children:
            yield from child.walk(depth + shown)

    def without(self, seen: set[tuple]) -> Step:
        """What this tree adds to the steps in `seen`, which its own then join."""
        rest = self._pruned(seen)
        seen.update((each.words, each.formulas) for each in self)
        return rest

    def _pruned(self, seen: set[tuple]) -> Step:
        rest = tuple(child._pruned(seen) for child in self.children)
        return (
            sequence(*rest) if (self.words, self.formulas) in seen else Step(self.words, self.formulas, rest)
        )

    def lines(self) -> Iterator[Line]:
        for depth, each in self.walk():
            if each.words:
                yield Line(each.words, depth)
            yield from (Line((formula,), depth + 2) for formula in each.formulas)

    def __iter__(self) -> Iterator[Step]:
        return (step for _, step in self.walk())

    def __len__(self) -> int:
        return sum(1 for _ in self.walk())


def step(
    *words: str | Basic,
    show: Iterable[Basic] = (),
    work: Iterable[Step] | Callable[[], Iterable[Step]] = (),
) -> Step:
    """For example: step("Integrate from 0 to ", TIME, ".", show=[equation(v, g * TIME)])."""
    return Step(words, tuple(show), work if callable(work) else tuple(work))


def sequence(*steps: Step) -> Step:
    """Steps one after another, with no heading of their own."""
    return Step((), (), steps)
