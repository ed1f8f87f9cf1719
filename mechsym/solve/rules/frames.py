"""Coordinates in which two coupled equations come apart: a turning frame, or the centre of mass."""

import sympy
from sympy import Expr, S, Symbol

from mechsym.notation.dimension import ANGULAR_RATE
from mechsym.notation.symbols import TIME, dot, equation
from mechsym.solve.motion import Motion
from mechsym.solve.rules.linear import linear_form
from mechsym.solve.rules.nonlinear.common import identical
from mechsym.solve.tidy import collected, factored, shorten
from mechsym.solve.working import Unsolved, Working, equations, rule


def _two_coordinates(work: Working) -> tuple[Symbol, Symbol, Symbol, Symbol]:
    if len(work.block.rates) != 4 or len(work.block.velocities) != 2:
        raise Unsolved
    (x, x_rate), (y, y_rate) = work.block.velocities.items()
    return x, y, x_rate, y_rate


@rule
def turning_frame(work: Working) -> Motion | None:
    """An isotropic spring with a Coriolis or magnetic force: Foucault's pendulum, Larmor's theorem."""
    x, y, u, v = _two_coordinates(work)
    rates, start = work.block.rates, work.block.start
    form = linear_form(rates)
    if form is None or not form.is_constant:
        return None
    spring, spin = -form.entry(u, x), form.entry(u, v) / 2
    expected = {u: 2 * spin * v - spring * x, v: -2 * spin * u - spring * y}
    if any(shorten(rates[name] - rate) != 0 for name, rate in expected.items()):
        return None
    spin = work.name(("Omega", "omega_L"), spin)
    work.fact("precession rate", "Omega", abs(spin), ANGULAR_RATE)
    xi, eta = work.variable(("xi", "X")), work.variable(("eta", "Y"))
    cosine, sine = sympy.cos(spin * TIME), sympy.sin(spin * TIME)
    turned = {x: xi * cosine + eta * sine, y: eta * cosine - xi * sine}
    work.say(
        "In a frame that turns at the rate ",
        -spin,
        ", the sideways force is gone.",
        show=[*equations(turned), *work.defining(spin)],
    )
    found = work.solve(
        {name: rate for q in (xi, eta) for name, rate in ((q, dot(q)), (dot(q), -(spring + spin**2) * q))},
        {
            xi: start[x],
            eta: start[y],
            dot(xi): start[u] - spin * start[y],
            dot(eta): start[v] + spin * start[x],
        },
    )
    state = {name: formula.xreplace(found.state) for name, formula in turned.items()}
    work.say("Turn back.", show=equations(state))
    return work.motion(
        state | {u: collected(state[x].diff(TIME), TIME), v: collected(state[y].diff(TIME), TIME)}
    )


@rule
def centre_of_mass(work: Working) -> Motion | None:
    """Two bodies on a line, whose forces on each other depend on their distance."""
    x, y, u, v = _two_coordinates(work)
    rates, start = work.block.rates, work.block.start
    r, centre = work.variable(("r", "d")), work.variable(("X", "R"))
    relative = {y: x + r, v: u + dot(r)}
    first, second = (_without(rates[name].xreplace(relative), x, u) for name in (u, v))
    changing = r if first.has(r) else dot(r)
    mass_ratio = factored(-first.diff(changing) / second.diff(changing)) if second.has(changing) else S.NaN
    if mass_ratio.has(S.NaN, TIME, r, dot(r)) or work.is_zero(1 + mass_ratio):
        return None
    share = shorten(mass_ratio / (1 + mass_ratio))
    outside = _without((1 - share) * first + share * second, r, dot(r))
    meanings = {centre: shorten((1 - share) * x + share * y), r: y - x}
    work.say(
        "Use the centre of mass, on which the inner forces have no effect, and the separation.",
        show=equations(meanings),
    )
    meanings |= {dot(name): meaning.xreplace({x: u, y: v}) for name, meaning in meanings.items()}
    found = work.solve(
        {centre: dot(centre), dot(centre): outside, r: dot(r), dot(r): shorten(second - first)},
        {name: shorten(meaning.xreplace(start)) for name, meaning in meanings.items()},
    )
    state = {
        name: collected(found.state[middle] + shorten(side - share) * found.state[gap], TIME)
        for pair, middle, gap in (((x, y), centre, r), ((u, v), dot(centre), dot(r)))
        for side, name in enumerate(pair)
    }
    work.say("Go back to the two positions.", show=[equation(name, state[name]) for name in (x, y)])
    return work.motion(state, period=found.period)


def _without(expr: Expr, *names: Symbol) -> Expr:
    """The formula in a form that shows it does not depend on these."""
    is_free = identical([(expr, expr.xreplace({name: 2 * name for name in names}))])
    short = shorten(expr) if is_free and expr.has(*names) else expr
    if short.has(*names):
        raise Unsolved
    return short
