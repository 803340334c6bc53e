"""An integral inside another, as functions of the outer variable that can be bounded.

The inner range is split where a condition moves with the outer variable, and each part is expanded into
products g(outer) h(inner). The outer variable is then left only in factors and in limits.
"""

from itertools import product

import sympy as sp
from sympy import Expr, Symbol
from sympy.core.relational import Relational

from numeric.balls.primitives import along, choice, either, running_integral, signed_integral
from numeric.balls.switches import branches, linear
from theorems.vocabulary.core import weigh
from theorems.vocabulary.node import substitute

Outer = frozenset[Symbol]
Products = list[tuple[Expr, Expr]]


class _Entangled(Exception):
    """The two variables cannot be separated."""


def nested_integral(body: Expr, x: Symbol, lo: Expr, hi: Expr, outer: Outer) -> Expr:
    """The integral from `lo` to `hi`, where `outer` holds the variables of the integrals around it."""
    try:
        return _split(body, x, lo, hi, outer)
    except _Entangled:
        return signed_integral(body, x, lo, hi)


def follow(value: Expr, slope: Expr, s: Symbol, point: Expr) -> Expr:
    """A function of s, with its derivative, at a point."""
    return along(sp.Tuple(value, slope), s, point, substitute(slope, {s: point}))


def is_straight(point: Expr, outer: Outer) -> bool:
    """Whether the point moves piecewise linearly, or in such steps, with each outer variable."""
    return all(linear(branch, y) for y in outer for branch in branches(point.replace(sp.floor, sp.Id), y))


def _split(body: Expr, x: Symbol, lo: Expr, hi: Expr, outer: Outer) -> Expr:
    if outer.isdisjoint(body.free_symbols):
        return _between(body, x, lo, hi, outer)
    for relation in sp.ordered(body.atoms(Relational)):
        free = relation.free_symbols
        if x in free and outer & free and free <= body.free_symbols:
            cut, truths = _crossing(relation, x, outer)
            cut = cut if hi == sp.oo else choice(sp.Lt(cut, hi, evaluate=False), cut, hi)
            cut = cut if lo == -sp.oo else choice(sp.Gt(cut, lo, evaluate=False), cut, lo)
            left, right = (substitute(body, {relation: truth}) for truth in truths)
            return _split(left, x, lo, cut, outer) + _split(right, x, cut, hi, outer)
    return sp.Add(*(weigh(g, _between(h, x, lo, hi, outer)) for g, h in _products(body, x, outer)))


def _crossing(relation: Relational, x: Symbol, outer: Outer) -> tuple[Expr, list[sp.Basic]]:
    """Where the relation changes as x rises, and its truth before and after."""
    gap, whole = relation.lhs - relation.rhs, sp.Dummy("k")
    stepped = substitute(gap, {sp.floor(x): whole})
    slope, intercept = linear(stepped, x if stepped == gap else whole) or (sp.S.Zero, x)
    if slope == 0 or x in intercept.free_symbols or not outer.isdisjoint(slope.free_symbols):
        raise _Entangled
    root, truths = -intercept / slope, [relation.func(side, 0) for side in (-slope, slope)]
    if stepped == gap:
        return root, truths
    if not slope.is_Rational or truths[0] == truths[1]:
        raise _Entangled
    return sp.floor(root) + 1 if relation.func(0, 0) == truths[0] else -sp.floor(-root), truths


def _between(body: Expr, x: Symbol, lo: Expr, hi: Expr, outer: Outer) -> Expr:
    """An integral whose limits alone may move."""
    moving = [not outer.isdisjoint(limit.free_symbols) for limit in (lo, hi)]
    if body == 0:
        return body
    if not any(moving):
        return signed_integral(body, x, lo, hi)
    if not (is_straight(lo, outer) and is_straight(hi, outer)):
        raise _Entangled
    if all(moving):
        return _between(body, x, sp.S.Zero, hi, outer) - _between(body, x, sp.S.Zero, lo, outer)
    s = sp.Dummy("s")
    slope = substitute(body, {x: s})
    if moving[0]:
        return follow(running_integral(body, x, s, hi), -slope, s, lo)
    return follow(running_integral(body, x, lo, s), slope, s, hi)


def _products(expr: Expr, x: Symbol, outer: Outer) -> Products:
    """Pairs (g, h) whose products sum to the expression, with no x in g and nothing outer in h."""
    if outer.isdisjoint(expr.free_symbols):
        return [(sp.S.One, expr)]
    if x not in expr.free_symbols:
        return [(expr, sp.S.One)]
    if expr.is_Add:
        return _collected([pair for term in expr.args for pair in _products(term, x, outer)])
    if expr.is_Mul or isinstance(expr, weigh):
        picks = product(*(_products(factor, x, outer) for factor in expr.args))
        return _collected(
            [(expr.func(*(g for g, _ in pick)), expr.func(*(h for _, h in pick))) for pick in picks]
        )
    if isinstance(expr, choice):
        return _chosen(expr, x, outer)
    if isinstance(expr, either):
        return _products(expr.args[0], x, outer)
    if expr.is_Pow and expr.exp.is_Integer and 1 < expr.exp <= 12:
        return _products(sp.Mul(*[expr.base] * expr.exp, evaluate=False), x, outer)
    if isinstance(expr, sp.exp):
        pairs = _products(expr.args[0], x, outer)
        inner = [g * h for g, h in pairs if outer.isdisjoint(g.free_symbols)]
        outside = [g * h for g, h in pairs if outer & g.free_symbols and x not in h.free_symbols]
        if len(inner) + len(outside) == len(pairs):
            return [(sp.exp(sp.Add(*outside)), sp.exp(sp.Add(*inner)))]
    raise _Entangled


def _chosen(expr: choice, x: Symbol, outer: Outer) -> Products:
    condition, zero = expr.args[0], sp.S.Zero
    then, otherwise = (_products(option, x, outer) for option in expr.args[1:])
    if x not in condition.free_symbols:
        return [(choice(condition, g, zero), h) for g, h in then] + [
            (choice(condition, zero, g), h) for g, h in otherwise
        ]
    if not outer.isdisjoint(condition.free_symbols):
        raise _Entangled
    return [(g, choice(condition, h, zero)) for g, h in then] + [
        (g, choice(condition, zero, h)) for g, h in otherwise
    ]


def _collected(pairs: Products) -> Products:
    sums: dict[Expr, Expr] = {}
    for g, h in pairs:
        sums[h] = sums.get(h, sp.S.Zero) + g
    return [(g, h) for h, g in sums.items()]
