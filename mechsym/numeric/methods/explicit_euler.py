"""Euler's method. An oscillator gains energy at every step."""

from mechsym.numeric.methods.method import Array, Flow, Method, Number


def update(flow: Flow, t: Number, y: Array, h: Number) -> Array:
    return y + h * flow.rate(t, y)


METHOD = Method(
    "explicit-euler",
    1,
    "position and velocity both advance from the old state",
    update,
    aliases=("euler", "forward-euler"),
)
