"""For code in other languages: the cases as a CSV file, and the judgement of a file of answers."""

import csv
import io
import math
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import sympy as sp

from numeric.tables.cells import key, read_table
from theorems.errors import InputError
from theorems.parser import read
from verify.certifier.calls import Arguments
from verify.certifier.certification import (
    ORDINARY,
    Conditions,
    certificate,
    convention_findings,
    planned_cases,
)
from verify.certifier.findings import Witness, value_findings
from verify.certifier.inputs import all_cases, ordinary_cases
from verify.certifier.reference import Reference
from verify.certifier.results import Certificate, number, shown
from verify.certifier.scalars import Scalar, Variable
from verify.certifier.settings import Settings
from verify.certifier.space import Case, Space
from verify.certifier.target import Answer
from verify.certifier.trials import judge
from verify.certifier.vectors import Members, Pmv
from verify.stopping import check_writable, write_whole

EXPECTED, ANSWER = "expected", "answer"


def write_cases(
    path: str | Path, expr: str | sp.Basic, *, args: str | None = None, given: Conditions = (), **options: Any
) -> int:
    """Write one row for each case: the inputs, the right value and an empty `answer`. Returns their number.

    The options are `certify`'s `range`, `dtype`, `cases` and `seed`.
    """
    check_writable(path := Path(path))
    reference, arguments, names = _prepared(expr, args, given, options)
    space, total = reference.space, planned_cases(reference)
    everyday = ordinary_cases(space, min(ORDINARY, total // 2))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*names, EXPECTED, ANSWER])
    # A file cannot tell 1 from 1.0.
    cases = dict.fromkeys(
        map(space.as_floats, chain(everyday, *all_cases(space, total - len(everyday)).values()))
    )
    known = [(case, right) for case in cases if (right := reference.expected(case)) is not None]
    for case, right in known:
        inputs = (_cell(case[arguments.names.index(name)]) for name in names)
        writer.writerow([*inputs, shown(number(right), 20).replace("inf", "Inf"), ""])
    write_whole(path, text.getvalue().encode())
    return len(known)


def certify_answers(
    path: str | Path, expr: str | sp.Basic, *, args: str | None = None, given: Conditions = (), **options: Any
) -> Certificate:
    """Judge the column `answer` of a CSV file with a column for each variable, against recomputed values.

    The options are `certify`'s `dtype` and `tolerance`.
    """
    reference, arguments, _ = _prepared(expr, args, given, options)
    rows = list(_rows(Path(path), reference.space))
    lines = {case: line for line, case, _ in reversed(rows)}
    trials = [judge(reference, case, Answer(got)) for _, case, got in rows if got is not None]
    if not trials:
        raise InputError(f"{path} has no answers: fill in the column {ANSWER}")

    def reproducer(case: Case, remark: str) -> str:
        inputs = ", ".join(map(repr, arguments.plain(case)))
        return f"f({inputs})  # line {lines[case]} of {path}; {remark}"

    witness = Witness(reference, arguments.plain, reproducer, lambda trial, *_: trial)
    findings = convention_findings(witness, trials[:ORDINARY]) or list(value_findings(witness, trials))
    return certificate(
        witness, str(path), arguments, trials, findings, {"rows": len(rows)}, "none: read from a file"
    )


def _prepared(
    expr: str | sp.Basic, args: str | None, given: Conditions, options: dict[str, Any]
) -> tuple[Reference, Arguments, list[str]]:
    space = Space(read(expr, given), Settings(**options))
    arguments = Arguments(args or sorted(symbol.name for symbol in space.symbols), space)
    if taken := {EXPECTED, ANSWER} & set(arguments.names):
        raise InputError(f"a variable named {min(taken)} would clash with the file's own column")
    return Reference(space), arguments, arguments.used


def _cell(value: Any) -> str:
    """The shortest text that reads back as the same floats. Members part at `;` and entries at a space."""
    if isinstance(value, tuple):
        return (";" if isinstance(value[0], tuple) else " ").join(map(_cell, value))
    return repr(value).replace("inf", "Inf")


def _rows(path: Path, space: Space) -> Iterator[tuple[int, Case, float | None]]:
    header, rows = read_table(path, ANSWER)
    places = _places(path, header, [*map(str, space.symbols), ANSWER])
    for line, cells in rows:
        row = {name: cells[place] for name, place in places.items()}
        try:
            case = tuple(_value(variable, row[variable.symbol.name]) for variable in space.variables)
            got = _number(row[ANSWER]) if row[ANSWER].strip() else None
            if not space.admits(case):
                raise ValueError(f"the inputs are outside the domain of {space.problem.expr}")
        except ValueError as error:
            raise InputError(f"line {line} of {path}: {error}") from None
        yield line, case, got


def _places(path: Path, header: list[str], names: list[str]) -> dict[str, int]:
    """Each name's column. Letter case counts only where it tells two variables or two columns apart."""
    places = {}
    for name in names:
        found = [at for at, title in enumerate(header) if title.strip() == name]
        if not found and list(map(key, names)).count(key(name)) == 1:
            found = [at for at, title in enumerate(header) if key(title) == key(name)]
        if len(found) != 1:
            raise InputError(f"{path} has {'several columns named' if found else 'no column'} {name}")
        places[name] = found[0]
    return places


def _value(variable: Variable, text: str) -> Any:
    if isinstance(variable, Scalar):
        x = variable.settings.rounded(_number(text))
        if not (math.isfinite(x) or x == variable.infinity) or (variable.integer and x != round(x)):
            raise ValueError(f"{variable.symbol} cannot be {text}")
        return int(x) if variable.integer else x
    members = tuple(_vector(variable, part.split()) for part in text.split(";"))
    if len(set(map(len, members))) > 1 or (len(members) > 1 and not isinstance(variable, Members)):
        raise ValueError(f"{variable.symbol} has the wrong shape")
    return members if isinstance(variable, Members) else members[0]


def _vector(variable: Variable, cells: Sequence[str]) -> tuple[float, ...]:
    xs = tuple(variable.settings.rounded(_number(cell)) for cell in cells)
    if not xs or not all(map(math.isfinite, xs)):
        raise ValueError(f"{variable.symbol} must be finite numbers with spaces between them")
    rounding = 50 * len(xs) * variable.settings.floats.eps
    if isinstance(variable, Pmv) and (min(xs) < 0 or abs(math.fsum(xs) - 1) > rounding):
        raise ValueError(f"{variable.symbol} must be probabilities that sum to 1")
    return xs


def _number(text: str) -> float:
    """Decimal or hexadecimal, or a missing value as R and Julia write it."""
    if text.strip() in ("NA", "missing"):
        return math.nan
    try:
        return float.fromhex(text) if "x" in text.lower() else float(text)
    except (ValueError, OverflowError):
        hint = "; write a decimal point, and no separator of thousands" * ("," in text)
        raise ValueError(f"{text[:60]!r} is not a number{hint}") from None
