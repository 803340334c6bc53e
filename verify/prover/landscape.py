"""A goal as a function of its variables: where its hypotheses hold, and by how much its statement does."""

import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

import sympy as sp
from flint import arb, fmpq
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from numeric.balls import compile_ball
from theorems.deadline import OutOfTime, within
from theorems.search.proof.goal import Goal
from theorems.vocabulary.core import summed
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import Law, unfold

Point = dict[sp.Symbol, Any]  # rationals as `fmpq`, and vectors as tuples of them
POINT_SECONDS = 1.0
AGREEMENT = 170  # bits, which is 50 digits


class Landscape:
    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.kinds = goal.domain.kinds
        self.variables = list(self.kinds)
        whole = sp.Tuple(goal.statement, *goal.given)
        self.numbers = sorted({fmpq(n.p, n.q) for n in whole.atoms(sp.Rational)})
        self.has_laws = whole.has(Law)
        self.has_vectors = bool(goal.variables(Kind.PMV, Kind.VECTOR, Kind.MEMBERS))
        # Enough to see a miss as small as any number in the statement.
        self.precision = 256 + 2 * max((n.height_bits() for n in self.numbers), default=0)
        self._statement = compile_ball(goal.statement, self.variables)
        self._hypotheses = [(h, compile_ball(h, self.variables)) for h in goal.given]
        self.is_costly = self._statement.integrates

    def values(self, point: Point) -> list[Any]:
        return [point[x] for x in self.variables]

    def broken(self, point: Point) -> Boolean | None:
        """The first hypothesis that is not certain to hold at the point."""
        if not all(_is_of_kind(point[x], kind) for x, kind in self.kinds.items()):
            return sp.false
        values = self.values(point)
        return next(
            (h for h, test in self._hypotheses if not test.holds(values, max_prec=self.precision)), None
        )

    def truth(self, point: Point, precision: int | None = None) -> bool | None:
        return self._in_time(
            lambda: self._statement.holds(self.values(point), max_prec=precision or self.precision), None
        )

    def fails(self, point: Point, precision: int | None = None) -> bool:
        """Whether the point is certainly a counterexample."""
        return self.broken(point) is None and self.truth(point, precision) is False

    def margin(self, point: Point, *, relative: bool, precision: int = 128) -> arb:
        """How safely the statement holds; below 0 where it fails. NaN if that is not known."""
        compiled = compile_ball(self._margins[relative], self.variables)
        return self._in_time(lambda: compiled(self.values(point), precision), arb.nan())

    def is_level(self, point: Point) -> bool:
        """Whether the two sides agree to 50 digits, or to 50 places where they vanish."""
        margins = (self.margin(point, relative=way, precision=self.precision) for way in (True, False))
        return any(abs(margin) < arb(2) ** -AGREEMENT for margin in margins)

    def at(self, formula: sp.Expr, point: Point) -> fmpq | None:
        """The formula's value at the point, rounded to a rational."""
        value = compile_ball(formula, self.variables).evaluate(self.values(point), self.precision)
        return value if isinstance(value, fmpq) else middle(value) if isinstance(value, arb) else None

    def _in_time(self, work: Callable[[], Any], unknown: Any) -> Any:
        """One hard integral or long series must not use up the time for all points."""
        if not (self.variables and (self.has_laws or self.is_costly)):
            return work()
        start = time.monotonic()
        try:
            return within(POINT_SECONDS, work)
        except OutOfTime:
            if time.monotonic() - start < POINT_SECONDS:
                raise  # an outer limit
            return unknown

    @cached_property
    def is_nested(self) -> bool:
        """Whether the work grows faster than the length of the vectors."""
        return any(total.body.has(summed) for total in unfold(self.goal.statement).atoms(summed))

    @cached_property
    def _margins(self) -> list[sp.Expr]:
        return [_margin(self.goal.statement, relative) for relative in (False, True)]


def middle(ball: arb) -> fmpq | None:
    """The midpoint of a ball, unless it is too large or too small to write out."""
    if not ball.is_finite():
        return None
    mantissa, exponent = ball.mid().man_exp()
    return mantissa * fmpq(2) ** exponent if abs(exponent) < 10_000 else None


def length_of(point: Point) -> int:
    return max((len(value) for value in point.values() if isinstance(value, tuple)), default=2)


def as_sympy(value: Any) -> sp.Basic:
    if isinstance(value, tuple):
        return sp.Tuple(*map(as_sympy, value))
    return sp.Rational(int(value.p), int(value.q)) if isinstance(value, fmpq) else value


def _is_of_kind(value: Any, kind: Kind) -> bool:
    if kind is Kind.PMV:
        return len(value) >= 2 and min(value) > 0 and sum(value) == 1
    return kind is not Kind.INTEGER or value.q == 1


def _margin(condition: Boolean, relative: bool) -> sp.Expr:
    if isinstance(condition, Relational):
        way = -1 if isinstance(condition, sp.Lt | sp.Le) else 1
        gap = sp.Add(way * condition.lhs, -way * condition.rhs, evaluate=False)
        if relative:
            sides = [side for side in condition.args if side != 0]
            terms = sp.Add.make_args(sides[0]) if len(sides) == 1 else sides
            size = sp.Add(*(sp.Abs(term, evaluate=False) for term in terms), evaluate=False)
            gap = sp.Mul(gap, sp.Pow(size, -1, evaluate=False), evaluate=False)
        if isinstance(condition, sp.Eq | sp.Ne):
            return sp.Mul(
                1 if isinstance(condition, sp.Ne) else -1, sp.Abs(gap, evaluate=False), evaluate=False
            )
        return gap
    if isinstance(condition, sp.And | sp.Or):
        # A Piecewise, since sympy's Min and Max insist on comparing their arguments.
        first, *rest = (_margin(part, relative) for part in condition.args)
        for other in rest:
            ahead = (sp.Lt if isinstance(condition, sp.And) else sp.Gt)(first, other, evaluate=False)
            first = sp.Piecewise((first, ahead), (other, True), evaluate=False)
        return first
    return sp.S.One
