"""The array functions pass the same certification as anyone else's."""

import pytest

from numeric import vectorize
from verify import certify
from verify.audits import mappings

# scoringrules' closed forms, on the whole of their domains.
FAMILIES = {
    one.name: one.expr
    for one in mappings("scoringrules")[1]
    if one.name.startswith(("crps_", "logs_")) and "ensemble" not in one.name and one.name != "crps_quantile"
}
OTHERS = [
    "log_score(p,y)",
    "complementary_log_score(p,y)",
    "total_log_score(p,y)",
    "brier(p,y)",
    "rps(p,y)",
    "entropy(p)",
    "extropy(p)",
    "cross_entropy(p,q)",
    "cross_extropy(p,q)",
    "kl(p,q)",
    "kl_complement(p,q)",
    "delta(p,q)",
    "delta_complement(p,q)",
    "jensen_shannon(p,q)",
    "ad_map(u,alpha)",
    "power_map(u,alpha)",
    "eps_log_score(Normal(mu,s),y,eps)",
    "eps_log_score(Logistic(mu,s),y,eps)",
    "eps_log_score(Laplace(mu,s),y,eps)",
    "eps_log_score(Uniform(a,b),y,eps)",
    "eps_log_score(Independent([Normal(mu,s),Normal(0,t)]),y,eps)",
    "jittered_log_score(Normal(mu,s),y,eps)",
    "proper_ad_score(Logistic(mu,s),y)",
    "proper_ad_score(Laplace(mu,s),y)",
    "proper_ad_score(Normal(mu,s),y)",
    "ad_score(Logistic(mu,s),y,alpha)",
    "power_crps(Uniform(a,b),y,alpha)",
    "power_crps(Normal(mu,s),y,alpha)",
    "weighted_crps(Normal(mu,s),y,when(x>t,1),x)",
    "weighted_crps(Ensemble(xs),y,when(x>t,1),x)",
    "crps(Ensemble(xs),y)",
    "crps(Ensemble(xs,w),y)",
    "fair_crps(xs,y)",
    "energy_score(members,y)",
    "quantile_score(q,y,level)",
    "interval_score(lo,hi,y,alpha)",
]
EVERYTHING = FAMILIES | {expr: expr for expr in OTHERS}


def assert_passes(expr, **options):
    function = vectorize(expr)
    certificate = certify(function, expr, args=",".join(function.args), **options)
    assert certificate.verdict == "pass", str(certificate)


def test_all_55_families_are_listed():
    assert len(FAMILIES) == 55


@pytest.mark.parametrize("name", ["crps_cnormal", "logs_gev", "total_log_score(p,y)", "crps(Ensemble(xs),y)"])
def test_a_few_cases(name):
    assert_passes(EVERYTHING[name], cases=150)


@pytest.mark.slow
@pytest.mark.parametrize("name", EVERYTHING)
def test_at_the_default_settings(name):
    assert_passes(EVERYTHING[name], timeout=120)
