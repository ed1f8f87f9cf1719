"""Integrals over time from 0, in real form: a table first, and SymPy's integrator as a last resort."""

from collections.abc import Callable
from math import perm

import sympy
from sympy import Add, Dummy, Expr, Mul, S
from sympy.core.function import AppliedUndef

from mechsym.model.traversal import subexpressions
from mechsym.notation.symbols import TIME
from mechsym.solve import worker
from mechsym.solve.singular import note_singularities
from mechsym.solve.tidy import coefficients, collected, factored, like_terms, shorten, size
from mechsym.solve.waves import response, waves
from mechsym.solve.working import Unsolved, Working, at_start

_LARGEST_FOR_SYMPY = 40
_SYMPY_SECONDS = 1.5
_ELEMENTARY = (
    *(sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.tan, sympy.sinh, sympy.cosh, sympy.tanh),
    *(sympy.asin, sympy.acos, sympy.atan, sympy.asinh, sympy.acosh, sympy.atanh),
)
_SPECIAL = (sympy.erf, sympy.erfi, sympy.Si, sympy.Ci, sympy.Ei, sympy.fresnels, sympy.fresnelc)
# Each integral of f(u), as a difference between u and its start.
_TABLE: dict[type, Callable[[Expr, Expr], Expr]] = {
    sympy.exp: lambda u, start: sympy.exp(u) - sympy.exp(start),
    sympy.sin: lambda u, start: sympy.cos(start) - sympy.cos(u),
    sympy.cos: lambda u, start: sympy.sin(u) - sympy.sin(start),
    sympy.tan: lambda u, start: -sympy.log(sympy.cos(u) / sympy.cos(start)),
    sympy.sinh: lambda u, start: sympy.cosh(u) - sympy.cosh(start),
    sympy.cosh: lambda u, start: sympy.sinh(u) - sympy.sinh(start),
    sympy.tanh: lambda u, start: sympy.log(sympy.cosh(u) / sympy.cosh(start)),
    sympy.coth: lambda u, start: sympy.log(sympy.sinh(u) / sympy.sinh(start)),
}


def integral(work: Working, expr: Expr) -> Expr:
    """∫ expr dt from 0 to t. Raises Unsolved if it has no closed form."""
    terms = {shape: factor for shape, factor in like_terms(expr, TIME).items() if shorten(factor) != 0}
    whole = None if len(terms) == 1 else _by_chain_rule(work, expr, powers_only=True)
    if whole is None and len(terms) > 1 and expr.is_rational_function(TIME) and not expr.is_polynomial(TIME):
        whole = _of_one_line(work, Add(*(factor * shape for shape, factor in terms.items())))
    if whole is not None:
        return whole
    return Add(*(scaled(factor, _of_shape(work, shape)) for shape, factor in terms.items()))


def scaled(factor: Expr, expr: Expr) -> Expr:
    """The product with its constants shortened, and any sum in t left in its bracket."""
    constant, varying = expr.as_independent(TIME, as_Add=False)
    number, varying = varying.primitive()
    constant = shorten(factor * constant * number)
    if varying.is_Add and constant.could_extract_minus_sign():
        return -constant * -varying
    return constant * varying


def left_as_integral(work: Working, integrand: Callable[[Expr], Expr]) -> Expr:
    """The integral from 0 to t of a formula in an earlier time, where the force is not specified."""
    earlier = work.variable(("tau", "sigma", "s"))
    while integrand(TIME).has(earlier):
        earlier = work.variable(("tau", "sigma", "s"))
    return sympy.Integral(integrand(earlier), (earlier, 0, TIME))


def _of_shape(work: Working, shape: Expr) -> Expr:
    if shape.has(AppliedUndef):
        return left_as_integral(work, lambda earlier: shape.xreplace({TIME: earlier}))
    for method in (_by_chain_rule, _of_waves, _of_one_line, _of_one_quadratic, _by_sympy):
        found = method(work, shape)
        if found is not None:
            return found
    raise Unsolved


