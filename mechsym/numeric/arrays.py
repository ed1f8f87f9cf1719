"""Graphs as plain NumPy functions, made by `sympy.lambdify`. They broadcast over all their arguments."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy
from sympy.printing.numpy import NumPyPrinter
lazy from scipy import special

from mechsym.model.model import Model
from mechsym.numeric.dynamics import Dynamics, Normalise
from mechsym.numeric.evaluate import Values, listed
from mechsym.numeric.graph import Graph, Number, Value, ancestry
from mechsym.numeric.methods import Method

_OPERATORS: dict[str, Callable[..., sympy.Expr]] = {
    "add": lambda a, b: sympy.Add(a, b, evaluate=False),
    "sub": lambda a, b: sympy.Add(a, -b, evaluate=False),
    "mul": lambda a, b: sympy.Mul(a, b, evaluate=False),
    "div": lambda a, b: sympy.Mul(a, 1 / b, evaluate=False),
    "neg": lambda a: -a,
    "rsqrt": lambda a: a ** sympy.Float(-0.5),
}
_UFUNCS = {
    "lt": "less",
    "le": "less_equal",
    "eq": "equal",
    "and": "logical_and",
    "or": "logical_or",
    "not": "logical_not",
    "max": "maximum",
    "min": "minimum",
    "tgamma": "gamma",
}
_FROM_SCIPY = {"erf", "erfc", "gamma"}


def lambdified(inputs: Sequence[Value], outputs: Sequence[Number]) -> Callable[..., list[Any]]:
    """A function of NumPy floats or arrays, one for each input. The graph must have inlined its routines."""
    names = {node: sympy.Symbol(f"x{node.index}") for node in (*inputs, *ancestry(outputs))}
    functions: dict[str, Any] = {"inf": math.inf, "nan": math.nan}

    def operand(x: Number) -> sympy.Expr:
        if type(x) is Value:
            return names[x]
        return sympy.Float(float(x), 17) if math.isfinite(x) else sympy.Symbol(repr(x))

    def formula(node: Value) -> sympy.Expr:
        if node.op in _OPERATORS:
            return _OPERATORS[node.op](*map(operand, node.args))
        name = _UFUNCS.get(node.op, node.op)
        functions[f"{name}_"] = _library_function(name)
        return sympy.Function(f"{name}_")(*map(operand, node.args))

    lines = [(name, formula(node)) for node, name in names.items() if node.op != "input"]
    return sympy.lambdify(
        [names[node] for node in inputs],
        list(map(operand, outputs)),
        modules=[functions],
        printer=NumPyPrinter({"allow_unknown_functions": True, "order": "none"}),
        cse=lambda results: (lines, results),
        use_imps=False,
        docstring_limit=0,
    )


def _library_function(name: str) -> Any:
    if name not in _FROM_SCIPY:
        return getattr(np, name)
    return getattr(special, name)


def field(model: Model) -> Callable[[Any, Sequence[Any], Sequence[Any]], np.ndarray]:
    """rate(t, state, parameters), in the orders of `model.state` and `model.parameters`.

    The result has a row for each variable. Kinks are taken literally, and walls, friction and resets are
    left out. Where the rate is undefined it is NaN.
    """
    if field not in model.memo:
        graph = Graph(inline_below=math.inf)
        dynamics = Dynamics(model, graph, model.parameters)
        t, y = graph.input(), graph.inputs(dynamics.size)
        model.memo[field] = lambdified([t, *y, *graph.parameters], dynamics.open_rate(t, y))
    function = model.memo[field]

    def rate(t: Any, state: Sequence[Any], parameters: Sequence[Any]) -> np.ndarray:
        arguments = [np.asarray(x, dtype=float) for x in (t, *state, *parameters)]
        rates = np.empty((len(state), *np.broadcast_shapes(*{x.shape for x in arguments})))
        with np.errstate(all="ignore"):
            for i, row in enumerate(function(*arguments)):
                rates[i] = row
        return rates

    return rate


def step_function(
    model: Model, method: Method, values: Values, normalise: Normalise = True
) -> Callable[..., list[Any]]:
    """step(t, h, *state), with the parameter values built in. Kinks are taken literally."""
    graph = Graph(inline_below=math.inf)
    dynamics = Dynamics(model, graph, ())
    dynamics.parameters.update(zip(model.parameters, listed(values, model.parameters), strict=True))
    t, h, y = graph.input(), graph.input(), graph.inputs(dynamics.size)
    return lambdified([t, h, *y], list(dynamics.step(method, t, y, h, normalise)))
