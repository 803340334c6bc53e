"""The settings and the running account of one evaluation, and the ways in which it can stop."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

TOO_LONG = "the evaluation is too long"


class Unknown(Exception):
    """The value cannot be told at this precision, or by this evaluator."""


class Undefined(Exception):
    """There is no value: the logarithm of a negative number, say, or infinity less infinity."""


class Exhausted(Exception):
    """The evaluation has taken all the steps that it was allowed."""


class NeedsQuadrature(Exception):
    """An integral has no closed steps, and the settings allow no other kind."""


class Settings(NamedTuple):
    backend: Any
    bits: int  # of the arithmetic
    quadrature_bits: int  # that a numerical integral aims for; 0 allows none
    tie_bits: int  # two numbers that agree this far, and cannot be told apart, count as equal


@dataclass
class Work:
    """Global, like the precision of mpmath and of Arb."""

    settings: Any = None
    steps_left: int = 0
    estimated: bool = False  # something rests on sampling or on an estimate of the error
    integrated: bool = False  # quadrature was used
    tie: float | None = None  # the fewest bits to which two numbers agreed when they were taken as equal
    guessed: bool = False  # a branch was chosen by such a tie
    undefined: str = ""
    unknown: str = ""

    def integrate_numerically(self) -> None:
        if not self.settings.quadrature_bits:
            raise NeedsQuadrature
        self.integrated = self.estimated = True

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise Exhausted


work = Work()
_lock = threading.RLock()


@contextmanager
def working(settings: Settings, steps: int) -> Iterator[None]:
    with _lock, settings.backend.precision(settings.bits):
        vars(work).update(vars(Work(settings, steps)))
        yield
