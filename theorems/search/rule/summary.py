"""Short formulas for the entropy, the divergence and the weight function of a rule."""

from collections.abc import Callable
from itertools import pairwise

import sympy as sp

from theorems.rules import BinaryRule, PmvRule, Rule, Values, p, q, y
from theorems.search.rule.formulas import tidy
from theorems.search.rule.pieces import at, pieces
from theorems.search.rule.pmv import Shape, i, shape_of, total
from theorems.vocabulary.core import entry, over_outcomes, size
from theorems.vocabulary.node import substitute


def entropy(rule: Rule, sample: Values) -> sp.Expr:
    """The expected loss of honesty, in the truth."""
    if isinstance(rule, BinaryRule):
        cases = [(tidy(piece.expected(q, q)), q <= piece.hi) for piece in pieces(rule, sample)]
        return at(sp.Piecewise(*cases[:-1], (cases[-1][0], True)), rule.truth)
    if isinstance(rule, PmvRule) and (shape := shape_of(rule)) and not shape.offset.has(y):
        return _mean(shape, rule.truth, rule.truth)
    return rule.expected(rule.truth, rule.truth)


def divergence(rule: Rule, sample: Values) -> sp.Expr:
    """What the forecast q loses against honesty, when the truth is p."""
    truth, lie = rule.truth, rule.lie
    if isinstance(rule, BinaryRule) and len(parts := pieces(rule, sample)) == 1:
        return tidy(parts[0].expected(truth, q) - parts[0].expected(truth, truth), truth, q)
    if isinstance(rule, PmvRule) and (shape := shape_of(rule)) and not shape.offset.has(y):
        if shape.rest:
            return _mean(shape, truth, lie) - _mean(shape, truth, truth)
        lying = (t := sp.Dummy()) * shape.own + shape.each
        term = tidy(lying - at(lying, t), t, q)
        return over_outcomes(
            substitute(term, {t: entry(truth, i), q: entry(lie, i), shape.length: size(p)}), i, p
        )
    return rule.expected(truth, lie) - entropy(rule, sample)


def weight(rule: BinaryRule, sample: Values, short: Callable[[sp.Expr], sp.Expr] = tidy) -> sp.Expr:
    """The rule as a mixture of cost-weighted decisions at each threshold q. A jump is a point mass."""
    parts = pieces(rule, sample)
    cases = [(short(piece.weight), q <= piece.hi) for piece in parts]
    masses = (
        short(at(right.miss - right.hit - left.miss + left.hit, right.lo)) * sp.DiracDelta(q - right.lo)
        for left, right in pairwise(parts)
    )
    return sp.Piecewise(*cases[:-1], (cases[-1][0], True)) + sp.Add(*masses)


def _mean(shape: Shape, truth: sp.Symbol, lie: sp.Symbol) -> sp.Expr:
    mean = shape.offset + sp.Add(*(total(term, lie) for term in sp.Add.make_args(shape.each) if term != 0))
    for term in sp.Add.make_args(sp.expand_mul(sp.Add(shape.own, *shape.rest.values()))):
        coefficient, varying = term.as_independent(q, as_Add=False)
        if truth == lie:
            mean += coefficient * total(tidy(q * varying), truth)
        else:
            mean += coefficient * (
                over_outcomes(entry(truth, i) * at(varying, entry(lie, i)), i, p) if varying != 1 else 1
            )
    sums = {name: total(summand, lie) for name, summand in shape.summands.items()}
    return sp.powsimp(substitute(substitute(mean, sums), {shape.length: size(p)}))
