"""Variables that never leave their start: an equilibrium, a steady turn, or motion that stays in a plane."""

from sympy import Expr, Rational, S, Symbol

from mechsym.notation.symbols import TIME
from mechsym.solve.motion import Motion
from mechsym.solve.numbers import Numbers
from mechsym.solve.tidy import like_terms, shorten
from mechsym.solve.working import Working, equations, rule


@rule
def stays_at_start(work: Working) -> Motion | None:
    block = work.block
    fixed = steady_variables(work)
    if not fixed:
        return None
    work.say(
        "The rates of these variables vanish at their start values, so they keep them.", show=equations(fixed)
    )
    moving = {name: shorten(rate.xreplace(fixed)) for name, rate in block.rates.items() if name not in fixed}
    if not moving:
        return work.motion(fixed, "equilibrium")
    rest = work.solve(moving)
    return work.motion({**fixed, **rest.state}, period=rest.period)


def steady_variables(work: Working) -> dict[Symbol, Expr]:
    """The largest set whose rates vanish while they hold their start values, whatever the others do."""
    block = work.block
    start = {name: S.Zero if work.known_sign(value) == 0 else value for name, value in block.start.items()}
    fixed = {name: start[name] for name in block.rates}
    while True:
        leaving = _plainly_moving(work, fixed)
        parts = {
            name: _coefficients(block.rates[name].xreplace(fixed), work) for name in fixed if not leaving
        }
        leaving += [name for name in parts if not all(_is_zero(work, part) for part in parts[name])]
        if not leaving:
            break
        fixed = {name: value for name, value in fixed.items() if name not in leaving}
    for name in fixed:
        for zero in (*parts[name], block.start[name] - fixed[name]):
            work.is_zero(zero)
    return fixed


def _plainly_moving(work: Working, fixed: dict[Symbol, Expr]) -> list[Symbol]:
    """Those whose rate is not zero at one arbitrary point, which is quicker to see than its algebra."""
    block = work.block
    point = {name: Rational(37 + 11 * place, 101) for place, name in enumerate((TIME, *block.rates))}
    numbers = Numbers({**block.setup.values, **point, **fixed}, block.definitions)
    return [name for name in fixed if numbers.sign(block.rates[name])]


def _coefficients(rate: Expr, work: Working) -> list[Expr]:
    return list(like_terms(rate, TIME, *work.block.rates).values())


def _is_zero(work: Working, coefficient: Expr) -> bool:
    return not coefficient.has(S.NaN, S.ComplexInfinity) and work.known_sign(coefficient) == 0
