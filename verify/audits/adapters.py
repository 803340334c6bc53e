"""Plain signatures for functions that take labelled arrays, tables or distribution objects."""

from typing import Any

import numpy as np


def _labelled(values: Any, *last: str) -> Any:
    import xarray as xr

    values = np.asarray(values)
    leading = [f"axis{k}" for k in range(values.ndim - len(last), 0, -1)]
    return xr.DataArray(values, dims=[*leading, *last])


def scores_ensemble(y: Any, xs: Any, **options: Any) -> Any:
    from scores.probability import crps_for_ensemble

    return crps_for_ensemble(_labelled(xs, "member"), _labelled(y), "member", preserve_dims="all", **options)


def scores_tail_ensemble(y: Any, xs: Any, threshold: Any) -> Any:
    from scores.probability import tail_tw_crps_for_ensemble

    return tail_tw_crps_for_ensemble(
        _labelled(xs, "member"), _labelled(y), "member", threshold, preserve_dims="all"
    )


def scores_uniform_cdf(y: float, a: float, b: float) -> Any:
    """The CDF that rises linearly from 0 at `a` to 1 at `b`."""
    from scores.probability import crps_cdf

    return crps_cdf(_labelled([0.0, 1.0], "threshold").assign_coords(threshold=[a, b]), _labelled(y)).total


def scores_brier(y: Any, q: Any) -> Any:
    from scores.probability import brier_score

    return brier_score(_labelled(q), _labelled(y), preserve_dims="all")


def scores_quantile(y: Any, q: Any, level: float) -> Any:
    from scores.continuous import quantile_score

    return quantile_score(_labelled(q), _labelled(y), level, preserve_dims="all")


def scores_interval(y: Any, lo: Any, hi: Any, coverage: float) -> Any:
    from scores.continuous import interval_score

    return interval_score(_labelled(lo), _labelled(hi), _labelled(y), coverage, preserve_dims="all").total


def properscoring_quadrature(y: float, mu: float, sigma: float, **options: Any) -> Any:
    from properscoring import crps_quadrature
    from scipy.special import ndtr

    return crps_quadrature(y, lambda x: ndtr((x - mu) / sigma), **options)


def sklearn_categorical(y: int, p: np.ndarray, metric: str, **options: Any) -> float:
    from sklearn import metrics

    return getattr(metrics, metric)([y], [p], labels=range(len(p)), **options)
