"""The verdict on a claimed formula."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sympy import Eq

from mechsym.model.problem import Part
from mechsym.model.setup import Setup
from mechsym.notation.display import Displayed, Line, line
from mechsym.notation.symbols import equation
from mechsym.solve.claims import Judgement, judge


@dataclass(frozen=True, repr=False)
class Verdict(Displayed):
    """Truthy if the claim holds for all values of the parameters. Its text says why, or why not."""

    judgement: Judgement
    setup: Setup
    when: str | None = None

    def __bool__(self) -> bool:
        return self.judgement.holds

    @property
    def text(self) -> str:
        return repr(self)

    @property
    def right(self) -> list[Eq]:
        """What is true instead of a false claim."""
        return [equation(*map(self.setup.outward, formula.args)) for formula in self.judgement.right]

    def lines(self) -> Iterable[Line]:
        yield line(
            "True: " if self else "False: ", self.judgement.claim, f" when {self.when}" if self.when else ""
        )
        yield from (line(*words, indent=1) for words in self.judgement.reasons)
        others = (formula for formula in self.judgement.right if formula != self.judgement.claim)
        yield from (line("Right: ", formula, indent=1) for formula in others)


def check(setup: Setup, claim: Any, when: str | None = None, parts: Iterable[Part] = ()) -> Verdict:
    """`parts` are the problem's own questions. A quantity that they ask for at one moment is meant then."""
    verdict = Verdict(judge(setup, claim, when), setup, when)
    subject, right = verdict.judgement.claim.args
    is_constant = not right.free_symbols & {*setup.model.variables, *setup.model.outputs}
    if verdict or when or subject not in setup.model.outputs or not is_constant:
        return verdict
    moments = {part.question.when for part in parts if part.question.find == subject.name}
    return check(setup, claim, moments.pop()) if len(moments) == 1 and None not in moments else verdict
