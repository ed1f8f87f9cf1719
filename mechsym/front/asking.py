"""A question put to a system."""

from dataclasses import replace
from functools import partial

from mechsym.front.answer import Answer
from mechsym.model.question import Question
from mechsym.model.setup import Setup
from mechsym.solve.ask import answer


def ask(setup: Setup, question: Question) -> Answer:
    setup, result = answer(setup, question)
    # The setup now has the question's own values, which later ones must be able to replace.
    return Answer(result, setup, partial(answer, question=replace(question, given={}, starting={})))
