"""The best forecast under an improper rule, and the proper rule that comes of scoring it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import chain, permutations, product
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from flint import arb

from numeric.balls import compile_ball, holds
from theorems.claim import Claim
from theorems.rules import BinaryRule, PmvRule, Rule, Values, p, q
from theorems.search.proof.algebra import kernels
from theorems.search.rule import acts, lagrange, optimality
from theorems.search.rule.pieces import at, pieces, slope
from theorems.search.rule.pmv import i
from theorems.vocabulary.node import exact, substitute
from verify.rules.decision import (
    PROPER,
    Case,
    Verdict,
    accepted,
    attempt,
    evident,
    find,
    find_briefly,
    is_cut_faithfully,
    overall,
)
from verify.rules.hunt import Witness, clusters
from verify.rules.points import GRID, SIMPLE, fraction, members, zeros

SECONDS = 20  # for each of the proofs
LIMIT_SECONDS = 5
FLOOR = 1e-9  # the least chance in a pmv that is found numerically
MEMBERS = 12  # on which a family's act is tried


@dataclass(frozen=True)
class Repair:
    """The Bayes act, as a formula or an equation, and the rule that scores it."""

    act: sp.Basic | None = None
    proved: bool = False  # that the act is the best forecast; otherwise it was only checked at many points
    properized: sp.Expr | None = None
    verdict: Verdict | None = None  # on the properized rule
    note: str = ""


def repair(
    rule: Rule, lie: Witness, found: Sequence[Case], decide: Callable[[Rule, Claim | None], list[Case]]
) -> Repair:
    sample = {x: lie.parameters[x] for x in rule.parameters}
    search: Callable[..., acts.Act] = (
        acts.binary_act if isinstance(rule, BinaryRule) else partial(lagrange.pmv_act, find=find)
    )
    searchable = not isinstance(rule, BinaryRule) or is_cut_faithfully(rule)
    act = (attempt(lambda: search(rule, sample)) if searchable else None) or acts.Act()
    if act.obstacle != "" and attempt(lambda: _seems_unreached(rule, act, sample)):
        where = "".join(f"with {x} = {value}, " for x, value in sample.items())
        return Repair(note=f"There is no Bayes act inside the simplex: {where}{act.obstacle}.")
    if (
        act.equation is not None
        and isinstance(rule, BinaryRule)
        and _proved(partial(_stationary, rule, sample))
    ):
        return _implicit(rule, act, sample)
    if act.equation is not None:
        each = "" if isinstance(rule, BinaryRule) else f" for every i with the same {act.equation.rhs}"
        return Repair(
            act.equation, note=f"The Bayes act solves the equation{each}, unless it lies on the boundary."
        )
    # A formula is likeliest to fail where the verdict turns.
    turning = (x for case in found for x in members(rule.within(case.condition), 1) if set(x) == set(sample))
    tried = chain([sample], members(rule, MEMBERS), turning if rule.parameters else ())
    if act.formula is None or not attempt(lambda: _seems_best(rule, act, lie, tried)):
        hint = " It may take several forms: narrow the parameters." if rule.parameters else ""
        return Repair(note=f"No formula was found for the Bayes act.{hint}")
    formula, properized, proof, inherited = act.formula, replace(rule, loss=act.properized), None, None
    if isinstance(rule, BinaryRule):
        lemma = _proved(partial(_stationary, rule, sample))
        proof = _proved(lambda: _best(rule, formula, lemma))
        if proof and lemma and not isinstance(formula, sp.Piecewise):
            scored = replace(rule, loss=act.properized)
            inherited = _proved(lambda: optimality.properization(scored, rule.truth, formula, lemma))
    elif isinstance(rule, PmvRule):
        proof = _proved(lambda: _best_pmv_claim(rule, formula, sample))
        steps = attempt(lambda: lagrange.properization(rule, sample, find_briefly)) if proof else None
        inherited = _proved(lambda: properized.propriety(True, steps)) if steps else None
    verdict = attempt(lambda: overall(decide(properized, inherited)), SECONDS)
    if verdict == "improper":
        return Repair(note="No formula was found for the Bayes act.")
    return Repair(
        act.formula, proof is not None, act.properized, verdict if verdict in PROPER else "undecided"
    )


def best_forecast(rule: Rule, truth: Any) -> Any:
    """Where the expected loss is least, or nears its infimum, found numerically."""
    return _best_chance(rule, truth) if isinstance(rule, BinaryRule) else _best_pmv(rule, truth)


def _implicit(rule: BinaryRule, act: acts.Act, sample: Values) -> Repair:
    """Each solution of the equation is proved best, but a truth beyond the link's range has none."""
    [piece] = pieces(rule, sample)
    ends = ((piece.lo, "+"), (piece.hi, "-"))
    reach = attempt(lambda: [_limit(acts.link(piece), end, side) for end, side in ends], LIMIT_SECONDS)
    if reach is not None and not sp.Tuple(*reach).has(sp.nan, sp.zoo, sp.AccumBounds, sp.Limit):
        covers = (reach[0] <= piece.lo) & (reach[1] >= piece.hi)
        if holds(covers, sample) is False:
            note = (
                f"The equation has a solution only for truths between {reach[0]} and {reach[1]}. "
                "For others the expected loss falls towards an end, so no properized rule is given."
            )
            return Repair(act.equation, True, note=note)
        if find_briefly(covers, rule.ranges) if rule.parameters else holds(covers):
            return Repair(act.equation, True, act.properized, "strictly proper")
    note = "The act is proved best, and the properized rule proper, wherever the equation has a solution."
    return Repair(act.equation, True, act.properized, "undecided", note)


