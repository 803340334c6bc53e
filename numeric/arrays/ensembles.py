"""The scores of ensembles, arranged to be quick and not to cancel."""

import numpy as np

from numeric.arrays.estimates import Array, Estimate, unit
from numeric.arrays.vectors import Vector, row_sums


def crps(y: Estimate, xs: Vector, fair: Estimate, weights: Vector | None = None) -> Estimate:
    """The CRPS as a sum of positive terms: each member's distance from y, times a weight set by its rank."""
    members = xs.of(xs.table.entries)
    gaps = members.value - np.reshape(y.value, (-1, 1))
    count = gaps.shape[1]
    if weights is None:
        gaps.sort()
        ranks = np.arange(count, dtype=gaps.dtype) + (1 - fair.value) / 2
        rising = ranks * (2 / (count * (count - fair.value)))
        above = np.maximum(gaps, 0)
        gaps -= above
        value = np.einsum("ij,j->i", above, rising[::-1].copy()) - np.einsum("ij,j->i", gaps, rising)
        result = Estimate(value, (count + 5) * unit(value))
    else:
        result = _weighted(gaps, weights.of(weights.table.entries))
    if not (y.is_exact and members.is_exact):
        moved = y.error() + (0 if members.is_exact else 2 * members.error().max(axis=1))
        result.absolute = moved + 0 * result.value
    return per_lane(result)


def _weighted(gaps: Array, weights: Estimate) -> Estimate:
    gaps, shares = np.broadcast_arrays(gaps, weights.value)
    order = np.argsort(gaps)
    gaps, shares = np.take_along_axis(gaps, order, 1), np.take_along_axis(shares, order, 1)
    beyond = np.where(gaps > 0, np.cumsum(shares[:, ::-1], axis=1)[:, ::-1], np.cumsum(shares, axis=1))
    value = row_sums(abs(gaps) * shares * (2 * beyond - shares))
    drift = float(np.max(weights.error() / np.where(weights.error() == 0, 1, weights.value)))
    return Estimate(value, 4 * drift + (3 * gaps.shape[1] + 5) * unit(value))


def per_lane(rows: Estimate) -> Estimate:
    """A table of one row serves all lanes, and so does its result."""
    return rows.take(0) if len(rows.value) == 1 else rows
