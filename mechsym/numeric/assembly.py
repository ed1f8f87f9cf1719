"""Graphs as LLVM assembly.

Every function is `i1 (ptr source, ptr target, ptr constants)`. Each pointer is to an array of slots, and a
slot holds one double for each lane. Whatever depends on parameters alone is computed by `prepare`, once.
"""

import re
import struct
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from mechsym.numeric.elementary import KERNELS, expanded, inverse_root
from mechsym.numeric.graph import Graph, Number, Routine, Value, ancestry, varies

_TESTS = {"lt", "le", "eq", "and", "or", "not"}
_INTRINSICS = {"sqrt", "fabs", "floor", "fma"}

# {r} is the result and {0}, {1}, {2} the arguments; {D}, {I} and {B} are the double, integer and boolean types.
_TEMPLATES = {
    "add": "{r} = fadd contract {D} {0}, {1}",
    "sub": "{r} = fsub contract {D} {0}, {1}",
    "mul": "{r} = fmul contract {D} {0}, {1}",
    "div": "{r} = fdiv {D} {0}, {1}",
    "neg": "{r} = fneg contract {D} {0}",
    "lt": "{r} = fcmp olt {D} {0}, {1}",
    "le": "{r} = fcmp ole {D} {0}, {1}",
    "eq": "{r} = fcmp oeq {D} {0}, {1}",
    "and": "{r} = and {B} {0}, {1}",
    "or": "{r} = or {B} {0}, {1}",
    "not": "{r} = icmp eq {B} {0}, zeroinitializer",
    "where": "{r} = select {B} {0}, {D} {1}, {D} {2}",
    "max": "{r}t = fcmp ogt {D} {0}, {1}\n{r} = select {B} {r}t, {D} {0}, {D} {1}",
    "min": "{r}t = fcmp olt {D} {0}, {1}\n{r} = select {B} {r}t, {D} {0}, {D} {1}",
}
# These work on the bits {0}, {1} of their arguments, and leave the bits of the result in {r}. <n> is an integer.
_BIT_TEMPLATES = {
    "flip_if_odd": "{r}s = shl {I} {1}, <63>\n{r} = xor {I} {0}, {r}s",
    "two_to": "{r}e = add {I} {0}, <1023>\n{r} = shl {I} {r}e, <52>",
    "exponent": f"{{r}}e = lshr {{I}} {{0}}, <52>\n{{r}} = or {{I}} {{r}}e, <{0x433 << 52}>",
    # A double's bits are nearly its logarithm: this scales them by a factor below 1, held in {1}'s low half.
    "scale_bits": "{r}h = lshr {I} {0}, <32>\n{r}f = and {I} {1}, <4294967295>\n{r} = mul {I} {r}h, {r}f",
}


class Function(NamedTuple):
    inputs: Collection[Value]
    outputs: Collection[Number]
    stop: Number = False
    """The function returns whether this holds in any lane."""


class Assembly:
    """The text of one module, and the count of its constants."""

    def __init__(self, graph: Graph, functions: Mapping[str, Function], lanes: int, has_avx512: bool) -> None:
        self.lanes, self.has_avx512 = lanes, has_avx512
        kinds = {"D": "double", "I": "i64", "B": "i1"}
        self.types = {key: kind if lanes == 1 else f"<{lanes} x {kind}>" for key, kind in kinds.items()}
        self.constants: dict[Value, int] = {}
        self.routines: dict[Routine, str] = {}
        self.declarations: set[str] = set()
        self.definitions: list[str] = []
        for name, function in functions.items():
            self.define(name, function)
        self.define("prepare", Function(graph.parameters, list(self.constants)), hoisting=False)
        self.text = "\n".join([*sorted(self.declarations), *self.definitions, _ATTRIBUTES])

    def define(self, name: str, function: Function, hoisting: bool = True) -> None:
        body = _Body(self, function, hoisting)
        header = f"define zeroext i1 @{name}(ptr %source, ptr %target, ptr noalias %constants) #0 {{"
        self.definitions.append("\n".join([header, *body.lines, "}"]))

    def routine(self, routine: Routine) -> str:
        if routine not in self.routines:
            self.routines[routine] = f"routine{len(self.routines)}"
            self.define(self.routines[routine], Function(routine.arguments, routine.results))
        return self.routines[routine]

    def literal(self, x: float | int, kind: str = "double") -> str:
        written = "0x" + struct.pack(">d", x).hex() if kind == "double" else str(x)
        return written if self.lanes == 1 else f"splat ({kind} {written})"


_ATTRIBUTES = 'attributes #0 = { nounwind "prefer-vector-width"="512" "min-legal-vector-width"="512" }'


