"""The harmonic oscillator: free, damped, driven, resonant or unstable."""

import sympy
from sympy import Expr, S, Symbol

from mechsym.notation.dimension import ANGULAR_RATE, DURATION, NUMBER
from mechsym.notation.symbols import TIME, dot, equation
from mechsym.solve.motion import Motion
from mechsym.solve.oscillation import Oscillation, oscillation
from mechsym.solve.periods import period_of_waves
from mechsym.solve.rules.linear import convolution, linear_form, particular, split_force
from mechsym.solve.tidy import collected, shorten
from mechsym.solve.waves import Wave, resonance
from mechsym.solve.working import Working, at_start, equations, rule

_REGIMES = {
    -1: ("under-damped", "are complex, so the motion is an oscillation inside an exponential envelope"),
    0: ("critically damped", "coincide, so the motion is an exponential times a line"),
    1: ("over-damped", "are real, so the motion is a sum of two exponentials"),
}


@rule
def harmonic_oscillator(work: Working) -> Motion | None:
    block = work.block
    form = linear_form(block.rates) if block.second_order else None
    if block.second_order is None or form is None or not form.is_constant:
        return None
    x, v = block.second_order
    p, q, force = -form.entry(v, v), -form.entry(v, x), form.force[v]
    if work.is_zero(q):
        return work.motion(work.solve({x: v, v: force - p * v}).state, "no restoring force")
    free = oscillation(work, p, q)
    _describe(work, free, x, v, force)
    driving, other = split_force(force)
    centre = _equilibrium(work, x, shorten(driving.pop(Wave(), S.Zero) / q))
    operator = (free.stiffness, 2 * free.decay, S.One)
    steady = centre + particular(work, operator, driving, x)
    steady_rate = collected(steady.diff(TIME), TIME)
    offset, kick = block.start[x] - at_start(steady), block.start[v] - at_start(steady_rate)
    state = {x: steady + free.free(offset, kick), v: steady_rate + free.free_velocity(offset, kick)}
    if other != 0:
        work.say("Add up the answers to the kicks that the rest of the force gives (Duhamel's integral).")
        state[x] += convolution(work, free.free(S.Zero, S.One), other)
        state[v] += convolution(work, free.free_velocity(S.Zero, S.One), other)
    if free.decay == 0 and driving:
        is_shaken = any(wave.frequency != 0 for wave in driving)
        if free.kind < 0 and is_shaken and not any(resonance(work, operator, wave) for wave in driving):
            work.regime("off resonance")
        state = {name: _beats(formula) for name, formula in state.items()}
    work.say("Fit the free motion to the start.", show=equations(state))
    _note_facts(work, free)
    if free.decay == 0 and free.kind < 0 and not force.has(TIME):
        amplitude = shorten(sympy.sqrt(offset**2 + (kick / free.spread) ** 2), block.setup)
        work.fact("amplitude", "A", amplitude)
    return work.motion(state, period=period_of_waves(work, state))


def _describe(work: Working, free: Oscillation, x: Symbol, v: Symbol, force: Expr) -> None:
    standard = equation(dot(v) + 2 * free.decay * v + free.stiffness * x, force)
    coefficients = work.defining(free.decay, *free.stiffness.free_symbols)
    work.say("The equation is linear, with constant coefficients.", show=[standard, *coefficients])
    if free.decay == 0:
        if free.kind < 0:
            work.say("The free motion is a sum of ", *_both(sympy.cos, sympy.sin, free.spread))
        else:
            work.regime("unstable")
            work.say(
                "The force pushes outwards, so the free motion is a sum of ",
                *_both(sympy.cosh, sympy.sinh, free.spread),
            )
        return
    regime, outcome = _REGIMES[free.kind]
    is_stable = work.known_sign(free.decay) != -1 and work.known_sign(free.stiffness) != -1
    work.regime(regime if is_stable else "unstable")
    s = work.variable(("r", "s", "lambda"))
    characteristic = equation(s**2 + 2 * free.decay * s + free.stiffness, S.Zero)
    work.say(
        "Try ", sympy.exp(s * TIME), f". The roots of the characteristic equation {outcome}.",
        show=[characteristic, *work.defining(free.spread, *free.roots)],
    )  # fmt: skip


def _both(even: type, odd: type, rate: Expr) -> tuple[Expr | str, ...]:
    return even(rate * TIME), " and ", odd(rate * TIME), "."


def _equilibrium(work: Working, x: Symbol, value: Expr) -> Expr:
    centre = work.name((f"{x.name}_e", "x_e"), value)
    if centre != 0:
        work.say(
            "The constant force only moves the equilibrium.",
            show=work.defining(centre) or [equation(x, value)],
        )
    return centre


def _beats(formula: Expr) -> Expr:
    """Waves with the same amplitude in one bracket: F (cos Ωt - cos ωt)/(ω² - Ω²)."""
    groups: dict[Expr, Expr] = {}
    for term in sympy.Add.make_args(collected(formula, TIME)):
        size, shape = term.as_independent(TIME, as_Add=False)
        size, shape = (-size, -shape) if shorten(-size) in groups or -size in groups else (size, shape)
        key = size if size in groups else shorten(size)
        groups[key] = groups.get(key, S.Zero) + shape
    return sympy.Add(*(size * shapes for size, shapes in groups.items()))


def _note_facts(work: Working, free: Oscillation) -> None:
    if free.kind < 0:
        work.fact("angular frequency", "omega", free.spread, ANGULAR_RATE)
    if work.known_sign(free.stiffness) != 1:
        return
    natural = work.sqrt(free.stiffness)
    work.fact("natural frequency", "omega_0", natural, ANGULAR_RATE)
    if free.decay == 0:
        return
    work.fact("decay rate", "gamma", free.decay)
    work.fact("damping ratio", "zeta", free.decay / natural, NUMBER)
    work.fact("quality factor", "Q", natural / (2 * free.decay), NUMBER)
    if free.kind < 0:
        work.fact("damped frequency", "omega_d", free.spread, ANGULAR_RATE)
        work.fact("damped period", "T_d", 2 * sympy.pi / free.spread, DURATION)
        work.fact("logarithmic decrement", "Lambda", 2 * sympy.pi * free.decay / free.spread, NUMBER)
