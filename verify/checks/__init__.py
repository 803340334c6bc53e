"""Puts claims through three checks: a replayed derivation, precise evaluation and fuzzing."""

from collections.abc import Callable, Iterable
from contextlib import closing

from theorems.errors import InputError
from verify.checks.results import CheckResult, ClaimResult, Evidence, Options, Witness
from verify.checks.selection import Target, select
from verify.checks.testing import parametrize_with_claims
from verify.checks.witnesses import certify_witness
from verify.checks.workers import checked

__all__ = [
    "CheckResult",
    "ClaimResult",
    "Evidence",
    "Witness",
    "certify_witness",
    "check",
    "parametrize_with_claims",
    "select",
]


def check(
    *targets: Target,
    seed: int = 0,
    digits: int = 50,
    examples: int | None = None,
    thorough: bool = False,
    seconds: float | None = None,
    workers: int | None = None,
    progress: Callable[[Iterable[ClaimResult], int], Iterable[ClaimResult]] = lambda results, _: results,
) -> CheckResult:
    """Check claims, named by id, glob or `.py` file, or given as objects. By default, the three papers'.

    `seconds` limits each layer of each claim. `progress` is given the results as they come, and their number.

    >>> [result.verdict for result in check("kullback/eq-1", "kullback/eq-1-ties", workers=1).claims]
    ['proved', 'refuted']
    """
    options = Options(seed=seed, digits=digits, examples=examples, thorough=thorough, seconds=seconds)
    if workers is not None and workers < 1:
        raise InputError(f"workers must be 1 or more, not {workers}")
    claims = select(*targets)
    with closing(checked(claims, options, workers)) as results:
        by_id = {result.id: result for result in progress(results, len(claims))}
    return CheckResult(tuple(by_id[claim.id] for claim in claims))
