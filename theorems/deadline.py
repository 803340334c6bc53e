"""Time limits for searches."""

import ctypes
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class OutOfTime(BaseException):
    """A time limit was reached. Not an `Exception`, so that no library handler mistakes it for a result."""


def within(seconds: float, work: Callable[[], T]) -> T:
    """The result of `work()`, or `OutOfTime` once `seconds` have passed. Limits may nest, in any thread."""
    worker = ctypes.c_ulong(threading.get_ident())
    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
    running = threading.Lock()
    finished = False

    def watch() -> None:
        wait = seconds
        while not running.acquire(timeout=wait) and not finished:
            interrupt(worker, ctypes.py_object(OutOfTime))
            wait = 0.1  # again and again: a destructor or an inner limit may swallow the first

    running.acquire()
    try:
        threading.Thread(target=watch, daemon=True).start()
        return work()
    finally:
        finished = True
        running.release()
