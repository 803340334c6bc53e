"""Calls the target on cases and judges each answer."""

import math
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from theorems.errors import InputError
from verify.certifier.calls import Arguments
from verify.certifier.reference import Reference
from verify.certifier.space import Case
from verify.certifier.target import Answer, Target

FATAL = ("hang", "crash")
RESIDUE = "leaves a small residue where the value is exactly 0"
_MOST_FATAL = {"hang": 1, "crash": 6}  # each costs a new worker, and a hang the whole timeout
_CHUNK = 500


class Trial(NamedTuple):
    case: Case
    answer: Answer
    error: float | None  # in units of the allowance; None if unchecked
    kind: str = ""  # of the fault, if there is one
    detail: str = ""  # the exception's name, or RESIDUE
    climbed: bool = False  # such cases crowd around a few others

    @property
    def cause(self) -> tuple[str, str]:
        """What two trials must share to count as the same fault."""
        return self.kind, self.detail

    @property
    def is_right(self) -> bool:
        return self.error is not None and not self.kind


def judge(reference: Reference, case: Case, answer: Answer) -> Trial:
    if answer.trouble in FATAL:
        return Trial(case, answer, math.inf, answer.trouble)
    got = math.nan if answer.trouble else answer.value
    error = reference.scaled_error(case, got)
    if error is None or error <= 1:
        return Trial(case, answer, error)
    kind = answer.trouble or ("nan" if math.isnan(got) else "infinite" if math.isinf(got) else "value")
    if kind == "value" and abs(got) < reference.settings.allowed and reference.value(case).contains(0):  # type: ignore[union-attr]
        return Trial(case, answer, error, kind, RESIDUE)
    return Trial(case, answer, error, kind, answer.text.partition(":")[0] if kind == "exception" else "")


class Bench:
    """A target beside its reference."""

    def __init__(self, target: Target, arguments: Arguments, reference: Reference) -> None:
        self.target, self.arguments, self.reference = target, arguments, reference
        self.space = reference.space
        self.deadline = time.monotonic() + reference.settings.time_limit
        self.needs_arrays = False
        self.fatalities = dict.fromkeys(FATAL, 0)

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    @property
    def is_spent(self) -> bool:
        """Whether to stop looking for more faults."""
        return self.is_late or any(self.fatalities[kind] >= most for kind, most in _MOST_FATAL.items())

    def first_trials(self, cases: Sequence[Case]) -> list[Trial]:
        """Trials of everyday cases, which also show whether the target takes only arrays."""
        trials = self.trials(cases)
        if trials and all(trial.answer.trouble == "exception" for trial in trials):
            self.needs_arrays = True
            again = self.trials(cases)
            if any(trial.answer.trouble != "exception" for trial in again):
                return again
            self.needs_arrays = False
            if (error := trials[0].answer.text).startswith("TypeError"):
                raise InputError(
                    f"the arguments {self.arguments.text} do not fit {self.target.name}: {error}"
                )
        return trials

    def values(self, case: Case) -> list[Any]:
        return self.arguments.values([np.array([x]) for x in case] if self.needs_arrays else case)

    def answers(self, cases: Sequence[Case], seconds: float | None = None) -> Iterator[Answer]:
        """One call for each case. They end early at a hang or a crash."""
        for answer in self.target.run([self.arguments.call(self.values(case)) for case in cases], seconds):
            if answer.trouble in FATAL:
                self.fatalities[answer.trouble] += 1
            if isinstance(answer.value, np.ndarray):
                if answer.value.size == 1:
                    answer = answer._replace(value=answer.value.item())
                else:
                    answer = Answer(
                        None, "type", f"an array of shape {answer.value.shape}", answer.overwritten
                    )
            yield answer

    def answered(self, cases: Sequence[Case]) -> Iterator[tuple[Case, Answer]]:
        """Each case with its answer, until the bench is spent."""
        done = 0
        while done < len(cases) and not self.is_spent:
            for answer in self.answers(cases[done : done + _CHUNK]):
                yield cases[done], answer
                done += 1
                if self.is_late:
                    return

    def trials(self, cases: Sequence[Case]) -> list[Trial]:
        return self.judged([judge(self.reference, case, answer) for case, answer in self.answered(cases)])

    def trial(self, case: Case, seconds: float | None = None) -> Trial:
        (answer,) = self.answers([case], seconds)
        return self.judged([judge(self.reference, case, answer)])[0]

    def judged(self, trials: list[Trial]) -> list[Trial]:
        """The trials, with the faults that floats in place of integers would cure marked as such."""
        suspects = [
            at
            for at, t in enumerate(trials)
            if t.kind not in ("", *FATAL) and self.space.holds_integers(t.case)
        ]
        twins = [self.space.as_floats(trials[at].case) for at in suspects]
        for at, answer, twin in zip(suspects, list(self.answers(twins)), twins, strict=False):
            same = repr(answer[:3]) == repr(trials[at].answer[:3])
            if not same and judge(self.reference, twin, answer).is_right:
                trials[at] = trials[at]._replace(kind="integer", detail="")
        return trials
