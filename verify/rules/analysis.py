"""`analyze_rule`: read the rule, decide it, then describe or repair it."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from numeric.balls import compile_ball, holds
from numeric.sizes import require_seconds
from theorems.claim import Claim
from theorems.deadline import OutOfTime, within
from theorems.errors import InputError
from theorems.parser import read
from theorems.rules import BinaryRule, FamilyRule, PmvRule, Rule
from theorems.search.rule import summary
from theorems.vocabulary.node import exact
from theorems.vocabulary.scores import Score
from verify.checker import replay
from verify.rules import thresholds
from verify.rules.decision import (
    PROPER,
    Case,
    Verdict,
    attempt,
    cases,
    evident,
    is_cut_faithfully,
    overall,
    pinned,
)
from verify.rules.hunt import Witness
from verify.rules.points import SIMPLE, members
from verify.rules.reading import Given, Source, built, read_formula, require_defined, rule_of
from verify.rules.repair import best_forecast, repair

TIMEOUT = 60.0
TRUTHS = tuple(sp.Rational(k, 20) for k in (1, 5, 8, 12, 15, 19))


@dataclass(frozen=True, kw_only=True)
class RuleAnalysis:
    """What `analyze_rule` found. In its formulas p is the truth and q the forecast."""

    verdict: Verdict
    score: sp.Expr
    orientation: str  # "loss" or "reward"
    forecasts: str  # what the verdict ranges over
    witness: Witness | None = None
    tie: Witness | None = None
    entropy: sp.Expr | None = None  # the least expected loss; a reward is negated first
    divergence: sp.Expr | None = None
    weight: sp.Expr | None = None
    bayes_act: sp.Basic | None = None
    bayes_act_proved: bool = False
    best_forecasts: tuple[tuple[Any, Any], ...] = ()  # truths with their Bayes acts, found numerically
    properized: sp.Expr | None = None  # written and oriented as the score is
    properized_verdict: Verdict | None = None
    proper_when: Boolean | None = None
    cases: tuple[Case, ...] = ()
    cited: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    rule: Rule = field(repr=False)

    @property
    def regions(self) -> dict[Verdict, Boolean]:
        """For each verdict, the parameters that get it: the cases, joined."""
        verdicts = dict.fromkeys(case.verdict for case in self.cases)
        return {v: _union([case.condition for case in self.cases if case.verdict == v]) for v in verdicts}


def analyze_rule(
    loss: Source | None = None,
    *,
    reward: bool = False,
    over_thresholds: bool = False,
    given: Given = (),
    family: Source | None = None,
    entropy: Source | None = None,
    weight: Source | None = None,
    truths: Iterable[Any] = (),
    timeout: float = TIMEOUT,
) -> RuleAnalysis:
    """Decide whether a rule is proper. An entropy or a weight function may stand for the loss.

    >>> analyze_rule("(q - y)**2").verdict
    'strictly proper'
    >>> cubic = analyze_rule("abs(q - y)**3")
    >>> cubic.verdict, cubic.bayes_act
    ('improper', sqrt(p)/(sqrt(p) + sqrt(1 - p)))
    """
    if sum(source is not None for source in (loss, entropy, weight)) != 1:
        raise InputError("give just one of a loss, an entropy and a weight function")
    require_seconds("the timeout", timeout)
    given = [given] if isinstance(given, Source) else list(given)
    if loss is None:
        loss = built(entropy, weight, given, timeout) * (-1 if reward else 1)
    problem = read_formula(loss, given)
    score = problem.expr
    reward = reward or (isinstance(score, Score) and score.orientation == "reward")
    rule = rule_of(replace(problem, expr=-score if reward else score), family)
    if over_thresholds and not isinstance(rule, BinaryRule):
        raise InputError("only a binary rule, in q and y, can be integrated over thresholds")
    if over_thresholds and rule.given != rule.ranges:
        raise InputError("over thresholds q is a CDF, which runs from 0 to 1: limit only the parameters")
    asked = [_truth(rule, truth) for truth in truths]
    result = RuleAnalysis(
        verdict="undecided",
        score=score,
        orientation="reward" if reward else "loss",
        forecasts=_forecasts(rule, over_thresholds),
        rule=rule,
    )

    def work() -> None:
        nonlocal result
        require_defined(rule, problem)
        if needed := _assumed(rule, problem.given):
            result = _noted(result, f"The formula needs {' and '.join(map(str, needed))}, which is assumed.")
        for stage in _stages(result, over_thresholds, asked):
            result = stage

    end = time.monotonic() + timeout
    with suppress(OutOfTime):
        within(timeout, work)
        if time.monotonic() < end:  # or else an inner search took the interruption for its own
            return result
    return _noted(result, f"The search stopped at its time limit of {timeout:g} s.")


def _assumed(rule: Rule, given: Sequence[Boolean]) -> list[Boolean]:
    """The limits on the parameters that the user did not give, less those that follow from the rest."""
    needed = sorted((c for c in rule.ranges if c not in given), key=sp.count_ops)
    for condition in needed[::-1]:
        if evident(condition, [*given, *(other for other in needed if other != condition)]):
            needed.remove(condition)
    return needed


def _stages(result: RuleAnalysis, over_thresholds: bool, truths: list[Any]) -> Iterator[RuleAnalysis]:
    """Ever fuller results, so that a time limit keeps what was found."""

    def decide(rule: Rule, strict: Claim | None = None) -> list[Case]:
        known = [Case("strictly proper", proof=strict)] if strict else None
        found = known or attempt(lambda: list(cases(rule))) or [Case("undecided")]
        return [thresholds.lifted(rule, case) for case in found] if over_thresholds else found

    yield (result := _judged(result, decide(result.rule)))
    rule, _ = pinned(result.rule)
    if isinstance(rule, FamilyRule):
        return
    if result.verdict in PROPER:
        yield _described(result, rule)
    elif lie := result.witness:
        mended = repair(rule, lie, result.cases, decide)
        sign = -1 if result.orientation == "reward" else 1
        result = replace(
            _noted(result, mended.note),
            bayes_act=mended.act,
            bayes_act_proved=mended.proved,
            properized=None if mended.properized is None else sign * mended.properized,
            properized_verdict=mended.verdict,
        )
        yield result
        if truths or not isinstance(mended.act, sp.Expr):
            yield (result := _evaluated(result, rule, lie, truths))
        if mended.verdict in PROPER and isinstance(mended.act, sp.Expr):
            yield replace(result, entropy=_described(result, replace(rule, loss=mended.properized)).entropy)


def _judged(result: RuleAnalysis, found: list[Case]) -> RuleAnalysis:
    proper = [case.condition for case in found if case.verdict in PROPER]
    verdict = overall(found)
    result = replace(
        result,
        verdict=verdict,
        witness=next((case.witness for case in found if case.witness), None),
        tie=next((case.tie for case in found if case.tie), None),
        proper_when=_union(proper) if proper and verdict not in PROPER else None,
        cases=tuple(replace(case, condition=_union([case.condition])) for case in found),
        cited=tuple(dict.fromkeys(name for case in found if case.proof for name in replay(case.proof).cited)),
    )
    if any(case.verdict == "undecided" and case.witness for case in found):
        return _noted(result, "The witness condemns only the member of the family that it names.")
    if any(case.verdict == "undecided" for case in found):
        return _noted(result, "No profitable lie was found, and no proof that there is none.")
    return result


def _union(conditions: list[Boolean]) -> Boolean:
    either = sp.Or(*conditions)
    if len(either.free_symbols) == 1 and (region := attempt(either.as_set)) is not None:
        [x] = either.free_symbols
        endless = {x < sp.oo: sp.true, x > -sp.oo: sp.true, sp.Lt(-sp.oo, x): sp.true}
        return region.as_relational(x).xreplace(endless)
    return either


def _described(result: RuleAnalysis, rule: Rule) -> RuleAnalysis:
    """With the formulas of a proper rule. A short form is kept only if it agrees with the definition."""
    sample, truth, lie = members(rule)[0], rule.truth, rule.lie

    def checked(search: Callable[..., sp.Expr], definition: sp.Expr) -> sp.Expr:
        short = attempt(lambda: search(rule, sample))
        return short if short is not None and attempt(lambda: _agree(rule, short, definition)) else definition

    honest = rule.expected(truth, truth)
    regret = rule.expected(truth, lie) - honest
    if isinstance(rule, BinaryRule) and not is_cut_faithfully(rule):
        return replace(result, entropy=honest, divergence=regret)
    weight = (
        attempt(lambda: summary.weight(rule, sample, lambda x: x)) if isinstance(rule, BinaryRule) else None
    )
    return replace(
        result,
        entropy=checked(summary.entropy, honest),
        divergence=checked(summary.divergence, regret),
        weight=None if weight is None else checked(summary.weight, weight),
    )


def _agree(rule: Rule, first: sp.Expr, second: sp.Expr) -> bool:
    points: list[Any] = SIMPLE[::4]
    if isinstance(rule, PmvRule):
        points = [[x / 3, 2 * x / 3, 1 - x] for x in points]
    first, second = (x.replace(sp.DiracDelta, lambda _: sp.S.One) for x in (first, second))
    gap = compile_ball(sp.Add(first, -second, evaluate=False), [rule.truth, rule.lie, *rule.parameters])
    gaps = [
        gap([*pair, *(member[x] for x in rule.parameters)])
        for member in members(rule)
        for pair in zip(points, points[::-1], strict=True)
    ]
    return any(ball.is_finite() for ball in gaps) and all(ball.contains(0) for ball in gaps)


def _evaluated(result: RuleAnalysis, rule: Rule, lie: Witness, truths: list[Any]) -> RuleAnalysis:
    member = rule.at(lie.parameters)
    usual = list(TRUTHS) if lie.N is None else [lie.truth] if lie.N <= 10 else []
    table = (
        (t, attempt(partial(best_forecast, member, t))) for t in truths or usual if holds(member.admits(t))
    )
    return replace(result, best_forecasts=tuple(row for row in table if row[1] is not None))


def _truth(rule: Rule, source: Any) -> Any:
    truth = read(source).expr if isinstance(source, str) else exact(source)
    chances = truth if isinstance(rule, PmvRule) and isinstance(truth, sp.Tuple) else [truth]
    inside = all(isinstance(x, sp.Expr) and x.is_number and holds((x > 0) & (x < 1)) for x in chances)
    if (
        not inside
        or isinstance(rule, FamilyRule)
        or (isinstance(rule, PmvRule) and abs(sum(chances) - 1) > 1e-12)
    ):
        raise InputError(
            f"a truth must be a probability or a pmv, to suit the rule, and strictly inside: not {truth}"
        )
    return list(truth) if isinstance(truth, sp.Tuple) else truth


def _forecasts(rule: Rule, over_thresholds: bool) -> str:
    if over_thresholds:
        return "CDFs strictly between 0 and 1, with any positive weight that leaves the expected score finite"
    if isinstance(rule, FamilyRule):
        return f"{rule.law}, where the expected score is finite"
    limits = " and ".join(str(condition) for condition in rule.given if condition not in rule.ranges)
    if isinstance(rule, BinaryRule):
        return f"probabilities of an event{f' with {limits}' if limits else ''}"
    return f"pmvs with {limits}" if limits else "pmvs of any length"


def _noted(result: RuleAnalysis, note: str) -> RuleAnalysis:
    return replace(result, notes=(*result.notes, note)) if note else result
