"""The first positive root of a formula in t, as a formula, in the ways that a textbook finds one.

Each way gives the crossings that could be first, or None if the equation is not of its kind.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce

import mpmath
import sympy
from sympy import Add, Basic, Expr, Mul, S, cos, exp, log, pi, sin, sqrt

from mechsym.model.steps import Step, step
from mechsym.notation.symbols import TIME, equation
from mechsym.solve.events.clocks import other_clock
from mechsym.solve.ledger import Ledger
from mechsym.solve.tidy import (
    coefficients,
    collected,
    factored,
    hide_functions,
    is_small,
    like_terms,
    shorten,
)
from mechsym.solve.waves import Wave, Waves, waves
from mechsym.solve.working import Unsolved, at_start

_NEVER_ZERO = (exp, sympy.cosh)
_MOST_SYMBOLS_TO_FACTOR = 7
_HIGHEST_SHIFTED = 6


@dataclass(frozen=True)
class Crossing:
    time: Expr
    substitutions: tuple[Mapping[Basic, Expr], ...]
    """Applied in turn, they give any formula's value at that time, in its simplest terms."""
    steps: tuple[Step, ...] = ()

    def put(self, expr: Expr) -> Expr:
        return reduce(Basic.xreplace, self.substitutions, expr)

    def after(self, *steps: Step, knowing: Mapping[Basic, Expr] | None = None) -> Crossing:
        """The same crossing, reached through earlier steps that fixed some values on the way."""
        known = (knowing,) if knowing else ()
        return Crossing(self.time, (*known, *self.substitutions), (*steps, *self.steps))


def crossing_at(time: Expr, *steps: Step) -> Crossing:
    return Crossing(time, ({TIME: time},), steps)


def earliest(expr: Expr, ledger: Ledger) -> Crossing | None:
    """None if the formula is never zero after t = 0. Raises Unsolved if no way applies."""
    factors = list(_factors(expr))
    found = first_of((crossing for factor in factors for crossing in _crossings(factor, ledger)), ledger)
    if found and len(factors) > 1:
        return found.after(step("One of the factors is zero:", show=[equation(Mul(*factors), S.Zero)]))
    return found


def first_of(crossings: Iterable[Crossing | None], ledger: Ledger) -> Crossing | None:
    found = sorted(filter(None, crossings), key=lambda crossing: ledger.numbers(crossing.time) or 0)
    for later in found[1:]:
        ledger.is_positive(found[0].time - later.time)
    return found[0] if found else None


def _factors(expr: Expr) -> Iterator[Expr]:
    """Those that vary and can be zero."""
    for factor in Mul.make_args(expr if expr.is_Mul else _as_product(expr)):
        if not factor.has(TIME) or isinstance(factor, _NEVER_ZERO):
            continue
        if isinstance(factor, sympy.Abs):
            yield from _factors(factor.args[0])
        elif factor.is_Pow:
            yield from _factors(factor.base) if factor.exp.is_positive else ()
        elif expr.is_Mul and factor.is_Add:
            yield from _factors(factor)
        else:
            yield factor


def _as_product(expr: Expr) -> Expr:
    """Full factoring is slow in many symbols; common factors are then all that is taken out."""
    hidden, back = hide_functions(expr)
    if len(hidden.free_symbols) <= _MOST_SYMBOLS_TO_FACTOR:
        return factored(expr)
    return sympy.factor_terms(sympy.together(hidden), clear=True).xreplace(back) if is_small(expr) else expr


def _crossings(expr: Expr, ledger: Ledger) -> list[Crossing | None]:
    for way in _WAYS:
        if (found := way(expr, ledger)) is not None:
            return found
    raise Unsolved


