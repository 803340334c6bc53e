"""The Bayes acts of `ad_score` and `power_crps`: the CDF to report in place of the one believed."""

from collections.abc import Iterator

from sympy import Expr

from theorems.vocabulary.distribution import Distribution, cdf, univariate
from theorems.vocabulary.kinds import Kind, Requirement
from theorems.vocabulary.node import Term


class OddsPower(Term, u=Kind.PROBABILITY, alpha=Kind.POSITIVE):
    """The probability whose odds are a power of the odds of u. It keeps 0, 1/2 and 1 in place."""

    @property
    def power(self) -> Expr:
        raise NotImplementedError

    def definition(self) -> Expr:
        return self.u**self.power / (self.u**self.power + (1 - self.u) ** self.power)


class ad_map(OddsPower):
    """The best report under `ad_score` for a CDF value u."""

    @property
    def power(self) -> Expr:
        return 1 / (2 * self.alpha)


class power_map(OddsPower):
    """The best report under `power_crps` for a CDF value u."""

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        yield Requirement(self.alpha > 1, "alpha must exceed 1")

    @property
    def power(self) -> Expr:
        return 1 / (self.alpha - 1)


class Properized(Distribution, law=Kind.LAW, alpha=Kind.POSITIVE):
    """A law whose CDF is another's, passed through an increasing bijection of [0, 1]."""

    map: type[OddsPower]

    @property
    def support(self) -> tuple[Expr, Expr]:
        return self.law.support

    @property
    def has_atoms(self) -> bool:
        return self.law.has_atoms

    @property
    def has_density(self) -> bool:
        return self.law.has_density

    def requirements(self) -> Iterator[Requirement]:
        yield univariate(self.law)
        yield from self.map(0, self.alpha).requirements()

    def cdf(self, x: Expr) -> Expr:
        return self.map(cdf(self.law, x), self.alpha)


class AdProperized(Properized):
    """The Bayes act under `ad_score`."""

    map = ad_map


class PowerProperized(Properized):
    """The Bayes act under `power_crps`, for alpha > 1."""

    map = power_map
