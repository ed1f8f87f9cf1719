"""The catalogue's own questions, and an integrator that shares nothing with ours."""

from functools import cache

from scipy.integrate import solve_ivp

import mechsym as ms

entry = cache(ms.load)


@cache
def answers(name):
    """The answer to each question of the file that is not a sketch, in order."""
    system = entry(name)
    return [system.ask(part.question) for part in system.problem.parts if part.kind != "sketch"]


def numbers(name, *indices):
    return [float(answers(name)[index]) for index in indices]


def value(answer, **values):
    """An answer's formula at other values than those given."""
    expr = answer.expr
    return float(expr.subs({name: values[name.name] for name in expr.free_symbols}))


def integrate(rate, start, end, stop=None):
    """The time and state at `end`, or where `stop` first changes sign."""
    if stop:
        stop.terminal = True
    run = solve_ivp(rate, (0, end), start, method="DOP853", rtol=1e-11, atol=1e-12, events=stop)
    assert run.status == (1 if stop else 0)
    return run.t[-1], run.y[:, -1]
