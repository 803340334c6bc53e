"""Laws whose honest expected score is finite."""

from sympy import Basic, Eq, Expr, Lambda, Rational, atan, cosh, exp, pi, sqrt

from theorems.catalogue.integration import evaluate
from theorems.catalogue.properization.anderson_darling import honest_score
from theorems.catalogue.properization.notation import mean, x, y
from theorems.catalogue.thresholds import on_line
from theorems.claim import Cite, Claim, Enclose
from theorems.vocabulary import Gumbel, Laplace, Logistic, cdf, finite, proper_ad_score


def _honest(law: Basic) -> Expr:
    return mean(proper_ad_score(law, y), law)


def _spread(law: Basic) -> Expr:
    return sqrt(cdf(law, x) * (1 - cdf(law, x)))


def _by_equation_1_6(law: Basic) -> Cite:
    return Cite(honest_score, P=law, w=Lambda(x, 1))


_laplace, _logistic, _gumbel = Laplace(0, 1), Logistic(0, 1), Gumbel(0, 1)
_tail = exp(x) / 2
_left_half = sqrt(_tail * (1 - _tail)) + atan(sqrt(_tail / (1 - _tail)))
_logistic_score = proper_ad_score(_logistic, y)

remark_1_4_laplace = Claim(
    id="properization/remark-1.4-laplace",
    title="The entropy of the Laplace law is 2 + pi, and that of the logistic 2 pi",
    source="Remark 1.4 (ii)",
    statement=Eq(_honest(_laplace), 2 + pi)
    & Eq(_honest(_logistic), 2 * pi)
    & Eq(_logistic_score, 4 * cosh(y / 2)),
    steps=(
        _by_equation_1_6(_laplace),
        evaluate(on_line(_spread(_laplace)), 1 + pi / 2, x, [0], _left_half, -_left_half.subs(x, -x)),
        _by_equation_1_6(_logistic),
        evaluate(on_line(_spread(_logistic)), pi, x, [], 2 * atan(exp(x / 2))),
        evaluate(_logistic_score, 4 * cosh(y / 2), x, [y], 2 * exp(x / 2), -2 * exp(-x / 2)),
    ),
    remark="The paper says only that the Laplace law's is finite.",
)

_DIGITS = Rational("4.21214539880214636758998951237")
remark_1_4_gumbel = Claim(
    id="properization/remark-1.4-gumbel",
    title="The entropy of the Gumbel law is finite",
    source="Remark 1.4 (ii)",
    statement=finite(_honest(_gumbel)) & (abs(_honest(_gumbel) - _DIGITS) < Rational(1, 10**29)),
    steps=(
        _by_equation_1_6(_gumbel),
        Enclose(2 * on_line(_spread(_gumbel)) < _DIGITS + Rational(1, 10**29)),
        Enclose(2 * on_line(_spread(_gumbel)) > _DIGITS - Rational(1, 10**29)),
    ),
)

CLAIMS = (remark_1_4_laplace, remark_1_4_gumbel)
