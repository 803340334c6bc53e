"""The awards of the Pareto exchange of Lad and Sanfilippo, for rows of two forecasts and an outcome.

The total log score of q is logit(q[y]) plus a constant, so net gains and variances need only the log odds.
"""

from enum import IntEnum

import numpy as np


class Status(IntEnum):
    """Whether a row takes part in the exchange, or the first reason why not."""

    EXCHANGED = 0
    GAP = 1
    DIFFERENT_SUPPORTS = 2
    OUTCOME_OUTSIDE_SUPPORT = 3
    ZERO_VARIANCE = 4


class _Forecast:
    """Rows of pmvs with their log odds, and how far rounding may have moved them."""

    def __init__(self, written: np.ndarray) -> None:
        self.eps = float(np.finfo(written.dtype).eps)
        written = written.astype(float)
        total = written.sum(axis=0)
        self.pmv = written / total
        self.odds = _relative_log_odds(written)
        # An entry may be 1 minus the rest, with an absolute error, but a tiny one keeps some digits.
        smaller = np.minimum(self.pmv, 1 - self.pmv)
        self.noise = 4 * np.minimum(self.eps / smaller, self.eps**0.5)
        # A row that misses 1 shows how coarsely it was rounded.
        self.doubt = self.pmv * (self.noise + 2 * np.abs(total - 1))
        self.is_flat = (-self.odds <= 2 * self.noise).all(axis=0)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return (self.pmv * values).sum(axis=0)

    def deviation(self, values: np.ndarray) -> np.ndarray:
        return np.sqrt(self.mean((values - self.mean(values)) ** 2))


def exchange_rows(p: np.ndarray, q: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's status, and its awards to p and to q, which are NaN where it takes no part."""
    p, q = np.ascontiguousarray(p.T), np.ascontiguousarray(q.T)  # numpy sums a short last axis slowly
    outcome = np.nan_to_num(y).astype(int), np.arange(len(y))
    with np.errstate(all="ignore"):
        first, second = _Forecast(p), _Forecast(q)
        awards = _award(first, second, outcome), _award(second, first, outcome)
    reasons = {
        Status.GAP: np.isnan(y) | np.isnan(p + q).any(axis=0),
        Status.DIFFERENT_SUPPORTS: ((p > 0) != (q > 0)).any(axis=0),
        Status.OUTCOME_OUTSIDE_SUPPORT: p[outcome] == 0,
        Status.ZERO_VARIANCE: first.is_flat | second.is_flat,
    }
    status = np.select(list(reasons.values()), list(reasons), Status.EXCHANGED).astype(np.int8)
    to_p, to_q = (np.where(status == Status.EXCHANGED, award, np.nan) for award in awards)
    return status, to_p, to_q


def _award(own: _Forecast, other: _Forecast, outcome: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """The other's net gain, bought or sold as one's own prevision of it advises, in standard deviations."""
    odds, difference = other.odds, own.pmv - other.pmv
    prevision = (difference * odds).sum(axis=0)
    rounding = ((own.doubt + other.doubt) * -odds + np.abs(difference) * other.noise).sum(axis=0)
    net_gain = odds[outcome] - other.mean(odds)
    scaled = net_gain / own.deviation(odds) + net_gain / other.deviation(odds)
    return np.where(np.abs(prevision) > rounding, np.sign(prevision) * scaled, 0)


def _relative_log_odds(pmv: np.ndarray) -> np.ndarray:
    """logit(p[i]) - logit(max p) on the support and 0 off it, without cancellation near 1 or near a tie."""
    top = pmv.max(axis=0)
    is_top = np.arange(len(pmv))[:, None] == pmv.argmax(axis=0)
    rest = np.where(is_top, 0, pmv).sum(axis=0)
    gap = top - pmv

    def log_growth(base: np.ndarray) -> np.ndarray:
        return np.where(gap < base, np.log1p(gap / base), np.log(base + gap) - np.log(base))

    return np.where((pmv > 0) & (gap > 0), -log_growth(pmv) - log_growth(rest), 0)