def _polynomial(expr: Expr, ledger: Ledger) -> list[Crossing | None] | None:
    terms = _trimmed(coefficients(expr, TIME, 2), ledger)
    if terms is None or len(terms) < 2:
        return None if terms is None else []
    if len(terms) == 2:
        time = -terms[0] / terms[1]
        return [crossing_at(time)] if ledger.is_positive(time) else []
    scale = ledger.sign(terms[2]) / abs(2 * terms[2].as_coeff_Mul()[0])
    c, b, a = (term * scale for term in terms)
    if c == 0:
        return _polynomial(a * TIME + b, ledger)
    discriminant = shorten(b**2 - 4 * a * c)
    if ledger.numbers.sign(c) == 0 and not ledger.is_positive(-b):
        ledger.is_positive(-c)
        return []
    if not ledger.is_positive(c):
        # The larger root is the launch itself if c = 0, unless b < 0.
        if ledger.numbers.sign(c):
            ledger.is_positive(-c)
        which, why = 1, "only one root is positive"
    elif ledger.is_positive(-b) and not ledger.is_positive(-discriminant):
        which, why = -1, "both roots are positive, and the smaller comes first"
    else:
        return []
    time = sqrt(ledger.tidy(-c / a)) if b == 0 else (-b + which * sqrt(discriminant)) / (2 * a)
    return [crossing_at(time, step("This is a quadratic in ", TIME, f": {why}."))]


def _shifted_power(expr: Expr, ledger: Ledger) -> list[Crossing | None] | None:
    """a + b (t - c)ⁿ, however it is multiplied out."""
    terms = coefficients(expr, TIME, _HIGHEST_SHIFTED)
    while terms and terms[-1] == 0:
        terms.pop()
    if not terms or len(terms) < 4 or ledger.is_zero(terms[-1]):
        return None
    centre, unknown = shorten(-terms[-2] / (terms[-1] * (len(terms) - 1))), sympy.Dummy(real=True)
    roots = _real_roots(collected(expr.xreplace({TIME: centre + unknown}), unknown), unknown, ledger)
    words = step("Write this in powers of ", TIME - centre, ", and take the root.")
    times = (ledger.tidy(centre + root) for root in roots or ())
    return None if roots is None else [crossing_at(t, words) for t in times if ledger.is_positive(t)]


def _trimmed(terms: list[Expr] | None, ledger: Ledger) -> list[Expr] | None:
    """Coefficients without the highest powers that the values remove."""
    while terms and ledger.is_zero(terms[-1]):
        terms = terms[:-1]
    return terms and [shorten(term) for term in terms]


