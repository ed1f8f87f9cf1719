"""v' = a + b v + c v²: quadratic drag, alone or with linear drag and a constant force."""

import sympy
from sympy import Expr, Symbol

from mechsym.notation.symbols import TIME, dot, equation
from mechsym.solve.motion import Motion
from mechsym.solve.rules.separable import separate
from mechsym.solve.singular import end_at_zero
from mechsym.solve.tidy import coefficients, shorten
from mechsym.solve.working import Working, rule


@rule
def quadratic_rate(work: Working) -> Motion | None:
    (v, rate), *others = work.block.rates.items()
    terms = None if others or rate.has(TIME) else coefficients(rate, v, 2)
    if terms is None:
        return None
    a, b, c = map(shorten, terms)
    if work.is_zero(c):
        return work.motion(work.solve({v: a + b * v}).state)
    separate(work, v)
    discriminant = work.sign(b**2 - 4 * a * c)
    if discriminant == 0:
        formula = _double_root(work, v, shorten(-b / (2 * c)), c)
    elif a == 0:
        formula = _no_constant_force(work, v, b, c)
    else:
        formula = (_two_roots if discriminant > 0 else _no_root)(work, v, a, b, c)
    work.say("Integrate, and solve for ", v, ".", show=[equation(v, formula)])
    return work.motion({v: formula})


def _double_root(work: Working, v: Symbol, root: Expr, c: Expr) -> Expr:
    offset = work.block.start[v] - root
    denominator = 1 - shorten(c * offset) * TIME
    _end_at_pole(work, denominator)
    return root + offset / denominator


def _no_constant_force(work: Working, v: Symbol, b: Expr, c: Expr) -> Expr:
    start, decay = work.block.start[v], sympy.exp(b * TIME)
    denominator = 1 + shorten(c * start / b) * (1 - decay)
    _end_at_pole(work, denominator)
    return start * decay / denominator


def _end_at_pole(work: Working, denominator: Expr) -> None:
    end_at_zero(work, denominator)
    work.regime("runs away" if work.ends else "")


def _completed_square(
    work: Working, v: Symbol, terms: tuple[Expr, Expr, Expr], roots: int
) -> tuple[Expr, ...]:
    """The centre p, the speed V and the rate |c| V of v' = c ((v - p)² ∓ V²)."""
    a, b, c = terms
    centre = shorten(-b / (2 * c))
    speed = work.name(
        ("v_t", "v_T") if b == 0 and v in work.block.setup.model.speeds else ("u", "w"),
        work.sqrt(roots * (centre**2 - a / c)),
    )
    work.say(
        "Name the speed at which drag and the constant force are equal."
        if b == 0
        else "Complete the square.",
        show=[*work.defining(speed), equation(dot(v), c * ((v - centre) ** 2 - roots * speed**2))],
    )
    pull = work.sign(c)
    return centre, speed, -roots * pull * a / speed if b == 0 else pull * c * speed


def _two_roots(work: Working, v: Symbol, a: Expr, b: Expr, c: Expr) -> Expr:
    centre, speed, rate = _completed_square(work, v, (a, b, c), 1)
    start, heading = work.block.start[v], -work.sign(c)
    terminal = centre + heading * speed
    work.fact("terminal speed", "v_t", terminal * (work.known_sign(terminal) or heading))
    outside = work.sign((a + b * start + c * start**2) / c)
    if outside == 0:
        work.regime("at terminal speed")
        return start
    ratio = heading * shorten(start - centre) / speed
    if outside < 0:
        work.regime("below terminal speed" if ratio != 0 else "")
        return centre + heading * speed * sympy.tanh(rate * TIME + _phase(work, sympy.atanh(ratio)))
    phase = _phase(work, sympy.atanh(1 / ratio))
    if work.sign(heading * (start - centre)) > 0:
        work.regime("above terminal speed")
    else:
        work.regime("runs away")
        work.ends_at(-phase / rate)
    return centre + heading * speed * sympy.coth(rate * TIME + phase)


def _no_root(work: Working, v: Symbol, a: Expr, b: Expr, c: Expr) -> Expr:
    centre, speed, rate = _completed_square(work, v, (a, b, c), -1)
    heading = work.sign(c)
    phase = _phase(work, sympy.atan(-heading * shorten(work.block.start[v] - centre) / speed))
    work.ends_at((sympy.pi / 2 + phase) / rate)
    return centre - heading * speed * sympy.tan(phase - rate * TIME)


def _phase(work: Working, value: Expr) -> Expr:
    phase = work.name(("phi", "psi"), value)
    if work.defining(phase):
        work.say("The start fixes the constant of integration.", show=work.defining(phase))
    return phase
