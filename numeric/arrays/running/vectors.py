"""Pmvs and other vectors: one row of entries for each lane."""

from functools import cached_property

import numpy as np

from numeric.arrays.running import estimates
from numeric.arrays.running.estimates import LIBM, Array, Estimate, Real, everywhere, unit


class Positions(Estimate):
    """An index that runs from 0 to `length` - 1 for one lane after another."""

    def __init__(self, length: int, lanes: int, real: Real) -> None:
        super().__init__(np.tile(np.arange(length, dtype=real), lanes))
        self.length = length


class Table:
    """Rows of entries as they were given, and what is derived from whole rows."""

    def __init__(self, given: Estimate, is_pmv: bool = False) -> None:
        self.given, self.is_pmv = given, is_pmv
        self.length: int = given.value.shape[-1]
        self.rounding = self.length * unit(given.value)  # of a sum over one row

    @cached_property
    def total(self) -> Array:
        return row_sums(self.given.value)

    @cached_property
    def entries(self) -> Estimate:
        """A pmv stands for its exact normalisation."""
        if not self.is_pmv:
            return self.given
        return Estimate(self.given.value / self.total[:, None], self.rounding)

    @cached_property
    def others(self) -> Estimate:
        """1 less each entry of a pmv. Above 3/4 it is the sum of the rest, which cannot cancel."""
        entries = self.entries.value
        large = entries > 0.75
        rest = (
            np.where(large, row_sums(entries * ~large)[:, None], 1 - entries) if large.any() else 1 - entries
        )
        return Estimate(rest, 4 * self.rounding)


class Vector:
    """A table, and the row of it that each lane reads. A table of one row serves all lanes."""

    __slots__ = ("rows", "table")

    def __init__(self, table: Table, rows: Array = None) -> None:
        self.table, self.rows = table, rows

    @property
    def is_shared(self) -> bool:
        return len(self.table.given.value) == 1

    def take(self, lanes: Array) -> "Vector":
        return (
            self if self.is_shared else Vector(self.table, lanes if self.rows is None else self.rows[lanes])
        )

    def of(self, entries: Estimate) -> Estimate:
        """Each lane's row of something derived from the table."""
        return entries if self.rows is None else entries.take(self.rows)

    def at(self, entries: Estimate, index: Estimate) -> Estimate:
        """Each lane's own entry of something derived from the table."""
        count, length = entries.value.shape
        in_order = isinstance(index, Positions) and index.length == length
        if in_order and entries.absolute is None and (self.is_shared or self.rows is not None):
            rows = np.zeros(len(index.value) // length, int) if self.is_shared else self.rows[::length]
            return Estimate(entries.value.take(rows, axis=0).ravel(), entries.relative)
        place = index.value.astype(np.intp)
        fits = (place == index.value) & (place >= 0) & (place < length) & (index.error() == 0)
        if count > 1:
            place = place + (np.arange(count) if self.rows is None else self.rows) * length
        absolute = None if entries.absolute is None else entries.absolute.take(place, mode="clip")
        found = Estimate(entries.value.take(place, mode="clip"), entries.relative, absolute)
        return found if everywhere(fits) else estimates.forget(found, ~fits)


def row_sums(rows: Array) -> Array:
    return np.einsum("ij->i", rows)  # far quicker than `sum` on short rows


def listed(*items: Estimate) -> Vector:
    """A vector that is written out entry by entry."""

    def stack(columns: list[Array]) -> Array:
        return np.atleast_2d(np.stack(np.broadcast_arrays(*columns), axis=-1))

    values = stack([item.value for item in items])
    if all(item.is_exact for item in items):
        return Vector(Table(Estimate(values)))
    return Vector(Table(Estimate(values, 0.0, stack([item.error() + 0 * item.value for item in items]))))


def length(vector: Vector) -> Estimate:
    return Estimate(vector.table.given.value.dtype.type(vector.table.length))


def entry(vector: Vector, index: Estimate) -> Estimate:
    return vector.at(vector.table.entries, index)


def others(pmv: Vector, index: Estimate) -> Estimate:
    return pmv.at(pmv.table.others, index)


def ranked(values: Vector, keys: Vector) -> Vector:
    """The values in the order of the keys."""
    entries, by = values.of(values.table.entries), keys.of(keys.table.entries)
    shape = np.broadcast_shapes(entries.value.shape, by.value.shape)
    order = np.broadcast_to(np.argsort(by.value), shape)

    def arranged(rows: Array) -> Array:
        return np.take_along_axis(np.broadcast_to(rows, shape), order, 1)

    absolute = None if entries.absolute is None else arranged(entries.absolute)
    result = Estimate(arranged(entries.value), entries.relative, absolute)
    return Vector(Table(result if by.is_exact else estimates.forget(result, _may_swap(by))))


def _may_swap(keys: Estimate) -> Array:
    return (np.diff(np.sort(keys.value)) <= 2 * keys.error().max(axis=1)[:, None]).any(axis=1)[:, None]


def differences(p: Vector, q: Vector) -> Estimate:
    first, second = (vector.of(vector.table.given).value for vector in (p, q))
    return per_lane(Estimate(row_sums((first != second).astype(first.dtype))))


def per_lane(rows: Estimate) -> Estimate:
    """A table of one row serves all lanes, and so does its result."""
    return rows.take(0) if len(rows.value) == 1 else rows


def log_share(share: Estimate, rest: Estimate) -> Estimate:
    """log(share), where share + rest = 1. It keeps its digits whichever of the two is small."""
    value = -np.log1p(rest.value / share.value)
    drift = share.relative + rest.relative + (LIBM + 1) * unit(value)
    if share.absolute is None and rest.absolute is None:
        return Estimate(value, drift)
    shaky = ~(share.within(2 * drift) & rest.within(2 * drift))
    return estimates.forget(Estimate(value, 4 * drift), shaky)
