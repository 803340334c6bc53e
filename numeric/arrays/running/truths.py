"""Conditions on estimates, which may hold, fail or be too close to call."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from numeric.arrays.running.estimates import Array, Estimate, anywhere, subtract, take


class Truth(NamedTuple):
    """Where a condition surely holds, and where it may. They are one object if nothing is in doubt."""

    surely: Array
    possibly: Array

    @property
    def doubt(self) -> Array | None:
        return None if self.surely is self.possibly else self.possibly & ~self.surely

    def take(self, lanes: Array) -> "Truth":
        return each(lambda mask: take(mask, lanes), self)


def certain(mask: Array) -> Truth:
    return Truth(mask, mask)


def each(combine: Callable[..., Array], *truths: Truth) -> Truth:
    """Apply a monotone connective, such as "and" or "or"."""
    surely = combine(*(truth.surely for truth in truths))
    if all(truth.surely is truth.possibly for truth in truths):
        return certain(surely)
    return Truth(surely, combine(*(truth.possibly for truth in truths)))


def opposite(truth: Truth) -> Truth:
    return each(lambda mask: ~mask, Truth(truth.possibly, truth.surely))


def compare(relation: Callable[[Array, Array], Array], a: Estimate, b: Estimate) -> Truth:
    holds = relation(a.value, b.value)
    if a.is_exact and b.is_exact:
        return certain(holds)
    close = ~subtract(a, b).within(0.5)
    return Truth(holds & ~close, holds | close) if anywhere(close) else certain(holds)


both, one_of = partial(each, operator.and_), partial(each, operator.or_)
COMPARISONS = {
    symbol: partial(compare, getattr(operator, name))
    for symbol, name in {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}.items()
}
# What each does to plain masks and numbers.
CONNECTIVES: dict[Any, Callable[..., Array]] = {
    both: operator.and_,
    one_of: operator.or_,
    opposite: operator.invert,
}
RELATIONS: dict[Any, Callable[..., Array]] = {
    comparison: comparison.args[0] for comparison in COMPARISONS.values()
}
