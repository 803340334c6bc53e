"""Evaluates any expression of the vocabulary: as Arb balls, in mpmath, or on numpy arrays."""

from importlib import import_module
from typing import Any

# Each name loads on first use, so that `scoreproof --help` and each command start quickly.
_HOMES = {
    "pareto_exchange": "exchange",
    "value": "values",
    "vectorize": "arrays",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
