"""How answers stand on the page: each formula with its value, then the names and conditions they share."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import sympy
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.model.result import Result, inline
from mechsym.notation.dimension import NUMBER, Dimension
from mechsym.notation.display import Line, line
from mechsym.notation.printing import Chain, Measure, number_text
from mechsym.notation.special.kepler import Anomaly
from mechsym.notation.symbols import TIME, fresh
from mechsym.solve.regimes import is_evident, worth_stating
from mechsym.solve.revising import REACHED, dimension_in
from mechsym.solve.working import needed_definitions
lazy from mechsym.front.answer import Answer

MOST_ARMS = 8


def lines_of(answers: Sequence[Answer], indent: int = 0) -> Iterator[Line]:
    names: dict[Basic, list[Any]] = {}
    conditions: dict[Basic, None] = {}
    letters = _anomaly_letters(answers)
    for answer in answers:
        result, provisos = answer.result, _open_conditions(answer)
        formulas = list(_formula_lines(answer, result.form.xreplace(letters), provisos, indent))
        yield from formulas
        parts = [part for each in formulas for word in each.words for part in _parts(word)]
        anomalies = [anomaly for anomaly in letters if result.form.has(anomaly)]
        names |= {anomaly: [_shown(answer, anomaly.defining(letters[anomaly]))] for anomaly in anomalies}
        names |= _glossary(answer, [*parts, *anomalies, *provisos])
        conditions |= dict.fromkeys(_shown(answer, condition) for condition in provisos)
    for number, words in enumerate(names.values()):
        yield line("and " if number else "where ", *words, indent=indent + 1)
    if conditions:
        yield line("if ", *_listed(list(conditions)), indent=indent + 1)


def _anomaly_letters(answers: Sequence[Answer]) -> dict[Anomaly, Symbol]:
    """A book writes E, and states Kepler's equation once."""
    taken: set[Symbol] = set()
    for each in answers:
        taken |= each.setup.symbols - each.setup.model.outputs.keys()
        taken |= {*dict(each.result.definitions), *each.result.label.free_symbols}
    found = {anomaly for each in answers for anomaly in each.result.form.atoms(Anomaly) if anomaly.has(TIME)}
    letters: dict[Anomaly, Symbol] = {}
    for anomaly in sorted(found, key=sympy.default_sort_key):
        letters[anomaly] = fresh(anomaly.letters, {*taken, *letters.values()})
    return letters


def _parts(word: Any) -> list[Basic]:
    return [part for part in (word[1:] if isinstance(word, Chain) else [word]) if isinstance(part, Basic)]


def _listed(conditions: Sequence[Basic]) -> list[Any]:
    return [word for condition in conditions for word in (condition, " and ")][:-1]


def _formula_lines(answer: Answer, form: Basic, known: list[Boolean], indent: int) -> Iterator[Line]:
    label = answer.result.label
    if isinstance(form, sympy.Tuple):
        for name, part in zip(label, form, strict=True):
            result = replace(answer.result, label=name, form=part)
            if name.is_Symbol and name in answer.setup.model.variables:
                yield from _formula_lines(replace(answer, result=result), part, known, indent)
            else:
                yield line(Chain([name, part]), indent=indent)
    elif not isinstance(form, sympy.Piecewise):
        yield line(*_stated(answer, label, form, answer.dimension), indent=indent)
    else:
        for arm, condition in form.args[:MOST_ARMS]:
            parts = list(sympy.And.make_args(condition))
            if len(parts) > 1:
                telling = worth_stating(parts, known, answer.result.definitions, answer.setup)
                excepted = [sympy.Ne(*case.args, evaluate=False) for case in form.atoms(sympy.Eq)]
                parts = [part for part in parts if part in (*telling, *excepted)] or parts
            scope = (
                ["otherwise"]
                if condition is sympy.true
                else ["for ", *_listed([_shown(answer, c) for c in parts])]
            )
            if isinstance(arm, sympy.Piecewise):
                yield line(*scope, ":", indent=indent)
                yield from _formula_lines(answer, arm, known, indent + 1)
            else:
                yield line(Chain([label, _shown(answer, arm)]), "  ", *scope, indent=indent)
        if len(form.args) > MOST_ARMS:
            yield line(f"… and {len(form.args) - MOST_ARMS} more pieces, which .expr holds", indent=indent)


def _shown(answer: Answer, expr: Basic) -> Basic:
    """Without units, a value that was put in stands as a number."""
    setup = answer.setup
    return (
        expr if setup.labels_numbers else expr.xreplace({name: setup.values[name] for name in setup.labels})
    )


def _stated(answer: Answer, label: Expr, form: Expr, dimension: Dimension | None) -> list[Any]:
    value, form = answer.numbers(form), _shown(answer, form)
    if value is None or not math.isfinite(value):
        return [Chain([label, form])]
    is_small_fraction = form.is_Rational and form.q < 100 and 100 % form.q
    is_plain = form == label or (form.is_Number and not is_small_fraction)
    chain = Chain([label, *([] if is_plain else [form]), Measure(float(value), dimension)])
    is_angle = dimension is not None and dimension == NUMBER and dimension.angular and value
    return [chain, f" = {number_text(math.degrees(value))}°"] if is_angle else [chain]


def _glossary(answer: Answer, formulas: Sequence[Basic]) -> dict[Basic, list[Any]]:
    setup, definitions = answer.setup, needed_definitions(answer.result.definitions, *formulas)
    found = {
        sympy.Tuple(name, meaning): _stated(
            answer, name, meaning, dimension_in(Result(name, meaning, definitions), setup)
        )
        for name, meaning in definitions
    }
    used = _shown(answer, sympy.Tuple(*formulas, *dict(definitions).values())).free_symbols
    for name in sorted(used & setup.labels, key=str):
        found[name] = _stated(answer, name, name, setup.dimensions.get(name))
    return found


def _open_conditions(answer: Answer) -> list[Boolean]:
    """Those that the values do not settle, and that neither the pieces nor the other conditions already say."""
    result = answer.result
    arms = (
        [condition for _, condition in result.form.args] if isinstance(result.form, sympy.Piecewise) else []
    )
    undecided = [
        condition
        for condition in result.conditions
        if condition not in (*arms, sympy.Or(*arms))
        and answer.numbers.holds(condition) is None
        and (condition.has(TIME) or not is_evident(inline(condition, result.definitions), answer.setup))
    ]
    unforeseen = [REACHED] if REACHED in result.conditions else []
    return [*worth_stating(undecided, [], result.definitions, answer.setup), *unforeseen]
