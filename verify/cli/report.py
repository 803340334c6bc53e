"""`scoreproof report`: checked claims as web pages."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from verify.cli import check
from verify.cli._shared import print_json, progress, working

_FOLDER = click.Argument(["folder"], metavar="DIR", type=click.Path(path_type=Path))


@click.command(params=[_FOLDER, *check.command.params])
def command(folder: Path, targets: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Check claims, and write them up as HTML pages that work offline.

    The claims and the options are those of `check`. An earlier report in DIR is replaced, and no other
    file is touched. Exits with 0 once the report is written, whatever its verdicts.

    \b
    Examples:
      scoreproof report site
      scoreproof report site 'predictability/theorem-*' my_claims.py
    """
    from verify import checks, report
    from verify.checks.account import json_fields

    report.check_destination(folder, folder=True)
    found = checks.check(*targets, progress=partial(progress, description="Checking"), **options)
    with working("Writing the pages"):
        index = report.write_report(found, folder)
    if as_json:
        return print_json({"index": index, "claims": list(map(json_fields, found.claims))})
    for result in found.unexpected:
        click.echo(f"{result.id} is {result.verdict}, but recorded as {result.expected}.")
    click.echo(f"Wrote {len(found.claims)} claim{'s' * (len(found.claims) > 1)}. Open {index}")
