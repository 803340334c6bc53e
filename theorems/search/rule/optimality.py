"""Derives that a Bayes act is best, and from that the propriety of the rule that scores it."""

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems.claim import Cite, Claim, Have, Step
from theorems.rules import BinaryRule, q
from theorems.search.proof.goal import signed
from theorems.search.proof.slopes import rise
from theorems.search.rule.acts import link
from theorems.search.rule.binary import Finder, positive_product
from theorems.search.rule.formulas import tidy
from theorems.search.rule.pieces import Piece, at, slope
from theorems.vocabulary import when
from theorems.vocabulary.node import substitute

PLAIN = 20  # operations in a rational link, below which algebra alone shows that it increases

_a, _b, _c, _d = sp.symbols("a b c d")
_convex_link = Claim(
    id="lemma/convex-link",
    title="If one loss rises, the other falls and both are convex, then the link has a positive slope",
    given=(_a > 0, _b > 0, _c > 0, _d > 0),
    statement=(_a * _d + _b * _c) / (_a + _b) ** 2 > 0,
)


def act_is_best(rule: BinaryRule, act: sp.Expr, stationary: Claim | None) -> Claim:
    """The claim that no forecast beats the act, from `stationary_is_best` if that is known."""
    truth = rule.truth
    statement = sp.Le(rule.expected(truth, act), rule.expected(truth, q), evaluate=False)
    steps: list[Step] = []
    if stationary and isinstance(act, sp.Piecewise):
        steps = [
            Have(sp.Implies(case & rule.admits(value), statement), Cite(stationary, **{truth.name: value}))
            for value, case in act.args
            if value.has(truth)
        ]
    elif stationary and act.has(truth):
        steps = [Cite(stationary, **{truth.name: act})]
    return Claim(id="rule/bayes-act", statement=statement, given=rule.propriety(False).given, steps=steps)


def properization(properized: BinaryRule, truth: sp.Symbol, act: sp.Expr, stationary: Claim) -> Claim:
    """Strict propriety: the act for one truth does better there than the act for any other."""
    acts = {x.name: substitute(act, {truth: mine}) for x, mine in ((truth, properized.truth), (q, q))}
    return properized.propriety(True, [Cite(stationary, **acts)])


def stationary_is_best(rule: BinaryRule, piece: Piece, find: Finder) -> Claim | None:
    """The claim that a forecast p is the one best for the truth at which it is stationary."""
    best, x, z = rule.truth, rule.fresh("x"), rule.fresh("z")
    belief, weight, inside = link(piece), tidy(piece.weight), [*rule.ranges, q > 0, q < 1]
    if belief is None or (steep := find(signed(weight, strict=True), inside)) is None:
        return None
    rises = signed(tidy(slope(belief)), strict=True)
    if (rising := find(rises, inside) or _by_convexity(piece, rises, inside, find)) is None:
        return None
    given, climb, truth = rule.propriety(False).given, when(best < q, 1, -1), at(belief, best)
    plain = belief.is_rational_function(q) and sp.count_ops(belief) < PLAIN
    onward = sp.Lambda(z, climb * at(belief, z))
    monotone = Claim(
        id="lemma/link-increasing",
        given=given,
        statement=sp.Implies(sp.Ne(best, q), signed(climb * (belief - truth), strict=True)),
        steps=[] if plain else rise(onward, best, q, x, [Cite(rising, q=x)], True),
    )
    height = sp.Lambda(z, piece.expected(truth, z))
    product = Cite(positive_product, a=at(weight, x), b=climb * (at(belief, x) - truth))
    least, other = (rule.expected(truth, forecast) for forecast in (best, q))
    apart = sp.Ne(truth, belief, evaluate=False)
    statement = sp.Le(least, other, evaluate=False) & sp.Implies(apart, sp.Lt(least, other, evaluate=False))
    return Claim(
        id="lemma/stationary-is-best",
        given=given,
        statement=statement,
        steps=[
            *rise(height, best, q, x, [Cite(steep, q=x), Cite(monotone, q=x), product], True),
            Have(sp.Implies(sp.Eq(best, q), statement)),
        ],
    )


def _by_convexity(piece: Piece, rises: Boolean, given: list[Boolean], find: Finder) -> Claim | None:
    up, down = slope(piece.miss), -slope(piece.hit)
    values, steps = {"c": slope(up), "d": -slope(down), "a": up, "b": down}, []
    for value in values.values():
        if (sign := find(signed(tidy(value), strict=True), given)) is None:
            return None
        steps.append(Cite(sign))
    return Claim(
        id="lemma/link-slope",
        statement=rises,
        given=tuple(given),
        steps=[*steps, Cite(_convex_link, **values)],
    )
