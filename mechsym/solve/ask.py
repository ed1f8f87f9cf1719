"""Answers a Question: each of its fields is one stage, from the quantity sought to its limit."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from sympy import Expr, Piecewise, S, Symbol, Tuple

from mechsym.errors import MechsymError, suggestion
from mechsym.model.binding import by_name, rebind
from mechsym.model.one_sided import require_at_start
from mechsym.model.question import Question
from mechsym.model.result import Result, inline
from mechsym.model.setup import Setup
from mechsym.model.steps import sequence, step
from mechsym.notation import parse
from mechsym.notation.symbols import dot, equation, fresh, symbol
from mechsym.numeric.methods import method_named
from mechsym.solve import inverse, limits
from mechsym.solve.course import course
from mechsym.solve.kinematics import components
from mechsym.solve.measuring import along_path, at_moment, in_general
from mechsym.solve.one_step import by_method, order_of
from mechsym.solve.quantities import MOMENTS, QUANTITIES
from mechsym.solve.quantities.stated import fact, fact_names
from mechsym.solve.regimes import sharing_names
from mechsym.solve.revising import Found, concluded, dimension_in, read_labelled, substituted
from mechsym.solve.sought import (
    Sought,
    in_symbols,
    names_in_words,
    output_names,
    read_moment,
    sought,
    spelling,
)
from mechsym.solve.tidy import shorten

_ALTERNATIVES = ("against", "maximise", "minimise", "such_that")


def answer(setup: Setup, question: Question) -> Found:
    _check(question)
    setup = _with_values(setup, question)
    require_at_start(setup)
    core = partial(_core, question=question)
    setup, result = core(setup)
    result = _without_zeros(result, setup, question)
    if question.limit:
        name, target = limits.split_arrow(question.limit)
        setup, result = limits.limit(setup, result, _known(setup, name), target, core)
    if question.small:
        setup, result = limits.series(setup, result, _known(setup, question.small), question.order, core)
    return setup, result


def in_time(setup: Setup, find: Any) -> Found:
    return setup, sought(setup, find).found_by(course(setup).formula)


def _check(question: Question) -> None:
    chosen = [name for name in _ALTERNATIVES if getattr(question, name)]
    if len(chosen) > 1 or (question.against and (question.when or question.method)):
        together = " and ".join([*chosen, "when" if question.when else "method"][:2])
        raise MechsymError(f"A question cannot have both {together}. Ask two questions.")
    if question.step is not None and not question.method:
        raise MechsymError(
            'step is the length of a method\'s step, so add one, such as method="explicit-euler".'
        )


def _with_values(setup: Setup, question: Question) -> Setup:
    """The question's own values. It may bring names of its own, such as h for a step."""
    names = {*by_name(question.given)} & {*re.findall(r"\w+", str(replace(question, given={})))}
    if isinstance(question.step, str) and question.step.isidentifier():
        names.add(parse.name(question.step).name)
    return rebind(_mentioning(setup, names), question.given, question.starting)


def _without_zeros(result: Result, setup: Setup, question: Question) -> Result:
    """What the question itself sets to zero leaves the formula, unless it stands in a denominator."""
    zeros = {name: S.Zero for name in map(symbol, by_name(question.given)) if setup.values.get(name) == 0}
    if (
        not (zeros and result.formula.has(*zeros))
        or result.form.has(Piecewise)
        or substituted(result, zeros).formula.has(S.NaN, S.ComplexInfinity)
    ):
        return result
    conditions = (*result.conditions, *(equation(*pair) for pair in zeros.items()))
    simpler = replace(substituted(result, zeros), conditions=conditions, definitions=result.definitions)
    return concluded(simpler, result.label, shorten(simpler.form), "With ", *conditions[-1:], ",")


def _mentioning(setup: Setup, names: set[str]) -> Setup:
    statement = setup.statement
    return (
        replace(setup, statement=replace(statement, mentioned=statement.mentioned | names))
        if names
        else setup
    )


