"""Two forecasters compared by their direct scores, their Kullback complex and the Pareto exchange."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from numeric.arrays.running.vectors import row_sums
from numeric.awards import Status, exchange_rows
from numeric.quantities import (
    KullbackComplex,
    complementary_log_score,
    complex_from_previsions,
    log_score,
    previsions,
)
from numeric.tables import Forecasts, read_forecasts
from theorems.errors import InputError

BLOCK_ENTRIES = 2**16
COMPLEX_DECIMALS = 12


@dataclass(frozen=True, eq=False)
class Forecaster:
    """One side's results. Scores are rewards, summed over the rows without gaps."""

    total_log_score: float
    pareto_score: float
    log_score: float
    complementary_log_score: float
    finite_total_log_score: float  # over the rows where both sides' scores are finite
    zero_probability_rows: int  # the outcome had probability 0, so the score is -inf
    zero_award_rows: int  # exchanged, with an award of exactly 0
    kullback_complex: KullbackComplex | None  # from this side, averaged over the rows with equal supports
    scores: np.ndarray = field(repr=False)  # each row's total log score, NaN for a gap
    awards: np.ndarray = field(repr=False)  # each row's award, NaN where the row takes no part


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `scoreproof compare` prints, with each row's part in it."""

    rows: int
    rows_complete: int
    rows_finite: int
    rows_same_support: int
    rows_exchanged: int
    rows_left_out: Mapping[str, int]
    forecasters: Mapping[str, Forecaster]
    status: np.ndarray = field(repr=False)


def pareto_exchange(
    p: ArrayLike | os.PathLike[str],
    q: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    forecasters: Sequence[str] | None = None,
) -> Comparison:
    """Compare the forecasts `p` and `q` of the outcomes `y`, or those in the file whose path is given alone.

    Arrays broadcast, with pmvs on the last axis, outcomes counted from 0 and NaN for a gap. `forecasters`
    names the two sides, or chooses them from a file that has more.

    >>> sides = pareto_exchange([0.5, 0.3, 0.2], [0.2, 0.2, 0.6], 0).forecasters
    >>> round(sides["p"].pareto_score, 10), round(sides["q"].pareto_score, 10)
    (2.7247448714, -1.9232778659)
    """
    if isinstance(p, str | os.PathLike) and q is None and y is None:
        return _compare(read_forecasts(p, forecasters))
    if q is None or y is None:
        raise InputError("give the forecasts p and q and the outcomes y, or the path of a file alone")
    names = tuple(forecasters or "pq")
    if len(names) != 2 or names[0] == names[1]:
        raise InputError(f"forecasters must be two different names, not {forecasters!r}")
    return _compare(_checked(names, _floats(p, "p"), _floats(q, "q"), _floats(y, "y")))


def _floats(given: object, name: str) -> np.ndarray:
    """Narrow floats keep their type, which tells how they were rounded."""
    try:
        array: np.ma.MaskedArray = np.ma.asarray(given)
        return np.ma.filled(array if array.dtype in (np.float16, np.float32) else array.astype(float), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None


def _checked(names: tuple[str, ...], p: np.ndarray, q: np.ndarray, y: np.ndarray) -> Forecasts:
    if p.shape[-1:] != q.shape[-1:] or p.ndim == 0 or p.shape[-1] < 2:
        raise InputError(f"p and q need the same categories, two or more; got shapes {p.shape} and {q.shape}")
    size = p.shape[-1]
    for name, pmv in (("p", p), ("q", q)):
        if (pmv < 0).any():
            raise InputError(f"{name} has a negative entry, {np.nanmin(pmv)}")
        total = pmv.sum(axis=-1, dtype=float)
        if (off := np.argwhere(np.abs(total - 1) > size * np.finfo(pmv.dtype).eps)).shape[0]:
            row = f"{name}{off[0].tolist() or ''}"
            raise InputError(f"{row} must sum to 1, but sums to {total[tuple(off[0])]}")
    if (unknown := y[~np.isin(y, np.arange(size)) & ~np.isnan(y)]).size:
        raise InputError(f"y must be an integer from 0 to {size - 1}, not {unknown[0]:g}")
    try:
        shape = np.broadcast_shapes(p.shape[:-1], q.shape[:-1], y.shape)
    except ValueError:
        raise InputError(f"the rows of p {p.shape}, q {q.shape} and y {y.shape} do not match") from None
    if 0 in shape:
        raise InputError("there are no rows to compare")
    p, q = (np.broadcast_to(pmv, (*shape, size)).reshape(-1, size) for pmv in (p, q))
    return Forecasts(names, p, q, np.broadcast_to(y, shape).ravel())


def _compare(forecasts: Forecasts) -> Comparison:
    names, p, q, y = forecasts
    status = np.empty(len(y), np.int8)
    awards, logs, complements = np.full((3, 2, len(y)), np.nan)
    step = 1 + BLOCK_ENTRIES // p.shape[-1]

    def fill(start: int) -> np.ndarray:
        """Scores one block of rows, and gives the sums of its previsions."""
        block = slice(start, start + step)
        status[block], awards[0, block], awards[1, block] = exchange_rows(p[block], q[block], y[block])
        whole = start + np.flatnonzero(status[block] != Status.GAP)
        pmvs = _normalised(p[whole]), _normalised(q[whole])
        for side, pmv in enumerate(pmvs):
            logs[side, whole] = log_score(pmv, y[whole])
            complements[side, whole] = complementary_log_score(pmv, y[whole])
        alike = status[whole] != Status.DIFFERENT_SUPPORTS
        return np.sum(previsions(*(pmv[alike] for pmv in pmvs)), axis=1)

    first = fill(0)  # alone, since it compiles the scores
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        expectations = sum(pool.map(fill, range(step, len(y), step)), first)

    counts = np.bincount(status, minlength=len(Status)).tolist()
    complete = len(y) - counts[Status.GAP]
    same_support = complete - counts[Status.DIFFERENT_SUPPORTS]
    scores = logs + complements
    finite = np.isfinite(scores).all(axis=0)
    sides = {
        name: Forecaster(
            total_log_score=float(np.nansum(scores[side])),
            pareto_score=float(np.nansum(awards[side])),
            log_score=float(np.nansum(logs[side])),
            complementary_log_score=float(np.nansum(complements[side])),
            finite_total_log_score=float(scores[side, finite].sum()),
            zero_probability_rows=int(np.isinf(logs[side]).sum()),
            zero_award_rows=int((awards[side] == 0).sum()),
            kullback_complex=_mean_complex(np.roll(expectations, 2 * side), same_support),
            scores=scores[side],
            awards=awards[side],
        )
        for side, name in enumerate(names)
    }
    left_out = {reason.name.lower(): counts[reason] for reason in Status if reason is not Status.EXCHANGED}
    return Comparison(
        rows=len(y),
        rows_complete=complete,
        rows_finite=int(finite.sum()),
        rows_same_support=same_support,
        rows_exchanged=counts[Status.EXCHANGED],
        rows_left_out=left_out,
        forecasters=sides,
        status=status,
    )


def _normalised(rows: np.ndarray) -> np.ndarray:
    return rows / row_sums(rows.astype(float, copy=False))[:, None]


def _mean_complex(summed_previsions: np.ndarray, rows: int) -> KullbackComplex | None:
    """Differences of previsions are quick on any data, but hold only so many decimal places."""
    if not rows:
        return None
    measures = complex_from_previsions(summed_previsions / rows)
    return KullbackComplex(*(round(float(x), COMPLEX_DECIMALS) + 0.0 for x in measures))
