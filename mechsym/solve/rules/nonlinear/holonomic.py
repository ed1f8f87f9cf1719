"""Curved constraints, removed by coordinates that keep to them: a circle, a sphere, or a graph y = f(x)."""

from collections.abc import Mapping
from typing import NamedTuple

import sympy
from sympy import Add, Expr, Symbol, atan2, cos, sin

from mechsym.notation.symbols import TIME, dot, equation, time_derivative
from mechsym.solve.motion import Motion
from mechsym.solve.rules.nonlinear.common import accelerations, keeping_facts, period, period_of, straight
from mechsym.solve.tidy import coefficients, hide_functions, shorten
from mechsym.solve.working import Working, equations, rule


class Chart(NamedTuple):
    places: dict[Symbol, Expr]
    """The coordinates that go, in terms of those that come or stay."""
    start: dict[Symbol, Expr]
    """The new coordinates, whose directions are at right angles to each other."""
    waves: dict[Expr, Expr]
    """Their sines and cosines at the start."""


@rule
def curved_constraint(work: Working) -> Motion | None:
    block, pulls = work.block, accelerations(work.block)
    model = block.setup.model
    held = [c.expr for c in model.constraints if not c.expr.has(TIME, *model.speeds)]
    held = [expr for expr in held if set() < expr.free_symbols & set(model.positions) <= pulls.keys()]
    if not held or not set(pulls) <= set(model.positions):
        return None
    places, rates, start = {x: x for x in pulls}, dict(block.rates), dict(block.start)
    for constraint in sorted(held, key=lambda expr: not any(straight(expr, x) for x in pulls)):
        present = [x for x in rates if x in places.values() and x in pulls]
        remaining = shorten(constraint.xreplace(places))
        chart = _round(work, remaining, present, start) or _graph(remaining, present)
        if chart is None:
            return None
        rates, start = _changed(chart, rates, start)
        places = {x: place.xreplace(chart.places) for x, place in places.items()}
    work.say(
        "Use coordinates that keep to the constraint. Its force is at right angles to the motion, and drops out.",
        show=[
            *equations({x: place for x, place in places.items() if x != place}),
            *(equation(dot(name), rate) for name, rate in rates.items() if rate not in rates),
        ],
    )
    inner = work.solve(rates, start)
    velocities = {block.velocities[x]: time_derivative(place, rates) for x, place in places.items()}
    state = {name: formula.xreplace(inner.state) for name, formula in (places | velocities).items()}
    work.say("Go back to the coordinates of the problem.", show=equations({x: state[x] for x in places}))
    motion = work.motion(state, period=period(work, period_of(inner)))
    return keeping_facts(motion, ["small-angle period", "angular frequency"])


def _graph(constraint: Expr, positions: list[Symbol]) -> Chart | None:
    for x in reversed(positions):
        line = straight(constraint, x)
        if line and not line[0].has(*positions):
            return Chart({x: shorten(-line[1] / line[0])}, {}, {})
    return None


