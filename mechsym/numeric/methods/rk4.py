"""The classical Runge-Kutta method."""

from mechsym.numeric.methods.method import Array, Flow, Method, Number


def update(flow: Flow, t: Number, y: Array, h: Number) -> Array:
    k1 = flow.rate(t, y)
    k2 = flow.rate(t + h / 2, y + h / 2 * k1)
    k3 = flow.rate(t + h / 2, y + h / 2 * k2)
    k4 = flow.rate(t + h, y + h * k3)
    return y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)


METHOD = Method("rk4", 4, "a weighted mean of four slopes", update, aliases=("runge-kutta",))
