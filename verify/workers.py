"""Does tasks side by side in forked processes, which inherit them. Without fork, one after another."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

import cloudpickle
import loky
import sympy as sp

from verify.stopping import STOPS, before_dying, kill_family, uninterrupted

T = TypeVar("T")
USUAL_WORKERS = 8  # at most, unless more are asked for


def side_by_side(
    tasks: Sequence[Callable[[], T]], workers: int | None = None
) -> Generator[tuple[int, T | None]]:
    """Each task's position and result as they come in. The result is None if the worker died."""
    count = min(workers or min(loky.cpu_count(), USUAL_WORKERS), len(tasks))
    if (
        count == 1
        or "fork" not in multiprocessing.get_all_start_methods()
        or multiprocessing.current_process().daemon
    ):
        yield from enumerate(task() for task in tasks)
        return
    waiting = list(reversed(range(len(tasks))))
    processes: dict[Any, Any] = {}
    running: dict[Any, int] = {}

    def start() -> Connection:
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("fork").Process(
            target=_serve, args=(theirs, tasks), daemon=True
        )
        with uninterrupted():
            process.start()
            processes[ours] = process
        theirs.close()
        return ours

    def assign(line: Any) -> None:
        running[line] = waiting.pop()
        line.send(running[line])

    def stop() -> None:
        for line, process in processes.items():
            if process.is_alive():
                kill_family(process.pid)
            process.join()
            line.close()

    with before_dying(stop):
        try:
            for _ in range(count):
                assign(start())
            while running:
                for line in wait(list(running)):
                    position, result = running.pop(line), _received(line)
                    if waiting:
                        assign(start() if result is None else line)
                    yield position, result
        finally:
            with uninterrupted():
                stop()


def _received(line: Any) -> Any:
    try:
        data = line.recv_bytes()
    except (EOFError, ConnectionError):
        return None
    with sp.evaluate(False):  # or sympy would try to decide each relation again
        answer = pickle.loads(data)
    if isinstance(answer, Exception):
        raise answer
    return answer


def _serve(line: Connection, tasks: Sequence[Callable[[], object]]) -> None:
    """Ctrl-C is the parent's to answer. If the parent is killed outright, the worker follows."""
    for number in STOPS:
        signal.signal(number, signal.SIG_DFL if number == signal.SIGTERM else signal.SIG_IGN)
    threading.Thread(target=_follow_parent, daemon=True).start()
    while True:
        task = tasks[line.recv()]
        try:
            answer = task()
        except Exception as error:
            answer = error
        line.send_bytes(cloudpickle.dumps(answer))


def _follow_parent() -> None:
    multiprocessing.parent_process().join()  # type: ignore[union-attr]
    os._exit(1)
