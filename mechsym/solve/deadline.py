"""A limit on the processor time of algebra done in this process, with no signals and no fork."""

import ctypes
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

Value = TypeVar("Value")
_POLL_SECONDS = 0.05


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
        while not finished.wait(_POLL_SECONDS):
            with interrupting:
                if time.process_time() > limit and not finished.is_set():
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(caller, ctypes.py_object(OutOfTime))
                    return

    threading.Thread(target=watch, daemon=True).start()
    try:
        return function(*arguments)
    finally:
        with interrupting:
            finished.set()
