"""Definite integrals: the search's antiderivatives, with their limits at the ends of each piece."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

import sympy as sp
from sympy import Expr, S, oo

from theorems.plans import Plan, over_the_line
from theorems.search.closed_form.antiderivatives import antiderivative
from theorems.search.closed_form.neatness import neat
from theorems.search.closed_form.pieces import Piece, pieces
from theorems.search.closed_form.regions import NotFound, Region, less
from theorems.vocabulary.core import Aggregate, integral
from theorems.vocabulary.incomplete import Partial
from theorems.vocabulary.node import unfold
from verify.checker.limits import Approach
from verify.checker.world import Unproved

_ANY = sp.Dummy("x")


def approach(x: sp.Symbol, point: Expr, side: int, region: Region) -> Approach:
    """Series whose signs the region decides. What they give is a guess until the checker has replayed it."""

    def sign(c: Expr) -> int:
        return 1 if not c.is_Rational and region.holds(less(0, c)) else region.sign(neat(c, region))

    return Approach(x, point, side, sign, lambda _: None)


def definite(total: Aggregate, region: Region) -> tuple[Expr, Plan | None]:
    """The value of an integral, with its plan; or else the simplest integrals that are left of it."""
    body, x, lo, hi = unfold(over_the_line(total)).args
    if not region.decide(less(lo, hi)):
        return S.Zero, Plan(x, (), ())
    try:
        parts = list(pieces(body, x, lo, hi, region))
    except NotFound:
        return integral(body, x, lo, hi), None
    cuts = tuple(piece.hi for piece in parts[:-1])
    with suppress(Unproved):
        if tails := {sign for piece in parts for sign in _tails(piece, x, region)} - {0}:
            return sp.Add(*(sign * oo for sign in tails)), Plan(x, cuts, ())
    with suppress(NotFound, Unproved):
        primitives = tuple(_primitive(piece, x, region) for piece in parts)
        value = neat(sp.Add(*(_across(piece, x, region) for piece in parts)), region)
        if not value.has(Partial):
            return value, Plan(x, cuts, primitives)
    return _simplest(parts, x, region), None


def _tails(piece: Piece, x: sp.Symbol, region: Region) -> Iterator[int]:
    if piece.integrand in (oo, -oo):
        yield sp.sign(piece.integrand)
    else:
        for end, side in ((piece.lo, 1), (piece.hi, -1)):
            yield approach(x, end, side, region).divergence(piece.integrand)


def _primitive(piece: Piece, x: sp.Symbol, region: Region) -> Expr:
    """The parts of a region share its antiderivatives, so that their formulas come out alike."""
    key = Piece(*(part.xreplace({x: _ANY}) for part in piece))
    if key not in region.found:
        inside = region.between(x, piece.lo, piece.hi)
        region.found[key] = antiderivative(piece.integrand, x, inside).xreplace({x: _ANY})
    return region.found[key].xreplace({_ANY: x})


def _across(piece: Piece, x: sp.Symbol, region: Region) -> Expr:
    """The integral over a piece. It is taken to converge, so terms that grow at an end must cancel."""

    def constant(end: Expr, side: int) -> Expr:
        near = approach(x, end, side, region)
        return near.read(_primitive(piece, x, region), lambda series: series.parts(near.sign)[1])

    return constant(piece.hi, -1) - constant(piece.lo, 1)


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
