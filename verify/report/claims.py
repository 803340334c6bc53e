"""The pages of a check: an index by paper, and one page for each claim."""

import inspect
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple, get_args

import sympy as sp
from markupsafe import Markup

from theorems import catalogue
from theorems.claim import Claim, Verdict
from theorems.vocabulary.abstract import Arbitrary
from theorems.vocabulary.core import Aggregate, derivative, entry, limit, weigh
from theorems.vocabulary.latex import Latex, name_in_latex
from theorems.vocabulary.node import Node, Predicate
from verify.checker.citing import name_of
from verify.checks import CheckResult, ClaimResult
from verify.checks.account import Account, Line, account_of, findings, sides
from verify.checks.notation import abbreviating
from verify.report import files
from verify.report.counterexamples import pictures
from verify.report.markup import math, rendered
from verify.report.papers import paper

_FAMILIAR = (Predicate, Aggregate, Arbitrary, derivative, entry, limit, weigh)


class Group(NamedTuple):
    name: str
    title: str
    note: str
    results: list[ClaimResult]


def pages(found: CheckResult) -> Iterator[tuple[str, str]]:
    """Each file's name and text, the index last."""
    names, groups = _file_names(result.id for result in found.claims), _groups(found.claims)
    by_id = {result.id: result for result in found.claims}
    known = {**catalogue.paper_claims(), **{id: result.claim for id, result in by_id.items()}}
    yield files.STYLE, rendered("style.css", files.STYLE)
    for group in groups:
        row = [None, *group.results, None]
        for before, result, after in zip(row, group.results, row[2:], strict=False):
            name, account = f"{files.CLAIMS}/{names[result.id]}", account_of(result.claim)
            repair = known.get(result.claim.repair)
            text = rendered(
                "claim.html",
                name,
                **_HELPERS,
                result=result,
                account=account,
                group=group,
                neighbours=(before, after),
                links=names,
                results=by_id,
                repair=repair and account_of(repair, with_lemmas=False),
                repairs=[other for other in found.claims if other.claim.repair == result.id],
                cited=_cited(account),
                legend=_legend(account),
                pictures=pictures(result.claim, result.witness) if result.witness else [],
            )
            yield name, text
    links = {id: f"{files.CLAIMS}/{name}" for id, name in names.items()}
    yield (
        files.INDEX,
        rendered("index.html", files.INDEX, **_HELPERS, found=found, groups=groups, links=links),
    )


def _file_names(ids: Iterable[str]) -> dict[str, str]:
    """Distinct on any file system, whatever an id holds."""
    ids_by_name: dict[str, str] = {}
    for id in ids:
        stem = re.sub(r"[^a-z0-9]+", "-", id.lower()).strip("-")[:80] or "claim"
        choices = (f"{stem}{f'-{n}' * (n > 1)}.html" for n in count(1))
        ids_by_name[next(name for name in choices if name not in ids_by_name)] = id
    return {id: name for name, id in ids_by_name.items()}


def _groups(results: Sequence[ClaimResult]) -> list[Group]:
    groups: dict[str, Group] = {}
    for result in results:
        name = result.id.partition("/")[0] if "/" in result.id else "claims"
        if name not in groups:
            groups[name] = Group(name, *(paper(name) if name in catalogue.PAPERS else (name, "")), [])
        groups[name].results.append(result)
    return list(groups.values())


def _tally(results: Sequence[ClaimResult]) -> dict[str, int]:
    counts = Counter(result.verdict for result in results)
    return {verdict: counts[verdict] for verdict in get_args(Verdict) if counts[verdict]}


def _cited(account: Account) -> list[Account]:
    """What the steps on the page cite, save the lemmas, which the page proves."""

    def within(lines: Sequence[Line]) -> Iterator[Claim]:
        for line in lines:
            yield from [line.cites] if line.cites else within(line.inner)

    proofs, own = (account, *account.lemmas), [lemma.claim for lemma in account.lemmas]
    claims = dict.fromkeys(claim for proof in proofs for claim in within(proof.proof) if claim not in own)
    return [account_of(claim, with_lemmas=False) for claim in claims]


def _legend(account: Account) -> list[tuple[Markup, type[Node], str]]:
    """Each word on the page that is not common notation, with what it means."""
    formulas = sp.Tuple(*(formula for part in (account, *account.lemmas) for formula in part.formulas()))
    words = {type(node) for node in formulas.atoms(Node)}
    return [
        (math(sp.Basic.__new__(word, *map(sp.Symbol, word.signature))), word, inspect.getdoc(word) or "")
        for word in sorted(words, key=lambda word: word.__name__)
        if not issubclass(word, _FAMILIAR)
    ]


def _shorthand(account: Account) -> tuple[Latex, list[tuple[str, str]]]:
    """A printer that names the long parts that recur in a proof, and each name with what it stands for."""
    steps = Account(account.claim, {}, (), (), (), account.proof, ()).formulas()
    names = {}
    for part, name in abbreviating(steps, account.claim.domain.kinds).names.items():
        letter, *variables = re.findall(r"[^(), ]+", name)
        arguments = f"({', '.join(map(name_in_latex, variables))})" if variables else ""
        names[part] = rf"\mathsf{{{letter}}}{arguments}"
    others = ({other: name for other, name in names.items() if other != part} for part in names)
    meanings = [
        (name, Latex(names=rest)(part)) for (part, name), rest in zip(names.items(), others, strict=True)
    ]
    return Latex(names=names), meanings


_HELPERS: dict[str, Any] = {
    "tally": _tally,
    "shorthand": _shorthand,
    "findings": findings,
    "sides": sides,
    "name_of": name_of,
}
