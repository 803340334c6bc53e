"""The options of a check, and what it finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import mpmath
import sympy as sp

from numeric.precise import Comparison
from numeric.sizes import require_count, require_seconds
from theorems.claim import Claim, Verdict

Status = Literal["passed", "failed", "skipped"]
LAYERS = ("symbolic", "precise", "fuzz")


@dataclass(frozen=True, kw_only=True)
class Options:
    seed: int = 0
    digits: int = 50
    examples: int | None = None
    thorough: bool = False
    shrink: bool = True  # whether the fuzzer simplifies what fails
    seconds: float | None = None  # for each layer of a claim

    def __post_init__(self) -> None:
        require_count("digits", self.digits, 15, 1000)
        if self.examples is not None:
            require_count("examples", self.examples, 1, 1_000_000)
        if self.seconds is not None:
            require_seconds("the time limit", self.seconds)

    @property
    def time_limit(self) -> float:
        return self.seconds or (600 if self.thorough else 120)


@dataclass(frozen=True)
class Witness:
    """Values that meet the hypotheses, and at which the statement fails."""

    values: Mapping[Any, sp.Basic]
    comparisons: tuple[Comparison, ...] = ()  # the relations that fail, with the values of their sides
    certificate: str = ""  # what makes the failure certain; empty if nothing does
    cited: tuple[str, ...] = ()
    reason: str = ""  # why the statement has no value there, if that is how it fails


@dataclass(frozen=True)
class Evidence:
    """What one layer found about the statement."""

    status: Status
    note: str = ""  # why it failed or was skipped
    cited: tuple[str, ...] = ()
    witness: Witness | None = None
    instances: int = 0  # that met the hypotheses, and at which the statement held
    inconclusive: int = 0  # that met them, but could not be evaluated
    digits: int | None = None  # the fewest to which the two sides of an equality agreed
    margin: mpmath.mpf | None = None  # the least gap, other than 0, by which an inequality held
    vacuous: bool = False  # no draw met the hypotheses


@dataclass(frozen=True)
class ClaimResult:
    """A claim's verdict. Each layer's status is about the statement: a refuted claim fails its layers."""

    id: str
    verdict: Verdict
    expected: Verdict
    symbolic: Status
    precise: Status
    fuzz: Status
    cited: tuple[str, ...]
    witness: Witness | None = field(repr=False)
    evidence: Mapping[str, Evidence] = field(repr=False)  # by layer
    claim: Claim = field(repr=False, compare=False)
    seconds: float = field(repr=False, compare=False)


@dataclass(frozen=True)
class CheckResult:
    claims: tuple[ClaimResult, ...]

    @property
    def unexpected(self) -> tuple[ClaimResult, ...]:
        """The claims that did not get their recorded verdict."""
        return tuple(result for result in self.claims if result.verdict != result.expected)

    def __bool__(self) -> bool:
        return not self.unexpected
