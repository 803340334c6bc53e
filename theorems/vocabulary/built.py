"""Laws built from other laws, or from the user's own formula."""

from collections.abc import Callable, Iterator

import sympy as sp
from sympy import Expr, oo

from theorems.vocabulary.core import integral, when
from theorems.vocabulary.distribution import (
    Continuous,
    Distribution,
    box_mass,
    cdf,
    coordinate,
    likelihood,
    mass,
    pdf,
    sf,
    univariate,
)
from theorems.vocabulary.kinds import Kind, Requirement
from theorems.vocabulary.kinks import has_cases, slope_from
from theorems.vocabulary.node import substitute, unfold


def _ordered(lo: Expr, hi: Expr) -> Requirement:
    unbounded = (lo == -oo and hi != -oo) or (hi == oo and lo != oo)
    return Requirement(sp.true if unbounded else lo < hi, "the lower bound must be less than the upper")


class Transformed(Distribution):
    """A law made from one other on the line."""

    @property
    def has_atoms(self) -> bool:
        return self.law.has_atoms

    @property
    def has_density(self) -> bool:
        return self.law.has_density

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        yield univariate(self.law)


class Windowed(Transformed, law=Kind.LAW, a=Kind.BOUND, b=Kind.BOUND):
    """A law confined to [a, b]."""

    @property
    def support(self) -> tuple[Expr, Expr]:
        return self.a, self.b

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        yield _ordered(self.a, self.b)

    def confined(
        self, x: Expr, below: Expr | int, inside: Expr, above: Expr | int, *, closed: bool = False
    ) -> Expr:
        past = self.b != oo and (x > self.b if closed else x >= self.b)
        return sp.Piecewise((below, self.a != -oo and x < self.a), (above, past), (inside, True))


class Truncated(Windowed):
    """The law given that the outcome lies in [a, b]."""

    def _up_to(self, x: Expr) -> Expr:
        """P(a <= X <= x) under the whole law."""
        upper = sp.S.One if x == oo else cdf(self.law, x)
        return upper if self.a == -oo else upper - cdf(self.law, self.a) + mass(self.law, self.a)

    @property
    def kept(self) -> Expr:
        """The whole law's probability of the window."""
        return self._up_to(self.b)

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        if self.has_atoms or self.law.support != (-oo, oo) or not isinstance(self.law, Continuous):
            yield Requirement(self.kept > 0, "the window must have positive probability")

    def cdf(self, x: Expr) -> Expr:
        return self.confined(x, 0, self._up_to(x) / self.kept, 1)

    def sf(self, x: Expr) -> Expr:
        beyond = 0 if self.b == oo else sf(self.law, self.b)
        return self.confined(x, 1, (sf(self.law, x) - beyond) / self.kept, 0)

    def pdf(self, x: Expr) -> Expr:
        return self.confined(x, 0, pdf(self.law, x) / self.kept, 0, closed=True)

    def mass(self, x: Expr) -> Expr:
        return self.confined(x, 0, mass(self.law, x) / self.kept, 0, closed=True)


class Censored(Windowed):
    """The law of the outcome moved to the nearest point of [a, b]."""

    has_atoms = True

    def cdf(self, x: Expr) -> Expr:
        return self.confined(x, 0, cdf(self.law, x), 1)

    def sf(self, x: Expr) -> Expr:
        return self.confined(x, 1, sf(self.law, x), 0)

    def pdf(self, x: Expr) -> Expr:
        return self.confined(x, 0, pdf(self.law, x), 0, closed=True)

    def mass(self, x: Expr) -> Expr:
        atom = mass(self.law, x)
        return sp.Piecewise(
            (cdf(self.law, x), self.a != -oo and sp.Eq(x, self.a)),
            (sf(self.law, x) + atom, self.b != oo and sp.Eq(x, self.b)),
            (self.confined(x, 0, atom, 0), True),
        )


class Affine(Transformed, law=Kind.LAW, shift=Kind.REAL, scale=Kind.REAL):
    """The law of `shift` + `scale` X. A negative scale reflects it."""

    @property
    def support(self) -> tuple[Expr, Expr]:
        lo, hi = (
            when(self.scale > 0, end, -end) if end in (oo, -oo) else self.shift + self.scale * end
            for end in self.law.support
        )
        return when(self.scale > 0, lo, hi), when(self.scale > 0, hi, lo)

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        yield Requirement(sp.Ne(self.scale, 0), "scale must not be 0")

    def cdf(self, x: Expr) -> Expr:
        z = (x - self.shift) / self.scale
        return when(self.scale > 0, cdf(self.law, z), sf(self.law, z) + mass(self.law, z))

    def sf(self, x: Expr) -> Expr:
        z = (x - self.shift) / self.scale
        return when(self.scale > 0, sf(self.law, z), cdf(self.law, z) - mass(self.law, z))

    def pdf(self, x: Expr) -> Expr:
        return pdf(self.law, (x - self.shift) / self.scale) / when(self.scale > 0, self.scale, -self.scale)

    def mass(self, x: Expr) -> Expr:
        return mass(self.law, (x - self.shift) / self.scale)


