"""Machine code: the one module that touches llvmlite."""

import ctypes
import threading
import weakref
from collections.abc import Callable, Mapping
from functools import cache
from importlib import resources
from typing import Any

import numpy as np
lazy from llvmlite import binding

from mechsym.numeric.assembly import Assembly, Function
from mechsym.numeric.graph import Graph

_QUICK_COMPILE_ABOVE = 12_000
"""Lines of assembly. LLVM's careful code generator needs more than linear time."""
_COMPILING = threading.Lock()


@cache
def _llvm() -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    # LLVM's schedulers undo the interleaving that keeps the processor busy, and take a third of the time.
    for scheduler in ("misched", "post-misched"):
        binding.set_option("mechsym", f"-enable-{scheduler}=false")
    return binding


@cache
def _features() -> Any:
    return _llvm().get_host_cpu_features()


def register_width() -> int:
    """How many doubles a vector register of this processor holds."""
    return 8 if _features().get("avx512f") else 4 if _features().get("avx") else 2


class _Library:
    """Compiled assembly. Its code lives exactly as long as this object."""

    def __init__(self, text: str) -> None:
        llvm = _llvm()
        with _COMPILING:
            # An engine takes its target machine for its own, and a context keeps every constant it has seen.
            machine = llvm.Target.from_default_triple().create_target_machine(
                cpu=llvm.get_host_cpu_name(),
                features=_features().flatten(),
                opt=0 if text.count("\n") > _QUICK_COMPILE_ABOVE else 1,
                jit=True,
            )
            context = llvm.create_context()
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(text, context), machine)
            weakref.finalize(self, _close, self._engine, context).atexit = False
            self._engine.finalize_object()

    def address(self, name: str) -> int:
        return self._engine.get_function_address(name)


def _close(engine: Any, context: Any) -> None:
    """The engine's module lives in the context. Left to the garbage collector, they could go in any order."""
    engine.close()
    context.close()


@cache
def _loops() -> _Library:
    return _Library(resources.files("mechsym.numeric").joinpath("loops.ll").read_text(encoding="utf-8"))


@cache
def loop(name: str, arguments: int) -> Callable[..., int]:
    """A loop of loops.ll. Its arguments are addresses and counts; it runs without the GIL."""
    library = _loops()
    function: Any = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * arguments)(library.address(name))
    # Threads that come here together each compile a library, and the cache keeps only one of them.
    function.library = library
    return function


def address(array: np.ndarray) -> int:
    """ctypes itself refuses an array that is strided or read-only."""
    if array.dtype.char != "d":
        raise TypeError("Machine code takes arrays of doubles.")
    return ctypes.addressof(ctypes.c_char.from_buffer(array.data)) if array.size else 0


def aligned(array: np.ndarray) -> np.ndarray:
    """A copy that starts on a cache line, so that no vector straddles two."""
    buffer = np.empty(array.size + 8)
    skip = -address(buffer) % 64 // 8
    copy = buffer[skip : skip + array.size].reshape(array.shape)
    copy[...] = array
    return copy


class Program:
    """The functions of one graph, compiled for a number of lanes.

    Arrays have a row for each call. A row is a list of slots, or of slots by lanes if there are several.
    """

    def __init__(self, graph: Graph, functions: Mapping[str, Function], lanes: int = 1) -> None:
        assembly = Assembly(graph, functions, lanes, register_width())
        self._library = _Library(assembly.text)
        self.addresses = {name: self._library.address(name) for name in (*functions, "prepare")}
        self._widths = {name: len(function.outputs) for name, function in functions.items()}
        self._widths["prepare"] = len(assembly.constants)

    def constants(self, parameters: Any) -> np.ndarray:
        """What the functions need of the parameters: one row for each row of parameters."""
        rows = np.array(parameters, dtype=float, ndmin=2, copy=None)
        return self.map("prepare", rows, rows)

    def map(self, name: str, rows: np.ndarray, constants: np.ndarray) -> np.ndarray:
        results = np.empty((len(rows), self._widths[name], *rows.shape[2:]))
        self.repeat(name, rows, results, constants)
        return results

    def repeat(self, name: str, source: np.ndarray, target: np.ndarray, constants: np.ndarray) -> int:
        """Call the function on row after row until it says stop, and return the number of calls."""
        return loop("repeat", 8)(
            self.addresses[name],
            *(address(source), source.strides[0]),
            *(address(target), target.strides[0]),
            *(address(constants), constants.strides[0] if len(constants) > 1 else 0),
            min(len(source), len(target)),
        )
