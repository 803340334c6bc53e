"""Where on the line some conditions may hold, as one variable moves and the others stay."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import sympy as sp
from flint import fmpq

from numeric.precise import scalars
from numeric.precise.calculus import sweep
from numeric.precise.forms import OPAQUE
from numeric.precise.judge import Values, frame_of
from numeric.precise.plans import plan
from numeric.precise.rigorous import Arb
from numeric.precise.scalars import INF, NEG_INF, Infinity, Value
from numeric.precise.truths import all_of
from numeric.precise.work import Exhausted, Settings, Undefined, Unknown, working

MOST_PIECES = 60
GRID = 10**6  # an irrational end moves inwards to a multiple of one over this


class Piece(NamedTuple):
    """An open interval with rational or infinite ends, or a point if they are equal."""

    lo: sp.Expr
    hi: sp.Expr

    def holds(self, x: sp.Expr) -> bool:
        return bool(self.lo < x < self.hi or self.lo == x == self.hi)


def feasible(
    conditions: Sequence[sp.Basic], variable: sp.Symbol, values: Values, *, steps: int = 20_000
) -> list[Piece]:
    """The pieces on which the conditions are not seen to fail. A guide for drawing, not a guarantee.

    >>> x = sp.Symbol("x")
    >>> feasible([x**2 <= 4, x > 1], x, {})
    [Piece(lo=1, hi=2), Piece(lo=2, hi=2)]
    """

    def holds(x: Value) -> Any:
        frame = outer.bind(variable, x)
        return all_of(plan(condition)(frame) for condition in conditions)

    def pieces() -> Iterator[Piece]:
        for cell, truth in sweep(holds, NEG_INF, INF):
            if truth is OPAQUE or truth >= 0:
                lo, hi = _inwards(cell.lo, 1), _inwards(cell.hi, -1)
                yield from [Piece(lo, hi)] if lo < hi else []
            if type(cell.hi) is fmpq and holds(cell.hi) > 0:
                yield Piece(*[scalars.as_sympy(cell.hi)] * 2)

    with working(Settings(Arb, 160, 10, 64), steps):
        try:
            outer = frame_of(values)
            return list(islice(pieces(), MOST_PIECES))
        except (Unknown, Undefined, Exhausted):
            return [Piece(-sp.oo, sp.oo)]


def _inwards(end: Value, direction: int) -> sp.Expr:
    if type(end) in (fmpq, Infinity):
        return scalars.as_sympy(end)
    return sp.Rational(direction * int((scalars.nearest_fraction(end) * GRID * direction).ceil()), GRID)
