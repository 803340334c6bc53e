"""Which combinations of the log score and its complement are proper."""

from sympy import And, Basic, Eq, Expr, Implies, Symbol, Tuple
from sympy.logic.boolalg import Boolean

from theorems.catalogue import gibbs
from theorems.catalogue.kullback.dominance import kl_dominates
from theorems.catalogue.kullback.notation import N, Score, a, b, p, pmv, prevision, q, regret
from theorems.claim import Cite, Claim, Have
from theorems.vocabulary import complementary_log_score, kl, kl_complement, log_score, same, total_log_score


def combination(report: Basic, outcome: Expr) -> Expr:
    return a * log_score(report, outcome) + b * complementary_log_score(report, outcome)


def _strictly_proper(score: Score) -> Boolean:
    honest, other = prevision(p, p, score), prevision(p, q, score)
    return (honest >= other) & Implies(Eq(honest, other), same(p, q))


_SCORES: list[Score] = [total_log_score, log_score, complementary_log_score, combination]
_regret_of_combination = Have(Eq(regret(p, q, combination), a * kl(p, q) + b * kl_complement(p, q)))

total_log_score_proper = Claim(
    id="kullback/total-log-score-proper",
    title="The total log score, its two components and their positive combinations are strictly proper",
    source="The text before Theorem 1",
    given=(a > 0, b > 0),
    statement=And(*map(_strictly_proper, _SCORES)),
    steps=(_regret_of_combination, Cite(gibbs.for_pmvs), Cite(gibbs.for_complements)),
)

any_combination = Claim(
    id="kullback/any-combination",
    title="Any linear combination of the two components is proper",
    source="The text after equation 9",
    statement=prevision(p, p, combination) >= prevision(p, q, combination),
    expected="refuted",
    witness={a: -1, b: 0, p: pmv(2, 1), q: pmv(1, 1)},
    flaw="The word 'positive', which the paper has where it first makes this remark, is missing.",
    repair="kullback/combination-cone",
)

r = Symbol("r")
_t = (2**r - 1) / (2 ** (r + 1) - 1)
_belief, _report = Tuple(_t, 2 * _t, 1 - 3 * _t), Tuple(2 * _t, _t, 1 - 3 * _t)
combination_cone = Claim(
    id="kullback/combination-cone",
    title="a log + b complementary is proper if a >= 0 and a + b >= 0, and at N = 3 only then",
    source="The text after equation 9, corrected",
    given=(N >= 3, r > 0, r < 1),
    statement=Implies((a >= 0) & (a + b >= 0), regret(p, q, combination) >= 0)
    & Implies(a + r * b < 0, regret(_belief, _report, combination) < 0),
    steps=(_regret_of_combination, Cite(gibbs.for_complements), Cite(kl_dominates)),
    remark="Outside the cone, a + r b < 0 for some r between 0 and 1, and the second part gives a profitable "
    "lie among three outcomes. Splitting the third into many carries it to larger N.",
)

CLAIMS = (total_log_score_proper, any_combination, combination_cone)
