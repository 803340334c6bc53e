"""Comparisons and quantifiers, with five degrees of truth."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from itertools import islice
from typing import Any

from flint import fmpq

from numeric.precise.calculus import Function, integers, sweep
from numeric.precise.forms import OPAQUE, Cell, is_linear, plus, sign, times, varies
from numeric.precise.scalars import (
    HALF,
    INF,
    NEG_INF,
    ONE,
    ZERO,
    Infinity,
    Value,
    ball,
    estimate,
    nearest_fraction,
    size_of,
    tied,
)
from numeric.precise.work import Undefined, Unknown, work


class Truth(IntEnum):
    """The degree "nearly" rests on taking as equal two numbers that agree to all the digits computed."""

    FALSE = -2
    NEARLY_FALSE = -1
    UNKNOWN = 0
    NEARLY_TRUE = 1
    TRUE = 2

    def __neg__(self) -> "Truth":
        return Truth(-self.value)


_SIGNS = {"==": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
_SHARES = [fmpq(k, 1009) for k in (504, 1, 1008, 97, 283, 701, 919)] + [fmpq(1, 10**9), 1 - fmpq(1, 10**9)]
_DISTANCES = [fmpq(1, 10**9), fmpq(1, 101), fmpq(2, 7), fmpq(8, 7), fmpq(31, 7), fmpq(101, 5), fmpq(1009)]


def truth(fact: bool) -> Truth:
    return Truth.TRUE if fact else Truth.FALSE


def attempt(decide: Callable[[], Any]) -> Any:
    """The truth, which is unknown if a value cannot be told or does not exist."""
    try:
        return decide()
    except (Unknown, OverflowError, RecursionError) as reason:
        work.unknown = str(reason)
    except Undefined as reason:
        work.undefined = str(reason)
    return Truth.UNKNOWN


def compare(relation: str, left: Value, right: Value) -> Any:
    if left is OPAQUE or right is OPAQUE:
        return OPAQUE
    direction = 0 if left is right else sign(difference := plus(left, -right))
    if direction is None:
        tied(difference, size_of(left))
        return Truth.NEARLY_TRUE if 0 in _SIGNS[relation] else Truth.NEARLY_FALSE
    return OPAQUE if direction is OPAQUE else truth(direction in _SIGNS[relation])


def all_of(truths: Iterable[Any]) -> Any:
    least: Any = Truth.TRUE
    for found in truths:
        if found is Truth.FALSE:
            return found
        least = OPAQUE if found is OPAQUE or least is OPAQUE else min(least, found)
    return least


def any_of(truths: Iterable[Any]) -> Any:
    return -all_of(-found for found in truths)


def chosen(found: Any) -> bool:
    """Whether a branch under this condition is taken."""
    if found is Truth.UNKNOWN:
        raise Unknown(work.unknown) if work.unknown else Undefined(work.undefined)
    work.guessed |= abs(found) == 1
    return found > 0


def throughout(condition: Function, lo: Value, hi: Value, *, everywhere: bool) -> Any:
    """Whether it holds between `lo` and `hi`: everywhere, the ends included, or else almost everywhere."""
    if not (is_linear(lo) and is_linear(hi)):
        return OPAQUE

    def findings() -> Iterator[Any]:
        if everywhere and type(lo) is not Infinity:
            yield condition(lo)
        for cell, found in sweep(condition, lo, hi):
            yield _sampled(condition, cell, everywhere) if found is OPAQUE else found
            if everywhere and type(cell.hi) is not Infinity:
                yield condition(cell.hi)

    return all_of(findings())


def _sampled(condition: Function, cell: Cell, everywhere: bool) -> Any:
    lo, hi = cell.lo, cell.hi
    if varies(lo) or varies(hi):
        return OPAQUE
    found = all_of(map(condition, _samples(lo, hi, cell.scale)))
    work.estimated |= not (everywhere and found is Truth.FALSE)
    return found


def _samples(lo: Value, hi: Value, scale: Value) -> list[Value]:
    if lo is NEG_INF and hi is INF:
        return [ZERO, *_DISTANCES, *(-distance for distance in _DISTANCES)]
    if lo is NEG_INF or hi is INF:
        return [plus(lo, d * scale) if hi is INF else plus(hi, -d * scale) for d in _DISTANCES]
    return [plus(lo, times(hi - lo, share)) for share in _SHARES]


def for_each(condition: Function, lo: Value, hi: Value) -> Any:
    """Of an endless range, only the start is tried."""
    if hi is not INF:
        return all_of(map(condition, integers(lo, hi)))
    found = all_of(map(condition, islice(integers(lo, hi), 100)))
    work.estimated |= found is not Truth.FALSE
    return found


def somewhere(condition: Function, lo: Value, hi: Value) -> Any:
    """That samples have missed it does not show that there is no such point."""
    estimated, work.estimated = work.estimated, False
    found = -throughout(lambda x: -condition(x), lo, hi, everywhere=True)
    missed, work.estimated = work.estimated and found is not OPAQUE and found < 0, estimated or work.estimated
    if missed:
        raise Unknown("no sampled point meets a condition")
    return found


def has_root(gap: Function, lo: Value, hi: Value) -> Any:
    """Whether a point is found, between two of opposite signs, at which `gap` is 0 to the digits wanted."""
    if varies(lo) or varies(hi):
        return OPAQUE
    sides = {}
    for x in (lo, hi, *_samples(lo, hi, ONE), plus(lo, (hi - lo) * fmpq(1, 10**100))):
        with suppress(Undefined):
            if varies(value := gap(x)):
                return OPAQUE
            if not sign(value):
                return compare("==", value, ZERO)
            if type(value) is not Infinity:
                sides[sign(value)] = nearest_fraction(x), value
        if len(sides) == 2:
            return _closed_in(gap, *sides.values())
    raise Unknown("no root is found")


def _closed_in(gap: Function, old: tuple[Value, Value], new: tuple[Value, Value]) -> Any:
    """By the Illinois rule, with every third step a bisection."""
    (a, at_a), (b, at_b) = old, new
    for step in range(work.settings.bits):
        share = HALF if step % 3 == 2 else at_b * (ONE / (at_b - at_a))
        x = nearest_fraction(ball(b + (a - b) * share))
        if size_of(value := gap(x)) < -work.settings.tie_bits or not sign(value):
            return compare("==", estimate(ZERO, size_of(value)), ZERO)
        a, at_a = (a, at_a * HALF) if sign(value) == sign(at_b) else (b, at_b)
        b, at_b = x, value
    raise Unknown("a sign changes, but no root is found")
