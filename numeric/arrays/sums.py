"""Finite sums. Every term of every lane gets a lane of its own, a block at a time."""

from collections.abc import Callable, Iterator

import numpy as np

from numeric.arrays.estimates import Array, Estimate, everywhere, forget, mend, merge, unit
from numeric.arrays.scope import BLOCK, Scope, Step
from numeric.arrays.truths import Truth
from numeric.arrays.vectors import row_sums

MOST_TERMS = 10**7


def summed(body: Step, variable: Step, lo: Step, hi: Step, scope: Scope) -> Estimate:
    first, counts, unknown = _range(scope[lo], scope[hi], scope)
    zero = Estimate(scope.machine.real(0))
    parts = [(slice(None), zero)]
    for lanes, inner, fold in _blocks(variable, first, counts, scope):
        parts.append((lanes, total(inner[body], inner, fold, int(counts[lanes].max()))))
    return forget(merge(scope.size, parts), unknown)


def every(body: Step, variable: Step, lo: Step, hi: Step, scope: Scope) -> Truth:
    first, counts, unknown = _range(scope[lo], scope[hi], scope)
    surely, possibly = ~unknown, np.ones(scope.size, bool)
    for lanes, inner, fold in _blocks(variable, first, counts, scope):
        for result, mask in zip((surely, possibly), inner[body], strict=True):
            result[lanes] = fold(inner.spread(~mask).astype(float)) == 0
    return Truth(surely, possibly)


def total(terms: Estimate, inner: Scope, fold: Callable[[Array], Array], count: int) -> Estimate:
    """The sums that `fold` takes, of at most `count` terms each."""
    values = inner.spread(terms.value)
    value, relative = fold(values), terms.relative + (count - 1) * unit(values)
    absolute = None if terms.absolute is None else fold(inner.spread(terms.absolute))
    if not (everywhere(values >= 0) or everywhere(values <= 0)):
        cancelled = relative * fold(abs(values))
        relative, absolute = 0.0, cancelled if absolute is None else absolute + cancelled
    result = Estimate(value, relative, absolute)
    return result if everywhere(np.isfinite(value)) else mend(result, False, fold(np.isinf(values) * 1.0) > 0)


def _range(lo: Estimate, hi: Estimate, scope: Scope) -> tuple[Array, Array, Array]:
    first = np.ceil(lo.value)
    count = np.maximum(np.floor(hi.value) - first + 1, 0)
    known = (count <= MOST_TERMS) & (lo.error() == 0) & (hi.error() == 0) & (abs(first) < 2**52)
    return scope.spread(first), scope.spread(np.where(known, count, 0).astype(np.intp)), scope.spread(~known)


def _blocks(
    variable: Step, first: Array, counts: Array, scope: Scope
) -> Iterator[tuple[Array, Scope, Callable[[Array], Array]]]:
    """Some lanes, the scope of their terms, and the function that adds up each lane's."""
    busy = np.flatnonzero(counts)
    ends = np.cumsum(counts[busy])
    start = 0
    while start < len(busy):
        done = ends[start - 1] if start else 0
        stop = max(start + 1, int(np.searchsorted(ends, done + BLOCK, "right")))
        lanes = busy[start:stop]
        sizes = counts[lanes]
        starts = ends[start:stop] - sizes - done
        index = np.arange(ends[stop - 1] - done) + np.repeat(first[lanes] - starts, sizes)
        inner = scope.bind(variable, np.repeat(lanes, sizes), Estimate(index))
        yield lanes, inner, _folder(starts, sizes)
        start = stop


def _folder(starts: Array, sizes: Array) -> Callable[[Array], Array]:
    if everywhere(sizes == sizes[0]):
        return lambda terms: row_sums(terms.reshape(len(sizes), -1))
    return lambda terms: np.add.reduceat(terms, starts)
