"""x'' + p(t) x' + q(t) x = 0, where it is Airy's or Bessel's equation in disguise."""

import sympy
from sympy import Dummy, Expr, Mul, S, Symbol

from mechsym.notation.symbols import TIME, dot, equation
from mechsym.solve.integrals import integral
from mechsym.solve.motion import Motion
from mechsym.solve.rules.first_order import exponential
from mechsym.solve.rules.varying import coefficients_in_time, stretch_of
from mechsym.solve.singular import note_singularities
from mechsym.solve.tidy import coefficients, collected, factored, like_terms, shorten, size
from mechsym.solve.working import Unsolved, Working, at_start, rule

type Basis = tuple[Expr, Expr, Expr | None]
"""Two solutions of u'' + I u = 0 and their Wronskian, which is None if they begin as 1 and as t."""
_RECURRENCES = {sympy.besselj: (-1, 1), sympy.bessely: (-1, 1), sympy.besseli: (1, 1), sympy.besselk: (1, -1)}
"""a and c in Z(ν - 1) = a Z(ν + 1) + c (2ν/z) Z(ν)."""


@rule
def airy_or_bessel(work: Working) -> Motion | None:
    x, v, p, q, force = coefficients_in_time(work)
    envelope = exponential(integral(work, -p / 2))
    invariant = shorten(q - p.diff(TIME) / 2 - p**2 / 4)
    u = work.variable(("u", "w")) if p != 0 else x
    if p != 0:
        normal = equation(dot(dot(u)) + invariant * u, force / envelope)
        work.say("Substitute ", equation(x, envelope * u), " to remove the first derivative.", show=[normal])
    start = (work.block.start[x], shorten(work.block.start[v] + at_start(p) * work.block.start[x] / 2))
    if not factored(invariant).has(TIME):
        rates = {u: dot(u), dot(u): force / envelope - factored(invariant) * u}
        position = envelope * work.solve(rates, dict(zip(rates, start, strict=True)), physical=False).state[u]
    elif force != 0:
        return None
    else:
        position = _fitted(work, x, envelope, _basis(work, invariant), *start)
    state = {x: position, v: _slope(position)}
    if any(at_start(part.args[1]) == 0 for part in position.atoms(sympy.besselj, sympy.besseli)):
        at_zero = sympy.Eq(TIME, 0)
        state = {
            name: sympy.Piecewise((work.block.start[name], at_zero), (f, True)) for name, f in state.items()
        }
    return work.motion(state)


def _slope(formula: Expr, times: Expr = S.One, plus: Expr = S.Zero) -> Expr:
    """times × formula' + plus × formula, in as few Bessel functions as their recurrence allows."""
    slope = times * formula.diff(TIME) + plus * formula
    functions = formula.atoms(*_RECURRENCES)
    if not functions:
        return slope
    forms = []
    for side in (1, -1):
        lowered = {}
        for z in functions:
            middle, other = 2 * z.order * z / z.argument, z.func(z.order + side, z.argument)
            above, centre = _RECURRENCES[z.func]
            neighbour = z.func(z.order - side, z.argument)
            if z.order != 0:
                lowered[neighbour] = (
                    centre * middle + above * other if side > 0 else above * (other - centre * middle)
                )
        form = slope.xreplace(lowered)
        forms.append(collected(form, *form.atoms(*_RECURRENCES)))
    return min(forms, key=size)


def _basis(work: Working, invariant: Expr) -> Basis:
    line = coefficients(invariant, TIME, 1)
    if line is not None:
        return _airy(work, *line)
    terms = like_terms(invariant, TIME)
    constant = terms.pop(S.One, S.Zero)
    shape, size = next(iter(terms.items()))
    if len(terms) == 1 and isinstance(shape, sympy.exp):
        return _of_exponential(work, constant, size, shape)
    if len(terms) == 1 and constant == 0 and shape.as_base_exp()[0] == TIME:
        return _of_power_of_time(work, size, shape.as_base_exp()[1])
    return _of_powers(work, invariant)


def _airy(work: Working, constant: Expr, slope: Expr) -> Basis:
    direction = work.sign(slope)
    if direction == 0:
        raise Unsolved
    rate = direction * work.name(("alpha", "a"), sympy.cbrt(direction * slope))
    z = -rate * (TIME + shorten(constant / slope))
    work.say("In the variable ", z, " this is Airy's equation.", show=work.defining(direction * rate))
    return sympy.airyai(z), sympy.airybi(z), -rate / sympy.pi


