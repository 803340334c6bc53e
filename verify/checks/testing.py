"""Claims as pytest tests: one for each claim and layer."""

from collections.abc import Callable
from functools import partial
from typing import Any

from theorems.claim import Claim
from verify.checks.account import findings
from verify.checks.results import LAYERS, Options
from verify.checks.selection import Target, select
from verify.checks.verdicts import best_witness, run_layer


def parametrize_with_claims(*targets: Target, **options: Any) -> Any:
    """A decorator that gives a test the argument `check`: a function that runs one layer on one claim.

    It fails unless the layer finds what the claim's recorded verdict needs. Targets and options are
    those of `verify.check`.

        @parametrize_with_claims("my_claims.py")
        def test_claims(check):
            check()
    """
    import pytest

    settings = Options(**options)
    cases = [
        pytest.param(partial(_check, claim, layer, settings, pytest.skip), id=f"{claim.id}-{layer}")
        for claim in select(*targets)
        for layer in LAYERS
    ]
    return pytest.mark.parametrize("check", cases)


def _check(claim: Claim, layer: str, options: Options, skip: Callable[[str], None]) -> None:
    __tracebackhide__ = True
    evidence = run_layer(layer, claim, options)
    wanted = "failed" if claim.expected == "refuted" else "passed"
    if evidence.status == wanted == "failed" and layer == "precise":
        witness = best_witness(claim, {layer: evidence})
        if witness is None or not witness.certificate:
            raise AssertionError(
                "\n".join([f"{claim.id}: the failure is not certified", *findings(evidence)])
            )
    if evidence.status == wanted:
        return
    excused = {
        "symbolic": claim.expected != "proved" and evidence.status == "skipped",
        "precise": claim.expected == "undecided",
        "fuzz": claim.expected in ("refuted", "undecided") or not claim.domain.kinds,
    }
    if excused[layer]:
        skip(findings(evidence)[0])
    heading = f"{claim.id} is recorded as {claim.expected}, but its {layer} layer {evidence.status}"
    raise AssertionError(
        "\n".join([heading.replace("layer skipped", "layer cannot tell"), *findings(evidence)])
    )
