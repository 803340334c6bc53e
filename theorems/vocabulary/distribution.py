"""What a distribution must say about itself, and the terms that ask it."""

from collections.abc import Iterator
from typing import Any, ClassVar

import sympy as sp

from theorems.vocabulary.core import entry, when
from theorems.vocabulary.kinds import Kind, Requirement
from theorems.vocabulary.node import Law, Term


class Distribution(Law):
    """A probability law: atoms, a part with a density, or both.

    Each formula holds on the whole line, and is None where the law is arbitrary. CDFs are
    right-continuous.
    """

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]:
        """An interval that holds all the mass."""
        return -sp.oo, sp.oo

    @property
    def has_atoms(self) -> bool:
        """False if the law surely has a density."""
        return False

    @property
    def has_density(self) -> bool:
        """False if all the mass is surely in atoms."""
        return True

    @property
    def dimension(self) -> sp.Expr:
        return sp.S.One

    def cdf(self, x: sp.Expr) -> sp.Expr | None:
        return None

    def sf(self, x: sp.Expr) -> sp.Expr | None:
        return 1 - cdf(self, x)

    def pdf(self, x: sp.Expr) -> sp.Expr | None:
        return None if self.has_density else sp.S.Zero

    def mass(self, x: sp.Expr) -> sp.Expr | None:
        return None if self.has_atoms else sp.S.Zero

    def likelihood(self, x: sp.Expr) -> sp.Expr:
        atom, density = mass(self, x), pdf(self, x)
        if self.has_atoms and self.has_density:
            return when(atom > 0, atom, density)
        return atom if self.has_atoms else density

    def box_mass(self, centre: sp.Expr, radius: sp.Expr) -> sp.Expr | None:
        if self.dimension != 1:
            return None
        return cdf(self, centre + radius) - cdf(self, centre - radius) + mass(self, centre - radius)


class Continuous(Distribution):
    """A law with a density, given by formulas that hold inside its support."""

    def inner_cdf(self, x: sp.Expr) -> sp.Expr:
        return 1 - self.inner_sf(x)

    def inner_sf(self, x: sp.Expr) -> sp.Expr:
        return 1 - self.inner_cdf(x)

    def inner_pdf(self, x: sp.Expr) -> sp.Expr:
        raise NotImplementedError

    def cdf(self, x: sp.Expr) -> sp.Expr:
        return self._extended(x, 0, self.inner_cdf(x), 1)

    def sf(self, x: sp.Expr) -> sp.Expr:
        return self._extended(x, 1, self.inner_sf(x), 0)

    def pdf(self, x: sp.Expr) -> sp.Expr:
        """At an end of the support, the density is its limit from inside."""
        factors = sp.Mul.make_args(density := self.inner_pdf(x))
        is_pole = sp.zoo in factors and not any(factor.as_base_exp()[0] == 0 for factor in factors)
        return self._extended(x, 0, sp.oo if is_pole else density, 0, closed=True)

    def _extended(self, x: sp.Expr, below: int, inside: sp.Expr, above: int, closed: bool = False) -> sp.Expr:
        return sp.Piecewise(
            (below, self.is_below(x, closed)), (above, self.is_above(x, closed)), (inside, True)
        )

    def is_below(self, x: sp.Expr, strictly: bool) -> Any:
        lo = self.support[0]
        return lo != -sp.oo and (x < lo if strictly else x <= lo)

    def is_above(self, x: sp.Expr, strictly: bool) -> Any:
        hi = self.support[1]
        return hi != sp.oo and (x > hi if strictly else x >= hi)


class Query(Term, law=Kind.LAW, x=Kind.POINT):
    """One of a distribution's functions, at a point."""

    on_the_line: ClassVar[bool] = False

    def requirements(self) -> Iterator[Requirement]:
        if self.on_the_line:
            yield univariate(self.law)
        yield matches(self.x, self.law)

    def definition(self) -> sp.Expr | None:
        return getattr(self.law, type(self).__name__)(self.x)


class cdf(Query):
    """P(X <= x)."""

    on_the_line = True


class sf(Query):
    """P(X > x)."""

    on_the_line = True


class pdf(Query):
    """The density of the part of the law that has one."""


class mass(Query):
    """P(X = x)."""


class likelihood(Query):
    """The mass at x if there is an atom, and otherwise the density."""


class box_mass(Term, law=Kind.LAW, centre=Kind.POINT, radius=Kind.NONNEGATIVE):
    """The probability of the closed sup-norm ball around `centre`."""

    def definition(self) -> sp.Expr | None:
        return self.law.box_mass(self.centre, self.radius)


class coordinate(Term, point=Kind.POINT, index=Kind.COUNT):
    """One coordinate, counted from 0, of an outcome in several dimensions."""

    def __new__(cls, *args: Any) -> Any:
        node = super().__new__(cls, *args)
        return entry(*node.args) if isinstance(node.point, sp.Tuple) else node


def univariate(law: Distribution) -> Requirement:
    return Requirement(sp.Eq(law.dimension, 1), "the distribution must have one dimension")


def matches(point: sp.Basic, law: Distribution) -> Requirement:
    """A literal outcome has as many coordinates as the law has dimensions."""
    if isinstance(point, sp.Tuple):
        fits = sp.Eq(law.dimension, len(point)) & (len(point) > 1)
    else:
        fits = sp.true if isinstance(point, sp.Symbol) else sp.Eq(law.dimension, 1)
    shape = "a number" if law.dimension == 1 else f"a list of {law.dimension} numbers"
    return Requirement(fits, f"the outcome must be {shape}")