def _real_roots(expr: Expr, unknown: Expr, ledger: Ledger) -> list[Expr] | None:
    """Of a quadratic in the unknown or in a power of it."""
    powers = [shape.as_base_exp() for shape in like_terms(expr, unknown) if shape != 1]
    if not powers or not all(base == unknown and power.is_Integer for base, power in powers):
        return None
    stride = sympy.igcd(0, *(power for _, power in powers))
    if stride > 1:
        expr = sympy.expand(expr).xreplace({unknown**k: unknown ** (k // stride) for _, k in powers})
    terms = _trimmed(coefficients(expr, unknown, 2), ledger)
    if terms is None:
        return None
    roots = [-terms[0] / terms[1]] if len(terms) == 2 else []
    if len(terms) == 3:
        c, b, a = terms
        if not ledger.is_positive(-(discriminant := shorten(b**2 - 4 * a * c))):
            roots = [(-b + which * sqrt(discriminant)) / (2 * a) for which in (1, -1)]
    return roots if stride == 1 else [x for root in roots for x in _power_inverse(root, S(stride), ledger)]


def _power_inverse(value: Expr, power: Expr, ledger: Ledger) -> list[Expr]:
    if value == 0:
        return [value] if ledger.is_positive(power) else []
    if ledger.is_positive(-value):
        return [-((-value) ** (1 / power))] if power.is_odd else []
    return [value ** (1 / power), -(value ** (1 / power))] if power.is_even else [value ** (1 / power)]


def _one_function(expr: Expr, ledger: Ledger) -> list[Crossing | None] | None:
    """t occurs only inside one function: solve for that, undo it, and go on with what is inside."""
    hidden, back = hide_functions(expr)
    varying = [name for name in (TIME, *back) if hidden.has(name) and back.get(name, name).has(TIME)]
    if len(varying) != 1:
        return None
    unknown, function = sympy.Dummy(real=True), back.get(varying[0], TIME)
    values = _real_roots(hidden.xreplace({**back, varying[0]: unknown}), unknown, ledger)
    if values is None:
        return None
    return [crossing for value in values for crossing in _undone(function, ledger.tidy(value), ledger)]


def _undone(function: Expr, value: Expr, ledger: Ledger) -> list[Crossing | None]:
    if function == TIME:
        return _crossings(TIME - value, ledger)
    if function.is_Pow and function.exp.has(TIME):
        return _undone(exp(function.exp * log(function.base), evaluate=False), value, ledger)
    if function.func == sympy.coth:
        return [] if ledger.is_zero(value) else _undone(sympy.tanh(*function.args), 1 / value, ledger)
    if not (function.is_Pow or function.func in _INVERSES) or any(p.has(TIME) for p in function.args[1:]):
        raise Unsolved
    inner, found = function.args[0], []
    for target in _targets(function, value, ledger):
        known = {function: value}
        if function.func == sympy.cosh:
            side = -1 if ledger.is_positive(-target) else 1
            known |= {
                sympy.sinh(inner): side * sqrt(value**2 - 1),
                sympy.tanh(inner): side * sqrt(1 - value**-2),
            }
        if crossing := earliest(inner - target, ledger):
            first = ", the first such value" if function.func in _PERIODS else ""
            steps = [step("So ", equation(function, value), ", and ", equation(inner, target), first + ".")]
            found.append(crossing.after(*steps, knowing=known if inner == TIME else {**known, inner: target}))
    return list(found)


def _targets(function: Expr, value: Expr, ledger: Ledger) -> list[Expr]:
    """The values of the argument at which the function takes `value`, and that it may come to first."""
    if function.is_Pow:
        return _power_inverse(value, function.exp, ledger)
    inverse, attained = _INVERSES[function.func]
    inner = function.args[0]
    is_launch = ledger.tidy(at_start(function) - value) == 0
    if not is_launch and not attained(value, ledger):
        return []
    principal = at_start(inner) if is_launch else inverse(value)
    mirrors = {sin: pi - principal, cos: -principal, sympy.cosh: -principal, sympy.Abs: -principal}
    targets = [principal, mirrors.get(function.func, principal)]
    if function.func not in _PERIODS:
        return list(dict.fromkeys(targets))
    return _next_angles(inner, targets, _PERIODS[function.func], ledger)


def _next_angles(angle: Expr, solutions: list[Expr], period: Expr, ledger: Ledger) -> list[Expr]:
    """Of the solutions and their repeats, the nearest on each side to which the angle can move."""
    start, line = at_start(angle), coefficients(angle, TIME, 1)
    found = []
    for side in [ledger.sign(line[1])] if line else [1, -1]:
        ahead = {}
        for solution in solutions:
            turns = ledger.numbers(side * (start - solution) / period)
            if turns is None:
                raise Unsolved
            whole = int(mpmath.nint(turns))
            whole += ledger.numbers.sign(side * (start - solution) - whole * period) != -1
            nearest = solution + side * whole * period
            ahead[nearest] = ledger.numbers.rounded(side * nearest)
        first, *later = sorted(ahead, key=ahead.__getitem__)
        for other in later:
            ledger.is_positive(side * (first - other))
        ledger.is_positive(side * (first - start))
        ledger.is_positive(side * ([first, *later][-1] - start) - period)
        found.append(first)
    return (
        found if line else [*found, *(s for s in solutions if ledger.is_zero(sin((s - start) * pi / period)))]
    )


def _within(low: Expr | None, high: Expr | None, closed: bool) -> Callable[[Expr, Ledger], bool]:
    def attained(value: Expr, ledger: Ledger) -> bool:
        margins = [value - low if low is not None else S.One, high - value if high is not None else S.One]
        return all(not ledger.is_positive(-m) if closed else ledger.is_positive(m) for m in margins)

    return attained


_ALL = _within(None, None, True)
_INVERSES = {
    exp: (log, _within(S.Zero, None, False)),
    log: (exp, _ALL),
    sympy.Abs: (lambda value: value, _within(S.Zero, None, True)),
    sin: (sympy.asin, _within(-S.One, S.One, True)),
    cos: (sympy.acos, _within(-S.One, S.One, True)),
    sympy.tan: (sympy.atan, _ALL),
    sympy.asin: (sin, _within(-pi / 2, pi / 2, True)),
    sympy.acos: (cos, _within(S.Zero, pi, True)),
    sympy.atan: (sympy.tan, _within(-pi / 2, pi / 2, False)),
    sympy.sinh: (sympy.asinh, _ALL),
    sympy.cosh: (sympy.acosh, _within(S.One, None, True)),
    sympy.tanh: (sympy.atanh, _within(-S.One, S.One, False)),
    sympy.asinh: (sympy.sinh, _ALL),
    sympy.atanh: (sympy.tanh, _ALL),
}
_PERIODS = {sin: 2 * pi, cos: 2 * pi, sympy.tan: pi}


def _wave_sum(expr: Expr, ledger: Ledger) -> list[Crossing | None] | None:
    found = waves(expr)
    if found is None or len(found) > 6:
        return None
    terms = {wave: short for wave, size in found.items() if (short := shorten(size)) != 0}
    if len(terms) < 2:
        return [earliest(wave.expr, ledger) for wave in terms]
    if any(wave.frequency != 0 for wave in terms):
        return _sinusoid(terms, ledger) or _beats(terms, ledger)
    return _lambert(terms, ledger) if any(wave.power for wave in terms) else _exponentials(terms, ledger)


def _sinusoid(terms: Waves, ledger: Ledger) -> list[Crossing | None] | None:
    """A cos θ + B sin θ + C = 0, times any common envelope."""
    turning = [wave for wave in terms if wave.frequency != 0]
    if len({(wave.power, wave.rate) for wave in terms}) > 1 or len({wave.frequency for wave in turning}) > 1:
        return None
    angle = turning[0].angle
    shifts = {wave: wave.phase - turning[0].phase - (pi / 2 if wave.is_sine else 0) for wave in turning}
    a = shorten(Add(*(terms[wave] * cos(shift) for wave, shift in shifts.items())))
    b = shorten(Add(*(-terms[wave] * sin(shift) for wave, shift in shifts.items())))
    c = Add(*(size for wave, size in terms.items() if wave not in turning))
    if a == 0 or b == 0:
        return [earliest(a * cos(angle) + b * sin(angle) + c, ledger)]
    if c == 0 and ledger.numbers.sign(b) and not ledger.is_zero(b):
        return [earliest(sympy.tan(angle) + a / b, ledger)]
    if ledger.tidy(a + c) == 0:
        half = angle / 2
        return [earliest(sin(half), ledger), earliest(b * cos(half) - a * sin(half), ledger)]
    return [_shifted_cosine(angle, a, b, c, ledger)]


def _shifted_cosine(angle: Expr, a: Expr, b: Expr, c: Expr, ledger: Ledger) -> Crossing | None:
    squared, room = a**2 + b**2, shorten(a**2 + b**2 - c**2)
    if ledger.is_zero(squared) or ledger.is_positive(-room):
        return None
    lag, ratio = sympy.atan2(b, a), ledger.tidy(-c / sqrt(squared))
    offset = sympy.acos(ratio)
    [target] = _next_angles(angle, [lag + offset, lag - offset], 2 * pi, ledger)
    side = 1 if ((target - lag - offset) / (2 * pi)).is_Integer else -1
    known = {
        cos(angle): (-a * c - side * b * sqrt(room)) / squared,
        sin(angle): (-b * c + side * a * sqrt(room)) / squared,
        angle: target,
    }
    words = "Write the sine and cosine as one shifted cosine, and take the first angle that fits."
    shown = [equation(cos(angle - lag, evaluate=False), ratio), equation(angle, target)]
    crossing = earliest(angle - target, ledger)
    return crossing and crossing.after(step(words, show=shown), knowing=known)


def _beats(terms: Waves, ledger: Ledger) -> list[Crossing | None] | None:
    """Two waves of one amplitude are a product of two."""
    if len(terms) != 2 or len({(wave.power, wave.rate, wave.is_sine) for wave in terms}) > 1:
        return None
    (first, one), (second, other) = terms.items()
    if (ratio := shorten(one / other)) not in (1, -1):
        return None
    mean, half_difference = (sympy.collect((first.angle + k * second.angle) / 2, TIME) for k in (1, -1))
    carrier = cos if first.is_sine != (ratio == 1) else sin
    return [earliest(carrier(mean) * (cos if ratio == 1 else sin)(half_difference), ledger)]


def _exponentials(terms: Waves, ledger: Ledger) -> list[Crossing | None] | None:
    """Two exponentials, or three with evenly spaced rates: a quadratic in one of them."""
    rates = sorted((wave.rate for wave in terms), key=lambda rate: abs(ledger.numbers(rate) or 0))
    if len(rates) > 2 and rates[0] == 0 and rates[1] == -rates[2]:
        rates = [rates[1], rates[0], rates[2]]
    stride = shorten(rates[1] - rates[0])
    if len(rates) > 3 or shorten(rates[-1] - rates[-2] - stride) != 0 or ledger.is_zero(stride):
        return None
    unknown = sympy.Dummy(real=True)
    polynomial = Add(*(terms[Wave(rate=rate)] * unknown**power for power, rate in enumerate(rates)))
    values = _real_roots(polynomial, unknown, ledger) or []
    return [found for value in values for found in _undone(exp(stride * TIME), ledger.tidy(value), ledger)]


def _lambert(terms: Waves, ledger: Ledger) -> list[Crossing | None] | None:
    """a + b t + c exp(k t) = 0, times any exponential."""
    sloped = [wave for wave in terms if wave.power]
    others = [wave for wave in terms if wave.rate != sloped[0].rate]
    if len(sloped) > 1 or sloped[0].power > 1 or len(others) > 1:
        return None
    a, b = terms.get(Wave(rate=sloped[0].rate), S.Zero), terms[sloped[0]]
    if not others:
        return [earliest(a + b * TIME, ledger)]
    c, k = terms[others[0]], others[0].rate - sloped[0].rate
    if ledger.is_zero(b):
        return [earliest(a + c * exp(k * TIME), ledger)]
    start, scale = ledger.tidy(-a * k / b), ledger.tidy(c * k / b)
    if ledger.tidy(start - scale) == 0:
        # One branch gives back the launch; the other exists for a negative start, on the far side of -1.
        is_ahead = ledger.is_positive(-start) and ledger.is_positive((start + 1) / k)
        branches = [-1 if ledger.is_positive(k) else 0] if is_ahead else []
        scale = start = -ledger.name("beta", -start)
    elif not ledger.is_positive(-scale):
        branches = [0]
    else:
        branches = [] if ledger.is_positive(-1 - sympy.E * scale * exp(start)) else [0, -1]
    argument, found = scale * exp(start), []
    for branch in branches:
        w = sympy.LambertW(*((argument, branch) if branch else (argument,)), evaluate=False)
        time, unknown = (start - w) / k, start - k * TIME
        if scale == start or ledger.is_positive(time):
            shape = equation(Mul(unknown, exp(unknown), evaluate=False), argument)
            which = "lower" if branch else "principal"
            words = f"This is the equation of Lambert's W. Its {which} branch gives the first time after the start."
            known = {exp(k * TIME): w / scale, exp(-k * TIME): scale / w}
            found.append(crossing_at(time).after(step(words, show=[shape]), knowing=known))
    return list(found)


def _by_another_clock(expr: Expr, ledger: Ledger) -> list[Crossing | None] | None:
    clock = other_clock(expr, ledger)
    if clock is None:
        return None
    crossing = earliest(expr.xreplace(clock.substitution), ledger)
    if crossing is None:
        return []
    time, reading = (crossing.put(part) for part in (clock.substitution[TIME], clock.reading))
    steps = (
        clock.introduction,
        step("The first such value is", show=[equation(clock.name, ledger.tidy(reading))]),
    )
    return [Crossing(time, (clock.substitution, *crossing.substitutions), steps)]


def _by_identities(expr: Expr, ledger: Ledger) -> list[Crossing | None] | None:
    """Multiple angles and sin² + cos² = 1 may leave one function of time where there were several."""
    if expr.xreplace(dict.fromkeys(expr.atoms(sin, cos), sympy.Dummy())).has(TIME):
        return None
    angles = {
        part: sympy.Dummy(real=True)
        for part in expr.atoms(Add, Mul)
        if coefficients(part, TIME, 1) and part.has(TIME)
    }
    opened = sympy.expand_trig(expr.xreplace(angles)).xreplace({name: part for part, name in angles.items()})
    if not is_small(opened):
        return None
    for kind, other in ((cos, sin), (sin, cos)):
        expanded = sympy.expand(opened, power_exp=False, log=False, deep=False)
        squares = [part for part in expanded.atoms(sympy.Pow) if part.base.func == kind and part.exp.is_even]
        form = expanded.xreplace({p: (1 - other(p.base.args[0]) ** 2) ** (p.exp / 2) for p in squares})
        found = [_one_function(factor, ledger) for factor in _factors(form)]
        if None not in found:
            return [crossing for crossings in found for crossing in crossings or ()]
    return None


def _true_anomaly(expr: Expr, ledger: Ledger) -> list[Crossing | None] | None:
    """E + 2 atan(e sin E/(b - e cos E)) = ν, where the same formula with -e gives E from ν."""
    leads = [part for part in expr.atoms(sympy.atan) if part.has(TIME)]
    angles = {part.args[0] for part in expr.atoms(sin, cos) if part.has(TIME)}
    if len(leads) != 1 or len(angles) != 1:
        return None
    lead, angle = leads[0], angles.pop()
    line = coefficients(expr, lead, 1)
    if line is None or line[1].has(TIME) or (true := shorten(angle - 2 * line[0] / line[1])).has(TIME):
        return None
    target = true - 2 * lead.xreplace({sin(angle): sin(true), cos(angle): -cos(true)})
    crossing = None if target.has(TIME) else earliest(angle - target, ledger)
    if target.has(TIME) or (crossing and ledger.numbers(expr.xreplace({TIME: crossing.time})) != 0):
        return None
    return [crossing and crossing.after(step("The angle from the periapsis is then ", true, "."))]


def _by_squaring(expr: Expr, ledger: Ledger) -> list[Crossing | None] | None:
    """a + b √q = 0, provided that the first root of a² = b² q is one of its own."""
    roots = {part.base for part in expr.atoms(sympy.Pow) if part.has(TIME) and not part.exp.is_Integer}
    if len(roots) != 1:
        return None
    radicand, root = roots.pop(), sympy.Dummy()
    rational = expr.xreplace({radicand ** (power * S.Half): root**power for power in (1, -1)})
    terms = coefficients(rational.as_numer_denom()[0], root, 2)
    if terms is None or rational == expr:
        return None
    squared = (terms[0] + terms[2] * radicand) ** 2 - terms[1] ** 2 * radicand
    crossing = earliest(squared, ledger)
    if crossing and ledger.numbers(expr.xreplace({TIME: crossing.time})) != 0:
        return None
    return [
        crossing and crossing.after(step("Isolate the root and square.", show=[equation(squared, S.Zero)]))
    ]


_WAYS = (
    _polynomial,
    _by_another_clock,
    _one_function,
    _shifted_power,
    _wave_sum,
    _by_identities,
    _true_anomaly,
    _by_squaring,
)
