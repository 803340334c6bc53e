"""The integrals that all others are reduced to: powers, and the gamma, beta and Gaussian kernels."""

from dataclasses import dataclass

import sympy as sp
from sympy import Expr, S, exp, gamma, log, pi, sqrt

from theorems.search.closed_form.monomials import Algebra, Monomial, positive_power, power_of
from theorems.search.closed_form.regions import NotFound, Region, less
from theorems.vocabulary.special import beta_i, gamma_p

MAX_RAISES = 4


@dataclass(frozen=True)
class Kernels(Algebra):
    """Antiderivatives of products of powers of affine functions, times an exponential."""

    def kernel(self, term: Monomial) -> Expr | None:
        """An antiderivative of a term whose constant is 1, or None if it is not of this kind."""
        rate = self.slope(term.exponent)
        if any(self.slope(base) is None for base, _ in term.powers):
            return self._quadratic(term) if term.exponent == 0 else None
        if rate is None:
            return self._gaussian(term)
        if term.exponent != 0 and self.region.is_zero(rate):
            return self.kernel(Monomial(S.One, term.powers))
        powers = sorted(term.powers, key=lambda item: (not _is_whole(item[1]), not item[1].is_Integer))
        match powers:
            case []:
                return exp(term.exponent) / rate if rate != 0 else self.t
            case [(base, power)] if rate == 0:
                return self._power(base, power + 1) / self.slope(base)
            case [(base, power)]:
                return self._gamma(base, power + 1, term.exponent)
            case [(first, power), *_, (last, _)] if _is_whole(power):
                return self._rewritten(term, first, last)
            case [(first, power), (second, other), *_] if power.is_Integer and other.is_Integer:
                return self._apart(term, first, second)
            case [(first, a), (second, b)] if rate == 0:
                return self._beta(second, b + 1, first, a + 1)
        return None

    def _sum(self, terms: list[Monomial]) -> Expr | None:
        parts = [self.kernel(term.shape) for term in terms]
        return (
            None
            if None in parts
            else sp.Add(*(t.constant * part for t, part in zip(terms, parts, strict=True)))
        )

    def _in_terms_of(self, first: Expr, second: Expr) -> tuple[Expr, Expr]:
        """k and c such that first = k second + c."""
        k = first.diff(self.t) / second.diff(self.t)
        return k, sp.factor(self.at_zero(first) - k * self.at_zero(second))

    def _rewritten(self, term: Monomial, whole: Expr, other: Expr) -> Expr | None:
        k, c = self._in_terms_of(whole, other)
        n = dict(term.powers)[whole]
        rest = term * power_of(whole, -n)
        parts = (Monomial(sp.binomial(n, j) * k**j * c ** (n - j)) * power_of(other, j) for j in range(n + 1))
        return self._sum([part * rest for part in parts if part.constant != 0])

    def _apart(self, term: Monomial, first: Expr, second: Expr) -> Expr | None:
        k, c = self._in_terms_of(first, second)
        if self.region.is_zero(c):
            n = dict(term.powers)[first]
            return self._sum([term * power_of(first, -n) * power_of(second, n) * Monomial(k**n)])
        return self._sum(
            [term * power_of(first) * Monomial(1 / c), term * power_of(second) * Monomial(-k / c)]
        )

    def _power(self, base: Expr, a: Expr) -> Expr:
        return log(self.region.sign(base) * base) if self.region.is_zero(a) else base**a / a

    def _gamma(self, base: Expr, a: Expr, exponent: Expr) -> Expr | None:
        """The integral of base**(a - 1) exp(exponent)."""
        k, c = self._in_terms_of(-exponent, base)
        if a.is_Integer and a != 0:
            lower = self._gamma(base, a - 1, exponent) if a > 1 else S.Zero
            slope, part = self.slope(base), exp(exponent) * base ** (a - 1)
            if a > 0:
                return ((a - 1) * lower - part / slope) / k
            return (part * base / slope + k * self._gamma(base, a + 1, exponent)) / a
        if a == 0 and self.region.sign(k * base) < 0:
            return exp(-c) * sp.Ei(-k * base) / self.slope(base)
        if a != 0 and self.region.sign(k) < 0:
            return None
        return exp(-c) * lower_gamma(a, k * base, self.region) / (positive_power(k, a) * self.slope(base))

    def _beta(self, first: Expr, a: Expr, second: Expr, b: Expr) -> Expr:
        """The integral of first**(a - 1) second**(b - 1), by a map of their roots to 0 and to 1 or oo."""
        if self.region.sign(second) < 0:
            return (-1) ** (b - 1) * self._beta(first, a, -second, b)
        k, c = self._in_terms_of(second, first)
        if self.region.is_zero(c):
            return positive_power(k, b - 1) * self._power(first, a + b - 1) / self.slope(first)
        if self.region.sign(c) < 0:
            return self._beta(second, b, first, a)
        factor = positive_power(c, a + b - 1) / self.slope(first)
        if self.region.sign(k) < 0:
            return factor * lower_beta(a, b, -k * first / c, second / c, self.region) / positive_power(-k, a)
        inner = lower_beta(a, 1 - a - b, k * first / second, c / second, self.region)
        return factor * inner / positive_power(k, a)

    def _gaussian(self, term: Monomial) -> Expr | None:
        """A polynomial times the exponential of a quadratic."""
        curve = term.exponent.as_poly(self.t) if term.exponent.is_polynomial(self.t) else None
        if curve is None or curve.degree() != 2 or not all(_is_whole(power) for _, power in term.powers):
            return None
        square, linear, _ = (sp.factor(c) for c in curve.all_coeffs())
        if self.region.sign(square) >= 0:
            return None
        centre, root = sp.factor(-linear / (2 * square)), positive_power(-square, S.Half)
        moments = [exp(-square * centre**2) * sqrt(pi) / (2 * root) * sp.erf(root * (self.t - centre))]
        factor = sp.Poly(Monomial(S.One, term.powers).expr, self.t)
        for n in range(factor.degree()):
            earlier = n * moments[n - 1] if n else 0
            moments.append(centre * moments[n] + (self.t**n * exp(term.exponent) - earlier) / (2 * square))
        return sp.Add(*(c * moments[n] for (n,), c in factor.terms()))

    def _quadratic(self, term: Monomial) -> Expr | None:
        """t**n (k t**2 + c)**p, for a whole n."""
        powers = dict(term.powers)
        n = powers.pop(self.t, S.Zero)
        if (m := powers.pop(-self.t, S.Zero)) and m.is_Integer:
            return self._sum([Monomial((-1) ** m) * term * power_of(-self.t, -m) * power_of(self.t, m)])
        if len(powers) != 1 or m or not _is_whole(n):
            return None
        ((base, p),) = powers.items()
        c = self.at_zero(base) if base.is_polynomial(self.t) else S.Zero
        k = sp.expand((base - c) / self.t**2)
        if k.has(self.t) or c == 0:
            return None
        if n >= 2:
            rest = term * power_of(self.t, -2)
            return self._sum([rest * power_of(base) * Monomial(1 / k), rest * Monomial(-c / k)])
        return self._power(base, p + 1) / (2 * k) if n else self._arc(base, k, c, p)

    def _arc(self, base: Expr, k: Expr, c: Expr, p: Expr) -> Expr | None:
        """The integral of (k t**2 + c)**p, where 2p is an integer."""
        if not (2 * p).is_Integer or self.region.sign(c) <= 0:
            return None
        if p == 0:
            return self.t
        sign = self.region.sign(k)
        root = positive_power(sign * k / c, S.Half)
        if p == -1:
            return sp.atan(root * self.t) / (c * root) if sign > 0 else None
        if p == -S.Half:
            inverse = log(root * self.t + sqrt(base / c)) if sign > 0 else sp.asin(root * self.t)
            return inverse / (root * sqrt(c))
        if (nearer := self._arc(base, k, c, p - sp.sign(p))) is None:
            return None
        if p > 0:
            return (self.t * base**p + 2 * p * c * nearer) / (2 * p + 1)
        return ((2 * p + 3) * nearer - self.t * base ** (p + 1)) / (2 * (p + 1) * c)