def _by_chain_rule(work: Working, expr: Expr, powers_only: bool = False) -> Expr | None:
    """Integrands of the form f(u) u'."""
    for factor in Mul.make_args(expr):
        is_power = (
            factor.is_Pow and not factor.exp.has(TIME) and not (factor.exp.is_Integer and factor.exp > 0)
        )
        if not factor.has(TIME) or not (is_power or (type(factor) in _TABLE and not powers_only)):
            continue
        inner = factor.args[0]
        slope = inner.diff(TIME)
        share = factored(expr / factor / slope)
        if share.has(TIME) or work.is_zero((expr / factor / share).as_independent(TIME, as_Add=False)[0]):
            continue
        if not is_power:
            return scaled(share, _TABLE[type(factor)](inner, at_start(inner)))
        note_singularities(work, factor)
        return scaled(share, _of_power(work, inner, factor.exp))
    return None


def _of_power(work: Working, base: Expr, exponent: Expr) -> Expr:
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


def _of_waves(work: Working, shape: Expr) -> Expr | None:
    parts = waves(shape)
    if parts is None:
        return None
    total = Add(
        *(
            amplitude * share * found.expr
            for wave, amplitude in parts.items()
            for found, share in response(work, (S.Zero, S.One), wave).items()
        )
    )
    return collected(total - at_start(total), TIME)


def _only_base(shape: Expr) -> Expr | None:
    """The one sum in t that the formula is built from, or t itself if there is none."""
    bases = {part for part in subexpressions(shape) if part.is_Add and part.has(TIME)} - {shape}
    return None if len(bases) > 1 else next(iter(bases), TIME)


def _of_one_line(work: Working, shape: Expr) -> Expr | None:
    """Powers of t times powers and logarithms of one a + bt."""
    base = _only_base(shape)
    line = None if base is None else coefficients(base, TIME, 1)
    if line is None:
        return None
    start, slope = line
    if work.is_zero(slope):
        return integral(work, shape.xreplace({base: start}))
    u = Dummy(positive=True)
    terms = like_terms(shape.xreplace({base: u}).xreplace({TIME: (u - start) / slope}), u)
    exponents = [_power_and_logs(term, u) for term in terms]
    if None in exponents:
        return None
    note_singularities(work, shape)
    total = S.Zero
    for factor, (power, logs) in zip(terms.values(), filter(None, exponents), strict=True):
        if logs == 0:
            total += scaled(factor / slope, _of_power(work, base, power))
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


def _of_one_quadratic(work: Working, shape: Expr) -> Expr | None:
    """Whole and half powers of one positive a + bt + ct², times 1 or t."""
    base = _only_base(shape)
    quadratic = None if base is None else coefficients(base, TIME, 2)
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
    return total if shape == base**power else (_of_power(work, base, power) - b * total) / (2 * c)


def _by_sympy(work: Working, shape: Expr) -> Expr | None:
    if size(shape) > _LARGEST_FOR_SYMPY or not _made_of(shape, _ELEMENTARY):
        return None
    note_singularities(work, shape)
    signs = {name: work.sign(name) for name in sorted(shape.free_symbols - {TIME}, key=str)}
    signed = {name: sign * Dummy(positive=True) for name, sign in {**signs, TIME: 1}.items()}
    back = {abs(value): name * signs.get(name, 1) for name, value in signed.items() if value != 0}
    found = worker.attempt(
        sympy.integrate, shape.xreplace(signed), signed[TIME], conds="none", seconds=_SYMPY_SECONDS
    )
    if found is None:
        return None
    found = sympy.expand_func(found).xreplace(back)
    if found.has(sympy.I, sympy.Integral, sympy.RootSum) or not _made_of(found, _ELEMENTARY + _SPECIAL):
        return None
    start = at_start(found)
    return (
        None if start.has(S.NaN, S.ComplexInfinity, sympy.oo, -sympy.oo) else collected(found - start, TIME)
    )


def _made_of(expr: Expr, kinds: tuple[type, ...]) -> bool:
    return all(isinstance(part, kinds) for part in expr.atoms(sympy.Function) if part.has(TIME))
