"""A single run has lanes to spare, so calls of one routine that do not wait for each other are made as one."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from mechsym.numeric.elementary import KERNELS
from mechsym.numeric.graph import Routine, Value

_KERNEL_COST = 20
_COST_PER_NUMBER_PACKED = 4
_MOST_NODES = 1500
"""A longer routine would take longer to compile a second time than most runs gain."""


def in_bundles(nodes: Sequence[Value], lanes: int, vector_ops: Collection[str]) -> Iterator[list[Value]]:
    """`nodes` in an order that keeps each after its arguments. A list of several is one bundle of calls."""
    routines = {node.args[0] for node in nodes if node.op == "call"}
    worthwhile = {routine for routine in routines if _gains(routine, vector_ops)}
    depths: dict[Value, int] = {}
    calls: dict[int, dict[Routine, list[Value]]] = defaultdict(lambda: defaultdict(list))
    others: dict[int, list[Value]] = defaultdict(list)
    for node in nodes:
        is_bundled = node.op == "call" and node.args[0] in worthwhile
        depth = depths[node] = is_bundled + max(depths.get(arg, 0) for arg in node.args)
        (calls[depth][node.args[0]] if is_bundled else others[depth]).append(node)
    for depth in sorted({*calls, *others}):
        for group in calls[depth].values():
            yield from (group[first : first + lanes] for first in range(0, len(group), lanes))
        yield from ([node] for node in others[depth])


def _gains(routine: Routine, vector_ops: Collection[str]) -> bool:
    if len(routine.body) > _MOST_NODES or any(node.op not in vector_ops for node in routine.body):
        return False
    cost = sum(_KERNEL_COST if node.op in (*KERNELS, "rsqrt", "sqrt", "div") else 1 for node in routine.body)
    return cost > _COST_PER_NUMBER_PACKED * (len(routine.arguments) + len(routine.results))
