"""A quick simplifier for answers. It tries a few cheap forms, and leaves alone what is too large."""

from functools import lru_cache
from math import comb, prod

import sympy
from sympy import Add, Basic, Dummy, Expr, Mul
from sympy.polys.rings import PolyElement, ring
from sympy.simplify.fu import TR10i

from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME

MOST_TERMS = 120
"""Nothing is multiplied out that would give more terms than this."""
_HIGHEST_POWER = 24


def size(expr: Basic) -> int:
    """Roughly the number of marks on the page."""
    if expr.is_Atom:
        return 0 if expr == -1 else 1
    if expr.is_Pow and expr.exp.is_Integer:
        return size(expr.base) + (expr.exp != -1)
    return sum(map(size, expr.args)) + (0 if expr.is_Mul else 1)


def shorten(expr: Expr, setup: Setup | None = None) -> Expr:
    """The shortest of a few equal forms. With a setup, the signs of its parameters may be relied on."""
    if expr.is_Atom:
        return expr
    if setup is None:
        return _shortest(expr)
    signs = {name: setup.sign(name) for name in expr.free_symbols}
    signed = {name: sign * stand_in(name, positive=True) for name, sign in signs.items() if sign}
    back = {value * signs[name]: name * signs[name] for name, value in signed.items()}
    resolved = expr.xreplace(signed)
    for _ in range(2):  # Shortening may lay bare a square under a root, whose sign is then known.
        resolved = _shortest(resolved.replace(sympy.Abs, lambda inner: _magnitude(inner, back, setup)))
    return min(_joined_roots(resolved.xreplace(back), setup), _shortest(expr), key=_cost)


@lru_cache(maxsize=1024)
def stand_in(part: Expr, **assumptions: bool) -> Dummy:
    """The same one each time, so that what was worked out with it is found again."""
    return Dummy(part.name if part.is_Symbol else None, **assumptions)


def _cost(expr: Expr) -> int:
    return size(expr) + 4 * len(expr.atoms(sympy.Abs))


def _magnitude(inner: Expr, back: dict[Expr, Expr], setup: Setup) -> Expr:
    sign = setup.sign(inner.xreplace(back))
    return sympy.Abs(inner) if sign is None else sign * inner


def _joined_roots(expr: Expr, setup: Setup) -> Expr:
    """√g/√l as √(g/l)."""

    def joined(product: Expr) -> Expr:
        roots = [f for f in product.args if f.is_Pow and f.exp.is_Rational and f.exp.q == 2]
        roots = [root for root in roots if setup.sign(root.base) == 1]
        if len(roots) < 2:
            return product
        rest = Mul(*(factor for factor in product.args if factor not in roots))
        inside = Mul(*(root.base ** (2 * root.exp) for root in roots))
        return rest * sympy.Pow(inside, sympy.S.Half, evaluate=inside.is_Atom)

    return expr.replace(lambda part: part.is_Mul, joined)


@lru_cache(maxsize=4096)
def _shortest(expr: Expr) -> Expr:
    if expr.is_Atom or not isinstance(expr, Expr):
        return expr
    if not _is_arithmetic(expr):
        if expr.is_Pow or (expr.is_Function and all(isinstance(part, Expr) for part in expr.args)):
            return expr.func(*map(_shortest, expr.args))
        return expr
    expr = expr.xreplace({part: _shortest(part) for part in opaque_parts(expr)})
    if expr.has(sympy.Float) or not expr.has(Add, sympy.tan):
        return _double_angles(expr)
    forms = [expr, factored(expr)]
    if is_small(expr):
        forms += [_multiplied_out(expr), *map(factored, _without_squares(expr))]
        if expr.has(sympy.tan):
            in_sines = factored(expr.replace(sympy.tan, lambda angle: sympy.sin(angle) / sympy.cos(angle)))
            forms += [in_sines, *map(factored, _without_squares(in_sines))]
        forms += map(_sums_of_angles, list(forms))
    return min(map(_double_angles, forms), key=size)


@lru_cache(maxsize=4096)
def factored(expr: Expr) -> Expr:
    """One fraction in factors, if that is cheap. Functions and roots are not looked into."""
    if not expr.has(Add) or not is_small(expr):
        return expr
    hidden, back = hide_functions(expr)
    factors = []
    for base, power in (factor.as_base_exp() for factor in Mul.make_args(sympy.together(hidden))):
        parts = _factors_of_sum(base) if base.is_Add else [base]
        factors += [part.xreplace(back) ** power for part in parts]
    numbers, others = sympy.sift(factors, lambda factor: bool(factor.is_Rational), binary=True)
    number, product = Mul(*numbers), Mul(*others)
    # SymPy would multiply a number back into a lone sum.
    return Mul(number, product, evaluate=not product.is_Add or number == 1)


