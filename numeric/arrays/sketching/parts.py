"""The parts of a sketch, and the algebra of their sizes."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from numeric.arrays.running.estimates import UNIT
from numeric.arrays.sketching.tape import Slot, Tape

U = UNIT[np.float64]
MODERATE = 1e8  # an error of so many units of roundoff is still small

Size = dict[Any, float]  # a sum of multiples of slots; the key None stands for 1


class Part(NamedTuple):
    """A value whose error is at most `units` of roundoff times its size."""

    value: Slot
    size: Size
    units: float
    tight: bool  # the size is the magnitude, so that the error is relative
    sign: int = 0


class Recorder:
    """A tape, and the checks on it that a lane must pass."""

    def __init__(self, inputs: int) -> None:
        self.tape = Tape(inputs)
        self.checks: list[Slot] = []

    def tight(self, value: Slot, units: float, sign: int = 0) -> Part:
        return Part(value, {value: sign} if sign else {self.tape(abs, value): 1}, units, True, sign)

    def collected(self, size: Size) -> tuple[float, Any]:
        """A size as one multiple of one slot."""
        (total, scale), *rest = sorted(size.items(), key=lambda term: term[0] is None)
        for slot, multiple in rest:
            ratio = self.tape.constant(multiple / scale)
            term = (
                ratio if slot is None else slot if multiple == scale else self.tape(operator.mul, slot, ratio)
            )
            total = self.tape(operator.add, total, term)
        return scale, total

    def slot_of(self, size: Size) -> Slot:
        scale, slot = self.collected(size)
        if slot is None:
            return self.tape.constant(scale)
        return slot if scale == 1 else self.tape(operator.mul, slot, self.tape.constant(scale))

    def product(self, first: Size, second: Size, combine: Callable[..., Any] = operator.mul) -> Size:
        if set(second) == {None}:
            return scaled(first, combine(1, second[None]))
        if set(first) == {None} and combine is operator.mul:
            return scaled(second, first[None])
        (a, x), (b, y) = self.collected(first), self.collected(second)
        return {self.tape(combine, self.tape.constant(1) if x is None else x, y): combine(a, b)}

    def require_below(self, small: Size, large: Size) -> None:
        self.checks.append(self.tape(operator.lt, self.slot_of(small), self.slot_of(large)))

    def require_moderate(self, size: Size, units: float) -> None:
        """First-order analysis holds only while the error is small."""
        scale = abs(self.collected(size)[0]) or 1
        self.require_below(scaled(size, 1 / scale), {None: MODERATE / (scale * units)})


def scaled(size: Size, factor: float) -> Size:
    return {slot: multiple * factor for slot, multiple in size.items()}


def joined(first: Size, second: Size) -> Size:
    both = {slot: first.get(slot, 0) + second.get(slot, 0) for slot in first | second}
    return {slot: multiple for slot, multiple in both.items() if multiple} or {None: 0}
