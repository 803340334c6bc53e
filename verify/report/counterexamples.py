"""Pictures of a counterexample, computed from it and chosen by what its statement holds.

Each function draws on the axes and returns a caption, or returns None if it has nothing to show.
"""

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from sympy.core.relational import Relational

from numeric.precise import judge, number
from theorems import vocabulary as v
from theorems.claim import Claim
from theorems.errors import InputError
from theorems.vocabulary.discrete import Lattice
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import Law, substitute
from theorems.vocabulary.scores import Score
from verify.checker.citing import name_of
from verify.checks import Witness
from verify.checks.notation import Notation
from verify.figures import new_figure
from verify.plots import BELOW
from verify.report.drawing import BLUE, GREY, RED, Picture, picture, styled

Values = Mapping[Any, sp.Basic]
STEPS = 100_000  # for one point; a curve that costs more is left out
LARGEST = 1e100  # that is drawn
_X = sp.Dummy("x")


def pictures(claim: Claim, witness: Witness) -> list[Picture]:
    """The first two that have something to show."""
    found: list[Picture] = []
    with styled():
        for draw in (_laws, _pmvs, _scores, _entropy_by_width, _approach, _sides):
            axes = (figure := new_figure(4.4, 3.1)).subplots()
            caption = draw(axes, claim, witness)
            if caption and all(np.isfinite(line.get_ydata()).any() for line in axes.lines):
                figure.legend(loc=BELOW, ncols=2)
                found.append(picture(figure, caption))
            if len(found) == 2:
                break
    return found


def _laws(axes: Any, claim: Claim, witness: Witness) -> str | None:
    laws = {_role(x, claim): law for x, law in witness.values.items() if isinstance(law, Law)}
    if len(laws) == 1 and (named := _named_laws(claim, witness)):
        laws[f"the claim's {type(named[0]).__name__}"] = named[0]
    if not laws or any(law.dimension != 1 for law in laws.values()):
        return None
    query, word = (v.cdf, "CDF") if any(law.has_atoms for law in laws.values()) else (v.pdf, "density")
    shared = _span(laws.values(), margin=0.15, points=241)
    for (label, law), style in zip(laws.items(), ["-", "--", ":", "-."], strict=False):
        xs = np.union1d(shared, _span([law], margin=0.15, points=60))  # a narrow law falls between the others
        ys = _curve(query(law, _X), {}, _X, xs)
        (line,) = axes.plot(xs, ys, style, label=label)
        axes.fill_between(xs, ys, color=line.get_color(), alpha=0.08 * (query is v.pdf), lw=0)
    axes.set(xlabel="outcome", ylabel=word)
    return f"The {word} of {'each' if len(laws) > 1 else 'the'} distribution of the counterexample."


def _pmvs(axes: Any, claim: Claim, witness: Witness) -> str | None:
    pmvs = {_role(x, claim): p for x, p in witness.values.items() if claim.domain.kinds.get(x) is Kind.PMV}
    if len(pmvs) < 2:
        return None
    width = 0.7 / len(pmvs)
    for at, (label, p) in enumerate(pmvs.items()):
        axes.bar(
            np.arange(len(p)) + (at + 0.5) * width - 0.35, list(map(float, p)), 0.92 * width, label=label
        )
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.set(xlabel="outcome", ylabel="probability")
    return "The probabilities of the counterexample."


def _scores(axes: Any, claim: Claim, witness: Witness) -> str | None:
    """Where one score's means under one truth are compared: what each forecast scores at each outcome."""
    relation = _failing(claim, witness)
    means: list[Any] = [
        next((e for e in sp.preorder_traversal(side) if isinstance(e, v.expected)), None)
        for side in (() if relation is None else relation.args)
    ]
    if not means or not all(mean and isinstance(mean.body, Score) for mean in means):
        return None
    if len({(mean.law, type(mean.body)) for mean in means}) > 1:
        return None
    truth = substitute(means[0].law, witness.values)
    if not isinstance(truth, Law) or truth.dimension != 1:
        return None
    levels = [_value(mean, witness.values, 20 * STEPS) for mean in means]
    if not np.isfinite(levels).all():
        return None
    xs, style = _span([truth], margin=0, points=61), "-"
    if isinstance(truth, Lattice):
        xs, style = np.unique(xs.round()), "o"
    for mean, level, colour in zip(means, levels, (BLUE, RED), strict=True):
        label = "honest" if mean.body.args[0] == mean.law else f"reporting {Notation()(mean.body.args[0])}"
        axes.plot(xs, _curve(mean.at(_X), witness.values, _X, xs), style, color=colour, label=label)
        axes.axhline(level, color=colour, lw=1, ls=":", label=f"its mean, {level:.4g}")
    better = "higher" if mean.body.orientation == "reward" else "lower"
    axes.set(xlabel="outcome", ylabel=f"score ({better} is better)")
    return "What each forecast scores at each outcome, and on average under the truth."


