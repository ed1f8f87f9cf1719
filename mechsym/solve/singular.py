"""Where a formula in time stops holding: the first zero of a denominator, a root or a logarithm."""

import sympy
from sympy import Add, Expr, S

from mechsym.model.traversal import subexpressions
from mechsym.notation.symbols import TIME
from mechsym.solve.tidy import coefficients, like_terms, shorten
from mechsym.solve.working import Unsolved, Working, at_start

_LATER = sympy.Dummy("t", positive=True)


def note_singularities(work: Working, expr: Expr) -> None:
    """End the motion where the formula first becomes infinite or stops being real."""
    parts = sorted((part for part in subexpressions(expr) if part.has(TIME)), key=sympy.default_sort_key)
    for part in parts:
        is_whole_power = part.is_Pow and part.exp.is_Integer and part.exp > 0
        if (part.is_Pow and not is_whole_power) or isinstance(part, sympy.log):
            end_at_zero(work, part.args[0])
        elif isinstance(part, sympy.tan):
            end_at_zero(work, sympy.cos(part.args[0]))


def end_at_zero(work: Working, expr: Expr) -> None:
    moment = first_time(work, expr, S.Zero)
    if moment is not None:
        work.ends_at(shorten(moment))


def first_time(work: Working, expr: Expr, target: Expr) -> Expr | None:
    """The first t > 0 at which the formula takes the value; None if never; Unsolved if we cannot tell."""
    if not expr.has(TIME):
        return None
    if expr == TIME:
        return target if work.sign(target) > 0 else None
    if isinstance(expr, sympy.exp):
        return first_time(work, expr.args[0], sympy.log(target)) if work.sign(target) > 0 else None
    if isinstance(expr, sympy.log):
        return first_time(work, expr.args[0], sympy.exp(target))
    if expr.is_Pow and not expr.exp.has(TIME):
        return _of_power(work, expr.base, expr.exp, target)
    if isinstance(expr, sympy.sin | sympy.cos) and target == 0:
        return _zero_of_wave(work, expr)
    terms = like_terms(expr - target, TIME)
    constant = terms.pop(S.One, S.Zero)
    terms = {shape: size for shape, size in terms.items() if not work.vanishes(size)}
    if not terms:
        return None
    if len(terms) == 1 and expr not in terms:
        ((shape, size),) = terms.items()
        return None if work.is_zero(size) else first_time(work, shape, shorten(-constant / size))
    quadratic = coefficients(expr - target, TIME, 2)
    if quadratic is not None:
        return _first_root(work, *quadratic)
    if _keeps_its_sign(work, constant, terms):
        return None
    raise Unsolved


def _of_power(work: Working, base: Expr, exponent: Expr, target: Expr) -> Expr | None:
    if work.is_zero(target):
        return first_time(work, base, S.Zero) if work.sign(exponent) > 0 else None
    if exponent.is_Integer and base != TIME and work.sign(at_start(base)) <= 0:
        raise Unsolved
    return first_time(work, base, target ** (1 / exponent)) if work.sign(target) > 0 else None


def _zero_of_wave(work: Working, wave: Expr) -> Expr | None:
    line = coefficients(wave.args[0], TIME, 1)
    if line is None or not line[0].is_number:
        raise Unsolved
    direction = work.sign(line[1])
    past_a_zero = direction * (line[0] + (S.Pi / 2 if isinstance(wave, sympy.cos) else 0))
    return (S.Pi - past_a_zero % S.Pi) / (direction * line[1]) if direction else None


def _first_root(work: Working, c: Expr, b: Expr, a: Expr) -> Expr | None:
    direction = work.sign(a)
    if direction == 0:
        return first_time(work, c + b * TIME, S.Zero)
    discriminant = shorten(b**2 - 4 * a * c)
    if work.sign(discriminant) < 0:
        return None
    roots = ((-b + side * direction * sympy.sqrt(discriminant)) / (2 * a) for side in (-1, 1))
    return next((root for root in roots if work.sign(root) > 0), None)


def _keeps_its_sign(work: Working, constant: Expr, terms: dict[Expr, Expr]) -> bool:
    if all(isinstance(shape, sympy.sin | sympy.cos) for shape in terms):
        swing = Add(*(work.sign(size) * size for size in terms.values()))
        return work.sign(work.sign(constant) * constant - swing) > 0
    if not all(shape.xreplace({TIME: _LATER}).is_positive for shape in terms):
        return False
    return len({work.sign(size) for size in (constant, *terms.values())} - {0}) == 1
