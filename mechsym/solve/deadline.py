"""A limit on the processor time of algebra done in this process, with no signals and no fork."""

import ctypes
import math
import threading
import time
from collections.abc import Callable
from typing import Any

_POLL_SECONDS = 0.05
_REPEAT_SECONDS = 0.2
_THIS_THREAD = threading.local()


class OutOfTime(BaseException):
    """Not an Exception, so that no handler inside a library swallows it."""


class _Watch:
    """One thread watches all of a caller's nested limits.

    An interruption may land anywhere, so the caller must not start threads or use locks written in Python
    while one can come: it would wait for ever on what it left half done.
    """

    def __init__(self) -> None:
        self.caller = ctypes.c_ulong(threading.get_ident())
        self.limits = [math.inf]
        self.interrupting = threading.Lock()
        threading.Thread(target=self._run, daemon=True).start()

    def _run(self) -> None:
        while self.limits:
            time.sleep(_POLL_SECONDS)
            with self.interrupting:
                is_late = time.process_time() > min(self.limits, default=math.inf)
                if is_late:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(self.caller, ctypes.py_object(OutOfTime))
            # It comes again if need be: an exception that lands in a finalizer is swallowed.
            time.sleep(_REPEAT_SECONDS * is_late)


def within[Value](seconds: float, function: Callable[..., Value], *arguments: Any) -> Value:
    """Call `function`, and raise OutOfTime in it once it has computed for `seconds`.

    This stops Python code only. What may be stuck in one huge number belongs in `worker.attempt`.
    """
    watch = getattr(_THIS_THREAD, "watch", None)
    depth = len(watch.limits) if watch else 0
    if watch is None or not depth:
        watch = _THIS_THREAD.watch = _Watch()
    try:
        try:
            watch.limits.append(time.process_time() + seconds)
            return function(*arguments)
        finally:
            with watch.interrupting:
                del watch.limits[depth:]
    finally:
        del watch.limits[depth:]  # In case the exception landed in the clause above.
