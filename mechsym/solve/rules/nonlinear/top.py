"""Euler's equations for a body with no torque and three different moments of inertia."""

import sympy
from sympy import Expr, Symbol, elliptic_f, elliptic_k

from mechsym.notation.special import cn, dn, sn
from mechsym.notation.symbols import TIME, equation
from mechsym.solve.motion import Block, Motion
from mechsym.solve.rules.nonlinear.common import ZERO, period, signum
from mechsym.solve.tidy import shorten
from mechsym.solve.working import Working, equations, rule


@rule
def free_top(work: Working) -> Motion | None:
    start, coupling = work.block.start, _couplings(work.block)
    signs = {spin: work.sign(size) for spin, size in coupling.items()}
    if 0 in signs.values() or abs(sum(signs.values())) != 1:
        return None
    [middle] = [spin for spin, sign in signs.items() if sign != sum(signs.values())]
    outer = [spin for spin in coupling if spin != middle]
    weight = {spin: shorten(-coupling[spin] / coupling[middle]) for spin in outer}
    level = {spin: start[spin] ** 2 + weight[spin] * start[middle] ** 2 for spin in outer}
    work.say(
        "The kinetic energy and the size of the angular momentum are conserved. Two mixtures of them give the other "
        "spins in terms of ",
        middle,
        ", the spin about the middle axis.",
        show=[equation(spin**2 + weight[spin] * middle**2, level[spin]) for spin in outer],
    )
    order = work.sign(start[outer[1]] ** 2 * weight[outer[0]] - start[outer[0]] ** 2 * weight[outer[1]])
    waving, keeping = outer if order >= 0 else outer[::-1]
    level_start = work.vanishes(start[middle])
    if level_start:
        a, c = start[waving], start[keeping]
    else:
        a = work.name("A", (1 if order else signum(work, start[waving])) * work.sqrt(level[waving]))
        c = work.name("C", signum(work, start[keeping]) * work.sqrt(level[keeping]))
    stretch = work.sqrt(1 / weight[waving])
    b = work.name("B", a * stretch)
    rate = work.name(("Omega", "nu"), signs[middle] * c * work.sqrt(-coupling[waving] * coupling[middle]))
    m = (
        work.name(("m", "mu"), shorten(weight[keeping] / weight[waving]) * a**2 / c**2)
        if order
        else sympy.S.One
    )
    if level_start:
        phase = ZERO
    elif order:
        phase = work.name("u_0", elliptic_f(sympy.atan2(start[middle] / stretch, start[waving]), m))
    else:
        phase = work.name("u_0", sympy.atanh(start[middle] / b))
    u = (rate * TIME + phase, m)
    state = {waving: a * cn(*u), middle: b * sn(*u), keeping: c * dn(*u)}
    work.say(
        "Those are the identities of Jacobi's functions, cn² + sn² = 1 and dn² + m sn² = 1, and their derivatives "
        "have the form of Euler's equations. Comparing fixes the constants.",
        show=[*equations(state), *work.defining(a, b, c, rate, m, phase)],
    )
    if not order:
        return work.motion(state, "on the separatrix")
    way = signs[middle] * signum(work, start[keeping])
    return work.motion(state, f"circling the axis of {keeping}", period(work, 4 * way * elliptic_k(m) / rate))


def _couplings(block: Block) -> dict[Symbol, Expr]:
    """The c in each ω₁' = c ω₂ ω₃; empty unless there are three such equations."""
    if len(block.rates) != 3:
        return {}
    product = sympy.Mul(*block.rates)
    found = {spin: shorten(rate * spin / product) for spin, rate in block.rates.items()}
    return {} if any(map(block.varies, found.values())) else found
