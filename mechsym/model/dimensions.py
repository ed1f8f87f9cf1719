"""Dimensional analysis. Exponents are linear, so the unknown ones follow by elimination."""

from collections.abc import Iterable, Mapping
from fractions import Fraction

import sympy
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from mechsym.errors import MechsymError
from mechsym.model.model import Model
from mechsym.model.traversal import subexpressions
from mechsym.notation import dimension as dims
from mechsym.notation.dimension import BASE_UNITS, Dimension
from mechsym.notation.names import GREEK, parts
from mechsym.notation.printing import text
from mechsym.notation.symbols import TIME, dot

type Form = dict[object, Fraction]
"""Powers of base units (as text) and of symbols whose dimension is not yet known."""

_LIKE_ITS_ARGUMENTS = (sympy.Add, sympy.Abs, sympy.Min, sympy.Max)
_CONVENTIONS = {
    **dict.fromkeys(["theta", "phi", "psi"], dims.ANGLE),
    **dict.fromkeys(["m", "M", "mass"], dims.MASS),
    **dict.fromkeys("xyzXYZsrhHlLRd", dims.LENGTH),
    "g": dims.ACCELERATION,
    "v": dims.SPEED,
    "F": dims.FORCE,
    "omega": dims.ANGULAR_RATE,
}


class DimensionError(MechsymError):
    """Terms of different dimensions are added or compared."""


def _sum(*scaled: tuple[Form, Fraction | int]) -> Form:
    total: Form = {}
    for form, factor in scaled:
        for key, power in form.items():
            total[key] = total.get(key, Fraction(0)) + power * factor
    return {key: power for key, power in total.items() if power}


def _form_of(dimension: Dimension) -> Form:
    return {unit: power for unit, power in zip(BASE_UNITS, dimension.exponents, strict=True) if power}


def described(dimension: Dimension) -> str:
    return f"in {dimension}" if any(dimension.exponents) else "a pure number"


