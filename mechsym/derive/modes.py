"""Normal modes. Numeric eigenvalues say what modes there are; a formula is given where one matches."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import mpmath
import numpy as np
import sympy
from sympy import Expr, Matrix, S, Symbol
from sympy.polys.matrices import DomainMatrix

from mechsym.derive.algebra import factored, powers_in, size, tidy
from mechsym.derive.equilibria import Equilibrium, pinned, without_values
from mechsym.derive.linearisation import Linear, linear_model, linearise, linearising_step
from mechsym.derive.sampling import Point, precisely
from mechsym.derive.shapes import shape_formula
from mechsym.derive.spectrum import Eigenmode, eigenmodes, stability
from mechsym.errors import MechsymError
from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.model.signs import sign
from mechsym.model.steps import Step, sequence, step
from mechsym.notation.dimension import ANGULAR_RATE, DURATION, Dimension
from mechsym.notation.symbols import TIME, equation, fresh

DEPENDS = "stable or not, depending on the values"
_LARGEST_BLOCK = 8
_MOST_WORK = 30
"""The size of a coupled block times the number of its parameters, past which factoring takes seconds."""
_WIDEST_SPREAD = 300
_RATE = sympy.Dummy("s")


@dataclass(frozen=True)
class Spectrum:
    equilibrium: Equilibrium
    stability: str
    frequencies: tuple[Result, ...]
    """Angular and ascending. A damped mode has its damped frequency, and a free one has zero."""
    decay_rates: tuple[Result, ...]
    shapes: tuple[Mapping[Symbol, Any], ...]
    """One for each frequency: numbers, or formulas where values are missing; empty if there is no short one."""
    growth_rates: tuple[Result, ...]
    """Of the motions that do not oscillate; negative where they die away."""
    derivation: Step


@precisely
def stability_of(setup: Setup, equilibrium: Equilibrium) -> str:
    linear = linearise(setup, equilibrium)
    return _verdict([eigenmodes(linear, point) for point in equilibrium.points(setup)])


def stiffness(setup: Setup, equilibrium: Equilibrium) -> Expr | None:
    """For one coordinate under a force of position: ω², on whose sign its stability hangs."""
    model, linear = equilibrium.model, linearise(setup, equilibrium)
    if len(model.state) != 2 or not model.is_second_order or model.constraints or linear.force[1] != 0:
        return None
    return _short(-linear.force[0] / linear.mass[0])


def _verdict(samples: Sequence[list[Eigenmode]]) -> str:
    verdicts = set(map(stability, samples))
    return verdicts.pop() if len(verdicts) == 1 else DEPENDS


@precisely
def spectrum(setup: Setup, equilibrium: Equilibrium) -> Spectrum:
    linear, points = linearise(setup, equilibrium), equilibrium.points(setup)
    samples = [eigenmodes(linear, point) for point in points]
    # Without values, the formulas are those of the regime in which most modes oscillate.
    point, modes = max(
        zip(points, samples, strict=True), key=lambda pair: sum(m.rate.imag > 0 for m in pair[1])
    )
    formulas, modes = _Formulas(setup, linear, point), _refined(modes, linear, point)
    swinging = [mode for mode in modes if mode.rate.imag or not mode.rate]
    creeping = [mode.rate.real for mode in modes[len(swinging) :]]
    shapes = [[mode.shape for mode in sample] for sample in samples]
    is_fixed = all(len(other) == len(modes) and np.allclose(other, shapes[0]) for other in shapes)
    names = equilibrium.model.positions or equilibrium.model.speeds
    frequencies = formulas.results("omega", [mode.rate.imag for mode in swinging], ANGULAR_RATE)
    return Spectrum(
        equilibrium,
        _verdict(samples),
        frequencies=_ordered(frequencies, points),
        decay_rates=formulas.results("gamma", [-mode.rate.real for mode in swinging], DURATION**-1),
        shapes=tuple(
            dict(zip(names, map(complex, mode.shape), strict=True))
            if is_fixed
            else shape_formula(linear, frequency.form, mode.shape.tolist(), point)
            for mode, frequency in zip(swinging, frequencies, strict=True)
        ),
        growth_rates=formulas.results("s", creeping, DURATION**-1),
        derivation=formulas.derivation,
    )


def _refined(modes: list[Eigenmode], linear: Linear, point: Point) -> list[Eigenmode]:
    """Floats lose digits of a mode that is far slower than the fastest; the determinant restores them."""
    slow = max((abs(mode.rate) for mode in modes), default=0) / _WIDEST_SPREAD

    def determinant(rate: complex) -> complex:
        return mpmath.fprod(mpmath.det(point.also({_RATE: rate}).matrix(b.tolist())) for b in _blocks(linear))

    def refined(rate: complex) -> complex:
        starts = (mpmath.mpc(rate), mpmath.mpc(rate) * (1 + 1e-7))
        root = complex(mpmath.findroot(determinant, starts, maxsteps=8, verify=False))
        return complex(root.real if rate.real else 0, root.imag if rate.imag else 0)

    return [replace(mode, rate=refined(mode.rate)) if 0 < abs(mode.rate) < slow else mode for mode in modes]


def _ordered(frequencies: tuple[Result, ...], points: Sequence[Point]) -> tuple[Result, ...]:
    """Where missing values decide which frequency is the lower, the order is stated as a condition."""
    ordered = list(frequencies)
    for index, (lower, higher) in enumerate(pairwise(frequencies)):
        if any((point.real(higher.form - lower.form) or 0) < 0 for point in points[1:]):
            order = sympy.Le(lower.form**2, higher.form**2, evaluate=False)
            ordered[index] = replace(lower, conditions=(*lower.conditions, order))
    return tuple(ordered)


class _Formulas:
    """The roots of the characteristic equation that can be written down, each with its value at a point."""

    def __init__(self, setup: Setup, linear: Linear, point: Point) -> None:
        self._setup, self._equilibrium = setup, linear.equilibrium
        blocks = [] if linear.equilibrium.is_numeric else _blocks(linear)
        polynomials = [_determinant(block) for block in blocks if _is_small(block)]
        roots = [root for polynomial in dict.fromkeys(polynomials) for root in _roots(polynomial)]
        sizes = {sympy.Abs(p): p for p in setup.model.parameters if setup.sign(p) == 1}
        roots = [root.xreplace(sizes) for root in roots]
        self._roots = [(root, float(value)) for root in roots if (value := point.real(root)) is not None]
        rate = fresh(["s", "sigma"], setup.symbols)
        shown = [
            equation(polynomial.xreplace({_RATE: rate}), S.Zero) for polynomial in dict.fromkeys(polynomials)
        ]
        words = ("Try a motion that goes as ", sympy.exp(rate * TIME), ". It exists only if")
        self.derivation = sequence(
            linearising_step(linear.equilibrium, linear_model(linear).equations),
            step(*words, " the determinant of the equations is zero.", show=shown),
        )

    def results(self, stem: str, values: Sequence[float], dimension: Dimension) -> tuple[Result, ...]:
        names = [f"{stem}_{number}" for number in range(1, len(values) + 1)] if len(values) != 1 else [stem]
        labels = [fresh([name, name.capitalize(), f"{stem}_n"], self._setup.symbols) for name in names]
        return tuple(
            self._result(label, value, dimension) for label, value in zip(labels, values, strict=True)
        )

    def _result(self, label: Symbol, value: float, dimension: Dimension) -> Result:
        setup = self._setup
        matches = [
            (abs(found - value), root)
            for root, found in self._roots
            if abs(found - value) <= 1e-6 * abs(value)
        ]
        if matches:
            form = min(matches, key=lambda match: match[0])[1]
            radicands = [
                p.base for p in form.atoms(sympy.Pow) if not p.exp.is_Integer and sign(p.base, {}, ()) != 1
            ]
            conditions = (*self._equilibrium.conditions, *(sympy.Ge(r, 0, evaluate=False) for r in radicands))
        elif value and (absent := without_values(setup, *self._equilibrium.values.values())):
            raise MechsymError(
                "These modes have no short formula. They can be found as numbers, given values for "
                f"{', '.join(name.name for name in absent if name not in setup.model.state)}."
            )
        else:
            form, conditions = (sympy.Float(value, 16) if value else S.Zero), pinned(setup)
        last = step(
            "The imaginary part of a root is a frequency, and its real part a rate of growth.",
            show=[equation(label, form)],
        )
        return Result(label, form, (), conditions, sequence(self.derivation, last), dimension)


def _blocks(linear: Linear) -> list[Matrix]:
    """The equations with d/dt as a factor, split into groups that do not touch."""
    model, held = linear.equilibrium.model, linear.directions.cols
    count = len(model.positions)
    ties = linear.ties[:held, :]
    if model.is_second_order:
        laws = _RATE**2 * linear.mass - _RATE * linear.force[:, count:] - linear.force[:, :count]
        ties, directions = ties[:, :count] + _RATE * ties[:, count:], linear.directions
    else:
        laws = _RATE * sympy.diag(sympy.eye(count), linear.mass) - linear.rates.col_join(linear.force)
        directions = sympy.zeros(count, held).col_join(linear.directions)
    whole = laws.row_join(-directions).col_join(ties.row_join(sympy.zeros(held))) if held else laws
    return [whole.extract(group, group) for group in whole.connected_components()]


def _is_small(block: Matrix) -> bool:
    return block.rows <= _LARGEST_BLOCK and (
        block.rows <= 2 or block.rows * len(block.free_symbols) <= _MOST_WORK
    )


def _determinant(block: Matrix) -> Expr:
    ring, entries = sympy.sring(list(block), domain=sympy.QQ)
    determinant = DomainMatrix.from_list_flat(entries, block.shape, ring.to_domain()).det()
    return factored(determinant.as_expr(), [_RATE])


def _roots(polynomial: Expr) -> Iterator[Expr]:
    """The real and imaginary parts of the roots, with either sign, of each factor that is simple enough."""
    for factor in _factors(polynomial):
        parts = sympy.Poly(factor, _RATE).all_coeffs()
        if len(parts) > 2 and not any(parts[1::2]):
            yield from _real_roots(factor)
            # With s = iω. A gyroscopic quartic then splits into two quadratics.
            for piece in _factors(factor.xreplace({_RATE: sympy.I * _RATE})):
                yield from _real_roots(piece)
        elif len(parts) == 3:
            decay = _short(parts[1] / (2 * parts[0]))
            yield from (decay, sympy.sqrt(_short(parts[2] / parts[0]) - decay**2), *_real_roots(factor))
        else:
            yield from _real_roots(factor)
        if not any(parts[1::2]):
            yield S.Zero


def _factors(polynomial: Expr) -> list[Expr]:
    powers = powers_in(sympy.factor(polynomial))
    return [base for base, _ in powers if base.has(_RATE)]


def _real_roots(factor: Expr) -> list[Expr]:
    parts = sympy.Poly(factor, _RATE).all_coeffs()
    if len(parts) in (3, 5) and not any(parts[1::2]):
        return [side * sympy.sqrt(square) for square in _low_roots(parts[::2]) for side in (1, -1)]
    return _low_roots(parts)


def _low_roots(parts: Sequence[Expr]) -> list[Expr]:
    if len(parts) == 2:
        return [_short(-parts[1] / parts[0])]
    if len(parts) != 3:
        return []
    a, b, c = parts
    outside, inside = S.One, S.One
    for base, power in powers_in(sympy.factor(b**2 - 4 * a * c)):
        halves = power // 2 if power.is_Integer and not base.is_Number else 0
        outside, inside = outside * base**halves, inside * base ** (power - 2 * halves)
    # Both signs are offered, so a square may leave the root without its absolute value.
    return [_short((-b + side * outside * sympy.sqrt(inside)) / (2 * a)) for side in (1, -1)]


def _short(expr: Expr) -> Expr:
    return min(factored(expr, ()), tidy(expr, ()), sympy.factor(sympy.expand_trig(expr)), key=size)
