"""The arguments of one call: checked, broadcast without copying, and read a block at a time."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy as sp

from numeric.arrays.running.estimates import Array
from numeric.arrays.statement import Statement
from theorems.errors import InputError


class Inputs:
    """A column is one argument on some lanes. If all lanes share it, it is a scalar or a single row."""

    def __init__(self, statement: Statement, given: Sequence[Any]) -> None:
        self.arrays: list[Array] = []
        self.varying: list[tuple[int, tuple[int, ...]]] = []  # each position, and its shape in one lane
        self.width = 1  # the most numbers that one argument has in a lane
        shapes = set()
        for position, axes in enumerate(statement.axes):
            x = _numbers(given[position], statement.variables[position][0])
            lead, core = x.shape[: x.ndim - axes], x.shape[x.ndim - axes :]
            if axes:
                if x.ndim < axes or 0 in x.shape[-axes:]:
                    name, kind = statement.variables[position]
                    where = "its last axis" if axes == 1 else "its last two axes"
                    raise InputError(f"{name} must be {kind.value}, on {where}; its shape is {x.shape}")
                self.width = max(self.width, math.prod(core))
            shapes.add(lead)
            if math.prod(lead) == 1:
                x = x.reshape(1, *core) if axes else x.flat[0]
            else:
                self.varying.append((position, core))
            self.arrays.append(x)
        try:
            self.shape = max(shapes, default=()) if len(shapes - {()}) < 2 else np.broadcast_shapes(*shapes)
        except ValueError:
            listed = ", ".join(
                f"{name} {np.shape(x)}" for name, x in zip(statement.kinds, given, strict=True)
            )
            hint = "; the entries of a vector go on the last axis" if any(statement.axes) else ""
            raise InputError(f"the shapes do not broadcast: {listed}{hint}") from None
        for position, core in self.varying:
            if self.arrays[position].shape != self.shape + core:
                self.arrays[position] = np.broadcast_to(self.arrays[position], self.shape + core)

    def blocks(self, lanes: int) -> list[tuple[Any, ...]]:
        """Indices that cut the broadcast shape into runs of at most so many lanes."""
        if math.prod(self.shape) <= lanes:
            return [(...,)]
        axis = next(k for k in range(len(self.shape)) if math.prod(self.shape[k + 1 :]) <= lanes)
        step = lanes // math.prod(self.shape[axis + 1 :])
        starts = range(0, self.shape[axis], step)
        return [(*outer, slice(k, k + step)) for outer in np.ndindex(self.shape[:axis]) for k in starts]

    def columns(self, index: tuple[Any, ...]) -> list[Array]:
        columns = self.arrays.copy()
        for position, core in self.varying:
            columns[position] = columns[position][index].reshape(-1, *core)
        return columns

    def columns_at(self, places: Array) -> list[Array]:
        return self.columns(np.unravel_index(places, self.shape or (1,)))


def narrowed(column: Array, lanes: Array) -> Array:
    return column if column.ndim == 0 or len(column) == 1 else column[lanes]


def _numbers(given: Any, name: sp.Symbol) -> Array:
    """An array of real numbers, still in its own type, so that nothing large is copied."""
    try:
        if isinstance(given, np.ma.MaskedArray):
            given = np.ma.filled(given.astype(float), np.nan)
        array = np.asarray(given)
        if array.dtype.char in "Og":  # Python objects, and extended precision
            array = array.astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be an array of real numbers: {error}") from None
    if array.dtype.kind not in "fiub":
        raise InputError(f"{name} must be an array of real numbers, not of {array.dtype}")
    return array
