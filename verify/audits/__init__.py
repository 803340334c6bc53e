"""Certifies every score of a library. What each function should compute is data, in `mappings/`."""

import os
import tomllib
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import Executor, as_completed
from contextlib import closing
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from loky import cpu_count

from numeric.sizes import read_file
from theorems.errors import InputError
from verify.certifier import Certificate, Implementation
from verify.certifier.certification import versions
from verify.certifier.settings import Settings
from verify.extras import install_command
from verify.workers import side_by_side

_MAPPINGS = Path(__file__).with_name("mappings")
_FIELDS: dict[str, tuple[Any, str]] = {
    "target": (str, '"module:function"'),
    "expr": (str, '"crps(Normal(mu, sigma), y)"'),
    "args": (str | list, '"y, mu, sigma"'),
    "kwargs": (dict, "{ axis = -1 }"),
    "given": (str | list, '"sigma < 1"'),
    "scalar": (str | bool, '"mu, sigma"'),
    "tolerance": (float, "1e-8"),
    "cases": (int, "500"),
}


@dataclass(frozen=True)
class Audit:
    library: str
    verdict: str  # the worst of the functions' verdicts
    functions: tuple[Certificate, ...]
    versions: Mapping[str, str]

    @property
    def totals(self) -> str:
        counts = Counter(function.verdict for function in self.functions)
        verdicts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in ("pass", "fail", "undecided"))
        first, cases = self.functions[0], sum(function.cases for function in self.functions)
        return (
            f"{verdicts}; {cases:,} cases in the {first.range} range, seed {first.seed}."
            " A pass is evidence, not proof.\n"
            + ", ".join(f"{name} {version}" for name, version in self.versions.items())
        )

    def __repr__(self) -> str:
        width = max(len(function.name) for function in self.functions)
        lines = []
        for function in self.functions:
            notes = [finding.brief for finding in function.findings]
            lines.append(f"{function.name:<{width}}  {function.verdict}")
            lines += [f"    {note}" for note in notes]
        return "\n".join([*lines, "", self.totals])


def audit(
    library: str | os.PathLike[str],
    *,
    only: str | Iterable[str] = (),
    executor: Executor | None = None,
    progress: Callable[[Iterable[Any], int], Iterable[Any]] = lambda done, _: done,
    **options: Any,
) -> Audit:
    """Certify a library's functions, or `only` those that match a glob, on every core or on your `executor`.

    The options are `certify`'s `range`, `dtype`, `tolerance`, `cases`, `seed`, `timeout` and `time_limit`.
    """
    Settings(**options)
    package, implementations = mappings(library)
    if not (find_spec(package) or PathFinder.find_spec(package, [os.getcwd()])):  # where `certify` looks
        how = f"; install it, or all the mapped libraries with: {install_command('peers')}"
        newer = " (on Python 3.12 or newer)" * (package == "scoringrules")
        is_own = str(library).lower().endswith(".toml")
        raise InputError(f"{package} is not installed here{'' if is_own else how}{newer}")
    if patterns := [only] if isinstance(only, str) else list(only):
        for pattern in patterns:
            if not any(fnmatchcase(one.name, pattern) or one.name == pattern for one in implementations):
                raise InputError(f"no function of {library} matches {pattern}")
        implementations = [
            one for one in implementations if any(fnmatchcase(one.name, p) or one.name == p for p in patterns)
        ]
    chosen = {name: value for name, value in options.items() if value is not None}
    tasks = [partial(_certified, one, package, chosen) for one in implementations]
    with closing(_submitted(tasks, executor) if executor else side_by_side(tasks, cpu_count())) as answers:
        found = dict(progress(answers, len(tasks)))
    # Where a worker died, its task is done again here.
    functions = tuple(found[position] or task() for position, task in enumerate(tasks))
    verdict = min((function.verdict for function in functions), key=("fail", "undecided", "pass").index)
    return Audit(str(library), verdict, functions, functions[0].versions)


def mappings(library: str | os.PathLike[str]) -> tuple[str, list[Implementation]]:
    """The package that a library is imported as, and its functions with their expressions."""
    known = {path.stem: path for path in sorted(_MAPPINGS.glob("*.toml"))}
    path = known.get({"sklearn": "scikit-learn"}.get(str(library), str(library)), Path(library))
    if path.suffix.lower() != ".toml":
        raise InputError(f"no mappings for {library}; choose from {', '.join(known)}, or give a .toml file")
    contents = read_file(path, megabytes=1)
    try:
        table = tomllib.loads(contents.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"cannot read {path}: {error}") from None
    package = table.pop("package", None)
    if not isinstance(package, str) or not package.isidentifier() or not table:
        raise InputError(f'{path} must start with package = "NAME" and hold a table for each function')
    return package, [_implementation(package, name, entry) for name, entry in table.items()]


def _implementation(package: str, name: str, entry: Any) -> Implementation:
    if not isinstance(entry, dict) or "expr" not in entry or entry.keys() - _FIELDS:
        raise InputError(f"the mapping {name} needs an expr, and may hold only {', '.join(sorted(_FIELDS))}")
    for field, value in entry.items():
        kind, example = _FIELDS[field]
        if not isinstance(value, kind):
            raise InputError(f"in the mapping {name}, write {field} as in {field} = {example}, not {value!r}")
    if entry.get("scalar") == "all":  # as on the command line
        entry["scalar"] = True
    target = entry.pop("target", f"{package}:{name.partition('(')[0]}")
    return Implementation(target, name=name, **entry)


def _certified(implementation: Implementation, package: str, options: dict[str, Any]) -> Certificate:
    try:
        certificate = implementation.certify(**options)
    except InputError as error:
        raise InputError(f"{implementation.name}: {error}") from None
    return replace(certificate, name=implementation.name, versions=versions(package))


def _submitted(tasks: Iterable[Callable[[], Any]], executor: Executor) -> Generator[tuple[int, Any]]:
    positions = {executor.submit(task): position for position, task in enumerate(tasks)}
    try:
        yield from ((positions[future], future.result()) for future in as_completed(positions))
    finally:
        for future in positions:
            future.cancel()
