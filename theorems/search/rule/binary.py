"""Derives the propriety of a binary rule.

On each smooth piece the expected loss has slope (q - p) w(q), so the mean value theorem applies wherever the
weight w keeps its sign. A rule that is proper on two closed intervals that touch is proper on their union.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from itertools import permutations, product

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems.claim import Cite, Claim, Have
from theorems.rules import BinaryRule, Values, q
from theorems.search.proof.algebra import zeros
from theorems.search.proof.goal import signed
from theorems.search.proof.slopes import rise
from theorems.search.rule.formulas import tidy
from theorems.search.rule.pieces import CLOSE, KINKED, Piece, at, number, pieces
from theorems.vocabulary import when

# Gives a lemma that the checker accepts, from its statement and hypotheses.
Finder = Callable[[Boolean, Iterable[Boolean]], Claim | None]

_a, _b, _c = _points = sp.symbols("a b c")
_hit, _miss = ({x: sp.Symbol(f"{name}_{x}") for x in _points} for name in ("hit", "miss"))


@cache
def _across(strictly: bool) -> Claim:
    def pays(truth: sp.Symbol, lie: sp.Symbol) -> Boolean:
        honest, lying = (truth * _hit[x] + (1 - truth) * _miss[x] for x in (truth, lie))
        return honest < lying if strictly else honest <= lying

    return Claim(
        id="lemma/across",
        title="If honesty pays from a to b, and both ways between b and c, then it pays from a past b to c",
        given=((_a < _b) & (_b < _c) | (_c < _b) & (_b < _a), pays(_a, _b), pays(_b, _c), pays(_c, _b)),
        statement=pays(_a, _c),
    )


positive_product = Claim(id="lemma/positive-product", given=(_a > 0, _b > 0), statement=_a * _b > 0)
signed_product = Claim(id="lemma/signed-product", given=(_a >= 0, _b >= 0), statement=_a * _b >= 0)


def derivation(rule: BinaryRule, sample: Values, strictly: bool, find: Finder) -> Claim | None:
    """`rule.propriety(strictly)` with steps, unless the sign of the weight function is not found."""
    parts = list(pieces(rule, sample))
    if strictly:
        parts = [part for piece in parts for part in piece.cut(_touches(piece, sample), sample)]
    lemmas = []
    for part in parts:
        if (lemma := _of_formula(rule, part, strictly, find)) is None:
            return None
        lemmas.append(_of_rule(rule, part, lemma, strictly) if rule.loss.has(*KINKED) else lemma)
    return _joined(rule, parts, lemmas, strictly) if parts else None


def _touches(piece: Piece, sample: Values) -> list[sp.Expr]:
    """Where the weight is 0. A root that squaring brought in is left out."""
    weight = tidy(piece.weight)
    sizes = {zero: number(at(weight, zero), sample) for zero in zeros(weight, q)}
    return [zero for zero, size in sizes.items() if size is sp.nan or abs(size) < CLOSE]


def _of_formula(rule: BinaryRule, piece: Piece, strictly: bool, find: Finder) -> Claim | None:
    """That the piece's formula is proper on it, ends included."""
    truth, x, z = rule.truth, rule.fresh("x"), rule.fresh("z")
    claim = _between(rule, piece.lo, piece.hi, strictly)
    claim = replace(
        claim,
        id=f"formula of {claim.id}",
        statement=BinaryRule.of(piece.hit, piece.miss).honesty_pays(truth, q, strictly),
    )
    if (weight := tidy(piece.weight)) == 0:
        return claim
    if (sign := find(signed(weight, strictly), [*rule.ranges, piece.lo < q, q < piece.hi])) is None:
        return None
    away = when(truth < q, 1, -1) * (x - truth)
    reasons = Cite(sign, q=x), Cite(positive_product if strictly else signed_product, a=at(weight, x), b=away)
    height = sp.Lambda(z, piece.expected(truth, z))
    return replace(claim, steps=rise(height, truth, q, x, reasons, strictly))


def _of_rule(rule: BinaryRule, piece: Piece, of_formula: Claim, strictly: bool) -> Claim:
    """The same of the rule itself, which at an end of the piece may follow another formula."""
    claim, both = _between(rule, piece.lo, piece.hi, strictly), (rule.truth, q)
    rounded = [
        Have(sp.Implies((piece.lo < x) & (x < piece.hi), sp.Eq(at(node, x), value, evaluate=False)))
        for x in both
        for node, value in piece.kinks
        if isinstance(node, sp.floor | sp.ceiling)
    ]
    ends = [end for end in (piece.lo, piece.hi) if end not in (0, 1)]
    places = ([*(sp.Eq(x, end) for end in ends), (piece.lo < x) & (x < piece.hi)] for x in both)
    cases = [Have(sp.Implies(sp.And(*case), claim.statement), Cite(of_formula)) for case in product(*places)]
    return replace(claim, steps=[*rounded, *cases])


def _between(rule: BinaryRule, lo: sp.Expr, hi: sp.Expr, strictly: bool) -> Claim:
    limits: list[Boolean] = [x >= lo for x in (rule.truth, q) if lo != 0]
    limits += [x <= hi for x in (rule.truth, q) if hi != 1]
    claim = rule.propriety(strictly)
    return replace(claim, id=f"{claim.id} from {lo} to {hi}", given=(*claim.given, *limits))


def _joined(rule: BinaryRule, parts: list[Piece], lemmas: list[Claim], strictly: bool) -> Claim:
    if len(lemmas) == 1:
        return lemmas[0]
    half, truth = len(lemmas) // 2, rule.truth
    joint, claim = parts[half].lo, _between(rule, parts[0].lo, parts[-1].hi, strictly)
    left = _joined(rule, parts[:half], lemmas[:half], strictly)
    right = _joined(rule, parts[half:], lemmas[half:], strictly)

    def honest(lemma: Claim, belief: sp.Expr, lie: sp.Expr) -> Cite:
        return Cite(lemma, **{truth.name: belief, "q": lie})

    places = dict(zip(_points, (truth, joint, q), strict=True))
    values = {x.name: place for x, place in places.items()}
    for names, loss in ((_hit, rule.hit), (_miss, rule.miss)):
        values |= {names[x].name: at(loss, place) for x, place in places.items()}
    steps = []
    for (near, side), (far, _) in permutations([(left, sp.Le), (right, sp.Ge)]):
        steps += [
            Have(sp.Implies(side(truth, joint) & side(q, joint), claim.statement), Cite(near)),
            Have(
                sp.Implies(~side(joint, truth) & ~side(q, joint), claim.statement),
                honest(near, truth, joint),
                honest(far, joint, q),
                honest(far, q, joint),
                Cite(_across(strictly), **values),
            ),
        ]
    return replace(claim, steps=steps)
