"""Recognising a central force, along a line, in polar coordinates, or in Cartesian ones of any dimension."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, permutations

import sympy
from sympy import Add, Expr, Mul, Symbol, cos, pi, sin

from mechsym.model.steps import sequence
from mechsym.notation.symbols import TIME, dot, equation
from mechsym.solve.motion import Block, Motion
from mechsym.solve.rules.nonlinear.common import (
    ONE,
    ZERO,
    accelerations,
    at_start,
    identical,
    in_a_potential,
    lettered,
    magnitude,
    name_if_long,
    period,
    relation,
    signum,
    straight,
    suppose,
    with_velocities,
)
from mechsym.solve.rules.nonlinear.conics import conic
from mechsym.solve.rules.nonlinear.inverse_cube import inverse_cube
from mechsym.solve.rules.nonlinear.plane import Axes, Path, Radial
from mechsym.solve.tidy import collected, factored, shorten
from mechsym.solve.working import Unsolved, Working, equations, rule

_DISTANCE = sympy.Dummy("r", positive=True)


@rule
def along_a_line(work: Working) -> Motion | None:
    body = in_a_potential(work.block)
    pole = body and _pole(body.acceleration, body.x)
    if not body or pole is None:
        return None
    side = work.known_sign(body.x0 - pole) or 1
    suppose(work, relation(side * (body.x0 - pole), ">", 0))
    r = body.x if (pole, side) == (0, 1) else work.variable(("r", "rho"))
    acceleration = _in_distance(side * body.acceleration, {body.x: pole + side * _DISTANCE}, r)
    if r != body.x:
        work.say(
            "Use the distance from the centre of force.",
            show=[equation(r, side * (body.x - pole)), equation(dot(dot(r)), acceleration)],
        )
    radial = Radial(r, dot(r), acceleration, side * (body.x0 - pole), side * body.v0, ZERO, body.v0**2, ZERO)
    path = conic(work, radial) or inverse_cube(work, radial)
    if path is None:
        return None
    return _finish(work, r, path, with_velocities(work.block, {body.x: pole + side * path.radius}))


def _pole(acceleration: Expr, x: Symbol) -> Expr | None:
    """The one place at which the force is infinite."""
    bases = {power.base for power in factored(acceleration).atoms(sympy.Pow) if power.exp.is_negative}
    inner = {base.args[0] if isinstance(base, sympy.Abs) else base for base in bases if base.has(x)}
    lines = [straight(base, x) for base in inner]
    poles = {shorten(-line[1] / line[0]) if line else None for line in lines}
    return poles.pop() if len(poles) == 1 else None


def _in_distance(expr: Expr, places: Mapping[Symbol, Expr], r: Symbol) -> Expr:
    """Put the places in while the distance is known to be positive, so that roots and signs come out."""
    tidy = expr.xreplace(places).replace(
        lambda part: part.is_Pow, lambda part: shorten(part.base) ** part.exp
    )
    return collected(tidy.xreplace({_DISTANCE: r}), r)


@rule
def polar(work: Working) -> Motion | None:
    block = work.block
    found = _polar_pair(block)
    if found is None:
        return None
    r, phi = found
    turning, r0 = block.rates[phi], block.start[r]
    suppose(work, relation(r0, ">", 0))
    momentum = at_start(work, r**2 * turning)
    if work.known_sign(momentum) == 0:
        return None
    way = signum(work, at_start(work, turning))
    h = name_if_long(work, ("h", "ell"), r0**2 * magnitude(work, at_start(work, turning)))
    places = {r: _DISTANCE, turning: momentum / _DISTANCE**2} if turning.is_Symbol else {r: _DISTANCE}
    rate = block.velocities[r]
    acceleration = _in_distance(block.rates[rate], places, r)
    _say_conserved(work, r, rate, r**2 * dot(phi), momentum, acceleration)
    angle = way * (phi - block.start[phi])
    path = _path(
        work,
        Radial(
            r,
            rate,
            acceleration,
            r0,
            block.start[rate],
            h,
            block.start[rate] ** 2 + (momentum / r0) ** 2,
            angle,
        ),
    )
    state = {**with_velocities(block, {r: path.radius}), phi: block.start[phi] + way * path.sweep}
    return _finish(work, r, path, state | ({turning: momentum / path.radius**2} if turning.is_Symbol else {}))


def _polar_pair(block: Block) -> tuple[Symbol, Symbol] | None:
    """The distance and the angle, if r² φ' is conserved and the angle itself appears nowhere."""
    if len(block.rates) not in (3, 4) or any(rate.has(TIME) for rate in block.rates.values()):
        return None
    for r, phi in permutations(block.rates, 2):
        if (
            r in block.velocities
            and phi != block.velocities[r]
            and not any(f.has(phi) for f in block.rates.values())
        ):
            turning = block.rates[phi]
            if len(block.rates) == 3 and not block.varies(shorten(turning * r**2)):
                return r, phi
            if len(block.rates) == 4 and turning in block.rates.keys() - {r, block.velocities[r]}:
                coriolis = -2 * block.velocities[r] * turning / r
                if identical([(block.rates[turning], coriolis)]):
                    return r, phi
    return None


