"""Limits and series of a result, each checked against the result itself at a nearby value."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import mpmath
import sympy
from sympy import Dummy, Expr, Rational, S, Symbol

from mechsym.errors import MechsymError
from mechsym.model.reading import likely_dimension, read_value
from mechsym.model.result import Result, inline
from mechsym.model.setup import Setup
from mechsym.notation.printing import text
from mechsym.notation.special import Root
from mechsym.notation.symbols import TIME
from mechsym.solve.deadline import OutOfTime, within
from mechsym.solve.expansion import expansion
from mechsym.solve.ledger import Ledger
from mechsym.solve.numbers import Numbers
from mechsym.solve.revising import Again, Found, concluded, dimension_in, opened, settled
from mechsym.solve.samples import sample
from mechsym.solve.working import Unsolved

HIGHEST_ORDER = 12
SECONDS = 4.0
_NEAR = Rational(1, 10**12)
_INFINITIES = {"oo": S.Infinity, "inf": S.Infinity, "infinity": S.Infinity, "∞": S.Infinity}


def split_arrow(source: Any) -> tuple[str, str]:
    parts = re.split("->|→", source) if isinstance(source, str) else []
    if len(parts) != 2:
        raise MechsymError(f'A limit is written like "k -> 0" or "t -> oo", not {source!r:.80}.')
    return parts[0].strip(), parts[1].strip()


def limit(setup: Setup, result: Result, name: Symbol, target: Any, again: Again | None) -> Found:
    """From the side on which the parameter's value lies, or from above."""
    spelt = str(target).strip()
    end = _INFINITIES.get(spelt.lstrip("+-")) or read_value(setup, target, likely_dimension(setup, name))
    end = -end if end.is_infinite and spelt.startswith("-") else end
    gap = Dummy("gap", positive=True)
    place = sympy.sign(end) / gap if end.is_infinite else end + (setup.sign(name - end) or 1) * gap
    setup, result, ledger = _near(setup, result, name, place, gap, again)

    def find(form: Expr) -> Expr:
        if not end.is_infinite:
            return expansion(form, gap, 0, ledger)
        # SymPy gives up on some limits that are plain once what decays is dropped.
        decaying = [part for part in form.atoms(sympy.exp) if (part.args[0] * gap).is_negative]
        left = form.xreplace(dict.fromkeys(decaying, S.Zero))
        others = form.xreplace({part: Dummy() for part in decaying})
        is_plain = not (others.has(gap) or left.has(S.NaN, S.ComplexInfinity, S.Infinity))
        return left if is_plain else sympy.limit(form, gap, 0)

    form = _worked(find, result.form.xreplace({name: place}), ledger, gap)
    if (
        form is None
        or form.has(sympy.AccumBounds)
        or not _approaches(result.form.xreplace({name: place}), form, gap, 0, ledger)
    ):
        raise MechsymError(
            f"{text(result.label)} has no limit as {name} → {text(end)}, or none that algebra finds."
        )
    kept = replace(result, conditions=tuple(ledger.conditions), dimension=dimension_in(result, setup))
    return setup, concluded(kept, result.label, form, "Let ", name, " tend to ", end, ".")


def series(setup: Setup, result: Result, name: Symbol, order: int, again: Again | None) -> Found:
    if type(order) is not int or not 0 <= order <= HIGHEST_ORDER:
        raise MechsymError(
            f"The order of a series is a whole number from 0 to {HIGHEST_ORDER}, not {order!r:.40}."
        )
    gap, side = Dummy("gap", positive=True), setup.sign(name) or 1
    setup, result, ledger = _near(setup, result, name, side * gap, gap, again)
    exact = result.form.xreplace({name: side * gap})
    form = _worked(lambda signed: expansion(signed, gap, order, ledger), exact, ledger, gap)
    if form is None or not _approaches(exact, form, gap, order, ledger):
        raise MechsymError(f"{text(result.label)} has no power series in {name}, or none that algebra finds.")
    kept = replace(result, conditions=tuple(ledger.conditions), dimension=dimension_in(result, setup))
    words = (
        "For small ",
        name,
        f", expand and keep the terms up to the power {order}. The result is approximate.",
    )
    return setup, concluded(kept, result.label, form.xreplace({gap: side * name}), *words)


def _near(
    setup: Setup, result: Result, name: Symbol, place: Expr, gap: Dummy, again: Again | None
) -> tuple[Setup, Result, Ledger]:
    """The result in the regime that holds near the limit, with a ledger of sample values there."""
    scale = abs(setup.values.get(name, S.One)) or S.One
    nearby = place.xreplace({gap: _NEAR / scale if place.has(1 / gap) else _NEAR * scale})
    for is_last in (again is None or name == TIME, True):
        close = setup.with_values({name: nearby.xreplace(setup.values)})
        local = opened(settled(result, close), name)
        conditions = [inline(condition, local.definitions) for condition in local.conditions]
        positive = [other > 0 for other in close.assumed_positive([local.formula, nearby])]
        witness = sample(
            replace(close, values={n: v for n, v in close.values.items() if v.is_number}),
            [c.xreplace({name: nearby}) for c in (*conditions, *positive)],
        )
        if witness is not None:
            witness = witness.with_values(
                {name: nearby.xreplace(witness.values), TIME: S.One} if name != TIME else {}
            )
            numbers = Numbers(witness.values, local.definitions)
            local = opened(settled(local, witness), name)
            if not any(
                numbers.holds(c) is False for c in local.conditions if name == TIME or not c.has(TIME)
            ) and not local.form.has(sympy.Float):
                values = {**witness.values, gap: _NEAR}
                kept = [condition for condition in local.conditions if not condition.has(name)]
                return setup, local, Ledger(setup, values, local.definitions, kept)
        if is_last:
            break
        assert again
        labelled, result = again(close if nearby.is_number else setup)
        setup = replace(
            labelled,
            values={
                n: v
                for n, v in {**labelled.values, **setup.values}.items()
                if n != name or name in setup.values
            },
        )
    raise MechsymError(f"No formula for {text(result.label)} holds all the way to that value of {name}.")


def _worked(find: Callable[[Expr], Expr], form: Expr, ledger: Ledger, gap: Dummy) -> Expr | None:
    """SymPy needs the signs of the symbols, and a limit on its time."""
    signed = ledger.signed(form.free_symbols - {gap})
    back = {abs(value): sympy.sign(value) * name for name, value in signed.items()}
    try:
        found = within(
            SECONDS, find, form if form.has(Root, sympy.LambertW) else form.xreplace(signed)
        ).xreplace(back)
    except OutOfTime, Unsolved, NotImplementedError, ValueError, TypeError, sympy.PoleError:
        return None
    if found.has(sympy.Limit, sympy.nan, sympy.zoo, sympy.I):
        return None
    terms = (
        sympy.collect(found, gap, evaluate=False)
        if found.is_finite is not False and not found.has(sympy.AccumBounds)
        else None
    )
    return sympy.Add(*(ledger.tidy(size) * power for power, size in terms.items())) if terms else found


def _approaches(exact: Expr, form: Expr, gap: Dummy, order: int, ledger: Ledger) -> bool:
    """Whether what is left shrinks faster than the last power kept; for an infinite limit, whether it grows."""

    def left(size: Rational) -> mpmath.mpf | None:
        rest = sympy.sign(form) / exact if form.is_infinite else (exact - form) / gap**order
        return Numbers({**ledger.witness, gap: size}, ledger.definitions.items())(rest)

    far, near = left(_NEAR), left(_NEAR**2)
    return far is not None and near is not None and (near == 0 or abs(near) < 0.6 * abs(far))
