"""Answers that depend on values not given: finding each regime, and joining them in one Piecewise."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.model.result import Result, inline
from mechsym.model.setup import Setup
from mechsym.model.steps import sequence, step
from mechsym.notation.special import Root
from mechsym.notation.symbols import fresh
from mechsym.solve.ledger import Ledger
from mechsym.solve.samples import sample

MOST_REGIMES = 8
Outcome = TypeVar("Outcome")


def in_each_regime(
    setup: Setup, conditions: Iterable[Boolean], work: Callable[[Setup], tuple[Outcome, Ledger]]
) -> Iterator[Outcome]:
    """Do the work at sample values, then at values that break the conditions it wrote down, and so on."""
    wanted = list(conditions)
    for seed in range(MOST_REGIMES):
        witness = sample(setup, wanted, seed)
        if witness is None:
            return
        outcome, ledger = work(witness)
        yield outcome
        written = (ledger.inlined(condition) for condition in ledger.conditions)
        open_ = [c for c in written if c not in wanted and setup.missing(c) and not is_evident(c, setup)]
        if not open_ or any(condition.has(Root) for condition in open_):
            return
        wanted.append(sympy.Not(sympy.And(*open_), evaluate=False))


def is_evident(condition: Boolean, setup: Setup) -> bool:
    """Whether it says no more than that the parameters without values are positive."""
    return not condition.has(Root) and setup.holds(condition) is True


def combined(results: Sequence[Result], setup: Setup) -> Result:
    """One result for all the regimes: a Piecewise where their formulas differ."""
    if len(results) == 1:
        return results[0]
    definitions: dict[Symbol, Expr] = {}
    results = [sharing_names(result, definitions, setup) for result in results]
    common = [c for c in results[0].conditions if all(c in result.conditions for result in results)]
    arms: dict[Expr, list[frozenset[Boolean]]] = {}
    derivations = []
    for result in results:
        own = [condition for condition in result.conditions if condition not in common]
        evident = [c for c in own if setup.missing(c) and is_evident(inline(c, result.definitions), setup)]
        common += evident
        own = [condition for condition in own if condition not in evident]
        if result.form not in arms:
            derivations.append(step("Where ", sympy.And(*own), ":", work=[result.derivation]))
        arms.setdefault(result.form, []).append(frozenset(own))
    pieces = [(form, _either(alternatives)) for form, alternatives in arms.items()]
    if len(pieces) == 1:
        return replace(results[0], definitions=tuple(definitions.items()), conditions=(*common, pieces[0][1]))
    return replace(
        results[0],
        form=sympy.Piecewise(*pieces, evaluate=False),
        definitions=tuple(definitions.items()),
        conditions=tuple(common),
        derivation=sequence(*derivations),
    )


def _either(alternatives: list[frozenset[Boolean]]) -> Boolean:
    """Two alternatives that differ only in one condition and its opposite need neither."""
    for first in alternatives:
        for second in alternatives:
            if len(apart := list(first ^ second)) == 2 and apart[0].canonical == (~apart[1]).canonical:
                return _either(
                    [first & second, *(other for other in alternatives if other not in (first, second))]
                )
    return sympy.Or(*(sympy.And(*alternative) for alternative in alternatives))


def sharing_names(result: Result, definitions: dict[Symbol, Expr], setup: Setup) -> Result:
    """Add the result's named constants to `definitions`, renaming any that mean something else there."""
    names: dict[Symbol, Symbol] = {}
    for name, written in result.definitions:
        meaning = written.xreplace(names)
        taken = {*setup.symbols, *definitions, *dict(result.definitions)}
        known = (other for other, same in definitions.items() if same == meaning)
        names[name] = next(known, fresh(name.name, taken) if name in definitions else name)
        definitions[names[name]] = meaning
    conditions = tuple(condition.xreplace(names) for condition in result.conditions)
    return replace(
        result,
        form=result.form.xreplace(names),
        definitions=tuple(definitions.items()),
        conditions=conditions,
    )
