"""The scores of ensembles, arranged to be quick and not to cancel."""

from functools import lru_cache

import numpy as np

from numeric.arrays.running.estimates import Array, Estimate, anywhere, everywhere, forget, subtract, unit
from numeric.arrays.running.scope import abandoned
from numeric.arrays.running.vectors import Vector, per_lane, row_sums


def crps(y: Estimate, xs: Vector, fair: Estimate, weights: Vector | None = None) -> Estimate:
    members, outcome = xs.of(xs.table.entries), y.value.reshape(-1, 1)
    if weights is None:
        result = _unweighted(members.value, outcome, fair.value)
    else:
        result = _weighted(members.value - outcome, weights.of(weights.table.entries))
    if not (y.is_exact and members.is_exact):
        moved = y.error() + (0 if members.is_exact else 2 * members.error().max(axis=1))
        result.absolute = moved + 0 * result.value
    return per_lane(result)


def _unweighted(members: Array, outcome: Array, fair: Array) -> Estimate:
    """Each member's distance from the outcome, times a weight that depends on its rank and its side.

    Two matrix products give it. Where they cancel, the terms are added one by one, and are all positive.
    """
    gaps = _sorted_gaps(members, outcome)
    even, odd, below, above = _rank_weights(gaps.shape[1], fair, gaps.dtype)
    value = gaps @ odd
    value += (distance := np.abs(gaps, out=gaps) @ even)
    rounding = 2 * (gaps.shape[1] + 3)
    cancellation = min(30, max(3, 10_000 / rounding))
    if anywhere(cancels := distance > cancellation * value):
        gaps = _sorted_gaps(*(x if len(x) == 1 else x[cancels] for x in (members, outcome)))
        value[cancels] = np.maximum(gaps * above, gaps * -below).sum(axis=1)
    return Estimate(value, cancellation * rounding * unit(value))


def _sorted_gaps(members: Array, outcome: Array) -> Array:
    gaps = np.subtract(members, outcome, order="C")
    gaps.sort()
    return gaps


@lru_cache(16)
def _rank_weights(count: int, fair: float, real: np.dtype) -> tuple[Array, ...]:
    """Each rank's weight below and above the outcome, after half their sum and half their difference."""
    ranks, pairs = 2 * np.arange(count, dtype=real) + 1 - fair, count * (count - fair)
    below, above = ranks, ranks[::-1]
    return tuple(weights / pairs for weights in ((above + below) / 2, (above - below) / 2, below, above))


def _weighted(gaps: Array, weights: Estimate) -> Estimate:
    gaps, shares = np.broadcast_arrays(gaps, weights.value)
    order = np.argsort(gaps)
    gaps, shares = np.take_along_axis(gaps, order, 1), np.take_along_axis(shares, order, 1)
    beyond = np.where(gaps > 0, np.cumsum(shares[:, ::-1], axis=1)[:, ::-1], np.cumsum(shares, axis=1))
    value = row_sums(abs(gaps) * shares * (2 * beyond - shares))
    drift = float(np.max(weights.error() / np.where(weights.error() == 0, 1, weights.value)))
    return Estimate(value, 4 * drift + (3 * gaps.shape[1] + 5) * unit(value))


def energy(members: Vector, y: Vector) -> Estimate:
    """The energy score. The pairs of members are taken one offset at a time, which bounds the memory."""
    points, outcome = members.of(members.table.entries).value, y.of(y.table.entries)
    _, count, dimension = points.shape
    points = np.ascontiguousarray(points.transpose(2, 1, 0))

    def distances(gaps: Array) -> Array:
        gaps *= gaps
        return np.sqrt(gaps.sum(axis=0)).sum(axis=0)

    error = distances(points - outcome.value.T[:, None, :]) / count
    spread, stopped = 0 * error, abandoned.get(None)
    for k in range(1, count):
        if stopped and stopped.is_set():  # the call is raising an error, so this result is never used
            break
        spread += distances(points[:, k:] - points[:, :-k])
    spread /= count**2
    rounding = (2 * count + dimension + 4) * unit(error)
    moved = None if outcome.is_exact else outcome.error().sum(axis=1) + 0 * error
    result = subtract(Estimate(error, rounding, moved), Estimate(spread, rounding))
    # A square may underflow, which matters only if all distances are tiny.
    return per_lane(result if everywhere(error > 1e-140) else forget(result, error <= 1e-140))
