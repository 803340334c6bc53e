"""Asymptotic expansions with rigorous remainders, for the tails and singular ends of integrals.

A germ is a short sum of coefficients times monomials. It holds for every t of a stretch t >= T, with
each coefficient somewhere in its ball. What is cut off a sum is absorbed into the last coefficient kept.
"""

from collections.abc import Iterable, Sequence

from flint import arb, arb_series, fmpq

from numeric.balls.arithmetic import (
    HALF,
    INF,
    ONE,
    SHARE,
    UNKNOWN,
    ZERO,
    Number,
    Varying,
    exp,
    inverse,
    is_finite,
    is_point,
    is_wide,
    is_zero,
    log,
    power,
    sign,
    total,
)
from numeric.balls.monomials import Monomial, Stretch

ORDER = 4  # terms kept before the remainder
Term = tuple[Monomial, Number]


def germ(terms: Iterable[Term]) -> Number:
    """The sum of the terms, largest first and cut to length."""
    sums: dict[Monomial, Number] = {}
    for m, c in terms:
        sums[m] = sums[m] + c if m in sums else c
    if not all(map(is_finite, sums.values())):
        return UNKNOWN
    kept: list[Term] = []
    for m in sorted((m for m, c in sums.items() if not is_zero(c)), key=lambda m: m.size, reverse=True):
        if kept and (len(kept) > ORDER or is_wide(kept[-1][1])):
            last, c = kept[-1]
            if (ratio := (m / last).ceiling).is_finite():
                kept[-1] = last, c + sums[m] * ratio * SHARE
                continue
        kept.append((m, sums[m]))
    if not kept:
        return ZERO
    return kept[0][1] if len(kept) == 1 and kept[0][0].rate == 0 and type(kept[0][1]) is fmpq else Germ(kept)


def polynomial(coefficients: Sequence[Number], x: Number) -> Number:
    result = coefficients[-1]
    for c in coefficients[-2::-1]:
        result = result * x + c
    return result


def values_of(x: Number) -> arb:
    """A ball that holds every value of a germ or a plain number."""
    return x.ball() if isinstance(x, Varying) else arb(x)


