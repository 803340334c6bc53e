"""Evaluates any expression of the vocabulary: as Arb balls, in mpmath, or on numpy arrays."""

from importlib import import_module
from typing import Any

# Each name loads on first use, so that `scoreproof --help` and each command start quickly.
_HOMES = {
    "pareto_exchange": "exchange",
    "simulate": "simulation",
    **dict.fromkeys(
        [
            "log_score",
            "complementary_log_score",
            "total_log_score",
            "entropy",
            "extropy",
            "previsions",
            "kullback_complex",
            "complex_from_previsions",
            "previsions_from_complex",
            "eps_log_score",
            "jittered_log_score",
            "ad_map",
            "power_map",
        ],
        "quantities",
    ),
    "value": "values",
    "vectorize": "arrays",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
