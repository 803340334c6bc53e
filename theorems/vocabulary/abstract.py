"""Variables that stand for a whole distribution, so that a claim can speak of all of them."""

from typing import Any

import sympy as sp

from theorems.vocabulary.distribution import Distribution
from theorems.vocabulary.kinds import Kind


class Arbitrary(Distribution):
    """A variable whose values are distributions."""

    def _sympystr(self, printer: Any) -> str:
        return printer._print(self.label)

    _latex = _sympystr


class AnyLaw(Arbitrary, label=Kind.BODY):
    """Any law on the line, atoms allowed: an arbitrary CDF."""

    has_atoms = True


class AnyDensity(Arbitrary, label=Kind.BODY, dimensions=Kind.COUNT, optional=1):
    """Any law with a density, on the line or in the given number of dimensions."""

    @property
    def dimension(self) -> sp.Expr:
        return sp.S.One if self.dimensions is None else self.dimensions