def _known(setup: Setup, source: Any) -> Symbol:
    name = parse.name(source)
    if name not in setup.symbols:
        raise MechsymError(f"This system has no {name}. {suggestion(name.name, map(str, setup.symbols))}")
    return name


def _core(setup: Setup, question: Question) -> Found:
    if question.against:
        return setup, along_path(setup, sought(setup, question.find), sought(setup, question.against))
    if not (question.such_that or question.maximise or question.minimise):
        return _measured(setup, question)
    unknown = _known(setup, question.find)
    if _is_steady_rate(setup, question, unknown):
        value = fresh(f"{unknown}_0", setup.symbols - {setup.start[unknown]})
        setup = rebind(setup, {}, {unknown.name: value.name})
        setup, result = _such_that(setup, replace(question, when="t = 0"), value)
        return setup, replace(result, label=unknown)
    if unknown in setup.model.variables or unknown in setup.defined:
        raise MechsymError(
            f"{unknown} is not a free parameter, so it cannot be chosen. For a moment, use when=."
        )
    if question.such_that:
        return _such_that(setup, question, unknown)
    measure = partial(_measured, question=replace(question, find=question.maximise or question.minimise))
    return inverse.best(*measure(setup), unknown, 1 if question.maximise else -1, measure)


def _is_steady_rate(setup: Setup, question: Question, unknown: Symbol) -> bool:
    """Whether it asks how fast one coordinate must start to give another some acceleration, as none."""
    if unknown not in setup.model.speeds or not question.such_that or question.when:
        return False
    named = read_moment(setup, question.such_that)[1].free_symbols & setup.model.variables
    return bool(named) and named <= set(setup.model.accelerations) - {dot(unknown)}


def _such_that(setup: Setup, question: Question, unknown: Symbol) -> Found:
    sides = str(question.such_that).replace("==", "=").split("=")
    if len(sides) != 2 or re.search("[<>]", str(question.such_that)):
        raise MechsymError(f'such_that is one equation, such as "x = 50 m", not {question.such_that!r:.80}.')
    measure = partial(_measured, question=replace(question, find=sides[0].strip()))
    setup, result = measure(setup)
    setup, target = read_labelled(setup, sides[1].strip(), result.label, dimension_in(result, setup))
    if target.free_symbols & setup.model.variables:
        measure = partial(_measured, question=replace(question, find=f"({sides[0]}) - ({sides[1]})"))
        (setup, result), target = measure(setup), S.Zero
    return inverse.solved_for(setup, result, unknown, target, measure)


def _measured(setup: Setup, question: Question) -> Found:
    """The quantity sought, at the question's moment if it has one."""
    find, when = question.find, question.when
    words = spelling(find) if isinstance(find, str) and find not in map(str, setup.symbols) else ""
    if question.method and words == "order":
        return setup, order_of(method_named(question.method), setup)
    if words and words not in output_names(setup):
        if words in QUANTITIES and not (when or question.method):
            return setup, QUANTITIES[words](setup)
        if len(parts := components(setup).get(words, ())) > 1:
            return _along_each_axis(setup, question, parts)
    quantity, named = _read(setup, find)
    if len(named) == 1 and quantity.label == named[0].label:
        if when or question.method:
            raise MechsymError(
                f"{find} belongs to the whole motion, not to one moment. Ask for a formula in the state."
            )
        return setup, named[0]
    if isinstance(when, str) and spelling(when) in MOMENTS and not question.method:
        result = MOMENTS[spelling(when)](setup, quantity)
    else:
        setup, moment = _moment(setup, when)
        if question.method:
            setup, result = by_method(setup, quantity, method_named(question.method), question.step, moment)
        else:
            result = in_general(setup, quantity) if moment is None else at_moment(setup, quantity, moment)
    return setup, replace(
        result, conditions=(*result.conditions, *(c for each in named for c in each.conditions))
    )


