"""The plots of the two applications."""

from typing import TYPE_CHECKING, Any

import numpy as np

from verify.figures import literal, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from numeric.exchange import Comparison
    from numeric.simulation import Radius, Simulation

MAX_MARKS = 2000
BELOW: Any = "outside lower center"  # missing from matplotlib's annotations


def plot_comparison(result: "Comparison") -> "Figure":
    """The cumulative Pareto exchange beside the cumulative direct scores, as in Lad and Sanfilippo."""
    figure = new_figure(10, 4)
    exchange, direct = figure.subplots(1, 2, sharex=True)
    sides = result.forecasters.values()
    finite = np.isfinite([side.scores for side in sides]).all(axis=0)
    handles, labels = [], []
    for (name, side), style in zip(result.forecasters.items(), ("C0-", "C1--"), strict=True):
        exchange.plot(np.nancumsum(np.r_[0, side.awards]), style)
        total = np.cumsum(np.r_[0, np.where(finite, side.scores, 0)])
        handles += direct.plot(total, style)
        labels.append(literal(name))
        if (ruined := 1 + np.flatnonzero(np.isinf(side.scores))).size:
            shown = ruined[:: 1 + len(ruined) // MAX_MARKS]
            handles += direct.plot(shown, total[shown], f"{style[:2]}x")
            labels.append(f"{literal(name)} scored \N{MINUS SIGN}∞ ({len(ruined)} left out)")
    exchange.set(title=f"Pareto exchange ({result.rows_exchanged:,} rows)", ylabel="cumulative award")
    direct.set(title=f"Direct scores ({result.rows_finite:,} rows)", ylabel="cumulative total log score")
    for axes in (exchange, direct):
        axes.set_xlabel("row")
        axes.locator_params(axis="x", integer=True)
        axes.grid(alpha=0.3)
    figure.legend(handles, labels, loc=BELOW, ncols=4, frameon=False)
    return figure


def plot_simulation(result: "Simulation") -> "Figure":
    """For each radius, the running scores with their band, the approximation and the exact limit."""
    columns = min(3, len(result.radii))
    rows = -(-len(result.radii) // columns)
    figure = new_figure(max(8, 4 * columns), 0.8 + 3.4 * rows)
    legend: dict[str, Any] = {}
    for place, radius in enumerate(result.radii, 1):
        axes = figure.add_subplot(rows, columns, place)
        _plot_radius(axes, radius)
        legend |= {label: handle for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    figure.suptitle(
        f"Running mean of {result.score}: {result.trajectories:,} trajectories, d = {result.dimension}"
    )
    figure.legend(legend.values(), legend.keys(), loc=BELOW, ncols=5, frameon=False, fontsize="small")
    return figure


def _plot_radius(axes: Any, radius: "Radius") -> None:
    steps = np.arange(1, len(radius.running_mean) + 1)
    some = slice(None, None, 1 + len(steps) // MAX_MARKS)
    axes.fill_between(
        steps[some], *radius.running_band[:, some], alpha=0.2, lw=0, label="95% of trajectories"
    )
    for example in radius.running_examples:
        axes.plot(steps, example, color="0.45", lw=0.7, label="single trajectories")
    axes.plot(steps, radius.running_mean, "C0", lw=2.5, label="mean", marker="o" if len(steps) == 1 else "")
    for level, label, style in (
        (radius.limit, "exact limit", {"color": "black", "lw": 1}),
        (radius.approximation, "approximation", {"color": "C3", "ls": ":", "lw": 2}),
    ):
        if level is not None and np.isfinite(float(level)):
            axes.axhline(float(level), label=label, **style)
    ruined = " (the mean is \N{MINUS SIGN}∞)" if radius.mean == -np.inf else ""
    axes.set(title=f"ε = {radius.eps:g}{ruined}", xlabel="step", ylabel="score")
