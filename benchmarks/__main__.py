"""Print the benchmark table in Markdown, for the areas named or for all."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.timing import Row

AREAS = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py") if path.stem != "timing")


def duration(seconds: float) -> str:
    scale, unit = next((s, u) for s, u in [(1, "s"), (1e-3, "ms"), (0, "µs")] if seconds >= s)
    return f"{seconds / (scale or 1e-6):.3g} {unit}"


def line(row: Row) -> str:
    peer = f"{row.peer}: {duration(row.peer_seconds)}" if row.peer_seconds else ""
    ratio = f"{row.peer_seconds / row.seconds:.1f}x" if row.peer_seconds else ""
    return f"| {row.task} | {duration(row.seconds)} | {peer} | {ratio} | {row.note} |"


def main(areas: list[str]) -> None:
    if unknown := [area for area in areas if area not in AREAS]:
        sys.exit(f"unknown area {unknown[0]}; choose from {', '.join(AREAS)}")
    if len(areas) > 1:  # a process each, so that none inherits the caches or the memory of another
        sys.exit(max([subprocess.call([sys.executable, "-m", "benchmarks", area]) for area in areas]))
    print(f"\n### {areas[0]}\n\n| Task | Time | Peer or baseline | Speed-up | Note |\n|---|---|---|---|---|")
    for row in import_module(f"benchmarks.{areas[0]}").measure():
        print(line(row), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or AREAS)
