"""The circular and the escape speed at the distance of the start, under any central force."""

from dataclasses import replace

import sympy
from sympy import Expr, S, Symbol, pi

from mechsym.derive.potential import potential
from mechsym.errors import MechsymError
from mechsym.model.explicit import solved
from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.model.steps import step
from mechsym.notation.dimension import DURATION, SPEED, Dimension
from mechsym.notation.symbols import TIME, equation, fresh
from mechsym.solve import limits
from mechsym.solve.ledger import Ledger
from mechsym.solve.samples import sample
from mechsym.solve.tidy import shorten


def circular_speed(setup: Setup) -> Result:
    r, pull, start = _central_pull(setup)
    label = fresh("v_c", setup.symbols)
    words = "On a circle the pull supplies the centripetal acceleration."
    law = equation(label**2 / r, pull).xreplace({r: start})
    return _solved(
        setup, label, sympy.sqrt(r * pull).xreplace({r: start}), words, law, SPEED, "circular speed"
    )


def circular_period(setup: Setup) -> Result:
    r, pull, start = _central_pull(setup)
    label = fresh("T_c", setup.symbols)
    words = "On a circle the pull supplies the centripetal acceleration."
    law = equation(4 * pi**2 * r / label**2, pull).xreplace({r: start})
    return _solved(
        setup,
        label,
        2 * pi * sympy.sqrt(r / pull).xreplace({r: start}),
        words,
        law,
        DURATION,
        "circular period",
    )


def escape_speed(setup: Setup) -> Result:
    r, pull, start = _central_pull(setup)
    name, label = fresh("r_far", setup.symbols), fresh(("v_e", "v_esc"), setup.symbols)
    energy = potential({name: -pull.xreplace({r: name})}, [name])
    far = None if energy is None else limits.limit(setup, Result(label, energy), name, "oo", None)[1].formula
    if energy is None or far is None or far.is_infinite:
        raise MechsymError(
            "The pull does not fall off fast enough for an escape speed, or has no known potential."
        )
    depth = shorten(far - energy.xreplace({name: start}))
    words = "To escape, the kinetic energy per unit mass must equal the depth of the potential."
    return _solved(
        setup, label, sympy.sqrt(2 * depth), words, equation(label**2 / 2, depth), SPEED, "escape speed"
    )


def _solved(
    setup: Setup, label: Symbol, form: Expr, words: str, law: sympy.Eq, dimension: Dimension, meaning: str
) -> Result:
    # A distance that was not stated is positive, like any parameter.
    stated = replace(setup, unstated=frozenset())
    ledger = Ledger(stated, (sample(stated) or stated).values)
    form = ledger.tidy(form)
    if not ledger.numbers(form):
        raise MechsymError(f"The force does not attract at the start, so there is no {meaning}.")
    shown = [equation(*map(ledger.tidy, law.args)), equation(label, form)]
    return ledger.result(label, form, step(words, show=shown), dimension, meaning)


def _central_pull(setup: Setup) -> tuple[Symbol, Expr, Expr]:
    """A distance r, the inward acceleration of a body at rest there, and r at the start."""
    model, r = setup.model, sympy.Dummy("r", positive=True)
    if model.is_smooth and model.is_second_order and not model.constraints:
        still = dict.fromkeys(model.speeds, S.Zero)
        rates = zip(model.positions, solved(model).values(), strict=True)
        pulls = {name: pull for name, rate in rates if (pull := rate.xreplace(still)) != 0}
        first, *others = pulls or [TIME]
        pull = -pulls.get(first, S.Zero).xreplace({first: r, **dict.fromkeys(others, S.Zero)})
        distance = sympy.sqrt(sum(name**2 for name in pulls)) if others else first
        is_central = all(
            shorten(pulls[name] + pull.xreplace({r: distance}) * name / distance) == 0 for name in others
        )
        if is_central and pull.has(r) and not pull.free_symbols & model.variables:
            return r, pull, distance.xreplace(setup.start)
    raise MechsymError(
        "That needs a central force: one that points at the origin, and depends only on the distance."
    )
