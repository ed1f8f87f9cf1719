"""A question put to a system."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from mechsym.derive.conservation import conserved
from mechsym.errors import MechsymError, NoClosedForm
from mechsym.front.answer import Answer
from mechsym.model.question import Question
from mechsym.model.setup import Setup
from mechsym.notation.display import Line, line
from mechsym.solve.ask import answer
from mechsym.solve.working import Unsolved
lazy from mechsym.solve.known import known_instead


class _Known(Answer):
    """Offered unasked, so it says what it is."""

    def lines(self) -> Iterator[Line]:
        first, *rest = super().lines()
        yield line(f"{self.result.meaning}: " if self.result.meaning else "", *first.words)
        yield from rest


@contextmanager
def offering_what_is_known(setup: Setup) -> Iterator[None]:
    """Adds to a NoClosedForm what can be said instead."""
    try:
        yield
    except Unsolved:
        raise MechsymError(
            "A formula on the way has no real value for these values. Check them, or use .simulate(until)."
        ) from None
    except NoClosedForm as refusal:
        known = [
            _Known(result, setup, at_start=result in setup.memo.get(conserved, {}).values())
            for result in known_instead(setup)
        ]
        raise NoClosedForm(refusal.reason, known) from None


def ask(setup: Setup, question: Question) -> Answer:
    with offering_what_is_known(setup):
        setup, result = answer(setup, question)
    # The setup now has the question's own values, which later ones must be able to replace.
    return Answer(result, setup, partial(answer, question=replace(question, given={}, starting={})))
