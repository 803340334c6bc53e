"""The built-in laws with a density."""

from collections.abc import Iterator
from typing import Any

import sympy as sp
from sympy import Expr, erfc, exp, gamma, log, oo, pi, sqrt

from theorems.vocabulary.core import when
from theorems.vocabulary.distribution import Continuous
from theorems.vocabulary.kinds import Kind, Requirement
from theorems.vocabulary.special import beta_i, gamma_p, gamma_q

REAL, POSITIVE = Kind.REAL, Kind.POSITIVE


class Symmetric(Continuous):
    """A law on the whole line that is symmetric about `mu`."""

    def inner_sf(self, x: Expr) -> Expr:
        return self.inner_cdf(2 * self.mu - x)


class Normal(Symmetric, mu=REAL, sigma=POSITIVE):
    """The normal law with mean `mu` and standard deviation `sigma`."""

    def inner_cdf(self, x: Expr) -> Expr:
        return erfc((self.mu - x) / (self.sigma * sqrt(2))) / 2

    def inner_pdf(self, x: Expr) -> Expr:
        return exp(-(((x - self.mu) / self.sigma) ** 2) / 2) / (self.sigma * sqrt(2 * pi))


class Logistic(Symmetric, mu=REAL, s=POSITIVE):
    """The logistic law with location `mu` and scale `s`."""

    def inner_cdf(self, x: Expr) -> Expr:
        return 1 / (1 + exp((self.mu - x) / self.s))

    def inner_pdf(self, x: Expr) -> Expr:
        return self.inner_cdf(x) * self.inner_sf(x) / self.s


class Laplace(Symmetric, mu=REAL, b=POSITIVE):
    """The Laplace law with location `mu` and scale `b`."""

    def inner_cdf(self, x: Expr) -> Expr:
        z = (x - self.mu) / self.b
        return when(x < self.mu, exp(z) / 2, 1 - exp(-z) / 2)

    def inner_pdf(self, x: Expr) -> Expr:
        z = (x - self.mu) / self.b
        return when(x < self.mu, exp(z), exp(-z)) / (2 * self.b)


class StudentT(Symmetric, nu=POSITIVE, mu=REAL, sigma=POSITIVE):
    """Student's t law with `nu` degrees of freedom, location `mu` and scale `sigma`."""

    def inner_cdf(self, x: Expr) -> Expr:
        nu, mu, sigma = self.args
        tail = beta_i(nu / 2, sp.S.Half, nu / (nu + ((x - mu) / sigma) ** 2)) / 2
        return when(x < mu, tail, 1 - tail)

    def inner_pdf(self, x: Expr) -> Expr:
        nu, mu, sigma = self.args
        peak = gamma((nu + 1) / 2) / (gamma(nu / 2) * sqrt(nu * pi) * sigma)
        return peak * (1 + ((x - mu) / sigma) ** 2 / nu) ** (-(nu + 1) / 2)


class Gumbel(Continuous, mu=REAL, beta=POSITIVE):
    """The Gumbel law of maxima, with location `mu` and scale `beta`."""

    def inner_cdf(self, x: Expr) -> Expr:
        return exp(-exp((self.mu - x) / self.beta))

    def inner_pdf(self, x: Expr) -> Expr:
        return exp((self.mu - x) / self.beta) * self.inner_cdf(x) / self.beta


class TwoPiece(Continuous, mu=REAL, left=POSITIVE, right=POSITIVE):
    """Two halves of a symmetric family, with their own scales, joined at `mu`."""

    family: type[Symmetric]

    def _halves(self) -> Iterator[tuple[Expr, Symmetric]]:
        for scale in (self.left, self.right):
            yield 2 * scale / (self.left + self.right), self.family(self.mu, scale)

    def inner_cdf(self, x: Expr) -> Expr:
        (a, left), (b, right) = self._halves()
        return when(x < self.mu, a * left.inner_cdf(x), 1 - b * right.inner_sf(x))

    def inner_sf(self, x: Expr) -> Expr:
        (a, left), (b, right) = self._halves()
        return when(x < self.mu, 1 - a * left.inner_cdf(x), b * right.inner_sf(x))

    def inner_pdf(self, x: Expr) -> Expr:
        (a, left), (b, right) = self._halves()
        return when(x < self.mu, a * left.inner_pdf(x), b * right.inner_pdf(x))


