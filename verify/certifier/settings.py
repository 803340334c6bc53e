"""The options of a certification, checked once."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from numeric.sizes import require_count, require_seconds
from theorems.errors import InputError

MOST_CASES = 1_000_000


class Range(NamedTuple):
    smallest: float  # nonzero magnitude
    largest: float
    nearest: float  # relative distance from a special value or an edge
    counts: int
    zeros: bool = False  # whether a pmv may hold them


RANGES = {
    "ordinary": Range(1e-3, 1e3, 1e-3, 100),
    "default": Range(1e-9, 1e9, 1e-12, 10_000),
    "extreme": Range(5e-324, 1e300, 1e-16, 100_000, zeros=True),
}
TOLERANCES = {"float64": 1e-10, "float32": 1e-4}


@dataclass(frozen=True)
class Settings:
    range: str = "default"
    dtype: str = "float64"
    tolerance: float | None = None
    cases: int | None = None
    seed: int = 0
    timeout: float = 10
    time_limit: float = 600

    def __post_init__(self) -> None:
        for name, choices in ("range", RANGES), ("dtype", TOLERANCES):
            if getattr(self, name) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        if self.tolerance is not None and not 0 < self.tolerance < 1:
            raise InputError(f"the tolerance must be between 0 and 1, not {self.tolerance}")
        if self.cases is not None:
            require_count("the number of cases", self.cases, 20, MOST_CASES)
        require_seconds("the timeout", self.timeout)
        require_seconds("the time limit", self.time_limit)

    @property
    def allowed(self) -> float:
        """The tolerance in force."""
        return self.tolerance or TOLERANCES[self.dtype]

    @cached_property
    def floats(self) -> np.finfo:
        return np.finfo(self.dtype)

    @cached_property
    def limits(self) -> Range:
        """The range, cut to what the float type can hold."""
        limits = RANGES[self.range]
        return limits._replace(
            smallest=max(limits.smallest, float(self.floats.smallest_subnormal)),
            largest=min(limits.largest, float(self.floats.max) / 1e3),
            nearest=max(limits.nearest, float(self.floats.eps) / 2),
        )

    def rounded(self, x: float) -> float:
        """The nearest number of the float type."""
        if self.dtype == "float64":
            return float(x)
        with np.errstate(over="ignore"):
            return float(np.float32(x))
