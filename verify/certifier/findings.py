"""Groups wrong answers by cause, and shows each cause by its simplest example."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any, NamedTuple

import mpmath
import numpy as np

from verify.certifier.conventions import Convention
from verify.certifier.reference import Reference
from verify.certifier.regions import Region, Survey
from verify.certifier.results import KINDS, Finding, number, shown
from verify.certifier.scalars import cost
from verify.certifier.space import Case
from verify.certifier.trials import FATAL, RESIDUE, Trial

_MOST_OF_A_KIND = 5
_FEWEST = 3  # cases that can suggest a second cause
_CONVINCING = 1e8  # a scaled error that shows in the first digits
_SERIOUS = 1e-4  # a relative error that is more than a loss of digits


class Witness(NamedTuple):
    """How the examples of findings are made: from calls of a target, or from the rows of a file."""

    reference: Reference
    args: Callable[[Case], tuple[Any, ...]]
    reproducer: Callable[[Case, str], str]
    shrunk: Callable[[Trial, Callable[[Trial], bool], Region | None], Trial]


def value_findings(witness: Witness, trials: Sequence[Trial]) -> Iterator[Finding]:
    climbed = sorted((t for t in trials if t.climbed and t.kind), key=lambda t: (t.cause, -(t.error or 0)))
    trials = [trial for trial in trials if not trial.climbed]
    for _, alike in groupby(climbed, lambda trial: trial.cause):
        trials += islice(alike, _FEWEST)
    survey = Survey(witness.reference.space, [trial.case for trial in trials])
    right = np.array([trial.is_right for trial in trials])
    for cause in dict.fromkeys(trial.cause for trial in trials if trial.kind):
        wrong = np.array([trial.cause == cause for trial in trials])
        peers = right
        if cause[0] == "integer":
            peers = right & np.array([witness.reference.space.holds_integers(t.case) for t in trials])
        yield from _of_one_kind(witness, trials, survey, wrong, peers)


def _of_one_kind(
    witness: Witness, trials: Sequence[Trial], survey: Survey, wrong: np.ndarray, right: np.ndarray
) -> Iterator[Finding]:
    """Peels off one region at a time. What is left over joins an earlier one if it shrinks into it."""
    regions: list[Region] = []
    found: list[tuple[Trial, str, int]] = []
    strays, most = 0, 1 if trials[int(wrong.argmax())].detail == RESIDUE else _MOST_OF_A_KIND
    while wrong.any() and len(regions) < most:
        region = survey.region(wrong, right)
        members = [trials[at] for at in np.flatnonzero(wrong & region.inside).tolist()]
        tried = len(members) + int((right & region.inside).sum())
        wrong, right = wrong & ~region.inside, right & ~region.inside
        if regions and len(members) < _FEWEST:
            strays += len(members)
            break
        is_sharp = len(members) >= tried / 3
        is_distinct = is_sharp and (not regions or len(members) >= max(5, 0.8 * tried))
        example = _example(witness, members, region if is_distinct else None)
        is_known = any(earlier.holds(example.case) or region.extends(earlier) for earlier in regions)
        if is_known or any(example.case == other.case for other, _, _ in found):
            strays += len(members)
        else:
            if is_sharp and not region.holds(example.case):
                example = _example(witness, members, region)
            vague = "almost everywhere" if not found and len(members) > 0.7 * tried else "scattered"
            where = f"{str(region) or vague} ({len(members):,} of {tried:,} cases)"
            found.append(
                (example, where if is_sharp else f"scattered ({len(members):,} found)", len(members))
            )
        regions.append(region)
    strays += int(wrong.sum())
    for example, where, count in found:
        yield finding(witness, example, where + f", and {strays:,} elsewhere" * bool(strays), count + strays)
        strays = 0


def _example(witness: Witness, members: Sequence[Trial], region: Region | None) -> Trial:
    """A simple case whose error is still plain to see."""

    def is_finite(trial: Trial) -> bool:
        return trial.kind in FATAL or witness.reference.expected(trial.case).is_finite()  # type: ignore[union-attr]

    members = list(filter(is_finite, members)) or members
    errors = sorted(trial.error or 0 for trial in members)
    floor = min(_CONVINCING, errors[3 * len(errors) // 4] / 10)

    def accepts(trial: Trial) -> bool:
        alike = trial.cause == members[0].cause and is_finite(trial) >= is_finite(members[0])
        return alike and (trial.error or 0) >= floor

    return witness.shrunk(min(filter(accepts, members), key=lambda trial: cost(trial.case)), accepts, region)


def finding(
    witness: Witness, trial: Trial, region: str, count: int, found: Convention | None = None
) -> Finding:
    expected = number(witness.reference.expected(trial.case))
    got = trial.answer.text or trial.answer.value
    summary = f"the target uses {found.description}" if found else _summary(trial, expected)
    return Finding(
        kind="convention" if found else trial.kind,
        args=witness.args(trial.case),
        got=got,
        expected=expected,
        region=region,
        count=count,
        summary=summary,
        reproducer=witness.reproducer(trial.case, f"should be {shown(expected)}"),
        matches=found.expr if found else None,
    )


def _summary(trial: Trial, expected: Any) -> str:
    got = trial.answer.value
    if trial.kind == "exception":
        return f"raises {trial.detail} on a valid input"
    if trial.kind in ("nan", "infinite"):
        truth = "a finite value" if mpmath.isfinite(expected) else shown(expected)
        return f"returns {'NaN' if trial.kind == 'nan' else got} in place of {truth}"
    if trial.kind != "value" or trial.detail:
        return trial.detail or KINDS[trial.kind]
    if mpmath.isinf(expected):
        return f"returns a finite value in place of {shown(expected)}"
    if got * expected < 0:
        return "wrong value, of the wrong sign"
    error = _relative_error(got, expected)
    if error < _SERIOUS:
        return f"only {int(-math.log10(error))} digits are right, though the input allows more"
    return f"wrong value, off by {100 * error:.2g}%" if error < 0.99 else "wrong value, with no digit right"


def _relative_error(got: float, expected: Any) -> float:
    return float(abs(got / expected - 1)) if expected and mpmath.isfinite(expected) else math.inf


def severity(finding: Finding) -> tuple[float, ...]:
    """Sorts findings, worst first: a silent wrong value before a loud one, and lost digits last."""
    slight = finding.kind == "value" and _relative_error(finding.got, finding.expected) < _SERIOUS
    return (
        slight or finding.summary == RESIDUE,
        list(KINDS).index(finding.kind),
        len(repr(finding.args)) // 8,
        -finding.count,
    )
