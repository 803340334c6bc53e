"""Finite sums written out, and expectations over laws with atoms."""

import sympy as sp
from sympy import Expr, oo
from sympy.functions.combinatorial.numbers import stirling

from theorems import vocabulary as v
from theorems.vocabulary.core import over_outcomes
from theorems.vocabulary.discrete import Lattice
from theorems.vocabulary.node import rebuild, substitute, unfold

MOST_WRITTEN = 30


def written_out(expr: sp.Basic, *, deep: bool = True) -> sp.Basic:
    """Each short sum as its terms."""
    if isinstance(expr, v.summed) and (count := expr.hi - expr.lo + 1).is_Integer and count <= MOST_WRITTEN:
        expr = sp.Add(*(expr.at(expr.lo + k) for k in range(count)))
        return written_out(expr) if deep else expr
    return rebuild(expr, [written_out(arg) for arg in expr.args]) if deep else expr


def over_atoms(total: sp.Basic) -> Expr | None:
    """An expectation over a law with atoms, as sums and as expectations over densities."""
    if not isinstance(total, v.expected) or not total.law.has_atoms:
        return None
    law, k = total.law, sp.Dummy("k")
    match law:
        case v.Point():
            return total.at(law.a)
        case v.Ensemble():
            return over_outcomes(v.weigh(law.weight(k), total.at(v.entry(law.xs, k))), k, law.xs)
        case v.Mixture():
            parts = zip(law.weights, law.laws, strict=True)
            return sp.Add(*(v.weigh(w, v.expected(*total.args[:2], part)) for w, part in parts))
        case v.Affine():
            return v.expected(total.at(law.shift + law.scale * k), k, law.law)
        case v.Censored() if not law.law.has_atoms:
            ends = (v.weigh(v.mass(law, end), total.at(end)) for end in law.support if end not in (oo, -oo))
            return sp.Add(*ends, v.integral(v.weigh(v.pdf(law.law, k), total.at(k)), k, *law.support))
        case Lattice():
            return _series(law, total.at(k), k)
    return None


def _series(law: Lattice, body: Expr, k: sp.Symbol) -> Expr:
    """A sum over the support. Polynomials in the outcome come from the factorial moments."""
    lo, hi = law.support
    whole = sp.Dummy("k", integer=True, nonnegative=True)
    on_lattice = _on_support(substitute(unfold(body), {k: whole}), whole)
    terms = sp.Add.make_args(sp.expand_mul(sp.expand_log(on_lattice, force=True)))
    polynomial, rest = sp.sift(terms, lambda term: bool(term.is_polynomial(whole)), binary=True)
    powers = sp.Poly(sp.Add(*polynomial), whole).terms()
    moments = (c * _factorial_moment(law, j) * stirling(n, j) for (n,), c in powers for j in range(n + 1))
    left = substitute(sp.Add(*rest), {whole: k})
    return sp.Add(*moments, v.summed(v.weigh(law.inner_mass(k), left), k, lo, hi) if rest else 0)


def _on_support(expr: Expr, k: sp.Symbol) -> Expr:
    """The expression given that each law's mass at k is positive, as is taken to be so."""
    expr = expr.replace(
        lambda part: isinstance(part, sp.Gt) and part.has(sp.factorial, sp.binomial), lambda _: sp.true
    )
    return expr.replace(
        lambda part: isinstance(part, sp.Piecewise) and part.has(sp.factorial, sp.binomial) and part.has(k),
        lambda part: part.args[0].expr,
    )


def _factorial_moment(law: Lattice, j: int) -> Expr:
    match law:
        case v.Poisson():
            return law.mean**j
        case v.Binomial():
            return sp.ff(law.n, j) * law.p**j
        case v.NegativeBinomial():
            return sp.rf(law.n, j) * (1 / law.p - 1) ** j
    population = sp.ff(law.successes + law.failures, j)
    return v.when(population > 0, sp.ff(law.draws, j) * sp.ff(law.successes, j) / population)
