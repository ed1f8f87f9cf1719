"""Integrals over time from 0, in real form: a table first, and SymPy's integrator as a last resort."""

from collections.abc import Callable
from functools import lru_cache

import sympy
from sympy import Add, Expr, Mul, S
from sympy.core.function import AppliedUndef
from sympy.simplify.fu import TR8, TRpower

from mechsym.model.traversal import subexpressions as subexpressions
from mechsym.notation.symbols import TIME
from mechsym.solve import worker
from mechsym.solve.integrals.exponentials import of_a_square, of_one_exponential
from mechsym.solve.integrals.powers import of_one_line, of_one_quadratic, of_power, scaled
from mechsym.solve.singular import note_singularities
from mechsym.solve.tidy import coefficients, collected, factored, like_terms, shorten, size
from mechsym.solve.waves import response, waves
from mechsym.solve.working import Unsolved, Working, at_start

_LARGEST_FOR_SYMPY = 40
_SYMPY_SECONDS = 1.0
_ELEMENTARY = (
    *(sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.tan, sympy.sinh, sympy.cosh, sympy.tanh),
    *(sympy.asin, sympy.acos, sympy.atan, sympy.asinh, sympy.acosh, sympy.atanh),
)
_SPECIAL = (sympy.erf, sympy.erfi, sympy.Si, sympy.Ci, sympy.Ei, sympy.fresnels, sympy.fresnelc)
_BY_PARTS = (sympy.atan, sympy.asinh, sympy.asin, sympy.erf, sympy.erfi, sympy.fresnels, sympy.fresnelc)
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
_SECANTS: dict[tuple[type, int], Callable[[Expr], Expr]] = {
    (sympy.cosh, -1): lambda u: sympy.atan(sympy.sinh(u)),
    (sympy.cosh, -2): sympy.tanh,
    (sympy.cos, -1): lambda u: sympy.atanh(sympy.sin(u)),
    (sympy.cos, -2): sympy.tan,
}


def integral(work: Working, expr: Expr) -> Expr:
    """∫ expr dt from 0 to t. Raises Unsolved if it has no closed form."""
    terms = {shape: factor for shape, factor in like_terms(expr, TIME).items() if shorten(factor) != 0}
    whole = None if len(terms) == 1 else _by_chain_rule(work, expr)
    if whole is None and len(terms) > 1 and expr.is_rational_function(TIME) and not expr.is_polynomial(TIME):
        whole = of_one_line(work, Add(*(factor * shape for shape, factor in terms.items())))
    if whole is not None:
        return whole
    return Add(*(scaled(factor, _of_shape(work, shape)) for shape, factor in terms.items()))


def left_as_integral(work: Working, integrand: Callable[[Expr], Expr]) -> Expr:
    """The integral from 0 to t of a formula in an earlier time, where the force is not specified."""
    earlier = work.variable(("tau", "sigma", "s"))
    while integrand(TIME).has(earlier):
        earlier = work.variable(("tau", "sigma", "s"))
    return sympy.Integral(integrand(earlier), (earlier, 0, TIME))


def _of_shape(work: Working, shape: Expr) -> Expr:
    if shape.has(AppliedUndef):
        return left_as_integral(work, lambda earlier: shape.xreplace({TIME: earlier}))
    for method in (
        _by_chain_rule,
        _of_waves,
        of_one_line,
        of_one_quadratic,
        of_one_exponential,
        of_a_square,
        _of_a_secant,
        _by_product_to_sum,
        _by_parts,
        _by_sympy,
    ):
        found = method(work, shape)
        if found is not None:
            return found
    raise Unsolved


def _by_chain_rule(work: Working, expr: Expr) -> Expr | None:
    """Integrands of the form f(u) u'."""
    for factor in Mul.make_args(expr):
        is_monomial = factor.is_Pow and factor.base == TIME and factor.exp.is_Integer and factor.exp > 0
        is_power = factor.is_Pow and not factor.exp.has(TIME) and not is_monomial
        if not factor.has(TIME) or not (is_power or type(factor) in _TABLE):
            continue
        inner = factor.args[0]
        slope = inner.diff(TIME)
        share = factored(expr / factor / slope)
        if share.has(TIME) or work.is_zero((expr / factor / share).as_independent(TIME, as_Add=False)[0]):
            continue
        if not is_power:
            return scaled(share, _TABLE[type(factor)](inner, at_start(inner)))
        note_singularities(work, factor)
        return scaled(share, of_power(work, inner, factor.exp))
    return None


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


def _of_a_secant(work: Working, shape: Expr) -> Expr | None:
    """Pulses such as 1/cosh² of a line."""
    base, power = shape.as_base_exp()
    antiderivative = _SECANTS.get((type(base), power))
    line = coefficients(base.args[0], TIME, 1) if antiderivative else None
    if antiderivative is None or line is None or work.is_zero(line[1]):
        return None
    note_singularities(work, shape)
    return (antiderivative(base.args[0]) - antiderivative(line[0])) / line[1]


def _by_product_to_sum(work: Working, shape: Expr) -> Expr | None:
    """Products of waves whose angle is not linear in t, such as the thrust of a body that spins up."""
    bases = [factor.as_base_exp() for factor in Mul.make_args(shape)]
    if shape.is_Function or not all(
        isinstance(b, sympy.sin | sympy.cos) and n in range(1, 5) for b, n in bases
    ):
        return None
    summed = TR8(TRpower(shape))
    return None if shape in like_terms(summed, TIME) else integral(work, summed)


def _by_parts(work: Working, shape: Expr) -> Expr | None:
    """f(u) for a line u, where u f'(u) is simpler: the position from a velocity such as erf or atan."""
    line = coefficients(shape.args[0], TIME, 1) if isinstance(shape, _BY_PARTS) else None
    if line is None or work.is_zero(line[1]):
        return None
    since = TIME + shorten(line[0] / line[1])
    return since * shape - at_start(since * shape) - integral(work, since * shape.diff(TIME))


def _by_sympy(work: Working, shape: Expr) -> Expr | None:
    if size(shape) > _LARGEST_FOR_SYMPY or not _made_of(shape, _ELEMENTARY):
        return None
    note_singularities(work, shape)
    signs = {name: work.sign(name) for name in sorted(shape.free_symbols - {TIME}, key=str)}
    signed = {
        name: sign * sympy.Symbol(name.name, positive=True) for name, sign in {**signs, TIME: 1}.items()
    }
    back = {abs(value): name * signs.get(name, 1) for name, value in signed.items() if value != 0}
    found = _in_the_worker(shape.xreplace(signed), signed[TIME])
    if found is None:
        return None
    found = sympy.expand_func(found).xreplace(back)
    # An antiderivative in tan(t/2) jumps once a period.
    if found.has(sympy.I, sympy.Integral, sympy.RootSum, sympy.Piecewise, sympy.tan) or not _made_of(
        found, _ELEMENTARY + _SPECIAL
    ):
        return None
    start = at_start(found)
    return (
        None if start.has(S.NaN, S.ComplexInfinity, sympy.oo, -sympy.oo) else collected(found - start, TIME)
    )


@lru_cache(maxsize=64)
def _in_the_worker(integrand: Expr, variable: sympy.Symbol) -> Expr | None:
    return worker.attempt(sympy.integrate, integrand, variable, conds="none", seconds=_SYMPY_SECONDS)


def _made_of(expr: Expr, kinds: tuple[type, ...]) -> bool:
    return all(isinstance(part, kinds) for part in expr.atoms(sympy.Function) if part.has(TIME))
