"""`vectorize`, and the function that it returns."""

import warnings
from collections.abc import Sequence
from typing import Any

import sympy as sp

from numeric.arrays.call import Call, compiled
from numeric.arrays.inputs import Inputs
from numeric.arrays.running.estimates import Array
from numeric.arrays.statement import Statement, state
from theorems.errors import InputError
from theorems.vocabulary.node import Term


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
    if workers is not None and (not isinstance(workers, int) or workers < 1):
        raise InputError(f"workers must be a whole number, 1 or more, not {workers!r}")
    return ArrayFunction(state(expr, args, given), workers)


class ArrayFunction:
    """Made by `vectorize`. Arguments go by position or by name, and the result is float64."""

    def __init__(self, statement: Statement, workers: int | None) -> None:
        self._statement, self._workers = statement, workers
        self.expr = statement.expr
        self.args = tuple(name.name for name in statement.kinds)
        self.__name__ = type(self.expr).__name__ if isinstance(self.expr, Term) else "formula"
        self.__signature__ = statement.signature()
        self._program = compiled(statement)

    def __repr__(self) -> str:
        return f"vectorize({str(self.expr)!r}, args={','.join(self.args)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._statement, self._workers)

    def __call__(self, /, *args: Any, **named: Any) -> Array:
        if named or len(args) != len(self.args):
            args = self._statement.arguments(args, named)
        call = Call(self._statement, self._program, Inputs(self._statement, args), self._workers)
        result = call.run()
        if call.failures:
            message = (
                f"{self.expr} is undefined, or could not be computed, at {call.failures} of the elements"
            )
            warnings.warn(f"{message}; they are NaN", RuntimeWarning, stacklevel=2)
        return result
