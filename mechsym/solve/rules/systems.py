"""Linear equations with constant coefficients, of any size: a sum over the characteristic roots."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from mechsym.notation.dimension import ANGULAR_RATE
from mechsym.notation.symbols import TIME, equation
from mechsym.solve.laplace import Fractions, Polynomial, Transform
from mechsym.solve.motion import Motion
from mechsym.solve.numbers import Numbers
from mechsym.solve.oscillation import Oscillation
from mechsym.solve.periods import period_of_waves
from mechsym.solve.residues import contributions
from mechsym.solve.rules.linear import linear_form
from mechsym.solve.spectrum import Part, parts
from mechsym.solve.tidy import coefficients, collected, factored, like_terms, rate_of, shorten, size
from mechsym.solve.waves import waves
from mechsym.solve.working import Unsolved, Working, equations, rule

_MOST_SYMBOLS = {2: 12, 3: 10, 4: 9, 5: 6, 6: 6, 7: 3, 8: 3, 9: 2, 10: 2}
"""For each number of first-order equations, how many parameters the exact algebra can carry quickly."""
MOST_VARIABLES = 100
_LONGEST_UNNAMED = 9
_FEW_SYMBOLS = 3
_DIGITS = 40


@rule
def linear_system(work: Working) -> Motion | None:
    block = work.block
    form = linear_form(block.rates)
    if form is None or not form.is_constant or len(block.rates) > MOST_VARIABLES:
        return None
    driving = {name: waves(work.inline(formula)) for name, formula in form.force.items()}
    force = {name: found for name, found in driving.items() if found is not None}
    if len(force) < len(driving):
        return None
    matrix = {
        row: {c: work.inline(entry) for c, entry in entries.items()} for row, entries in form.matrix.items()
    }
    wanted = [name for name in block.rates if name not in block.velocities.values()] or list(block.rates)
    transform = Transform(matrix, force, wanted)
    if len(transform.generators) > _MOST_SYMBOLS.get(len(matrix), 0):
        return _with_numbers(work)
    fractions = transform.fractions(block.start)
    if transform.generators and any(_needs_numbers(work, factor) for factor in fractions):
        return _with_numbers(work)
    suspects = [*transform.denominators(), *(zero for factor in fractions for zero in _double_roots(factor))]
    coincidence = next(filter(work.is_zero, suspects), None)
    if coincidence is not None:
        return _with_repeated_roots(work, coincidence)
    state = _sum_of_modes(work, fractions, wanted)
    while len(state) < len(block.rates):
        known = {x: v for x, v in block.velocities.items() if x in state}
        state |= {v: _velocity(state[x]) for x, v in known.items()}
    return work.motion(state, period=period_of_waves(work, state))


def _velocity(position: Expr) -> Expr:
    return rate_of(position) if position.has(sympy.Float) else collected(rate_of(position), TIME)


def _needs_numbers(work: Working, factor: Polynomial) -> bool:
    """Whether, with values at hand, the factor has over four roots (in s or s²) or two that coincide."""
    setup = work.block.setup
    if len(factor) <= 3 or _double_roots(factor) or setup.missing(*factor):
        return False
    if len(factor) > (5 if any(odd != 0 for odd in factor[1::2]) else 9):
        return True
    numbers = [_rational(coefficient.xreplace(setup.values)) for coefficient in reversed(factor)]
    return not sympy.Poly(numbers, TIME).is_sqf


def _double_roots(factor: Polynomial) -> list[Expr]:
    """For s⁴ + b s² + c, what vanishes where two roots meet."""
    if len(factor) != 5 or factor[1] != 0 or factor[3] != 0:
        return []
    return [factored(zero).as_numer_denom()[0] for zero in (factor[0], factor[2] ** 2 - 4 * factor[0])]


def _with_repeated_roots(work: Working, zero: Expr) -> Motion:
    """Use the equality to remove one parameter, after which the algebra sees the coincidence."""
    for name in sorted(zero.free_symbols, key=str):
        line = coefficients(zero, name, 1)
        if line is not None and work.known_sign(line[1]):
            work.is_zero(line[1])
            value = {name: shorten(-line[0] / line[1])}
            work.say("Two characteristic roots coincide, because", show=equations(value))
            work.regime("repeated roots")
            return _again(work, value)
    return _with_numbers(work)


def _with_numbers(work: Working) -> Motion:
    setup = work.block.setup
    rates = [work.inline(rate) for rate in work.block.rates.values()]
    if setup.missing(*rates):
        raise Unsolved
    formulas = (*rates, *(work.block.start.values() if len(rates) > max(_MOST_SYMBOLS) else ()))
    values = {name: value for name, value in setup.values.items() if any(f.has(name) for f in formulas)}
    for condition in equations(values):
        work.require(condition)
    work.say("In symbols the roots would fill pages, so put in the values.")
    return _again(work, values, rational=True)


def _again(work: Working, values: Mapping[Symbol, Expr], rational: bool = False) -> Motion:
    rates = {name: work.inline(rate).xreplace(values) for name, rate in work.block.rates.items()}
    if rational:
        rates = {name: _rational(rate) for name, rate in rates.items()}
    found = work.solve(rates, {name: value.xreplace(values) for name, value in work.block.start.items()})
    return work.motion(found.state, period=found.period)


def _rational(expr: Expr) -> Expr:
    if expr.is_number:
        return expr if expr.is_Rational else sympy.Rational(str(expr.evalf(_DIGITS)))
    return expr.func(*map(_rational, expr.args)) if expr.args else expr


def _sum_of_modes(work: Working, fractions: Fractions, wanted: Sequence[Symbol]) -> dict[Symbol, Expr]:
    before = len(work.definitions)
    only = sum(len(factor) > 2 for factor in fractions) == 1
    split = {factor: parts(work, factor, only) for factor in sorted(fractions, key=lambda f: _pitch(work, f))}
    _describe(work, fractions, split, before)
    before = len(work.definitions)
    terms: dict[Symbol, list[Expr]] = defaultdict(list)
    for factor, found in split.items():
        for name, term in contributions(work, found, fractions[factor]):
            terms[name].append(term)
    state = {name: _with_named_amplitudes(work, Add(*terms[name])) for name in wanted}
    amplitudes = work.defining(*dict(work.definitions[before:]))
    work.say(
        "Add up the motions of all the roots, in the amounts that fit the start.",
        show=[*equations(state), *amplitudes],
    )
    return state


def _pitch(work: Working, factor: Polynomial) -> tuple[int, float]:
    """Slow modes come first, as far as the values, or else 1 for each, can tell."""
    constant = factor[0].xreplace(work.block.setup.values)
    value = Numbers(dict.fromkeys(constant.free_symbols, S.One))(constant)
    return len(factor), float(abs(value or 0))


def _describe(
    work: Working, fractions: Fractions, split: Mapping[Polynomial, list[Part]], before: int
) -> None:
    s = work.variable(("s", "r", "lambda"))
    factors = [
        Add(*(shorten(c) * s**k for k, c in enumerate(factor))) ** max(power for _, power in found)
        for factor, found in fractions.items()
    ]
    work.say(
        "The equations are linear, with constant coefficients, so try ", sympy.exp(s * TIME),
        " for every variable. The exponents that the start and the forces excite satisfy",
        show=[equation(Mul(*factors), S.Zero)],
    )  # fmt: skip
    work.say(
        "A real root gives an exponential, a complex pair an oscillation, and a repeated root a factor of t.",
        show=work.defining(*dict(work.definitions[before:])),
    )
    turning = [
        part for found in split.values() for part in found if isinstance(part, Oscillation) and part.kind < 0
    ]
    if len(turning) == 1:
        work.fact("angular frequency", "omega", turning[0].spread, ANGULAR_RATE)


def _amplitude(work: Working, amount: Expr) -> Expr:
    """A frequency such as q B/m may cancel when it is written out."""
    plain = {name: meaning for name, meaning in work.definitions if meaning.is_rational_function()}
    short = min(shorten(amount), shorten(amount.xreplace(plain)), key=size)
    # Where the frequencies are mere multiples of one root, as √(g/l), an amplitude is a multiple of the start.
    if short.has(Add) and len((whole := work.inline(short)).free_symbols) <= _FEW_SYMBOLS:
        scaled = shorten(whole)
        return min(short, scaled, key=size) if len(scaled.free_symbols) == 1 else short
    return short


def _with_named_amplitudes(work: Working, formula: Expr) -> Expr:
    terms = like_terms(formula, TIME)
    if formula.has(sympy.Float):
        constants = {name: meaning for name, meaning in work.definitions if meaning.is_Float}
        return Add(*(amount.xreplace(constants) * shape for shape, amount in terms.items()))
    terms = {shape: _amplitude(work, amount) for shape, amount in terms.items()}
    if max(map(size, terms.values()), default=0) <= _LONGEST_UNNAMED or len(terms) == 1:
        return Add(*(amount * shape for shape, amount in terms.items()))
    names = [f"A_{number}" for number in range(1, len(work.definitions) + len(terms) + 1)]
    return Add(*(work.name(names, terms[shape]) * shape for shape in sympy.ordered(terms)))