def _along_each_axis(setup: Setup, question: Question, parts: tuple[Symbol, ...]) -> Found:
    if any(getattr(question, name) for name in (*_ALTERNATIVES, "limit", "small")):
        raise MechsymError(f"The {question.find} is a vector. Ask about one of {', '.join(map(str, parts))}.")
    definitions: dict[Symbol, Expr] = {}
    found = [_measured(setup, replace(question, find=part.name)) for part in parts]
    setup = found[0][0]
    results = [sharing_names(result, definitions, setup) for _, result in found]
    seen: set[tuple] = set()
    return setup, Result(
        Tuple(*parts),
        Tuple(*(result.form for result in results)),
        tuple(definitions.items()),
        tuple(dict.fromkeys(condition for result in results for condition in result.conditions)),
        sequence(*(result.derivation.without(seen) for result in results)),
        meaning=spelling(question.find),
    )


def _moment(setup: Setup, when: Any) -> tuple[Setup, Any]:
    if isinstance(when, str) and not re.search("[<>=≤≥≠]", when):
        raise MechsymError(
            f'when is a condition such as "y = 0" or "t = 2 s", or a named moment; not {when!r:.80}. '
            + suggestion(when, MOMENTS)
        )
    return (setup, None) if when is None else read_moment(setup, when)


def _read(setup: Setup, find: Any) -> tuple[Sought, list[Result]]:
    """A formula that may hold named quantities, with the results for those."""
    try:
        return sought(setup, find), []
    except MechsymError:
        if not isinstance(find, str):
            raise
    names = {
        words: Symbol(f"named_{number}", real=True)
        for number, words in enumerate([*QUANTITIES, *fact_names(setup)])
    }
    text = in_symbols(find, {**names_in_words(setup, find), **names, **output_names(setup)}, setup)
    used = {name: words for words, name in names.items() if name.name in text.split()}
    own = {name.name for name in (*setup.symbols, *used)}
    if re.fullmatch(r"[^\W\d][\w\s-]{3,}", find) and not (
        used and {*re.findall(r"[^\W\d]\w{3,}", text)} <= own
    ):
        raise MechsymError(f"There is nothing called {find!r:.80} to ask for here. {_instead(setup, find)}")
    quantity = sought(_mentioning(setup, {name.name for name in used}), text)
    results = {name: _named(setup, words) for name, words in used.items()}
    label = quantity.label.xreplace({name: result.label for name, result in results.items()})
    expr = quantity.expr.xreplace({name: result.formula for name, result in results.items()})
    steps = sequence(
        *(result.derivation for result in results.values()),
        quantity.derivation,
        step("So", show=[equation(label, expr)]),
    )
    whole = [
        replace(result, conditions=tuple(inline(c, result.definitions) for c in result.conditions))
        for result in results.values()
    ]
    return replace(quantity, label=label, expr=expr, derivation=steps, dimension=None), whole


def _instead(setup: Setup, find: str) -> str:
    model, words = setup.model, spelling(find)
    state = {"position": model.positions, "velocity": model.speeds, "acceleration": model.accelerations}
    if names := state.get(words.replace("speed", "velocity")):
        own = [meaning for meaning in output_names(setup) if meaning.startswith("speed")]
        return f"Name a variable: {', '.join([*map(str, names), *own][:12])}."
    if words.endswith(" energy"):
        return "Equations alone do not define it. Ask for its formula, or state the system with ms.lagrange."
    known = {*QUANTITIES, *fact_names(setup), *names_in_words(setup, find), *map(str, setup.symbols)}
    return suggestion(find, {name for name in known if not re.fullmatch(r"frequency ([3-9]|\d\d)", name)})


def _named(setup: Setup, words: str) -> Result:
    found = QUANTITIES[words](setup) if words in QUANTITIES else fact(setup, words)
    assert found is not None
    return found