def _factors_of_sum(total: Expr) -> list[Expr]:
    polynomials, *_ = ring(sorted(total.free_symbols, key=str), sympy.QQ)
    polynomial = polynomials.from_expr(total)
    parts = [part.monic().clear_denoms()[1] for part in _irreducible(polynomial)] if polynomial else []
    number = sympy.QQ.to_sympy(polynomial.LC / prod(part.LC for part in parts))
    return [number, *(part.as_expr() for part in parts)]


def _irreducible(polynomial: PolyElement) -> list[PolyElement]:
    """Most sums here are linear in some symbol, where one gcd does the work of SymPy's slow factoring."""
    if polynomial.is_ground:
        return []
    for name, degree in zip(polynomial.ring.gens, polynomial.degrees(), strict=True):
        if degree == 1:
            content = polynomial.coeff_wrt(name, 1).gcd(polynomial.coeff_wrt(name, 0))
            return [polynomial.quo(content), *_irreducible(content)]
    return [part for part, times in polynomial.factor_list()[1] for _ in range(times)]


def _multiplied_out(expr: Expr) -> Expr:
    hidden, back = hide_functions(expr)
    denominators = {part: Dummy() for part in hidden.atoms(sympy.Pow) if part.exp < 0 and part.base.is_Add}
    expanded = sympy.expand(hidden.xreplace(denominators))
    return expanded.xreplace({dummy: part for part, dummy in denominators.items()}).xreplace(back)


def hide_functions(expr: Basic) -> tuple[Expr, dict[Expr, Expr]]:
    """A rational function of plain symbols, or a Tuple of them, and the substitution that undoes it."""
    parts = sorted(opaque_parts(expr), key=sympy.default_sort_key)
    hidden = {part: sympy.Symbol(f"#{number}") for number, part in enumerate(parts)}
    return expr.xreplace(hidden), {name: part for part, name in hidden.items()}


def _is_arithmetic(expr: Basic) -> bool:
    return expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer)


def opaque_parts(expr: Basic) -> set[Basic]:
    """The functions, roots and inexact numbers of which the formula is a rational function."""
    if _is_arithmetic(expr) or isinstance(expr, sympy.Tuple):
        return set().union(*map(opaque_parts, expr.args))
    return set() if expr.is_Symbol or expr.is_Rational else {expr}


def is_small(expr: Expr) -> bool:
    """Whether it can be put over one denominator and multiplied out at little cost."""
    return sum(_term_counts(expr)) <= MOST_TERMS


