"""`scoreproof prove`."""

import sys

import click

from verify.cli._shared import (
    EXIT_CODES,
    TAKES_EXPRESSION,
    given_option,
    json_option,
    print_json,
    seed_option,
    working,
)


@click.command(context_settings=TAKES_EXPRESSION)
@click.argument("statement")
@given_option
@click.option("--timeout", type=float, default=30, show_default=True, help="Seconds before giving up.")
@click.option("--steps", is_flag=True, help="Show the derivation.")
@seed_option
@json_option
def command(
    statement: str, given: tuple[str, ...], timeout: float, steps: bool, seed: int, as_json: bool
) -> None:
    """Prove a statement, or refute it with a counterexample.

    The statement is taken wherever its terms are defined. A pmv has any length, which is len(p).

    \b
    Examples:
      scoreproof prove "entropy(p) <= log(len(p))"
      scoreproof prove "kl(p, q) > 0" --given "p != q"
    """
    from verify.prover import prove
    from verify.prover.wording import json_fields, outline

    with working("Searching"):
        decision = prove(statement, given, timeout=timeout, seed=seed)
    if as_json:
        print_json(json_fields(decision))
    else:
        click.echo(decision)
        if steps and decision.proof is not None:
            derivation = outline(decision.proof.steps, decision.proof.given)
            click.echo("\n".join(["Steps:", *derivation, "  and the rest is algebra"]))
    sys.exit(EXIT_CODES[decision.verdict])
