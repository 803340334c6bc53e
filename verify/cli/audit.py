"""`scoreproof audit`."""

from functools import partial
from typing import Any

import click

from verify.cli._shared import progress
from verify.cli.certify import conclude, search_options


@click.command()
@click.argument("library")
@click.option("--only", multiple=True, metavar="GLOB", help="Audit only these functions; repeatable.")
@click.option("--details", is_flag=True, help="Print every finding in full.")
@search_options
def command(
    library: str, only: tuple[str, ...], details: bool, html: str | None, as_json: bool, **options: Any
) -> None:
    """Certify the scores of an installed library, on every core.

    LIBRARY is scoringrules, properscoring, scores, scipy or scikit-learn, or a .toml file of mappings.

    \b
    Examples:
      scoreproof audit scipy
      scoreproof audit scipy --only "kl_*" --details
    """
    from verify.audits import audit

    result = audit(
        library, only=only, progress=partial(progress, description=f"Auditing {library}"), **options
    )
    hint = "\nAdd --details for each finding's region and reproducer." if result.verdict == "fail" else ""
    full = "\n\n\n".join([*map(str, result.functions), result.totals])
    conclude(result, full if details else f"{result}{hint}", html, as_json)
