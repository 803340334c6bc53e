"""The hunt for a counterexample. A point counts only once it is certified against the goal as posed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice
from random import Random

import sympy as sp
from flint import arb

from numeric.balls import holds
from numeric.validity import doubts_about
from theorems.errors import InputError
from theorems.search.proof.algebra import landmarks, zeros
from theorems.search.proof.goal import Goal
from theorems.search.proof.logic import solutions
from theorems.vocabulary.built import FromFormula
from theorems.vocabulary.core import Aggregate
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import substitute, unfold
from verify.checker import refute
from verify.prover.descent import descend, polished
from verify.prover.draws import LONG, Draws, relations
from verify.prover.landscape import Landscape, Point, as_sympy, length_of
from verify.prover.models import proposals
from verify.prover.rounding import height, roundings, simplest

Witness = dict[sp.Symbol, sp.Basic]

DENIAL = "denial"  # names a goal whose points are no support for the statement
MOST_PARTS = 6
MOST_TIES = 3  # points of equality handed to the checker
TIE_BITS = 12  # in each number of such a point, as the checker works out every power exactly


class Hunt:
    """Searches the part of a goal's domain on which the variables in `fixed` follow from the others."""

    def __init__(self, posed: Goal, seed: int, part: Goal, fixed: Witness) -> None:
        self.posed, self.seed, self.fixed = posed, seed, fixed
        self.land = Landscape(part)
        self.held = self.unknown = self.ties = 0  # counts of the points tried
        self.seen: dict[tuple[object, ...], Point] = {}

    @staticmethod
    def over(goal: Goal, seed: int) -> list["Hunt"]:
        """Hunts that cover the goal. No draw meets an equation, so each is solved for a variable."""
        if goal.variables(Kind.LAW, Kind.BODY):
            return []
        hunts = (hunt for part in _parts(goal) for hunt in Hunt(part, seed, part, {})._solved())
        return list(islice(hunts, MOST_PARTS))

    @cached_property
    def draws(self) -> Draws:
        return Draws(self.land, Random(self.seed))

    def glance(self) -> Witness | None:
        """Plain points, and then some of ordinary size."""
        count = 6 if self.land.is_costly else 40
        return self._first(chain(self._drawn(0, count), self._drawn(2, count)))

    def sweep(self) -> Witness | None:
        """Points of every size, and vectors of some length."""
        count = 20 if self.land.is_costly else 120
        drawn = (self._drawn(reach, count) for reach in (1, 4, 12, self.land.precision // 3))
        return self._first(chain(*drawn, self._long(LONG[:3]), self._even(LONG[:8])))

    def solve(self) -> Witness | None:
        """What z3 proposes, and the points where the two sides may be equal."""
        lengths = (2, 3) if self.land.has_vectors else (1,)
        digits = self.land.precision // 3
        models = (point for n in lengths for point in proposals(self.land.goal, n, digits))
        exact = (hunt._first(hunt._drawn(0, 6)) for hunt in islice(self._tight(), 12))
        return self._first(models) or next((found for found in exact if found is not None), None)

    def optimise(self) -> Witness | None:
        """Downhill from the points that came nearest to failing."""
        return self._first(self._descents())

    def climb(self) -> Witness | None:
        """Ever longer uniform pmvs, for as long as that brings the statement nearer to failing."""

        def falling() -> Iterator[Point]:
            last = arb.pos_inf()
            for point in self._even(LONG[7:]):
                if not (margin := self.land.margin(point, relative=False)) < last:
                    return
                last = margin
                yield point

        return self._first(falling())

    def lengthen(self) -> Witness | None:
        """Long vectors, the lengths that the statement names among them."""
        lengths = {*LONG[3:], *self.draws.named_lengths}
        return self._first(self._long(sorted(lengths)))

    def persist(self) -> Witness | None:
        """More draws, out to the largest sizes."""
        count = 40 if self.land.is_costly else 400
        return self._first(chain(*(self._drawn(reach, count) for reach in (1, 3, 30, 400, 1000))))

    def _solved(self) -> Iterator["Hunt"]:
        x, values = next(solutions(self.land.goal), (None, ()))
        for value in values:
            yield from self._pinned(x, value)._solved()
        if not values:
            yield self

    def _pinned(self, x: sp.Symbol, value: sp.Expr) -> "Hunt":
        fixed = {y: substitute(formula, {x: value}) for y, formula in self.fixed.items()}
        return Hunt(self.posed, self.seed, self.land.goal.at(x, value), fixed | {x: value})

    def _tight(self, depth: int = 2) -> Iterator["Hunt"]:
        gaps = [relation.lhs - relation.rhs for relation in relations([self.land.goal.statement])]
        for x in self.land.goal.variables(Kind.REAL):
            marks = (mark for gap in gaps for mark in chain(zeros(gap, x), landmarks(gap, x)))
            for mark in dict.fromkeys(marks):
                with suppress(ValueError, TypeError):  # the mark lies outside the domain
                    yield (hunt := self._pinned(x, mark))
                    yield from hunt._tight(depth - 1) if depth > 1 else ()

    def _drawn(self, reach: int, count: int, lengths: tuple[int, ...] = ()) -> Iterator[Point]:
        return self.draws.some([reach] * count, lengths)

    def _even(self, lengths: Iterable[int]) -> Iterator[Point]:
        return map(self.draws.even, lengths if self.land.has_vectors and not self.land.is_nested else ())

    def _long(self, lengths: Iterable[int]) -> Iterator[Point]:
        for n in lengths if self.land.has_vectors else ():
            yield self.draws.even(n)
            yield from self._drawn(3, min(16, 2 + 2000 // n), (n,))

    def _descents(self) -> Iterator[Point]:
        short = [point for point in self.seen.values() if length_of(point) <= 4]
        for rank, relative in ((0, True), (0, False), (2, True), (5, False), (12, True), (30, False)):
            heights = [(float(self.land.margin(point, relative=relative)), point) for point in short]
            ranked = sorted((pair for pair in heights if pair[0] > 1e-12), key=lambda pair: pair[0])
            if rank < len(ranked):
                lowest = descend(self.land, ranked[rank][1], relative=relative, evaluations=120)
                yield from roundings(self.land, lowest)
                yield from polished(self.land, lowest) if not relative else ()

    def _first(self, points: Iterable[Point]) -> Witness | None:
        for point in points:
            if (key := tuple(self.land.values(point))) not in self.seen and self.land.broken(point) is None:
                if (witness := self._judged(point)) is not None:
                    return witness
                self.seen[key] = point
        return None

    def _judged(self, point: Point) -> Witness | None:
        precision = self.land.precision * (1 if self.land.is_costly or len(self.seen) > 8 else 32)
        truth = self.land.truth(point, precision)
        if truth is False:
            enough = 64 if self.land.fails(point, 64) else precision
            return self._certified(
                simplest(self.land, point, partial(self.land.fails, precision=enough)), precision
            )
        level = truth is None and self.land.is_level(point)
        if level and not isinstance(self.land.goal.statement, sp.Eq | sp.Le | sp.Ge):
            self.ties += (plain := all(height(value) <= TIE_BITS for value in point.values()))
            return self._certified(point, precision) if plain and self.ties <= MOST_TIES else None
        self.held += truth or level
        self.unknown += not (truth or level)
        return None

    def _certified(self, point: Point, precision: int) -> Witness | None:
        """The point in all the posed variables, if ball arithmetic or the checker refutes it there."""
        values = {x: _any(kind, length_of(point)) for x, kind in self.posed.domain.kinds.items()}
        values |= {x: as_sympy(value) for x, value in point.items()}
        values |= {x: substitute(formula, values) for x, formula in self.fixed.items()}
        failure = sp.And(*self.posed.given, sp.Not(self.posed.statement), evaluate=False)
        certain = holds(failure, values, max_prec=precision)
        if not (certain or (certain is None and refute(self.posed, values).proved)):
            return None
        if not all(_is_a_law(substitute(law, values)) for law in failure.atoms(FromFormula)):
            return None
        return (certain and self._in_rationals(point, values)) or values

    def _in_rationals(self, point: Point, values: Witness) -> Witness | None:
        """A rational witness near one that is not, if the failure leaves room."""
        if all(values[x].is_Rational for x in self.fixed) or len(point) + len(self.fixed) < len(values):
            return None
        near = point | {x: self.land.at(values[x], point) for x in self.fixed}
        whole = Hunt(self.posed, self.seed, self.posed, {})
        return whole._judged(near) if None not in near.values() and whole.land.fails(near) else None


def _parts(goal: Goal) -> Iterator[Goal]:
    """Goals with each premise among the hypotheses. This one fails just where one of them does."""
    match goal.statement:
        case sp.Implies(args=(premise, conclusion)):
            yield from _parts(goal.but(conclusion).assuming(premise))
        case sp.Equivalent(args=(first, second)):
            yield from _parts(goal.but(sp.Implies(first, second)))
            yield from _parts(goal.but(sp.Implies(second, first)))
        case _:
            yield goal
            # Balls cannot confirm an equation between sums. As the statement's denial, it is a tie.
            for equation in (h for h in goal.given if isinstance(h, sp.Eq) and unfold(h).has(Aggregate)):
                others = [h for h in goal.given if h != equation]
                yield replace(goal.but(~equation, [*others, ~goal.statement]), id=DENIAL)


def _is_a_law(law: FromFormula) -> bool:
    with suppress(InputError):
        return not law.free_symbols and not doubts_about(law)
    return False


def _any(kind: Kind, length: int) -> sp.Basic:
    """A value for a variable that has cancelled out."""
    return sp.S.One if kind in (Kind.REAL, Kind.INTEGER) else sp.Tuple(*[sp.Rational(1, length)] * length)
