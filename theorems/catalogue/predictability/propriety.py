"""The eps-log score is not proper. What it rewards instead, and a repair."""

from sympy import Basic, Eq, Expr, Lambda, Rational, S, log

from theorems import textbook
from theorems.catalogue import gibbs
from theorems.catalogue.integration import evaluate
from theorems.catalogue.predictability.log_scores import as_smoothed
from theorems.catalogue.predictability.notation import L, T, approximation, d, eps, p, per_step, q, y, z
from theorems.claim import Cite, Claim, Pointwise
from theorems.vocabulary import (
    Smoothed,
    Uniform,
    entropy,
    eps_log_score,
    expected,
    finite,
    jittered_log_score,
    kl,
)

_QUARTER = Rational(1, 4)
_truth, _lie = Uniform(0, 1), Uniform(_QUARTER, 3 * _QUARTER)
_WITNESS = {p: _truth, q: _lie, d: 1, eps: S.Half}


def log_primitive(width: Expr) -> Expr:
    """An antiderivative of log(width) in the width."""
    return width * log(width) - width


_SCORES_AT_WITNESS = (
    evaluate(
        L(_truth, _truth, S.Half),
        log(2) - 1,
        y,
        [0, S.Half, 1],
        *(0, log_primitive(y + S.Half), -log_primitive(3 * S.Half - y), 0),
    ),
    evaluate(
        L(_lie, _truth, S.Half),
        (log(2) - 1) / 2,
        y,
        [0, _QUARTER, 3 * _QUARTER, 1],
        *(0, log_primitive(2 * y + S.Half) / 2, 0, -log_primitive(5 * S.Half - 2 * y) / 2, 0),
    ),
)

theorem_3 = Claim(
    id="predictability/theorem-3",
    title="The eps-log score is proper",
    source="Theorem 3",
    added=(eps > 0,),
    statement=L(p, p) >= L(q, p),
    expected="refuted",
    witness=_WITNESS,
    steps=_SCORES_AT_WITNESS,
    flaw="The proof bounds the score by the entropy of a partition that it takes to be fixed. The partition "
    "of Theorem 2 depends on the forecast, so the bound moves with it.",
    repair="predictability/jittered-score-proper",
    remark="Smooth laws fail too: at eps = 1 a standard normal truth expects -0.74533 from honesty, and "
    "-0.72656 from reporting a standard deviation of 0.8.",
)

corollary_1 = Claim(
    id="predictability/corollary-1",
    title="The eps-log score of a trajectory is proper",
    source="Corollary 1",
    given=(T >= 1,),
    added=(eps > 0,),
    statement=per_step(L(p, p)) >= per_step(L(q, p)),
    expected="refuted",
    witness={**_WITNESS, T: 10},
    steps=_SCORES_AT_WITNESS,
    flaw="It rests on Theorem 3.",
    repair="predictability/jittered-score-proper",
    remark="Stated for the case f = 0, in which the states are independent draws of the noise p.",
)

_FINITE = (eps > 0, finite(entropy(p)), finite(kl(p, Smoothed(q, eps))))

smoothing_identity = Claim(
    id="predictability/smoothing-identity",
    title="The score rewards a forecast whose smoothing is the truth",
    source="In place of Theorem 2",
    added=_FINITE,
    statement=Eq(L(q, p), approximation(p) - kl(p, Smoothed(q, eps))),
    steps=(
        Pointwise(Eq(L(q, p), approximation(p) - kl(p, Smoothed(q, eps))), Cite(as_smoothed), variable=y),
    ),
)

regret_bound = Claim(
    id="predictability/regret-bound",
    title="No forecast beats the paper's approximation, so a lie gains at most KL(p, p*U)",
    source="In place of Theorem 3",
    added=(*_FINITE, finite(kl(p, Smoothed(p, eps)))),
    statement=(L(q, p) <= approximation(p)) & (L(q, p) <= L(p, p) + kl(p, Smoothed(p, eps))),
    steps=(
        Cite(smoothing_identity),
        Cite(smoothing_identity, q=p),
        Cite(gibbs.for_densities, f=p, g=Smoothed(q, eps)),
    ),
)

_smooth_p, _smooth_q = Smoothed(p, eps), Smoothed(q, eps)


def _jittered(forecast: Basic) -> Expr:
    return expected(jittered_log_score(forecast, y, eps), y, p)


def _decomposed(forecast: Basic) -> tuple[Cite, Cite]:
    return (
        Cite(smoothing_identity, p=_smooth_p, q=forecast),
        Cite(textbook.convolution, f=Lambda(z, eps_log_score(forecast, z, eps)), r=eps),
    )


jittered_score_proper = Claim(
    id="predictability/jittered-score-proper",
    title="Averaged over a jitter of the outcome, the eps-log score is proper",
    source="Theorem 3, repaired",
    added=(eps > 0, finite(entropy(_smooth_p)), finite(kl(_smooth_p, _smooth_q))),
    statement=Eq(_jittered(q), approximation(_smooth_p) - kl(_smooth_p, _smooth_q))
    & (_jittered(q) <= _jittered(p)),
    steps=(
        *_decomposed(q),
        Pointwise(Eq(kl(_smooth_p, _smooth_p), 0)),
        *_decomposed(p),
        Cite(gibbs.for_densities, f=_smooth_p, g=_smooth_q),
    ),
)

CLAIMS = (theorem_3, corollary_1, smoothing_identity, regret_bound, jittered_score_proper)
