"""Finite sums written out, and expectations over laws with atoms."""

from typing import Any

import sympy as sp
from sympy import Expr, oo
from sympy.core.relational import Relational
from sympy.functions.combinatorial.numbers import stirling

from theorems import vocabulary as v
from theorems.search.closed_form.monomials import without_logs_of_exp
from theorems.vocabulary.core import Binder, over_outcomes
from theorems.vocabulary.derivatives import diff
from theorems.vocabulary.discrete import Lattice
from theorems.vocabulary.incomplete import standard
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.kinks import branches_of
from theorems.vocabulary.node import Node, logarithm, rebuild, substitute, unfold

MOST_WRITTEN = 30


def written_out(expr: sp.Basic, *, deep: bool = True) -> sp.Basic:
    """Each short sum as its terms."""
    is_listed = isinstance(expr, v.summed) and expr.lo.is_Integer and expr.hi.is_Integer
    if is_listed and (count := expr.hi - expr.lo + 1) <= MOST_WRITTEN:
        expr = sp.Add(*(expr.at(expr.lo + k) for k in range(count)))
        return written_out(expr) if deep else expr
    return rebuild(expr, [written_out(arg) for arg in expr.args]) if deep else expr


def with_whole_bounds(expr: sp.Basic, kinds: dict[Any, Kind]) -> sp.Basic:
    """Each sum with bounds on which sympy's `Sum` agrees: whole, and never further reversed than empty."""
    if not expr.has(v.summed):
        return expr
    bound = expr.bound_symbols if isinstance(expr, Node) else []
    inner = kinds | dict.fromkeys(bound, Kind.INTEGER if isinstance(expr, v.summed) else Kind.REAL)
    body, *rest = (with_whole_bounds(arg, inner if at == 0 else kinds) for at, arg in enumerate(expr.args))
    if not isinstance(expr, v.summed) or (expr.lo == 0 and isinstance(expr.hi + 1, v.size)):
        return rebuild(expr, [body, *rest])

    def whole(end: Expr, rounded: type) -> Expr:
        shift, name = end.as_coeff_Add()
        return end if shift.is_Integer and kinds.get(name) is Kind.INTEGER else rounded(end)

    k, lo, hi = rest[0], whole(rest[1], sp.ceiling), whole(rest[2], sp.floor)
    return v.summed(body, k, lo, hi if hi == oo or lo == -oo else sp.Max(hi, lo - 1))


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
        case v.Censored():
            below, above = (total.at(end) if end not in (oo, -oo) else 0 for end in law.support)
            return v.expected(law.confined(k, below, total.at(k), above), k, law.law)
        case v.Truncated():
            return v.expected(law.confined(k, 0, total.at(k), 0, closed=True), k, law.law) / law.kept
        case Lattice():
            split = _head_and_tail(law, total.at(k), k)
            return _series(law, total.at(k), k) if split is None else split
    return None


def _head_and_tail(law: Lattice, body: Expr, k: sp.Symbol) -> Expr | None:
    """A body that is a polynomial past its last kink has that polynomial's mean, corrected before it."""
    lo, hi = law.support
    cased = unfold(body).replace(
        lambda part: bool(branches_of(part)), lambda f: sp.Piecewise(*branches_of(f))
    )
    gaps = {test: test.lhs - test.rhs for test in cased.atoms(Relational) if test.has(k)}
    slopes = {test: diff(gap, k) for test, gap in gaps.items()}
    if hi != oo or not gaps or cased.has(Binder) or not all(s.is_Rational and s for s in slopes.values()):
        return None
    in_the_end = {test: test.func(slope, 0) for test, slope in slopes.items()}
    tail = without_logs_of_exp(substitute(cased, in_the_end))
    if not tail.is_polynomial(k) or tail.has(oo, -oo):
        return None
    last = sp.Max(*(sp.floor(sp.expand(k - gap / slopes[test])) for test, gap in gaps.items()))
    return _series(law, tail, k) + v.summed(v.weigh(law.inner_mass(k), body - tail), k, lo, last)


def _series(law: Lattice, body: Expr, k: sp.Symbol) -> Expr:
    """A sum over the support. Polynomials in the outcome come from the factorial moments."""
    lo, hi = law.support
    whole = sp.Dummy("k", integer=True, nonnegative=True)
    terms = sp.Add.make_args(sp.expand_mul(substitute(_on_support(body, law, k), {k: whole})))
    polynomial, rest = sp.sift(terms, lambda term: bool(term.is_polynomial(whole)), binary=True)
    powers = sp.Poly(sp.Add(*polynomial), whole).terms()
    moments = (c * _factorial_moment(law, j) * stirling(n, j) for (n,), c in powers for j in range(n + 1))
    left = substitute(sp.Add(*rest), {whole: k})
    series = v.summed(v.weigh(law.inner_mass(k), left), k, lo, hi) if rest else 0
    return _weighing_logs(sp.Add(*moments)) + series


def _weighing_logs(expr: Expr) -> Expr:
    """The expression with 0 log 0 = 0, for the logarithm of a probability that may be 0."""
    parts = sp.collect(sp.expand_mul(expr), list(sp.ordered(expr.atoms(sp.log))), evaluate=False)
    return sp.Add(
        *((v.weigh if isinstance(key, sp.log) else sp.Mul)(sp.factor(c), key) for key, c in parts.items())
    )


def _on_support(expr: Expr, law: Lattice, k: sp.Symbol) -> Expr:
    """The expression at an outcome k of the law, with the logarithm of each mass as a sum."""
    expr = substitute(unfold(expr, keep=(v.mass,)), {v.mass(law, k) > 0: sp.true})
    wider = (other for other in expr.atoms(Lattice) if other.support in (law.support, (0, oo)))
    logs = {sp.log(v.mass(other, k)): _log_of(other.inner_mass(k)) for other in wider}
    return without_logs_of_exp(unfold(substitute(expr, logs)))


def _log_of(product: Expr) -> Expr:
    factors = (factor.as_base_exp() for factor in sp.Mul.make_args(standard(product)))
    return sp.Add(*(power * logarithm(base) for base, power in factors))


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
