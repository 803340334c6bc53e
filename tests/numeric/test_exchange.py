"""The exchange against the paper's definitions, evaluated naively at 400 digits."""

from itertools import product

import mpmath as mp
import numpy as np
import pytest

from numeric import pareto_exchange
from theorems.errors import InputError


def total_log_score(p, y):
    return mp.fsum(mp.log(x if i == y else 1 - x) for i, x in enumerate(p))


@mp.workdps(400)
def award(own, other, y):
    support = [i for i, x in enumerate(own) if x]
    own, other = ([mp.mpf(pmv[i]) / mp.fsum(pmv) for i in support] for pmv in (own, other))
    scores = [total_log_score(other, i) for i in range(len(other))]
    gains = [score - mp.fdot(other, scores) for score in scores]
    if abs(prevision := mp.fdot(own, gains)) < mp.mpf("1e-350"):
        return 0
    spreads = [
        mp.sqrt(mp.fdot(pmv, [g**2 for g in gains]) - mp.fdot(pmv, gains) ** 2) for pmv in (own, other)
    ]
    return float(mp.sign(prevision) * sum(gains[support.index(y)] / spread for spread in spreads))


def awards(p, q, y):
    return [side.awards for side in pareto_exchange(p, q, y).forecasters.values()]


def test_worked_example():
    to_p, to_q = awards([0.5, 0.3, 0.2], [0.2, 0.2, 0.6], 0)
    assert (to_p[0], to_q[0]) == pytest.approx((2.72474487139159, -1.92327786587059), rel=1e-14)


def test_forecasts_in_tenths_match_exact_arithmetic():
    """Ties abound on this grid, and a float's sign would pick sides in them."""
    tenths = [pmv for pmv in product(range(1, 9), repeat=3) if sum(pmv) == 10]
    p, q = np.array(list(product(tenths, tenths[::3]))).swapaxes(0, 1)
    exact = [award(own, other, 1) for own, other in zip(p.tolist(), q.tolist(), strict=True)]
    assert exact.count(0) > 20
    np.testing.assert_allclose(awards(p / 10, q / 10, 1)[0], exact, rtol=1e-12)
    np.testing.assert_allclose(awards(np.float32(p / 10), np.float32(q / 10), 1)[0], exact, rtol=1e-4)


@pytest.mark.parametrize(
    ("p", "q"),
    [
        ([0.6, 0.3, 0.1], [0.6, 0.2, 0.2]),
        ([1 / 2, 1 / 3, 1 / 6], [1 / 2, 1 / 4, 1 / 4]),
        ([0.6, 0.3999, 1 - 0.6 - 0.3999], [0.49995, 0.49995, 0.0001]),
    ],
)
def test_rounding_picks_no_side(p, q):
    to_p, to_q = awards(p, q, 0)
    assert to_p == 0 != to_q


def test_decimal_rounding_picks_no_side(tmp_path):
    (path := tmp_path / "t.csv").write_text("outcome,p_a,p_b,p_c,q_a,q_b,q_c\na,0.5,0.33,0.16,0.5,0.25,0.25")
    result = pareto_exchange(path)
    assert (result.rows_exchanged, result.forecasters["p"].pareto_score) == (1, 0)


@pytest.mark.parametrize(
    ("p", "q"),
    [
        ([0.6 + 1e-12, 0.3 - 1e-12, 0.1], [0.6, 0.2, 0.2]),
        ([1, 1e-20, 1e-25], [1, 1e-30, 1e-22]),
        ([1e-300, 0.3, 0.7], [0.2, 1e-300, 0.8]),
        ([0.2, 0.3, 0.5], [1 / 3 + 1e-9, 1 / 3, 1 / 3 - 1e-9]),
        ([0.2, 0, 0.8], [0.6, 0, 0.4]),
    ],
)
def test_hard_forecasts(p, q):
    np.testing.assert_allclose(np.ravel(awards(p, q, 0)), [award(p, q, 0), award(q, p, 0)], rtol=1e-12)


def test_rows_are_counted_by_reason():
    rows = [
        ([0.5, 0.3, 0.2], [0.2, 0.2, 0.6], 0),
        ([0.5, 0.3, 0.2], [np.nan] * 3, 0),
        ([0.5, 0.3, 0.2], [0.2, 0.2, 0.6], np.nan),
        ([0.5, 0.3, 0.2], [0.4, 0.6, 0], 2),
        ([0.7, 0.3, 0], [0.4, 0.6, 0], 2),
        ([0.5, 0.3, 0.2], [1 / 3, 1 / 3, 1 - 2 / 3], 0),
        ([1, 0, 0], [1, 0, 0], 0),
    ]
    result = pareto_exchange(*zip(*rows, strict=True))
    assert (result.rows, result.rows_complete, result.rows_exchanged) == (7, 5, 1)
    reasons = {"gap": 2, "different_supports": 1, "outcome_outside_support": 1, "zero_variance": 2}
    assert result.rows_left_out == reasons
    p, q = result.forecasters.values()
    assert (p.zero_probability_rows, q.zero_probability_rows) == (1, 2)
    assert p.total_log_score == q.total_log_score == -np.inf
    assert p.finite_total_log_score == pytest.approx(2 * np.log(0.5 * 0.7 * 0.8))
    assert p.pareto_score == pytest.approx(2.72474487139159)
    assert p.kullback_complex.divergence + q.kullback_complex.divergence == pytest.approx(
        p.kullback_complex.symmetric
    )


def test_blocks_join(monkeypatch):
    random = np.random.default_rng(0)
    rows = *random.dirichlet([1, 1, 1], (2, 50)), random.integers(3, size=50)
    whole = pareto_exchange(*rows).forecasters["q"]
    monkeypatch.setattr("numeric.exchange.BLOCK_ENTRIES", 20)
    pieces = pareto_exchange(*rows).forecasters["q"]
    np.testing.assert_allclose([whole.awards, whole.scores], [pieces.awards, pieces.scores], rtol=1e-13)
    assert whole.kullback_complex == pytest.approx(pieces.kullback_complex)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (([0.5, 0.6], [0.5, 0.5], 0), "p must sum to 1"),
        (([0.5, 0.5], [[0.5, 0.5], [0.5, 0.4]], 0), r"q\[1\] must sum to 1"),
        (([1.5, -0.5], [0.5, 0.5], 0), "p has a negative"),
        (([0.5, 0.5], [0.5, 0.5], -1), "y must be an integer from 0 to 1"),
        (([0.5, 0.5], [0.5, 0.5], 0.5), "y must be an integer"),
        (([0.5, 0.5], [0.5, 0.25, 0.25], 0), "same categories"),
        (([[0.5, 0.5]] * 2, [0.5, 0.5], [0, 1, 0]), "do not match"),
        (([0.5, 0.5], [0.5, 0.5], "dry"), "y must be an array of numbers"),
        (([0.5, 0.5],), "give the forecasts"),
    ],
)
def test_bad_input(args, message):
    with pytest.raises(InputError, match=message):
        pareto_exchange(*args)
