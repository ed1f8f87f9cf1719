"""With no closed form in t, conservation laws may still give a quantity at a stated place."""

from collections.abc import Mapping

import sympy
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.derive.conservation import conserved
from mechsym.model.model import Model
from mechsym.model.result import Result, inline
from mechsym.model.setup import Setup
from mechsym.model.steps import sequence, step
from mechsym.notation.symbols import TIME, equation
from mechsym.numeric.simulate import Run
from mechsym.solve.engine import solve_block
from mechsym.solve.ledger import Ledger
from mechsym.solve.moments import in_state
from mechsym.solve.motion import Block
from mechsym.solve.numbers import Numbers
from mechsym.solve.stepped import AGREEMENT, ties
from mechsym.solve.tidy import coefficients


def by_conservation(setup: Setup, expr: Expr, label: Expr, when: Boolean, motion: Run) -> Result | None:
    """`motion` ends at that moment. It shows that the place is reached, picks the signs, and checks the result."""
    last = motion.pieces[-1]
    model, start = last.leg.model, {**setup.start, TIME: S.Zero}
    if not isinstance(when, sympy.Eq):
        return None
    laws, ledger = conserved(setup), Ledger(setup, setup.values, conditions=ties(setup))
    kept = [equation(law.formula, ledger.tidy(law.formula.xreplace(start))) for law in laws.values()]
    why = f"conservation ({', '.join(laws)}) gives"
    if not laws and len(motion.pieces) == 1:
        kept = _speed_by_place(setup, model, 1 if motion.states[-1][0] > motion.states[0][0] else -1)
        why = "against the position, the squared velocity obeys a linear equation, which gives"
    if not kept:
        return None
    held = [constraint.expr for constraint in model.constraints]
    zeros = [
        in_state(last.substitute(when.lhs - when.rhs), model),
        *dict.fromkeys([*held, *map(model.velocity_form, held)]),
        *(last.substitute(law.lhs) - law.rhs for law in reversed(kept)),
    ]
    state = dict(zip(model.state, map(sympy.Float, motion.states[-1]), strict=True))
    wanted = in_state(last.substitute(expr), model)
    form = ledger.tidy(wanted.xreplace(_eliminated(zeros, state, ledger)))
    history, value = motion.along([expr])[:, 0], ledger.numbers(form)
    if value is None or abs(value - history[-1]) > AGREEMENT * abs(history).max():
        return None
    steps = sequence(
        step(f"There is no closed form in time, but {why}", show=kept),
        step(
            "Put in ",
            when,
            ", with the constraints, and solve." if held else " and solve.",
            show=[equation(label, form)],
        ),
    )
    return ledger.result(label, form, steps)


def _speed_by_place(setup: Setup, model: Model, way: int) -> list[sympy.Eq]:
    """x'' = f(x) + h(x) x'², as of a falling chain or a rough loop, where x'' = d(x'²)/dx / 2."""
    if len(model.state) != 2 or not model.is_second_order:
        return []
    (x, v), acceleration = model.state, in_state(model.accelerations[0], model)
    terms = coefficients(acceleration, v, 2)
    if terms is None or terms[1] != 0 or acceleration.has(TIME):
        return []
    # The distance gone plays the part of the time.
    rate = 2 * way * (terms[0] + terms[2] * v).xreplace({x: setup.start[x] + way * TIME})
    found = solve_block(Block({v: rate}, {v: setup.start[v] ** 2}, setup))
    gone = {TIME: way * (x - setup.start[x])}
    return [equation(v**2, inline(each.state[v], each.definitions).xreplace(gone)) for each in found]


def _eliminated(zeros: list[Expr], state: Mapping[Symbol, Expr], ledger: Ledger) -> dict[Symbol, Expr]:
    """Each equation gives one variable in terms of those left, by the root that the stepper's state is on."""
    near = Numbers({**ledger.witness, **state})
    known: dict[Symbol, Expr] = {}
    for zero in zeros:
        zero = zero.xreplace(known)
        options = [
            (name, terms)
            for name in reversed(list(state))
            if zero.has(name) and (terms := coefficients(zero, name, 2))
        ]
        for name, (c, b, a) in sorted(options, key=lambda option: option[1][2] != 0):
            roots = (
                [-c / b]
                if a == 0
                else [(-b + side * sympy.sqrt(b**2 - 4 * a * c)) / (2 * a) for side in (1, -1)]
            )
            misses = {root: abs(miss) for root in roots if (miss := near(root - name)) is not None}
            if misses:
                root = ledger.tidy(min(misses, key=misses.__getitem__))
                known = {
                    **{other: value.xreplace({name: root}) for other, value in known.items()},
                    name: root,
                }
                break
    return known
