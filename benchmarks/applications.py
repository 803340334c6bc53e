"""`compare`, `simulate` and the named functions, beside plain numpy that guards against nothing."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.special import ndtr

import numeric
from benchmarks.timing import Row, best_time, command_time


def measure() -> Iterator[Row]:
    random = np.random.default_rng(0)
    for rows in (100, 100_000, 1_000_000):
        p, q = random.dirichlet([2, 2, 2], (2, rows))
        y = random.integers(3, size=rows)
        yield Row(f"pareto_exchange, {rows:,} rows", best_time(partial(numeric.pareto_exchange, p, q, y), 2))
        with TemporaryDirectory() as folder:
            path = Path(folder, "forecasts.csv")
            header = "outcome,p_0,p_1,p_2,q_0,q_1,q_2"
            np.savetxt(path, np.column_stack([y, p, q]), "%.4g", ",", header=header, comments="")
            yield Row(f"scoreproof compare, {rows:,} rows", command_time("compare", str(path)))

    seconds = best_time(lambda: numeric.total_log_score(p, y))
    plain = best_time(lambda: np.log(np.where(np.arange(3) == y[:, None], p, 1 - p)).sum(axis=1))
    yield Row(f"total_log_score, {len(y):,} rows", seconds, "plain numpy", plain)

    seconds, plain = best_time(numeric.simulate, 1), best_time(_plain_simulation, 1)
    yield Row("simulate, the paper's experiment", seconds, "plain numpy, means only", plain)
    yield Row("scoreproof simulate", command_time("simulate"))
    yield Row("scoreproof simulate, t noise", command_time("simulate", "--noise", "StudentT(3, 0, 1)"))
    yield Row("scoreproof simulate, wrong model", command_time("simulate", "--model", "x"))


def _plain_simulation() -> np.ndarray:
    random, eps = np.random.default_rng(0), np.array([0.01, 0.1, 1])[:, None, None]
    draws = (random.standard_normal((2, 100_000)) for _ in range(100))
    return sum(np.log(ndtr(w + eps) - ndtr(w - eps)).sum(axis=1) for w in draws) / 100
