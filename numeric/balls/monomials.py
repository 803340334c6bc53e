"""Rates of growth and decay: the positive functions t**degree * exp(sum of c * m), for all t >= T.

Each m is itself such a monomial. With x = exp(t) they include x**c, exp(-x**2) and exp(-exp(x)).
A coefficient that is a ball may vary with t inside that ball.
"""

from functools import cached_property
from typing import Any

from flint import arb, fmpq

from numeric.balls.arithmetic import ONE, UNKNOWN, ZERO, Number, hull, is_zero

_LARGEST_SIZE = arb(2) ** 100


class Stretch:
    """The values t >= `start`, and the monomials on them. Equal exact monomials are one object."""

    def __init__(self, start: arb) -> None:
        self.start = start  # at least e, from where log(t)/t falls
        self._known: dict[Any, Monomial] = {}
        self.one, self.t = self.monomial(ZERO, {}), self.monomial(ONE, {})

    def monomial(self, degree: Number, exponent: dict["Monomial", Number]) -> "Monomial":
        parts = (((m, None), c) if type(c) is fmpq else ((m, _Inexact(c)), ONE) for m, c in exponent.items())
        return self.interned(degree, dict(parts))

    def interned(self, degree: Number, parts: "Parts") -> "Monomial":
        parts = {part: c for part, c in parts.items() if c}
        key = _key(degree), frozenset((part, _key(c)) for part, c in parts.items())
        if key not in self._known:
            self._known[key] = Monomial(self, degree, parts)
        return self._known[key]

    def exponential(self, rate: Number) -> "Monomial":
        return self.monomial(ZERO, {self.t: rate})


class _Inexact:
    """A coefficient in a ball. It is kept whole, so that it can cancel against itself."""

    def __init__(self, ball: arb) -> None:
        self.ball = ball


Parts = dict[tuple["Monomial", _Inexact | None], fmpq]


def _key(c: Number) -> object:
    return (int(c.p), int(c.q)) if type(c) is fmpq else object()


class Monomial:
    """Made by `Stretch.monomial`."""

    def __init__(self, stretch: Stretch, degree: Number, parts: Parts) -> None:
        self.stretch, self.degree, self.parts = stretch, degree, parts
        self.exponent: dict[Monomial, Number] = {}
        for (m, inexact), c in parts.items():
            self.exponent[m] = self.exponent.get(m, ZERO) + (c * inexact.ball if inexact else c)
        self._products: dict[Monomial, Monomial] = {}

    def __mul__(self, other: "Monomial") -> "Monomial":
        if other not in self._products:
            parts = self.parts | {part: self.parts.get(part, ZERO) + c for part, c in other.parts.items()}
            self._products[other] = self.stretch.interned(self.degree + other.degree, parts)
        return self._products[other]

    def __pow__(self, p: Number) -> "Monomial":
        degree = ZERO if is_zero(self.degree) else self.degree * p
        if type(p) is fmpq:
            return self.stretch.interned(degree, {part: c * p for part, c in self.parts.items()})
        return self.stretch.monomial(degree, {m: c * p for m, c in self.exponent.items()})

    def __truediv__(self, other: "Monomial") -> "Monomial":
        return self.stretch.one if self is other else self * other.inverse

    def between(self, other: "Monomial") -> "Monomial":
        """A monomial that may be any weighted geometric mean of the two."""
        parts = {**self.exponent, **other.exponent}
        exponent = {m: hull(self.exponent.get(m, ZERO), other.exponent.get(m, ZERO)) for m in parts}
        return self.stretch.monomial(hull(self.degree, other.degree), exponent)

    @cached_property
    def inverse(self) -> "Monomial":
        return self**-ONE

    @cached_property
    def size(self) -> arb:
        """Roughly the logarithm at the start. It only orders terms; no bound rests on it."""
        parts = (arb(c).mid() * m.size.min(_LARGEST_SIZE).exp() for m, c in self.exponent.items())
        return sum(parts, self.degree * self.stretch.start.log()).mid()

    @cached_property
    def rate(self) -> Number | None:
        """k, if this is exp(k t)."""
        plain = is_zero(self.degree) and self.exponent.keys() <= {self.stretch.t}
        return self.exponent.get(self.stretch.t, ZERO) if plain else None

    @cached_property
    def ceiling(self) -> arb:
        """An upper bound on the whole stretch, or UNKNOWN."""
        if not self.exponent:
            return (self.stretch.start**self.degree).upper() if self.degree <= 0 else UNKNOWN
        return (-self.decay(self.stretch.one)).exp().upper()

    def decay(self, unit: "Monomial") -> arb:
        """Some k > 0 such that the logarithm is at most -k * unit on the whole stretch, or UNKNOWN."""
        if not self.exponent:
            return UNKNOWN
        stretch = self.stretch
        lead = max(self.exponent, key=lambda m: m.size)
        slope = arb(self.exponent[lead]).upper()
        rising = [(m, c) for m, c in self.exponent.items() if m is not lead]
        rising.append((stretch.t, self.degree * stretch.start.log() / stretch.start))
        for m, c in rising:
            if not c <= 0:
                slope += arb(c).upper() * (m / lead).ceiling
        return (-slope / (unit / lead).ceiling).lower() if slope < 0 else UNKNOWN

    def vanishes(self) -> bool:
        """Whether it surely tends to 0."""
        if not self.exponent:
            return bool(self.degree < 0)
        return bool(self.decay(self.stretch.t) > 0)

    def integral(self) -> arb:
        """The integral over the stretch, or UNKNOWN."""
        start = self.stretch.start
        if not self.exponent:
            return start ** (self.degree + 1) / -(self.degree + 1) if self.degree < -1 else UNKNOWN
        if self.exponent.keys() == {self.stretch.t} and (k := -self.exponent[self.stretch.t]) > 0:
            if type(self.degree) is fmpq and 0 <= self.degree <= 20:
                return (k * start).gamma_upper(arb(self.degree + 1)) / arb(k) ** (self.degree + 1)
            if self.rate is not None:
                return (-k * start).exp() / k
        k = self.decay(self.stretch.t)
        return ((-k * start).exp() / k).union(arb(0))

    def diverges(self) -> bool:
        """Whether the integral over the stretch is surely infinite: it is no less than c/t."""
        return (self * self.stretch.t).inverse.ceiling.is_finite()
