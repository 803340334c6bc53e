"""`derive` beside `sympy.integrate`, on the CRPS of laws given by a bare CDF."""

import csv
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import sympy as sp

from benchmarks.timing import Row, command_time
from theorems.deadline import OutOfTime, within
from theorems.parser import parse
from theorems.vocabulary.special import plain
from verify import derive

CASES = Path(__file__).parent.parent / "tests" / "cases" / "cdfs.tsv"
CAP = 20.0


def families(name: str) -> list[dict[str, str]]:
    with CASES.open() as table:
        return [row for row in csv.DictReader(table, delimiter="\t") if row["set"] == name]


def timed(work: Callable[[], str]) -> tuple[float, str]:
    """One run from a cold cache, since a second would only read the first."""
    sp.core.cache.clear_cache()
    start, outcome = time.perf_counter(), "out of time"
    with suppress(OutOfTime):
        outcome = within(CAP, work)
    return min(CAP, time.perf_counter() - start), outcome


def ours(row: dict[str, str]) -> str:
    return derive(f"crps(FromCDF({row['cdf']}, x, {row['lo']}, {row['hi']}), y)", row["given"]).verdict


def by_sympy(row: dict[str, str]) -> str:
    """sympy is told each sign, and is asked only for an outcome inside the support."""
    cdf, lo, hi = (plain(parse(row[column])) for column in ("cdf", "lo", "hi"))
    positive = f" {row['given']}"
    known = {
        s: sp.Symbol(s.name, real=True, positive=f" {s} > 0" in positive or None) for s in cdf.free_symbols
    }
    x, y = (sp.Symbol(name, real=True, positive=lo == 0 or None) for name in "xy")
    cdf, lo, hi = (part.xreplace(known | {sp.Symbol("x"): x}) for part in (cdf, lo, hi))
    try:
        found = sp.integrate(cdf**2, (x, lo, y)) + sp.integrate((1 - cdf) ** 2, (x, y, hi))
    except Exception:
        return "error"
    return "integral left" if found.has(sp.Integral) else "formula, unchecked"


def measure() -> Iterator[Row]:
    rows = []
    for row in families("design"):
        (seconds, verdict), (peer_seconds, outcome) = timed(lambda: ours(row)), timed(lambda: by_sympy(row))  # noqa: B023
        rows.append(
            Row(row["family"], seconds, "sympy.integrate", peer_seconds, f"{verdict}; sympy: {outcome}")
        )
        yield rows[-1]
    totals = sum(row.seconds for row in rows), sum(row.peer_seconds or 0 for row in rows)
    yield Row(
        f"All {len(rows)}, proofs included",
        totals[0],
        "sympy.integrate",
        totals[1],
        f"capped at {CAP:g} s each",
    )
    for name in ("first", "second", "third"):
        runs = [timed(lambda: ours(row)) for row in families(name)]  # noqa: B023
        proved = sum(verdict == "proved" for _, verdict in runs)
        yield Row(
            f"The {name} trial set",
            sum(seconds for seconds, _ in runs),
            note=f"{proved} of {len(runs)} proved",
        )
    yield Row("Command, normal CRPS", command_time("derive", "crps(Normal(mu, sigma), y)", repeat=3))
