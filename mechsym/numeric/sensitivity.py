"""How traced values respond to their inputs: derivatives, and how far errors can spread."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from random import Random

from mechsym.numeric.graph import Number, Value, ancestry, apply, is_zero, sign, sqrt, varies, where

_ROOT_PI = math.sqrt(math.pi)
_FEW_DIVISIONS = 8
"""Through a longer elimination the worst case grows exponentially, while real errors mostly cancel."""

_PARTIALS: dict[str, Callable[..., tuple[Number, ...]]] = {
    "add": lambda f, a, b: (1.0, 1.0),
    "sub": lambda f, a, b: (1.0, -1.0),
    "neg": lambda f, a: (-1.0,),
    "mul": lambda f, a, b: (b, a),
    "div": lambda f, a, b: (apply("div", 1.0, b), -f / b),
    # At rest, the slope of |v| v is zero rather than 0/0.
    "sqrt": lambda f, a: (where(a > 0, 0.5 / f, 0.0),),
    "rsqrt": lambda f, a: (-0.5 * f * (f * f),),
    "pow": lambda f, a, b: (b * apply("pow", a, b - 1), where(a > 0, f * apply("log", a), 0.0)),
    "fabs": lambda f, a: (sign(a),),
    "exp": lambda f, a: (f,),
    "log": lambda f, a: (1 / a,),
    "sin": lambda f, a: (apply("cos", a),),
    "cos": lambda f, a: (-apply("sin", a),),
    "asin": lambda f, a: (1 / sqrt(1 - a * a),),
    "acos": lambda f, a: (-1 / sqrt(1 - a * a),),
    "atan": lambda f, a: (1 / (1 + a * a),),
    "atan2": lambda f, a, b: (b / (a * a + b * b), -a / (a * a + b * b)),
    "sinh": lambda f, a: (apply("cosh", a),),
    "cosh": lambda f, a: (apply("sinh", a),),
    "tanh": lambda f, a: (1 - f * f,),
    "asinh": lambda f, a: (1 / sqrt(a * a + 1),),
    "acosh": lambda f, a: (1 / sqrt(a * a - 1),),
    "atanh": lambda f, a: (1 / (1 - a * a),),
    "erf": lambda f, a: (2 / _ROOT_PI * apply("exp", -a * a),),
    "erfc": lambda f, a: (-2 / _ROOT_PI * apply("exp", -a * a),),
    "tgamma": lambda f, a: ((apply("tgamma", a + 1e-5) - apply("tgamma", a - 1e-5)) / 2e-5,),
}
_CHOICES: dict[str, Callable[..., tuple[Number, Number, Number]]] = {
    "where": lambda test, a, b: (test, a, b),
    "max": lambda a, b: (a > b, a, b),
    "min": lambda a, b: (a < b, a, b),
}


def derivatives(outputs: Sequence[Number], rates: Mapping[Value, Number]) -> list[Number]:
    """The rate of change of each output, where the values in `rates` change so and nothing else does."""
    nodes = ancestry(outputs, lambda node: varies(node) and node not in rates)
    return _propagate(outputs, nodes, rates, lambda node, terms: sum((p * d for p, d in terms), 0.0))


def jacobian(outputs: Sequence[Number], variables: Collection[Value]) -> list[list[Number]]:
    held = dict.fromkeys(variables, 0.0)
    columns = [derivatives(outputs, held | {variable: 1.0}) for variable in variables]
    return [list(row) for row in zip(*columns, strict=True)]


def spreads(outputs: Sequence[Number], sizes: Mapping[Value, Number]) -> list[Number]:
    """The size of what cancels in each output: times ε, this bounds its rounding error.

    The values in `sizes` are taken to be that large, and other inputs to be as large as they are.
    """

    nodes = ancestry(outputs, lambda node: node not in sizes)
    if sum(node.op == "div" and node.varies for node in nodes) <= _FEW_DIVISIONS:
        return _propagate(outputs, nodes, sizes, _worst_case)
    first, second = (_sampled(outputs, nodes, sizes, Random(seed)) for seed in (1, 2))
    return [abs(a) + abs(b) + abs(output) for a, b, output in zip(first, second, outputs, strict=True)]


def _worst_case(node: Value, terms: list[tuple[Number, Number]]) -> Number:
    inherited = sum((abs(partial) * size for partial, size in terms), 0.0)
    return inherited if node.op in ("neg", "fabs") else inherited + abs(node) / 2


def _sampled(
    outputs: Sequence[Number], nodes: list[Value], sizes: Mapping[Value, Number], random: Random
) -> list[Number]:
    """The effect of one made-up set of errors, with their signs."""

    def combine(node: Value, terms: list[tuple[Number, Number]]) -> Number:
        return sum((partial * error for partial, error in terms), random.uniform(-2, 2) * node)

    return _propagate(
        outputs, nodes, {node: random.uniform(-2, 2) * size for node, size in sizes.items()}, combine
    )


def _propagate(
    outputs: Sequence[Number],
    nodes: list[Value],
    seeds: Mapping[Value, Number],
    combine: Callable[[Value, list[tuple[Number, Number]]], Number],
) -> list[Number]:
    found = dict(seeds)
    for node in nodes:
        if node in found:
            continue
        if node.op in _CHOICES:
            test, a, b = _CHOICES[node.op](*node.args)
            found[node] = where(test, found.get(a, 0.0), found.get(b, 0.0))
        elif node.op in _PARTIALS or node.op == "input":
            changes = [found.get(arg, 0.0) for arg in node.args]
            partials = () if all(map(is_zero, changes)) else _PARTIALS[node.op](node, *node.args)
            found[node] = combine(node, list(zip(partials, changes, strict=False)))
    return [found.get(output, 0.0) for output in outputs]
