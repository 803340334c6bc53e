"""Variables that stand for a whole distribution, so that a claim can speak of all of them."""

from collections.abc import Iterator
from typing import Any

import sympy as sp

from theorems.vocabulary.distribution import Distribution
from theorems.vocabulary.kinds import Kind, Requirement


class Arbitrary(Distribution, label=Kind.REAL, dimensions=Kind.COUNT, optional=1):
    """A variable whose values are distributions, on the line or in the given number of dimensions."""

    @property
    def dimension(self) -> sp.Expr:
        return sp.S.One if self.dimensions is None else self.dimensions

    def requirements(self) -> Iterator[Requirement]:
        yield Requirement(sp.sympify(self.label.is_Symbol), "the label must be a symbol")
        yield Requirement(self.dimension >= 1, "the dimension must be 1 or more")

    def _sympystr(self, printer: Any) -> str:
        return printer._print(self.label)


class AnyLaw(Arbitrary):
    """Any law, atoms allowed: on the line, an arbitrary CDF."""

    has_atoms = True


class AnyDensity(Arbitrary):
    """Any law with a density."""
