"""Straight-line numpy code that computes nothing twice, and works in place where it can."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

Slot = int

_IN_PLACE = {
    operator.add: operator.iadd,
    operator.sub: operator.isub,
    operator.mul: operator.imul,
    operator.truediv: operator.itruediv,
    operator.and_: operator.iand,
}
_SYMMETRIC = (operator.add, operator.mul, operator.and_)


class Tape:
    """Call it with a function and the slots of its arguments, and it gives the slot of the result."""

    def __init__(self, inputs: int) -> None:
        self.inputs = inputs
        self.initial: list[Any] = [None] * inputs
        self.calls: dict[tuple[Any, ...], Slot] = {}

    def constant(self, value: Any, kind: type = np.float64) -> Slot:
        self.initial.append(kind(value))
        return len(self.initial) - 1

    def __call__(self, function: Callable[..., Any], *args: Slot) -> Slot:
        if (function, *args) not in self.calls:
            self.calls[function, *args] = len(self.initial)
            self.initial.append(None)
        return self.calls[function, *args]

    def program(self, outputs: Sequence[Slot]) -> Callable[..., list[Any]]:
        """A function from the inputs to the outputs. It frees each array after its last use."""
        # A function such as `Estimate` may hand on the very array that it was given.
        lent = {arg for function, *args in self.calls if not _makes_new(function) for arg in args}
        own = {slot for (function, *_), slot in self.calls.items() if _makes_new(function)} - lent
        code, needed = [], set(outputs)
        for (function, *args), slot in reversed(self.calls.items()):
            if slot not in needed:
                continue
            spent = {arg for arg in args if arg not in needed}
            needed.update(args)
            if function in _SYMMETRIC and args[0] not in spent & own:
                args.reverse()
            if args[0] in spent & own:
                function = _IN_PLACE.get(function, function)
            code.append((slot, function, args, spent))
        code.reverse()
        rest = self.initial[self.inputs :]

        def run(*inputs: Any) -> list[Any]:
            slots = [*inputs, *rest]
            for slot, function, args, spent in code:
                if len(args) == 2:
                    slots[slot] = function(slots[args[0]], slots[args[1]])
                else:
                    slots[slot] = function(*[slots[arg] for arg in args])
                for arg in spent:
                    slots[arg] = None
            return [slots[output] for output in outputs]

        return run


def _makes_new(function: Callable[..., Any]) -> bool:
    return isinstance(function, np.ufunc) or function in (*_IN_PLACE, abs, operator.neg, operator.lt)
