"""Powers and logarithms of one line or one quadratic in t."""

from math import perm

import sympy
from sympy import Add, Dummy, Expr, Mul, S

from mechsym.model.traversal import subexpressions
from mechsym.notation.symbols import TIME
from mechsym.solve.singular import note_singularities
from mechsym.solve.tidy import coefficients, collected, like_terms, shorten
from mechsym.solve.working import Unsolved, Working, at_start


def scaled(factor: Expr, expr: Expr) -> Expr:
    """The product with its constants shortened, and any sum in t left in its bracket."""
    constant, varying = expr.as_independent(TIME, as_Add=False)
    number, varying = varying.primitive()
    constant = shorten(factor * constant * number)
    if varying.is_Add and constant.could_extract_minus_sign():
        return -constant * -varying
    return constant * varying


def of_power(work: Working, base: Expr, exponent: Expr) -> Expr:
    start, raised = shorten(at_start(base)), shorten(exponent + 1)
    if work.vanishes(start):
        if work.sign(raised) <= 0:
            raise Unsolved
        return base**raised / raised
    if work.is_zero(raised):
        return sympy.log(_relative(base, start))
    return (base**raised - start**raised) / raised


def _relative(base: Expr, start: Expr) -> Expr:
    """base/start, written as 1 + …."""
    return base if start == 1 else collected(base / start, TIME)


def only_base(shape: Expr) -> Expr | None:
    """The one sum in t that the formula is built from, or t itself if there is none."""
    bases = {part for part in subexpressions(shape) if part.is_Add and part.has(TIME)} - {shape}
    return None if len(bases) > 1 else next(iter(bases), TIME)


def of_one_line(work: Working, shape: Expr) -> Expr | None:
    """Powers of t times powers and logarithms of one a + bt."""
    base = only_base(shape)
    line = None if base is None else coefficients(base, TIME, 1)
    if line is None:
        return None
    start, slope = line
    if work.is_zero(slope):
        return of_one_line(work, shape.xreplace({base: start}))
    u = Dummy(positive=True)
    terms = like_terms(shape.xreplace({base: u}).xreplace({TIME: (u - start) / slope}), u)
    exponents = [_power_and_logs(term, u) for term in terms]
    if None in exponents:
        return None
    note_singularities(work, shape)
    total = S.Zero
    for factor, (power, logs) in zip(terms.values(), filter(None, exponents), strict=True):
        if logs == 0:
            total += scaled(factor / slope, of_power(work, base, power))
            continue
        antiderivative = _of_logarithm(work, base, shorten(power + 1), logs)
        total += Add(*(scaled(factor / slope, term) for term in antiderivative))
    return _polynomial_apart(total)


def _power_and_logs(term: Expr, u: Expr) -> tuple[Expr, int] | None:
    """n and k of uⁿ (ln u)ᵏ."""
    power, logs = S.Zero, 0
    for base, exponent in (factor.as_base_exp() for factor in Mul.make_args(term) if factor != 1):
        if base == u and not exponent.has(u):
            power += exponent
        elif base == sympy.log(u) and exponent.is_Integer and exponent > 0:
            logs = int(exponent)
        else:
            return None
    return power, logs


def _of_logarithm(work: Working, u: Expr, raised: Expr, logs: int) -> list[Expr]:
    """The terms of ∫ u^(raised - 1) (ln u)^logs du from the start, by parts."""
    if work.is_zero(raised):
        terms = [sympy.log(u) ** (logs + 1) / (logs + 1)]
    else:
        shares = [(-1) ** j * perm(logs, j) / raised ** (j + 1) for j in range(logs + 1)]
        terms = [Mul(share, u**raised, sympy.log(u) ** (logs - j)) for j, share in enumerate(shares)]
    if not work.vanishes(at_start(u)):
        return [*terms, -at_start(Add(*terms))]
    if work.sign(raised) <= 0:
        raise Unsolved
    return terms


def _polynomial_apart(expr: Expr) -> Expr:
    """Gather the polynomial terms, and leave the brackets of the others as they are."""
    plain, other = sympy.sift(Add.make_args(expr), lambda term: bool(term.is_polynomial(TIME)), binary=True)
    return collected(Add(*plain), TIME) + Add(*other)


def of_one_quadratic(work: Working, shape: Expr) -> Expr | None:
    """Whole and half powers of one positive a + bt + ct², times 1 or t."""
    base = only_base(shape)
    if base is None:
        return None
    quadratic = coefficients(base, TIME, 2)
    power = next((f.exp for f in Mul.make_args(shape) if f.is_Pow and f.base == base), None)
    if quadratic is None or power is None or not (2 * power).is_Integer or abs(power) > 6:
        return None
    a, b, c = quadratic
    spread = shorten(4 * a * c - b**2)
    if shape / base**power not in (1, TIME) or work.sign(c) <= 0 or work.sign(spread) <= 0:
        return None
    slope = collected(base.diff(TIME) / work.sqrt(spread), TIME)

    def antiderivative(n: Expr) -> Expr:
        if n == -1:
            return 2 * sympy.atan(slope) / work.sqrt(spread)
        if n == -S.Half:
            return sympy.asinh(slope) / work.sqrt(c)
        if n > 0:
            return (base.diff(TIME) * base**n + n * spread * antiderivative(n - 1)) / (2 * c * (2 * n + 1))
        return (2 * c * (2 * n + 3) * antiderivative(n + 1) - base.diff(TIME) * base ** (n + 1)) / (
            (n + 1) * spread
        )

    total = antiderivative(power)
    total = collected(total - at_start(total), TIME)
    return total if shape == base**power else (of_power(work, base, power) - b * total) / (2 * c)
