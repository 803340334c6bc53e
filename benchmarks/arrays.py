"""Array functions beside the faster of scoringrules' numpy and numba back ends (Python 3.12 or newer)."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from benchmarks.timing import Row, best_time
from numeric import vectorize

MILLION = 10**6


class Case(NamedTuple):
    """Every parameter varies from one forecast to the next, and each outcome is drawn from its forecast."""

    name: str
    expr: str
    args: str
    peer: str
    draw: Callable[[np.random.Generator, int], tuple[Any, ...]]
    width: int = 1


def _located(family: Any, *shapes: tuple[float, float]) -> Callable[..., tuple[Any, ...]]:
    def draw(rng: np.random.Generator, n: int) -> tuple[Any, ...]:
        parameters = *(rng.uniform(*ends, n) for ends in shapes), rng.normal(size=n), rng.uniform(0.5, 2, n)
        return family(*parameters).rvs(random_state=rng), *parameters

    return draw


def _gamma(rng: np.random.Generator, n: int) -> tuple[Any, ...]:
    shape, rate = rng.uniform(0.5, 10, n), rng.uniform(0.5, 2, n)
    return rng.gamma(shape) / rate, shape, rate


def _lognormal(rng: np.random.Generator, n: int) -> tuple[Any, ...]:
    mu, sigma = rng.normal(size=n), rng.uniform(0.2, 1.5, n)
    return rng.lognormal(mu, sigma), mu, sigma


def _ensemble(members: int) -> Case:
    def draw(rng: np.random.Generator, n: int) -> tuple[Any, ...]:
        return rng.normal(size=n), rng.normal(size=(n, members))

    return Case(f"CRPS, {members} members", "crps(Ensemble(xs), y)", "y,xs", "crps_ensemble", draw, members)


_normal, _logistic, _t = _located(stats.norm), _located(stats.logistic), _located(stats.t, (2, 30))
_gev = _located(lambda xi, mu, sigma: stats.genextreme(-xi, mu, sigma), (-0.4, 0.4))
CASES = [
    Case("CRPS, normal", "crps(Normal(m, s), y)", "y,m,s", "crps_normal", _normal),
    Case("CRPS, logistic", "crps(Logistic(m, s), y)", "y,m,s", "crps_logistic", _logistic),
    Case("CRPS, gamma", "crps(Gamma(a, r), y)", "y,a,r", "crps_gamma", _gamma),
    Case("CRPS, t", "crps(StudentT(nu, m, s), y)", "y,nu,m,s", "crps_t", _t),
    Case("CRPS, lognormal", "crps(LogNormal(m, s), y)", "y,m,s", "crps_lognormal", _lognormal),
    Case("CRPS, GEV", "crps(GEV(xi, m, s), y)", "y,xi,m,s", "crps_gev", _gev),
    Case("Log score, normal", "-log_score(Normal(m, s), y)", "y,m,s", "logs_normal", _normal),
    *map(_ensemble, (10, 100, 1000)),
]


def _times(work: Callable[[], object], calls: int) -> tuple[float, float]:
    """The least wall time of a call, and its mean CPU time over all threads."""
    work()
    start = time.process_time()
    return best_time(work, 5, calls), (time.process_time() - start) / (5 * calls)


def _side_by_side(case: Case, size: int, calls: int) -> tuple[Row, float]:
    """The row, and the speed-up in CPU time."""
    import scoringrules

    args = case.draw(np.random.default_rng(0), size)
    ours, theirs = vectorize(case.expr, args=case.args), getattr(scoringrules, case.peer)
    if not np.allclose(ours(*args), theirs(*args), rtol=1e-6, atol=1e-6):
        raise RuntimeError(f"{case.name}: the two functions disagree")
    wall, cpu = _times(partial(ours, *args), calls)
    peers = {}
    for name, numba in (("numpy", False), ("numba", True)):
        with scoringrules.config_context(numba=numba):
            peers[name] = _times(partial(theirs, *args), calls)
    best = min(peers, key=lambda name: peers[name])
    gain = min(peer_cpu for _, peer_cpu in peers.values()) / cpu
    task, note = f"{case.name}, {size:,} at a time", f"{gain:.1f}x in CPU time"
    return Row(task, wall, f"scoringrules ({best})", peers[best][0], note), gain


def _growth(case: Case, size: int) -> Row:
    args = case.draw(np.random.default_rng(0), size)
    work = partial(vectorize(case.expr, args=case.args), *args)
    seconds = best_time(work)
    tracemalloc.start()
    extra = -work().nbytes + tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    note = f"{seconds / size * 1e9:.1f} ns each; {extra / 1e6:.1f} MB beyond the result"
    return Row(f"{case.name}, {size:,} at a time", seconds, note=note)


def measure() -> Iterator[Row]:
    large = []
    for case in CASES:
        large.append(_side_by_side(case, min(MILLION, 10 * MILLION // case.width), 1))
        yield large[-1][0]
    ours, theirs = (geometric_mean(getattr(row, x) for row, _ in large) for x in ("seconds", "peer_seconds"))
    note = f"{geometric_mean(gain for _, gain in large):.1f}x in CPU time"
    yield Row("Geometric mean of the rows above", ours, "scoringrules", theirs, note)
    yield from (_side_by_side(case, size, 100)[0] for size in (1, 100) for case in CASES)
    yield from (_growth(CASES[0], size) for size in (MILLION // 10, MILLION, 10 * MILLION))
