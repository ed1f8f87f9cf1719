"""A few small simulators and systems that the tests share."""

import numpy as np

import mechsym as ms

G = 9.81
FALL = ms.equations("y'' = -g").given(g=G)
SPRING = ms.equations("m x'' = -k x").given(m=2, k=18).starting({"x": 1, "x'": 0})


def game_loop(acceleration, q, v, h, steps, after=lambda q, v: (q, v), names=("x", "vx")):
    """Semi-implicit Euler for one coordinate."""
    rows = [(0.0, q, v)]
    for step in range(1, steps + 1):
        v += h * acceleration(q, v)
        q, v = after(q + h * v, v)
        rows.append((step * h, q, v))
    return dict(zip(("t", *names), np.array(rows).T, strict=True))


def spring_log(h=0.02, steps=100):
    return game_loop(lambda x, v: -9 * x, 1.0, 0.0, h, steps)


def bouncing_log(restitution, h=1 / 120):
    def bounce(y, v):
        return (0.0, -restitution * v) if y < 0 and v < 0 else (y, v)

    return game_loop(lambda y, v: -G, 2.0, 0.0, h, round(3 / h), bounce, ("y", "vy"))
