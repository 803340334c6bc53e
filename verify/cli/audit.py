"""`scoreproof audit`."""

from functools import partial
from typing import Any

import click

from verify.cli._shared import print_json, progress
from verify.cli.certify import VERDICT_CODES, search_options


@click.command()
@click.argument("library")
@click.option("--only", multiple=True, metavar="GLOB", help="Audit only these functions; repeatable.")
@click.option("--details", is_flag=True, help="Print every finding in full.")
@search_options
def command(library: str, only: tuple[str, ...], details: bool, as_json: bool, **options: Any) -> None:
    """Certify the scores of an installed library, on every core.

    LIBRARY is scoringrules, properscoring, scores, scipy or scikit-learn, or a .toml file of mappings.

    \b
    scoreproof audit scipy
    scoreproof audit scoringrules --only "crps_*normal" --details
    """
    from verify.audits import audit
    from verify.certifier.results import to_json

    result = audit(
        library, only=only, progress=partial(progress, description=f"Auditing {library}"), **options
    )
    if as_json:
        print_json(to_json(result))
    elif details:
        click.echo("\n\n\n".join([*map(str, result.functions), result.totals]))
    else:
        click.echo(
            f"{result}"
            + "\nAdd --details for each finding's region and reproducer." * (result.verdict == "fail")
        )
    raise SystemExit(VERDICT_CODES[result.verdict])
