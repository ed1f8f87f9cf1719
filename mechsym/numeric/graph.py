"""Traced arithmetic: computing with `Value`s records a graph, in which equal work appears once.

Plain floats and bools mix freely with values, and are folded as they go. There are no branches, only
`where`, so one graph serves a single run and a vector of runs alike.
"""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np

type Number = Any
"""A `Value`, or a float or bool that is already known."""

EPSILON = 2.0**-52

_FOLDED: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "neg": operator.neg,
    "lt": operator.lt,
    "le": operator.le,
    "eq": operator.eq,
    "not": operator.not_,
    "max": max,
    "min": min,
    "rsqrt": lambda x: apply("div", 1.0, apply("sqrt", x)),
    "erf": math.erf,
    "erfc": math.erfc,
    "tgamma": math.gamma,
}
_NUMPY_NAMES = {"div": "divide"}


def _binary(op: str, reflected: bool = False) -> Callable[[Value, Number], Number]:
    def method(self: Value, other: Number) -> Number:
        if isinstance(other, np.ndarray):
            return NotImplemented
        if type(other) is not Value and type(other) is not bool:
            other = float(other)
        return apply(op, other, self) if reflected else apply(op, self, other)

    return method


class Value:
    """One node. It `varies` unless it is made of parameters alone, in which case it is computed once."""

    __slots__ = ("args", "graph", "index", "op", "varies")

    def __init__(self, graph: Graph, op: str, args: tuple[Any, ...], varies: bool) -> None:
        self.graph, self.op, self.args, self.varies = graph, op, args, varies
        self.index = graph.size = graph.size + 1

    __add__, __radd__ = _binary("add"), _binary("add", reflected=True)
    __sub__, __rsub__ = _binary("sub"), _binary("sub", reflected=True)
    __mul__, __rmul__ = _binary("mul"), _binary("mul", reflected=True)
    __truediv__, __rtruediv__ = _binary("div"), _binary("div", reflected=True)
    __lt__, __gt__ = _binary("lt"), _binary("lt", reflected=True)
    __le__, __ge__ = _binary("le"), _binary("le", reflected=True)
    __and__ = __rand__ = _binary("and")
    __or__ = __ror__ = _binary("or")

    def __neg__(self) -> Number:
        return apply("neg", self)

    def __abs__(self) -> Number:
        return apply("fabs", self)

    def __bool__(self) -> bool:
        raise TypeError("A traced value has no truth value yet; choose with `where`.")


class Graph:
    def __init__(self, inline_below: float = 0) -> None:
        self.size = 0
        self.nodes: dict[tuple[Any, ...], Value] = {}
        self.parameters: list[Value] = []
        self.inline_below = inline_below
        """Routines with fewer nodes than this are copied into their callers: faster, but slower to compile."""

    def parameter(self) -> Value:
        self.parameters.append(Value(self, "input", (), varies=False))
        return self.parameters[-1]

    def input(self) -> Value:
        return Value(self, "input", (), varies=True)

    def inputs(self, count: int) -> np.ndarray:
        return vector(self.input() for _ in range(count))

    def node(self, op: str, *args: Any) -> Value:
        key = (op, *args)
        found = self.nodes.get(key)
        if found is None:
            found = self.nodes[key] = Value(self, op, args, op == "call" or any(map(varies, args)))
        return found


def vector(entries: Iterable[Number]) -> np.ndarray:
    return np.fromiter(entries, dtype=object)


def varies(x: Number) -> bool:
    return type(x) is Value and x.varies


def is_zero(x: Number) -> bool:
    """Whether `x` is zero whatever the inputs."""
    return type(x) is not Value and x == 0


def apply(op: str, *args: Number) -> Number:
    shortcut = _SHORTCUTS.get(op)
    if shortcut and (simpler := shortcut(*args)) is not None:
        return simpler
    for arg in args:
        if type(arg) is Value:
            return arg.graph.node(op, *args)
    if op in _FOLDED:
        return _FOLDED[op](*args)
    with np.errstate(all="ignore"):
        return float(getattr(np, _NUMPY_NAMES.get(op, op))(*args))


