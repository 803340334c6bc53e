"""Formulas with several branches, each computed only on the lanes that need it."""

from collections.abc import Sequence

import numpy as np

from numeric.arrays.running.estimates import Estimate, anywhere, everywhere, forget, merge, select, unit
from numeric.arrays.running.scope import Scope, Step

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


def first_accurate(forms: Sequence[Step], scope: Scope) -> Estimate:
    """The first of several equal formulas that is accurate, or else the one that is most so."""
    first = scope[forms[0]]
    if len(forms) == 1 or everywhere(good := first.within(GOOD_ENOUGH * unit(first.value))):
        return first
    lanes = np.flatnonzero(scope.spread(~good))
    old, new = first.take(lanes), first_accurate(forms[1:], scope.on(lanes))
    keep = (old.error() < new.error()) & ~np.isnan(old.value) | np.isnan(new.value) | np.isnan(new.error())
    return merge(scope.size, [(slice(None), first), (lanes, select(keep, old, new))])
