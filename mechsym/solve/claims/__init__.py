"""Tests a claimed formula. It is true only if it holds for all values of the parameters."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from sympy import Eq, Expr, Symbol

from mechsym.derive.algebra import tidy
from mechsym.derive.sampling import Point, given_values, precisely
from mechsym.errors import MechsymError, suggestion
from mechsym.model.dimensions import DimensionError, described, dimension_of
from mechsym.model.explicit import solved
from mechsym.model.question import Question
from mechsym.model.setup import Setup
from mechsym.notation.printing import number_text
from mechsym.notation.symbols import TIME, equation
from mechsym.solve.claims import trials
from mechsym.solve.claims.reading import Claim, answer_to, read_claim
from mechsym.solve.claims.slips import repairs
from mechsym.solve.claims.trials import Failure, Trial, Untestable

_ROUNDING = 5e-3
type Words = tuple[Any, ...]
type Method = Callable[[Sequence[Point]], Trial]


@dataclass(frozen=True)
class Judgement:
    claim: Eq
    holds: bool
    reasons: tuple[Words, ...]
    right: tuple[Eq, ...] = ()
    """What is true instead."""


@precisely
def judge(setup: Setup, source: Any, when: str | None = None) -> Judgement:
    claim = read_claim(setup, source, when)
    shown, parameters = equation(claim.left, claim.right), list(trials.parameter_sets(claim))
    left, right = claim.meaning(claim.left), claim.meaning(claim.right)
    if right in claim.setup.model.state and left not in claim.setup.model.state:
        claim, left, right = replace(claim, left=claim.right, right=claim.left), right, left
    *quick, (method, grounds) = _methods(claim.setup, left, right)
    for shortcut, why in quick:
        with suppress(Untestable):
            if shortcut(parameters)(left, right) is None:
                return Judgement(shown, True, ((why,),))
    trial = method(parameters)
    if (failure := trial(left, right)) is None:
        return Judgement(shown, True, ((grounds,),))
    repair = _repair(claim, trial)
    reasons = [*_dimensions(claim), *_strangers(claim), failure.words, *([repair[1]] if repair else [])]
    reasons += [*_coincidence(claim, method), *_example(claim, failure)]
    return Judgement(
        shown, False, tuple(reasons), (equation(claim.left, repair[0]),) if repair else _truth(claim)
    )


def _methods(setup: Setup, left: Expr, right: Expr) -> Iterator[tuple[Method, str]]:
    """The tests that can show a claim to be true. It is false if it fails the last."""
    model, names = setup.model, left.free_symbols | right.free_symbols
    if not names & model.variables - {TIME}:
        yield trials.between_constants, "The two sides are equal."
    elif trials.can_substitute(setup, left, right):
        yield (
            (lambda p: trials.by_substitution(setup, p)),
            "It satisfies the equation of motion and the start values.",
        )
    else:
        yield (
            (lambda p: trials.as_identity(setup, p)),
            "It follows from the equations of motion, from any start.",
        )
        # An equation of motion that holds only from some starts, such as from rest, is not one.
        is_law = names & set(model.accelerations) and names & set(model.state) and TIME not in names
        if not (is_law and model.is_smooth and names <= {*model.variables, *model.parameters}):
            yield (
                (lambda p: trials.along_the_motion(setup, p)),
                "It holds all along the motion from this start.",
            )


def _repair(claim: Claim, trial: Trial) -> tuple[Expr, Words] | None:
    names = claim.right.free_symbols | set(claim.setup.model.parameters)
    factors = sorted(names - claim.setup.model.variables - claim.setup.labels, key=str)[:12]
    for formula, words in repairs(claim.right, factors):
        with suppress(Untestable):
            if formula != claim.left and trial(claim.meaning(claim.left), claim.meaning(formula)) is None:
                return formula, words
    return None


def _dimensions(claim: Claim) -> Iterator[Words]:
    known = claim.setup.dimensions
    try:
        left, right = (dimension_of(claim.meaning(side), known) for side in (claim.left, claim.right))
    except DimensionError as error:
        yield (str(error),)
    else:
        if left and right and left != right and not claim.right.is_number:
            yield (
                "The dimensions do not agree: ",
                claim.left,
                f" is {described(left)}, but ",
                claim.right,
                f" is {described(right)}.",
            )


def _strangers(claim: Claim) -> Iterator[Words]:
    for name in claim.strangers:
        yield "This system has no ", name, ". " + suggestion(name.name, map(str, claim.setup.symbols))


def _coincidence(claim: Claim, method: Method) -> Iterator[Words]:
    if claim.setup.values and not claim.strangers:
        given = [given_values(claim.setup, seed) for seed in range(3 if claim.setup.missing() else 1)]
        with suppress(Untestable):
            if method(given)(claim.meaning(claim.left), claim.meaning(claim.right)) is None:
                yield ("It does hold for the given values, but not for others.",)
            elif (
                claim.right.is_number
                and not claim.meaning(claim.left).free_symbols - claim.setup.values.keys()
            ):
                true = given[0].real(claim.meaning(claim.left))
                if true and abs(given[0](claim.right) / true - 1) < _ROUNDING:
                    yield (
                        f"It fits the given values, which give {number_text(float(true), 7)}, but not others.",
                    )


def _example(claim: Claim, failure: Failure) -> Iterator[Words]:
    """Numbers at which the two sides differ, where the point of failure gives both."""
    sides, point = [claim.meaning(side) for side in (claim.left, claim.right)], failure.point
    names: set[Symbol] = sides[0].free_symbols | sides[1].free_symbols
    if len(names) <= 8 and names & claim.setup.model.variables - {TIME} <= point.values.keys():
        values = [w for n in sorted(names, key=str) for w in (n, f" = {number_text(float(point(n)))}, ")]
        left, right = (float(point(side).real) for side in sides)
        digits = next((d for d in range(4, 16) if number_text(left, d) != number_text(right, d)), 16)
        yield (
            "With " if values else "",
            *values,
            f"the sides are {number_text(left, digits)} and {number_text(right, digits)}.",
        )


def _truth(claim: Claim) -> tuple[Eq, ...]:
    """The true formula for the left side or, failing that, for the variables that the claim is about."""
    setup, model, left = claim.setup, claim.setup.model, claim.meaning(claim.left)
    if claim.asked:
        return (equation(claim.left, claim.asked.formula),)
    unknown = {*model.accelerations, *model.reactions}
    with suppress(MechsymError):
        if (
            claim.left.is_Symbol
            and left != claim.left
            and left not in model.variables
            and not left.has(*unknown)
        ):
            return (equation(claim.left, left),)
        if claim.left.is_Symbol and left.has(*unknown) and not (model.walls or model.frictions):
            return (equation(claim.left, tidy(left.xreplace(solved(model)), model.state)),)
        names = (left - claim.meaning(claim.right)).free_symbols
        wanted = (
            [left] if left in model.variables - {TIME} else [name for name in model.state if name in names]
        )
        if wanted and (left in unknown or not names & unknown):
            return tuple(
                equation(name, answer_to(setup, Question(name.name))[1].formula) for name in wanted[:4]
            )
    return model.equations[:4]