class Germ(Varying):
    """Made by `germ`."""

    def __init__(self, terms: list[Term]) -> None:
        self.terms = terms
        self.stretch: Stretch = terms[0][0].stretch

    def __add__(self, other: Number) -> Number:
        if (terms := self._terms_of(other)) is None:
            return NotImplemented
        return germ(self.terms + terms)

    def __mul__(self, other: Number) -> Number:
        if (terms := self._terms_of(other)) is None:
            return NotImplemented
        return germ((m * n, c * d) for m, c in self.terms for n, d in terms)

    def _terms_of(self, other: Number) -> list[Term] | None:
        if type(other) is Germ:
            return other.terms
        if type(other) is int:
            other = fmpq(other)
        return [(self.stretch.one, other)] if is_point(other) else None

    @property
    def sign(self) -> int | None:
        led = self._led()
        return sign(led._relative_to(led.terms[0][0])) or None

    def _led(self) -> "Germ":
        """The same germ, its leading term joined to those of its sign that it cannot be compared with."""
        (lead, c), *rest = self.terms
        for at, (m, d) in enumerate(rest):
            if c * d > 0 and not (m / lead).ceiling.is_finite():
                return Germ([(lead.between(m), c + d), *rest[:at], *rest[at + 1 :]])._led()
        return self

    def _relative_to(self, unit: Monomial) -> arb:
        parts = (c if m is unit else c * (m / unit).ceiling * SHARE for m, c in self.terms)
        return arb(total(parts))

    def ball(self) -> arb:
        return self._relative_to(self.stretch.one)

    def is_large(self) -> bool:
        """Whether the leading term grows without bound."""
        return self.terms[0][0].inverse.vanishes()

    def limit(self) -> Number:
        if self.is_large():
            return INF * self
        rest = germ(term for term in self.terms if not term[0].vanishes())
        return rest.ball() if type(rest) is Germ else rest

    def integral(self) -> Number:
        """The integral over the stretch."""
        if self.terms[0][0].diverges():
            return INF * self
        return total(c * m.integral() for m, c in self.terms)

    def remaining(self) -> Number:
        """The integral from t on, as a function of t."""
        terms = []
        for m, c in self.terms:
            if m.rate is not None and m.rate < 0:
                terms.append((self.stretch.exponential(m.rate), -c / m.rate))
            elif (k := m.decay(self.stretch.t)) > 0:
                terms.append((self.stretch.exponential(-k), c / k * SHARE))
            else:
                return UNKNOWN
        return germ(terms)

    def accumulated(self) -> Number:
        """The integral from the start up to t, as a function of t."""
        stretch, terms = self.stretch, []
        for m, c in self.terms:
            if m.rate is not None and m.rate > 0:
                terms += [
                    (stretch.exponential(m.rate), c / m.rate),
                    (stretch.one, -c * exp(m.rate * stretch.start) / m.rate),
                ]
            elif (whole := m.integral()).is_finite():
                terms.append((stretch.one, c * whole * SHARE))
            else:
                terms.append((stretch.t, c * m.ceiling * SHARE))
        return germ(terms)

    def _factored(self) -> tuple[Monomial, Number, Number]:
        """m, c and a small e, such that this is c * m * (1 + e)."""
        (lead, c), *rest = self._led().terms
        return lead, c, germ((m / lead, d / c) for m, d in rest)

    def power(self, exponent: Number) -> Number:
        whole = type(exponent) is fmpq and exponent.q == 1
        if whole and 0 <= exponent <= 8:
            return polynomial([ZERO] * int(exponent) + [ONE], self)
        if self.sign is None:
            if not exponent > 0:
                return UNKNOWN
            spread = arb(0, 1) if whole else SHARE
            count = len(self.terms)
            return germ(
                (m**exponent, power(count * arb(c).abs_upper(), exponent) * spread) for m, c in self.terms
            )
        lead, c, small = self._factored()
        binomials = [ONE]
        for k in range(ORDER):
            binomials.append(binomials[-1] * (exponent - k) / (k + 1))
        binomials[-1] *= power(1 + _from_zero(small), exponent - ORDER)
        return germ([(lead**exponent, power(c, exponent))]) * polynomial(binomials, small)

    def apply(self, name: str) -> Number:
        if name == "exp":
            return self._exp()
        if name == "log":
            return self._log()
        if name == "floor":
            whole = self.ball().floor()
            return whole.fmpq() if whole.is_exact() and whole.is_finite() else self - SHARE
        if name == "lgamma" and is_zero(self.split()[0]) and not self.is_large():
            return (self + 1).apply(name) - log(self)
        if self.ball().is_finite():
            return self._taylor(name)
        if name in ("sin", "cos"):
            return germ([(self.stretch.one, arb(0, 1))])
        return self._far(name) if self.sign else UNKNOWN

    def split(self) -> tuple[Number, Number]:
        """The constant term and the rest."""
        one = self.stretch.one
        return dict(self.terms).get(one, ZERO), germ(term for term in self.terms if term[0] is not one)

    def _taylor(self, name: str) -> Number:
        centre, small = self.split()
        if not hasattr(arb_series, name):
            return germ([(self.stretch.one, getattr(self.ball(), name)())])

        def coefficients(at: arb) -> list[arb]:
            found = getattr(arb_series([at, 1], prec=ORDER + 1), name)().coeffs()
            return found + [arb(0)] * (ORDER + 1 - len(found))

        near = [c.fmpq() if c.is_exact() and c.is_finite() else c for c in coefficients(arb(centre))[:ORDER]]
        return polynomial([*near, coefficients(centre + _from_zero(small))[ORDER]], small)

    def _exp(self) -> Number:
        large = {m: c for m, c in self.terms if not m.ceiling.is_finite()}
        rest = germ(term for term in self.terms if term[0] not in large)
        centre, small = rest.split() if type(rest) is Germ else (rest, ZERO)
        series = small._taylor("exp") if type(small) is Germ else ONE
        return germ([(self.stretch.monomial(ZERO, large), exp(centre))]) * series

    def _log(self) -> Number:
        if self.sign != 1:
            return UNKNOWN
        lead, c, small = self._factored()
        start = self.stretch.start
        log_of_t = (self.stretch.t, lead.degree * (start.log() / start * SHARE))
        logs = [*lead.exponent.items(), (self.stretch.one, log(c)), *[log_of_t] * (not is_zero(lead.degree))]
        return germ(logs) + ((small + 1)._taylor("log") if type(small) is Germ else ZERO)

    def far_erfc(self, square: Number) -> Number:
        """erfc of a large argument. Its square is given apart, since that is often rational."""
        if self.sign != 1:
            return 2 - (-self).far_erfc(square) if self.sign else UNKNOWN
        return exp(-square) * inverse(self * arb.const_sqrt_pi()) * (1 - SHARE * HALF * inverse(square))

    def _far(self, name: str) -> Number:
        """A function of an unbounded argument of one sign."""
        reciprocal = inverse(self)
        if type(reciprocal) is not Germ:
            return UNKNOWN
        if name == "atan":
            return arb.pi() * self.sign / 2 - reciprocal.apply(name)
        if name == "erf":
            return 1 - self._far("erfc")
        if name == "erfc":
            return self.far_erfc(self * self)
        if name == "lgamma" and self.sign == 1:
            return (self - HALF) * log(self) - self + (2 * arb.pi()).log() / 2 + SHARE / 12 * reciprocal
        if name == "digamma" and self.sign == 1:
            return log(self) - (1 + SHARE) / 2 * reciprocal
        return UNKNOWN


def _from_zero(x: Number) -> arb:
    """Where the remainder of a Taylor series in x is taken."""
    return values_of(x).union(arb(0))