def _limit(formula: sp.Expr, end: sp.Expr, side: str) -> sp.Expr:
    """`formula` is smooth, so where it has a value, that is its limit."""
    value = at(formula, end)
    return value if value.is_finite else sp.limit(formula, q, end, side)


def _seems_unreached(rule: Rule, act: acts.Act, sample: Values) -> bool:
    """Whether the numbers agree that the best forecasts lie next to the one that is only approached."""
    if act.approached is None:
        return True
    truth, end = (substitute(x, sample) for x in act.approached)
    return bool(abs(best_forecast(rule.at(sample), truth) - float(end)) < 1e-12)


def _proved(derive: Callable[[], Claim | None]) -> Claim | None:
    return attempt(lambda: accepted(derive()), SECONDS)


def _stationary(rule: BinaryRule, sample: Values) -> Claim | None:
    """That a stationary forecast is the best one, unless the numbers show that the link falls somewhere."""
    piece, *others = pieces(rule, sample)
    if others or (belief := acts.link(piece)) is None:
        return None
    rate = compile_ball(substitute(slope(belief), sample), [q])
    if any(rate([x], 256) < 0 for points, _ in clusters(rule.at(sample)) for x in points if 0 < x < 1):
        return None
    return optimality.stationary_is_best(rule, piece, find_briefly)


def _best(rule: BinaryRule, act: sp.Expr, stationary: Claim | None) -> Claim | None:
    """Unless it is plain algebra, an act of several forms is either evidently best or out of reach."""
    claim = optimality.act_is_best(rule, act, stationary)
    hard = not stationary and kernels(claim.statement)
    return evident(claim.statement, claim.given) if hard else claim


def _best_pmv_claim(rule: PmvRule, act: sp.Expr, sample: Values) -> Claim | None:
    if (steps := lagrange.act_is_best(rule, sample, find_briefly)) is None:
        return None
    given = rule.propriety(False).given
    return Claim(id="rule/bayes-act", statement=rule.is_best(act, i), given=given, steps=steps)


def _best_chance(rule: BinaryRule, truth: sp.Expr) -> mpmath.mpf:
    height, hair = compile_ball(rule.expected(truth, q), [q]), GRID[0] ** 2
    options: dict[Fraction, Fraction] = {}
    for piece in pieces(rule, {}):
        lo, hi = fraction(piece.lo), fraction(piece.hi)
        turns = zeros(slope(piece.expected(rule.truth, q)), lo, hi, {rule.truth: truth}, bits=56)
        options |= {lo + hair: lo, hi - hair: hi, **{x: x for x in (*turns, lo, hi) if 0 < x < 1}}

    def cost(x: Fraction) -> arb:
        return ball.mid() if (ball := height([x], 512)).is_finite() else arb.pos_inf()

    if not is_cut_faithfully(rule):
        grid = [x for x in GRID if holds(rule.allowed, {q: x})]
        lowest = _valley(cost, grid)
        options[lowest] = lowest
    best = options[min(options, key=cost)]
    return mpmath.mpf(best.numerator) / best.denominator


