"""Rearrangements of the vocabulary's definitions that keep their digits, or take fewer steps.

Each function here returns an expression of the same value, or None to leave the term to its definition.
"""

from functools import singledispatch

import sympy as sp
from sympy import Expr, oo

from numeric.balls import primitives as p
from numeric.balls.switches import linear
from theorems import vocabulary as v
from theorems.vocabulary.core import over_outcomes
from theorems.vocabulary.discrete import Lattice
from theorems.vocabulary.distribution import Continuous, Distribution, Query
from theorems.vocabulary.measures import OfLaws
from theorems.vocabulary.node import Law, Term
from theorems.vocabulary.scores import OverThresholds

_TABLES = {v.cdf: p.table_cdf, v.sf: p.table_sf, v.mass: p.table_mass}


@singledispatch
def rearranged(term: sp.Basic) -> Expr | None:
    return None


@rearranged.register
def _query(term: Query) -> Expr | None:
    law, x, kind = term.law, term.x, type(term)
    if kind is v.pdf and isinstance(law, v.Gamma):
        return v.when(x < 0, 0, law.rate * sp.exp(p.log_gamma_density(law.shape, law.rate * x)))
    if kind is v.pdf and isinstance(law, v.Beta):
        return v.when((x < 0) | (x > 1), 0, sp.exp(p.log_beta_density(*law.args, x)))
    if kind is v.mass and isinstance(law, Lattice):
        k = sp.floor(x)
        fraction = x - k
        whole = sp.Eq(fraction, 0) if fraction.free_symbols < x.free_symbols else sp.Eq(k, x, evaluate=False)
        return v.when(k == x or whole, p.table_mass(law, k))
    if kind in _TABLES and isinstance(law, Lattice | v.Ensemble):
        return _TABLES[kind](law, sp.floor(x) if isinstance(law, Lattice) else x)
    return _truncated(kind, law, x) if isinstance(law, v.Truncated) and kind in (*_TABLES, v.pdf) else None


def _truncated(kind: type, law: v.Truncated, x: Expr) -> Expr:
    whole, a, b = law.args
    kept = _closed(whole, a, b)
    if kind is v.cdf:
        return law.confined(x, 0, _closed(whole, a, x) / kept, 1)
    if kind is v.sf:
        return law.confined(x, 1, _half_open(whole, x, b) / kept, 0)
    return law.confined(x, 0, kind(whole, x) / kept, 0, closed=True)


@rearranged.register
def _box_mass(term: v.box_mass) -> Expr | None:
    law, centre, radius = term.args
    if law.dimension != 1:
        return None
    lo, hi = centre - radius, centre + radius
    difference = _closed(law, lo, hi)
    # As a product, the mass of a box in a light tail can be bounded while the box moves far.
    match law:
        case v.Logistic(s=s):
            return v.cdf(law, hi) * v.sf(law, lo) * (1 - sp.exp(-2 * radius / s))
        case v.Laplace(mu=mu, b=b):
            share = 1 - sp.exp(-2 * radius / b)
            return sp.Piecewise(
                (v.sf(law, lo) * share, lo > mu), (v.cdf(law, hi) * share, hi < mu), (difference, True)
            )
        case v.Normal(mu=mu, sigma=sigma):
            z, r = (length / (sigma * sp.sqrt(2)) for length in (centre - mu, radius))
            *tails, average = difference.args
            return p.either(*tails, _far_normal_box(z, r), _far_normal_box(-z, r), average)
    return difference


def _far_normal_box(z: Expr, r: Expr) -> Expr:
    return sp.exp(-((z - r) ** 2)) * (p.far_erfcx(z - r) - sp.exp(-4 * z * r) * p.far_erfcx(z + r)) / 2


def _closed(law: Distribution, lo: Expr, hi: Expr) -> Expr:
    return _half_open(law, lo, hi) + (v.mass(law, lo) if law.has_atoms and lo != -oo else 0)


def _half_open(law: Distribution, lo: Expr, hi: Expr) -> Expr:
    """P(lo < X <= hi), from whichever tail does not cancel."""
    if lo == -oo:
        return sp.S.One if hi == oo else v.cdf(law, hi)
    if hi == oo:
        return v.sf(law, lo)
    ways = [v.cdf(law, hi) - v.cdf(law, lo), v.sf(law, lo) - v.sf(law, hi)]
    s = sp.Dummy("s")
    if not law.has_atoms:
        ways.append((hi - lo) * p.mean_value(v.pdf(law, s), s, lo, hi))
    elif isinstance(law, Lattice):
        first, last = sp.floor(lo) + 1, sp.floor(hi)
        ways.append(v.weigh(last - first + 1, p.mean_value(p.table_mass(law, s), s, first, last)))
    return p.either(*ways)


@rearranged.register
def _difference(term: sp.Add) -> Expr | None:
    """1 - cdf and cdf - cdf, which cancel in the upper tail."""
    for taken in (-part for part in term.args if part.is_Mul and isinstance(-part, v.cdf)):
        law, lo = taken.args
        for whole in term.args if type(law).sf is not Distribution.sf or isinstance(law, Lattice) else ():
            if whole == 1 or (isinstance(whole, v.cdf) and whole.law == law):
                return term - whole + taken + _half_open(law, lo, oo if whole == 1 else whole.x)
    return None


def one_fraction(term: sp.Add) -> Expr | None:
    """1 - (e**x - 1)/(e**x + 1) as 2/(e**x + 1), if terms that may be large cancel exactly in that form."""
    whole, part = term.as_coeff_Add()
    above, below = sp.fraction(part)
    if not whole or not below.is_Add or term.has(Term):
        return None
    rest = sp.Add(*(sp.expand_mul(side, deep=False) for side in (whole * below, above)))
    gone = below.as_coefficients_dict().keys() - rest.as_coefficients_dict().keys()
    return rest / below if rest and any(x.free_symbols for x in gone) else None


