"""With no closed form in t, conservation laws may still give a quantity at a stated place."""

from collections.abc import Mapping
from dataclasses import replace

import sympy
from sympy import Expr, Mul, S, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.derive.conservation import conserved
from mechsym.errors import MechsymError
from mechsym.model.model import Model
from mechsym.model.result import Result, inline
from mechsym.model.setup import Setup
from mechsym.model.steps import sequence, step
from mechsym.notation.symbols import TIME, equation
from mechsym.numeric.simulate import Run
from mechsym.solve.engine import solve_block
from mechsym.solve.ledger import Ledger
from mechsym.solve.moments import fixed_by, in_state
from mechsym.solve.motion import Block
from mechsym.solve.numbers import Numbers, value_of
from mechsym.solve.regimes import combined
from mechsym.solve.revising import REACHED
from mechsym.solve.samples import sample
from mechsym.solve.stepped import AGREEMENT, BRIEFLY, run_until
from mechsym.solve.tidy import coefficients, factored, like_terms, shorten

_WITNESSES = 40
_RUNAWAY = 1e8
_FEWEST_AGREEING, _ENOUGH_AGREEING = 4, 16


def without_values(setup: Setup, expr: Expr, label: Expr, when: Boolean) -> Result | None:
    """The formulas found at sample values, if each holds at every other sample that meets its conditions."""
    named = [sympy.Ne(name, 0) for name in setup.missing(when, expr)]
    results: list[Result] = []
    agreeing = 0
    for witness in filter(None, (sample(setup, named, seed, seed % 2) for seed in range(_WITNESSES))):
        try:
            motion = run_until(witness, when, BRIEFLY)
        except MechsymError:
            continue
        if not abs(motion.states).max() < _RUNAWAY:
            continue
        values = [value for result in results if (value := value_of(result, witness)) is not None]
        if not all(_agrees(value, expr, motion) for value in values):
            return None
        agreeing += bool(values)
        if agreeing == _ENOUGH_AGREEING:
            break
        if not values:
            ledger = Ledger(setup, witness.values)
            for name, target in fixed_by(when, setup.model).items():
                ledger.sign(target - setup.start[name])  # The way that it has to go picks the roots.
            if (found := by_conservation(witness, expr, label, when, motion, ledger)) is None:
                return None
            results.append(replace(found, conditions=(*found.conditions, REACHED)))
    return combined(results, setup) if agreeing >= _FEWEST_AGREEING else None


def by_conservation(
    setup: Setup, expr: Expr, label: Expr, when: Boolean, motion: Run, ledger: Ledger
) -> Result | None:
    """`motion` ends at that moment. It shows that the place is reached, picks the signs, and checks the result."""
    last = motion.pieces[-1]
    model, start = last.leg.model, {**setup.start, TIME: S.Zero}
    if not isinstance(when, sympy.Eq):
        return None
    laws = conserved(setup)
    kept = [equation(law.formula, ledger.tidy(law.formula.xreplace(start))) for law in laws.values()]
    why = f"conservation ({', '.join(laws)}) gives"
    if not laws and len(motion.pieces) == 1:
        squared = speed_by_place(setup, model, 1 if motion.states[-1][0] > motion.states[0][0] else -1)
        kept = [] if squared is None else [equation(model.speeds[0] ** 2, ledger.tidy(squared))]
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
    value = ledger.numbers(form)
    if value is None or not _agrees(value, expr, motion):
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


def _agrees(value: float, expr: Expr, motion: Run) -> bool:
    history = motion.along([expr])[:, 0]
    return bool(abs(value - history[-1]) <= AGREEMENT * abs(history).max())


def speed_by_place(setup: Setup, model: Model, way: int) -> Expr | None:
    """x'² if x'' = f(x) + h(x) x'², as of a falling chain or a rough loop, where x'' = d(x'²)/dx / 2."""
    if len(model.state) != 2 or not model.is_second_order:
        return None
    (x, v), acceleration = model.state, in_state(model.accelerations[0], model)
    terms = coefficients(acceleration, v, 2)
    if terms is None or terms[1] != 0 or acceleration.has(TIME):
        return None
    # The distance gone plays the part of the time.
    rate = 2 * way * (terms[0] + terms[2] * v).xreplace({x: setup.start[x] + way * TIME})
    found = solve_block(Block({v: rate}, {v: setup.start[v] ** 2}, setup))
    gone = {TIME: way * (x - setup.start[x])}
    squares = {shorten(inline(each.state[v], each.definitions).xreplace(gone)) for each in found}
    return squares.pop() if len(squares) == 1 else None


def _eliminated(zeros: list[Expr], state: Mapping[Symbol, Expr], ledger: Ledger) -> dict[Symbol, Expr]:
    """Each equation gives one variable in terms of those left, by the root that the stepper's state is on."""
    near = Numbers({**ledger.witness, **state})
    known: dict[Symbol, Expr] = {}
    for zero in zeros:
        zero = zero.xreplace(known)
        options = [(name, _roots(zero, name)) for name in reversed(list(state)) if zero.has(name)]
        for name, roots in sorted(options, key=lambda option: len(option[1])):
            misses = {root: abs(miss) for root in roots if (miss := near(root - name)) is not None}
            if misses:
                root = ledger.tidy(min(misses, key=misses.__getitem__))
                known = {
                    **{other: value.xreplace({name: root}) for other, value in known.items()},
                    name: root,
                }
                break
    return known


def _roots(zero: Expr, name: Symbol) -> list[Expr]:
    """Of each factor that is a quadratic in some power. Not all need be real."""
    if roots := _roots_of_factor(zero, name):
        return roots
    factors = Mul.make_args(factored(zero))
    bases = (factor.base if factor.is_Pow and factor.exp.is_positive else factor for factor in factors)
    return [root for base in bases if base.has(name) for root in _roots_of_factor(base, name)]


def _roots_of_factor(zero: Expr, name: Symbol) -> list[Expr]:
    terms = like_terms(zero, name)
    c = terms.pop(S.One, S.Zero)
    for shape in terms:
        base, power = shape.as_base_exp()
        if base in (name, abs(name)) and not power.has(name) and terms.keys() <= {shape, shape**2}:
            b, a = terms[shape], terms.get(shape**2, S.Zero)
            spread = sympy.sqrt(b**2 - 4 * a * c)
            levels = [shorten(-c / b)] if a == 0 else [(-b + side * spread) / (2 * a) for side in (1, -1)]
            if shape == name:
                return levels
            mirrored = [-level for level in levels] if power.is_odd else levels
            return [*(level ** (1 / power) for level in levels), *(-(m ** (1 / power)) for m in mirrored)]
    return []