def _entropy_by_width(axes: Any, claim: Claim, witness: Witness) -> str | None:
    """Where the entropy of a bounded law is at stake: the most that each support allows, at its variance."""
    measured = {term.args[0] for term in sp.Tuple(claim.statement, *claim.given).atoms(v.entropy)}
    laws = {Notation()(x): substitute(x, witness.values) for x in sorted(measured, key=str)}
    if len(laws) != 2 or not all(
        isinstance(law, Law) and law.dimension == 1 and not law.has_atoms for law in laws.values()
    ):
        return None
    variances = [
        _value(v.expected(_X**2, _X, law) - v.expected(_X, _X, law) ** 2, {}) for law in laws.values()
    ]
    widths = [hi - lo for lo, hi in map(_support, laws.values())]
    if not math.isclose(*variances, rel_tol=1e-5) or not np.isfinite(widths).all():
        return None
    # The maximiser on an interval has the density exp(tilt x**2), here on [-1, 1] and then scaled.
    x, tilt = np.linspace(-1, 1, 2001), np.linspace(1, -7, 120)[:, None]
    density = np.exp(tilt * x**2) / np.trapezoid(np.exp(tilt * x**2), x)[:, None]
    scale = np.sqrt(variances[0] / np.trapezoid(x**2 * density, x))
    axes.plot(
        2 * scale, np.log(scale) - np.trapezoid(density * np.log(density), x), GREY, label="the most possible"
    )
    axes.axhline(math.log(2 * math.pi * math.e * variances[0]) / 2, color=GREY, lw=1, ls=":", label="normal")
    points = sorted(zip(laws, laws.values(), widths, strict=True), key=lambda point: len(point[0]))
    for label, law, width in points:
        axes.plot(width, _value(v.entropy(law), {}), "o", label=label.partition("(")[0])
    axes.set(xlabel="width of the support", ylabel="entropy")
    return f"Entropy against the width of the support, at variance {variances[0]:.4g}."


def _approach(axes: Any, claim: Claim, witness: Witness) -> str | None:
    """Where a limit or a rate is claimed."""
    statement = claim.statement
    if isinstance(statement, v.converges):
        xs = np.unique(np.geomspace(2, 1000, 30).round())
        axes.plot(xs, _curve(statement.body, witness.values, statement.variable, xs), label="the sequence")
        axes.axhline(_value(statement.value, witness.values), color=RED, ls="--", label="the claimed limit")
        axes.set(xlabel=name_of(statement.variable), xscale="log")
        caption = "The sequence beside the limit that is claimed for it."
    elif isinstance(statement, v.first_order):
        xs, name = np.geomspace(2**-4, 2**-14, 6), name_of(statement.variable)
        ys = abs(_curve(statement.body, witness.values, statement.variable, xs, steps=20 * STEPS))
        if not (ys > 0).any():
            return None
        axes.plot(xs, ys, "o-", label="the error")
        axes.plot(xs, ys[0] * xs / xs[0], "--", label=f"proportional to {name}")
        axes.set(xlabel=name, xscale="log", yscale="log")
        caption = f"The error as {name} falls, beside the claimed rate."
    else:
        return None
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
    return caption


