"""q' = q ω/2 for a spin ω that is fixed in the body or turns evenly about one of its axes: the free symmetric top."""

from collections.abc import Sequence

import sympy
from sympy import Expr, Quaternion

from mechsym.notation.symbols import TIME
from mechsym.solve.motion import Motion
from mechsym.solve.rules.nonlinear.common import ZERO, identical
from mechsym.solve.tidy import shorten
from mechsym.solve.working import Unsolved, Working, at_start, equations, rule


@rule
def precessing_quaternion(work: Working) -> Motion | None:
    block = work.block
    parts = next((norm for norm in block.setup.model.unit_norms if set(norm) == set(block.rates)), ())
    if len(parts) != 4:
        return None
    rates = [block.rates[part] for part in parts]
    spin = [2 * rate.diff(parts[0]) for rate in rates[1:]]
    if any(component.has(*parts) for component in spin):
        return None
    if not identical(zip(rates, (Quaternion(*parts) * Quaternion(0, *spin) / 2).args, strict=True)):
        return None
    drift = _drift(work, spin)
    whirl = [shorten(at_start(component) + part) for component, part in zip(spin, drift, strict=True)]
    rate = work.name(("Omega_p", "nu"), work.sqrt(sympy.Add(*(part**2 for part in whirl))))
    work.say(
        "Seen from axes that turn with the spin about the axis of symmetry, the angular velocity is constant. So the "
        "body turns evenly about its fixed angular momentum, and evenly back about its own axis.",
        show=work.defining(rate),
    )
    if work.is_zero(rate):
        return None
    start = Quaternion(*(block.start[part] for part in parts))
    precessed = start * _turned([part / rate for part in whirl], rate)
    back = sympy.Add(*drift)
    attitude = precessed * _turned([sympy.Integer(part != 0) for part in drift], -back)
    state = dict(zip(parts, attitude.args, strict=True))
    work.say("Multiply the start by those two rotations.", show=equations(state))
    work.fact("precession rate", "Omega_p", rate)
    return work.motion(state, "precessing")


def _turned(axis: Sequence[Expr], rate: Expr) -> Quaternion:
    half = rate * TIME / 2
    return Quaternion(sympy.cos(half), *(part * sympy.sin(half) for part in axis))


def _drift(work: Working, spin: list[Expr]) -> list[Expr]:
    """The constant Ω along one axis for which ω' = Ω × ω."""
    steady = [index for index, component in enumerate(spin) if not component.has(TIME)]
    if len(steady) == 3:
        return [ZERO] * 3
    if len(steady) != 1:
        raise Unsolved
    [axis] = steady
    first, second = spin[(axis + 1) % 3], spin[(axis + 2) % 3]
    (a, b), (da, db) = (
        map(at_start, pair) for pair in ((first, second), (first.diff(TIME), second.diff(TIME)))
    )
    rate = shorten(work.inline((a * db - b * da) / (a**2 + b**2)))
    stiffness = shorten(first.diff(TIME, 2) / first)
    is_harmonic = not stiffness.has(TIME) and identical([(second.diff(TIME, 2), stiffness * second)])
    if not is_harmonic or not all(map(work.vanishes, (a * da + b * db, rate**2 + stiffness))):
        raise Unsolved
    rate = work.name(("Omega", "kappa"), rate)
    work.say("In the body the spin circles the axis of symmetry at a steady rate.", show=work.defining(rate))
    return [rate if index == axis else ZERO for index in range(3)]
