"""Ways to a simpler block: velocities for momenta, first integrals, a fixed direction, a trial motion."""

from collections.abc import Sequence

import sympy
from sympy import Dummy, Expr, Mul, S, Symbol

from mechsym.model.explicit import solve_linear
from mechsym.notation.symbols import TIME, dot, equation, time_derivative
from mechsym.solve.integrals import integral
from mechsym.solve.motion import Motion
from mechsym.solve.rules.first_order import exponential
from mechsym.solve.singular import end_at_zero
from mechsym.solve.tidy import coefficients, collected, factored, like_terms, shorten
from mechsym.solve.working import Working, equations, rule


@rule
def momenta_to_velocities(work: Working) -> Motion | None:
    """Hamilton's equations as equations of second order."""
    block, model = work.block, work.block.setup.model
    positions = [q for q in model.positions if q in block.rates and dot(q) not in model.speeds]
    positions = [q for q in positions if q not in block.velocities]
    momenta = [p for p in model.speeds if p in block.rates and any(block.rates[q].has(p) for q in positions)]
    return _in_velocities(work, positions, momenta) if positions and len(positions) == len(momenta) else None


@rule
def pair_to_second_order(work: Working) -> Motion | None:
    """Two equations of first order as one of second order."""
    if len(work.block.rates) != 2 or work.block.second_order:
        return None
    names = list(work.block.rates)
    for x, y in (names, names[::-1]):
        line = coefficients(work.block.rates[x], y, 1)
        if line and not work.block.varies(line[1]) and dot(x) not in names:
            return None if work.is_zero(line[1]) else _in_velocities(work, [x], [y])
    return None


def _in_velocities(work: Working, positions: Sequence[Symbol], momenta: Sequence[Symbol]) -> Motion | None:
    rates, start = work.block.rates, work.block.start
    matrix = [[rates[q].diff(p) for p in momenta] for q in positions]
    if any(entry.has(*momenta) for row in matrix for entry in row):
        return None
    right = [dot(q) - rates[q].xreplace(dict.fromkeys(momenta, S.Zero)) for q in positions]
    inverse = {p: shorten(value) for p, value in solve_linear(matrix, right, list(momenta)).items()}
    second = {dot(q): shorten(time_derivative(rates[q], rates).xreplace(inverse)) for q in positions}
    others = {
        name: rate.xreplace(inverse) for name, rate in rates.items() if name not in (*positions, *momenta)
    }
    work.say(
        "Differentiate once more, to get equations of second order.",
        show=[*equations(inverse), *(equation(dot(name), rate) for name, rate in second.items())],
    )
    speeds = {dot(q): shorten(rates[q].xreplace({**start, TIME: S.Zero})) for q in positions}
    found = work.solve({q: dot(q) for q in positions} | second | others, speeds)
    state = {p: collected(value.xreplace(found.state), TIME) for p, value in inverse.items()}
    return work.motion({**found.state, **state}, period=found.period)


@rule
def cyclic_coordinate(work: Working) -> Motion | None:
    """A speed w for which w h(q)ⁿ is constant, as r² φ' is: it is put into the other equations."""
    block = work.block
    for w, rate in block.rates.items():
        if rate.xreplace({w: S.Zero}) != 0:
            continue
        for q, q_rate in block.velocities.items():
            slope = (
                factored(rate / (w * q_rate)) if w != q_rate and rate.has(w) and rate.has(q_rate) else TIME
            )
            inertia = None if slope.has(TIME, *block.rates.keys() - {q}) else _inertia(slope, q)
            if inertia is not None:
                return _with_momentum(work, w, inertia)
    return None


def _inertia(slope: Expr, q: Symbol) -> Expr | None:
    """I(q) with I'/I = -slope."""
    slope = slope.replace(sympy.tan, lambda angle: sympy.sin(angle) / sympy.cos(angle))
    for base, power in (factor.as_base_exp() for factor in Mul.make_args(slope)):
        if power.is_negative and base.has(q):
            exponent = shorten(-slope * base / base.diff(q))
            if not exponent.has(q):
                return base**exponent
    return None