def _valley(cost: Callable[[Fraction], arb], grid: list[Fraction]) -> Fraction:
    """The lowest point near the grid's lowest, by ever finer grids, which need no slope."""
    for _ in range(24):
        k = grid.index(lowest := min(grid, key=cost))
        below, above = grid[max(k - 1, 0)], grid[min(k + 1, len(grid) - 1)]
        grid = sorted({lowest + (end - lowest) * n / 4 for end in (below, above) for n in range(5)})
    return lowest


def _best_pmv(rule: Rule, truth: Sequence[sp.Expr]) -> list[mpmath.mpf] | None:
    """None if the best of all pmvs is not among those that the rule admits."""
    from scipy.optimize import minimize

    height = compile_ball(rule.expected(sp.Tuple(*truth), p), [p])

    def cost(forecast: np.ndarray) -> float:
        return float(np.nan_to_num(float(height([forecast / forecast.sum()], 64)), nan=np.inf))

    # A loss that is not convex may have a valley for each set of outcomes that a forecast gives up, or ties.
    chances, n = np.array(truth, float), len(truth)
    kept = (np.where(chances.argsort().argsort() < k, FLOOR, x) for k in range(n) for x in (chances, 1))
    starts = [*(x / x.sum() for x in kept), *(0.9 * np.eye(n) + 0.1 / n)[:5]]
    limits = {"bounds": [(FLOOR, 1)] * n, "constraints": {"type": "eq", "fun": lambda x: x.sum() - 1}}
    found = [minimize(cost, x, method="SLSQP", tol=1e-14, **limits).x for x in starts]
    best = _traded(cost, min((x / x.sum() for x in (*found, *starts)), key=cost))
    if not compile_ball(rule.allowed, [p]).holds([best]):
        return None
    return [mpmath.mpf(f"{x:.4f}") for x in best]


def _traded(cost: Callable[[np.ndarray], float], forecast: np.ndarray) -> np.ndarray:
    """Improved by ever smaller moves from one outcome to another, which a kink or a jump does not stop."""
    moves, least, step = [a - b for a, b in permutations(np.eye(len(forecast)), 2)], cost(forecast), 0.5
    while step > 1e-5:
        start = least
        for move in moves:
            moved = forecast + min(step, forecast[move.argmin()] - FLOOR) * move
            if (value := cost(moved)) < least - 1e-13 * abs(least):
                forecast, least = moved, value
        step /= 1 if least < start else 2
    return forecast


def _seems_best(rule: Rule, act: acts.Act, lie: Witness, tried: Iterable[Values]) -> bool:
    """Whether the act is a forecast that none tried beats, and the properized rule scores as the act does."""
    if isinstance(rule, BinaryRule):
        rivals = [lie.truth, lie.lie, *map(exact, (*SIMPLE[::3], GRID[0], GRID[-1]))]
    else:
        rivals = [exact(lie.truth), exact(lie.lie), exact([sp.Rational(1, lie.N) for _ in lie.truth])]
    names = [rule.truth, rule.lie, *rule.parameters]
    mean, admitted = (compile_ball(e, names) for e in (rule.expected(*names[:2]), rule.admits(rule.lie)))
    formula = compile_ball(act.formula, [i, *names])
    scored = compile_ball(replace(rule, loss=act.properized).expected(rule.truth, rule.truth), names)
    for member, truth in product(tried, rivals):
        values = [member[x] for x in rule.parameters]
        entries = [formula.evaluate([k, truth, truth, *values], 256) for k in range(len(truth.args) or 1)]
        if any(entry < 0 or entry > 1 for entry in entries):
            return False
        least = mean([truth, entries if truth.args else entries[0], *values], 256)
        others = (mean(point, 256) for x in rivals if admitted.holds(point := [truth, x, *values]))
        if any(other < least for other in others) or (least.is_nan() and truth is rivals[0]):
            return False
        honest = scored([truth, truth, *values], 256)
        if not least.overlaps(honest) or (honest.is_nan() and least.is_finite()):
            return False
    return True
