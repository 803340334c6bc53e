"""Properization in general, and the two scores that the introduction recalls."""

from sympy import Eq, Expr, Function, Rational, Tuple, log, symbols

from theorems.catalogue.properization.notation import P, Q, mean, u, v, w, x, y
from theorems.catalogue.thresholds import by_thresholds, lifted
from theorems.claim import Claim, Have, Pointwise
from theorems.vocabulary import crps, entry, forall, power_crps, weighted_crps, when


def _entropy_score(chance: Expr) -> Expr:
    given = entry(Tuple(chance, 1 - chance), y)
    return mean(when(given > 0, -log(given) / log(2)), Tuple(u, 1 - u))


entropy_score_off_support = Claim(
    id="properization/entropy-score-off-support",
    title="The entropy score, set to 0 off the forecast's support, is the proper log score",
    source="The text after equation 1.1",
    given=(v >= 0, v <= 1),
    statement=_entropy_score(u) <= _entropy_score(v),
    expected="refuted",
    witness={u: Rational(1, 2), v: 1},
    flaw="The log score is infinite off the support. With 0 there, a point mass always scores 0.",
    repair="predictability/log-score-proper",
    remark="Stated for two outcomes, where the truth gives the first the chance u and the forecast v.",
)

S, star = symbols("S star", cls=Function)
truth, report, belief, act = symbols("truth report belief act")
theorem_1_1 = Claim(
    id="properization/theorem-1.1",
    title="Scoring the Bayes act is proper",
    source="Theorem 1.1, after Brehmer and Gneiting",
    given=(forall(forall(S(star(belief), belief) <= S(act, belief), act), belief),),
    statement=S(star(truth), truth) <= S(star(report), truth),
    steps=(
        Have(
            S(star(truth), truth) <= S(star(report), truth),
            at=(truth, star(report)),
            why="the truth's Bayes act does at least as well as any act, the report's Bayes act included",
        ),
    ),
    remark="S(a, b) is the expected score of a when b is true, for any score. Numbers label the "
    "distributions, and the expected scores are only compared, so infinite ones are covered too.",
)

_honest, _other = (weighted_crps(law, y, w(x), x) for law in (P, Q))
crps_proper = Claim(
    id="properization/crps-proper",
    title="The CRPS and the weighted CRPS are proper, and the power CRPS at alpha = 2 is the CRPS",
    source="The text around equation 1.3",
    statement=(mean(_honest) <= mean(_other))
    & (mean(crps(P, y)) <= mean(crps(Q, y)))
    & Eq(power_crps(P, y, 2), crps(P, y)),
    steps=(
        *lifted(_honest, P),
        *lifted(_other, P),
        Pointwise(by_thresholds(_honest, P) <= by_thresholds(_other, P), why="the gap is w (P - Q)**2"),
        *lifted(crps(P, y), P),
        *lifted(crps(Q, y), P),
        Pointwise(by_thresholds(crps(P, y), P) <= by_thresholds(crps(Q, y), P)),
    ),
)

CLAIMS = (entropy_score_off_support, theorem_1_1, crps_proper)
