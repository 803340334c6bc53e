"""Passes cases that are right one by one as arrays: flat, in two dimensions and broadcast."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, cycle, islice, permutations
from random import Random
from typing import Any, NamedTuple

import numpy as np

from verify.certifier.calls import literal, plain, reproducer
from verify.certifier.results import KINDS, Finding, number, shown
from verify.certifier.scalars import cost
from verify.certifier.space import Case, has_integers
from verify.certifier.target import Answer
from verify.certifier.trials import FATAL, Bench, Trial, judge

_PROBE = 13  # the length of no ordinary vector, so that no two axes are confused
_SIZES = (1, 2, 3, 4, 5, 8, 32)
_LONGEST = 2500
_ERRORS = ("exception", "type")


class Batch(NamedTuple):
    """Cases laid out in `shape`. Each variable spans all of an axis, or is broadcast along it."""

    trials: Sequence[Trial]
    shape: tuple[int, ...]
    spans: Sequence[tuple[int, ...]]  # for each variable, the shape of its array
    layout: str

    def columns(self) -> list[Any]:
        columns = []
        for at, span in enumerate(self.spans):
            full = np.array([trial.case[at] for trial in self.trials])
            full = full.reshape(self.shape + full.shape[1:])
            index = [0] * (len(self.shape) - len(span)) + [slice(n) for n in span]
            columns.append(full[tuple(index)] if span else self.trials[0].case[at])
        return columns


class Batches:
    """`findings` and `layouts` are filled by `run`. To refuse a layout with an exception is no fault."""

    def __init__(self, bench: Bench, scalar: Collection[int]) -> None:
        self.bench, self.space = bench, bench.space
        self.free = [v.place for v in self.space.variables if v.place not in scalar]
        self.findings: dict[str, Finding] = {}
        self.layouts: dict[str, None] = {}

    def run(self, trials: Sequence[Trial], ordinary: Sequence[Trial]) -> None:
        bases = [t for t in ordinary if t.is_right and not self.space.holds_integers(t.case)]
        if not self.free or not bases:
            return
        bases.sort(key=lambda t: (not _has_vectors(t.case, 3), cost(t.case)))
        self._is_elementwise = not any(np.ndim(value) for value in self.bench.arguments.values(bases[0].case))
        groups: dict[Any, list[Trial]] = defaultdict(list)
        for trial in trials:
            if trial.is_right:
                groups[self._form(trial.case)].append(trial)
        form = self._form(bases[0].case)
        usual = [trial for trial in bases if self._form(trial.case) == form] + groups[form]
        if len(self.free) < len(self.space.variables):
            usual = self._varied(bases[0].case, self.free, _PROBE)
        probe = list(islice(cycle(usual), _PROBE))
        # A function of vectors that knows nothing of batches may well return some other shape.
        refusals = _ERRORS if self._is_elementwise else (*_ERRORS, "shape")
        if probe and self._try(self._flat(probe), refusals):
            self._try(self._flat(probe[:10], (2, 5)), refusals)
            for part in chain.from_iterable(map(_parts, groups.values())):
                self._try(self._flat(part), ())
        elif self._is_elementwise:
            refusals = (*_ERRORS, "shape")  # it may still take an array for one argument
        else:
            return
        for batch in self._broadcasts(bases):
            self._try(batch, refusals)

    def _form(self, case: Case) -> tuple[Any, ...]:
        """Equal for cases that can share arrays."""
        return tuple(
            (has_integers(x), np.shape(x) if isinstance(x, tuple) else ()) if at in self.free else repr(x)
            for at, x in enumerate(case)
        )

    def _flat(self, trials: Sequence[Trial], shape: tuple[int, ...] = ()) -> Batch:
        shape = shape or (len(trials),)
        spans = [shape if v.place in self.free else () for v in self.space.variables]
        return Batch(trials, shape, spans, "arrays" if len(shape) == 1 else "2-D arrays")

    def _varied(self, case: Case, places: Sequence[int], number: int) -> list[Trial]:
        """Right trials that differ from the case only in these variables."""
        rng, found = Random(0), {case: None}
        for _ in range(12 * number):
            moved: Case | None = case
            for v in (self.space.variables[at] for at in places):
                moved = moved and self.space.moved(moved, {v.place: v.coarse(v.ordinary(rng, moved), False)})
            if moved and self._changes(case, moved) <= set(places) and len(found) < number:
                found[moved] = None
        return [trial for trial in self.bench.trials(list(found)) if trial.is_right]

    def _changes(self, old: Case, new: Case) -> set[int]:
        """The places that differ, or a place that does not exist if a vector changed its length."""
        pairs = list(enumerate(zip(old, new, strict=True)))
        return {at if np.shape(a) == np.shape(b) else -1 for at, (a, b) in pairs if a != b}

    def _broadcasts(self, bases: Sequence[Trial]) -> Iterator[Batch]:
        """One variable against scalars, and a column of one against a row of another."""
        places = range(len(self.space.variables))
        if len(places) < 2:
            return
        case = bases[min(2, len(bases) - 1)].case
        lengths = {n for value in self.bench.arguments.values(case) for n in np.shape(value)}
        size = next(n for n in (3, 4, 5, _PROBE) if n not in lengths)
        lines = {at: self._varied(case, [at], size) for at in self.free}
        lines = {at: line for at, line in lines.items() if len(line) > 1 and len(line) not in lengths}
        for at, line in lines.items():
            yield Batch(line, (len(line),), [(len(line),) * (k == at) for k in places], "broadcast arrays")
        pairs = permutations(reversed(lines), 2) if self._is_elementwise else ()
        for down, across in islice(pairs, 6):
            for height in sorted({2, len(lines[down])}):
                rows, columns = lines[down][:height], lines[across]
                changes = [{down: r.case[down], across: c.case[across]} for r in rows for c in columns]
                cases = [self.space.moved(case, change) for change in changes]
                if all(c and self._changes(case, c) <= {down, across} for c in cases):
                    trials = self.bench.trials(cases)  # type: ignore[arg-type]
                    if sum(trial.is_right for trial in trials) == len(cases):
                        spans = [{down: (height, 1), across: (len(columns),)}.get(k, ()) for k in places]
                        yield Batch(trials, (height, len(columns)), spans, "broadcast arrays")

    def _answer(self, batch: Batch) -> Answer:
        call = self.bench.arguments.call(self._values(batch))
        (answer,) = self.bench.target.run([call], self.bench.target.timeout * (1 + len(batch.trials) / 50))
        if answer.trouble in FATAL:
            self.bench.fatalities[answer.trouble] += 1
        return answer

    def _fault(self, batch: Batch, answer: Answer) -> str:
        """What is wrong with the answer: "shape", "values", a kind of trouble, or nothing."""
        if answer.trouble:
            return answer.trouble
        if np.shape(answer.value) != batch.shape and not np.size(answer.value) == len(batch.trials) == 1:
            return "shape"
        for trial, got in zip(batch.trials, np.ravel(answer.value).tolist(), strict=True):
            if got != trial.answer.value and judge(self.bench.reference, trial.case, Answer(got)).kind:
                return "values"
        return ""

    def _try(self, batch: Batch, refusals: Collection[str]) -> bool:
        """Whether the target takes the batch. A fault among the `refusals` only means that it does not."""
        if self.bench.is_spent:
            return False
        answer = self._answer(batch)
        if (fault := self._fault(batch, answer)) in refusals:
            return False
        self.layouts[batch.layout] = None
        if answer.overwritten and "overwrite" not in self.findings:
            small = self._smallest(batch, lambda part: bool(self._answer(part).overwritten))
            self.findings["overwrite"] = overwrite(self.bench, self._values(small), answer.overwritten[0])
        if fault in FATAL:
            self.findings.setdefault(fault, self._finding(fault, fault, batch, answer))
        elif fault and self.findings.keys().isdisjoint(("array", "broadcast")):
            kind = "array" if batch.layout == "arrays" and fault != "shape" else "broadcast"
            batch = self._smallest(batch, lambda part: self._fault(part, self._answer(part)) == fault)
            self.findings[kind] = self._finding(kind, fault, batch, self._answer(batch))
        return fault != "shape"

    def _smallest(self, batch: Batch, fails: Callable[[Batch], bool]) -> Batch:
        """A flat batch cut down to few and simple cases."""
        if batch.layout != "arrays":
            return batch
        trials = list(batch.trials)
        ordered = sorted(trials, key=lambda trial: cost(trial.case))
        trials = ordered if fails(self._flat(ordered)) else trials
        step, tries = len(trials) // 2, 120
        while step and tries > 0:
            for stop in range(len(trials), 0, -step):
                rest = trials[: max(0, stop - step)] + trials[stop:]
                if len(rest) > 1 and (tries := tries - 1) > 0 and fails(self._flat(rest)):
                    trials = rest
            step = min(step // 2, len(trials) // 2)
        return self._flat(trials)

    def _values(self, batch: Batch) -> list[Any]:
        return self.bench.arguments.values(batch.columns())

    def _finding(self, kind: str, fault: str, batch: Batch, answer: Answer) -> Finding:
        values = self._values(batch)
        rights = [number(self.bench.reference.expected(trial.case)) for trial in batch.trials]
        expected = np.array(rights, dtype=object).reshape(batch.shape).tolist()
        summary = KINDS[kind]
        if fault == "shape":
            summary = f"the result has shape {np.shape(answer.value)} in place of {batch.shape}"
        elif fault == "exception":
            summary = "raises on these arrays, though it takes others and each of their cases alone"
        shapes = ", ".join(str(np.shape(value)) for value in values)
        call, target = self.bench.arguments.call(values), self.bench.target
        return Finding(
            kind=kind,
            args=plain(values),
            got=answer.text or plain([answer.value])[0],
            expected=expected,
            region=f"arguments of shapes {shapes}",
            count=1,
            summary=summary,
            reproducer=reproducer(target.name, call, target.fixed, f"should be {shown(expected)}"),
        )


def overwrite(bench: Bench, values: list[Any], position: int) -> Finding:
    """The finding that a call changes its argument at `position`."""
    label, target = bench.arguments.label(position), bench.target
    remark = f"should still be {literal(values[position].tolist())}"
    return Finding(
        kind="overwrite",
        args=plain(values),
        got=f"{label} changed",
        expected=f"{label} unchanged",
        region=f"{label} passed as an array",
        count=1,
        summary=f"the caller's array {label} is overwritten",
        reproducer=reproducer(target.name, bench.arguments.call(values), target.fixed, remark, position),
    )


def _parts(group: Sequence[Trial]) -> Iterator[Sequence[Trial]]:
    """Short batches, which meet special paths, and then all the cases in long ones."""
    if len(group) >= 8:
        yield from (group[size : 2 * size] for size in _SIZES if 2 * size <= len(group))
    count = math.ceil(len(group) / _LONGEST)
    yield from (group[start::count] for start in range(count) if len(group) > 1)


def _has_vectors(case: Case, length: int) -> bool:
    return all(len(value) == length for value in case if isinstance(value, tuple))