def _round(
    work: Working, constraint: Expr, positions: list[Symbol], start: Mapping[Symbol, Expr]
) -> Chart | None:
    """Angles on a circle or a sphere, measured from straight below its centre along the last axis."""
    axes = [x for x in positions if constraint.has(x)]
    level, varying = constraint.as_independent(*axes, as_Add=True)
    if varying.as_coeff_Mul()[1].as_base_exp()[1] == sympy.S.Half:
        constraint = varying**2 - level**2
    squares = [terms for x in axes if (terms := coefficients(constraint, x, 2)) and terms[2] != 0]
    if len(axes) not in (2, 3) or len(squares) < len(axes) or len({terms[2] for terms in squares}) > 1:
        return None
    centre = {x: shorten(-terms[1] / (2 * terms[2])) for x, terms in zip(axes, squares, strict=True)}
    if any(middle.has(*axes) for middle in centre.values()):
        return None
    radius = work.sqrt(shorten(-constraint.xreplace(centre) / squares[0][2]))
    *level0, height0 = (start[x] - centre[x] for x in axes)
    theta = work.variable(("theta", "psi"))
    if len(axes) == 2:
        offsets, angles = [sin(theta)], {theta: (level0[0] / radius, -height0 / radius)}
    else:
        phi = work.variable(("phi", "chi"))
        reach = work.sqrt(Add(*(part**2 for part in level0)))
        offsets = [sin(theta) * cos(phi), sin(theta) * sin(phi)]
        angles = {theta: (reach / radius, -height0 / radius), phi: (level0[1] / reach, level0[0] / reach)}
    places = {x: centre[x] + radius * offset for x, offset in zip(axes, [*offsets, -cos(theta)], strict=True)}
    waves = {
        wave(q): part for q, parts in angles.items() for wave, part in zip((sin, cos), parts, strict=True)
    }
    return Chart(
        places, {q: work.name(f"{q}_0", _angle(*map(shorten, parts))) for q, parts in angles.items()}, waves
    )


def _angle(sine: Expr, cosine: Expr) -> Expr:
    """atan2, seeing through a start that is written as l sin α and l cos α."""
    return sine.args[0] if isinstance(sine, sin) and cosine == cos(sine.args[0]) else atan2(sine, cosine)


def _changed(
    chart: Chart, rates: Mapping[Symbol, Expr], start: Mapping[Symbol, Expr]
) -> tuple[dict[Symbol, Expr], dict[Symbol, Expr]]:
    """The equations and the start in the chart's coordinates."""
    staying = {name: rate for name, rate in rates.items() if name not in chart.places}
    staying = {name: rate for name, rate in staying.items() if name not in {rates[x] for x in chart.places}}
    moving = {**staying, **{q: dot(q) for q in chart.start}}
    velocities = {rates[x]: time_derivative(place, moving) for x, place in chart.places.items()}
    new_rates, new_start = dict(staying), {name: start[name] for name in staying}
    for q, q0 in chart.start.items():
        tangent = {x: place.diff(q) for x, place in chart.places.items()}
        length = _on_the_circle(Add(*(part**2 for part in tangent.values())))
        bending = {
            x: time_derivative(velocities[rates[x]], {p: dot(p) for p in chart.start}) for x in tangent
        }
        push = Add(*(part * (rates[rates[x]] - bending[x]) for x, part in tangent.items()))
        new_rates |= {q: dot(q), dot(q): push / length}
        along = Add(*(part * start[rates[x]] for x, part in tangent.items())) / length
        new_start |= {q: q0, dot(q): shorten(along.xreplace(chart.waves))}
    change = chart.places | velocities
    return {name: _on_the_circle(rate.xreplace(change)) for name, rate in new_rates.items()}, new_start


def _on_the_circle(expr: Expr) -> Expr:
    """A fraction reduced by sin² + cos² = 1, inside roots too."""
    expr = expr.replace(
        lambda part: part.is_Pow and not part.exp.is_Integer, lambda p: _on_the_circle(p.base) ** p.exp
    )
    sines = {sin(wave.args[0]) for wave in expr.atoms(sin, cos)}

    def reduced(polynomial: Expr) -> Expr:
        expanded = sympy.expand(polynomial)
        for sine in sines:
            cosine = cos(sine.args[0])
            powers = {
                p for p in expanded.atoms(sympy.Pow) if p.base == cosine and p.exp.is_Integer and p.exp > 1
            }
            lowered = {p: (1 - sine**2) ** (p.exp // 2) * cosine ** (p.exp % 2) for p in powers}
            expanded = sympy.expand(expanded.xreplace(lowered))
        return expanded

    above, below = map(reduced, sympy.together(expr).as_numer_denom())
    hidden, back = hide_functions(above / below)
    return shorten(sympy.cancel(hidden).xreplace(back))
