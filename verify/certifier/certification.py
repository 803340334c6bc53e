"""The whole run: inputs, calls, judgement and findings."""

import platform
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from importlib import metadata
from itertools import chain
from random import Random
from typing import Any, TypeAlias

import sympy as sp

from theorems.errors import InputError
from theorems.parser import read
from verify.certifier.batches import Batches, overwrite
from verify.certifier.calls import Arguments, matched, reproducer
from verify.certifier.conventions import convention
from verify.certifier.findings import Witness, finding, severity, value_findings
from verify.certifier.inputs import all_cases, ordinary_cases
from verify.certifier.reference import Reference
from verify.certifier.regions import Region
from verify.certifier.results import Certificate, Finding, Judged
from verify.certifier.scalars import cost
from verify.certifier.search import climb, shrink
from verify.certifier.settings import Settings
from verify.certifier.space import Case, Space
from verify.certifier.target import Target
from verify.certifier.trials import FATAL, Bench, Trial

CASES, SLOW_CASES = 5000, 400  # by whether the reference is a formula or needs integrals
ORDINARY = 24
MOST_UNCHECKED = 0.05
_EFFORT, _SLOW_EFFORT = 3000, 150  # derivatives to spend on wrong values
Conditions: TypeAlias = str | sp.Basic | Iterable[str | sp.Basic]


