"""Terms of discrete laws as sums that take one pass over the atoms."""

from collections.abc import Callable
from functools import partial

import sympy as sp
from sympy import Expr, oo

from numeric.arrays.rewriting import words
from numeric.balls.primitives import choice
from theorems import vocabulary as v
from theorems.vocabulary.distribution import Query
from theorems.vocabulary.scores import OverThresholds


def step_by_step(score: OverThresholds) -> Expr:
    """A score of a law with finitely many atoms. Between two of them, its CDF is constant."""
    law, k = score.law, sp.Dummy("k")
    point: Callable[[Expr], Expr]
    if isinstance(law, v.Ensemble):
        first, last = sp.S.Zero, v.size(law.xs) - 1
        point = partial(words.ranked, law.xs, law.xs)
        mass = law.weight if law.weights is None else partial(words.ranked, law.weights, law.xs)
    else:
        (first, last), point, mass = law.support, lambda k: k, law.inner_mass
    below, above = words.so_far(mass(k), k), words.from_here(mass(k + 1), k)

    def loss(wrong: Expr, right: Expr, lo: Expr, hi: Expr) -> Expr:
        x = sp.Dummy("x")
        width = hi - lo if score.w is None else v.integral(score.weight(x), x, lo, hi)
        value = score.binary(wrong, right)
        return choice(
            sp.Lt(lo, hi, evaluate=False), v.weigh(width, oo if value.has(sp.zoo) else value), sp.S.Zero
        )

    y, lo, hi, zero, one = score.y, point(k), point(k + 1), sp.S.Zero, sp.S.One
    between = loss(below, above, lo, sp.Min(hi, y, evaluate=False))
    between += loss(above, below, sp.Max(lo, y, evaluate=False), hi)
    outside = loss(one, zero, y, point(first)) + loss(one, zero, point(last), y)
    return v.summed(between, k, first, last - 1) + outside


def ranked_probability(score: v.rps) -> Expr:
    """Each error is the probability on the wrong side of a threshold, so none is a difference."""
    p, k = score.p, sp.Dummy("k")
    wrong = choice(score.y <= k, words.from_here(v.entry(p, k + 1), k), words.so_far(v.entry(p, k), k))
    return v.summed(wrong**2, k, 0, v.size(p) - 2)


def tail(query: Query) -> Expr:
    """The CDF or the survival function of a law on the integers."""
    law, k, j = query.law, sp.floor(query.x), sp.Dummy("j")
    lo, hi = law.support
    match law:
        case v.Poisson(args=(mean,)):
            below, above = v.gamma_q(k + 1, mean), v.gamma_p(k + 1, mean)
        case v.Binomial(args=(n, p)):
            below, above = v.beta_i(n - k, k + 1, 1 - p), v.beta_i(k + 1, n - k, p)
        case v.NegativeBinomial(args=(n, p)):
            below, above = v.beta_i(n, k + 1, p), v.beta_i(k + 1, n, 1 - p)
        case _:
            below, above = v.summed(law.inner_mass(j), j, lo, k), v.summed(law.inner_mass(j), j, k + 1, hi)
    before, inside, after = (0, below, 1) if isinstance(query, v.cdf) else (1, above, 0)
    return sp.Piecewise((before, k < lo), (after, hi != oo and k >= hi), (inside, True))


def mean(term: v.expected) -> Expr:
    """An expectation under a law on the integers."""
    k, (lo, hi) = sp.Dummy("k", integer=True), term.law.support
    mass = term.law.inner_mass(k)
    weighted = v.weigh(mass, term.at(k))
    return words.lattice_mean(sp.Tuple(weighted, mass), k) if hi == oo else v.summed(weighted, k, lo, hi)
