"""`scoreproof compare`: two forecasters, by their direct scores and by the Pareto exchange."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.cli._output import plot_option, print_result, print_table
from verify.cli._shared import json_option, working

if TYPE_CHECKING:
    from numeric.exchange import Comparison

REASONS = {
    "gap": "a forecast or the outcome is missing",
    "different_supports": "the forecasts rule out different categories",
    "outcome_outside_support": "both forecasts ruled out the outcome",
    "zero_variance": "a forecast is certain or uniform on its support, so a variance is 0",
}
MEASURES = ["symmetric divergence", "divergence from the other", "Delta", "cross entropies"]


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--forecasters", metavar="A,B", help="The two to compare, if the file has more.")
@plot_option
@json_option
def command(file: Path, forecasters: str | None, plot: Path | None, as_json: bool) -> None:
    """Compare two forecasters by log scores and the Pareto exchange.

    FILE is a CSV table with a column `outcome`, which holds a category's label, and a column NAME_LABEL
    for each forecaster and category. Other columns are ignored.

    \b
    Example:
      echo outcome,ann_dry,ann_wet,bob_dry,bob_wet > rain.csv
      echo dry,0.7,0.3,0.9,0.1 >> rain.csv
      scoreproof compare rain.csv
    """
    from numeric.exchange import pareto_exchange
    from verify.figures import check_destination, save_figure
    from verify.plots import plot_comparison

    if plot:
        check_destination(plot)
    with working("Comparing"):
        result = pareto_exchange(file, forecasters=forecasters.split(",") if forecasters else None)
        if plot:
            save_figure(plot_comparison(result), plot)
    print_result(result, _describe, plot, as_json)


def _describe(result: "Comparison") -> None:
    sides = result.forecasters.values()

    def row(title: str, field: str) -> list[object]:
        return [title, *(getattr(side, field) for side in sides)]

    click.echo(f"Rows: {result.rows} ({result.rows_complete} complete, {result.rows_exchanged} exchanged)")
    for reason, count in result.rows_left_out.items():
        if count:
            click.echo(f"  {count:>{len(str(result.rows))}} left out: {REASONS[reason]}")

    direct = [
        row("total log score", "total_log_score"),
        row("  log score", "log_score"),
        row("  complementary log score", "complementary_log_score"),
    ]
    if result.rows_finite < result.rows_complete:
        direct += [
            row("rows at -inf (outcome given probability 0)", "zero_probability_rows"),
            row(f"total where both are finite ({result.rows_finite} rows)", "finite_total_log_score"),
        ]
    exchange = [row("Pareto score", "pareto_score"), row("awards of 0", "zero_award_rows")]
    sections = {"Direct scores, summed (higher is better)": direct, "Pareto exchange, summed": exchange}
    if result.rows_same_support:
        measures = zip(MEASURES, *(side.kullback_complex or () for side in sides), strict=True)
        title = f"Kullback complex, mean of {result.rows_same_support} rows with equal supports"
        sections[title] = list(map(list, measures))
    rows: list[list[object]] = []
    for title, lines in sections.items():
        rows += [[], [title], *([f"  {label}", *cells] for label, *cells in lines)]
    click.echo()
    print_table(["", *result.forecasters], rows[1:])
