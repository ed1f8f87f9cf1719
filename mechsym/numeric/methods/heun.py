"""Heun's method, the explicit trapezoidal rule."""

from mechsym.numeric.methods.method import Array, Flow, Method, Number


def update(flow: Flow, t: Number, y: Array, h: Number) -> Array:
    k1 = flow.rate(t, y)
    k2 = flow.rate(t + h, y + h * k1)
    return y + h / 2 * (k1 + k2)


METHOD = Method(
    "heun", 2, "the mean of the slopes at both ends of a trial step", update, aliases=("improved-euler",)
)
