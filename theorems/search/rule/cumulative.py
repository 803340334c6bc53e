"""Derives the propriety of a binary loss summed over the events y <= k, as `rps` is."""

from dataclasses import replace

import sympy as sp

from theorems import textbook
from theorems.claim import Cite, Claim, Have, Pointwise, Step
from theorems.rules import PmvRule, p, y
from theorems.vocabulary import every, same, when
from theorems.vocabulary.core import entry, over_outcomes, size, summed
from theorems.vocabulary.node import substitute, unfold


def derivation(rule: PmvRule, strictly: bool) -> Claim | None:
    """`rule.propriety(strictly)` with steps, if the loss holds one such sum and no other term in y."""
    ranked = [node for node in unfold(rule.loss).atoms(summed) if y in node.free_symbols]
    if len(ranked) == 1 and ranked[0].measure == ("integers", 0, size(p) - 2):
        return _with_sure_event(rule, ranked[0], strictly)
    if len(ranked) != 1 or ranked[0].measure != ("integers", 0, size(p) - 1):
        return None
    truth, lie, j, k, happened = rule.truth, rule.lie, rule.fresh("j"), rule.fresh("k"), sp.Dummy()
    if (term := substitute(ranked[0].at(k), {when(y <= k, 1): happened})).has(y):
        return None
    chances = [sp.Lambda(j, entry(pmv, j)) for pmv in (truth, lie)]
    believed, reported = (summed(chance.expr, j, 0, k) for chance in chances)
    losses = [rule.put(term, pmv) for pmv in (truth, lie)]

    def mean(loss: sp.Expr) -> sp.Expr:
        miss, hit = (substitute(loss, {happened: sp.Integer(outcome)}) for outcome in (0, 1))
        return over_outcomes(believed * hit + (1 - believed) * miss, k, p)

    honest, lying = map(mean, losses)
    tight = sp.Eq(believed, reported) if strictly else None
    steps: list[Step] = [Pointwise(honest <= lying, variable=k, tight=tight)]
    if strictly:
        agree, last = sp.Eq(entry(truth, k), entry(lie, k)), size(p) - 1
        split = [Cite(textbook.last_term, f=chance, n=k) for chance in chances]
        cases = [Have(sp.Implies(case, agree), *split, at=(k, k - 1)) for case in (sp.Eq(k, 0), k >= 1)]
        determined = Claim(
            id="lemma/cumulative-sums",
            title="Its cumulative sums determine a pmv",
            given=(every(tight, k, 0, last),),
            statement=same(truth, lie),
            steps=[Have(every(agree, k, 0, last), *cases)],
        )
        steps.append(Have(sp.Implies(sp.Eq(honest, lying), same(truth, lie)), Cite(determined)))
    swaps = (
        Cite(textbook.triangle, f=sp.Lambda((happened, k), f), g=chances[0], n=size(p) - 1) for f in losses
    )
    return rule.propriety(strictly, [*steps, *swaps])


def _with_sure_event(rule: PmvRule, short: summed, strictly: bool) -> Claim | None:
    """The last event always happens, so many write the sum without it."""
    k, last = short.variable, size(p) - 1
    full = replace(rule, loss=substitute(unfold(rule.loss), {short: over_outcomes(short.body, k, p)}))
    if (lemma := derivation(full, strictly)) is None:
        return None
    steps: list[Step] = [Cite(lemma)]
    for pmv in (rule.truth, rule.lie):
        outcome = rule.fresh("n")
        term = sp.Lambda(k, substitute(rule.put(short.body, pmv), {y: outcome}))
        alike = sp.Eq(*(x.expected(rule.truth, pmv) for x in (rule, full)), evaluate=False)
        steps.append(Pointwise(alike, Cite(textbook.last_term, f=term, n=last), variable=outcome))
    return rule.propriety(strictly, steps)