def _cylinder(
    work: Working, size: Expr, growth: Expr, order_squared: Expr, shape: Expr
) -> tuple[Basis, Expr]:
    """Bessel functions of z = 2 √|size| shape/|growth|, where shape² grows at the rate `growth`."""
    kind, direction = work.sign(size), work.sign(growth)
    if kind == 0 or direction == 0 or work.sign(order_squared) < 0:
        raise Unsolved
    order = work.name(("nu", "n"), work.sqrt(order_squared))
    scale = work.name(("z_0", "a"), shorten(2 * direction * work.sqrt(kind * size) / growth))
    z = scale * shape
    work.say(
        "In the variable ",
        z,
        " this is Bessel's equation of order ",
        order,
        ".",
        show=work.defining(scale, order),
    )
    if kind > 0:
        return (sympy.besselj(order, z), sympy.bessely(order, z), growth / sympy.pi), scale
    return (sympy.besseli(order, z), sympy.besselk(order, z), -growth / 2), scale


def _of_exponential(work: Working, constant: Expr, size: Expr, shape: Expr) -> Basis:
    line = coefficients(shape.args[0], TIME, 1)
    if line is None:
        raise Unsolved
    rate = line[1]
    return _cylinder(work, size * at_start(shape), rate, -4 * constant / rate**2, sympy.exp(rate * TIME / 2))[
        0
    ]


def _in_powers(expr: Expr, stretch: Expr, w: Expr) -> dict[Expr, Expr]:
    """{wⁿ: coefficient} with w = 1 + βt."""
    shifted = expr.xreplace({TIME: (w - 1) / stretch}).replace(lambda part: part.is_Add, sympy.expand_mul)
    terms = like_terms(sympy.powsimp(sympy.expand_power_base(factored(shifted)), combine="exp"), w)
    return {shape: short for shape, size in terms.items() if (short := shorten(size)) != 0}


def _of_powers(work: Working, invariant: Expr) -> Basis:
    stretch, w = stretch_of(work, invariant), Dummy(positive=True)
    if stretch is None:
        raise Unsolved
    terms = _in_powers(invariant, stretch, w)
    barrier = terms.pop(w**-2, S.Zero)
    if len(terms) != 1:
        raise Unsolved
    ((shape, size),) = terms.items()
    base, power = (w, S.Zero) if shape == 1 else shape.as_base_exp()
    if base != w or power.has(w):
        raise Unsolved
    line, raised = 1 + stretch * TIME, power + 2
    order_squared = (1 - 4 * barrier / stretch**2) / raised**2
    first, second, wronskian = _cylinder(work, size, raised * stretch, order_squared, line ** (raised / 2))[0]
    note_singularities(work, sympy.sqrt(line))
    return sympy.sqrt(line) * first, sympy.sqrt(line) * second, wronskian


def _of_power_of_time(work: Working, size: Expr, power: Expr) -> Basis:
    if power.has(TIME) or work.sign(power) <= 0:
        raise Unsolved
    order = 1 / (power + 2)
    (function, _, _), scale = _cylinder(work, size, power + 2, order**2, TIME ** (1 + power / 2))
    first, second = (
        sympy.gamma(1 + n) * (scale / 2) ** -n * sympy.sqrt(TIME) * function.func(n, function.args[1])
        for n in (-order, order)
    )
    return first, second, None


def _fitted(work: Working, x: Symbol, envelope: Expr, basis: Basis, position: Expr, velocity: Expr) -> Expr:
    first, second, wronskian = basis
    amounts = [position, velocity]
    if wronskian is not None:
        crossed = [at_start(_slope(u, position, -velocity)) for u in (second, first)]
        amounts = [
            work.name(f"C_{n}", shorten(side * c / wronskian))
            for n, side, c in zip((1, 2), (1, -1), crossed, strict=True)
        ]
    common = Mul(*set(Mul.make_args(first)) & set(Mul.make_args(second)))
    formula = envelope * common * (amounts[0] * first / common + amounts[1] * second / common)
    work.say("Fit the two solutions to the start.", show=[equation(x, formula), *work.defining(*amounts)])
    return formula
