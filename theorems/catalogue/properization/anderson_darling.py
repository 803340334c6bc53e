"""The paper's new score, its properization, and the proof that this is proper."""

from sympy import Basic, Eq, Equivalent, Expr, Implies, S, Symbol, oo, sqrt

from theorems import textbook
from theorems.catalogue.properization import powers
from theorems.catalogue.properization.notation import P, Q, alpha, inside, mean, never_certain, u, v, w, x, y
from theorems.catalogue.thresholds import by_thresholds, lifted, on_line
from theorems.claim import Cite, Claim, Have, Pointwise
from theorems.vocabulary import (
    AdProperized,
    ad_map,
    ad_score,
    almost_everywhere,
    cdf,
    derivative,
    finite,
    forall,
    proper_ad_score,
    same,
    weigh,
)


def _score(law: Basic) -> Expr:
    return ad_score(law, y, alpha, w(x), x)


def _starred(law: Basic) -> Expr:
    return _score(AdProperized(law, alpha))


def _cost(report: Expr, truth: Expr = u, power: Expr = alpha) -> Expr:
    """The paper's g at weight 1: the expected loss at one threshold."""
    return ((1 - report) / report) ** power * truth + (report / (1 - report)) ** power * (1 - truth)


def _expected_cost(law: Basic) -> Expr:
    return on_line(weigh(w(x), _cost(cdf(law, x), cdf(P, x))))


eq_2_1 = Claim(
    id="properization/eq-2.1",
    title="The expected score as an integral over thresholds",
    source="Equation 2.1",
    given=(never_certain(Q),),
    statement=Eq(mean(_score(Q)), _expected_cost(Q)),
    steps=tuple(lifted(_score(Q), P)),
)

_best, _weight = ad_map(u, alpha), Symbol("weight")
_g, _odds = _weight * _cost(x), (1 - v) / v
derivatives = Claim(
    id="properization/derivatives",
    title="The first two derivatives of the expected loss, and their values at the best report",
    source="Proof of Proposition 1.3",
    given=(inside(u), inside(v), _weight > 0),
    statement=Eq(
        derivative(_g, x, v),
        alpha
        * _weight
        * (-(_odds ** (alpha - 1)) * u / v**2 + _odds ** (1 - alpha) * (1 - u) / (1 - v) ** 2),
    )
    & Eq(
        derivative(derivative(_g, x, x), x, v),
        alpha * _weight * _odds ** (alpha - 2) * (alpha + 1 - 2 * v) / v**4 * u
        + alpha * _weight * _odds ** (2 - alpha) * (alpha - 1 + 2 * v) / (1 - v) ** 4 * (1 - u),
    )
    & Eq(derivative(_g, x, _best), 0)
    & Eq(
        derivative(derivative(_g, x, x), x, _best),
        2 * alpha**2 * _weight * u * (1 / _best - 1) ** (alpha - 2) / _best**4,
    ),
    remark="The last printed line has w(w) for w(x).",
)

_floor = 2 * sqrt(u * (1 - u))
least_cost = Claim(
    id="lemma/ad-minimum",
    title="At one threshold, the map gives the one best report",
    given=(inside(u), inside(v)),
    statement=Eq(_cost(_best), _floor) & (_floor <= _cost(v)) & Implies(Eq(_cost(v), _floor), Eq(v, _best)),
    steps=(
        Have(
            Eq(_cost(v) - _floor, (sqrt(u) * _odds**alpha - sqrt(1 - u)) ** 2 / _odds**alpha),
            why="the inequality of the arithmetic and geometric means",
        ),
        Have(
            Implies(Eq(_cost(v), _floor), Eq(v, _best)),
            Have(Eq(_odds**alpha, sqrt((1 - u) / u))),
            Cite(powers.order, a=_odds, b=(1 - _best) / _best, r=alpha),
        ),
    ),
)

bayes_act = Claim(
    id="lemma/ad-bayes-act",
    title="The mapped CDF is the best report",
    given=(never_certain(P), never_certain(Q)),
    statement=mean(_starred(P)) <= mean(_score(Q)),
    steps=(
        Cite(eq_2_1, Q=AdProperized(P, alpha)),
        Cite(eq_2_1),
        Pointwise(
            _expected_cost(AdProperized(P, alpha)) <= _expected_cost(Q),
            Have(
                Implies(w(x) > 0, _cost(ad_map(cdf(P, x), alpha), cdf(P, x)) <= _cost(cdf(Q, x), cdf(P, x))),
                Cite(least_cost, u=cdf(P, x), v=cdf(Q, x)),
            ),
            variable=x,
        ),
    ),
)

