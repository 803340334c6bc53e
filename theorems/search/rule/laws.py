"""Derives the propriety of scores of whole distributions, from what holds at each threshold or outcome."""

from collections.abc import Iterable

import sympy as sp

from theorems import textbook
from theorems.catalogue import gibbs
from theorems.catalogue.thresholds import by_thresholds, lifted, lifting
from theorems.claim import Cite, Claim, Have, Pointwise, Step
from theorems.rules import BinaryRule, LawRule, y
from theorems.vocabulary import cdf, forall, integral, kl, log_score, same
from theorems.vocabulary.scores import OverThresholds


def from_binary(rule: LawRule, event: BinaryRule, lemmas: Iterable[Claim], strictly: bool) -> Claim:
    """For `over_thresholds(event)`. The lemmas say that the event's rule is not negative, and is proper."""
    *signs, proper = lemmas
    x, means = rule.loss.variable, []
    steps: list[Step] = []
    for law in (rule.truth, rule.lie):
        hit, miss = (sp.Function("w")(x) * event.put(loss, cdf(law, x)) for loss in (event.hit, event.miss))
        steps += [
            Have(forall((hit >= 0) & (miss >= 0), x), *(Cite(s, q=cdf(law, x)) for s in signs)),
            Cite(lifting, hit=sp.Lambda(x, hit), miss=sp.Lambda(x, miss), P=rule.truth),
        ]
        means.append(integral(hit * cdf(rule.truth, x) + miss * (1 - cdf(rule.truth, x)), x, -sp.oo, sp.oo))
    # Equal forecasts score alike, which the checker sees more readily of numbers than of CDFs.
    alike = Have(sp.Implies(sp.Eq(event.truth, event.lie), event.propriety(False).statement))
    facts = [proper, event.propriety(False, [Cite(proper), alike])] if strictly else [proper]
    chances = {event.truth.name: cdf(rule.truth, x), "q": cdf(rule.lie, x)}
    return _thresholdwise(rule, steps, means, x, strictly, *(Cite(fact, **chances) for fact in facts))


def derivation(rule: LawRule) -> Claim | None:
    """Strict propriety, for a score of the vocabulary that integrates over thresholds, or the log score."""
    truth, lie = rule.truth, rule.lie
    if isinstance(rule.loss, OverThresholds):
        scores = [rule.put(rule.loss, law) for law in (truth, lie)]
        steps = [step for score in scores for step in lifted(score, truth)]
        return _thresholdwise(rule, steps, [by_thresholds(s, truth) for s in scores], rule.fresh("x"), True)
    if rule.loss != -log_score(rule.law, y):
        return None
    regret = rule.expected(truth, lie) - rule.expected(truth, truth)
    steps = [Pointwise(sp.Eq(kl(truth, lie), regret)), Cite(gibbs.for_densities, f=truth, g=lie)]
    return _where_finite(rule, steps, True)


def _thresholdwise(
    rule: LawRule, steps: list[Step], means: list[sp.Expr], x: sp.Symbol, strictly: bool, *reasons: Step
) -> Claim:
    truth, lie = rule.truth, rule.lie
    tight = sp.Eq(cdf(truth, x), cdf(lie, x)) if strictly else None
    steps = [*steps, Pointwise(means[0] <= means[1], *reasons, variable=x, tight=tight)]
    if strictly:
        tie = sp.Eq(rule.expected(truth, truth), rule.expected(truth, lie))
        steps.append(Have(sp.Implies(tie, same(truth, lie)), Cite(textbook.cdfs_agree, P=truth, Q=lie)))
    return _where_finite(rule, steps, strictly)


def _where_finite(rule: LawRule, steps: list[Step], strictly: bool) -> Claim:
    return rule.propriety(strictly, [Have(rule.propriety(strictly).statement, *steps)])
