"""`scoreproof show`: one claim, as a short textbook entry."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import click

from verify.cli._shared import json_option, print_json, seed_option, working


@click.command()
@click.argument("id")
@seed_option
@json_option
def command(id: str, seed: int, as_json: bool) -> None:
    """Explain a claim: its statement, and its proof or counterexample.

    The claim is checked afresh. One of your own is named as FILE.py:ID.

    \b
    Example:
      scoreproof show predictability/theorem-3
    """
    from theorems.errors import InputError
    from verify.checks import check, select
    from verify.checks.account import account_of

    claims = select(id)
    if len(claims) > 1:
        raise InputError(f"{id} names {len(claims)} claims; choose one, such as {claims[0].id}")
    with working("Checking"):
        (result,) = check(claims, seed=seed).claims
    account = account_of(result.claim)
    if as_json:
        print_json(_fields(account, result))
    else:
        click.echo("\n".join(_page(account, result)))


def _fields(account: Any, result: Any) -> dict[str, Any]:
    from verify.checks.account import json_fields
    from verify.checks.notation import Notation

    text = Notation()

    def step(line: Any) -> dict[str, Any]:
        return {"number": line.number, "text": _step(line, text), "steps": list(map(step, line.inner))}

    def stated(account: Any) -> dict[str, Any]:
        return {
            **{name: getattr(account.claim, name) for name in ("id", "title", "source")},
            "statement": text(account.claim.statement),
            "variables": {name: kind for kind, names in account.variables.items() for name in names},
            "hypotheses": [{"condition": text(h), "added": added} for h, added in account.hypotheses],
            "requirements": list(map(text, account.requirements)),
            "steps": list(map(step, account.proof)),
        }

    notes = {name: getattr(account.claim, name) or None for name in ("flaw", "repair", "missing", "remark")}
    return stated(account) | json_fields(result) | notes | {"lemmas": list(map(stated, account.lemmas))}


def _page(account: Any, result: Any) -> Iterator[str]:
    from verify.checks.account import findings

    claim = account.claim
    yield click.style(f"{claim.id}: {result.verdict}", bold=True)
    yield from _wrapped(claim.title, 0)
    yield from _wrapped(claim.source and f"Source: {claim.source}", 0)
    yield from _argument(account, result)
    yield from _section("Where the source goes wrong", [claim.flaw])
    yield from _section("Repair", [claim.repair and f"scoreproof show {claim.repair}"])
    yield from _section("Missing step", [claim.missing if result.verdict != "proved" else ""])
    yield from _section("Remark", [claim.remark])
    for lemma in account.lemmas:
        yield ""
        yield from (
            click.style(line, bold=True) for line in _wrapped(f"{lemma.claim.id}: {lemma.claim.title}", 0)
        )
        yield from ("  " + line for line in _argument(lemma, None) if line)
    yield from _section("Rests on", result.cited)
    checks = (
        f"{layer} {e.status}: {'; '.join(findings(e, briefly=True))}" for layer, e in result.evidence.items()
    )
    yield from _section("Checks", list(checks))


def _argument(account: Any, result: Any) -> Iterator[str]:
    """The statement, then the proof or the counterexample."""
    from verify.checks.account import described
    from verify.checks.notation import abbreviating

    text = abbreviating(account.formulas(), account.claim.domain.kinds)
    yield from _section(
        "For all", [f"{', '.join(names)}: {kind}" for kind, names in account.variables.items()]
    )
    hypotheses = [text(h) + "   (added)" * added for h, added in account.hypotheses]
    if account.requirements:
        hypotheses.append(f"the terms are defined: {'; '.join(map(text, account.requirements))}")
    yield from _section("such that", hypotheses)
    yield from _section("Claim", list(map(text, account.conclusions)))
    yield from _section(
        "Notation", [f"{name} = {text.spelled_out(part)}" for part, name in text.names.items()]
    )
    if result and (witness := result.witness):
        proof = (
            f"certified by {witness.certificate}" if witness.certificate else "this could not be certified"
        )
        yield from _section("Counterexample", [*described(witness, text), proof])
    holds = not result or result.symbolic == "passed"
    if holds or account.proof:
        refutes = account.claim.witness is not None and result.evidence["symbolic"].witness
        yield from (
            "",
            click.style("Proof" if holds else "Why it fails" if refutes else "Attempted proof", bold=True),
        )
        yield from _steps(account.proof, text, 2)
    if holds:
        start = (
            "The claim now follows"
            if account.proof
            else "With each term written by its definition, it follows"
        )
        yield from _wrapped(f"{start} by arithmetic.", 2)


def _steps(lines: Sequence[Any], text: Any, indent: int) -> Iterator[str]:
    for line in lines:
        yield from _wrapped(f"{line.number}. {_step(line, text)}", indent, len(line.number) + 2)
        yield from _steps(line.inner, text, indent + 3)


def _step(line: Any, text: Any) -> str:
    values = ", ".join(f"{name} = {text(value)}" for name, value in line.values.items())
    parts = [line.method + (values and f" with {values}"), "" if line.fact is None else text(line.fact)]
    return ": ".join(filter(None, parts)) + (line.why and f"   ({line.why})")


def _section(heading: str, items: Sequence[str]) -> Iterator[str]:
    if any(items):
        yield from ("", click.style(heading, bold=True))
        for item in items:
            yield from _wrapped(item, 2, 0 if len(items) == 1 else 2)


def _wrapped(text: str, indent: int, hanging: int = 0) -> list[str]:
    return textwrap.wrap(
        text,
        min(shutil.get_terminal_size((100, 24)).columns, 120),
        initial_indent=" " * indent,
        subsequent_indent=" " * (indent + hanging),
        break_long_words=False,
        break_on_hyphens=False,
    )
