"""The source of all choices, and numbers and pmvs drawn from it. A roll of 0 gives the simplest."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import sympy as sp
from sympy import Expr, Rational, oo

from numeric.precise import Piece

T = TypeVar("T")
MAX_LENGTH = 64
_DENOMINATORS = (1, 2, 1, 3, 4, 10)


class Dice:
    """`roll(n)` gives a whole number below n, where n is at most 100.

    One instance's laws, functions and outcomes share a stage, so that they overlap even when they are far
    from the origin or very narrow. `marks` are its points so far, which later draws may hit exactly.
    """

    def __init__(
        self, roll: Callable[[int], int], *, smooth: int = 0, longest: int = MAX_LENGTH, modest: bool = False
    ) -> None:
        """`smooth` is the percentage of laws that are not made of steps, and `longest` bounds a pmv.

        `modest` laws are on the line and have few steps, so that they are quick to integrate.
        """
        self.roll, self.smooth, self.longest, self.modest = roll, smooth, longest, modest
        self.marks: list[Expr] = []
        self._stage: tuple[Expr, Expr] | None = None

    def chance(self, percent: int) -> bool:
        return percent > 0 and self.roll(100) >= 100 - percent

    def pick(self, options: Sequence[T]) -> T:
        return options[self.roll(min(len(options), 100))] if len(options) > 1 else options[0]

    @property
    def stage(self) -> tuple[Expr, Expr]:
        """An origin and a unit of length."""
        if self._stage is None:
            origin = self.signed(10 ** self.pick([3, 6, 12])) if self.chance(15) else 0
            unit = Rational(10) ** self.pick([-1, 1, -3, 3, -9]) if self.chance(25) else 1
            self._stage = sp.Integer(origin), sp.Rational(unit)
        return self._stage

    def signed(self, size: T) -> T:
        return -size if self.roll(2) else size  # type: ignore[operator]

    def tiny(self) -> Expr:
        return Rational(1, 10 ** self.pick([1, 2, 3, 6, 9, 17, 30]))

    def positive(self) -> Expr:
        if self.chance(15):
            return self.tiny() if self.chance(60) else sp.Integer(10) ** self.pick([1, 2, 3, 6])
        return Rational(1 + self.roll(6), self.pick(_DENOMINATORS))

    def share(self) -> Expr:
        """Strictly between 0 and 1."""
        if self.chance(20):
            return 1 - self.tiny() if self.roll(2) else self.tiny()
        parts = 2 + self.roll(11)
        return Rational(1 + self.roll(parts - 1), parts)

    def place(self) -> Expr:
        """A point of the stage."""
        origin, unit = self.stage
        return origin + unit * self.signed(Rational(self.roll(7), self.pick((1, 2, 2, 4, 3))))

    def real(self) -> Expr:
        if not self.marks:
            return self.signed(self.positive()) if self.roll(8) else sp.S.Zero
        match self.roll(8):
            case 0 | 1 | 2:
                return self.place()
            case 3:
                return self.pick(self.marks)
            case 4:
                return self.pick(self.marks) + self.signed(self.tiny()) * self.stage[1]
            case 5:
                return self.positive() * self.stage[1]
        return self.signed(self.positive())

    def real_in(self, pieces: Sequence[Piece]) -> Expr:
        """An ordinary number if that fits, and otherwise one measured from the ends of a piece."""
        ordinary = self.real()
        if any(piece.holds(ordinary) for piece in pieces) and not self.chance(25):
            return ordinary
        lo, hi = self.pick([piece for piece in pieces for _ in range(1 if piece.lo == piece.hi else 4)])
        if lo == -oo:
            return ordinary if hi == oo else hi - self.positive()
        return lo + self.positive() if hi == oo else lo if lo == hi else lo + (hi - lo) * self.share()

    def integer_in(self, pieces: Sequence[Piece], *, small: bool = False) -> Expr | None:
        """Mostly among the first few that fit, and sometimes the last or a large one."""
        runs = [
            (lo, hi) if lo == hi else (sp.floor(lo) + 1, sp.ceiling(hi) - 1)
            for lo, hi in pieces
            if lo != hi or lo.is_Integer
        ]
        if not (runs := [(lo, hi) for lo, hi in runs if lo <= hi]):
            return None
        lo, hi = runs[0][0], runs[-1][1]
        if small:
            step = self.pick([0, 1, 1, 0, 1, 0, 1, 2])
        else:
            step = (
                self.pick([self.roll(MAX_LENGTH), 10**3, 10**6])
                if self.chance(8 * (not self.modest))
                else self.roll(5)
            )
        if lo != -oo:
            value = lo + step if hi == oo else lo + step % (hi - lo + 1)
        else:
            value = sp.Integer(self.signed(step)) if hi == oo else hi - step
        if any(first <= value <= last for first, last in runs):
            return value
        return self.pick([end for run in runs for end in run if end.is_finite])

    def length(self, least: int = 2, most: int = MAX_LENGTH) -> int:
        if not self.chance(20):
            return min(most, least + self.pick([0, 1, 0, 1, 2, 3]))
        return (
            min(most, least + self.roll(12))
            if not self.chance(30)
            else most - self.roll(min(most - least, 20) + 1)
        )

    def weights(self, length: int) -> list[Expr]:
        """A strictly positive pmv: ordinary, uniform, near a face or a vertex, tied, or nearly uniform."""
        style = self.roll(8)
        if style == 3:
            return [Rational(1, length)] * length
        sizes: list[Expr] = [sp.Integer(1 + self.roll(2 if style == 4 else 9)) for _ in range(length)]
        if style == 5:
            sizes = [size * self.tiny() if self.roll(2) else size for size in sizes]
        elif style == 6:
            sizes[self.roll(min(length, 100))] /= self.tiny()
        elif style == 7:
            gap = self.tiny()
            sizes = [1 + gap * size for size in sizes]
        total = sum(sizes)
        return [size / total for size in sizes]

    def pmv(self, length: int, like: Sequence[Expr] | None = None) -> sp.Tuple:
        """Given another, it is sometimes the same, nearly the same, or the same in another order."""
        if like is None or not self.chance(30):
            return sp.Tuple(*self.weights(length))
        match self.roll(3):
            case 0:
                return sp.Tuple(*like)
            case 1:
                return sp.Tuple(*like[1:], like[0])
        return blend(like, self.weights(length), self.tiny())


def blend(first: Sequence[Expr], second: Sequence[Expr], share: Expr) -> sp.Tuple:
    return sp.Tuple(*(a + share * (b - a) for a, b in zip(first, second, strict=True)))
