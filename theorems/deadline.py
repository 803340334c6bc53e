"""Time limits for searches."""

import ctypes
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


class OutOfTime(BaseException):
    """A time limit was reached. Not an `Exception`, so that no library handler mistakes it for a result."""


def _quiet_about_time(report: Any, usual: Callable[[Any], object] = sys.unraisablehook) -> None:
    """Python prints whatever is raised in a destructor, where a time limit may happen to land."""
    if report.exc_type is not OutOfTime:
        usual(report)


def within(seconds: float, work: Callable[[], T]) -> T:
    """The result of `work()`, or `OutOfTime` once `seconds` have passed. Limits may nest, in any thread."""
    worker = ctypes.c_ulong(threading.get_ident())
    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
    running = threading.Lock()
    finished = False

    def watch() -> None:
        wait = seconds
        while not running.acquire(timeout=wait) and not finished:
            sys.unraisablehook = _quiet_about_time
            interrupt(worker, ctypes.py_object(OutOfTime))
            wait = 0.1  # again and again: a destructor or an inner limit may swallow the first

    running.acquire()
    try:
        threading.Thread(target=watch, daemon=True).start()
        return work()
    except ctypes.ArgumentError as error:  # how ctypes reports what is raised while it converts arguments
        if OutOfTime.__name__ in str(error):
            raise OutOfTime from None
        raise
    finally:
        finished = True
        running.release()
