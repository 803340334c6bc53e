"""Distributions drawn with dice. Most are made of steps, which integrate exactly."""

from itertools import pairwise
from typing import Any

import sympy as sp
from sympy import Expr, Rational

from theorems import vocabulary as v
from verify.instances.dice import Dice

Law = Any
Window = tuple[Expr, Expr] | None


def law(
    dice: Dice, *, atoms: bool, dimension: int = 1, like: Law = None, windows: list[Window] | None = None
) -> Law:
    """In several dimensions, a product. Each coordinate keeps to its window, if it has one."""
    others = [None] * dimension if like is None else marginals(like)
    if like is not None and not any(windows or ()) and dice.chance(12):
        return like
    most = (2 if dice.modest else 4) if dimension == 1 else 1 + (dimension == 2 and dice.chance(40))
    return v.Independent(
        [
            _marginal(dice, atoms, most, other, window, smooth=dimension == 1)
            for other, window in zip(others, windows or [None] * dimension, strict=True)
        ]
    )


def marginals(joint: Law) -> list[Law]:
    return list(joint.laws) if isinstance(joint, v.Independent) else [joint]


def mixed(first: Law, second: Law, share: Expr) -> Law:
    """The mixture that gives `share` to the second, with equal parts merged."""
    weights: dict[Law, Expr] = {}
    for whole, weight in ((first, 1 - share), (second, share)):
        parts = zip(*whole.args, strict=True) if isinstance(whole, v.Mixture) else [(whole, 1)]
        for part, own in parts:
            weights[part] = weights.get(part, 0) + weight * own
    return _mixture(list(weights), list(weights.values()))


def _mixture(parts: list[Law], weights: list[Expr]) -> Law:
    return parts[0] if len(parts) == 1 else v.Mixture(parts, weights)


def _marginal(dice: Dice, atoms: bool, most: int, like: Law, window: Window, *, smooth: bool) -> Law:
    if smooth and window is None and dice.chance(dice.smooth):
        return _smooth(dice)
    if window is None and isinstance(like, v.Mixture | v.Ensemble | v.Uniform) and dice.chance(35):
        return _reweighed(dice, like)
    if like is not None and window is None and dice.chance(45):  # so that it covers the other
        share = dice.tiny() if dice.chance(30) else dice.share()
        return mixed(like, _steps(dice, _points(dice, 2, None), atoms and like.has_atoms), share)
    points = _points(dice, 2 + dice.roll(most), window)
    if not atoms or dice.chance(25):
        if smooth and dice.chance(dice.smooth):
            return v.Triangular(points[0], dice.pick([(points[0] + points[-1]) / 2, *points]), points[-1])
        return _steps(dice, points, atoms=False)
    if dice.chance(12):
        return mixed(_steps(dice, points[:2], atoms=False), v.Point(dice.pick(points)), dice.share())
    return v.Point(points[0]) if dice.chance(8) else _steps(dice, points, atoms=True)


def _reweighed(dice: Dice, law: Law) -> Law:
    """Another law with the same support, so that divergences are finite both ways."""
    if isinstance(law, v.Uniform):
        return _steps(dice, [law.a, law.a + (law.b - law.a) * dice.share(), law.b], atoms=False)
    return law.func(law.args[0], dice.weights(len(law.args[0])))


def _points(dice: Dice, count: int, window: Window) -> list[Expr]:
    """At least two, in order. They may be symmetric, or spread out by powers of ten as in a heavy tail."""
    origin, unit = dice.stage
    if window is not None:
        lo, hi = window
        shares = {dice.share() if dice.chance(60) else sp.Integer(k % 2) for k in range(count)}
        points, origin, unit = {lo + (hi - lo) * share for share in shares}, (lo + hi) / 2, (hi - lo) / 2
    elif dice.chance(8):
        points = {origin + dice.signed(unit * 10 ** (k * (1 + dice.roll(3)))) for k in range(count)}
    else:
        points = {dice.place() for _ in range(count)}
    if len(points) < 2:
        points |= {origin, origin + unit}
    if dice.chance(20):
        reaches = sorted({abs(point - origin) for point in points} - {0})[: max(1, count // 2)]
        points = {origin + side * reach for reach in reaches for side in (-1, 1)}
    dice.marks.extend(ordered := sorted(points))
    return ordered


def _steps(dice: Dice, points: list[Expr], atoms: bool) -> Law:
    """Atoms at the points, or a histogram between them. Symmetric points get symmetric weights."""
    weights = dice.weights(len(points) - (not atoms))
    if len({a + b for a, b in zip(points, reversed(points), strict=True)}) == 1 and len(points) > 2:
        weights = [(a + b) / 2 for a, b in zip(weights, reversed(weights), strict=True)]
    if atoms:
        return v.Ensemble(points, weights)
    bins = [v.Uniform(*ends) for ends in pairwise(points)]
    if len(bins) == 3 and dice.chance(25):  # a gap in the support
        return mixed(bins[0], bins[2], weights[2] / (weights[0] + weights[2]))
    return _mixture(bins, weights)


def _smooth(dice: Dice) -> Law:
    def one() -> Law:
        centre, spread = dice.place(), dice.stage[1] * dice.pick([1, Rational(1, 2), 2, Rational(1, 100)])
        dice.marks.extend([centre - spread, centre + spread])
        family = dice.pick([v.Logistic, v.Normal, v.Laplace, v.StudentT, v.Gumbel])
        tail = [dice.pick([3, 5, Rational(3, 2), 1])] if family is v.StudentT else []
        return family(*tail, centre, spread)

    return mixed(one(), one(), dice.share()) if dice.chance(20) else one()
