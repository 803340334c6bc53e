import pytest
import sympy as sp

from theorems import parse
from theorems.catalogue.closed_forms import closed_form, stored_claims
from theorems.catalogue.closed_forms.stored import formulas, stored_claim
from theorems.domain import domain_of
from verify.checker import replay
from verify.derivation.samples import agrees
from verify.derivation.stages import region_of


def marked(item, name):
    """A window of the t law has dozens of cases."""
    slow = "ed-student-t" in name or name.endswith(("of-4", "of-5", "of-6"))
    return pytest.param(item, id=name, marks=[pytest.mark.slow] * slow)


@pytest.mark.parametrize("claim", [marked(claim, claim.id) for claim in stored_claims()])
def test_each_claim_replays_as_recorded(claim):
    result = replay(claim)
    assert result.proved == (claim.expected == "proved"), result.failure


@pytest.mark.parametrize("name", [marked(name, name) for name in formulas()])
def test_each_case_of_each_formula_matches_the_definition(name):
    claim = stored_claim(name)
    assert agrees(*claim.statement.args, region_of(claim.hypotheses), claim.domain.kinds)


@pytest.mark.parametrize(
    "law",
    [
        "Affine(Gamma(2, 3), m, s)",
        "Affine(Poisson(2), 1, -2)",
        "Mixture([Normal(0, 1), Normal(m, 2), Point(1)], [0.2, 0.3, 0.5])",
        "Mixture([Point(0), GPD(xi, 0, 1)], [0.25, 0.75])",
        "Mixture([Point(0), GPD(3, 0, 1)], [1, 0])",
        "Mixture([Point(-1), Truncated(Logistic(0, 1), -1, 2), Point(2)], [0.1, 0.6, 0.3])",
        "Censored(StudentT(3, 0, 1), 1, oo)",
        "Truncated(StudentT(0.75, 0, 1), -1, 2)",
        "Truncated(Normal(0, 1), -oo, oo)",
    ],
)
def test_compound_laws_match_the_definition(law):
    term = parse(f"crps({law}, y)")
    domain = domain_of(term)
    assert agrees(term, closed_form(term, proved_only=False), region_of(domain.conditions), domain.kinds)


def test_the_comparison_sees_a_fault_in_one_branch():
    term = parse("crps(Exponential(1), y)")
    wrong = closed_form(term, proved_only=True) + parse("when(y < 0, 1e-9)")
    assert not agrees(term, wrong, region_of(()), domain_of(term).kinds)


def test_an_unproved_formula_is_no_short_cut():
    for text in ("crps(Poisson(3), y)", "crps(Affine(Poisson(3), 1, 2), y)"):
        assert closed_form(parse(text), proved_only=True) is None
        assert closed_form(parse(text), proved_only=False) is not None


def test_special_values_of_the_parameters():
    assert closed_form(parse("crps(Pareto(0.5, 1), y)"), proved_only=True) == sp.oo
    assert closed_form(parse("crps(Pareto(1, 1), 2)"), proved_only=True) == 2 - 2 * sp.log(2)
    assert closed_form(parse("crps(Truncated(StudentT(1, 0, 1), 0, 1), y)"), proved_only=False) is None
