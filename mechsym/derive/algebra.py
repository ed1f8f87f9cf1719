"""Bulk expansion and differentiation in SymEngine, and the way back to SymPy in a book's form.

SymEngine sees only polynomials. Whatever is not a sum, product or power, and every sum that a book would
leave in its brackets, is one generator to it, so no name or function of the user's can be misread.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from math import comb, prod

import symengine
import sympy
from sympy import Expr, Symbol

from mechsym.derive.terms import Monomial, Number, Terms, common_factor, multiplied, sum_of, without_zeros
from mechsym.derive.trigonometry import WAVES, contracted, partner
from mechsym.notation.symbols import TIME, order, symbol

type Polynomial = symengine.Basic
ZERO: Polynomial = symengine.Integer(0)

_HIGHEST_OPENED = 4
"""A bracket to a higher power stays shut."""
_MOST_TERMS = 200_000
"""A product that would expand to more terms than this stays in its brackets."""
_MOST_TERMS_ON_TRIAL = 300
"""The same for an expansion that is only tried, in case it is shorter."""


class Workspace:
    """Formulas in `variables`, as expanded polynomials.

    Brackets are opened where they hold one of `opened`, or sines and cosines that may combine. With
    `opened=None` all are opened.
    """

    def __init__(
        self, variables: Collection[Symbol], opened: Collection[Symbol] | None = (), most: int = _MOST_TERMS
    ) -> None:
        self._variables = frozenset(variables)
        self._opened = None if opened is None else frozenset(opened)
        self._most = most
        self._has_signs = False
        self._read: dict[Expr, Polynomial] = {}
        self._generators: dict[Expr, Polynomial] = {}
        self._meanings: dict[Polynomial, Expr] = {}
        self._brackets: dict[Polynomial, Polynomial] = {}
        self._gradients: dict[Polynomial, Mapping[Symbol, Polynomial]] = {}
        self._varying: dict[Expr, bool] = {}
        self._factors: dict[Polynomial, tuple[Expr, Number]] = {}

    def read(self, expr: Expr) -> Polynomial:
        if expr not in self._read:
            self._read[expr] = self._translated(expr)
        return self._read[expr]

    def write(self, polynomial: Polynomial, factored: bool = False) -> Expr:
        """Like terms collected under one coefficient, and if `factored`, what all share put in front."""
        groups: dict[Monomial, Terms] = defaultdict(dict)
        for monomial, number in contracted(self._without_signs(self._terms(polynomial))).items():
            varying = frozenset(factor for factor in monomial if self._varies(factor[0]))
            groups[varying][monomial - varying] = number
        terms: Terms = {}
        for varying, coefficient in groups.items():
            terms |= {varying | constant: number for constant, number in _bracketed(coefficient).items()}
        return sum_of(_bracketed(terms) if factored else terms)

    def table(self, polynomial: Polynomial) -> dict[Polynomial, Polynomial]:
        """Each product of factors that vary, with its constant coefficient."""
        groups: dict[Polynomial, list[Polynomial]] = defaultdict(list)
        for term in _summands(polynomial):
            factors = term.args if term.is_Mul else (term,)
            varying = [f for f in factors if not f.is_Number and self._varies(self._base_and_power(f)[0])]
            shape = symengine.Mul(*varying)
            groups[shape].append(term / shape)
        return {shape: symengine.Add(*parts) for shape, parts in groups.items() if parts != [ZERO]}

    def gradient(self, polynomial: Polynomial) -> dict[Symbol, Polynomial]:
        """Every partial derivative that is not plainly zero. Each term is visited only for what it holds."""
        holding: dict[Polynomial, list[Polynomial]] = defaultdict(list)
        for term in _summands(polynomial):
            for generator in term.free_symbols:
                holding[generator].append(term)
        pieces: dict[Symbol, list[Polynomial]] = defaultdict(list)
        for generator, terms in holding.items():
            if inner := self._gradient_of(generator):
                outer = symengine.Add(*terms).diff(generator)
                for variable, derivative in inner.items():
                    pieces[variable].append(outer * derivative)
        return {variable: total(terms) for variable, terms in pieces.items()}

    def along(self, gradient: Mapping[Symbol, Polynomial], rates: Mapping[Symbol, Expr]) -> Polynomial:
        """The chain rule: the sum of each partial derivative times its variable's rate."""
        return total(part * self.read(rates[name]) for name, part in gradient.items() if name in rates)

    def whole(self, expr: Expr) -> Polynomial:
        """`expr` as a single factor, whatever it holds."""
        return self._generator(expr)

    def bases(self, polynomial: Polynomial) -> list[Expr]:
        """What the polynomial is a polynomial in."""
        return [self._meanings[generator] for generator in sorted(polynomial.free_symbols, key=str)]

    def quotient(self, numerator: Polynomial, denominator: Polynomial) -> Polynomial:
        return numerator / (self._bracket(self.write(denominator)) if denominator.is_Add else denominator)

    @property
    def has_brackets(self) -> bool:
        return any(meaning.is_Add for meaning in self._generators)

    def _translated(self, expr: Expr) -> Polynomial:
        if expr.is_Rational:
            return symengine.Rational(expr.p, expr.q)
        if expr.is_Add:
            return symengine.Add(*map(self.read, expr.args))
        if expr.is_Mul:
            factors = [self._factor(factor) for factor in expr.args]
            if prod(len(_summands(factor)) for factor in factors) > self._most:
                factors = [
                    self._bracket(f) if f.is_Add else p for f, p in zip(expr.args, factors, strict=True)
                ]
            return symengine.Mul(*factors).expand()
        if expr.is_Pow and expr.exp.is_Rational and not expr.base.is_number:
            return self._raised(expr.base, expr.exp)
        return self._generator(expr)

    def _factor(self, expr: Expr) -> Polynomial:
        return self._bracket(expr) if expr.is_Add and not self._opens(expr) else self.read(expr)

    def _raised(self, base: Expr, power: sympy.Rational) -> Polynomial:
        exponent = self.read(power)
        if power.is_Integer and power > 0:
            inner = self._factor(base)
            count, times = len(_summands(inner)), int(power)
            if count == 1 or (times <= _HIGHEST_OPENED and comb(count + times - 1, times) <= self._most):
                return (inner**exponent).expand()
        elif base.is_Add and self._opens(base):
            short = tidy(base, self._variables)
            if size(short) < size(base) and short != 0:
                return self.read(short**power)
        return (
            self._bracket(base) if base.is_Add and power.is_Integer else self._generator(base)
        ) ** exponent

    def _opens(self, bracket: Expr) -> bool:
        if self._opened is None:
            return True
        held = [{self._meanings[g] for g in self.read(term).free_symbols} for term in bracket.args]
        with_waves = sum(any(isinstance(part, WAVES) for part in parts) for parts in held)
        return with_waves > 1 or any(parts & self._opened for parts in held)

    def _bracket(self, expr: Expr) -> Polynomial:
        """One generator serves both a - b and b - a."""
        inside = self.read(expr)
        if inside not in self._brackets:
            self._brackets[inside] = self._generator(expr)
            self._brackets.setdefault((-inside).expand(), -self._generator(expr))
        return self._brackets[inside]

    def _generator(self, expr: Expr) -> Polynomial:
        if expr not in self._generators:
            generator = symengine.Symbol(f"g{len(self._generators)}")
            self._generators[expr], self._meanings[generator] = generator, expr
            self._has_signs |= isinstance(expr, sympy.sign)
        return self._generators[expr]

    def _varies(self, expr: Expr) -> bool:
        if expr not in self._varying:
            self._varying[expr] = expr in self._variables or any(map(self._varies, expr.args))
        return self._varying[expr]

    def _gradient_of(self, generator: Polynomial) -> Mapping[Symbol, Polynomial]:
        if generator not in self._gradients:
            meaning = self._meanings[generator]
            self._gradients[generator] = self._differentiated(meaning) if self._varies(meaning) else {}
        return self._gradients[generator]

    def _differentiated(self, expr: Expr) -> Mapping[Symbol, Polynomial]:
        if expr.is_Symbol:
            return {expr: symengine.Integer(1)}
        if self.read(expr) != self._generators[expr]:
            return self.gradient(self.read(expr))
        if isinstance(expr, WAVES):
            outer = self.read(partner(expr)) * (1 if isinstance(expr, sympy.sin) else -1)
        elif isinstance(expr, sympy.exp | sympy.log | sympy.Abs):
            outer = self.read(expr.fdiff())
        elif expr.is_Pow and not self._varies(expr.exp):
            outer = self.read(expr.exp * expr.base ** (expr.exp - 1))
        else:
            return {name: self.read(expr.diff(name)) for name in expr.free_symbols & self._variables}
        return {name: outer * inner for name, inner in self.gradient(self.read(expr.args[0])).items()}

    def _terms(self, polynomial: Polynomial) -> Terms:
        terms: Terms = {}
        for term, number in polynomial.as_coefficients_dict().items():
            if number != 0:
                factors = term.args if term.is_Mul else () if term.is_Number else (term,)
                scale = _number(term) if term.is_Number else 1
                terms[frozenset(map(self._base_and_power, factors))] = _number(number) * scale
        return terms

    def _without_signs(self, terms: Terms) -> Terms:
        """v sign(v) as |v|, which shows that the force has no jump."""
        if not self._has_signs:
            return terms
        joined: Terms = defaultdict(int)
        for monomial, number in terms.items():
            for base, power in monomial:
                if isinstance(base, sympy.sign) and power == 1 and dict(monomial).get(base.args[0], 0) >= 1:
                    monomial = multiplied(monomial, (base, -1), (base.args[0], -1), (abs(base.args[0]), 1))
            joined[monomial] += number
        return without_zeros(joined)

    def _base_and_power(self, factor: Polynomial) -> tuple[Expr, Number]:
        if (known := self._factors.get(factor)) is None:
            base, power = factor.args if factor.is_Pow else (factor, 1)
            known = self._factors[factor] = self._meanings[base], _number(power)
        return known


