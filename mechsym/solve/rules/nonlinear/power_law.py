"""x'' = c xⁿ with zero energy, where the velocity is a power of the position too."""

from mechsym.notation.symbols import TIME, equation
from mechsym.solve.motion import Motion
from mechsym.solve.rules.nonlinear.common import in_a_potential, with_velocities
from mechsym.solve.tidy import like_terms, shorten
from mechsym.solve.working import Working, equations, rule


@rule
def just_escaping(work: Working) -> Motion | None:
    body = in_a_potential(work.block)
    terms = like_terms(body.acceleration, body.x) if body else {}
    if not body or len(terms) != 1:
        return None
    [(shape, size)] = terms.items()
    base, power = shape.as_base_exp()
    if base != body.x or power.has(body.x) or power in (1, -1) or body.x0 == 0:
        return None
    if not work.vanishes((power + 1) * body.v0**2 - 2 * size * body.x0 ** (power + 1)):
        return None
    work.say(
        "Multiply by the velocity and integrate. The energy is zero, so the variables separate at once.",
        show=[equation(body.v, body.v0 * (body.x / body.x0) ** ((power + 1) / 2))],
    )
    rate = shorten((1 - power) * body.v0 / (2 * body.x0))
    state = with_velocities(work.block, {body.x: body.x0 * (1 + rate * TIME) ** (2 / (1 - power))})
    work.say("Integrate from the start.", show=equations(state))
    return work.motion(state, "with zero energy", ends=-1 / rate if work.sign(rate) < 0 else None)
