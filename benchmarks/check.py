"""`check` and `show`: one claim, the core claims and the whole catalogue."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator

from benchmarks.timing import Row, command_time

CORE = {
    "predictability": "log-score-proper theorem-3 smoothing-identity jittered-score-proper theorem-1 "
    "theorem-6 uniform-max-entropy gaussian-bound",
    "kullback": "total-log-score-proper theorem-1 eq-8 eq-9",
    "properization": "theorem-1.1 eq-2.1 eq-1.4 eq-1.5 eq-1.6 proposition-1.3",
}
_PEAK_MEMORY = """
import resource, sys, verify
verify.check(sys.argv[1:])
print(max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)))
"""


def measure() -> Iterator[Row]:
    core = [f"{paper}/{name}" for paper, names in CORE.items() for name in names.split()]
    yield Row("scoreproof check kullback/eq-8", command_time("check", "kullback/eq-8"))
    yield Row("scoreproof show predictability/theorem-3", command_time("show", "predictability/theorem-3"))
    start = time.perf_counter()
    peak = subprocess.run([sys.executable, "-c", _PEAK_MEMORY, *core], capture_output=True, check=True).stdout
    megabytes = int(peak) / (2**20 if sys.platform == "darwin" else 2**10)
    note = f"{megabytes:.0f} MB in the largest process"
    yield Row(f"check the {len(core)} core claims, start-up included", time.perf_counter() - start, note=note)

    from verify import check

    start = time.perf_counter()
    found = check()
    note = f"{len(found.unexpected)} not as recorded"
    yield Row(f"check all {len(found.claims)} claims", time.perf_counter() - start, note=note)
    yield Row("check: the median claim", statistics.median(result.seconds for result in found.claims))
    slowest = max(found.claims, key=lambda result: result.seconds)
    yield Row("check: the slowest claim", slowest.seconds, note=slowest.id)
