"""The backward Euler method. Stable at any step, at the price of damping everything."""

from mechsym.numeric.methods.method import Array, Flow, Method, Number


def update(flow: Flow, t: Number, y: Array, h: Number) -> Array:
    return flow.implicit(t + h, y, h)


METHOD = Method(
    "implicit-euler",
    1,
    "the slope at the new state, found by solving for it",
    update,
    implicit=True,
    aliases=("backward-euler",),
)