def _term_counts(expr: Basic) -> tuple[int, int]:
    """Bounds on the terms of the numerator and of the denominator."""
    if not _is_arithmetic(expr):
        return 1, 1
    if expr.is_Pow:
        power = abs(int(expr.exp))
        counts = [min(count, MOST_TERMS) for count in _term_counts(expr.base)]
        if power > _HIGHEST_POWER:
            return MOST_TERMS, MOST_TERMS
        above, below = (comb(count + power - 1, power) for count in counts)
        return (above, below) if expr.exp > 0 else (below, above)
    parts = [_term_counts(part) for part in expr.args]
    if expr.is_Mul:
        return prod(above for above, _ in parts), prod(below for _, below in parts)
    common = prod({below for _, below in parts})
    return sum(above * common // below for above, below in parts), common


def _without_squares(expr: Expr) -> list[Expr]:
    """The forms in which sin² + cos² = 1, or cosh² - sinh² = 1, has removed one of the two."""
    forms = []
    for kind, square in _SQUARES.items():
        powers = [part for part in expr.atoms(sympy.Pow) if isinstance(part.base, kind) and part.exp.is_even]
        if powers:
            forms.append(expr.xreplace({p: square(p.base.args[0]) ** (p.exp / 2) for p in powers}))
    return forms


_SQUARES = {
    sympy.sin: lambda angle: 1 - sympy.cos(angle) ** 2,
    sympy.cos: lambda angle: 1 - sympy.sin(angle) ** 2,
    sympy.sinh: lambda angle: sympy.cosh(angle) ** 2 - 1,
    sympy.cosh: lambda angle: sympy.sinh(angle) ** 2 + 1,
}


def _sums_of_angles(expr: Expr) -> Expr:
    """cos α cos β + sin α sin β as cos(α - β), and its like."""
    angles = {part.args[0] for part in expr.atoms(sympy.sin, sympy.cos)}
    if len(angles) != 2 or expr.has(TIME):
        return expr
    powers = (factor.as_base_exp() for factor in Mul.make_args(expr))
    return Mul(*((TR10i(base) if base.is_Add else base) ** power for base, power in powers))


def _double_angles(expr: Expr) -> Expr:
    """2 sin α cos α as sin 2α, sin 2α/cos α as 2 sin α, and sin α/cos α as tan α."""
    if expr.is_Add:
        return Add(*map(_double_angles, expr.args)) if expr.has(sympy.sin) else expr
    powers = dict(factor.as_base_exp() for factor in Mul.make_args(expr))
    for tangent in [base for base in powers if isinstance(base, sympy.tan)]:
        angle = tangent.args[0]
        if powers[tangent] == 1 == powers.get(sympy.sin(2 * angle)):
            return _double_angles(expr * 2 * sympy.sin(angle) ** 2 / (tangent * sympy.sin(2 * angle)))
    for sine in [base for base in powers if isinstance(base, sympy.sin)]:
        angle, power = sine.args[0], powers[sine]
        cosine = sympy.cos(angle)
        if powers.get(cosine) == power and power.is_Integer:
            expr *= (sympy.sin(2 * angle) / (2 * sine * cosine)) ** power
        elif power == 1 and -1 in (powers.get(half(angle / 2)) for half in (sympy.sin, sympy.cos)):
            expr *= 2 * sympy.sin(angle / 2) * sympy.cos(angle / 2) / sine
        elif powers.get(cosine) == -power and power.is_Integer:
            expr *= (sympy.tan(angle) * cosine / sine) ** power
    return expr


def collected(expr: Expr, *variables: Expr) -> Expr:
    """A sum with like terms in the variables gathered, and each coefficient shortened."""
    return Add(*(shorten(coefficient) * shape for shape, coefficient in like_terms(expr, *variables).items()))


def like_terms(expr: Expr, *variables: Expr) -> dict[Expr, Expr]:
    """{shape: coefficient}, where only the shapes hold the variables. Coefficients are not multiplied out."""
    one = sympy.S.One
    if not expr.has(*variables):
        return {one: expr} if expr != 0 else {}
    if expr.is_Add:
        pairs = [pair for term in expr.args for pair in like_terms(term, *variables).items()]
    elif expr.is_Mul or (expr.is_Pow and expr.base.is_Add and expr.exp in range(2, 7)):
        pairs = [(one, one)]
        for factor in expr.args if expr.is_Mul else [expr.base] * int(expr.exp):
            terms = like_terms(factor, *variables).items()
            if len(pairs) * len(terms) > 20 * MOST_TERMS:
                return {expr: one}
            pairs = [(shape * other, scale * by) for shape, scale in pairs for other, by in terms]
    else:
        return {expr: one}
    gathered: dict[Expr, list[Expr]] = {}
    for shape, coefficient in pairs:
        constant, shape = shape.as_independent(*variables, as_Add=False) if shape.is_Mul else (one, shape)
        gathered.setdefault(shape, []).append(constant * coefficient)
    return {shape: total for shape, terms in gathered.items() if (total := Add(*terms)) != 0}


def rate_of(expr: Expr) -> Expr:
    """d/dt. SymPy's diff asks at every node whether the result is zero, which costs twenty times as much."""
    if not expr.has(TIME):
        return sympy.S.Zero
    parts = expr.args
    if expr.is_Add:
        return Add(*map(rate_of, parts))
    if expr.is_Mul:
        varying = [place for place, part in enumerate(parts) if part.has(TIME)]
        return Add(*(Mul(*parts[:place], rate_of(parts[place]), *parts[place + 1 :]) for place in varying))
    return _rate_of_factor(expr)


@lru_cache(maxsize=1024)
def _rate_of_factor(expr: Expr) -> Expr:
    return expr.diff(TIME)


def coefficients(expr: Expr, variable: Expr, degree: int) -> list[Expr] | None:
    """From the constant term up to `degree`, if the formula is such a polynomial in the variable."""
    powers = [variable**power for power in range(degree + 1)]
    terms = like_terms(expr, variable)
    if not terms.keys() <= set(powers) and expr.is_rational_function(variable):
        terms = like_terms(factored(expr), variable)
    if not terms.keys() <= set(powers):
        return None
    return [terms.get(power, sympy.S.Zero) for power in powers]
