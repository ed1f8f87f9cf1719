"""Kick, drift, kick. The last kick uses a predicted velocity, which keeps order 2 under drag."""

from mechsym.numeric.methods.method import Array, Flow, Method, Number


def update(flow: Flow, t: Number, q: Array, v: Array, h: Number) -> tuple[Array, Array]:
    a = flow.acceleration(t, q, v)
    half_v = v + h / 2 * a
    half_q = q + h / 2 * flow.velocity(t, q, v)  # matters only where q' depends on q
    new_q = q + h * flow.velocity(t + h / 2, half_q, half_v)
    return new_q, half_v + h / 2 * flow.acceleration(t + h, new_q, v + h * a)


METHOD = Method(
    "velocity-verlet",
    2,
    "half a kick, a drift, half a kick",
    update,
    split=True,
    symplectic=True,
    aliases=("verlet",),
)
