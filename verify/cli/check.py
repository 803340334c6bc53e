"""`scoreproof check`: the catalogue, or the user's claims, through the three layers."""

import sys
from collections import Counter
from functools import partial
from typing import Any

import click

from verify.cli._shared import CANNOT_TELL, NO, YES, json_option, print_json, progress, seed_option

_COLOURS = {"proved": "green", "refuted": "magenta", "supported": "yellow", "undecided": "red"}


@click.command()
@click.argument("targets", nargs=-1, metavar="[GLOB or FILE.py]...")
@click.option("--digits", type=int, default=50, show_default=True, help="Digits of the precise layer.")
@click.option("--examples", type=int, help="Fuzzed instances of each claim.  [default: up to 100]")
@click.option("--thorough", is_flag=True, help="Try more instances, and slow smooth ones.")
@click.option("--seconds", type=float, help="Time limit of each layer of a claim.  [default: 120]")
@click.option("--workers", type=int, help="Processes to use.  [default: one for each core, up to 8]")
@seed_option
@json_option
def command(targets: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Prove or refute claims, three ways.

    Each claim's derivation is replayed, its statement is evaluated at high precision, and it is fuzzed.
    With no argument, the claims of the three papers are checked. Exits with 0 if every claim gets its
    recorded verdict.

    \b
    Examples:
      scoreproof check 'kullback/*' predictability/theorem-3
      scoreproof check my_claims.py
    """
    from verify.checks import check
    from verify.checks.account import json_fields

    found = check(*targets, progress=partial(progress, description="Checking"), **options)
    if as_json:
        print_json({"claims": list(map(json_fields, found.claims))})
    else:
        _print(found)
    verdicts = {result.verdict for result in found.unexpected}
    sys.exit(NO if verdicts & {"proved", "refuted"} else CANNOT_TELL if verdicts else YES)


def _print(found: Any) -> None:
    width = max(len("claim"), *(len(result.id) for result in found.claims))
    click.secho(f"{'claim':{width}}  {'verdict':9}  symbolic  precise  fuzz", bold=True)
    for result in found.claims:
        verdict = click.style(f"{result.verdict:9}", fg=_COLOURS[result.verdict])
        surprise = f"  (recorded as {result.expected})" * (result.verdict != result.expected)
        row = f"{result.id:{width}}  {verdict}  {result.symbolic:8}  {result.precise:7}  {result.fuzz:7}"
        click.echo((row + surprise).rstrip())
    for result in found.unexpected:
        _explain(result)
    if cited := sorted({title for result in found.claims for title in result.cited}):
        click.echo("\n" + click.wrap_text(f"Cited: {'; '.join(cited)}.", 100, subsequent_indent="  "))
    counts = Counter(result.verdict for result in found.claims)
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in _COLOURS if counts[verdict])
    ending = f"{len(found.unexpected)} not as recorded" if found.unexpected else "all as recorded"
    click.echo(f"\n{tally}: {ending}. `scoreproof show ID` explains a claim.")


def _explain(result: Any) -> None:
    from verify.checks.account import described, findings

    click.secho(f"\n{result.id} is {result.verdict}", bold=True)
    for layer, evidence in result.evidence.items():
        lines = findings(evidence, briefly=True)
        click.echo(f"  {layer + ':':9} " + "\n            ".join(lines))
    if witness := result.witness:
        proof = (
            f"certified by {witness.certificate}" if witness.certificate else "this could not be certified"
        )
        click.echo("  witness:  " + "\n            ".join([*described(witness), proof]))