class Inference:
    """Learns dimensions from formulas. If `strict`, a contradiction is refused; otherwise it is passed over."""

    def __init__(self, known: Mapping[Symbol, Dimension], strict: bool = True) -> None:
        self.strict = strict
        self.variables: frozenset[Symbol] = frozenset()
        self._blanks: list[Form] = []
        self._solved: dict[object, Form] = {name: _form_of(dimension) for name, dimension in known.items()}
        self._solved[TIME] = _form_of(dims.DURATION)
        self._seen: dict[Basic, Form] = {}

    def dimension(self, expr: Basic) -> Dimension | None:
        return self._as_dimension(self._form(expr))

    def declare(self, expr: Expr, dimension: Dimension) -> None:
        found = self.dimension(expr)
        if (
            not self._unify(self._form(expr), _form_of(dimension))
            and self.strict
            and found
            and not expr.is_number
        ):
            raise DimensionError(f"{text(expr)} must be {described(dimension)}, but is {described(found)}.")

    def match(self, terms: Iterable[Expr], whole: Basic) -> Form:
        """All `terms` have one dimension; `whole` is where they stand."""
        forms = [(term, self._term(term)) for term in terms if term != 0]
        if not forms:
            return {object(): Fraction(1)}
        known = [self._as_dimension(form) for _, form in forms]
        # The odd one out is the term to name, so the commonest dimension goes first.
        leader, led = forms[
            max(range(len(forms)), key=lambda i: known.count(known[i]) if known[i] else 0)
            if len(forms) < 20
            else 0
        ]
        for term, form in forms:
            if not self._unify(form, led) and self.strict:
                raise DimensionError(self._mismatch(term, form, leader, led, whole))
        return led

    def learn(self, model: Model, definitions: Iterable[Basic] = ()) -> None:
        self.variables = model.variables
        for name in model.state:
            self.match([name / TIME, dot(name)], sympy.Symbol("the start values"))
        for expr, dimension in model.declared:
            self.declare(expr, dimension)
        for formula in (
            *definitions,
            model.lagrangian,
            *model.equations,
            *(constraint.expr for constraint in model.constraints),
        ):
            if formula is not None:
                self._form(formula)

    def learn_outputs(self, model: Model) -> None:
        for name, output in model.outputs.items():
            if output.dimension:
                self._unify(self._form(name), _form_of(output.dimension))
            self._unify(self._form(name), self._form(output.expr))

    def assume_conventions(self, names: Iterable[Symbol]) -> None:
        """Where nothing else decides, x is a length and m a mass."""
        order = list(_CONVENTIONS)
        usual = [
            name for name in names if parts(name.name).stem in _CONVENTIONS and not parts(name.name).primes
        ]
        for name in sorted(usual, key=lambda name: (order.index(parts(name.name).stem), name.name)):
            self._unify(self._form(name), _form_of(_CONVENTIONS[parts(name.name).stem]))

    def table(self, names: Iterable[Symbol], stated: Mapping[Symbol, Dimension]) -> dict[Symbol, Dimension]:
        """The dimensions of those `names` that are settled, with angles marked."""
        angles = {parts(name.name)[:3] for name, dimension in stated.items() if dimension.angular}
        found = {}
        for name in names:
            dimension = stated.get(name) or self.dimension(name)
            if dimension:
                stem = parts(name.name)
                greek = name in self.variables and stem.stem in GREEK and stem.stem != "lambda"
                angular = (greek or stem[:3] in angles) and (dims.ANGLE * dimension).angular
                found[name] = Dimension(dimension.exponents, dimension.angular or angular)
        return found

    def _as_dimension(self, form: Form) -> Dimension | None:
        reduced = self._reduced(form)
        if reduced.keys() - set(BASE_UNITS):
            return None
        return Dimension(tuple(reduced.get(unit, Fraction(0)) for unit in BASE_UNITS))

    def _reduced(self, form: Form) -> Form:
        while any(key in self._solved for key in form):
            form = _sum(*((self._solved.get(key, {key: Fraction(1)}), power) for key, power in form.items()))
        return form

    def _unify(self, first: Form, second: Form) -> bool:
        difference = self._reduced(_sum((first, 1), (second, -1)))
        unknown = next((key for key in difference if not isinstance(key, str)), None)
        if unknown is None:
            return not difference
        power = difference.pop(unknown)
        self._solved[unknown] = _sum((difference, -1 / power))
        return True

    def _term(self, term: Expr) -> Form:
        coefficient = term.as_coeff_Mul()[0]
        if self.variables and abs(coefficient) != 1 and term.free_symbols <= self.variables:
            # In y'' = -9.81 the number stands for a value in SI, of whatever dimension fits.
            self._blanks.append({object(): Fraction(1)})
            return _sum((self._blanks[-1], 1), (self._form(term), 1))
        return self._form(term)

    def bare_coefficients_have_units(self) -> bool:
        return any((found := self._as_dimension(form)) and found != dims.NUMBER for form in self._blanks)

    def _form(self, expr: Basic) -> Form:
        if expr not in self._seen:
            self._seen[expr] = self._analysed(expr)
        return self._seen[expr]

    def _analysed(self, expr: Basic) -> Form:
        if expr.is_Symbol or isinstance(expr, AppliedUndef):
            return {expr: Fraction(1)}
        if expr.is_Atom:
            return {}
        if expr.is_Mul:
            return _sum(*((self._form(factor), 1) for factor in expr.args))
        if expr.is_Pow and expr.exp.is_Rational:
            return _sum((self._form(expr.base), Fraction(expr.exp.p, expr.exp.q)))
        if isinstance(expr, _LIKE_ITS_ARGUMENTS):
            return self.match(expr.args, expr)
        if expr.is_Relational or isinstance(expr, sympy.atan2):
            self.match([term for side in expr.args for term in sympy.Add.make_args(side)], expr)
            return {}
        return self._other(expr)

    def _other(self, expr: Basic) -> Form:
        if isinstance(expr, sympy.Piecewise):
            for _, condition in expr.args:
                self._form(condition)
            return self.match([value for value, _ in expr.args], expr)
        if isinstance(expr, sympy.Derivative):
            return self._form(expr.expr / sympy.Mul(*expr.variables))
        if isinstance(expr, sympy.Integral) and len(expr.limits) == 1 and len(expr.limits[0]) == 3:
            variable, *ends = expr.limits[0]
            dummy = sympy.Dummy()
            self._unify(self._form(dummy), self.match(ends, expr))
            integrand = expr.function.replace(lambda f: isinstance(f, AppliedUndef), lambda f: f.func(TIME))
            return self._form(integrand.xreplace({variable: dummy}) * dummy)
        if isinstance(expr, sympy.sign | sympy.Heaviside | sympy.log):
            # A logarithm of a length is harmless: its derivative, which is all that acts, is sound.
            self._form(expr.args[0])
            return {}
        if isinstance(expr, sympy.Function) and type(expr).__module__.startswith("sympy."):
            for argument in expr.args:
                self._require_number(argument, expr)
            return {}
        if expr.is_Pow:
            self._require_number(expr.exp, expr)
            if self._as_dimension(self._form(expr.base)) == dims.NUMBER:
                return {}
        return {} if getattr(expr, "is_pure_number", False) else {expr: Fraction(1)}

    def _require_number(self, argument: Expr, whole: Basic) -> None:
        form = self._term(argument)
        if not self._unify(form, {}) and self.strict:
            found = described(self._as_dimension(form) or dims.NUMBER)
            raise DimensionError(
                f"In {_brief(whole)}, {text(argument)} must be a pure number, but is {found}."
            )

    def _mismatch(self, term: Expr, form: Form, leader: Expr, led: Form, whole: Basic) -> str:
        odd, usual = self._as_dimension(form), self._as_dimension(led)
        if odd and usual:
            clash = f"the term {_brief(term)} is {described(odd)}, but {_brief(leader)} is {described(usual)}"
        else:
            ratio = self._as_dimension(_sum((form, 1), (led, -1)))
            clash = f"the term {_brief(term)} differs from {_brief(leader)} by a factor in {ratio}"
        names = sorted({part for part in subexpressions(term, leader) if part.is_Symbol}, key=str)
        listed = ", ".join(
            f"{text(name)} is {described(found)}" for name in names if (found := self.dimension(name))
        )
        advice = f" Here {listed}." if listed else ""
        return f"The dimensions do not agree in {_brief(whole)}: {clash}.{advice} Check that term and the units given."


def _brief(expr: Basic) -> str:
    written = text(expr)
    return written if len(written) < 120 else written[:120] + "…"


def dimension_of(expr: Basic, known: Mapping[Symbol, Dimension]) -> Dimension | None:
    """None if it cannot be told. Terms that disagree are refused, by name."""
    if not known or expr == 0:
        return None
    return known.get(expr) or Inference(known).dimension(expr)
