"""Net gains, comparative gains and the Pareto exchange."""

from sympy import And, Basic, Eq, Expr, Ne, log, sign, sqrt

from theorems.catalogue import gibbs
from theorems.catalogue.kullback.notation import (
    TOTAL_DIVERGENCE,
    expected_net_gain,
    i,
    logit,
    net_gain,
    p,
    p_i,
    pmv,
    q,
    q_i,
    regret,
    symmetric,
    total,
    y,
)
from theorems.claim import Cite, Claim, Have
from theorems.vocabulary import entry, expected, kl, kl_complement, same

theorem_2 = Claim(
    id="kullback/theorem-2",
    title="One's prevision of the other's net gain may have either sign",
    source="Theorem 2 and equation 3",
    statement=Eq(expected_net_gain(p, q), total((p_i - q_i) * logit(q_i)))
    & Eq(expected_net_gain(q, p), total((q_i - p_i) * logit(p_i)))
    & Eq(expected_net_gain(pmv(5, 1), pmv(2, 1)), log(2) / 3)
    & Eq(expected_net_gain(pmv(1, 1), pmv(2, 1)), -log(2) / 3),
)

corollary_3_1 = Claim(
    id="kullback/corollary-3.1",
    title="The expected comparative gain is KL plus its complement",
    source="Corollary 1 to Theorem 3",
    statement=Eq(regret(p, q), kl(p, q) + kl_complement(p, q)),
)

theorem_3 = Claim(
    id="kullback/theorem-3",
    title="Both forecasters expect a positive comparative gain",
    source="Theorem 3",
    added=(~same(p, q),),
    statement=regret(p, q) > 0,
    steps=(Cite(corollary_3_1), Cite(gibbs.for_pmvs), Cite(gibbs.for_complements)),
    remark="The statement for the other forecaster is this one with p and q exchanged.",
)

corollary_3_2 = Claim(
    id="kullback/corollary-3.2",
    title="The expected comparative gains sum to the total symmetric divergence",
    source="Corollary 2 to Theorem 3",
    statement=Eq(symmetric(regret), TOTAL_DIVERGENCE),
)

corollary_3_3 = Claim(
    id="kullback/corollary-3.3",
    title="The expected net gains sum to minus the total symmetric divergence",
    source="Corollary 3 of Theorem 3",
    statement=Eq(symmetric(expected_net_gain), -TOTAL_DIVERGENCE),
)

theorem_4 = Claim(
    id="kullback/theorem-4",
    title="The expected net gains and comparative gains have opposite sums",
    source="Theorem 4",
    statement=Eq(symmetric(expected_net_gain), -symmetric(regret)),
)


def _variance(belief: Basic, report: Basic) -> Expr:
    """The variance that one forecaster gives to a net gain."""
    return expected((net_gain(report) - expected_net_gain(belief, report)) ** 2, y, belief)


def _variance_of_log_odds(belief: Basic, report: Basic) -> Expr:
    weight, odds = entry(belief, i), logit(entry(report, i))
    return total(weight * odds**2) - total(weight * odds) ** 2


_PAIRS = [(belief, report) for belief in (p, q) for report in (p, q)]

variances = Claim(
    id="kullback/variances",
    title="The variance of a net gain is that of the log odds",
    source="The section on variances",
    statement=And(*(Eq(_variance(*pair), _variance_of_log_odds(*pair)) for pair in _PAIRS)),
)


def _award(own: Basic, other: Basic) -> Expr:
    """The other's net gain, bought or sold as one prefers, scaled by both standard deviations."""
    scale = sum(1 / sqrt(_variance_of_log_odds(belief, other)) for belief in (own, other))
    return sign(expected_net_gain(own, other)) * scale * net_gain(other)


exchange_gain = Claim(
    id="kullback/exchange-gain",
    title="Each side expects to gain from the scaled exchange, and to pay nothing",
    source="The section on trading net gains",
    added=tuple(_variance_of_log_odds(*pair) > 0 for pair in _PAIRS),
    statement=(expected(_award(p, q), y, p) >= 0) & Eq(expected(_award(q, p), y, p), 0),
    steps=(Have(Eq(expected_net_gain(p, p), 0), why="what p gives away is worth nothing to p"),),
    remark="The statement for the other forecaster is this one with p and q exchanged. The standard "
    "deviations are written as in kullback/variances.",
)

exchange_nonzero = Claim(
    id="kullback/exchange-nonzero",
    title="One's prevision of the other's net gain is never 0",
    source="The section on trading net gains",
    given=(~same(p, q),),
    statement=Ne(expected_net_gain(p, q), 0),
    expected="refuted",
    witness={p: pmv(3, 2, 1), q: pmv(2, 1, 1)},
    flaw="Equation 3 is linear in p, so it vanishes on a whole hyperplane through q. For a uniform q it "
    "always vanishes, as do the variances, and the award is 0/0.",
    repair="kullback/exchange-gain",
)

CLAIMS = (
    theorem_2,
    theorem_3,
    corollary_3_1,
    corollary_3_2,
    corollary_3_3,
    theorem_4,
    variances,
    exchange_gain,
    exchange_nonzero,
)