def _is_whole(power: Expr) -> bool:
    return bool(power.is_Integer and power >= 0)


def _soon_positive(order: Expr, region: Region) -> bool:
    return region.holds(less(0, order + MAX_RAISES))


def lower_gamma(a: Expr, u: Expr, region: Region) -> Expr:
    """An antiderivative of u**(a - 1) exp(-u), in functions of positive order where it can be."""
    if region.holds(less(0, a)):
        return gamma(a) * gamma_p(a, u)
    if not _soon_positive(a, region):
        return -sp.uppergamma(a, u)
    if region.is_zero(a):
        return -sp.expint(1, u)
    return (lower_gamma(a + 1, u, region) + positive_power(u, a) * exp(-u)) / a


def lower_beta(a: Expr, b: Expr, u: Expr, v: Expr, region: Region) -> Expr:
    """An antiderivative of u**(a - 1) v**(b - 1), where v = 1 - u."""
    a, b = sp.expand(a), sp.expand(b)
    if b.is_Integer and b > 0:
        return sp.Add(*(sp.binomial(b - 1, j) * (-1) ** j * _monomial(a + j, u, region) for j in range(b)))
    if not region.holds(less(0, a)) and (region.holds(less(0, b)) or (a == 0 and b != 0)):
        return -lower_beta(b, a, v, u, region)
    if region.holds(less(0, a)):
        if region.holds(less(0, b)):
            return gamma(a) * gamma(b) / gamma(a + b) * beta_i(a, b, u)
        if not _soon_positive(b, region) or region.is_zero(b):
            return sp.betainc(a, b, 0, u)
        edge = positive_power(u, a) * positive_power(v, b)
        return ((a + b) * lower_beta(a, b + 1, u, v, region) - edge) / b
    if not _soon_positive(a, region):
        region.decide(less(0, a))
        region.decide(less(0, b))
        raise NotFound
    if region.is_zero(a):
        return log(u / v) if region.is_zero(b) else lower_beta(S.Zero, b, u, v, region)
    return ((a + b) * lower_beta(a + 1, b, u, v, region) + positive_power(u, a) * positive_power(v, b)) / a


def _monomial(a: Expr, u: Expr, region: Region) -> Expr:
    return log(u) if region.is_zero(a) else positive_power(u, a) / a