@rearranged.register
def _almost_surely(term: v.almost_surely) -> sp.Basic:
    failure = v.when(term.body, 0, 1)
    return sp.Eq(v.expected(failure, term.variable, term.law), 0, evaluate=False)


@rearranged.register
def _crps(term: v.crps) -> Expr | None:
    return p.either(p.table_crps(*term.args), term.definition()) if isinstance(term.law, v.Ensemble) else None


@rearranged.register
def _fair_crps(term: v.fair_crps) -> Expr:
    """The spread of the members is their mean error less their CRPS."""
    xs, y, i = term.xs, term.y, sp.Dummy("i")
    score, n = v.crps(v.Ensemble(xs), y), v.size(xs)
    return score - (over_outcomes(abs(v.entry(xs, i) - y), i, xs) / n - score) / (n - 1)


@rearranged.register
def _of_independent_laws(term: OfLaws) -> Expr | None:
    if not all(isinstance(law, v.Independent) for law in term.args):
        return None
    return sp.Add(*(term.func(*parts) for parts in zip(*(law.laws for law in term.args), strict=True)))


@rearranged.register
def _expected(term: v.expected) -> Expr | None:
    body, y, law = term.args
    if y not in body.free_symbols:
        return body
    if not isinstance(law, Law):
        return None
    terms = [part.as_independent(y, as_Add=False) for part in sp.Add.make_args(body)]
    scores = [(c, score) for c, score in terms if _scores_outcome(score, y)]
    if not scores:
        return _averaged(term)
    rest = sp.Add(*(c * other for c, other in terms if (c, other) not in scores))
    return sp.Add(
        *(v.weigh(c, _expected_score(score, y, law)) for c, score in scores), v.expected(rest, y, law)
    )


def _scores_outcome(score: Expr, y: sp.Symbol) -> bool:
    if not isinstance(score, OverThresholds) or not (line := linear(score.y, y)) or not line[0].is_nonzero:
        return False
    return y not in score.func(score.law, 0, *score.args[2:]).free_symbols


def _expected_score(score: OverThresholds, y: sp.Symbol, law: Distribution) -> Expr:
    """By Tonelli's theorem, the integral over thresholds of the expected binary loss."""
    x = sp.Dummy("x")
    truth = law if score.y == y else v.Affine(law, score.y.subs(y, 0), score.y.diff(y))
    below, above = v.cdf(score.law, x), v.sf(score.law, x)
    loss = v.weigh(v.cdf(truth, x), score.binary(above, below)) + v.weigh(
        v.sf(truth, x), score.binary(below, above)
    )
    return v.integral(v.weigh(score.weight(x), loss), x, -oo, oo)


def standardised(law: Law) -> v.Affine | None:
    """A law as a shift and stretch of one with no location or scale."""
    match law:
        case v.Normal() | v.Logistic() | v.Laplace() | v.Gumbel() | v.StudentT() | v.GEV() | v.GPD():
            return v.Affine(law.func(*law.args[:-2], 0, 1), *law.args[-2:])
        case v.Exponential() | v.Gamma():
            return v.Affine(law.func(*law.args[:-1], 1), 0, 1 / law.rate)
        case v.Uniform():
            return v.Affine(v.Uniform(0, 1), law.a, law.b - law.a)
    return None


def complement(probability: Expr) -> Expr | None:
    """One minus the probability, without the subtraction."""
    match probability:
        case v.cdf(args=(law, x)) | v.sf(args=(law, x)):
            return (v.sf if isinstance(probability, v.cdf) else v.cdf)(law, x)
        case v.box_mass(args=(law, centre, radius)) if not law.has_atoms:
            return v.cdf(law, centre - radius) + v.sf(law, centre + radius)
    return None


def _averaged(term: v.expected) -> Expr:
    """An expectation as sums and integrals, by the way that its law is built."""
    law, y, at = term.law, sp.Dummy("y"), term.at
    match law:
        case Continuous():
            return v.integral(v.weigh(v.pdf(law, y), at(y)), y, -oo, oo)
        case Lattice():
            k = sp.Dummy("k", integer=True)
            return v.summed(v.weigh(v.mass(law, k), at(k)), k, 0, oo)
        case v.Point():
            return at(law.a)
        case v.Ensemble():
            return over_outcomes(v.weigh(law.weight(y), at(v.entry(law.xs, y))), y, law.xs)
        case v.Mixture():
            parts = zip(law.weights, law.laws, strict=True)
            return sp.Add(*(v.weigh(w, v.expected(at(y), y, part)) for w, part in parts))
        case v.Affine():
            return v.expected(at(law.shift + law.scale * y), y, law.law)
        case v.Truncated(args=(whole, a, b)):
            inside = sp.And(a == -oo or y >= a, b == oo or y <= b)
            return v.expected(p.choice(inside, at(y), sp.S.Zero), y, whole) / _closed(whole, a, b)
        case v.Censored(args=(whole, a, b)):
            inside = sp.And(a == -oo or y > a, b == oo or y < b)
            ends = (v.weigh(v.mass(law, end), at(end)) for end in (a, b) if end not in (oo, -oo))
            return sp.Add(v.expected(p.choice(inside, at(y), sp.S.Zero), y, whole), *ends)
        case v.Independent():
            ys = [sp.Dummy("y") for _ in law.laws]
            result = at(sp.Tuple(*ys))
            for coordinate, part in zip(ys, law.laws, strict=True):
                result = v.expected(result, coordinate, part)
            return result
    return p.unknown()
