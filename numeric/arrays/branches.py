"""Formulas with several branches, each computed only on the lanes that need it."""

from collections.abc import Sequence

import numpy as np

from numeric.arrays.estimates import Estimate, anywhere, everywhere, forget, merge, select, unit
from numeric.arrays.functions import Function, Special, exp, log
from numeric.arrays.scope import Scope, Step
from numeric.arrays.truths import COMPARISONS

GOOD_ENOUGH = 20_000  # units of roundoff


def branch(condition: Step, then: Step, otherwise: Step, cheap: bool, scope: Scope) -> Estimate:
    """`then` where the condition holds. Cheap branches are not worth gathering lanes for."""
    truth = scope[condition]
    holds = truth.surely
    if not anywhere(holds):
        chosen = scope[otherwise]
    elif everywhere(holds):
        chosen = scope[then]
    elif cheap:
        chosen = select(holds, scope[then], scope[otherwise])
    else:
        sides = ((np.flatnonzero(holds), then), (np.flatnonzero(~holds), otherwise))
        chosen = merge(scope.size, [(lanes, scope.on(lanes)[step]) for lanes, step in sides])
    return forget(chosen, truth.doubt)


def likely(condition: Step, then: Step, otherwise: Step) -> bool | None:
    """A guess at the condition's usual truth, or None if it is better to compute both branches."""
    first, second = _functions(then), _functions(otherwise)
    if (
        condition.operation is COMPARISONS["=="]
        or (first < second)
        or not (then.variables or first == second)
    ):
        return False
    costly = any(isinstance(step.operation, Special) for step in first ^ second)
    return True if second < first or costly else None


def _functions(step: Step) -> set[Step]:
    """The steps within a formula that are more than arithmetic."""
    found, seen, pending = set(), set(), [step]
    while pending:
        if (step := pending.pop()) not in seen:
            seen.add(step)
            pending += step.operands
            if isinstance(step.operation, Function) or step.operation in (exp, log):
                found.add(step)
    return found


def first_accurate(forms: Sequence[Step], scope: Scope) -> Estimate:
    """The first of several equal formulas that is accurate, or else the one that is most so."""
    first = scope[forms[0]]
    if len(forms) == 1 or everywhere(good := first.within(GOOD_ENOUGH * unit(first.value))):
        return first
    lanes = np.flatnonzero(scope.spread(~good))
    old, new = first.take(lanes), first_accurate(forms[1:], scope.on(lanes))
    keep = (old.error() < new.error()) & ~np.isnan(old.value) | np.isnan(new.value) | np.isnan(new.error())
    return merge(scope.size, [(slice(None), first), (lanes, select(keep, old, new))])
