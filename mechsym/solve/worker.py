"""SymPy's general routines hang on ordinary input, so they run in a process that can be killed."""

import atexit
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

lazy from sympy.polys.polyerrors import BasePolynomialError

_STARTUP_SECONDS = 30
_turn = threading.Lock()
_idle: list[subprocess.Popen[bytes]] = []


def attempt(function: Callable[..., Any], *arguments: Any, seconds: float = 2, **options: Any) -> Any:
    """The result of an importable function, or None if it fails or takes longer than `seconds`."""
    request = pickle.dumps((function, arguments, options))
    with _turn:
        process = _idle.pop() if _idle else _start()
        try:
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                result = _exchange(process, request, seconds)
                _idle.append(process)
                return result
            return None
        finally:
            if process not in _idle:
                _stop(process)


def _start() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", __file__]
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
    # Starting up does not count against the first call's time.
    with suppress(EOFError, OSError):
        _exchange(process, pickle.dumps(sys.path), _STARTUP_SECONDS)
    return process


def _exchange(process: subprocess.Popen[bytes], request: bytes, seconds: float) -> Any:
    assert process.stdin and process.stdout
    timer = threading.Timer(seconds, process.kill)
    timer.start()
    try:
        process.stdin.write(request)
        process.stdin.flush()
        return pickle.load(process.stdout)
    finally:
        timer.cancel()


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError):
        process.communicate()


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _stop(_idle.pop())


def _serve() -> None:
    """Answer requests until the pipe closes. Any other failure ends the process, which reads as None."""
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    sys.path[:] = pickle.load(requests)
    result = None
    while True:
        replies.write(pickle.dumps(result))
        replies.flush()
        function, arguments, options = pickle.load(requests)
        try:
            result = function(*arguments, **options)
        except NotImplementedError, ValueError, TypeError, ArithmeticError, BasePolynomialError:
            result = None


if __name__ == "__main__":
    _serve()
