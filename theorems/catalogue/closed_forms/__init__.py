"""The stored closed forms. Each is a claim, and `closed_form` puts a term's own arguments into it."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import sympy as sp
from sympy import Expr, oo
from sympy.logic.boolalg import Boolean

from theorems import vocabulary as v
from theorems.catalogue.closed_forms import ensembles, reductions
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
    found = look_up(term)
    if found is None or (proved_only and any(claim.expected != "proved" for claim in found.claims)):
        return None
    return (
        found.formula
        if found.condition is sp.true
        else v.when(found.condition, found.formula, term.definition())
    )


class Found(NamedTuple):
    formula: Expr
    condition: Boolean  # under which the formula holds, besides the term's own domain
    claims: list[Claim]  # those that the formula is put together from


def look_up(term: sp.Basic) -> Found | None:
    lookup = _Lookup()
    formula = lookup.crps(*term.args) if isinstance(term, v.crps) else None
    return None if formula is None else Found(formula, lookup.condition, lookup.used)


def stored_claims() -> list[Claim]:
    """Every stored formula."""
    return [stored_claim(name) for name in formulas()] + reductions.claims()


class _Lookup:
    def __init__(self) -> None:
        self.used: list[Claim] = []
        self.condition: Boolean = sp.true

    def crps(self, law: Law, y: Expr) -> Expr | None:
        if isinstance(law, v.Truncated | v.Censored) and law.support == (-oo, oo):
            return self.crps(law.law, y)
        if name_of(law) in formulas():
            claim = stored_claim(name_of(law))
            is_listed = isinstance(law, v.Ensemble) and law.has(sp.Tuple)
            self.used.append(ensembles.with_any_weights() if is_listed else claim)
            values = dict(_matched(claim.statement.lhs, v.crps(law, y)))
            self.condition &= specialise(sp.And(*claim.given), values)
            return None if self.condition is sp.false else specialise(claim.statement.rhs, values)
        if isinstance(law, v.Affine):
            self.used.append(reductions.affine())
            standard = self.crps(law.law, (y - law.shift) / law.scale)
            return None if standard is None else standard if standard == oo else abs(law.scale) * standard
        if isinstance(law, v.Mixture):
            return self.crps(law.laws[0], y) if len(law.laws) == 1 else self.mixture(law, y)
        return None

    def mixture(self, law: v.Mixture, y: Expr) -> Expr | None:
        """The mean score of the parts, less the weighted Cramer distances between them."""
        self.used.append(reductions.mixture(len(law.laws)))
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
        terms = (v.weigh(w, value) if sp.S(value).has(oo) else w * value for w, value in scores + distances)
        return v.when(diverges, oo, sp.Add(*terms))

    def distance(self, first: Law, second: Law) -> Expr | None:
        """The integral of the squared difference of two CDFs."""
        for law, point in ((first, second), (second, first)):
            if isinstance(point, v.Point):
                self.used.append(reductions.distance_to_point())
                return self.crps(law, point.a)
        if isinstance(first, v.Normal) and isinstance(second, v.Normal):
            self.used.append(claim := reductions.distance_of_normals())
            values = zip(sp.symbols("mu1 sigma1 mu2 sigma2"), first.args + second.args, strict=True)
            return specialise(claim.statement.rhs, dict(values))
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
