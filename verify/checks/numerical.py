"""The two numerical layers. Both evaluate the statement from the definitions, on drawn instances.

The precise layer uses mpmath and a seeded generator. The fuzz layer uses Hypothesis, which shrinks what
fails, and Arb at fewer digits. Work is counted in steps, not seconds, so that a seed fixes the result.
"""

import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from tempfile import TemporaryDirectory
from typing import Any

import hypothesis
import mpmath
import sympy as sp
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory

from numeric.precise import Arb, Judgement, Mpmath, Truth, judge
from theorems.claim import Claim
from theorems.vocabulary.node import Law
from verify.checks.results import Evidence, Options, Witness
from verify.checks.witnesses import certify_witness, failures, is_of_its_kinds, recorded_witness
from verify.instances import Dice, Recipe
from verify.instances.dice import MAX_LENGTH
from verify.strategies import rolled

Values = Mapping[Any, sp.Basic]
FUZZ_DIGITS = 15
CLOSE_CALLS = 2  # failures that rest on a tie, of which the checker is asked about this many


@dataclass(frozen=True)
class Effort:
    instances: int
    least: int  # instances, short of which the steps in all may be overspent eightfold
    steps: int
    steps_each: int
    smooth: int  # percent of the laws
    longest: int = MAX_LENGTH  # pmv


PRECISE = Effort(30, 5, 100_000, 400_000, smooth=0, longest=12)
FUZZ = Effort(100, 20, 200_000, 200_000, smooth=4)
THOROUGH_PRECISE = Effort(150, 20, 5_000_000, 3_000_000, smooth=15)
THOROUGH_FUZZ = Effort(1000, 100, 5_000_000, 500_000, smooth=20)


def precise(claim: Claim, options: Options) -> Evidence:
    effort = THOROUGH_PRECISE if options.thorough else PRECISE
    trial = _Trial(claim, Mpmath, options.digits, effort)
    roll = random.Random(f"{options.seed} {claim.id}").randrange
    with suppress(_Enough):
        trial.try_recorded_witness()
        for _ in range(10 * effort.instances if claim.domain.kinds else 1):
            if (
                trial.attempt(trial.recipe.draw(Dice(roll, smooth=effort.smooth, longest=effort.longest)))
                is False
            ):
                break
    return trial.evidence()


def fuzz(claim: Claim, options: Options) -> Evidence:
    if not claim.domain.kinds:
        return Evidence("skipped", "the claim has no variables")
    effort = THOROUGH_FUZZ if options.thorough else FUZZ
    if options.examples:
        effort = replace(effort, instances=options.examples, steps=options.examples * effort.steps_each // 4)
    trial = _Trial(claim, Arb, FUZZ_DIGITS, effort)

    @hypothesis.seed(f"{options.seed} {claim.id}")
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=3 * effort.instances,  # some rolls give no instance, or one already seen
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
        report_multiple_bugs=False,
    )
    @hypothesis.given(rolled(lambda dice: [trial.recipe.draw(dice)], smooth=effort.smooth))
    def search(drawn: list[Values | None]) -> None:
        if trial.attempt(*drawn) is False:
            raise _Found

    # Hypothesis calls a search flaky if it is ended while an earlier example is being replayed.
    with suppress(_Enough, _Found, hypothesis.errors.Flaky), _no_files_left():
        trial.try_recorded_witness()
        search()
    return trial.evidence()


class _Found(Exception):
    pass


class _Enough(BaseException):
    """Ends a search at once, even from within Hypothesis."""


@contextmanager
def _no_files_left() -> Iterator[None]:
    home = storage_directory(intent_to_write=False).path
    with TemporaryDirectory() as scratch:
        set_hypothesis_home_dir(scratch)
        try:
            yield
        finally:
            set_hypothesis_home_dir(home)


