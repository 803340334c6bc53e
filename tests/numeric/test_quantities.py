"""The named functions against the papers' formulas."""

import pickle

import numpy as np
import pytest
from scipy import integrate, stats

import numeric
from theorems.errors import InputError

P, Q = np.random.default_rng(0).dirichlet([1, 1, 1, 1], (2, 20))
SCORES = {"total": "total_log_score", "log": "log_score", "complementary": "complementary_log_score"}


def close(got, expected):
    np.testing.assert_allclose(got, expected, rtol=1e-9)


def test_scores_and_entropies():
    close(numeric.log_score(P, 1), np.log(P[:, 1]))
    close(numeric.complementary_log_score(P, 1), np.log(1 - P[:, [0, 2, 3]]).sum(axis=1))
    close(numeric.total_log_score([0.5, 0.5], 0), -2 * np.log(2))
    close(numeric.total_log_score([1, 0, 0], [0, 1]), [0, -np.inf])
    close(numeric.entropy(P), stats.entropy(P, axis=1))
    close(numeric.extropy(P), -((1 - P) * np.log(1 - P)).sum(axis=1))


@pytest.mark.parametrize("part", SCORES)
def test_previsions_are_expected_scores_and_map_to_the_complex(part):
    score = getattr(numeric, SCORES[part])
    pairs = [(P, P), (P, Q), (Q, Q), (Q, P)]
    expected = [sum(truth[:, y] * score(forecast, y) for y in range(4)) for truth, forecast in pairs]
    measures = numeric.kullback_complex(P, Q, part=part)
    close(numeric.previsions(P, Q, part=part), expected)
    close(numeric.complex_from_previsions(expected), measures)
    close(numeric.previsions_from_complex(measures), expected)


def test_previsions_broadcast():
    assert np.shape(numeric.previsions(P[0], Q)) == (4, 20)


def test_close_forecasts_keep_their_divergence():
    step = 2.0**-40
    close(numeric.kullback_complex([0.5 + step, 0.5 - step], [0.5, 0.5]).divergence, 4 * step**2)


def test_unequal_supports():
    p, q = [0.5, 0.5, 0], [0.25, 0.25, 0.5]
    expected = [np.inf, np.log(2), np.inf, np.inf]
    close(numeric.kullback_complex(p, q, part="log"), expected)
    close(numeric.complex_from_previsions(numeric.previsions(p, q, part="log")), expected)


def test_eps_log_score_in_two_dimensions():
    y, law = np.array([[0.3, -1], [2, 0.5]]), "Independent([Normal(mu, 2), Laplace(0, 1)])"
    first, second = stats.norm([0, 1], 2), stats.laplace()
    masses = [one.cdf(x + 0.1) - one.cdf(x - 0.1) for one, x in zip((first, second), y.T, strict=True)]
    close(numeric.eps_log_score(law, y, 0.1, mu=[0, 1]), np.log(masses).sum(axis=0))
    close(numeric.eps_log_score(law, y, 0, mu=[0, 1]), first.logpdf(y[:, 0]) + second.logpdf(y[:, 1]))


def test_jittered_score_is_a_mean_over_outcomes():
    area, _ = integrate.quad(lambda x: np.log(stats.norm.cdf(x + 1) - stats.norm.cdf(x - 1)), -0.5, 1.5)
    close(numeric.jittered_log_score("Normal(0, 1)", 0.5, 1), area / 2)


def test_properization_maps():
    close(numeric.ad_map([0.1, 0.5], 1), [0.25, 0.5])
    close(numeric.power_map([0, 0.1, 1], 3), [0, 0.25, 1])


def test_functions_pickle():
    assert pickle.loads(pickle.dumps(numeric.entropy)) is numeric.entropy


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: numeric.previsions(P, Q, part="both"), "part must be"),
        (lambda: numeric.complex_from_previsions([1, 2]), "expected 4"),
        (lambda: numeric.eps_log_score("Normal(mu, 1)", 0, 1), "expected mu; got none"),
        (lambda: numeric.eps_log_score("x + 1", 0, 1), "must be a distribution"),
        (lambda: numeric.eps_log_score("Normal(0, 1)", 0, -1), "eps"),
        (lambda: numeric.eps_log_score("Independent([Point(0), Point(1)])", [0, 0, 0], 1), "last axis"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
