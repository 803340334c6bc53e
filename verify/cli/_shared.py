"""What the subcommands share: exit codes, common options, JSON and progress."""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import click

T = TypeVar("T")

YES, NO, BAD_INPUT, CANNOT_TELL = range(4)
EXIT_CODES = {"proved": YES, "refuted": NO, "supported": CANNOT_TELL, "undecided": CANNOT_TELL}

# An expression may start with a minus sign.
TAKES_EXPRESSION = {"ignore_unknown_options": True}

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed_option = click.option("--seed", type=int, default=0, show_default=True, help="Seed of the random draws.")
given_option = click.option(
    "--given", multiple=True, metavar="CONDITION", help="Narrow the domain; repeatable."
)


def print_json(fields: dict[str, Any]) -> None:
    """Print one JSON object. Sympy and mpmath values become text; a bare NaN or infinity is an error."""
    click.echo(json.dumps(fields, indent=2, default=str, allow_nan=False))


def progress(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    """Pass the items on, with a progress bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        return iter(items)
    from rich.console import Console
    from rich.progress import track

    return iter(track(items, description, total, console=Console(stderr=True), transient=True))
