"""Closed forms on arrays of times, beside the plain NumPy code that SymPy's lambdify makes of them."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import sympy
from scipy.special import ellipj

import mechsym as ms
from benchmarks.measure import Row, best_time

_PENDULUM = ms.equations("x'' = -sin(x)").starting({"x'": 0})
_DRAG = ms.equations("x'' = -10 - k x'").starting({"x": 0, "x'": 10})
_ORBIT = ms.lagrange(T="(x'^2 + y'^2)/2", U="-1/sqrt(x^2 + y^2)").starting({"x": 1, "y": 0, "x'": 0})
_MOTIONS = {
    "linear drag": (_DRAG.given(k=0.3), 3),
    "drag of 1e-12": (_DRAG.given(k=1e-12), 3),
    "pendulum, a million swings": (_PENDULUM.starting({"x": 2}), 1e7),
    "pendulum near the top": (_PENDULUM.starting({"x": "pi - 1e-6"}), 200),
    "ellipse": (_ORBIT.starting({"y'": 1.2}), 1000),
    "near-parabolic orbit": (_ORBIT.starting({"y'": "sqrt(2) - 1e-12"}), 100),
}
_BY_SCIPY = {name: lambda u, m, i=i: ellipj(u, m)[i] for i, name in enumerate(("sn", "cn", "dn"))}


def rows() -> Iterator[Row]:
    for name, (system, until) in _MOTIONS.items():
        solution, setup = system.solve(), system.setup
        formulas = [solution[variable.name].expr.xreplace(setup.values) for variable in setup.model.state]
        plain = sympy.lambdify(system.symbols["t"], formulas, [_BY_SCIPY, "numpy"], cse=True, use_imps=False)
        for count in (100_000, 1_000_000):
            times = np.linspace(0, until, count)
            seconds = best_time(partial(solution.at, times))
            if "y" in system.symbols:
                yield Row(f"evaluate: {name}", f"{count:,} times", seconds)
            else:
                peer = best_time(partial(plain, times))
                note = "the peer has no error control"
                yield Row(f"evaluate: {name}", f"{count:,} times", seconds, "lambdify", peer, note)
