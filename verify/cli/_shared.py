"""What the subcommands share: exit codes, common options, JSON and progress."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import click

T = TypeVar("T")

YES, NO, BAD_INPUT, CANNOT_TELL = range(4)
CLOSED_PIPE = 141  # what a shell reports of a program that SIGPIPE ends
EXIT_CODES = {"proved": YES, "refuted": NO, "supported": CANNOT_TELL, "undecided": CANNOT_TELL}

# An expression may start with a minus sign, and so with -h.
TAKES_EXPRESSION = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed_option = click.option("--seed", type=int, default=0, show_default=True, help="Seed of the random draws.")
given_option = click.option(
    "--given", multiple=True, metavar="CONDITION", help="Narrow the domain; repeatable."
)


def print_json(fields: dict[str, Any]) -> None:
    """Print one JSON object. Sympy and mpmath values become text; a bare NaN or infinity is an error."""
    click.echo(json.dumps(fields, indent=2, default=str, allow_nan=False))


@contextmanager
def working(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Show that work goes on, if standard error is a terminal. Gives a function to count what is done."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich import progress as bars
    from rich.console import Console

    class Terminal(Console):
        def show_cursor(self, show: bool = True) -> bool:
            return False  # never hidden, since Ctrl-C leaves no time to bring it back

    count = [bars.BarColumn(), bars.MofNCompleteColumn()] if total else []
    label = bars.TextColumn("{task.description}", markup=False)
    columns = bars.SpinnerColumn(), label, *count, bars.TimeElapsedColumn()
    with bars.Progress(*columns, console=Terminal(stderr=True), transient=True) as display:
        yield partial(display.advance, display.add_task(description, total=total))


def progress(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    """Pass the items on, and count them on a terminal."""
    with working(description, total) as advance:
        for item in items:
            yield item
            advance(1)
