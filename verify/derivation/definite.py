"""Definite integrals: the search's antiderivatives, with their limits at the ends of each piece."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import TypeVar

import sympy as sp
from sympy import Expr, S, oo

from theorems.plans import Plan, over_the_line
from theorems.search.closed_form.antiderivatives import antiderivative
from theorems.search.closed_form.monomials import without_logs_of_exp
from theorems.search.closed_form.neatness import neat
from theorems.search.closed_form.pieces import Piece, monotone, pieces
from theorems.search.closed_form.regions import Fork, NotFound, Region, less
from theorems.vocabulary.core import Aggregate, integral
from theorems.vocabulary.incomplete import Partial
from theorems.vocabulary.node import unfold
from verify.checker.limits import Approach
from verify.checker.world import Unproved

T = TypeVar("T")
_X = sp.Dummy("x")


def approach(x: sp.Symbol, point: Expr, side: int, region: Region) -> Approach:
    """Series whose signs the region decides. What they give is a guess until the checker has replayed it."""

    def sign(c: Expr) -> int:
        if c.is_Rational:
            return int(sp.sign(c))
        known = next((way for way in (1, -1) if region.holds(less(0, way * c))), None)
        return known or region.sign(neat(c, region))

    return Approach(x, point, side, sign, lambda _: None, Fork)


def definite(total: Aggregate, region: Region) -> tuple[Expr, Plan | None]:
    """The value of an integral, with its plan; or else the simplest integrals that are left of it."""
    body, x, lo, hi = unfold(over_the_line(total)).args
    if not region.decide(less(lo, hi)):
        return S.Zero, Plan(x, (), ())
    try:
        parts = list(pieces(body, x, lo, hi, region))
    except NotFound:
        return integral(body, x, lo, hi), None
    with suppress(Unproved):
        if tails := {sign for piece in parts for sign in _tails(piece, x, region)} - {0}:
            return sp.Add(*(sign * oo for sign in tails)), Plan(x, _cuts(parts), ())
    found = _summed(parts, x, region)
    found = found or _summed([half for piece in parts for half in monotone(piece, x, region)], x, region)
    return found or (_simplest(parts, x, region), None)


def _cuts(parts: list[Piece]) -> tuple[Expr, ...]:
    return tuple(piece.hi for piece in parts[:-1])


def _summed(parts: list[Piece], x: sp.Symbol, region: Region) -> tuple[Expr, Plan] | None:
    with suppress(NotFound, Unproved):
        primitives = tuple(_primitive(piece, x, region) for piece in parts)
        value = neat(sp.Add(*(_across(piece, x, region) for piece in parts)), region)
        if not value.has(Partial):
            return value, Plan(_X, _cuts(parts), primitives)
    return None


def _tails(piece: Piece, x: sp.Symbol, region: Region) -> Iterator[int]:
    if piece.integrand in (oo, -oo):
        yield sp.sign(piece.integrand)
    else:
        # The series of exp(u) needs every large term of u, and that of its logarithm only the first.
        f = without_logs_of_exp(piece.integrand.xreplace({x: _X}))
        for end, side in ((piece.lo, 1), (piece.hi, -1)):
            yield _at_end(Approach.divergence, f, end, side, region)


def _at_end(ask: Callable[[Approach, Expr], T], f: Expr, end: Expr, side: int, region: Region) -> T:
    key = sp.Function(ask.__name__)(f, end, side)
    return region.shared(key, lambda part: ask(approach(_X, end, side, part), f))


def _primitive(piece: Piece, x: sp.Symbol, region: Region) -> Expr:
    f = piece.integrand.xreplace({x: _X})
    key = sp.Tuple(f, piece.lo, piece.hi)
    return region.shared(key, lambda part: antiderivative(f, _X, part.between(_X, piece.lo, piece.hi)))


def _constant(near: Approach, primitive: Expr) -> Expr:
    """The limit of an antiderivative whose integral converges, so that the terms which grow must cancel."""
    return near.read(primitive, lambda series: series.parts(near.sign)[1])


def _across(piece: Piece, x: sp.Symbol, region: Region) -> Expr:
    primitive = _primitive(piece, x, region)
    return _at_end(_constant, primitive, piece.hi, -1, region) - _at_end(
        _constant, primitive, piece.lo, 1, region
    )


def _simplest(parts: list[Piece], x: sp.Symbol, region: Region) -> Expr:
    """Neighbours that resist are joined into one integral if the difference of their integrands yields."""

    def value(piece: Piece) -> Expr:
        with suppress(NotFound, Unproved):
            if not (found := neat(_across(piece, x, region), region)).has(Partial):
                return found
        return integral(piece.integrand, x, piece.lo, piece.hi)

    values = list(map(value, parts))
    for at, (left, right) in enumerate(pairwise(parts)):
        if isinstance(values[at], integral) and isinstance(values[at + 1], integral):
            for kept, other in ((right, left), (left, right)):
                difference = other._replace(integrand=other.integrand - kept.integrand)
                with suppress(Unproved):
                    if not any(_tails(difference, x, region)) and not (rest := value(difference)).has(
                        integral
                    ):
                        values[at : at + 2] = rest + integral(kept.integrand, x, left.lo, right.hi), S.Zero
                        break
    return sp.Add(*values)
