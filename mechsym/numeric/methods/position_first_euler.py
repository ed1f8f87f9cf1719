"""The game loop with its two lines swapped."""

from mechsym.numeric.methods.method import Array, Flow, Method, Number


def update(flow: Flow, t: Number, q: Array, v: Array, h: Number) -> tuple[Array, Array]:
    q = q + h * flow.velocity(t, q, v)
    return q, v + h * flow.acceleration(t + h, q, v)


METHOD = Method(
    "semi-implicit-euler-position-first",
    1,
    "position first, then velocity with the force at the new position",
    update,
    split=True,
    symplectic=True,
)
