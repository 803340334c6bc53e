"""Cubes, smoothing and shifts in any number of dimensions: the terms of the eps-log score."""

from collections.abc import Iterator
from typing import Any

import sympy as sp
from sympy import Expr

from theorems.vocabulary.continuous import Uniform
from theorems.vocabulary.core import expected, when
from theorems.vocabulary.distribution import Distribution, box_mass, coordinate, mass, matches, pdf
from theorems.vocabulary.kinds import Kind, Requirement
from theorems.vocabulary.node import Term
from theorems.vocabulary.scores import Score, eps_log_score

POINT, LAW, POSITIVE, COUNT = Kind.POINT, Kind.LAW, Kind.POSITIVE, Kind.COUNT


class distance(Term, first=POINT, second=POINT, dimensions=COUNT):
    """The sup-norm distance between two points."""

    def definition(self) -> Expr | None:
        first, second, dimensions = self.args
        if dimensions == 1:
            return abs(first - second)
        if dimensions.is_Integer:
            return sp.Max(*(abs(coordinate(first, k) - coordinate(second, k)) for k in range(dimensions)))
        return None


class Cube(Distribution, centre=POINT, radius=POSITIVE, dimensions=COUNT):
    """The uniform law on the points within `radius` of `centre`."""

    def __new__(cls, *args: Any) -> Any:
        node = super().__new__(cls, *args)
        return Uniform(node.centre - node.radius, node.centre + node.radius) if node.dimensions == 1 else node

    @property
    def dimension(self) -> Expr:
        return self.dimensions

    def pdf(self, x: Expr) -> Expr:
        return when(
            distance(x, self.centre, self.dimension) <= self.radius, (2 * self.radius) ** -self.dimension
        )


class Smoothed(Distribution, law=LAW, radius=POSITIVE):
    """The convolution of a law with the uniform law on the cube [-radius, radius]**d."""

    @property
    def dimension(self) -> Expr:
        return self.law.dimension

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        yield Requirement(sp.sympify(not self.law.has_atoms), "the law must have a density")

    def pdf(self, x: Expr) -> Expr:
        z = sp.Dummy("z")
        return expected(pdf(self.law, z), z, Cube(x, self.radius, self.dimension))


class jittered_log_score(Score, law=LAW, y=POINT, eps=POSITIVE):
    """The mean `eps_log_score` over the outcomes within `eps` of y. Unlike that score, it is proper."""

    orientation = "reward"

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        yield matches(self.y, self.law)

    def definition(self) -> Expr:
        law, y, eps = self.args
        z = sp.Dummy("z")
        return expected(eps_log_score(law, z, eps), z, Cube(y, eps, law.dimension))


class offset(Term, point=POINT, origin=POINT, dimensions=COUNT):
    """The vector from `origin` to `point`. A numeral as the origin stands for each of its coordinates."""

    def definition(self) -> Expr | None:
        return self.point - self.origin if self.dimensions == 1 else None


class Shifted(Distribution, law=LAW, origin=POINT):
    """The law of `origin` + X."""

    @property
    def dimension(self) -> Expr:
        return self.law.dimension

    @property
    def has_atoms(self) -> bool:
        return self.law.has_atoms

    def pdf(self, x: Expr) -> Expr:
        return pdf(self.law, offset(x, self.origin, self.dimension))

    def mass(self, x: Expr) -> Expr:
        return mass(self.law, offset(x, self.origin, self.dimension))

    def box_mass(self, centre: Expr, radius: Expr) -> Expr:
        return box_mass(self.law, offset(centre, self.origin, self.dimension), radius)
