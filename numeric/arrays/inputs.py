"""The arguments of one call: checked, broadcast without copying, and read a block at a time."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp

from numeric.arrays.estimates import Array
from theorems.errors import InputError
from theorems.vocabulary.kinds import Kind

CORE_AXES = {Kind.REAL: 0, Kind.INTEGER: 0, Kind.PMV: 1, Kind.VECTOR: 1, Kind.MEMBERS: 2}


class Inputs:
    """A column is one argument on some lanes. If all lanes share it, it is a scalar or a single row."""

    def __init__(self, kinds: Mapping[sp.Symbol, Kind], given: Sequence[Any]) -> None:
        self.arrays = [_numbers(name, kind, x) for (name, kind), x in zip(kinds.items(), given, strict=True)]
        self.axes = [CORE_AXES[kind] for kind in kinds.values()]
        shapes = [x.shape[: x.ndim - axes] for x, axes in zip(self.arrays, self.axes, strict=True)]
        try:
            self.shape = shapes[0] if len(set(shapes)) == 1 else np.broadcast_shapes(*shapes)
        except ValueError:
            listed = ", ".join(f"{name} {x.shape}" for name, x in zip(kinds, self.arrays, strict=True))
            hint = "; the entries of a vector go on the last axis" if any(self.axes) else ""
            raise InputError(f"the shapes do not broadcast: {listed}{hint}") from None
        self.size = math.prod(self.shape)
        self.width = 1  # the most numbers that one argument has in a lane
        self.shared = [math.prod(shape) == 1 for shape in shapes]
        for k, (x, shape) in enumerate(zip(self.arrays, shapes, strict=True)):
            core = x.shape[len(shape) :]
            self.width = max(self.width, math.prod(core))
            if self.shared[k]:
                self.arrays[k] = x.reshape(1, *core) if core else x.reshape(())[()]
            elif shape != self.shape:
                self.arrays[k] = np.broadcast_to(x, self.shape + core)

    def blocks(self, lanes: int) -> list[tuple[Any, ...]]:
        """Indices that cut the broadcast shape into runs of at most so many lanes."""
        if self.size <= lanes:
            return [(...,)]
        axis = next(k for k in range(len(self.shape)) if math.prod(self.shape[k + 1 :]) <= lanes)
        step = lanes // math.prod(self.shape[axis + 1 :])
        starts = range(0, self.shape[axis], step)
        return [(*outer, slice(k, k + step)) for outer in np.ndindex(self.shape[:axis]) for k in starts]

    def columns(self, index: tuple[Any, ...]) -> list[Array]:
        return [
            x if shared else x[index].reshape(-1, *x.shape[x.ndim - axes :])
            for x, axes, shared in zip(self.arrays, self.axes, self.shared, strict=True)
        ]

    def columns_at(self, places: Array) -> list[Array]:
        return self.columns(np.unravel_index(places, self.shape or (1,)))


def narrowed(column: Array, lanes: Array) -> Array:
    return column if column.ndim == 0 or len(column) == 1 else column[lanes]


def _numbers(name: sp.Symbol, kind: Kind, given: Any) -> Array:
    """An array of real numbers, still in its own type, so that nothing large is copied."""
    try:
        if isinstance(given, np.ma.MaskedArray):
            given = given.astype(float).filled(np.nan)
        array = np.asarray(given)
        if array.dtype == object:
            array = array.astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be an array of real numbers: {error}") from None
    if array.dtype.kind not in "fiub":
        raise InputError(f"{name} must be an array of real numbers, not of {array.dtype}")
    axes = CORE_AXES[kind]
    if axes and (array.ndim < axes or 0 in array.shape[-axes:]):
        where = "its last axis" if axes == 1 else "its last two axes"
        raise InputError(f"{name} must be {kind.value}, on {where}; its shape is {array.shape}")
    return array
