"""Judges: the proof checker, the numerical checks, the certifier and the command line."""

from importlib import import_module
from typing import Any

# Each name loads on first use, so that `scoreproof --help` and each command start quickly.
_HOMES = {
    "analyze_rule": "rules",
    "audit": "audits",
    "certify": "certifier",
    **dict.fromkeys(
        ["Implementation", "certify_answers", "parametrize_with_certificates", "write_cases"], "certifier"
    ),
    "check": "checks",
    "derive": "derivation",
    "parametrize_with_claims": "checks",
    "write_report": "report",
    "prove": "prover",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
