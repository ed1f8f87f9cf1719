"""What the rules for linear equations share: recognising them, and the answer to a force of time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import sympy
from sympy import Add, Expr, S, Symbol
from sympy.core.function import AppliedUndef

from mechsym.notation.dimension import ANGLE
from mechsym.notation.symbols import TIME, equation
from mechsym.solve.integrals import integral, left_as_integral
from mechsym.solve.tidy import collected, factored, like_terms, opaque_parts, shorten
from mechsym.solve.waves import Wave, Waves, gain, resonance, response, waves
from mechsym.solve.working import Working


@dataclass(frozen=True)
class LinearForm:
    """z' = matrix z + force. The matrix holds only the entries that are not zero."""

    matrix: Mapping[Symbol, Mapping[Symbol, Expr]]
    force: Mapping[Symbol, Expr]

    def entry(self, row: Symbol, column: Symbol) -> Expr:
        return self.matrix[row].get(column, S.Zero)

    @property
    def is_constant(self) -> bool:
        return not any(entry.has(TIME) for row in self.matrix.values() for entry in row.values())


def linear_form(rates: Mapping[Symbol, Expr]) -> LinearForm | None:
    allowed = {S.One, *rates}
    matrix, force = {}, {}
    for name, rate in rates.items():
        if any(part.has(*rates) for part in opaque_parts(rate)):
            return None
        terms = like_terms(rate, *rates)
        if not terms.keys() <= allowed:
            terms = like_terms(factored(rate), *rates)
        if not terms.keys() <= allowed:
            return None
        force[name] = terms.pop(S.One, S.Zero)
        matrix[name] = {column: short for column, entry in terms.items() if (short := shorten(entry)) != 0}
    return LinearForm(matrix, force)


def split_force(force: Expr) -> tuple[Waves, Expr]:
    """The waves in a force, and whatever else it holds."""
    terms = [factor * shape for shape, factor in like_terms(force, TIME).items()]
    others, plain = sympy.sift(terms, lambda term: waves(term) is None, binary=True)
    return waves(Add(*plain)) or {}, Add(*others)


def particular(work: Working, operator: Sequence[Expr], force: Waves, name: Symbol) -> Expr:
    """A solution of Σ operator[j] x⁽ʲ⁾ = force with the force's own form, and the step that says so."""
    before = len(work.definitions)
    total = Add(*(_answer(work, operator, wave, shorten(size)) for wave, size in force.items()))
    if not force:
        return total
    resonant = any(resonance(work, operator, wave) for wave in force)
    if resonant:
        work.regime("resonant")
        words = (
            "The force is itself a free motion, so try its form times a power of t, and match coefficients."
        )
    else:
        words = "For a particular solution, try the form of the force and match coefficients."
    label = work.variable(f"{name.name.rstrip(chr(39))}_p" + "'" * name.name.count("'"))
    named = work.defining(*dict(work.definitions[before:]))
    work.say(words, show=[equation(label, total), *named])
    return total


def _answer(work: Working, operator: Sequence[Expr], wave: Wave, size: Expr) -> Expr:
    real, imaginary = map(shorten, gain(operator, wave))
    if wave.power or wave.rate != 0 or real == 0 or work.is_zero(imaginary):
        parts = response(work, operator, wave).items()
        return Add(*(shorten(size * share) * found.expr for found, share in parts))
    amplitude = work.name(("A", "X"), size / sympy.sqrt(real**2 + imaginary**2))
    lag = work.name(("delta", "phi"), sympy.atan2(imaginary, real))
    magnitude = amplitude * (work.known_sign(size) or 1)
    for meaning in ("amplitude", "steady-state amplitude"):
        work.fact(meaning, "A", magnitude)
    work.fact("phase lag", "delta", lag, ANGLE)
    return amplitude * wave._replace(phase=wave.phase - lag).expr


def convolution(work: Working, kick: Expr, force: Expr) -> Expr:
    """∫ kick(t - τ) force(τ) dτ: the motion from rest, as a sum of the answers to small kicks."""
    if force == 0:
        return S.Zero
    if force.has(AppliedUndef):
        return left_as_integral(work, _delayed(kick, force))
    now = sympy.Dummy(real=True)
    delayed = sympy.expand(kick.xreplace({TIME: now - TIME}), trig=False)
    delayed = delayed.replace(sympy.exp, lambda power: sympy.expand(sympy.exp(power))).replace(
        lambda part: isinstance(part, sympy.sin | sympy.cos | sympy.sinh | sympy.cosh),
        lambda part: sympy.expand_trig(part),
    )
    return collected(integral(work, delayed * force).xreplace({now: TIME}), TIME)


def _delayed(kick: Expr, force: Expr) -> Callable[[Expr], Expr]:
    return lambda earlier: kick.xreplace({TIME: TIME - earlier}) * force.xreplace({TIME: earlier})
