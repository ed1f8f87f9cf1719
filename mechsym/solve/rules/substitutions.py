"""One nonlinear equation of first order that a new variable makes linear or quadratic."""

from collections.abc import Iterator

import sympy
from sympy import Expr, S, Symbol

from mechsym.notation.symbols import TIME, dot, equation
from mechsym.solve.motion import Motion
from mechsym.solve.rules.separable import lone_equation
from mechsym.solve.singular import end_at_zero, note_singularities
from mechsym.solve.tidy import coefficients, collected, factored, like_terms, shorten
from mechsym.solve.working import Working, at_start, rule


@rule
def bernoulli(work: Working) -> Motion | None:
    """v' = p(t) v + q(t) vⁿ, which is linear in a power of v."""
    v, rate, start = lone_equation(work)
    terms = like_terms(rate, v)
    p = terms.pop(v, S.Zero)
    if len(terms) != 1:
        return None
    ((shape, q),) = terms.items()
    base, n = shape.as_base_exp()
    if base != v or n.has(v, TIME) or work.is_zero(n - 1):
        return None
    side = work.sign(start)
    if side < 0 and not n.is_Integer:
        return None
    if side == 0 and (start != 0 or not n.is_number or n > 0 or work.sign(at_start(q)) <= 0):
        return None
    side = side or 1
    w = work.variable(("w", "u"))
    linear = (1 - n) * p * w + (1 - n) * side ** (n - 1) * q
    power = _substituted(work, w, (side * v) ** (1 - n), linear)
    end_at_zero(work, power)
    return _back(work, v, side * power ** (1 / (1 - n)))


def _substituted(work: Working, w: Symbol, meaning: Expr, rate: Expr) -> Expr:
    work.say("Substitute ", equation(w, meaning), ".", show=[equation(dot(w), rate)])
    return work.solve({w: rate}, {w: shorten(meaning.xreplace(work.block.start))}, physical=False).state[w]


def _back(work: Working, v: Symbol, formula: Expr) -> Motion:
    work.say("Go back to ", v, ".", show=[equation(v, formula)])
    return work.motion({v: formula})


@rule
def exponential_rate(work: Working) -> Motion | None:
    """v' = p + q e^(bv), which is linear in e^(-bv)."""
    v, rate, start = lone_equation(work)
    terms = like_terms(rate, v)
    p = terms.pop(S.One, S.Zero)
    shape, q = next(iter(terms.items()), (S.One, S.Zero))
    line = coefficients(shape.args[0], v, 1) if len(terms) == 1 and isinstance(shape, sympy.exp) else None
    if line is None or shape.has(TIME) or work.is_zero(line[1]):
        return None
    w = work.variable(("w", "u"))
    meaning = sympy.exp(-line[1] * (v - start))
    inverse = _substituted(work, w, meaning, -line[1] * p * w - line[1] * q * shape.xreplace({v: start}))
    end_at_zero(work, inverse)
    return _back(work, v, start - sympy.log(inverse) / line[1])


@rule
def half_angle(work: Working) -> Motion | None:
    """θ' = a + b sin θ + c cos θ, which is quadratic in tan(θ/2), where θ settles."""
    v, rate, start = lone_equation(work)
    angles = {part.args[0] for part in rate.atoms(sympy.sin, sympy.cos) if part.has(v)}
    angle = angles.pop() if len(angles) == 1 else S.Zero
    terms, line = like_terms(rate, v), coefficients(angle, v, 1)
    shapes = (S.One, sympy.sin(angle), sympy.cos(angle))
    if angle == 0 or line is None or angle.has(TIME) or not terms.keys() <= set(shapes):
        return None
    a, b, c = (terms.get(shape, S.Zero) for shape in shapes)
    w = work.variable(("w", "u"))
    tangent = _substituted(
        work, w, sympy.tan(angle / 2), collected(line[1] * (a + c + 2 * b * w + (a - c) * w**2) / 2, w)
    )
    if work.ends:
        return None  # The tangent blows up as the angle passes π, which the motion does not.
    first = angle.xreplace({v: start})
    if work.sign(sympy.pi**2 - first**2) > 0:
        return _back(work, v, (2 * sympy.atan(tangent) - line[0]) / line[1])
    return _back(work, v, start + 2 * (sympy.atan(tangent) - sympy.atan(sympy.tan(first / 2))) / line[1])


@rule
def root_of_a_quadratic(work: Working) -> Motion | None:
    """v' = f(t) (a + b v²)ⁿ for n = 3/2, where the relativistic momentum grows as f bids, and n = 1/2."""
    v, rate, _ = lone_equation(work)
    force, shape = sympy.powsimp(factored(rate)).as_independent(v, as_Add=False)
    for base, power, scale in _half_powers(shape, v):
        a, linear, b = coefficients(base, v, 2) or (S.Zero, S.One, S.Zero)
        if base.has(TIME) or linear != 0 or work.sign(a) <= 0 or work.is_zero(b):
            continue
        w = work.variable(("w", "u"))
        if power == S.Half:
            return _by_an_angle(work, v, w, a, b, force * scale)
        momentum = _substituted(work, w, v / sympy.sqrt(base), shorten(a * force * scale))
        formula = momentum * work.sqrt(a) / sympy.sqrt(1 - b * momentum**2)
        note_singularities(work, formula)
        return _back(work, v, formula)
    return None


def _by_an_angle(work: Working, v: Symbol, w: Symbol, a: Expr, b: Expr, force: Expr) -> Motion:
    sign = work.sign(b)
    wave, inverse = (sympy.sinh, sympy.asinh) if sign > 0 else (sympy.sin, sympy.asin)
    unit = work.sqrt(sign * a / b)
    angle = _substituted(work, w, inverse(v / unit), shorten(force * work.sqrt(sign * b)))
    if sign < 0:
        for side in (1, -1):
            end_at_zero(work, angle + side * sympy.pi / 2)
    return _back(work, v, unit * wave(angle))


def _half_powers(shape: Expr, v: Symbol) -> Iterator[tuple[Expr, Expr, Expr]]:
    """Each Q for which the shape is a constant times Q^(1/2) or Q^(3/2), with that power and constant."""
    for root in sorted(shape.atoms(sympy.Pow), key=sympy.default_sort_key):
        for power in (S.Half, 3 * S.Half) if root.exp.is_Rational and root.exp.q == 2 else ():
            scale = factored(shorten(shape / root.base**power))
            if not scale.has(v):
                yield root.base, power, scale