class _Body:
    def __init__(self, module: Assembly, function: Function, hoisting: bool) -> None:
        self.module, self.hoisting = module, hoisting
        self.types = module.types
        self.slots = {node: slot for slot, node in enumerate(function.inputs)}
        self.names: dict[Value, str] = {}
        self.lines: list[str] = []
        self.scratch = 1
        self.compute([*function.outputs, function.stop])
        # Every load comes before the first store, so the target may be the source.
        for slot, output in enumerate(function.outputs):
            self.store(output, "%target", slot)
        self.finish(function.stop)
        self.lines.insert(0, f"%scratch = alloca {self.types['D']}, i64 {self.scratch}, align 64")

    def compute(self, outputs: Sequence[Number]) -> None:
        for node in ancestry(outputs, lambda node: node not in self.names and not self.is_loaded(node)):
            if node not in self.names and not self.is_loaded(node):
                self.names[node] = self.instruction(node)
        for output in outputs:
            self.name(output)

    def is_loaded(self, node: Value) -> bool:
        return node.op == "input" or (self.hoisting and not varies(node) and node.op not in _TESTS)

    def name(self, x: Number) -> str:
        if type(x) is not Value:
            return self.module.literal(x)
        if x not in self.names:
            constants = self.module.constants
            if x in self.slots:
                self.names[x] = self.load("%source", self.slots[x])
            else:
                self.names[x] = self.load("%constants", constants.setdefault(x, len(constants)))
        return self.names[x]

    def address(self, base: str, slot: int) -> str:
        name = f"%p{len(self.lines)}"
        self.lines.append(f"{name} = getelementptr double, ptr {base}, i64 {slot * self.module.lanes}")
        return name

    def load(self, base: str, slot: int) -> str:
        address = self.address(base, slot)
        self.lines.append(f"{address}v = load {self.types['D']}, ptr {address}, align 8")
        return address + "v"

    def store(self, x: Number, base: str, slot: int) -> None:
        name, address = self.name(x), self.address(base, slot)
        self.lines.append(f"store {self.types['D']} {name}, ptr {address}, align 8")

    def instruction(self, node: Value) -> str:
        op, result = node.op, f"%v{node.index}"
        if op == "call":
            return self.call(node)
        if op in KERNELS or op == "rsqrt":
            arithmetic = (
                expanded(node) if op in KERNELS else inverse_root(node.args[0], self.module.has_avx512)
            )
            self.compute([arithmetic])
            return self.names[arithmetic]
        args = [self.name(arg) for arg in node.args]
        if op in _TEMPLATES:
            self.lines.append(_TEMPLATES[op].format(*args, r=result, **self.types))
        elif op in _BIT_TEMPLATES:
            self.on_bits(_BIT_TEMPLATES[op], result, args)
        elif op == "rsqrt14":
            self.estimate_inverse_root(result, *args)
        elif op in _INTRINSICS:
            suffix = "f64" if self.module.lanes == 1 else f"v{self.module.lanes}f64"
            self.external(f"llvm.{op}.{suffix}", self.types["D"], result, args)
        else:
            self.lane_by_lane(op, result, args)
        return result

    def call(self, node: Value) -> str:
        routine, *args = node.args
        for slot, arg in enumerate(args):
            self.store(arg, "%scratch", slot)
        self.scratch = max(self.scratch, len(args), len(routine.results))
        name = self.module.routine(routine)
        self.lines.append(f"%v{node.index} = call i1 @{name}(ptr %scratch, ptr %scratch, ptr %constants)")
        for slot in range(len(routine.results)):
            self.names[node.graph.node("result", node, slot)] = self.load("%scratch", slot)
        return ""

    def on_bits(self, template: str, result: str, args: list[str]) -> None:
        real, integer = self.types["D"], self.types["I"]
        bits = [f"{result}b{i}" for i in range(len(args))]
        self.lines += [
            f"{name} = bitcast {real} {x} to {integer}" for name, x in zip(bits, args, strict=True)
        ]
        template = re.sub(r"<(\d+)>", lambda number: self.module.literal(int(number[1]), "i64"), template)
        self.lines.append(template.format(*bits, r=result + "i", **self.types))
        self.lines.append(f"{result} = bitcast {integer} {result}i to {real}")

    def external(self, name: str, kind: str, result: str, args: list[str]) -> None:
        self.module.declarations.add(f"declare {kind} @{name}({', '.join([kind] * len(args))})")
        self.lines.append(f"{result} = call {kind} @{name}({', '.join(f'{kind} {arg}' for arg in args)})")

    def estimate_inverse_root(self, result: str, x: str) -> None:
        """One register at a time, which is all that the instruction takes."""
        real, register, name = self.types["D"], "<8 x double>", "llvm.x86.avx512.rsqrt14.pd.512"
        self.module.declarations.add(f"declare {register} @{name}({register}, {register}, i8)")
        partial = "poison"
        for first in range(0, self.module.lanes, 8):
            stem = f"{result}l{first}"
            filled = result if first + 8 == self.module.lanes else stem
            self.lines += [
                f"{stem}a = call {register} @llvm.vector.extract({real} {x}, i64 {first})",
                f"{stem}r = call {register} @{name}({register} {stem}a, {register} poison, i8 -1)",
                f"{filled} = call {real} @llvm.vector.insert({real} {partial}, {register} {stem}r, i64 {first})",
            ]
            partial = filled

    def lane_by_lane(self, name: str, result: str, args: list[str]) -> None:
        """A function of the C library, which takes one number at a time."""
        lanes, real = self.module.lanes, self.types["D"]
        if lanes == 1:
            self.external(name, real, result, args)
            return
        partial = "poison"
        for lane in range(lanes):
            stem = f"{result}l{lane}"
            self.lines += [f"{stem}a{i} = extractelement {real} {x}, i32 {lane}" for i, x in enumerate(args)]
            self.external(name, "double", stem + "r", [f"{stem}a{i}" for i in range(len(args))])
            filled = result if lane == lanes - 1 else stem
            self.lines.append(f"{filled} = insertelement {real} {partial}, double {stem}r, i32 {lane}")
            partial = filled

    def finish(self, stop: Number) -> None:
        if type(stop) is not Value:
            self.lines.append(f"ret i1 {int(stop)}")
            return
        mask = f"i{self.module.lanes}"
        self.lines.append(f"%mask = bitcast {self.types['B']} {self.names[stop]} to {mask}")
        self.lines += [f"%stop = icmp ne {mask} %mask, 0", "ret i1 %stop"]