def _sides(axes: Any, claim: Claim, witness: Witness) -> str | None:
    """The two sides as one number of the witness varies, wherever the hypotheses still hold."""
    relation, values = _failing(claim, witness), witness.values
    if relation is None or not all(math.isfinite(_value(side, values)) for side in relation.args):
        return None  # the curves would miss the very point that they are to show
    free = [x for x in values if claim.domain.kinds.get(x) is Kind.REAL and relation.has(x)]
    for x in (x for x in free if not isinstance(values[x], sp.Tuple)):
        at = _value(values[x], {})
        xs = at + (2 * abs(at) or 1) * np.linspace(-1, 1, 81) if abs(at) < LARGEST else np.empty(0)
        xs = xs[[_holds(claim.hypotheses, {**values, x: sp.Rational(t)}) for t in xs]]
        if len(xs) < 8 or np.ptp(np.diff(xs)) > np.diff(xs).min() / 2:
            continue
        curves = [_curve(side, values, x, xs) for side in relation.args]
        if all(np.isfinite(curve).sum() >= 8 for curve in curves):
            axes.plot(xs, curves[0], label="left side")
            axes.plot(xs, curves[1], "--", label="right side")
            axes.axvline(at, color=GREY, lw=1, ls=":", label="the counterexample")
            axes.set(xlabel=name_of(x))
            return f"The two sides as {name_of(x)} varies{', and the rest is held' * (len(values) > 1)}."
    return None


def _failing(claim: Claim, witness: Witness) -> Any:
    """The relation that fails, unless it speaks of a bound variable."""
    relations = [claim.statement, *(comparison.relation for comparison in witness.comparisons)]
    known = sp.Tuple(claim.statement).free_symbols
    return next((r for r in relations if isinstance(r, Relational) and r.free_symbols <= known), None)


def _role(x: Any, claim: Claim) -> str:
    truths = {mean.law for mean in claim.statement.atoms(v.expected) if mean.body.has(Score)}
    reports = {score.args[0] for score in claim.statement.atoms(Score)}
    role = "" if len(truths) != 1 else ", the truth" if x in truths else ", the forecast" * (x in reports)
    return name_of(x) + role


def _named_laws(claim: Claim, witness: Witness) -> list[Law]:
    named = sorted((law for law in claim.statement.atoms(Law) if law not in witness.values), key=str)
    return [law for law in (substitute(law, witness.values) for law in named) if not law.free_symbols]


def _support(law: Any) -> tuple[float, float]:
    """NaN at an end that is infinite."""
    parts = law.laws if isinstance(law, v.Mixture) else [law]
    ends = np.array([[_value(end, {}) for end in part.support] for part in parts])
    return ends[:, 0].min(), ends[:, 1].max()


def _span(laws: Iterable[Any], margin: float, points: int) -> np.ndarray:
    """Where the mass is: the supports, with each infinite end drawn in to a far quantile."""
    ends = [
        end if math.isfinite(end) else _quantile(law, level)
        for law in laws
        for end, level in zip(_support(law), (0.005, 0.995), strict=True)
    ]
    lo, hi = min(ends), max(ends)
    return np.linspace(lo - margin * (hi - lo or 1), hi + margin * (hi - lo or 1), points)


@lru_cache(maxsize=32)
def _quantile(law: Any, level: float) -> float:
    """By bisection, on a scale that is logarithmic far from 0."""
    is_short = sp.Lt(v.cdf(law, _X), sp.Rational(level), evaluate=False)  # told even where no digit is
    lo, hi = -40.0, 40.0
    for _ in range(40):
        middle = (lo + hi) / 2
        is_below = _holds(is_short, {_X: sp.Rational(math.sinh(middle))})
        lo, hi = (middle, hi) if is_below else (lo, middle)
    return math.sinh(hi)


def _holds(conditions: Any, values: Values) -> bool:
    return judge(conditions, values, digits=15, steps=STEPS).truth > 0


def _curve(expr: sp.Basic, values: Values, x: sp.Symbol, xs: np.ndarray, steps: int = STEPS) -> np.ndarray:
    return np.array([_value(expr, {**values, x: sp.Rational(t)}, steps) for t in xs])


def _value(expr: sp.Basic, values: Values, steps: int = STEPS) -> float:
    """NaN, which is not drawn, where the value is huge or not to be had."""
    try:
        found = number(expr, values, digits=6, steps=steps)
    except InputError:
        return math.nan
    return float(found) if found is not None and abs(found) < LARGEST else math.nan