def total(polynomials: Iterable[Polynomial]) -> Polynomial:
    return symengine.Add(*polynomials).expand()


def tidy(expr: Expr, variables: Collection[Symbol] | None = None) -> Expr:
    """An equal formula as a book prints it: collected in `variables`, with no sin² + cos² left.

    By default the variables are the time, the names with primes and the coordinates they belong to.
    """
    if variables is None:
        primed = [name for name in expr.free_symbols if order(name)]
        variables = {TIME, *primed, *(symbol(name.name.rstrip("'")) for name in primed)}
    if expr.is_Atom:
        return expr
    space = Workspace(variables, opened=[name for name in variables if order(name)])
    polynomial = space.read(expr)
    folded = space.write(polynomial)
    if not space.has_brackets or len(_summands(polynomial)) > _MOST_TERMS_ON_TRIAL // 10:
        return folded
    trial = Workspace(variables, opened=None, most=_MOST_TERMS_ON_TRIAL)
    forms = [folded, trial.write(trial.read(expr))]
    if folded.is_Add and (denominator := _common_denominator(folded)) != 1:
        numerator = sympy.Add(*(term * denominator for term in folded.args))
        forms.append(trial.write(trial.read(numerator), factored=True) / denominator)
    return min(forms, key=size)


def _common_denominator(expr: Expr) -> Expr:
    """The brackets that terms of a sum are divided by, each to its highest power."""
    powers: dict[Expr, Expr] = {}
    for term in expr.args:
        for base, power in powers_in(term):
            if base.is_Add and power.is_Rational and power < 0:
                powers[base] = max(powers.get(base, 0), -power)
    return sympy.Mul(*(base**power for base, power in powers.items())) if len(powers) < 3 else sympy.S.One