class TwoPieceNormal(TwoPiece):
    """Normal halves with scales `left` and `right`, joined at the mode `mu`."""

    family = Normal


class TwoPieceExponential(TwoPiece):
    """Exponential halves with scales `left` and `right`, joined at the mode `mu`."""

    family = Laplace


class HalfLine(Continuous):
    """A law on the positive numbers."""

    support = (sp.S.Zero, oo)


class Exponential(HalfLine, rate=POSITIVE):
    """The exponential law with mean 1/`rate`."""

    def inner_sf(self, x: Expr) -> Expr:
        return exp(-self.rate * x)

    def inner_pdf(self, x: Expr) -> Expr:
        return self.rate * self.inner_sf(x)


class Gamma(HalfLine, shape=POSITIVE, rate=POSITIVE):
    """The gamma law with mean `shape`/`rate`."""

    def inner_cdf(self, x: Expr) -> Expr:
        return gamma_p(self.shape, self.rate * x)

    def inner_sf(self, x: Expr) -> Expr:
        return gamma_q(self.shape, self.rate * x)

    def inner_pdf(self, x: Expr) -> Expr:
        return self.rate * gamma_p(self.shape, self.rate * x).fdiff()


class Weibull(HalfLine, shape=POSITIVE, scale=POSITIVE):
    """The Weibull law."""

    def inner_sf(self, x: Expr) -> Expr:
        return exp(-((x / self.scale) ** self.shape))

    def inner_pdf(self, x: Expr) -> Expr:
        return self.shape / self.scale * (x / self.scale) ** (self.shape - 1) * self.inner_sf(x)


class Pareto(Continuous, alpha=POSITIVE, xmin=POSITIVE):
    """The Pareto law with tail index `alpha`, from `xmin` up."""

    @property
    def support(self) -> tuple[Expr, Expr]:
        return self.xmin, oo

    def inner_sf(self, x: Expr) -> Expr:
        return (self.xmin / x) ** self.alpha

    def inner_pdf(self, x: Expr) -> Expr:
        return self.alpha / x * self.inner_sf(x)


class Exponentiated(HalfLine, mu=REAL, sigma=POSITIVE):
    """The law of exp(X), where X has location `mu` and scale `sigma` in a symmetric family."""

    family: type[Symmetric]
    tail_height: Expr

    def inner_cdf(self, x: Expr) -> Expr:
        return self.family(*self.args).inner_cdf(log(x))

    def inner_sf(self, x: Expr) -> Expr:
        return self.family(*self.args).inner_sf(log(x))

    def inner_pdf(self, x: Expr) -> Expr:
        return self.family(*self.args).inner_pdf(log(x)) / x

    def pdf(self, x: Expr) -> Expr:
        return sp.Piecewise((0, x < 0), (self.density_at_zero, sp.Eq(x, 0)), (self.inner_pdf(x), True))

    @property
    def density_at_zero(self) -> Expr:
        """The limit from above, where the density is a multiple of x**(1/sigma - 1)."""
        level = exp(-self.mu) * self.tail_height
        return sp.Piecewise((0, self.sigma < 1), (level, sp.Eq(self.sigma, 1)), (oo, True))


class LogNormal(Exponentiated):
    """The law whose logarithm is `Normal(mu, sigma)`."""

    family = Normal
    density_at_zero = sp.S.Zero


class LogLogistic(Exponentiated):
    """The law whose logarithm is `Logistic(mu, sigma)`."""

    family, tail_height = Logistic, sp.S.One


class LogLaplace(Exponentiated):
    """The law whose logarithm is `Laplace(mu, sigma)`."""

    family, tail_height = Laplace, sp.S.Half


class OnInterval(Continuous):
    """A law between its parameters `a` and `b`."""

    @property
    def support(self) -> tuple[Expr, Expr]:
        return self.a, self.b

    def requirements(self) -> Iterator[Requirement]:
        yield Requirement(self.a < self.b, "a must be less than b")


