"""The probabilities of an ensemble."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate, pairwise

from flint import fmpq

from numeric.balls.arithmetic import (
    SHARE,
    UNKNOWN,
    ZERO,
    Number,
    compare,
    is_point,
    total,
)
from numeric.balls.intervals import Interval


class Members:
    """An ensemble of exact members, sorted once so that each probability is a look-up."""

    def __init__(self, xs: tuple[Number, ...], weights: tuple[Number, ...] | None = None) -> None:
        self.pairs = list(zip(xs, weights or [fmpq(1, len(xs))] * len(xs), strict=True))

    @cached_property
    def _table(self) -> tuple[list[fmpq], list[Number]] | None:
        if any(type(x) is not fmpq for x, _ in self.pairs):
            return None
        xs, weights = zip(*sorted(self.pairs, key=lambda pair: pair[0]), strict=True)
        return list(xs), list(accumulate(weights, initial=ZERO))

    def _share(self, x: Number, signs: tuple[int, ...]) -> Number:
        """The weight of the members whose difference from x has one of these signs."""
        if self._table and type(x) is fmpq:
            xs, sums = self._table
            edges = sums[0], sums[bisect_left(xs, x)], sums[bisect_right(xs, x)], sums[-1]
            return edges[signs[-1] + 2] - edges[signs[0] + 1]
        orders = [(compare(member, x), weight) for member, weight in self.pairs]
        if not is_point(x) and type(x) is not Interval and any(order is None for order, _ in orders):
            return UNKNOWN
        return total(w * SHARE if order is None else w for order, w in orders if order in (None, *signs))

    def cdf(self, x: Number) -> Number:
        return self._share(x, (-1, 0))

    def sf(self, x: Number) -> Number:
        return self._share(x, (1,))

    def mass(self, x: Number) -> Number:
        return self._share(x, (0,))

    def crps(self, y: Number) -> Number:
        """The integral of the definition, gap by gap."""
        if not self._table or type(y) is not fmpq:
            return UNKNOWN
        xs, sums = self._table
        at = bisect_right(xs, y)
        wrong = [*sums[1 : at + 1], *(sums[-1] - below for below in sums[at:-1])]
        gaps = pairwise([*xs[:at], y, *xs[at:]])
        return total((right - left) * share * share for (left, right), share in zip(gaps, wrong, strict=True))
