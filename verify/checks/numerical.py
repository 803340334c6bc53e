"""The two numerical layers. Both evaluate the statement from the definitions, on drawn instances.

The precise layer uses mpmath and a seeded generator. The fuzz layer uses Hypothesis, which shrinks what
fails, and Arb at fewer digits. Work is counted in steps, not seconds, so that a seed fixes the result.
"""

import random
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import hypothesis
import mpmath
import sympy as sp

from numeric.precise import Arb, Judgement, Mpmath, Truth, judge
from theorems.claim import Claim
from theorems.vocabulary import integral
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import Law
from verify.checks.results import Evidence, Options, Witness
from verify.checks.witnesses import certify_witness, failures, is_of_its_kinds, recorded_witness
from verify.instances import Dice, Recipe
from verify.instances.dice import MAX_LENGTH
from verify.repeatable import seed_alone
from verify.strategies import rolled

Values = Mapping[Any, sp.Basic]
FUZZ_DIGITS = 15
CLOSE_CALLS = 2  # failures that rest on a tie, of which the checker is asked about this many


@dataclass(frozen=True)
class Effort:
    instances: int
    steps: int  # in all
    steps_each: int  # for an instance with a law or an integral; finite sums may take them all
    smooth: int  # percent of the laws
    longest: int = MAX_LENGTH  # pmv
    modest: bool = False

    @property
    def dice(self) -> dict[str, Any]:
        return {"smooth": self.smooth, "longest": self.longest, "modest": self.modest}


PRECISE = Effort(30, 80_000, 20_000, smooth=0, longest=12)
FUZZ = Effort(100, 150_000, 15_000, smooth=4)
THOROUGH_PRECISE = Effort(150, 4_000_000, 1_000_000, smooth=15)
THOROUGH_FUZZ = Effort(1000, 4_000_000, 200_000, smooth=20)
FEWEST = (3, 1, 1)  # each further round, of more effort, is run only to reach this many instances


def precise(claim: Claim, options: Options) -> Evidence:
    roll = random.Random(f"{options.seed} {claim.id}").randrange

    def search(trial: _Trial) -> None:
        for _ in range(4 * trial.effort.instances + 100 if claim.domain.kinds else 1):
            dice = Dice(roll, **trial.effort.dice)
            if trial.attempt(trial.recipe.draw(dice)) is False:
                return

    effort = THOROUGH_PRECISE if options.thorough else PRECISE
    return _Trial(claim, Mpmath, options.digits, effort).run(search)


def fuzz(claim: Claim, options: Options) -> Evidence:
    if not claim.domain.kinds:
        return Evidence("skipped", "the claim has no variables")

    def search(trial: _Trial) -> None:
        @hypothesis.seed(f"{options.seed} {claim.id} {trial.effort}")
        @hypothesis.settings(
            hypothesis.settings.get_profile("default"),
            max_examples=2 * trial.effort.instances + 50,  # some rolls give no instance, or one already seen
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink][: 1 + options.shrink],
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
            report_multiple_bugs=False,
        )
        @hypothesis.given(rolled(lambda dice: [trial.recipe.draw(dice)], **trial.effort.dice))
        def never_fails(drawn: list[Values | None]) -> None:
            if trial.attempt(*drawn) is False:
                raise _Found

        try:
            with suppress(_Found), seed_alone():
                never_fails()
        except hypothesis.errors.Flaky as error:  # its name for a search that was interrupted
            if not isinstance(error.__context__, Exception | None):
                raise error.__context__ from None

    effort = THOROUGH_FUZZ if options.thorough else FUZZ
    if options.examples:
        effort = replace(
            effort, instances=options.examples, steps=(options.examples + 10) * effort.steps_each
        )
    return _Trial(claim, Arb, FUZZ_DIGITS, effort).run(search)


class _Found(Exception):
    pass


class _Enough(BaseException):
    """Ends a search at once, even from within Hypothesis."""