@dataclass
class _Trial:
    """The tally of one layer's run."""

    claim: Claim
    backend: Any
    digits: int
    effort: Effort
    seen: dict[Any, bool | None] = field(default_factory=dict)
    held: int = 0
    inconclusive: int = 0
    close_calls: int = 0
    steps: int = 0
    reason: str = ""
    agreed: int | None = None
    margin: mpmath.mpf | None = None
    failure: Witness | None = None

    def __post_init__(self) -> None:
        self.recipe = Recipe(self.claim, steps_per_check=self.effort.steps_each // 16)

    def try_recorded_witness(self) -> None:
        values = recorded_witness(self.claim)
        if values is not None and is_of_its_kinds(self.claim, values):
            self.examine(values, recorded=True)
            if self.failure is not None:
                raise _Enough

    def attempt(self, values: Values | None) -> bool | None:
        """Whether the statement holds at one more instance. None if there is none, or it cannot be told."""
        effort, shrinking = self.effort, self.failure is not None
        key = None if values is None else tuple(values.values())
        if key in self.seen:
            return self.seen[key]
        allowed = effort.steps * (2 if shrinking else 1 if self.held >= effort.least else 8)
        if self.held >= effort.instances or self.steps + self.recipe.steps > allowed:
            raise _Enough
        if values is None:
            return None
        self.seen[key] = self.examine(values)
        return self.seen[key]

    def examine(self, values: Values, *, recorded: bool = False) -> bool | None:
        if (recorded or self.backend is not Arb) and self._judge(self.claim.hypotheses, values).truth < 1:
            return None
        found = self._judge(self.claim.statement, values)
        if found.truth > 0:
            self._note_pass(found)
            return True
        if found.truth is Truth.FALSE or found.undefined:
            self.reason = found.reason
            self._note_failure(Witness(values, failures(found.comparisons)))
            return False
        if recorded or (found.truth is Truth.NEARLY_FALSE and self.close_calls < CLOSE_CALLS):
            self.close_calls += 1
            witness = certify_witness(self.claim, values, self.claim.steps if recorded else ())
            if witness.certificate:
                self.reason, self.failure = "", witness
                raise _Enough
        self.inconclusive += 1
        if self.failure is None:
            self.reason = (
                found.reason or "the two sides of a strict relation agree to all the digits computed"
            )
        return None

    def _judge(self, conditions: Any, values: Values) -> Judgement:
        """A law may need a long quadrature. That is allowed only while shorter instances are scarce."""
        steps = self.effort.steps_each * (1 if values else 10)
        if any(isinstance(value, Law) for value in values.values()):
            steps //= 2 ** max(0, min(4, 4 + self.held - self.inconclusive))
        found = judge(conditions, values, digits=self.digits, backend=self.backend, steps=steps)
        self.steps += found.steps
        return found

    def _note_pass(self, found: Judgement) -> None:
        self.held += self.failure is None
        if found.digits is not None:
            self.agreed = min(found.digits, self.agreed or found.digits)
        for relation, left, right, truth in found.comparisons:
            if truth is Truth.TRUE and not isinstance(relation, sp.Eq) and 0 < abs(left - right) < mpmath.inf:
                self.margin = min(abs(left - right), self.margin or mpmath.inf)

    def _note_failure(self, witness: Witness) -> None:
        """Keep the shortest to write down, and prefer a false value to none."""
        rank = [
            (not w.comparisons, len(str(list(w.values.values())))) for w in (witness, self.failure or witness)
        ]
        if rank[0] <= rank[1]:
            self.failure = witness

    def evidence(self) -> Evidence:
        tally = {
            "instances": self.held,
            "inconclusive": self.inconclusive,
            "digits": self.agreed,
            "margin": self.margin,
        }
        if self.failure is not None:
            note = (
                f"the statement has no value: {self.reason}"
                if self.reason and not self.failure.comparisons
                else ""
            )
            return Evidence("failed", note, witness=self.failure, **tally)
        if self.held:
            return Evidence("passed", **tally)
        if self.inconclusive:
            return Evidence("skipped", f"no instance could be evaluated: {self.reason}", **tally)
        return Evidence("skipped", "no draw met the hypotheses", vacuous=True)
