"""`scoreproof simulate`: a predictor's eps-log score along the trajectories of a noisy system."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from verify.cli._output import plot_option, print_result, print_table
from verify.cli._shared import json_option, seed_option, working

if TYPE_CHECKING:
    from numeric.simulation import Simulation


@click.command()
@click.option("--f", metavar="MAP", help="The dynamics.  [default: 0.9*x in 2 dimensions]")
@click.option("--noise", metavar="LAW", help="The law of w.  [default: Normal(0, 1)]")
@click.option("--predictor", metavar="LAW", help="The predictor's law of w.  [default: the noise]")
@click.option("--model", metavar="MAP", help="The predictor's dynamics.  [default: f]")
@click.option(
    "--eps",
    metavar="RADII",
    multiple=True,
    default=["0.01,0.1,1"],
    show_default=True,
    help="Radii of the score.",
)
@click.option("--jittered", is_flag=True, help="Use the jittered score, which is proper.")
@click.option("--dimension", type=int, help="For a system whose maps and laws do not tell it.")
@click.option("--start", metavar="STATE", help="The first state.  [default: standard normal draws]")
@click.option("--trajectories", type=int, default=100_000, show_default=True)
@click.option("--steps", type=int, default=100, show_default=True)
@click.option("--timeout", type=float, default=10, show_default=True, help="Seconds for each exact limit.")
@seed_option
@plot_option
@json_option
def command(eps: tuple[str, ...], plot: Path | None, as_json: bool, **options: Any) -> None:
    """Score a predictor along trajectories of x' = f(x) + w.

    The predictor forecasts x' as model(x) plus a draw from its law of w, and gets the eps-log score.
    The default is the experiment of Xu, Li and He. A MAP is a formula in x, or a list of formulas in
    x[0], x[1], ...; a LAW is a distribution with a density, or Independent([...]). One formula or law
    serves every coordinate.

    \b
    Examples:
      scoreproof simulate --trajectories 2000
      scoreproof simulate --plot scores.png
      scoreproof simulate --f "[x[1], -sin(x[0])]" --noise "Laplace(0, 1)" --predictor "Normal(0, 1.4)"
    """
    from numeric.simulation import simulate
    from verify.figures import check_destination, save_figure
    from verify.plots import plot_simulation

    if plot:
        check_destination(plot)
    with working("Simulating", options["steps"]) as advance:
        result = simulate(eps=",".join(eps), progress=advance, **options)
        if plot:
            save_figure(plot_simulation(result), plot)
    print_result(result, _describe, plot, as_json)


def _describe(result: "Simulation") -> None:
    def number(value: Any, form: str) -> str:
        return "unknown" if value is None else format(float(value), form)

    click.echo(
        f"{result.score} (a reward), d = {result.dimension}: "
        f"{result.trajectories:,} trajectories of {result.steps:,} steps, seed {result.seed}\n"
    )
    header = ["eps", "mean", "std. error", "95% of trajectories", "exact limit", "approximation"]
    rows = [
        [
            f"{radius.eps:g}",
            number(radius.mean, ".7g"),
            number(radius.standard_error, ".2g"),
            " to ".join(number(end, ".4g") for end in radius.band),
            number(radius.limit, ".12g"),
            number(radius.approximation, ".12g"),
        ]
        for radius in result.radii
    ]
    print_table(header, rows)
    if not result.knows_f:
        click.echo("\nThe model is not f, so the limit depends on the long-run law of the state.")
    elif any(radius.limit is None for radius in result.radii):
        click.echo("\nThe limit's integral could not be evaluated; a longer --timeout may help.")
