"""The explicit midpoint rule."""

from mechsym.numeric.methods.method import Array, Flow, Method, Number


def update(flow: Flow, t: Number, y: Array, h: Number) -> Array:
    halfway = y + h / 2 * flow.rate(t, y)
    return y + h * flow.rate(t + h / 2, halfway)


METHOD = Method("midpoint", 2, "the slope at a trial half step", update)
