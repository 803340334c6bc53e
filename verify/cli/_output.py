"""What `compare` and `simulate` share: results as JSON fields and tables, and the option to plot them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import click

from verify.cli._shared import print_json

plot_option = click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the plots to a .png, .svg or .pdf file.",
)


def print_result(result: Any, describe: Callable[[Any], None], plot: Path | None, as_json: bool) -> None:
    if as_json:
        print_json(json_fields(result))
    else:
        describe(result)
        click.echo(f"\nWrote {plot}." if plot else "\nAdd --plot FILE.png to draw the running scores.")


def json_fields(value: Any) -> Any:
    """A result as plain data, with non-finite numbers as text and without the arrays that its repr hides."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value) if field.repr}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {name: json_fields(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(json_fields, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Labels on the left and numbers on the right, never cut to the terminal's width."""
    lines = [
        [f"{cell:.10g}" if isinstance(cell, float) else str(cell) for cell in row] for row in (header, *rows)
    ]
    widths = [max(map(len, column)) for column in zip_longest(*lines, fillvalue="")]
    for line in lines:
        cells = [(cell.rjust if at else cell.ljust)(widths[at]) for at, cell in enumerate(line)]
        click.echo("   ".join(cells).rstrip())
