"""Sums. Every term of every lane gets a lane of its own, a block at a time."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from numeric.arrays.running.estimates import (
    Array,
    Estimate,
    add,
    anywhere,
    everywhere,
    forget,
    mend,
    merge,
    unit,
)
from numeric.arrays.running.scope import BLOCK, Scope, Step
from numeric.arrays.running.truths import Truth
from numeric.arrays.running.vectors import Positions, row_sums

MOST_TERMS = 10**6


class Runs:
    """Some owners, each with a run of consecutive terms."""

    def __init__(self, owners: Array, sizes: Array) -> None:
        self.owners, self.sizes = owners, sizes
        self.starts, self.longest = np.cumsum(sizes) - sizes, int(sizes.max())
        self.is_even = self.longest == sizes.min()

    @cached_property
    def places(self) -> Array:
        """Each term's position in its run."""
        return np.arange(self.sizes.sum()) - self.each(self.starts)

    def each(self, values: Array) -> Array:
        """One value for each owner, repeated for each of its terms."""
        return np.repeat(values, self.sizes)

    def total(self, terms: Array) -> Array:
        return (
            row_sums(terms.reshape(-1, self.longest)) if self.is_even else np.add.reduceat(terms, self.starts)
        )

    def running(self, terms: Array, direction: int) -> Array:
        table = np.zeros((len(self.sizes), self.longest), terms.dtype)
        filled = np.arange(self.longest) < self.sizes[:, None]
        table[filled] = terms
        return np.cumsum(table[:, ::direction], axis=1)[:, ::direction][filled]


def runs_of(counts: Array) -> Iterator[Runs]:
    """Owners with so many terms each, in groups that fit a block even when padded to their longest."""
    busy = np.flatnonzero(counts)
    if len(busy) and counts.max() > 2 * counts[busy].min():
        busy = busy[np.argsort(-counts[busy], kind="stable")]
    while len(busy):
        owners, busy = np.split(busy, [max(1, BLOCK // counts[busy[0]])])
        yield Runs(owners, counts[owners])


def summed(body: Step, variable: Step, lo: Step, hi: Step, scope: Scope) -> Estimate:
    first, counts, unknown = _range(scope[lo], scope[hi], scope)
    return forget(_sum(body, variable, first, counts, scope), unknown)


def every(body: Step, variable: Step, lo: Step, hi: Step, scope: Scope) -> Truth:
    first, counts, unknown = _range(scope[lo], scope[hi], scope)
    truth = Truth(~unknown, np.ones(scope.size, bool))
    for runs, inner in _terms(variable, first, counts, scope):
        for result, mask in zip(truth, inner[body], strict=True):
            result[runs.owners] = runs.total(inner.spread(~mask).astype(float)) == 0
    return truth


def running(direction: int, term: Step, variable: Step, scope: Scope) -> Estimate:
    """Within a sum, the total of a term up to each lane (`direction` 1) or from it on (-1)."""
    if scope.variable != variable.variables:
        assert scope.parent is not None
        return running(direction, term, variable, scope.parent).take(scope.lanes)
    return _gathered(scope[term], scope, direction)


def lattice_mean(term: Step, mass: Step, variable: Step, scope: Scope) -> Estimate:
    """A sum over all whole numbers, taken until the mass is covered and the last stretch adds nothing."""
    real = scope.machine.real
    total, covered, unsettled, start, count = Estimate(real(0)), 0.0, np.ones(scope.size, bool), 0, 16
    while unsettled.any() and start < MOST_TERMS:
        stretch = variable, np.full(scope.size, start, real), count * unsettled, scope
        part, covered = _sum(term, *stretch), covered + _sum(mass, *stretch).value
        total = add(total, part)
        unsettled &= (covered < 1 - 1e-6) | (abs(part.value) > 1e-17 * abs(total.value))
        start, count = start + count, max(count, start // 2)
    return forget(total, unsettled | (total.value == 0))


def _sum(body: Step, variable: Step, first: Array, counts: Array, scope: Scope) -> Estimate:
    parts = [
        (runs.owners, _gathered(inner[body], inner)) for runs, inner in _terms(variable, first, counts, scope)
    ]
    return merge(scope.size, [(slice(None), Estimate(scope.machine.real(0))), *parts])


def _gathered(terms: Estimate, inner: Scope, direction: int = 0) -> Estimate:
    """The total of each run, or its running totals in a direction."""

    def fold(values: Array) -> Array:
        return inner.runs.running(values, direction) if direction else inner.runs.total(values)

    values = inner.spread(terms.value)
    value, relative = fold(values), terms.relative + (inner.runs.longest - 1) * unit(values)
    absolute = None if terms.absolute is None else fold(inner.spread(terms.absolute))
    if not (everywhere(values >= 0) or everywhere(values <= 0)):
        cancelled = relative * fold(abs(values))
        relative, absolute = 0.0, cancelled if absolute is None else absolute + cancelled
    return mend(Estimate(value, relative, absolute), False, lambda: fold(np.isinf(values) * 1.0) > 0)


def _range(lo: Estimate, hi: Estimate, scope: Scope) -> tuple[Array, Array, Array]:
    """Each lane's first index and count of terms, and where they are unknown."""
    first = np.ceil(lo.value)
    count = np.maximum(np.floor(hi.value) - first + 1, 0)
    known = (count <= MOST_TERMS) & (lo.error() == 0) & (hi.error() == 0) & (abs(first) < 2**52)
    return scope.spread(first), scope.spread(np.where(known, count, 0).astype(np.intp)), scope.spread(~known)


def _terms(variable: Step, first: Array, counts: Array, scope: Scope) -> Iterator[tuple[Runs, Scope]]:
    for runs in runs_of(counts):
        if runs.is_even and not anywhere(first[runs.owners]):
            index: Estimate = Positions(runs.longest, len(runs.owners), scope.machine.real)
        else:
            index = Estimate(runs.each(first[runs.owners]) + runs.places)
        inner = scope.bind(variable, runs.each(runs.owners), index)
        inner.runs = runs
        yield runs, inner