def _shorter(new: Witness, old: Witness | None) -> Witness:
    return min((new, old or new), key=lambda witness: len(str([*witness.values.values()])))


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
    void: Witness | None = None  # where the statement has no value

    @cached_property
    def integrates(self) -> bool:
        return self.claim.statement.has(Law, integral)

    def run(self, search: Callable[["_Trial"], None]) -> Evidence:
        def spend(effort: Effort) -> None:
            self.effort, self.steps = effort, 0
            self.recipe = Recipe(self.claim, steps_per_check=effort.steps_each)
            if not self.failure:
                with suppress(_Enough):
                    search(self)

        self._try_recorded_witness()
        full = self.effort
        if Kind.LAW in self.claim.domain.kinds.values():  # many quick instances, before a few long ones
            spend(replace(full, instances=full.instances // 2, steps=full.steps // 3, smooth=0, modest=True))
            full = replace(full, steps=2 * full.steps // 3)
        spend(full)
        for least in FEWEST:
            wanted = min(least, full.instances) if self.claim.domain.kinds else 1
            if self.failure or self.void or self.held >= wanted:
                break
            spend(self._harder(wanted))
        return self.evidence()

    def _harder(self, instances: int) -> Effort:
        """Each instance gets more steps. If no step law has met the hypotheses, smooth ones are tried."""
        effort = self.effort
        smooth = effort.smooth if self.held or self.inconclusive else 70
        self.seen = {key: held for key, held in self.seen.items() if held}
        return Effort(instances, 4 * effort.steps, 6 * effort.steps_each, smooth, effort.longest)

    def attempt(self, values: Values | None) -> bool | None:
        """Whether the statement holds at one more instance. None if there is none, or it cannot be told."""
        key = None if values is None else tuple(values.values())
        if key in self.seen:
            return self.seen[key]
        allowed = self.effort.steps * (1 if self.failure is None else 3)
        if self.held >= self.effort.instances or self.steps + self.recipe.steps > allowed:
            raise _Enough
        if values is None:
            return None
        self.seen[key] = self.examine(values)
        return self.seen[key]

    def examine(self, values: Values) -> bool | None:
        """The values meet the hypotheses, but a failure is held to them again at this layer's digits."""
        found = self._judge(self.claim.statement, values)
        if found.truth > 0:
            self._note_pass(found)
            return True
        if found.truth is Truth.FALSE or found.undefined:
            if self._judge(self.claim.hypotheses, values).truth < 1:
                return None
            if found.undefined:  # the search goes on, for a place where the statement is plainly false
                self.void = _shorter(Witness(values, reason=found.reason), self.void)
                return None
            self.failure = _shorter(Witness(values, failures(found.comparisons)), self.failure)
            return False
        if found.truth is Truth.NEARLY_FALSE and self.close_calls < CLOSE_CALLS:
            self.close_calls += 1
            if self._certifies(values):
                raise _Enough
        self.inconclusive += 1
        self.reason = found.reason or "the two sides of a strict relation agree to all the digits computed"
        return None

    def _try_recorded_witness(self) -> None:
        """Where the numbers tie or cannot be had, its certificate stands in for them."""
        values = recorded_witness(self.claim)
        if values is None or not is_of_its_kinds(self.claim, values):
            return
        found = self._judge(self.claim.statement, values)
        if found.truth is Truth.FALSE and self._judge(self.claim.hypotheses, values).truth > 0:
            self.failure = Witness(values, failures(found.comparisons))
        elif found.truth is not Truth.TRUE:
            self._certifies(values)

    def _certifies(self, values: Values) -> bool:
        if (witness := certify_witness(self.claim, values)).certificate:
            self.failure = witness
        return bool(witness.certificate)

    def _judge(self, conditions: Any, values: Values) -> Judgement:
        steps = self.effort.steps_each if self.integrates else 2 * self.effort.steps
        found = judge(conditions, values, digits=self.digits, backend=self.backend, steps=steps)
        long_pmvs = found.truth and not self.integrates  # one of them must not crowd out all the short ones
        self.steps += min(found.steps, self.effort.steps // 8) if long_pmvs else found.steps
        return found

    def _note_pass(self, found: Judgement) -> None:
        self.held += self.failure is None
        if found.digits is not None:
            self.agreed = min(found.digits, self.agreed or found.digits)
        for relation, left, right, truth in found.comparisons:
            if truth is Truth.TRUE and not isinstance(relation, sp.Eq) and 0 < abs(left - right) < mpmath.inf:
                self.margin = min(abs(left - right), self.margin or mpmath.inf)

    def evidence(self) -> Evidence:
        tally: dict[str, Any] = {
            "instances": self.held,
            "inconclusive": self.inconclusive,
            "digits": self.agreed,
            "margin": self.margin,
        }
        if witness := self.failure or self.void:
            note = witness.reason and f"the statement has no value: {witness.reason}"
            return Evidence("failed", note, witness=witness, **tally)
        if self.held:
            return Evidence("passed", **tally)
        if self.inconclusive:
            return Evidence("skipped", f"no instance could be evaluated: {self.reason}", **tally)
        return Evidence("skipped", "no draw met the hypotheses", vacuous=True)
