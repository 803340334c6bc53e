"""Time and peak memory at a usual size and at ten times that size.

The memory is what Python and numpy allocate in this process during the call, beyond its arguments.
"""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import numeric
import verify
from benchmarks.timing import Row, best_time

Work = Callable[[], object]
RANDOM = np.random.default_rng(0)
FRESH = count(1)  # varies an input, so that no cache holds the answer

vectorized = cache(numeric.vectorize)


def measure() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        table = partial(_table, Path(folder))
        # What grows, its usual size, the work at a size, and how many times as large the job becomes.
        jobs: list[tuple[str, int, Callable[[int], Work], int]] = [
            ("value, closed form: digits", 30, partial(_digits, False), 10),
            # Ten times the nodes, each with numbers ten times as long.
            ("value, by integration: digits", 30, partial(_digits, True), 100),
            ("value of kl: N", 100, partial(_listed_pmvs, "kl({}, {})"), 10),
            ("value of rps: N", 100, partial(_listed_pmvs, "rps({}, 1)"), 10),
            ("value of crps: members", 100, _listed_members, 10),
            ("check: digits", 50, lambda n: _check(digits=n, examples=1), 10),
            ("check: examples", 10, lambda n: _check(examples=n), 10),
            ("certify: cases", 500, _certify, 10),
            ("array crps: rows", 100_000, _normal_rows, 10),
            ("array crps of ensembles: members", 50, partial(_members, "crps(Ensemble(xs), y)"), 10),
            ("array fair_crps: members", 50, partial(_members, "fair_crps(xs, y)"), 10),
            ("array energy_score: members", 20, _energy, 100),
            ("array total_log_score: N", 20, partial(_pmvs, "total_log_score(p, y)"), 10),
            ("array rps: N", 20, partial(_pmvs, "rps(p, y)"), 10),
            ("compare a file: rows", 10_000, lambda n: table(n, 3), 10),
            ("compare a file: N", 20, lambda n: table(500, n), 10),
            ("simulate: trajectories", 5_000, lambda n: _simulate(trajectories=n), 10),
            ("simulate: steps", 100, lambda n: _simulate(trajectories=2_000, steps=n), 10),
        ]
        for task, size, work_at, growth in jobs:
            (time, memory), (more_time, more_memory) = (_cost(work_at(n)) for n in (size, 10 * size))
            note = (
                f"job x{growth}, time x{more_time / time:.1f}, memory x{more_memory / memory:.1f}"
                f" ({memory / 1e6:.2g} to {more_memory / 1e6:.3g} MB)"
            )
            yield Row(f"{task} {size:,}", time)
            yield Row(f"{task} {10 * size:,}", more_time, note=note)


def _cost(work: Work) -> tuple[float, int]:
    seconds = best_time(work, 2)  # the first call may import and compile
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def _digits(definition: bool, digits: int) -> Work:
    return lambda: numeric.value(f"crps(Gamma(2.5, 1), 1 + {next(FRESH)}/97)", digits, definition=definition)


def _listed_pmvs(template: str, length: int) -> Work:
    def pmv() -> str:
        weights = RANDOM.integers(1, 10**6, length)
        total = weights.sum()
        return f"[{', '.join(f'{weight}/{total}' for weight in weights)}]"

    return lambda: numeric.value(template.format(pmv(), pmv()))


def _listed_members(members: int) -> Work:
    return lambda: numeric.value(f"crps(Ensemble({RANDOM.normal(size=members).round(6).tolist()}), 0.3)")


def _check(**options: int) -> Work:
    return lambda: verify.check("kullback/eq-1", seed=next(FRESH), **options)


def _certify(cases: int) -> Work:
    return partial(verify.certify, "math:expm1", "exp(x) - 1", args="x", given="x < 700", cases=cases)


def _normal_rows(rows: int) -> Work:
    return partial(vectorized("crps(Normal(mu, 1), y)", args="y,mu"), *RANDOM.normal(size=(2, rows)))


def _members(score: str, members: int) -> Work:
    return partial(vectorized(score, args="xs,y"), RANDOM.normal(size=(10_000, members)), 0.3)


def _energy(members: int) -> Work:
    score = vectorized("energy_score(xs, y)", args="xs,y")
    return partial(score, RANDOM.normal(size=(1000, members, 3)), np.zeros(3))


def _pmvs(score: str, length: int) -> Work:
    p, y = RANDOM.dirichlet(np.ones(length), 10_000), RANDOM.integers(length, size=10_000)
    return partial(vectorized(score, args="p,y"), p, y)


def _table(folder: Path, rows: int, length: int) -> Work:
    header = ",".join(["outcome", *(f"{name}_{label}" for name in "pq" for label in range(length))])
    cells = np.column_stack([RANDOM.integers(length, size=rows), *RANDOM.dirichlet([2] * length, (2, rows))])
    np.savetxt(path := folder / "forecasts.csv", cells, "%.8g", ",", header=header, comments="")
    return partial(numeric.pareto_exchange, path)


def _simulate(**options: int) -> Work:
    return partial(numeric.simulate, eps=0.1, **options)
