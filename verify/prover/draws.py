"""Points at which to try a statement: plain ones first, then extremes, ties and the edges of the domain."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import cycle, islice
from random import Random
from typing import Any

import sympy as sp
from flint import fmpq
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from theorems.search.proof.algebra import zeros
from theorems.search.proof.goal import Goal
from theorems.vocabulary.core import size
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import Node, substitute
from verify.prover.landscape import Landscape, Point

PLAIN = [fmpq(p, q) for p, q in ((0, 1), (1, 1), (2, 1), (1, 2), (-1, 1), (3, 1), (1, 3), (-2, 1), (3, 4))]
REPAIRS = 24
SHORT = (2, 3, 2, 4, 3, 5, 2, 3, 7)
LONG = (10, 16, 32, 64, 128, 256, 512, 1024, 2048, 5000, 10_000, 25_000, 100_000)


class Draws:
    """`reach` is the largest power of ten, up or down, that a draw may have. At 0 the draws are plain."""

    def __init__(self, land: Landscape, random: Random) -> None:
        self.land, self.random, self.reach = land, random, 0
        self.numbers = land.goal.variables(Kind.REAL, Kind.INTEGER)

    @cached_property
    def lengths(self) -> tuple[int, ...]:
        """The lengths of vectors to draw in turn: short ones, or the least that the hypotheses allow."""
        bounds = [
            h
            for h in self.land.goal.given
            if h.has(size)
            and h.free_symbols <= {n.vector for n in h.atoms(size)}
            and h.atoms(Node) == h.atoms(size)
        ]

        def allowed(n: int) -> bool:
            return all(
                substitute(h, dict.fromkeys(h.atoms(size), sp.Integer(n))) is not sp.false for h in bounds
            )

        if not bounds or all(map(allowed, SHORT)):
            return SHORT
        return tuple(islice(filter(allowed, sorted({*range(2, 12), *self.named_lengths, *LONG})), 4)) or SHORT

    @property
    def named_lengths(self) -> set[int]:
        """The lengths that the goal's own numbers, or their reciprocals, suggest."""
        sizes = (
            int(n.floor()) for number in self.land.numbers if number for n in (abs(number), 1 / abs(number))
        )
        return {n + more for n in sizes if 6 < n < LONG[-1] for more in (0, 1)}

    def some(self, reaches: Iterable[int], lengths: Sequence[int] = ()) -> Iterator[Point]:
        """One try for each reach."""
        for reach, length in zip(reaches, cycle(lengths or self.lengths)):
            self.reach = reach
            if (point := self.point(length)) is not None:
                yield point

    def point(self, length: int) -> Point | None:
        """A point at which the hypotheses hold, if one is found. Its vectors have this length."""
        point: Point = {}
        for x in self.land.variables:
            point[x] = self._value(x, length, point)
        for x in self.random.sample(self.numbers, len(self.numbers)):
            if self.reach and self.random.random() < 0.5:
                point[x] = self._near_a_mark(x, length, point)
        for _ in range(REPAIRS if length < 100 else 2):
            if (broken := self.land.broken(point)) is None:
                return point
            if not (culprits := [x for x in point if x in broken.free_symbols]):
                break
            x = self.random.choice(culprits)
            aimed = x in self.numbers and self.random.random() < 0.8
            point[x] = (self._near_a_mark if aimed else self._value)(x, length, point)
        return None

    def even(self, length: int) -> Point:
        """The most symmetric point, which may lie outside the domain."""
        values = {Kind.PMV: (fmpq(1, length),) * length, Kind.VECTOR: (fmpq(0),) * length}
        return {x: values.get(kind) or self._value(x, length, {}) for x, kind in self.land.kinds.items()}

    def _value(self, x: sp.Symbol, length: int, point: Point) -> Any:
        kind = self.land.kinds[x]
        peers = [value for y, value in point.items() if y != x and self.land.kinds[y] is kind]
        match kind:
            case Kind.PMV:
                return normalised(self._weights(length, peers))
            case Kind.VECTOR:
                return tuple(self._real([]) for _ in range(length))
            case Kind.MEMBERS:
                return tuple(tuple(self._real([]) for _ in range(length)) for _ in range(3))
            case Kind.INTEGER if self.random.random() < 0.7:
                return fmpq(self.random.choice([0, length - 1, self.random.randrange(length + 1)]))
            case Kind.INTEGER:
                return fmpq(self._real(peers).round())
        return self._real(peers)

    def _real(self, peers: Sequence[fmpq]) -> fmpq:
        sign = self.random.choice([1, 1, -1])
        match self.random.randrange(6) if self.reach else 0:
            case 0:
                return self.random.choice(PLAIN)
            case 1:
                return sign * self._share()
            case 2:
                return sign * self._share() * 8
            case 3:
                return sign * self._small() ** self.random.choice([1, -1])
            case 4 if peers:
                return self.random.choice(peers) * (1 + self._offset())
        return sign * self.random.choice([*self.land.numbers, *PLAIN[:2]]) + self._offset()

    def _near_a_mark(self, x: sp.Symbol, length: int, point: Point) -> fmpq:
        """A value at one of the variable's marks, or between it and the next."""
        found = {self.land.at(mark, point) for mark in edges(self.land.goal.given, x)}
        marks = sorted(mark for mark in found if mark is not None)
        if not marks:
            return self._value(x, length, point)
        at, side = self.random.randrange(len(marks)), self.random.choice([-1, -1, 0, 1, 1])
        share = self._small() if self.reach and self.random.random() < 0.4 else self._share()
        if 0 <= at + side < len(marks):
            value = marks[at] + (marks[at + side] - marks[at]) * share
        else:
            value = marks[at] + side * (abs(marks[at]) + 1) * share ** self.random.choice([1, -1])
        return fmpq(value.round()) if self.land.kinds[x] is Kind.INTEGER else value

    def _weights(self, length: int, peers: Sequence[Sequence[fmpq]]) -> list[fmpq]:
        cut = self.random.choice([1, length // 2, length - 1])

        def two_levels(first: fmpq) -> list[fmpq]:
            return [first] * cut + [fmpq(1)] * (length - cut)

        match self.random.randrange(9) if self.reach else self.random.choice([0, 0, 0, 1, 2]):
            case 0 if length < 100:
                return [fmpq(self.random.randint(1, 4)) for _ in range(length)]
            case 1:
                return two_levels(1 + self._offset())
            case 2 if peers:
                return list(self.random.choice(peers))
            case 3 if peers:
                tilt = two_levels(1 + self._small() * self.random.choice([1, -1]))
                return [p * t for p, t in zip(self.random.choice(peers), tilt, strict=True)]
            case 4 if peers:
                return list(reversed(self.random.choice(peers)))
            case 5 if length < 100:
                return [self.random.choice([self._share, self._small])() for _ in range(length)]
            case 6 if length < 100:
                return [self._share() for _ in range(length)]
            case 7:
                first = self.random.choice([n for n in self.land.numbers if 0 < n < 1] or [self._share()])
                rest = normalised(self._weights(length - 1, [])) if length > 2 else [1]
                return [first, *((1 - first) * p for p in rest)]
        return two_levels(self._small() ** self.random.choice([1, -1]))

    def _share(self) -> fmpq:
        parts = 1000 if self.reach else 4
        return fmpq(self.random.randrange(1, parts), parts)

    def _small(self) -> fmpq:
        return self._share() / 10 ** self.random.randint(0, self.reach)

    def _offset(self) -> fmpq:
        return self.random.choice([0, 1, -1]) * self._small()


def inhabited(goal: Goal) -> bool:
    """Whether a few draws find a point at which all the hypotheses hold."""
    if goal.variables(Kind.LAW, Kind.BODY):
        return False
    return any(True for _ in Draws(Landscape(goal), Random(0)).some((0, 0, 0, 1, 1, 3, 3, 9)))


def normalised(weights: Sequence[fmpq]) -> tuple[fmpq, ...]:
    total = sum(weights)
    return tuple(weight / total for weight in weights)


def relations(conditions: Iterable[Boolean]) -> list[Relational]:
    return list(
        sp.ordered({relation for condition in conditions for relation in condition.atoms(Relational)})
    )


@lru_cache(maxsize=1024)
def edges(conditions: tuple[Boolean, ...], x: sp.Symbol) -> list[sp.Expr]:
    """The values of x at which one of the conditions may turn from true to false."""
    free = sp.Tuple(*conditions).free_symbols
    found = (
        zero for r in relations(conditions) if r.free_symbols <= free for zero in zeros(r.lhs - r.rhs, x)
    )
    return list(dict.fromkeys(found))
