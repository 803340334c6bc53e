"""Every claim of the papers through every layer, and the textbook results through the numerical ones."""

from collections import Counter

import pytest

from theorems import textbook
from theorems.catalogue import paper_claims
from verify.checks import Options, parametrize_with_claims
from verify.checks.verdicts import run_layer


@parametrize_with_claims(seconds=600)
def test_claim(check):
    check()


def test_each_refuted_claim_names_its_flaw_and_a_repair():
    claims = paper_claims()
    for claim in claims.values():
        if claim.expected == "refuted":
            assert claim.flaw and claims[claim.repair].expected != "refuted", claim.id
        assert bool(claim.missing) == (claim.expected == "supported"), claim.id


@pytest.mark.slow
def test_no_textbook_result_fails_numerically():
    statuses = Counter()
    for result in textbook.RESULTS:
        for layer in ("precise", "fuzz"):
            evidence = run_layer(layer, result, Options(seconds=600))
            assert evidence.status != "failed", (result.title, evidence)
            statuses[evidence.status] += 1
    assert statuses["passed"] > 4 * statuses["skipped"]
