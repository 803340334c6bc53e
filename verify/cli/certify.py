"""`scoreproof certify`."""

import ast
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from verify.cli._output import json_fields
from verify.cli._shared import (
    CANNOT_TELL,
    NO,
    TAKES_EXPRESSION,
    YES,
    given_option,
    json_option,
    print_json,
    seed_option,
    working,
)


def _page(_context: click.Context, _option: click.Parameter, path: str | None) -> str | None:
    """Refuse a bad destination before the long work."""
    if path:
        from verify import report

        report.check_destination(path)
    return path


def search_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options that `certify` and `audit` share."""
    ranges = "Nonzero magnitudes: 1e-3 to 1e3, 1e-9 to 1e9, or subnormal to 1e300."
    options = [
        click.option(
            "--range", type=click.Choice(["ordinary", "default", "extreme"]), default="default", help=ranges
        ),
        click.option(
            "--dtype", type=click.Choice(["float64", "float32"]), default="float64", help="Of the inputs."
        ),
        click.option("--tolerance", type=float, help="[default: 1e-10, or 1e-4 for float32]"),
        click.option("--cases", type=int, help="[default: 5000, or 400 where the reference is an integral]"),
        click.option("--timeout", type=float, default=10, show_default=True, help="Seconds for one call."),
        click.option(
            "--time-limit", type=float, default=600, show_default=True, help="Seconds for one function."
        ),
        seed_option,
        click.option(
            "--html",
            type=click.Path(dir_okay=False),
            callback=_page,
            help="Also write a page, with plots of the errors.",
        ),
        json_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command(context_settings=TAKES_EXPRESSION)
@click.argument("target")
@click.argument("expr")
@click.option(
    "--args", metavar="y,mu,sigma", help="The variables in call order; NAME=VARIABLE for a keyword."
)
@click.option("--kwarg", multiple=True, metavar="NAME=VALUE", help="A fixed keyword argument; repeatable.")
@given_option
@click.option("--scalar", default="", metavar="NAMES", help="Variables never to pass as arrays, or 'all'.")
@click.option("--write-cases", is_flag=True, help="Write the inputs and right values to TARGET, a .csv file.")
@search_options
def command(
    target: str,
    expr: str,
    kwarg: tuple[str, ...],
    scalar: str,
    write_cases: bool,
    html: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Test an implementation against the rigorous value of EXPR.

    TARGET is package.module:function or path/to/file.py:function. For code in another language it is a
    .csv file: write it with --write-cases, fill in its column `answer`, and run the command again.

    \b
    Examples:
      scoreproof certify scipy.special:entr "-x*log(x)"
      scoreproof certify scipy.stats:entropy "kl(p, q)" --args p,q --kwarg axis=-1
      scoreproof certify cases.csv "crps(Normal(mu, sigma), y)" --write-cases
    """
    from theorems.errors import InputError
    from verify import certifier

    is_table = target.lower().endswith(".csv")
    if write_cases:
        if not is_table or Path(target).exists():
            raise InputError(f"--write-cases needs the name of a new .csv file, not {target}")
        if html:
            raise InputError("--write-cases makes no page; give --html once the answers are filled in")
        with working("Computing the right values"):
            count = certifier.write_cases(target, expr, **options)
        if as_json:
            return print_json({"file": target, "cases": count})
        return click.echo(
            f"Wrote {count:,} cases to {target}. Fill in the column answer, then certify the file."
        )
    with working(f"Certifying {target}"):
        if is_table:
            result = certifier.certify_answers(target, expr, **options)
        else:
            fixed = dict(map(_keyword, kwarg))
            result = certifier.certify(
                target, expr, kwargs=fixed, scalar=scalar == "all" or scalar, **options
            )
    conclude(result, str(result), html, as_json)


def conclude(result: Any, text: str, html: str | None, as_json: bool) -> None:
    """Print a certificate or an audit, and exit with its verdict."""
    from verify.certifier.results import shown

    if as_json:
        text = json.dumps(json_fields(result), indent=2, default=lambda value: shown(value, 20))
    try:
        click.echo(text)
    finally:  # the page is wanted even if a reader such as `head` has left
        if html:
            from verify import report

            with working("Writing the page"):
                report.write_report(result, html)
    raise SystemExit({"pass": YES, "fail": NO, "undecided": CANNOT_TELL}[result.verdict])


def _keyword(text: str) -> tuple[str, Any]:
    """The value is a Python literal, an infinity, or else a string."""
    from theorems.errors import InputError

    name, equals, value = text.partition("=")
    if not equals or not name.isidentifier():
        raise InputError(f"write --kwarg as NAME=VALUE, not {text}")
    try:
        return name, float(value) if value.lstrip("+-") == "inf" else ast.literal_eval(value)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return name, value
