"""The first moment at which a condition on t comes true: found by algebra where it can be, and checked by search."""

import math
from dataclasses import replace

import sympy
from sympy import Expr, S
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from mechsym.errors import NoEvent
from mechsym.model.steps import step
from mechsym.notation.printing import number_text
from mechsym.notation.special.precise import COMPARISONS
from mechsym.notation.symbols import TIME
from mechsym.solve.deadline import OutOfTime, within
from mechsym.solve.events.algebra import Crossing, crossing_at, earliest, first_of
from mechsym.solve.events.search import FirstRoot, Search, is_negligible, launched, time_scales
from mechsym.solve.ledger import Ledger
from mechsym.solve.working import Unsolved, at_start

MOST_CROSSINGS = 40
_SECONDS_FOR_ALGEBRA = 1.5
_WINDOWS_TO_CHECK = 12
_INSTANT = sympy.Rational(1, 10**12)


class BeyondSearch(NoEvent):
    """Nothing was found as far as the search went, and nothing rules out a later moment."""


def first_zero(expr: Expr, ledger: Ledger, ends: Expr | None = None) -> Crossing | None:
    """The first root after t = 0, and no later than `ends`."""
    if not expr.has(TIME):
        return None
    expr, recorded = launched(expr, ledger.numbers), dict(ledger.conditions)
    until = math.inf if ends is None else float(ledger.numbers(ends) or 0)
    try:
        found = within(_SECONDS_FOR_ALGEBRA, earliest, expr, ledger)
        if found and ends is not None and _is_breakdown(found.time, ends, expr, ledger):
            found = None
        if not _is_confirmed(found, expr, ledger, until):
            raise Unsolved
    except Unsolved, OutOfTime:
        ledger.conditions = recorded
        found = _searched(expr, ledger, until)
    return None if found is None or (ends is not None and ledger.is_positive(found.time - ends)) else found


def _is_breakdown(time: Expr, ends: Expr, expr: Expr, ledger: Ledger) -> bool:
    """At a collision a numerator may be zero where the formula itself has no value."""
    return ledger.numbers(ends - time) == 0 and ledger.numbers(expr.xreplace({TIME: time})) != 0


def _is_confirmed(found: Crossing | None, expr: Expr, ledger: Ledger, until: float) -> bool:
    """Whether the root makes the formula zero, and a search finds none before it."""
    if found is not None:
        time = ledger.numbers(found.time)
        if time is None or not time > 0:
            return False
        if time < until * (1 + 1e-9) and ledger.numbers(expr.xreplace({TIME: found.time})) != 0:
            return False
        until = min(until, float(time))
    return Search(expr, ledger.numbers, until * (1 - 1e-6), _WINDOWS_TO_CHECK).root is None


def _searched(expr: Expr, ledger: Ledger, until: float) -> Crossing | None:
    if not ledger.numbers.lacking(expr) - {TIME}:
        search = Search(expr, ledger.numbers, until * (1 + 1e-12))
        if search.root is None:
            ledger.tie(expr)
            if math.isfinite(search.reached):
                raise BeyondSearch(
                    f"up to t = {number_text(search.reached)}, which is as far as the search goes"
                )
            return None
    words = "No formula solves this equation for ", TIME, ", so its first root is found numerically."
    return crossing_at(FirstRoot.of(expr), step(*words))


def first_time(condition: Boolean, ledger: Ledger, ends: Expr | None = None) -> Crossing | None:
    """When the condition first turns from false to true after t = 0."""
    sides = [atom.lhs - atom.rhs for atom in sorted(condition.atoms(Relational), key=sympy.default_sort_key)]
    if isinstance(condition, sympy.Eq):
        return first_zero(sides[0], ledger, ends)
    for side in sides:
        ledger.is_positive(at_start(side))
    # Where an equation must hold, the other parts only choose among its roots.
    needed = [part.lhs - part.rhs for part in sympy.And.make_args(condition) if isinstance(part, sympy.Eq)]
    origin: Expr = S.Zero
    for _ in range(MOST_CROSSINGS):
        shift = {TIME: origin + TIME}
        left = None if ends is None else ends - origin
        found = first_of(
            (first_zero(side.xreplace(shift), ledger, left) for side in needed[:1] or sides), ledger
        )
        if found is None:
            return None
        found = replace(found, time=origin + found.time, substitutions=(shift, *found.substitutions))
        for side in sides:
            if ledger.numbers(there := side.xreplace({TIME: found.time})) or not side.has(TIME):
                ledger.is_positive(there)
        goes_on = ends is None or ledger.numbers.sign(ends - found.time)
        after = goes_on and holds_at(condition, found.time * (1 + _INSTANT), ledger)
        if (after or holds_at(condition, found.time, ledger)) and not holds_just_before(
            condition, found.time, ledger
        ):
            return found
        origin = ledger.name([f"t_{letter}" for letter in "acdefg"], found.time)
    raise BeyondSearch(f"in the first {MOST_CROSSINGS} moments at which a part of the condition changes")


def holds_at(condition: Boolean, time: Expr, ledger: Ledger) -> bool:
    truths = {}
    for atom in condition.atoms(Relational):
        difference = sympy.Add(*(term.xreplace({TIME: time}) for term in (atom.lhs, -atom.rhs)))
        sign = 0 if is_negligible(difference, ledger.numbers) else ledger.numbers.sign(difference)
        truths[atom] = sympy.sympify(sign is not None and COMPARISONS[atom.func](sign, 0))
    return bool(condition.xreplace(truths))


def holds_just_before(condition: Boolean, time: Expr, ledger: Ledger) -> bool:
    return holds_at(condition, time * (1 - _INSTANT), ledger)


def holds_from_start(condition: Boolean, ledger: Ledger) -> bool:
    """Whether it is true just after t = 0."""
    scale = min(time_scales(condition, ledger.numbers), default=1.0)
    return holds_at(condition, sympy.Rational(scale) * _INSTANT, ledger)
