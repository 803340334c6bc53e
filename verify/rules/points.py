"""Numbers worth trying: simple rationals, the zeros of a formula, and members of a family."""

import random
from bisect import bisect_left
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise, product

import sympy as sp
from flint import arb, ctx, fmpq_poly

from numeric.balls import compile_ball, holds
from theorems.rules import Rule, Values, q
from theorems.search.proof import algebra
from theorems.search.rule.pieces import between, number, switches

BITS = 160  # of a zero
SIMPLE = sorted({Fraction(n, d) for d in range(2, 11) for n in range(1, d)})
_EDGE = [Fraction(1, 10**k) for k in (30, 12, 8, 5, 3)]
GRID = [*_EDGE, *(Fraction(k, 101) for k in range(1, 101)), *(1 - x for x in reversed(_EDGE))]
USUAL = [sp.Rational(n, d) for n, d in ((3, 2), (1, 3), (3, 1), (1, 10), (-1, 2), (2, 3), (7, 1), (-5, 1))]


def fraction(value: sp.Expr) -> Fraction:
    """A rational at or very near the number."""
    return Fraction(*sp.Rational(number(value, {})).as_numer_denom())


def zeros(
    expr: sp.Expr, lo: Fraction, hi: Fraction, values: Values | None = None, bits: int = BITS
) -> Iterator[Fraction]:
    """Rationals at or near zeros between the ends: all of a polynomial's, else those where the sign turns."""
    if not expr.has(q):
        return
    if not values and expr.is_polynomial(q) and (poly := sp.Poly(expr, q)).domain in (sp.ZZ, sp.QQ):
        whole = fmpq_poly([int(c) for c in poly.clear_denoms()[1].all_coeffs()[::-1]])
        with ctx.workprec(BITS):
            real = [root.real for root, _ in whole.complex_roots() if root.imag == 0]
        found = (Fraction(int(m)) * Fraction(2) ** int(e) for m, e in (x.mid().man_exp() for x in real))
        yield from (x for x in map(_simplest, found) if lo < x < hi)
        return
    values = values or {}
    compiled = compile_ball(expr, [q, *values])

    def height(x: Fraction) -> arb:
        return compiled([x, *values.values()], 2 * bits)

    grid = GRID[max(bisect_left(GRID, lo) - 2, 0) : bisect_left(GRID, hi) + 2]
    signed = ((x, ball) for x in grid if (ball := height(x)) > 0 or ball < 0)
    for (start, left), (end, right) in pairwise(signed):
        if (left > 0) != (right > 0):
            with ctx.workprec(2 * bits):
                crossing = _simplest(_crossing(height, start, end, (end - start) / 2**bits))
            if lo < crossing < hi:
                yield crossing


def members(rule: Rule, count: int = 5) -> list[Values]:
    """Some values of the parameters that meet what is given, the most ordinary first and the ends last."""
    return assignments(rule.parameters, rule.ranges, count)


@lru_cache(maxsize=32)
def assignments(symbols: tuple[sp.Symbol, ...], conditions: tuple[sp.Basic, ...], count: int) -> list[Values]:
    allowed = sp.And(*conditions)
    gaps = list(switches(allowed))

    def options(x: sp.Symbol, known: Values) -> tuple[list[sp.Expr], list[sp.Expr]]:
        ends = between([root for gap in gaps for root in algebra.zeros(gap, x)], -sp.oo, sp.oo, known)
        ends = [end.subs(known) for end in ends]
        near = [sp.Rational(fraction(end)) for end in ends]
        inner = [a + (b - a) * share for a, b in pairwise(near) for share in (USUAL[1], 1 - USUAL[3])]
        beyond = [end + step for end in near for step in (sp.S.Half, -sp.S.Half, 3, -3)]
        return [*USUAL, *inner, *beyond], ends

    rng, found = random.Random(0), []
    for attempt in range(40 * count if symbols else 1):
        point: dict[sp.Symbol, sp.Expr] = {}
        for position, x in enumerate(symbols):
            usual, _ = options(x, point)
            point[x] = usual[(attempt + 2 * position) % len(usual)] if attempt < 24 else rng.choice(usual)
        if point not in found and holds(allowed, point):
            found.append(point)
            if len(found) == count:
                break
    edges = (
        {**point, x: end}
        for point, x in product(found[:1] or [point], symbols)
        for end in options(x, _without(point, x))[1]
    )
    return [*found, *(point for point in edges if point not in found and holds(allowed, point))]


def _crossing(height: Callable[[Fraction], arb], lo: Fraction, hi: Fraction, within: Fraction) -> Fraction:
    """Where the sign turns. The secant picks one of ever more parts; where it errs, bisection takes over."""
    left, right, parts = height(lo), height(hi), 4
    while hi - lo > within:
        share = (parts * left / (left - right)).mid()
        start = lo + (hi - lo) * (int(share.floor().fmpq()) if 0 < share < parts else 0) / parts
        end = start + (hi - lo) / parts
        if (first := height(start)) * left > 0 and not (last := height(end)) * left > 0:
            lo, hi, left, right, parts = start, end, first, last, parts**2
        elif (ball := height(middle := (lo + hi) / 2)) * left > 0:
            lo, left, parts = middle, ball, 4
        else:
            hi, right, parts = middle, ball, 4
    return hi


def _without(point: Values, x: sp.Symbol) -> Values:
    return {other: value for other, value in point.items() if other != x}


def _simplest(x: Fraction) -> Fraction:
    simple = x.limit_denominator(2 ** (BITS // 3))
    return simple if abs(simple - x) < Fraction(1, 2 ** (BITS - 8)) else x