def _product(a: Number, b: Number) -> Number:
    known, other = (b, a) if type(a) is Value else (a, b)
    if type(known) is Value:
        return a.graph.node("mul", b, a) if b.index < a.index else None
    if type(other) is Value and other.op == "mul" and type(other.args[1]) is not Value:
        return other.args[0] * (known * other.args[1])
    if known in (0, 1, -1):
        return 0.0 if known == 0 else other if known == 1 else -other
    return other.graph.node("mul", other, known) if type(other) is Value else None


def _quotient(a: Number, b: Number) -> Number:
    if type(a) is not Value:
        return 0.0 if a == 0 and type(b) is Value else None
    return a * apply("div", 1.0, b) if type(b) is not Value or (a.varies and not b.varies) else None


def _logic(absorbing: bool) -> Callable[[Number, Number], Number]:
    def shortcut(a: Number, b: Number) -> Number:
        known, other = (b, a) if type(a) is Value else (a, b)
        return None if type(known) is Value else absorbing if known == absorbing else other

    return shortcut


_SHORTCUTS: dict[str, Callable[..., Number]] = {
    "add": lambda a, b: b if is_zero(a) else a if is_zero(b) else None,
    "sub": lambda a, b: -b if is_zero(a) else a if is_zero(b) else None,
    "mul": _product,
    "div": _quotient,
    "neg": lambda a: a.args[0] if type(a) is Value and a.op == "neg" else None,
    "and": _logic(absorbing=False),
    "or": _logic(absorbing=True),
    "where": lambda test, a, b: (a if test else b) if type(test) is not Value else a if a is b else None,
}


def where(test: Number, a: Number, b: Number) -> Number:
    if isinstance(a, np.ndarray):
        return vector(where(test, x, y) for x, y in zip(a, b, strict=True))
    return apply("where", test, a, b)


def negation(test: Number) -> Number:
    return apply("not", test)


def largest(*entries: Number) -> Number:
    """If any comparison meets a NaN, the later entry wins."""
    return reduce(lambda a, b: apply("max", a, b), entries)


def smallest(*entries: Number) -> Number:
    return reduce(lambda a, b: apply("min", a, b), entries)


def sqrt(x: Number) -> Number:
    return apply("sqrt", x)


def sign(x: Number) -> Number:
    return where(x > 0, 1.0, where(x < 0, -1.0, 0.0))


def is_finite(*entries: Number) -> Number:
    return sum(map(abs, entries)) < math.inf


def ancestry(outputs: Iterable[Number], through: Callable[[Value], bool] = lambda _: True) -> list[Value]:
    """The nodes that `outputs` are made from, each after its own arguments."""
    seen: set[Value] = set()
    pending = list(outputs)
    while pending:
        node = pending.pop()
        if type(node) is Value and node not in seen:
            seen.add(node)
            if through(node):
                pending.extend(node.args)
    return sorted(seen, key=operator.attrgetter("index"))


class Routine:
    """A function traced once and then called, so that twelve stages need not compile twelve copies."""

    def __init__(self, graph: Graph, count: int, function: Callable[[np.ndarray], Iterable[Number]]) -> None:
        self.graph = graph
        self.inputs = graph.inputs(count)
        self.outputs = list(function(self.inputs))
        self.results = list(dict.fromkeys(x for x in self.outputs if varies(x) and x.op != "input"))
        nodes = [node for node in ancestry(self.results, varies) if node.varies]
        self.arguments = [node for node in nodes if node.op == "input"]
        self.body = [node for node in nodes if node.op != "input"]

    def __call__(self, arguments: Sequence[Number]) -> np.ndarray:
        if len(self.body) <= max(self.graph.inline_below, len(self.arguments) + len(self.results)):
            return self.inlined(arguments)
        known = dict(zip(self.inputs, arguments, strict=True))
        call = self.graph.node("call", self, *(known[name] for name in self.arguments))
        known |= {result: self.graph.node("result", call, i) for i, result in enumerate(self.results)}
        return vector(known.get(x, x) for x in self.outputs)

    def inlined(self, arguments: Sequence[Number]) -> np.ndarray:
        known = dict(zip(self.inputs, arguments, strict=True))
        for node in self.body:
            args = [known.get(arg, arg) for arg in node.args]
            known[node] = self.graph.node("call", *args) if node.op == "call" else apply(node.op, *args)
        return vector(known.get(x, x) for x in self.outputs)