def certify(
    function: str | Callable[..., Any],
    expr: str | sp.Basic,
    *,
    args: str | Sequence[Any] | None = None,
    kwargs: Mapping[str, Any] | None = None,
    given: Conditions = (),
    scalar: bool | str = False,
    range: str = "default",
    dtype: str = "float64",
    tolerance: float | None = None,
    cases: int | None = None,
    seed: int = 0,
    timeout: float = 10,
    time_limit: float = 600,
) -> Certificate:
    """Test a function, or one named as `module:function` or `file.py:function`, against an expression.

    `args` lists the variables in call order, unless the parameters have their names. `kwargs` are passed to
    every call. `scalar` names the variables never to pass as arrays, or is True for all. `timeout` is for one
    call of the target and `time_limit` for the search, in seconds.

    >>> certify(lambda q, y: abs(q - y), "quantile_score(q, y, 1/2)", cases=100).findings[0].matches
    2*quantile_score(q, y, 1/2)
    """
    settings = Settings(range, dtype, tolerance, cases, seed, timeout, time_limit)
    with Target(function, kwargs or {}, timeout) as target:
        space = Space(read(expr, given), settings)
        reference = Reference(space)
        arguments = Arguments(args or matched(space, target.name, target.signature, target.fixed), space)
        held = _scalar_places(space, scalar)
        everyday = ordinary_cases(space, min(ORDINARY, planned_cases(reference) // 2))
        arguments.check(target.name, target.signature, target.fixed)
        return _run(Bench(target, arguments, reference), everyday, held)


def planned_cases(reference: Reference) -> int:
    return reference.settings.cases or (SLOW_CASES if reference.is_slow else CASES)


def _scalar_places(space: Space, scalar: bool | str) -> list[int]:
    names = [symbol.name for symbol in space.symbols]
    wanted = names if scalar is True else [name.strip() for name in scalar.split(",")] if scalar else []
    if unknown := set(wanted) - set(names):
        raise InputError(f"{min(unknown)} is not a variable of {space.problem.expr}")
    return [names.index(name) for name in wanted]


def _run(bench: Bench, everyday: list[Case], scalar: list[int]) -> Certificate:
    witness = Witness(
        bench.reference, bench.arguments.plain, partial(_reproducer, bench), partial(_shrunk, bench)
    )
    ordinary = bench.first_trials(everyday)
    tried = {"ordinary": len(everyday)}
    batches = Batches(bench, scalar)
    trials, findings = ordinary, convention_findings(witness, ordinary)
    if not findings and any(trial.error is not None for trial in ordinary):
        trials = ordinary + _search(bench, ordinary, tried)
        bench.deadline += bench.space.settings.time_limit / 4  # for arrays and for shrinking
        batches.run(trials, ordinary)
        found = {**batches.findings, **{f.kind: f for f in _overwrites(bench, trials)}}
        findings = [*found.values(), *value_findings(witness, trials)]
    forms = ["arrays of length 1" if bench.needs_arrays else "scalars", *batches.layouts]
    calls = ", ".join(forms) + " only" * (len(forms) == 1)
    return certificate(witness, bench.target.name, bench.arguments, trials, findings, tried, calls)


def _search(bench: Bench, ordinary: list[Trial], tried: dict[str, int]) -> list[Trial]:
    """The trials beyond the ordinary ones. Their origins are counted in `tried`."""
    space, slow = bench.space, bench.reference.is_slow
    total = planned_cases(bench.reference) - len(ordinary)
    sources = all_cases(space, total - total // 10, bench.target.hints)
    tried.update({origin: len(cases) for origin, cases in sources.items()})
    cases = list(chain(*sources.values()))
    Random(0).shuffle(cases)  # so that a run that is cut short has tried some of each sort
    trials: list[Trial] = []
    for start in range(0, len(cases), step := max(1, total // 20)):
        trials += bench.trials(cases[start : start + step])
        if bench.reference.effort > (_SLOW_EFFORT if slow else _EFFORT):
            return trials  # confirming more wrong values would take long and tell little
    climbed = climb(bench, ordinary + trials, total - len(cases))
    tried["climbed"] = len(climbed)
    return trials + climbed


def _shrunk(bench: Bench, start: Trial, accepts: Callable[[Trial], bool], region: Region | None) -> Trial:
    best = start
    hangs, fatal = start.kind == "hang", start.kind in FATAL
    spared = dict(bench.fatalities)

    def still_fails(case: Case) -> bool:
        nonlocal best
        lost = sum(bench.fatalities.values()) - sum(spared.values())
        if bench.is_late or lost >= (8 if fatal else 1) or (region and not fatal and not region.holds(case)):
            return False
        trial = bench.trial(case, bench.target.timeout / 40 if hangs else None)
        best = trial if accepts(trial) else best
        return best is trial

    shrink(bench.space, start.case, still_fails, 80 if bench.reference.is_slow else 500)
    if hangs and best is not start:  # only the full timeout makes it a hang
        best = confirmed if accepts(confirmed := bench.trial(best.case)) else start
    return best


def _reproducer(bench: Bench, case: Case, remark: str) -> str:
    return reproducer(bench.target.name, bench.arguments.call(bench.values(case)), bench.target.fixed, remark)


def _overwrites(bench: Bench, trials: Sequence[Trial]) -> Iterator[Finding]:
    if guilty := [trial for trial in trials if trial.answer.overwritten]:
        start = min(guilty, key=lambda trial: cost(trial.case))
        simple = _shrunk(bench, start, lambda trial: bool(trial.answer.overwritten), None)
        yield overwrite(bench, bench.values(simple.case), simple.answer.overwritten[0])


def convention_findings(witness: Witness, ordinary: Sequence[Trial]) -> list[Finding]:
    """The one finding that explains the everyday cases, if a convention does."""
    found = convention(witness.reference.space, ordinary)
    wrong = [trial for trial in ordinary if trial.kind == "value"]
    if found is None or not wrong:
        return []
    example = min(wrong, key=lambda trial: cost(trial.case))
    return [finding(witness, example, f"{len(wrong)} of {len(ordinary)} ordinary cases", len(wrong), found)]


def certificate(
    witness: Witness,
    name: str,
    arguments: Arguments,
    trials: Sequence[Trial],
    findings: Sequence[Finding],
    tried: Mapping[str, int],
    calls: str,
) -> Certificate:
    space, settings = witness.reference.space, witness.reference.settings
    judged = tuple(Judged(witness.args(t.case), t.error) for t in trials if t.error is not None)
    planned = sum(tried.values())
    unchecked = planned - len(judged)
    return Certificate(
        verdict="fail" if findings else "undecided" if unchecked > MOST_UNCHECKED * planned else "pass",
        cases=len(judged),
        findings=tuple(sorted(findings, key=severity)),
        unchecked=unchecked,
        name=name,
        expr=space.problem.expr,
        given=space.problem.given,
        args=tuple(arguments.label(at) for at, _ in enumerate(arguments.items)),
        range=settings.range,
        dtype=settings.dtype,
        tolerance=settings.allowed,
        seed=settings.seed,
        tried=dict(tried),
        calls=calls,
        versions=versions(name.rpartition(":")[0].partition(".")[0]),
        judged=judged,
    )


@cache
def versions(package: str) -> dict[str, str]:
    """Of the target's distribution, if it has one, and of what its values and the reference rest on."""
    names = {"sklearn": "scikit-learn"}.get(package, package), "numpy", "scipy", "python-flint", "scoreproof"
    found = {name: d.version for name in names if name for d in metadata.distributions(name=name)}
    return {**found, "Python": platform.python_version()}
