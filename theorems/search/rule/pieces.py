"""Cuts a binary rule into stretches on which it is one smooth formula.

With parameters, the cuts are formulas too. A sample member of the family settles their order.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, pairwise

import sympy as sp
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from theorems.rules import BinaryRule, Values, q
from theorems.search.proof.algebra import zeros
from theorems.vocabulary.derivatives import diff
from theorems.vocabulary.node import substitute
from theorems.vocabulary.special import beta_i, gamma_p, gamma_q, plain

KINKED = (sp.Piecewise, sp.Abs, sp.Min, sp.Max, sp.sign, sp.Heaviside, sp.floor, sp.ceiling)
DIGITS = 130
CLOSE = sp.Rational(1, 10**100)  # two such numbers this near are taken to be equal
MOST_STEPS = 128  # of one floor or ceiling


@dataclass(frozen=True)
class Piece:
    lo: sp.Expr
    hi: sp.Expr
    hit: sp.Expr
    miss: sp.Expr
    kinks: tuple[tuple[sp.Expr, sp.Expr], ...] = ()  # each kinked function, with its formula here

    @property
    def middle(self) -> sp.Expr:
        return (self.lo + self.hi) / 2

    @property
    def weight(self) -> sp.Expr:
        """The weight function, if the rule is proper."""
        return slope(self.miss) - slope(self.hit)

    @property
    def bias(self) -> sp.Expr:
        """The slope of the expected loss at the honest forecast."""
        return q * slope(self.hit) + (1 - q) * slope(self.miss)

    @property
    def faithful(self) -> Boolean:
        """That the ends are in order and no kink lies between them. The sample only suggests it."""
        formulas = sp.And(*(sp.Eq(node, formula, evaluate=False) for node, formula in self.kinks))
        return (self.lo <= self.hi) & sp.Implies((self.lo < q) & (q < self.hi), formulas)

    def expected(self, truth: sp.Expr, forecast: sp.Expr) -> sp.Expr:
        return truth * at(self.hit, forecast) + (1 - truth) * at(self.miss, forecast)

    def cut(self, points: list[sp.Expr], sample: Values) -> list["Piece"]:
        ends = [self.lo, *between(points, self.lo, self.hi, sample), self.hi]
        return [replace(self, lo=lo, hi=hi) for lo, hi in pairwise(ends)]


def pieces(rule: BinaryRule, sample: Values) -> tuple[Piece, ...]:
    """From left to right, those on which forecasts are admitted."""
    return _pieces(rule, tuple(sample.items()))


@lru_cache(maxsize=64)
def _pieces(rule: BinaryRule, values: tuple[tuple[sp.Symbol, sp.Expr], ...]) -> tuple[Piece, ...]:
    sample = dict(values)
    limits = [root for c in rule.given if c.has(q) for gap in switches(c) for root in zeros(gap, q)]
    parts = Piece(sp.S.Zero, sp.S.One, rule.hit, rule.miss).cut(limits, sample)
    admitted = (part for part in parts if substitute(rule.admits(part.middle), sample) is not sp.false)
    return tuple(piece for part in admitted for piece in _smooth(part, sample))


@lru_cache(maxsize=512)
def at(expr: sp.Basic, forecast: sp.Expr) -> sp.Expr:
    return substitute(expr, {q: forecast})


def slope(expr: sp.Expr) -> sp.Expr:
    return diff(expr, q)


def number(expr: sp.Expr, sample: Values) -> sp.Expr:
    """The value for the sample member: a rational, a long float, or NaN if it is not real."""
    if expr.is_Rational:
        return expr
    used = expr.free_symbols
    return _number(expr, tuple(item for item in sample.items() if item[0] in used))


@lru_cache(maxsize=256)
def _number(expr: sp.Expr, values: tuple[tuple[sp.Symbol, sp.Expr], ...]) -> sp.Expr:
    sample = dict(values)
    exactly = expr.has(*KINKED) or not expr.has(sp.Function)
    value = substitute(expr, sample) if exactly else expr
    if not value.is_Number:
        value = plain(value) if value.has(beta_i, gamma_p, gamma_q) else value
        value = value.evalf(DIGITS, subs=None if exactly else sample, maxn=DIGITS, chop=True)
    return value if value.is_Number else sp.nan


def between(points: list[sp.Expr], lo: sp.Expr, hi: sp.Expr, sample: Values) -> list[sp.Expr]:
    """The distinct points strictly inside, in order."""
    placed = {number(point, sample): point for point in points}
    start, end = number(lo, sample), number(hi, sample)
    return [placed[x] for x in sorted(x for x in placed if x is not sp.nan and start < x < end)]


def switches(node: sp.Basic) -> Iterator[sp.Expr]:
    """The expressions at whose zeros a kinked function or a condition changes its case."""
    if isinstance(node, sp.Min | sp.Max):
        yield from (a - b for a, b in combinations(node.args, 2))
    elif isinstance(node, sp.floor | sp.ceiling):
        ends = [at(node.args[0], end) for end in (sp.S.Zero, sp.S.One)]
        if all(end.is_Rational for end in ends) and max(ends) - min(ends) <= MOST_STEPS:
            yield from (node.args[0] - k for k in range(sp.floor(min(ends)), sp.ceiling(max(ends)) + 1))
    elif isinstance(node, sp.Abs | sp.sign | sp.Heaviside):
        yield node.args[0]
    else:
        yield from (relation.lhs - relation.rhs for relation in sp.ordered(node.atoms(Relational)))


def _smooth(piece: Piece, sample: Values) -> Iterator[Piece]:
    nodes = (node for loss in (piece.hit, piece.miss) for node in sp.postorder_traversal(loss))
    for node in nodes:
        for gap in _gaps(node):
            if len(parts := piece.cut(list(zeros(gap, q)), sample)) > 1:
                yield from (found for part in parts for found in _smooth(part, sample))
                return
        if isinstance(node, KINKED) and node.has(q):
            case = {node: _case(node, {**sample, q: substitute(piece.middle, sample)})}
            settled = replace(piece, hit=substitute(piece.hit, case), miss=substitute(piece.miss, case))
            yield from _smooth(replace(settled, kinks=(*piece.kinks, *case.items())), sample)
            return
    yield piece


def _gaps(node: sp.Basic) -> list[sp.Expr]:
    """Where the node may fail to be smooth. A branch's own kinks are settled before the choice of branch."""
    if isinstance(node, sp.Pow) and not node.exp.is_Integer and node.base.is_polynomial(q):
        return [node.base]
    return list(switches(node)) if isinstance(node, KINKED) and node.has(q) else []


def _case(node: sp.Expr, point: Values) -> sp.Expr:
    """The formula that a kinked function follows around the point."""
    if isinstance(node, sp.Piecewise):
        truths = {
            relation: sp.sympify(gap is not sp.nan and relation.func(gap, 0))
            for relation in node.atoms(Relational)
            for gap in [number(relation.lhs - relation.rhs, point)]
        }
        return next((value for value, test in node.args if substitute(test, truths) is sp.true), sp.nan)
    if isinstance(node, sp.Min | sp.Max):
        return (min if isinstance(node, sp.Min) else max)(node.args, key=lambda arg: number(arg, point))
    inside = number(node.args[0], point)
    return sp.sign(inside) * node.args[0] if isinstance(node, sp.Abs) else node.func(inside)
