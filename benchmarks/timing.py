"""One row of the benchmark table, and the two ways to time something."""

import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    task: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""


def best_time(work: Callable[[], object], repeat: int = 3, calls: int = 1) -> float:
    """The least wall time of one call, over `repeat` rounds of `calls` calls."""

    def one_round() -> float:
        start = time.perf_counter()
        for _ in range(calls):
            work()
        return (time.perf_counter() - start) / calls

    return min(one_round() for _ in range(repeat))


def command_time(*args: str, repeat: int = 1) -> float:
    """The wall time of a `scoreproof` command, start-up included."""

    def run() -> None:
        done = subprocess.run([sys.executable, "-m", "verify", *args], capture_output=True, text=True)
        if done.returncode == 2 or "Traceback" in done.stderr:
            raise RuntimeError(done.stderr)

    return best_time(run, repeat)
