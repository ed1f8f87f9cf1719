"""The usual game loop."""

from mechsym.numeric.methods.method import Array, Flow, Method, Number


def update(flow: Flow, t: Number, q: Array, v: Array, h: Number) -> tuple[Array, Array]:
    v = v + h * flow.acceleration(t, q, v)
    return q + h * flow.velocity(t, q, v), v


METHOD = Method(
    "semi-implicit-euler",
    1,
    "velocity first, then position with the new velocity",
    update,
    split=True,
    symplectic=True,
    aliases=("symplectic-euler", "euler-cromer"),
)