class Combined(Distribution):
    """A law made from several on the line."""

    @property
    def has_atoms(self) -> bool:
        return any(law.has_atoms for law in self.laws)

    @property
    def has_density(self) -> bool:
        return any(law.has_density for law in self.laws)

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        yield from map(univariate, self.laws)


class Mixture(Combined, laws=Kind.LAWS, weights=Kind.PMV):
    """One of the laws, chosen with the given probabilities."""

    def requirements(self) -> Iterator[Requirement]:
        yield from super().requirements()
        fits = isinstance(self.weights, sp.Tuple) and len(self.weights) == len(self.laws)
        yield Requirement(sp.sympify(fits), "weights must be a list with one weight for each distribution")

    def _mixed(self, query: type, x: Expr) -> Expr:
        return sp.Add(*(w * query(law, x) for law, w in zip(self.laws, self.weights, strict=True)))

    def cdf(self, x: Expr) -> Expr:
        return self._mixed(cdf, x)

    def sf(self, x: Expr) -> Expr:
        return self._mixed(sf, x)

    def pdf(self, x: Expr) -> Expr:
        return self._mixed(pdf, x)

    def mass(self, x: Expr) -> Expr:
        return self._mixed(mass, x)


class Independent(Combined, laws=Kind.LAWS):
    """The joint law of independent coordinates. Its outcomes are vectors."""

    def __new__(cls, *args: object) -> Distribution:  # type: ignore[misc]
        node = super().__new__(cls, *args)
        return node.laws[0] if len(node.laws) == 1 else node

    @property
    def dimension(self) -> Expr:
        return sp.Integer(len(self.laws))

    def _product(self, query: Callable[[Distribution, Expr], Expr], x: Expr) -> Expr:
        return sp.Mul(*(query(law, coordinate(x, k)) for k, law in enumerate(self.laws)))

    def pdf(self, x: Expr) -> Expr:
        return self._product(pdf, x)

    def mass(self, x: Expr) -> Expr:
        return self._product(mass, x)

    def likelihood(self, x: Expr) -> Expr:
        return self._product(likelihood, x) if self.has_atoms else super().likelihood(x)

    def box_mass(self, centre: Expr, radius: Expr) -> Expr:
        return self._product(lambda law, x: box_mass(law, x, radius), centre)


class FromFormula(Distribution, formula=Kind.BODY, variable=Kind.VARIABLE, lo=Kind.BOUND, hi=Kind.BOUND):
    """The user's own law on [lo, hi]. That the formula defines a law is checked where it is used."""

    @property
    def support(self) -> tuple[Expr, Expr]:
        return self.lo, self.hi

    def requirements(self) -> Iterator[Requirement]:
        yield _ordered(self.lo, self.hi)

    def at(self, x: Expr) -> Expr:
        return substitute(self.formula, {self.variable: x})


class FromCDF(FromFormula, Continuous):
    """The continuous law whose CDF is `formula` between `lo` and `hi`."""

    def inner_cdf(self, x: Expr) -> Expr:
        return self.at(x)

    def inner_pdf(self, x: Expr) -> Expr:
        """At a kink, the slope from the right."""
        return self._slope(1, x)

    def pdf(self, x: Expr) -> Expr:
        if self.hi == oo or not has_cases(unfold(self.formula), self.variable):
            return super().pdf(x)
        return when(x < self.hi, super().pdf(x), when(x > self.hi, 0, self._slope(-1, x)))

    def _slope(self, side: int, x: Expr) -> Expr:
        return substitute(slope_from(side, unfold(self.formula), self.variable), {self.variable: x})


class FromPDF(FromFormula, Continuous):
    """The law whose density is `formula` between `lo` and `hi`."""

    def cdf(self, x: Expr) -> Expr:
        return sp.S.Zero if self.is_below(x, False) is sp.true else super().cdf(x)

    def sf(self, x: Expr) -> Expr:
        return sp.S.Zero if self.is_above(x, False) is sp.true else super().sf(x)

    def inner_cdf(self, x: Expr) -> Expr:
        return integral(self.formula, self.variable, self.lo, x)

    def inner_sf(self, x: Expr) -> Expr:
        return integral(self.formula, self.variable, x, self.hi)

    def inner_pdf(self, x: Expr) -> Expr:
        return self.at(x)
