"""Graphs as LLVM assembly.

Every function is `i1 (ptr source, ptr target, ptr constants)`. Each pointer is to an array of slots, and a
slot holds one double for each lane. Whatever depends on parameters alone is computed by `prepare`, once.
"""

import re
import struct
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from mechsym.numeric.bundles import in_bundles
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


_VECTOR_OPS = {*_TEMPLATES, *_BIT_TEMPLATES, *_INTRINSICS, *KERNELS, "rsqrt"}


class Assembly:
    """The text of one module, and the count of its constants. A register holds `register` doubles."""

    def __init__(self, graph: Graph, functions: Mapping[str, Function], lanes: int, register: int) -> None:
        self.lanes, self.register = lanes, register
        self.constants: dict[Value, int] = {}
        self.routines: dict[tuple[Routine, int], str] = {}
        self.declarations: set[str] = set()
        self.definitions: list[str] = []
        for name, function in functions.items():
            self.define(name, function, lanes)
        self.define("prepare", Function(graph.parameters, list(self.constants)), lanes, hoisting=False)
        self.text = "\n".join([*sorted(self.declarations), *self.definitions, _ATTRIBUTES])

    def define(self, name: str, function: Function, lanes: int, hoisting: bool = True) -> None:
        body = _Body(self, function, lanes, hoisting)
        header = f"define zeroext i1 @{name}(ptr %source, ptr %target, ptr noalias %constants) #0 {{"
        self.definitions.append("\n".join([header, *body.lines, "}"]))

    def routine(self, routine: Routine, lanes: int) -> str:
        if (key := (routine, lanes)) not in self.routines:
            self.routines[key] = f"routine{len(self.routines)}"
            self.define(self.routines[key], Function(routine.arguments, routine.results), lanes)
        return self.routines[key]


_ATTRIBUTES = 'attributes #0 = { nounwind "prefer-vector-width"="512" "min-legal-vector-width"="512" }'