def _with_momentum(work: Working, w: Symbol, inertia: Expr) -> Motion:
    momentum = work.name(("h", "L"), shorten((inertia * w).xreplace(work.block.start)))
    work.say(
        "One coordinate is cyclic, so its momentum is constant.",
        show=[equation(inertia * w, momentum), *work.defining(momentum)],
    )
    value = {w: momentum / inertia}
    found = work.solve(
        {name: shorten(rate.xreplace(value)) for name, rate in work.block.rates.items() if name != w}
    )
    return work.motion({**found.state, w: value[w].xreplace(found.state)}, period=found.period)


@rule
def proportional_rates(work: Working) -> Motion | None:
    """A variable that changes in step with a position, as the mass of a chain does with its length."""
    block = work.block
    for x, v in block.velocities.items():
        for name, rate in block.rates.items():
            line = coefficients(rate, v, 1) if name not in (x, v) else None
            if line is None or line[0] != 0 or block.varies(line[1]):
                continue
            value = {name: block.start[name] + line[1] * (x - block.start[x])}
            work.say(name, " changes in proportion to ", x, ".", show=equations(value))
            found = work.solve(
                {other: f.xreplace(value) for other, f in block.rates.items() if other != name}
            )
            return work.motion({**found.state, name: value[name].xreplace(found.state)}, period=found.period)
    return None


@rule
def velocity_by_position(work: Working) -> Motion | None:
    """x'' = f(x) x' or f(x) x'², where x'' = x' dx'/dx gives the velocity as a function of position."""
    if work.block.second_order is None:
        return None
    x, v = work.block.second_order
    start, terms = work.block.start, like_terms(work.block.rates[v], v)
    shape, law = next(iter(terms.items()), (S.One, S.Zero))
    if len(terms) != 1 or shape not in (v, v**2) or law.has(TIME):
        return None
    gained = integral(work, law.xreplace({x: start[x] + TIME}))
    work.take_ends()  # They are distances, not times; the first-order equation finds its own.
    along = start[v] + gained if shape == v else start[v] * exponential(gained)
    velocity = shorten(along.xreplace({TIME: x - start[x]}))
    work.say("Divide by ", v, " and integrate over ", x, ".", show=[equation(v, velocity)])
    position = work.solve({x: velocity}, physical=False).state[x]
    return work.motion({x: position, v: shorten(position.diff(TIME))})


@rule
def fixed_direction(work: Working) -> Motion | None:
    """A force along the velocity, such as drag with no gravity, changes only its size."""
    rates, start = work.block.rates, work.block.start
    if len(rates) < 2 or work.block.velocities:
        return None
    shares = [factored(rate / name) for name, rate in rates.items()]
    if any(share != shares[0] for share in shares):
        return None
    size, fraction = Dummy(positive=True), work.variable(("f", "u"))
    scaled = shares[0].xreplace({name: size * start[name] for name in rates})
    rate = fraction * shorten(scaled.replace(lambda part: part.is_Add, sympy.factor_terms)).xreplace(
        {size: fraction}
    )
    state = {name: fraction * start[name] for name in rates}
    work.say(
        "The force is along the velocity, so the direction never changes.",
        show=[*equations(state), equation(dot(fraction), rate)],
    )
    found = work.solve({fraction: rate}, {fraction: S.One}, physical=False)
    if rate.xreplace({fraction: S.Zero}) != 0:
        end_at_zero(work, found.state[fraction])
    return work.motion({name: formula.xreplace(found.state) for name, formula in state.items()})


@rule
def growing_from_nothing(work: Working) -> Motion | None:
    """A chain or a drop whose moving mass starts at zero falls with a constant acceleration."""
    block = work.block
    if block.second_order is None or any(work.known_sign(value) != 0 for value in block.start.values()):
        return None
    x, v = block.second_order
    a = work.variable(("a", "A"))
    trial = {x: a * TIME**2 / 2, v: a * TIME}
    line = coefficients(shorten(block.rates[v].xreplace(trial) - a), a, 1)
    if line is None or any(part.has(TIME) or work.is_zero(part) for part in line):
        return None
    for value in block.start.values():
        work.is_zero(value)
    acceleration = {a: shorten(-line[0] / line[1])}
    work.say(
        "Try a constant acceleration, ",
        equation(x, trial[x]),
        ". The equation holds if",
        show=equations(acceleration),
    )
    return work.motion({name: formula.xreplace(acceleration) for name, formula in trial.items()})
