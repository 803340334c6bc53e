"""`scoreproof value`."""

import sys

import click

from verify.cli._shared import CANNOT_TELL, TAKES_EXPRESSION, YES, json_option, print_json, working


@click.command(context_settings=TAKES_EXPRESSION)
@click.argument("expression")
@click.option("--digits", type=int, default=30, show_default=True, help="Significant digits.")
@click.option("--definition", is_flag=True, help="Sum or integrate the definition; use no closed form.")
@click.option("--timeout", type=float, default=60, show_default=True, help="Seconds before giving up.")
@json_option
def command(expression: str, digits: int, definition: bool, timeout: float, as_json: bool) -> None:
    """Evaluate an expression with guaranteed digits.

    \b
    Example:
      scoreproof value "crps(Normal(0, 1), 0.3)" --digits 50
    """
    from numeric.values import value

    with working("Evaluating"):
        result = value(expression, digits, definition=definition, timeout=timeout)
    text, radius = result.decimal()
    if as_json:
        fields = ("rigorous", "digits", "orientation", "note")
        print_json({"value": text, "radius": radius, **{name: getattr(result, name) for name in fields}})
    else:
        click.echo(result)
    if text and not as_json:
        remarks = [
            "exact" if radius == "0" else f"error at most {radius}",
            "rigorous" if result.rigorous else "not rigorous",
            result.orientation and f"a {result.orientation}",
        ]
        click.secho(f"({', '.join(filter(None, remarks))})", dim=True)
        if result.note:
            click.echo(result.note)
    sys.exit(YES if text else CANNOT_TELL)