class _Body:
    def __init__(self, module: Assembly, function: Function, lanes: int, hoisting: bool) -> None:
        self.module, self.lanes, self.hoisting = module, lanes, hoisting
        kinds = {"D": "double", "I": "i64", "B": "i1"}
        self.types = {key: kind if lanes == 1 else f"<{lanes} x {kind}>" for key, kind in kinds.items()}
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
        nodes = list(filter(self.is_pending, ancestry(outputs, self.is_pending)))
        for bundle in in_bundles(nodes, self.module.register, _VECTOR_OPS) if self.lanes == 1 else zip(nodes):
            if len(bundle) > 1:
                self.call_together(bundle)
            elif bundle[0] not in self.names:
                self.names[bundle[0]] = self.instruction(bundle[0])
        for output in outputs:
            self.name(output)

    def is_pending(self, node: Value) -> bool:
        is_loaded = node.op == "input" or (self.hoisting and not varies(node) and node.op not in _TESTS)
        return not (is_loaded or node in self.names)

    def literal(self, x: float | int, kind: str = "double") -> str:
        written = "0x" + struct.pack(">d", x).hex() if kind == "double" else str(x)
        return written if self.lanes == 1 else f"splat ({kind} {written})"

    def name(self, x: Number) -> str:
        if type(x) is not Value:
            return self.literal(x)
        if x not in self.names:
            constants = self.module.constants
            if x in self.slots:
                self.names[x] = self.load("%source", self.slots[x])
            else:
                self.names[x] = self.constant(constants.setdefault(x, len(constants)))
        return self.names[x]

    def constant(self, slot: int) -> str:
        if self.lanes == self.module.lanes:
            return self.load("%constants", slot)
        name = f"%c{slot}"
        self.lines += [
            f"{name}p = getelementptr double, ptr %constants, i64 {slot}",
            f"{name} = load double, ptr {name}p",
        ]
        return self.packed([name] * self.lanes)

    def packed(self, numbers: Sequence[str]) -> str:
        partial = "poison"
        for lane, number in enumerate(numbers):
            filled = f"%k{len(self.lines)}"
            self.lines.append(
                f"{filled} = insertelement <{len(numbers)} x double> {partial}, double {number}, i32 {lane}"
            )
            partial = filled
        return partial

    def address(self, base: str, slot: int) -> str:
        name = f"%p{len(self.lines)}"
        self.lines.append(f"{name} = getelementptr double, ptr {base}, i64 {slot * self.lanes}")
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
                expanded(node)
                if op in KERNELS
                else inverse_root(node.args[0], self.lanes % 8 == 0 and self.module.register == 8)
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
            suffix = "f64" if self.lanes == 1 else f"v{self.lanes}f64"
            self.external(f"llvm.{op}.{suffix}", self.types["D"], result, args)
        else:
            self.lane_by_lane(op, result, args)
        return result

    def call(self, node: Value) -> str:
        routine, *args = node.args
        for slot, arg in enumerate(args):
            self.store(arg, "%scratch", slot)
        self.scratch = max(self.scratch, len(args), len(routine.results))
        name = self.module.routine(routine, self.lanes)
        self.lines.append(f"%v{node.index} = call i1 @{name}(ptr %scratch, ptr %scratch, ptr %constants)")
        for slot in range(len(routine.results)):
            self.names[node.graph.node("result", node, slot)] = self.load("%scratch", slot)
        return ""

    def call_together(self, calls: Sequence[Value]) -> None:
        """One call with a lane for each. Spare lanes repeat the last."""
        routine, lanes = calls[0].args[0], self.module.register
        padded = [*calls, *[calls[-1]] * (lanes - len(calls))]
        for slot in range(len(routine.arguments)):
            numbers = self.packed([self.name(call.args[1 + slot]) for call in padded])
            self.lines.append(
                f"store <{lanes} x double> {numbers}, ptr {self.address('%scratch', slot * lanes)}, align 8"
            )
        self.scratch = max(self.scratch, lanes * len(routine.arguments), lanes * len(routine.results))
        name = self.module.routine(routine, lanes)
        self.lines.append(f"%v{calls[0].index} = call i1 @{name}(ptr %scratch, ptr %scratch, ptr %constants)")
        for lane, call in enumerate(calls):
            self.names[call] = ""
            for slot in range(len(routine.results)):
                self.names[call.graph.node("result", call, slot)] = self.load("%scratch", slot * lanes + lane)

    def on_bits(self, template: str, result: str, args: list[str]) -> None:
        real, integer = self.types["D"], self.types["I"]
        bits = [f"{result}b{i}" for i in range(len(args))]
        self.lines += [
            f"{name} = bitcast {real} {x} to {integer}" for name, x in zip(bits, args, strict=True)
        ]
        template = re.sub(r"<(\d+)>", lambda number: self.literal(int(number[1]), "i64"), template)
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
        for first in range(0, self.lanes, 8):
            stem = f"{result}l{first}"
            filled = result if first + 8 == self.lanes else stem
            self.lines += [
                f"{stem}a = call {register} @llvm.vector.extract({real} {x}, i64 {first})",
                f"{stem}r = call {register} @{name}({register} {stem}a, {register} poison, i8 -1)",
                f"{filled} = call {real} @llvm.vector.insert({real} {partial}, {register} {stem}r, i64 {first})",
            ]
            partial = filled

    def lane_by_lane(self, name: str, result: str, args: list[str]) -> None:
        """A function of the C library, which takes one number at a time."""
        lanes, real = self.lanes, self.types["D"]
        if lanes == 1:
            self.external(name, real, result, args)
            return
        for lane in range(lanes):
            stem = f"{result}l{lane}"
            self.lines += [f"{stem}a{i} = extractelement {real} {x}, i32 {lane}" for i, x in enumerate(args)]
            self.external(name, "double", stem, [f"{stem}a{i}" for i in range(len(args))])
        gathered = self.packed([f"{result}l{lane}" for lane in range(lanes)])
        self.lines.append(f"{result} = bitcast {real} {gathered} to {real}")

    def finish(self, stop: Number) -> None:
        if type(stop) is not Value:
            self.lines.append(f"ret i1 {int(stop)}")
            return
        mask = f"i{self.lanes}"
        self.lines.append(f"%mask = bitcast {self.types['B']} {self.names[stop]} to {mask}")
        self.lines += [f"%stop = icmp ne {mask} %mask, 0", "ret i1 %stop"]
