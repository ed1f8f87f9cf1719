"""Yoshida's composition: three time-symmetric Verlet steps, the middle one backwards."""

from collections.abc import Callable

from mechsym.numeric.methods.method import Array, Flow, Method, Number

OUTER = 1 / (2 - 2 ** (1 / 3))
INNER = 1 - 2 * OUTER


def _symmetric(rate: Callable[[Array], Array], x: Array, h: Number) -> Array:
    """x + h rate, taken halfway. The passes change nothing unless the rate depends on x, as drag does."""
    halfway = x
    for _ in range(3):
        halfway = x + h / 2 * rate(halfway)
    return x + h * rate(halfway)


def _verlet(flow: Flow, t: Number, q: Array, v: Array, h: Number) -> tuple[Array, Array]:
    half_q = _symmetric(lambda x: flow.velocity(t + h / 4, x, v), q, h / 2)
    new_v = _symmetric(lambda u: flow.acceleration(t + h / 2, half_q, u), v, h)
    return _symmetric(lambda x: flow.velocity(t + 3 * h / 4, x, new_v), half_q, h / 2), new_v


def update(flow: Flow, t: Number, q: Array, v: Array, h: Number) -> tuple[Array, Array]:
    for weight in (OUTER, INNER, OUTER):
        q, v = _verlet(flow, t, q, v, weight * h)
        t = t + weight * h
    return q, v


METHOD = Method(
    "yoshida4",
    4,
    "three Verlet steps whose leading errors cancel",
    update,
    split=True,
    symplectic=True,
    aliases=("forest-ruth",),
)
