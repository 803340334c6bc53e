"""One formula with few branches, from a value on each part of a partition."""

from contextlib import suppress
from typing import NamedTuple

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from theorems.domain import definedness, gather
from theorems.search.closed_form.branches import specialise
from theorems.search.closed_form.neatness import neat
from theorems.search.closed_form.pieces import resolved
from theorems.search.closed_form.regions import Fork, NotFound, Region
from theorems.vocabulary.logic import Quantifier


class Leaf(NamedTuple):
    region: Region
    value: Expr


def assembled(leaves: list[Leaf], whole: Region) -> Expr:
    """A `Piecewise` in which a formula also serves each boundary case that it gets right."""
    values = list(dict.fromkeys(leaf.value for leaf in leaves))
    served = {value: _served_by(value, leaves) for value in values}

    def priority(leaf: Leaf) -> tuple[bool, ...]:
        """Infinities, then true exceptions, then the open cases from the simplest up."""
        special = bool(leaf.region.solved)
        absorbed = special and any(leaf in served[other.value] for other in leaves if _is_wider(other, leaf))
        return leaf.value not in (sp.oo, -sp.oo), absorbed, not special, sp.count_ops(leaf.value)

    waiting = sorted(leaves, key=priority)
    branches: list[tuple[Expr, Boolean]] = []
    while waiting:
        leaf = waiting[0]
        others = [other.region for other in waiting if other not in served[leaf.value]]
        condition = _widest(own_conditions(leaf.region, whole), others)
        waiting = [other for other in waiting[1:] if not other.region.holds(condition)]
        if branches and branches[-1][0] == leaf.value:
            condition |= branches.pop()[1]
        branches.append((leaf.value, condition if waiting else sp.true))
    return sp.Piecewise(*branches, evaluate=False) if len(branches) > 1 else branches[0][0]


def own_conditions(part: Region, whole: Region) -> tuple[Boolean, ...]:
    return part.conditions[len(whole.conditions) :]


def _is_wider(first: Leaf, second: Leaf) -> bool:
    return len(first.region.solved) < len(second.region.solved)


def _served_by(value: Expr, leaves: list[Leaf]) -> list[Leaf]:
    """The leaves that have this value, and those on their boundary that it gets right."""
    own = [leaf for leaf in leaves if leaf.value == value]
    edges = (leaf for leaf in leaves if leaf.region.solved and any(_borders(leaf, one) for one in own))
    return own + [leaf for leaf in edges if leaf not in own and _serves(value, leaf)]


def _borders(leaf: Leaf, other: Leaf) -> bool:
    bounds = (fact for fact in other.region.conditions if isinstance(fact, sp.Lt | sp.Gt | sp.Le | sp.Ge))
    return all(leaf.region.holds(bound.weak) for bound in bounds if bound not in leaf.region.conditions)


def _serves(value: Expr, leaf: Leaf) -> bool:
    if value.has(sp.oo, -sp.oo) != leaf.value.has(sp.oo, -sp.oo):
        return False
    with suppress(Fork, NotFound, TypeError, ValueError):
        if all(fact.has(Quantifier) or leaf.region.holds(fact) for fact in gather(value, definedness)):
            there = resolved(specialise(value, leaf.region.solved), leaf.region)
            gap = neat(there - leaf.value, leaf.region)
            return gap == 0 or bool(gap.is_number and sp.expand_log(gap) == 0)
    return False


def _widest(conditions: tuple[Boolean, ...], avoided: list[Region]) -> Boolean:
    """The conjunction with as much dropped or weakened as can be, while it misses the regions."""
    kept = list(conditions)
    for weaken in (lambda _: sp.true, lambda condition: getattr(condition, "weak", condition)):
        for position, condition in enumerate(kept):
            trial = [*kept[:position], weaken(condition), *kept[position + 1 :]]
            if trial != kept and all(region.holds(~sp.And(*trial)) for region in avoided):
                kept[position] = trial[position]
    return sp.And(*kept)
