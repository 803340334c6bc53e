"""The laws that the results on noise design and on long trajectories speak of."""

from collections.abc import Iterator

import sympy as sp
from sympy import Expr

from theorems.vocabulary.core import integral, summed, when
from theorems.vocabulary.distribution import Continuous, Distribution, coordinate
from theorems.vocabulary.kinds import Kind, Requirement
from theorems.vocabulary.logic import every
from theorems.vocabulary.node import Term, substitute


class Box(Distribution, reach=Kind.BODY, k=Kind.VARIABLE, dimensions=Kind.COUNT):
    """The uniform law on the box whose kth coordinate runs from -`reach` to `reach`."""

    @property
    def dimension(self) -> Expr:
        return self.dimensions

    def requirements(self) -> Iterator[Requirement]:
        yield Requirement(self.dimension >= 1, "the dimension must be 1 or more")
        yield Requirement(every(self.reach > 0, self.k, 0, self.dimension - 1), "each side must be positive")

    def pdf(self, x: Expr) -> Expr:
        k = sp.Dummy("k")
        reach, last = substitute(self.reach, {self.k: k}), self.dimension - 1
        outside = summed(when(abs(coordinate(x, k)) > reach, 1), k, 0, last)
        return when(sp.Eq(outside, 0), sp.exp(-summed(sp.log(2 * reach), k, 0, last)))


class Tilted(Continuous, tilt=Kind.REAL, reach=Kind.POSITIVE):
    """The law on [-reach, reach] whose density is proportional to exp(tilt x**2)."""

    @property
    def support(self) -> tuple[Expr, Expr]:
        return -self.reach, self.reach

    def area(self, end: Expr) -> Expr:
        x = sp.Dummy("x")
        return integral(sp.exp(self.tilt * x**2), x, -self.reach, end)

    def inner_cdf(self, x: Expr) -> Expr:
        return self.area(x) / self.area(self.reach)

    def inner_pdf(self, x: Expr) -> Expr:
        return sp.exp(self.tilt * x**2) / self.area(self.reach)


class SampleMean(Distribution, body=Kind.BODY, variable=Kind.VARIABLE, law=Kind.LAW, draws=Kind.COUNT):
    """The law of the mean of `body` over independent draws of `variable` from `law`."""

    has_atoms = True

    def requirements(self) -> Iterator[Requirement]:
        yield Requirement(self.draws >= 1, "there must be at least one draw")


class total_variation(Term, law=Kind.LAW):
    """The total rise and fall of a density on the line, jumps included."""
