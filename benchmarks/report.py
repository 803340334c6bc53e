"""Writing the pages, beside the work whose results they show."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import verify
from benchmarks.timing import Row, best_time, command_time


def measure() -> Iterator[Row]:
    entropy = partial(verify.certify, "scipy.special:entr", "-x*log(x)")
    with TemporaryDirectory() as folder:
        yield _row(
            "one refuted claim", partial(verify.check, "predictability/theorem-3"), Path(folder, "one")
        )
        yield _row("the catalogue", verify.check, Path(folder, "all"))
        for cases in (5_000, 50_000):
            yield _row(f"{cases:,} cases", partial(entropy, cases=cases), Path(folder, "page.html"))
        yield Row("scoreproof report, one claim", command_time("report", folder, "predictability/theorem-3"))


def _row(subject: str, work: Callable[[], Any], path: Path) -> Row:
    start, result = time.perf_counter(), work()
    finding = time.perf_counter() - start
    writing = best_time(partial(verify.write_report, result, path), 1)
    return Row(f"write_report, {subject}", writing, "finding the result", finding)