@rule
def cartesian(work: Working) -> Motion | None:
    block, pulls = work.block, accelerations(work.block)
    centre = _centre(block, pulls) if len(pulls) in (2, 3) else None
    if centre is None:
        return None
    place = [block.start[x] - centre[x] for x in pulls]
    velocity = [block.start[block.velocities[x]] for x in pulls]
    r, phi = work.variable(("r", "rho")), work.variable(("phi", "theta"))
    r0 = work.name("r_0", _length(work, place))
    suppose(work, relation(r0, ">", 0))
    rate0 = shorten(Add(*map(Mul, place, velocity, strict=True)) / r0)
    h, across = _plane(work, place, velocity, r0)
    work.say(
        "The force points along the line to a fixed centre, so the motion stays in one plane. Use the distance ",
        r,
        " and the angle ",
        phi,
        " from the start.",
        show=work.defining(r0),
    )
    force = _on_the_axis(block, pulls, centre, dot(r), h / _DISTANCE)
    acceleration = _in_distance(force + h**2 / _DISTANCE**3, {}, r)
    _say_conserved(work, r, dot(r), r**2 * dot(phi), h, acceleration)
    path = _path(work, Radial(r, dot(r), acceleration, r0, rate0, h, Add(*(v**2 for v in velocity)), phi))
    axes = path.axes if h != 0 else None
    axes = axes or Axes(path.radius * cos(path.sweep), path.radius * sin(path.sweep), ONE, ZERO)
    positions, names = {}, []
    for x, component, sideways in zip(pulls, place, across, strict=True):
        outward = shorten(component / r0)
        first, second = (
            outward * axes.cosine - sideways * axes.sine,
            outward * axes.sine + sideways * axes.cosine,
        )
        if axes.sine != 0:
            stem = x.name.replace("_", "")
            first, second = work.name(f"P_{stem}", shorten(first)), work.name(f"Q_{stem}", shorten(second))
            names += [first, second]
        positions[x] = centre[x] + first * axes.along + second * axes.across
    if names:
        work.say(
            "The unit vector P points to the periapsis, and Q a quarter turn on.", show=work.defining(*names)
        )
    return _finish(work, r, path, with_velocities(block, positions))


def _length(work: Working, vector: Sequence[Expr]) -> Expr:
    parts = [part for part in vector if part != 0]
    if len(parts) == 1:
        return magnitude(work, parts[0])
    return work.sqrt(Add(*(part**2 for part in parts)))


def _plane(work: Working, place: list[Expr], velocity: list[Expr], r0: Expr) -> tuple[Expr, list[Expr]]:
    """The angular momentum per unit mass, and the unit vector across the radius on the side it moves to."""
    moments = [
        shorten(place[i] * velocity[j] - place[j] * velocity[i])
        for i, j in combinations(range(len(place)), 2)
    ]
    if all(work.known_sign(moment) == 0 for moment in moments) and all(map(work.vanishes, moments)):
        return ZERO, [ZERO] * len(place)
    if len(place) == 2:
        way = signum(work, moments[0])
        across = [shorten(-way * place[1] / r0), shorten(way * place[0] / r0)]
        return name_if_long(work, ("h", "ell"), magnitude(work, moments[0])), across
    size = _length(work, moments)
    suppose(work, relation(size, ">", 0))
    outward = Add(*map(Mul, place, velocity, strict=True))
    across = [(r0**2 * v - outward * x) / (size * r0) for x, v in zip(place, velocity, strict=True)]
    return name_if_long(work, ("h", "ell"), size), [shorten(work.inline(part)) for part in across]


