"""Leaves no process and no half-written file behind when a signal stops the program."""

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from theorems.errors import InputError

STOPS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back the signals that stop a program until the end of a short block."""
    held: list[int] = []
    try:
        with _handling([number for number in STOPS if signal.getsignal(number) is not None], held.append):
            yield
    finally:
        for number in held:
            signal.raise_signal(number)


def before_dying(clean_up: Callable[[], None]) -> AbstractContextManager[None]:
    """Within the block, clean up before a signal that would end the program with no `finally` run."""

    def die(number: int) -> None:
        clean_up()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    return _handling([number for number in STOPS if signal.getsignal(number) is signal.SIG_DFL], die)


def kill_family(pid: int) -> None:
    """Kill a child that has not been waited for, and whatever it started."""
    with suppress(psutil.Error):
        child = psutil.Process(pid)
        for process in (child, *child.children(recursive=True)):
            with suppress(psutil.Error):
                process.kill()


def check_writable(path: Path) -> None:
    """Refuse, before any long work, a file that `write_whole` could not write."""
    if os.path.isdir(path):
        raise InputError(f"cannot write {path}: it is a folder")
    if not os.path.isdir(path.parent):
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: its folder is read-only")


def write_whole(path: Path, contents: bytes) -> None:
    """The file appears whole or not at all."""
    try:
        with uninterrupted(), TemporaryDirectory(dir=path.parent) as folder:
            (draft := Path(folder, path.name)).write_bytes(contents)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def _handling(numbers: Iterable[int], handler: Callable[[int], object]) -> Iterator[None]:
    before: dict[int, Any] = {}
    try:
        if threading.current_thread() is threading.main_thread():  # no other thread may set a handler
            for number in numbers:
                before[number] = signal.signal(number, lambda number, _: handler(number))
        yield
    finally:
        for number, usual in before.items():
            signal.signal(number, usual)
