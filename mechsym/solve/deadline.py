"""A limit on the processor time of algebra done in this process, with no signals and no fork."""

import ctypes
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

Value = TypeVar("Value")
_POLL_SECONDS = 0.05
_REPEAT_SECONDS = 0.25


class OutOfTime(BaseException):
    """Not an Exception, so that no handler inside a library swallows it."""


def within(seconds: float, function: Callable[..., Value], *arguments: Any) -> Value:
    """Call `function`, and raise OutOfTime in it once it has computed for `seconds`.

    This stops Python code only. What may be stuck in one huge number belongs in `worker.attempt`.
    """
    caller = ctypes.c_ulong(threading.get_ident())
    limit = time.process_time() + seconds
    finished = threading.Event()
    interrupting = threading.Lock()

    def watch() -> None:
        # More than once if need be: an exception that lands in a finalizer is swallowed.
        pause = _POLL_SECONDS
        while not finished.wait(pause):
            with interrupting:
                if time.process_time() > limit and not finished.is_set():
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(caller, ctypes.py_object(OutOfTime))
                    pause = _REPEAT_SECONDS

    try:
        try:
            threading.Thread(target=watch, daemon=True).start()
            return function(*arguments)
        finally:
            with interrupting:
                finished.set()
    finally:
        finished.set()  # In case the exception landed in the clause above.
