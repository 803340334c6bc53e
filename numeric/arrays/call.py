"""One call of an array function: three passes, each on what the one before has left as NaN."""

import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from threading import Event
from typing import Any

import numpy as np

from numeric.arrays.inputs import Inputs, narrowed
from numeric.arrays.program import Program
from numeric.arrays.running.estimates import Array, everywhere
from numeric.arrays.running.scope import BLOCK, abandoned
from numeric.arrays.statement import Statement

STRETCH = 1 << 19  # of the result, searched at a time for NaNs

# Until it has freed a larger array, glibc gives each block back to the system, and faults it in again.
np.empty(60 * BLOCK)

Means = Callable[[Program, list[Array], int], Array]


@lru_cache(256)
def compiled(statement: Statement, infinite: tuple[tuple[int, int], ...] = ()) -> Program:
    return Program(statement.with_infinities(infinite))


class Call:
    def __init__(self, statement: Statement, program: Program, inputs: Inputs, workers: int | None) -> None:
        self.statement, self.program, self.inputs, self.workers = statement, program, inputs, workers
        self.result = np.empty(inputs.shape)
        self.lanes = max(1, min(BLOCK // program.cost, 4 * BLOCK // inputs.width))
        self.sketches, self.has_gaps, self.failures = 3, False, 0

    def run(self) -> Array:
        if self.result.size:
            self._in_parallel(self._first_pass, self.inputs.blocks(self.lanes))
        if self.has_gaps:
            stretch = min(STRETCH, max(self.lanes, self.result.size // 2 + 1))
            starts = [slice(start, start + stretch) for start in range(0, self.result.size, stretch)]
            self._in_parallel(lambda part: self._fill_gaps(part, self._with_care), starts)
            for part in starts:  # on this thread, since Arb holds Python's lock anyway
                self._fill_gaps(part, self._exactly)
        return self.result[()]

    def _first_pass(self, block: tuple[Any, ...]) -> None:
        self._fill(self.result[block].reshape(-1), self.inputs.columns(block), self._quickly)

    def _fill_gaps(self, part: slice, means: Means) -> None:
        result = self.result.reshape(-1)
        gaps = part.start + np.flatnonzero(np.isnan(result[part]))
        for start in range(0, len(gaps), self.lanes):
            places = gaps[start : start + self.lanes]
            result[places] = self._fill(np.empty(len(places)), self.inputs.columns_at(places), means)

    def _quickly(self, program: Program, columns: list[Array], size: int) -> Array:
        found = program.by_sketch(columns) if self.sketches > 0 and program.sketch else None
        self.sketches += 1 if found else -2  # it is given up if it often fails
        values, complete = found or program.by_estimates(columns, size, np.float64)
        if not complete:
            self.has_gaps = True
        return values

    def _with_care(self, program: Program, columns: list[Array], size: int) -> Array:
        values, lanes = np.full(size, np.nan), np.arange(size)
        for real in (np.float64, np.longdouble) if program.sketch else (np.longdouble,):
            if len(lanes):
                values[lanes] = program.by_estimates([narrowed(x, lanes) for x in columns], len(lanes), real)[
                    0
                ]
                lanes = np.flatnonzero(np.isnan(values))
        return values

    def _exactly(self, program: Program, columns: list[Array], size: int) -> Array:
        values = np.fromiter(program.by_balls(columns, size), float)
        self.failures += int(np.isnan(values).sum())
        return values

    def _fill(self, target: Array, columns: list[Array], means: Means) -> Array:
        """A NaN argument gives NaN, and each pattern of infinite ones has a program of its own."""
        odd = [k for k, x in enumerate(columns) if not _is_finite(x)]
        if not odd:
            target[:] = means(self.program, columns, len(target))
            return target
        target[:] = np.nan
        for lanes, signs in _patterns({k: columns[k] for k in odd}, len(target)):
            some = columns if len(lanes) == len(target) else [narrowed(x, lanes) for x in columns]
            target[lanes] = means(compiled(self.statement, signs), some, len(lanes))
        return target

    def _in_parallel(self, work: Callable[[Any], None], tasks: list[Any]) -> None:
        workers = len(tasks) > 1 and min(self.workers or os.cpu_count() or 1, len(tasks))
        if workers <= 1:
            for task in tasks:
                work(task)
            return
        queue, stopped = iter(tasks), Event()

        def serve() -> None:
            try:
                for task in queue:
                    if not stopped.is_set():
                        work(task)
            except BaseException:
                stopped.set()
                raise

        with ThreadPoolExecutor(workers - 1, initializer=abandoned.set, initargs=(stopped,)) as pool:
            others = [pool.submit(serve) for _ in range(workers - 1)]
            try:
                serve()
                for other in others:
                    other.result()
            finally:
                stopped.set()


def _is_finite(column: Array) -> bool:
    return everywhere(np.isfinite(column)) if column.ndim else math.isfinite(column)


def _patterns(columns: dict[int, Array], size: int) -> Iterator[tuple[Array, tuple[tuple[int, int], ...]]]:
    """The lanes with no NaN, grouped by the position and sign of each infinite argument."""
    pending, signs = np.ones(size, bool), {}
    for position, column in columns.items():
        entries = np.reshape(column, (len(column) if column.ndim else 1, -1))
        pending &= ~np.isnan(entries).any(axis=1)
        sign = np.where((entries == np.inf).any(axis=1), 1, -(entries == -np.inf).any(axis=1).astype(int))
        signs[position] = np.broadcast_to(sign, size)
    while pending.any():
        first = pending.argmax()
        alike = pending.copy()
        for sign in signs.values():
            alike &= sign == sign[first]
        pending &= ~alike
        yield np.flatnonzero(alike), tuple((k, int(sign[first])) for k, sign in signs.items() if sign[first])
