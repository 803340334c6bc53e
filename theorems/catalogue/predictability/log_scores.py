"""The log score, the linear score, and the eps-log score at small radii."""

from sympy import Basic, Eq, Expr, Implies, Rational, Symbol, Tuple, exp, log, symbols
from sympy.logic.boolalg import Boolean

from theorems import textbook
from theorems.catalogue import gibbs
from theorems.catalogue.predictability.notation import d, eps, q, y, z
from theorems.claim import Cite, Claim, Have, Pointwise
from theorems.vocabulary import (
    Cube,
    Smoothed,
    almost_surely,
    box_mass,
    entry,
    eps_log_score,
    expected,
    finite,
    kl,
    log_score,
    pdf,
    same,
)

truth, report = symbols("p q")
f, g = gibbs.f, gibbs.g
_TWO_TO_ONE = Tuple(Rational(2, 3), Rational(1, 3))


def _mean(forecast: Basic, law: Basic) -> Expr:
    return expected(log_score(forecast, y), y, law)


def _honesty_is_best(law: Basic, forecast: Basic) -> Boolean:
    honest, other = _mean(law, law), _mean(forecast, law)
    return (honest >= other) & Implies(Eq(honest, other), same(law, forecast))


eq_3 = Claim(
    id="predictability/eq-3",
    title="The log score meets the definition of propriety, as printed",
    source="Equations 3 and 4",
    statement=_mean(report, truth) >= _mean(truth, truth),
    expected="refuted",
    witness={truth: _TWO_TO_ONE, report: [Rational(1, 2), Rational(1, 2)]},
    flaw="The inequality is that for a loss, but these scores are rewards. Theorem 3 has it right.",
    repair="predictability/log-score-proper",
)

log_score_proper = Claim(
    id="predictability/log-score-proper",
    title="The log score is strictly proper, for pmvs and for densities",
    source="Equation 4",
    added=(finite(_mean(f, f)), finite(_mean(g, f))),
    statement=_honesty_is_best(truth, report) & _honesty_is_best(f, g),
    steps=(
        Have(Eq(kl(truth, report), _mean(truth, truth) - _mean(report, truth))),
        Cite(gibbs.for_pmvs),
        Pointwise(Eq(kl(f, g), _mean(f, f) - _mean(g, f))),
        Cite(gibbs.for_densities),
    ),
    remark="If the honest score is finite and the other is not, the other is minus infinity.",
)

_honest, _lie = (expected(entry(forecast, y), y, _TWO_TO_ONE) for forecast in (_TWO_TO_ONE, Tuple(1, 0)))
linear_score_improper = Claim(
    id="predictability/linear-score-improper",
    title="The linear score is not proper",
    source="The text after equation 4",
    statement=Eq(_honest, Rational(5, 9)) & Eq(_lie, Rational(2, 3)) & (_lie > _honest),
)

_smooth = pdf(Smoothed(q, eps), y)
as_smoothed = Claim(
    id="lemma/eps-score-as-smoothed",
    title="The eps-log score is the log score of the smoothed forecast, plus a constant",
    given=(finite(_smooth), _smooth > 0),
    statement=Eq(eps_log_score(q, y, eps), d * log(2 * eps) + log(_smooth)),
    steps=(
        Cite(textbook.cube_mass, r=eps),
        Have(Eq(log(box_mass(q, y, eps)), log((2 * eps) ** d * _smooth))),
    ),
)

delta = Symbol("delta")
_low, _high = exp(-delta) * pdf(q, y), exp(delta) * pdf(q, y)
small_radius_limit = Claim(
    id="predictability/small-radius-limit",
    title="Less d log(2 eps), the score tends to the log score where the density is continuous",
    source="Definition 1",
    given=(pdf(q, y) > 0, almost_surely((_low <= pdf(q, z)) & (pdf(q, z) <= _high), z, Cube(y, eps, d))),
    statement=abs(eps_log_score(q, y, eps) - d * log(2 * eps) - log_score(q, y)) <= delta,
    steps=(
        Cite(textbook.cube_mass, r=eps),
        Pointwise(_smooth.definition() >= _low),
        Pointwise(_smooth.definition() <= _high),
        Cite(as_smoothed),
        Have((log(_low) <= log(_smooth)) & (log(_smooth) <= log(_high))),
    ),
    remark="Continuity at y says that, for each delta > 0, the hypothesis holds at all small radii. The "
    "score itself tends to minus infinity, so it is not continuous at eps = 0.",
)

CLAIMS = (eq_3, log_score_proper, linear_score_improper, small_radius_limit)
