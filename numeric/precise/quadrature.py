"""Double exponential quadrature over one cell, on which the integrand is smooth.

The nodes are exact fractions, so none of their distance from an end is lost. The error is an estimate:
from the change between levels, and from the last term taken towards each end.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import count
from math import inf, log2

from flint import fmpq
from mpmath import mp

from numeric.precise.forms import OPAQUE, plus, times, varies
from numeric.precise.reals import log_sum
from numeric.precise.scalars import INF, NEG_INF, ZERO, Infinity, Value, error_of, estimate, size_of
from numeric.precise.work import Unknown, work

NEAREST_END, FARTHEST_END = 2.5, 8  # in the transformed variable


class _NotANumber(Exception):
    """The integrand is infinite, or depends on an outer variable."""


def quadrature(f: Callable[[Value], Value], lo: Value, hi: Value, scale: Value) -> Value:
    if lo is NEG_INF and hi is INF:
        return plus(quadrature(f, lo, ZERO, scale), quadrature(f, ZERO, hi, scale))
    work.integrate_numerically()
    if hi is INF or lo is NEG_INF:
        end, step = (lo, scale) if hi is INF else (hi, -scale)
        arms = [_Arm(f, end, step, scale, "near"), _Arm(f, end, step, scale, "far")]
    else:
        arms = [_Arm(f, lo, hi - lo, hi - lo, "bounded"), _Arm(f, hi, lo - hi, hi - lo, "bounded")]
    try:
        return _refined(arms)
    except _NotANumber as found:
        return OPAQUE if varies(found.args[0]) else found.args[0]


def _refined(arms: list["_Arm"]) -> Value:
    bits = work.settings.quadrature_bits
    total, changes = ZERO, [inf]
    last = int(log2(bits)) + (bits > 30)
    for level in range(last + 1):
        for arm in arms:
            arm.extend(level, max(other.largest for other in arms))
        total, previous = times(plus(arms[0].total, arms[1].total), fmpq(1, 2 << level)), total
        if (size := max(arm.largest for arm in arms)) == -inf:
            return ZERO
        changes.append(size_of(total - previous) - size if level else inf)
        before, change = changes[-2:]
        # Once the correct digits are doubling, the next change may be foretold.
        error = size + (1.4 * change if change < 1.6 * before < -12 else max(change + 1, before - 2))
        tails = log_sum(arms[0].tail, arms[1].tail)
        if error < max(size - 1.1 * bits, tails, error_of(total) + 4):
            break
    if tails > size - 4:
        raise Unknown("an integral does not settle towards an end of its range")
    return estimate(
        total, log_sum(max(error, size - max(bits, 20)), tails)
    )  # it claims no more than it sought


class _Arm:
    """The nodes from the middle of a cell out to one end."""

    def __init__(
        self, f: Callable[[Value], Value], end: Value, step: Value, length: Value, kind: str
    ) -> None:
        self.f, self.end, self.step, self.length, self.kind = f, end, step, length, kind
        self.total: Value = ZERO
        self.largest, self.tail = -inf, inf  # log2 of the largest term and of the outermost
        self.reached, self.limit = -1.0, float(FARTHEST_END)

    def extend(self, level: int, largest: float) -> None:
        bits = work.settings.quadrature_bits
        for k in count(1, 2) if level else count():
            if (t := k / (2 << level)) >= self.limit:
                return
            offset, weight = _node(self.kind, t, 64 * (bits // 64 + 2))
            try:
                value = self.f(plus(self.end, times(self.step, offset)))
                if varies(value) or type(value) is Infinity:
                    raise _NotANumber(value)
                term = times(value, times(self.length, weight))
                size = size_of(term)
            except Unknown:
                if t < max(self.reached, 1):
                    raise
                self.limit = t  # the precision gives out here, and `tail` says what that may cost
                return
            self.total, self.largest = plus(self.total, term), max(self.largest, size)
            if t > self.reached:
                self.reached, self.tail = t, size + 2
                if size <= max(largest, self.largest) - bits - 8 and (t >= NEAREST_END or level):
                    self.limit = t


@lru_cache(maxsize=50_000)
def _node(kind: str, t: float, bits: int) -> tuple[fmpq, fmpq]:
    """The distance from the end, and the weight. The middle node is shared by the two arms."""
    with mp.workprec(bits):
        growth, slope = mp.pi / 2 * mp.sinh(t), mp.pi / (2 if t else 4) * mp.cosh(t)
        if kind == "bounded":
            offset = 1 / (1 + mp.exp(2 * growth))
            weight = 2 * slope * offset * (1 - offset)
        else:
            offset = mp.exp(growth if kind == "far" else -growth)
            weight = slope * offset
    return fmpq(int(offset.man)) * fmpq(2) ** offset.exp, fmpq(int(weight.man)) * fmpq(2) ** weight.exp
