"""The paper's notation, in the vocabulary."""

from collections.abc import Callable

from sympy import Basic, Expr, Rational, Tuple, log, symbols

from theorems.vocabulary import entry, expected, kl, kl_complement, size, total_log_score
from theorems.vocabulary.core import over_outcomes

p, q, i, y, a, b = symbols("p q i y a b")
p_i, q_i, N = entry(p, i), entry(q, i), size(p)

Score = Callable[[Basic, Expr], Expr]


def pmv(*weights: int) -> Tuple:
    """The pmv in these proportions."""
    return Tuple(*(Rational(weight, sum(weights)) for weight in weights))


def total(term: Expr) -> Expr:
    return over_outcomes(term, i, p)


def logit(probability: Expr) -> Expr:
    return log(probability / (1 - probability))


def prevision(belief: Basic, report: Basic, score: Score = total_log_score) -> Expr:
    """What one forecaster expects another's pmv, or their own, to score."""
    return expected(score(report, y), y, belief)


def regret(belief: Basic, report: Basic, score: Score = total_log_score) -> Expr:
    """The expected comparative gain: how much more one expects of one's own pmv than of the other's."""
    return expected(score(belief, y) - score(report, y), y, belief)


def net_gain(report: Basic) -> Expr:
    """The score at the outcome y, less the forecaster's own prevision of it."""
    return total_log_score(report, y) - prevision(report, report)


def expected_net_gain(belief: Basic, report: Basic) -> Expr:
    return expected(net_gain(report), y, belief)


def symmetric(directed: Callable[[Basic, Basic], Expr]) -> Expr:
    return directed(p, q) + directed(q, p)


TOTAL_DIVERGENCE = symmetric(kl) + symmetric(kl_complement)