class Uniform(OnInterval, a=REAL, b=REAL):
    """The uniform law on [a, b]."""

    def inner_cdf(self, x: Expr) -> Expr:
        return (x - self.a) / (self.b - self.a)

    def inner_sf(self, x: Expr) -> Expr:
        return (self.b - x) / (self.b - self.a)

    def inner_pdf(self, x: Expr) -> Expr:
        return 1 / (self.b - self.a)


class Triangular(OnInterval, a=REAL, mode=REAL, b=REAL):
    """The triangular law on [a, b] that peaks at `mode`."""

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        yield Requirement((self.a <= self.mode) & (self.mode <= self.b), "mode must lie between a and b")

    def _corners(self, x: Expr) -> tuple[Expr, Expr]:
        """The area up to x if x is below the mode, and the area beyond x if it is above."""
        a, mode, b = self.args
        return (x - a) ** 2 / ((b - a) * (mode - a)), (b - x) ** 2 / ((b - a) * (b - mode))

    def inner_cdf(self, x: Expr) -> Expr:
        left, right = self._corners(x)
        return when(x < self.mode, left, 1 - right)

    def inner_sf(self, x: Expr) -> Expr:
        left, right = self._corners(x)
        return when(x < self.mode, 1 - left, right)

    def inner_pdf(self, x: Expr) -> Expr:
        a, mode, b = self.args
        height = sp.Piecewise(((x - a) / (mode - a), x < mode), ((b - x) / (b - mode), x > mode), (1, True))
        return 2 * height / (b - a)


class Beta(Continuous, a=POSITIVE, b=POSITIVE):
    """The beta law on [0, 1]."""

    support = (sp.S.Zero, sp.S.One)

    def inner_cdf(self, x: Expr) -> Expr:
        return beta_i(self.a, self.b, x)

    def inner_sf(self, x: Expr) -> Expr:
        return beta_i(self.b, self.a, 1 - x)

    def inner_pdf(self, x: Expr) -> Expr:
        return beta_i(self.a, self.b, x).fdiff()


class ExtremeValue(Continuous, xi=REAL, mu=REAL, sigma=POSITIVE):
    """A law built on (1 + xi z)**(-1/xi), which is exp(-z) at xi = 0."""

    def decay(self, x: Expr, power: Expr | int = 1) -> Expr:
        z = (x - self.mu) / self.sigma
        if self.xi == 0:
            return exp(-z)
        return when(sp.Eq(self.xi, 0), exp(-z), (1 + self.xi * z) ** (-power / self.xi))

    def _past_end(self, x: Expr, strictly: bool) -> Any:
        base = 1 + self.xi * (x - self.mu) / self.sigma
        return base < 0 if strictly else base <= 0

    @property
    def _end(self) -> Expr:
        return self.mu - self.sigma / self.xi

    def is_above(self, x: Expr, strictly: bool) -> Any:
        return (self.xi < 0) & self._past_end(x, strictly)


class GEV(ExtremeValue):
    """The generalised extreme value law; `xi` > 0 is the heavy tail."""

    @property
    def support(self) -> tuple[Expr, Expr]:
        return when(self.xi > 0, self._end, -oo), when(self.xi < 0, self._end, oo)

    def is_below(self, x: Expr, strictly: bool) -> Any:
        return (self.xi > 0) & self._past_end(x, strictly=False)  # the density too is 0 at this end

    def inner_cdf(self, x: Expr) -> Expr:
        return exp(-self.decay(x))

    def inner_pdf(self, x: Expr) -> Expr:
        return self.decay(x, self.xi + 1) * self.inner_cdf(x) / self.sigma


class GPD(ExtremeValue):
    """The generalised Pareto law from `mu` up; `xi` > 0 is the heavy tail."""

    @property
    def support(self) -> tuple[Expr, Expr]:
        return self.mu, when(self.xi < 0, self._end, oo)

    def inner_sf(self, x: Expr) -> Expr:
        return self.decay(x)

    def inner_pdf(self, x: Expr) -> Expr:
        return self.decay(x, self.xi + 1) / self.sigma
