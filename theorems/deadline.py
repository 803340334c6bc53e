"""Time limits for searches."""

import _thread
import ctypes
import sys
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

T = TypeVar("T")
_deadline: ContextVar[float] = ContextVar("deadline", default=float("inf"))  # the nearest enclosing one


class OutOfTime(BaseException):
    """A time limit was reached. Not an `Exception`, so that no library handler mistakes it for a result."""


def _quiet_about_time(report: Any, usual: Callable[[Any], object] = sys.unraisablehook) -> None:
    """Python prints whatever is raised in a destructor, where a time limit may happen to land."""
    if report.exc_type is not OutOfTime:
        usual(report)


def within(seconds: float, work: Callable[[], T]) -> T:
    """The result of `work()`, or `OutOfTime` once `seconds` have passed. Limits may nest, in any thread."""
    if time.monotonic() > _deadline.get():  # an inner limit must not outlive an outer one
        raise OutOfTime
    scope = copy_context()
    scope.run(_deadline.set, min(_deadline.get(), time.monotonic() + seconds))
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
        _thread.start_new_thread(watch, ())  # `Thread.start` can deadlock if an outer limit interrupts it
        return scope.run(work)
    except ctypes.ArgumentError as error:  # how ctypes reports what is raised while it converts arguments
        for stop in (OutOfTime, KeyboardInterrupt):
            if stop.__name__ in str(error):
                raise stop from None
        raise
    finally:
        finished = True
        running.release()
