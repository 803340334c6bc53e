"""Two pictures of a rule: the expected score of each forecast, and the best forecast for each truth."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import sympy as sp

from numeric.balls import compile_ball
from theorems.errors import InputError
from theorems.rules import BinaryRule, FamilyRule, PmvRule, Rule, q
from theorems.vocabulary.node import exact
from verify.figures import literal, new_figure
from verify.rules.analysis import RuleAnalysis
from verify.rules.decision import pinned
from verify.rules.hunt import Witness, lines
from verify.rules.points import assignments, members

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class _View(NamedTuple):
    """The rule along one coordinate of the forecast."""

    name: str
    grid: np.ndarray
    losses: Callable[[float], np.ndarray]  # the expected loss of each forecast of the grid, given the truth
    truths: np.ndarray
    detail: str = ""


def plot_rule(result: RuleAnalysis) -> "Figure":
    """With parameters, the member drawn is the witness's. Pmvs and laws vary along one line."""
    figure, sign = new_figure(10, 4.2), -1 if result.orientation == "reward" else 1
    rule, _ = pinned(result.rule)
    lie = result.witness
    if not lie and not members(rule):
        raise InputError("there is nothing to plot: no values were found for the parameters")
    member = {x: (lie.parameters if lie else members(rule)[0])[x] for x in rule.parameters}
    one = rule.at(member)
    view = _family_view(one, lie) if isinstance(one, FamilyRule) else _simplex_view(one, lie)
    left, right = figure.subplots(1, 2)
    best = [_best(view, truth) for truth in view.truths]
    shown = [len(view.truths) * k // 10 for k in (2, 5, 8)]
    for position in shown:
        truth, scores = view.truths[position], sign * view.losses(view.truths[position])
        [curve] = left.plot(view.grid, scores, label=f"truth {truth:.3g}")
        marks = {"color": curve.get_color(), "zorder": 3}
        left.plot(truth, np.interp(truth, view.grid, scores), "o", fillstyle="none", markersize=10, **marks)
        left.plot(best[position], np.interp(best[position], view.grid, scores), "o", markersize=5, **marks)
    left.plot([], [], "ko", fillstyle="none", markersize=10, label="honest")
    left.plot([], [], "ko", markersize=5, label="best")
    heights = np.concatenate([view.losses(view.truths[position]) for position in shown])
    low, high = np.nanquantile(heights, [0, 0.9])  # the ends may be infinite
    if high > low:
        left.set_ylim(sorted([sign * (low - (high - low) / 8), sign * (high + (high - low) / 4)]))
    left.set(xlabel=f"forecast {view.name}", ylabel=f"expected {result.orientation}")
    right.plot(view.truths, view.truths, "--", color="grey", label="honesty")
    right.plot(view.truths, best, ".", markersize=4, color="C3", label="best forecast")
    right.set(xlabel=f"true {view.name}", ylabel=f"forecast {view.name}")
    left.legend(fontsize="small")
    right.legend(fontsize="small")
    details = [f"{x} = {value}" for x, value in member.items()] + [view.detail] * bool(view.detail)
    score = text if len(text := str(result.score)) <= 90 else f"{text[:87]}..."
    figure.suptitle(
        literal("\n".join([f"{score}: {result.verdict}", ", ".join(details)]).strip()), fontsize=10
    )
    return figure


def _best(view: _View, truth: float) -> float:
    """Among forecasts that tie within rounding, the one nearest the truth."""
    losses = view.losses(truth)
    tied = view.grid[np.isclose(losses, np.nanmin(losses), rtol=1e-14, atol=0)]
    return float(min(tied, key=lambda x: abs(x - truth), default=np.nan))


def _simplex_view(rule: Rule, lie: Witness | None) -> _View:
    event, line = next(lines(rule), (None, None))
    if isinstance(rule, PmvRule) and lie:
        step = [b - a for a, b in zip(lie.truth, lie.lie, strict=True)]
        reach = [-a / d for a, d in zip(lie.truth, step, strict=True) if d]
        ends = max(t for t in reach if t < 0), min(t for t in reach if t > 0)
        start, end = (tuple(a + t * d for a, d in zip(lie.truth, step, strict=True)) for t in ends)
        event, line = rule.line(start, end), (start, end)
    if not isinstance(event, BinaryRule):
        raise InputError("there is nothing to plot: the rule admits no pmv of 2 or 3 outcomes")
    grid, admitted = np.arange(1, 1000) / 1000, compile_ball(event.admits(q), [q])
    grid = grid[[bool(admitted.holds([x])) for x in grid]]
    if len(grid) < 5:
        raise InputError("there is nothing to plot: the forecasts admitted are too few")
    hit, miss = (_sampled(loss, [q], [[x] for x in grid]) for loss in (event.hit, event.miss))
    detail = f"on the pmvs (1 - t) {line[0]} + t {line[1]}" if line else ""
    return _View("t" if line else "probability", grid, lambda t: t * hit + (1 - t) * miss, grid[4::5], detail)


def _family_view(rule: FamilyRule, lie: Witness | None) -> _View:
    names = tuple(rule.written)
    if lie and lie.coordinates:
        truth, other = (dict(zip(names, values, strict=True)) for values in lie.coordinates)
    else:
        truth = other = dict(assignments(names, rule.given, 1)[0])
    moving = next((x for x in names if truth[x] != other[x]), names[-1])
    centre, reach = float(truth[moving]), float(abs(truth[moving])) or 1
    grid, believed = centre + reach * np.linspace(-0.8, 0.8, 41), sp.Dummy()

    def along(value: sp.Expr) -> sp.Tuple:
        return exact([value if x == moving else truth[x] for x in names])

    admitted = compile_ball(rule.admits(along(moving)), [moving])
    grid = grid[[bool(admitted.holds([x])) for x in grid]]
    mean = rule.expected(along(believed), along(moving))
    table = {t: _sampled(mean, [believed, moving], [[t, x] for x in grid]) for t in grid[8:-4:4]}
    detail = ", ".join(f"{x} = {truth[x]}" for x in names if x != moving)
    return _View(moving.name, grid, table.__getitem__, np.array(list(table)), detail)


def _sampled(expr: sp.Expr, names: list[sp.Symbol], points: list[list[float]]) -> np.ndarray:
    compiled = compile_ball(expr, names)
    balls = (compiled(point, 32 if compiled.integrates else 128) for point in points)
    return np.array([float(ball) if ball.is_finite() else np.nan for ball in balls])
