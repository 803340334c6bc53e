"""The simulation against its limits, scipy's quantiles and a naive loop."""

import numpy as np
import pytest
from scipy import stats

from numeric import simulate
from numeric.simulation.noise import sampler
from numeric.simulation.tabulated import Tabulated
from theorems.errors import InputError
from theorems.parser import parse

SMALL = {"trajectories": 2000, "steps": 20, "timeout": 600}


def test_the_papers_experiment():
    result = simulate(**SMALL)
    limits, gaps = [-10.6619230778, -6.0567584223, -1.4906513703], [5.5553e-10, 5.5310e-6, 0.039069]
    for radius, limit, gap in zip(result.radii, limits, gaps, strict=True):
        assert float(radius.limit) == pytest.approx(limit, abs=1e-10)
        assert float(radius.approximation - radius.limit) == pytest.approx(gap, rel=1e-4)
        assert abs(radius.mean - limit) < 4 * radius.standard_error < 0.03
        inside = (radius.band[0] <= radius.scores) & (radius.scores <= radius.band[1])
        assert inside.mean() == pytest.approx(0.95, abs=0.002)


def test_a_narrow_forecast_beats_the_truth():
    honest, narrow = (
        simulate("x/2", predictor=law, eps=1, **SMALL).radii[0] for law in ("Normal(0, 1)", "Normal(0, 0.8)")
    )
    assert (float(honest.limit), float(narrow.limit)) == pytest.approx((-0.74533, -0.72656), abs=1e-5)
    assert narrow.mean > honest.mean


def test_under_the_jittered_score_the_truth_wins():
    honest, narrow = (
        simulate("x/2", predictor=law, eps=1, jittered=True, **SMALL).radii[0]
        for law in ("Normal(0, 1)", "Normal(0, 0.8)")
    )
    assert honest.limit > narrow.limit
    assert abs(honest.mean - honest.limit) < 4 * honest.standard_error


def test_uniform_noise():
    radius = simulate("sin(x)", noise="Uniform(0, 1)", eps=0.5, **SMALL).radii[0]
    assert float(radius.limit) == pytest.approx(np.log(2) - 1)
    assert abs(radius.mean - radius.limit) < 4 * radius.standard_error


@pytest.mark.parametrize("f", ["[x[1], -sin(x[0])]", lambda x: np.stack([x[:, 1], -np.sin(x[:, 0])], axis=1)])
@pytest.mark.parametrize("block", [1, 1000])
def test_a_wrong_model_matches_a_naive_loop(f, block, monkeypatch):
    monkeypatch.setattr("numeric.simulation.run.BLOCK_DRAWS", block)
    result = simulate(
        f, model="x/2", predictor="Logistic(0, 1)", eps=0.3, start=[1, 2], trajectories=5, steps=7
    )
    random, x, scores = np.random.default_rng(0), np.array([[1.0], [2.0]]), []
    for _ in range(7):
        forecast = stats.logistic(x / 2)
        x = np.stack([x[1], -np.sin(x[0])]) + random.standard_normal((2, 5))
        scores.append(np.log(forecast.cdf(x + 0.3) - forecast.cdf(x - 0.3)).sum(axis=0))
    radius = result.radii[0]
    np.testing.assert_allclose(radius.scores, np.mean(scores, axis=0), rtol=1e-8)
    np.testing.assert_allclose(radius.running_mean, np.cumsum(np.mean(scores, axis=1)) / np.arange(1, 8))
    assert radius.limit is None


def test_an_unstable_system_keeps_its_noise():
    stable, unstable = (simulate(f, eps=1, **SMALL).radii[0].scores for f in ("x/2", "1000*x"))
    np.testing.assert_array_equal(stable, unstable)


def test_a_forecast_that_rules_out_the_noise():
    radius = simulate("0", predictor="Uniform(-1, 1)", eps=0.1, **SMALL).radii[0]
    assert (radius.mean, radius.standard_error) == (-np.inf, None)
    assert not np.isnan(radius.running_band).any()


@pytest.mark.parametrize(
    ("law", "reference"),
    [
        ("StudentT(1, 0, 1)", stats.cauchy()),
        ("Gamma(0.1, 1)", stats.gamma(0.1)),
        ("Triangular(0, 0.3, 1)", stats.triang(0.3)),
        ("Normal(1000, 0.001)", stats.norm(1000, 0.001)),
    ],
)
def test_draws_are_quantiles(law, reference):
    deviates = np.r_[np.random.default_rng(0).normal(0, 2, 500), -7, 7]
    tails = stats.norm.cdf(-abs(deviates))
    expected = np.where(deviates < 0, reference.ppf(tails), reference.isf(tails))
    np.testing.assert_allclose(sampler(parse(law))(deviates), expected, rtol=1e-6)


def test_tables_keep_kinks_jumps_and_infinities():
    def function(x):
        return np.select([x < -0.777, x < 0.123], [-np.inf, np.abs(x + 0.31)], np.exp(x))

    x = np.linspace(-2, 2, 10_001)
    np.testing.assert_allclose(Tabulated(function, -1, 1, cells=100)(x), function(x), atol=1e-8)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"f": "a*x"}, "may use only x"),
        ({"f": "[x[0], x[2]]"}, r"uses x\[2\]"),
        ({"f": "[x, x]", "dimension": 3}, "3 dimensions, but f has 2"),
        ({"f": "log(x)"}, "at step 1"),
        ({"f": "x**3", "start": 5}, "overflows"),
        ({"f": lambda x: x[:1]}, "must return the shape"),
        ({"noise": "Poisson(1)"}, "must have a density"),
        ({"predictor": "Normal(x, 1)"}, "cannot depend on x"),
        ({"noise": "FromPDF(x, x, 0, 1)"}, "must integrate to 1"),
        ({"noise": "Normal(1e9, 1e-9)", "eps": 0}, "floats are too coarse"),
        ({"noise": "Beta(0.1, 0.1)", "eps": 0}, "floats are too coarse"),
        ({"eps": "1e-400"}, "too small for floating point"),
        ({"eps": -1}, "eps"),
        ({"eps": "wide"}, "eps must be a finite number"),
        ({"steps": 0}, "steps must be"),
        ({"trajectories": 10**12}, "trajectories must be"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        simulate(**{"trajectories": 10, "steps": 10} | options)