def _on_the_axis(
    block: Block, pulls: Mapping[Symbol, Expr], centre: Mapping[Symbol, Expr], outward: Expr, sideways: Expr
) -> Expr:
    """The radial acceleration of a body on the first axis, at `_DISTANCE` from the centre."""
    first = next(iter(pulls))
    velocity = dict(zip((block.velocities[x] for x in pulls), (outward, sideways, ZERO), strict=False))
    return pulls[first].xreplace({**centre, first: centre[first] + _DISTANCE, **velocity})


def _centre(block: Block, pulls: Mapping[Symbol, Expr]) -> dict[Symbol, Expr] | None:
    """The point that the force is directed at, if its size is the same in every direction."""
    centre = {}
    for x, pull in pulls.items():
        lines = (straight(factor, x) for factor in Mul.make_args(factored(pull)))
        fixed = (line for line in lines if line and not any(map(block.varies, line)))
        centre[x] = next((shorten(-intercept / slope) for slope, intercept in fixed), ZERO)
    place, velocity = [x - centre[x] for x in pulls], [block.velocities[x] for x in pulls]
    distance = sympy.sqrt(Add(*(part**2 for part in place)))
    outward, sideways = sympy.Dummy(), sympy.Dummy()
    rate = Add(*map(Mul, place, velocity, strict=True)) / distance
    polar_state = {
        _DISTANCE: distance,
        outward: rate,
        sideways: sympy.sqrt(Add(*(v**2 for v in velocity)) - rate**2),
    }
    size = _on_the_axis(block, pulls, centre, outward, sideways).xreplace(polar_state)
    central = identical(
        zip(pulls.values(), (size * part / distance for part in place), strict=True), block.rates
    )
    return centre if central else None


def _say_conserved(
    work: Working, r: Symbol, rate: Symbol, momentum: Expr, h: Expr, acceleration: Expr
) -> None:
    work.say(
        "There is no torque about the centre, so the angular momentum per unit mass is conserved. That leaves one "
        "equation, for the distance.",
        show=[equation(momentum, h), *work.defining(h), equation(dot(rate), acceleration)],
    )


def _path(work: Working, radial: Radial) -> Path:
    return (
        conic(work, radial) or _circle(work, radial) or inverse_cube(work, radial) or _by_parts(work, radial)
    )


def _circle(work: Working, radial: Radial) -> Path | None:
    balance = radial.acceleration.xreplace({radial.r: radial.r0, radial.rate: ZERO})
    if radial.h == 0 or work.known_sign(balance) != 0 or not work.vanishes(radial.rate0):
        return None
    work.vanishes(balance)
    rate = work.name(("omega", "Omega"), shorten(work.inline(radial.h / radial.r0**2), work.block.setup))
    work.say(
        "It starts at right angles to the radius, and the force is just the centripetal one. So the distance stays "
        "the same, and the angle grows evenly.",
        show=work.defining(rate),
    )
    work.fact("angular speed", "omega", rate)
    return Path("circle", radial.r0, rate * TIME, period=2 * pi / rate)


def _by_parts(work: Working, radial: Radial) -> Path:
    """Any other force: the distance by whatever rule suits it, and then the angle by integration."""
    r, rate = radial.r, radial.rate
    if radial.h != 0 and not radial.acceleration.has(rate):
        raise Unsolved  # The angle would be an elliptic integral of the third kind, or worse.
    inner = work.solve({r: rate, rate: radial.acceleration}, {r: radial.r0, rate: radial.rate0})
    if radial.h == 0 and inner.ends is None:
        raise Unsolved  # It may pass through the centre, where the distance turns and the body does not.
    angle = work.variable(("psi", "chi"))
    sweep = work.solve({angle: radial.h / inner.state[r] ** 2}, {angle: ZERO}).state[angle]
    return Path("", inner.state[r], sweep)


def _finish(work: Working, r: Symbol, path: Path, state: Mapping[Symbol, Expr]) -> Motion:
    positions = {
        name: lettered(work, formula)
        for name, formula in state.items()
        if name not in work.block.velocities.values()
    }
    work.say("So the motion is", show=equations(positions))
    motion = work.motion(state, path.regime, period(work, path.period), path.ends)
    if "orbit" not in motion.facts:
        return motion
    # A fact gets a fresh letter, but this one is the distance itself.
    orbit = replace(motion.facts["orbit"], label=r, derivation=sequence(*motion.steps))
    return replace(motion, facts={**motion.facts, "orbit": orbit})
