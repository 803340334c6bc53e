"""The CRPS of finitely many atoms: the mean distance to the outcome, less half that between two draws.

A distance is the length of the set of thresholds that part two points, so both sides are integrals over
thresholds, and their integrands agree.
"""

from collections.abc import Callable
from functools import cache, partial

import sympy as sp
from sympy import Eq, Expr, Lambda, oo

from theorems.catalogue.closed_forms.records import recorded
from theorems.claim import Cite, Claim, Have, Pointwise, Step
from theorems.vocabulary import cdf, entry, every, finite, integral, size, summed, when

a, b, x, y, i, j = sp.symbols("a b x y i j")


def _line(body: Expr) -> Expr:
    return integral(body, x, -oo, oo)


def _parted(first: Expr, second: Expr) -> Expr:
    return when(first <= x, when(second <= x, 0, 1), when(second <= x, 1, 0))


@cache
def _distance() -> Claim:
    return recorded("distance", "", Eq(_line(_parted(a, b)), abs(a - b), evaluate=False))


def derivation(claim: Claim) -> list[Step]:
    """The steps for the stored formula of an `Ensemble`."""
    law = claim.statement.lhs.law
    atoms = _Atoms(partial(entry, law.xs), law.weight, size(law.xs) - 1)
    atoms.given += (Eq(cdf(law, y), atoms.cdf.subs(x, y)),)  # which tells each lemma that xs is no pmv
    return atoms.steps()


@cache
def with_any_weights() -> Claim:
    """Listed weights may hold zeros, which a pmv variable does not."""
    atoms = _Atoms(sp.Function("place"), sp.Function("weight"), sp.Symbol("n"))
    title = "The CRPS of finitely many atoms"
    return recorded("crps-atoms", title, atoms.statement(), *atoms.given, steps=lambda _: atoms.steps())


class _Atoms:
    """Atoms at `place(i)` with weights `weight(i)`, for i from 0 to `last`."""

    def __init__(self, place: Callable[[Expr], Expr], weight: Callable[[Expr], Expr], last: Expr) -> None:
        self.place, self.weight, self.last = place, weight, last
        self.given: tuple[sp.Basic, ...] = (last >= 0, Eq(self.mean(sp.S.One, j), 1))
        self.cdf = summed(when(place(j) <= x, weight(j)), j, 0, last)

    def mean(self, body: Expr, index: sp.Symbol) -> Expr:
        return summed(self.weight(index) * body, index, 0, self.last)

    def parted(self, point: Expr) -> Expr:
        return self.mean(_parted(self.place(j), point), j)

    def distance(self, point: Expr) -> Expr:
        return self.mean(abs(self.place(j) - point), j)

    def lemma(self, statement: sp.Basic, *steps: Step) -> Claim:
        return Claim(id="closed-form/atoms", statement=statement, given=self.given, steps=steps)

    def averaged(self, body: Expr, value: Expr, index: sp.Symbol, reason: Cite) -> list[Step]:
        """The integral of a mean, from the reason why the integral of each body has that value."""
        from theorems import textbook  # a look-up need not load it

        weight = self.weight(index)
        term = _line(weight * body)
        each = every(finite(term) & Eq(term, weight * value), index, 0, self.last)
        return [
            Have(each, reason, Pointwise(Eq(term, weight * _line(body)))),
            Cite(textbook.linearity, f=Lambda((index, x), weight * body), n=self.last),
            Pointwise(Eq(summed(term, index, 0, self.last), self.mean(value, index))),
        ]

    def statement(self) -> sp.Basic:
        score = _line(when(y <= x, (1 - self.cdf) ** 2, self.cdf**2))
        return Eq(score, self.distance(y) - self.mean(self.distance(self.place(i)), i) / 2)

    def steps(self) -> list[Step]:
        one, other, below = self.place(j), self.place(i), self.cdf
        to_point = self.lemma(
            finite(_line(self.parted(a))) & Eq(_line(self.parted(a)), self.distance(a)),
            *self.averaged(_parted(one, a), abs(one - a), j, Cite(_distance(), a=one, b=a)),
        )
        by_side = Eq(self.mean(when(one <= x, a, b), j), (a - b) * below + b * self.mean(sp.S.One, j))
        split = self.lemma(by_side, Pointwise(by_side))
        share = self.lemma(
            Eq(self.parted(a), when(a <= x, 1 - below, below)),
            Cite(split, a=when(a <= x, 0, 1), b=when(a <= x, 1, 0)),
        )
        pairs = self.mean(self.parted(other), i)
        spread = self.lemma(
            Eq(pairs, 2 * below * (1 - below)),
            Pointwise(
                Eq(pairs, self.mean(when(other <= x, 1 - below, below), i)), Cite(share, a=other), variable=i
            ),
            Cite(split, a=1 - below, b=below),
        )
        return [
            Cite(to_point, a=y),
            *self.averaged(self.parted(other), self.distance(other), i, Cite(to_point, a=other)),
            Pointwise(
                Eq(self.statement().lhs, _line(self.parted(y)) - _line(pairs) / 2),
                Cite(share, a=y),
                Cite(spread),
                variable=x,
            ),
        ]
