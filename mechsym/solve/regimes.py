"""Answers that depend on values not given: finding each regime, and joining them in one Piecewise."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import sympy
from sympy import Expr, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from mechsym.model.gauges import gauge
from mechsym.model.result import Definitions, Result, inline
from mechsym.model.setup import Setup
from mechsym.model.steps import sequence, step
from mechsym.notation.special import Root
from mechsym.notation.special.precise import COMPARISONS
from mechsym.notation.symbols import TIME, fresh
from mechsym.numeric.failures import Breakdown
from mechsym.solve.ledger import Ledger
from mechsym.solve.polish import INVERSES
from mechsym.solve.samples import sample, settled_sign
from mechsym.solve.tidy import size
from mechsym.solve.working import either

MOST_REGIMES = 8
SECONDS_FOR_REGIMES = 1.5
"""No further regime is sought after this. An answer's conditions say what it covers."""
_DRAWS = 2000
_FEWEST_DRAWS = 40
_LONGEST_SAMPLED = 200
_ELEMENTARY = (sympy.sin, sympy.cos, sympy.tan, sympy.exp, sympy.log, sympy.Abs, *INVERSES)


def in_each_regime[Outcome](
    setup: Setup, conditions: Iterable[Boolean], work: Callable[[Setup], tuple[Outcome, Ledger]]
) -> Iterator[Outcome]:
    """Do the work at sample values, then at values that break the conditions it wrote down, and so on."""
    wanted = [*conditions, *_as_in_books(setup)]
    began, is_found = time.process_time(), False
    for seed in range(MOST_REGIMES):
        if is_found and time.process_time() - began > SECONDS_FOR_REGIMES:
            return
        witness = sample(setup, wanted, seed)
        if witness is None:
            return
        try:
            outcome, ledger = work(witness)
        except Breakdown:
            # Sample values may slacken a string, which says nothing about the other regimes.
            if not setup.missing() or (seed == MOST_REGIMES - 1 and not is_found):
                raise
            continue
        is_found = True
        yield outcome
        if witness is setup:
            return
        written = (ledger.inlined(condition) for condition in ledger.conditions)
        open_ = [c for c in written if c not in wanted and setup.missing(c) and not is_evident(c, setup)]
        if not open_ or any(condition.has(Root) for condition in open_):
            return
        wanted.append(sympy.Not(sympy.And(*open_), evaluate=False))


def _as_in_books(setup: Setup) -> Iterator[Boolean]:
    """Where no value says otherwise, regimes are sought among acute slopes and bounces that lose energy."""
    model = setup.model
    formulas = sympy.Tuple(
        *model.force, *(wall.gap for wall in model.walls), *(f.kinetic for f in model.frictions)
    )
    angles = {part.args[0] for part in formulas.atoms(sympy.sin, sympy.cos, sympy.tan)}
    gaps = (wall.gap.xreplace({**setup.start, TIME: sympy.S.Zero}) for wall in model.walls)
    yield from (gap >= 0 for gap in gaps if gap.free_symbols and setup.missing(gap))
    for name in setup.missing():
        if name in angles:
            yield name < sympy.pi / 2
        elif any(wall.restitution == name for wall in model.walls):
            yield name < 1


def is_evident(condition: Boolean, setup: Setup) -> bool:
    """Whether it says no more than that the parameters without values are positive."""
    if condition.has(TIME, Root):
        return False
    if not isinstance(condition, Relational):
        return setup.holds(condition) is True
    sign = settled_sign(condition.lhs - condition.rhs, setup)
    return sign is not None and COMPARISONS[condition.func](sign, 0)


def is_tied(result: Result) -> bool:
    """Whether it rests on numerical work, and so holds only for the values that were given."""
    pinned = (c for c in result.conditions if isinstance(c, sympy.Eq) and c.lhs.is_Symbol and c.rhs.is_number)
    return result.formula.has(sympy.Float) or any(condition.rhs != 0 for condition in pinned)


def worth_stating(
    conditions: Sequence[Boolean], known: Sequence[Boolean], definitions: Definitions, setup: Setup
) -> list[Boolean]:
    """Those that the others do not imply, judged at many random values. For showing only: none is forgotten."""
    background = [*known, *_as_in_books(setup)]
    truths = _at_random([*conditions, *background], definitions, setup) if conditions else {}
    kept = list(conditions)
    for condition in sorted(truths.keys() & conditions, key=lambda c: (-size(c), str(c))):
        others = [truths[other] for other in (*kept, *background) if other != condition and other in truths]
        allowed = np.all([np.ones(_DRAWS, bool), *others], axis=0)
        if allowed.sum() > _FEWEST_DRAWS and truths[condition][allowed].all():
            kept.remove(condition)
    return kept


def _at_random(
    conditions: Sequence[Boolean], definitions: Definitions, setup: Setup
) -> dict[Boolean, np.ndarray]:
    """Whether each short, elementary inequality holds at each of many draws of the missing values."""
    chance, values, truths = np.random.default_rng(0), dict(setup.floats), {}
    for condition in conditions:
        if not isinstance(condition, Relational) or isinstance(condition, sympy.Eq):
            continue
        side = inline(condition.lhs - condition.rhs, definitions)
        if size(side) > _LONGEST_SAMPLED or not all(map(_is_elementary, sympy.preorder_traversal(side))):
            continue
        for name in sorted(side.free_symbols - values.keys(), key=str):
            signs = chance.choice([-1, 1], _DRAWS) if name != TIME and setup.sign(name) is None else 1
            values[name] = signs * 10 ** chance.uniform(-1.5, 1.5, _DRAWS)
        truths[condition] = np.broadcast_to(COMPARISONS[condition.func](gauge(side)(values)[0], 0), _DRAWS)
    return truths


def _is_elementary(part: sympy.Basic) -> bool:
    return bool(part.is_Atom or part.is_Add or part.is_Mul or part.is_Pow or part.func in _ELEMENTARY)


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
        conditions=(*common, sympy.Or(*(condition for _, condition in pieces))),
        derivation=sequence(*derivations),
    )


def in_common(first: Collection[Boolean], second: Collection[Boolean]) -> list[Boolean] | None:
    """The conditions for one regime or the other, if they differ in just one comparison."""
    apart = sorted({*first} ^ {*second}, key=lambda condition: condition not in first)
    if len(apart) != 2 or apart[1] in first or apart[0] in second:
        return None
    if (wider := either(*apart)) is None:
        return None
    return [c for c in first if c in second] + ([] if wider is sympy.true else [wider])


def _either(alternatives: list[frozenset[Boolean]]) -> Boolean:
    for first, second in combinations(alternatives, 2):
        if (both := in_common(first, second)) is not None:
            return _either(
                [frozenset(both), *(other for other in alternatives if other not in (first, second))]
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
