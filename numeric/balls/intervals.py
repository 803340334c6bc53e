"""Wide real intervals. Unlike a ball, [1e-100, 1] knows that it is positive."""

from collections.abc import Callable

from flint import arb, fmpq

from numeric.balls.arithmetic import (
    UNKNOWN,
    ZERO,
    Number,
    Varying,
    floor,
    is_finite,
    is_point,
    is_zero,
    power,
)

_MONOTONE = {
    *("exp", "expm1", "log", "log1p", "floor", "erf", "erfc", "erfi", "erfinv", "erfcinv"),
    *("asin", "acos", "atan", "sinh", "tanh", "asinh", "acosh", "lambertw"),
}
_MONOTONE_FROM = {"lgamma": 1.5, "digamma": 0, "cosh": 0, "ei": 0}


class Interval(Varying):
    """The numbers from `lo` to `hi`, which are exact and finite."""

    def __init__(self, lo: arb, hi: arb) -> None:
        self.lo, self.hi = lo, hi

    @staticmethod
    def of(*numbers: Number) -> Number:
        """The least interval that holds all the numbers, or UNKNOWN if one is not finite."""
        if not all(type(x) is Interval or (is_point(x) and is_finite(x)) for x in numbers):
            return UNKNOWN
        los, his = zip(*map(_ends, numbers), strict=True)
        return Interval(min(los), max(his))

    @property
    def sign(self) -> int | None:
        return 1 if self.lo > 0 else -1 if self.hi < 0 else None

    def __add__(self, other: Number) -> Number:
        if type(other) is Interval:
            return Interval((self.lo + other.lo).lower(), (self.hi + other.hi).upper())
        if not (is_point(other) or type(other) is int):
            return NotImplemented
        lo, hi = self.lo + other, self.hi + other
        return Interval(lo.lower(), hi.upper()) if lo.is_finite() else UNKNOWN

    def __mul__(self, other: Number) -> Number:
        if type(other) is Interval:
            if self.lo >= 0 and other.lo >= 0:
                return Interval((self.lo * other.lo).lower(), (self.hi * other.hi).upper())
            return Interval.of(*(a * b for a in (self.lo, self.hi) for b in (other.lo, other.hi)))
        if not (is_point(other) or type(other) is int):
            return NotImplemented
        return ZERO if is_zero(other) else self.monotone(lambda end: end * other)

    def monotone(self, function: Callable[[arb], Number]) -> Number:
        """The image under a monotone function."""
        return Interval.of(function(self.lo), function(self.hi))

    def unimodal(self, function: Callable[[Number], Number], turn: Number) -> Number:
        """The image under a function that is monotone on each side of `turn`."""
        if self.hi < turn or self.lo > turn:
            return self.monotone(function)
        return Interval.of(function(self.lo), function(self.hi), function(turn))

    def within(self, lo: Number, hi: Number) -> "Interval":
        """This interval, for a quantity that is known to lie between `lo` and `hi`."""
        lo, hi = arb(lo), arb(hi)
        return Interval(min(max(self.lo, lo), hi), max(min(self.hi, hi), lo))

    def power(self, exponent: Number) -> Number:
        whole = type(exponent) is fmpq and exponent.q == 1
        base = self if whole or self.hi < 0 else self.within(0, self.hi)
        return base.unimodal(lambda end: power(end, exponent), ZERO)

    def apply(self, name: str) -> Number:
        if name == "floor" and floor(self.lo) == floor(self.hi):
            return floor(self.lo)
        if name in _MONOTONE or self.lo > _MONOTONE_FROM.get(name, arb.pos_inf()):
            return self.monotone(getattr(arb, name))
        return Interval.of(getattr(self.ball(), name)())

    def ball(self) -> arb:
        return self.lo.union(self.hi)

    def hull(self, other: Number) -> Number:
        return Interval.of(self, other)


def _ends(x: Number) -> tuple[arb, arb]:
    if type(x) is Interval:
        return x.lo, x.hi
    x = arb(x)
    return x.lower(), x.upper()
