"""Where the verdict on a family may turn, and why all the members between two such places fail."""

from collections.abc import Iterator
from itertools import pairwise

import sympy as sp
from sympy.logic.boolalg import Boolean

from theorems.rules import BinaryRule, Rule, Values, q
from theorems.search.proof.algebra import zeros
from theorems.search.rule.formulas import tidy
from theorems.search.rule.pieces import Piece, at, number, pieces, slope, switches
from theorems.vocabulary.node import substitute

MOST_CUTS = 4
ROUND = [sp.Rational(k, 2) for k in range(-4, 9)]
THIRD = sp.Rational(1, 3)


def points(rule: Rule, events: list[BinaryRule], sample: Values) -> list[tuple[sp.Symbol, sp.Expr]]:
    """Parameters, each with a value at which a condition for propriety may begin or cease to hold."""
    found: dict[sp.Expr, tuple[sp.Symbol, sp.Expr]] = {}
    closed = [gap for c in rule.ranges if isinstance(c, sp.Le | sp.Ge) for gap in switches(c)]
    for expr in [*(expr for event in events for expr in _critical(event, sample)), *closed]:
        for x in sp.ordered(expr.free_symbols):
            rounded = (value for value in ROUND if number(expr, {**sample, x: value}) == 0)
            for value in zeros(expr, x) if expr.is_rational_function(x) else rounded:
                if not value.has(sp.I) and all(
                    tidy(substitute(x - value, {a: b})) != 0 for a, b in found.values()
                ):
                    found[x - value] = x, value
    return list(found.values())[:MOST_CUTS]


def failures(
    rule: BinaryRule, truth: sp.Expr, lie: sp.Expr, sample: Values
) -> Iterator[tuple[Boolean, Boolean]]:
    """Statements that the rule invites a lie, each with an inequality in the parameters that implies it."""
    for piece in pieces(rule, sample):
        for place in _places(piece):
            if (bias := tidy(at(piece.bias, place))) != 0:
                way = 1 if number(bias, sample) > 0 else -1
                ups, downs = sp.sift(
                    sp.Add.make_args(sp.expand_mul(way * bias)),
                    lambda term: bool(number(term, sample) > 0),
                    binary=True,
                )
                if len(ups) == len(downs) == 1 and not bias.is_rational_function():
                    yield rule.invites_lies(place), sp.log(-ups[0] / downs[0]) > 0
                yield rule.invites_lies(place), way * bias > 0
            else:
                yield rule.invites_lies(place), at(tidy(piece.weight), place) < 0
    yield rule.invites_lies(truth, lie), rule.expected(truth, lie) < rule.expected(truth, truth)


def _places(piece: Piece) -> list[sp.Expr]:
    return [piece.lo + (piece.hi - piece.lo) * share for share in (THIRD, sp.S.Half, 2 * THIRD)]


def _critical(rule: BinaryRule, sample: Values) -> Iterator[sp.Expr]:
    """The bias if there is one, and otherwise the quantities that settle the sign of the weight."""
    parts = pieces(rule, sample)
    biases = [
        next(filter(None, (tidy(at(piece.bias, x)) for x in _places(piece))), sp.S.Zero) for piece in parts
    ]
    jumps = [
        tidy(right.expected(truth, right.lo) - left.expected(truth, right.lo))
        for left, right in pairwise(parts)
        for truth in (right.lo, sp.S.Zero)
    ]
    yield from (*biases, *jumps)
    for piece in parts if not any(biases) else ():
        for factor in sp.Mul.make_args(sp.factor(tidy(piece.weight))):
            base = factor.base if factor.is_Pow else factor
            yield from (tidy(at(base, end)) for end in (piece.lo, piece.hi))
            if base.is_polynomial(q) and slope(slope(base)) != 0:
                yield sp.discriminant(base, q)
