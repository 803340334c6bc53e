"""Verdicts on a score of distributions that reach beyond one witness."""

import sympy as sp

from numeric.balls import compile_ball
from theorems.claim import Claim
from theorems.rules import FamilyRule, LawRule, Values, y
from theorems.search.proof.goal import Goal
from theorems.search.rule import laws
from theorems.textbook import agree
from theorems.vocabulary import AnyDensity, AnyLaw, cdf
from theorems.vocabulary.node import substitute
from theorems.vocabulary.scores import OverThresholds
from verify.checker import replay
from verify.derivation import proved_form
from verify.prover import find_proof
from verify.rules.hunt import Witness, tied_laws
from verify.rules.points import assignments

SECONDS = 20


def propriety(rule: FamilyRule, sample: Values) -> Claim | None:
    """That the score is strictly proper among all laws, provided that it can be finite in this family."""
    multiple, score = rule.loss.as_independent(y, *rule.written, as_Add=False)
    signs = (Claim(id="rule/sign", statement=way * multiple > 0, given=rule.ranges) for way in (1, -1))
    if (
        way := next((k for k, sign in zip((1, -1), signs, strict=True) if replay(sign).proved), None)
    ) is None:
        return None
    kind = AnyLaw if rule.law.has_atoms or isinstance(score, OverThresholds) else AnyDensity
    law = kind(rule.fresh("F"))
    general = LawRule(substitute(way * score, {rule.law: law}), rule.ranges, law=law)
    if general.loss.free_symbols & set(rule.written) or (derived := laws.derivation(general)) is None:
        return None
    one = rule.at(sample)
    truths = (sp.Tuple(*point.values()) for point in assignments(tuple(one.written), one.given, 3))
    if not any(compile_ball(one.expected(truth, truth))(prec=40).is_finite() for truth in truths):
        return None
    claim = general.propriety(True, derived.steps)
    return claim if replay(claim).proved else None


def in_closed_form(rule: FamilyRule, sample: Values) -> tuple[Claim, Witness | None] | None:
    """Propriety within the family, from a formula for the expected loss; with a tie, unless it is strict."""
    mean = proved_form(rule.expected(rule.truth, rule.lie), rule.propriety(False).given)
    if mean is None:
        return None
    tie = tied_laws(rule, sample, mean.statement.rhs)
    proof = find_proof(Goal.of(rule.propriety(tie is None)), seconds=SECONDS)
    return (proof, tie) if proof else None


def scaled_lie(rule: FamilyRule, lie: Witness) -> Claim | None:
    """That the one parameter is only a unit of length, so that the lie carries over to all its values."""
    if len(rule.parameters) != 1 or not lie.parameters[unit := rule.parameters[0]] > 0:
        return None
    for power in (1, -1):  # the law's parameters are lengths, or rates
        scaled = {x: x * unit**power for x in rule.written} | {y: y * unit}
        standard = substitute(rule.loss, {unit: sp.S.One}), cdf(rule.law, y)
        stretched = (substitute(term, scaled) for term in (rule.loss, cdf(rule.law, y)))
        given = rule.given
        same = sp.And(*map(agree, standard, stretched), unit > 0, substitute(sp.And(*given), scaled))
        if replay(claim := Claim(id="rule/unit-of-length", statement=same, given=given)).proved:
            return claim
    return None
