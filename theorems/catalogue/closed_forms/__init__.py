"""The stored closed forms. Each is a claim, and `closed_form` puts a term's own arguments into it."""

from collections.abc import Iterator
from itertools import combinations

import sympy as sp
from sympy import Expr, oo

from theorems import vocabulary as v
from theorems.catalogue.closed_forms.families import normal_distance
from theorems.catalogue.closed_forms.stored import formulas, name_of, stored_claim
from theorems.claim import Claim
from theorems.search.closed_form.branches import specialise
from theorems.vocabulary.node import Law


def closed_form(term: sp.Basic, *, proved_only: bool) -> Expr | None:
    """The stored formula for a term, or None. It holds wherever the term is defined.

    >>> from theorems import parse
    >>> closed_form(parse("crps(Laplace(0, 1), y)"), proved_only=False)
    Abs(y) - 3/4 + exp(-Abs(y))
    """
    return _Lookup(proved_only).crps(*term.args) if isinstance(term, v.crps) else None


def stored_claims() -> list[Claim]:
    """Every stored formula."""
    return [stored_claim(name) for name in formulas()]


class _Lookup:
    def __init__(self, proved_only: bool) -> None:
        self.proved_only = proved_only

    def crps(self, law: Law, y: Expr) -> Expr | None:
        if isinstance(law, v.Truncated | v.Censored) and law.support == (-oo, oo):
            return self.crps(law.law, y)
        if name_of(law) in formulas():
            claim = stored_claim(name_of(law))
            if self.proved_only and claim.expected != "proved":
                return None
            return specialise(claim.statement.rhs, dict(_matched(claim.statement.lhs, v.crps(law, y))))
        if self.proved_only:
            return None
        if isinstance(law, v.Affine):
            standard = self.crps(law.law, (y - law.shift) / law.scale)
            return None if standard is None else abs(law.scale) * standard
        return self.mixture(law, y) if isinstance(law, v.Mixture) else None

    def mixture(self, law: v.Mixture, y: Expr) -> Expr | None:
        """The mean score of the parts, less the weighted Cramer distances between them."""
        parts = list(zip(law.weights, law.laws, strict=True))
        scores = [(w, self.crps(part, y)) for w, part in parts]
        distances = [
            (-w * u, self.distance(first, second)) for (w, first), (u, second) in combinations(parts, 2)
        ]
        if any(value is None for _, value in scores + distances):
            return None
        diverges = sp.Or(*((w > 0) & _divergence(score) for w, score in scores))
        if diverges is sp.true:
            return oo
        terms = (v.weigh(w, value) if value.has(oo) else w * value for w, value in scores + distances)
        return v.when(diverges, oo, sp.Add(*terms))

    def distance(self, first: Law, second: Law) -> Expr | None:
        """The integral of the squared difference of two CDFs."""
        if isinstance(first, v.Point):
            return self.crps(second, first.a)
        if isinstance(second, v.Point):
            return self.crps(first, second.a)
        if isinstance(first, v.Normal) and isinstance(second, v.Normal):
            apart = normal_distance(first.mu - second.mu, sp.sqrt(first.sigma**2 + second.sigma**2))
            return apart - (first.sigma + second.sigma) / sp.sqrt(sp.pi)
        return None


def _divergence(formula: Expr) -> sp.Basic:
    """Where a stored formula is infinite."""
    if isinstance(formula, sp.Piecewise):
        return sp.Or(*(condition for value, condition in formula.args if value == oo))
    return sp.Or(*map(_divergence, formula.args)) if formula.is_Mul else sp.sympify(formula == oo)


def _matched(pattern: sp.Basic, term: sp.Basic) -> Iterator[tuple[sp.Symbol, sp.Basic]]:
    if pattern.is_Symbol:
        yield pattern, term
    else:
        for part, given in zip(pattern.args, term.args, strict=True):
            yield from _matched(part, given)
