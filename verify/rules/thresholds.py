"""Carries the verdict on a binary rule over to its integral along a CDF."""

from dataclasses import replace

import sympy as sp

from numeric.balls import holds
from theorems.rules import BinaryRule, Rule, over_thresholds, q
from theorems.search.proof.goal import signed
from theorems.search.rule import laws
from theorems.search.rule.pieces import at, pieces
from verify.rules.decision import PROPER, Case, accepted, attempt, find, pinned
from verify.rules.points import GRID, members


def lifted(rule: Rule, case: Case) -> Case:
    """A lie or a tie carries over to two CDFs that differ only between 0 and 1; propriety needs a proof."""
    if case.verdict not in PROPER or case.proof is None or not isinstance(rule, BinaryRule):
        return case
    event, _ = pinned(rule.within(case.condition))
    strictly = case.verdict == "strictly proper"
    if not all(
        holds(sp.And(event.hit >= 0, event.miss >= 0), {**m, q: x}) for m in members(event) for x in GRID
    ):
        event = attempt(lambda: _grounded(event)) or event
    signs = [sign for loss in (event.hit, event.miss) if (sign := find(signed(loss), [event.admits(q)]))]
    if len(signs) == 2:
        whole = over_thresholds(event)
        steps = laws.from_binary(whole, event, [*signs, case.proof], strictly).steps
        if proof := accepted(whole.propriety(strictly, steps)):
            return replace(case, proof=proof)
    return Case("undecided", case.condition)


def _grounded(rule: BinaryRule) -> BinaryRule:
    """The rule less the loss of a sure and right forecast, which changes no comparison."""
    parts = pieces(rule, members(rule)[0])
    ends = ((parts[-1].hit, 1, "-"), (parts[0].miss, 0, "+"))
    floors = [
        at(f, sp.Integer(x)) if at(f, sp.Integer(x)).is_finite else sp.limit(f, q, x, side)
        for f, x, side in ends
    ]
    return BinaryRule.of(rule.hit - floors[0], rule.miss - floors[1], rule.given)
