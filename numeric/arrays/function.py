"""`vectorize`, and the function that it returns."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp

from numeric.arrays.estimates import Array, everywhere
from numeric.arrays.inputs import Inputs, narrowed
from numeric.arrays.program import Program
from numeric.arrays.scope import BLOCK
from numeric.arrays.statement import Statement, state


def vectorize(
    expr: str | sp.Expr,
    args: str | Sequence[str | sp.Symbol] | None = None,
    *,
    given: Any = (),
    workers: int | None = None,
) -> "ArrayFunction":
    """An expression as a broadcasting numpy function of `args`, with pmvs and members on the last axis.

    Every element has a relative error below 1e-11. `given` narrows the valid arguments, and
    `workers` limits the threads, which by default are one for each core.

    >>> crps = vectorize("crps(Normal(mu, sigma), y)", args="y,mu,sigma")
    >>> crps([0.3, 40], 0, 1)
    array([ 0.2693329 , 39.43581042])
    """
    return ArrayFunction(state(expr, args, given), workers)


class ArrayFunction:
    """Made by `vectorize`. Arguments go by position or by name, and the result is float64."""

    def __init__(self, statement: Statement, workers: int | None) -> None:
        self._statement, self._workers = statement, workers
        self.expr = statement.expr
        self.args = tuple(name.name for name in statement.kinds)
        self.__name__ = type(self.expr).__name__
        self.__signature__ = statement.signature()
        self._program = _program(statement, ())

    def __repr__(self) -> str:
        return f"vectorize({str(self.expr)!r}, args={','.join(self.args)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._statement, self._workers)

    def __call__(self, /, *args: Any, **named: Any) -> Array:
        if named or len(args) != len(self.args):
            args = self._statement.arguments(args, named)
        inputs = Inputs(self._statement.kinds, args)
        result = np.empty(inputs.shape)
        if result.size:
            self._first_pass(inputs, result)
            if np.isnan(result.max()):
                self._settle(inputs, result.reshape(-1))
        return result[()]

    def _first_pass(self, inputs: Inputs, result: Array) -> None:
        lanes = _lanes(inputs)

        def fill(blocks: Iterable[tuple[Any, ...]]) -> None:
            for block in blocks:
                target = result[block].reshape(-1)
                for program, which, columns in self._cases(inputs.columns(block), target):
                    size = len(target) if isinstance(which, slice) else len(which)
                    target[which] = program.estimate(columns, size, np.float64)

        blocks = list(inputs.blocks(lanes))
        workers = len(blocks) > 1 and min(self._workers or os.cpu_count() or 1, len(blocks))
        if workers <= 1:
            return fill(blocks)
        queue = iter(blocks)
        with ThreadPoolExecutor(workers - 1) as pool:
            try:
                helpers = [pool.submit(fill, queue) for _ in range(workers - 1)]
                fill(queue)
            finally:
                blocks.clear()  # after an error or Ctrl-C, the threads find nothing more to do
        for helper in helpers:
            helper.result()

    def _settle(self, inputs: Inputs, result: Array) -> None:
        """Recompute what float64 left unknown: in extended precision, and what remains in Arb."""
        failed = 0
        for places in _gaps(result, _lanes(inputs)):
            target = np.empty(len(places))
            for program, which, columns in self._cases(inputs.columns_at(places), target):
                size = len(target[which])
                with np.errstate(all="ignore"):
                    found = np.full(size, program.estimate(columns, size, np.longdouble), float)
                if len(left := np.flatnonzero(np.isnan(found))):
                    found[left] = list(
                        program.compute_exactly([narrowed(x, left) for x in columns], len(left))
                    )
                    failed += int(np.isnan(found).sum())
                target[which] = found
            result[places] = target
        if failed:
            message = (
                f"{self.expr} is undefined or could not be computed at {failed} of the elements; they are NaN"
            )
            warnings.warn(message, RuntimeWarning, stacklevel=3)

    def _cases(self, columns: list[Array], target: Array) -> Iterator[tuple[Program, Any, list[Array]]]:
        """The lanes by their pattern of infinite arguments, since each pattern has its own formula.

        Lanes with a NaN argument are left out, and get NaN in `target`.
        """
        odd = [k for k, x in enumerate(columns) if x.dtype.kind == "f" and not everywhere(np.isfinite(x))]
        if not odd:
            yield self._program, slice(None), columns
            return
        target[:] = np.nan
        missing, code = np.zeros(len(target), bool), np.zeros(len(target), object if len(odd) > 39 else int)
        for k in odd:
            entries = columns[k].reshape(len(np.atleast_1d(columns[k])), -1)
            missing |= np.isnan(entries).any(axis=1)
            code = 3 * code + (entries == np.inf).any(axis=1) + 2 * (entries == -np.inf).any(axis=1)
        while not everywhere(missing):
            first = np.argmin(missing)
            lanes = np.flatnonzero((code == code[first]) & ~missing)
            missing[lanes] = True
            ends = [(k, narrowed(columns[k], [first])) for k in odd]
            signs = tuple((k, int(np.sign(x[np.isinf(x)].flat[0]))) for k, x in ends if np.isinf(x).any())
            yield _program(self._statement, signs), lanes, [narrowed(x, lanes) for x in columns]


@lru_cache(256)
def _program(statement: Statement, infinite: tuple[tuple[int, int], ...]) -> Program:
    case = statement.with_infinities(infinite)
    return Program(case.expr, case.kinds, case.requirements())


def _lanes(inputs: Inputs) -> int:
    return max(1, min(BLOCK, 4 * BLOCK // inputs.width))


def _gaps(result: Array, lanes: int) -> Iterator[Array]:
    """The places of the NaNs, at most so many at a time."""
    for start in range(0, len(result), 64 * BLOCK):
        places = start + np.flatnonzero(np.isnan(result[start : start + 64 * BLOCK]))
        yield from (places[k : k + lanes] for k in range(0, len(places), lanes))
