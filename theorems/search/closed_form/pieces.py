"""An integral cut at the points where its integrand changes formula."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, BooleanFunction

from theorems.search.closed_form.antiderivatives import Search
from theorems.search.closed_form.regions import Fork, NotFound, Region, less
from theorems.vocabulary.core import Binder, weigh
from theorems.vocabulary.derivatives import diff
from theorems.vocabulary.kinks import branches_of
from theorems.vocabulary.node import Term, rebuild
from theorems.vocabulary.special import gamma_q


class Piece(NamedTuple):
    """An interval, and a formula without cases for the integrand inside it."""

    lo: Expr
    hi: Expr
    integrand: Expr


class _Cut(Exception):
    """A condition changes at this point of the interval."""


def pieces(body: Expr, x: sp.Symbol, lo: Expr, hi: Expr, region: Region) -> Iterator[Piece]:
    """The pieces of a nonempty interval, from left to right."""
    try:
        integrand = resolved(body, region.between(x, lo, hi), (x, lo, hi, region))
    except _Cut as cut:
        yield from pieces(body, x, lo, cut.args[0], region)
        yield from pieces(body, x, cut.args[0], hi, region)
    else:
        yield Piece(lo, hi, integrand)


def monotone(piece: Piece, x: sp.Symbol, region: Region) -> Iterator[Piece]:
    """The piece cut where a square in it turns, so that the square can serve as a new variable."""
    squares = (part for part in sp.ordered(piece.integrand.atoms(sp.Pow)) if part.exp == 2 and part.has(x))
    try:
        for square in squares:
            with suppress(Fork):
                _cut_at_roots(
                    square.base, region.between(x, piece.lo, piece.hi), (x, piece.lo, piece.hi, region)
                )
    except _Cut as cut:
        yield from monotone(piece._replace(hi=cut.args[0]), x, region)
        yield from monotone(piece._replace(lo=cut.args[0]), x, region)
    else:
        yield piece


Interval = tuple[sp.Symbol, Expr, Expr, Region]


def resolved(expr: sp.Basic, region: Region, interval: Interval | None = None) -> sp.Basic:
    """The expression with each choice between cases made, save inside sums and integrals."""
    if isinstance(expr, Binder) or not expr.args:
        return expr
    if isinstance(expr, weigh):
        weight = resolved(expr.weight, region, interval)
        value = S.Zero if weight == 0 else resolved(expr.value, region, interval)
        if value.has(sp.oo, -sp.oo):
            return S.Zero if (sign := region.sign(weight)) == 0 else sign * value
        return weight * value
    if branches := branches_of(expr):
        for value, condition in branches:
            if _truth(condition, region, interval):
                return resolved(value, region, interval)
        raise NotFound
    args = [resolved(arg, region, interval) for arg in expr.args]
    if isinstance(expr, sp.uppergamma) and region.holds(less(0, args[0])):
        return sp.gamma(args[0]) * gamma_q(*args)
    if interval and expr.is_Pow and args[1].is_Rational and args[1] < 0 and args[0].has(interval[0]):
        _cut_at_roots(args[0], region, interval)
    may_vanish = (
        isinstance(expr, sp.log)
        or (expr.is_Pow and not args[1].is_Rational)
        or (expr.is_Pow and args[1].q > 1 and args[1] < 0)
    )
    if may_vanish and interval is None and not args[0].has(Term):
        rational = sp.Mul(*(factor for factor in sp.Mul.make_args(args[0]) if factor.is_rational_function()))
        args[0] = S.Zero if rational.free_symbols and region.is_zero(rational) else args[0]
    if expr.is_Pow and args[0] is sp.zoo:  # how sympy writes 0**(-a)
        args[0] = sp.oo
    if expr.is_Pow and args[0] in (0, sp.oo) and not args[1].has(*region.bound):
        return (args[0], S.One, sp.oo if args[0] == 0 else S.Zero)[1 - region.sign(args[1])]
    if expr.is_Mul and (infinite := [arg for arg in args if arg in (sp.oo, -sp.oo)]):
        return sp.Mul(region.sign(sp.Mul(*(arg for arg in args if arg not in infinite))), *infinite)
    if expr.is_Add and (infinite := [arg for arg in args if arg in (sp.oo, -sp.oo)]):
        return sp.Add(*infinite)
    return rebuild(expr, args)


def _truth(condition: Boolean, region: Region, interval: Interval | None) -> bool:
    if isinstance(condition, sp.And | sp.Or):
        x = interval[0] if interval else None
        parts = sorted(sp.ordered(condition.args), key=lambda part: x in part.free_symbols)
        return (all if isinstance(condition, sp.And) else any)(_truth(p, region, interval) for p in parts)
    if isinstance(condition, BooleanFunction):
        return bool(condition.func(*(_truth(part, region, interval) for part in condition.args)))
    if not isinstance(condition, Relational):
        return region.decide(condition)
    left, right = (resolved(side, region, interval) for side in condition.args)
    if {left, right} & {sp.oo, -sp.oo}:
        return bool(condition.func(*(side if side.is_infinite else S.Zero for side in (left, right))))
    condition = rebuild(condition, [left, right])
    if interval is None or interval[0] not in condition.free_symbols:
        return (region if interval is None else interval[3]).decide(condition)
    if isinstance(condition, sp.Eq | sp.Ne):
        return _vanishes(left - right, interval) == isinstance(condition, sp.Eq)
    if region.holds(condition) or region.holds(~condition):
        return region.holds(condition)
    return _side(left - right, region, interval) == (1 if isinstance(condition, sp.Gt | sp.Ge) else -1)


def _vanishes(gap: Expr, interval: Interval) -> bool:
    """Whether a function is zero throughout the interval, and not just at a few points."""
    x, _, _, outer = interval
    if not gap.xreplace({step: sp.Dummy() for step in gap.atoms(sp.floor, sp.ceiling)}).has(x) and gap.has(x):
        raise NotFound
    return bool(gap.is_polynomial(x)) and all(map(outer.is_zero, sp.Poly(gap, x).all_coeffs()))


def _cut_at_roots(factor: Expr, region: Region, interval: Interval) -> None:
    if not region.holds(sp.Ne(factor, 0, evaluate=False)):
        with suppress(NotFound):
            _side(factor, region, interval)


def _side(gap: Expr, region: Region, interval: Interval) -> int:
    """The sign of a function throughout the interval, which is cut if a root falls inside."""
    x, lo, hi, outer = interval
    search, sign = Search(x, region), 1
    slope = search.slope(gap)
    if slope is not None and outer.is_zero(slope):
        return outer.sign(search.at_zero(gap))
    for factor in [gap] if slope is not None else sp.Mul.make_args(sp.factor(gap)):
        base, power = factor.args if factor.is_Pow and factor.exp.is_Integer else (factor, 1)
        if base.has(x) and not region.holds(sp.Ne(base, 0, evaluate=False)):
            root = sp.expand_mul(search.inverse(base, S.Zero))
            rising = region.sign(diff(base, x))
            before, after = not outer.decide(less(lo, root)), False
            if not before and not (after := not outer.decide(less(root, hi))):
                raise _Cut(root)
            sign *= (-rising if after else rising) ** abs(power)
        else:
            sign *= region.sign(base) ** abs(power)
    return sign
