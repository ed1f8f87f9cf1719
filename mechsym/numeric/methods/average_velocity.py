"""Exact under a constant force. Some courses call it "mid-point", but it is of first order."""

from mechsym.numeric.methods.method import Array, Flow, Method, Number


def update(flow: Flow, t: Number, q: Array, v: Array, h: Number) -> tuple[Array, Array]:
    new_v = v + h * flow.acceleration(t, q, v)
    return q + h * flow.velocity(t, q, (v + new_v) / 2), new_v


METHOD = Method(
    "average-velocity", 1, "position advances with the mean of the old and new velocity", update, split=True
)
