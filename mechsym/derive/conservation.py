"""Conserved quantities: each candidate is differentiated along the motion, and kept if that gives zero."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

import mpmath
import sympy
from sympy import Expr, Symbol

from mechsym.derive.algebra import Workspace, factored, size, tidy
from mechsym.derive.candidates import Candidate, candidates, quadratic_invariants
from mechsym.derive.sampling import Number, Point, any_values, is_negligible, precisely, states
from mechsym.model.model import Model
from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.model.steps import sequence, step
from mechsym.notation.symbols import TIME, equation, fresh

_LONGEST_CANCELLED = 80
_LABELS = {"energy": ("E", "H"), "jacobi": ("h", "J")}


def conserved(setup: Setup) -> dict[str, Result]:
    """Formulas in the state, keyed "energy", "jacobi", "p_x", "L_z" and so on."""
    if conserved not in setup.memo:
        setup.memo[conserved] = _search(setup)
    return dict(setup.memo[conserved])


@precisely
def _search(setup: Setup) -> dict[str, Result]:
    model = _acting(setup)
    found = _kept(setup, model, {})
    # A damping of zero, or two equal moments of inertia, may conserve more.
    if special := _coincidences(setup):
        for key, result in _kept(setup, model, special, known=found).items():
            found[key] = replace(result, conditions=tuple(equation(*pair) for pair in special.items()))
    return found


def _acting(setup: Setup) -> Model:
    """The model without the walls, friction and resets that the values switch off."""
    model = setup.model
    if not (model.walls or model.frictions or model.resets):
        return model
    walls = [
        replace(wall, friction=None) if wall.friction and _is_zero(wall.friction.kinetic, setup) else wall
        for wall in model.walls
        if setup.holds(wall.active) is not False
    ]
    frictions = [f for f in model.frictions if not (_is_zero(f.kinetic, setup) and _is_zero(f.static, setup))]
    resets = [reset for reset in model.resets if setup.holds(reset.active) is not False]
    return replace(model, walls=tuple(walls), frictions=tuple(frictions), resets=tuple(resets))


def _is_zero(expr: Expr, setup: Setup) -> bool:
    return bool(expr.xreplace(setup.values) == 0)


def _coincidences(setup: Setup) -> dict[Symbol, Expr]:
    """The parameters whose values are zero, or the same as another's."""
    first_with: dict[Expr, Expr] = {sympy.S.Zero: sympy.S.Zero}
    given = [name for name in setup.model.parameters if name in setup.values]
    twins = {name: first_with.setdefault(setup.values[name], name) for name in given}
    return {name: twin for name, twin in twins.items() if twin != name}


def _kept(
    setup: Setup, model: Model, special: Mapping[Symbol, Expr], known: Iterable[str] = ()
) -> dict[str, Result]:
    def test_along(motion: Model) -> _Test:
        parameters = (any_values(setup, seed).also(special) for seed in count())
        return _Test(motion, states(motion, parameters, 12 if motion.kinks else 2))

    test = test_along(model)
    # A wall does no work, though an impact on it may lose energy.
    in_flight = (
        test_along(replace(model, walls=tuple(w for w in model.walls if w.friction))) if model.walls else test
    )
    is_elastic = all(_is_zero(wall.restitution - 1, setup) for wall in model.walls)
    is_fixed = not any(wall.gap.has(TIME, *model.speeds) for wall in model.walls)
    if candidates not in model.memo:
        model.memo[candidates] = list(candidates(model))
    found: dict[str, Candidate] = {}
    for candidate in model.memo[candidates]:
        is_energy = candidate.key in _LABELS and is_fixed
        key = candidate.key if is_elastic or not is_energy else f"{candidate.key} between impacts"
        if key not in found and (in_flight if is_energy else test).passes(candidate.expr):
            found[key] = candidate
    if not found and not known:
        found = {c.key: c for c in quadratic_invariants(model) if test.passes(c.expr)}
    return {key: _result(candidate, setup) for key, candidate in found.items() if key not in known}


class _Test:
    """Whether a formula stays constant, and is more than a multiple or sum of those that passed before."""

    def __init__(self, model: Model, points: Sequence[Point]) -> None:
        self._model, self._points = model, points
        self._space = Workspace({TIME, *model.state})
        self._rates = {
            TIME: sympy.S.One,
            **dict(zip(model.state, model.rates + model.accelerations, strict=True)),
        }
        self._directions: list[dict[tuple[Symbol, int], Number]] = []

    def passes(self, expr: Expr) -> bool:
        if not self._points or expr.has(*self._model.accelerations, *self._model.reactions):
            return False
        partials = {
            name: self._space.write(p) for name, p in self._space.gradient(self._space.read(expr)).items()
        }
        for point in self._points:
            change = mpmath.fsum(
                point(partial) * point(self._rates[name]) for name, partial in partials.items()
            )
            jumps = (
                point.also({x: point(v) for x, v in r.assignments.items()})(expr) for r in self._model.resets
            )
            if not is_negligible(change) or not all(is_negligible(after - point(expr)) for after in jumps):
                return False
        return self._is_new(
            {(x, p.seed): p(slope) for x, slope in partials.items() for p in self._points[:2]}
        )

    def _is_new(self, gradient: dict[tuple[Symbol, int], Number]) -> bool:
        """Gram-Schmidt: a sum of those that are known already has its gradient in their span."""
        for unit in self._directions:
            overlap = mpmath.fsum(part * gradient.get(name, 0) for name, part in unit.items())
            gradient |= {name: gradient.get(name, 0) - overlap * part for name, part in unit.items()}
        length = mpmath.norm(list(gradient.values()))
        if is_negligible(length):
            return False
        self._directions.append({name: part / length for name, part in gradient.items()})
        return True


def _result(candidate: Candidate, setup: Setup) -> Result:
    model, key = setup.model, candidate.key
    taken = setup.symbols - model.outputs.keys() - {candidate.expr}
    label = fresh(["L", "J"], taken) ** 2 if key == "L^2" else fresh(_LABELS.get(key, (key,)), taken)
    variables = {TIME, *model.state}
    form = candidate.expr
    if key not in _LABELS:
        form = min(tidy(form, variables), factored(form), key=size)
        if size(form) < _LONGEST_CANCELLED and sympy.denom(form).has(*model.state):
            form = min(form, sympy.factor(form), key=size)
    derivation = sequence(
        step(candidate.reason, show=[equation(label, form)]),
        step(
            "Differentiate it, and put in the equations of motion.",
            show=[equation(_rate_of(label), sympy.S.Zero)],
        ),
    )
    return Result(label, form, derivation=derivation, meaning=candidate.meaning)


def _rate_of(label: Expr) -> Expr:
    return sympy.Derivative(label, TIME, evaluate=False)
