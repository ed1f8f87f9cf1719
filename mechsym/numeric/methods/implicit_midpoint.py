"""The implicit midpoint rule. Stable at any step, and it keeps every quadratic invariant."""

from mechsym.numeric.methods.method import Array, Flow, Method, Number


def update(flow: Flow, t: Number, y: Array, h: Number) -> Array:
    return 2 * flow.implicit(t + h / 2, y, h / 2) - y


METHOD = Method(
    "implicit-midpoint",
    2,
    "the slope halfway between the old and new state",
    update,
    symplectic=True,
    implicit=True,
)
