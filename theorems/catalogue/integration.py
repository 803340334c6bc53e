"""Steps that evaluate an integral or an expectation from antiderivatives."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from sympy import Basic, Expr, Lambda, Symbol, oo

from theorems import textbook
from theorems.claim import Cite, Step
from theorems.vocabulary import pdf, weigh


def piece_by_piece(integrand: Expr, x: Symbol, cuts: Sequence[Expr]) -> Iterator[Step]:
    """The integral from the first cut to the last is the sum of those between neighbouring cuts."""
    for lo, middle in pairwise(cuts[:-1]):
        yield Cite(textbook.additivity, f=Lambda(x, integrand), lo=lo, c=middle, hi=cuts[-1])


def by_antiderivatives(
    integrand: Expr, x: Symbol, cuts: Sequence[Expr], antiderivatives: Sequence[Expr | int]
) -> Iterator[Step]:
    """Integrate a nonnegative function, given an antiderivative between each two neighbouring cuts."""
    yield from piece_by_piece(integrand, x, cuts)
    for (lo, hi), antiderivative in zip(pairwise(cuts), antiderivatives, strict=True):
        yield Cite(
            textbook.improper_integral, f=Lambda(x, integrand), F=Lambda(x, antiderivative), lo=lo, hi=hi
        )


def mean_by_antiderivatives(
    body: Expr, y: Symbol, law: Basic, inner_cuts: Sequence[Expr], antiderivatives: Sequence[Expr | int]
) -> Iterator[Step]:
    """The mean of a nonnegative function, given antiderivatives of its product with the density."""
    yield Cite(textbook.by_density, f=Lambda(y, body), p=law)
    yield from by_antiderivatives(weigh(pdf(law, y), body), y, [-oo, *inner_cuts, oo], antiderivatives)
