"""Drift, kick, drift. The kick uses a predicted velocity, which keeps order 2 under drag."""

from mechsym.numeric.methods.method import Array, Flow, Method, Number


def update(flow: Flow, t: Number, q: Array, v: Array, h: Number) -> tuple[Array, Array]:
    half_q = q + h / 2 * flow.velocity(t, q, v)
    half_v = v + h / 2 * flow.acceleration(t + h / 2, half_q, v)
    new_v = v + h * flow.acceleration(t + h / 2, half_q, half_v)
    return half_q + h / 2 * flow.velocity(t + h, 2 * half_q - q, new_v), new_v


METHOD = Method(
    "position-verlet", 2, "half a drift, a kick, half a drift", update, split=True, symplectic=True
)
