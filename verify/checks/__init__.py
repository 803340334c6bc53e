"""Puts claims through three checks: a replayed derivation, precise evaluation and fuzzing."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial

from numeric.sizes import require_count
from theorems.claim import Claim
from verify.checks.results import LAYERS, CheckResult, ClaimResult, Evidence, Options, Witness
from verify.checks.selection import Target, select
from verify.checks.testing import parametrize_with_claims
from verify.checks.verdicts import check_claim, concluded
from verify.checks.witnesses import certify_witness
from verify.workers import side_by_side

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
MOST_WORKERS = 256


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
    if workers is not None:
        require_count("workers", workers, 1, MOST_WORKERS)
    claims = select(*targets)
    with closing(side_by_side([partial(_checked, claim, options) for claim in claims], workers)) as answers:
        results = (_completed(answer, claims[position]) for position, answer in answers)
        by_id = {result.id: result for result in progress(results, len(claims))}
    return CheckResult(tuple(by_id[claim.id] for claim in claims))


def _checked(claim: Claim, options: Options) -> ClaimResult:
    """The result without its claim, which need not travel back from a worker."""
    try:
        return replace(check_claim(claim, options), claim=None)  # type: ignore[arg-type]
    except Exception as error:
        error.add_note(f"while checking {claim.id}")
        raise


def _completed(answer: ClaimResult | None, claim: Claim) -> ClaimResult:
    if answer is None:
        return concluded(claim, dict.fromkeys(LAYERS, Evidence("skipped", "the worker died")), 0)
    return replace(answer, claim=claim)