def factored(expr: Expr, variables: Collection[Symbol] | None = None) -> Expr:
    """`tidy`, with what all terms share put in front: m l² (θ'² + φ'² sin²θ)/2."""
    space = Workspace(())
    return space.write(space.read(tidy(expr, variables)))


def powers_in(product: Expr) -> list[tuple[Expr, Expr]]:
    return [factor.as_base_exp() for factor in sympy.Mul.make_args(product)]


def size(expr: Expr) -> float:
    """How many names, numbers and functions a formula shows. A minus or a fraction bar counts for less."""
    shown = 0 if expr.is_Add or expr.is_Mul else 0.25 if expr is sympy.S.NegativeOne else 1
    return shown + sum(map(size, expr.args))


def _bracketed(terms: Terms) -> Terms:
    """A sum as one term: its common factor times the rest in brackets."""
    if len(terms) < 2:
        return terms
    number, common, rest = common_factor(terms)
    return {multiplied(common, (sum_of(rest), 1)): number}


def _summands(polynomial: Polynomial) -> tuple[Polynomial, ...]:
    return polynomial.args if polynomial.is_Add else (polynomial,)


def _number(number: Polynomial | int) -> Number:
    return (
        int(number)
        if isinstance(number, int) or number.is_Integer
        else Fraction(int(number.p), int(number.q))
    )
