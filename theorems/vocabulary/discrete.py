"""The built-in laws whose mass is all in atoms."""

from collections.abc import Iterator

import sympy as sp
from sympy import Expr, binomial, exp, factorial, floor, oo

from theorems.vocabulary.core import entry, over_outcomes, same_size, size, summed, when
from theorems.vocabulary.distribution import Distribution
from theorems.vocabulary.kinds import Kind, Requirement


class Discrete(Distribution):
    has_atoms = True
    has_density = False


class Lattice(Discrete):
    """A law on the integers of its support."""

    def inner_mass(self, k: Expr) -> Expr:
        raise NotImplementedError

    def mass(self, x: Expr) -> Expr:
        lo, hi = self.support
        inside = sp.Eq(floor(x), x) & (x >= lo) & (hi == oo or x <= hi)
        return sp.S.Zero if inside is sp.false else when(inside, self.inner_mass(x))

    def cdf(self, x: Expr) -> Expr:
        k = sp.Dummy("k")
        lo, hi = self.support
        return summed(self.inner_mass(k), k, lo, floor(x) if hi == oo else sp.Min(hi, floor(x)))


class Poisson(Lattice, mean=Kind.POSITIVE):
    """The Poisson law."""

    support = (sp.S.Zero, oo)

    def inner_mass(self, k: Expr) -> Expr:
        return self.mean**k * exp(-self.mean) / factorial(k)


class Binomial(Lattice, n=Kind.COUNT, p=Kind.PROBABILITY):
    """The number of successes in `n` trials."""

    @property
    def support(self) -> tuple[Expr, Expr]:
        return sp.S.Zero, self.n

    def inner_mass(self, k: Expr) -> Expr:
        return binomial(self.n, k) * self.p**k * (1 - self.p) ** (self.n - k)


class NegativeBinomial(Lattice, n=Kind.POSITIVE, p=Kind.PROBABILITY):
    """The number of failures before the `n`th success; `n` need not be whole."""

    support = (sp.S.Zero, oo)

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        yield Requirement(self.p > 0, "p must be positive")

    def inner_mass(self, k: Expr) -> Expr:
        return sp.gamma(self.n + k) / (sp.gamma(self.n) * factorial(k)) * self.p**self.n * (1 - self.p) ** k


class Hypergeometric(Lattice, successes=Kind.COUNT, failures=Kind.COUNT, draws=Kind.COUNT):
    """The number of successes among `draws` draws without replacement."""

    @property
    def support(self) -> tuple[Expr, Expr]:
        return sp.Max(0, self.draws - self.failures), sp.Min(self.successes, self.draws)

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        yield Requirement(
            self.draws <= self.successes + self.failures, "draws must not exceed the population"
        )

    def inner_mass(self, k: Expr) -> Expr:
        successes, failures, draws = self.args
        return binomial(successes, k) * binomial(failures, draws - k) / binomial(successes + failures, draws)


class Point(Discrete, a=Kind.REAL):
    """All the mass at `a`."""

    @property
    def support(self) -> tuple[Expr, Expr]:
        return self.a, self.a

    def cdf(self, x: Expr) -> Expr:
        return when(x >= self.a, 1)

    def mass(self, x: Expr) -> Expr:
        return when(sp.Eq(x, self.a), 1)


class Ensemble(Discrete, xs=Kind.VECTOR, weights=Kind.PMV, optional=1):
    """Atoms at the members `xs`, with equal or given weights."""

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        if self.weights is not None:
            yield same_size(self.xs, self.weights)

    def weight(self, i: Expr) -> Expr:
        return 1 / size(self.xs) if self.weights is None else entry(self.weights, i)

    def _share(self, relation: type, x: Expr) -> Expr:
        i = sp.Dummy("i")
        return over_outcomes(when(relation(entry(self.xs, i), x), self.weight(i)), i, self.xs)

    def cdf(self, x: Expr) -> Expr:
        return self._share(sp.Le, x)

    def mass(self, x: Expr) -> Expr:
        return self._share(sp.Eq, x)
