"""Finds the claims that ids, globs and files name."""

import difflib
import os
import runpy
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import redirect_stdout
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, get_args

from theorems import catalogue, textbook
from theorems.claim import Cite, Claim, Step, Verdict
from theorems.errors import InputError
from verify.checks.witnesses import recorded_witness

Target = str | os.PathLike[str] | Claim | Iterable["Target"]


def select(*targets: Target) -> list[Claim]:
    """The claims in the order named, each once. With no target, those of the three papers."""
    claims = list(dict.fromkeys(_named(targets))) if targets else list(catalogue.paper_claims().values())
    if not claims:
        raise InputError("there is no claim to check")
    seen = set()
    for claim in claims:
        if claim.id in seen:
            raise InputError(f"two claims have the id {claim.id}")
        if claim.expected not in get_args(Verdict):
            raise InputError(f"{claim.id}: expected must be one of {', '.join(get_args(Verdict))}")
        seen.add(claim.id)
        try:
            claim.domain  # noqa: B018
        except InputError as error:
            raise InputError(f"{claim.id}: {error}") from None
        recorded_witness(claim)
    return claims


def lemmas(steps: Sequence[Step]) -> Iterator[Claim]:
    """The claims that the steps cite, and those that they cite in turn. Textbook results are left out."""
    for step in steps:
        if not isinstance(step, Cite):
            yield from lemmas(getattr(step, "steps", ()))
        elif step.result not in textbook.RESULTS:
            yield step.result
            yield from lemmas(step.result.steps)


def _named(target: Target) -> Iterator[Claim]:
    if isinstance(target, Claim):
        yield target
    elif isinstance(target, str | os.PathLike):
        text = os.fspath(target)
        path, colon, pattern = text.rpartition(".py:")
        if colon or text.endswith(".py"):
            found = _in_file(Path(f"{path}.py" if colon else text))
            yield from _matching(pattern, found) if colon else found
        else:
            yield from _matching(text, _searched(text))
    elif isinstance(target, Iterable):
        for item in target:
            yield from _named(item)
    else:
        raise InputError(f"expected a claim, an id, a glob or a .py file, not {target!r}")


def _searched(pattern: str) -> list[Claim]:
    """The stored closed forms and the lemmas are searched only on request, or to suggest an id."""
    named = {pattern.partition("/")[0]}.intersection(catalogue.PAPERS)  # each paper takes a while to load
    papers = list(catalogue.paper_claims(*named).values())
    if any(_matches(claim.id, pattern) for claim in papers):
        return papers
    cited = dict.fromkeys(
        lemma for claim in catalogue.paper_claims().values() for lemma in lemmas(claim.steps)
    )
    return list(dict.fromkeys([*catalogue.claims().values(), *cited]))


def _matches(id: str, pattern: str) -> bool:
    return id == pattern or fnmatchcase(id, pattern) or id.startswith(pattern.rstrip("/") + "/")


def _matching(pattern: str, claims: list[Claim]) -> list[Claim]:
    if found := [claim for claim in claims if _matches(claim.id, pattern)]:
        return found
    ids = [claim.id for claim in claims]
    near = [id for id in ids if id.endswith(f"/{pattern}")] or difflib.get_close_matches(pattern, ids, 3, 0)
    raise InputError(f"no claim matches {pattern!r}; the nearest ids are {', '.join(near)}")


def _in_file(path: Path) -> list[Claim]:
    """The file's `CLAIMS` if it has them, and otherwise each claim that it defines at its top level."""
    names = _run(path)
    if "CLAIMS" in names:
        return list(_named(names["CLAIMS"]))
    values = (x for value in names.values() for x in (value if isinstance(value, list | tuple) else [value]))
    ours = (*catalogue.PAPERS, "closed-form", "textbook")
    found = [x for x in values if isinstance(x, Claim) and not (x.id.split("/")[0] in ours and _is_ours(x))]
    if not found:
        raise InputError(f"{path} defines no Claim")
    return found


def _is_ours(claim: Claim) -> bool:
    return claim in textbook.RESULTS or claim in catalogue.claims().values()


def _run(path: Path) -> dict[str, Any]:
    """The file runs as a script does, but leaves no bytecode and prints to standard error."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    before = sys.path.copy(), sys.dont_write_bytecode
    sys.path.insert(0, str(path.resolve().parent))
    sys.dont_write_bytecode = True
    try:
        with redirect_stdout(sys.stderr):
            return runpy.run_path(str(path))
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
        ]
        place = f"{path}, line {lines[-1]}" if lines else str(path)
        raise InputError(f"{place}: {type(error).__name__}: {error}") from None
    finally:
        sys.path[:], sys.dont_write_bytecode = before
