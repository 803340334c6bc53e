"""Comparisons and quantifiers, with five degrees of truth."""

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from itertools import islice
from typing import Any

from flint import fmpq

from numeric.precise.calculus import Function, integers, sweep
from numeric.precise.forms import OPAQUE, Cell, is_linear, plus, sign, times, varies
from numeric.precise.scalars import INF, NEG_INF, ZERO, Infinity, Value, size_of, tied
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
    except Unknown as reason:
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
    if lo is NEG_INF and hi is INF:
        points = [ZERO, *_DISTANCES, *(-distance for distance in _DISTANCES)]
    elif lo is NEG_INF or hi is INF:
        points = [plus(lo, d * cell.scale) if hi is INF else plus(hi, -d * cell.scale) for d in _DISTANCES]
    else:
        points = [plus(lo, times(hi - lo, share)) for share in _SHARES]
    found = all_of(map(condition, points))
    work.estimated |= not (everywhere and found is Truth.FALSE)
    return found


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
