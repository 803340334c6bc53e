"""The laws' own formulas, and the evaluator's rearrangements of them, against scipy.stats."""

import math

import numpy as np
import pytest
import sympy as sp
from scipy import stats

from numeric.balls import compile_ball
from theorems.parser import parse
from theorems.vocabulary import cdf, log_score, mass, pdf, sf
from theorems.vocabulary.node import unfold

x = sp.Symbol("x")

CONTINUOUS = {
    "Normal(1, 2)": stats.norm(1, 2),
    "Logistic(1, 2)": stats.logistic(1, 2),
    "Laplace(1, 2)": stats.laplace(1, 2),
    "StudentT(2.5, 1, 2)": stats.t(2.5, 1, 2),
    "Gumbel(1, 2)": stats.gumbel_r(1, 2),
    "TwoPieceExponential(1, 2, 0.5)": stats.laplace_asymmetric(2, 1, 1),
    "TwoPieceNormal(1, 2, 2)": stats.norm(1, 2),
    "Exponential(2)": stats.expon(scale=0.5),
    "Gamma(2.5, 2)": stats.gamma(2.5, scale=0.5),
    "Weibull(1.5, 2)": stats.weibull_min(1.5, scale=2),
    "Pareto(1.5, 2)": stats.pareto(1.5, scale=2),
    "LogNormal(1, 0.5)": stats.lognorm(0.5, scale=math.e),
    "LogLogistic(1, 0.5)": stats.fisk(2, scale=math.e),
    "LogLaplace(1, 0.5)": stats.loglaplace(2, scale=math.e),
    "Uniform(-1, 3)": stats.uniform(-1, 4),
    "Triangular(-1, 0, 3)": stats.triang(0.25, -1, 4),
    "Beta(2.5, 0.5)": stats.beta(2.5, 0.5),
    **{f"GEV({xi}, 1, 2)": stats.genextreme(-xi, 1, 2) for xi in (-0.75, 0, 0.5)},
    **{f"GPD({xi}, 1, 2)": stats.genpareto(xi, 1, 2) for xi in (-0.75, 0, 0.5)},
    "Truncated(Normal(1, 2), -1, 4)": stats.truncnorm(-1, 1.5, 1, 2),
    "Truncated(Normal(1, 2), 2, oo)": stats.truncnorm(0.5, np.inf, 1, 2),
    "Affine(Gumbel(0, 1), 1, -2)": stats.gumbel_l(1, 2),
    "FromCDF(1 - exp(-t**2/2), t, 0, oo)": stats.rayleigh(),
    "FromPDF(t*exp(-t**2/2), t, 0, oo)": stats.rayleigh(),
}
DISCRETE = {
    "Poisson(2.5)": stats.poisson(2.5),
    "Binomial(6, 0.25)": stats.binom(6, 0.25),
    "Binomial(3, 1)": stats.binom(3, 1),
    "NegativeBinomial(2.5, 0.25)": stats.nbinom(2.5, 0.25),
    "Hypergeometric(5, 3, 6)": stats.hypergeom(8, 5, 6),
    "Point(3)": stats.randint(3, 4),
    "Ensemble([3, 0, 3, 4])": stats.rv_discrete(values=([0, 3, 4], [0.25, 0.5, 0.25])),
    "Ensemble([3, 0], [0.25, 0.75])": stats.rv_discrete(values=([0, 3], [0.75, 0.25])),
    "Censored(Binomial(4, 0.5), 1, 3)": stats.rv_discrete(values=([1, 2, 3], [5 / 16, 6 / 16, 5 / 16])),
    "Truncated(Binomial(4, 0.5), 1, 3)": stats.rv_discrete(values=([1, 2, 3], [2 / 7, 3 / 7, 2 / 7])),
    "Affine(Binomial(3, 0.25), 3, -1)": stats.binom(3, 0.75),
    "Mixture([Point(0), Point(1)], [0.75, 0.25])": stats.bernoulli(0.25),
}


def assert_agrees(term, reference, points):
    for form in (term, unfold(term)):
        function = compile_ball(form, [x])
        assert [float(function([point])) for point in points] == pytest.approx(reference(points), rel=1e-9)


@pytest.mark.parametrize("text", CONTINUOUS)
def test_continuous_laws(text):
    law, peer = parse(text), CONTINUOUS[text]
    for query, reference in ((cdf, peer.cdf), (sf, peer.sf), (pdf, peer.pdf)):
        assert_agrees(query(law, x), reference, [-5.5, -0.5, 0.25, 0.75, 1.5, 2.5, 3.5, 9.0])


@pytest.mark.parametrize("text", DISCRETE)
def test_discrete_laws(text):
    law, peer = parse(text), DISCRETE[text]
    for query, reference in ((cdf, peer.cdf), (sf, peer.sf), (mass, peer.pmf)):
        assert_agrees(query(law, x), reference, [-1, 0, 0.5, 1, 2, 3, 4, 5, 9])


@pytest.mark.parametrize(
    ("text", "end", "density"),
    [
        ("LogNormal(0, 1)", 0, 0),
        ("LogLogistic(0, 0.5)", 0, 0),
        ("LogLogistic(1, 1)", 0, 1 / math.e),
        ("LogLaplace(0, 1)", 0, 0.5),
        ("LogLaplace(0, 2)", 0, math.inf),
        ("GEV(0.5, 0, 1)", -2, 0),
        ("GEV(-1, 0, 1)", 1, 1),
        ("GPD(-2, 0, 1)", 0.5, math.inf),
        ("Gamma(1, 2)", 0, 2),
        ("Gamma(0.5, 2)", 0, math.inf),
        ("Beta(3, 1)", 1, 3),
        ("Weibull(2, 1)", 0, 0),
        ("Triangular(0, 0, 1)", 0, 2),
    ],
)
def test_the_density_at_an_end_is_its_limit(text, end, density):
    assert math.exp(float(compile_ball(log_score(parse(text), end))())) == pytest.approx(density)
