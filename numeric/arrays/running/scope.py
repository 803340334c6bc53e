"""The steps of a compiled formula, and the lanes that they run on."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Event
from typing import Any

import numpy as np

from numeric.arrays.running.estimates import Array, Estimate, Real, anywhere, mend

BLOCK = 1 << 16  # lanes at a time: enough to hide Python's overhead, few enough to stay in cache
_UNDERFLOW = 4  # its bit among numpy's floating-point flags

# On a helper thread, which Ctrl-C does not reach: set once the call is given up.
abandoned: ContextVar[Event] = ContextVar("abandoned")


@dataclass(eq=False, slots=True)
class Step:
    """One node of a formula: how to compute it, and the variables that it depends on."""

    run: Callable[["Scope"], Any]
    variables: frozenset[Any]
    operation: Callable[..., Any] | None = None  # None for a step that runs others on lanes of its own
    operands: tuple["Step", ...] = ()
    is_reused: bool = False


class Machine:
    """The precision of one run, and the floating-point exceptions that numpy has reported in it."""

    __slots__ = ("flags", "has_infinities", "real")

    def __init__(self, real: Real) -> None:
        self.real, self.flags, self.has_infinities = real, 0, False

    def __call__(self, _: str, flags: int) -> None:
        self.flags |= flags

    def apply(
        self, operation: Callable[..., Estimate], infinite: Callable[..., Array], args: list[Any]
    ) -> Estimate:
        """Run one operation. `infinite` says where it may rightly give an infinity."""
        self.flags = 0
        result = operation(*args)
        if self.flags or self.has_infinities:
            result = mend(result, bool(self.flags & _UNDERFLOW), lambda: infinite(*args))
            self.has_infinities = self.has_infinities or anywhere(np.isinf(result.value))
        return result


class Scope(dict[Step, Any]):
    """The results of steps on some lanes, each computed when it is first asked for.

    A branch is a scope on some of its parent's lanes. A sum or an integral is a scope that repeats
    each of its parent's lanes, once for each value of its variable.
    """

    __slots__ = ("lanes", "machine", "parent", "runs", "size", "variable")

    def __init__(
        self, machine: Machine, size: int, parent: "Scope | None" = None, lanes: Array = None
    ) -> None:
        self.machine, self.size, self.parent, self.lanes = machine, size, parent, lanes
        self.variable: frozenset[Any] | None = None
        self.runs: Any = None  # in a sum, which lanes are added up together

    def __missing__(self, step: Step) -> Any:
        if self.parent is not None and self._inherits(step):
            result = self.parent.setdefault(step, self.parent[step]).take(self.lanes)
        else:
            result = step.run(self)
        if step.is_reused:  # any other is freed at once, which keeps the arrays in cache
            self[step] = result
        return result

    def _inherits(self, step: Step) -> bool:
        if self.variable is not None:
            return self.variable.isdisjoint(step.variables)
        return self.parent is not None and (step in self.parent or self.parent._inherits(step))

    def on(self, lanes: Array) -> "Scope":
        return Scope(self.machine, len(lanes), self, lanes)

    def bind(self, variable: Step, lanes: Array, values: Estimate) -> "Scope":
        inner = self.on(lanes)
        inner.variable, inner[variable] = variable.variables, values
        return inner

    def spread(self, values: Array) -> Array:
        """The values with one entry for each lane, even if all lanes share them."""
        return np.broadcast_to(values, self.size)
