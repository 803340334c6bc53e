"""The certifier beside a plain loop over `mpmath.quad`, and the audit of scoringrules."""

import math
import time
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

import mpmath
import numpy as np
from scipy.special import erf

import verify
from benchmarks.timing import Row, best_time, command_time

CASES = 10_000
NORMAL = "crps(Normal(mu, sigma), y)"


def crps_normal(y: Any, mu: Any, sigma: Any) -> Any:
    z = np.subtract(y, mu, dtype=float) / sigma
    return sigma * (z * erf(z / 2**0.5) + (2**0.5 * np.exp(-z * z / 2) - 1) / math.pi**0.5)


def crps_ensemble(y: Any, xs: Any) -> Any:
    errors = np.sort(np.subtract(xs, np.asarray(y)[..., None], dtype=float))
    return 2 * np.mean(errors * ((errors > 0) - (np.arange(xs.shape[-1]) + 0.5) / xs.shape[-1]), axis=-1)


def by_quadrature(y: float, mu: float, sigma: float) -> Any:
    """The definition at mpmath's default 15 digits."""
    below = mpmath.quad(lambda x: mpmath.ncdf(x, mu, sigma) ** 2, [-mpmath.inf, y])
    return below + mpmath.quad(lambda x: mpmath.ncdf(-x, -mu, sigma) ** 2, [y, mpmath.inf])


def passing(function: Any, expr: str, **options: Any) -> None:
    certificate = verify.certify(function, expr, **options)
    if certificate.verdict != "pass" or certificate.cases < 0.99 * options.get("cases", 0):
        raise RuntimeError(certificate)


def measure() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    sample = np.column_stack([rng.normal(size=(100, 2)), rng.uniform(0.5, 2, 100)]).tolist()
    each = best_time(lambda: [by_quadrature(*case) for case in sample], 1) / len(sample)
    yield Row(
        f"certify, {CASES:,} cases of the normal CRPS",
        best_time(lambda: passing(crps_normal, NORMAL, cases=CASES), 2),
        "a loop over mpmath.quad",
        each * CASES,
        f"the loop is scaled up from {len(sample)} cases",
    )
    yield Row(
        "certify, the ensemble CRPS", best_time(lambda: passing(crps_ensemble, "crps(Ensemble(xs), y)"), 1)
    )
    yield Row(
        "scoreproof certify, the normal CRPS", command_time("certify", f"{__file__}:crps_normal", NORMAL)
    )
    for library in ("scipy", "scoringrules"):
        if find_spec(library):
            start, functions = time.perf_counter(), verify.audit(library).functions
            note = f"{len(functions)} functions, {sum(function.cases for function in functions):,} cases"
            yield Row(f"audit {library}", time.perf_counter() - start, note=note)
