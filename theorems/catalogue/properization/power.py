"""The power CRPS, which the paper calls S_alpha, and its properization."""

from sympy import Basic, Eq, Expr, Implies, Rational, Symbol
from sympy.logic.boolalg import Boolean

from theorems import textbook
from theorems.catalogue.properization import powers
from theorems.catalogue.properization.notation import P, Q, alpha, inside, mean, u, v, x, y
from theorems.catalogue.thresholds import by_thresholds, lifted
from theorems.claim import Cite, Claim, Have, Pointwise
from theorems.vocabulary import (
    Ensemble,
    Point,
    PowerProperized,
    cdf,
    finite,
    mass,
    power_crps,
    power_map,
    same,
    sf,
)


def _score(law: Basic) -> Expr:
    return power_crps(law, y, alpha)


def _cost(report: Expr) -> Expr:
    """The expected loss at a threshold where the true CDF is u."""
    return u * (1 - report) ** alpha + (1 - u) * report**alpha


def _is_least(report: Expr) -> Boolean:
    return (_cost(report) <= _cost(v)) & Implies(Eq(_cost(report), _cost(v)), Eq(v, report))


m = Symbol("m")
stationary_cost = Claim(
    id="lemma/power-stationary",
    title="At one threshold, a report where the slopes cancel is the one best report",
    given=(
        alpha > 1,
        inside(u),
        inside(m),
        v >= 0,
        v <= 1,
        Eq(u * (1 - m) ** (alpha - 1), (1 - u) * m ** (alpha - 1)),
    ),
    statement=_is_least(m),
    steps=(
        Cite(powers.above_tangent, a=v, b=m, r=alpha),
        Cite(powers.above_tangent, a=1 - v, b=1 - m, r=alpha),
        Have(Eq(_cost(m), u * powers.tangent(1 - v, 1 - m, alpha) + (1 - u) * powers.tangent(v, m, alpha))),
    ),
)

_best = power_map(u, alpha)
least_cost = Claim(
    id="lemma/power-minimum",
    title="At one threshold, the power map gives the one best report",
    given=(v >= 0, v <= 1),
    statement=_is_least(_best),
    steps=(
        Have(Implies(Eq(u, 0), _is_least(_best))),
        Have(Implies(Eq(u, 1), _is_least(_best))),
        Have(Implies(inside(u), _is_least(_best)), Cite(stationary_cost, m=_best)),
    ),
)


def _keeps_order(first: Expr, second: Expr) -> Have:
    fact = Implies(first < second, power_map(first, alpha) < power_map(second, alpha))
    return Have(fact, Cite(powers.odds_order, u=first, v=second, r=1 / (alpha - 1)))


_P_star, _Q_star = PowerProperized(P, alpha), PowerProperized(Q, alpha)

power_map_claim = Claim(
    id="properization/power-map",
    title="For alpha > 1 the power map gives the Bayes act, and is injective",
    source="The text after equation 1.3",
    statement=(mean(_score(_P_star)) <= mean(_score(Q)))
    & Implies(u < v, power_map(u, alpha) < power_map(v, alpha))
    & Implies(u > 0, Eq(power_map(u, alpha), 1 / (1 + ((1 - u) / u) ** (1 / (alpha - 1))))),
    steps=(
        *lifted(_score(_P_star), P),
        *lifted(_score(Q), P),
        Pointwise(
            by_thresholds(_score(_P_star), P) <= by_thresholds(_score(Q), P),
            Cite(least_cost, u=cdf(P, x), v=cdf(Q, x)),
            variable=x,
        ),
        _keeps_order(u, v),
    ),
)

power_median = Claim(
    id="properization/power-median",
    title="For alpha <= 1 a point mass at a median is a Bayes act",
    source="The text after equation 1.3",
    given=(alpha <= 1, 2 * cdf(P, m) >= 1, 2 * (sf(P, m) + mass(P, m)) >= 1),
    statement=mean(_score(Point(m))) <= mean(_score(Q)),
    steps=(
        *lifted(_score(Point(m)), P),
        *lifted(_score(Q), P),
        Pointwise(
            by_thresholds(_score(Point(m)), P) <= by_thresholds(_score(Q), P),
            Have(cdf(Q, x) ** alpha >= cdf(Q, x)),
            Have(sf(Q, x) ** alpha >= sf(Q, x)),
            Have(Implies(x < m, 2 * cdf(P, x) <= 1), Cite(textbook.jump, a=x, b=m)),
            Have(Implies(x >= m, 2 * cdf(P, x) >= 1)),
            variable=x,
            why="the loss is at least the smaller of P and 1 - P, which the point mass attains",
        ),
    ),
)

power_strictly_proper = Claim(
    id="properization/power-strictly-proper",
    title="For alpha in (1, 2] the power CRPS itself is strictly proper, as printed",
    source="The text before Definition 1.2",
    given=(alpha > 1, alpha <= 2, finite(mean(abs(y), P)), finite(mean(abs(y), Q))),
    statement=(mean(_score(P)) <= mean(_score(Q)))
    & Implies(Eq(mean(_score(P)), mean(_score(Q))), same(P, Q)),
    expected="refuted",
    witness={alpha: Rational(3, 2), P: Ensemble([0, 1], [Rational(1, 10), Rational(9, 10)]), Q: Point(1)},
    flaw="The star on the score is missing: the sentence holds for the properized score.",
    repair="properization/power-star-strictly-proper",
)

_honest, _other = mean(_score(_P_star)), mean(_score(_Q_star))
power_star_strictly_proper = Claim(
    id="properization/power-star-strictly-proper",
    title="The properized power CRPS is strictly proper",
    source="The text before Definition 1.2, corrected",
    added=(finite(_honest),),
    statement=(_honest <= _other) & Implies(Eq(_honest, _other), same(P, Q)),
    steps=(
        *lifted(_score(_P_star), P),
        *lifted(_score(_Q_star), P),
        Pointwise(
            by_thresholds(_score(_P_star), P) <= by_thresholds(_score(_Q_star), P),
            Cite(least_cost, u=cdf(P, x), v=power_map(cdf(Q, x), alpha)),
            _keeps_order(cdf(P, x), cdf(Q, x)),
            _keeps_order(cdf(Q, x), cdf(P, x)),
            variable=x,
            tight=Eq(cdf(P, x), cdf(Q, x)),
        ),
        Have(Implies(Eq(_honest, _other), same(P, Q)), Cite(textbook.cdfs_agree)),
    ),
)

CLAIMS = (power_map_claim, power_median, power_strictly_proper, power_star_strictly_proper)