_power = 1 / (2 * alpha)
eq_1_4 = Claim(
    id="properization/eq-1.4",
    title="The map gives the Bayes act for every alpha > 0, and is an increasing bijection of (0, 1)",
    source="Equations 1.4 and 2.2",
    given=(never_certain(P), never_certain(Q), inside(u), inside(v)),
    statement=Eq(_best, 1 / (1 + ((1 - u) / u) ** _power))
    & (_cost(_best) <= _cost(v))
    & (mean(_starred(P)) <= mean(_score(Q)))
    & inside(_best)
    & Implies(u < v, _best < ad_map(v, alpha))
    & Eq(ad_map(ad_map(u, _power / 2), alpha), u),
    steps=(
        Cite(least_cost),
        Have(Implies(u < v, _best < ad_map(v, alpha)), Cite(powers.odds_order, r=_power)),
        Cite(bayes_act),
    ),
    remark="An increasing bijection of (0, 1) takes CDFs to CDFs, and different ones to different ones. "
    "The paper shows a local minimum for alpha < 1; it is the global one.",
)

eq_1_5 = Claim(
    id="properization/eq-1.5",
    title="The properized score, which does not depend on alpha",
    source="Equation 1.5",
    given=(never_certain(P),),
    statement=Eq(_starred(P), proper_ad_score(P, y, w(x), x)),
    steps=(
        Pointwise(Eq(_starred(P), proper_ad_score(P, y, w(x), x)), why="the map takes a root of the odds"),
    ),
)

_spread = on_line(weigh(w(x), sqrt(cdf(P, x) * (1 - cdf(P, x)))))
_proper = proper_ad_score(P, y, w(x), x)
honest_score = Claim(
    id="lemma/proper-ad-entropy",
    title="The honest expected score",
    given=(never_certain(P),),
    statement=Eq(mean(_proper), 2 * _spread),
    steps=(*lifted(_proper, P), Pointwise(Eq(by_thresholds(_proper, P), 2 * _spread))),
)

eq_1_6 = Claim(
    id="properization/eq-1.6",
    title="The entropy of the properized score",
    source="Equation 1.6",
    given=(never_certain(P),),
    statement=Eq(mean(_starred(P)), 2 * _spread),
    steps=(Pointwise(Eq(mean(_starred(P)), mean(_proper)), Cite(eq_1_5), variable=y), Cite(honest_score)),
)

proposition_1_3 = Claim(
    id="properization/proposition-1.3",
    title="The properized score is proper",
    source="Proposition 1.3",
    given=(never_certain(P), never_certain(Q)),
    statement=mean(_starred(P)) <= mean(_starred(Q)),
    steps=(Cite(bayes_act, Q=AdProperized(Q, alpha), why="as in Theorem 1.1"),),
)

_root_cost = _cost(v, u, S.Half)
equality_case = Claim(
    id="lemma/ad-equality",
    title="Equations 2.3 and 2.4",
    given=(inside(u), inside(v)),
    statement=(_floor <= _root_cost) & Equivalent(Eq(_floor, _root_cost), Eq(u, v)),
    steps=(Have(Eq(_root_cost - _floor, (sqrt(u * (1 - v)) - sqrt(v * (1 - u))) ** 2 / sqrt(v * (1 - v)))),),
)

_tie = Eq(mean(_starred(P)), mean(_starred(Q)))
_agree = Implies(w(x) > 0, Eq(cdf(P, x), cdf(Q, x)))
_at_threshold = [_cost(ad_map(cdf(law, x), alpha), cdf(P, x)) for law in (P, Q)]
remark_1_4_strict = Claim(
    id="properization/remark-1.4-strict",
    title="Where the honest score is finite, the properized score is strictly proper",
    source="Remark 1.4 (i), with equations 2.3 and 2.4",
    given=(never_certain(P), never_certain(Q), finite(mean(_starred(P))), inside(u), inside(v)),
    statement=equality_case.statement
    & Implies(_tie, almost_everywhere(_agree, x, -oo, oo))
    & Implies(_tie & forall(w(x) > 0, x), same(P, Q)),
    steps=(
        Cite(equality_case),
        Cite(eq_2_1, Q=AdProperized(P, alpha)),
        Cite(eq_2_1, Q=AdProperized(Q, alpha)),
        Pointwise(
            _expected_cost(AdProperized(P, alpha)) <= _expected_cost(AdProperized(Q, alpha)),
            Have(
                Implies(
                    w(x) > 0, (_at_threshold[0] <= _at_threshold[1]) & Implies(Eq(*_at_threshold), _agree)
                ),
                Cite(equality_case, u=cdf(P, x), v=cdf(Q, x)),
            ),
            variable=x,
            tight=_agree,
        ),
        Have(Implies(_tie & forall(w(x) > 0, x), same(P, Q)), Cite(textbook.cdfs_agree)),
    ),
    remark="The paper takes w = 1 and continuous CDFs. Neither is needed.",
)

CLAIMS = (eq_2_1, derivatives, eq_1_4, eq_1_5, eq_1_6, proposition_1_3, remark_1_4_strict)
