"""Checks claims side by side in forked processes, which inherit them. Without fork, one after another."""

import multiprocessing
import pickle
import signal
from collections.abc import Generator, Sequence
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from typing import Any

import cloudpickle
import loky
import sympy as sp

from theorems.claim import Claim
from verify.checks.results import LAYERS, ClaimResult, Evidence, Options
from verify.checks.verdicts import check_claim, concluded

MOST_WORKERS = 8


def checked(claims: Sequence[Claim], options: Options, workers: int | None = None) -> Generator[ClaimResult]:
    """The results as they come in."""
    count = min(workers or min(loky.cpu_count(), MOST_WORKERS), len(claims))
    if (
        count == 1
        or "fork" not in multiprocessing.get_all_start_methods()
        or multiprocessing.current_process().daemon
    ):
        yield from (check_claim(claim, options) for claim in claims)
        return
    waiting = list(reversed(range(len(claims))))
    processes: dict[Any, Any] = {}
    tasks: dict[Any, int] = {}

    def start() -> Connection:
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("fork").Process(
            target=_serve, args=(theirs, [ours, *processes], claims, options), daemon=True
        )
        process.start()
        theirs.close()
        processes[ours] = process
        return ours

    def assign(line: Any) -> None:
        tasks[line] = waiting.pop()
        line.send(tasks[line])

    try:
        for _ in range(count):
            assign(start())
        while tasks:
            for line in wait(list(tasks)):
                claim = claims[tasks.pop(line)]
                result = _received(line, claim)
                if waiting:
                    assign(line if result else start())
                yield result or concluded(
                    claim, dict.fromkeys(LAYERS, Evidence("skipped", "the worker died")), 0
                )
    finally:
        for line, process in processes.items():
            process.kill()
            process.join()
            line.close()


def _received(line: Any, claim: Claim) -> ClaimResult | None:
    try:
        data = line.recv_bytes()
    except (EOFError, ConnectionError):
        return None
    with sp.evaluate(False):  # or sympy would try to decide each relation again
        answer = pickle.loads(data)
    if isinstance(answer, Exception):
        raise answer
    return replace(answer, claim=claim)


def _serve(line: Connection, inherited: list[Connection], claims: Sequence[Claim], options: Options) -> None:
    """Ctrl-C is the parent's to answer. If the parent is killed, the line closes and the worker ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for other in inherited:
        other.close()
    try:
        while True:
            claim = claims[line.recv()]
            try:
                answer: Any = replace(check_claim(claim, options), claim=None)  # type: ignore[arg-type]
            except Exception as error:
                error.add_note(f"while checking {claim.id}")
                answer = error
            line.send_bytes(cloudpickle.dumps(answer))
    except (EOFError, ConnectionError):
        return
