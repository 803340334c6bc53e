"""`prove` on statements of known truth, and the parser."""

import csv
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import sympy as sp

from benchmarks.timing import Row, best_time, command_time
from theorems import parse
from verify import prove

HELD_OUT = Path(__file__).parents[1] / "tests" / "cases" / "statements-held-out.tsv"
COMMANDS = ("kl(p, q) >= 0", "entropy(p) == extropy(p)", "kl(p, q) >= sum(abs(p[i] - q[i]))**2/2")


def measure() -> Iterator[Row]:
    rows = list(csv.DictReader(HELD_OUT.read_text().splitlines(), delimiter="\t"))
    for truth, right, wrong in (("true", "proved", "refuted"), ("false", "refuted", "proved")):
        seconds, verdicts = zip(*(_decided(row) for row in rows if row["truth"] == truth), strict=True)
        counts = f"{verdicts.count(right)} of {len(verdicts)} {right}, {verdicts.count(wrong)} {wrong}"
        yield Row(f"`prove`, median of the {truth} held-out statements", median(seconds), note=counts)
    for statement in COMMANDS:
        yield Row(f'`scoreproof prove "{statement}"`', command_time("prove", statement, repeat=2))
    texts = {"a formula": "exp(-x**2/2)/sqrt(2*pi) + 3*x*y", "10,000 numbers": str(list(range(10_000)))}
    for name, text in texts.items():
        ours, theirs = (best_time(partial(reader, text)) for reader in (parse, sp.sympify))
        yield Row(f"Parsing {name}", ours, "sympy.sympify", theirs)


def _decided(row: dict[str, str]) -> tuple[float, str]:
    start = time.perf_counter()
    verdict = prove(row["statement"], list(filter(None, row["given"].split(";")))).verdict
    return time.perf_counter() - start, verdict
