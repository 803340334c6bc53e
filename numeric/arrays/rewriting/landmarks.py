"""The points that quadrature must not step over, found symbolically."""

from collections.abc import Iterable, Iterator

import sympy as sp
from sympy import Expr, Symbol
from sympy.core.relational import Relational

from numeric.arrays.rewriting import words
from numeric.balls.primitives import choice, either, unknown
from numeric.balls.switches import linear, roots
from theorems.vocabulary import beta_i, gamma_p, gamma_q
from theorems.vocabulary.node import Node, substitute


def with_landmarks(body: Expr, x: Symbol, lo: Expr, hi: Expr, hints: Iterable[Expr]) -> Expr:
    """The integral, cut at its kinks and at the centres of the body and the hints.

    It is unknown if a kink cannot be found, since quadrature could miss a narrow window there.
    """
    switches = [None if gap is None else roots(gap, x) for part in _parts(body, x) for gap in _gaps(part, x)]
    if None in switches:
        return unknown()
    peaks = (gap for formula in (body, *hints) for part in _parts(formula, x) for gap in _peaks(part, x))
    known = {_key(lo), _key(hi)}
    kinks = _new(switches, known)
    centres = _new((roots(gap, x) for gap in peaks), known)
    return words.panels(body, x, lo, hi, kinks, centres if kinks or centres or lo != -sp.oo else sp.Tuple(0))


def _parts(expr: sp.Basic, x: Symbol) -> Iterator[sp.Basic]:
    """The parts that depend on x. An inner integral shows those that it has at its moving ends."""
    if x not in expr.free_symbols:
        return
    yield expr
    if expr.is_Add and linear(expr, x):
        return
    if isinstance(expr, words.panels):
        ends = [end for end in (expr.lo, expr.hi) if end.has(x)]
        parts = [substitute(expr.body, {expr.x: end}) for end in ends] + ends
    else:
        parts = list(expr.args[:1] if isinstance(expr, either) else expr.args)
    for part in parts:
        yield from _parts(part, x)


def _gaps(part: sp.Basic, x: Symbol) -> Iterator[Expr | None]:
    """What is 0 where the part changes its formula; None if that happens too often to list."""
    match part:
        case Relational():
            if x in (gap := part.lhs - part.rhs).free_symbols:
                yield gap
        case sp.Abs() | sp.sign() | sp.Heaviside():
            yield part.args[0]
        case sp.Max() | sp.Min():
            yield from (a - b for k, a in enumerate(part.args) for b in part.args[:k])
        case words.ensemble_crps() | sp.floor() | sp.ceiling():
            yield None
        case Node() if part.binding is not None and not isinstance(part, words.panels):
            yield None


def _peaks(part: sp.Basic, x: Symbol) -> Iterator[Expr]:
    """What is 0 near a place where the part may change quickly."""
    match part:
        case sp.Add() if linear(part, x) or linear(part.replace(sp.log, lambda inner: inner), x):
            yield part
        case sp.Add() if part.is_polynomial(x):
            yield part.diff(x)
        case sp.Pow(args=(base, power)) if not power.is_number and base.is_Mul and linear(base, x):
            yield base - 1
        case sp.Mul() | sp.Pow() | sp.Function() if x in part.args:
            yield x
        case gamma_p(args=(a, u)) | gamma_q(args=(a, u)) if linear(u, x):
            yield u - a
        case beta_i(args=(a, b, u)) if linear(u, x):
            yield u - a / (a + b)


def _key(point: Expr) -> Expr:
    """A form in which two ways to write one point are likely to be equal."""
    return sp.expand_mul(
        point.replace(
            choice, lambda _, then, otherwise: then if otherwise == sp.oo else choice(_, then, otherwise)
        )
    )


def _new(found: Iterable[set[Expr] | None], known: set[Expr]) -> sp.Tuple:
    points = {_key(point): point for some in found for point in sp.ordered(some or ())}
    fresh = sp.Tuple(*(point for key, point in points.items() if key not in known))
    known.update(points)
    return fresh
